# shellcheck disable=SC2016 # awk's fields and hostile labels stand in single quotes
load helpers
load plot

# The model's w = Σ⁻¹(μ_hot - μ_cold) is (196, -210) / 364, and the boundary passes through (25, 21).
@test "a boundary lies where the discriminants are equal, and ellipses at one and two deviations" {
    prml-plot "$DATA/neurons.model" "$DATA/neurons.csv" -T gnuplot >s
    layer s '"boundary"' | holds 'off(196 * ($1 - 25), 210 * ($2 - 21)) < 0.1'
    layer s 'with lines' | awk '{ u = $1 - 30; v = $2 - 18; print (16 * u * u - 12 * u * v + 25 * v * v) / 364 }' |
        holds 'off($1, 1) < 1e-9 || off($1, 4) < 1e-9'
    assert_equal "$(layer s '"hot"' | wc -l)" "$(grep -c hot "$DATA/neurons.csv")"
    gnuplot s | drawn neuron_a neuron_b hot cold
    prml-plot "$DATA/neurons.model" --no-data | drawn hot cold
}

@test "past two variables, the points are Fisher's coordinates" {
    prml-lda -y Species "$DATA/iris.csv" >m
    prml-plot m "$DATA/iris.csv" -T gnuplot >s
    near "$(layer s '"setosa"')" "$(prml-lda --project m --bare "$DATA/iris.csv" | sed -n 2,51p)"
}

@test "in the plane of two linear classes, the boundary parts the points as the model does" {
    grep -v setosa "$DATA/iris.csv" >two.csv
    cut -d, -f1-4 two.csv >unlabelled.csv
    for fit in lda 'lda --method least-squares' 'fit logistic'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -y Species two.csv | prml-plot - unlabelled.csv -T gnuplot >s
        edge=$(layer s '"boundary"' | awk 'NR == 1 { print $1 }')
        layer s '"versicolor"' | holds "\$1 < $edge"
        layer s '"virginica"' | holds "\$1 > $edge"
    done
}

@test "figure 2.3: the prior 6p(1 - p) and the posterior 12p²(1 - p) share a panel" {
    prml-posterior bernoulli --prior beta:a=2:b=2 /dev/null >m
    csv heads 1 | prml-posterior bernoulli --prior beta:a=2:b=2 >>m
    prml-plot m -T gnuplot >s
    assert_equal "$(grep -c ^plot s)" 1
    layer s '"prior"' | holds 'off($2, 6 * $1 * (1 - $1)) < 1e-9'
    layer s '"posterior' | holds 'off($2, 12 * $1 * $1 * (1 - $1)) < 1e-9'
}

@test "each group of a posterior has a curve" {
    prml-posterior bernoulli -x clicked -g variant "$DATA/visits.csv" | prml-plot - |
        drawn 'variant = A' 'variant = B' 'p of clicked'
}

