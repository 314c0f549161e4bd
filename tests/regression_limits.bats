#!/usr/bin/env bats
# Regressions where a plausible answer is easily wrong: factors, dependent terms, extreme scales and exact fits.
# Constants marked "R" are from R 4.5 on the same data.
load helpers
load staff

@test "--interactions crosses factors too" {
    prml-fit linear -y Sepal.Length -x Petal.Length,Species --interactions "$DATA/iris.csv" >m
    near "$(all m coefficient)" "4.21316822303 0.542292597104 -1.80564511767 -3.15350913213 0.285988364079
        0.45344603926" # R
    near "$(all m std_error)" "0.40742086104 0.276766681586 0.598428358838 0.6340740555 0.295062412598 0.290145536328"
    staff | prml-fit logistic -y left -x age,shift --interactions >m
    near "$(all m coefficient)" "1.08767220159 -0.0363607512902 2.39225118772 -0.0481261776357" 1e-8 # R
}

@test "without an intercept a factor gives the means of its levels, or their log odds" {
    csv g,y a,10 a,12 b,20 b,22 c,30 c,32 >d
    prml-fit linear -y y --factor g --no-intercept d >m
    assert_equal "$(terms m)" 'g=a g=b g=c'
    near "$(all m coefficient) $(all m std_error)" "11 21 31 1 1 1"
    near "$(csv g a | prml-fit --predict m | column predicted)" 11
    csv g,y a,0 a,1 a,1 b,0 b,0 b,0 b,1 | prml-fit logistic -y y --factor g --no-intercept >m
    near "$(all m coefficient)" "$(calc 'log(2)') $(calc '-log(3)')"
}

# firms COUNT: firm i has the size 7 i + 3, and two rows whose mean is i squared.
firms() {
    awk -v n="$1" 'BEGIN { print "firm,size,y"
        for (i = 0; i < 2 * n; i++) printf "f%03d,%d,%d\n", i % n, i % n * 7 + 3, (i % n) ^ 2 + (i < n ? 1 : -1) }'
}

@test "of a factor and a variable that is constant within its levels, the later goes, and both are named" {
    for n in 4 200; do
        firms $n >d
        last=$(printf 'firm=f%03d' $((n - 1)))
        warns 'dependent.*"size".*firm' prml-fit linear -f 'y ~ firm + size' d >m
        run ! grep -q '^coefficient,y,size' m
        near "$(value m coefficient y "$last") $(value m std_error y "$last") $(all m rank)" \
            "$(((n - 1) ** 2)) $(calc 'sqrt(2)') $n"

        # The line through the first firm and the last.
        warns "dependent.*\"$last\".*size" prml-fit linear -f 'y ~ size + firm' d >m
        run ! grep -q "^coefficient,y,$last" m
        near "$(value m coefficient y size) $(all m rank)" "$(calc "($n - 1) / 7") $n"
        near "$(prml-fit --predict m d | column predicted)" "$(awk -F, 'NR > 1 { print (($2 - 3) / 7) ^ 2 }' d)" 1e-8
        warns "dependent.*\"$last\".*size" prml-fit linear -y y -x firm,size d >m
    done
}

@test "a level of one row has no slope, whatever else is left out" {
    for n in 10 60; do
        # Firm i has y = i^2 + 2x, and size i. The last firm has one row.
        awk -v n=$n 'BEGIN { print "firm,size,x,y"
            for (i = 1; i <= n; i++) for (x = 1; x <= (i < n ? 3 : 1); x++) printf "f%02d,%d,%d,%d\n", i, i, x, i * i + 2 * x }' >d
        warns "dependent.*\"firm=f$n\", \"firm=f$n\\*x\";" prml-fit linear -f 'y ~ size + firm * x' d >m
        near "$(value m coefficient y size) $(value m coefficient y x) $(all m rank)" "$((n + 1)) 2 $((2 * n - 1))"
    done
}

@test "the warning names every term of a dependency, and no other" {
    staff | awk -F, '{ print $0 "," (NR == 1 ? "total" : $1 + 2 * $2 + ($3 == "south")) }' >d
    run -0 --separate-stderr prml-fit linear -f 'wage ~ age + shift + site + hours + total' d
    # shellcheck disable=SC2154 # set by run
    for term in total age hours site; do
        assert_regex "$stderr" "\"$term"
    done
    refute_regex "$stderr" shift
}

