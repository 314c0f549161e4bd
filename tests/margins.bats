# What stands around the rows: headers of years, comments, units, footers and bad lines.
load helpers
load reading

years() {
    csv Country,Code,2019,2020 Aruba,ABW,1,3 Chad,TCD,2,5 Fiji,FJI,4,8 Peru,PER,5,12
}

@test "a header of years is known by an option that names one of its cells" {
    years >data.csv
    assert_equal "$(means -x 2019,2020 data.csv 2>&1)" '2019=3 2020=7'
    assert_equal "$(means -x 2019-2020 data.csv 2>&1)" '2019=3 2020=7'
    assert_equal "$(means -x '20*' data.csv 2>&1)" '2019=3 2020=7'
    assert_equal "$(means -q -X Code data.csv)" '2019=3 2020=7'
    assert_equal "$(cat data.csv data.csv | means -x 2019)" 2019=3
    assert_equal "$(csv C,2019,2020 a,1850,1900 b,30,40 C,2019,2020 | means -x 2019)" 2019=940
    assert_equal "$(csv nm,400,450 a,1,2 nm,400,450 b,3,4 | means -x 400)" 400=2
    # Sxy / Sxx = 21 / 10.
    near "$(prml-fit linear -y 2020 -x 2019 data.csv | value - coefficient 2020 2019)" 2.1
    # shellcheck disable=SC2016
    near "$(prml-fit linear -f '`2020` ~ `2019`' data.csv | value - coefficient 2020 2019)" 2.1
    prml-fit gaussian -x 2019,2020 data.csv >model
    assert_equal "$(cut -d, -f3,4 data.csv | prml-fit --predict model | head -n 1)" 2019,2020,log_density,mahalanobis
}

@test "otherwise it is asked about, unless the rows below are years too" {
    years >data.csv
    refuses 1 'data.csv:1: .*--header or --no-header' prml-fit gaussian data.csv
    refuses 1 '--header or --no-header' prml-fit gaussian -x 3,4 data.csv
    refuses 1 '--header or --no-header' prml-fit gaussian <(cut -d, -f1,3 data.csv)
    refuses 1 '--header or --no-header' prml-fit gaussian <(years && echo Togo,TGO,1850,1900)
    refuses 1 'title.*--skip 3' prml-fit gaussian <(csv '"Data Source","Indicators",' '' Updated,today && years)
    assert_equal "$(means -q --header data.csv)" '2019=3 2020=7'
    assert_equal "$(means -q --no-header -x 3 data.csv)" 3=406.2
    assert_equal "$(csv a,1987,2005 b,1991,2011 | means -q)" '2=1989 3=2008'
    refuses 1 'no column "5"' prml-fit gaussian -x 5 <(csv 1,5 2,3)
}

@test "under --names a line that starts with # is a row if it looks like one" {
    assert_equal "$(csv '#1001,1' '#1002,2' | prml-fit gaussian -q --names id,x --partial | value - n)" 2
    assert_equal "$(csv '#1001,1' '#1002,2' 3,6 | means --names id,x -x x)" x=3
    assert_equal "$(csv '# taken in 2019,2020' '#id,x' 1,2 3,6 | means -q --names id,x)" 'id=2 x=4'
    assert_equal "$(csv '#N/A,1' 2,3 4,8 | means --no-header -x 2)" 2=4
    assert_equal "$(csv '#1,1,' '#2,NA,' 3,5, | means -q --names id,x -x x)" x=3
    assert_equal "$(csv '#rate 1000' '1 2' '3 6' | means -q --names t,v)" 't=2 v=4'
    assert_equal "$(csv '#tag,8' a,2 | warns 'read as a row' means --names t,v -x v)" v=5
    warns '--no-comments' prml-fit gaussian --names id,x --partial <(csv '# 1001,1' '# 1002,2') >model
    csv '#f00,red' '#00f,blue' >colours
    warns '--no-comments' prml-fit categorical --names code,name -x name --partial colours >model
    assert_equal "$(prml-fit categorical --names code,name -x name --no-comments colours | value - n)" 2
}

