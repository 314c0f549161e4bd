#!/usr/bin/env bats
# Tests, criteria, robust errors and precision weights. The expected values are those of R 4.5 on the rows of `panel`:
# lm, glm and MASS::glm.nb, sandwich 3.1's vcovHC, and for clusters fixest 0.14.
load helpers
load staff
load panel

# A family and a target; then for x its p-value; aic, bic and parameters; and x's hc0, hc1 and hc3 errors.
regressions() {
    cat <<'END'
linear;y;5.9591e-05 2298.559 2313.374 4;0.214998 0.2160811 0.2177254
logistic;sold;0.03644437 416.364 427.4754 3;0.03958122 0.03978062 0.04009259
logistic --link probit;sold;0.03606976 416.3698 427.4811 3;0.02464111 0.02476525 0.02496104
glm --family poisson;count;3.479034e-11 1216.584 1227.695 3;0.01240481 0.01246731 0.01257027
glm --family gamma --link log;I(count+1);5.226932e-09 1213.187 1228.002 4;0.008861684 0.008906328 0.00897528
glm --family negative-binomial;I(count^2);1.347745e-11 2037.781 2052.596 4;0.01810983 0.01820106 0.01833635
glm --family binomial --trials 12;count;4.843552e-14 1255.521 1266.633 3;0.0165954 0.01667901 0.01681442
END
}

# of_x MODEL PARAMETER
of_x() {
    awk -F, -v p="$2" '$1 == p && $3 == "x" { print $5 }' "$1"
}

@test "a linear model has the p-values, the adjusted R squared and the F test of summary.lm" {
    prml-fit linear -y y -x x,shift d >m
    agree "$(figures m p_value adjusted_r_squared f_statistic f_dof f_p_value)" \
        '0.001311083 5.9591e-05 0.0441325 0.06019258 10.57514 2 3.659595e-05' 6
    assert_equal "$(all m format)" 1
    prml-fit linear -f 'y ~ 0 + x' d >m
    agree "$(figures m adjusted_r_squared f_statistic f_dof aic)" '0.4857082 284.3264 1 2317.167' 6
    prml-fit linear -y y -x x --ridge 1 d >m
    assert_equal "$(figures m p_value f_statistic parameters aic)" ''
}

@test "every regression has R's p-values and criteria, and sandwich's robust errors" {
    while IFS=';' read -r family target criteria errors; do
        read -ra fit <<<"prml-fit $family -f $target~x+shift"
        "${fit[@]}" d >plain
        agree "$(of_x plain p_value && figures plain aic bic parameters)" "$criteria" 5
        for kind in hc0 hc1 hc3; do
            "${fit[@]}" --errors $kind d >$kind.model
            agree "$(all $kind.model coefficient)" "$(all plain coefficient)" 12
            assert_equal "$(all $kind.model format) $(grep ^errors, $kind.model)" "2 errors,$kind,,,"
        done
        agree "$(for kind in hc0 hc1 hc3; do of_x $kind.model std_error; done)" "$errors" 6
    done < <(regressions)
}

@test "clustered errors and their p-values are fixest's" {
    while IFS=';' read -r options expected; do
        read -ra words <<<"$options"
        prml-fit -q "${words[@]}" d >m
        agree "$(all m std_error && of_x m p_value)" "$expected" 5
    done <<'END'
linear -f y~x+shift --cluster firm;1.156226 0.1761789 1.119622 1.481333e-05
linear -y y -x x,shift --cluster firm,week;1.685304 0.2903991 1.035829 0.03006146
linear -f y~x+shift --cluster firm --precision-weights w;1.468916 0.2182268 1.293835 0.0003501095
glm --family poisson -f count~x+shift --cluster firm;0.09696878 0.01382821 0.08475113 1.269943e-08
logistic -f sold~x+shift --cluster firm,week;0.2860927 0.05102511 0.2793562 0.1073678
glm --family gamma --link log -f I(count+1)~x+shift --cluster firm;0.06661139 0.00990778 0.06057636 1.194916e-06
END
    assert_equal "$(figures m clusters test_dof | xargs)" '40 39'
}

