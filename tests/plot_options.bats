# shellcheck disable=SC2016 # awk's fields and hostile labels stand in single quotes
load helpers
load plot

# One of each picture: what its axes refuse, and the arguments that draw it.
pictures() {
    cp "$DATA"/{iris,neurons,faithful}.csv .
    prml-lda -y stimulus neurons.csv >two
    prml-lda -y stimulus -x 1 neurons.csv >one
    prml-lda -y Species iris.csv >four
    prml-fit linear -y waiting --ridge cv -q faithful.csv >line
    prml-fit linear -y 1 -x 2,3 iris.csv >flat
    prml-fit gaussian faithful.csv >cloud
    prml-fit poisson -x waiting faithful.csv >counts
    prml-fit categorical -x Species iris.csv >shares
    prml-posterior gaussian -x waiting faithful.csv >belief
    prml-posterior linear -y waiting faithful.csv >weights
    prml-lda --predict two neurons.csv | prml-score -y stimulus --roc >scores
    prml-fit --predict flat iris.csv | prml-score -y 1 -g Petal.Width >keyed
    cat <<'END'
- two neurons.csv
- one neurons.csv
log four iris.csv
- line faithful.csv
- flat iris.csv
y flat --no-data
- cloud faithful.csv
- counts faithful.csv
- gamma:shape=2:rate=1 --no-data
x shares iris.csv
- belief
xy scores
- line faithful.csv --kind residuals
- line faithful.csv --kind qq
- cloud faithful.csv --kind qq
- weights faithful.csv --kind curves
- belief --kind joint
xy dirichlet:alpha=2,3,4 --kind joint
- scores --kind roc
- keyed --kind by-group
END
}

@test "every picture follows the options of its axes, or refuses them" {
    pictures >list
    while read -r refused rest; do
        read -ra words <<<"$rest"
        prml-plot "${words[@]}" --title Top --xlabel Across --ylabel Up --size 640,333 | drawn Top Across Up
        grep -q 'width="640" height="333"' picture.svg
        for axis in x y; do
            if [[ $refused == *$axis* ]]; then
                refuses 2 'range does not apply' prml-plot "${words[@]}" "--${axis}range" 0.5,64
            else
                prml-plot "${words[@]}" "--${axis}range" 0.5,64 -T gnuplot >s
                near "$(span s $axis)" "0.5 64"
            fi
            if [[ $refused == @(*$axis*|log) ]]; then
                refuses 2 'log.* does not apply' prml-plot "${words[@]}" --log $axis
            else
                prml-plot -q "${words[@]}" --log $axis -T gnuplot >s
                grep -qx "set logscale $axis" s
                LC_ALL=C.UTF-8 gnuplot s 2>complaints | drawn
                assert_equal "$rest: $(cat complaints)" "$rest: "
            fi
        done
    done <list
}

@test "curves are computed over the range that is shown, and evenly on a logarithmic axis" {
    rows x,y 5 'i, 1 + 2 * i' >d
    prml-fit linear -q -y y d >m
    prml-plot m d --xrange -10,50 -T gnuplot >s
    near "$(layer s '"predicted"' | ends)" "-10 50"
    layer s '"predicted"' | holds 'off($2, 1 + 2 * $1) < 1e-9'
    prml-plot m d --xrange 0.01,100 --log x -T gnuplot >s
    layer s '"predicted"' | holds 'off(log($1) / log(10), 4 * (NR - 1) / 239 - 2) < 1e-9'
    prml-plot gaussian:mean=0:variance=1 --no-data --xrange 5,6 -T gnuplot >s
    near "$(layer s '"gaussian"' | ends)" "5 6"
    relatively_near "$(span s y | cut -d' ' -f2)" "$(calc '1.06 * exp(-12.5) / sqrt(2 * pi)')"
}

# The model's w = Σ⁻¹(μ_hot - μ_cold) is (196, -210) / 364, and the boundary passes through (25, 21).
@test "boundaries are found over the ranges that are shown" {
    for log in '' '--log xy'; do
        # shellcheck disable=SC2086 # it is no word or two
        prml-plot "$DATA/neurons.model" --no-data --xrange 100,200 --yrange 1,400 $log -T gnuplot >s
        layer s '"boundary"' | holds 'off($2, 21 + 196 / 210 * ($1 - 25)) < 0.01'
        near "$(layer s '"boundary"' | sort -g | ends)" "100 200" 1e-4
    done
}

@test "--priors moves the boundary by the log odds" {
    prml-plot "$DATA/neurons.model" --no-data --priors hot=9,cold=1 -T gnuplot >s
    layer s '"boundary, at --priors hot=9,cold=1"' | holds 'off(196 * ($1 - 25) + 364 * log(9), 210 * ($2 - 21)) < 0.1'
    refuses 1 'classes are' prml-plot "$DATA/neurons.model" --no-data --priors hot=1,warm=1
    refuses 2 'priors does not apply' prml-plot gaussian:mean=0:variance=1 --no-data --priors uniform
    refuses 2 'priors does not apply' prml-plot dirichlet:alpha=1,2,3 --kind joint --priors uniform
    prml-lda -y stimulus --method least-squares "$DATA/neurons.csv" >m
    refuses 2 'priors' prml-plot m --no-data --priors uniform
}

