# prml-fit mixture --of. The maxima are from scipy.optimize on the mixture's likelihood.
load helpers

FAITHFUL=$DATA/faithful.csv
TIGHT=(--tolerance 1e-14)

@test "mixtures of each kind of family reach the maximum" {
    reaches() {
        near "$(figures_of m proportion | head -n 1) $(figures_of m "${@:3}")" "$1" 2e-5
        near "$(value m log_likelihood)" "$2"
    }
    prml-fit mixture -k 2 --of poisson "${TIGHT[@]}" -x waiting "$FAITHFUL" >m
    reaches '0.332695 54.155476 79.243828' -1055.54644094 rate
    prml-fit mixture -k 2 --of gamma "${TIGHT[@]}" -x waiting "$FAITHFUL" >m
    reaches '0.370922 79.705691 199.704316 1.449993 2.487341' -1033.05821248 shape rate
    prml-fit mixture -k 2 --of weibull "${TIGHT[@]}" -x waiting "$FAITHFUL" >m
    reaches '0.300661 11.934702 12.243626 55.324457 81.841205' -1040.2106268 shape scale
    prml-fit mixture -k 2 --of student --dof 5 "${TIGHT[@]}" -x waiting "$FAITHFUL" >m
    reaches '0.354217 54.284173 79.95067 27.751509 26.928998 5' -1037.82907415 mean scale parameters
    prml-fit mixture -k 2 --of lognormal "${TIGHT[@]}" "$DATA/latency.csv" >m
    reaches '0.854612 3.695914 5.255637 0.349716 0.865958' -23573.8006567 meanlog sdlog
    awk 'NR == 1; NR > 1 { printf "%.0f\n", $1 }' "$DATA/latency.csv" | prml-fit mixture -k 2 --of negative-binomial "${TIGHT[@]}" >m
    reaches '0.843817 42.479252 264.027991 11.300557 1.378133' -23659.2405181 mean size
}

# two_kinds TYPED TYPED: draws 300 rows from the first and 200 from the second.
two_kinds() {
    prml-sample -n 300 --seed 1 "$1"
    prml-sample -n 200 --seed 2 --no-header "$2"
}

# FAMILY OPTIONS | two distributions that are far apart
families() {
    cat <<'END'
bernoulli | bernoulli:p=.05,.1,.05,.1,.05,.1 | bernoulli:p=.9,.95,.9,.95,.9,.95
binomial --trials 20 | binomial:p=0.1:trials=20 | binomial:p=0.8:trials=20
multinomial | multinomial:p=.1,.2,.7:trials=30 | multinomial:p=.7,.2,.1:trials=30
poisson | poisson:rate=2 | poisson:rate=30
negative-binomial | negative-binomial:mean=2:size=3 | negative-binomial:mean=900:size=9
beta | beta:a=2:b=30 | beta:a=30:b=9
gamma | gamma:shape=3:rate=1 | gamma:shape=5:rate=0.001
exponential | exponential:rate=100 | exponential:rate=0.01
lognormal | lognormal:meanlog=0:sdlog=1 | lognormal:meanlog=9:sdlog=1
weibull | weibull:shape=2:scale=1 | weibull:shape=4:scale=90
von-mises --period 24 | von-mises:mean=2:concentration=9:period=24 | von-mises:mean=14:concentration=9:period=24
dirichlet | dirichlet:alpha=2,9,30 | dirichlet:alpha=30,9,2
student | student:mean=0,0:scale=1,0,0,1:dof=4 | student:mean=40,40:scale=1,0,0,1:dof=4
END
}

for_each_family() {
    local family first second
    while IFS='|' read -r -u 5 family first second; do
        echo "family: $family"
        read -ra fit <<<"prml-fit mixture --of $family"
        two_kinds "${first// /}" "${second// /}" >d.csv
        "${fit[@]}" -k 2 --restarts 2 "${TIGHT[@]}" d.csv >m
        "$1"
    done 5< <(families)
}

finds_both() {
    near "$(figures_of m format proportion converged)" '2 0.6 0.4 1' 0.02
    prml-fit --predict m d.csv >out
    near "$(column log_density out | awk '{ sum += $1 } END { printf "%.15g", sum }')" "$(value m log_likelihood)"
    near "$(column component out | awk '{ right += $1 == (NR <= 300 ? 1 : 2) } END { print right / NR }')" 1 0.02
    prml-fit "${fit[@]:3}" -q d.csv >single
    near "$(value m parameters)" $((2 * $(value single parameters) + 1))
    near "$("${fit[@]}" -q -k 1 "${TIGHT[@]}" d.csv | all /dev/stdin log_likelihood)" "$(value single log_likelihood)"
    prml-show m | has_line "^mixture model, of ${fit[3]}"
    prml-plot m d.csv -T gnuplot | has_line '^plot '
    "$BUILD/tests/property/distributions" --only m
}

