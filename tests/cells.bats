# What cells and columns are taken for: missing values, minus signs, truths, row indexes and factors.
load helpers
load reading

@test "PostgreSQL's and Excel's spellings of missing do not make a header" {
    assert_equal "$(printf '\\N\t1\n2\t3\n4\t8\n' | means -q)" '1=3 2=5.5'
    assert_equal "$(printf '\\N\t1\n2\t3\n4\t8\n' | means -q -x 2)" 2=4
    assert_equal "$(csv x 1 '#N/A' 3 | means -q)" x=2
}

@test "the warning of missing cells names the columns, their counts and the spellings" {
    csv x,y,z,note 1,2,0, NA,3,1, ,null,1, -9.0,4,2, 5,1,7, 2,2,2, 4,9,1, >data.csv
    warns ':3: 3 rows .*: 3 in "x" \(NA, empty, -9.0\), 1 in "y" \(null\)$' \
        prml-fit gaussian -x x,y,z --na NA,null,-9 data.csv >model
    warns ':3: 3 rows .*: 3 in "x" .*, 1 in "y"' prml-fit --predict model --na NA,null,-9 data.csv >out
    warns ': 2 in "x" \(NA, empty\)$' prml-fit linear -f 'z ~ x + factor(x)' data.csv >model
}

@test "--literal keeps NA as a label, and the warning names it" {
    csv x,region 1,NA 2,NA 3,EU 5,EU 7,AS 9,AS 4, >data.csv
    warns '3 in "region" \(NA, empty\).*--literal' prml-lda -y region data.csv >model
    warns '1 in "region" \(empty\)$' prml-lda -y region --literal region data.csv >model
    assert_equal "$(value model mean NA x)" 1.5
    prml-lda --predict model data.csv >out
    warns '"region" \(NA, empty\).*--literal' prml-score -y region out >scores
    assert_equal "$(prml-score -q -y region --literal region out | value - n)" 6
    warns '"predicted" \(NA\).*--literal' prml-score -y y <(csv y,predicted EU,NA EU,EU AS,AS) >scores
    assert_equal "$(csv a,b -9,-9 1,1 -9,3 | means -q --na -9 --literal a)" 'a=-4 b=2'
    refuses 1 'no column "zone"' prml-lda -y region --literal zone data.csv
}

@test "a column that is empty is named as the cause" {
    csv x,y,z 1,2, 2,3,NA 4,1, >data.csv
    refuses 1 'column "z" is empty.*-X' prml-fit linear -y y -x x,z data.csv
    refuses 1 'column "z" is empty.*-X' prml-fit linear -f 'y ~ .' data.csv
    refuses 1 'column "z" is empty' prml-lda -y z data.csv
}

@test "the typographer's minus is a minus" {
    assert_equal "$(csv x −1.5 2.5e−1 −0.25 | means)" x=-0.5
    assert_equal "$(csv 'x;y' '−1,5;1' '−999;2' '0,5;5' | means -q --decimal-comma --na -999)" 'x=-0.5 y=3'
    near "$(csv x,y −1,3 −2,5 −4,9 | prml-fit linear -y y -x x | all - coefficient)" 1,-2
    refuses 1 'is not a number' prml-fit gaussian <(csv x 1 −−2)
    warns 'text, and so a factor' prml-fit linear -y y -x x <(csv x,y –1,3 –2,5 –2,9) >model
}

@test "TRUE and FALSE are a numeric target" {
    csv x,ill 0,FALSE 0,True 1,true 1,TRUE >data.csv
    prml-fit linear -y ill data.csv >model
    near "$(all model coefficient)" 0.5,0.5
    near "$(prml-fit linear -f 'ill ~ x' data.csv | all - coefficient)" 0.5,0.5
    near "$(prml-fit glm --family poisson -f 'ill ~ .' data.csv | all - coefficient)" "$(calc '-log(2)') $(calc 'log(2)')"
    near "$(prml-fit --predict model --residuals data.csv | column residual)" -0.5,0.5,0,0
    near "$(prml-fit --predict model data.csv | prml-score -y ill | all - rmse)" "$(calc 'sqrt(1/8)')"
    refuses 1 '"TRUE" is not a number' prml-fit linear -y y <(csv x,y 1,2.5 2,TRUE 3,4)
}