@test "negative eigenvalues of a two-way covariance are dropped as fixest drops them, with a warning" {
    warns 'negative eigenvalues' prml-fit linear -f 'y ~ x + factor(week)' --cluster week,shift d >m
    agree "$(all m std_error)" '1.795159 0.3772367 1.689914 0.5329978 1.266933 1.384204 0.504543' 6
    # Each row and each column of this square sums to 0, so only the negative part is left.
    csv a,b,y 1,1,1 1,2,-1 2,1,-1 2,2,1 | prml-fit linear -q -f 'y ~ 1' --cluster a,b >m
    assert_equal "$(grep -E '^(std_error|p_value),' m | cut -d, -f5 | tr '\n' .)" ..
}

@test "few clusters draw a warning, and one is an error" {
    warns '"state" has only 8 clusters' prml-fit linear -y y -x x --cluster state d >m
    prml-fit linear -y y -x x --cluster firm d 2>said >m
    [[ ! -s said ]]
    refuses 1 'same "shift".*two or more' prml-fit linear -y y -x x --cluster shift < <(grep -v night d)
}

@test "a cluster column is a term only where it is named, and a row without its label is dropped" {
    cut -d, -f3,6,10 d >few
    assert_equal "$(prml-fit linear -q -y y --cluster week few | terms -)" '(intercept) x'
    assert_equal "$(prml-fit linear -q -f 'y ~ .' --cluster week few | terms -)" '(intercept) x'
    assert_equal "$(prml-fit linear -q -y y -x x,week --cluster week few | terms -)" '(intercept) x week'
    assert_equal "$(prml-fit linear -q -y y -x shift,w --cluster shift --precision-weights w d | terms -)" '(intercept) w shift=night'
    sed '2,4s/^f[0-9]*//' d | prml-fit linear -q -y y -x x --cluster firm >gaps
    sed 2,4d d | prml-fit linear -y y -x x --cluster firm >whole
    same_inference gaps whole
}

@test "a cluster for each row gives hc1, and past 100,000 of them too" {
    panel 120000 | awk '{ print (NR > 1 ? NR : "id") "," $0 }' >many
    prml-fit linear -f 'y ~ x + shift' --errors hc1 many >robust
    prml-fit linear -f 'y ~ x + shift' --cluster id many >clustered
    agree "$(all clustered std_error)" "$(all robust std_error)" 10
    # The pairs are the rows again, so only the other way is left.
    prml-fit linear -f 'y ~ x + shift' --cluster firm many >one
    prml-fit linear -f 'y ~ x + shift' --cluster id,firm --memory 1M many >two
    agree "$(all two std_error)" "$(all one std_error)" 9
}

@test "hc3 warns of a row that is fitted exactly, and the other errors are those without it" {
    sed '2s/night/alone/' d >odd
    warns 'hc3 passes over 1 row' prml-fit linear -f 'y ~ x + shift' --errors hc3 odd >m
    sed 2d d | prml-fit linear -f 'y ~ x + shift' --errors hc3 >without
    agree "$(of_x m std_error)" "$(of_x without std_error)" 9
}

@test "a separated term has no robust error, and the others have those of the other rows" {
    awk -F, -v OFS=, '$2 == "s3" { $11 = 0 } 1' d >zeros
    prml-fit glm -q --family poisson -f 'count ~ x + state' --errors hc0 zeros >m
    grep -v ,s3, d | prml-fit glm --family poisson -f 'count ~ x + state' --errors hc0 >others
    assert_equal "$(value m std_error count state=s3)$(value m p_value count state=s3)" ''
    agree "$(all m std_error | xargs)" "$(all others std_error)" 6
}

@test "precision weights are R's, whatever their scale" {
    prml-fit linear -f 'y ~ x + shift' --precision-weights w d 2>said >m
    [[ ! -s said ]]
    agree "$(figures m n coefficient std_error residual_sd r_squared log_likelihood bic)" \
        '300 4.532377 0.8549182 2.606161 1.563967 0.2215968 1.314667 16.56113 0.06245569 -1180.654 2384.124' 6
    assert_equal "$(all m format)" 2
    for scale in 1e-9 1e9; do
        awk -F, -v OFS=, -v s=$scale 'NR > 1 { $8 = sprintf("%.17g", $8 * s) } 1' d >scaled
        prml-fit linear -f 'y ~ x + shift' --precision-weights w scaled >again
        same_inference again m
    done
    agree "$(prml-fit linear -f 'y ~ x + shift' --precision-weights w --errors hc3 d | all - std_error)" \
        '1.500463 0.2657166 1.502569' 6
    prml-fit glm --family gamma --link log -f 'I(count + 1) ~ x + shift' --precision-weights w d >m
    agree "$(figures m std_error dispersion aic)" '0.06609966 0.009365589 0.0555632 0.4899175 2545.272' 6
    prml-fit glm --family poisson -f 'count ~ x + shift' --precision-weights w d >m
    agree "$(figures m std_error aic bic)" '0.06180712 0.008246393 0.04777033 2544.333 2555.444' 6
}

