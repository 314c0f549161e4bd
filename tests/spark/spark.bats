#!/usr/bin/env bats
# Needs spark-submit and Java, so `make test-spark` runs it and `make test` does not.
load ../helpers
load ../examples

@test "the Spark recipe of prml(7), run as printed, gives the one-run model" {
    PRML_SPARK=1 SPARK_LOCAL_IP=127.0.0.1 run_examples "$ROOT/man/prml-shards.7"
    prml-lda -y stimulus many.csv >one
    same_model spark.model one
    assert_equal "$(value spark.model shards)" 4
}
