# What a picture shows, and what it says of that: planes, ranges, legends and names.
# shellcheck disable=SC2016 # awk's fields stand in single quotes
load helpers
load plot

# Three large classes span the plane of u and v. The small class d lies beside b there, and far off along w.
off_plane() {
    awk -v OFS=, 'BEGIN {
        print "u,v,w,k"
        split("-12 12 0 8", u, " "); split("-8 -8 12 -5", v, " ")
        for (k = 1; k <= 4; k++)
            for (i = 0; i < (k < 4 ? 60 : 6); i++)
                print u[k] + (i % 6 == 0) - (i % 6 == 1), v[k] + (i % 6 == 2) - (i % 6 == 3),
                    15 * (k == 4) + (i % 6 == 4) - (i % 6 == 5), substr("abcd", k, 1)
    }' >d
}

@test "past two variables, each class lies in its own region, whatever the classifier" {
    off_plane
    for fit in lda 'lda --method qda' 'fit logistic --ridge 0.01' 'lda --method naive' 'lda --method knn -k 3' \
        'lda --of student --dof 5' 'lda --method perceptron'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -q -y k d | prml-plot - d -T gnuplot >s
        assert_equal "$fit: $(region_shares s a b c d | xargs)" "$fit: 1 1 1 1"
    done
    prml-lda -y k d | prml-plot - d | drawn "Fisher's plane through 3 variables" 'regions classify within this plane'
}

@test "a class that surrounds another keeps its region, by a vote" {
    rows u,v,w,k 300 '(r = 1 + 4 * (i % 2)) * cos(i), r * sin(i), 20 * (i % 2) * (i % 4 - 2), (i % 2 ? "ring" : "core")' >d
    prml-lda -y k --method knn -k 3 d | prml-plot - d -T gnuplot >s
    assert_equal "$(region_shares s core ring | xargs)" "1 1"
    gnuplot s | drawn 'regions classify within this plane, by a vote'
}

# In R, predict(lda(y ~ .), dimen = 2) gives the class of the whole model for 75.947% of the rows.
@test "Fisher's plane has the reduced-rank rule, and says how often that is the model's" {
    need_reference
    prml-lda -y y -X 1 "$REFERENCE/esl/vowel.train" | prml-plot - "$REFERENCE/esl/vowel.train" |
        drawn 'they match the model at 75.9% of the points'
}

@test "a classifier that only predicts has its own boundary, with data or without" {
    csv u,v,k 10,10,a 10,14,a 12,10,b 12,14,b >d
    prml-lda -y k --method knn -k 1 d >m
    for source in d --no-data; do
        prml-plot m $source -T gnuplot >s
        layer s '"boundary"' | holds 'off($1, 11) < 1e-4'
    done
}

# The rates are (1, 4) and (4, 1), so a has the counts with v > u; a tie may go either way.
@test "a classifier of counts answers for the nearest whole numbers" {
    csv u,v,k 0,3,a 2,5,a 3,0,b 5,2,b >d
    prml-lda -y k --of poisson --smooth 0 d >m
    for source in d --no-data; do
        prml-plot m $source -T gnuplot >s
        layer s '"boundary"' | holds 'off($1, $2) < 1.1 && (off(($1 + 1) % 1, 0.5) < 0.05 || off(($2 + 1) % 1, 0.5) < 0.05)'
    done
}

@test "a frame that is only a guess draws a warning" {
    prml-lda --method naive -f 'Species ~ log(Petal.Length) + Petal.Width' "$DATA/iris.csv" >m
    warns 'ranges are a guess' prml-plot m --no-data | drawn
    prml-plot m --no-data --xrange 1,7 --yrange 0,3 2>messages | drawn boundary
    [[ ! -s messages ]]
}

@test "a classifier of text alone is refused" {
    csv site,k n,a n,a s,b s,a >d
    prml-lda -y k --method naive -x site d >m
    refuses 1 'need a numeric input.*confusion matrix' prml-plot m d
}

@test "the axis follows the data past a wild curve, and the legend says what differs" {
    rows x,t 10 'i * i, i % 2' >d
    for degree in 0 1 3 9; do prml-fit linear -q -y t --basis polynomial:$degree d; done >m
    prml-plot m d -T gnuplot >s
    span s y | awk '{ exit !($1 < 0 && $1 > -3 && $2 > 1 && $2 < 4) }'
    layer s polynomial:9 | awk '$2 * $2 > 1e4 { wild = 1 } END { exit !wild }'
    gnuplot s | drawn '1: linear, --basis polynomial:0' '4: linear, --basis polynomial:9'
}

@test "a legend tells formulas, variables, components, rows and typed parameters apart" {
    cp "$DATA/iris.csv" d
    { prml-fit linear -f 'Sepal.Width ~ Petal.Width' d; prml-fit linear -f 'Sepal.Width ~ log(Petal.Width)' d; } |
        prml-plot - d | drawn '2: linear, Sepal.Width ~ log(Petal.Width)'
    { prml-fit linear -y 1 -x 2 d; prml-fit linear -y 1 -x 2,3 d; } | prml-plot - d | drawn '1: linear, -x Sepal.Width'
    { prml-fit mixture -x 3 -k 2 d; prml-fit mixture -x 3 -k 3 d; } | prml-plot - d | drawn '2: mixture, -k 3'
    { head -n 11 d | prml-fit gaussian -x 1; prml-fit gaussian -x 1 d; } | prml-plot - d | drawn '1: gaussian (n = 10)'
    for a in 2 9; do csv heads 1 | prml-posterior bernoulli --prior beta:a=$a:b=2; done | prml-plot - |
        drawn '2: beta, prior_a = 9'
}

