# shellcheck disable=SC2016 # awk's fields stand in single quotes
load helpers
load plot

six() { csv x,y,w,k 1,1,1,0 2,3,2,1 3,2,1,0 4,6,4,1 5,4,1,0 6,9,2,1 >d; }
points() { layer s 'with points' | cut -d' ' -f"$1"; }

# The line of least squares is y = -8/15 + 47x/35. The others' figures are from R's glm and residuals.
@test "residuals lie against the predictions, and are those of the deviance for a glm" {
    six
    prml-fit linear -y y -x x d | prml-plot - d --kind residuals -T gnuplot >s
    near "$(points 1,2)" "$(awk -F, -v OFMT=%.17g 'NR > 1 { p = 47 * $1 / 35 - 8 / 15; print p, $2 - p }' d)"
    prml-fit glm --family poisson -f 'y ~ x' d | prml-plot - d --kind residuals -T gnuplot >s
    near "$(points 1)" "1.48564872058 2.09842577926 2.96395149815 4.18647567628 5.91324743305 8.35225089268" 1e-7
    near "$(points 2)" "-0.423785782773 0.584295030242 -0.595313651722 0.831717471257 -0.836234693449 0.22132534429" 1e-7
    gnuplot s | drawn 'deviance residual'
    prml-fit logistic -y k -x x d | prml-plot - d --kind residuals -T gnuplot >s
    near "$(points 1,2 | sed -n 1,2p)" "0.2883724276 -0.82486432447 0.367726838244 1.41450691326" 1e-7
}

@test "a formula's residuals are of its target, and a row without one is counted" {
    rows x,y 6 'i % 3, exp(i % 3 + (i > 3 ? 0.1 : -0.1))' >d
    prml-fit linear -f 'log(y) ~ x' d >m
    echo 1,0 >>d
    warns 'no residual: 1$' prml-plot m d --kind residuals -T gnuplot >s
    near "$(points 2)" "-0.1 -0.1 -0.1 0.1 0.1 0.1"
}

# From R: sort(rstandard(fit)) against qnorm((1:6 - 0.5) / 6).
@test "a regression's qq has the standardised residuals" {
    six
    prml-fit linear -y y -x x d | prml-plot - d --kind qq -T gnuplot >s
    near "$(points 1)" "-1.382994127101 -0.674489750196 -0.210428394248 0.210428394248 0.674489750196 1.382994127101"
    near "$(points 2)" "-1.547297297297 -0.984021463232 0.164398987305 0.601351351351 0.76465362111 1.274092151617"
    prml-fit linear -y y -x x --precision-weights w d | prml-plot - d --kind qq -T gnuplot >s
    near "$(points 2)" "-1.605573112204 -1.070481562862 -0.027356223351 0.484344687223 0.791038460159 0.793330477181"
    prml-fit glm --family poisson -y y -x x d | prml-plot - d --kind qq -T gnuplot >s
    near "$(points 2)" "-0.977299521934 -0.675080999185 -0.528224481831 0.389655464423 0.695851851345 0.919121597978" 1e-6
}

@test "residuals without leverage are scaled to a mean square of 1" {
    six
    for fit in 'posterior linear --alpha 1 --beta 1' 'fit linear --lasso 1'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -y y -x x d | prml-plot -q - d --kind qq -T gnuplot >s
        near "$(points 2 | awk '{ sum += $1 * $1 } END { print sum / NR }')" 1
    done
}

@test "a density's qq has its quantiles at the middle of each value's weight" {
    csv x,w 3,1 1,2 2,5 >d
    prml-plot exponential:rate=2 -x x d --kind qq -T gnuplot >s
    points 1,2 | holds '$2 == NR && off($1, -log(1 - (NR - 0.5) / 3) / 2) < 1e-12'
    prml-plot exponential:rate=2 -x x -w w d --kind qq -T gnuplot >s
    near "$(points 1 | awk '{ print 8 * (1 - exp(-2 * $1)) }')" "1 4.5 7.5"
    rows x 20000 i | prml-plot exponential:rate=2 --kind qq -T gnuplot >s
    near "$(points 2 | ends)" "1 20000"
    (($(points 2 | wc -l) < 1100))
}

