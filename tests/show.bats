load helpers
load policies

# The words of the first line that starts so.
line() {
    grep -m 1 -- "^$1 " | xargs
}

@test "a covariance is printed whole and aligned" {
    run -0 prml-show gaussian:mean=1.5,-20:covariance=4,0.25,0.25,30:names=u,long
    output=${output%%$'\n\nnatural'*}
    assert_output - <<'END'
gaussian model

       mean       sd
u       1.5  2
long  -20    5.47723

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
        "${words[@]}" -q "$DATA/iris.csv" | prml-show --all >t
        grep -Eq '^n +150(,|$)' t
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
    prml-show --all "gaussian:mean=$(seq -s, 40):variance=$(seq -s, 40)" >t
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

# R: summary(m), logLik(m), AIC(m) and BIC(m) for m = lm(eruptions ~ waiting, faithful)
@test "a regression reads as R's summary does" {
    prml-fit linear -y eruptions "$DATA/faithful.csv" >m
    run -0 prml-show --digits 4 m
    assert_line --index 1 'formula: eruptions ~ waiting'
    assert_line --index 2 'errors: classical'
    assert_line --index 3 'coefficients of eruptions:'
    assert_line --index 7 'n 272, dropped 0, rank 2, residual_dof 270'
    assert_line --index 8 'residual_sd 0.4965, r_squared 0.8115, adjusted_r_squared 0.8108'
    assert_line --index 9 'f_statistic 1162 on 1 and 270 degrees of freedom, f_p_value 8.13e-100'
    assert_line --index 10 'log_likelihood -194.5, parameters 3, aic 395, bic 405.8'
    assert_equal "${#lines[@]}" 11
    prml-show --all m | has_line '^noise_covariance:'
}

@test "the formula that is shown for -y and -x gives the same fit" {
    for terms in '-x 2,5' '-x 2,3 --no-intercept' '-x 2,3 --basis polynomial:2 --interactions' \
        '-x 2 --basis gaussian:3 --range 1,5 --width 2' '-x 2 --basis fourier:1 --period 3'; do
        read -ra words <<<"$terms"
        prml-fit linear -y 1 "${words[@]}" "$DATA/iris.csv" >m
        prml-fit linear -f "$(prml-show m | sed -n 's/^formula: //p')" "$DATA/iris.csv" >again
        near "$(all again coefficient)" "$(all m coefficient)"
    done
}

# with_rows ROW...: a model on standard input, with those rows too.
with_rows() {
    sed '$d'
    csv "$@" end,,,,
}

@test "the heading gives the kind of errors, and the F test says that it is classical" {
    prml-fit linear -y eruptions "$DATA/faithful.csv" >m
    with_rows errors,hc1,,, <m | prml-show >t
    grep -qx 'errors: robust (hc1)' t
    grep -q '^f_statistic .* (classical)$' t
    with_rows errors,clustered,,, clusters,,firm,,30 clusters,,week,,8 test_dof,,,,7 <m | prml-show >t
    grep -qx 'errors: clustered by firm (30 clusters) and week (8 clusters), with t on 7 degrees of freedom' t
}

@test "several targets have their figures in a table" {
    prml-fit linear -y 1,2 -x 3 "$DATA/iris.csv" | prml-show >t
    grep -Eq '^ +residual_sd +r_squared' t
    grep -qx 'f_statistic is on 1 and 148 degrees of freedom' t
    grep -qx 'noise_covariance:' t
}

# For a gamma they are shape - 1 and -rate.
@test "natural parameters are not under the names of the usual ones" {
    prml-fit gamma -x waiting "$DATA/faithful.csv" >m
    prml-show --digits 12 m | sed -n '/^natural parameters:/,$p' >t
    assert_equal "$(sed -n 2p t | xargs)" 'eta1 eta2'
    near "$(line waiting <t | cut -d' ' -f2-)" "$(calc "$(all m shape) - 1") -$(all m rate)"
    prml-fit poisson -x waiting "$DATA/faithful.csv" | prml-show | has_line -E '^ +eta$'
}

@test "a hand-written prior is not shown with its posterior" {
    csv parameter,component,row,column,value format,,,,1 family,linear-posterior,,, coefficient,eruptions,waiting,,0 \
        covariance,,waiting,waiting,1 alpha,,,,1 beta,,,,1 end,,,, >prior
    prml-posterior linear -y eruptions --prior prior "$DATA/faithful.csv" >m
    grep -q '^base_' m
    prml-show --all m >t
    refute grep base_ t
}

# wide COLUMNS CLASSES: 400 rows of noise, with a class in the column k.
wide() {
    prml-sample -n 400 --seed 1 "gaussian:mean=$(seq -s, "$1"):variance=$(seq -s, "$1")" |
        awk -v classes="$2" '{ print $0 "," (NR == 1 ? "k" : "c" NR % classes) }'
}

@test "large tables are cut short, and --all prints them whole" {
    wide 100 2 | prml-lda -y k >m
    prml-show m >t
    (($(wc -l <t) < 100))
    grep -Eqx '\(20 of 100 rows and [0-9]+ of 100 columns; --all prints them all\)' t
    grep -qx '(20 of 101 rows; --all prints them all)' t
    prml-show --all m >t
    refute grep -e --all t
    (($(grep -c '^x100 ' t) > 3))
}

@test "a long formula is cut short" {
    wide 100 2 | prml-fit linear -y x1 -X k >m
    prml-show m | has_line '^formula: x1 ~ x2 + x3 .* \.\.\. (--all prints it all)$'
    prml-show --all m | has_line '^formula: .* + x100$'
}

@test "many groups, and many tables of a kind, are cut short" {
    wide 2 16 >d
    prml-fit gaussian -g k d >m
    prml-show m >t
    assert_equal "$(grep -c '^gaussian model' t)" 3
    grep -q '^(3 of 16 groups; --all .* --table ' t
    assert_equal "$(prml-show --all m | grep -c '^gaussian model')" 16
    prml-lda -y k --method qda d >m
    prml-show m | has_line -x '(3 of 16 such tables; --all prints them all)'
    assert_equal "$(prml-show --all m | grep -c '^covariance of')" 16
}

# R: coef(summary(m)), confint(m) and confint(m, level = 0.9) for m = lm(eruptions ~ waiting, faithful)
@test "--table coefficients has R's tests and intervals" {
    prml-fit linear -y eruptions "$DATA/faithful.csv" >m
    prml-show --table coefficients m >t
    assert_equal "$(sed -n 1p t)" component,term,estimate,std_error,statistic,p_value,lower,upper
    near "$(sed -n 's/^eruptions,waiting,//p' t)" '0.0756279479519 0.00221854145152 34.089039851 0 0.0712601078976 0.0799957880061'
    near "$(calc "$(column p_value t | tail -n 1) * 1e100")" 8.12995850662
    near "$(prml-show --table coefficients --interval 0.9 m | column lower)" '-2.1383351889331 0.0719662081301'
}

# R: confint.default(glm(claims ~ age, poisson))
@test "a Poisson regression's intervals are those of z" {
    policies | prml-fit glm --family poisson -y claims -x age | prml-show --table coefficients >t
    near "$(tail -n 1 t | cut -d, -f7,8)" '-0.01657514711864 -0.00833718284085'
}

@test "a penalised fit has only estimates, and a posterior has no tests" {
    prml-fit linear -y eruptions --ridge 1 "$DATA/faithful.csv" >m
    warns 'interval has no effect' prml-show --table coefficients --interval 0.9 m >t
    assert_equal "$(tail -n 1 t)" "eruptions,waiting,$(value m coefficient eruptions waiting),,,,,"
    for fit in 'linear -y 1 -x 3' 'linear -y 1,2 -x 3' 'logistic -y Species -x 1 --alpha 1'; do
        read -ra words <<<"$fit"
        prml-posterior "${words[@]}" --interval 0.5 "$DATA/iris.csv" >narrow
        prml-posterior "${words[@]}" "$DATA/iris.csv" | prml-show --table coefficients --interval 0.5 >t
        near "$(column std_error t) $(column upper t)" "$(all narrow sd) $(all narrow upper)"
        assert_equal "$(column p_value t | xargs)" ''
        prml-show --table coefficients narrow | cmp - t
    done
}

# Beta(2, 1) again.
@test "the posterior of a distribution has a row for each unknown" {
    csv heads 1 | prml-posterior bernoulli --interval 0.5 >m
    assert_equal "$(prml-show --table coefficients --digits 3 m | tail -n 1)" p,heads,0.667,0.236,,,0.5,0.866
    refuses 1 'give --interval to prml-posterior' prml-show --table coefficients --interval 0.9 m
    assert_equal "$(prml-show --table summary m | column lower)" 0.5
}

# R: summary(lm(Sepal.Length ~ Petal.Length))$r.squared in each species
@test "--table summary has a row for each group" {
    prml-fit linear -y 1 -x 3 -g Species "$DATA/iris.csv" | prml-show --table summary >t
    assert_equal "$(cut -d, -f1,2 t | xargs)" 'Species,n setosa,50 versicolor,50 virginica,50'
    near "$(column r_squared t)" '0.0713828861271 0.568589831954 0.746884389018'
    refute grep -E 'coefficient|std_error|,p_value|term_|stat_' t
}

@test "a lone variable's figures are single, and those of several targets are named for them" {
    csv x 1 3 | prml-fit gaussian | prml-show --table summary >t
    assert_equal "$(column mean t) $(column covariance t)" '2 1'
    refute grep natural t
    prml-fit gaussian "$DATA/faithful.csv" | prml-show --table summary >t
    refute grep mean t
    csv a,b,predicted_a,predicted_b 1,1,2,4 | prml-score -y a,b | prml-show --table summary >t
    assert_equal "$(column rmse_a t) $(column rmse_b t)" '1 3'
}

@test "groups may differ in their figures, and scores have a table too" {
    csv x,y,k 1,1,a 1,2,a 1,1,b 2,3,b 3,2,b | prml-fit linear -q -y y -g k | prml-show --table summary >t
    assert_equal "$(column f_dof t | paste -sd,)" ,1
    csv y,predicted,k a,a,1 b,a,1 a,a,2 | prml-score -y y -g k | prml-show --table summary >t
    assert_equal "$(xargs <t)" 'k,n,accuracy,baseline,rejected,unpredicted 1,2,0.5,0.5,0,0 2,1,1,1,0,0'
}

@test "a table takes the options of writing, and keeps its headers distinct" {
    csv n,x '=a,1' '=a,2' '=a,2' | prml-fit poisson -g n >m
    warns 'called "n_key"' prml-show --table summary --digits 2 -D ';' --spreadsheet m >t
    assert_equal "$(cut -d';' -f1-4 t)" "$(csv 'n_key;n;dropped;rate' "'=a;3;0;1.7")"
    assert_equal "$(prml-fit gaussian "$DATA/faithful.csv" | prml-show --table summary --digits 1 | column n)" 272
}

@test "an option that does not suit the output is refused, and so is a table of nothing" {
    prml-fit gaussian "$DATA/faithful.csv" >m
    refuses 2 'does not apply' prml-show --spreadsheet m
    refuses 2 'does not apply' prml-show --interval 0.9 m
    refuses 2 'does not apply' prml-show --table summary --interval 0.9 m
    refuses 2 'does not apply' prml-show --table summary --all m
    refuses 1 'no coefficients' prml-show --table coefficients m
    refuses 1 'no single figure' prml-show --table summary dirichlet:alpha=1,2
    prml-fit gaussian --partial "$DATA/faithful.csv" >m
    refuses 1 prml-merge prml-show --table summary m
}