@test "the marginals of a posterior have its mean and deviation" {
    for options in '' '-x 1' '--known-mean 3,70' '-x 2 --known-covariance 100' \
        '-x 1 --known-mean 3 --prior inverse-gamma:shape=1:scale=1'; do
        read -ra words <<<"$options"
        prml-posterior gaussian "${words[@]}" "$DATA/faithful.csv" >m
        prml-plot m -T gnuplot >s
        moments=$(layer s '"posterior"' | awk '{ n += $2; a += $2 * $1; b += $2 * $1 * $1 }
            END { print a / n, sqrt(b / n - a * a / n / n) }')
        near "$moments" "$(grep -m 1 ^estimate, m | cut -d, -f5) $(grep -m 1 ^sd, m | cut -d, -f5)" 0.005
    done
}

@test "a regression's curve and band are its predictions" {
    prml-fit linear -y eruptions --basis polynomial:3 "$DATA/faithful.csv" >m
    prml-plot m "$DATA/faithful.csv" --interval 0.8 -T gnuplot >s
    layer s '80% predictive' >band
    { echo waiting; cut -d' ' -f1 band; } | prml-fit --predict m --interval 0.8 >p
    near "$(cut -d' ' -f2 band)" "$(column lower p)"
    near "$(cut -d' ' -f3 band)" "$(column upper p)"
    near "$(layer s '"predicted"' | cut -d' ' -f2)" "$(column predicted p)"
}

@test "several variables give predicted against observed, or without data the coefficients" {
    prml-fit linear -y Petal.Width -x 1-3,5 "$DATA/iris.csv" >m
    prml-plot m "$DATA/iris.csv" | drawn 'observed Petal.Width' 'predicted Petal.Width'
    prml-plot m --no-data | drawn Species=virginica
}

@test "a histogram has area 1, under the density" {
    prml-plot gaussian:mean=70:variance=100 -x waiting "$DATA/faithful.csv" -T gnuplot >s
    layer s '"gaussian"' | holds 'off($2, exp(-($1 - 70) ^ 2 / 200) / sqrt(200 * atan2(0, -1))) < 1e-12'
    near "$(layer s '"data"' | awk 'NR == 2 { width = $1 - last } { last = $1; sum += $2 } END { print sum * width }')" 1
}

@test "counts and categories are bars" {
    csv k 0 1 1 2 >d
    prml-fit binomial --trials 2 d | prml-plot - d -T gnuplot >s
    near "$(layer s '"binomial"' | cut -d' ' -f1,2)" "0 0.25 1 0.5 2 0.25"
    prml-fit poisson d | prml-plot - d -T gnuplot >s
    near "$(layer s '"poisson"' | sed -n 3p | cut -d' ' -f1,2)" "2 $(calc 'exp(-1) / 2')"
    prml-fit categorical d | prml-plot - d -T gnuplot >s
    near "$(layer s '"data"' | cut -d' ' -f2)" "0.25 0.5 0.25"
}

@test "a confusion matrix has the true classes down the side" {
    csv y,predicted a,a b,a b,a | prml-score -y y >scores
    prml-plot scores -T gnuplot >s
    assert_equal "$(layer s boxxy | cut -d' ' -f1-3 | xargs)" "0 0 1 1 0 0 0 1 2 1 1 0"
    prml-plot scores -T text | has_line -E '^ *b .* 2 .* 0 '
}

@test "every kind of model is drawn, with data and without, as SVG and as text" {
    for fit in 'lda -y Species -x 1' 'lda -y Species --method qda' 'fit logistic -y Species -x 1,2 --ridge 1' \
        'fit gaussian -g Species' 'fit gaussian -x 1 --every 10' 'fit mixture -k 2' 'fit mixture -k 2 -x 3' \
        'fit gamma -x 1' 'fit categorical -x Species' 'fit linear -y 1,2 -x 3' 'fit linear -y 1 -x 3,5' \
        'fit linear -y 1 -x 3 --ridge 1' 'posterior linear -y 1 -x 3'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -q "$DATA/iris.csv" >m
        prml-plot m "$DATA/iris.csv" | drawn
        prml-plot m --no-data -T text | has_line -F -- '+---'
    done
}

@test "the kind of output follows -T, or else -o" {
    for name in p.png p.svg p.txt p.gp; do
        prml-plot gaussian:mean=0:variance=1 --no-data -o $name
    done
    assert_equal "$(head -c 4 p.png | tail -c 3)" PNG
    drawn density <p.svg
    refute grep -q '[^ -~]' p.txt
    grep -q '^plot ' p.gp
    prml-plot gaussian:mean=0:variance=1 --no-data -o p.png -T svg
    drawn density <p.png
}

@test "labels appear as typed, and nothing in them is run" {
    cat >d <<'END'
a_b^c `touch ran`,<y> & {z},k
1,2,it's `touch ran`
2,1,it's `touch ran`
2,3,"""; system(""touch ran""); """
3,5,"""; system(""touch ran""); """
5,2,$1 @m \n \101 100%d
6,4,$1 @m \n \101 100%d
7,7,]]> &#x41; &amp;
9,6,]]> &#x41; &amp;
END
    labels=("it's \`touch ran\`" '"; system("touch ran"); "' '$1 @m \n \101 100%d' ']]&#x3e; &#x26;#x41; &amp;amp;')
    prml-lda -y k --header d >m
    prml-plot m d | drawn 'a_b^c `touch ran`' '&lt;y> &amp; {z}' "${labels[@]}"
    prml-lda --predict m d | prml-score -y k | prml-plot - | drawn "${labels[@]}"
    prml-plot m d -T text | has_line -F '$1 @m \n \101 100%d'
    prml-plot m d -T gnuplot | gnuplot | drawn "${labels[0]}"
    [[ ! -e ran ]]
}

