# What needs programs that Debian lacks. They come from conda-forge, into $(BUILD), unless you name your own.
.PHONY: bench test-spark

BENCH_PYTHON ?= $(BUILD)/peers/bin/python
BENCH_RSCRIPT ?= $(BUILD)/r-peers/bin/Rscript
SPARK_BIN ?= $(BUILD)/spark/bin

$(BUILD)/peers/bin/python:
	micromamba create -y -q -p $(abspath $(BUILD))/peers -c conda-forge scikit-learn polars kdepy glum

$(BUILD)/r-peers/bin/Rscript:
	micromamba create -y -q -p $(abspath $(BUILD))/r-peers -c conda-forge r-base r-data.table r-fixest r-glmnet

$(BUILD)/spark/bin/spark-submit:
	micromamba create -y -q -p $(abspath $(BUILD))/spark -c conda-forge pyspark

# BENCH_FLAGS may name workloads, as in BENCH_FLAGS='--runs 9 lda'.
bench: all $(BENCH_PYTHON) $(BENCH_RSCRIPT)
	$(BENCH_PYTHON) tests/bench/bench.py --bin $(BUILD)/bin --inputs $(BUILD)/bench --rscript $(BENCH_RSCRIPT) \
		$(BENCH_FLAGS)

test-spark: all $(SPARK_BIN)/spark-submit
	PATH="$(abspath $(SPARK_BIN)):$$PATH" PRML_BUILD=$(abspath $(BUILD)) bats tests/spark
