#!/usr/bin/env bats
# Models as earlier releases wrote them. NAME.csv has the predictions of NAME.model, and NAME.shard the partial
# models that merge to it. Add to these files, and never write them again.
# The predictions in format-2 and format-1-factors were checked against R 4.5; their rows were `staff 40`, or
# for glm-*, logistic-probit and posterior-logistic those of the tests of `policies`, or for *-absorbed and *-clustered `panel`.
load helpers
load staff

KEPT=$ROOT/tests/compatibility/format-1
FORMULAS=$ROOT/tests/compatibility/format-2
# Format 1's terms for a factor under --interactions and --no-intercept, which later fits no longer have.
FACTORS=$ROOT/tests/compatibility/format-1-factors
# Families that the first release lacked. SciPy 1.17 gave the same densities.
DISTRIBUTIONS=$ROOT/tests/compatibility/distributions
# scikit-learn 1.9 or SciPy 1.17 gave the same probabilities and scores.
CLASSIFIERS=$ROOT/tests/compatibility/classifiers

# Figures that fits have gained since some of these were kept.
LATER='parameters|aic|bic|p_value|adjusted_r_squared|f_statistic|f_p_value|f_dof|scaling|trace_share'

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
        $1 == "end" { print family, likelihood }' {"$KEPT","$FORMULAS","$DISTRIBUTIONS","$CLASSIFIERS"}/*.model | sort -u)
    assert_equal "$(wc -l <<<"$kinds")" "$(grep -o ' FAMILY([a-z_]*)' "$ROOT/lib/family/registry.c" | grep -cv '(name)')"
}

@test "kept models predict as they did, and are shown and drawn" {
    for model in {"$KEPT","$FORMULAS","$FACTORS","$DISTRIBUTIONS","$CLASSIFIERS"}/*.model; do
        agrees "$model" "${model%.model}.csv"
        prml-show "$model" | has_line "$(sed -n 's/^family,\([a-z-]*\).*/\1/p' "$model" | head -n 1)"
        prml-plot -q "$model" --no-data -T gnuplot | has_line '^plot '
    done
}

@test "the statistics of kept models give their estimates again" {
    for model in {"$KEPT","$FORMULAS","$DISTRIBUTIONS","$CLASSIFIERS"}/*.model; do
        [[ $model != */@(mixture*|student|weibull|negative-binomial|knn|neighbours|perceptron|bayes-mixture|*logistic*|glm-*|linear-lms|linear-splines|*-clustered|inverse-gamma|wishart).model ]] || continue
        # These were kept before effective_dof, when a penalised fit had the rank of an unpenalised one.
        changed="$LATER|effective_dof"
        [[ $model != */linear-lasso.model ]] || changed+='|rank|residual_dof|residual_sd'
        grep -Ev "^($changed)," "$model" >kept.model
        prml-merge -q "$model" | grep -Ev "^($changed)," >again.model
        same_model kept.model again.model
    done
}

@test "kept posteriors serve as priors" {
    for model in {"$KEPT","$FORMULAS"}/posterior-*.model; do
        read -ra fit < <(awk -F, '$1 == "estimator" { print $2, $3; exit }' "$model")
        "${fit[@]}" --prior "$model" /dev/null >again.model
        agrees again.model "${model%.model}.csv"
    done
}

@test "kept shards merge" {
    for shards in {"$KEPT","$FORMULAS"}/*.shard; do
        prml-merge "$shards" >merged.model
        # A mixture's shards take one more step of EM.
        agrees merged.model "${shards%.shard}.csv" "$([[ $shards == */mixture.shard ]] && echo 1e-3)"
    done
}

@test "only a formula, or a factor under --interactions or --no-intercept, takes format 2" {
    staff 40 >d
    while read -r format options; do
        read -ra words <<<"$options"
        prml-fit linear "${words[@]}" d >m
        assert_equal "$(all m format) $(grep -c ^formula, m)" "$format $((format - 1))"
    done <<'CASES'
1 -y wage -x age,site --basis polynomial:2
1 -y wage -x age,hours --interactions --no-intercept
2 -y wage -x age,site --interactions
2 -y wage -x age,site --no-intercept
2 -f wage~age
CASES
    sed 's/^format,.*/format,,,,3/' m >later
    refuses 1 'format 3' prml-fit --predict later d
}

@test "format 1's interactions lack the sums for a factor, so merges keep their terms and say so" {
    for kept in "$FACTORS"/interactions.{shard,model}; do
        warns 'format 1.*--interactions' prml-merge "$kept" | grep -Ev "^($LATER)," >merged
        same_model "$FACTORS/interactions.model" merged
    done
    staff 40 | prml-fit linear -y wage -x age,hours,site --interactions --partial >new
    refuses 1 'another format' prml-merge "$FACTORS/interactions.shard" new
    refuses 1 'another format' prml-merge new "$FACTORS/interactions.shard"
}

@test "format 1 has the sums for a first level without an intercept, so merges gain it" {
    sed '/^end/q' "$FACTORS/no-intercept.shard" >old
    staff 40 | sed 2,21d | prml-fit linear -y wage -x age,site --no-intercept --partial >new
    for merged in "$(prml-merge "$FACTORS/no-intercept.shard")" "$(prml-merge old new)" "$(prml-merge new old)"; do
        near "$(all - coefficient <<<"$merged")" "0.600316236842 17.5531738947 13.9596260243 23.6128775877" # R
    done
}