# Cauchy's quartiles are ±1, so the fences are ±11, and 1 - 2 atan(11) / π = 5.8% lies beyond them.
@test "heavy tails are cut off, and counted" {
    rows x 1000 'sin(a = 3.14159265358979 * ((i - 0.5) / 1000 - 0.5)) / cos(a)' >d
    for family in student gaussian kernel; do
        prml-fit $family d | prml-plot - d -T gnuplot >s
        near "$(span s x)" "-11 11" 0.1
        near "$(layer s '"data"' | sort -gk2 | awk 'END { print $2 }')" "$(calc '1 / pi')" 0.03
    done
    prml-fit student d | prml-plot - d | drawn '5.8% of the data lies beyond the axis'
}

# The logarithms are even over 6 decades.
@test "data over many decades gets a logarithmic axis, unless a range is given" {
    rows x 600 '10 ^ ((i - 0.5) / 100)' >d
    prml-fit lognormal d >m
    prml-plot m d -T gnuplot >s
    grep -qx 'set logscale x' s
    layer s '"data"' | holds 'off($2, 1 / 6) < 1e-9'
    prml-plot m d --xrange 0,1000 -T gnuplot >s
    refute grep -q logscale s
    gnuplot s | drawn '50% of the data lies beyond the axis'
}

@test "a bar that stands for several counts has their mean probability" {
    prml-plot negative-binomial:mean=999:size=1 --no-data --xrange 0,2000 -T gnuplot >s
    layer s '"negative-binomial"' | holds 'off($2, 0.999 ^ (10 * (NR - 1)) * (1 - 0.999 ^ 10) / 10) < 1e-12'
}

@test "every one of many terms has its label, unless --size leaves no room" {
    rows g,y 108 '"g" (100 + i % 54), i' | prml-fit linear -y y -x g >m
    prml-plot m --no-data | drawn g=g{101..153}
    assert_equal "$(prml-plot m --no-data -T text | grep -c g=g1)" 53
    warns 'room for one name in 3' prml-plot m --no-data --size 600,400 | drawn
}

# The boundary is at u = 0 for site n and at u = 20 for site s. So the regions of n misplace s's class a: 1 row in 4.
@test "regions at one level of a factor say how many points of the others they misplace" {
    rows u,v,w,site,k 120 '20 * (i > 60) + 10 * (i % 2) - 5 + i % 3 - 1, i % 5, i * i % 7, (i > 60 ? "s" : "n"), (i % 2 ? "b" : "a")' >d
    for columns in u u,v; do
        prml-lda -y k -x $columns,site d | prml-plot - d | drawn 'at site = n' 'regions match the model at 75% of the points'
    done
    prml-lda -y k -x u,v,w,site d | prml-plot - d | drawn 'they match the model at 75% of the points'
}

@test "a group without the first row's level is held at one of its own, even without a formula" {
    rows g,u,site,k 48 '(i > 24), i % 2 * 3 + i % 5, "s" 2 * (i > 24) + (i % 3 == 0), (i % 2 ? "b" : "a")' >d
    for fit in 'fit logistic' 'lda --method naive'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -y k -x u,site -g g d | prml-plot - d | drawn 'g = 0, at site = s0' 'g = 1, at site = s2'
    done
}

# Twenty classes and a boundary make 21 entries, and there is room for 16.
@test "a legend that leaves names out says so" {
    rows u,v,k 200 'i % 20 + i % 3 / 5, i % 7, "k" i % 20' >d
    prml-lda -y k d | prml-plot - d | drawn 'the legend names 1 in 2'
}

# Both u and v part the two equal classes, so each boundary lies between them, near 0 on the first axis.
@test "an earlier model whose variables are not the plane's keeps its boundary" {
    rows u,v,w,k 60 '95 + 10 * (i % 2) + i % 3 - 1, 10 * (i % 2) + i % 5, i * i % 7, (i % 2 ? "b" : "a")' >d
    { prml-lda -y k -x u d && prml-lda -y k -x v,w d; } | prml-plot - d -T gnuplot >s
    layer s '"1: lda, -x u"' | holds 'off($1, 0) < 0.5'
}

# The rows come in pairs that share v and w. The first model parts the 3 pairs of 30 whose u differs, so 3 rows in 60 miss.
@test "the legend says how often an earlier model's boundary is true to it" {
    rows u,v,w,k 60 '10 * (((p = int((i - 1) / 2)) + (i % 20 == 0)) % 2), 20 * (p % 2) + p % 5, p * p % 7, p % 2' >d
    { prml-lda -y k -x u d && prml-lda -y k -x v,w d; } | prml-plot - d | drawn '1: lda, -x u (95% match)'
}

# The bars are about 1/6 high. The last row's kernel is 10^6 ln 10 / (600 * 10 sqrt(2 pi)) = 152 high.
@test "a kernel on a far row does not flatten a histogram per decade" {
    rows x 600 '10 ^ ((i - 0.5) / 100)' >d
    prml-fit kernel --bandwidth 10 d | prml-plot - d -T gnuplot >s
    near "$(span s y)" "0 0.5"
}
