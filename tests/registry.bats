# What every family must do. A new family adds its row to the table.
load helpers

# COMMAND FAMILY OPTIONS | a model to draw the data from | the parameters that a refit recovers | a proper prior
table() {
    cat <<'END'
prml-fit bernoulli | bernoulli:p=0.3,0.8 | p
prml-fit binomial --trials 20 | binomial:p=0.3,0.9:trials=20 | p trials
prml-fit categorical | categorical:p=0.2,0.3,0.5:names=a,b,c | p
prml-fit multinomial | multinomial:p=0.2,0.3,0.5:trials=7 | p trials
prml-fit poisson | poisson:rate=2.5,400 | rate
prml-fit negative-binomial | negative-binomial:mean=2.5,400:size=2,0.5 | mean size
prml-fit exponential | exponential:rate=2.5,0.01 | rate
prml-fit lognormal | lognormal:meanlog=1,-3:sdlog=0.5,2 | meanlog sdlog
prml-fit weibull | weibull:shape=3,0.5:scale=4,1 | shape scale
prml-fit von-mises --period 24 | von-mises:mean=23,5:concentration=1,300:period=24 | mean concentration period
prml-fit student | student:mean=1,2:scale=4,2,2,3:dof=3 | mean scale dof
prml-fit beta | beta:a=2,0.5:b=5,0.7 | a b
prml-fit gamma | gamma:shape=3,0.2:rate=4,1 | shape rate
prml-fit dirichlet | dirichlet:alpha=2,0.5,5 | alpha
prml-fit gaussian | gaussian:mean=1,2:covariance=4,2,2,3 | mean covariance
prml-fit gaussian --covariance diagonal | gaussian:mean=1,2:covariance=4,2,2,3 | mean covariance
prml-fit histogram --bins 3 --range 0,1 | beta:a=2:b=3 | bin_density
prml-fit kernel --bandwidth 0.1 | gaussian:mean=1:variance=4 | bandwidth
prml-fit knn -k 5 | gaussian:mean=1,2:covariance=4,2,2,3 | neighbours
prml-fit mixture -k 2 --restarts 2 | faithful.model | proportion mean
prml-fit mixture -k 2 --restarts 2 --of lognormal | latency.model | proportion meanlog
prml-fit linear -y x2 | gaussian:mean=1,2:covariance=4,2,2,3 | coefficient noise_covariance
prml-fit logistic -y stimulus -x neuron_a | neurons.model | coefficient
prml-fit glm --family poisson -y x2 | poisson:rate=2.5,40 | coefficient
prml-lda -y stimulus | neurons.model | prior mean covariance
prml-posterior bernoulli | bernoulli:p=0.3,0.8 | estimate | beta:a=2:b=3
prml-posterior binomial --trials 20 | binomial:p=0.3:trials=20 | estimate | beta:a=0.5:b=0.5
prml-posterior categorical | categorical:p=0.2,0.3,0.5:names=a,b,c | estimate | dirichlet:alpha=1,2,3:names=a,b,c
prml-posterior multinomial | multinomial:p=0.2,0.3,0.5:trials=7 | estimate | dirichlet:alpha=0.5
prml-posterior poisson | poisson:rate=2.5,400 | estimate | gamma:shape=2:rate=0.1
prml-posterior gaussian --known-covariance 4,2,2,3 | gaussian:mean=1,2:covariance=4,2,2,3 | estimate | gaussian:mean=0,0:covariance=9,1,1,9
prml-posterior gaussian --known-mean 1 | gaussian:mean=1:variance=4 | estimate | gamma:shape=2:rate=3
prml-posterior gaussian --known-mean 1 | gaussian:mean=1:variance=4 | estimate | inverse-gamma:shape=2:scale=3
prml-posterior gaussian --known-mean 1,2 | gaussian:mean=1,2:covariance=4,2,2,3 | estimate | wishart:dof=3:scale=1,0,0,1
prml-posterior gaussian | gaussian:mean=1:variance=4 | estimate | normal-gamma:mean=0:strength=1:shape=2:rate=3
prml-posterior gaussian | gaussian:mean=1,2:covariance=4,2,2,3 | estimate | normal-wishart:mean=0,0:strength=1:dof=3:scale=1,0,0,1
prml-posterior linear -y x2 --alpha 2 --beta 0.5 | gaussian:mean=1,2:covariance=4,2,2,3 | estimate
prml-posterior logistic -y stimulus -x neuron_a --alpha 2 | neurons.model | coefficient
END
}

