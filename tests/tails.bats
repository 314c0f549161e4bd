# --tail, --quantiles and --best. The figures are from R 4.5's d, p and q functions unless a test says otherwise.
load helpers

FAITHFUL=$DATA/faithful.csv

# at MODEL X COLUMN [OPTION...]
at() { csv x "$2" | prml-fit --predict "$1" --tail "${@:4}" | column "$3"; }
quantiles() { prml-posterior --quantiles "$@" | sed '1d; s/^[^,]*,//'; }

@test "densities, tails and quantiles keep their digits far out on both sides" {
    while read -r model low cdf high tail density least most; do
        relatively_near "$(at "$model" "$low" cdf) $(at "$model" "$high" tail) $(at "$model" 50 log_density)" "$cdf $tail $density"
        relatively_near "$(quantiles 1e-12,0.99 "$model")" "$least $most"
    done <<'END'
lognormal:meanlog=4:sdlog=1 1e-9 3.00638416002e-135 1e9 4.43606190997e-63 -4.83483151442 0.0480994842057 559.110917098
weibull:shape=0.5:scale=3 1e-40 5.7735026919e-21 1e5 5.11727261362e-80 -7.28094773225 3e-24 63.6227773257
exponential:rate=2 1e-30 2e-30 100 1.38389652674e-87 -99.3068528194 5e-13 2.30258509299
student:mean=1:scale=4:dof=3 -999999998 8.82126235321e-27 1e9 8.82126235321e-27 -12.3014748619 -20661.2164886 10.0814057171
END
    model=negative-binomial:mean=20:size=0.3
    relatively_near "$(at $model 9000 tail) $(at $model 50 log_density) $(quantiles 0.5,0.99 $model)" '6.82777375562e-61 -5.84512560084 5 177'
}

# mpmath's quadrature, at 30 digits.
@test "an angle's tail runs to the end of its period, from any turn" {
    model=von-mises:mean=3:concentration=200
    for x in 5 "$(calc '5 - 4 * pi')"; do
        relatively_near "$(at $model "$x" tail) $(at $model "$x" log_density)" '3.07311593727e-125 -281.49977373'
    done
    near "$(quantiles 0.5 von-mises:mean=12:concentration=1:period=24)" 12
}

@test "a count's tail is above it, and its quantile is the least count that reaches the probability" {
    near "$(at binomial:p=0.5:trials=4 3 cdf) $(at binomial:p=0.5:trials=4 3 tail)" '0.9375 0.0625'
    assert_equal "$(quantiles 0.1,0.8,0.81 bernoulli:p=0.2 | xargs)" '0 0 1'
}

# scipy.optimize.brentq on the sum of scipy.stats.lognorm.sf.
@test "a mixture has quantiles and tails" {
    near "$(quantiles 0.99 "$DATA/latency.model")" 699.9279151892
    relatively_near "$(at "$DATA/latency.model" 1e7 tail -x x)" 5.41263852591e-35
}

@test "several variables of a Gaussian or a t have the tails of their distance, and others each their own" {
    csv x1,x2,x3 60,0,0 2e-6,0,0 >d.csv
    prml-fit --predict gaussian:mean=0,0,0:variance=4,1,1 --tail d.csv >out
    relatively_near "$(column tail out | head -n 1) $(column cdf out | tail -n 1)" '8.85169023713e-195 2.65961520268e-19'
    prml-fit --predict student:mean=0,0,0:scale=4,0,0,0,1,0,0,0,1:dof=4 --tail d.csv >out
    relatively_near "$(column tail out | head -n 1) $(column cdf out | tail -n 1)" '3.66558112387e-05 3.125e-19'
    run -0 prml-fit --predict exponential:rate=1,2,3 --tail --quantiles 0.5 --bare --digits 3 d.csv
    assert_line -n 0 log_density,cdf_x1,tail_x1,cdf_x2,tail_x2,cdf_x3,tail_x3,quantile_0.5_x1,quantile_0.5_x2,quantile_0.5_x3
    assert_line -n 1 -- -58.2,1,8.76e-27,0,1,0,1,0.693,0.347,0.231
}

