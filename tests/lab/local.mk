check_PROGRAMS += tests/test-lab
tests_test_lab_SOURCES = tests/lab/history.c tests/lab/library.c tests/lab/run.c
tests_test_lab_CPPFLAGS = $(test_cppflags)
tests_test_lab_LDADD = $(test_ldadd)

# The example sees only what is installed, and finds it through pkg-config.
stage = $(abs_builddir)/tests/stage
tests/train-installed: examples/train.c libpolgrad.a polgrad.pc $(pkginclude_HEADERS)
	$(AM_V_at)$(MAKE) -s DESTDIR='$(stage)' install-libLIBRARIES install-pkgincludeHEADERS \
		install-pkgconfigDATA >/dev/null
	$(AM_V_CC)$(CC) -Wall -Wextra $(CFLAGS) $(LDFLAGS) -o $@ $< -I'$(stage)$(includedir)' \
		-L'$(stage)$(libdir)' $$(PKG_CONFIG_PATH='$(stage)$(pkgconfigdir)':"$$PKG_CONFIG_PATH" \
		$(PKG_CONFIG) --cflags --libs polgrad)
	$(AM_V_at)rm -rf '$(stage)'
EXTRA_tests_test_lab_DEPENDENCIES = tests/train-installed
CLEANFILES += tests/train-installed
