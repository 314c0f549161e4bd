load helpers
load reading

classes() {
    prml-lda -y y | awk -F, '$1 == "prior" { printf "%s%s", gap, $2; gap = " " }'
}

# R quotes text and numbers its rows: from_r DELIMITER FIRST_HEADING
from_r() {
    awk -F, -v OFS="$1" -v corner="$2" 'NR == 1 { gsub(/,/, "\"" OFS "\""); print corner "\"" $0 "\""; next }
        { $5 = "\"" $5 "\""; print "\"" NR - 1 "\"", $0 }' "$IRIS"
}

@test "line ends: CRLF, CR, mixed, and none at the end" {
    sed 's/$/\r/' "$IRIS" | reads_as_iris
    tr '\n' '\r' <"$IRIS" | reads_as_iris
    awk '{ printf "%s%s", $0, NR % 3 == 0 ? "\r" : NR % 3 == 1 ? "\r\n" : "\n" }' "$IRIS" | reads_as_iris
    head -c -1 "$IRIS" | reads_as_iris
}

@test "delimiters are seen in the first line, or given" {
    for delimiter in '\t' ';' '|' ' ' '   ' ', ' ' ; ' ',\t'; do
        sed "s/,/$delimiter/g" "$IRIS" | reads_as_iris
    done
    awk -F, '{ printf "%14s %12s\t%12s %12s %-12s\n", $1, $2, $3, $4, $5 }' "$IRIS" | reads_as_iris -d space
    awk -F, '{ printf "%14s %12s %12s %12s %-12s\n", $1, $2, $3, $4, $5 }' "$IRIS" | reads_as_iris
    cat <(echo ::::) <(tr , : <"$IRIS") | reads_as_iris -d :
    assert_equal "$(csv 'body mass' 1 3 | means)" 'body mass=2'
    assert_equal "$(csv 'a b;c, d' '1;2' '3;6' | prml-fit gaussian | grep -c '^mean,,"c, d",,4$')" 1
}

@test "quoted and padded cells, blank rows, bare and trailing delimiters" {
    sed 's/[^,]*/"&"/g' "$IRIS" | reads_as_iris
    sed 's/[^,]*/ " & " /g' "$IRIS" | reads_as_iris
    sed '1i\\n,,,,' "$IRIS" | sed '3~7s/$/\n\n,,,,\n  /; $s/$/\n,,\n\n/' | reads_as_iris
    sed 's/$/,/' "$IRIS" | reads_as_iris
    sed '1s/$/,/' "$IRIS" | reads_as_iris
    sed '1!s/$/,/' "$IRIS" | reads_as_iris
    sed 's/$/,/; s/,/\t/g' "$IRIS" | reads_as_iris
}

@test "the last cell of a tab-separated file may be empty" {
    assert_equal "$(printf 'a\tb\n1\t2\n3\t6\n5\t\n' | means -q)" 'a=2 b=4'
}

@test "a BOM, comments and sep= may stand above the header" {
    cat <(printf '\xEF\xBB\xBF') "$IRIS" | reads_as_iris
    cat <(csv '# Anderson, 1935: 5" of "iris"' '' '#') "$IRIS" | reads_as_iris
    cat <(printf '\xEF\xBB\xBFsep=;\r\n') <(tr , ';' <"$IRIS") | reads_as_iris
}

@test "a first column called # is no comment" {
    assert_equal "$(csv '#,x' 1,4 2,6 | means -x x)" x=5
}

@test "the header may recur, as cat leaves it" {
    sed "77i$(head -n 1 "$IRIS")" "$IRIS" | reads_as_iris
    printf '\xEF\xBB\xBF"a","b"\r\n1,2\r\n3,7\r\n' >saved.csv
    assert_equal "$(cat saved.csv saved.csv | means)" 'a=2 b=4.5'
}

@test "files from R, pandas and a European Excel" {
    from_r , '"",' | reads_as_iris
    from_r ' ' '' | reads_as_iris
    from_r '\t' '' | tr -d '"' | reads_as_iris
    awk '{ print (NR == 1 ? "" : NR - 2) "," $0 }' "$IRIS" | reads_as_iris
    from_r ';' '"";' | sed '1!y/./,/; s/$/\r/' | reads_as_iris --decimal-comma
    sed '1!s/\([0-9]\)\.\([0-9]\)/"\1,\2"/g' "$IRIS" | reads_as_iris --decimal-comma
}

