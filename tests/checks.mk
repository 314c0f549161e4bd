# The checks beyond `make test`: linters, sanitizers and fuzzers.
.PHONY: deps-lint deps-fuzz test-asan test-tsan fuzz differential test-formulas test-inference

SOURCES = $(shell find cmd lib tests -name '*.[ch]' -o -name '*.cpp' | sort)
SCRIPTS = .ci/run $(shell find tests -name '*.bats' -o -name '*.bash' | sort) $(shell grep -rlI '^\#!/bin/sh' cmd tests)
TIDIED = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter-out %.h,$(SOURCES)))

deps-lint:
	@sh cmd/packaging/install-packages $(LINT_PACKAGES)

format:
	clang-format -i $(SOURCES)

$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(SOURCES))
	clang-tidy --quiet $< -- $(DEFINES) $(if $(filter %.cpp,$<),$(CXX_ONLY),$(C_ONLY)) \
		$(if $(filter %.simd.c,$<),$(ISA_FLAGS_$(lastword $(ISAS)))) 2>/dev/null
	@mkdir -p $(@D) && touch $@

lint: $(TIDIED)
	clang-format --dry-run --Werror $(SOURCES)
	$(MAKE) BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' programs
	shellcheck -x -P tests $(SCRIPTS)
	flake8 --max-line-length 110 tests
	mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy tests/bench/*.py tests/differential/*.py
	mandoc -T lint -W warning $(PAGES)
	sh tests/check-includes

SANITIZED = -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all

test-asan:
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 PRML_SANITIZED=1 \
		$(MAKE) BUILD=$(BUILD)/asan CFLAGS='$(SANITIZED) -fsanitize=address,undefined,float-cast-overflow' test

# This build also takes the portable kernels, which the machine's own would otherwise hide.
test-tsan:
	TSAN_OPTIONS=halt_on_error=1:exitcode=99 PRML_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/tsan CPPFLAGS=-DPORTABLE_ONLY \
		CFLAGS='$(SANITIZED) -fsanitize=thread' BATS_FLAGS='--filter-tags threads' test

# libFuzzer on the parsers, one after another. FUZZERS chooses among them; findings land in $(BUILD)/fuzz.
FUZZ_SECONDS = 600
FUZZERS = $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))

deps-fuzz:
	@sh cmd/packaging/install-packages clang libclang-rt-14-dev

$(BUILD)/fuzzers/%: $(BUILD)/tests/fuzz/%.o $(BUILD)/libprml.a $(BUILD)/link.flags
	@mkdir -p $(@D)
	$(LINK_PROGRAM) -fsanitize=fuzzer

fuzz: all
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang WARNINGS=-w \
		CFLAGS='$(SANITIZED) -fsanitize=fuzzer-no-link,address,undefined' $(FUZZERS:%=$(BUILD)/fuzz/fuzzers/%)
	cd data && PATH="$(abspath $(BUILD))/bin:$$PATH" sh ../tests/fuzz/seed $(abspath $(BUILD))/fuzz/corpus
	cd $(BUILD)/fuzz && for name in $(FUZZERS); do \
		fuzzers/$$name -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 -close_fd_mask=1 \
			-artifact_prefix=$$name- corpus/$$name || exit; \
	done

# Compares this build with the release. RELEASED_BIN may name the release's programs, already built.
# CASES holds regular expressions that choose cases by name, as in CASES='^linear/ lda'.
RELEASE = 4dba701
RELEASED_BIN ?= $(BUILD)/released/build/bin

$(BUILD)/released/Makefile:
	mkdir -p $(@D)
	git archive -o $(@D).tar $(RELEASE)
	tar -xf $(@D).tar -C $(@D)
	rm $(@D).tar

$(BUILD)/released/build/bin/prml-fit: | $(BUILD)/released/Makefile
	$(MAKE) -C $(BUILD)/released BUILD=build all

differential: all $(BUILD)/released/Makefile $(RELEASED_BIN)/prml-fit
	python3 tests/differential/differential.py --source $(BUILD)/released --old $(RELEASED_BIN) --new $(BUILD)/bin \
		--work $(BUILD)/differential $(DIFFERENTIAL_FLAGS) $(CASES:%='%')

# Compares random formulas with R, which comes from conda-forge unless RSCRIPT names your own.
# FORMULAS holds their count and the seed, and then any cases to run alone.
RSCRIPT ?= $(BUILD)/r/bin/Rscript
FORMULAS = 400 1

$(BUILD)/r/bin/Rscript:
	micromamba create -y -q -p $(abspath $(BUILD))/r -c conda-forge r-base r-mass r-nnet r-sandwich r-fixest

test-formulas: all $(filter $(BUILD)/r/%,$(RSCRIPT))
	rm -rf $(BUILD)/formulas
	PATH="$(abspath $(BUILD))/bin:$$PATH" $(RSCRIPT) tests/versus-r/formulas.R $(BUILD)/formulas $(FORMULAS)

# The same for errors, absorbed effects, intervals and residuals, on random panels.
PANELS = 200 1

test-inference: all $(filter $(BUILD)/r/%,$(RSCRIPT))
	PATH="$(abspath $(BUILD))/bin:$$PATH" $(RSCRIPT) tests/versus-r/inference.R $(BUILD)/inference $(PANELS)
