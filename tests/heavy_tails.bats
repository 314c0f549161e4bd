# Student's t, the lognormal, exponential, Weibull, negative binomial and von Mises. registry.bats has what they
# share with every family. The figures are from R 4.5 and MASS, or from SciPy 1.17, as each test says.
load helpers

FAITHFUL=$DATA/faithful.csv
LATENCY=$DATA/latency.csv

# fitdistr; uniroot on the Weibull's profile score; theta.ml; scipy.stats.vonmises.fit.
@test "each family of one column reaches the maximum" {
    prml-fit lognormal "$LATENCY" >m
    near "$(figures_of m meanlog sdlog log_likelihood parameters)" '3.92267898051 0.71820034658 -25053.0539955 2'
    prml-fit exponential "$LATENCY" >m
    near "$(figures_of m rate log_likelihood parameters)" '0.0129729503089 -26724.4441737 1'
    prml-fit weibull -x waiting "$FAITHFUL" >m
    near "$(figures_of m shape scale log_likelihood converged)" '6.44685823434 76.403728634 -1085.00789974 1'
    prml-fit negative-binomial -x waiting "$FAITHFUL" >m
    near "$(figures_of m mean size log_likelihood converged)" '70.8970588235 40.8853188523 -1101.41472481 1'
    prml-fit von-mises --period 24 -x waiting "$FAITHFUL" >m
    near "$(figures_of m mean concentration log_likelihood period)" '7.20190974717 0.598466260734 -841.609315025 24'
}

# scipy.optimize on scipy.stats.t; MASS::cov.trob(nu = 5).
@test "a t has the likeliest dof, or holds those that are given" {
    prml-fit student "$LATENCY" >m
    near "$(figures_of m mean scale dof)" '40.3477676 114.108765 0.99581827' 1e-6
    near "$(figures_of m log_likelihood parameters)" '-24522.0406544 3'
    prml-fit student --dof 5 "$FAITHFUL" >m
    near "$(figures_of m mean scale dof parameters)" '3.58541406516 71.8861004289 1.19075553622 12.7517963935 164.3801355 5 5' 1e-8
}

# At a maximum, the weights u = (dof + 2)/(dof + distance^2) average 1 and the weighted mean is the mean.
@test "a fill value in the first row moves a t no more than any other outlier does" {
    { csv x1,x2 9.97e36,9.97e36 && prml-sample -n 300 --seed 1 --no-header student:mean=5,7:scale=1,0.5,0.5,1:dof=4; } >d.csv
    prml-fit student d.csv >m
    near "$(all m mean)" '5 7' 0.05
    near "$(prml-fit --predict m d.csv | awk -F, -v dof="$(value m dof)" '
        NR > 1 { u = (dof + 2) / (dof + $4 ^ 2); sum += u; x += u * $1 } END { printf "%.12g %.12g", sum / 301, x / sum }')" \
        "1 $(value m mean '' x1)" 1e-8
}

# The Weibull's score is 1/k + mean(ln x) - sum(x^k ln x)/sum(x^k).
@test "a Weibull converges beside one huge value, in any units" {
    for unit in e-150 e0 e150; do
        awk -F, -v unit="$unit" 'BEGIN { print "x\n1000000" unit } NR > 1 { print $2 unit }' "$FAITHFUL" >d.csv
        prml-fit weibull d.csv >m
        near "$(awk -v k="$(value m shape '' x)" -v unit="1$unit" 'NR > 1 { y = log($1 / unit); a += y; b += exp(k * y) * y; c += exp(k * y) }
            END { print 1 / k + a / 273 - b / c }' d.csv)" 0
    done
}

# Two angles a apart have 1 - r = 1 - cos(a/2), and a large concentration is about 1/(2(1 - r)).
@test "angles wrap about their period, and keep their digits when they are concentrated" {
    csv hour 23 25 -1 49 | prml-fit von-mises --period 24 >m
    near "$(calc "sin($(value m mean '' hour) * pi / 24)")" 0
    csv x 359.9999 0.0003 | prml-fit von-mises --period 360 >m
    near "$(value m mean '' x)" 0.0001 1e-12
    near "$(value m concentration '' x)" "$(calc "1 / (0.0002 * pi / 180) ^ 2")" 1e-8
    prml-sample -n 1000 --seed 1 von-mises:mean=-1:concentration=0.5:period=24 | awk 'NR > 1 && !($1 >= 0 && $1 < 24) { exit 1 }'
}

@test "data at a family's limit gets the limit, with a warning" {
    warns 'dof are infinite' prml-fit student -x waiting "$FAITHFUL" >m
    prml-fit gaussian -x waiting "$FAITHFUL" >limit
    assert_equal "$(value m dof)" ''
    near "$(figures_of m mean scale log_likelihood)" "$(figures_of limit mean covariance log_likelihood)"
    prml-fit --predict m --tail "$FAITHFUL" >a
    prml-fit --predict limit --tail "$FAITHFUL" >b
    same_table a b

    for counts in '3 4 5 4' '0 0' 7; do
        # shellcheck disable=SC2086 # several rows
        csv x $counts >d.csv
        warns 'no more than Poisson' prml-fit negative-binomial d.csv >m
        assert_equal "$(value m size '' x)" ''
        prml-fit --predict m --tail d.csv >a
        prml-fit poisson d.csv | prml-fit --predict - --tail d.csv >b
        same_table a b
    done

    csv x 0 90 180 270 >d.csv
    warns 'uniform angles' prml-fit von-mises --period 360 d.csv >m
    near "$(figures_of m concentration log_likelihood)" "0 $(calc '-4 * log(360)')"
    seq 0 0.1 30 >d.csv
    warns 'may well be uniform' prml-fit von-mises --period 1 d.csv >m
}

