#!/usr/bin/env bats
# Least squares. Constants marked "R" are from R 4.2's lm on the same data.
load helpers

# agree ACTUAL CERTIFIED DIGITS: each value has so many correct digits; against a certified 0, decimals.
agree() {
    paste <(echo "$1") <(echo "$2") | awk -v digits="$3" '{
        error = ($1 - $2) / ($2 == 0 ? 1 : $2)
        if (NF != 2 || error > 10 ^ -digits || -error > 10 ^ -digits) { print $1 " against " $2; exit 1 }
    }'
}

nist_sets() {
    csv Norris 'Pontius --basis polynomial:2' 'NoInt1 --no-intercept' 'NoInt2 --no-intercept' Longley \
        'Filip --basis polynomial:10' Wampler{1,2,3,4,5}' --basis polynomial:5'
}

@test "NIST's eleven regressions have 13 correct digits: coefficients, standard errors, residual deviations" {
    need_reference
    while read -ra words; do
        file=$REFERENCE/nist-lls/${words[0]}.dat
        prml-fit linear --skip 60 --no-header -y 1 "${words[@]:1}" "$file" >m
        agree "$(all m coefficient)" "$(awk 'NR < 60 && $1 ~ /^B[0-9]+$/ && $2 != "=" { print $2 }' "$file")" 13
        agree "$(all m std_error)" "$(awk 'NR < 60 && $1 ~ /^B[0-9]+$/ && $2 != "=" { print $3 }' "$file")" 13
        agree "$(all m residual_sd)" "$(awk '$1 $2 == "StandardDeviation" && $3 ~ /^[0-9]/ { print $3 }' "$file")" 13
        agree "$(all m r_squared)" "$(awk '$1 == "R-Squared" { print $2 }' "$file")" 13
    done < <(nist_sets)
}

# bats test_tags=threads
@test "Filip keeps its digits when each row comes 500 times, sorted, over many blocks" {
    need_reference
    file=$REFERENCE/nist-lls/Filip.dat
    tail -n +61 "$file" | sort -k2,2g | awk 'NF { for (i = 0; i < 500; i++) print }' >long
    prml-fit linear -j3 --no-header -y 1 --basis polynomial:10 long >m
    agree "$(all m coefficient)" "$(awk 'NR < 60 && $1 ~ /^B[0-9]+$/ && $2 != "=" { print $2 }' "$file")" 13
}

@test "PRML Table 1.1" {
    need_reference
    prml-fit linear -y t --basis polynomial:1 "$REFERENCE/classic/curvefitting.csv" >m
    near "$(all m coefficient)" "0.82 -1.27" 0.005
    prml-fit linear -y t --basis polynomial:3 "$REFERENCE/classic/curvefitting.csv" >m
    near "$(all m coefficient | xargs printf '%.2f\n')" "0.31 7.99 -25.43 17.37" 0
    prml-fit linear -y t --basis polynomial:0 "$REFERENCE/classic/curvefitting.csv" >m
    near "$(all m coefficient)" 0.19 0.005
}

@test "ESL Table 3.3: the prostate data" {
    need_reference
    awk -F'\t' 'NR == FNR { if (FNR > 1) for (j = 2; j <= 9; j++) { s[j] += $j; q[j] += $j * $j }; next }
        FNR > 1 { out = $11 ~ /T/ ? "train" : "test"
            for (j = 2; j <= 9; j++) printf "%.17g,", ($j - s[j] / 97) / sqrt((q[j] - s[j] ^ 2 / 97) / 96) >out
            print $10 >out }' "$REFERENCE/esl/prostate.data" "$REFERENCE/esl/prostate.data"
    prml-fit linear --no-header -y 9 train >m
    near "$(all m coefficient | xargs printf '%.3f\n')" "2.465 0.680 0.263 -0.141 0.210 0.305 -0.288 -0.021 0.267" 0
    near "$(prml-fit --predict m test | awk -F, '{ s += ($9 - $10) ^ 2 } END { print s / NR }')" 0.521 0.0005
}

@test "coefficients, errors, likelihood and a predictive interval are R's" {
    prml-fit linear -y eruptions "$DATA/faithful.csv" >m
    near "$(all m coefficient) $(all m std_error)" "-1.874015986410735 0.075627947951863 0.160143302304238 0.002218541451518"
    near "$(all m residual_sd) $(all m r_squared) $(all m log_likelihood)" "0.4965129356142 0.8114607609733 -194.507944551902"
    near "$(all m noise_covariance)" "$(calc '0.4965129356142 ^ 2 * 270 / 272')"
    csv waiting 80 | prml-fit --predict m --interval 0.9 --bare >out
    assert_equal "$(head -n 1 out)" predicted,sd,lower,upper
    near "$(tail -n 1 out | cut -d, -f1,3,4)" "4.176219849738 3.354535510119 4.997904189357"
}

