load helpers

# Three of five are right. The true classes get 0.8, 0.6, 0.3, 0.9 and 0.1.
classes() {
    csv y,predicted,p_a,p_b,p_c a,a,0.8,0.1,0.1 a,a,0.6,0.3,0.1 a,b,0.3,0.6,0.1 b,b,0.05,0.9,0.05 c,b,0.2,0.7,0.1
}

@test "classes: the figures worked by hand" {
    classes | prml-score -y y >s
    assert_equal "$(head -n 2 s)" "$(csv parameter,component,row,column,value n,,,,5)"
    assert_equal "$(cut -d, -f1 s | uniq | xargs)" "parameter n accuracy log_loss baseline brier auc rejected unpredicted precision recall confusion"
    near "$(value s accuracy)" 0.6
    near "$(value s log_loss)" "$(calc '-log(0.8 * 0.6 * 0.3 * 0.9 * 0.1) / 5')"
    near "$(value s baseline)" 0.6
    near "$(value s brier)" "$(calc '(0.06 + 0.26 + 0.86 + 0.015 + 1.34) / 5')"
    near "$(value s auc a) $(value s auc b) $(value s auc c)" "1 1 $(calc 2.5/4)"
    near "$(value s precision a) $(value s precision b)" "1 $(calc 1/3)"
    near "$(value s recall a) $(value s recall b) $(value s recall c)" "$(calc 2/3) 1 0"
    assert_equal "$(grep ^precision,c s)" precision,c,,,
    assert_equal "$(grep ^confusion s | cut -d, -f3- | xargs)" "a,a,2 a,b,1 a,c,0 b,a,0 b,b,1 b,c,0 c,a,0 c,b,1 c,c,0"
}

@test "regression: the figures worked by hand, also far from zero" {
    for shift in 0 1000000000; do
        csv y,predicted $((shift + 1)),$((shift + 2)) $((shift + 2)),$((shift + 2)) $((shift + 6)),$((shift + 3)) |
            prml-score -y y >s
        near "$(value s rmse) $(value s mae) $(value s r_squared)" "$(calc 'sqrt(10/3)') $(calc 4/3) $(calc 1-10/14)"
    done
}

@test "a constant target has no r_squared" {
    csv y,predicted 0.1,1 0.1,2 0.1,3 | prml-score -y y | has_line -x r_squared,,,,
}

@test "several targets are components" {
    csv u,v,predicted_u,predicted_v 1,10,2,13 2,20,1,17 | prml-score -y u,v >s
    near "$(value s rmse u) $(value s rmse v)" "1 3"
}

@test "a density's mean is its log likelihood over n" {
    prml-fit gaussian "$DATA/faithful.csv" >m
    prml-fit --predict m "$DATA/faithful.csv" | prml-score >s
    near "$(value s mean_log_density)" "$(calc "$(value m log_likelihood) / 272")"
}

@test "labels that are numbers are classes if probabilities or scores follow" {
    csv y,predicted,p_0,p_1 0,0,0.5,0.5 1,0,0.75,0.25 | prml-score -y y >s
    near "$(value s accuracy) $(value s log_loss)" "0.5 $(calc 'log(8) / 2')"
    csv y,predicted,score_2,score_10 10,2,1,0 2,2,1,0 | prml-score -y y >s
    assert_equal "$(grep -E '^(recall|log_loss)' s | xargs)" "recall,2,,,1 recall,10,,,0"
}

@test "the data's own p_ and score_ columns are no predictions" {
    csv score_1,p_2,y,predicted 5,7,1,2 6,8,3,2 | prml-score -y y >s
    near "$(value s rmse)" 1
    csv p_a,y,predicted,score_a,score_b 7,a,a,1,0 8,b,a,1,0 | prml-score -y y >s
    refute grep -q log_loss s
}

@test "a weight counts as copies" {
    csv w,y,predicted 2,1,2 0,50,0 1,4,2 3,7,8 | prml-score -y y -w w >weighted
    csv y,predicted 1,2 1,2 4,2 7,8 7,8 7,8 | prml-score -y y >copied
    same_table weighted copied
    classes | sed '1s/$/,w/; 2,$s/$/,2/' | prml-score -y y -w w >weighted
    { classes; classes | tail -n +2; } | prml-score -y y >copied
    same_table weighted copied
}

@test "groups are scored apart, in the order of their keys" {
    csv k,y,predicted 10,a,a 9,a,b 10,c,c 9,b,b | prml-score -y y -g k >s
    assert_equal "$(grep ^accuracy s | xargs)" "accuracy,,,,0.5,9 accuracy,,,,1,10"
    assert_equal "$(grep -c '^confusion.*,9$' s)" 4
}