@test "--names may be a header with its BOM" {
    assert_equal "$(csv 1,2 3,8 | means --names $'\xEF\xBB\xBF"a",b' -x a)" a=2
}

@test "a header that starts with # names --no-comments, and its units --skip-below" {
    csv '#YY  MM WSPD WVHT' '#yr  mo  m/s    m' '2022 01  1.0  3.0' '2022 02  2.0  5.0' '2022 03  4.0 99.0' >buoy.txt
    refuses 1 'no column "WVHT".*--no-comments' prml-fit linear -y WVHT -x WSPD buoy.txt
    refuses 1 'buoy.txt:2: .*--skip-below 1' prml-fit linear -y WVHT -x WSPD --no-comments buoy.txt
    prml-fit linear -q -y WVHT -x WSPD --na 99 --no-comments --skip-below 1 buoy.txt >model
    near "$(all model coefficient)" 1,2
    assert_equal "$(csv '# a b' '1 2' '3 8' | means --no-comments)" 'a=2 b=5'
    assert_equal "$(csv '# of rooms,b' 1,2 3,8 | means --no-comments)" '# of rooms=2 b=5'
}

@test "rows under the header are refused with their number, and skipped" {
    sed '1a cm,cm,cm,cm,' "$IRIS" | refused_as_iris 'variant:2: .*--skip-below 1,'
    sed '1a (in inches")' "$IRIS" | reads_as_iris --skip-below 1
    sed '1a "How long,\nin cm?",b,c,d,e\n"{""id"":1}",b,c,d,e' "$IRIS" >survey.csv
    refused_as_iris '--skip-below 2,' <survey.csv
    reads_as_iris --skip-below 2 <survey.csv
    sed 's/$/\r/' survey.csv | reads_as_iris --skip-below 2
    sed '10s/^/x/' survey.csv | refuses 1 'stdin:10: ' prml-lda -y Species --skip-below 2
    sed '1a cm,cm,cm,",' "$IRIS" >inches.csv
    refuses 1 ':2: a quote' prml-lda -y Species --skip-below 1 --partial inches.csv
    sed '9s/setosa/"&"/' inches.csv | refuses 1 ':2: a quote' prml-lda -y Species --skip-below 1
    warns ':2: .*--skip-below' prml-fit categorical -x Species survey.csv >model
    refuses 2 '--skip-below.*without a header' prml-fit gaussian --names a --skip-below 1 survey.csv
}

@test "a footer is refused with its number of rows, and skipped" {
    cat "$IRIS" <(csv '(150 rows)' '') >psql.csv
    refused_as_iris 'variant:152: .*--skip-footer 1$' <psql.csv
    reads_as_iris --skip-footer 1 <psql.csv
    head -c -2 psql.csv | reads_as_iris --skip-footer 1
    cat "$IRIS" <(csv '' 'Source: a 12" ruler' '' '"Notes,' 'at length",,,,') >notes.csv
    refused_as_iris 'variant:153: .*--skip-footer 3$' <notes.csv
    reads_as_iris --skip-footer 3 <notes.csv
    sed 's/$/\r/' notes.csv | reads_as_iris --skip-footer 4
    tr '\n' '\r' <notes.csv | gzip | reads_as_iris --skip-footer 4
    assert_equal "$(means -q --skip-footer 1 psql.csv psql.csv)" "$(means -q "$IRIS" "$IRIS")"
    refuses 1 'no data rows' prml-lda -y Species --skip-footer 999 psql.csv
    sed '42s/setosa/"setosa/' psql.csv | refuses 1 'stdin:42: a quote' prml-lda -y Species --skip-footer 1
}

@test "a last row of totals draws a warning" {
    csv site,x a,1 b,3 Total,4 >data.csv
    assert_equal "$(warns ':4: .*totals.*--skip-footer 1' means -x x data.csv)" x=2.6666666666666665
    assert_equal "$(means -x x --skip-footer 1 data.csv 2>&1)" x=2
    warns ':4: .*totals.*--skip-footer 4' means -x x <(cat data.csv && csv , 'Source: us,' ,) >out
}