@test "a posterior gives the quantiles of its unknowns, by group, or those of new data" {
    prml-posterior bernoulli -x clicked -g variant "$DATA/visits.csv" | prml-posterior --quantiles 0.05,0.95 >out
    assert_equal "$(cut -d, -f1,2 out | xargs) $(head -n 1 out)" 'variant,probability A,0.05 A,0.95 B,0.05 B,0.95 variant,probability,clicked'
    near "$(column clicked out | head -n 2)" '0.0929931193652 0.139824960549'
    prml-posterior poisson -x waiting "$FAITHFUL" >m
    assert_equal "$(quantiles 0.9 --predictive m)" 82
    for family in 'gaussian -x waiting' 'linear -y eruptions'; do
        # shellcheck disable=SC2086 # several words
        prml-posterior $family "$FAITHFUL" >m
        near "$(quantiles 0.025 m)" "$(all m lower)"
        assert_equal "$(prml-posterior --quantiles 0.5 m | head -n 1)" "probability,$(prml-sample m | head -n 1)"
    done
}

# With a flat prior, each count of 1,000 trials is as likely as any other.
@test "the tails of a beta-binomial sum its probabilities" {
    csv x | prml-posterior binomial --trials 1000 >m
    near "$(at m 299 cdf) $(at m 299 tail)" "$(calc '300 / 1001') $(calc '701 / 1001')" 1e-12
}

# predict.lm with pt and qt; predict.glm and glm.nb with ppois, pgamma and pnbinom at the estimates.
@test "a regression gives the tails of each row's target, and its quantiles" {
    prml-fit linear -y eruptions "$FAITHFUL" >m
    csv waiting,eruptions 70,30 70,3 70, | prml-fit --predict m --tail --quantiles 0.99 >out
    relatively_near "$(column tail out | sed -n 1p) $(column cdf out | sed -n 2p) $(column quantile_0.99 out | sed -n 3p)" \
        '6.73331193695e-146 0.199646345022 4.58404215128'
    assert_equal "$(column cdf out | sed -n 3p)" ''
    both() { prml-fit --predict m --tail --quantiles 0.99 --bare | sed 1d | cut -d, -f3,4; }
    prml-fit glm --family poisson -y waiting "$FAITHFUL" >m
    relatively_near "$(csv eruptions,waiting 3,200 | both)" '5.78335528742e-42 84' 1e-7
    prml-fit glm --family gamma --link log -y waiting "$FAITHFUL" >m
    relatively_near "$(csv eruptions,waiting 3,90 | both)" '3.46919576284e-05 78.6501016301' 1e-7
    awk -F, 'NR == 1 { print "y,width" } NR > 1 { printf "%.0f,%s\n", $1 ^ 3, $2 }' "$DATA/iris.csv" |
        prml-fit glm --family negative-binomial -y y >m
    relatively_near "$(csv width,y 3,729 | both)" '5.23681573012e-05 468' 1e-7
}

@test "a formula's target is transformed before its tail is taken" {
    prml-fit linear -f 'log(eruptions) ~ waiting' "$FAITHFUL" >m
    awk -F, -v OFS=, 'NR > 1 { $1 = sprintf("%.17g", log($1)) } 1' "$FAITHFUL" >logs.csv
    prml-fit --predict m --tail --bare "$FAITHFUL" >a
    prml-fit linear -y eruptions logs.csv | prml-fit --predict - --tail --bare logs.csv >b
    same_table a b
}

@test "what has no quantiles says why" {
    prml-lda -y Species "$DATA/iris.csv" >lda
    refuses 2 'no distribution of a number' prml-lda --predict lda --tail "$DATA/iris.csv"
    refuses 1 'labels, which have no order' prml-posterior --quantiles 0.5 categorical:p=0.5,0.5
    prml-fit linear -y eruptions "$FAITHFUL" >line
    refuses 2 'use --predict MODEL --quantiles' prml-posterior --quantiles 0.5 line
    refuses 2 'no posterior' prml-posterior --quantiles 0.5 --predictive exponential:rate=1
    for levels in 0 1 1.5 0.5,0.5 half; do
        refuses 2 'above 0 and below 1' prml-posterior --quantiles "$levels" exponential:rate=1
    done
}

