#!/usr/bin/env bats
# Constants are PRML 3.53, 3.54 and 3.59, and the Gaussian density of t, worked in R 4.2.
load helpers

@test "the posterior, its evidence and its predictive spread are the textbook's" {
    head -n 21 "$DATA/faithful.csv" | prml-posterior linear -y eruptions --alpha 2 --beta 4 --penalize-intercept >m
    near "$(all m coefficient)" "-1.27349065055365 0.06468453577627"
    near "$(all m covariance)" "1.879087424238e-01 -2.585878836819e-03 3.805492904148e-05" 1e-12
    near "$(all m log_evidence)" -20.68651769385
    near "$(value m upper coefficient waiting)" "$(calc '0.06468453577627 + 1.959963984540054 * sqrt(3.805492904148e-05)')"
    near "$(csv waiting 80 | prml-posterior --predict m --interval 0.95 | column sd)" 0.5174163453142
}

@test "alpha and beta are where R finds the evidence's gradient to be zero" {
    prml-posterior linear -y eruptions --penalize-intercept "$DATA/faithful.csv" >m
    near "$(all m alpha) $(all m beta)" "0.5813290163 4.0561584587" 1e-8
    near "$(all m log_evidence)" -205.6828761347014
}

@test "with a flat intercept the mean is ridge at alpha over beta, and no nearby alpha or beta has more evidence" {
    prml-posterior linear -y 1 -x 2-4 "$DATA/iris.csv" >m
    prml-fit linear -y 1 -x 2-4 --ridge "$(calc "$(all m alpha) / $(all m beta)")" "$DATA/iris.csv" >ridge
    near "$(all m coefficient)" "$(all ridge coefficient)"
    for factors in '1.01 1' '0.99 1' '1 1.001' '1 0.999'; do
        prml-posterior linear -y 1 -x 2-4 --alpha "$(calc "$(all m alpha) * ${factors% *}")" \
            --beta "$(calc "$(all m beta) * ${factors#* }")" "$DATA/iris.csv" >other
        assert_equal "$(calc "($(all other log_evidence) < $(all m log_evidence))")" 1
    done
}

@test "two runs equal one, with the terms carried and a level that is new on the second day" {
    head -n 81 "$DATA/iris.csv" >monday
    sed 2,81d "$DATA/iris.csv" >tuesday
    options=(-y Sepal.Length -x 'Petal.Length,Species' --basis gaussian:4 --range '1,7' --alpha 0.5 --beta 9)
    prml-posterior linear "${options[@]}" "$DATA/iris.csv" >whole
    prml-posterior linear "${options[@]}" monday >first
    prml-posterior linear --prior first tuesday >second
    near "$(all second coefficient) $(all second covariance)" "$(all whole coefficient) $(all whole covariance)"
    near "$(calc "$(all first log_evidence) + $(all second log_evidence)")" "$(all whole log_evidence)"
    assert_equal "$(all second n)" 70
    prml-posterior linear --prior second </dev/null >same
    near "$(all same coefficient) $(all same log_evidence)" "$(all whole coefficient) 0"
    refuses 1 'another basis' prml-posterior linear --prior first --basis gaussian:5 tuesday
}

@test "a basis placed on the first day's range stays there" {
    head -n 101 "$DATA/faithful.csv" | prml-posterior linear -y waiting --basis sigmoid:3 >first
    sed 2,101d "$DATA/faithful.csv" | prml-posterior linear --prior first >second
    range=$(head -n 101 "$DATA/faithful.csv" | column eruptions | sort -g | sed -n '1p;$p' | paste -sd,)
    prml-posterior linear -y waiting --basis sigmoid:3 --range "$range" --alpha "$(all first alpha)" \
        --beta "$(all first beta)" "$DATA/faithful.csv" >whole
    near "$(all second coefficient)" "$(all whole coefficient)"
}

@test "a hand-written prior and one row" {
    csv format,,,,1 family,linear-posterior,,, coefficient,y,x,,1 covariance,,x,x,4 alpha,,,,1 beta,,,,2 end,,,, >prior
    csv x,y 3,6 | prml-posterior linear -y y --no-intercept --prior prior >m
    # The precision is 1/4 + 2·9; the target is N(3, 9·4 + 1/2).
    near "$(all m coefficient) $(all m covariance)" "$(calc '(1 / 4 + 36) / 18.25') $(calc '1 / 18.25')"
    near "$(all m log_evidence)" "$(calc '-log(2 * pi * 36.5) / 2 - 9 / 73')"
    near "$(csv x 3 | prml-posterior --predict prior --interval 0.9 | column sd)" "$(calc 'sqrt(36.5)')"
}

@test "draws of the weights have the posterior's moments, and draws at rows the predictive spread" {
    head -n 21 "$DATA/faithful.csv" | prml-posterior linear -y eruptions --alpha 2 --beta 4 --penalize-intercept >m
    prml-sample -n 40000 --seed 1 m | prml-fit gaussian >fit
    near "$(all fit mean) $(value fit covariance '' '(intercept)' '(intercept)')" "-1.27349 0.064685 0.187909" 0.005
    awk 'BEGIN { print "waiting"; for (i = 0; i < 40000; i++) print 80 }' >rows
    prml-sample --at rows --seed 1 m | prml-fit gaussian -x eruptions >fit
    near "$(all fit covariance)" "$(calc '0.5174163453142 ^ 2')" 0.005
}

@test "what has no posterior says why" {
    csv x,y 1,2 2,4 3,6 4,8 >exact
    refuses 1 'give --beta' prml-posterior linear -y y exact
    csv x,y >empty
    refuses 1 'needs 1 row' prml-posterior linear -y y --alpha 1 --beta 1 empty
    refuses 1 'no prior for linear' prml-posterior linear -y y --prior beta:a=1:b=1 exact
}

@test "of two peaks in the evidence, the higher is found" {
    # A large variable wants a tiny weight, and a small one a huge weight: each has its own best alpha.
    for share in 0.1 0.3 0.5 1 3; do
        awk -v share=$share 'BEGIN {
            print "a,b,y"
            for (i = 1; i <= 60; i++) print 1e3 * sin(i) "," 1e-3 * cos(2 * i) "," sin(i) + share * cos(2 * i) + sin(i * i)
        }' >d
        best=$(prml-posterior linear -y y d | all - log_evidence)
        for power in $(seq -8 8); do
            other=$(prml-posterior linear -y y --alpha "1e$power" d | all - log_evidence)
            assert_equal "$share $power $(calc "($best >= $other - 1e-9)")" "$share $power 1"
        done
    done
}