@test "several files are matched by column name" {
    csv a,b 1,10 2,30 >one.csv
    csv 'b;c;a' '50;0;6' >two.csv
    : >empty.csv
    assert_equal "$(csv a,b | means empty.csv one.csv - two.csv)" 'a=3 b=30'
    refuses 1 'no column "b"' prml-fit gaussian one.csv <(csv a,c 1,2)
}

@test "a title is refused with the --skip that passes it" {
    cat <(csv 'Iris, as measured in 1935' '') "$IRIS" | refused_as_iris 'variant:1: .*--skip 2'
    cat <(csv 'Iris,,,,' ',,,,') "$IRIS" | refused_as_iris '--skip 2'
    cat <(csv 'Petals under 3" long' '') "$IRIS" | refused_as_iris '--skip'
    cat <(csv 'Petals under 3" long' '') "$IRIS" | reads_as_iris --skip 2
}

@test "decimal commas, UTF-16 and workbooks are refused with the remedy" {
    sed 'y/,/;/; 1!y/./,/' "$IRIS" | refused_as_iris 'variant:2: column "Sepal.Length": .*--decimal-comma'
    refuses 1 '--decimal-comma' prml-fit gaussian <(csv x 1,5 2,5)
    sed 's/./&\x00/g' "$IRIS" | refused_as_iris iconv
    printf '\xFF\xFEa\0\n\0' | refused_as_iris iconv
    printf 'PK\3\4\24\0' | refused_as_iris 'xlsx.*CSV'
}

@test "ragged rows, open quotes and names used twice are refused with their line" {
    sed '40s/$/,1/' "$IRIS" | refused_as_iris 'variant:40: ragged'
    sed '41s/,[^,]*$//' "$IRIS" | refused_as_iris 'variant:41: ragged'
    sed '42s/setosa/"setosa/' "$IRIS" | refused_as_iris 'variant:42: a quote'
    sed '1s/$/,Sepal.Width/; 1!s/$/,1/' "$IRIS" | refused_as_iris '"Sepal.Width": the name occurs twice'
    sed '1s/$/,note,note/; 1!s/$/,a,b/' "$IRIS" | reads_as_iris
}

@test "no data rows are an error" {
    refuses 1 'no data rows' prml-lda -y y </dev/null
    refuses 1 'no data rows' prml-lda -y y <<<x,y
    refuses 1 'no data rows' prml-fit gaussian -x x <(csv x,y NA,1)
}

@test "text, infinity and overflow never become numbers" {
    for cell in abc 1.2.3 0x10 1e 5% inf -Infinity 1e999; do
        sed "100s/^[^,]*/$cell/" "$IRIS" | refused_as_iris "variant:100: column \"Sepal.Length\": \"$cell\" .*; "
    done
    assert_equal "$(csv x +1 1. .5e1 1E+0 | means)" x=2
}

@test "types come from the first 1,000 rows" {
    { echo a,b && seq -f %g,none 999 && csv 1,5; } >early.csv
    refuses 1 'early.csv:2: column "b"' prml-fit gaussian early.csv
    sed 2p early.csv | warns '"b"' prml-fit gaussian >model
    assert_equal "$(value model n)" 1001
}

@test "text columns and row indexes are left out, each kind with its warning, unless -x names them" {
    csv row.names,,x,note 1,1,4,a 2,2,6,b >data.csv
    run -0 means data.csv
    assert_equal "${#lines[@]}" 3
    assert_line --index 0 --regexp 'warning: .*row index: "row.names", "\(unnamed column 2\)";'
    assert_line --index 1 --regexp 'warning: .*no number: "note";'
    assert_line --index 2 x=5
    assert_equal "$(means -x row.names data.csv)" row.names=1.5
    refuses 1 'data.csv:2: column "note"' prml-fit gaussian -x note data.csv
}

@test "a LIST has names, positions and ranges, and a name wins" {
    csv 'a,b,1,"d,e"' 1,2,3,4 3,6,9,0 >data.csv
    assert_equal "$(means -x 1 data.csv)" 1=6
    assert_equal "$(means -x '2-3, a' data.csv)" 'b=4 1=6 a=2'
    assert_equal "$(means -X '"d,e",2' data.csv)" 'a=2 1=6'
    assert_equal "$(warns 'letter case' means -x B data.csv)" b=4
    refuses 1 'no column "5" among "a"' prml-fit gaussian -x 5 data.csv
    refuses 2 'both -w and -x' prml-fit gaussian -x a -w a data.csv
}

