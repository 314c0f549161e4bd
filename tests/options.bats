# An option acts, is refused, or draws a warning that names it. A new option adds a row to `samples`, and a new
# family adds one to `families`.
load helpers

# A value for each option that takes one. It differs from the default, and it can matter in data.csv.
samples() {
    cat <<'END'
alpha 3
at part.csv
bandwidth 0.7
basis polynomial:2
beta 5
bins 3
boundaries other-lda.model
bridge 3
cluster key
columns b,count
components 3
confidence 0.5
covariance spherical
cv 4
digits 2
dof 7
epochs 3
errors hc3
every 25
exclude b
exposure weight
factor count
family negative-binomial
fix 1
formula c~log(count)
given a=1
group key
init base.model
interval 0.5
joint line.model
known-covariance 2,0,0,3
known-mean 1,1
lasso 3
link probit
marginal a
loss loss.csv
max-iter 1
memory 1K
method qda
model other-curve.model
neighbours 4
of student
output-delimiter ;
period 7
permute 3
power 1.5
precision-weights weight
predict base.model
prefix new_
prior base.model
priors x=0.8,y=0.1,z=0.1
project other-lda.model
quantiles 0.3
range -5,5
reject 0.8
restarts 1
ridge 3
rows 4
seed 5
shards 2
shrink 0.5
smooth 4
step 0.001
strength 4
success 0
table summary
target q
threshold 1=0.01
tolerance 0.5
trials 30
weights weight
width 3
END
}

# The options that are not meant to change a result, or that cannot on a clean file.
exempt() {
    cat <<'END'
help version              do no work
threads                   results never depend on it
quiet progress            concern standard error alone
output                    says where the result goes
delimiter header no-header names skip decimal-comma na missing   describe the file; reading.bats has files that need them
skip-below skip-footer no-comments literal bad-rows              likewise, in margins.bats and cells.bats
output-na                 stands for empty cells, which cells.bats has
END
}

# exempt_in OPTION COMMAND: the options that are exempt in some commands only.
exempt_in() {
    case $1 in
    # It promises that a run can be repeated, which a run that draws nothing keeps as well.
    seed) [[ $2 != @(prml-sample *|*--cv 3*|*--ridge cv*|*-k 4*) ]] ;;
    # Stored rows give the same result in memory and in a file.
    memory) [[ $2 == @(*classified.csv|* mixture *|* @(negative-binomial|weibull|student|histogram|kernel|knn|logistic|glm) *|*marginalize*|*perceptron*|*gaussian:3*|*--epochs*|*--lms*--cv*|*--lms*--ridge*|*--errors*|*\|*+*) ]] ;;
    # One component is fitted in one step, so no limit is reached.
    max-iter) [[ $2 == *'-k 1' ]] ;;
    # Labels and small counts have no digits to lose.
    digits) [[ $2 == prml-sample*@(bernoulli|binomial|categorical|multinomial|poisson|logistic|glm)* ]] ;;
    # It says what the labels are, and text is taken so already.
    classes) [[ $2 == *classified.csv ]] ;;
    # A small model has nothing to cut short.
    all) [[ $2 == 'prml-show gaussian.model' ]] ;;
    *) false ;;
    esac
}

# Each is tried as it stands and in each mode that it has: with --partial, with --cv, from its own model as --init
# or --prior, and through that model's predictions and draws.
families() {
    cat <<'END'
prml-fit bernoulli -x bit
prml-fit binomial -x count --trials 20
prml-fit categorical -x class
prml-fit multinomial -x count,weight
prml-fit poisson -x count
prml-fit negative-binomial -x wide
prml-fit exponential -x p
prml-fit lognormal -x p
prml-fit weibull -x p
prml-fit von-mises -x a
prml-fit student -x wide
prml-fit beta -x p
prml-fit gamma -x p
prml-fit dirichlet -x p,q
prml-fit gaussian -x a,b
prml-fit histogram -x a
prml-fit kernel -x a
prml-fit knn -x a,b
prml-fit mixture -x a,b -k 2
prml-fit linear -y c -x a,b
prml-fit logistic -y class -x a,b
prml-fit glm --family poisson -y count -x a,b
prml-lda -y class -x a,b
prml-posterior bernoulli -x bit
prml-posterior binomial -x count --trials 20
prml-posterior categorical -x class
prml-posterior multinomial -x count,weight
prml-posterior poisson -x count
prml-posterior gaussian -x a,b
prml-posterior linear -y c -x a,b
prml-posterior logistic -y class -x a,b
END
}