@test "a spline's knots ignore precision weights, as in R" {
    prml-fit linear -f 'y ~ ns(x, 3)' --precision-weights w d >m
    agree "$(prml-fit --predict m --bare d | sed -n 2,3p)" '9.483332 14.08373' 6
}

@test "a precision of 0 leaves its row out, a negative one is refused, and fractions of -w name the option" {
    awk -F, -v OFS=, 'NR > 1 && NR < 9 { $8 = 0 } 1' d | prml-fit linear -y y -x x --precision-weights w >zeros
    sed 2,8d d | prml-fit linear -y y -x x --precision-weights w >fewer
    same_inference zeros fewer
    refuses 1 ':3: column "w": "-1" is a negative precision' prml-fit linear -y y -x x --precision-weights w -w copies \
        < <(awk -F, -v OFS=, 'NR == 3 { $8 = -1 } 1' d)
    warns 'use --precision-weights' prml-fit linear -y y -x x -w w d >m
}

@test "-w is copies under every kind of errors, and beside precision weights" {
    copied d >copies
    for errors in '--errors classical' '--errors hc1' '--errors hc3' '--cluster firm,week'; do
        for family in 'linear -y y' 'logistic -y sold'; do
            read -ra fit <<<"prml-fit -q $family -x x,shift --precision-weights w $errors"
            "${fit[@]}" -w copies d >weighted
            "${fit[@]}" copies >repeated
            same_inference weighted repeated 7
        done
    done
}

@test "each group and each target has the errors of its own fit" {
    prml-fit linear -q -f 'cbind(y, z) ~ x' --cluster firm -g shift d >grouped
    grep -v night d | prml-fit linear -q -f 'z ~ x' --cluster firm >alone
    agree "$(value grouped std_error z x '' day)" "$(value alone std_error z x)" 10
    assert_equal "$(value grouped clusters '' firm '' day)" "$(all alone clusters)"
    panel 3000 | awk -F, '{ print (NR > 1 ? $1 "-" NR % 50 : "id") "," $0 }' >ids
    prml-fit linear -q -f 'y ~ x' --cluster id -g firm ids >grouped
    grep -E '^(id|f39-)' ids | prml-fit linear -q -f 'y ~ x' --cluster id >alone
    agree "$(value grouped std_error y x '' f39)" "$(value alone std_error y x)" 10
}

@test "robust errors keep their digits far from 0 and at any scale" {
    prml-fit linear -f 'y ~ x + z' --cluster firm d >plain
    awk -F, -v OFS=, 'NR > 1 { $6 = sprintf("%.17g", $6 + 1e9); $7 = $7 "e-200"; $10 = $10 "e-100" } 1' d >moved
    prml-fit linear -q -f 'y ~ x + z' --cluster firm moved >m
    agree "$(all m p_value | sed 1d)" "$(all plain p_value | sed 1d)" 8
}

@test "a second round of shards gives the errors of one run" {
    shards d
    for options in '-y y -x x,shift --errors hc3' '-f y~x*shift --precision-weights w -w copies --cluster firm' \
        '-f cbind(y,z)~x -g shift --cluster firm,week' '-y y,z -x x --no-intercept --errors hc1'; do
        read -ra all_options <<<"$options"
        read -ra plain <<<"${options% --[ec]*}"
        prml-fit linear -q "${all_options[@]}" d >whole
        round prml-fit linear -q "${plain[@]}" >first
        round prml-fit linear -q "${all_options[@]}" --init first >merged
        same_inference merged whole
        agree "$(prml-fit --predict merged --confidence 0.9 --bare d | sed 1d)" \
            "$(prml-fit --predict whole --confidence 0.9 --bare d | sed 1d)" 8
    done
}

