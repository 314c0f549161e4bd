#!/usr/bin/env bats
# Where results go. Most tests run both the ordinary program and the one that has only POSIX calls.
load helpers
load limits

PROGRAMS=("$BUILD/bin/prml-fit" "$BUILD/posix/prml-fit")

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    csv x 1 2 6 >data.csv
    prml-fit gaussian data.csv >expected
    mkdir out
}

# as_nobody PROGRAM ARGUMENT...: runs a copy, since that user may not be able to reach the build.
as_nobody() {
    local copy=./program
    cp "$1" $copy
    chmod a+rx . $copy
    chmod a+r data.csv
    TMPDIR=/tmp setpriv --reuid 65534 --regid 65534 --clear-groups $copy "${@:2}"
}

@test "-o appends to a descriptor that is open for appending, by any of its names" {
    ln -s /dev/fd/7 out/link
    ln -s link out/chain
    ln -s /dev/fd out/folder
    for fit in "${PROGRAMS[@]}"; do
        for name in /dev/fd/7 /proc/self/fd/7 /dev/./fd//7 out/link out/chain out/folder/7; do
            echo before >log
            { "$fit" gaussian data.csv -o $name && echo after >&7; } 7>>log
            cmp log <(echo before && cat expected && echo after)
        done
        echo before >log
        "$fit" gaussian data.csv -o /dev/stderr 2>>log
        for name in /dev/stdout /dev/fd/1; do
            "$fit" gaussian data.csv -o $name >>log
        done
        cmp log <(echo before && cat expected expected expected)
    done
}

@test "-o appends to a descriptor of its thread, or of another process" {
    echo before >log
    prml-fit gaussian data.csv -o /proc/thread-self/fd/7 7>>log
    { prml-fit gaussian data.csv -o "/proc/$$/fd/7" 7>&-; } 7>>log
    cmp log <(echo before && cat expected expected)
}

@test "-o writes at a descriptor's position, and refuses one that is closed or only for reading" {
    { echo before && prml-fit gaussian data.csv -o /dev/fd/7 7>&1 && echo after; } >log
    cmp log <(echo before && cat expected && echo after)
    refuses 1 '/dev/fd/7: cannot write' prml-fit gaussian data.csv -o /dev/fd/7 7>&-
    refuses 1 '/dev/stdin: .*not open for writing' prml-fit gaussian -o /dev/stdin <data.csv
    assert_equal "$(xargs <data.csv)" 'x 1 2 6'
    prml-fit gaussian data.csv -o out/7 7>log
    cmp out/7 expected
}

@test "prml-plot appends to a descriptor too" {
    prml-plot expected --no-data >picture
    echo before >log
    prml-plot expected --no-data -o /dev/fd/7 7>>log
    cmp log <(echo before && cat picture)
}

@test "closed standard streams neither hide a failure nor catch -o's file" {
    run -1 sh -c 'prml-fit gaussian data.csv >&- 2>&-'
    run -1 sh -c 'prml-fit gaussian data.csv -o /dev/stderr 2>&-'
    run -1 sh -c 'prml-fit gaussian -o out/file <&-'
    prml-fit gaussian data.csv -o out/file <&- >&- 2>&-
    cmp out/file expected
}

@test "-o creates the target of a dangling link, and refuses a loop" {
    mkdir links
    ln -s ../out/new links/last
    ln -s links/last first
    ln -s loop loop
    for fit in "${PROGRAMS[@]}"; do
        refuses 1 'no column' "$fit" gaussian -x absent data.csv -o first
        assert_equal "$(ls -A out)" ''
        (umask 027 && "$fit" gaussian data.csv -o first)
        cmp out/new expected
        assert_equal "$(readlink first links/last | xargs),$(stat -c %a out/*),$(ls -A out)" 'links/last ../out/new,640,new'
        rm out/new
        refuses 1 'loop: cannot write' "$fit" gaussian data.csv -o loop
        assert_equal "$(readlink loop)" loop
    done
}

@test "-o replaces a file atomically, so a reader keeps the old contents" {
    for fit in "${PROGRAMS[@]}"; do
        install -m 604 data.csv out/file
        # shellcheck disable=SC2094 # the test is that this works
        { "$fit" gaussian out/file -o out/file && cmp - data.csv; } <out/file
        cmp out/file expected
        assert_equal "$(stat -c %a out/file),$(ls -A out)" 604,file
    done
}

@test "-o leaves a backup that is a hard link as it was" {
    for fit in "${PROGRAMS[@]}"; do
        echo old >out/file
        ln -f out/file backup
        "$fit" gaussian data.csv -o out/file
        cmp out/file expected
        assert_equal "$(cat backup),$(ls -A out)" old,file
    done
}

@test "-o keeps the owner, the group and the mode" {
    need_root
    for fit in "${PROGRAMS[@]}"; do
        install -o 1234 -g 5678 -m 2750 data.csv out/file
        "$fit" gaussian data.csv -o out/file
        cmp out/file expected
        assert_equal "$(stat -c %u:%g:%a out/file)" 1234:5678:2750
    done
}

