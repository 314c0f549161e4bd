# Conjugate posteriors. Constants are from R 4.2 (qbeta, qgamma, t.test, dnbinom) unless scipy is named.
load helpers

# figures MODEL UNKNOWN ROW [COLUMN]: estimate, mode, sd, lower and upper.
figures() {
    local figure
    for figure in estimate mode sd lower upper; do
        value "$1" "$figure" "${@:2}"
    done
}

values() {
    grep -E "^($2)," "$1" | cut -d, -f5
}

@test "Beta(2, 2) and three ones give Beta(5, 2), where maximum likelihood says 1" {
    csv x 1 1 1 >d.csv
    prml-posterior bernoulli --prior beta:a=2:b=2 d.csv >m
    assert_equal "$(value m a '' x) $(value m b '' x)" "5 2"
    near "$(figures m p x)" "$(calc 5/7) 0.8 $(calc 'sqrt(10 / 49 / 8)') 0.358765421002325 0.956728131707258"
    near "$(value m log_evidence)" "$(calc 'log(2/4 * 3/5 * 4/6)')"
    near "$(csv x 1 0 | prml-posterior --predict m | column log_density)" "$(calc 'log(5/7)') $(calc 'log(2/7)')"
    assert_equal "$(prml-fit bernoulli d.csv | value - p '' x)" 1
}

@test "under a flat prior, each number of successes is as likely" {
    csv k,n 3,10 | prml-posterior binomial --trials n >m
    near "$(values m 'a|b|log_evidence')" "4 8 $(calc '-log(11)')"
    csv k 400000000000000 | prml-posterior binomial --trials 1e15 >m
    near "$(value m log_evidence)" "$(calc '-log(1e15 + 1)')" 1e-13
}

@test "huge shapes give their interval and evidence, and nothing else on stdout" {
    timeout 20 prml-posterior bernoulli --prior beta:a=1e8:b=1e8 /dev/null >m
    near "$(values m 'lower|upper')" "0.499930704809029 0.500069295190971" 1e-14
    csv x 1 0 1 | timeout 20 prml-posterior bernoulli --prior beta:a=1e15:b=1e15 >m
    near "$(value m upper p x)" "$(calc '.5 + 1.959963984540054 * sqrt(.25 / 2e15)')" 1e-15
    near "$(value m log_evidence)" "$(calc '-3 * log(2)')" 1e-13
    assert_equal "$(awk -F, 'NF != 5' m)" ""
    csv x 1 -1 | prml-posterior gaussian --known-mean 0 --prior gamma:shape=1e15:rate=1e15 >m
    near "$(value m log_evidence)" "$(calc '-log(2 * pi) - 1')" 1e-13
}

@test "poisson starts from Jeffreys' prior, which has no evidence" {
    csv x 2 3 4 | prml-posterior poisson >m
    near "$(values m 'shape|rate')" "9.5 3"
    near "$(figures m rate x)" "$(calc 9.5/3) $(calc 8.5/3) $(calc 'sqrt(9.5)/3') 1.48441941366466 5.47538781028828"
    run ! grep ^log_evidence m
    near "$(csv x 2 | prml-posterior --predict m | column log_density)" -1.59604853532167
}

@test "categorical: marginal intervals, the joint mode, and evidence" {
    csv x b a b c | prml-posterior categorical >m
    near "$(values m alpha)" "2 3 2"
    near "$(figures m p b)" "$(calc 3/7) 0.5 $(calc 'sqrt(12 / 49 / 8)') 0.118117248757025 0.777221904496488"
    near "$(value m log_evidence)" "$(calc 'log(1/3 * 1/4 * 2/5 * 1/6)')"
}

@test "a category first seen on the second day gets the prior's alpha" {
    csv x b b c | prml-posterior categorical --prior dirichlet:alpha=0.5 -o m
    near "$(csv x b z | prml-posterior --predict m | column log_density)" "$(calc 'log(2.5/4)') $(calc 'log(.5/4.5)')"
    csv x a b | prml-posterior categorical --prior m -o m
    near "$(values m alpha)" "1.5 3.5 1.5"
    csv u,v 1,2 | prml-posterior multinomial --prior dirichlet:alpha=0.5 -o m
    csv w,v,u 4,1,1 | prml-posterior multinomial --prior m -o m
    near "$(value m alpha '' u) $(value m alpha '' v) $(value m alpha '' w)" "2.5 3.5 4.5"
}

