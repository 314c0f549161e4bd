#!/usr/bin/env bats
# Needs spark-submit and Java, so `make test-spark` runs it and `make test` does not.
load ../helpers
load ../examples

@test "the Spark recipe of prml-shards(7), run as printed, gives the one-run model" {
    PRML_SPARK=1 SPARK_LOCAL_IP=127.0.0.1 run_examples "$ROOT/man/prml-shards.7"
    prml-lda -y stimulus many.csv >one
    same_model spark.model one
    assert_equal "$(value spark.model shards)" 4
}

# submit FILE ABOVE
submit() {
    write_scripts "$ROOT/man/prml-shards.7"
    SPARK_LOCAL_IP=127.0.0.1 spark-submit --master 'local[2]' --conf spark.ui.enabled=false fit.py "$@"
}

@test "it reads a file with a byte-order mark, lines above its header and rows that start with #" {
    sed '1s/^/id,/; 2,$s/^/#1,/' "$DATA/neurons.csv" >plain.csv
    { printf '\xEF\xBB\xBFsep=;\nTrials of May\n# a comment\n' && tr , ';' <plain.csv; } >dressed.csv
    submit dressed.csv 3
    prml-lda -q -y stimulus "$DATA/neurons.csv" >one
    same_model spark.model one
}

@test "a partition that fails leaves the old model" {
    echo old >spark.model
    sed '$s/$/,1,2/' "$DATA/neurons.csv" >bad.csv
    run -1 submit bad.csv 0
    assert_output --partial 'prml-lda: stdin:'
    assert_equal "$(cat spark.model)" old
}
