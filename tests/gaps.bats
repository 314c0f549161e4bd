# --missing marginalize. The figures are from R 4.5's norm::em.norm, or from scipy.optimize on the likelihood of
# the cells that are there, as each test says.
load helpers

# 95 of the 150 irises lose a measurement or two.
setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    awk -F, -v OFS=, 'NR > 1 { for (j = 1; j <= 4; j++) if ((NR * (j + 2) + j * j) % 11 < 2) $j = "NA" } 1' "$DATA/iris.csv" >gaps.csv
}

KEEP=(--missing marginalize)
PETALS=(-x 'Petal.Length,Petal.Width')

# em.norm
@test "a Gaussian maximises the likelihood of the cells that are there" {
    prml-fit gaussian -X Species "${KEEP[@]}" gaps.csv >m
    near "$(figures_of m n dropped mean log_likelihood converged)" \
        '150 0 5.8406561755 3.04621742527 3.79691169248 1.19036864261 -365.481550223 1'
    near "$(all m covariance)" '0.69536865971 -0.0333015313063 1.29770391445 0.518900112114 0.18820994982 -0.304243585606
        -0.11498759552 3.14897184098 1.29439430002 0.574909132621'
    near "$(prml-fit --predict m "${KEEP[@]}" gaps.csv | column log_density | awk '{ sum += $1 } END { printf "%.15g", sum }')" -365.481550223
    prml-fit mixture -k 1 -X Species "${KEEP[@]}" --tolerance 1e-14 gaps.csv >one
    near "$(figures_of one mean covariance)" "$(figures_of m mean covariance)" 1e-6
}

# em.norm on the first 50 rows
@test "groups, and the classes of QDA, each have the Gaussian of their own rows" {
    expected='4.99411792066 3.42020588474 1.47643608591 0.23547931266'
    near "$(prml-fit gaussian -g Species "${KEEP[@]}" gaps.csv | grep ',setosa$' | all /dev/stdin mean)" "$expected"
    prml-lda -y Species --method qda "${KEEP[@]}" gaps.csv | grep ,setosa, >m
    near "$(all m mean) $(value m covariance setosa Sepal.Length Sepal.Width)" "$expected 0.0807551291906"
}

# scipy.optimize
@test "LDA, a mixture and a t reach the maximum too" {
    prml-lda -y Species "${PETALS[@]}" "${KEEP[@]}" gaps.csv >m
    near "$(figures_of m mean covariance log_likelihood)" \
        '1.4730445 0.2376936 4.2927274 1.3213366 5.5933359 2.0129175 0.1852595 0.0346965 0.0367444 -197.1599353' 1e-6
    prml-fit mixture -k 2 --tolerance 1e-14 "${PETALS[@]}" "${KEEP[@]}" gaps.csv >m
    near "$(figures_of m proportion mean log_likelihood)" '0.3328016 0.6671984 1.472658 0.2371026 4.9330716 1.6710582 -149.3303122' 1e-6
    awk 'NR > 1 { x[NR - 2] = $1 } END { print "a,b"
        for (i = 0; i < 200; i++) printf "%s,%s\n", i % 5 == 0 ? "" : x[i], i % 7 == 1 ? "NA" : x[i] + x[200 + i] }' "$DATA/latency.csv" |
        prml-fit student "${KEEP[@]}" >m
    near "$(figures_of m mean scale dof log_likelihood)" '43.032496 83.65616 173.556647 194.841694 400.491498 0.8919243 -1721.7251762' 1e-6
}

# colMeans(na.rm = TRUE), and the variances over each column's own N
@test "a diagonal Gaussian has each column's own moments" {
    prml-fit gaussian --covariance diagonal -X Species "${KEEP[@]}" gaps.csv >m
    near "$(all m mean) $(all m covariance | grep -vx 0)" \
        '5.85203252033 3.04552845528 3.79836065574 1.18780487805 0.703146275365 0.194512525613 3.09147272239 0.566761848106'
}