@test "shards of scores merge in a tree, and an empty one changes nothing" {
    shards d
    prml-fit linear -f 'y ~ x' d >first
    sed 1q d >empty.csv
    for shard in a b c empty; do
        prml-fit linear --init first --cluster firm,week --partial $shard.csv >$shard.part
    done
    prml-merge --partial a.part empty.part b.part | prml-merge -q - c.part >merged
    prml-fit linear -q -f 'y ~ x' --cluster firm,week d >whole
    same_inference merged whole
}

@test "Newton's steps over shards converge to the robust errors of one run" {
    shards d
    for options in 'logistic -f sold~x+shift --cluster firm' 'glm --family poisson -y count -x x,shift --errors hc3' \
        'glm --family negative-binomial -f I(count^2)~x --errors hc1'; do
        read -ra fit <<<"prml-fit -q $options"
        "${fit[@]}" d >whole
        "${fit[@]}" a.csv >step
        for _ in {1..12}; do
            round "${fit[@]}" --init step >next
            mv next step
        done
        assert_equal "$(all step converged)" 1
        same_inference step whole 5
    done
}

@test "shards that are not the rows of their --init model are refused" {
    shards d
    prml-fit linear -f 'y ~ x' d >first
    refuses 1 'have 100 rows.*fitted to 300' prml-merge <(prml-fit linear --init first --errors hc1 --partial a.csv)
    refuses 1 'not those of their --init' prml-merge \
        <(prml-fit linear --init first --errors hc1 --partial --precision-weights w d)
    refuses 1 'plain least squares' prml-fit linear --init <(prml-fit linear -f 'y ~ x' --ridge 1 d) --errors hc1 --partial d
    refuses 2 'then fit each with --init MODEL --partial' prml-fit linear -f 'y ~ x' --cluster firm --partial d
    refuses 1 'cannot merge' prml-merge <(prml-fit linear -f 'y ~ x' --cluster firm d)
}

@test "what has no robust errors says why" {
    refuses 2 'penalised' prml-fit linear -y y -x x --ridge 1 --errors hc1 d
    refuses 2 'penalised' prml-fit logistic -y sold -x x --lasso cv --cluster firm d
    refuses 2 'do not go together' prml-fit linear -y y -x x --errors hc1 --cluster firm d
    refuses 2 'one or two' prml-fit linear -y y -x x --cluster firm,week,state d
    refuses 2 'needs several' prml-fit linear -y y -x x --errors hc1 --every 10 d
    refuses 2 'works only with --lms' prml-fit linear -y y -x x --errors hc1 --init <(prml-fit linear -y y -x x d) d
    refuses 1 'two classes' prml-fit logistic -y state -x x --errors hc1 d
    warns 'no effect with --cv' prml-fit linear -y y -x x --errors hc1 --cv 3 d >out
}

@test "robust errors and their intervals keep their digits in an ill-conditioned design" {
    awk -F, '{ print $0 "," (NR > 1 ? 2000 + 4 * $6 : "year") "," (NR > 1 ? 4 * $6 - 20 : "near") }' d >years
    for errors in '--errors hc1' '--errors hc3' '--cluster firm'; do
        for x in year near; do
            read -ra words <<<"$errors"
            prml-fit linear -f "y ~ shift + shift:poly($x, 3)" "${words[@]}" years >$x
            prml-fit --predict $x --confidence 0.9 --bare years >$x.csv
        done
        agree "$(all year std_error | tail -n 2)" "$(all near std_error | tail -n 2)" 6
        same_table year.csv near.csv 1e-6
    done
    warns 'year\^3.*few digits' prml-fit logistic -f 'sold ~ 0 + shift + poly(year, 3)' years >m
}

@test "an empty shard of groups takes its round too" {
    prml-fit linear -f 'y ~ x' -g shift d >first
    for shard in d <(sed 1q d); do
        prml-fit linear --init first --errors hc1 --partial "$shard"
    done | prml-merge >merged
    prml-fit linear -f 'y ~ x' -g shift --errors hc1 d >whole
    same_inference merged whole
}