# The inputs are orthogonal with Σx² = 4, so the lasso takes λ/8 off each weight, and a ridge divides it by 1 + λ/4.
@test "a path joins the coefficients of models that differ in a penalty" {
    csv a,b,y 1,1,4 1,-1,2 -1,1,-2 -1,-1,-4 >d
    for penalty in 16 2 32 4; do prml-fit linear -q -y y --lasso $penalty d; done >m
    prml-plot m --kind path -T gnuplot >s
    near "$(layer s '"a"')" "32 0 16 1 4 2.5 2 2.75"
    near "$(layer s '"b"')" "32 0 16 0 4 0.5 2 0.75"
    grep -qx 'set logscale x' s
    { prml-fit linear -q -y y d; prml-fit linear -q -y y --ridge 4 d; } | prml-plot - --kind path -T gnuplot >s
    near "$(layer s '"a"')" "4 1.5 0 3"
    refute grep -q logscale s
    prml-fit linear -q -y y --ridge 4 d >>m
    refuses 1 'both --lasso and --ridge' prml-plot m --kind path
}

@test "a cv fit has its own path, with the zeros that its rows leave out" {
    rows a,b,y 40 'a = i % 2 * 2 - 1, b = (i % 4 < 2) * 2 - 1, 3 * a + b + a * b' >d
    prml-fit linear -q -y y --lasso cv d >m
    prml-plot m --kind path -T gnuplot >s
    layer s '"a"' | holds 'off($2, $1 < 240 ? 3 - $1 / 80 : 0) < 1e-6'
    layer s '"b"' | holds 'off($2, $1 < 80 ? 1 - $1 / 80 : 0) < 1e-6'
    assert_equal "$(layer s '"b"' | wc -l)" "$(grep -c ^cv_error m)"
    near "$(layer s '"chosen' | ends)" "$(value m lambda) $(value m lambda)"
    refute grep -q intercept s
}

# With no intercept, α = 1 and β = 1, the row (2, 5) makes the slope N(2, 1/5).
@test "drawn functions have the posterior's mean and variance, and follow the seed" {
    csv x,y 2,5 >d
    prml-posterior linear -y y --no-intercept --alpha 1 --beta 1 d >m
    for seed in {1..40}; do
        prml-plot m d --kind curves --xrange 1,3 --seed "$seed" -T gnuplot
    done >all
    near "$(awk '$1 == 1 && NF == 2 { n++; a += $2; b += $2 * $2 } END { print n, a / n, b / n - a * a / n / n }' all)" \
        "400 2 0.2" 0.04
    prml-plot m d --kind curves --xrange 1,3 -T gnuplot >s
    layer s '"drawn from' | holds 'off($2 / $1, NR == 1 ? slope = $2 : slope) < 1e-12'
    prml-plot m d --kind curves --xrange 1,3 -T gnuplot | cmp - s
}

@test "a logistic posterior draws sigmoids over one input, and boundaries over two" {
    six
    prml-posterior logistic -y k -x x --no-intercept --alpha 1 d | prml-plot - d --kind curves --xrange 1,2 -T gnuplot >s
    layer s 'with lines' | holds 'off(log($2 / (1 - $2)) / $1, NR == 1 ? w = log($2 / (1 - $2)) : w) < 1e-9'
    prml-posterior logistic -y k -x x,y --no-intercept --alpha 1 d |
        prml-plot - d --kind curves --xrange -1,1 --yrange -1,1 -T gnuplot >s
    assert_equal "$(layer s '"drawn from' | awk '$1 == 1 || $2 == 1' | wc -l)" 10
}

