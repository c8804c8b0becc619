check_PROGRAMS += tests/test-probe
tests_test_probe_SOURCES = $(test_support) \
	tests/probe/accuracy.c \
	tests/probe/ask.c \
	tests/probe/critic.c \
	tests/probe/inside.c \
	tests/probe/methods.c \
	tests/probe/unbiased.c \
	tests/probe/variance.c
tests_test_probe_CPPFLAGS = $(test_cppflags)
tests_test_probe_LDADD = $(test_ldadd)
