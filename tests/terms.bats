#!/usr/bin/env bats
# prml-terms. Splines are R 4.5's predict on ns and bs; the other values can be checked by eye or come from awk.
load helpers
load staff

@test "terms are appended, without the intercept, the first level or a column that is there already" {
    csv x,site 2,north 3,south 4,east >d
    assert_equal "$(prml-terms '~ poly(x, 2) + x * site' d)" \
        "$(csv 'x,site,x^2,site=north,site=south,x*site=north,x*site=south' \
            2,north,4,1,0,2,0 3,south,9,0,1,0,3 4,east,16,0,0,0,0)"
    assert_equal "$(prml-terms --bare '~ 0 + site + x' < <(cat d))" \
        "$(csv site=east,site=north,site=south,x 0,1,0,2 0,0,1,3 1,0,0,4)"
    assert_equal "$(prml-terms --prefix t_ '~ x + I(x / 2)' d | sed -n 1,2p)" "$(csv x,site,t_x,t_x/2 2,north,2,1)"
}

@test "the functions are awk's, and operators bind as R's do" {
    formula='~ log(x) + log2(x) + log10(x) + log1p(x) + exp(x) + sqrt(x) + abs(1 - x) + sin(x) + cos(pi * x) + tanh(x)'
    expected=$(for e in 'log(3)' 'log(3) / log(2)' 'log(3) / log(10)' 'log(4)' 'exp(3)' 'sqrt(3)' 2 'sin(3)' -1 \
        '1 - 2 / (exp(6) + 1)'; do calc "$e"; done)
    near "$(csv x 3 | prml-terms --bare "$formula" | tail -n 1)" "$expected" 1e-14
    formula='~ I(-x^2) + I(2^x^2) + I(x - 2 - 1) + I(36 / x / 2) + I(x^-1 * 6) + I(!x > 5) + I(x > 1 | x > 5 & x < 0)'
    near "$(csv x 3 | prml-terms --bare "$formula" | tail -n 1)" "-9 512 0 6 2 1 1" 1e-15
}

@test "a factor of one level has no column, and a warning names it" {
    csv x,g 1,a 2,a >d
    warns 'constant: "g"' prml-terms --bare '~ I(2 * x) + g' d >out
    assert_equal "$(cat out)" "$(csv '2*x' 2 4)"
}

@test "a dot leaves out the target and -X, and dependent terms are all written" {
    assert_equal "$(csv y,a,b,id 1,2,3,4 | prml-terms --bare -X id 'y ~ .^2 + I(2 * a)' | tail -n 1)" 2,3,4,6
}

@test "cut has a column for an interval that no row is in" {
    assert_equal "$(csv x 1 20 | prml-terms --bare '~ cut(x, c(0, 1, 10, 20))')" \
        "$(csv '"x=(1,10]","x=(10,20]"' 0,0 0,1)"
}

@test "splines take their knots from all the rows, of a pipe, several files or gzip" {
    staff >d
    prml-terms '~ ns(age, 3) + site' d >expected
    near "$(sed -n 2p expected | cut -d, -f7-)" "0.537959574206 0.332558503424 0.0186982815295 1 0"
    head -n 50 d | gzip >first.gz
    sed 2,50d d >second
    cmp expected <(prml-terms '~ ns(age, 3) + site' first.gz second)
    cmp expected <(gzip <d | prml-terms '~ ns(age, 3) + site')
}

@test "--model gives new rows the fitted knots and levels" {
    staff >d
    prml-fit linear -f 'wage ~ ns(age, 3)' d >m
    near "$(applicants | prml-terms --model m --bare | tail -n +2)" \
        "0.140521930979 -0.396767805117 0.256245874138 0.250513572756 0.50822848509 -0.317862233026 -1.14856499719
         0.595948227349 1.55261676984"
    prml-lda -f 'left ~ bs(age, 4)' d >m
    near "$(applicants | prml-terms --model m --bare | tail -n +2)" \
        "-1.56915312778 0.208440219305 -0.00965746189829 0 0.306353794662 0.492222473719 0.200845027916 0
         -0.0664278544295 0.893021416939 -4.33649740076 4.50990383825"
    prml-fit linear -y wage -x age,site --basis polynomial:2 d >m
    assert_equal "$(csv site,age south,3 west,4 | prml-terms -q --model m)" \
        "$(csv site,age,age^2,site=north,site=south south,3,9,0,1 west,4,,,)"
}

@test "a row that lacks a needed cell gets empty cells, and is counted" {
    csv x,site,note 4,a, NA,b,u 9,,v 16,b,w >d
    warns '2 rows' prml-terms '~ sqrt(x) + site' d >out
    assert_equal "$(cat out)" "$(csv 'x,site,note,sqrt(x),site=b' 4,a,,2,0 NA,b,u,, 9,,v,, 16,b,w,4,1)"
}

# bats test_tags=threads
@test "rows leave while the pipe is still open" {
    mkfifo to from
    prml-terms -j2 '~ sqrt(x) + cut(x, c(0, 5, 10))' <to >from 3>&- &
    partner=$!
    exec {into}>to {out_of}<from
    csv x 4 >&"$into"
    read -r -t 30 line <&"$out_of"
    read -r -t 30 line <&"$out_of"
    assert_equal "$line" 4,2,0
    csv 9 >&"$into"
    read -r -t 30 line <&"$out_of"
    assert_equal "$line" 9,3,1
    exec {into}>&-
    wait "$partner"
}

# bats test_tags=threads
@test "any threads give the same bytes, and the copy of the input does not stay" {
    staff 20000 >d
    mkdir scratch
    prml-terms -j1 '~ bs(age, 4) + site:log(hours)' d >expected
    TMPDIR=scratch prml-terms -j3 '~ bs(age, 4) + site:log(hours)' < <(cat d) >actual
    cmp expected actual
    assert_equal "$(wc -l <actual) $(ls -A scratch)" '20001 '
}

@test "bad formulas are bad usage, and bad rows name their line" {
    csv x 1 0 >d
    refuses 2 '>>>' prml-terms '~ x +' d
    refuses 2 offset prml-terms '~ offset(x)' d
    refuses 2 'give the terms' prml-terms
    refuses 1 'no column "z"' prml-terms '~ log(z)' d
    prml-fit gaussian d >m
    refuses 1 'terms' prml-terms --model m d
    run -1 prml-terms '~ log(x)' d
    assert_output --regexp 'd:3: .*log\(x\)'
}