@test "a first row of numbers is data, with a warning if there are several columns" {
    assert_equal "$(csv 1 3 | means 2>&1)" 1=2
    assert_equal "$(csv 1,NA 1,2 3,8 | warns --no-header means)" '1=2 2=5'
    assert_equal "$(csv 1,2 3,8 2,5 2,0 2,10 | means --no-header 2>&1)" '1=2 2=5'
    assert_equal "$(csv 1,2 3,8 2,5 2,0 2,10 | means --names u,v 2>&1)" 'u=2 v=5'
    assert_equal "$(csv 2020,2021 1,2 3,8 | means --header)" '2020=2 2021=5'
    assert_equal "$(csv a,b 1,2 3,8 | means --header --names u,v)" 'u=2 v=5'
    assert_equal "$(csv 2020,b 1,2 3,8 | means)" '2020=2 b=5'
    refuses 1 '3 names for 2 columns' prml-fit gaussian --names u,v,w <(csv 1,2)
}

@test "an all-text first row that recurs is ambiguous" {
    csv yes no yes >answers
    refuses 1 '--header or --no-header' prml-fit bernoulli answers
    assert_equal "$(prml-fit bernoulli --no-header answers | value - n)" 3
    assert_equal "$(prml-fit bernoulli --header answers | value - n)" 2
}

@test "rows that lack a used cell are dropped with one warning, or refused" {
    csv x,unused 1, NA,1 n/a,1 nan,1 NULL,1 '?,1' ,1 '"",1' 3,1 >data.csv
    warns 'data.csv:3: 7 rows' prml-fit gaussian -x x data.csv >model
    assert_equal "$(value model n),$(value model dropped),$(value model mean '' x)" 2,7,2
    refuses 1 'data.csv:3: column "x"' prml-fit gaussian -x x --missing error data.csv
    assert_equal "$(csv x 1 -999 -999.0 . 3 | means -q --na -999,.)" x=2
    refuses 1 '"NA" is not a number' prml-fit gaussian --na . <(csv x 1 NA)
}

@test "in one column a blank line between rows is missing, and after them nothing" {
    for end in '\n' '\r\n' '\r'; do
        printf '%b' x "$end" 1 "$end$end" 3 "$end$end$end" | warns ':3: 1 row ' prml-fit gaussian >model
        assert_equal "$(value model n),$(value model dropped)" 2,1
    done
}

@test "NA is a key like any other" {
    csv x,region 1,NA 3,NA 5,EU 9,EU | prml-fit gaussian -g region >model
    assert_equal "$(value model mean '' x '' NA)" 2
}

@test "weights may be 0 or fractions, and not negative" {
    assert_equal "$(csv x,w 0,1.5 4,0.5 99,0 | means -w w)" x=1
    refuses 1 ':3: column "w": .*negative' prml-fit gaussian -w w <(csv x,w 0,1 4,-1)
}

@test "names and labels are trimmed and compared in NFC; other bytes pass through" {
    composed=$'caf\xC3\xA9' decomposed=$'cafe\xCC\x81' latin=$'th\xE9'
    assert_equal "$(csv x,y "1,$composed" "2,\" $decomposed \"" "5,$latin" "7,$latin" | classes 2>&1)" "$composed $latin"
    assert_equal "$(csv "$decomposed,b" 1,0 3,0 | means -x "$composed" 2>&1)" "$composed=2"
}

@test "labels that differ only by case or as numbers stay apart, with a warning" {
    assert_equal "$(csv x,y 1,a 2,a 5,A 7,A | warns 'only by case' classes)" 'A a'
    assert_equal "$(csv x,y 1,1 2,1 5,1.0 7,1.0 | warns 'equal as numbers' classes)" '1 1.0'
    assert_equal "$(csv x,y 1,10 2,10 5,9 7,9 | classes)" '9 10'
    assert_equal "$(csv x,y 1,10 2,10 5,9 7,9 8,z | classes)" '10 9 z'
}

# bats test_tags=threads
@test "line numbers hold across blocks, line ends and line breaks in cells" {
    for end in '\n' '\r\n' '\r'; do
        awk -v ORS="$end" 'BEGIN { print "# note"; print "x,note"
            for (i = 1; i <= 60000; i++) print (i == 40000 ? "NA" : i) "," (i % 100 ? "plain" : "\"two" ORS "lines\"") }' >data.csv
        warns 'data.csv:40401: 1 row ' prml-fit gaussian -j3 -x x data.csv >model
        printf 'bad,plain' >>data.csv
        refuses 1 'data.csv:60603: column "x"' prml-fit gaussian -j3 -x x data.csv
        refuses 1 'stdin:60603: column "x"' prml-fit gaussian -j3 -x x --every 99999 < <(gzip -1 <data.csv)
    done
}

