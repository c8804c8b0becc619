check_PROGRAMS += tests/test-exact
tests_test_exact_SOURCES = \
	tests/exact/commands.c \
	tests/exact/fixture.c tests/exact/fixture.h \
	tests/exact/golden.c \
	tests/exact/large.c \
	tests/exact/methods.c \
	tests/exact/moments.c \
	tests/exact/readers.c \
	tests/exact/sampled.c \
	tests/exact/sampling.c \
	tests/exact/scaled_lqr.c \
	tests/exact/scaled_mdp.c \
	tests/exact/theory.c \
	tests/exact/truth.c
tests_test_exact_CPPFLAGS = $(test_cppflags)
tests_test_exact_LDADD = $(test_ldadd)
