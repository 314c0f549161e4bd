VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)

BUILD_PACKAGES = gcc g++ libcsv-dev zlib1g-dev libisal-dev libutf8proc-dev r-mathlib librandom123-dev \
	libfast-float-dev libdragonbox-dev
TEST_PACKAGES = bats bats-assert bats-support gnuplot-nox parallel time mandoc dpkg-dev
LINT_PACKAGES = clang-format clang-tidy shellcheck flake8 mypy
PACKAGES = $(BUILD_PACKAGES) $(TEST_PACKAGES)

# Contraction would break the double-double arithmetic; the kernels ask for fused operations by name.
DEFINES = -D_GNU_SOURCE -DPRML_VERSION='"$(VERSION)"' -Ilib
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wno-missing-field-initializers
C_ONLY = -std=gnu17 -Wstrict-prototypes -Wmissing-prototypes
# The shell looks for Dragonbox's versioned folder when it compiles, which is after `make deps`.
CXX_ONLY = -std=c++17 -fno-exceptions -isystem "$$(ls -d /usr/include/dragonbox-*/ 2>/dev/null || echo .)"
COMMON = $(DEFINES) $(CPPFLAGS) $(WARNINGS) -pthread -ffp-contract=off -fno-math-errno -ffunction-sections -MMD -MP
# Loading libstdc++ for one function would be a third of a small run's time.
LINK = $(CXX) $(CFLAGS) $(LDFLAGS) -pthread -static-libstdc++ -static-libgcc -Wl,--gc-sections,--as-needed
LIBRARIES = -lcsv -lz -lisal -lutf8proc -lRmath -lm

ISAS = portable $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),avx2 avx512)
ISA_FLAGS_avx2 = -march=x86-64-v3
ISA_FLAGS_avx512 = -march=x86-64-v4

KERNELS = $(shell find lib -name '*.simd.c' | sort)
PLAIN = $(filter-out $(KERNELS),$(shell find lib -name '*.c' | sort))
MAINS = $(wildcard cmd/prml-*.c)
LIBRARY_OBJECTS = $(PLAIN:%.c=$(BUILD)/%.o) $(BUILD)/lib/io/number.o \
	$(foreach isa,$(ISAS),$(KERNELS:%.simd.c=$(BUILD)/%.$(isa).o))
CLI_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(MAINS),$(wildcard cmd/*.c)))
COMMANDS = $(MAINS:cmd/%.c=$(BUILD)/bin/%)
PROPERTIES = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/property/*.c))
PAGES = $(wildcard man/*.[157])

.PHONY: all deps demo test lint format clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS)

# `make deps test` installs first, even under -j.
AFTER_DEPS = $(filter deps,$(MAKECMDGOALS))

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(C_ONLY) $(COMMON) $(CFLAGS) -c -o $@ $<

$(BUILD)/%.o: %.cpp | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CXX) $(CXX_ONLY) $(COMMON) $(CXXFLAGS) -c -o $@ $<

define KERNEL_RULE
$$(BUILD)/%.$(1).o: %.simd.c | $$(AFTER_DEPS)
	@mkdir -p $$(@D)
	$$(CC) $$(C_ONLY) $$(COMMON) $$(CFLAGS) $$(ISA_FLAGS_$(1)) -DISA=$(1) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

$(BUILD)/libprml.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/cmd/%.o $(CLI_OBJECTS) $(BUILD)/libprml.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBRARIES)

$(PROPERTIES): %: %.o $(BUILD)/libprml.a
	$(LINK) -o $@ $^ $(LIBRARIES)

deps:
	@sh cmd/packaging/install-packages $(PACKAGES)

demo: all
	$(BUILD)/bin/prml-lda -y Species data/iris.csv > $(BUILD)/iris.model
	$(BUILD)/bin/prml-lda --predict $(BUILD)/iris.model --digits 3 data/iris.csv | sed -n '1,3p;72p;135p;151p'

# TESTS names Bats files; BATS_FLAGS may filter them, as in BATS_FLAGS='-f prior'.
TESTS = tests
test: all $(PROPERTIES)
	PRML_BUILD=$(abspath $(BUILD)) bats --jobs "$$(nproc)" $(BATS_FLAGS) $(TESTS)

include tests/checks.mk tests/bench/bench.mk cmd/packaging/packaging.mk man/figures.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/lib $(BUILD)/cmd $(BUILD)/tests -name '*.d' 2>/dev/null)
