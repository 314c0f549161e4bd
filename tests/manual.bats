#!/usr/bin/env bats
load helpers
load examples

PAGES=("$ROOT"/man/*.[1-8])

@test "the examples of the README run as printed in a built clone" {
    cp -r "$DATA" data
    ln -s "$BUILD" build
    PATH=${PATH//"$BUILD/bin:"/}
    eval "$(grep '^export PATH=' "$ROOT/README.md")"
    assert_equal "$(command -v prml-fit)" "$PWD/build/bin/prml-fit"
    run_examples_here "$ROOT/README.md"
}

# run_pages SECTION: each page that has examples runs them in a folder of its own.
run_pages() {
    local page
    for page in "$ROOT"/man/*."$1"; do
        grep -q '^\$ ' "$page" || continue
        echo "${page##*/}"
        mkdir "${page##*/}"
        (cd "${page##*/}" && BATS_TEST_TMPDIR=$PWD run_examples "$page")
    done
}

@test "the examples of each page of section 1 run as printed" { run_pages 1; }
@test "the examples of each page of section 5 run as printed" { run_pages 5; }
@test "the examples of each page of section 7 run as printed" { run_pages 7; }

@test "each page that the manual, the READMEs or the messages name exists" {
    sed -En 's/^\.(.* )?Xr ([^ ]+) ([0-9]).*/\2.\3/p' "${PAGES[@]}" >named
    grep -rhoE 'prml[a-z-]*\([1-8]\)' "$ROOT"/{README.md,cmd,data,lib} | tr '(' . | tr -d ')' >>named
    sort -u named | grep -vxE '(cat|gnuplot|parallel|wc)\.1' >ours
    printf '%s\n' "${PAGES[@]##*/}" | diff - ours
}

@test "prml(7) and the README lead to every page" {
    for page in "${PAGES[@]##*/}"; do
        grep -qF "[${page%.*}(${page##*.})](man/$page)" "$ROOT/README.md" || fail "the README lacks $page"
        [[ $page == prml.7 ]] || grep -q "Xr ${page%.*} ${page##*.}" "$ROOT/man/prml.7" || fail "prml(7) lacks $page"
    done
}

families_of() {
    "$1" --help | awk '/^Families/ { inside = 1; next } !NF { inside = 0 } inside { print $1 }'
}

@test "the examples of every --help run" {
    cp "$DATA"/* .
    for command in "$BUILD"/bin/*; do
        for family in '' $(families_of "$command"); do
            "$command" ${family:+"$family"} --help | sed -n '/^Examples:/,/^$/s/^  //p' >script
            [[ -s script ]]
            bash -eo pipefail script >out </dev/null
        done
    done
}

@test "every option and family in --help is in the command's page" {
    for command in "$BUILD"/bin/*; do
        mandoc -T ascii -O width=1000 "$ROOT/man/${command##*/}.1" | sed 's/.\x08//g' >page
        for word in $("$command" --help | sed -En 's/^  (-., |    )(--[a-z-]+).*/\2/p') $(families_of "$command"); do
            grep -Eq -- "(^|[^a-z-])$word([^a-z-]|\$)" page || fail "${command##*/}(1) lacks $word"
        done
    done
}
