# prml-fit's exponential families. Constants are from R 4.2 (its d* functions; uniroot or Newton on digamma for shapes).
load helpers

# density MODEL ROW...
density() {
    csv "${@:2}" | prml-fit --predict "$1" --bare | column log_density
}

@test "bernoulli reads each spelling of an outcome, each column on its own" {
    csv a,b,c 1,TRUE,no 0,false,no 1,true,Yes 1,False,no | prml-fit bernoulli >m
    near "$(value m p '' a) $(value m p '' b) $(value m p '' c)" "0.75 0.5 0.25"
    near "$(value m natural '' a)" "$(calc 'log(3)')"
    near "$(value m log_likelihood)" "$(calc '6 * log(.75) + 2 * log(.25) + 4 * log(.5)')"
    near "$(density m a,b,c yes,0,1)" "$(calc 'log(.75 * .5 * .25)')"
}

@test "--success names the outcome, in predictions too" {
    prml-fit bernoulli -x Species --success setosa "$DATA/iris.csv" >m
    near "$(density m Species setosa other)" "$(calc 'log(1/3)') $(calc 'log(2/3)')"
}

@test "natural parameters are written only where they are finite" {
    csv x 1 1 1 | prml-fit bernoulli >m
    assert_equal "$(value m p '' x) $(value m log_likelihood)" "1 0"
    run ! grep ^natural m
    assert_equal "$(density m x 0)" -inf
}

@test "binomial takes trials from a column or a number" {
    csv k,n 3,10 5,12 0,3 | prml-fit binomial --trials n >m
    near "$(value m p '' k) $(value m log_likelihood)" "0.32 -4.20968330471419"
    run ! grep ^trials m
    near "$(density m n,k 2,1)" "$(calc 'log(2 * .32 * .68)')"
    refuses 2 --at prml-sample m
    assert_equal "$(csv n 0 | prml-sample --at - m)" "$(csv n,k 0,0)"
    csv k,n 3,10 5,10 | prml-fit binomial --trials n >m
    assert_equal "$(value m trials '' k)" 10
    assert_equal "$(csv n 0 | prml-sample --at - m)" "$(csv n,k 0,0)"
    refuses 2 --at prml-sample --at <(csv n 0) binomial:p=0.5:trials=3
    refuses 2 --trials prml-fit binomial "$DATA/faithful.csv"
}

@test "categorical orders its labels, and gives an unseen one no mass" {
    csv x 10 9 10 2 10 9 | prml-fit categorical >m
    assert_equal "$(awk -F, '$1 == "p" { printf "%s ", $3 }' m)" "2 9 10 "
    near "$(value m natural '' 2) $(value m natural '' 10)" "$(calc 'log(1/3)') 0"
    near "$(value m log_likelihood)" "$(calc 'log(1/6) + 2 * log(2/6) + 3 * log(3/6)')"
    assert_equal "$(density m x 7)" -inf
}

@test "multinomial counts its coefficient, and 1-of-K rows are categorical" {
    csv a,b 2,1 0,2 | prml-fit multinomial >m
    near "$(value m p '' a) $(value m log_likelihood)" "0.4 $(calc 'log(3 * .4^2 * .6 * .6^2)')"
    refuses 1 trials prml-sample m
    csv a,b 1,0 0,1 0,1 | prml-fit multinomial >m
    near "$(value m trials) $(value m log_likelihood)" "1 $(calc 'log(4/27)')"
}

@test "poisson keeps its digits at large counts" {
    prml-fit poisson -x waiting "$DATA/faithful.csv" >m
    near "$(value m rate '' waiting) $(value m log_likelihood)" "$(calc 19284/272) -1194.23920851077" 1e-13
    near "$(value m natural '' waiting)" "$(calc 'log(19284/272)')"
    csv x 999999000000 1000000000000 1000001000000 | prml-fit poisson >m
    near "$(value m log_likelihood)" -45.2033472735068 1e-11
}

