# --step, --online, and --cv of densities.
load helpers

FAITHFUL=$DATA/faithful.csv

# weighted_by_steps A: adds the weight w that each row has in the end, when row N moves a mean by max(A, 1/N).
weighted_by_steps() {
    awk -v a="$1" 'NR == 1 { print $0 ",w"; next } { row[++n] = $0 }
        END { left = 1
              for (i = n; i; i--) { share = a > 1 / i ? a : 1 / i; w[i] = left * share; left *= 1 - share }
              for (i = 1; i <= n; i++) printf "%s,%.17g\n", row[i], w[i] / a }'
}

@test "--step is not ruled by the first row" {
    { csv x 5000 && seq 999 | sed 's/.*/100/'; } >d.csv
    prml-fit gaussian --step .001 d.csv >m
    near "$(figures_of m mean covariance)" "104.9 $(calc '4900 ^ 2 * 0.001 * 0.999')"
}

@test "--step weighs the rows of each exponential family by max(A, 1/N)" {
    while read -r command family origin options; do
        prml-sample -n 300 --seed 1 "$origin" >d.csv
        # shellcheck disable=SC2086 # several words
        "$command" "$family" $options --step 0.03 d.csv | grep -Ev '^(n|log_likelihood),' >stepped
        # shellcheck disable=SC2086
        weighted_by_steps 0.03 <d.csv | "$command" "$family" $options -w w |
            grep -Ev '^(n|log_likelihood|parameters|aic|bic|log_evidence),' >weighted
        same_model weighted stepped
    done <<'END'
prml-fit bernoulli bernoulli:p=0.3,0.6
prml-fit binomial binomial:p=0.3:trials=9 --trials 9
prml-fit categorical categorical:p=0.2,0.3,0.5
prml-fit multinomial multinomial:p=0.2,0.3,0.5:trials=4
prml-fit poisson poisson:rate=3,40 --exposure x2
prml-fit beta beta:a=2:b=3
prml-fit gamma gamma:shape=2:rate=3
prml-fit dirichlet dirichlet:alpha=1,2,3
prml-fit exponential exponential:rate=2
prml-fit lognormal lognormal:meanlog=1:sdlog=2
prml-fit von-mises von-mises:mean=1:concentration=3
prml-fit gaussian gaussian:mean=1,2:covariance=4,2,2,3
prml-posterior bernoulli bernoulli:p=0.3
prml-posterior categorical categorical:p=0.2,0.3,0.5
prml-posterior poisson poisson:rate=3
prml-posterior gaussian gaussian:mean=1:variance=4
END
}

@test "under --step a weight is so many copies, across the row where forgetting starts" {
    csv x,w 1,2 5,3 2,0 9,4 | prml-fit gaussian -w w --step 0.25 >weighted
    csv x 1 1 5 5 5 9 9 9 9 | prml-fit gaussian --step 0.25 >copied
    same_model weighted copied
    near "$(csv x 1 2 7 | prml-fit poisson --step 1 | all /dev/stdin rate)" 7
    refuses 2 'up to 1' prml-fit poisson --step 2 -x waiting "$FAITHFUL"
    refuses 2 'does not apply' prml-fit weibull --step 0.1 "$FAITHFUL"
    refuses 2 'use --online' prml-fit gamma --step 0.1 --cv 3 "$FAITHFUL"
}

@test "--online gives each row what a fit of the rows before it would" {
    awk 'NR == 1 || NR % 3 == 0' "$DATA/iris.csv" | awk 'NR == 1; NR > 1 { row[(NR * 7) % 50] = $0 } END { for (i = 0; i < 50; i++) print row[i] }' >d.csv
    while IFS='|' read -r fit asked; do
        read -ra fit <<<"$fit"
        read -ra asked <<<"$asked"
        "${fit[@]}" -q --online --bare "${asked[@]}" d.csv >online.csv
        for line in 25 51; do
            head -n $((line - 1)) d.csv | "${fit[@]}" -q >m
            sed -n "1p;${line}p" d.csv | "${fit[0]}" --predict m --bare "${asked[@]}" >expected
            sed -n "1p;${line}p" online.csv >actual
            same_table expected actual 1e-8
        done
    done <<'END'
prml-fit gaussian -X Species | --tail
prml-fit lognormal -x Petal.Length --step 0.2 | --tail --quantiles 0.9
prml-fit gamma -x Sepal.Length,Sepal.Width -g Species | --tail
prml-fit categorical -x Species |
prml-fit kernel -x Sepal.Length --bandwidth 0.3 | --tail
prml-fit linear -f Sepal.Length~Petal.Length+Species | --interval 0.9 --confidence 0.9 --tail
prml-fit linear -y Sepal.Length -x Petal.Length --lms |
prml-lda -y Species --method qda -x Sepal.Length |
prml-posterior gaussian -x Sepal.Length -g Species | --tail
prml-posterior linear -y Sepal.Length -x Petal.Length --alpha 1 --beta 4 | --tail
END
}

