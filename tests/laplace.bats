#!/usr/bin/env bats
# Constants are PRML 4.137, 4.143 and 4.153 to 4.155, worked in R 4.5 on `policies`.
load helpers
load staff
load policies

FIT=(prml-posterior logistic -y lapsed -x 'age,power')

@test "the mode, the covariance, the evidence and a moderated prediction are the textbook's" {
    policies | "${FIT[@]}" --alpha 2000 >m
    agree "$(figures m coefficient covariance log_evidence)" "-0.09572499505 -0.01818836687 0.007238519408
        0.3048051706 -0.002805726814 -0.001503343954 6.807488915e-05 -3.747439113e-06 1.654358212e-05 -137.3614008" 7
    agree "$(value m sd coefficient age)" "$(calc 'sqrt(6.807488915e-05)')" 7
    agree "$(csv age,power 90,20 | prml-posterior --predict m | column p_yes)" 0.1815184345 7
    policies | "${FIT[@]}" --alpha 2 --penalize-intercept >m
    agree "$(figures m coefficient log_evidence)" "-2.531622917e-05 -0.02114494579 0.007657749319 -144.5474451" 6
}

@test "without --alpha, it is where R's optimize finds the evidence highest" {
    policies | "${FIT[@]}" >m
    agree "$(value m alpha)" 6517.053884 3
    agree "$(value m log_evidence)" -137.0437905 8
}

@test "wide data finds the same peak in the space of its rows" {
    awk 'BEGIN { for (i = 0; i <= 40; i++) { for (j = 1; j <= 110; j++) printf "%s,", i ? sin(i * j * j) + i % 2 * (j < 40) / 3 : "x" j; print i ? i % 2 : "y" } }' >d
    prml-posterior logistic -y y d >m
    for factor in 0.9 1.1; do
        other=$(prml-posterior logistic -y y --alpha "$(calc "$(value m alpha) * $factor")" d | all - log_evidence)
        assert_equal "$(calc "($other < $(value m log_evidence))")" 1
    done
}

@test "a second run takes the first's Gaussian as its prior, and no rows give that back" {
    policies | sed '82,$d' | "${FIT[@]}" --alpha 2000 >first
    policies | sed 2,81d | prml-posterior logistic --prior first >m
    agree "$(figures m coefficient log_evidence n) $(value m covariance '' age age)" \
        "-0.1019203794 -0.0180463603 0.007254345303 -81.49395384 120 6.811093891e-05" 7
    prml-posterior logistic --prior m /dev/null >same
    near "$(figures same coefficient covariance log_evidence)" "$(figures m coefficient covariance) 0" 1e-12
    refuses 1 'another basis' prml-posterior logistic --prior first --basis polynomial:2 < <(policies)
    refuses 2 'in turn' "${FIT[@]}" --partial < <(policies)
}

@test "a level or a class that is new on the second day starts from the first prior" {
    policies >d
    for formula in 'lapsed ~ age + area' 'area ~ age + lapsed'; do
        grep -v town d | prml-posterior logistic -f "$formula" --alpha 1 >first
        grep -E 'area|town' d | prml-posterior logistic --prior first >second
        grep -q town second
    done
    # With one level on the first day, the intercept is that level's, and the second day keeps it as the baseline.
    grep -E 'area|town' d | prml-posterior logistic -y lapsed -x area --alpha 1 >first
    grep -v town d | prml-posterior logistic --prior first >second
    assert_equal "$(terms second)" "(intercept) area=city area=rural"
    prml-posterior logistic -f 'lapsed ~ factor(area, ref = "town")' --alpha 1 d >whole
    near "$(figures second coefficient covariance)" "$(figures whole coefficient covariance)" 0.01
}

@test "a hand-written prior predicts and is updated" {
    csv format,,,,2 family,logistic-posterior,,, baseline,no,,, coefficient,yes,x,,1 covariance,,x,x,4 end,,,, >prior
    near "$(csv x 2 | prml-posterior --predict prior | column p_yes)" "$(calc '1 / (1 + exp(-2 / sqrt(1 + pi * 16 / 8)))')"
    csv x,y 3,no | prml-posterior logistic -y y --no-intercept --prior prior >m
    # At the mode (w - 1)/4 = -3p, and the precision is 1/4 + 9p(1 - p).
    p=$(calc "1 / (1 + exp(-3 * $(all m coefficient)))")
    near "$(figures m coefficient covariance)" "$(calc "1 - 12 * $p") $(calc "1 / (0.25 + 9 * $p * (1 - $p))")"
    # A probit's moderation is exact: Φ(1.96) for a mean of 1.96·√5 and a variance of 4.
    sed "s/^baseline/link,probit,,,\n&/; s/x,,1\$/x,,$(calc '1.959963984540054 * sqrt(5)')/" prior >probit
    near "$(csv x 1 | prml-posterior --predict probit | column p_yes)" 0.975
}

@test "draws of the weights have the posterior's moments, and draws at a row its predictive chance" {
    policies | "${FIT[@]}" --alpha 2000 >m
    prml-sample -n 40000 --seed 1 m | prml-fit gaussian >fit
    agree "$(value fit mean '' age) $(value fit covariance '' '(intercept)' age) $(value fit covariance '' power power)" \
        "-0.01818836687 -0.002805726814 1.654358212e-05" 1.5
    awk 'BEGIN { print "age,power"; for (i = 0; i < 40000; i++) print "90,20" }' | prml-sample --at - --seed 1 m >drawn
    near "$(prml-fit bernoulli -x lapsed drawn | all - p)" 0.1815 0.006
}

@test "with more classes the mode is the ridge's, and the weights are named by class" {
    prml-posterior logistic -y Species --alpha 0.5 "$DATA/iris.csv" >m
    prml-fit logistic -y Species --ridge 0.5 "$DATA/iris.csv" >ridge
    near "$(all m coefficient)" "$(all ridge coefficient)" 1e-7
    near "$(value m covariance '' virginica_Petal.Width virginica_Petal.Width)" \
        "$(calc "$(value m sd coefficient Petal.Width virginica) ^ 2")"
    prml-sample --seed 1 m | has_line '^versicolor_(intercept),versicolor_Sepal.Length,'
}