@test "an edited coefficient is refused, and used once the term_weight rows are gone" {
    staff >d
    for command in 'prml-fit linear -y wage -x age,shift' 'prml-fit logistic -y left -x age,shift' \
        'prml-posterior linear -y wage -x age,shift' 'prml-fit linear -f wage~age+shift'; do
        read -ra words <<<"$command"
        "${words[@]}" d >m
        awk -F, -v OFS=, '$1 == "coefficient" && $3 == "age" { $5 = 0.03 } 1' m >edited
        refuses 1 'age.*term_weight' prml-fit --predict edited d
        grep -v ^term_weight edited >used
        csv age,shift 50,day | prml-fit --predict used >out
        score="$(all m coefficient | sed -n 1p) + 0.03 * 50"
        if [[ $command == *logistic* ]]; then
            near "$(column p_yes out)" "$(calc "1 / (1 + exp(-($score)))")"
        else
            near "$(column predicted out)" "$(calc "$score")"
        fi
    done
}

@test "a model that a spreadsheet rounded to 15 digits is not taken for an edited one" {
    staff | awk -F, -v OFS=, 'NR > 1 { $1 += 1950 } 1' >d
    for command in 'prml-fit linear -f wage~poly(age,5)*shift' 'prml-fit logistic -f left~poly(age,3)+site' \
        'prml-posterior linear -f wage~poly(age,2)+site'; do
        read -ra words <<<"$command"
        "${words[@]}" -q d >m
        awk -F, -v OFS=, 'NF == 5 && $5 ~ /^-?[0-9]/ { $5 = sprintf("%.15g", $5) } 1' m >rounded
        prml-fit --predict m d >expected
        prml-fit --predict rounded d >actual
        same_table expected actual
    done
}

@test "sixty narrow bumps on exponential values, most of them nearly 0 in the first rows" {
    awk 'BEGIN { print "x,y"
        for (i = 1; i <= 3000; i++) {
            x = -log(1 - (i - 0.5) / 3000)
            printf "%.6f,%.6f\n", x, sin(x) + i * 7 % 11 / 50
        }
    }' >d
    prml-fit linear -y y --basis gaussian:60 --ridge 1 d >m
    # R's solve(crossprod(X) + diag(c(0, rep(1, 60))), crossprod(X, y)).
    near "$(all m coefficient | sed -n '1p;2p;31p;61p')" "0.213066150625 -0.147680115065 -0.398909104197 0.197067293544"
    near "$(csv x 0.1 1 4 8 | prml-fit --predict m | column predicted)" "0.194451618284 0.940748354281
        -0.639927829111 0.299842445831"
}

