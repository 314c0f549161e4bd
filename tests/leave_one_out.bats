# --cv loo and --permute.
load helpers
load trials

# is_refitting COMMAND...: `--cv loo` gives what a fold for each row does.
is_refitting() {
    "$@" -q --bare --cv id d >expected
    "$@" -q --bare --cv loo d >actual
    same_table expected actual 1e-8 || fail "$*"
}

@test "LDA and QDA agree with MASS, which keeps its priors" {
    held_out() { prml-lda -y Species --unbiased --priors uniform --cv loo "$@" "$DATA/iris.csv" | column p_versicolor | sed -n '71p;84p;134p'; }
    near "$(held_out)" '0.1772726704444 0.0992415286604 0.7876237564214'
    near "$(held_out --method qda)" '0.1616422506499 0.0713328172154 0.6631975840532'
}

@test "the squared errors of least squares sum to R's PRESS" {
    near "$(prml-fit linear -y eruptions --cv loo "$DATA/faithful.csv" | awk -F, 'NR > 1 { s += ($1 - $3) ^ 2 } END { printf "%.15g", s }')" 67.4254180035
}

@test "the closed forms of classifiers are refits" {
    trials 70 | awk -F, -v OFS=, 'NR == 9 { $12 = 0 } NR == 12 { $3 = "" } 1' >d
    for method in lda qda 'knn -k 4' 'knn --standardize'; do
        for options in '-y class -x a,b' '-y class -x a,b,size -w w' '-y class -x a,b -g half --priors x=1,y=2,z=3' \
            '-f class~a+log(size)' '-y class -x count,b -w w'; do
            read -ra words <<<"--method $method $options"
            is_refitting prml-lda "${words[@]}"
            [[ $method == knn* ]] || is_refitting prml-lda "${words[@]}" --unbiased
        done
    done
    is_refitting prml-lda -y class -x b,colour
    is_refitting prml-lda -f 'factor(a > 1) ~ b + size'
    is_refitting prml-lda -y class -x count,hours --method knn -k 5 -w w
}

@test "a class of one row is absent from that row's model" {
    trials 40 | sed '7s/,[xyz],/,lone,/' >d
    is_refitting prml-lda -y class -x a,b --unbiased
    is_refitting prml-lda -y class -x a,b --method knn -k 3
    is_refitting prml-lda -y class -x size --of exponential
    assert_equal "$(column p_lone actual | sed -n 6p)" 0
}

@test "the closed form of least squares is a refit, with its intervals and tails" {
    trials 50 | awk -F, -v OFS=, 'NR == 9 { $12 = 0 } NR == 12 { $4 = "" } 1' >d
    for options in '-y b -x a,size' '-y b,size -x a,colour -w w' '-y b -x a --precision-weights hours -w w' \
        '-y b -x a --no-intercept -g half' '-f log(size)~a*colour+offset(p)' '-f b~a|class' '-y b -x a,p,q'; do
        read -ra words <<<"$options"
        is_refitting prml-fit linear "${words[@]}"
        is_refitting prml-fit linear "${words[@]}" --interval 0.9 --confidence 0.8 --tail --quantiles 0.3
    done
}

@test "a row that alone sets a coefficient gets no prediction" {
    csv y,x,site 1,1,a 2,2,a 4,3,c 4,4,c 9,5,b 3,3,a 6,5,c >d
    warns 'd:6: 1 row with empty results' prml-fit linear -y y -x x,site --cv loo d | has_line -x 9,5,b,
}

@test "a gross outlier, or a column that one row makes, is refitted" {
    for change in '3 = 999999' '4 = 99999999' '4 = 3000'; do
        trials 40 | awk -F, -v OFS=, "NR == 8 { \$$change } 1" >d
        is_refitting prml-fit linear -y b -x a --interval 0.95 -g half
        is_refitting prml-lda -y class -x a,b
        is_refitting prml-lda -y class -x a,b --method qda
        is_refitting prml-lda -y class -x a,b --method knn -k 3 --standardize
    done
    trials 40 | awk -F, -v OFS=, 'NR > 1 { $5 = NR == 2; $6 = NR == 30 } NR == 5 { $3 = "" } 1' >d
    is_refitting prml-fit linear -y b -x a,size,count
    is_refitting prml-lda -y class -x a,size,count
    assert_equal "$(grep -c '^[xyz],' actual)" 39
    seq 300 | awk 'BEGIN { print "id,x,y" } { print $1 "," $1 / 7 "," 1 + $1 * 0.25 }' >d
    near "$(prml-fit linear -y y -x id --cv loo d | column predicted)" "$(column y d)"
}

@test "any other fit is refitted for each row" {
    trials 45 >d
    while read -ra words; do
        is_refitting "${words[@]}"
    done <<'END'
prml-lda -y class -x a,b --shrink 0.3 -g half
prml-lda -y class -x a,b --scores
prml-lda -y class -x a,b --method least-squares
prml-lda -y class -x a,colour --method naive -w w
prml-lda -y class -x count --of poisson
prml-lda -y class -x size --of weibull
prml-fit linear -y b -x a --ridge 2
prml-fit linear -f b~ns(a,2)
prml-fit linear -y b -x a --precision-weights hours --errors hc1 --interval 0.9
prml-fit logistic -y bit -x a
prml-fit gaussian -x a,b
prml-posterior linear -y b -x a
END
}

@test "a row without which there is no model is left empty, and the others are not" {
    csv k,x a,1 a,2 a,4 b,5 b,7 >d
    warns 'd:5: 2 rows with empty results, since the other rows give no model .*class "b"' \
        prml-lda -y k --of gamma --cv loo d >out
    assert_equal "$(column predicted out | grep -c .)" 3
}

