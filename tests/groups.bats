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