# Families of several passes have no summary to merge; the files of their own tests take their steps over shards.
ONE_PASS='!(prml-* @(negative-binomial|weibull|student|knn|mixture|logistic|glm) *)'
# Those that predict a density.
DENSITY_POSTERIOR='prml-posterior !(@(linear|logistic) *)'

# redraw ROWS OPTION...: new data from whole.model. A regression draws its target for the rows of data.csv, repeated.
redraw() {
    local count=$1
    shift
    if [[ ${plain[1]} == knn ]]; then # it has no draws
        prml-sample -n "$count" "$@" "${origin// /}"
    elif [[ ${plain[1]} != @(linear|logistic|glm) ]]; then
        prml-sample -n "$count" ${prior:+--predictive} "$@" whole.model
    else
        sed 's/,[^,]*$//' data.csv | awk -v count="$count" 'NR == 1; { row[NR] = $0 } END { for (i = 0; i < count; i++) print row[2 + i % 200] }' |
            prml-sample --at - "$@" whole.model
    fi
}

# for_each_row CHECK [PATTERN]: runs it with the row in `plain`, `fit`, `recovered` and `prior`, and data.csv drawn.
for_each_row() {
    local command origin rows=0
    cp "$DATA/neurons.model" "$DATA/latency.model" .
    prml-fit mixture -k 2 "$DATA/faithful.csv" >faithful.model
    while IFS='|' read -r -u 5 command origin recovered prior; do
        # shellcheck disable=SC2053 # a pattern
        [[ $command == ${2:-*} ]] || continue
        echo "row: $command$prior"
        prior=${prior// /}
        read -ra plain <<<"$command"
        fit=("${plain[@]}" ${prior:+--prior "$prior"})
        prml-sample -n 200 --seed $((++rows)) "${origin// /}" >data.csv
        "${fit[@]}" data.csv >whole.model
        "$1"
    done 5< <(table)
    ((rows > 0))
}

@test "every family has a row" {
    has_every_family table
}

reads_back() {
    prml-merge whole.model >again.model
    grep -v '^shards,' again.model | cmp - whole.model
}

predicts() {
    "${fit[0]}" --predict whole.model --bare data.csv >predicted.csv
    [[ $(grep -Ecv '^$|nan|inf' predicted.csv) == 201 ]]
}

@test "a model reads back to the same bytes, and predicts" {
    for_each_row reads_back "$ONE_PASS"
    for_each_row predicts
}

refits() {
    redraw 40000 --seed 7 | "${fit[@]}" >refit.model
    local parameter
    for parameter in $recovered; do
        grep "^$parameter," whole.model >expected
        grep "^$parameter," refit.model >actual
        same_table expected actual 0.05
    done
}

@test "draws refit to their parameters" {
    for_each_row refits
}

keeps_model() {
    cp whole.model "row-$rows.model"
}

# The two typed families have no fit, and so no row.
@test "each marginal's cdf agrees with its density, its quantiles and its draws" {
    for_each_row keeps_model
    "$BUILD/tests/property/distributions" row-*.model inverse-gamma:shape=3,0.5:scale=2,1 wishart:dof=3:scale=4,2,2,3
}

runs_in_two() {
    head -n 61 data.csv | "${fit[@]}" >first.model
    sed 2,61d data.csv | "${plain[@]:0:2}" --prior first.model >second.model
    grep -Ev '^(n|log_evidence),' whole.model >expected
    grep -Ev '^(n|log_evidence),' second.model >actual
    same_model expected actual
    assert_equal "$(value second.model n)" 140
    near "$(calc "$(value first.model log_evidence) + $(value second.model log_evidence)")" "$(value whole.model log_evidence)" 1e-12
}

# A Laplace approximation is not exact, so laplace.bats has its two runs.
@test "a posterior in two runs equals that in one, and the log evidences add up" {
    for_each_row runs_in_two 'prml-posterior !(logistic *)'
}

predicts_evidence() {
    head -n 2 data.csv >one.csv
    "${plain[@]:0:2}" --prior whole.model one.csv >next.model
    near "$(prml-posterior --predict whole.model one.csv | column log_density)" "$(value next.model log_evidence)" 1e-11
}

@test "a posterior's predictive density is the evidence of one more row" {
    for_each_row predicts_evidence "$DENSITY_POSTERIOR"
}

keeps_prior() {
    grep -Ev '^(n|log_evidence|iterations),' whole.model >expected
    head -n 1 data.csv >header.csv
    local input
    for input in header.csv /dev/null; do
        "${plain[@]:0:2}" --prior whole.model "$input" >same.model
        assert_equal "$(value same.model n) $(value same.model log_evidence)" "0 0"
        grep -Ev '^(n|log_evidence|iterations),' same.model >actual
        same_model expected actual 1e-13
    done
}

@test "no rows give the prior back" {
    for_each_row keeps_prior 'prml-posterior *'
}

# A linear posterior keeps its past sums about centres that depend on which rows came first.
same_but_for_past() {
    same_model <(grep -v ^past_ "$1") <(grep -v ^past_ "$2")
}

weighs() {
    awk '{ print $0 "," (NR == 1 ? "weight" : NR % 4) }' data.csv | "${fit[@]}" -w weight >weighted.model
    awk '{ for (i = 0; i < (NR == 1 ? 1 : NR % 4); i++) print }' data.csv | "${fit[@]}" >copied.model
    same_but_for_past weighted.model copied.model
}

@test "weight k equals k copies" {
    for_each_row weighs
}

# Shard 0 has one row, 1 to 3 share the rest at random, 4 has a header alone, and 5 has nothing.
merges() {
    awk -v seed="$rows" 'BEGIN { srand(seed) }
        NR == 1 { for (i = 0; i < 5; i++) print >"shard" i; printf "" >"shard5"; next }
        { print >"shard" (NR == 2 ? 0 : 1 + int(3 * rand() ^ 2)) }' data.csv
    local i
    for i in 0 1 2 3 4 5; do
        "${fit[@]}" --partial "shard$i" >"part$i"
    done
    prml-merge part5 part0 part1 part2 part3 part4 >flat.model
    same_but_for_past whole.model flat.model
    "${fit[@]}" shard1 >solved1
    { prml-merge --partial part4 part5 && prml-merge --partial part3 part0 && prml-merge solved1 part2; } | prml-merge >tree.model
    same_but_for_past whole.model tree.model
    assert_equal "$(value tree.model shards)" 6
}

@test "shards merge to the model of one run, in any tree" {
    for_each_row merges "$ONE_PASS"
}

groups() {
    awk '{ print $0 "," (NR == 1 ? "key" : NR <= 101 ? "u" : "v") }' data.csv | "${fit[@]}" -g key >grouped.model
    head -n 101 data.csv | "${fit[@]}" >alone.model
    sed -n 's/,u$//p' grouped.model >actual
    grep -Ev '^(parameter|format|end),' alone.model >expected
    same_model expected actual
}

@test "a group's model is that of its rows alone" {
    for_each_row groups
}

ignores_threads() {
    redraw 30000 --seed 1 -j 3 >many.csv
    redraw 9000 --seed 1 -j 1 | cmp - <(head -n 9001 many.csv)
    "${fit[@]}" -j 3 many.csv >three.model
    "${fit[@]}" -j 1 < <(cat many.csv) | cmp - three.model
}

# bats test_tags=threads
@test "draws do not depend on -n or -j, nor fits on -j or a pipe" {
    for_each_row ignores_threads
}