# Commands without families, and options that bear on others.
others() {
    cat <<'END'
prml-fit gaussian -X class,site,p
prml-fit gaussian -x a,b --step 0.1
prml-fit gaussian -x a,b --online
prml-fit linear -y c -x a,b --online
prml-posterior poisson -x count --online --step 0.1
prml-lda -y class -x a,b --online
prml-fit mixture -x wide,a -k 4 --of student --dof 4
prml-fit mixture -x a,b -k 1
prml-fit mixture -x a,b -k 4
prml-fit mixture -x a,b --init mixture.model --partial
prml-fit linear -f c~a+b
prml-fit linear -f c~a|class
prml-fit linear -f c~a|weight+p
prml-fit linear -y c -x a,b --errors hc1
prml-fit linear -y c -x class
prml-fit linear -y c -x a,b -X p
prml-fit linear -y c -x a,b --basis gaussian:3
prml-fit linear -y c -x a --basis fourier:2 --period 5
prml-fit linear -y c -x a,b --ridge 0
prml-fit linear -y c -x a,b --ridge 2
prml-fit linear -y c -x a,b --ridge cv
prml-fit linear -y c -x a,b --lasso 0
prml-fit linear -y c -x a,b --bridge 2 --power 3
prml-fit linear -y c -x a,b --lms
prml-fit linear -y c -x a,b --lms --init line.model
prml-fit linear -y c -x a,b --lms --cv 3
prml-fit logistic -y class -x a,b --ridge 0
prml-fit logistic -y class -x a,b --ridge 2
prml-fit logistic -y bit -x a,b --lasso 1
prml-fit glm --family binomial --trials 20 -y count -x a,b
prml-fit --predict penalised.model
prml-lda -y class -x a,b --method qda
prml-lda -y class -x a,b --method least-squares
prml-lda -y class -x a,b --covariance diagonal
prml-lda -y class -x a,b --shrink 1
prml-lda -f class~a*b
prml-lda -y bit -x a,b --cv 3
prml-lda -y class -x a,b --cv loo
prml-lda -y class -x a,site --method naive
prml-lda -y class -x site --method naive
prml-lda -y class --method knn -x a,b
prml-lda -y class -x a,b --method perceptron
prml-lda -y class -x count --of poisson
prml-lda -y class --of weibull -x p
prml-lda -y class --of kernel -x a
prml-lda -y class -x a,b --of mixture -k 4
prml-lda --predict bayes.model
prml-lda --predict neighbours.model
prml-lda --project lda.model
prml-lda --boundaries lda.model
prml-posterior poisson -x count --prior gamma:shape=2:rate=1
prml-posterior poisson -x count --prior poisson.model --strength 2
prml-posterior gaussian -x a,b --known-mean 0,0
prml-posterior gaussian -x a,b --known-covariance 1,0,0,1
prml-posterior linear -y c -x a,b --alpha 1 --beta 1
prml-posterior --joint line.model gaussian.model
prml-posterior --given p=0.5 gaussian.model
prml-posterior --quantiles 0.9 rates.model
prml-posterior --best rates.model
prml-terms ~log(count)
prml-terms ~. --bare --prefix =
prml-terms --model curve.model
prml-score -y c predicted.csv
prml-score -y class classified.csv
prml-merge gaussian.model
prml-show gaussian.model
prml-show many.model
prml-show --table coefficients keyed.model
prml-compare -q =line.model
END
}

make_data() {
    prml-sample -n 60 --seed 1 --no-header gaussian:mean=0,0,0:variance=1,4,1 | awk -F, -v OFS=, '
        BEGIN { print "a,b,c,bit,count,p,q,class,weight,key,site,wide" }
        { k = NR % 3; p = (NR % 17 + 1) / 20
          print $1 + k, $2 + $1 * k, $1 + $2 + $3, (NR % 11 < 4), NR % 4 + 1, p, 1 - p, substr("xyz", k + 1, 1),
              NR % 7 + 1, (NR > 30), "=" NR % 2, int(exp(2 + $3)) }' >data.csv
    head -n 41 data.csv >part.csv
    csv truth,x,y x,0,1 y,1,0 z,2,1 0,0,1 1,1,0 >loss.csv
    sed '5s/^[^,]*//' data.csv >gaps.csv
}

