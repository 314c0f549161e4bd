#!/usr/bin/env bats
# Constants are from R 4.5's glm and MASS::glm.nb, with epsilon = 1e-15, on `policies`.
load helpers
load staff
load policies

# like_r COEFFICIENTS ERRORS FIGURES PREDICTION OPTION...: the figures are the deviance, the null deviance, the
# dispersion, the residual degrees of freedom and the log likelihood.
like_r() {
    policies | prml-fit glm "${@:5}" >m
    agree "$(all m coefficient)" "$1" 5
    agree "$(all m std_error)" "$2" 6
    agree "$(figures m deviance null_deviance dispersion residual_dof log_likelihood converged)" "$3 1" 7
    agree "$(csv age,power,area,years 30,100,town,2 | prml-fit --predict m | column predicted)" "$4" 6
}

@test "Poisson regression is R's, with an offset, without an intercept, and with another link" {
    like_r "0.4058000234 -0.01220369913 0.3726983567 0.4252432839" "0.1252460794 0.002196686012 0.09263201327 0.09421083343" \
        "177.5556801 236.8541749 1 196 -384.9300337" 3.183812932 --family poisson -f 'claims ~ age + area + offset(log(years))'
    like_r "-0.1748027244 0.2566499632 0.2545770739" "0.07495316856 0.05352877276 0.05707301455" \
        "208.7982405 254.0204684 1 197 -400.551314" 2.579831933 --family poisson -f 'claims ~ 0 + area + offset(log(years))'
    like_r "2.041019872 -0.03829440958 1.094742108" "0.4438356271 0.006804005056 0.07097128315" \
        "207.3851062 448.3781015 1 197 -399.8447468" 3.081671801 --family poisson --link identity -y claims -x age,years
}

@test "gamma regression is R's, with each link" {
    like_r "0.01712844915 0.0001175211224 -7.396344483e-06" "0.002392318705 3.731050465e-05 1.753261396e-05" \
        "38.757318 40.35881572 0.1612494731 197 -868.1579965" 50.21479788 --family gamma -y cost -x age,power
    like_r "3.53002993 0.04060047701 0.1676737899 0.1448423564" "0.3383746857 0.07244329079 0.07093982446 0.07209772925" \
        "39.34448712 40.35881572 0.162081194 196 -869.7103717" 47.5529769 --family gamma --link log -f 'cost ~ log(power) + area'
    like_r "55.75624788 -0.2448044867 0.0174759198" "5.333911281 0.0784498432 0.03617796798" \
        "38.76610905 40.35881572 0.1611923092 197 -868.1814061" 50.15970526 --family gamma --link identity -y cost -x age,power
}

@test "negative binomial regression is MASS::glm.nb" {
    like_r "2.172461203 -0.01247479355 0.03944433496 0.2909552871" "0.2482638041 0.004379315949 0.1801230045 0.1795772914" \
        "227.7225212 238.2859546 1 196 -556.0763629" 8.078229152 --family negative-binomial -f 'calls ~ age + area'
    agree "$(value m theta)" 1.1966754543 7
}

@test "counts without overdispersion give the Poisson fit, with a warning" {
    policies >d
    warns 'theta is infinite' prml-fit glm --family negative-binomial -f 'claims ~ age + area + offset(log(years))' d >m
    agree "$(figures m log_likelihood converged)" "-384.9300337 1" 8
    assert_equal "$(value m theta)" ""
    [[ $(cut -d, -f1-4 d | prml-sample --at - --seed 1 --bare m | grep -c '^[0-9]*$') == 200 ]]
}

@test "binomial regression is R's, where rows without trials do not count" {
    options=(--family binomial --trials bids -f 'won ~ age + power')
    like_r "-0.5032277455 -0.01300585739 0.001473849718" "0.2503636982 0.00392253544 0.001874078222" \
        "215.9857845 227.24359 1 181 -263.0856559" 0.3216894689 "${options[@]}"
    like_r "-0.3150664696 -0.007862948127 0.0008920424454" "0.1505172647 0.00233738174 0.001117472914" \
        "215.8537295 227.24359 1 181 -263.0196284" 0.3221300654 "${options[@]}" --link probit
    like_r "-0.7455184072 -0.0108979843 0.001228825034" "0.2111939771 0.00333448938 0.00159722848" \
        "216.1719714 227.24359 1 181 -263.1787493" 0.3208445621 "${options[@]}" --link cloglog
    like_r "-0.9700842157 -0.009023467438 0.001009090226" "0.1762696705 0.00280501755 0.001346538465" \
        "216.3775473 227.24359 1 181 -263.2815373" 0.3198576531 "${options[@]}" --link log
}