# bats test_tags=threads
@test "a footer of any length is left out in every mode, from a file or a pipe" {
    prml-lda -y Species "$IRIS" | tee model | prml-sample -n 20000 --seed 1 >long.csv
    for rows in 1 9000; do
        head -n -$rows long.csv >short.csv
        for command in 'prml-lda -y Species' 'prml-lda -y Species --cv 2' 'prml-lda --predict model' 'prml-terms ~Species'; do
            $command short.csv >expected
            $command -j3 --skip-footer $rows long.csv | cmp - expected
            dd bs=997 status=none <long.csv | $command --skip-footer $rows | cmp - expected
        done
    done
}

# spoil FILE: puts a short row, a long one and an unreadable one among its rows, and one at the end.
spoil() {
    sed '3i 1,2' "$1" | sed '60i 1,2,3,4,new,6' | sed '100i 1,x,3,4,other'
    echo '(done)'
}

# bats test_tags=threads
@test "--bad-rows skip fits as if the bad rows were not there, and counts them" {
    spoil "$IRIS" >spoilt.csv
    refuses 1 'spoilt.csv:3: ragged.*--bad-rows skip' prml-lda -y Species spoilt.csv
    for options in '' '--every 70' '--method knn'; do
        # shellcheck disable=SC2086
        warns 'spoilt.csv:3: 4 rows skipped.*ragged' prml-lda -y Species $options --bad-rows skip spoilt.csv |
            cmp - <(prml-lda -y Species $options "$IRIS")
    done
    prml-fit gaussian -q -g Species --bad-rows skip spoilt.csv | cmp - <(prml-fit gaussian -g Species "$IRIS")
    assert_equal "$(csv 7 1,2 3,8 | means -q --names a,b --bad-rows skip)" 'a=2 b=5'
    refuses 1 ':1: .*--names' prml-fit gaussian --no-header --bad-rows skip <(csv 7 1,2 3,8)
    warns ':2: 1 row skipped' prml-fit linear -y y -x x,g --online --bad-rows skip \
        <(csv x,g,y boot 1,a,3 2,b,5 3,a,7 4,b,9 5,a,11) >out
    near "$(column predicted out | tail -n 1)" 11
    assert_equal "$(csv a,b 1,x 5,5,5 3,y | means -q --bad-rows skip)" a=2
    { echo x && seq 99999 | sed '0~1000s/$/x/'; } | warns ':1001: 99 rows' prml-fit gaussian -j3 --bad-rows skip >model
    assert_equal "$(value model n)" 99900
    refuses 1 ':4: .*missing value' prml-fit gaussian --bad-rows skip --missing error <(csv x 1 x NA)
}

@test "in predictions a bad row keeps its place, with empty cells" {
    spoil "$IRIS" >spoilt.csv
    prml-lda -y Species "$IRIS" >model
    for command in 'prml-lda --predict model' 'prml-lda -y Species --cv 5' 'prml-lda -y Species --online'; do
        # shellcheck disable=SC2086
        warns '4 rows skipped' $command --bad-rows skip spoilt.csv >out
        sed '3d; 60d; 100d; $d' out | cmp - <($command -q "$IRIS")
        assert_equal "$(sed -n '3p; 60p; 100p; $p' out)" "$(csv 1,2,,,,,,, 1,2,3,4,new,,,, 1,x,3,4,other,,,, '(done),,,,,,,,')"
    done
}

@test "a live stream goes on past a bad line" {
    coproc prml-fit --predict exponential:rate=1 --bad-rows skip --output-na NA -q
    local input=${COPROC[1]} output=${COPROC[0]} pid=$COPROC_PID answers=() line
    for row in 2 oops 3,4 5; do
        echo "$row" >&"$input"
        read -r -t 20 -u "$output" line
        answers+=("$line")
    done
    exec {input}>&-
    wait "$pid"
    assert_equal "${answers[*]}" '2,-2 oops,NA 3,NA 5,-5'
}
