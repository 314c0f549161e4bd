# prml-score's auc and --roc, and how prml-show prints scores.
load helpers

# rows COUNT MODULUS: two classes, with so many distinct probabilities at most, weights and two groups.
rows() {
    awk -v n="$1" -v m="$2" -v OFS=, -v OFMT=%.17g 'BEGIN {
        print "y,predicted,p_a,p_b,w,k"
        for (i = 1; i <= n; i++) {
            p = i * 7919 % m / m
            print (i * 104729 % 1009 / 1009 < p ? "b" : "a"), (p > 0.5 ? "b" : "a"), 1 - p, p, 1 + i % 3, i % 2
        }
    }'
}

# by_pairs FILE KEY: the definition, over every pair of rows in a group of `rows`.
by_pairs() {
    awk -F, -v key="$2" 'NR > 1 && $6 == key { y[++n] = $1; p[n] = $4; w[n] = $5 }
        END {
            for (i = 1; i <= n; i++) for (j = 1; j <= n; j++) if (y[i] == "b" && y[j] == "a") {
                pairs += w[i] * w[j]
                right += w[i] * w[j] * ((p[i] > p[j]) + (p[i] == p[j]) / 2)
            }
            printf "%.17g\n", right / pairs
        }' "$1"
}

# points SCORES: each as THRESHOLD:FALSE:TRUE.
points() {
    all "$1" roc | paste -d: - - - | xargs
}

# trapezoids SCORES KEY
trapezoids() {
    awk -F, -v key="$2" '$1 == "roc" && $6 == key && $4 ~ /^false/ { width = $5 - x; x = $5 }
        $1 == "roc" && $6 == key && $4 ~ /^true/ { area += width * (y + $5) / 2; y = $5 }
        END { printf "%.17g\n", area }' "$1"
}

@test "auc is the weighted share of pairs in order, with ties as half" {
    for modulus in 7 211 100003; do
        rows 900 $modulus >p
        prml-score -q -y y -w w -g k p >s
        near "$(all s auc)" "$(by_pairs p 0) $(by_pairs p 1)" 1e-14
    done
}

@test "one probability for all rows gives a half, and -0 ties with 0" {
    csv y,predicted,p_a,p_b a,a,1,0 b,a,1,-0 a,a,1,0 | prml-score -q -y y --roc >s
    assert_equal "$(value s auc) $(points s)" "0.5 :0:0 0:1:1"
}

# R 4.5.3: wilcox.test's W over 5000, on the posteriors of MASS::lda(method = "mle").
@test "each of three classes against the rest agrees with R" {
    prml-lda -y Species -x 1,2 "$DATA/iris.csv" | prml-lda --predict - "$DATA/iris.csv" | prml-score -y Species >s
    near "$(value s auc setosa) $(value s auc versicolor) $(value s auc virginica)" "0.9996 0.8809 0.8933"
    near "$(value s brier)" 0.267538340651005
}

# scikit-learn 1.9.1: roc_auc_score with sample_weight. So many rows make three runs of the sort.
# bats test_tags=threads
@test "a spooled sort agrees with scikit-learn, in the same bytes for any threads and memory" {
    rows 600000 100003 >p
    near "$(prml-score -q -y y -w w --memory 1K p | value - auc)" 0.8333426571908992 1e-14
    prml-score -q -y y -w w -g k --roc -j 1 p >s
    near "$(all s auc)" "0.833404594496217 0.8332807193050251" 1e-14
    near "$(trapezoids s 0) $(trapezoids s 1)" "0.833404594496217 0.8332807193050251" 1e-11
    prml-score -q -y y -w w -g k --roc -j 4 --memory 0 <p | cmp - s
    prml-score -q -y y -w w -g k --roc -j 2 --memory 7M p | cmp - s
}

@test "only rows past --memory need a temporary file" {
    rows 100 7 >p
    TMPDIR=nowhere prml-score -q -y y p | has_line ^auc
    TMPDIR=nowhere refuses 1 'cannot create a temporary file.*TMPDIR' prml-score -q -y y --memory 1K p
    csv y,predicted a,a | warns 'memory has no effect' prml-score -y y --memory 1K >s
}

@test "the sort's memory does not grow with the rows" {
    need_plain_build
    awk 'BEGIN { print "y,predicted,p_a,p_b,p_c,p_d"; while (i++ < 5e5) print "a,a,.4,.2,.2,.2\nb,b,.2,.4,.2,.2" }' >p
    # Its 4,000,000 items take 96 MB.
    (ulimit -v 65536 && exec prml-score -q -y y -j 1 --memory 1M p) >s
    near "$(value s auc a) $(value s auc b)" "1 1"
}

@test "the curve has its corners alone, from (0,0) to (1,1)" {
    csv y,predicted,p_a,p_b b,b,0.1,0.9 b,b,0.2,0.8 a,b,0.3,0.7 b,b,0.3,0.7 a,b,0.4,0.6 b,b,0.4,0.6 \
        a,a,0.8,0.2 a,a,0.9,0.1 >p
    prml-score -y y --roc p >s
    assert_equal "$(points s)" ":0:0 0.8:0:0.5 0.6:0.5:1 0.1:1:1"
    assert_equal "$(grep ^roc,b,2, s | xargs)" \
        "roc,b,2,threshold,0.8 roc,b,2,false_positive_rate,0 roc,b,2,true_positive_rate,0.5"
    near "$(value s auc)" 0.875
    grep -v ^roc s | cmp - <(prml-score -y y p)
}

