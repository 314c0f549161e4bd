#!/usr/bin/env bats
# Many groups: rows that wait for their group, groups solved in parallel, and groups loaded on first use.
load helpers

# scattered ROWS: 1,500 groups with a few rows in each block. Group 0 has many rows in most blocks, and group 1
# has few at first and then many.
scattered() {
    awk -v rows="$1" 'BEGIN {
        srand(1)
        print "g,x,y,kind,w"
        for (i = 0; i < rows; i++) {
            g = i % 10 == 0 ? 0 : i > rows / 2 && i % 10 == 1 ? 1 : int(1500 * rand())
            x = rand()
            printf "%d,%.6f,%.6f,%s,%d\n", g, x, g + (g % 7) * x + rand(), substr("abc", 1 + int(3 * rand()), 1), i % 3
        }
    }'
}

# group_of MODEL KEY: that group's rows, as a model without groups would have them.
group_of() {
    awk -F, -v key="$2" 'NF == 6 && $6 == key { sub(/,[^,]*$/, ""); print }' "$1"
}

@test "every scattered group has the slope, intercept and count of its own rows" {
    scattered 200000 >data.csv
    prml-fit linear -y y -x x -g g data.csv >model
    awk -F, 'NR > 1 { n[$1]++; x[$1] += $2; y[$1] += $3; xx[$1] += $2 * $2; xy[$1] += $2 * $3 }
        END { for (g = 0; g < 1500; g++) {
            slope = (xy[g] - x[g] * y[g] / n[g]) / (xx[g] - x[g] * x[g] / n[g])
            printf "%d,%d\n%d,%.17g\n%d,%.17g\n", g, n[g], g, (y[g] - slope * x[g]) / n[g], g, slope
        } }' data.csv >expected
    awk -F, '$1 == "n" || $1 == "coefficient" { print $6 "," $5 }' model >actual
    same_table actual expected 1e-8
}

@test "a scattered group's model is that of its rows alone, for any threads and through a pipe" {
    scattered 120000 | awk 'NR % 97 == 0 { sub(/,0\.[0-9]*,/, ",NA,") } 1' >data.csv
    local fit key
    while read -r -a fit; do
        "${fit[@]}" -q -g g -j 1 data.csv >model
        "${fit[@]}" -q -g g -j 3 <(cat data.csv) | cmp - model
        for key in 0 1 749 1499; do
            group_of model "$key" >grouped
            awk -F, -v key="$key" 'NR == 1 || $1 == key' data.csv | "${fit[@]}" -q | sed '1,2d; $d' >alone
            same_model grouped alone 1e-7
        done
    done <<'END'
prml-fit linear -f y~x*kind -w w
prml-fit gaussian -x x,y
prml-fit categorical -x kind
prml-fit knn -x x -k 2
prml-fit logistic -y kind -x x
prml-lda -y kind -x x,y
prml-posterior gaussian -x x -w w
END
}

@test "each snapshot has all the rows so far of each scattered group" {
    scattered 50000 >data.csv
    prml-fit gaussian -x y -g g --every 20000 -q data.csv >models
    assert_equal "$(awk -F, '$1 == "n" { n += $5 } $1 == "end" { print n; n = 0 }' models | xargs)" "20000 40000 50000"
}

@test "a group keeps the order of its rows, when some have waited" {
    awk 'BEGIN {
        print "g,y,kind"
        for (i = 0; i < 60000; i++) print (i == 0 || i > 40000 ? "late" : i % 999) "," i % 5 "," (i ? "second" : "first")
    }' | prml-fit linear -f 'y ~ kind' -g g -q >model
    assert_equal "$(grep '^stat_level,.*,late$' model | cut -d, -f2 | xargs)" "first second"
}

@test "the warnings of groups come in the order of the keys" {
    awk 'BEGIN {
        print "g,x,y"
        for (i = 0; i < 12000; i++) { g = (i * 7) % 3000; print g "," (g % 1000 == 5 ? 1 : g % 1000 == 600 ? "NA" : i) "," i % 11 }
    }' >data.csv
    prml-fit linear -y y -x x -g g -j 4 data.csv >model 2>warnings
    assert_equal "$(grep -o 'group "[0-9]*"' warnings | tr -dc '0-9\n' | xargs)" "5 600 1005 1600 2005 2600"
    assert_equal "$(awk -F, '$1 == "family" { print $6 }' model)" "$(seq 0 2999 | awk '$1 % 1000 != 600')"
}

@test "names that differ from group to group are written as they are" {
    awk 'BEGIN {
        print "g,kind"
        for (g = 0; g < 700; g++) print g ",\"kind " g ", of a name that is longer than most\""
    }' >data.csv
    prml-fit categorical -x kind -g g data.csv | grep '^p,' >actual
    awk 'BEGIN { for (g = 0; g < 700; g++) print "p,,\"kind " g ", of a name that is longer than most\",,1," g }' | cmp - actual
}