@test "-o keeps an access control list, and takes none from the folder" {
    touch out/listed out/plain
    setfacl -m u:1234:rw,g::- out/listed || skip "no access control lists"
    setfacl -d -m u:5678:rw out
    getfacl out/* >before
    for file in out/*; do
        prml-fit gaussian data.csv -o "$file"
    done
    getfacl out/* | cmp - before
}

@test "-o writes another user's file if its mode allows, even in a folder that is not writable" {
    need_root
    need_plain_build
    for fit in "${PROGRAMS[@]}"; do
        for mode in 755 777 1777; do
            chmod $mode out
            install -m 644 data.csv out/file
            refuses 1 'out/file: cannot write: Permission denied' as_nobody "$fit" gaussian data.csv -o out/file
            chmod 666 out/file
            refuses 1 'no column' as_nobody "$fit" gaussian -x absent data.csv -o out/file
            cmp out/file data.csv
            as_nobody "$fit" gaussian out/file -o out/file
            cmp out/file expected
            assert_equal "$(stat -c %u:%g:%a out/file),$(ls -A out)" 0:0:666,file
        done
        chmod 755 out
        refuses 1 'out/new: cannot write: Permission denied' as_nobody "$fit" gaussian data.csv -o out/new
    done
}

@test "-o works without /proc" {
    need_private_mounts
    echo before >log
    with_mounts 'mount -t tmpfs none /proc' sh -ec 'prml-fit gaussian data.csv -o out/file
        prml-fit gaussian data.csv -o out/file
        prml-fit gaussian data.csv -o /dev/fd/7 7>>log
        prml-plot out/file --no-data -o picture.svg'
    cmp out/file expected
    cmp log <(echo before && cat expected)
    assert_equal "$(ls -A out)" file
    prml-plot expected --no-data | cmp - picture.svg
}

@test "-o writes a file that is a mount point, as a container's often is" {
    need_private_mounts
    seq 30000 >outside
    touch out/file
    with_mounts 'mount --bind outside out/file' prml-fit gaussian data.csv -o out/file
    cmp outside expected
    seq 30000 >outside
    prml-fit --predict expected --names x outside >predictions
    with_mounts 'mount --bind outside out/file' prml-fit --predict expected --names x outside -o out/file
    cmp outside predictions
    assert_equal "$(ls -A out)" file
}

@test "a disk that fills while a mount point is rewritten leaves the old contents" {
    need_private_mounts
    seq 20000 | prml-fit --predict expected --names x >predictions
    size=$(($(wc -c <predictions) * 3 / 2))
    run -0 with_mounts "mount -t tmpfs -o size=$size none out" sh -c 'echo old >out/other && touch out/file
        mount --bind out/other out/file
        seq 20000 | prml-fit --predict expected --names x -o out/file
        echo $? && cat out/other'
    assert_output "$(csv 'prml-fit: out/file: cannot write: No space left on device' 1 old)"
}

@test "-o writes through a FIFO and a process substitution" {
    mkfifo out/pipe
    prml-fit gaussian data.csv -o out/pipe 3>&- &
    cmp out/pipe expected
    wait $!
    assert [ -p out/pipe ]
    prml-fit gaussian data.csv -o >(cat) | cmp - expected
}

@test "a kill during -o leaves the old file and nothing else" {
    echo old >out/file
    mkfifo rows
    for fit in "${PROGRAMS[@]}"; do
        for signal in HUP TERM KILL; do
            "$fit" --predict expected --names x -o out/file <rows 3>&- &
            victim=$!
            exec {into}>rows
            # This is more than a pipe holds, so most of it has been answered.
            seq 500000 >&"$into"
            kill -s $signal "$victim"
            wait "$victim" || status=$?
            exec {into}>&-
            assert_equal "$(kill -l "$status"),$(cat out/file),$(ls -A out)" $signal,old,file
        done
    done
}

@test "a non-blocking stdout or stderr is waited for" {
    seq 50000 >rows
    prml-fit --predict expected --names x rows >predictions
    "$BUILD/tests/property/full_pipe" 1 prml-fit --predict expected --names x rows | cmp - predictions
    run -1 "$BUILD/tests/property/full_pipe" 2 prml-fit gaussian -x absent data.csv
    assert_output --partial 'no column'
}

@test "the POSIX forms give the same fit from a spool, and seeds that differ" {
    { echo x,y && seq 100000 | awk '{ print $1 % 97 "," ($1 % 97 + $1 % 31 > 60) }'; } >rows.csv
    prml-fit logistic -y y rows.csv >model
    TMPDIR=out "$BUILD/posix/prml-fit" logistic -y y --memory 100K <(cat rows.csv) | cmp - model
    assert_equal "$(ls -A out)" ''
    assert_not_equal "$("$BUILD/posix/prml-sample" expected)" "$("$BUILD/posix/prml-sample" expected)"
}