@test "gamma, beta and dirichlet reach the maximum" {
    prml-fit gamma -x waiting "$DATA/faithful.csv" >m
    near "$(value m shape '' waiting) $(value m rate '' waiting) $(value m log_likelihood) $(value m converged)" \
        "25.123158641044796 0.354361084337491 -1102.925120137358 1" 1e-12
    near "$(value m natural shape waiting) $(value m natural rate waiting)" "24.123158641044796 -0.354361084337491"
    csv x .1 .25 .3 .55 .7 | prml-fit beta >m
    near "$(value m a '' x) $(value m b '' x) $(value m log_likelihood)" "1.74063704067171 2.84425236249835 1.11795677840702" 1e-12
    csv u,v,w .2,.3,.5 .1,.6,.3 .4,.4,.2 .25,.15,.6 | prml-fit dirichlet >m
    near "$(value m alpha '' u) $(value m alpha '' v) $(value m alpha '' w) $(value m log_likelihood)" \
        "2.51122649188491 3.58311302692896 4.00647218967650 5.40556773931576" 1e-12
}

# Concentrated data are Gaussian: shape = mean²/variance, and a + b = mean (1 - mean)/variance.
@test "shapes are found for concentrated data and for tiny shapes" {
    csv x 99999999 100000001 | prml-fit gamma >m
    near "$(value m shape '' x) $(value m log_likelihood)" "1e16 $(calc '-log(2 * pi) - 1')" 1e-7
    csv x "$(calc '.25 - 2^-30')" "$(calc '.25 + 2^-30')" | prml-fit beta >m
    near "$(value m a '' x) $(value m converged)" "$(calc '.25 * .25 * .75 * 2^60') 1" 1e-7
    csv x 1e-300 1e-100 .5 | prml-fit gamma >m
    near "$(value m shape '' x)" 0.00321939606884461 1e-14
    prml-sample -n 5000 --seed 1 dirichlet:alpha=0.03,0.05,1e9 | prml-fit dirichlet >m
    near "$(value m alpha '' x1) $(value m alpha '' x2) $(value m converged)" "0.03 0.05 1" 0.002
}

@test "constant data have no shape, and the error says so" {
    csv x,y 0.1,0.9 0.1,0.9 0.1,0.9 >d.csv
    for family in beta gamma dirichlet; do
        refuses 1 '"x" is constant' prml-fit "$family" d.csv
    done
}

@test "a value outside the support is named with its line and column" {
    local family cell
    while read -r family cell; do
        csv x,y 1,1 "1,$cell" >d.csv
        refuses 1 "d.csv:3: column \"y\": \"$cell\"" prml-fit "$family" d.csv
    done < <(csv 'bernoulli 2' 'bernoulli maybe' 'poisson -1' 'poisson 1.5' 'multinomial -2' 'gamma 0')
    refuses 1 ':3: column "x": "1" .*between 0 and 1' prml-fit beta <(csv x .5 1)
    refuses 1 ':2: .*do not sum to 1' prml-fit dirichlet <(csv x,y .5,.6)
    refuses 1 ':2: column "k": "11" is more than the trials' prml-fit binomial --trials 10 <(csv k 11)
    refuses 1 ':2: column "n"' prml-posterior binomial --trials n <(csv k,n 1,2.5)
    refuses 1 ':2: .*support' prml-fit --predict beta:a=2:b=5 --bare --no-header <(csv '' 1.5)
}

@test "typed distributions give their log densities" {
    near "$(density beta:a=2:b=5 x .3)" 0.77052480158129
    near "$(density gamma:shape=3:rate=4 x 2)" -3.14796973608038
    near "$(density gamma:shape=1:rate=4 x 0)" "$(calc 'log(4)')"
    near "$(density inverse-gamma:shape=3:scale=4 x .5)" "$(calc '-3.14796973608038 + log(4)')"
    near "$(density poisson:rate=2.5 x 4)" -2.01289090285133
    near "$(density binomial:p=0.4:trials=10 x 3)" -1.53715981920235
    near "$(density multinomial:p=.2,.3,.5 a,b,c 1,2,3)" -2.00248050054371
    near "$(density dirichlet:alpha=2,1,3:names=a,b,c c,b,a .5,.3,.2)" "$(calc 'log(60 * .2 * .25)')"
    near "$(density categorical:p=.2,.8:names=no,yes answer yes)" "$(calc 'log(.8)')"
    near "$(csv no yes | prml-fit --predict categorical:p=.2,.8:names=no,yes --bare)" "$(calc 'log(.2)') $(calc 'log(.8)')"
    near "$(density wishart:dof=3:scale=2,.5,.5,1 a,b,c 3,1,2)" -5.08473364315814 # scipy.stats.wishart
}