# levels EXPRESSION: its mean along each contour, where it must be constant.
levels() {
    for share in 50 90 99; do
        layer s "\"$share%\"" | awk "{ value = $1; sum += value; if (NR == 1) first = value }
            (value - first) ^ 2 > 1e-4 { print \"uneven\" } END { print sum / NR }"
    done
}

# For α = (1, 1, 2) the density is 6p₃, and P(p₃ > c) = (1 - c)²(1 + 2c). The height is p₃√3/2.
@test "a simplex has contours around 50%, 90% and 99% of the probability" {
    prml-plot dirichlet:alpha=1,1,2 --kind joint -T gnuplot >s
    near "$(levels '(1 - (c = $2 / sqrt(0.75))) ^ 2 * (1 + 2 * c)')" "0.5 0.9 0.99" 0.01
    prml-plot dirichlet:alpha=2,5,1,2 --kind joint -T gnuplot >s
    assert_equal "$(levels 'log(1 - $1 - (c = $2 / sqrt(0.75)) / 2) + 4 * log($1 - c / 2) + 2 * log(c)' | wc -l)" 3
    near "$(layer s '"draws"' | awk '{ x += $1; y += $2 } END { print x / NR, y / NR / sqrt(0.75) }')" "0.65 0.3" 0.02
    prml-posterior categorical -x Species "$DATA/iris.csv" | prml-plot - --kind joint | drawn setosa versicolor virginica
    prml-plot dirichlet:alpha=1,1,1 --kind joint | drawn 'the density is flat'
}

# With a large shape it is nearly Gaussian, and its log density falls by -ln(1 - p) to the contour that holds p.
@test "a normal-gamma has the contours of PRML 2.154" {
    prml-plot normal-gamma:mean=3:strength=2:shape=1000.5:rate=500 --kind joint -T gnuplot >s
    near "$(levels '1 - exp(1000 * log($2 / 2) - 500 * ($2 - 2) - $2 * ($1 - 3) ^ 2)')" "0.5 0.9 0.99" 0.01
}

# With α = 1 and β = 1, the rows (1, 0, 4) and (0, 2, 5) make the weights N(2, 1/2) and N(2, 1/5).
@test "any other posterior is drawn jointly by a sample" {
    csv a,b,y 1,0,4 0,2,5 | prml-posterior linear -y y --no-intercept --alpha 1 --beta 1 |
        prml-plot - --kind joint -T gnuplot >s
    near "$(points 1,2 | awk '{ a += ($1 - 2) ^ 2; b += ($2 - 2) ^ 2 } END { print a / NR, b / NR }')" "0.5 0.2" 0.07
}

# Of the four pairs of a b and an a, three are in the right order.
@test "an ROC curve steps through the ranked rows" {
    csv y,predicted,p_a,p_b b,b,0.1,0.9 a,b,0.3,0.7 b,b,0.4,0.6 a,a,0.8,0.2 >d
    prml-score -y y --roc d | prml-plot - --kind roc -T gnuplot >s
    assert_equal "$(layer s '"b: AUC 0.750"' | xargs)" "0 0 0 0.5 0.5 0.5 0.5 1 1 1"
    prml-score -y y d >scores
    refuses 1 'prml-score --roc' prml-plot scores --kind roc
}

# The second classifier orders all four pairs rightly.
@test "the scores of several classifiers are overlaid" {
    csv y,predicted,p_a,p_b b,b,0.1,0.9 a,b,0.3,0.7 b,b,0.4,0.6 a,a,0.8,0.2 | prml-score -y y --roc >scores
    csv y,predicted,p_a,p_b b,b,0.1,0.9 a,a,0.7,0.3 b,b,0.4,0.6 a,a,0.8,0.2 | prml-score -y y --roc >>scores
    prml-plot scores --kind roc -T gnuplot >s
    assert_equal "$(layer s '"1: scores \(n = 4\), b: AUC 0.750"' | xargs)" "0 0 0 0.5 0.5 0.5 0.5 1 1 1"
    assert_equal "$(layer s '"2: scores \(n = 4\), b: AUC 1.000"' | xargs)" "0 0 0 1 1 1"
    prml-show scores | has_line -E '^accuracy +1$'
}

@test "a score lies against its key, in order, with a line for each other key" {
    csv y,predicted,site,t a,a,n,10 b,a,n,10 a,a,n,2 b,b,n,2 a,b,s,2 a,a,s,10 >d
    prml-score -y y -g site,t d >scores
    prml-plot scores --kind by-group -T gnuplot >s
    assert_equal "$(layer s '"site = n"' | xargs)" "2 1 10 0.5"
    assert_equal "$(layer s '"site = s"' | xargs)" "2 0 10 1"
    assert_equal "$(layer s '"baseline"' | xargs)" "2 0.5 10 0.5"
    prml-score -y y -g site d | prml-plot - --kind by-group -y n -T gnuplot >s
    assert_equal "$(points 1,2 | xargs)" "0 4 1 2"
    gnuplot s | drawn site s
    refuses 1 'no group has "rmse"' prml-plot scores --kind by-group -y rmse
}

@test "a kind that does not suit the model says what it needs" {
    six
    prml-fit linear -y y -x x d >line
    prml-fit gaussian -x x d >density
    prml-fit categorical -x k d >shares
    prml-fit poisson -x y --exposure w d >exposed
    prml-posterior linear -y y -x x,w --alpha 1 --beta 1 d >plane
    refuses 2 'needs data' prml-plot line --kind residuals --no-data
    refuses 2 'needs a regression' prml-plot density d --kind residuals
    refuses 2 'qq does not apply' prml-plot shares d --kind qq
    refuses 2 'qq does not apply' prml-plot "$DATA/neurons.model" d --kind qq
    refuses 2 'trials or exposure' prml-plot exposed d --kind qq
    prml-posterior multinomial -x x,y d >totalled
    refuses 2 'trials or exposure' prml-plot totalled d --kind qq
    refuses 1 'no path.*--lasso cv' prml-plot line --kind path
    refuses 2 'needs the posterior' prml-plot line d --kind curves
    refuses 2 'one numeric input' prml-plot plane d --kind curves
    refuses 2 'needs a posterior' prml-plot density --kind joint
    refuses 1 'three categories' prml-plot dirichlet:alpha=1,2 --kind joint
    refuses 1 'no groups' prml-plot line --kind by-group
    refuses 2 'not one of' prml-plot line --kind pie
}

@test "a group with no predicted row has an empty matrix, and keeps its place among the groups" {
    csv t,y,predicted 1,a,a 1,b,a 1,b,b 1,b,b 1,a, 2,a, 2,b, 3,a,a 3,b,b 4,a, >d
    prml-score -q -y y -g t d >scores
    prml-plot scores | drawn 't = 1: accuracy 0.75' 'rows left out as unpredicted: 1' 't = 2: no row was predicted' \
        'rows left out as unpredicted: 2' 't = 3: accuracy 1'
    prml-plot scores -T text | has_line -F 't = 4: no row was predicted'
    prml-plot scores --kind by-group -T gnuplot >s
    assert_equal "$(layer s 'points.*"accuracy"' | xargs)" "1 0.75 3 1"
    assert_equal "$(layer s 'points.*"baseline"' | xargs)" "1 0.75 3 0.5"
    near "$(span s x)" "0.88 4.12"
    gnuplot s | drawn 'groups with no predicted row: 2 of 4' 'groups scored on only part of their rows: 1 of 4'
}

@test "a confusion matrix counts the rejected rows, even if all are" {
    csv y,predicted,p_a,p_b a,,0.5,0.5 b,,0.4,0.6 a,a,0.9,0.1 >d
    prml-score -q -y y d | prml-plot - | drawn 'accuracy 1' 'rows left out as rejected: 2'
    head -n 3 d | prml-score -q -y y | prml-plot - | drawn 'no row was predicted' 'rows left out as rejected: 2'
}

# The classes lie far apart, so every row is right, and no shuffle does as well: p = 1 / (1 + 19).
@test "a permutation test shows its accuracy beside that of the shuffles" {
    rows t,x,k 80 '1 + (i > 40), 100 * (i % 2) + i % 7, (i % 2 ? "a" : "b")' >d
    prml-lda -y k -x x -g t --cv 4 --permute 19 d >scores
    for kind in model by-group; do
        prml-plot scores --kind $kind -T gnuplot >s
        assert_equal "$(layer s '"accuracy"' | xargs)" "1 1 2 1"
        layer s '"null_accuracy"' | holds '$1 == NR && off($2, 0.5) < 0.1'
    done
    prml-lda -y k -x x --cv 4 --permute 19 d | prml-plot - | drawn 'p = 0.05, from 19 shuffles' accuracy null_accuracy
}

@test "an axis that holds two kinds of residual is named for both, and a penalty draws no warning" {
    six
    { prml-fit linear -y y -x x d && prml-fit linear -y y -x x --ridge 1 d; } >m
    prml-plot m d --kind qq 2>said | drawn 'scaled residual'
    assert_equal "$(cat said)" ""
    { prml-fit linear -y y -x x d && prml-fit glm --family poisson -y y -x x d; } >m
    prml-plot m d --kind residuals | drawn 'residual, or deviance residual'
}
