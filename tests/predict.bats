load helpers

# Two classes that `a` parts at 5; `b` tells nothing.
fit() {
    csv a,b,y 0,0,low 2,0,low 0,2,low 2,2,low 8,0,high 10,0,high 8,2,high 10,2,high >train.csv
    prml-lda -y y train.csv >model
}

decisions() {
    prml-lda --predict model --bare "$@" | cut -d, -f1 | paste -s -d' '
}

# converse COMMAND...: starts a co-process for `say` and `hear`.
converse() {
    mkfifo to from
    "$@" <to >from 3>&- &
    partner=$!
    exec {into}>to {out_of}<from
}

say() {
    printf '%b' "$1" >&"$into"
}

# hear PATTERN: reads lines up to one that matches.
hear() {
    while read -r -t 30 line <&"$out_of"; do
        [[ ! $line =~ $1 ]] || return 0
    done
    fail "no /$1/ arrived"
}

hang_up() {
    exec {into}>&-
    cat <&"$out_of" >rest
    wait "$partner"
}

@test "columns bind by name, in any order and among others" {
    fit
    assert_equal "$(csv b,note,a 9,x,1 1,y,9 | decisions)" 'predicted low high'
    assert_equal "$(csv B,A 9,1 | warns 'letter case' decisions)" 'predicted low'
    refuses 1 'no column "a".*-x' prml-lda --predict model <(csv u,v 1,9)
    assert_equal "$(csv u,v 1,9 | decisions -x v,u)" 'predicted high'
    assert_equal "$(csv b,a 1,9 | decisions -x b,a)" 'predicted high'
}

@test "without names on one side they bind in order, if the counts agree" {
    fit
    assert_equal "$(csv 1,9 9,1 | decisions)" 'low high'
    assert_equal "$(csv 1,9 | decisions --names b,a)" high
    refuses 1 '-x' prml-lda --predict model <(csv 1,9,0)
    assert_equal "$(csv 1,9,0 | decisions -x 2,3)" high
    awk -F, 'NR > 1 { print $3, $1, $2 }' train.csv | prml-lda -q -y 1 >model
    assert_equal "$(csv '?,9,1' | decisions)" high
    assert_equal "$(csv 9,1 | decisions)" high
    assert_equal "$(csv u,v 9,1 | decisions)" 'predicted high'
    assert_equal "$(csv 2,3 3,2 | decisions)" 'low low'
}

@test "an empty last cell in the first rows is a column if later rows fill it" {
    fit
    csv 1,9, 9,1, 9,9,high >data.csv
    assert_equal "$(decisions -x 1,2 data.csv)" 'low high high'
}

@test "a word that is no outcome heads a column of outcomes" {
    assert_equal "$(csv clicked yes | prml-fit --predict bernoulli:p=0.5 --digits 3)" "$(csv clicked,log_density yes,-0.693)"
    assert_equal "$(csv no | prml-fit --predict bernoulli:p=0.5 --digits 3)" no,-0.693
}

@test "a header whose names are numbers is known by them" {
    fit
    sed 1s/a,b/0,1/ train.csv | prml-lda -y y --header >model
    assert_equal "$(csv 1,0 0,9 | decisions)" 'predicted high'
    assert_equal "$(csv 9,0 | decisions)" high
    sed 1s/a,b/2020,2021/ train.csv | prml-lda -y y --header >model
    assert_equal "$(csv 2021,2020,y 0,9,high | decisions)" 'predicted high'
    refuses 1 'no column "2020"' prml-lda --predict model --header <(csv 2021,2022 0,9)
}

@test "one column cannot stand for two variables that differ in case" {
    refuses 1 'column "t": it matches two names' prml-fit --predict gaussian:mean=0,0:variance=1,1:names=t,T <(csv t 1)
}

@test "a model's fitted columns bind in order even if it left one out" {
    fit
    sed '1s/^/k,/; 1!s/^/1,/' train.csv | prml-lda -q -y y >model
    assert_equal "$(csv 1,9,0 | decisions)" high
}

@test "cells pass through unchanged" {
    fit
    csv 'a,b,the note' '1.50,+02,007' '1e0,0,"x, ""y"""' $'1,0,"two\r\nlines"' '1,0," padded "' '1,0,#fff' $'1,0,\xE9' '1,0,NA' >data.csv
    prml-lda --predict model data.csv | sed -E 's/,(predicted|low),[^,]*,[^,]*$//' | cmp - data.csv
}

@test "each row gives one row; those that lack a cell are empty and counted" {
    fit
    csv a,b,y 1,1, NA,1,x 9,,x 9,1,x >data.csv
    warns 'data.csv:3: 2 rows' prml-lda --predict model --digits 2 data.csv >out
    assert_equal "$(cat out)" "$(csv a,b,y,predicted,p_high,p_low 1,1,,low,1.3e-14,1 NA,1,x,,, 9,,x,,, 9,1,x,high,1,1.3e-14)"
    run -1 prml-lda --predict model --missing error data.csv
    assert_output --partial 'data.csv:3: column "a"'
}

@test "a clash of names is an error, which --prefix or --bare avoids" {
    fit
    prml-lda --predict model train.csv >once.csv
    refuses 1 '"predicted".*--prefix' prml-lda --predict model once.csv
    prml-lda --predict model --prefix new_ once.csv >twice.csv
    assert_equal "$(column new_p_low twice.csv)" "$(prml-lda --predict model --bare once.csv | column p_low)"
}