@test "ten probabilities of 0.1 are accepted, and an invalid parameter is named" {
    prml-sample -n 500 --seed 1 categorical:p=.1,.1,.1,.1,.1,.1,.1,.1,.1,.1 >d.csv
    assert_equal "$(column x d.csv | sort -u | wc -l)" 10
    local parameter model
    while read -r parameter model; do
        refuses 1 "\"$parameter\"|\"$parameter," prml-sample "$model"
    done <<'END'
p categorical:p=-0.1,0.6,0.5
p multinomial:p=0.5,0.6:trials=3
p bernoulli:p=1.5
trials binomial:p=0.5:trials=2.5
trials binomial:p=0.5
rate poisson:rate=-1
a beta:a=0:b=1
b beta:a=1
rate gamma:shape=1:rate=0
alpha dirichlet:alpha=1,-1
dof wishart:dof=1:scale=1,0,0,1
scale wishart:dof=3:scale=1,2,2,1
strength normal-gamma:mean=0:strength=0:shape=1:rate=1
END
}

@test "gaussian: the forms, --unbiased, natural parameters and the likelihood" {
    csv x,y 0,0 2,1 4,5 >d.csv
    prml-fit gaussian d.csv >m
    near "$(grep ^covariance m | cut -d, -f5)" "$(calc 8/3) $(calc 10/3) $(calc 14/3)"
    near "$(grep ^natural m | cut -d, -f5)" "2 -1 -1.75 1.25 -1"
    near "$(value m log_likelihood)" "$(calc '-1.5 * (2 * log(2 * pi) + log(4/3) + 2)')"
    near "$(prml-fit gaussian --unbiased d.csv | grep ^covariance | cut -d, -f5)" "4 5 7"
    near "$(prml-fit gaussian --unbiased --covariance diagonal d.csv | grep ^covariance | cut -d, -f5)" "4 0 7"
    near "$(prml-fit gaussian --unbiased --covariance spherical d.csv | grep ^covariance | cut -d, -f5)" "5.5 0 5.5"
    near "$(csv x,y 4,5 | prml-fit --predict m | column mahalanobis)" "$(calc 'sqrt(2)')"
}

@test "gaussian: --step forgets, and --every shows the running mean" {
    csv x 0 4 8 >d.csv
    prml-fit gaussian --step 0.5 d.csv >m
    near "$(value m mean '' x) $(value m covariance '' x x)" "5 11"
    near "$(prml-fit gaussian -q --every 1 d.csv | grep ^mean | cut -d, -f5)" "0 2 4"
    refuses 2 'order of the rows' prml-fit gaussian --step 0.5 --partial d.csv
}

@test "NIST's univariate sets: means to 14 digits, deviations to all that doubles hold" {
    need_reference
    local name digits file
    for name in PiDigits Lottery Lew Mavro Michelso NumAcc1 NumAcc2 NumAcc3 NumAcc4; do
        file=$REFERENCE/nist-univ/$name.dat
        digits=12
        [[ $name != NumAcc3 ]] || digits=9
        [[ $name != NumAcc4 ]] || digits=8
        prml-fit gaussian --unbiased --skip 60 --no-header "$file" >m
        near "$(calc "$(value m mean '' 1) / $(awk '/ybar:/ { print $4 }' "$file" | tr -d '\r')")" 1 1e-14
        near "$(calc "sqrt($(value m covariance '' 1 1)) / $(sed -n 's/^Sample Standard.* s: *//p' "$file" | tr -d '\r')")" 1 "1e-$digits"
    done
}

@test "densities, tails and quantiles are R's, far into both tails" {
    "$BUILD/tests/property/distributions"
}
