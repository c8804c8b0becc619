check_PROGRAMS += tests/test-external
tests_test_external_SOURCES = \
	tests/external/child.c \
	tests/external/exported.c \
	tests/external/gym.c \
	tests/external/plugin.c \
	tests/external/session.c tests/external/session.h \
	tests/shell/support.c
tests_test_external_CPPFLAGS = $(test_cppflags)
tests_test_external_LDADD = $(test_ldadd)

# Plug-ins see only the public headers.
test_plugins = tests/my_env.so tests/countdown.so tests/countdown-version.so tests/countdown-sizes.so
build_plugin = $(AM_V_CC)$(CC) -I$(srcdir)/include $(AM_CFLAGS) $(CFLAGS) -shared -fPIC -o $@ $< -lm
tests/my_env.so: examples/my_env.c include/polgrad/plugin.h
	$(build_plugin)
tests/countdown.so: tests/external/countdown.c include/polgrad/plugin.h
	$(build_plugin)
tests/countdown-version.so: tests/external/countdown.c include/polgrad/plugin.h
	$(build_plugin) -DVERSION=99
tests/countdown-sizes.so: tests/external/countdown.c include/polgrad/plugin.h
	$(build_plugin) -DACTIONS=0
EXTRA_tests_test_external_DEPENDENCIES = $(test_plugins)
CLEANFILES += $(test_plugins)