@test "-D changes the delimiter, and --spreadsheet disarms formulas but not numbers" {
    fit
    csv a,b,=note '5,-1,=1+1' '5,1,"@a,b"' '5,1,-x;y' | prml-lda --predict model --spreadsheet -D ';' | sed -E 's/(;[^;]*){3}$//' >out
    assert_equal "$(cat out)" "$(csv "a;b;'=note" "5;-1;'=1+1" "5;1;'@a,b" "5;1;\"'-x;y\"")"
}

@test "several files give one table in the first one's order" {
    fit
    assert_equal "$(prml-lda --predict model <(csv a,b 1,2) <(csv b,a 0,9) | cut -d, -f1-3)" "$(csv a,b,predicted 1,2,low 9,0,high)"
}

@test "each command takes any model, from a file or from standard input" {
    fit
    prml-lda --predict model train.csv >expected
    prml-fit --predict - train.csv <model | cmp - expected
    prml-posterior --predict model - <train.csv | cmp - expected
    refuses 2 'both come from standard input' prml-lda --predict - <model
}

@test "each row takes its group's model, whose classes may differ" {
    csv x,y,site 0,b,n 2,b,n 8,c,n 10,c,n 0,a,s 2,a,s 8,b,s 10,b,s 1,a,w | warns 'group "w"' prml-lda -y y -g site >model
    csv site,x n,1 s,1 w,1 | warns ':4: 1 row' prml-lda --predict model --scores --digits 1 >out
    assert_equal "$(cut -d, -f1-6 out)" "$(csv site,x,predicted,p_a,p_b,p_c n,1,b,0,1,1e-14 s,1,a,1,1e-14,0 w,1,,,,)"
    assert_equal "$(head -n 1 out | cut -d, -f7-)" score_a,score_b,score_c,margin
}

# bats test_tags=threads
@test "a co-process gets each answer before it asks again" {
    fit
    converse prml-lda -j3 --predict model
    say 'a,b\r\n'
    hear ^a,b,predicted
    for _ in 1 2 3; do
        say '1,1\r'
        hear ^1,1,low
        say '\n9,'
        say '1\n'
        hear ^9,1,high
    done
    hang_up
    assert [ ! -s rest ]
}

@test "so does one that says what its tab-separated header is" {
    fit
    converse prml-lda --predict model -d '\t' --header --names a,b
    say 'a\tb\n'
    hear ^a,b,predicted
    say '9\t1\n'
    hear ^9,1,high
    hang_up
}

@test "so does one without a header, and a bad row ends it while the pipe is still open" {
    fit
    converse prml-lda -j2 --predict model
    say '1,1\n'
    hear ^1,1,low
    say '9,1\n'
    hear ^9,1,high
    say 'x,1\n'
    wait "$partner" || status=$?
    assert_equal "$status" 1
}

# bats test_tags=threads
@test "--every flushes each model as its rows arrive" {
    converse prml-fit gaussian -j3 --every 2
    say 'x\n1\n3\n'
    hear '^mean,,x,,2$'
    hear ^end
    say '5\n7\n'
    hear '^mean,,x,,4$'
    hear ^end
    say '9\n'
    hang_up
    assert_equal "$(value rest mean '' x)" 5
}

@test "predictions of decimal commas can be read again" {
    csv parameter,component,row,column,value format,,,,1 family,linear coefficient,y,x,,0.5 noise_covariance,,y,y,1 end >model
    csv 'x;y' '1,5;1,75' '2,5;0,25' >data.csv
    prml-fit --predict model --decimal-comma data.csv >points.csv
    prml-fit --predict model --decimal-comma -D ';' data.csv >commas.csv
    assert_equal "$(sed -n 2p points.csv) $(sed -n 2p commas.csv)" '"1,5","1,75",0.75 1,5;1,75;0,75'
    for file in points.csv commas.csv; do
        assert_equal "$(prml-score -y y --decimal-comma $file | value - mae)" 1
    done
    csv 'a;b' '1,5;' | prml-fit --predict gaussian:mean=0,2.5:variance=1,1 --impute --decimal-comma >filled.csv
    assert_regex "$(sed -n 2p filled.csv)" '^"1,5","2,5",'
}

@test "a header that recurs among numbers is no row, though the model reads text" {
    csv n,x 1,a n,x 2,b | prml-fit --predict categorical:p=0.5,0.5:names=a,b -x x >out
    assert_equal "$(column n out | xargs)" '1 2'
}

@test "--predict after a family is bad usage" {
    refuses 2 'leave out "gaussian"' prml-fit gaussian --predict gaussian:mean=0:variance=1 </dev/null
}

@test "a model may read one column both as a number and as a label" {
    csv x,f,y 1,1,2 2,1,3.5 1,2,7 3,2,9 2,2,8.5 >d.csv
    prml-fit linear -y y -x x --factor f d.csv >two
    sed -E 's/(^|,)f([,=])/\1x\2/' two >one
    csv x,f 1,1 2,2 | prml-fit --predict two --bare >expected
    csv x 1 2 | prml-fit --predict one --bare | cmp - expected
    csv z 1 2 | prml-fit --predict one --bare -x z | cmp - expected
}

@test "a column without a name is not mistaken for one that is named by its position" {
    csv 2,,y 1,5,2 2,1,3 4,2,7 3,3,9 >d.csv
    refuses 1 'a column has no name' prml-fit linear --header -y y -x 1-2 d.csv
}

@test "a row that a family refuses ends the run with its line, after the rows before it" {
    csv x 1 0 2 -3 4 >d.csv
    run -1 --separate-stderr "$BUILD/tests/property/queries" d.csv
    assert_output "$(csv x,log_density 1,2 0, 2,4)"
    # shellcheck disable=SC2154
    assert_equal "$stderr" 'd.csv:5: -3 is negative'
}
