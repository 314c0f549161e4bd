#!/usr/bin/env bats
# Shards that are cut off or missing, and the recipes of prml-shards(7).
load helpers
load examples

# every_cut SHARD STREAM COMMAND...: STREAM is a format for printf, with W for the whole shard and C for the cut
# one. Prints each size of C at which the command neither names the cut nor gives the output of whole shards.
every_cut() {
    local whole stream=$2 size input message
    whole=$(<"$1")$'\n'
    shift 2
    # shellcheck disable=SC2059
    printf "${stream//[WC]/$whole}" | "$@" >expected || echo "the whole shards fail"
    for ((size = 1; size < ${#whole}; size++)); do
        input=${stream//W/$whole}
        # shellcheck disable=SC2059
        printf "${input//C/${whole:0:size}}" >input
        if message=$("$@" <input 2>&1 >output); then
            cmp -s output expected || echo "$size: another result"
        elif [[ $? != 1 || -s output || $message != *"cut off"* ]]; then
            echo "$size: $message"
        fi
    done
}

# Bats traces each command of a test, which would make the loop ten times slower.
survives_every_cut() {
    export -f every_cut
    run -0 bash -c 'every_cut "$@"' - "$@"
    assert_equal "${output:0:500}" ''
}

@test "a shard cut off at any byte is refused, before, between and after whole ones" {
    csv x 1e-30 2 | prml-fit gaussian --partial >plain
    csv g,x '"a,b",1' | prml-fit gaussian -g g --partial >grouped
    for stream in CW WCW WC 'C\nW'; do
        survives_every_cut plain "$stream" prml-merge --partial
        survives_every_cut grouped "$stream" prml-merge --partial
    done
}

@test "the other readers of models refuse one that is cut off at any byte" {
    csv x 1 2 | prml-fit poisson >model
    survives_every_cut model CW prml-sample
    survives_every_cut model WC prml-show
    survives_every_cut model WCW prml-compare -
    survives_every_cut model CW prml-plot - --no-data -T gnuplot
}

@test "--shards refuses any other number of runs, and writes nothing" {
    csv x 1 2 | prml-fit gaussian --partial >part
    prml-merge --shards 2 -o model part part
    assert_equal "$(value model n)" 4
    cp model good
    refuses 1 'expects 3, and the models hold 2; find the run' prml-merge --shards 3 -o model part part
    refuses 1 'expects 1, and the models hold 2; give each shard once' prml-merge --shards 1 --partial part part
    refuses 1 'no model here' prml-merge --shards 1 -o model </dev/null
    refuses 2 'shards' prml-merge --shards 0 part
    cmp model good
}

@test "--shards counts each run once: whole, empty, grouped or behind another merge" {
    for grouping in '' --group=g; do
        csv g,x a,1 a,2 b,4 b,7 | prml-fit gaussian -x x $grouping >whole
        csv g,x c,1 d,NA | prml-fit gaussian -q -x x $grouping --partial >small
        csv g,x | prml-fit gaussian -x x $grouping --partial >header
        prml-fit gaussian -x x $grouping --partial </dev/null >nothing
        prml-merge --shards 2 --partial header nothing >empty
        prml-merge -q --shards 3 small whole whole >some
        cat empty some small | prml-merge -q --shards 6 >all
        assert_equal "$(all all shards | sort -u)" 6
        refuses 1 'hold 6' prml-merge --shards 3 empty some small
    done
}

@test "--shards does not count the runs behind a prior or an --init model, nor take snapshots for runs" {
    for command in 'mixture -k 2 -x Petal.Length' 'logistic -y Species -x Sepal.Width' 'student -x Sepal.Width'; do
        read -ra fit <<<"prml-fit $command -q $DATA/iris.csv"
        "${fit[@]}" >model
        for _ in 1 2 3; do
            "${fit[@]}" --init model --partial >part
            prml-merge -q --shards 2 -o model part part
        done
    done
    csv x 1 2 | prml-posterior poisson >part
    prml-merge part part part >prior
    csv x 3 | prml-posterior poisson --prior prior >part
    prml-merge --shards 2 -o model part part
    refuses 1 'snapshots' prml-merge --shards 2 <(csv x 1 2 3 4 | prml-fit poisson --every 2)
}

recipes() {
    export PARALLEL_HOME=$PWD
    write_scripts "$ROOT/man/prml-shards.7"
    prml-sample -n 15000 --seed 1 "$DATA/neurons.model" >rows.csv
}

# fails_and_keeps MODEL PATTERN SCRIPT ARGUMENT...
fails_and_keeps() {
    echo old >"$1"
    run ! bash "${@:3}"
    assert_output --regexp "$2"
    assert_equal "$(cat "$1")" old
}

@test "the recipes fail, and keep the old model, if any job fails" {
    recipes
    sed '$s/$/,1,2/' rows.csv >bad.csv
    fails_and_keeps files.model 'prml-lda: bad.csv:15001' fit-files.sh rows.csv bad.csv
    fails_and_keeps files.model 'prml-lda: absent.csv' fit-files.sh absent.csv rows.csv
    fails_and_keeps blocks.model 'prml-lda: stdin:' fit-blocks.sh bad.csv
    fails_and_keeps em.model 'prml-fit: bad.csv:15001' fit-em.sh rows.csv bad.csv
}

@test "the recipe for EM fails if its steps run out" {
    recipes
    sed -i 's/seq 500/seq 1/' fit-em.sh
    fails_and_keeps em.model 'not converged in 1 steps' fit-em.sh "$DATA/neurons.csv" rows.csv
}

@test "the recipe for one file repeats all that stands above the header, and fails on a wrong count" {
    recipes
    prml-lda -y stimulus rows.csv >expected
    printf '\xEF\xBB\xBF' | cat - rows.csv >0.csv
    csv '# a comment' | cat - rows.csv >1.csv
    { printf '\xEF\xBB\xBFsep=;\nTrials, in May\n\n# a comment\n' && tr , ';' <rows.csv; } | sed 's/$/\r/' >4.csv
    for above in 0 1 4; do
        bash fit-blocks.sh $above.csv $above
        (($(value blocks.model shards) > 1))
        same_model blocks.model expected
    done
    for above in 0 2; do
        fails_and_keeps blocks.model 'no column "stimulus"' fit-blocks.sh 1.csv $above
    done
}
