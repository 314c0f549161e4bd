# The expected tests are R 4's anova and lmtest::lrtest, on the rows of `staff` and `policies`.
load helpers
load staff
load policies

# linear FORMULA...: their models of `staff`, one after another.
linear() {
    local formula
    [[ -e staff.csv ]] || staff >staff.csv
    for formula; do prml-fit linear -q -f "$formula" staff.csv; done
}

# glm FAMILY FORMULA...: the same for `policies`.
glm() {
    local formula
    for formula in "${@:2}"; do policies | prml-fit glm --family "$1" -f "$formula"; done
}

# The statistic, dof and p-value of the last model on standard input. Any warning is a failure.
last_test() {
    prml-compare 2>err | tail -n 1 | cut -d, -f10-
    [[ ! -s err ]] || cat err
}

# untested PATTERN: the last model on standard input has no test, and a warning says why.
untested() {
    warns "no test.*$1" prml-compare >t
    assert_equal "$(tail -n 1 t | cut -d, -f10-)" ,,
}

# unweighed PATTERN: likewise, none has a probability.
unweighed() {
    warns "no probability.*$1" prml-compare >t
    assert_equal "$(column probability t | xargs)" ''
}

@test "linear models have R's criteria, and the F test of each against the one before" {
    linear 'wage ~ age' 'wage ~ age + site' 'wage ~ age * site' | prml-compare >t
    assert_equal "$(sed -n 1p t)" \
        model,family,n,parameters,log_likelihood,aic,bic,log_evidence,probability,statistic,dof,p_value
    assert_equal "$(cut -d, -f1-4 t | tail -n +2 | xargs)" '1,linear,120,3 2,linear,120,5 3,linear,120,7'
    near "$(column aic t)" '954.021313082 948.420123032 951.559871648'
    near "$(column bic t)" '962.383788311 962.357581746 971.072313848'
    near "$(cut -d, -f10- t | tail -n +2)" '4.831273025425 2 0.00965214420215 0.410087560932 2 0.664567113653'
    near "$(column probability t | sed -n 2p)" \
        "$(calc '1 / (1 + exp((962.357581746 - 962.383788311) / 2) + exp((962.357581746 - 971.072313848) / 2))')"
}

@test "models are named by their files, and numbered within one" {
    linear 'wage ~ 1' >=first
    linear 'wage ~ age' 'wage ~ age + site' >rest
    assert_equal "$(prml-compare --spreadsheet -D ';' =first rest | cut -d';' -f1)" "$(csv model "'=first" rest:1 rest:2)"
}

# The Wilks test is anova(small, large, test = "Wilks").
@test "containment is of functions, and not of the names of coefficients" {
    near "$(linear 'wage ~ age' 'wage ~ ns(age, 3)' | last_test)" '0.976670556837 2 0.379637446235'
    near "$(linear 'wage ~ age' 'wage ~ factor(age)' | last_test)" '0.925341144662 43 0.602580771947'
    near "$(linear 'wage ~ site + offset(hours)' 'wage ~ hours + site' | last_test)" '15.5920327698 1 1.35246222147e-04'
    near "$(linear 'wage ~ 0 + site' 'wage ~ shift * factor(site, ref="south")' | last_test)" '14.0810003458 3 7.17678391661e-08'
    near "$(linear 'cbind(wage, hours) ~ age' 'cbind(wage, hours) ~ age + site + shift' | last_test)" '51.9667661273 6 0'
    near "$({ prml-fit linear -y wage -x age staff.csv && linear 'wage ~ site + age'; } | last_test)" \
        '4.831273025425 2 0.00965214420215'
}

@test "more powers, knots, breaks and waves are nested" {
    while IFS=';' read -r small large dof; do
        assert_equal "$large $(linear "wage ~ $small" "wage ~ $large" | last_test | cut -d, -f2)" "$large $dof"
    done <<'END'
age + I(age^2);poly(age, 4);2
poly(age, 3);bs(age, 5);2
ns(age, 2);ns(age, 4);2
cut(age, c(0, 30, 99));cut(age, c(0, 30, 50, 99));1
fourier(age, 1, 50);fourier(age, 2, 50);2
site * age;site * ns(age, 2);3
0 + age;age;1
site + shift;site:shift;2
END
}