@test "several alphas bind by name or in order, and admit no other category" {
    csv x b a b >d.csv
    near "$(prml-posterior categorical --prior dirichlet:alpha=10,20 d.csv | values - alpha)" "11 22"
    near "$(prml-posterior categorical --prior dirichlet:alpha=10,20,30:names=c,b,a d.csv | values - alpha)" "31 22 10"
    near "$(prml-posterior categorical --prior dirichlet:alpha=2:names=b,c d.csv | values - alpha)" "3 4 2"
    refuses 1 'lacks the category "a"' prml-posterior categorical --prior dirichlet:alpha=1,2:names=b,c d.csv
    refuses 1 '3 categories and the data have 2' prml-posterior categorical --prior dirichlet:alpha=1,2,3 d.csv
}

@test "the default prior gives the classical t interval, wherever the data lie" {
    prml-posterior gaussian -x waiting "$DATA/faithful.csv" >m
    near "$(values m 'lower|upper')" "69.2741807726358 72.5199368744230 0.00453795502329531 0.00635879092180538" 1e-13
    prml-posterior gaussian -x waiting --interval 0.9 "$DATA/faithful.csv" >m
    near "$(value m lower mean waiting) $(value m upper mean waiting)" "69.5365281404130 72.2575895066458"
    column waiting "$DATA/faithful.csv" | sed 's/^/1000000/' | prml-posterior gaussian >far
    near "$(value far rate '' 1) $(value far sd mean 1)" "$(value m rate '' waiting) $(value m sd mean waiting)" 1e-12
}

@test "a known covariance: precisions add, and a plain Gaussian differs from its posterior" {
    csv x 1 3 | prml-posterior gaussian --known-covariance 4 --prior gaussian:mean=-1:variance=1 >m
    near "$(values m 'mean|covariance|known_covariance')" "0 $(calc 2/3) 4"
    near "$(value m log_evidence)" "$(calc '-log(2 * pi) - log(24) / 2 - (5 * 4 - 2 * 8 + 5 * 16) / 48')"
    assert_equal "$(csv x 0 | prml-posterior --predict m | head -n 1)" x,log_density
    near "$(csv x 0 | prml-posterior --predict m | column log_density)" "$(calc '-log(2 * pi * 14/3) / 2')"
    grep -v ^likelihood m >plain
    near "$(csv x 0 | prml-posterior --predict plain | column log_density)" "$(calc '-log(2 * pi * 2/3) / 2')"
    near "$(csv x 1 3 | prml-posterior gaussian --known-covariance 4 | values - 'mean|covariance')" "2 2"
}

@test "a known mean takes squares about that mean, for a precision or a variance" {
    csv x 2 3 4 >d.csv
    near "$(prml-posterior gaussian --known-mean 1 d.csv | values - 'shape|rate')" "1.5 7"
    prml-posterior gaussian --known-mean 1 --prior inverse-gamma:shape=3:scale=2 d.csv >m
    near "$(values m 'shape|scale')" "4.5 9"
    near "$(figures m variance x)" "$(calc 9/3.5) $(calc 9/5.5) $(calc '9 / 3.5 / sqrt(2.5)') 0.946234543286878 6.665705077038305"
}

# scipy: rank-one updates and multivariate_t; the interval by quad over a χ² mixture of Gaussians.
@test "normal-wishart and wishart" {
    csv u,v 1,2 3,1 2,6 | prml-posterior gaussian --prior normal-wishart:mean=0,0:strength=2:dof=3:scale=2,.5,.5,1 >m
    near "$(values m 'mean|strength|dof|scale|log_evidence')" \
        "1.2 1.8 5 6 0.16602669592247216 -0.03784969829950632 0.0471749862863412 -19.245800788229456" 1e-13
    near "$(csv v,u 1,0 | prml-posterior --predict m | column log_density)" -3.467526778454449
    csv u,v | prml-posterior gaussian --known-mean 0,0 --prior wishart:dof=5:scale=1,.5,.5,1 >m
    near "$(figures m precision u v)" "2.5 1 2.5 -1.2437191070542848 8.511820415247758"
}

@test "--strength turns a fit into a prior worth so many rows" {
    near "$(csv x 1 | prml-posterior bernoulli --prior bernoulli:p=.25 --strength 8 | values - 'a|b')" "3 6"
    near "$(csv x 1 | prml-posterior poisson --prior poisson:rate=3 --strength 4 | values - 'shape|rate')" "13 5"
    csv x a a a b | prml-fit categorical >fit
    near "$(csv x b | prml-posterior categorical --prior fit --strength 8 | values - alpha)" "6 3"
    csv x 1 5 | prml-fit gaussian >fit
    near "$(prml-posterior gaussian --prior fit --strength 10 /dev/null | values - 'mean|strength|shape|rate')" "3 10 5 20"
    near "$(prml-posterior gaussian --prior fit --strength 10 --known-mean 2 /dev/null | values - 'shape|rate')" "5 25"
    near "$(prml-posterior gaussian --prior fit --strength 10 --known-covariance 5 /dev/null | values - 'mean|covariance')" "3 0.5"
    prml-posterior gaussian --prior gaussian:mean=1,2:covariance=4,2,2,3 --strength 5 /dev/null >m
    near "$(values m 'mean|strength|dof|scale')" "1 2 5 5 0.075 -0.05 0.1"
}

