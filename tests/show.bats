load helpers

# The words of the first line that starts so.
line() {
    grep -m 1 -- "^$1 " | xargs
}

@test "a covariance is printed whole and aligned" {
    run -0 prml-show gaussian:mean=1.5,-20:covariance=4,0.25,0.25,30:names=u,long
    assert_output - <<'END'
gaussian model

       mean
u       1.5
long  -20

covariance:
         u   long
u     4      0.25
long  0.25  30
END
}

# R: summary(lm(eruptions ~ waiting, faithful))
@test "a regression has R's standard errors, t and p" {
    prml-fit linear -y eruptions "$DATA/faithful.csv" | prml-show >t
    grep -Eq 'Estimate +Std. Error +t value +Pr\(>\|t\|\)' t
    assert_equal "$(line '(intercept)' <t)" "(intercept) -1.87402 0.160143 -11.7021 7.36e-26"
    assert_equal "$(line waiting <t)" "waiting 0.0756279 0.00221854 34.089 8.13e-100"
}

# A 2 × 2 table of 1, 3, 3, 1: the slope is ln 9 with variance 1 + 1/3 + 1/3 + 1, and p = 2Φ(-z).
@test "a logistic regression has z" {
    csv x,y 0,a 0,a 0,a 0,b 1,a 1,b 1,b 1,b | prml-fit logistic -y y | prml-show --digits 3 >t
    grep -q 'z value' t
    assert_equal "$(line x <t)" "x 2.2 1.63 1.35 0.178"
}

# Beta(2, 1) has the distribution function p², so its quantiles are roots.
@test "a posterior has its interval" {
    csv heads 1 | prml-posterior bernoulli --interval 0.5 | prml-show --digits 3 >t
    grep -q 'central 50% interval' t
    assert_equal "$(sed -n '/^posterior of p/,$p' t | line heads)" "heads 0.667 1 0.236 0.5 0.866"
}

@test "no family shows its bookkeeping" {
    for fit in 'lda -y Species' 'lda -y Species --method qda' 'lda -y Species --method least-squares' \
        'fit gaussian' 'fit mixture -k 2' 'fit categorical -x Species' 'fit gamma -x 1' 'fit linear -y 1,2' \
        'fit linear -y 1 -x 2 --basis gaussian:3' 'posterior gaussian' 'posterior gaussian -x 1' \
        'posterior categorical -x Species' 'posterior linear -y 1'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -q "$DATA/iris.csv" | prml-show >t
        assert_equal "$(line n <t)" "n 150"
        refute grep -E 'stat_|prior_|past_|term_|estimator|option' t
    done
}

@test "each group has a heading" {
    prml-fit gaussian -x 1 -g Species "$DATA/iris.csv" | prml-show >t
    assert_equal "$(grep -c '^gaussian model, for Species = ' t)" 3
    assert_equal "$(sed -n '/= virginica/,$p' t | line Sepal.Length | cut -d' ' -f2)" 6.588
}

@test "a partial model says what it is, and a stream shows its last model" {
    prml-fit gaussian --partial "$DATA/faithful.csv" | prml-show | has_line 'partial gaussian model.*prml-merge'
    assert_equal "$(prml-fit gaussian --every 100 "$DATA/faithful.csv" | prml-show | line n)" "n 272"
}

@test "a confusion matrix is not mirrored, and an undefined figure is NA" {
    csv y,predicted a,a b,a b,a | prml-score -y y | prml-show >t
    assert_equal "$(line b <t)" "b NA 0"
    assert_equal "$(tail -n 2 t | xargs)" "a 1 0 b 2 0"
}

@test "columns align by display width" {
    run -0 prml-show gaussian:mean=1,2,3:variance=1,1,1:names=日本,éa,abcd
    assert_line '日本     1'
    assert_line 'éa       2'
    assert_line 'abcd     3'
}

@test "a wide table goes on below" {
    prml-show "gaussian:mean=$(seq -s, 40):variance=$(seq -s, 40)" >t
    (($(wc -L <t) <= 100))
    grep -Eq '^x40 .* 40$' t
}

@test "control characters reach the terminal neither from a table nor from a diagnostic" {
    printf 'x\033[2J,y\a,k\n1,a\033]0;t\a,g\302\233\n2,a\033]0;t\a,g\302\233\n4,"b\r\nc\377",g\302\233\n6,"b\r\nc\377",g\302\233\n' >d
    prml-lda -y 2 -g k d | prml-show >t
    refute grep -q '[^ -~]' t
    grep -qF 'a\x1b]0;t\x07' t
    grep -qF 'c\xff' t
    run -1 prml-lda -y nope d
    assert_output --partial 'x\x1b[2J'
    refute_output --regexp '[^ -~]'
}

@test "what is no sound model is refused" {
    refuses 1 'not a model' prml-show "$DATA/iris.csv"
    refuses 1 'positive definite' prml-show gaussian:mean=0:variance=-1
    prml-fit gaussian "$DATA/faithful.csv" | sed '$d' >cut.model
    refuses 1 'cut off' prml-show cut.model
    refuses 2 'one model' prml-show cut.model cut.model
}

@test "a formula has a line of its own under the heading, with control characters escaped" {
    csv parameter,component,row,column,value format,,,,2 family,poisson,,, $'formula,log(y) ~ x + \033site,,,' rate,,x,,2 end,,,, >m
    run -0 prml-show m
    assert_line --index 0 'poisson model'
    assert_line --index 1 'formula: log(y) ~ x + \x1bsite'
}

# ln y = 1 + 2 ln x at x = 1 and e, with errors of ±0.5: the slope has variance 0.5 (1/2 + 1/2).
@test "a formula's figures are those of its terms and its target" {
    awk 'BEGIN { print "x,y"; for (i = 0; i < 4; i++) printf "%.17g,%.17g\n", exp(i > 1), exp(0.5 + 2 * (i > 1) + i % 2) }' >d
    prml-fit linear -f 'log(y) ~ log(x)' d | prml-show --digits 3 >t
    grep -qxF 'coefficients of log(y):' t
    assert_equal "$(line 'log(x)' <t)" "log(x) 2 0.707 2.83 0.106"
    csv x,y 1,1 100,2 1000,8 100000,9 | prml-lda -f 'I(y > 3) ~ log10(x)' | prml-show >t
    assert_equal "$(sed -n '/^mean/,$p' t | line 'log10(x)')" "log10(x) 1 4"
}
