# Checks that nothing needs gcc, glibc or, outside lib/base/system.c, Linux.
.PHONY: test-portability lint-clang lint-posix test-musl

test-portability: lint-clang lint-posix test-musl

# Two commands with the POSIX forms of the system's calls, for tests/output.bats.
programs: $(BUILD)/posix/prml-fit $(BUILD)/posix/prml-sample

$(BUILD)/posix/system.o: lib/base/system.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(CC) $(C_ONLY) $(COMMON) $(CFLAGS) -DPOSIX_ONLY -c -o $@ $<

$(BUILD)/posix/prml-%: $(BUILD)/cmd/prml-%.o $(BUILD)/posix/system.o $(CLI_OBJECTS) $(BUILD)/libprml.a $(BUILD)/link.flags
	$(LINK_PROGRAM)

lint-clang:
	$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS='-O0 -Werror' programs

# The libraries' headers lie among glibc's, so that folder is searched last.
MUSL_CC = musl-gcc -idirafter /usr/include

lint-posix:
	$(MUSL_CC) $(C_ONLY) $(DEFINES) -DPOSIX_ONLY -include tests/portability/posix.h -Werror=implicit -fsyntax-only \
		$(PLAIN) $(KERNELS) $(wildcard cmd/*.c)

# Debian has no C++ compiler and no other libraries for musl, so those for glibc stand in.
MUSL_LIBRARIES = $(foreach name,libcsv.a libisal.so libutf8proc.a libRmath.a libstdc++.a,$(shell gcc -print-file-name=$(name)))
MUSL_LINK = $(MUSL_CC) -Wl,--gc-sections,-rpath,$(dir $(realpath $(filter %.so,$(MUSL_LIBRARIES)))) \
	tests/portability/glibc_symbols.c
MUSL_TESTS = tests/cli.bats tests/formula.bats tests/output.bats

test-musl:
	$(MAKE) BUILD=$(BUILD)/musl CC='$(MUSL_CC)' CXX=g++ CFLAGS='-O0 -Werror' LINK='$(MUSL_LINK)' \
		LIBRARIES='$(MUSL_LIBRARIES)' TESTS='$(MUSL_TESTS)' test