@test "a text column in -x is a factor; its first level in order is the baseline, even if it comes last" {
    { head -n 1 "$DATA/iris.csv" && tail -n +2 "$DATA/iris.csv" | tac; } >reversed
    prml-fit linear -y Sepal.Length -x Petal.Length,Species reversed >m
    near "$(value m coefficient Sepal.Length Species=virginica)" -2.11766917193802 # R
    near "$(all m std_error)" "0.10609608403269 0.06478558553281 0.19346616021827 0.27346120742553"
    csv Species,Petal.Length virginica,5 unheard,5 >new
    warns 'empty results' prml-fit --predict m --interval 0.95 --bare new >out
    near "$(sed -n 2p out | cut -d, -f1,3,4)" "6.088680346477 5.410295588427 6.767065104527"
    assert_equal "$(sed -n 3p out)" ,,,
}

# bats test_tags=threads
@test "a level may first appear in the last of many rows" {
    awk 'BEGIN { print "x,site,y"; for (i = 0; i < 60000; i++) print i % 97 "," 2 + i % 2 "," 3 * (i % 97) + 5 * (i % 2); print "1,1,10" }' >d
    prml-fit linear -j3 -y y --factor site d >m
    near "$(all m coefficient)" "7 3 -7 -2"
    assert_equal "$(prml-fit linear -j1 -y y --factor site <d)" "$(cat m)"
}

@test "polynomials with interactions, several targets and the other bases are R's" {
    prml-fit linear -y 1 -x 3,4 --basis polynomial:2 --interactions "$DATA/iris.csv" >m
    near "$(value m coefficient Sepal.Length 'Petal.Length*Petal.Width')" 0.13428352087161
    near "$(all m std_error)" "0.23593937835322 0.31115691442614 0.69742232845768 0.09786338153342 0.44273822362489 0.51156781153534"
    prml-fit linear -y 1,2 -x 3 "$DATA/iris.csv" >m
    near "$(all m coefficient)" "4.3066034150476 0.4089222773512 3.4548744766781 -0.1057852962599"
    near "$(all m noise_covariance)" "0.1635002251055 0.0917540326006 0.1540725768227"
    assert_equal "$(prml-fit --predict m --bare "$DATA/iris.csv" | sed -n 1p)" predicted_Sepal.Length,predicted_Sepal.Width
    while IFS='|' read -r options expected; do
        read -ra words <<<"$options"
        prml-fit linear -y eruptions --basis "${words[@]}" "$DATA/faithful.csv" >m
        near "$(all m coefficient)" "$expected"
    done <<'CASES'
gaussian:3|28.74757098061 -26.42207881821 4.60598249192 -22.55690316678
sigmoid:3 --width 5|1.906088540852726 0.001616762123713 2.849980234062962 -1.059350807712025
tanh:3 --range 43,96|2.293306799624 -3.845437159479 7.015400064233 -5.313397670287
fourier:2 --period 100|4.0769398713625 0.7679953396298 1.4234485852512 0.1152124974069 -0.8062182584370
CASES
}

@test "a cubic in the years is predicted to rounding" {
    seq 2000 2020 | awk 'BEGIN { print "x,y" } { print $1 "," 1 + ($1 - 2010) ^ 3 }' >d
    prml-fit linear -y y --basis polynomial:3 d >m
    near "$(prml-fit --predict m d | column predicted)" "$(column y d)" 1e-12
    near "$(all m coefficient)" "$(calc '1 - 2010 ^ 3') $((3 * 2010 * 2010)) -6030 1" 1e-15
}

@test "the predictive spread is least at the mean of x" {
    seq 500 519 | awk 'BEGIN { print "x,y" } { print $1 "," $1 * 7 % 5 }' | prml-fit linear -y y >m
    run -0 bash -c "seq 500 0.5 519 | prml-fit --predict m --interval 0.95 | sort -t, -k3,3g | sed -n 1p"
    assert_output --regexp '^509\.5,'
}

@test "constant and dependent columns are left out and named, whatever their units, and predictions do not need them" {
    awk -F, -v OFS=, 'NR == 1 { print $0, "tenth", "twice"; next } { print $0, 0.1, $2 * 2e-9 }' "$DATA/faithful.csv" >d
    warns 'constant: "tenth"' prml-fit linear -y eruptions d >m
    warns 'dependent.*"twice"' prml-fit linear -y eruptions d >m
    near "$(all m std_error)" "0.160143302304238 0.002218541451518" # R
    near "$(csv waiting 80 | prml-fit --predict m | column predicted)" 4.176219849738
}

@test "weight k is k copies, and fractions draw a warning" {
    awk -F, 'NR == 1 { print $0 ",w"; next } { print $0 "," NR % 4 }' "$DATA/faithful.csv" >weighted
    awk -F, '{ for (i = 0; i < (NR == 1 ? 1 : NR % 4); i++) print }' "$DATA/faithful.csv" >copies
    for options in '--basis polynomial:3' '--lasso cv --standardize' '--lms --step 1e-5'; do
        read -ra words <<<"$options"
        prml-fit linear -y eruptions -w w "${words[@]}" weighted >a
        prml-fit linear -y eruptions "${words[@]}" copies >b
        same_model a b
    done
    csv x,y,w 1,2,0.5 2,3,1.5 3,5,2 >d
    warns 'fraction' prml-fit linear -y y -w w d >m
}

