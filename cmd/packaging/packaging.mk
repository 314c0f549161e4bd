# Installing, and the source and Debian packages.
.PHONY: install uninstall dist deb

ROOT = $(DESTDIR)$(PREFIX)
NAMES = $(notdir $(COMMANDS))
COMPLETIONS = $(NAMES:%=$(BUILD)/completions/%)

$(BUILD)/completions/%: $(BUILD)/bin/% cmd/packaging/completion
	@mkdir -p $(@D)
	sh cmd/packaging/completion $< > $@

install: all $(COMPLETIONS)
	install -D -t "$(ROOT)/bin" $(COMMANDS)
	for section in 1 5 7; do install -D -m 644 -t "$(ROOT)/share/man/man$$section" man/*.$$section || exit; done
	install -D -m 644 -t "$(ROOT)/share/bash-completion/completions" $(COMPLETIONS)
	install -D -m 644 -t "$(ROOT)/share/prml" data/*
	$(SAY) "Installed in $(ROOT)"

uninstall:
	rm -f $(foreach name,$(NAMES),"$(ROOT)/bin/$(name)" "$(ROOT)/share/bash-completion/completions/$(name)")
	for page in $(notdir $(PAGES)); do rm -f "$(ROOT)/share/man/man$${page##*.}/$$page"; done
	rm -f $(patsubst data/%,"$(ROOT)/share/prml/%",$(wildcard data/*))
	[ ! -d "$(ROOT)/share/prml" ] || rmdir --ignore-fail-on-non-empty "$(ROOT)/share/prml"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/prml-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=__pycache__ \
		--transform 's,^,prml-$(VERSION)/,' Makefile README.md .ci .clang-format .clang-tidy cmd lib man tests data
	$(SAY) "Built $(BUILD)/prml-$(VERSION).tar.gz"

# The commands also hold parts of the compiler's libraries and of the C library.
STATIC_PARTS = $(realpath $(foreach name,libstdc++.a libgcc.a libc_nonshared.a,$(shell $(CXX) -print-file-name=$(name))))

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/debian/prml PREFIX=/usr
	owners=$$(dpkg-query -S $(STATIC_PARTS)) && sh cmd/packaging/notices $(LIBRARY_PACKAGES) \
		$$(echo "$$owners" | sed 's/: .*//') >$(BUILD)/deb/copyright
	cd $(BUILD)/deb && sh $(CURDIR)/cmd/packaging/build-deb $(VERSION) $(CURDIR)