# lines GROUPS: a hand-written model in which group g predicts g + 2x. Past 32,768 rows it is loaded on demand.
lines() {
    awk -v groups="$1" 'BEGIN {
        print "parameter,component,row,column,value,g\nformat,,,,1,\nfamily,linear,,,,\ntarget,y,,,,"
        for (g = 0; g < groups; g++) print "coefficient,y,(intercept),," g "," g "\ncoefficient,y,x,,2," g
        print "noise_covariance,,y,y,1e-20,\nend,,,,,"
    }'
}

@test "one group of many is found in a file, a pipe or gzip, and when the groups' rows are interleaved" {
    lines 30000 >model
    gzip <model >model.gz
    { head -n 4 model; sed '1,4d; $d' model | sort -t, -k3,3 -s; tail -n 1 model; } >sorted
    csv g,x 29999,1 7,2 nobody,1 16384,3 >rows.csv
    local source
    for source in model model.gz sorted <(cat model); do
        warns 'rows.csv:4: 1 row .*cannot place' prml-fit --predict "$source" rows.csv >out
        assert_equal "$(column predicted out | paste -sd,)" 30001,11,,16390
    done
    prml-sample -q --at rows.csv model >out
    near "$(column y out)" "30001 11 16390"
    assert_equal "$(prml-terms -q --model model --bare rows.csv | xargs)" "x 1 2  3"
}

@test "every group of a model that spools predicts its own, for any threads, with or without a temporary folder" {
    lines 600000 >model
    awk 'BEGIN { print "g,x"; for (i = 0; i < 60000; i++) print (i % 20000) * 30 + 29 "," i % 7 }' >rows.csv
    awk -F, 'NR > 1 { print $1 + 2 * $2 }' rows.csv >expected
    prml-fit --predict model -j 4 rows.csv | column predicted | cmp - expected
    TMPDIR=absent prml-fit --predict model -j 1 rows.csv | column predicted | cmp - expected
    (ulimit -f 1000 && prml-fit --predict model rows.csv) | column predicted | cmp - expected
}

@test "rows wait for their groups only within a limit on memory" {
    need_plain_build
    awk 'BEGIN { print "x,g"; for (i = 0; i < 4000000; i++) print i % 3 "," i % 200000 }' >data.csv
    (ulimit -v 100000 && prml-fit poisson -x x -g g data.csv) >model
    # Group 7 has the rows 7 + 200000 k, whose x run 1, 0, 2 and so on for 20 rows.
    near "$(value model rate '' x '' 7)" 0.95
}

@test "one row of a model of many groups takes little memory" {
    need_plain_build
    lines 300000 >model
    csv g,x 5,1 | command time -f %M -o peak prml-fit --predict model >out
    assert_equal "$(column predicted out)" 7
    (($(<peak) < 80000))
}

@test "the columns are those of all the groups, whichever are used" {
    awk 'BEGIN {
        print "g,x,kind"
        for (g = 0; g < 3000; g++)
            for (i = 0; i < 6; i++) print g "," i "," (i < 3 ? "b" : g == 2500 ? "a" : g == 2900 ? "d" : "c")
    }' | prml-lda -y kind -x x -g g >model
    csv g,x 1234,2.5 | prml-lda --predict model --bare >out
    assert_equal "$(head -n 1 out)" predicted,p_a,p_b,p_c,p_d
    near "$(tail -n 1 out | cut -d, -f2-)" 0,0.5,0.5,0
    lines 30000 | sed 's/^coefficient,y,x,,2,20000$/coefficient,y,z,,5,20000/' >model
    refuses 1 '"z"' prml-fit --predict model <(csv g,x 1,1)
    assert_equal "$(csv g,x,z 1,1,1 20000,1,1 | prml-fit --predict model --bare | xargs)" "predicted 3 20005"
}

@test "a damaged group fails when it is used, after the rows before it" {
    lines 30000 | sed 's/^\(coefficient,y,x,,\)2,20000$/\1,20000/' >model
    run --separate-stderr prml-fit --predict model --bare <(csv g,x 1,1 20000,1 2,1)
    assert_failure 1
    assert_output "$(csv predicted 3)"
    # shellcheck disable=SC2154 # run sets it
    assert_regex "$stderr" 'model: group "20000": the row "coefficient,y,x," has no value'
}

@test "a model of many groups is refused if it is cut off or has a bad cell, whichever group is used" {
    lines 30000 >model
    csv g,x 1,1 >rows.csv
    refuses 1 'cut off' prml-fit --predict <(sed '$d' model) rows.csv
    refuses 1 'cut off' prml-fit --predict <(head -c 1500000 model) rows.csv
    refuses 1 ':40006: .*"2x" is not a finite' prml-fit --predict <(sed '40006s/,2,/,2x,/' model) rows.csv
    refuses 1 ':40006: .*more cells' prml-fit --predict <(sed '40006s/$/,1/' model) rows.csv
}

@test "a group that is loaded on demand gives its warning" {
    awk 'BEGIN { print "g,x"; for (g = 0; g < 4000; g++) print g ",1\n" g "," (g == 3000 ? 1 : 2) "\n" g ",4" }' |
        prml-fit knn -k 2 -x x -g g -q >model
    csv g,x 3000,2 | warns 'infinite' prml-fit --predict model >out
    near "$(column log_density out)" "$(calc 'log(2 / (3 * 2))')"
}