@test "--prefix picks one model's predictions" {
    csv y,predicted,b_predicted 1,1,3 2,2,4 | prml-score -y y --prefix b_ >s
    near "$(value s mae)" 2
}

@test "files are matched by column name" {
    csv y,predicted,p_a,p_b a,a,0.5,0.5 >one
    csv predicted,p_b,p_a,y a,0.25,0.75,b >two
    prml-score -y 1 one two >s
    near "$(value s log_loss)" "$(calc 'log(8) / 2')"
}

@test "empty predictions are counted in a warning" {
    csv y,predicted 1,2 2, 3, 4,5 >p
    warns 'p:3: 2 rows left out' prml-score -y y p >s
    near "$(value s n)" 2
    refuses 1 'p:3' prml-score -y y --missing error p
}

@test "a true class of probability 0 leaves log_loss empty" {
    csv y,predicted,p_a,p_b a,a,1,0 z,a,1,0 >p
    warns 'p:3: 1 row with probability 0' prml-score -y y p >s
    grep -qx log_loss,,,, s
}

@test "a row of density 0 leaves its group's mean_log_density empty" {
    csv k,log_density a,-1 a,-inf b,-2 >p
    warns 'p:3: 1 row with density 0' prml-score -g k p >s
    assert_equal "$(tail -n +2 s | xargs)" \
        "n,,,,2,a mean_log_density,,,,,a unpredicted,,,,0,a n,,,,1,b mean_log_density,,,,-2,b unpredicted,,,,0,b"
}

@test "bad input and bad usage are refused" {
    classes >p
    refuses 2 'with -y' prml-score p
    refuses 2 'unknown option' prml-score -y y --digits 3 p
    refuses 1 'no column "nope"' prml-score -y nope p
    refuses 1 'no column "predicted".*--predict' prml-score -y Species "$DATA/iris.csv"
    refuses 1 'no data rows' prml-score -y y /dev/null
    csv y,predicted,p_a a,a,1.5 >p
    refuses 1 'p:2: column "p_a".*no probability' prml-score -y y p
    csv y,predicted 1,2 x,3 >p
    refuses 1 'p:3: column "y"' prml-score -y y p
}

# bats test_tags=threads
@test "the bytes do not depend on the threads" {
    prml-sample -n 30000 --seed 1 gaussian:mean=0,0:covariance=2,1,1,1:names=y,predicted >p
    cmp <(prml-score -y y -j 1 p) <(prml-score -y y -j 4 <p)
}

@test "a mixture's responsibilities after a regression's predictions do not make classes" {
    assert_equal "$(csv y,predicted,component,p_1,p_2 1,2,1,1,0 5,2,2,0,1 | prml-score -y y | value - mae)" 2
}

@test "--classes makes classes of numbers, and whole numbers without it draw a warning" {
    csv y,predicted 1,1 2,3 3,3 3,1 >p
    warns 'whole numbers.*--classes' prml-score -y y p >s
    near "$(value s rmse)" "$(calc 'sqrt(5/4)')"
    prml-score -y y --classes p >s 2>err
    near "$(value s accuracy) $(value s baseline) $(value s confusion '' 3 1)" "0.5 0.5 1"
    assert [ ! -s err ]
}

@test "whole labels with probabilities, and counts with fractional predictions, draw no warning" {
    csv y,predicted,p_0,p_1 0,0,1,0 1,1,0,1 | prml-score -y y 2>err | has_line -x accuracy,,,,1
    csv y,predicted 1,1 2,2 3,2.5 | prml-score -y y 2>>err | has_line ^rmse
    assert [ ! -s err ]
}

@test "--classes is refused without one target, and doubted on a regression" {
    csv u,v,predicted_u,predicted_v,log_density 1,2,1.5,2.5,0 >p
    refuses 2 'classes.*target' prml-score --classes p
    refuses 2 'classes takes one column' prml-score --classes -y u,v p
    warns 'no predicted label is among the true' prml-score --classes -y u p >s
}

# Group 1 has two decided rows, a rejected one, an unpredicted one and one without a truth.
gappy() {
    csv y,predicted,p_a,p_b,k,w a,a,0.9,0.1,1,1 b,a,0.7,0.3,1,2 b,,0.5,0.5,1,4 a,,,,1,8 ,a,1,0,1,16 ,,,,1,32 \
        a,,,,2,1 b,,,,2,2 a,,0.6,0.4,3,1 b,,0.4,0.6,3,1
}

