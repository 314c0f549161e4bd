# Data and models for the tests of mixtures.

# normals SEED COUNT MEAN...: COUNT rows of unit normals about the means. Any awk gives the same ones.
normals() {
    awk -v s="$1" -v n="$2" -v means="${*:3}" '
        function uniform() { s = s * 16807 % 2147483647; return s / 2147483647 }
        BEGIN {
            d = split(means, mean, " ")
            for (i = 0; i < n * d; i++) {
                radius = sqrt(-2 * log(uniform()))
                printf "%.6f%s", mean[i % d + 1] + radius * cos(6.283185307179586 * uniform()), (i + 1) % d ? "," : "\n"
            }
        }'
}

# clusters COUNT: three far apart, sorted by cluster.
clusters() {
    echo x,y
    normals 11111 "$1" 0 0
    normals 22222 "$1" 10 0
    normals 33333 "$1" 20 10
}

# copies COUNT ROW...
copies() {
    for row in "${@:2}"; do
        awk -v n="$1" -v row="$row" 'BEGIN { while (n--) print row }'
    done
}

# model FAMILY ROW...: a hand-written one.
model() {
    csv parameter,component,row,column,value format,,,,1 "family,$1,,," "${@:2}" end,,,,
}

# values MODEL PARAMETER: all of them, in order.
values() {
    awk -F, -v p="$2" '$1 == p { print $5 }' "$1"
}

# same_parameters A B [TOLERANCE]
same_parameters() {
    grep -E '^(proportion|mean|covariance),' "$1" >.first
    grep -E '^(proportion|mean|covariance),' "$2" >.second
    same_table .first .second "${3:-1e-9}"
}

# faithful_start [SHIFT]: a rough mixture for data/faithful.csv.
faithful_start() {
    local by=${1:-0}
    model mixture proportion,{1,2},,,0.5 \
        "mean,1,eruptions,,$((by + 2))" "mean,1,waiting,,$((by + 60))" \
        "mean,2,eruptions,,$((by + 4))" "mean,2,waiting,,$((by + 70))" \
        covariance,,eruptions,eruptions,1 covariance,,waiting,waiting,100
}

# faithful SCALE SHIFT
faithful() {
    awk -F, -v a="$1" -v b="$2" 'NR == 1 { print; next } { printf "%.17g,%.17g\n", a * $1 + b, a * $2 + b }' "$DATA/faithful.csv"
}