# Class b lies 4 deviations from a, so its odds are even at ln(9) / 4 before the midpoint.
@test "--priors moves the boundary in Fisher's plane too" {
    rows u,v,w,k 12 '4 * (i > 6) + sqrt(3) * ((i % 6 == 0) - (i % 6 == 1)), (i % 6 == 2) - (i % 6 == 3),
        (i % 6 == 4) - (i % 6 == 5), (i > 6 ? "b" : "a")' >d
    prml-lda -y k d | prml-plot - d --priors a=1,b=9 -T gnuplot >s
    towards_b=$(layer s '"b"' | awk '{ sum += $1 } END { print sum / NR / 2 }')
    layer s '"boundary' | holds "off(\$1 * $towards_b, -log(9) / 4) < 1e-4"
}

@test "a density on a logarithmic axis is per decade, unless both are logarithmic" {
    prml-plot exponential:rate=1 --no-data --log x -T gnuplot >s
    layer s '"exponential"' | holds 'off($2, log(10) * $1 * exp(-$1)) < 1e-9'
    prml-plot exponential:rate=1 --no-data --log xy -T gnuplot >s
    layer s '"exponential"' | holds 'off($2, exp(-$1)) < 1e-9'
}

@test "what a logarithmic axis cannot show is counted, or refused" {
    csv x,y -1,1 0,3 1,2 2,5 >d
    prml-fit linear -y y d >m
    warns 'at or below 0.*: 2$' prml-plot m d --log x -T gnuplot >s
    assert_equal "$(layer s '"data"' | xargs)" "1 2 2 5"
    refuses 1 'nothing lies above 0' prml-plot gaussian:mean=-100:variance=1 --no-data --log x
    refuses 2 'must lie above 0' prml-plot m d --log y --yrange 0,1
}

@test "bad ranges and sizes are refused, and an --interval without a band draws a warning" {
    refuses 2 'LO below HI' prml-plot beta:a=2:b=2 --no-data --xrange 1,0
    refuses 2 'too wide or too narrow' prml-plot beta:a=2:b=2 --no-data --yrange -1e308,1e308
    for size in 500 500,400,3 500.5,400 10,10 1e9,500; do
        refuses 2 'size takes W,H' prml-plot beta:a=2:b=2 --no-data --size $size
    done
    prml-fit linear -y 1 -x 2,3 "$DATA/iris.csv" >m
    warns 'interval has no effect' prml-plot m --no-data --interval 0.5 | drawn
}

@test "--size is in pixels, points or characters" {
    prml-plot beta:a=2:b=2 --no-data --size 513,258 -o p.png
    assert_equal "$(od -An -tu1 -j16 -N8 p.png | xargs)" "0 0 2 1 0 0 1 2"
    prml-plot beta:a=2:b=2 --no-data --size 432,288 -o p.pdf
    assert_equal "$(head -c 5 p.pdf)" %PDF-
    grep -aEq 'MediaBox \[ 0 0 432 288 \]' p.pdf
    prml-plot beta:a=2:b=2 --no-data --size 150,20 -T text >t
    awk '{ if (length > most) most = length } END { exit !(most > 140 && most <= 150 && NR <= 20) }' t
}

hostile() {
    text='`touch ran` "q" '\''$x @m a_b^{c} <i>&amp; \n 100%d'
    prml-plot "$DATA/neurons.model" --no-data --title "T$text" --xlabel "X$text" --ylabel $'a\n!touch ran' "$@"
    [[ ! -e ran ]]
}

@test "titles and labels appear as typed, and nothing in them is run" {
    in_svg='`touch ran` "q" '\''$x @m a_b^{c} &lt;i>&amp;amp; \n 100%d'
    hostile | drawn "T$in_svg" "X$in_svg" 'a\x0a!touch ran'
    hostile -T gnuplot | gnuplot | drawn "T$in_svg" "X$in_svg"
    hostile -T text >t
    grep -qF "T$text" t
    prml-plot 'dirichlet:alpha=2,2,2:names=`touch ran`,@m,a_{b}' --kind joint | drawn '`touch ran`' @m 'a_{b}'
    [[ ! -e ran ]]
}

@test "titles and labels appear as typed in a PDF" {
    command -v pdftotext >/dev/null || skip "no pdftotext"
    hostile -T pdf >p.pdf
    pdftotext p.pdf t
    grep -qF "T$text" t
    grep -qF "X$text" t
}

@test "GNUTERM does not reach gnuplot" {
    prml-plot beta:a=2:b=2 --no-data >expected
    for terminal in qt 'no such thing'; do
        GNUTERM=$terminal prml-plot beta:a=2:b=2 --no-data | cmp - expected
    done
}
