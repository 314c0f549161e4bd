#!/usr/bin/env bats
# Shards of the models with targets; registry.bats splits the distributions and posteriors.
load helpers

# split_rows FILE SEED: shards s1 to s4 at random, s5 with one row, s6 with a header alone, and s7 with nothing.
split_rows() {
    awk -v seed="$2" 'BEGIN { srand(seed) }
        NR == 1 { for (i = 1; i <= 6; i++) print >("s" i); next }
        { print >("s" (NR == 2 + seed ? 5 : 1 + int(4 * rand()))) }' "$1"
    : >s7
}

# merges_like_one DATA TOLERANCE COMMAND...: a tree of merges over the shards s* gives the one-run model.
merges_like_one() {
    local file=$1 tolerance=$2
    shift 2
    "$@" -q "$file" >one
    for shard in s?; do "$@" -q --partial "$shard" >"part.$shard"; done
    prml-merge --partial part.s[1-3] >left
    cat part.s[4-9] | prml-merge --partial | prml-merge -q - left >merged
    assert_equal "$(value merged shards)" "$(find . -name 'part.s?' | wc -l)"
    # Neither a linear posterior's past sums nor how a solver got there is an estimate.
    for model in one merged; do grep -Ev '^(past_|iterations)' $model >$model.estimates; done
    same_model one.estimates merged.estimates "$tolerance"
    prml-fit --predict one --bare "$file" >one.out
    prml-fit --predict merged --bare "$file" >merged.out
    same_table one.out merged.out "$tolerance"
}

models() {
    csv 'prml-lda -y Species' 'prml-lda -y Species --method qda --shrink auto' 'prml-lda -y Species --method least-squares' \
        'prml-fit gaussian -x 1-4 --unbiased' 'prml-fit linear -y 1 -x 2-5' 'prml-fit linear -y 1,2 -x 3,4 --basis polynomial:2' \
        'prml-fit linear -y 1 -x 2-5 --lasso 2 --ridge 1 --standardize' 'prml-posterior linear -y 1 -x 2-5' \
        'prml-posterior linear -y 1 -x 2-4 --alpha 3 --beta 2'
}

@test "random shards merge to the one-run model, with the prior or penalty counted once" {
    seed=0
    while read -ra command; do
        split_rows "$DATA/iris.csv" $((++seed))
        merges_like_one "$DATA/iris.csv" 1e-10 "${command[@]}"
    done < <(models && csv 'prml-fit linear -y 1 -x 3 --basis gaussian:4 --range 1,7')
}

@test "so do shards of data shifted by 1e8" {
    awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { $2 += 1e8; $3 += 1e8 } { print }' "$DATA/iris.csv" >shifted
    split_rows shifted 1
    while read -ra command; do
        merges_like_one shifted 1e-7 "${command[@]}"
    done < <(models)
}

@test "so do shards of one class, or one level, each" {
    awk -F, 'NR == 1 { header = $0; next } !($5 in shard) { shard[$5] = "s" 5 - ++count; print header >shard[$5] } { print >shard[$5] }' "$DATA/iris.csv"
    while read -ra command; do
        merges_like_one "$DATA/iris.csv" 1e-10 "${command[@]}"
    done < <(models)
}

@test "whole models merge too, with new groups, dropped rows and columns in another order" {
    sed '5s/^[^,]*//' "$DATA/iris.csv" >d
    head -n 76 d | prml-fit linear -q -y Sepal.Length -g Species >a
    sed 2,76d d | awk -F, -v OFS=, '{ print $5, $4, $3, $2, $1 }' | prml-fit linear -y Sepal.Length -g Species >b
    prml-merge a b >merged
    prml-fit linear -q -y Sepal.Length -g Species d >one
    same_model merged one
    assert_equal "$(value merged dropped '' '' '' setosa)" 1
}