@test "independent columns each use their own cells, in one run and in shards" {
    while read -r command family origin options; do
        read -ra fit <<<"$command $family $options"
        prml-sample -n 60 --seed 1 "$origin" | awk -F, -v OFS=, 'NR > 1 && NR % 3 == 0 { $1 = "NA" } NR > 1 && NR % 5 == 0 { $2 = "NA" } 1' >d.csv
        "${fit[@]}" "${KEEP[@]}" d.csv >both
        total=0
        for column in x1 x2; do
            "${fit[@]}" -q -x "$column" d.csv >alone
            same_model <(grep ",$column," alone) <(grep ",$column," both)
            total=$(calc "$total + $(figures_of alone log_likelihood log_evidence)")
        done
        near "$(figures_of both log_likelihood log_evidence n)" "$total 60"
        [[ $family != @(weibull|negative-binomial) ]] || continue
        # The first shard has no cell of x1.
        { sed -n '1p;3p' d.csv | "${fit[@]}" -x x1,x2 "${KEEP[@]}" --partial && sed 3d d.csv | "${fit[@]}" "${KEEP[@]}" --partial; } |
            prml-merge >merged
        same_model both merged
    done <<'END'
prml-fit bernoulli bernoulli:p=0.3,0.6
prml-fit binomial binomial:p=0.3,0.5:trials=9 --trials 9
prml-fit poisson poisson:rate=3,40
prml-fit negative-binomial negative-binomial:mean=3,40:size=1,2
prml-fit beta beta:a=2,1:b=3,1
prml-fit gamma gamma:shape=2,1:rate=3,1
prml-fit exponential exponential:rate=2,1
prml-fit lognormal lognormal:meanlog=1,0:sdlog=2,1
prml-fit weibull weibull:shape=1,3:scale=2,1
prml-fit von-mises von-mises:mean=1,2:concentration=3,4
prml-posterior bernoulli bernoulli:p=0.3,0.6
prml-posterior poisson poisson:rate=3,40 --prior gamma:shape=1:rate=1
END
}

@test "EM over gaps spools, weighs rows as copies, and takes steps over shards" {
    for fit in 'prml-fit gaussian' 'prml-fit student --dof 5' 'prml-lda -y Species' 'prml-fit mixture -k 2 --tolerance 1e-13'; do
        read -ra words <<<"$fit ${PETALS[*]} ${KEEP[*]}"
        "${words[@]}" gaps.csv >whole
        "${words[@]}" --memory 1K -j 3 gaps.csv | cmp - whole
        awk '{ print $0 "," (NR == 1 ? "w" : NR % 3) }' gaps.csv | "${words[@]}" -w w >weighted
        awk '{ for (i = 0; i < (NR == 1 ? 1 : NR % 3); i++) print }' gaps.csv | "${words[@]}" >copied
        near "$(figures_of weighted mean log_likelihood)" "$(figures_of copied mean log_likelihood)" 1e-7
        "${words[@]}" -q --max-iter 1 gaps.csv >m
        steps_over_shards m gaps.csv "${words[@]}"
        near "$(figures_of m n mean log_likelihood)" "$(figures_of whole n mean log_likelihood)" 1e-6
    done
}

@test "a row is classified by the cells that it has, and --impute fills the others" {
    for method in lda qda; do
        prml-lda -y Species --method "$method" "${PETALS[@]}" "$DATA/iris.csv" >both
        prml-lda -y Species --method "$method" -x Petal.Width "$DATA/iris.csv" >one
        csv Petal.Length,Petal.Width NA,1.7 >row.csv
        prml-lda --predict both "${KEEP[@]}" --scores --bare row.csv | cut -d, -f1-7 >actual
        prml-lda --predict one --scores --bare row.csv | cut -d, -f1-7 >expected
        same_table expected actual
    done
    # The mean of each class, given the width, weighted by its probability.
    filled=0
    for class in setosa versicolor virginica; do
        slope="$(value both covariance $class Petal.Length Petal.Width) / $(value both covariance $class Petal.Width Petal.Width)"
        mean="$(value both mean $class Petal.Length) + $slope * (1.7 - $(value both mean $class Petal.Width))"
        filled=$(calc "$filled + $(column "p_$class" expected) * ($mean)")
    done
    near "$(prml-lda --predict both --impute row.csv | column Petal.Length)" "$filled"
    assert_equal "$(prml-lda -y Species "${KEEP[@]}" --cv 5 gaps.csv | column predicted | grep -c .)" 150
}