@test "probit and cloglog classifiers are R's, and decide at a probability of a half" {
    policies >d
    prml-fit logistic --link probit -y lapsed -x age,area d >m
    agree "$(figures m coefficient std_error log_likelihood)" "0.3235635059 -0.01450046114 0.01844065569 0.6043109826
        0.3162948365 0.0056348304 0.228672755 0.2291734832 -130.0827197" 6
    agree "$(csv age,area 30,town | prml-fit --predict m | column p_yes)" 0.688944475 7
    prml-fit logistic --link cloglog -y lapsed -x age,area d >m
    agree "$(figures m coefficient std_error log_likelihood)" "-0.05126605613 -0.0162499349 0.04167519357 0.7044659844
        0.3749234429 0.00678792371 0.2927009133 0.2759268403 -130.388932" 6
    agree "$(csv age,area 30,town | prml-fit --predict m | column p_yes)" 0.6927892249 7
    prml-fit --predict m --bare d | awk -F, 'NR > 1 && ($1 == "yes") != ($3 > 0.5) { exit 1 }'
    assert_equal "$(value m format) $(prml-fit logistic --link logit -y lapsed -x age d | all - format)" "2 1"
}

@test "prml-show tests with z, or with t where the dispersion is estimated" {
    policies | prml-fit glm --family poisson -y claims -x age | prml-show | has_line 'z value'
    policies | prml-fit glm --family gamma -y cost -x age | prml-show | has_line 't value'
}

@test "a target outside the support is an error with its line" {
    csv x,y,n 1,2,5 2,0,5 3,2.5,5 >d
    refuses 1 'd:4: .*"2.5" is not a count' prml-fit glm --family poisson -y y -x x d
    refuses 1 'd:4: y is 2.5, which is not a count' prml-fit glm --family negative-binomial -f 'y ~ log(x)' d
    refuses 1 'd:2: .* is -1, which is not a count' prml-fit glm --family poisson -f 'I(y - 3) ~ x' d
    refuses 1 'd:3: .*not above 0' prml-fit glm --family gamma -y y -x x d
    refuses 1 'd:2: .*more than the trials' prml-fit glm --family binomial --trials 1 -y y -x x d
    csv x,y,n 1,2,5 2,0,-1 >d
    refuses 1 'd:3: n is -1, which is not a number of trials' prml-fit glm --family binomial --trials n -f 'y ~ offset(x)' d
    refuses 1 '"y" is 0 in every row' prml-fit glm --family poisson -y y < <(csv x,y 1,0 2,0)
}

@test "families, links and trials that do not go together are bad usage" {
    policies >d
    refuses 2 'needs --family' prml-fit glm -y claims d
    refuses 2 'not one of poisson' prml-fit glm --family normal -y claims d
    refuses 2 'probit is not for the poisson' prml-fit glm --family poisson --link probit -y claims d
    refuses 2 'needs --trials' prml-fit glm --family binomial -y won d
    refuses 2 'only with --family binomial' prml-fit glm --family poisson --trials bids -y won d
    refuses 2 'one target' prml-fit glm --family poisson -y won,claims -x age d
    refuses 2 'does not give probabilities' prml-fit logistic --link log -y lapsed d
    refuses 1 'probit is for two classes' prml-fit logistic --link probit -y area -x age d
}

@test "counts and proportions as a classifier's target point to glm" {
    policies | warns 'prml-fit glm' prml-fit logistic -y won -x age >m
    policies | warns 'prml-fit glm' prml-fit logistic -f 'I(years / 8) ~ age' >m
    policies | prml-fit logistic -f 'factor(years) ~ age' 2>said >m
    [[ ! -s said ]]
}

@test "a fit that does not converge says so, and --init goes on from it" {
    policies >d
    warns 'not converged after 1 iteration' prml-fit glm --family gamma --link log -f 'cost ~ log(power) + area' --max-iter 1 d >start
    assert_equal "$(value start converged)" 0
    prml-fit glm --init start d >m
    agree "$(all m coefficient)" "3.53002993 0.04060047701 0.1676737899 0.1448423564" 6
    refuses 2 'has the link log' prml-fit glm --init start --link inverse d
    # The best line has the mean 0 at x = 0, where the likelihood has no slope of 0.
    csv x,y 0,0 0,0 1,0 2,1 3,9 | warns 'not converged.*edge' prml-fit glm --family poisson --link identity -y y >m
}

@test "steps over shards reach the fit of all the rows, with every figure" {
    policies >d
    deal d
    while read -r -u 5 -a fit; do
        prml-fit "${fit[@]}" d >whole
        head -n 41 d | prml-fit "${fit[@]}" -q >m
        steps m prml-fit "${fit[@]}"
        parameters=(coefficient std_error deviance null_deviance dispersion theta residual_dof log_likelihood)
        near "$(figures m "${parameters[@]}")" "$(figures whole "${parameters[@]}")" 1e-6
    done 5<<'END'
glm --family poisson -f claims~age+area+offset(log(years))
glm --family negative-binomial -f calls~age+area+offset(log(years))
glm --family gamma --link log -y cost -x age,area
glm --family binomial --link cloglog --trials bids -y won -x age
glm --family poisson -y claims -x age,power,area --lasso 40
logistic --link probit -y lapsed -x age,area
logistic -y area -x age,claims --lasso 3 --ridge 1
END
}

