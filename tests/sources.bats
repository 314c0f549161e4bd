# Where the bytes come from: gzip, formats that are not CSV, and pipes that are slow.
load helpers
load reading

# trickle FILE: a byte at a time.
trickle() {
    dd if="$1" bs=1 status=none
}

# haltingly FILE: its first two lines come long before the next.
haltingly() {
    sed -n 1p "$1"
    sleep 0.4
    sed -n 2p "$1"
    sleep 0.1
    sed 1,2d "$1"
}

@test "gzip is read directly, in one member or several" {
    gzip <"$IRIS" | reads_as_iris
    cat <(head -n 70 "$IRIS" | gzip) <(gzip </dev/null) <(tail -n +71 "$IRIS" | gzip) | reads_as_iris
}

@test "zeros may follow a gzip member, and nothing else may" {
    cat <(gzip <"$IRIS") <(head -c 200000 /dev/zero) | reads_as_iris
    cat <(head -n 70 "$IRIS" | gzip) <(head -c 3 /dev/zero) <(tail -n +71 "$IRIS" | gzip) | reads_as_iris
    cat <(gzip <"$IRIS") <(head -c 5 /dev/zero) "$IRIS" | refused_as_iris 'gzip data is damaged'
}

@test "gzip may come in pieces of any size, and a cut or a changed byte is refused" {
    cp "$IRIS" a-name-that-the-header-records.csv
    gzip -c a-name*.csv a-name*.csv >twice.gz
    prml-lda -y Species "$IRIS" "$IRIS" >expected
    trickle twice.gz | prml-lda -y Species >model
    same_model model expected
    csv x 1 3 >small.csv
    gzip small.csv
    for ((size = 2; size < $(wc -c <small.csv.gz); size++)); do
        refuses 1 'truncated' prml-fit gaussian <(head -c $size small.csv.gz)
    done
    printf '\377' | dd of=small.csv.gz bs=1 seek=$((size - 6)) conv=notrunc status=none
    refuses 1 'damaged' prml-fit gaussian small.csv.gz
}

@test "other formats are refused with the command that converts them" {
    printf '\x28\xB5\x2F\xFD\x04\x58\n' | refused_as_iris 'zstd -dc FILE'
    printf '\xFD7zXZ\0\0\4' | refused_as_iris 'xz -dc FILE'
    printf 'BZh91AY&SY\x8F\n' | refused_as_iris 'bzip2 -dc FILE'
    printf 'PAR1\x15\x04\x15\n' | refused_as_iris 'Parquet.*duckdb'
    csv '{"x": 1, "Species": "a"}' '{"x": 2, "Species": "b"}' | refused_as_iris 'JSON lines.*mlr --ijsonl'
    csv '[' '{"x": 1}' ']' | refused_as_iris 'JSON;.*mlr --ijson '
    assert_equal "$(csv PAR1,BZh9 1,2 3,8 | means)" 'PAR1=2 BZh9=5'
    cat <(csv '{"instrument": "ruler"}') "$IRIS" | reads_as_iris --skip 1
}

@test "a slow pipe is read as a file is" {
    csv '"a" "b"' '"r1" 1 2' '"r2" 3 4' >row-names
    csv 'a;b;c, d, e' '1;2;x' '3;4;y' >two-marks
    csv a,b, 1,2,x 3,4, >unnamed-last
    for file in row-names two-marks unnamed-last; do
        haltingly $file | prml-fit --predict gaussian:mean=0,0:variance=1,1:names=a,b | cmp - <(
            prml-fit --predict gaussian:mean=0,0:variance=1,1:names=a,b $file)
        near "$(haltingly $file | prml-fit --predict gaussian:mean=0,0:variance=1,1:names=a,b --bare |
            column mahalanobis)" "$(calc 'sqrt(5)') 5"
    done
    csv b,2020 1,2 3,8 >numbered
    assert_equal "$(haltingly numbered | prml-fit exponential -x 1 --online --bare | wc -l)" 3
}
