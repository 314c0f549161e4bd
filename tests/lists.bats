#!/usr/bin/env bats
# Ranges and patterns in a LIST. Each must do what the names that it stands for do.
load helpers

# table NAME...: twelve rows of unrelated positive numbers under these names.
table() {
    local IFS=,
    echo "$*"
    awk -v width=$# 'BEGIN { srand(1)
        for (i = 0; i < 12; i++) for (j = 1; j <= width; j++) printf "%d%s", 1 + 99 * rand(), j < width ? "," : "\n" }'
}

# picks LIST NAMES: on the file d, -x LIST gives these variables, in this order.
picks() {
    prml-fit gaussian -q --header --partial -x "$1" d >model
    assert_equal "$(awk -F, '$1 == "variable" { print $3 }' model | paste -sd ' ')" "$2"
}

# alike LIST NAMES COMMAND...: the command writes the same with either in the place of @.
alike() {
    local list=$1 names=$2
    shift 2
    "${@/#@/$list}" >listed
    "${@/#@/$names}" >named
    [[ -s named ]]
    cmp <(grep -v ,cluster, listed) <(grep -v ,cluster, named) # it is recorded as it was typed
}

@test "a range may have names at its ends, or be open" {
    table Year Lag1 Lag2 Volume Lag5 Today >d
    picks Lag1-Lag5 'Lag1 Lag2 Volume Lag5'
    picks Lag2-Lag2 Lag2
    picks 5- 'Lag5 Today'
    picks 6- Today
    picks Volume- 'Volume Lag5 Today'
    picks 2-Volume 'Lag1 Lag2 Volume'
    picks Lag5-6,Year-Lag1,1-3 'Lag5 Today Year Lag1 Lag2'
    warns 'taking "Lag1" for "lag1"' prml-fit gaussian -x lag1-Lag2 d | has_line ^mean,,Lag2,
    sed 1d d | prml-fit gaussian -x 5- | cmp - <(sed 1d d | prml-fit gaussian -x 5,6)
}

@test "a shell pattern takes columns in the file's order" {
    table n2 time n10 N3 n1 >d
    picks 'n*' 'n2 n10 n1'
    picks 'n?' 'n2 n1'
    picks '[nN][1-3]' 'n2 N3 n1'
    picks 'n1,*' 'n1 n2 time n10 N3'
}

@test "a column's own name wins over a range and a pattern, in any letter case" {
    table a b a-b 'n*' n1 2- 'w[kg]' wk >d
    picks a-b a-b
    picks A-B a-b
    picks 'n*' 'n*'
    picks 2- 2-
    picks 'w[kg]' 'w[kg]'
    picks 'w\[*' 'w[kg]'
}

@test "two numbers are positions if they can be, and otherwise names" {
    table id 2019 2020 2021 2 30 >d
    picks 2019-2021 '2019 2020 2021'
    picks 2021- '2021 2 30'
    picks 2-3 '2019 2020'
    picks 2- '2019 2020 2021 2 30'
    refuses 1 '"3-30".*as a range it has an end that is not' prml-fit gaussian --header -x 3-30 d
}

@test "a name with a hyphen can end a range, where that has one reading" {
    table id 2024-01 2024-02 x-ray last >d
    picks 2024-01-x-ray '2024-01 2024-02 x-ray'
    picks x-ray- 'x-ray last'
    table a a-b b-c c >d
    refuses 1 '"a-b-c".*more than one range; give the range by positions' prml-fit gaussian -x a-b-c d
}

@test "what matches nothing, and a backward range, are errors that say so" {
    table a b c >d
    refuses 1 '"z\*" among "a", "b", "c", and as a pattern it matches none; ' prml-fit gaussian -x 'a,z*' d
    refuses 1 'as a pattern it matches none' prml-fit gaussian -X 'A*' d
    for list in a-z z-a 4- 0- 2-4 -2 - a--c 99999999999999999999-; do
        refuses 1 'as a range it has an end that is not among them; ' prml-fit gaussian --columns="$list" d
    done
    for list in c-a 3-1 c-1; do
        refuses 1 'as a range it runs backward; swap its ends' prml-fit gaussian -x $list d
    done
    prml-fit gaussian d >m
    refuses 1 'marginal names "c-a".*runs backward' prml-posterior --marginal c-a m
}