@test "line ends, control characters and broken UTF-8 are escaped" {
    printf 'x,k\n1,"a\nEND\n!touch ran"\n2,"a\nEND\n!touch ran"\n4,\033[1m\377\n6,\033[1m\377\n' >d
    prml-lda -y k d >m
    prml-plot m d | drawn 'a\x0aEND\x0a!touch ran' '\x1b[1m\xff'
    prml-plot m d -T text >t
    refute grep -q '[^ -~]' t
    [[ ! -e ran ]]
}

# bats test_tags=threads
@test "a long file gives a bounded sample of all its length, whatever the threads" {
    seq 100000 | awk 'BEGIN { print "u,v" } { print $1 "," $1 % 7 }' >d
    prml-fit gaussian d >m
    prml-plot m d -T gnuplot -j 1 >s
    prml-plot m -T gnuplot -j 3 <d | cmp - s
    assert_equal "$(layer s '"data"' | wc -l)" 2000
    near "$(layer s '"data"' | awk '{ sum += $1 } END { print sum / NR }')" 50000 0.05
    refute cmp -s s <(prml-plot m d -T gnuplot --seed 1)
}

@test "without gnuplot it says what to install, and -o's file stays" {
    echo old >p.svg
    refuses 1 'install.*gnuplot-nox' env PATH="$BUILD/bin" prml-plot "$DATA/neurons.model" --no-data -o p.svg
    assert_equal "$(cat p.svg)" old
    env PATH="$BUILD/bin" prml-plot "$DATA/neurons.model" --no-data -T gnuplot >s
    grep -q '^plot ' s
}

@test "a gnuplot that fails leaves no half of a picture" {
    mkdir bin
    printf '#!/bin/sh\necho "<svg"; echo "no such terminal" >&2; exit 1\n' >bin/gnuplot
    chmod +x bin/gnuplot
    refuses 1 'gnuplot failed \(no such terminal\)' env PATH="$PWD/bin:$PATH" prml-plot "$DATA/neurons.model" --no-data
}

@test "bad input and bad usage are refused" {
    refuses 2 'name a model' prml-plot
    refuses 2 'not one of' prml-plot "$DATA/neurons.model" -T jpeg
    refuses 2 'pictures are not drawn' prml-plot "$DATA/neurons.model" --no-data -o p.jpg
    refuses 2 'interval does not apply' prml-plot "$DATA/neurons.model" --no-data --interval 0.5
    refuses 1 'no column "neuron_a"' prml-plot "$DATA/neurons.model" "$DATA/iris.csv"
    refuses 1 'no data rows.*--no-data' prml-plot "$DATA/neurons.model" /dev/null
    refuses 1 'above 0' prml-plot beta:a=-1:b=1 --no-data
    prml-fit gaussian --partial "$DATA/faithful.csv" >m
    refuses 1 'prml-merge' prml-plot m --no-data
    prml-fit gaussian "$DATA/faithful.csv" | cat - "$DATA/neurons.model" >m
    refuses 1 'draw it apart' prml-plot m --no-data
    csv y,predicted 1,2 | prml-score -y y >m
    refuses 1 'no confusion matrix' prml-plot m
}

