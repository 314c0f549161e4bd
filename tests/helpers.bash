# Loaded by every Bats file. Each test runs in its own empty folder, with the commands on PATH.
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
BUILD=${PRML_BUILD:-$ROOT/build}
export DATA=$ROOT/data
export REFERENCE=${PRML_REFERENCE:-$ROOT/../shared/data}
export PATH=$BUILD/bin:$PATH
export LC_ALL=C

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# Public data sets with published results, which the project does not carry.
need_reference() {
    [[ -d $REFERENCE ]] || skip "no reference data; set PRML_REFERENCE"
}

# Sanitizers reserve terabytes of address space, and their memory is not the product's.
need_plain_build() {
    [[ -z ${PRML_SANITIZED:-} ]] || skip "not under sanitizers"
}

# csv ROW...: one line each.
csv() {
    printf '%s\n' "$@"
}

# value MODEL PARAMETER [COMPONENT [ROW [COLUMN [KEY]]]]: that row's value. Fails unless exactly one row matches.
value() {
    awk -F, -v p="$2" -v k="${3:-}" -v r="${4:-}" -v c="${5:-}" -v g="${6:-}" '
        $1 == p && $2 "" == k && $3 "" == r && $4 "" == c && $6 "" == g { print $5; found++ }
        END { if (found != 1) { print found + 0 " rows " p "," k "," r "," c " in " FILENAME > "/dev/stderr"; exit 1 } }' "$1"
}

# column NAME [FILE]: the cells under a header.
column() {
    awk -F, -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; if (!at) exit 1; next }
        { print $at }' "${2:--}"
}

# calc EXPRESSION: by awk, to 17 digits.
calc() {
    awk "BEGIN { pi = atan2(0, -1); printf \"%.17g\n\", $1 }"
}

# near ACTUAL EXPECTED [TOLERANCE]: lists of numbers agree to TOLERANCE (1e-9) times max(1, |expected|).
near() {
    awk -v a="${1//[$'\n',]/ }" -v e="${2//[$'\n',]/ }" -v t="${3:-1e-9}" 'BEGIN {
        n = split(e, expected, " ")
        if (n == 0 || split(a, actual, " ") != n) exit 1
        for (i = 1; i <= n; i++) {
            scale = expected[i] < -1 ? -expected[i] : expected[i] > 1 ? expected[i] : 1
            gap = actual[i] - expected[i]
            if (actual[i] !~ /^-?[0-9]/ || gap > t * scale || -gap > t * scale) exit 1
        }
    }' || fail "got ${1:0:400}, expected ${2:0:400} within ${3:-1e-9}"
}

# relatively_near ACTUAL EXPECTED [TOLERANCE]: the same, to TOLERANCE times |expected|, for figures that are tiny.
relatively_near() {
    near "$(paste <(tr ', ' '\n' <<<"$1") <(tr ', ' '\n' <<<"$2") | awk '{ printf "%.17g\n", $1 / $2 }')" \
        "$(tr ', ' '\n' <<<"$2" | sed 's/.*/1/')" "${3:-1e-9}" || fail "got $1, expected $2"
}

# same_table A B [TOLERANCE]: two CSV files agree cell by cell, numbers as `near` has it.
same_table() {
    [[ -s $1 && $(wc -l <"$1") == $(wc -l <"$2") ]] || fail "$1 and $2 are empty or differ in length"
    awk -F, -v other="$2" -v t="${3:-1e-9}" '{
        getline line <other
        if (split(line, cells, ",") != NF) bad = 1
        for (i = 1; i <= NF; i++) {
            if ($i "" == cells[i] "") continue
            scale = $i < -1 ? -$i : $i > 1 ? $i : 1
            gap = $i - cells[i]
            if ($i !~ /^-?[0-9]/ || cells[i] !~ /^-?[0-9]/ || gap > t * scale || -gap > t * scale) bad = 1
        }
        if (bad) { print "line " NR ": " $0 " against " line; exit 1 }
    }' "$1"
}

# estimates MODEL: its rows without the bookkeeping, sorted.
estimates() {
    grep -Ev '^(stat_|prior_|init_|first_|shards,|snapshot,|option,|variable,|estimator,)' "$1" | sort -t, -k6 -k1,4
}

# same_model A B [TOLERANCE]
same_model() {
    estimates "$1" >"$BATS_TEST_TMPDIR/.left"
    estimates "$2" >"$BATS_TEST_TMPDIR/.right"
    same_table "$BATS_TEST_TMPDIR/.left" "$BATS_TEST_TMPDIR/.right" "${3:-1e-9}"
}

# has_line GREP-ARGUMENT...: a line of stdin matches. Unlike grep -q it reads to the end, so the writer survives.
has_line() {
    grep -c "$@" >"$BATS_TEST_TMPDIR/.count"
}

# refuses STATUS PATTERN COMMAND...: it exits so, writes nothing, and its last line on stderr matches.
refuses() {
    local expected=$1 pattern=$2 status=0
    shift 2
    "$@" >"$BATS_TEST_TMPDIR/.out" 2>"$BATS_TEST_TMPDIR/.err" || status=$?
    [[ $status == "$expected" ]] || fail "status $status from $*: $(cat "$BATS_TEST_TMPDIR/.err")"
    [[ ! -s $BATS_TEST_TMPDIR/.out ]] || fail "$* wrote output"
    tail -n 1 "$BATS_TEST_TMPDIR/.err" | grep -Eq -- "$pattern" || fail "no /$pattern/ in: $(cat "$BATS_TEST_TMPDIR/.err")"
}

# warns PATTERN COMMAND...: it succeeds with a matching warning. Its output passes through.
warns() {
    local pattern=$1
    shift
    "$@" 2>"$BATS_TEST_TMPDIR/.err" || fail "$* failed: $(cat "$BATS_TEST_TMPDIR/.err")"
    grep -Eq -- "warning: .*$pattern" "$BATS_TEST_TMPDIR/.err" || fail "no /$pattern/ in: $(cat "$BATS_TEST_TMPDIR/.err")"
}

# has_every_family FUNCTION: it prints a row that starts "COMMAND FAMILY" for each family in --help.
has_every_family() {
    local command family
    "$1" >rows
    for command in prml-fit prml-posterior; do
        "$command" --help | awk '/^Families/ { on = 1; next } !NF { on = 0 } on { print $1 }' >names
        [[ -s names ]]
        while read -r family; do
            grep -q "^$command $family " rows || fail "no row for $command $family"
        done <names
    done
}

# all MODEL PARAMETER: its values, in order.
all() {
    awk -F, -v p="$2" '$1 == p { print $5 }' "$1"
}

# figures_of MODEL PARAMETER...: the values of each in turn.
figures_of() {
    local parameter
    for parameter in "${@:2}"; do
        all "$1" "$parameter"
    done
}

# steps_over_shards MODEL DATA COMMAND...: takes steps from MODEL over two halves of DATA, until it has converged.
steps_over_shards() {
    local model=$1 data=$2 step half
    shift 2
    awk 'NR == 1 || NR % 2' "$data" >half-1.csv
    awk 'NR == 1 || NR % 2 == 0' "$data" >half-2.csv
    for ((step = 0; step < 300; step++)); do
        for half in 1 2; do
            "$@" -q --init "$model" --partial "half-$half.csv"
        done | prml-merge -q -o "$model"
        [[ $(value "$model" converged) == 0 ]] || return 0
    done
    fail "$* has not converged over shards"
}