@test "a pattern passes over row indexes, unless it matches nothing else" {
    table '' rownames rate b >d
    picks '*' 'rate b'
    picks 'r*' rate
    picks 'row*' rownames
}

@test "a range or a pattern that covers a column of another role is refused, as positions are" {
    table x1 x2 xy >d
    for list in 'x*' 2- x1-xy 1-3; do
        refuses 2 '"xy" is named by both -y and -x' prml-fit linear -y xy -x "$list" d
    done
}

@test "an option for one column takes no more" {
    table x w1 w2 predicted >d
    prml-fit gaussian -x x d >m
    alike '*1' w1 prml-fit gaussian -x x -w @ d
    refuses 2 '-w takes one column, and "w\*" stands for 2' prml-fit gaussian -w 'w*' d
    refuses 2 'exposure takes one column' prml-fit poisson -x x --exposure w1-w2 d
    refuses 2 'cv takes one column' prml-fit linear -y x --cv 'w?' d
    refuses 2 '-w takes one column' prml-score -y x -w 'w*' d
    refuses 2 '-w takes one column' prml-plot m d -w 'w*' -T gnuplot
    warns '-w takes one column, and uses only one of the 2' prml-fit gaussian -w 2-3 d >m
}

@test "every option that lists columns takes ranges and patterns" {
    table x1 x2 y1 y2 | paste -d, - <(csv g1,g2 {1,2},{1,2} {1,2},{1,2} {1,2},{1,2}) >d
    prml-fit linear -y y1,y2 -x x1,x2 d >line
    prml-fit linear -y y1,y2 -x x1 d >one-input
    prml-fit gaussian -x x1,x2,y1 d >joint
    prml-fit gaussian -x x1 -g g1,g2 d >keyed
    prml-fit --predict line d >predictions
    for list in 'x*' x1-x2; do
        alike "$list" x1,x2 prml-fit gaussian -X @ d
        alike "$list" x1,x2 prml-fit linear -f 'y1 ~ .' -X @ d
        alike "$list" x1,x2 prml-lda -y g1 -x @ d
        alike "$list" x1,x2 prml-posterior gaussian -x @ d
        alike "$list" x1,x2 prml-posterior --marginal @ joint
        alike "$list=3" x1=3,x2=3 prml-posterior --given @ joint
        alike "$list" x1,x2 prml-fit --predict line -x @ d
        alike "$list" x1,x2 prml-sample --at d --seed 1 --bare -x @ line
    done
    for list in 'y?' y1-y2; do
        alike "$list" y1,y2 prml-fit linear -y @ -x x1 d
        alike "$list" y1,y2 prml-score -y @ predictions predictions
        alike "$list" y1,y2 prml-plot one-input d -y @ -T gnuplot
    done
    for list in 'g*' g1-g2; do
        alike "$list" g1,g2 prml-fit gaussian -x x1 -g @ d
        alike "$list" g1,g2 prml-fit --predict keyed -g @ d
        alike "$list" g1,g2 prml-score -y y1 -g @ predictions
        alike "$list" g1,g2 prml-fit linear -y y1 -x x1 --factor @ d
        alike "$list" g1,g2 prml-fit linear -q -y y1 -x x1 --cluster @ d
    done
}

@test "prml-score does not read the first file's name as a range in the second" {
    table y predicted a-b >first
    table y predicted a b >second
    refuses 1 'second: it lacks a column' prml-score -y y -g a-b first second
}

@test "an empty shard, which has no columns to match, merges with the others" {
    table x1 x2 y g | sed '2,$s/[0-9]*$/1/' >d
    : >empty
    prml-fit mixture -k 1 -x x1,x2 d >mixture.model
    prml-fit logistic -q -y g -x x1,x2 <(cat d && sed '1d; s/1$/0/' d) >logistic.model
    prml-posterior gaussian -x x1,x2 d >prior
    while read -ra command; do
        for list in 'x*' x1-x2; do
            for shard in empty d; do "${command[@]}" -q -x "$list" --partial $shard >$shard.part; done
            prml-merge -q empty.part d.part >merged
            "${command[@]}" -q -x x1,x2 --partial d | prml-merge -q >expected
            same_model merged expected
        done
    done <<'END'
prml-fit gaussian -g g*
prml-fit linear -y y*
prml-fit mixture --init mixture.model
prml-fit logistic --init logistic.model
prml-posterior gaussian
prml-posterior gaussian --prior prior
END
}