# best FAMILY LIKELIHOOD ROWS...: p_best and then expected_loss, for a group for each list of rows.
best() {
    local group=0 rows
    {
        csv parameter,component,row,column,value,g format,,,,1, "family,$1,,,," "likelihood,$2,,,,"
        for rows in "${@:3}"; do
            group=$((group + 1))
            tr ' ' '\n' <<<"$rows" | sed "s/=/,,x,,/; s/\$/,$group/"
        done
        echo end,,,,,
    } | prml-posterior --best >best.csv
    column p_best best.csv
    column expected_loss best.csv
}

# The largest of K uniforms has the mean K/(K + 1). Of two exponentials, that of rate b wins with a/(a + b). The
# difference of two Gaussians is Gaussian; R gives pnorm(-12/sqrt(2)).
@test "--best has the chances and losses that formulas give" {
    near "$(best beta bernoulli 'a=1 b=1' 'a=1 b=1' 'a=1 b=1' 'a=1 b=1')" '0.25 0.25 0.25 0.25 0.3 0.3 0.3 0.3'
    near "$(best beta bernoulli 'a=0.01 b=1' 'a=0.03 b=1' | head -n 2)" '0.25 0.75'
    relatively_near "$(best gamma poisson 'shape=1 rate=1e9' 'shape=1 rate=3e9')" "0.75 0.25 $(calc '1e-9 / 12') 0.75e-9"
    known='covariance=1 known_covariance=1'
    relatively_near "$(best gaussian gaussian "mean=0 $known" "mean=12 $known" | head -n 3)" '1.07598683562e-17 1 12' 1e-6
    near "$(best gaussian gaussian "mean=1e12 $known" "mean=1e12 $known")" "0.5 0.5 $(calc '1 / sqrt(pi)') $(calc '1 / sqrt(pi)')" 1e-5
}

# Of two gammas, the first is the larger with the chance pbeta(r₁/(r₁ + r₂), a₁, a₂, lower.tail = FALSE). Of two
# betas with a = 1, it is b₂/(b₁ + b₂).
@test "--best is right under vague priors, whose poles hold more than doubles resolve" {
    near "$(best gamma poisson 'shape=.001 rate=10.001' 'shape=.001 rate=1000.001' | head -n 1)" 0.50229643448
    near "$(best beta bernoulli 'a=.001 b=1' 'a=.003 b=1' | head -n 1)" 0.25
    near "$(best beta bernoulli 'a=1 b=.001' 'a=1 b=.003' | head -n 1)" 0.75 1e-5
    near "$(best beta bernoulli 'a=1 b=.01' 'a=1 b=.04' | head -n 1)" 0.8 1e-4
}

@test "a quantile near 1 is as accurate as its upper tail" {
    relatively_near "$(quantiles 0.999999999999999 student:mean=0:scale=1:dof=0.9)" 1.2794903962772e16
    assert_equal "$(quantiles 0.5 student:mean=0:scale=1:dof=0.9)" 0
    assert_equal "$(quantiles 0.999999999999 negative-binomial:mean=1000:size=.01)" 2001876
}

# scipy.integrate.quad.
@test "--best judges an A/B test, and needs groups of one unknown" {
    prml-posterior bernoulli -x clicked -g variant "$DATA/visits.csv" | prml-posterior --best >out
    assert_equal "$(head -n 1 out)" variant,p_best,expected_loss
    near "$(column p_best out) $(column expected_loss out)" '0.19398833 0.80601167 0.02016393 0.00223564' 1e-8
    prml-posterior bernoulli -x clicked "$DATA/visits.csv" >m
    refuses 1 'make it with -g' prml-posterior --best m
    prml-posterior gaussian -x Sepal.Length -g Species "$DATA/iris.csv" >m
    refuses 1 'one unknown.*"mean_Sepal.Length"' prml-posterior --best m
    prml-fit bernoulli -x clicked -g variant "$DATA/visits.csv" >m
    refuses 1 'no posterior' prml-posterior --best m
}