# Each of ln x = 0, 1, 2 has errors of ±0.1, so s² = 0.06 / 4. Student's t on 4 degrees has 0.975 at 2.776445105.
@test "a formula's curve and band lie over the raw input, against the target as written" {
    rows x,y 6 'exp(i % 3), exp(1 + 2 * (i % 3) + (i > 3 ? 0.1 : -0.1))' >d
    prml-fit linear -f 'log(y) ~ log(x)' d >m
    prml-plot m d -T gnuplot >s
    layer s '"predicted"' | holds 'off($2, 1 + 2 * log($1)) < 1e-9'
    layer s '"data"' | holds 'off(off($2, 1 + 2 * log($1)), 0.1) < 1e-9'
    layer s '95% predictive' |
        holds 'off($3 - 1 - 2 * log($1), 2.776445105 * sqrt(0.015 * (7 / 6 + (log($1) - 1) ^ 2 / 4))) < 1e-8'
    gnuplot s | drawn x 'log(y)'
    prml-plot m --no-data -T gnuplot >s
    near "$(layer s '"predicted"' | sed -n '1p;$p' | cut -d' ' -f1)" \
        "$(calc 'exp(1 - 2 * sqrt(2 / 3))') $(calc 'exp(1 + 2 * sqrt(2 / 3))')"
}

@test "a target is computed unless -y holds it, and rows without one are counted" {
    rows x,y 5 'i, exp(i)' | prml-fit linear -q -f 'log(y) ~ x' >m
    csv x,y,held 1,1,7 2,-1,8 3,1,9 >d
    warns 'target that has no value' prml-plot m d -T gnuplot >s
    assert_equal "$(layer s '"data"' | xargs)" "1 0 3 0"
    prml-plot m d -y held -T gnuplot >s
    assert_equal "$(layer s '"data"' | xargs)" "1 7 2 8 3 9"
    refuses 2 'computed from "y"' prml-plot m d -y y
    csv x,v 1,1 >d
    refuses 1 'no column "y"' prml-plot m d
}

@test "computed targets follow -x, and weights and other files do not disturb them" {
    rows x,y 5 'i, i * i + i % 2' | prml-fit linear -q -f 'cbind(I(y / x), twice = 2 * y) ~ x' >m
    csv w,y,u 1,6,2 0,1,1 >a
    csv w,y,u 2,20,4 >b
    prml-plot m a b -x u -w w -T gnuplot >s
    sed '1,/^plot /d' s | sed -n '/<< END/,$p' >second
    sed '/^set title/q' s >first
    grep -qx '2 3' first
    grep -qx '4 5' first
    assert_equal "$(layer second '"data"' | xargs)" "2 12 4 40"
}

@test "a curve breaks at steps and poles, and stops where a term is not finite" {
    rows x,y 9 'i, (i > 3) + 4 * (i > 6)' >d
    prml-fit linear -q -f 'y ~ cut(x, c(0, 3, 6, Inf))' d >m
    for source in d --no-data; do
        prml-plot m $source -T gnuplot >s
        layer s '"predicted"' | holds '$1 > 0 && off($2, ($1 > 3) + 4 * ($1 > 6)) < 1e-9'
        assert_equal "$(pieces s '"predicted"')" 3
    done
    rows x,y 8 'i - 4.5, 3 / (i - 4.5)' >d
    prml-fit linear -q -f 'y ~ I(1 / x)' d | prml-plot - d -T gnuplot >s
    layer s '"predicted"' | holds 'off($1 * $2, 3) < 1e-9'
    assert_equal "$(pieces s '"predicted"')" 2
    echo 1,3 | cat d - | prml-fit linear -q -f 'y ~ I(1 / x)' >m
    warns 'range is a guess' prml-plot m --no-data | drawn x
    rows x,y 5 'i, sqrt(i)' | prml-fit linear -q -f 'y ~ sqrt(x)' | prml-plot - d -T gnuplot >s
    layer s '"predicted"' | holds '$1 >= 0 && off($2, sqrt($1)) < 1e-9'
    assert_equal "$(pieces s '"predicted"')" 1
}

@test "each level has its curve, with the offset, even without data" {
    rows x,site,y 12 'i, (i % 2 ? "a" : "b"), i * i + (i % 2 ? 1 + i : 5 - 2 * i)' >d
    for terms in 'x * site' 'site / x'; do
        prml-fit linear -q -f "y ~ $terms + offset(x^2)" d >m
        for source in d --no-data; do
            prml-plot m $source -T gnuplot >s 2>messages
            [[ ! -s messages ]]
            layer s '"site = a"' | holds 'off($2, $1 * $1 + 1 + $1) < 1e-9'
            layer s '"site = b"' | holds 'off($2, $1 * $1 + 5 - 2 * $1) < 1e-9'
        done
    done
}

