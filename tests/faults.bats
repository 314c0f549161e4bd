load helpers
load limits

IRIS=$DATA/iris.csv

# The folder `out` still holds its old file, and nothing else.
old_output_stands() {
    assert_equal "$(ls -A out),$(cat out/file)" file,old
}

old_output() {
    mkdir out
    echo old >out/file
}

# repeated N: so many rows of two classes.
repeated() {
    echo a,b,y
    head -n "$1" < <(yes "$(csv 1.25,2.5,u 2.75,1.5,u 0.5,0.25,u 7.25,3.5,v 9.5,4.75,v)")
}

@test "a full disk is an error" {
    prml-lda -y Species "$IRIS" >model
    refuses 1 'No space left' prml-lda -y Species -o /dev/full "$IRIS"
    for command in 'prml-lda --predict model' 'prml-lda -y Species --every 60' 'prml-lda --boundaries model' \
        'prml-sample -n inf model' 'prml-lda --help'; do
        run -1 sh -c "$command >/dev/full" <"$IRIS"
        assert_output --partial 'standard output: cannot write: No space left'
    done
    run -1 sh -c 'prml-sample model >&-'
}

@test "a failure under -o leaves the old file" {
    old_output
    prml-lda -y Species "$IRIS" >model
    refuses 1 'out/file: cannot write: File too large' limited -f 4 prml-lda --predict model -o out/file "$IRIS"
    old_output_stands
    refuses 1 ':152: ' prml-lda --predict model -o out/file <(cat "$IRIS" - <<<x,1,1,1,setosa)
    old_output_stands
}

# bats test_tags=threads
@test "a closed pipe ends a command quietly, even if its parent ignores SIGPIPE" {
    run -141 bash -o pipefail -c 'trap "" PIPE; prml-sample -n inf -j3 gaussian:mean=0:variance=1 | head -n 1'
    assert_output x
    run -0 bash -c 'yes 0 2>/dev/null | prml-fit -j3 --predict gaussian:mean=0:variance=1 | head -n 1 | cut -d, -f3'
    assert_output 0
}

# bats test_tags=threads
@test "gzip data that is cut off or damaged is an error" {
    { echo x && seq 200000; } | gzip -1 >whole.gz
    for keep in 2 20 300000 -9 -1; do
        refuses 1 'gzip data is truncated' prml-fit gaussian -j3 <(head -c $keep whole.gz)
    done
    refuses 1 'gzip data is damaged' prml-fit gaussian -j3 <(head -c -8 whole.gz && printf 12345678)
}

@test "a record of 16 MiB is read, and a longer one is refused by name" {
    need_plain_build
    long() { csv x,note && seq -f %g,a "$1" && printf '1,%s' "$2" && head -c "$3" /dev/zero | tr '\0' a && csv '' 2,a; }
    for above in 1 5000; do
        assert_equal "$(long $above '' $((16 * 1024 * 1024 - 2)) | prml-fit gaussian -x x | value - n)" $((above + 2))
        refuses 1 ":$((above + 2)): .*16 MiB" limited -v 1000000 prml-fit gaussian <(long $above '' 17M)
        refuses 1 ":$((above + 2)): .*16 MiB" limited -v 1000000 prml-fit gaussian <(long $above '"' 100G)
    done
    refuses 1 '16 MiB' limited -v 1000000 prml-fit gaussian /dev/zero
    refuses 1 '16 MiB' limited -v 1000000 prml-sample /dev/zero
}

@test "rows after 16 MiB of blank lines are not lost" {
    need_plain_build
    { csv x,y && seq -f %g,1 2000 && head -c 17M /dev/zero | tr '\0' '\n' && csv 1,2; } | prml-fit gaussian >model
    assert_equal "$(value model n)" 2001
}

@test "too many variables, classes or groups are refused by name" {
    need_plain_build
    refuses 1 'limit of 10,000' limited -v 1000000 prml-fit gaussian <(seq -s, -f v%g 10001 && seq -s, 10001)
    refuses 1 'limit of 10,000' limited -v 1000000 prml-lda -y v1 <(seq -s, -f v%g 300000 && seq -s, 300000)
    refuses 1 '100,000' limited -v 1000000 prml-lda -y y <(echo x,y && seq -f 1,%.0f 100001)
    refuses 1 '100,000' limited -v 1000000 prml-lda -y y <(echo x,y && seq -f 1,%.0f inf)
    refuses 1 '1,000,000 groups' limited -v 1000000 prml-fit gaussian -g y <(echo x,y && seq -f 1,%.0f inf)
    refuses 1 '1,000,000 groups' limited -v 1000000 prml-lda -y x -g y <(echo x,z,y && seq -f 1,2,%.0f inf)
}

@test "a model past half of physical memory is refused by name" {
    need_plain_build
    # 300 covariances of 10,000 variables would take 240 GB.
    { seq -s, -f v%g 0 10000 && seq -f "%g$(printf ',1%.0s' {1..10000})" 300; } >wide.csv
    refuses 1 'half of physical memory' limited -v 1000000 prml-lda -y v0 --method qda wide.csv
    refuses 1 'half of physical memory' limited -v 1000000 prml-fit gaussian -g v0 wide.csv
    refuses 1 'half of physical memory' limited -v 1000000 prml-sample \
        <(csv parameter,component,row,column,value,key format,,,,1 family,gaussian && seq -f mean,,x%g,,0, 200000 &&
            seq -f n,,,,1,%g 200000 && echo end)
}

@test "under any memory cap a command gives the right answer, or fails with status 1 and the old file" {
    need_plain_build
    old_output
    repeated 100000 >data.csv
    prml-lda -y y data.csv >model
    for command in 'prml-lda -y y data.csv' 'prml-lda --predict model data.csv' 'prml-sample -n 30000 --seed 1 model'; do
        read -ra words <<<"$command"
        "${words[@]}" >expected
        for ((cap = 3000; cap < 200000; cap += cap / 5)); do
            # Below some size the system cannot even load it.
            limited -v $cap "${words[0]}" --version &>/dev/null || continue
            run limited -v $cap "${words[@]}" -j4 -o out/file
            if ((status)); then
                assert_equal "$status,${output%%;*}" "1,${words[0]}: out of memory"
                old_output_stands
            else
                cmp out/file expected
                echo old >out/file
            fi
        done
        assert_success
    done
}

@test "memory does not grow with the rows, nor with the columns that a prediction adds" {
    need_plain_build
    peak() { command time -f %M -o kilobytes "$@" >/dev/null && cat kilobytes; }
    repeated 10 | prml-lda -y y >model
    for mode in --target=y --predict=model; do
        few=$(repeated 300000 | peak prml-lda -j2 $mode)
        many=$(repeated 3000000 | peak prml-lda -j2 $mode)
        assert [ "$many" -lt $((few + 8000)) ]
    done
    awk 'BEGIN { for (i = 0; i < 600; i++) print i % 2 + i / 1000 "," int(i / 2) }' | prml-lda -q -y 2 >model
    seq 20000 | cut -c1 >digits
    assert [ "$(peak prml-lda -j2 --predict model digits)" -lt 50000 ]
}