@test "saved row indexes are no variables" {
    for name in 'Unnamed: 0' 'Unnamed: 0.1' ...1 __index_level_0__; do
        csv "$name,x" 0,4 1,6 >data.csv
        assert_equal "$(warns "row index: \"$name\"" means data.csv)" x=5
        assert_equal "$(means -x "$name" data.csv 2>&1)" "$name=0.5"
    done
}

@test "a default variable that counts the rows draws a warning" {
    seq 20 | awk 'BEGIN { print "trial,year,x,c" } { print $1 "," 1990 + $1 * $1 "," $1 * 7 % 5 "," ($1 > 10) }' >data.csv
    warns 'column "trial": it counts the rows.*-X' prml-lda -y c data.csv >model
    warns 'column "trial": it counts the rows' prml-lda -f 'c ~ .' data.csv >model
    for options in '-y c -X trial' '-y c -x trial,x' '-f c~.-trial'; do
        # shellcheck disable=SC2086
        run -0 prml-lda $options -o model data.csv
        assert_output ''
    done
}

@test "a factor of dates draws a warning that names days()" {
    csv date,y 2020-01-01,1 2020-01-03,2 2020-01-09,5 >data.csv
    warns '"date": it holds dates.*write days\(date\)' prml-fit linear -y y -x date data.csv >model
    warns 'write days\(date\)' prml-fit linear -f 'y ~ date' data.csv >model
    near "$(prml-fit linear -f 'y ~ days(date)' data.csv | value - coefficient y 'days(date)')" 0.5
    for date in 31/01/2020 '1/31/2020 12:00' 31.01.2020 31-Jan-2020 1/31/20 2020.01.31 2020-01 2020M01 2020Q1 Jan-20; do
        warns 'dates.*convert them.*days\(date\)' prml-fit linear -y y -x date <(csv date,y "$date,1" x,2 x,3) >model
    done
    warns 'days\(.my date.\)' prml-fit linear -y y -x 1 <(csv 'my date,y' unknown,1 2020-01-03,2 2020-01-03,5) >model
    run -0 prml-fit linear -y y -x age -o model <(csv age,y 1-4,1 5-9,2 1-4,2 5-9,4)
    assert_output ''
    run -0 --separate-stderr prml-fit linear -y y --factor date data.csv
    # shellcheck disable=SC2154
    [[ $stderr != *dates* ]]
}

@test "a factor whose numbers come after 1,000 placeholders draws a warning" {
    { echo x,y && seq -f -,%g 1200 && csv 1,3 2,5 4,9; } >data.csv
    warns '"x": it is a factor.*"-".*--na' prml-fit linear -y y -x x data.csv >model
    warns '"x": it is a factor.*"-".*--na' prml-fit linear -f 'y ~ x' data.csv >model
    near "$(prml-fit linear -q -y y -x x --na - data.csv | all - coefficient)" 1,2
    run -0 prml-fit linear -y y --factor x -o model data.csv
    assert_output ''
}

@test "levels that mix numbers and words name --factor" {
    csv rooms,y 1,2 2,3 more,5 1,4 >data.csv
    refuses 1 '"more" is not a number.*--factor' prml-fit linear -y y data.csv
    refuses 1 'factor\(\)' prml-fit linear -f 'y ~ rooms' data.csv
    near "$(prml-fit linear -y y --factor rooms data.csv | all - coefficient)" 3,0,2
}

@test "--output-na stands for empty new cells, and for no others" {
    csv x,note 1, NA,b >data.csv
    assert_equal "$(prml-fit -q --predict exponential:rate=1 -x x --bare --output-na NA data.csv)" "$(csv log_density -1 NA)"
    assert_equal "$(prml-fit -q --predict exponential:rate=1 -x x --output-na 'n,a' data.csv)" \
        "$(csv x,note,log_density 1,,-1 'NA,b,"n,a"')"
    assert_equal "$(csv 'x;n' '0,5;1' ';2' | prml-fit -q --predict exponential:rate=1 -x x --bare --decimal-comma -D ';' --output-na .)" \
        "$(csv log_density -0,5 .)"
    prml-lda -y Species "$IRIS" >model
    assert_equal "$(sed '2s/^5.1//' "$IRIS" | prml-lda -q --predict model --bare --output-na '\N' | sed -n 2p)" '\N,\N,\N,\N'
}