@test "a number that is a factor too, and a date, give one line through their predictions" {
    csv x,y 10,1 2,7 1,2 10,3 2,9 1,4 >d
    prml-fit linear -q -f 'y ~ x + factor(x)' d >m
    for source in d --no-data; do
        prml-plot m $source -T gnuplot >s
        near "$(layer s '"predicted"')" "1 3 2 8 10 2"
    done
    csv t,y 1970-01-11,21 1970-01-02,3 1970-02-01,63 >d
    prml-fit linear -q -f 'y ~ days(t)' d | prml-plot - d -T gnuplot >s
    near "$(layer s '"predicted"')" "1 3 10 21 31 63"
    near "$(layer s '"data"')" "10 21 1 3 31 63"
}

@test "more inputs, or levels that a sweep would miss, give predicted against the observed target" {
    rows x,t,y 6 'i, "1970-01-0" (i * i % 7), exp(i + i * i % 7)' >d
    for terms in 'x + days(t)' 'factor(x / 2)'; do
        prml-fit linear -q -f "log(y) ~ $terms" d | prml-plot - d -T gnuplot >s
        near "$(layer s '"data"')" "2 2 6 6 5 5 6 6 9 9 7 7"
    done
    prml-fit linear -q -f 'log(y) ~ log(x) + days(t)' d >m
    echo 0,1970-01-01,1 >>d
    warns 'not finite.*: 1$' prml-plot m d | drawn 'observed log(y)'
}

@test "groups and overlaid formulas each have their own curve" {
    rows x,g,y 12 'i, i % 2, (1 + i % 2) * log(i)' >d
    prml-fit linear -q -f 'y ~ log(x)' -g g d | prml-plot - d -T gnuplot >s
    layer s '"g = 0"' | holds 'off($2, log($1)) < 1e-9'
    layer s '"g = 1"' | holds 'off($2, 2 * log($1)) < 1e-9'
    rows x,y 6 'i, i * i' >d
    { prml-fit linear -q -f 'y ~ x' d; prml-fit linear -q -f 'y ~ I(x^2)' d; } >m
    prml-plot m d -T gnuplot >s
    layer s '"1: linear' | holds 'off($2, 7 * $1 - 28 / 3) < 1e-9'
    layer s '"2: linear' | holds 'off($2, $1 * $1) < 1e-9'
    prml-fit linear -q -f 'y ~ sin(x)' d >m
    warns 'range is a guess' prml-plot m --no-data | drawn x
}

# The classes have equal shares and spreads, and mean squared radii of 2.5 and 12.5. So they part at 7.5.
@test "a formula's boundary curves over the raw inputs, and its Gaussians are not drawn there" {
    rows u,v,r 16 'sqrt(q = 10 * (i > 8) + 1 + 3 * (i % 2)) * cos(i), sqrt(q) * sin(i), q' >d
    for fit in lda 'lda --method qda' 'lda --method least-squares' 'fit logistic --ridge 1'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -f 'I(r > 6) ~ I(u^2 + v^2)' d >m
        prml-plot m d -T gnuplot >s
        layer s '"boundary"' | holds 'off($1 * $1 + $2 * $2, 7.5) < 0.001'
        layer s '"0"' | holds '$1 * $1 + $2 * $2 < 4.1'
        layer s '"1"' | holds '$1 * $1 + $2 * $2 > 10.9'
        assert_equal "$(grep -c 'with lines' s)" 1
    done
}