@test "a posterior's online densities sum to its evidence, and start from the prior" {
    fit=(prml-posterior poisson -x waiting --prior gamma:shape=2:rate=0.1)
    near "$("${fit[@]}" --online "$FAITHFUL" | column log_density | awk '{ sum += $1 } END { printf "%.15g", sum }')" \
        "$("${fit[@]}" "$FAITHFUL" | all /dev/stdin log_evidence)"
}

@test "rows before the first model, and rows with a gap, get empty cells and teach nothing" {
    csv x,y 1,NA 3,1 NA,2 5,2 4,9 >d.csv
    run -0 --separate-stderr prml-fit gaussian -x x --online --digits 3 d.csv
    assert_output "$(csv x,y,log_density,mahalanobis 1,NA,, 3,1,, NA,2,, 5,2,-5.42,3 4,9,-1.6,0.612)"
    # shellcheck disable=SC2154 # set by run
    assert_equal "$stderr" 'prml-fit: warning: d.csv:4: 1 row not learnt from, for a missing cell: 1 in "x" (NA)'
    assert_equal "$(prml-fit exponential --online --missing marginalize --quantiles 0.5 --bare d.csv | head -n 1)" \
        log_density,quantile_0.5_x,quantile_0.5_y
    { echo x && seq 30 | sed 's/.*/7/'; } >d.csv
    warns 'give no model .*"x" is constant' prml-fit lognormal --online d.csv >out
    refuses 2 'one pass' prml-fit student --online d.csv
    refuses 2 'do not go together' prml-fit gaussian --online --every 2 d.csv
}

@test "--online answers each row of a live stream before the next one comes" {
    coproc prml-fit exponential --online --tail --digits 3
    local input=${COPROC[1]} output=${COPROC[0]} pid=$COPROC_PID answers=() line
    csv ms 2 >&"$input"
    for row in 4 9 ''; do
        read -r -t 20 -u "$output" line
        answers+=("$line")
        [[ ! $row ]] || echo "$row" >&"$input"
    done
    read -r -t 20 -u "$output" line
    exec {input}>&-
    wait "$pid"
    assert_equal "${answers[*]} $line" 'ms,log_density,cdf,tail 2,,, 4,-2.69,0.865,0.135 9,-4.1,0.95,0.0498'
}

@test "--cv scores each row by the density of the other folds" {
    awk '{ print $0 "," (NR == 1 ? "fold" : NR % 2 ? "odd" : "even") }' "$FAITHFUL" >d.csv
    while read -ra fit; do
        "${fit[@]}" -q --cv fold --tail d.csv | grep -v ,even, >actual
        grep -v odd d.csv | "${fit[@]}" -q >m
        grep -v even d.csv | prml-fit --predict m --tail >expected
        same_table expected actual 1e-7
    done <<'END'
prml-fit gaussian -x eruptions,waiting
prml-fit weibull -x waiting
prml-fit student --dof 4 -x eruptions,waiting
prml-fit kernel -x waiting
prml-fit mixture --of gamma -k 2 -x waiting
prml-posterior poisson -x waiting
END
}

@test "--step says what it cannot forget, and what it has forgotten" {
    csv a 1 1 1 | prml-posterior poisson >m
    csv a 50 50 >d.csv
    warns 'never those behind --prior' prml-posterior poisson --prior m --step 0.1 d.csv >out
    awk 'BEGIN { print "a,b\n1,5"; for (i = 0; i < 8000; i++) print "2," }' >d.csv
    refuses 1 'rows that --step remembers: column "b"' prml-fit poisson --step 0.1 --missing marginalize d.csv
}
