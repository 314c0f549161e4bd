# Reads pictures, and the scripts of -T gnuplot.
# shellcheck disable=SC2016 # awk's fields stand in single quotes

# layer SCRIPT PATTERN: the rows of the first layer whose line in a plot command matches.
layer() {
    local name
    name=$(grep -E -- "^    [$]layer.*$2" "$1" | awk 'NR == 1 { print $1 }')
    awk -v name="$name" '$0 == "END" && inside { exit } inside && NF; $1 == name && $2 == "<<" { inside = 1 }' "$1"
}

# holds CONDITION: there are rows, and awk finds it true of each. off(a, b) is their distance.
holds() {
    awk "function off(a, b) { return a > b ? a - b : b - a }
         !($1) { print \"fails at \" \$0; bad = 1; exit } END { exit bad || NR < 2 }"
}

# drawn TEXT...: the SVG on standard input is whole, and shows each text.
drawn() {
    cat >picture.svg
    grep -q '</svg>' picture.svg
    for text; do
        grep -qF -- ">$text<" picture.svg || fail "no \"$text\" in: $(grep -o '<text.*' picture.svg)"
    done
}

# rows HEADER COUNT CELLS: a table whose cells are awk's expressions of i, from 1.
rows() {
    awk -v OFS=, -v OFMT=%.17g "BEGIN { print \"$1\"; for (i = 1; i <= $2; i++) print $3 }"
}

# pieces SCRIPT PATTERN: into how many strokes blank lines part a layer.
pieces() {
    local name
    name=$(grep -E -- "^    [$]layer.*$2" "$1" | awk 'NR == 1 { print $1 }')
    awk -v name="$name" '$0 == "END" && inside { print n + 1; exit } inside && !NF { n++ } $1 == name { inside = 1 }' "$1"
}

# span SCRIPT x|y: the ends of that axis in the first panel.
span() {
    sed -En "s/^set $2range \[(.*):(.*)\]/\1 \2/p" "$1" | awk 'NR == 1'
}

# ends: the first column of the first and last rows.
ends() {
    sed -n '1p;$p' | cut -d' ' -f1
}

# region_shares SCRIPT CLASS...: for each class, in the legend's order, the share of its points in its own region.
region_shares() {
    local script=$1 k=0 class
    shift
    layer "$script" 'with image' >.grid
    for class; do
        layer "$script" "title \"$class\"" | awk -v k="$k" -v frame="$(span "$script" x) $(span "$script" y)" '
            BEGIN { split(frame, f, " ") }
            NR == FNR { for (i = 1; i <= NF; i++) cell[FNR, i] = $i; next }
            { n++; own += cell[1 + int(150 * ($2 - f[3]) / (f[4] - f[3])), 1 + int(200 * ($1 - f[1]) / (f[2] - f[1]))] == k }
            END { print own / n }' .grid -
        k=$((k + 1))
    done
}
