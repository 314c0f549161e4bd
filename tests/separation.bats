#!/usr/bin/env bats
# Rows that a likelihood predicts exactly, and columns that an --init model had no use for.
load helpers
load staff
load policies

# The few patients with the sign are all ill.
patients() {
    csv age,bmi,sign,y \
        53,27.5,1,1 53,21.1,0,1 54,23.4,0,1 54,25.9,0,0 55,22.8,0,0 45,26.8,0,1 47,22.7,0,1 50,24.2,0,1 \
        60,16.9,1,1 31,24.5,0,0 52,25.7,0,1 39,23.9,0,0 56,27.0,0,1 34,25.5,0,0 38,23.0,0,0 41,24.7,0,0 \
        50,23.5,1,1 56,27.7,0,0 42,27.2,0,1 59,21.8,0,0 50,21.3,0,1 51,25.8,0,0 39,25.6,0,1 52,27.3,0,0 \
        53,28.7,1,1 47,22.6,0,0 53,27.7,0,0 35,24.7,0,0 58,25.6,0,1 38,27.7,0,0 44,25.0,0,1 55,27.6,0,1 \
        49,24.2,1,1 61,18.2,0,1 50,20.7,0,0 43,27.6,0,0 57,28.7,0,1 41,20.5,0,1 49,22.9,0,1 48,27.6,0,1
}

separated() {
    awk -F, '$1 == "separated" { print $3 }' "$1" | xargs
}

@test "a level with one outcome is named, and the rest is R's limit" {
    patients >d
    warns 'no finite estimate for "sign",' prml-fit logistic -y y d >m
    assert_equal "$(separated m) $(value m converged) [$(value m std_error 1 sign)]" "sign 1 []"
    agree "$(value m coefficient 1 age) $(value m std_error 1 age) $(value m log_likelihood)" "0.0782246 0.0483145 -22.6887" 5
    prml-fit --predict m d | awk -F, '$3 == 1 { exact += $NF > 1 - 1e-6; rows++ } END { exit !(rows && exact == rows) }'
}

@test "the limit is the fit of the other rows, for every link and family" {
    policies | awk -F, -v OFS=, 'NR > 1 && NR % 50 == 0 { $3 = "zone"; $5 = $6 = $9 = 0; $8 = 4; $10 = "no" } 1' >d
    grep -v zone d >rest
    while read -r -u 5 -a fit; do
        warns '"area=zone"' prml-fit "${fit[@]}" -x age,area d >m
        prml-fit "${fit[@]}" -x age,area rest >other
        assert_equal "$(separated m) $(value m converged)" "area=zone 1"
        near "$(grep -v =zone m | figures /dev/stdin coefficient) $(figures m log_likelihood)" \
            "$(figures other coefficient log_likelihood)" 1e-7
        near "$(grep -v =zone m | figures /dev/stdin std_error)" "$(figures other std_error)" 1e-7
        near "$(csv age,area 20,zone | prml-fit --predict m | awk -F, 'END { print $NF }')" 0 1e-6
    done 5<<'END'
logistic -y lapsed
logistic -y lapsed --link probit
logistic -y lapsed --link cloglog
glm --family poisson -y claims
glm --family negative-binomial -y calls
glm --family binomial --trials bids -y won
END
}

@test "a separated first level takes the intercept and the other levels with it" {
    policies | awk -F, -v OFS=, 'NR > 1 && NR % 50 == 0 { $3 = "abroad"; $10 = "no" } 1' >d
    prml-fit logistic -q -y lapsed -x age,area d >m
    grep -v abroad d | prml-fit logistic -y lapsed -x age,area >other
    assert_equal "$(separated m)" "(intercept) area=city area=rural area=town"
    near "$(value m coefficient yes age) $(value m std_error yes age)" \
        "$(value other coefficient yes age) $(value other std_error yes age)" 1e-7
}