@test "estimates and errors follow the units, from 1e-170 to 1e170" {
    # At unit scale the line is 2.2 + 0.6 x, with 2.4 as the sum of squared residuals and 10 as x's.
    for powers in -170:0 170:0 0:-170 -170:-170; do
        x=${powers%:*} y=${powers#*:}
        csv x,y "1e$x,2e$y" "2e$x,4e$y" "3e$x,5e$y" "4e$x,4e$y" "5e$x,5e$y" | prml-fit linear -y y >m
        agree "$(all m coefficient)" "2.2e$y 0.6e$((y - x))" 13
        agree "$(all m std_error)" "$(calc "sqrt(0.88) * 1e$y") $(calc "sqrt(0.08) * 1e$((y - x))")" 13
        agree "$(all m residual_sd) $(all m r_squared)" "$(calc "sqrt(0.8) * 1e$y") 0.6" 13
        agree "$(all m log_likelihood)" "$(calc "-2.5 * (log(2 * pi * 0.48) + 1) - 5 * $y * log(10)")" 13
        agree "$(csv x "3e$x" | prml-fit --predict m --interval 0.9 --bare | tail -n 1 | cut -d, -f1,4)" \
            "4e$y $(calc "(4 + 2.353363434801823 * sqrt(0.96)) * 1e$y")" 12 # R's qt(0.95, 3)
    done
}

@test "a fit without residual degrees of freedom has no likelihood and no errors" {
    for seed in 1 2 3 4 5 6; do
        prml-sample -n 4 --seed $seed gaussian:mean=5,0,1:covariance=2,1,0,1,2,1,0,1,2 >d
        for formula in 'x3 ~ x1 * x2' 'x3 ~ poly(x1, 3)'; do
            prml-fit linear -q -f "$formula" d >m
            assert_equal "$(all m residual_dof)" 0
            grep -qx 'log_likelihood,,,,' m
            assert_equal "$(all m std_error)$(all m residual_sd)" ''
        done
    done
}

@test "a target that is fitted exactly beside another has no noise, and the model predicts" {
    seq 5 | awk 'BEGIN { print "x,a,b" } { print $1 "," $1 "," 2 * $1 * $1 }' >d
    prml-fit linear -y a,b d >m
    near "$(all m noise_covariance)" "0 0 11.2" 1e-14 # b's residuals about 12x - 14 are 4, -2, -4, -2, 4
    near "$(csv x 6 | prml-fit --predict m --bare | tail -n 1)" "6 58"
}

@test "raw sums that underflow are refused where no penalty outweighs them" {
    csv x,y,c 1e-170,1,a 2e-170,3,b 3e-170,2,a 4e-170,5,b -1e-170,0,b >d
    refuses 1 'term x underflow; rescale' prml-fit linear -y y -x x --ridge 1 --standardize d
    refuses 1 'term x underflow; rescale' prml-fit logistic -y c -x x --no-intercept d
}

@test "r_squared is called uncentred where there is no intercept, and only there" {
    staff >d
    prml-fit linear -y wage -x age,hours --no-intercept d >m
    near "$(all m r_squared)" 0.961325121672 # R
    near "$(all m r_squared_uncentred)" 0.961325121672
    prml-show m | grep uncentred
    prml-fit linear -f 'wage ~ age + hours - 1' d | grep ^r_squared_uncentred,
    prml-fit linear -y wage -x age,hours d >m
    run ! grep -q uncentred m
}

# levels COUNT: 100,000 rows.
levels() {
    awk -v n="$1" 'BEGIN { print "g,x,y"
        for (i = 0; i < 100000; i++) { g = i * 7919 % n; x = i % 101 + g % 13
            printf "g%05d,%d,%d\n", g, x, g % 37 + 2 * x + i % 17 } }'
}

# bats test_tags=threads
@test "3,000 levels give the within-group estimates and intervals, in a small model" {
    levels 3000 >d
    prml-fit linear -j3 -f 'y ~ x + g' d >m
    # The slope is that of the deviations from the groups' means; each group's line passes through its means.
    awk -F, -v OFMT=%.17g -v CONVFMT=%.17g '
        NR > 1 { n[$1]++; x[$1] += $2; y[$1] += $3; xx += $2 * $2; xy += $2 * $3; yy += $3 * $3 }
        END {
            for (g in n) { xx -= x[g] ^ 2 / n[g]; xy -= x[g] * y[g] / n[g]; yy -= y[g] ^ 2 / n[g] }
            slope = xy / xx; noise = (yy - slope * xy) / (100000 - 3001)
            print slope, sqrt(noise / xx), sqrt(noise) >"slope"
            for (i = 0; i < 3000; i++) {
                g = sprintf("g%05d", i); at = x[g] / n[g]; own = y[g] / n[g] - slope * at
                if (i == 0) { first = own; first_at = at; first_n = n[g] }
                else print own - first "," sqrt(noise * (1 / n[g] + 1 / first_n + (at - first_at) ^ 2 / xx)) >"effects"
                half = 1.644869336224651 * sqrt(noise * (1 + 1 / n[g] + (500 - at) ^ 2 / xx)) # R: qt(0.95, 96999)
                print own + 500 * slope - half "," own + 500 * slope + half >"intervals"
            }
        }' d
    near "$(value m coefficient y x) $(value m std_error y x) $(all m residual_sd)" "$(cat slope)"
    paste -d, <(all m coefficient) <(all m std_error) | tail -n +3 >actual
    same_table effects actual
    { echo g,x && seq -f 'g%05g,500' 0 2999; } | prml-fit --predict m --interval 0.9 --bare |
        tail -n +2 | cut -d, -f3,4 >actual
    same_table intervals actual
    # A dense triangle would have 4,500,000 rows.
    (($(wc -l <m) < 3000 * 15))
    cmp m <(prml-fit linear -j1 -f 'y ~ x + g' d)
}