@test "rejected, unpredicted and unlabelled rows are counted apart, in every group" {
    gappy >p
    prml-score -y y -g k -w w p >s 2>err
    assert_equal "$(figures_of s n rejected unpredicted | xargs)" "3 0 0 4 0 2 8 3 0"
    grep -q 'p:6: 2 rows left out for a missing true value' err
    grep -q 'p:5: 3 rows left out for an empty prediction' err
    grep -q 'p:4: 3 rows rejected' err
    grep -q '2 of 3 groups rest on only part.* 0 of 3 in group "2"' err
    grep -qx accuracy,,,,,2 s
}

@test "rejected rows enter the figures of probabilities, and not those of decisions" {
    gappy | grep -E ',(k|1),[^,]*$' | prml-score -q -y y -w w >s
    near "$(value s accuracy) $(value s baseline)" "$(calc 1/3) $(calc 2/3)"
    near "$(value s log_loss)" "$(calc '-(log(0.9) + 2 * log(0.3) + 4 * log(0.5)) / 7')"
    near "$(value s brier)" "$(calc '(0.02 + 2 * 0.98 + 4 * 0.5) / 7')"
    csv y,predicted,p_a,p_b a,,0.6,0.4 b,,0.4,0.6 | prml-score -q -y y >s
    assert_equal "$(figures_of s n rejected auc | xargs)" "0 2 1"
}

@test "a rejected row's probabilities are checked, and a file without any prediction is refused" {
    csv y,predicted,p_a,p_b a,a,1,0 a,,2,-1 >p
    refuses 1 'p:3: column "p_a".*no probability' prml-score -y y p
    csv y,predicted,p_a,p_b a,,, b,,, >p
    refuses 1 'no data rows that have a prediction' prml-score -y y p
}

@test "numbers, densities and bare labels count their unpredicted rows too" {
    csv y,predicted,k 1,2.5,a 2,,a ,3,a 4,,b | warns '2 of 2 groups' prml-score -y y -g k >s
    assert_equal "$(figures_of s n unpredicted | xargs)" "1 0 1 1"
    grep -qx rmse,,,,,b s
    csv log_density,k -1,a ,a ,b | prml-score -q -g k >s
    assert_equal "$(figures_of s n unpredicted | xargs)" "1 0 1 1"
    csv y,predicted a,a b, | prml-score -q -y y >s
    assert_equal "$(figures_of s n rejected unpredicted | xargs)" "1 0 1"
}

@test "a decision that is no class is wrong, and expected_loss is passed over" {
    csv y,predicted,p_0,p_1,expected_loss 0,0,0.9,0.1,1 1,refer,0.5,0.5,2 1,1,0.2,0.8,7 | prml-score -y y >s 2>err
    near "$(value s accuracy) $(value s auc) $(value s confusion '' 1 refer)" "$(calc 2/3) 1 1"
    near "$(value s brier)" "$(calc '(0.02 + 0.5 + 0.08) / 3')"
    assert [ ! -s err ]
}

@test "brier counts a class without a column, and is left out if probabilities do not sum to 1" {
    csv y,predicted,p_a,p_b z,a,0.75,0.25 | prml-score -q -y y >s
    near "$(value s brier)" "$(calc '0.75^2 + 0.25^2 + 1')"
    csv y,predicted,p_yes yes,yes,0.8 no,no,0.3 | warns 'do not sum to 1, so brier is left out' prml-score -y y >s
    refute grep -q ^brier s
    near "$(value s auc)" 1
}

@test "probabilities that were moved or renamed draw a warning, and the data's own p_ columns none" {
    csv p_b,p_a,predicted,y 0.2,0.8,a,a 0.6,0.4,b,a | warns 'column "p_b" is not read as a probability' prml-score -y y >s
    near "$(value s accuracy)" 0.5
    csv 'y,predicted,P A,P B' a,a,0.8,0.2 a,b,0.4,0.6 | warns 'column "P B".*names like "p_b"' prml-score -y y >s
    csv p_value,predicted,y 0.2,a,a 0.6,b,a | prml-score -y y >s 2>err
    assert [ ! -s err ]
}

@test "a mixture's responsibilities after a classifier's predictions are not its probabilities" {
    csv y,predicted,p_a,p_b,component,p_1,p_2 a,a,1,0,1,1,0 b,b,0,1,2,0,1 | prml-score -y y >s
    near "$(value s brier) $(value s auc)" "0 1"
}