@test "a tie, and one class of three, are limits too" {
    csv x,y 1,a 2,a 2,b 3,b | prml-fit logistic -q -y y >m
    near "$(value m log_likelihood)" "$(calc '2 * log(0.5)')"
    assert_equal "$(separated m)" "(intercept) x"
    # Setosa's petals are all shorter, which leaves R's glm of the other two.
    prml-fit logistic -q -y Species -x Petal.Length "$DATA/iris.csv" >m
    near "$(value m log_likelihood)" -16.71596112 1e-8
    near "$(calc "$(value m coefficient virginica Petal.Length) - $(value m coefficient versicolor Petal.Length)")" 9.001995029 1e-7
}

@test "rows that are all separated are an error that names the terms and the remedies" {
    csv z,x,y 5,1,a 3,2,a 4,3,b 4,4,b >d
    for link in logit probit cloglog; do
        refuses 1 'separate all.*\("x".*--ridge.*prml-posterior logistic' prml-fit logistic --link $link -y y d
    done
    refuses 1 'separate all.*"x"' prml-fit glm --family binomial --trials 5 -y y < <(csv x,y 1,0 2,0 3,5 4,5)
    assert_equal "$(prml-fit logistic -y y --ridge 1 d | all - converged)" 1
    warns "MacKay's" prml-posterior logistic -y y -x x d >m
    # There α·w² is γ, which for one weight is 1 - α·variance.
    near "$(calc "$(value m alpha) * ($(value m coefficient b x) ^ 2 + $(value m covariance '' x x))")" 1 1e-3
}

@test "one huge value among overlapping classes is no separation" {
    policies >d
    for options in '' '--ridge 2' '--lasso 2' '--link probit'; do
        read -ra words <<<"$options"
        prml-fit logistic -y lapsed -x age,power "${words[@]}" d >plain
        # Old drivers stay, so this row is exact, and the fit is that of the others.
        for fill in 1e20 9.97e36; do
            { cat d && echo "$fill,50,city,1,0,0,1,1,0,no"; } | prml-fit logistic -y lapsed -x age,power "${words[@]}" 2>said >m
            [[ ! -s said ]]
            near "$(figures m coefficient log_likelihood converged)" "$(figures plain coefficient log_likelihood) 1" 1e-7
        done
    done
    # On the other side it holds the slope at 0.
    { cat d && echo "1e20,50,city,1,0,0,1,1,0,yes"; } | prml-fit logistic -y lapsed -x age,power 2>said >m
    prml-fit logistic -y lapsed -x power d >plain
    [[ ! -s said ]]
    near "$(figures m log_likelihood converged)" "$(figures plain log_likelihood) 1"
}

@test "steps over shards find the limit" {
    patients >d
    deal d
    prml-fit logistic -q -y y --max-iter 1 d >m
    steps m prml-fit logistic
    assert_equal "$(separated m)" sign
    agree "$(value m coefficient 1 age) $(value m std_error 1 age) $(value m log_likelihood)" "0.0782246 0.0483145 -22.6887" 5
}

@test "a term that only the pilot's rows separate gets its estimate" {
    patients | prml-fit logistic -q -y y >pilot
    { patients && csv 40,25,1,0 55,22,1,0; } >d
    deal d
    prml-fit logistic -y y d >whole
    prml-fit logistic --init pilot d >m
    near "$(figures m coefficient std_error)" "$(figures whole coefficient std_error)" 1e-7
    steps pilot prml-fit logistic
    near "$(figures pilot coefficient std_error)" "$(figures whole coefficient std_error)" 1e-6
}

@test "--init fits a column that was constant or dependent in its own rows, in one run and over shards" {
    policies | awk -F, -v OFS=, '{ print $0, (NR == 1 ? "flag,twin" : (NR > 60 && NR % 3 == 0) "," (NR > 60 ? $2 % 9 : 2 * $1)) }' >d
    deal d
    while read -r -u 5 -a fit; do
        head -n 60 d | warns 'left out as constant: "flag"' prml-fit "${fit[@]}" >pilot
        prml-fit "${fit[@]}" d >whole
        prml-fit "${fit[@]}" --init pilot d >m
        near "$(figures m coefficient std_error log_likelihood)" "$(figures whole coefficient std_error log_likelihood)" 1e-7
        steps pilot prml-fit "${fit[@]}"
        near "$(figures pilot coefficient log_likelihood)" "$(figures whole coefficient log_likelihood)" 1e-6
    done 5<<'END'
logistic -y lapsed -x flag,age,twin
logistic -y area -x age,flag --ridge 2
logistic -f lapsed~flag+age+twin
glm --family poisson -y claims -x age,flag,area
END
}

