#!/usr/bin/env bats
# The limits of the process and of its control group. The groups are mock files.
load helpers
load limits

# mock FILE TEXT...: writes a file below ./groups.
mock() {
    mkdir -p "groups/$(dirname "$1")"
    echo "${@:2}" >"groups/$1"
}

# limits_of LINE...: the bytes and the CPUs of a process with this list of groups.
limits_of() {
    csv "$@" >membership
    "$BUILD/tests/property/cgroup" membership groups
}

# in_group BYTES QUOTA COMMAND...: the mocks stand where the command looks, whichever version this machine has.
in_group() {
    mock memory.max "$1"
    mock memory/memory.limit_in_bytes "$1"
    mock cpu.max "$2" 100000
    mock cpu/cpu.cfs_quota_us "$2"
    mock cpu/cpu.cfs_period_us 100000
    with_mounts 'mount --bind groups /sys/fs/cgroup' "${@:3}"
}

# 600,000 rows of 14 columns, which take 67 MB as doubles.
many_rows() {
    awk 'BEGIN {
        srand(1)
        print "y,firm,week,a,b,c,d,e,f,g,h,i,j,k"
        for (i = 0; i < 6000; i++) {
            row = int(2 * rand()) "," int(900 * rand()) "," int(50 * rand())
            for (j = 0; j < 11; j++) row = row "," int(10 * rand())
            rows[i] = row
        }
        for (i = 0; i < 600000; i++) print rows[i % 6000]
    }' >rows.csv
}

# A table whose covariances, one for each of 10 groups, take 320 MB.
wide_groups() {
    { seq -s, -f v%g 0 2000 && seq -f "%g$(printf ',1%.0s' {1..2000})" 10; } >wide.csv
}

# Writes ./threads, a script that prints how many threads a fit with its options has after many blocks.
write_thread_counter() {
    cat >threads <<'SCRIPT'
mkfifo rows
prml-fit gaussian --names x "$@" <rows >model &
exec 7>rows
seq 2000000 >&7
ls "/proc/$!/task" | wc -l
exec 7>&-
wait $!
rm rows
SCRIPT
}

@test "cgroup v2: the least limit on the way to the root counts" {
    mock a/b/c/memory.max max
    mock a/b/memory.max 9000000000
    mock a/memory.max 5000000000
    mock a/bc/memory.max 1000
    mock a/b/c/cpu.max 75000 50000
    mock a/b/cpu.max max 100000
    mock a/cpu.max 400000 100000
    assert_equal "$(limits_of 0::/a/b/c)" '5000000000 1.5'
    assert_equal "$(limits_of 0::/a/b)" '5000000000 4'
    assert_equal "$(limits_of 0::/)" 'inf inf'
    mock memory.max 2000
    assert_equal "$(limits_of 0::/)" '2000 inf'
    assert_equal "$(limits_of 0::/../a)" 'inf inf'
}

@test "cgroup v1: each controller has its own tree, and a container's group is the root" {
    mock memory/job:1/step/memory.limit_in_bytes 9223372036854771712
    mock memory/job:1/memory.limit_in_bytes 3000000
    mock cpu/other/cpu.cfs_quota_us 250000
    mock cpu/other/cpu.cfs_period_us 100000
    mock cpu/cpu.cfs_quota_us -1
    mock memory.max 1000
    assert_equal "$(limits_of 7:cpuset:/ 5:name=systemd:/ 4:memory:/job:1/step 2:cpuacct,cpu:/other 0::/)" '3000000 2.5'
    mock memory/memory.limit_in_bytes 4000000
    assert_equal "$(limits_of 4:memory:/docker/abc 2:cpu,cpuacct:/docker/abc)" '4000000 inf'
}

@test "cgroup files that are missing or make no sense set no limit" {
    mock a/memory.max ''
    mock a/cpu.max nonsense
    assert_equal "$(limits_of 0::/a),$(limits_of '' nonsense 0:)" 'inf inf,inf inf'
    assert_equal "$("$BUILD/tests/property/cgroup" absent groups)" 'inf inf'
}

@test "under ulimit a fit of several passes spools, and writes the same bytes" {
    need_plain_build
    many_rows
    while read -ra words; do
        prml-fit "${words[@]}" -q rows.csv >expected
        limited -v 60000 prml-fit "${words[@]}" -q rows.csv | cmp - expected
    done <<'FITS'
logistic -y y
logistic -y y --cv 2 --bare
glm --family poisson -y a
mixture -k 2 --restarts 1 --max-iter 2
linear -f y~.|firm+week --cluster firm
FITS
    prml-fit logistic -y y rows.csv >expected
    limited -d 50000 prml-fit logistic -y y rows.csv | cmp - expected
    refuses 1 'out of memory' limited -v 60000 prml-fit logistic -y y --memory 1G rows.csv
}

@test "under ulimit prml-score spools, and writes the same bytes" {
    need_plain_build
    awk 'BEGIN { print "y,predicted,p_0,p_1"; for (i = 1; i < 2000000; i++) print i % 2 ",1,0." i ",0." 2000000 - i }' >p.csv
    prml-score -q -y y p.csv >expected
    limited -v 40000 prml-score -q -y y p.csv | cmp - expected
}

@test "in a control group a fit keeps within its memory" {
    need_private_mounts
    many_rows
    prml-fit logistic -y y rows.csv >expected
    in_group 50000000 -1 time -f %M -o kilobytes prml-fit logistic -y y rows.csv | cmp - expected
    assert [ "$(cat kilobytes)" -lt 40000 ]
}

@test "a model past the limit of the process or of its group is refused by name" {
    need_plain_build
    wide_groups
    refuses 1 'would need .* ulimit sets \(0.102 GB\)' limited -v 100000 prml-fit gaussian -g v0 wide.csv
    refuses 1 'would need .* ulimit sets \(0.102 GB\)' limited -d 100000 prml-fit gaussian -g v0 wide.csv
    need_private_mounts
    refuses 1 "half of the cgroup's memory \(0.1 GB\)" in_group 200000000 -1 prml-fit gaussian -g v0 wide.csv
}

@test "the default of -j follows the limits, and -j overrides them" {
    need_private_mounts
    (($(nproc) > 1)) || skip "one CPU"
    write_thread_counter
    assert_equal "$(in_group 9000000000 100000 bash -e threads)" 1
    assert_equal "$(in_group 9000000000 150000 bash -e threads)" 2
    assert_equal "$(in_group 9000000000 100000 bash -e threads -j3)" 3
    assert_equal "$(in_group 60000000 -1 bash -e threads)" 1
    assert_equal "$(limited -v 60000 bash -e threads)" 1
}

@test "a run that may start no thread does the work itself" {
    need_plain_build
    need_root
    many_rows
    gzip -1k rows.csv
    prml-fit logistic -y y rows.csv >expected
    cp "$BUILD/bin/prml-fit" .
    chmod -R a+rX .
    # Root is exempt from the limit on processes.
    for file in rows.csv rows.csv.gz; do
        setpriv --reuid 65534 prlimit --nproc=1 ./prml-fit logistic -y y -j4 $file | cmp - expected
    done
}
