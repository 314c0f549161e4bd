# Data for the tests of generalised linear models.

# policies [ROWS]: 200 insurance policies by default. As in `staff`, the arithmetic is exact.
# `claims` is a count, `calls` one with more spread, `cost` is positive, and `won` counts among `bids`.
policies() {
    awk -v rows="${1:-200}" 'function draw(n) { state = state * 16807 % 2147483647; return state % n }
    function count(trials, percent,   sum) { while (trials-- > 0) sum += draw(100) < percent; return sum + 0 }
    BEGIN {
        state = 20250704
        split("city rural town", areas)
        print "age,power,area,years,claims,calls,cost,bids,won,lapsed"
        for (i = 0; i < rows; i++) {
            age = 18 + draw(60); power = 40 + draw(120); area = draw(3); years = 1 + draw(6)
            risk = 3 + int((80 - age) / 12) + int(power / 40) + 2 * area; bids = draw(13)
            printf "%d,%d,%s,%d,%d,%d,", age, power, areas[area + 1], years, count(12 * years, risk), count(4 + draw(9) ^ 2, 2 * risk)
            print (8 + risk) * (2 + draw(20) + draw(20)) / 8 "," bids "," count(bids, 3 * risk) "," (draw(100) < 5 * risk ? "yes" : "no")
        }
    }'
}

# figures MODEL PARAMETER...: their values, on one line.
figures() {
    local model=$1 parameter
    shift
    for parameter; do all "$model" "$parameter"; done | xargs
}

# steps MODEL COMMAND...: repeats a Newton step over the files shard* until it converges.
steps() {
    local model=$1 shard
    shift
    for _ in $(seq 60); do
        for shard in shard*; do "$@" -q --init "$model" --partial "$shard"; done | prml-merge -q -o "$model"
        [[ $(value "$model" converged) == 0 ]] || return 0
    done
    fail "$* did not converge over shards"
}

# deal FILE: its rows in turn to shard0, shard1 and shard2.
deal() {
    awk 'NR == 1 { for (i = 0; i < 3; i++) print >("shard" i); next } { print >("shard" NR % 3) }' "$1"
}
