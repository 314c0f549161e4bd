# Every CPU works, unless -j says otherwise. Make 4.3 shows an inherited -j only in the environment.
ifeq ($(filter -j% --jobs%,$(MAKEFLAGS) $(shell echo "$$MAKEFLAGS")),)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
endif

# V=1 shows the commands. Otherwise a few lines tell the progress, and -s drops those too.
SAY := $(if $(findstring s,$(firstword -$(MAKEFLAGS)))$(filter 1,$(V)),@:,@echo)
ifneq ($(V),1)
MAKEFLAGS += --no-print-directory
.SILENT:
endif

# Several goals, as in `make deps test` or `make clean all`, are made in turn, and each of them in parallel.
ifneq ($(word 2,$(MAKECMDGOALS)),)
.NOTPARALLEL:
.PHONY: $(MAKECMDGOALS)
$(sort $(MAKECMDGOALS)):
	@$(MAKE) $@
else

VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
ifeq ($(origin CXX),default)
CXX = $(if $(findstring clang,$(CC)),$(subst clang,clang++,$(CC)),g++)
endif

LIBRARY_PACKAGES = libcsv-dev libisal-dev libutf8proc-dev r-mathlib librandom123-dev \
	libfast-float-dev libdragonbox-dev
BUILD_PACKAGES = gcc g++ $(LIBRARY_PACKAGES)
TEST_PACKAGES = bats bats-assert bats-support gnuplot-nox parallel time mandoc dpkg-dev acl
LINT_PACKAGES = clang musl-tools clang-format clang-tidy shellcheck flake8 mypy
PACKAGES = $(BUILD_PACKAGES) $(TEST_PACKAGES)

# Contraction would break the double-double arithmetic; the kernels ask for fused operations by name.
DEFINES = -D_GNU_SOURCE -DPRML_VERSION='"$(VERSION)"' -Ilib
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wno-missing-field-initializers
C_ONLY = -std=gnu17 -Wstrict-prototypes -Wmissing-prototypes
CXX_ONLY = -std=c++17 -fno-exceptions $(addprefix -isystem ,$(wildcard /usr/include/dragonbox-*))
COMMON = $(DEFINES) $(CPPFLAGS) $(WARNINGS) -pthread -ffp-contract=off -fno-math-errno -ffunction-sections -MMD -MP
# Loading libstdc++ for one function would be a third of a small run's time.
LINK = $(CXX) $(CFLAGS) $(LDFLAGS) -pthread -static-libstdc++ -static-libgcc -Wl,--gc-sections,--as-needed
LIBRARIES = -lcsv -lisal -lutf8proc -lRmath -lm
LINK_PROGRAM = $(LINK) -o $@ $(filter %.o %.a,$^) $(LIBRARIES)

ISAS := portable $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),avx2 avx512)
ISA_FLAGS_avx2 = -march=x86-64-v3
ISA_FLAGS_avx512 = -march=x86-64-v4

KERNELS := $(shell find lib -name '*.simd.c' | sort)
PLAIN := $(filter-out $(KERNELS),$(shell find lib -name '*.c' | sort))
MAINS = $(wildcard cmd/prml-*.c)
LIBRARY_OBJECTS = $(PLAIN:%.c=$(BUILD)/%.o) $(BUILD)/lib/io/number.o \
	$(foreach isa,$(ISAS),$(KERNELS:%.simd.c=$(BUILD)/%.$(isa).o))
CLI_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(MAINS),$(wildcard cmd/*.c)))
COMMANDS = $(MAINS:cmd/%.c=$(BUILD)/bin/%)
PROPERTIES = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/property/*.c))
PAGES = $(wildcard man/*.[157])

.PHONY: all programs deps demo test lint format clean changed
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS)

programs: all $(PROPERTIES)

# Objects and programs depend on these two records, which are rewritten when the compiler or a flag changes.
COMPILER := $(shell $(CC) --version 2>/dev/null | head -n 1)
RECORD_compile = $(COMPILER) $(CC) $(CXX) $(C_ONLY) $(CXX_ONLY) $(COMMON) $(CFLAGS) $(CXXFLAGS) \
	$(foreach isa,$(ISAS),$(ISA_FLAGS_$(isa)))
RECORD_link = $(LINK) $(LIBRARIES)

define RECORD_RULE
ifneq ($$(shell cat $$(BUILD)/$(1).flags 2>/dev/null),$$(strip $$(RECORD_$(1))))
$$(BUILD)/$(1).flags: changed
endif
endef
$(foreach step,compile link,$(eval $(call RECORD_RULE,$(step))))

$(BUILD)/compile.flags $(BUILD)/link.flags: $(BUILD)/%.flags:
	$(if $(filter compile,$*),$(SAY) "Compiling with $(CC) in $(BUILD); V=1 shows the commands")
	@mkdir -p $(@D)
	@printf '%s\n' '$(subst ','\'',$(strip $(RECORD_$*)))' >$@

$(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(CC) $(C_ONLY) $(COMMON) $(CFLAGS) -c -o $@ $<

$(BUILD)/%.o: %.cpp $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(CXX) $(CXX_ONLY) $(COMMON) $(CXXFLAGS) -c -o $@ $<

define KERNEL_RULE
$$(BUILD)/%.$(1).o: %.simd.c $$(BUILD)/compile.flags
	@mkdir -p $$(@D)
	$$(CC) $$(C_ONLY) $$(COMMON) $$(CFLAGS) $$(ISA_FLAGS_$(1)) -DISA=$(1) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

$(BUILD)/libprml.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/cmd/%.o $(CLI_OBJECTS) $(BUILD)/libprml.a $(BUILD)/link.flags
	@mkdir -p $(@D)
	$(LINK_PROGRAM)
	$(SAY) "Built $@"

$(PROPERTIES): %: %.o $(BUILD)/libprml.a $(BUILD)/link.flags
	$(LINK_PROGRAM)

deps:
	@sh cmd/packaging/install-packages $(PACKAGES)

DEMO_FIT = $(BUILD)/bin/prml-lda -y Species data/iris.csv > $(BUILD)/iris.model
DEMO_PREDICT = $(BUILD)/bin/prml-lda --predict $(BUILD)/iris.model --digits 3 data/iris.csv

demo: all
	$(SAY) '$(DEMO_FIT)'
	$(DEMO_FIT)
	$(SAY) '$(DEMO_PREDICT)'
	$(DEMO_PREDICT) | sed -n '1,3p;72p;135p;151p'

# TESTS names Bats files; BATS_FLAGS may filter them, as in BATS_FLAGS='-f prior'.
# Within a file Bats waits for tests by process ID, and fails when a long one has used up all the IDs.
TESTS = tests
test: programs
	PRML_BUILD=$(abspath $(BUILD)) BATS_NO_PARALLELIZE_WITHIN_FILE=true \
		bats --jobs "$$(nproc)" $(BATS_FLAGS) $(TESTS)

include tests/checks.mk tests/portability/portability.mk tests/bench/bench.mk cmd/packaging/packaging.mk man/figures.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/lib $(BUILD)/cmd $(BUILD)/tests $(BUILD)/posix -name '*.d' 2>/dev/null)

endif