# outcome COMMAND...: sets `result` to its output, `said` to its diagnostics, and `status`. If `base` writes a shard,
# the result is what that merges to.
outcome() {
    local input=data.csv
    [[ $* != *--impute* ]] || input=gaps.csv
    "$@" <"$input" >out 2>err
    status=$?
    if [[ $status == 0 && $base == *--partial* ]]; then
        prml-merge out -o out 2>>err
        status=$?
    fi
    IFS= read -r -d '' result <out
    IFS= read -r -d '' said <err
    ((status == 0))
}

# These rows only record an option, and do not show that it acted.
RECORDS='^(prior_|first_|init_)?(option|variable|term_(basis|interactions|unit)),'

# Whether `result` differs from `plain` in any other row. It starts no process, since it runs so often.
differs() {
    local -a ours theirs
    local i=0 j=0
    mapfile -t ours <<<"$result"
    mapfile -t theirs <<<"$plain"
    while ((i < ${#ours[@]} || j < ${#theirs[@]})); do
        if [[ ${ours[i]} == "${theirs[j]}" ]]; then
            ((i++, j++))
        elif [[ ${ours[i]} =~ $RECORDS ]]; then
            ((i++))
        elif [[ ${theirs[j]} =~ $RECORDS ]]; then
            ((j++))
        else
            return 0
        fi
    done
    return 1
}

# list_options COMMAND...: the name of each option in its --help, and whether it takes a value.
list_options() {
    "$@" --help | sed -En 's/^  (-.,|   ) --([a-z-]+)( [^ ]|).*/\2:\3/p'
}

# try HELP COMMAND...: runs it with each option of HELP in turn, and writes a verdict for each. It fails if the
# command alone does.
try() {
    local help=$1 base="${*:2}" mode="$2 $3" name takes_value plain result said status
    shift
    [[ $help == prml-@(fit|posterior)\ [a-z]* ]] || help=$1
    outcome "$@" || return
    plain=$result
    [[ -v listed[$help] ]] || listed[$help]=$(read -ra words <<<"$help" && list_options "${words[@]}")
    while IFS=: read -r name takes_value; do
        [[ $always_exempt != *" $name "* && ! ${foreign[$mode:$name]} ]] || continue
        [[ "$base " != *" --$name ${takes_value:+${sample[$name]} }"* ]] || continue
        if [[ $takes_value && ! -v sample[$name] ]]; then
            echo "unsampled $name"
        elif ! outcome "$@" "--$name${takes_value:+=${sample[$name]}}"; then
            [[ $status == [12] && $said ]] && echo "refused $name" || echo "crashed $name $base"
            # That refusal comes before the model is read, so it need not be asked for again.
            [[ $said != *'does not apply to --predict'* ]] || foreign[$mode:$name]=1
        elif [[ $said =~ warning:\ [^$'\n']*--${name}[\ :\)][^$'\n']*no\ effect ]]; then
            differs && echo "belied $name $base" || echo "warned $name"
        elif differs; then
            echo "acted $name"
        elif ! exempt_in "$name" "$base"; then
            echo "idle $name $base"
        fi
    done <<<"${listed[$help]}"
}

try_family() {
    local help="$1 $2" model=./${1#prml-}-$2.model
    "$@" -q part.csv >base.model
    # The keys give every draw a second column, of text that looks like a formula.
    "$@" -q -g site data.csv >"$model"
    try "$help" "$@" || echo "broken $*"
    try "$help" "$@" --partial
    try "$1" "$@" --cv 3
    try "$help" "$@" --init base.model
    try "$help" "$@" --prior base.model
    try "$1" "$1" --predict "$model" || echo "broken $* --predict"
    try prml-sample prml-sample "$model" --seed 1 --rows 9
    try prml-sample prml-sample "$model" --seed 1 --rows 9 --predictive
    try prml-sample prml-sample "$model" --seed 1 --at data.csv --prefix drawn_
}

# Some thousands of runs, so it goes without the traps by which Bats follows a test.
sweep() (
    trap - DEBUG ERR
    set +eET -f
    local -A sample listed foreign
    local name value always_exempt command
    while read -r name value; do
        sample[$name]=$value
    done < <(samples)
    always_exempt=" $(exempt | sed 's/   .*//' | tr '\n' ' ')"
    while read -ra command; do
        try_family "${command[@]}"
    done < <(families)
    prml-fit linear -y c -x a,b part.csv >base.model
    while read -ra command; do
        try "${command[*]:0:2}" "${command[@]}" || echo "broken ${command[*]}"
    done < <(others)

    # No command runs both with this flag and without it.
    prml-posterior --best rates.model | grep -q ^site,p_best && echo "acted best"
    try prml-sample prml-sample gaussian.model --spreadsheet --seed 1 || echo "broken prml-sample"
)

@test "every family has a row" {
    has_every_family families
}

@test "in every family and mode, each option acts, is refused or draws a warning" {
    make_data
    prml-fit gaussian -x a,b,p data.csv >gaussian.model
    prml-fit poisson -x count data.csv >poisson.model
    prml-fit mixture -x a,b -k 2 part.csv | prml-fit mixture --init - --partial data.csv | prml-merge -q >mixture.model
    prml-fit linear -f 'c ~ poly(a, 2)' data.csv >curve.model
    prml-fit linear -f 'c ~ poly(a, 3)' data.csv >other-curve.model
    prml-fit linear -y c -x a,b data.csv >line.model
    prml-fit linear -y c -x a,b --lasso 1 data.csv >penalised.model
    prml-fit poisson -x count -g p data.csv >many.model
    prml-fit linear -y c -x a,b -g site data.csv >keyed.model
    prml-posterior poisson -x count -g site data.csv >rates.model
    cp line.model ./=line.model
    prml-lda -y class -x a,b -g site data.csv >lda.model
    prml-lda -y class -x a,b data.csv >other-lda.model
    prml-lda -y class -x a,b --of gaussian data.csv >bayes.model
    prml-lda -y class -x a,b --method knn data.csv >neighbours.model
    prml-fit --predict line.model data.csv | prml-fit --predict penalised.model --prefix new_ >predicted.csv
    prml-lda --predict other-lda.model data.csv | prml-lda --predict lda.model --prefix new_ >classified.csv
    sweep | sort -u >verdicts
    run grep -Ev '^(acted|refused|warned) ' verdicts
    assert_output ''
    # An option that is refused everywhere has not been tried. Only these two never change a result.
    run comm -23 <(awk '{ print $2 }' verdicts | sort -u) <(awk '$1 == "acted" { print $2 }' verdicts)
    assert_output $'memory\nshards'
}

line() { prml-fit linear -y c "$@" data.csv; }

# same_estimates A B: but for the rows that record the options, they are the same to the last digit.
same_estimates() {
    assert_equal "$(grep -Ev "$RECORDS" "$1")" "$(grep -Ev "$RECORDS" "$2")"
}

@test "--basis with only factors warns" {
    make_data
    line -x class >plain
    warns 'basis has no effect with no numeric variable' line -x class --basis polynomial:3 >model
    same_estimates model plain
}

@test "a repeated --basis warns, and the last is used" {
    make_data
    line -x a --basis polynomial:2 >expected
    warns 'basis is given more than once' line -x a --basis gaussian:3 --basis polynomial:2 | cmp - expected
}

@test "--standardize without a penalty warns, as it does with a penalty of 0" {
    make_data
    line -x a,b >plain
    warns 'standardize has no effect without --ridge' line -x a,b --standardize >model
    same_estimates model plain
    warns 'standardize has no effect with a penalty of 0' line -x a,b --standardize --ridge 0 >model
    warns 'power has no effect with --bridge 0' line -x a,b --bridge 0 --power 3 >model
    line -x a,b --standardize --ridge 0 --lasso 1 >model 2>err
    assert [ ! -s err ]
}

@test "--memory on a fit of one pass warns" {
    make_data
    line -x a,b >plain
    warns 'memory has no effect with a fit of one pass' line -x a,b --memory 1K | cmp - plain
    line -x a,b --memory 1K --basis gaussian:3 >model 2>err
    assert [ ! -s err ]
}

# overruled PATTERN OPTION...: with --init they warn, and the model neither follows nor records them.
overruled() {
    make_data
    prml-fit logistic -y class -x a,b part.csv >start.model
    prml-fit logistic -y class --init start.model data.csv >expected
    warns "$1" prml-fit logistic -y class --init start.model "${@:2}" data.csv | cmp - expected
}

@test "--basis with a logistic --init warns, and is not recorded" {
    overruled '--basis has no effect with --init' --basis polynomial:2
}

@test "--interactions with a logistic --init warns, and is not recorded" {
    overruled '--interactions has no effect with --init' --interactions
}

@test "--no-intercept with a logistic --init warns, and is not recorded" {
    overruled '--no-intercept has no effect with --init' --no-intercept
}

@test "an extra -x with a logistic --init warns, and is not recorded" {
    overruled '-x \(--columns\): naming "p" has no effect with --init' -x a,b,p
}

@test "-X and --factor warn of columns that they cannot act on" {
    make_data
    line -x a,b >plain
    warns 'exclude\) has no effect, since -x lists none' line -x a,b -X p | cmp - plain
    warns 'exclude\) has no effect, since its columns have other roles' line -X c >model
    warns 'factor has no effect on "count", which -X names' line -x a,b,count -X count --factor count | cmp - plain
    warns 'factor has no effect on "weight", which -w names' line -w weight --factor weight >model
    line -x 1-2,6 -X p,q 2>err | cmp - plain
    assert [ ! -s err ]
}

@test "a mixture warns of the options that its start leaves nothing to do" {
    make_data
    mix() { prml-fit mixture -x a,b "$@" data.csv; }
    mix -k 2 >start.model
    warns 'restarts has no effect with --init' mix --init start.model --restarts 1 >model
    warns 'max-iter has no effect with --partial' mix --init start.model --partial --max-iter 1 >model
    mix -k 1-2 --covariance tied --restarts 2 --tolerance 1e-3 >model 2>err
    assert [ ! -s err ]
}

@test "--seed and -j draw no warning where they change nothing" {
    make_data
    line -x a,b >plain
    line -x a,b --seed 7 -j 3 2>err | cmp - plain
    assert [ ! -s err ]
}

@test "a penalty warns if there is only the intercept, unless it reaches that" {
    csv y 1 2 6 >d
    for penalty in ridge lasso; do
        warns "--$penalty has no effect" prml-fit linear -f 'y ~ 1' --$penalty 3 d >m
        near "$(all m coefficient)" 3
    done
    prml-fit linear -f 'y ~ 1' --ridge 3 --penalize-intercept d >m 2>err
    assert [ ! -s err ]
    near "$(all m coefficient)" 1.5
}

@test "each use of a discriminant warns of an edited coefficient" {
    make_data
    prml-lda -y class -x a,b data.csv >model
    awk -F, -v OFS=, '$1 == "coefficient" && $3 == "a" { $5 += 1 } 1' model >edited
    local use words
    for use in 'prml-lda data.csv --predict' 'prml-lda data.csv --project' 'prml-lda --boundaries' 'prml-sample --seed 1'; do
        read -ra words <<<"$use"
        "${words[@]}" model >expected 2>err
        assert [ ! -s err ]
        warns '"coefficient" rows disagree' "${words[@]}" edited | cmp - expected
    done
    warns '"coefficient" rows disagree' prml-show edited >out
    warns '"coefficient" rows disagree' prml-plot -T gnuplot edited data.csv >out
}

@test "--joint takes a formula of plain variables, and refuses any other" {
    make_data
    # Variables without names are matched to terms in order, whatever the terms are.
    local prior=gaussian:mean=1,2:variance=1,1
    line -x a,p | prml-posterior --joint - "$prior" >expected
    prml-fit linear -f 'c ~ a + p' data.csv | prml-posterior --joint - "$prior" >actual
    same_model actual expected
    joint() { prml-fit linear -f "$1" data.csv | prml-posterior --joint - "$prior"; }
    refuses 1 'formula has an offset' joint 'c ~ a + p + offset(b)'
    refuses 1 'formula has a transformed target' joint 'log(count) ~ a + p'
    for terms in 'a + log(p)' 'a + a:p' 'poly(a, 2)' 'ns(a, 2)' 'a + I(p^2)' 'cut(a, c(-9, 0, 1, 9))'; do
        refuses 1 'formula has terms that are not plain variables' joint "c ~ $terms"
    done
}
