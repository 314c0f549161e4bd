#!/usr/bin/env bats
# Constants are PRML 3.53, 3.54 and 3.59, and the Gaussian density of t, worked in R 4.2.
load helpers
load waves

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

# Constants from here on are R 4.5's: the evidence maximised by optimize() over the eigenvalues of the centred XX',
# and the wide posterior by solve() on all its terms.
@test "the evidence of many terms, and their effective number, are R's on tall and wide rows" {
    while read -r rows columns format expected; do
        waves "$rows" "$columns" | prml-posterior linear -y y >m
        near "$(all m alpha) $(all m beta) $(all m log_evidence) $(all m effective_dof)" "$expected" 1e-6
        assert_equal "$(all m format) $(all m converged)" "$format 1"
    done <<'CASES'
60 40 1 2.219348801938 2.92900869422 -113.2738223771 36.82135083149
40 110 1 8.604951778646 1.311114273687 -88.52681706986 32.69227356082
40 1010 2 77.45813292165 0.8840049472882 -91.03979639566 30.90924461343
CASES
}

@test "effective_dof counts a flat intercept, a penalised one, and a written prior" {
    csv x,y -2,1 0,2 2,6 >d # N = 3 and Σx² = 8
    near "$(prml-posterior linear -y y --alpha 4 --beta 2 d | all - effective_dof)" 1.8
    near "$(prml-posterior linear -y y --alpha 4 --beta 2 --penalize-intercept d | all - effective_dof)" 1.4
    csv format,,,,1 family,linear-posterior,,, coefficient,y,x,,1 covariance,,x,x,0.25 alpha,,,,1 beta,,,,2 end,,,, >prior
    near "$(prml-posterior linear -y y --prior prior d | all - effective_dof)" 1.8
}

@test "where wide rows show no noise the posterior is the limit, with a warning" {
    # The rows are orthogonal, and the longer has the larger target, by more than any noise would leave it.
    csv a,b,c,y 1,0,0,0.5 0,3,0,6 | warns 'greatest without noise' prml-posterior linear -y y --no-intercept >m
    near "$(all m coefficient) $(all m alpha)" "0.5 2 0 $(calc '2 / (0.5 ^ 2 + 2 ^ 2)')" 1e-5
}

@test "past 1,000 terms a posterior of few rows is small, and predicts and draws as the whole covariance does" {
    waves 13 1010 >all
    head -n 13 all | prml-posterior linear -y y --alpha 50 --beta 2 >m
    run ! grep -Eq '^(covariance|stat_)' m
    assert_equal "$(calc "($(wc -l <m) < 40 * 1010)")" 1
    near "$(all m coefficient | sed -n 1,3p) $(all m sd | sed -n 1,3p)" \
        "2.145960561463 0.02477484715507 -0.01852532261751 2.382091175502 0.1409121774147 0.1407379994848"
    near "$(all m log_evidence) $(all m effective_dof)" "-26.87153048911 11.32684277371"
    near "$(prml-posterior --predict m --interval 0.9 --bare all | tail -n 1 | cut -d, -f1,2)" "1.799731947348 2.868978568016"
    # The drawn weights, applied to the first row, which the posterior knows well, and to the new one.
    prml-sample -n 1000 --seed 1 m | awk -F, '
        NR == FNR { for (j = 1; j < NF; j++) x[FNR, j] = $j; next }
        FNR == 1 { print "seen,new"; next }
        { a = b = $1; for (j = 2; j <= NF; j++) { a += $j * x[2, j - 1]; b += $j * x[14, j - 1] } print a "," b }' all - |
        prml-fit gaussian >fit
    near "$(calc "sqrt($(value fit covariance '' seen seen)) / 0.6837503267")" 1 0.07
    near "$(calc "sqrt($(value fit covariance '' new new) + 0.5) / 2.868978568")" 1 0.07
    near "$(value fit mean '' seen)" 1.675138241089 0.05
    refuses 1 'with --partial' prml-merge m
}

@test "a wide posterior is the prior of the next run, with new levels, weights and another order of columns" {
    waves 12 1010 | awk '{ print (NR == 1 ? "site,w" : (NR > 9 ? "a" : NR % 2 ? "b" : "c") "," (NR > 7 ? 2 : 1)) "," $0 }' >d
    head -n 7 d >monday
    sed 2,7d d | awk -F, -v OFS=, '{ swap = $3; $3 = $4; $4 = swap } 1' >tuesday
    options=(-y y -x "site,$(seq -s, -f x%g 1010)" --alpha 50 --beta 2)
    prml-posterior linear "${options[@]}" -w w d >whole
    prml-posterior linear "${options[@]}" monday >first
    prml-posterior linear --prior first -w w tuesday >second
    near "$(all second coefficient) $(all second sd)" "$(all whole coefficient) $(all whole sd)"
    # The evidences add up if the first level, against which the prior is set, stays the first.
    sed 's/^a,/d,/' tuesday | prml-posterior linear --prior first -w w >later
    near "$(calc "$(all first log_evidence) + $(all later log_evidence)")" \
        "$(sed 's/^a,/d,/' d | prml-posterior linear "${options[@]}" -w w | all - log_evidence)"
    prml-posterior linear --prior second </dev/null >same
    near "$(all same coefficient) $(all same log_evidence)" "$(all whole coefficient) 0"
    assert_equal "$(prml-posterior linear --prior first --partial </dev/null | all - format)" 2
    grep -v '^past_label,2,' first >damaged
    refuses 1 'past rows are damaged' prml-posterior linear --prior damaged tuesday
}

@test "the rows of a wide posterior keep their meaning" {
    # One axis (0.6, 0.8), along which the prior's deviation 2 has shrunk to a half.
    cat >m <<'MODEL'
parameter,component,row,column,value
format,,,,2
family,linear-posterior,,,
alpha,,,,0.25
beta,,,,1
coefficient,y,a,,1
coefficient,y,b,,2
term_basis,polynomial,,,1
term_input,numeric,a,,
term_input,numeric,b,,
term_frame,,a,centre,0
term_frame,,a,scale,1
term_frame,,b,centre,0
term_frame,,b,scale,1
term_prior_sd,,(intercept),,0
term_prior_sd,,a,,2
term_prior_sd,,b,,2
term_mean,,(intercept),,0
term_mean,,a,,1
term_mean,,b,,1
term_mean_sd,,,,3
term_axis,1,a,,0.6
term_axis,1,b,,0.8
term_axis_spread,1,1,,0.5
end,,,,
MODEL
    near "$(csv a,b 4,5 5,-2 | prml-posterior --predict m --interval 0.9 | column sd)" "$(calc 'sqrt(1 + 9 + 25)') $(calc 'sqrt(1 + 9 + 100)')"
    grep -v ^term_axis_spread m >damaged
    refuses 1 'damaged' prml-sample damaged
}

@test "raw terms that rounding would spoil are refused in a wide posterior too" {
    waves 12 1010 | awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { $1 += 1e13 } 1' >d
    refuses 1 '"x1" is lost in rounding; centre' prml-posterior linear -y y --alpha 50 --beta 2 d
}