@test "an improper posterior says how many rows it needs" {
    refuses 1 'at least 2 rows' prml-posterior gaussian <(csv x 1)
    refuses 1 'at least 4 rows' prml-posterior gaussian <(csv x,y,z 1,2,3 2,1,7 0,0,1)
    refuses 1 'at least 2 rows' prml-posterior gaussian --known-mean 0,0 <(csv x,y 1,2)
    refuses 1 'at least 1 row' prml-posterior gaussian --known-covariance 1 <(csv x)
    refuses 1 'at least 1 row' prml-posterior poisson <(csv x)
    refuses 1 '"x" is constant.*2 rows' prml-posterior gaussian <(csv x 0.1 0.1 0.1)
    refuses 1 '1 row with a failure' prml-posterior bernoulli --prior bernoulli:p=1 --strength 2 <(csv x 1)
}

@test "a wrong prior or option is named" {
    csv x 1 0 1 >d.csv
    refuses 1 'gamma model is no prior.*beta' prml-posterior bernoulli --prior gamma:shape=1:rate=1 d.csv
    refuses 1 'add --strength' prml-posterior bernoulli --prior bernoulli:p=.5 d.csv
    refuses 1 '"a" is -1' prml-posterior bernoulli --prior beta:a=-1:b=1 d.csv
    refuses 1 'known-mean' prml-posterior gaussian --prior gamma:shape=1:rate=1 d.csv
    refuses 1 'variables \("y"\)' prml-posterior bernoulli --prior beta:a=1:b=1:names=y d.csv
    prml-posterior poisson d.csv >m
    refuses 1 'posterior of poisson' prml-posterior gaussian --known-mean 0 --prior m d.csv
    refuses 1 'likelihood "binomial"' prml-sample <(sed s/likelihood,poisson/likelihood,binomial/ m)
    refuses 2 --strength prml-posterior bernoulli --strength 2 d.csv
    refuses 2 --strength prml-posterior bernoulli --strength 2 --prior beta:a=1:b=1 d.csv
    refuses 2 --known-mean prml-posterior poisson --known-mean 1 d.csv
    refuses 2 '--known-mean has 2 values' prml-posterior gaussian --known-mean 1,2 d.csv
    refuses 2 'not positive definite' prml-posterior gaussian --known-covariance -1 d.csv
    refuses 2 'nothing unknown' prml-posterior gaussian --known-covariance 1 --known-mean 1 d.csv
}

@test "a prior carries its columns, outcome and known values, by name" {
    csv id,coin 1,H 2,T | prml-posterior bernoulli -x coin --success H -o m
    csv coin,id H,3 H,4 | prml-posterior bernoulli --prior m -o m
    near "$(values m 'a|b')" "4 2"
    csv u,v 1,12 3,11 2,16 0,9 >d.csv
    prml-posterior gaussian --known-mean 1,10 d.csv -o m
    prml-posterior gaussian --prior m -x v,u d.csv -o m
    prml-posterior gaussian --known-mean 10,1 -x v,u d.csv d.csv >both
    near "$(values m 'dof|scale|known_mean')" "$(values both 'dof|scale|known_mean')"
}

@test "a prior that an empty input gave back still binds to any column" {
    prml-posterior bernoulli --prior beta:a=2:b=3 /dev/null -o m
    csv clicked 1 | prml-posterior bernoulli --prior m -o m
    assert_equal "$(value m a '' clicked)" 3
    prml-posterior poisson -g g --prior gamma:shape=2:rate=3 /dev/null -o m
    csv g,calls A,4 | prml-posterior poisson --prior m -o m
    csv g,calls B,1 | prml-posterior poisson --prior m -o m
    near "$(values m shape)" "6 3"
}

@test "a prior so far from the data that the scale loses its digits draws a warning" {
    csv x,y 10000001,10000002 10000003,10000001 10000000,10000007 >d.csv
    warns 'few digits' prml-posterior gaussian --prior normal-wishart:mean=0,0:strength=1:dof=3:scale=1,0,0,1 d.csv >m
}

@test "a failed update leaves the prior's file as it was" {
    csv x 1 | prml-posterior bernoulli -o m
    cp m before
    refuses 1 '"7"' prml-posterior bernoulli --prior m -o m <(csv x 1 7)
    cmp m before
}

