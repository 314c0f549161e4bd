#!/usr/bin/env bats
load helpers
load policies

# wide ROWS COLUMNS: exact arithmetic again. The class y and the count n depend on the first three columns.
wide() {
    awk -v rows="$1" -v columns="$2" 'function draw(n) { state = state * 16807 % 2147483647; return state % n }
    BEGIN {
        state = 7
        for (j = 1; j <= columns; j++) printf "x%d,", j
        print "y,n"
        for (i = 0; i < rows; i++) {
            signal = 0
            for (j = 1; j <= columns; j++) { x = draw(200) / 100; signal += j <= 3 ? x : 0; printf "%s,", x * (1 + j % 3) + j % 5 }
            print (signal + draw(100) / 100 > 3.5) "," int(signal * signal * (50 + draw(100)) / 200)
        }
    }'
}

# optimal MODEL DATA COLUMN MEAN RIDGE LASSO: the likelihood's slopes balance the penalties'. MEAN is of the score s.
optimal() {
    awk -F, -v target="$3" -v ridge="$5" -v lasso="$6" '
        function abs(x) { return x < 0 ? -x : x }
        NR == FNR { if ($1 == "coefficient") w[count++] = $5; next }
        FNR > 1 {
            s = w[0]
            for (j = 1; j < count; j++) s += w[j] * $j
            for (j = 0; j < count; j++) pull[j] += ($(NF - 2 + target) - '"$4"') * (j ? $j : 1)
        }
        END {
            if (count != NF - 1 || abs(pull[0]) > 1e-7) exit 1
            for (j = 1; j < count; j++) {
                gap = w[j] == 0 ? abs(pull[j]) - lasso / 2 : abs(pull[j] - ridge * w[j] - lasso / 2 * abs(w[j]) / w[j])
                if (gap > 1e-7) { print "term " j " is off by " gap; exit 1 }
            }
        }' "$1" "$2"
}

@test "the lasso and the elastic net are glmnet's, by the manual's conversion" {
    policies >d
    fit=(prml-fit logistic -y lapsed -x 'age,power,area' d)
    "${fit[@]}" --lasso 8 >m # lambda = 8 / (2 * 200)
    near "$(figures m coefficient effective_dof)" "-0.236530935 -0.02373182666 0.008889491622 0 0.672849212 4" 1e-7
    run ! grep -q '^std_error' m
    "${fit[@]}" --lasso 4 --ridge 3 >m # lambda = 5 / 200, alpha = 0.4
    near "$(all m coefficient)" "-0.2330435321 -0.02389785261 0.008932731582 0 0.6725405206" 1e-7
    "${fit[@]}" --lasso 8 --standardize >m # lambda = 8 / (2 * sqrt(200 * 199))
    near "$(all m coefficient)" "-0.2788351905 -0.01884990734 0.006544773743 0 0.8176402795" 1e-7
    prml-fit glm --family poisson -f 'claims ~ age + power + area + offset(log(years))' --lasso 40 d >m
    near "$(all m coefficient)" "0.3739779917 -0.01308325408 0.002495318318 0.1359131704 0.1875056159" 1e-7
}

@test "each penalty meets its optimality conditions, on tall and on wide data" {
    for shape in '300 12' '150 140' '40 300'; do
        read -ra words <<<"$shape"
        wide "${words[@]}" >d
        for penalties in '2 0' '0 3' '1 0.5'; do
            read -r ridge lasso <<<"$penalties"
            prml-fit logistic -y y -X n --ridge "$ridge" --lasso "$lasso" d >m
            optimal m d 1 '1 / (1 + exp(-s))' "$ridge" "$lasso"
            prml-fit glm --family poisson -y n -X y --ridge "$ridge" --lasso "$lasso" d >m
            optimal m d 2 'exp(s)' "$ridge" "$lasso"
            prml-fit linear -y n -X y --ridge "$ridge" --lasso "$lasso" d >m
            optimal m d 2 s "$ridge" "$lasso"
        done
    done
}

@test "a penalised fit's degrees of freedom are effective ones" {
    policies >d
    # The trace of H(H + P)⁻¹, worked in R.
    near "$(prml-fit logistic -y lapsed -x age,power --ridge 2000 d | all - effective_dof)" 2.830763057
    prml-fit glm --family gamma --link log -y cost -x age,power,area --lasso 1e6 d >m
    assert_equal "$(figures m effective_dof rank residual_dof)" "1 1 199"
    # Without terms, Pearson's dispersion is the squared coefficient of variation.
    prml-fit gaussian -x cost --unbiased d >moments
    near "$(value m dispersion)" "$(calc "$(all moments covariance) / $(all moments mean) ^ 2")"
}