@test "models that are not nested have no test, though their coefficients' names are" {
    while IFS=';' read -r small large; do
        linear "wage ~ $small" "wage ~ $large" | untested 'do not show'
    done <<'END'
ns(age, 3);ns(age, 4)
gaussian(age, 3);gaussian(age, 4)
fourier(age, 1, 50);fourier(age, 2, 40)
poly(age, 2);ns(age, 4)
age;0 + ns(age, 4)
age;0 + age + hours + I(age^2)
cut(age, c(0, 30, 99));cut(age, c(0, 30, 50, 99), right=FALSE)
age + offset(hours);age + site
age;age + site + offset(hours)
site * age;site + ns(age, 6)
END
    { prml-fit linear -y wage -x age staff.csv && prml-fit linear -y wage -x age,hours --basis polynomial:2 --no-intercept staff.csv; } |
        untested 'do not show'
    linear 'wage ~ age + site' 'wage ~ age' | untested 'smaller one first'
    linear 'wage ~ age' 'wage ~ age + I(2 * age)' | untested 'no more free parameters'
    assert_equal "$(linear 'wage ~ age' 'wage ~ hours' | last_test)" ,,
}

@test "an absorbed factor is nested as its terms would be" {
    near "$(linear 'wage ~ age' 'wage ~ age | site' | last_test)" '4.831273025425 2 0.00965214420215'
    near "$(linear 'wage ~ age | site' 'wage ~ age * site' | last_test)" '0.410087560932 2 0.664567113653'
    assert_equal "$(linear 'wage ~ age | site + shift' 'wage ~ age | site:shift' | last_test | cut -d, -f2)" 2
    linear 'wage ~ age | shift' 'wage ~ age + hours | site' | untested 'do not show'
    linear 'wage ~ age' 'wage ~ hours | cut(age, c(0, 40, 99))' | untested 'do not show'
}

@test "generalised linear models have the likelihood ratio, which for a gamma is scaled" {
    near "$(glm poisson 'claims ~ age + offset(log(years))' 'claims ~ age + area + offset(log(years))' | last_test)" \
        '24.1190647438 2 5.78910779788e-06' 1e-7
    near "$(glm gamma 'cost ~ age' 'cost ~ age + area' | last_test)" '5.4785463583 2 0.064617295027' 1e-7
    near "$(glm negative-binomial 'calls ~ age' 'calls ~ age + area' | last_test)" '3.238478037843 2 0.198049353564' 1e-7
    near "$(for x in age age,area; do policies | prml-fit logistic -y lapsed -x "$x"; done | last_test)" \
        '9.69656441243234 2 0.00784183664418' 1e-7
}

# Against the intercepts alone, a factor gives the G test of the table of counts: 2 Σ O ln(O/E).
@test "a softmax gains parameters for each class" {
    csv x,y,w a,p,1 a,q,2 a,r,3 b,p,3 b,q,2 b,r,1 >d
    g=$(calc '4 * (log(1 / 2) + 3 * log(3 / 2))')
    near "$(for f in y~1 y~x; do prml-fit logistic -f "$f" -w w d; done | last_test)" "$g 2 $(calc "exp(-$g / 2)")" 1e-7
}

@test "another family, link or number of trials, or a penalty, leaves no test" {
    policies >d
    { glm poisson 'calls ~ age' && glm negative-binomial 'calls ~ age'; } | untested 'families or links'
    { prml-fit logistic -y lapsed -x age d && prml-fit logistic -y lapsed -x age,area --link probit d; } | untested 'links'
    { prml-fit glm --family binomial -y won -x age --trials 20 d && prml-fit glm --family binomial -y won -x age,area --trials 30 d; } |
        untested trials
    { linear 'wage ~ age' && prml-fit linear -f 'wage ~ age + site' --ridge 1 staff.csv; } >m
    untested penalty <m
    unweighed 'no maximum likelihood fit' <m
}

@test "a larger model that fits worse is of other rows" {
    csv x,y 1,1 2,2 3,1 4,2 | prml-fit linear -f 'y ~ 1' >m
    csv x,y 1,10 2,90 3,10 4,20 | prml-fit linear -f 'y ~ x' >>m
    untested 'same rows' <m
}

@test "with robust errors the test says that it is classical" {
    linear 'wage ~ age' 'wage ~ age + site' | sed 's/^end,/errors,hc1,,,\n&/' | warns classical prml-compare >t
    near "$(column statistic t)" 4.831273025425
}