@test "a column called loo names the folds" {
    trials 40 >d
    sed 1s/half/loo/ d | prml-lda -y class -x a,b --cv loo --bare | cmp - <(prml-lda -y class -x a,b --cv half --bare d)
}

@test "the closed forms pass the limit on folds, and the others say so" {
    trials 100001 >d
    assert_equal "$(prml-lda -y class -x a,b --cv loo --bare d | grep -c '^[xyz],')" 100001
    refuses 1 'no closed form' prml-fit logistic -y bit -x a --cv loo d
}

@test "--permute reports the accuracy of --cv, and the least p-value for a clear signal" {
    prml-lda -y Species --cv 5 --permute 39 "$DATA/iris.csv" >scores
    prml-lda -y Species --cv 5 "$DATA/iris.csv" | prml-score -y Species >plain
    near "$(figures_of scores accuracy n)" "$(figures_of plain accuracy n)"
    near "$(figures_of scores p_value permutations)" '0.025 39'
    near "$(value scores null_accuracy)" 0.3333 0.03
    prml-lda -y Species --cv 5 --permute 39 -j 1 "$DATA/iris.csv" | cmp - scores
    prml-show scores | has_line null_accuracy
}

@test "a shuffle that is just as good counts" {
    # Every row gets the commonest class, whatever the labels.
    csv k,x a,1 a,1 a,1 a,1 a,1 a,1 b,1 b,1 >d
    prml-lda -y k --of poisson --smooth 0 --cv 2 --permute 9 d >scores
    near "$(figures_of scores accuracy null_accuracy p_value)" '0.75 0.75 1'
}

@test "the null is the mean over all arrangements of the labels" {
    # Each row's nearest is its partner, so 2 of the 6 arrangements score 1, and the others 0.
    csv k,x a,0 a,1 b,10 b,11 >d
    prml-lda -y k --method knn -k 1 --cv loo --permute 1500 d >scores
    near "$(figures_of scores accuracy null_accuracy p_value)" '1 0.3333 0.3333' 0.04
}

@test "without a signal, p-values are uniform" {
    prml-sample -n 3000 --seed 2 gaussian:mean=0,0:variance=1,1 |
        awk '{ print $0 "," (NR == 1 ? "k,run" : NR % 2 "," int((NR - 2) / 30)) }' >d
    prml-lda -y k -g run --cv 3 --permute 19 d >scores
    read -r count mean small < <(all scores p_value | awk '{ s += $1; small += $1 <= 0.1 } END { print NR, s / NR, small }')
    assert_equal "$count" 100
    near "$mean" 0.56 0.1 # ties lift it above 0.525
    ((small <= 18))
}

@test "shuffles keep the balance of folds that a column gives" {
    # The variable is constant, so every shuffle within runs is just as good.
    awk 'BEGIN { print "run,y,x"; for (run = 1; run <= 8; run++) for (k = 0; k < 4; k++) print run ",c" k ",3" }' >d
    prml-lda -y y --of poisson --cv run --permute 99 d >scores
    near "$(figures_of scores accuracy null_accuracy p_value)" '0.25 0.25 1'
    # Each patient's nearest is its partner, so 2 of the 6 arrangements of whole patients score 1.
    csv patient,k,x 1,a,0 1,a,0.1 2,a,1 2,a,1.1 3,b,10 3,b,10.1 4,b,11 4,b,11.1 >d
    prml-lda -y k --method knn -k 1 --cv patient --permute 1200 d >scores
    near "$(figures_of scores accuracy null_accuracy p_value)" '1 0.3333 0.3333' 0.045
}

@test "a shuffle that gives no model does not count" {
    csv k,x a,1 a,2 a,3 b,1 b,1.5 b,9 a,4 b,7 a,1 b,2 >d
    warns 'shuffles that give no model' prml-lda -y k --of gamma --cv 2 --permute 60 --seed 1 d >scores
    count=$(value scores permutations)
    ((count > 0 && count < 60))
}

@test "labels are shuffled within groups, and each group counts its rows" {
    trials 120 | awk -F, -v OFS=, 'NR > 1 && $13 { $2 = $2 == "x" ? "u" : "v" } NR == 2 { $3 = "" } NR == 4 { $2 = "" } 1' >d
    for fit in 'prml-lda --of gaussian' 'prml-lda --method knn' 'prml-fit logistic'; do
        read -ra words <<<"$fit -q -y class -x a -g half --cv 4"
        "${words[@]}" --permute 5 d >scores
        "${words[@]}" d | prml-score -q -y class -g half >plain
        near "$(figures_of scores n unpredicted accuracy)" "$(figures_of plain n unpredicted accuracy)"
        assert_equal "$(all scores unpredicted | paste -sd,)" 0,1
    done
    prml-lda -q -y class -x a -g half --cv 4 --permute 40 d >scores
    near "$(value scores null_accuracy '' '' '' 1)" 0.57 0.06
}

@test "--permute needs --cv and classes, and writes no predictions" {
    trials 30 >d
    refuses 2 'only with --cv' prml-lda -y class -x a --permute 5 d
    refuses 2 'shuffles classes' prml-fit linear -y b -x a --cv 3 --permute 5 d
    refuses 2 'of the same rows' prml-lda -y class -x a --cv 3 --permute 5 --reject 0.5 d
    refuses 2 'bare does not apply to --permute' prml-lda -y class -x a --cv 3 --permute 5 --bare d
}