@test "every parametric family finds two components, and predicts, draws and is shown" {
    for_each_family finds_both
}

steps() {
    "${fit[@]}" -k 2 --restarts 2 "${TIGHT[@]}" --memory 1K -j 3 d.csv | cmp - m
    "${fit[@]}" -q -k 2 --restarts 1 --max-iter 1 d.csv >stepped
    cp stepped start
    first_component() { grep -E '^[a-z]+,1,' | grep -Ev '^(proportion|option),'; }
    "${fit[@]}" -q --init start --fix 1 d.csv | first_component | cmp - <(first_component <start)
    steps_over_shards stepped d.csv prml-fit mixture --tolerance 1e-12
    near "$(figures_of stepped n proportion log_likelihood)" "$(figures_of m n proportion log_likelihood)" 1e-5
}

# The steps over shards take the family and its options from the model.
@test "every parametric family spools, holds a component, and takes steps over shards" {
    for_each_family steps
}

@test "-k A-B writes the BIC of each K, and keeps the lowest" {
    prml-fit mixture --of lognormal -k 1-3 --restarts 2 -q --max-iter 200 "${TIGHT[@]}" "$DATA/latency.csv" >m
    near "$(value m candidate_bic 1) $(value m candidate_bic 2) $(value m bic)" \
        "$(calc '2 * 25053.0539955 + 2 * log(5000)') $(calc '2 * 23573.8006567 + 5 * log(5000)') $(value m candidate_bic 2)" 1e-8
    assert_equal "$(grep -c ^candidate_bic m) $(grep -c ^proportion m)" '3 2'
    prml-show m | has_line 'by the number of components'
}

@test "columns of labels are latent classes, as binary ones are, with gaps too" {
    two_kinds bernoulli:p=.2,.1,.3,.1,.2 bernoulli:p=.8,.9,.7,.9,.6 |
        awk -F, -v OFS=, 'NR > 1 { $(NR % 5 + 1) = NR % 3 ? $(NR % 5 + 1) : "NA" } 1' >bits.csv
    sed '2,$s/0/yes please/g; 2,$s/1/no/g' bits.csv >words.csv
    options=(-k 2 --missing marginalize "${TIGHT[@]}")
    prml-fit mixture --of bernoulli "${options[@]}" bits.csv >bits
    prml-fit mixture --of categorical "${options[@]}" words.csv >words
    near "$(figures_of words n log_likelihood parameters proportion) $(value words p 2 no x3)" \
        "$(figures_of bits n log_likelihood parameters proportion) $(value bits p 2 x3)" 1e-6
    prml-fit --predict bits --missing marginalize --bare bits.csv >expected
    prml-fit --predict words --missing marginalize --bare words.csv >actual
    same_table expected actual 1e-5
    near "$(prml-sample -n 20000 --seed 1 --labels words | awk -F, '$6 == 2 { n++; no += $3 == "no" } END { print no / n }')" \
        "$(value words p 2 no x3)" 0.03
    prml-fit mixture --of categorical -q -k 2 --missing marginalize --max-iter 1 words.csv >stepped
    steps_over_shards stepped words.csv prml-fit mixture --missing marginalize
    near "$(value stepped log_likelihood)" "$(value words log_likelihood)" 1e-7
    csv x1,x2,x3,x4,x5 1,1,NA,1,1 | prml-fit --predict bits --impute >out
    near "$(column x3 out)" "$(calc "$(column p_1 out) * $(value bits p 1 x3) + $(column p_2 out) * $(value bits p 2 x3)")"
    refuses 2 'angles and labels' prml-fit --predict words --impute words.csv
}

@test "a label that the starts' sample lacks still gets its chance" {
    { two_kinds bernoulli:p=.1,.1,.1 bernoulli:p=.9,.9,.9 | awk 'NR == 1; NR > 1 { for (i = 0; i < 60; i++) print }' && seq 2 9 | sed 's/$/,0,0/'; } >d.csv
    prml-fit mixture --of categorical -k 2 --restarts 2 d.csv >m
    near "$(awk -F, '$1 == "proportion" { share[$2] = $5 } $1 == "p" && $3 > 1 { sum += share[$2] * $5 } END { printf "%.12g", sum * 30008 }' m)" 8 1e-6
}