@test "unlike models are refused, with the difference named" {
    prml-fit gaussian "$DATA/faithful.csv" >a
    prml-fit gaussian -x waiting "$DATA/faithful.csv" >b
    refuses 1 'b: its variables .*"waiting".* differ' prml-merge a b
    prml-fit gaussian --unbiased "$DATA/faithful.csv" >b
    refuses 1 'option --unbiased' prml-merge a b
    prml-fit linear -y waiting --ridge 1 "$DATA/faithful.csv" >b
    refuses 1 'family \(prml-fit linear\) differs' prml-merge a b
    prml-fit linear -y waiting --ridge 2 "$DATA/faithful.csv" >c
    refuses 1 'option --ridge \(2\) differs .*\(1\)' prml-merge b c
    prml-posterior bernoulli -x clicked "$DATA/visits.csv" >b
    prml-posterior bernoulli -x clicked --prior beta:a=2:b=1 "$DATA/visits.csv" >c
    refuses 1 'prior differs' prml-merge b c
    prml-fit gaussian --every 100 "$DATA/faithful.csv" >b
    refuses 1 'snapshots' prml-merge b
    prml-fit logistic -y stimulus "$DATA/neurons.csv" >b
    refuses 1 '--init MODEL --partial' prml-merge b b
    refuses 1 'no statistics' prml-merge gaussian:mean=0:variance=1
    prml-fit gaussian --partial "$DATA/faithful.csv" >b
    refuses 1 'partial model.*prml-merge' prml-sample b
}

@test "a merge of logistic shards is one Newton step, and repeating it converges" {
    split_rows "$DATA/neurons.csv" 1
    for options in '' '--ridge 3 --standardize --basis polynomial:2'; do
        read -ra words <<<"$options"
        prml-fit logistic -q -y stimulus "${words[@]}" --max-iter 2 "$DATA/neurons.csv" >m
        prml-fit logistic -q -y stimulus "${words[@]}" --max-iter 3 "$DATA/neurons.csv" >third
        prml-fit logistic -y stimulus "${words[@]}" "$DATA/neurons.csv" >best
        for step in $(seq 12); do
            for shard in s?; do prml-fit logistic -y stimulus "${words[@]}" --init m --partial "$shard"; done | prml-merge -q -o m
            ((step > 1)) || near "$(all m coefficient)" "$(all third coefficient)"
            [[ $(value m converged) == 0 ]] || break
        done
        assert_equal "$(value m converged)" 1
        near "$(all m coefficient)" "$(all best coefficient)"
    done
}

@test "GNU parallel fits gzip shards, and parts of one file" {
    export PARALLEL_HOME=$PWD
    prml-sample -n 5000 --seed 1 "$DATA/neurons.model" >d
    prml-lda -y stimulus d >one
    split_rows d 1
    gzip s?
    parallel -k prml-lda -y stimulus --partial ::: s?.gz | prml-merge >merged
    same_model merged one
    parallel -k --pipepart -a d --block 50k --header : prml-lda -y stimulus --partial | prml-merge >merged
    same_model merged one
    (($(value merged shards) > 2))
}

@test "merging 1,000 shards takes no more memory than merging 50" {
    need_plain_build
    prml-lda -y Species --partial "$DATA/iris.csv" >part
    for count in 50 1000; do
        awk -v count=$count '{ text = text $0 "\n" } END { while (count--) printf "%s", text }' part >stream
        command time -f %M -o peak.$count prml-merge stream >m
    done
    assert_equal "$(value m shards) $(value m n)" "1000 150000"
    (($(cat peak.1000) < $(cat peak.50) + 512))
}

@test "shards with their columns in another order merge their interactions" {
    head -n 76 "$DATA/iris.csv" | cut -d, -f1-3 >first
    sed 2,76d "$DATA/iris.csv" | awk -F, -v OFS=, '{ print $2, $1, $3 }' >second
    fit() { prml-fit linear -y 3 --basis polynomial:2 --interactions "$@"; }
    cut -d, -f1-3 "$DATA/iris.csv" | fit >one
    { fit --partial first && fit --partial second; } | prml-merge >merged
    same_model merged one
}

@test "a shard whose rows are all dropped still counts them" {
    csv g,x a,1 a,2 b,3 b,5 >first
    csv g,x a,NA >second
    for shard in first second; do prml-fit gaussian -q -x x -g g --partial $shard; done | prml-merge -q >merged
    assert_equal "$(value merged dropped '' '' '' a) $(value merged dropped '' '' '' b)" "1 0"
}
