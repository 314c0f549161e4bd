#!/usr/bin/env bats
# Models as earlier releases wrote them. NAME.csv has the predictions of NAME.model, and NAME.shard the partial
# models that merge to it. Add to these files, and never write them again.
load helpers

KEPT=$ROOT/tests/compatibility/format-1

# agrees MODEL PREDICTIONS [TOLERANCE]: the model gives the new columns of that file from its old ones.
agrees() {
    local options=() columns
    if head -n 1 "$2" | grep -q ',upper$'; then
        options=(--interval 0.9)
    fi
    prml-fit --predict "$1" --bare "${options[@]}" "$2" >actual
    columns=$(head -n 1 "$2" | awk -F, '{ for (i = 1; $i !~ /^(predicted|component|log_density)$/; i++); print i }')
    cut -d, -f "$columns-" "$2" >expected
    same_table expected actual "${3:-1e-9}" || fail "$1"
}

@test "every family has a kept model" {
    kinds=$(awk -F, '$1 == "format" { likelihood = "" } $1 == "family" { family = $2 } $1 == "likelihood" { likelihood = $2 }
        $1 == "end" { print family, likelihood }' "$KEPT"/*.model | sort -u)
    assert_equal "$(wc -l <<<"$kinds")" "$(grep -o ' FAMILY([a-z_]*)' "$ROOT/lib/family/registry.c" | grep -cv '(name)')"
}

@test "kept models predict as they did, and are shown and drawn" {
    for model in "$KEPT"/*.model; do
        agrees "$model" "${model%.model}.csv"
        prml-show "$model" | grep -q "$(sed -n 's/^family,\([a-z-]*\).*/\1/p' "$model" | head -n 1)"
        prml-plot -q "$model" --no-data -T gnuplot | grep -q '^plot '
    done
}

@test "the statistics of kept models give their estimates again" {
    for model in "$KEPT"/*.model; do
        [[ $model != */@(mixture|logistic|linear-lms|inverse-gamma|wishart).model ]] || continue
        prml-merge -q "$model" >again.model
        same_model "$model" again.model
    done
}

@test "kept posteriors serve as priors" {
    for model in "$KEPT"/posterior-*.model; do
        read -ra fit < <(awk -F, '$1 == "estimator" { print $2, $3; exit }' "$model")
        "${fit[@]}" --prior "$model" /dev/null >again.model
        agrees again.model "${model%.model}.csv"
    done
}

@test "kept shards merge" {
    for shards in "$KEPT"/*.shard; do
        prml-merge "$shards" >merged.model
        # A mixture's shards take one more step of EM.
        agrees merged.model "${shards%.shard}.csv" "$([[ $shards == */mixture.shard ]] && echo 1e-3)"
    done
}
