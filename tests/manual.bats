#!/usr/bin/env bats
load helpers
load examples

@test "the examples of the README run as printed" { run_examples "$ROOT/README.md"; }
@test "the examples of prml(7) run as printed" { run_examples "$ROOT/man/prml.7"; }
@test "the examples of prml-shards(7) run as printed" { run_examples "$ROOT/man/prml-shards.7"; }
@test "the examples of prml-formula(7) run as printed" { run_examples "$ROOT/man/prml-formula.7"; }
@test "the examples of prml-inference(7) run as printed" { run_examples "$ROOT/man/prml-inference.7"; }
@test "the examples of prml-density(7) run as printed" { run_examples "$ROOT/man/prml-density.7"; }
@test "the examples of prml-nonparametric(7) run as printed" { run_examples "$ROOT/man/prml-nonparametric.7"; }
@test "the examples of prml-decision(7) run as printed" { run_examples "$ROOT/man/prml-decision.7"; }
@test "the examples of prml-gallery(7) run as printed" { run_examples "$ROOT/man/prml-gallery.7"; }
@test "the examples of prml-model(5) run as printed" { run_examples "$ROOT/man/prml-model.5"; }

@test "the examples of each command's page run as printed" {
    for command in "$BUILD"/bin/*; do
        mkdir "${command##*/}"
        (cd "${command##*/}" && BATS_TEST_TMPDIR=$PWD run_examples "$ROOT/man/${command##*/}.1")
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