# within_memory KILOBYTES COMMAND...
within_memory() {
    (ulimit -v "$1" && exec "${@:2}")
}

@test "3,000 levels are fitted, merged and predicted in 128 MB, and 50,000 refused" {
    need_plain_build
    levels 3000 >d
    within_memory 128000 prml-fit linear -j1 -y y -x x,g d >m
    within_memory 128000 prml-merge m m >twice
    near "$(all twice rank) $(all twice n)" "3001 200000" 0
    assert_equal "$(within_memory 128000 prml-fit --predict m -j1 --interval 0.9 d | wc -l)" 100001
    levels 50000 >d
    for command in 'prml-fit linear -y y -x x,g' 'prml-fit linear -f y~x*g' 'prml-fit logistic -f I(y>99)~g' \
        'prml-posterior linear -f y~g' 'prml-lda -f I(y>99)~g' 'prml-terms ~g'; do
        read -ra words <<<"$command"
        refuses 1 'limit of 10,000' within_memory 128000 "${words[@]}" -j1 d
    done
}

# polynomial DEGREE FIRST ORIGIN NOISE: at the 21 integers from FIRST, the sum of the powers of x - ORIGIN up to
# DEGREE, plus NOISE times the weights of the 20th finite difference. Those are orthogonal to all lower powers, so
# they are the residuals, and their squares sum to 40 choose 20. Every number is an integer below 2^53.
polynomial() {
    awk -v degree="$1" -v first="$2" -v origin="$3" -v noise="$4" 'BEGIN {
        print "x,y"
        for (weight = 1; i <= 20; i++) {
            for (y = k = 0; k <= degree; k++) y = y * (first + i - origin) + 1
            printf "%d,%.0f\n", first + i, y + noise * weight
            weight = -weight * (20 - i) / (i + 1)
        }
    }'
}

# expanded DEGREE ORIGIN: that polynomial's coefficients, by the binomial theorem.
expanded() {
    awk -v degree="$1" -v origin="$2" 'BEGIN {
        for (j = 0; j <= degree; j++) {
            sum = 0; term = 1
            for (k = j; k <= degree; k++) { sum += term; term *= -origin * (k + 1) / (k + 1 - j) }
            printf "%.17g\n", sum
        }
    }'
}

# exact DEGREE FIRST ORIGIN ERRORS: 13 digits, by --basis and by poly, in one run and over shards. ERRORS are the
# roots of the diagonal of the inverse of X'X, found in rational arithmetic.
exact() {
    local degree=$1 noise terms model deviation
    for noise in 0 1000; do
        polynomial "$1" "$2" "$3" $noise >d
        deviation=$(calc "$noise * sqrt(137846528820 / (20 - $degree))")
        for terms in "-y y --basis polynomial:$degree" "-f y~poly(x,$degree)"; do
            read -ra words <<<"$terms"
            prml-fit linear -q "${words[@]}" d >whole
            for lines in 16,22 2,4 5,15; do
                sed -n "1p;${lines}p" d | prml-fit linear --partial "${words[@]}"
            done | prml-merge -q >merged
            for model in whole merged; do
                agree "$(all $model coefficient)" "$(expanded "$degree" "$3")" 13
                ((noise)) || continue
                agree "$(all $model residual_sd)" "$deviation" 13
                agree "$(all $model std_error)" "$(for root in $4; do calc "$root * $deviation"; done)" 13
            done
        done
    done
}

@test "degree 5 on 0 to 20 has 13 exact digits" {
    exact 5 0 0 "0.9119466071296664 1.0014434328695 0.330210015263894 0.04299545431631222 0.002392083988396237
        4.759235282025574e-05"
}

@test "degree 8 on 1000 to 1020 has 13 exact digits" {
    exact 8 1000 1007 "4.228577168239248e+17 3349520614614185 11607702521054.46 22986296178.91261 28449124.58532882
        22534.39760301161 11.1557861062015 0.00315582940873928 3.905728758689751e-07"
}

@test "degree 10 on 100000 to 100020 has 13 exact digits" {
    exact 10 100000 100012 "1.780381583455267e+42 1.78020357139337e+38 8.010115092929017e+33 2.135817117471599e+29
        3.737306236548193e+24 4.484319063538884e+19 373655890477477.5 2134963024.012659 8005.310817188682
        0.01778780082271103 1.778602222029901e-08"
}