@test "wide least squares is the fit of the same rows from their sums" {
    wide 30 120 | awk -F, -v OFS=, '{ print $0, (NR == 1 ? "g,w" : substr("abc", NR % 3 + 1, 1) "," 1 + NR % 2) }' >d
    for options in '--ridge 5' '--lasso 4 --standardize' '--lasso 2 --ridge 1 --no-intercept' '--ridge 2 --penalize-intercept'; do
        read -ra words <<<"$options"
        prml-fit linear -y n,y -x 1-120,g -w w "${words[@]}" d >rows
        prml-fit linear -y n,y -x 1-120,g -w w "${words[@]}" --partial d | prml-merge >sums
        parameters=(coefficient residual_sd r_squared noise_covariance effective_dof)
        near "$(figures rows "${parameters[@]}")" "$(figures sums "${parameters[@]}")" 1e-7
    done
}

# curve MODEL: each penalty with its error and that error's standard error.
curve() {
    awk -F, '$1 == "cv_error" { error[$4] = $5 } $1 == "cv_std_error" { print $4, error[$4], $5 }' "$1"
}

@test "cv takes the least error of its curve, cv1se the largest penalty within one error, and the path has the fits" {
    wide 120 12 >tall
    wide 60 200 >short
    while read -r -u 5 penalty data command; do
        read -ra fit <<<"prml-fit $command --standardize -q $data"
        "${fit[@]}" "$penalty" cv >m
        "${fit[@]}" "$penalty" cv1se >cautious
        read -r best least spread < <(curve m | sort -s -g -k2,2)
        assert_equal "$(value m lambda)" "$best"
        assert_equal "$(value cautious lambda)" "$(curve m | awk -v most="$(calc "$least + $spread")" '$2 <= most && !found++ { print $1 }')"
        "${fit[@]}" "$penalty" "$(value cautious lambda)" >fixed
        near "$(all cautious coefficient)" "$(all fixed coefficient)" 1e-7
        near "$(awk -F, -v at="$(value cautious lambda)" '$1 == "path" && $4 == at { print $5 }' m)" \
            "$(all fixed coefficient | grep -vx 0)" 1e-5
    done 5<<'END'
--lasso tall logistic -y y -X n
--ridge tall logistic -y y -X n --link probit
--lasso tall glm --family poisson -y n -X y
--lasso short logistic -y y -X n
--ridge short glm --family poisson -y n -X y
--lasso short linear -y n -X y
--ridge short linear -y n -X y
END
}

@test "the curve is the mean held-out deviance" {
    # At the largest lasso every fold has about the classes' shares, whose deviance is twice their entropy.
    policies 4000 >d
    share=$(prml-fit bernoulli -x lapsed d | all - p)
    prml-fit logistic -q -y lapsed -x age,power --lasso cv --standardize d >m
    near "$(curve m | awk 'NR == 1 { print $2 }')" "$(calc "-2 * ($share * log($share) + (1 - $share) * log(1 - $share))")" 0.003
}

@test "--ridge cv reaches a narrow column beside a wide one, and a best value at an end draws a warning" {
    awk 'BEGIN { print "x,z,y,noise"; for (i = 0; i < 400; i++) { z = i * 37 % 400 / 400; print i * 91 % 1000 "," z "," (z + i * 13 % 29 / 58 > 0.75) "," int(i / 200) } }' >d
    accuracy() { prml-fit logistic -q -y y -x x,z --basis polynomial:3 --ridge "$1" d | prml-fit --predict - d | prml-score -y y | all - accuracy; }
    assert_equal "$(calc "($(accuracy cv) >= $(accuracy 1) - 0.01 && $(accuracy 1) > 0.8)")" 1
    warns 'largest tried' prml-fit logistic -y noise -x z --ridge cv d >m
}

# bats test_tags=threads
@test "a path has the same bytes on any threads, from memory or spool" {
    for shape in '6000 30' '70 600'; do
        read -ra words <<<"$shape"
        wide "${words[@]}" >d
        prml-fit logistic -q -y y -X n --lasso cv -j 1 d >m
        prml-fit logistic -q -y y -X n --lasso cv -j 3 --memory 64K d | cmp - m
    done
}