@test "other rows, targets, variables or groups are refused" {
    linear 'wage ~ age' >m
    linear 'log(wage) ~ age' >other
    refuses 1 'm is a model of "wage", and other of "log\(wage\)"' prml-compare m other
    staff 100 | prml-fit linear -f 'wage ~ age' >other
    refuses 1 'n = 120, and other has n = 100' prml-compare m other
    prml-fit linear -f 'wage ~ age' -g site staff.csv >other
    refuses 1 'same -g' prml-compare m other
    refuses 1 'same targets or variables' prml-compare <(prml-fit gaussian -x age staff.csv) <(prml-fit gaussian -x hours staff.csv)
    refuses 1 'same targets' prml-compare <(prml-lda -y left -x age staff.csv) <(prml-fit logistic -y left -x age staff.csv)
    refuses 1 'same targets' prml-compare <(prml-fit bernoulli -x site --success east staff.csv) \
        <(prml-fit bernoulli -x site --success north staff.csv)
    refuses 1 'given their sum' prml-compare <(prml-fit poisson -x age,left <(csv age,left 1,2)) \
        <(prml-fit multinomial -x age,left <(csv age,left 1,2))
    refuses 1 'same targets' prml-compare <(prml-lda -f 'left ~ ns(age, knots=30)' staff.csv) \
        <(prml-lda -f 'left ~ ns(age, knots=50)' staff.csv)
    refuses 1 'no likelihood' prml-compare m gaussian:mean=0:variance=1
    refuses 1 prml-merge prml-compare m <(prml-fit linear -f 'wage ~ age' --partial staff.csv)
    refuses 1 'not a model' prml-compare m staff.csv
    refuses 1 'cut off' prml-compare m <(sed '$d' m)
}

# R: anova(lm(Sepal.Length ~ 1), lm(Sepal.Length ~ Petal.Length)) in each species
@test "groups are compared each by itself" {
    prml-fit linear -f 'Sepal.Length ~ 1' -g Species "$DATA/iris.csv" >small
    prml-fit linear -f 'Sepal.Length ~ Petal.Length' -g Species "$DATA/iris.csv" >large
    prml-compare small large >t
    assert_equal "$(cut -d, -f1,2 t | sed -n 1,4p | xargs)" 'Species,model setosa,small setosa,large versicolor,small'
    near "$(column statistic t)" '3.6897645788699 63.263024275425 141.636663711476'
    near "$(column probability t | paste - - | awk '{ print $1 + $2 }')" '1 1 1'
    grep -v 'setosa$' small | warns 'some model lacks' prml-compare - large >t
    assert_equal "$(grep ^setosa t | cut -d, -f2,10-)" large,,,,
}

# Three heads have the evidence 1/4 under Beta(1, 1), and (2·3·4)/(4·5·6) = 1/5 under Beta(2, 2).
@test "posteriors are weighed by their evidence" {
    for a in 1 2; do csv x 1 1 1 | prml-posterior bernoulli --prior "beta:a=$a:b=$a"; done | prml-compare >t
    near "$(column probability t)" "$(calc 5/9) $(calc 4/9)"
}

@test "evidences with different arbitrary constants are not weighed" {
    staff >d
    posterior() { prml-posterior linear -y wage "$@" d; }
    { posterior -x age && posterior -x age --no-intercept; } | unweighed 'flat prior'
    { posterior -x age && posterior -x age --penalize-intercept; } | unweighed 'flat prior'
    { posterior -x age && posterior --prior <(posterior -x age); } | unweighed 'flat prior'
    for link in logit probit; do prml-posterior logistic -y left -x age --link "$link" d; done | unweighed 'flat prior'
    { posterior -x age && prml-fit linear -y wage -x age d; } | unweighed 'fits with fits'
    for prior in '' gamma:shape=1:rate=1; do prml-posterior poisson -x age ${prior:+--prior "$prior"} d; done | unweighed improper
    { posterior -x age --penalize-intercept && posterior -x age --no-intercept; } | prml-compare >t
    near "$(column probability t | awk '{ sum += $1 } END { print sum }')" 1
}

@test "distributions of one variable compare, with a warning if only one is of counts" {
    fit() { for family; do prml-fit "$family" -x waiting "$DATA/faithful.csv"; done; }
    assert_equal "$(fit gaussian gamma | last_test)" ,,
    fit gaussian poisson | warns 'model 2 gives probabilities and model 1 a density' prml-compare >t
    prml-fit mixture -k 2 --max-iter 1 -q "$DATA/faithful.csv" | warns 'not converged' prml-compare >t
}

@test "models without their parameters have them counted, or say what to do" {
    linear 'wage ~ age' 'wage ~ age + site' >m
    grep -Ev '^(parameters|aic|bic),' m | prml-compare | cmp - <(prml-compare <m)
    old=$ROOT/tests/compatibility/format-1
    # Four coefficients and the noise; two Gaussians in two variables, and a proportion.
    assert_equal "$(prml-compare "$old/linear.model" | column parameters)" 5
    assert_equal "$(prml-compare "$old/mixture.model" | column parameters)" 11
    unweighed 'earlier release' <"$old/gamma.model"
    unweighed 'no maximum' <"$old/linear-lasso.model"
    prml-compare -q "$old/linear.model" "$old/linear-lms.model" >t
}
