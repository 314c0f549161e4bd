#!/usr/bin/env bats
load helpers

with_folds() {
    awk -F, 'NR == 1 { print $0 ",fold"; next } { print $0 "," substr("abc", NR * NR % 7 % 3 + 1, 1) }' "$1"
}

@test "out-of-fold predictions equal those of models fitted without the fold" {
    with_folds "$DATA/iris.csv" >d
    while read -ra command; do
        "${command[@]}" -q --cv fold <d >out
        assert_equal "$(cut -d, -f1-6 out)" "$(cat d)"
        for fold in a b c; do
            grep -v ",$fold\$" d | "${command[@]}" -q >m
            grep ",$fold\$" d | cat <(head -n 1 d) - | prml-fit --predict m >expected
            awk -F, -v fold=$fold 'NR == 1 || $6 == fold' out >actual
            same_table actual expected 1e-8
        done
    done <<'COMMANDS'
prml-lda -y Species
prml-lda -y Species --method qda --shrink 0.1
prml-fit linear -y 1 -x 2-5 --lasso 1
prml-fit linear -y 1 -x 3 --basis gaussian:3
prml-fit linear -y 1 -x 2-4 --lms --step 0.01
prml-fit linear -y 1 -x 2 -g Species -w 4
prml-fit logistic -y Species --ridge 1
COMMANDS
}

@test "as many folds as rows is leave-one-out" {
    csv y 1 2 3 10 | prml-fit linear -y y --cv 4 >out
    near "$(column predicted out)" "5 $(calc '14 / 3') $(calc '13 / 3') 2"
}

@test "folds are seeded, and stratified by class" {
    # With the intercept alone, a prediction is the class's share of the other folds.
    awk 'BEGIN { print "y"; for (i = 0; i < 100; i++) print (i % 10 < 2 ? "rare" : "common") }' >d
    near "$(prml-fit logistic -y y --cv 5 --digits 9 d | column p_rare | sort -u)" 0.2
    prml-lda -y Species --cv 5 "$DATA/iris.csv" >first
    assert_equal "$(prml-lda -y Species --cv 5 --seed 0 -j1 <"$DATA/iris.csv")" "$(cat first)"
    assert_not_equal "$(prml-lda -y Species --cv 5 --seed 1 "$DATA/iris.csv")" "$(cat first)"
}

@test "rows with a missing cell get empty predictions; what cannot work says why" {
    sed '3s/^[^,]*/NA/' "$DATA/faithful.csv" >d
    warns '1 row with empty' prml-fit linear -y waiting --cv 3 --interval 0.9 d >out
    assert_equal "$(sed -n 3p out)" NA,54,,,,
    refuses 2 'two or more folds' prml-lda -y Species --cv 1 "$DATA/iris.csv"
    refuses 2 'cv' prml-fit gaussian --step 0.1 --cv 3 "$DATA/faithful.csv"
    refuses 2 'interval' prml-lda -y Species --cv 3 --interval 0.9 "$DATA/iris.csv"
    csv x,y,f 1,a,p 2,a,p 3,b,q 5,b,q >d
    refuses 1 'without fold "p".*one class' prml-lda -y y --cv f d
}
