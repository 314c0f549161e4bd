# Reads the examples out of the README and the manual: a command starts with "$ ", and its output follows.

# example_lines FILE: the lines of its literal or console blocks, with "@" after each block.
example_lines() {
    awk '
        /^\.Ed|^```$/ { if (inside) print "@"; inside = 0 }
        inside && FILENAME !~ /\.md$/ { gsub(/\\&/, ""); gsub(/\\-/, "-"); gsub(/\\\(aq/, "\047"); gsub(/\\e/, "\\") }
        inside { print }
        /^\.Bd -literal|^```console/ { inside = 1 }' "$1"
}

# split_examples FILE FOLDER: writes each command as NNN.sh, and the output shown after it as NNN.out.
split_examples() {
    mkdir -p "$2"
    example_lines "$1" | awk -v folder="$2" '
        $0 == "@" { name = ""; next }
        /^\$ / && !continued { name = sprintf("%s/%03d", folder, ++count); $0 = substr($0, 3); continued = 1; printf "" >(name ".out") }
        name == "" { next }
        !continued { print >(name ".out"); next }
        {
            print >(name ".sh")
            if ($0 ~ /<<.EOF.$/) document = 1
            if ($0 == "EOF") document = 0
            if ($0 ~ /(^|; )do$/) loops++
            if ($0 ~ /^ *done/) loops--
            continued = document || loops || $0 ~ /[\\|]$/
        }'
}

# run_examples FILE: in a folder that holds data/*.
run_examples() {
    cp "$DATA"/* .
    run_examples_here "$1"
}

# run_examples_here FILE: in order. One that shows output must print just that.
run_examples_here() {
    local script folder=$BATS_TEST_TMPDIR/examples
    split_examples "$1" "$folder"
    for script in "$folder"/*.sh; do
        if [[ $(<"$script") == spark-submit* ]] && ! [[ -v PRML_SPARK ]]; then
            continue
        fi
        PARALLEL_HOME=$PWD bash -e "$script" >"$folder/actual" 2>"$folder/errors" </dev/null ||
            fail "$(cat "$script" "$folder/errors")"
        ! grep '^prml-' "$folder/errors" | grep -v ': warning: ' || fail "$(<"$script")"
        [[ ! -s ${script%.sh}.out ]] || diff -u "${script%.sh}.out" "$folder/actual" || fail "$(<"$script")"
    done
}

# write_scripts FILE: runs only the examples that write a file from a here-document.
write_scripts() {
    local script folder=$BATS_TEST_TMPDIR/examples
    split_examples "$1" "$folder"
    for script in "$folder"/*.sh; do
        [[ $(<"$script") != 'cat > '* ]] || bash "$script"
    done
}