# The classes' means of ln x are 1 and 5, with variance 1, so the log odds are 4 (ln x - 3).
@test "one input gives a formula's probabilities, and the end of its domain is no boundary" {
    rows x,y 4 'exp(2 * i - 2), i' >d
    prml-lda -f 'cut(y, c(0, 2, 4)) ~ log(x)' d >m
    for source in d --no-data; do
        prml-plot m $source -T gnuplot >s
        layer s '"boundary"' | holds 'off($1, exp(3)) < 0.01'
        layer s 'with lines' | holds '$1 > 0 && off($2, 1 / (1 + exp(4 * (log($1) - 3)))) < 1e-9'
    done
    prml-plot m d -T gnuplot >s
    near "$(layer s '"[(]2,4]"' | cut -d' ' -f1)" "$(calc 'exp(4)') $(calc 'exp(6)')"
    cut -d, -f1 d | prml-plot m -T gnuplot | cmp - s
    prml-lda -f 'cut(y, c(0, 2, 9)) ~ log(x)' d >>m
    refuses 1 'different targets' prml-plot m d
}

@test "a formula of plain columns keeps its ellipses and Fisher's plane" {
    for columns in Petal.Length,Petal.Width Sepal.Length,Sepal.Width,Petal.Length; do
        prml-lda -y Species -x $columns "$DATA/iris.csv" | prml-plot - "$DATA/iris.csv" -T gnuplot >plain
        prml-lda -f "Species ~ ${columns//,/+}" "$DATA/iris.csv" | prml-plot - "$DATA/iris.csv" -T gnuplot >s
        near "$(layer s 'with lines')" "$(layer plain 'with lines')"
        near "$(layer s '"setosa"')" "$(layer plain '"setosa"')"
    done
    prml-lda -f 'Species ~ log(Sepal.Length) + Sepal.Width + Petal.Length' "$DATA/iris.csv" |
        prml-plot - "$DATA/iris.csv" | drawn 'a plane through 3 variables' 'regions are a slice, points a projection'
}

@test "a classifier's factors are held at a level of its own group" {
    rows x,site,g,k 32 'i, "s" (i % 2 + 2 * (i > 16)), (i > 16), (i % 16 > 7)' >d
    prml-lda -f 'k ~ x + site' -g g d >m
    prml-plot m d | drawn 'g = 0, at site = s1' 'g = 1, at site = s3' boundary
    prml-plot m --no-data | drawn 'g = 0, at site = s0' 'g = 1, at site = s2' boundary
}

# Class a has site=s in one row of four, so that term has mean 1/4 and variance 3/16.
@test "a classifier without regions says why, and shows its terms" {
    csv site,x,k n,1,a n,1,a n,2,a s,3,a s,1,b s,3,b n,2,b s,3,b >d
    prml-lda --method qda -f 'k ~ site' d >m
    warns 'need a numeric input' prml-plot m d -T gnuplot >s
    near "$(layer s xerrorbars)" "0.25 0 $(calc '0.25 - sqrt(3) / 2') $(calc '0.25 + sqrt(3) / 2')"
    prml-fit logistic -q -f 'k ~ x + factor(x)' d >m
    warns 'is a factor too' prml-plot m d | drawn x=2
}

@test "a formula's names, texts and levels appear as typed, and nothing in them is run" {
    cat >d <<'END'
a_b^c @m,$(touch ran),y & z
1,`touch ran`,2
2,`touch ran`,3
4,`touch ran`,9
1,"it's ""q""",1
3,"it's ""q""",7
5,"it's ""q""",8
END
    prml-fit linear -f 'log(`y & z`) ~ sqrt(`a_b^c @m`) * `$(touch ran)`' --header d >m
    for source in d --no-data; do
        prml-plot m $source | drawn 'a_b^c @m' 'log(y &amp; z)' '$(touch ran) = `touch ran`' "\$(touch ran) = it's \"q\""
    done
    prml-fit linear -f '`y & z` ~ I(`$(touch ran)` == "`touch ran`")' --header d | prml-plot - --no-data |
        drawn '$(touch ran)=="`touch ran`"'
    prml-lda -f 'I(`y & z` > 2) ~ log(`a_b^c @m`) + `$(touch ran)`' --header d | prml-plot - d -T gnuplot | gnuplot |
        drawn 'at $(touch ran) = `touch ran`'
    [[ ! -e ran ]]
}
