check_PROGRAMS += tests/test-env
tests_test_env_SOURCES = $(test_support) \
	tests/env/control.c
tests_test_env_CPPFLAGS = $(test_cppflags)
tests_test_env_LDADD = $(test_ldadd)
EXTRA_DIST += tests/golden/transitions