@test "a hand-written mixture may share rows, and list its variables in any order" {
    csv parameter,component,row,column,value format,,,,2 family,mixture,,, of,binomial,,, trials,,,,2 \
        proportion,low,,,0.25 proportion,high,,,0.75 p,low,a,,0.1 p,low,b,,0.2 p,high,b,,1 p,high,a,,0.5 end,,,, >m
    csv a,b 0,2 | prml-fit --predict m --tail >out
    near "$(column log_density out) $(column tail_a out)" "$(calc 'log(0.25 * 0.81 * 0.04 + 0.75 * 0.25)') $(calc '0.25 * 0.19 + 0.75 * 0.75')"
    assert_equal "$(prml-sample -n 200 --seed 1 --labels m | grep high | cut -d, -f2 | sort -u)" 2
    sed /^p,high,a/d m >short
    refuses 1 'component high: .*variables' prml-show short
    sed s/^of,binomial/of,kernel/ m >other
    refuses 1 'cannot be of "kernel"' prml-show other
    refuses 1 'mixture of binomial components' prml-posterior --given a=1 m
}

@test "a component that collapses loses to the other starts, or is named" {
    csv x 1 1 1 1 5 6 7 8 9 >d.csv
    warns 'component 1 has collapsed' prml-fit mixture --of gamma -k 2 --restarts 1 d.csv >m
    assert_equal "$(prml-fit mixture --of lognormal -k 1-2 -q --restarts 1 d.csv | grep -c ^proportion)" 1
    warns 'K = 2 is passed over.*"x" is constant' prml-fit mixture --of lognormal -k 1-2 --restarts 1 d.csv >m
    csv x 2 2 2 >d.csv
    refuses 1 '"x" is constant' prml-fit mixture --of gamma -k 1 d.csv
}

@test "a family's own options and support hold in its mixture" {
    refuses 2 'parametric distribution' prml-fit mixture --of kernel -k 2 "$FAITHFUL"
    refuses 2 '--covariance does not apply to a mixture --of gamma' prml-fit mixture --of gamma --covariance tied -k 2 "$FAITHFUL"
    refuses 2 '--dof does not apply to a mixture --of gaussian' prml-fit mixture --dof 3 -k 2 "$FAITHFUL"
    refuses 2 'needs --trials' prml-fit mixture --of binomial -k 2 "$FAITHFUL"
    refuses 1 'faithful.csv:2: .*not a count' prml-fit mixture --of poisson -k 2 "$FAITHFUL"
    refuses 1 'no mixture of gamma' prml-fit mixture --of gamma --init "$DATA/latency.model" "$DATA/latency.csv"
    prml-fit mixture --of gaussian -k 2 "$FAITHFUL" | cmp - <(prml-fit mixture -k 2 "$FAITHFUL")
    two_kinds poisson:rate=4 poisson:rate=60 | awk '{ print $0 "," (NR == 1 ? "t" : 2) }' >d.csv
    near "$(prml-fit mixture --of poisson --exposure t -k 2 d.csv | all /dev/stdin rate | awk '{ printf "%.15g\n", 2 * $1 }')" \
        "$(prml-fit mixture --of poisson -x x -k 2 d.csv | all /dev/stdin rate)" 1e-6
}

@test "a column that one component lacks is named, and its other columns are fitted" {
    csv a,b 1,2 2,1 3,5 4,3 5,4 3001, 3002, 3003, 3004, 3005, >d.csv
    for fit in 'gaussian mean' 'poisson rate' 'negative-binomial mean'; do
        warns 'component 2 has no cell of column "b"' \
            prml-fit mixture --of "${fit% *}" -k 1-2 --missing marginalize d.csv >m
        near "$(value m "${fit#* }" 1 a) $(value m "${fit#* }" 2 a)" '3 3003'
    done
}

@test "--init takes the components' family from a hand-written mixture" {
    prml-fit mixture --init "$DATA/latency.model" "${TIGHT[@]}" "$DATA/latency.csv" >m
    near "$(value m log_likelihood)" -23573.8006567
    prml-fit mixture --of student --dof 5 -k 2 -x waiting "$FAITHFUL" >m
    refuses 1 'no mixture of gamma' prml-fit mixture --of gamma --init m "$FAITHFUL"
}

@test "a value of density 0 has its tails, and no component" {
    assert_equal "$(csv ms 0 | prml-fit --predict "$DATA/latency.model" --tail | tail -n 1)" 0,,,,-inf,0,1
}