@test "a tree of merges gives the step of one run" {
    policies >d
    deal d
    prml-fit logistic -q --link probit -y lapsed -x age,area --max-iter 1 d >start
    for shard in shard?; do prml-fit logistic --init start --partial "$shard" >"$shard.part"; done
    prml-merge --partial shard[01].part | prml-merge -q - shard2.part >m
    near "$(all m coefficient)" "$(prml-fit logistic -q --init start --max-iter 1 d | all - coefficient)"
}

@test "--cv predicts each fold from the others" {
    # Without terms, a Poisson mean is that of the other rows.
    csv y,fold 1,a 3,a 10,b 20,b | prml-fit glm --family poisson -f 'y ~ 1' --cv fold >out
    near "$(column predicted out)" "15 15 2 2"
}

# bats test_tags=threads
@test "a long file starts from a sample, and still gives the exact fit in the same bytes from memory or spool" {
    policies >d
    # 300 copies of each row have the same estimates, and errors smaller by the root of that.
    awk 'NR == 1 { print; next } { row[NR] = $0 } END { for (i = 0; i < 60000; i++) print row[2 + (i * 7 + int(i / 200)) % 200] }' d >long
    fit=(prml-fit glm --family poisson -f 'claims ~ age + area + offset(log(years))')
    "${fit[@]}" -j 1 long >m
    agree "$(all m coefficient)" "0.4058000234 -0.01220369913 0.3726983567 0.4252432839" 8
    agree "$(value m std_error claims age) $(value m deviance)" "$(calc '0.002196686012 / sqrt(300)') $(calc '177.5556801 * 300')" 6
    "${fit[@]}" -j 3 --memory 100K long | cmp - m
}

@test "a factor of many levels gives each level's rate" {
    awk 'BEGIN { print "g,y"; for (i = 0; i < 6000; i++) print 1000 + i % 2000 "," 1 + i % 2000 % 7 + int(i / 2000) }' >d
    prml-fit glm --family poisson -f 'y ~ factor(g)' d >m
    # The first level has 1, 2 and 3, and the fourth 4, 5 and 6.
    near "$(value m coefficient y g=1003) $(value m std_error y g=1003)" "$(calc 'log(15 / 6)') $(calc 'sqrt(1 / 15 + 1 / 6)')"
}

@test "a hand-written model predicts, and its draws have their family's variance" {
    awk 'BEGIN { print "x"; for (i = 0; i < 40000; i++) print 2 }' >rows
    while read -r -u 5 response extra moments; do
        csv format,,,,2 family,glm,,, "response,$response,,," link,log,,, coefficient,y,x,,-0.5 "$extra" end,,,, >m
        near "$(csv x 2 | prml-fit --predict m | column predicted)" "$(calc 'exp(-1)')"
        prml-sample --at rows --seed 1 m | prml-fit gaussian -x y >drawn
        near "$(figures drawn mean covariance)" "$moments" 0.025
    done 5<<'END'
poisson dispersion,,,,1 0.3679 0.3679
negative-binomial theta,,,,0.5 0.3679 0.6386
gamma dispersion,,,,2 0.3679 0.2707
binomial trials,,,,10 3.679 2.325
END
}

@test "a wild row that the sample lacks does not spoil a long fit" {
    policies 40000 | awk -F, -v OFS=, 'NR == 6000 { $2 = 300000 } 1' >d
    for options in '--family poisson -y claims' '--family gamma --link log -y cost'; do
        read -ra words <<<"$options"
        prml-fit glm "${words[@]}" -x age,power d >m
        prml-fit glm "${words[@]}" -x age,power --max-iter 100 d >plain
        near "$(figures m coefficient converged)" "$(figures plain coefficient) 1" 1e-8
    done
}

@test "a step over shards that overshoots is taken back" {
    csv x,y 0,1 0,2 0,3 >shard0
    csv x,y 1,100 1,300 >shard1
    prml-fit glm -q --family poisson -y y shard0 >m
    steps m prml-fit glm
    near "$(all m coefficient)" "$(calc 'log(2)') $(calc 'log(100)')" 1e-7
}

@test "--max-iter counts all the steps of a negative binomial" {
    policies | warns 'after 6 iterations' prml-fit glm --family negative-binomial -y calls -x age --max-iter 6 >m
}

@test "a binomial's picture has the shares of its trials" {
    csv x,y,n 1,10,40 2,60,80 3,100,200 >d
    prml-fit glm --family binomial --trials n -y y d | prml-plot - d -T gnuplot | has_line '^2 0.75$'
}