@test "--init names a column that is still constant, and refuses what it cannot take in" {
    policies | awk -F, -v OFS=, '{ print $0, (NR == 1 ? "flag,plan" : (NR > 60) "," (NR > 60 ? "new" : "old")) }' >d
    head -n 60 d >early
    sed 2,60d d >late
    prml-fit logistic -q -y lapsed -x age,flag early >pilot
    warns 'left out.*"flag"' prml-fit logistic --init pilot late >m
    assert_equal "$(terms m)" "(intercept) age"
    prml-fit logistic -q -y lapsed -x age,flag --ridge 1 --standardize early >pilot
    refuses 1 'no deviation for "flag"' prml-fit logistic --init pilot --ridge 1 d
    prml-fit logistic -q -y lapsed -x age,plan early >pilot
    refuses 1 'no terms for "plan"' prml-fit logistic --init pilot d
    for rows in early late; do prml-fit logistic --init pilot --partial $rows; done >parts
    refuses 1 'no terms for "plan"' prml-merge parts
    prml-fit logistic -q -f 'lapsed ~ age + plan' early >pilot
    refuses 1 '"new" in "plan"' prml-fit logistic --init pilot d
}

@test "a level that lacks one of three classes is a limit, though no row is exact" {
    csv g,y p,a p,b p,c q,a q,b q,b >d
    warns '"g=q"' prml-fit logistic -f 'y ~ g' --header d >m
    near "$(figures m log_likelihood converged)" "$(calc '4 * log(1 / 3) + 2 * log(2 / 3)') 1"
    assert_equal "$(awk -F, '$1 == "separated" { print $2, $3 }' m)" "c g=q"
    near "$(value m coefficient b g=q) $(value m std_error b g=q)" "$(calc 'log(2)') $(calc 'sqrt(3.5)')" 1e-8
    csv g,y p,b p,c p,c q,a q,b | prml-fit logistic -q -f 'y ~ g' --header >m
    near "$(figures m log_likelihood converged)" "$(calc 'log(1 / 3) + 2 * log(2 / 3) + 2 * log(1 / 2)') 1"
}

@test "separated rows of a huge weight do not pull on the others" {
    csv g,y,n a,1,3 b,0,1e9 | prml-fit glm -q --family binomial --trials n -f 'y ~ g' >m
    near "$(value m coefficient y '(intercept)')" "$(calc 'log(1 / 2)')" 1e-8
    # Rare events are not exact where the trials are so many. Level a has 4 in 2e10, and b has 2 in 4e10.
    csv g,y,n a,0,1e10 a,4,1e10 b,0,3e10 b,2,1e10 c,0,1e10 | prml-fit glm -q --family binomial --trials n -f 'y ~ g' >m
    near "$(value m coefficient y g=b) $(value m converged)" "$(calc 'log(1 / 4)') 1" 1e-8
    csv g,y,w a,1,1 a,0,2 b,0,1e12 | prml-fit logistic -q -w w -f 'y ~ g' >m
    near "$(value m coefficient 1 '(intercept)')" "$(calc 'log(1 / 2)')" 1e-8
}

@test "a fill value leaves the posterior and the steps over shards right, and in two columns draws a warning" {
    policies >plain
    { cat plain && echo "1e38,50,city,1,0,0,1,1,0,no"; } >d
    near "$(prml-posterior logistic -y lapsed -x age,power d | all - coefficient)" \
        "$(prml-posterior logistic -y lapsed -x age,power plain | all - coefficient)" 1e-4
    prml-fit logistic -q -y lapsed -x age,power --max-iter 1 d >m
    for _ in $(seq 45); do
        prml-fit logistic --init m --partial d | prml-merge -q -o m
        assert_equal "$(value m converged)" 0
    done
    { cat plain && echo "1e20,1e20,city,1,0,0,1,1,0,no"; } >d
    warns '"age", "power" each have.*1e\+20.*--na' prml-fit logistic -y lapsed -x age,power --ridge 1 d >m
}