# bats test_tags=threads
@test "threads, pipes and gzip change no byte of a model or a prediction" {
    prml-lda -y Species "$IRIS" | prml-sample -n 20000 --seed 1 | sed '5000s/[a-z]*$/"&"/; 9000s/^[^,]*/NA/; s/$/\r/' >data.csv
    prml-lda -y Species "$IRIS" >model
    for mode in '--target=Species' '--predict=model'; do
        prml-lda -q -j1 $mode data.csv >expected
        prml-lda -q -j3 $mode data.csv | cmp - expected
        dd bs=997 status=none <data.csv | prml-lda -q -j3 $mode | cmp - expected
        gzip -1 <data.csv | prml-lda -q -j2 $mode | cmp - expected
    done
}

@test "penguins_raw.csv and prostate.data are read as R reads them" {
    need_reference
    warns ':5: 2 rows' prml-lda -y Species -x '10-12,Body Mass (g)' "$REFERENCE/classic/penguins_raw.csv" >model
    near "$(value model mean 'Gentoo penguin (Pygoscelis papua)' 'Body Mass (g)')" 5076.01626
    assert_equal "$(prml-lda -q --predict model "$REFERENCE/classic/penguins_raw.csv" | sed -E 's/(,[^,]*){4}$//')" \
        "$(cat "$REFERENCE/classic/penguins_raw.csv")"
    prml-fit gaussian -q "$REFERENCE/esl/prostate.data" >model
    near "$(value model n),$(grep -c ^mean model),$(value model mean '' lpsa)" 97,9,2.478387 1e-6
}

@test "the cells of csv-spectrum pass through predictions" {
    need_reference
    while read -r name variable; do
        file=$REFERENCE/csv-spectrum/csvs/$name.csv
        prml-fit -q --predict gaussian:mean=0:variance=1 -x "$variable" --header "$file" >out
        # Less the new columns, the CRs that end records, and quotes around nothing.
        assert_equal "$(sed -E 's/,(log_density,mahalanobis|-[0-9.]+,[0-9]+)$//' out)" \
            "$(sed -E '/^"Once/!s/\r$//; s/,"",""$/,,/' "$file")"
    done < <(csv 'comma_in_quotes zip' {empty,empty_crlf,escaped_quotes,quotes_and_newlines,simple,simple_crlf,utf8}' a' \
        'json key' {newlines,newlines_crlf}' b')
}

@test "a --success that is spelt otherwise in the data draws a warning" {
    warns 'no outcome is "yes".*"Yes", "No"' prml-fit bernoulli --success yes <(csv x Yes Yes No) >model
    warns 'no outcome is "1"' prml-posterior bernoulli --success 1 <(csv x 1.0 0.0) >model
    warns 'differ only by case' prml-fit bernoulli --success yes <(csv x Yes yes no) >model
    near "$(value model p '' x)" "$(calc 1/3)"
    run -0 prml-fit bernoulli --success yes -o model <(echo x && seq 500 && echo yes)
    assert_output ''
}

@test "a first row of yes or no is not taken for a header unasked" {
    refuses 1 'may be data' prml-fit bernoulli <(csv yes no no)
    assert_equal "$(csv t no no yes yes | prml-fit bernoulli | value - p '' t)" 0.5
}

@test "a comment that could be a row or the header draws a warning" {
    warns ':2: this line starts with #' prml-fit categorical --no-header <(csv '#a' '#b' c d) >model
    warns ':1: this line starts with #' prml-fit gaussian --header <(csv '# of rooms,price' 1,2 2,5 3,6 4,9) >model
    run -0 prml-fit gaussian -o model <(csv '# rooms, by price' a,b 1,2 2,5 3,6)
    assert_output ''
    run -0 prml-fit gaussian --no-header -o model <(csv '# heights' 1 2)
    assert_output ''
}

@test "numbers with thousands separators or units are named as such" {
    csv x,y '"1,200.5",1' '"1,300.5",2' '"1,200.5",1.5' '"1,300.5",4' >data.csv
    warns '"x".*a factor.*thousands separators' prml-fit linear -y y -x x data.csv >model
    warns '"x".*thousands separators' prml-fit gaussian data.csv >model
    refuses 1 '"x".*thousands separators' prml-fit gaussian -x x data.csv
    run -0 prml-fit linear -y y --factor x -o model data.csv
    assert_output ''
}

@test "several --na add up" {
    assert_equal "$(csv x 1 . -999 3 | prml-fit gaussian -q --na . --na -999 | value - mean '' x)" 2
}
