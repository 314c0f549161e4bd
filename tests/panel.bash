# Data for the tests of inference.

# panel ROWS: rows of 40 firms of uneven size in 8 states, over 6 weeks. A firm's size never changes,
# and the noise grows with x. The generator keeps to exact integers, so every awk writes the same file.
panel() {
    awk -v rows="$1" 'function draw(n) { state = state * 16807 % 2147483647; return state % n }
    BEGIN {
        state = 20261229
        print "firm,state,week,shift,size,x,z,w,copies,y,count,sold"
        for (i = 0; i < rows; i++) {
            firm = draw(40); if (draw(2)) firm = int(firm / 3)
            week = 1 + draw(6); night = draw(2); x = draw(40) + firm % 7; z = draw(100); w = 1 + draw(16)
            y = 3 * x + z + 10 * (firm % 5) + 5 * week + 20 * night + (draw(21) - 10) * (4 + x)
            count = draw(3 + int(x / 8) + firm % 3); sold = draw(100) < 20 + x + 5 * (firm % 4)
            print "f" firm ",s" firm % 8 "," week "," (night ? "night" : "day") "," firm % 11 "," x / 4 "," z / 8 "," \
                w / 4 "," 1 + draw(3) "," y / 16 "," count "," sold
        }
    }'
}

# Each test has 300 of those rows in the file d.
setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    panel 300 >d
}

# shards FILE: deals its rows to a.csv, b.csv and c.csv.
shards() {
    awk 'NR == 1 { print >"a.csv"; print >"b.csv"; print >"c.csv"; next } { print >(substr("abc", NR % 3 + 1, 1) ".csv") }' "$1"
}

# round COMMAND...: the merge of its partial fits to those.
round() {
    for shard in a.csv b.csv c.csv; do
        "$@" --partial "$shard"
    done | prml-merge -q
}

# copied FILE: each row as often as its `copies` say.
copied() {
    awk -F, 'NR == 1 { print; next } { for (i = 0; i < $9; i++) print }' "$1"
}

# figures MODEL PARAMETER...: all their values.
figures() {
    local parameter
    for parameter in "${@:2}"; do
        all "$1" "$parameter"
    done
}

# same_inference A B [DIGITS]
same_inference() {
    local parameters=(n coefficient std_error p_value aic)
    agree "$(figures "$1" "${parameters[@]}")" "$(figures "$2" "${parameters[@]}")" "${3:-8}"
}