# bats test_tags=threads
@test "a long, well-conditioned file gives the same fit in doubles as in double-double, and the same bytes on any threads" {
    prml-sample -n 30000 --seed 5 --digits 6 gaussian:mean=1e6,2,3:covariance=4,1,2,1,3,1,2,1,5 >d
    prml-fit linear -j1 -y x3 d >a
    assert_equal "$(prml-fit linear -j3 -y x3 < <(cat d))" "$(cat a)"
    # A factor, though it has one level, takes the exact path.
    sed 's/$/,k/' d | prml-fit linear -q -y x3 -x x1,x2,k >b
    near "$(all a coefficient) $(all a std_error)" "$(all b coefficient) $(all b std_error)" 1e-12
}

@test "a hand-written model predicts, and prml-sample --at adds its noise" {
    csv format,,,,1 family,linear,,, 'coefficient,y,(intercept),,1' coefficient,y,x^2,,2 'coefficient,y,x*z,,3' \
        coefficient,y,site=north,,10 noise_covariance,,y,y,4 end,,,, >m
    near "$(csv x,z,site 2,5,north 2,5,south | prml-fit --predict m | column predicted)" "49 39"
    awk 'BEGIN { print "x,z,site"; for (i = 0; i < 200000; i++) print "2,5,north" }' >rows
    prml-sample --at rows --seed 1 m | prml-fit gaussian -x y >fit
    near "$(value fit mean '' y) $(value fit covariance '' y y)" "49 4" 0.03
    refuses 2 'name their file with --at' prml-sample m
}

@test "LMS follows the textbook rule, continues from --init, and refuses to diverge" {
    csv x,y 1,2 2,3 >d
    prml-fit linear -y y --lms --step 0.1 d >m
    near "$(all m coefficient)" "0.44 0.68" # (0.2, 0.2), then an error of 2.4
    prml-fit linear -y y --lms --step 0.1 --epochs 2 d >a
    prml-fit linear --lms --step 0.1 --init m d >b
    near "$(all b coefficient)" "$(all a coefficient)"
    refuses 1 'diverged.*--step' prml-fit linear -y eruptions --lms --step 0.001 "$DATA/faithful.csv"
    head -n 6 "$DATA/faithful.csv" >few
    refuses 1 'diverged.*--step' prml-fit linear -y eruptions --lms --step 0.001 few
}

@test "the normalised step reaches least squares, and with weight decay, ridge" {
    prml-sample -n 200 --seed 1 gaussian:mean=0,3:covariance=1,2,2,5 >d
    for ridge in 0 100; do
        prml-fit linear -y x2 --ridge $ridge d >exact
        prml-fit linear -y x2 --ridge $ridge --lms --epochs 300 d >m
        near "$(all m coefficient)" "$(all exact coefficient)" 0.02
    done
}

@test "options that do not go together are bad usage" {
    for options in '--step 1' '--period 3' '--basis fourier:2' '--range 0,1' '--bridge 1' '--ridge cv --lasso cv' \
        '--lms --lasso 1' '--penalize-intercept' '--basis gaussian:3 --interactions' '--basis gaussian:3 --every 5' \
        '--lms --partial' '--ridge cv --partial' '--basis tanh:3 --partial' '--unbiased'; do
        read -ra words <<<"$options"
        refuses 2 -- prml-fit linear -y eruptions "${words[@]}" "$DATA/faithful.csv"
    done
    refuses 1 'limit of 10,000' prml-fit linear -y 1 -x 2-4 --basis polynomial:50 --interactions "$DATA/iris.csv"
}

@test "a hand-written model may name a product's factors in any order, or have an intercept alone" {
    csv format,,,,1 family,linear,,, 'coefficient,y,(intercept),,1' coefficient,y,z,,0 coefficient,y,x,,1 \
        'coefficient,y,x*z,,2' noise_covariance,,y,y,1 end,,,, >m
    assert_equal "$(csv x,z 3,2 | prml-fit --predict m --bare)" "$(csv predicted 16)"
    csv format,,,,1 family,linear,,, 'coefficient,y,(intercept),,7' noise_covariance,,y,y,1 end,,,, >m
    assert_equal "$(csv x 3 | prml-fit --predict m)" "$(csv x,predicted 3,7)"
    refuses 1 'lacks the row "noise_covariance,,y,y"' prml-fit --predict <(grep -v noise m) /dev/null
}

@test "distant rows of negligible weight leave the fit of the others" {
    awk 'BEGIN {
        print "x,y,w"
        for (i = 0; i < 500; i++) print 1e6 + i ",0,1e-60"
        for (x = 1; x <= 6; x++) print x "," x ^ 2 + x ^ 3 ",1"
    }' >d
    prml-fit linear -y y -w w --basis polynomial:3 d >m
    near "$(all m coefficient)" "0 0 1 1"
}