@test "data that has no likeliest fit is refused by name" {
    for family in student lognormal weibull von-mises; do
        csv ms 3 3 3 >d.csv
        refuses 1 '"ms" is constant' prml-fit "$family" d.csv
        csv ms 3 >d.csv
        refuses 1 '"ms" is constant' prml-fit "$family" d.csv
    done
    csv x 0 0 0 0 0 0 0 0 1 -2 >d.csv
    refuses 1 'shrinks to nothing' prml-fit student d.csv
    csv x,y 1,2 2,4 4,8 9,18 >d.csv
    refuses 1 '"y" is constant, or a combination' prml-fit student d.csv
    csv x 0 0 >d.csv
    refuses 1 'always 0' prml-fit exponential d.csv
    refuses 1 'd.csv:2: .*not above 0' prml-fit lognormal d.csv
    refuses 1 'd.csv:2: .*not above 0' prml-fit weibull d.csv
    csv x 1 2.5 >d.csv
    refuses 1 'd.csv:3: .*not a count' prml-fit negative-binomial d.csv
}

@test "a fit without sufficient statistics spools, and takes steps over shards" {
    for fit in 'student --dof 5' 'weibull -x waiting' 'negative-binomial -x waiting'; do
        read -ra words <<<"prml-fit $fit"
        "${words[@]}" "$FAITHFUL" >whole
        "${words[@]}" --memory 1K "$FAITHFUL" | cmp - whole
        refuses 2 'init MODEL --partial' "${words[@]}" --partial "$FAITHFUL"
        refuses 2 'one pass' "${words[@]}" --every 9 "$FAITHFUL"
        refuses 1 'cannot merge' prml-merge whole
        warns 'not converged at iteration 1' "${words[@]}" --max-iter 1 "$FAITHFUL" >m
        steps_over_shards m "$FAITHFUL" "${words[@]}"
        near "$(figures_of m n mean shape scale size log_likelihood)" "$(figures_of whole n mean shape scale size log_likelihood)" 1e-8
    done
    refuses 1 'this is a gamma model; give a weibull' prml-fit weibull -x waiting --init gamma:shape=1:rate=1 "$FAITHFUL"
}

# R: glm(n ~ 1, poisson, offset = log(years)); dpois; dnbinom.
@test "a Poisson and its posterior take an exposure, in fits, shards, predictions and draws" {
    csv n,years 3,10 5,30 0,20 0,0 >d.csv
    prml-fit poisson --exposure years d.csv >m
    near "$(figures_of m format rate log_likelihood)" "2 $(calc '8 / 60') $(calc '3 * log(8 / 6) + 5 * log(4) - 8 - log(6 * 120)')"
    near "$(prml-fit --predict m d.csv | column log_density | sed -n '3,4p')" "$(calc '-8 / 3') 0"
    { head -n 2 d.csv | prml-fit poisson --exposure years --partial && sed 2d d.csv | prml-fit poisson --exposure years --partial; } |
        prml-merge >merged
    same_model m merged
    prml-posterior poisson --exposure years --prior gamma:shape=2:rate=4 d.csv >p
    near "$(figures_of p shape rate)" '10 64'
    near "$(prml-posterior --predict p d.csv | column log_density | sed -n 3p)" "$(calc '10 * log(64 / 84)')"
    near "$(prml-posterior poisson --prior p d.csv | all /dev/stdin rate)" 124
    csv years 3e12 >at.csv
    near "$(prml-sample --seed 1 --at at.csv m | column n)" 4e11 1e-5
    csv n,years 1,0 >d.csv
    refuses 1 'd.csv:2: column "years".*no exposure' prml-fit poisson --exposure years d.csv
    csv n,years 0,-1 >d.csv
    refuses 1 'negative exposure' prml-posterior poisson --exposure years d.csv
}

@test "prml-show gives a typed distribution's mean, deviation and natural parameters" {
    shown() { prml-show "$1" | awk '$1 == "x" { $1 = ""; printf "%s", $0 }'; }
    near "$(shown gamma:shape=2:rate=4)" "2 4 0.5 $(calc 'sqrt(2) / 4') 1 -4" 1e-5
    near "$(shown lognormal:meanlog=1:sdlog=2)" "1 2 $(calc 'exp(3)') $(calc 'exp(3) * sqrt(exp(4) - 1)') 0.25 -0.125" 1e-5
    near "$(shown weibull:shape=0.5:scale=3)" "0.5 3 6 $(calc '3 * sqrt(20)')" 1e-5
    near "$(shown negative-binomial:mean=6:size=2)" "6 2 $(calc 'sqrt(24)')" 1e-5
    near "$(shown binomial:p=0.2:trials=25)" "0.2 5 2 $(calc 'log(1 / 4)')" 1e-5
    near "$(shown exponential:rate=4)" '4 0.25 0.25 -4' 1e-5
    near "$(shown student:mean=1:scale=4:dof=4)" "1 $(calc 'sqrt(8)') 4" 1e-5
    prml-show student:mean=1:scale=4:dof=2 | has_line -E '^x +1 +NA$'
}

@test "prml-compare weighs the families against each other" {
    for family in exponential lognormal student; do
        prml-fit "$family" "$LATENCY" >"$family.model"
    done
    near "$(prml-compare {exponential,lognormal,student}.model | column aic)" '53450.8883474 50110.107991 49050.0813088'
}
