#!/usr/bin/env bats
# Shards that are cut off or missing, and the recipes of prml-shards(7).
load helpers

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
