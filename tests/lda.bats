load helpers

# errors MODEL FILE LABEL: how many rows it gets wrong.
errors() {
    prml-lda --predict "$1" "$2" >predictions
    paste -d, <(column "$3" predictions) <(column predicted predictions) | awk -F, '$1 != $2 { n++ } END { print n + 0 }'
}

# flower71 OPTION...: the numbers that a fit to iris predicts for a flower on the border of two species.
flower71() {
    prml-lda -y Species "$@" "$DATA/iris.csv" | prml-lda --predict - --bare "$DATA/iris.csv" | sed -n 72p | cut -d, -f2-
}

# iris_with NAME EXPRESSION: iris with one more column, computed by awk from a, b, c, d and the class k.
iris_with() {
    awk -F, "NR == 1 { print \$0 \",$1\"; next }
        { a = \$1; b = \$2; c = \$3; d = \$4; k = int((NR - 2) / 50); printf \"%s,%.17g\n\", \$0, $2 }" "$DATA/iris.csv"
}

# posteriors FILE OPTION...: of a fit to the file itself.
posteriors() {
    prml-lda -y Species "$@" | prml-lda --predict - --bare "$1"
}

# Firing rates with means 30 and 10 and variance 25.
neurons() {
    csv rate,stimulus 25,hot 35,hot 5,cold 15,cold
}

@test "the vowel data give the errors of Table 4.1 in The Elements of Statistical Learning" {
    need_reference
    while read -r method train test; do
        prml-lda -q -y y --method "$method" "$REFERENCE/esl/vowel.train" >model
        assert_equal "$(errors model "$REFERENCE/esl/vowel.train" y)" "$train"
        assert_equal "$(errors model "$REFERENCE/esl/vowel.test" y)" "$test"
    done < <(csv 'least-squares 252 308' 'lda 167 257' 'qda 6 244')
}

@test "iris has three training errors" {
    prml-lda -y Species "$DATA/iris.csv" >model
    assert_equal "$(errors model "$DATA/iris.csv" Species)" 3
}

@test "posteriors agree with MASS's lda and qda" {
    near "$(flower71 --unbiased)" 0,0.2532282247382,0.7467717752618
    near "$(flower71 --unbiased --method qda)" 0,0.3359441831241,0.6640558168759
    near "$(flower71 --unbiased --priors setosa=2,versicolor=1,virginica=7)" 0,0.04620421276986,0.9537957872301
    # method = "mle"
    near "$(flower71)" 0,0.2490773339527,0.7509226660473
    near "$(flower71 --method qda)" 0,0.3284513343009,0.6715486656991
}

@test "coefficients and scores agree with scikit-learn's LinearDiscriminantAnalysis" {
    prml-lda -y Species "$DATA/iris.csv" >model
    near "$(value model covariance '' Sepal.Length Sepal.Width)" 0.0908666666667
    near "$(value model coefficient setosa Petal.Width)" -17.7534803893515
    near "$(value model coefficient virginica '(intercept)')" -106.4758650415066
    near "$(prml-lda --predict model --scores --bare "$DATA/iris.csv" | sed -n 72p | cut -d, -f5-7)" \
        18.2868008227242,80.6300070590005,81.7335463044561
}

@test "diagonal QDA is scikit-learn's GaussianNB" {
    near "$(flower71 --method qda --covariance diagonal)" 0,0.15449405668866,0.84550594331134
}

@test "least squares is R's lm on indicators, with scores and no probabilities" {
    near "$(flower71 --method least-squares)" 0.1031066488957,0.2016405217767,0.6952528293275
    posteriors "$DATA/iris.csv" --method least-squares >out
    assert_equal "$(head -n 1 out)" predicted,score_setosa,score_versicolor,score_virginica
    refuses 2 'does not apply' prml-lda -y Species --method least-squares --shrink 0.1 "$DATA/iris.csv"
}

@test "Fisher's coordinates agree with MASS's, up to sign, with unequal classes too" {
    prml-lda -y Species --unbiased "$DATA/iris.csv" | prml-lda --project - --bare "$DATA/iris.csv" >out
    near "$(sed -n '2p;72p' out | tr -d -)" 8.061799783003,0.3004206213788,3.715896146554,1.0445144207553
    sed -n '1p;22,136p' "$DATA/iris.csv" >part.csv
    prml-lda -y Species --unbiased part.csv | prml-lda --project - --bare part.csv >out
    assert_equal "$(head -n 1 out)" ld1,ld2
    near "$(sed -n '2p;$p' out | tr -d -)" 7.855233984878,0.0334363951154,4.606753774029,1.7331545512530
}

@test "Fisher's coordinates have unit variance within classes, for QDA too" {
    for method in lda qda; do
        prml-lda -y Species --method $method "$DATA/iris.csv" | prml-lda --project - "$DATA/iris.csv" |
            prml-lda -y Species -x ld1,ld2 >model
        near "$(grep ^covariance model | cut -d, -f5)" 1,0,1
    done
}

@test "shrinkage keeps the variances and scales the covariances; auto is scikit-learn's oas" {
    prml-lda -y Species --shrink 0.25 "$DATA/iris.csv" >model
    near "$(value model covariance '' Sepal.Length Sepal.Length)" 0.259708
    near "$(value model covariance '' Sepal.Length Sepal.Width)" "$(calc '0.75 * 0.0908666666667')"
    prml-lda -y Species --shrink auto "$DATA/iris.csv" >model
    near "$(value model shrinkage)" 0.04841225743709882
}

@test "QDA shrinks towards the pooled diagonal, and a spherical covariance is the mean variance" {
    csv x,y -1,a 1,a 7,b 13,b | prml-lda -y y --method qda --shrink 0.5 >model
    near "$(value model covariance a x x),$(value model covariance b x x)" 3,7
    csv u,v,y -1,3,a 1,-3,a 9,0,b 11,6,b | prml-lda -y y --covariance spherical >model
    near "$(grep ^covariance model | cut -d, -f5)" 5,0,5
}

@test "three classes on a line share a point between them" {
    csv x,y -1,a 1,a 1,b 3,b 3,c 5,c | prml-lda -y y >model
    near "$(csv x 2 | prml-lda --predict model --bare | tail -n 1 | cut -d, -f2-)" 0.106507,0.786986,0.106507 1e-6
}

@test "the boundary lies midway, and moves with the prior however that is given" {
    neurons | prml-lda -y stimulus >model
    prml-lda --boundaries model >out
    assert_equal "$(head -n 1 out)" 'class_a,class_b,(norm),(intercept),rate'
    assert_equal "$(column class_a out)" cold
    near "$(tail -n 1 out | cut -d, -f3-)" 0.8,16,-0.8
    prml-lda --boundaries model --priors hot=9,cold=1 >late
    near "$(calc "$(column '(intercept)' late) / 0.8")" 17.2535 1e-5
    neurons | prml-lda -y stimulus --priors hot=0.9,cold=0.1 | prml-lda --boundaries - >early
    same_table early late
    near "$(csv rate 20 | prml-lda --predict model --priors hot=9,cold=1 | column p_hot)" 0.9
    near "$(csv rate 23 12 | prml-lda --predict model --scores | column margin)" 3,8
}

@test "QDA has no hyperplanes and no margin, and priors must name each class" {
    neurons | prml-lda -y stimulus --method qda >model
    refuses 1 'no linear classifier' prml-lda --boundaries model
    assert_equal "$(csv rate | prml-lda --predict model --scores)" rate,predicted,p_cold,p_hot,score_cold,score_hot
    refuses 1 'warm.*cold' prml-lda --predict model --priors hot=1,warm=1 <(neurons)
}

@test "the log likelihood is that of the labels and the rows together" {
    neurons | prml-lda -y stimulus >model
    near "$(value model log_likelihood)" "$(calc '4 * (log(0.5) - log(2 * pi * 25) / 2 - 0.5)')"
}

@test "sampling a classifier and refitting recovers it" {
    for method in lda qda; do
        sed 22,41d "$DATA/iris.csv" | prml-lda -y Species --method $method >model
        prml-sample -n 60000 --seed 1 model | prml-lda -y Species --method $method >again
        near "$(grep -E '^(prior|mean|covariance),' again | cut -d, -f5)" \
            "$(grep -E '^(prior|mean|covariance),' model | cut -d, -f5)" 0.02
    done
}

@test "weight k equals k copies" {
    iris_with w 'NR % 4' >weighted.csv
    awk -F, 'NR == 1 { print } { for (i = 0; i < $6 + 0; i++) print }' weighted.csv >copies.csv
    for method in '--unbiased' '--method=qda' '--method=least-squares' '--shrink=auto'; do
        prml-lda -y Species "$method" -w w weighted.csv >a
        prml-lda -y Species "$method" -X w copies.csv >b
        same_model a b
    done
}

@test "a constant column, or the sum of two others, is named and changes no posterior" {
    iris_with tenth 0.1 >constant.csv
    iris_with sum 'a + b' >sum.csv
    for method in lda qda least-squares; do
        posteriors "$DATA/iris.csv" --method $method >expected
        warns 'constant: "tenth"' posteriors constant.csv --method $method >out
        same_table out expected
        warns 'dependent.*"sum"' posteriors sum.csv --method $method >out
        same_table out expected
    done
}

@test "the warning for a dependent column names the columns that it depends on, and no others" {
    iris_with mix '1e6 * a - 0.01 * 1e6 * c' >mix.csv
    for method in lda qda least-squares; do
        warns 'left out as linearly dependent on the others: "mix"; the dependency involves "Sepal.Length", "Petal.Length"$' \
            prml-lda -y Species --method $method mix.csv >model
    done
    # Classes this far apart make b look like a over all the rows.
    awk -F, 'NR == 1 { print "a,b,other,c,k"; next }
        { k = int((NR - 2) / 50); a = 10 * $1 + 1e8 * k; b = 10 * $2 + 1e8 * k
          printf "%.0f,%.0f,%s,%.0f,%s\n", a, b, $3, a + b, $5 }' "$DATA/iris.csv" >far.csv
    warns '"c"; the dependency involves "a", "b"$' prml-lda -y k far.csv >model
}

@test "a least-squares model whose coefficients were edited is refused until its centre is deleted" {
    # The targets are 1 - x/2 and x/2 exactly.
    csv x,k 0,a 0,a 2,b 2,b >rows.csv
    prml-lda -y k --method least-squares rows.csv >model
    for term in '(intercept)' x; do
        awk -F, -v OFS=, -v term="$term" '$1 == "coefficient" && $2 == "b" && $3 == term { $5 = 3 } 1' model >edited
        refuses 1 'class "b" disagree.*"centre" and "score_at_centre".*delete those rows' prml-lda --predict edited rows.csv
    done
    grep -v '^centre,\|^score_at_centre,' edited >plain
    csv x 2 | prml-lda --predict plain >out
    near "$(column score_b out)" 6
}

@test "a least-squares model survives a spreadsheet's 15 digits, near 0 and far from it" {
    for offset in 0 1e4 1e9; do
        awk -F, -v offset=$offset 'NR == 1 { print; next }
            { printf "%.17g,%.17g,%s,%.17g,%s\n", $1 + offset, $2 - offset / 3, $3, $4 + offset / 7, $5 }' "$DATA/iris.csv" >rows.csv
        prml-lda -y Species --method least-squares rows.csv >model
        awk -F, -v OFS=, 'NR > 1 && $5 != "" { $5 = sprintf("%.15g", $5) } 1' model >rounded
        prml-lda --predict model --bare rows.csv >expected
        prml-lda --predict rounded --bare rows.csv >out
        assert_equal "$(column predicted out)" "$(column predicted expected)"
    done
}

@test "the handwritten digits fit, though some pixels are always blank" {
    need_reference
    warns 'constant: "p0"' prml-lda -y digit "$REFERENCE/classic/digits.csv" >model
    # scikit-learn's training accuracy is 0.96383, of 1797.
    assert_equal "$(errors model "$REFERENCE/classic/digits.csv" digit)" 65
}

@test "a column equal to the class is named in an error, and fits under --shrink" {
    iris_with leak k >leak.csv
    refuses 1 '"leak".*--shrink' prml-lda -y Species leak.csv
    prml-lda -y Species --shrink 0.1 leak.csv >model
    assert_equal "$(errors model leak.csv Species)" 0
}

@test "12 rows of 30 columns, and a class of one row, fit under --shrink" {
    awk 'BEGIN { for (i = 0; i < 12; i++) { for (j = 1; j <= 30; j++) printf "%f,", sin((i + 1) * j * j) + i % 2; print i % 2 } }' |
        cat <(seq -s, -f 'v%g' 31) - >wide.csv
    refuses 1 'singular.*--shrink' prml-lda -y v31 wide.csv
    for shrink in 0.5 auto; do
        prml-lda -y v31 --shrink $shrink wide.csv >model
        assert_equal "$(grep -c '^mean,0,' model),$(errors model wide.csv v31)" 30,0
    done
    cat "$DATA/iris.csv" - <<<9,9,9,9,lone >lone.csv
    refuses 1 'class "lone".*--shrink' prml-lda -y Species --method qda lone.csv
    assert_equal "$(posteriors lone.csv --method qda --shrink 0.1 | column predicted | tail -n 1)" lone
}

@test "rescaling a column by 1e-9 or shifting it by 1e8 changes no decision" {
    iris_with e 'c * 1e-9' | cut -d, -f1,2,4- >scaled.csv
    iris_with e 'c + 1e8' | cut -d, -f1,2,4- >shifted.csv
    for option in --method=lda --method=qda --method=least-squares --shrink=auto; do
        posteriors "$DATA/iris.csv" $option >expected
        for file in scaled.csv shifted.csv; do
            posteriors $file $option >out
            same_table out expected 1e-6
        done
    done
}

@test "a point a million deviations away gets probabilities that sum to 1" {
    for method in lda qda; do
        neurons | prml-lda -y stimulus --method $method >model
        assert_equal "$(csv 5e6 -5e6 | prml-lda --predict model --bare)" "$(csv hot,0,1 cold,1,0)"
    done
}

@test "labels come back as written, ordered as numbers" {
    csv x,y 0,1000000 1,1000000 5,-1 6,-1 10,7 11,7 | prml-lda -y y >model
    csv x 0 5 10 | prml-lda --predict model >out
    assert_equal "$(head -n 1 out)" x,predicted,p_-1,p_7,p_1000000
    assert_equal "$(column predicted out)" "$(csv 1000000 -1 7)"
}

@test "what cannot be classified is refused" {
    refuses 1 'one class' prml-lda -y y <(csv x,y 1,a 2,a)
    refuses 1 'every variable is constant' prml-lda -y y <(csv x,y 1,a 1,b)
    refuses 1 'overflow' prml-lda -y y <(csv x,y 1e200,a -1e200,a 1,b 2,b)
    refuses 2 '-y' prml-lda "$DATA/iris.csv"
    refuses 2 'one label' prml-lda -y 4,5 "$DATA/iris.csv"
}

@test "--project under --priors is the projection of a fit with those priors" {
    prml-lda -y Species "$DATA/iris.csv" >plain
    prml-lda -y Species --priors setosa=0.6,versicolor=0.3,virginica=0.1 "$DATA/iris.csv" >weighted
    prml-lda --project plain --priors setosa=0.6,versicolor=0.3,virginica=0.1 "$DATA/iris.csv" >later
    prml-lda --project weighted "$DATA/iris.csv" >at_once
    same_table later at_once
    [[ $(cat later) != "$(prml-lda --project plain "$DATA/iris.csv")" ]]
}

@test "least squares has the same slopes for data 1e8 from 0" {
    move() { awk -F, -v OFS=, -v CONVFMT=%.17g -v by="$1" 'NR > 1 { $2 += by; $3 += by } { print }'; }
    slopes() { prml-lda -y Species --method least-squares | grep '^coefficient,[a-z]*,[SP]'; }
    move 1e8 <"$DATA/iris.csv" | slopes >far
    # Taking 1e8 off again is exact.
    move 1e8 <"$DATA/iris.csv" | move -1e8 | slopes >close
    same_table far close 1e-12
}

@test "too few rows are counted against the columns" {
    prml-sample -n 12 --seed 1 "gaussian:mean=$(seq -s, 30):variance=$(seq -s, 30)" | awk '{ print $0 "," (NR > 1 ? NR % 2 : "k") }' >d
    refuses 1 '12 rows in 2 classes are too few for 30 columns.*--shrink' prml-lda -y k d
    refuses 1 'class "0": 6 rows are too few for 8 columns.*--shrink' prml-lda -y k -x 1-8 --method qda d
}

@test "the loadings and the shares of the trace are MASS's, and --project uses them" {
    prml-lda -y Species --unbiased "$DATA/iris.csv" >model
    near "$(all model scaling)" '-0.829377642266 -1.534473067700 2.201211655562 2.810460308843
        -0.024102148877 -2.164521234658 0.931921210029 -2.839187852983'
    near "$(all model trace_share)" '0.99121260496537 0.00878739503463'
    # With more classes than variables, and with a covariance for each.
    for options in '-x 1,2' '-x 1,2 --method qda'; do
        read -ra words <<<"$options"
        awk -F, -v OFS=, 'NR > 1 { $5 = $5 NR % 2 } 1' "$DATA/iris.csv" | tee d | prml-lda -y Species "${words[@]}" >model
        near "$(prml-lda --project model --bare <(csv Sepal.Length,Sepal.Width 0,0 1,0) |
            awk -F, 'NR == 2 { a = $1; b = $2 } NR == 3 { printf "%.17g %.17g", $1 - a, $2 - b }')" "$(all model scaling | sed -n '1p;3p')"
        near "$(prml-lda --project model d | awk -F, 'NR > 1 { a += $6 ^ 2 - 1; b += $7 ^ 2 - 1 } END { printf "%.17g", a / (a + b) }')" \
            "$(value model trace_share ld1)"
    done
}

@test "a text column in -x is a factor, as in MASS" {
    awk -F, -v OFS=, '{ $2 = NR == 1 ? "wide" : $2 > 3 ? "yes" : "no" } 1' "$DATA/iris.csv" >d
    prml-lda -y Species -x 1-4 --unbiased d >model
    near "$(prml-lda --predict model d | column p_versicolor | sed -n '71p;84p;134p')" '0.385251903740 0.119662002047 0.645014126561'
    sed 's/yes/7/; s/no/3/' d >coded
    prml-lda -y Species --factor wide --unbiased coded | prml-lda --predict - --bare coded >actual
    prml-lda --predict model --bare d >expected
    same_table expected actual
    for rows in 2,60d 61,151d; do
        sed $rows d | prml-lda -y Species -x 1-4 --unbiased --partial
    done | prml-merge | same_model model -
    refuses 2 'needs Gaussian columns' prml-lda -y Species -x 1-4 --missing marginalize d
}
