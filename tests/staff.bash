# Data for the tests of formulas.

# staff [ROWS]: 120 employees by default. The generator keeps to exact integers, so every awk writes the same file.
staff() {
    awk -v rows="${1:-120}" 'function draw(n) { state = state * 16807 % 2147483647; return state % n }
    BEGIN {
        state = 20240309
        split("east north south", sites)
        print "age,hours,site,shift,wage,left"
        for (i = 0; i < rows; i++) {
            age = 18 + draw(48); hours = 10 + draw(160) / 4; site = draw(3); night = draw(2)
            wage = 40 + age * (2 + site) + hours * 4 * (1 + night) + draw(60)
            left = draw(100) < 95 - age - 10 * site ? "yes" : "no"
            print age "," hours "," sites[site + 1] "," (night ? "night" : "day") "," wage / 8 "," left
        }
    }'
}

# Three rows to predict. The first and the last lie outside the ages of `staff`.
applicants() {
    csv age,hours,site,shift 10,20,north,day 40,37.5,east,night 80,45,south,night
}

# terms MODEL: the names of its coefficients, on one line.
terms() {
    awk -F, '$1 == "coefficient" { printf "%s%s", count++ ? " " : "", $3 }' "$1"
}

# predictions MODEL [OPTION...]: for the applicants, without the header.
predictions() {
    applicants | prml-fit --predict "$@" --bare | tail -n +2
}

# agree ACTUAL EXPECTED DIGITS: two lists have so many significant digits in common; against a 0, decimals.
agree() {
    awk -v a="${1//[$'\n',]/ }" -v e="${2//[$'\n',]/ }" -v digits="$3" 'BEGIN {
        n = split(e, expected, " ")
        if (n == 0 || split(a, actual, " ") != n) exit 1
        for (i = 1; i <= n; i++) {
            error = (actual[i] - expected[i]) / (expected[i] == 0 ? 1 : expected[i])
            if (actual[i] !~ /^-?[0-9]/ || error > 10 ^ -digits || -error > 10 ^ -digits) exit 1
        }
    }' || fail "got ${1:0:400}, expected ${2:0:400} to $3 digits"
}