@test "each group and class has its own curve, in the order of the keys" {
    csv k,y,predicted,p_a,p_b,p_c 10,a,a,1,0,0 10,b,b,0,1,0 10,c,c,0,0,1 9,a,b,0,1,0 9,b,a,1,0,0 >p
    warns 'auc is left out for class "c" in group "9"' prml-score -y y -g k --roc p >s
    assert_equal "$(grep ^auc s | xargs)" "auc,a,,,0,9 auc,b,,,0,9 auc,a,,,1,10 auc,b,,,1,10 auc,c,,,1,10"
    assert_equal "$(grep ^roc s | cut -d, -f2,6 | uniq | xargs)" "a,9 b,9 a,10 b,10 c,10"
    assert_equal "$(points <(grep '^roc,a.*,9$' s)) $(points <(grep ^roc,c s))" ":0:0 1:1:0 0:1:1 :0:0 1:0:1 0:1:1"
}

@test "auc is left out where every row has one class" {
    csv y,predicted,p_a,p_b a,a,0.9,0.1 a,b,0.4,0.6 | warns 'auc is left out for class "b"' prml-score -y y --roc >s
    refute grep -Eq '^(auc|roc)' s
}

@test "a third true class makes the ranked one name itself" {
    csv y,predicted,p_a,p_b a,a,0.9,0.1 b,b,0.4,0.6 z,b,0.2,0.8 | prml-score -q -y y >s
    assert_equal "$(grep ^auc s)" auc,b,,,0.5
}

@test "discriminants rank by their lead, whatever each row's shift" {
    csv y,predicted,score_a,score_b a,a,101,100 b,b,0,2 a,b,50,53 b,b,-9,-5 | prml-score -y y --roc >s
    assert_equal "$(value s auc) $(points s)" "0.75 :0:0 4:0:0.5 3:0.5:0.5 2:0.5:1 -1:1:1"
    refute grep -Eq '^(brier|log_loss)' s
    # The leads of c are -8, none, 1 and 2.
    csv y,predicted,score_a,score_b,score_c a,a,9,0,1 c,b,0,1, c,c,0,1,2 b,c,5,3,7 | prml-score -y y >s
    near "$(value s n) $(value s auc c)" "4 0.25"
}

@test "files are ranked together by the names of their columns" {
    csv y,predicted,p_a,p_b a,a,0.8,0.2 >one
    csv y,predicted,p_b,p_a b,a,0.3,0.7 >two
    csv y,predicted,p_a,p_c c,c,0.1,0.9 >three
    near "$(prml-score -y y one two | value - auc)" 1
    warns 'three: auc is left out' prml-score -y y one two three >s
    refute grep -q ^auc s
    refuses 1 'three: --roc needs columns for the same classes' prml-score -y y --roc one two three
}

@test "--roc is refused where nothing ranks the rows" {
    csv y,predicted a,a b,b >p
    refuses 1 'roc needs classes with p_LABEL' prml-score -y y --roc p
    csv y,predicted,p_value a,a,0.1 b,b,0.2 >p
    refuses 1 'roc needs classes with p_LABEL' prml-score -y y --roc p
    csv y,predicted 1,1.5 >p
    refuses 1 'roc needs classes with p_LABEL' prml-score -y y --roc p
    refuses 2 'roc.*target' prml-score --roc p
}

@test "prml-show prints the new scores, and a curve only with --all" {
    csv y,predicted,p_a,p_b a,a,0.75,0.25 b,b,0.25,0.75 | prml-score -y y --roc >s
    prml-show s | tr -s ' ' >t
    assert_equal "$(head -n 1 t)" scores
    assert_equal "$(grep -E '^(baseline|brier|auc)' t | xargs)" "baseline 0.5 brier 0.125 auc 1"
    grep -q -- '--all prints the ROC curve' t
    refute grep -q threshold t
    assert_equal "$(prml-show --all s | tail -n 4 | xargs)" \
        "threshold false_positive_rate true_positive_rate 1 NA 0 0 2 0.75 0 1 3 0.25 1 1"
    assert_equal "$(prml-show --table summary s | head -n 1)" n,accuracy,log_loss,baseline,brier,auc,rejected,unpredicted
}

@test "prml-show names each class's auc" {
    csv y,predicted,p_a,p_b,p_c a,a,1,0,0 b,b,0,1,0 c,b,0,1,0 | prml-score -q -y y >s
    assert_equal "$(prml-show s | grep -A 3 '^auc' | tail -n 3 | xargs)" "a 1 b 0.75 c 0.5"
    assert_equal "$(prml-show --table summary s | column auc_b)" 0.75
}

@test "prml-show prints a permutation test" {
    csv parameter,component,row,column,value,k n,,,,40,x unpredicted,,,,2,x accuracy,,,,0.9,x null_accuracy,,,,0.5,x \
        p_value,,,,0.01,x permutations,,,,99,x >s
    assert_equal "$(prml-show s | xargs)" \
        "scores, for k = x n 40 unpredicted 2 accuracy 0.9 null_accuracy 0.5 p_value 0.01 permutations 99"
    assert_equal "$(prml-show --table summary s | xargs)" \
        "k,n,unpredicted,accuracy,null_accuracy,p_value,permutations x,40,2,0.9,0.5,0.01,99"
}