@test "a density scores a row by the marginal of its cells" {
    csv x1,x2 NA,3 >row.csv
    csv x 3 >cell.csv
    while read -r whole marginal; do
        near "$(prml-fit --predict "$whole" "${KEEP[@]}" row.csv | column log_density)" "$(prml-fit --predict "$marginal" cell.csv | column log_density)"
    done <<'END'
gaussian:mean=1,2:covariance=4,2,2,3 gaussian:mean=2:variance=3
student:mean=1,2:scale=4,2,2,3:dof=3 student:mean=2:scale=3:dof=3
poisson:rate=1,2 poisson:rate=2
END
    near "$(prml-fit --predict student:mean=1,2:scale=4,2,2,3:dof=3 --impute row.csv | column x1)" "$(calc '1 + 2 / 3')"
    csv x1,x2 NA,-3 >row.csv
    run -1 prml-fit --predict poisson:rate=1,2 "${KEEP[@]}" row.csv
    assert_output --partial 'not a count'
}

@test "a row that lacks its weight is dropped, whatever its variables" {
    csv x,y,w 1,2,1 ,3,1 NA,-9,1 4,5, 6,7,1 >d.csv
    prml-fit poisson -w w --na NA,-9 -q "${KEEP[@]}" d.csv >m
    near "$(figures_of m n dropped rate)" '4 1 3.5 4'
}

@test "a column without a cell, and a pair that is never seen together, are named" {
    csv a,b,c,y 1,2,,u 2,3.5,,u 3,3,,v 5,4,,v 4,7,,v >d.csv
    for fit in gaussian student 'mixture -k 1' gamma lognormal weibull 'mixture --of gamma -k 1'; do
        # shellcheck disable=SC2086 # several words
        refuses 1 'column "c" has no cell' prml-fit $fit -x a,b,c "${KEEP[@]}" d.csv
    done
    csv 1,,4,v 2,,6,v 4,,7,v 7,,7,v >>d.csv
    warns 'never seen together.*"b" and "c"' prml-fit gaussian -X y "${KEEP[@]}" d.csv >m
    refuses 1 'column "c" has no cell in class "u"' prml-lda -y y "${KEEP[@]}" d.csv
}

@test "a classifier leaves out a constant column, where a Gaussian refuses it" {
    awk '{ print $0 "," (NR == 1 ? "one" : NR % 4 ? 1 : "") }' gaps.csv >d.csv
    warns 'left out as constant.*"one"' prml-lda -y Species "${KEEP[@]}" d.csv >m
    near "$(all m mean)" "$(prml-lda -y Species "${KEEP[@]}" gaps.csv | all /dev/stdin mean)"
    refuses 1 '"one" is constant' prml-fit gaussian -X Species "${KEEP[@]}" d.csv
}

@test "what needs whole rows says so" {
    while read -ra command; do
        refuses 2 'marginalize' "${command[@]}" "${KEEP[@]}" gaps.csv
    done <<'END'
prml-fit linear -y Sepal.Length
prml-fit dirichlet
prml-fit kernel
prml-fit gaussian --unbiased
prml-fit gaussian --step 0.1
prml-lda -f Species~log(Sepal.Length)
prml-lda -y Species --method least-squares
prml-posterior gaussian
prml-fit --predict dirichlet:alpha=1,2
prml-terms ~Sepal.Length
END
    refuses 2 'without --missing marginalize' prml-fit gaussian --max-iter 5 gaps.csv
    prml-fit gamma -q --partial gaps.csv >dropping
    prml-fit gamma -q --partial "${KEEP[@]}" gaps.csv >keeping
    refuses 1 'option --missing' prml-merge dropping keeping
}
