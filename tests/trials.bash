# trials N: rows of three classes, with a column of each kind that some density reads.
trials() {
    prml-sample -n "$1" --seed 3 --no-header gaussian:mean=0,0,0,0:variance=1,1,1,1 | awk -F, -v OFS=, -v OFMT=%.15g '
        BEGIN { print "id,class,a,b,size,count,wide,bit,p,q,colour,w,half,hours" }
        { k = NR % 5 % 3; p = 1 / (1 + exp(-$3 - k / 2))
          print NR, substr("xyz", k + 1, 1), $1 + k, $2 * (1 + k) + $1, exp($3 / 2 + k / 3), int(exp($4 / 2) * (1 + k)) % 12,
              int(exp($2 + 1 + k / 2)), ($4 + k > 1), p, 1 - p, ($1 + k < 0.3 ? "red" : $2 > 0 ? "green" : "blue"),
              NR % 7 % 3 + 1, NR % 2, NR % 4 + 1 }'
}

# copies FILE: each row as many times as its column w says.
copies() {
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "w") at = i; print; next } { for (i = 0; i < $at; i++) print }' "$1"
}

# bayes_rule LOGS...: each file has a class's log prior plus log density for each row. Writes their softmax.
bayes_rule() {
    paste -d, "$@" | awk -F, '{
        top = ""; sum = 0
        for (k = 1; k <= NF; k++) if ($k != "-inf" && (top == "" || $k > top)) top = $k
        for (k = 1; k <= NF; k++) sum += weight[k] = $k == "-inf" ? 0 : exp($k - top)
        for (k = 1; k <= NF; k++) printf "%.17g%s", weight[k] / sum, k < NF ? "," : "\n" }'
}

# probabilities MODEL DATA [OPTION...]: without the header.
probabilities() {
    prml-lda --predict "$1" --bare "${@:3}" "$2" | sed 1d | cut -d, -f2-
}