@test "groups without rows keep their prior, and new ones start from the first" {
    csv g,x A,1 B,0 B,0 | prml-posterior bernoulli -g g --prior beta:a=2:b=3 -o m
    csv g,x B,1 | prml-posterior bernoulli -g g --prior m -o m
    csv g,x C,1 B,1 | prml-posterior bernoulli --prior m -o m
    near "$(values m 'a|b')" "3 3 4 5 3 3"
    near "$(values m n)" "0 1 1"
    near "$(csv x,g 1,B 1,C | prml-posterior --predict m | column log_density)" "$(calc 'log(4/9)') $(calc 'log(.5)')"
    csv g,x A,1 D,0 | prml-posterior bernoulli --prior m --partial >one
    csv g,x A,1 C,0 | prml-posterior bernoulli --prior m --partial >two
    near "$(prml-merge one two | values - 'a|b')" "5 3 4 5 3 4 2 4"
}

@test "a group that cannot be solved is left out, and a damaged one is refused" {
    csv g,x A,1 A,2 B,5 >d.csv
    warns 'group "B".*2 rows' prml-posterior gaussian -g g d.csv >m
    assert_equal "$(grep -c ^family m)" 1
    prml-posterior poisson -g g d.csv | sed 's/^rate,,x,,1,B/rate,,x,,-1,B/' >m
    refuses 1 'group "B".*"rate"' prml-posterior poisson --prior m d.csv
}

@test "shards of different priors or known values do not merge" {
    csv x 1 2 >d.csv
    prml-posterior gaussian --known-mean 0 d.csv >a
    refuses 1 known-mean prml-merge a <(prml-posterior gaussian --known-mean 1 d.csv)
    refuses 1 'prior differs' prml-merge a <(prml-posterior gaussian --known-mean 0 --prior gamma:shape=1:rate=1 d.csv)
}

@test "snapshots skip what is improper, and the last is a prior" {
    csv x 1 2 6 | prml-posterior gaussian --every 1 >m
    near "$(values m mean)" "1.5 3"
    near "$(csv x 7 | prml-posterior gaussian --prior m | values - mean)" 4
    refuses 1 snapshots prml-merge m
}

@test "--every answers a live stream" {
    mkfifo rows models
    prml-posterior bernoulli --every 2 <rows >models 3>&- &
    exec 7>rows 8<models
    local a
    echo x >&7
    for a in 3 5; do
        csv 1 1 >&7
        assert_equal "$(timeout 20 sed /^end/q <&8 | value - a '' x)" "$a"
    done
    exec 7>&-
    wait $!
}

# calibrated FAMILY PRIOR MEAN VARIANCE UNKNOWN AWK OPTION...: 4,000 unknowns t from the prior; AWK simulates a cell.
calibrated() {
    prml-sample -n 4000 --seed 1 "$2" --no-header |
        awk -F, "function z() { return sqrt(-2 * log(1 - rand())) * cos(8 * atan2(1, 1) * rand()) }
            BEGIN { srand(1); print \"g,x\" } { t = \$1; for (i = 0; i < 5; i++) { $6; print NR \",\" x } }" |
        prml-posterior "$1" -g g --prior "$2" "${@:7}" |
        awk -F, -v unknown="$5" '$2 != unknown { next } $1 == "estimate" { n++; m += $5; s += $5 ^ 2 } $1 == "sd" { s += $5 ^ 2 }
            END { print m / n, s / n - (m / n) ^ 2 }' >moments
    local mean variance
    read -r mean variance <moments
    near "$(calc "($mean - $3) / sqrt($4)")" 0 0.06
    near "$(calc "$variance / ($4)")" 1 0.08
}

@test "over simulated data, the posterior's mean and variance average to the prior's" {
    calibrated bernoulli beta:a=2:b=3 0.4 0.04 p 'x = rand() < t'
    calibrated poisson gamma:shape=6:rate=2 3 1.5 rate 'x = 0; for (u = rand(); u > exp(-t); u *= rand()) x++'
    calibrated gaussian gaussian:mean=1:variance=2 1 2 mean 'x = t + 3 * z()' --known-covariance 9
    calibrated gaussian gamma:shape=6:rate=2 3 1.5 precision 'x = z() / sqrt(t)' --known-mean 0
    # shellcheck disable=SC2016
    calibrated gaussian normal-gamma:mean=1:strength=2:shape=6:rate=5 1 0.5 mean 'x = t + z() / sqrt($2)'
}

# bats test_tags=threads
@test "many groups, across many blocks, each count their own rows" {
    awk 'BEGIN { print "g,x"; for (i = 0; i < 300000; i++) print "k" (i * 7919) % 3000 "," (i < 100000 + 3000 * (i % 2)) }' >d.csv
    prml-posterior bernoulli -g g -j 3 d.csv | awk -F, '$1 == "a" { print $6 "," $5 - 1 }' | sort >got
    awk -F, 'NR > 1 { ones[$1] += $2 } END { for (g in ones) print g "," ones[g] }' d.csv | sort | cmp - got
}
