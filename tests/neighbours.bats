# prml-lda --method knn and --method perceptron.
load helpers
load trials

# by_brute_force K SCALE_A SCALE_B TRAINING QUERIES: the shares of the votes of x, y and z.
by_brute_force() {
    awk -F, -v k="$1" -v sa="$2" -v sb="$3" '
        FNR == 1 { next }
        NR == FNR { n++; class[n] = $2; a[n] = $3; b[n] = $4; next }
        { split("", taken); split("", votes)
          for (i = 1; i <= n; i++) far[i] = ((a[i] - $3) / sa) ^ 2 + ((b[i] - $4) / sb) ^ 2
          for (j = 0; j < k; j++) {
              best = 0
              for (i = 1; i <= n; i++) if (!(i in taken) && (!best || far[i] < far[best])) best = i
              taken[best]; votes[class[best]]++ }
          printf "%.17g,%.17g,%.17g\n", votes["x"] / k, votes["y"] / k, votes["z"] / k }' "$4" "$5"
}

@test "the votes are those of a search through every row" {
    trials 760 >all
    head -n 701 all >d
    sed 2,701d all >new
    for k in 1 4 9 40; do
        prml-lda -y class -x a,b --method knn -k $k d >m
        near "$(probabilities m new)" "$(by_brute_force $k 1 1 d new)"
    done
    read -r sa sb < <(awk -F, 'NR > 1 { a += $3; b += $4; aa += $3 ^ 2; bb += $4 ^ 2 }
        END { printf "%.17g %.17g\n", sqrt(aa / 700 - (a / 700) ^ 2), sqrt(bb / 700 - (b / 700) ^ 2) }' d)
    prml-lda -y class -x a,b --method knn -k 7 --standardize d >m
    near "$(all m sd)" "$sa $sb"
    near "$(probabilities m new)" "$(by_brute_force 7 "$sa" "$sb" d new)"
    prml-lda -y class -x a,b --method knn d >m
    assert_equal "$(value m neighbours)" 26
}

@test "rows that tie share the last votes, in any order" {
    csv k,x a,0 a,1 b,-1 b,1 c,-1 c,9 >d
    for rows in "$(cat d)" "$(head -n 1 d && sed 1d d | tac)"; do
        prml-lda -y k --method knn -k 3 <<<"$rows" >m
        near "$(probabilities m <(csv x 0))" "0.5 $(calc 1/3) $(calc 1/6)"
    done
    # Of classes with equal votes, the first wins.
    csv k,x b,0 a,1 b,9 a,9 >d
    prml-lda -y k --method knn -k 2 d | prml-lda --predict - --bare <(csv x 0) | has_line -x a,0.5,0.5
}

@test "weights count as copies, and priors scale the votes" {
    trials 90 >d
    copies d >copied
    for method in 'knn -k 5 --standardize' 'perceptron --epochs 7'; do
        read -ra fit <<<"prml-lda -q -y class -x a,b --method $method"
        "${fit[@]}" -w w d >weighted
        "${fit[@]}" --memory 1K copied >plain
        near "$(probabilities weighted d)" "$(probabilities plain d)"
    done
    csv k,x a,0 a,1 a,5 a,6 b,2 >d
    prml-lda -y k --method knn -k 3 d >m
    near "$(probabilities m <(csv x 0) --priors uniform)" "$(calc 1/3) $(calc 2/3)"
    prml-lda -y k --method knn -k 3 --priors uniform d >m
    near "$(probabilities m <(csv x 0))" "$(calc 1/3) $(calc 2/3)"
}

@test "a constant column changes no standardised distance" {
    trials 60 | awk -F, -v OFS=, '{ $5 = NR == 1 ? "flat" : 0.1 } 1' >d
    prml-lda -y class -x a,b,flat --method knn -k 3 --standardize d >m
    prml-lda -y class -x a,b --method knn -k 3 --standardize d >expected
    sed 's/,0\.1,/,70,/' d >new
    assert_equal "$(probabilities m new)" "$(probabilities expected new)"
}

@test "factors and formulas give both methods their terms" {
    trials 90 >d
    awk -F, -v OFS=, '{ print $0, (NR == 1 ? "green,red,ab" : ($11 == "green") "," ($11 == "red") "," sprintf("%.17g", $3 * $4)) }' d >expanded
    for method in 'knn -k 5' 'perceptron --epochs 3'; do
        read -ra fit <<<"prml-lda -q --method $method"
        "${fit[@]}" -y class -x a,colour d >m
        "${fit[@]}" -y class -x a,green,red expanded >expected
        near "$(probabilities m d)" "$(probabilities expected expanded)"
        "${fit[@]}" -f 'class ~ a * b' d >m
        "${fit[@]}" -y class -x a,b,ab expanded >expected
        near "$(probabilities m d)" "$(probabilities expected expanded)"
    done
}

@test "neighbours refuse what they cannot do" {
    csv k,x a,0 a,1 b,2 >d
    refuses 1 'K is 4, and n is only 3' prml-lda -y k --method knn -k 4 d
    refuses 2 'holds its rows' prml-lda -y k --method knn --partial d
    refuses 2 'does not apply to .*--method lda' prml-lda -y k -k 3 d
    prml-lda -y k --method knn -k 1 d >m
    grep -v '^point_class,2,' m >damaged
    refuses 1 'point 2 needs one "point_class"' prml-lda --predict damaged d
    warns 'cannot place' prml-lda --predict m <(csv x 1e300) | has_line -x '1e300,,,'
}

@test "the perceptron takes the textbook's steps" {
    head -n 101 "$DATA/iris.csv" >d
    prml-lda -y Species --method perceptron d >m
    # scikit-learn's Perceptron(shuffle=False)
    near "$(all m coefficient)" '0 0 0 0 0 -1 -1.3 -4.1 5.2 2.2'
    assert_equal "$(value m converged)" 1
    assert_equal "$(prml-lda --predict m d | column predicted)" "$(column Species d)"
    near "$(prml-lda --boundaries m | sed 1d | cut -d, -f4-)" '1 1.3 4.1 -5.2 -2.2'
}

@test "converged says whether the perceptron separates the classes" {
    csv k,x,y no,0,0 yes,0,1 yes,1,0 no,1,1 >xor
    warns 'not converged at epoch 30' prml-lda -y k --method perceptron --epochs 30 xor >m
    assert_equal "$(figures_of m iterations converged)" $'30\n0'
    prml-lda -f 'k ~ x * y' --method perceptron xor >m
    assert_equal "$(value m converged)" 1
    # The weights after the only epoch are right, although it made mistakes.
    csv k,x a,-1 b,1 | prml-lda -y k --method perceptron --epochs 1 >m
    assert_equal "$(value m converged)" 1
    csv k,x a,0 b,5 c,10 a,1 b,6 c,11 >three
    prml-lda -y k --method perceptron three >m
    assert_equal "$(prml-lda --predict m three | column predicted)" "$(column k three)"
    refuses 2 'order of the rows' prml-lda -y k --method perceptron --partial three
    refuses 1 'overflow' prml-lda -y k --method perceptron <(csv k,x a,1e200 b,2e200)
}
