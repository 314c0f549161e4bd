#!/usr/bin/env bats
load helpers
load examples

project() {
    MAKEFLAGS='' make -s -C "$ROOT" BUILD="$BUILD" "$@"
}

# first_example BIN: the README's first command, on the installed data, with nothing of the checkout in reach.
first_example() {
    ln -s "$1/../share/prml" data
    split_examples "$ROOT/README.md" examples
    PATH=$1:/usr/bin:/bin bash -eo pipefail examples/001.sh >actual
    diff examples/001.out actual
}

@test "make install honours PREFIX and DESTDIR, and make uninstall undoes it" {
    need_plain_build
    project install DESTDIR="$PWD/a root" PREFIX=/opt/p
    first_example "$PWD/a root/opt/p/bin"
    for file in man/man1/prml-{fit,compare}.1 man/man5/prml-model.5 man/man7/prml.7 prml/iris.csv; do
        [[ -s "a root/opt/p/share/$file" ]]
    done
    project uninstall DESTDIR="$PWD/a root" PREFIX=/opt/p
    assert_equal "$(find 'a root' -type f)" ''
}

@test "the Debian package depends on the libraries that the commands load, carries their notices, and runs" {
    need_plain_build
    command -v dpkg-shlibdeps >/dev/null || skip "not Debian"
    project deb
    run -0 dpkg-deb --field "$BUILD"/prml_*.deb Depends
    for package in libc6 libcsv3 libisal2 libutf8proc r-mathlib; do
        assert_output --partial "$package"
    done
    dpkg-deb --extract "$BUILD"/prml_*.deb root
    first_example "$PWD/root/usr/bin"

    # It has each library's whole notice. The last five are compiled into the commands.
    notices=$(<root/usr/share/doc/prml/copyright)
    for package in libc6 libcsv3 libisal2 libutf8proc-dev r-mathlib librandom123-dev libfast-float-dev libdragonbox-dev \
        "libstdc++-$(g++ -dumpversion)-dev" "libgcc-$(g++ -dumpversion)-dev"; do
        [[ $notices == *"$(<"/usr/share/doc/$package/copyright")"* ]] || fail "no notice of $package"
    done
}

@test "the source archive builds and installs elsewhere" {
    need_plain_build
    project dist
    tar -xzf "$BUILD"/prml-*.tar.gz
    MAKEFLAGS='' make -s -C prml-* BUILD=build CFLAGS=-O0 PREFIX="$PWD/prefix" install
    first_example "$PWD/prefix/bin"
}

@test "completion offers families, options and choices" {
    sh "$ROOT/cmd/packaging/completion" "$BUILD/bin/prml-fit" >script
    # shellcheck source=/dev/null
    source ./script
    offered() {
        COMP_WORDS=(prml-fit "$@") COMP_CWORD=$#
        _prml_fit prml-fit "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[*]}"
    }
    assert_equal "$(offered l)" "lognormal linear logistic"
    assert_equal "$(offered linear l)" ""
    assert_equal "$(offered linear --ri)" --ridge
    assert_equal "$(offered gaussian --covariance d)" diagonal
    assert_equal "$(offered linear --lasso '')" cv
}
