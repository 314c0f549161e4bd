#!/usr/bin/env bats
# The Makefile's own behaviour, on a project of three small files.
load helpers

setup() {
    need_plain_build
    set -o pipefail
    unset MAKEFLAGS MAKELEVEL MFLAGS BUILD CC CXX CFLAGS CPPFLAGS LDFLAGS V
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p lib/io cmd
    (cd "$ROOT" && cp --parents Makefile ./*/*.mk ./*/*/*.mk "$BATS_TEST_TMPDIR")
    touch lib/io/number.cpp
    echo 'int status = STATUS;' >lib/status.c
    echo 'extern int status; int main(void) { return status; }' >cmd/prml-toy.c
    export CPPFLAGS=-DSTATUS=0
}

@test "make is quiet, unless V=1 asks for the commands" {
    run -0 make
    assert_output "$(csv 'Compiling with cc in build; V=1 shows the commands' 'Built build/bin/prml-toy')"
    run -0 make -s clean all
    assert_output ''
    run -0 make V=1 clean all
    assert_output --partial ' -c -o build/lib/status.o lib/status.c'
}

@test "make uses every CPU, unless -j says otherwise" {
    # shellcheck disable=SC2016 # for make to expand
    echo 'jobs: ; @echo $(filter -j%,$(MAKEFLAGS))' >>tests/checks.mk
    jobs_of() { make "$@" jobs; }
    assert_equal "$(jobs_of),$(jobs_of clean)" "-j$(nproc),-j$(nproc)"
    assert_equal "$(jobs_of -j1),$(jobs_of -j7 clean),$(MAKEFLAGS=-j5 jobs_of)" -j1,-j7,-j5
}

@test "several goals are made in turn, and stop at a failure" {
    make -j8
    make -j8 clean all
    build/bin/prml-toy
    run -2 make -j8 absent clean
    build/bin/prml-toy
    make -j8 all clean
    assert [ ! -e build ]
}

@test "a change of compiler or flags builds again, and nothing else does" {
    make
    make -q
    make CPPFLAGS="-DSTATUS='(3)'"
    run -3 build/bin/prml-toy
    make -q CPPFLAGS="-DSTATUS='(3)'"
    make
    build/bin/prml-toy
    for change in CC=gcc CFLAGS=-O1 LDFLAGS=-s; do
        run -1 make -q $change
    done
    run -0 make V=1 LDFLAGS=-s
    assert_output --partial ' -o build/bin/prml-toy'
    refute_output --partial ' -c '
}

@test "what apt prints is shown only if it fails" {
    mkdir mocks
    # shellcheck disable=SC2016 # for the mocks to expand
    csv '#!/bin/sh' 'echo "apt says $1"; exit "$APT_STATUS"' >mocks/apt-get
    csv '#!/bin/sh' 'exec "$@"' >mocks/sudo
    chmod +x mocks/*
    install_absent() { PATH=$PWD/mocks:$PATH APT_STATUS=$1 sh "$ROOT/cmd/packaging/install-packages" prml-absent; }
    run -0 install_absent 0
    assert_output 'Installing with apt-get: prml-absent'
    run -1 install_absent 100
    assert_line 'apt says update'
    V=1 run -0 install_absent 0
    assert_line 'apt says install'
}
