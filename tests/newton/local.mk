check_PROGRAMS += tests/test-newton
tests_test_newton_SOURCES = tests/newton/fixture.c tests/newton/fixture.h \
	tests/newton/methods.c tests/newton/projection.c tests/newton/rates.c \
	tests/newton/readers.c tests/newton/scaled.c $(test_support)
tests_test_newton_CPPFLAGS = $(test_cppflags)
tests_test_newton_LDADD = $(test_ldadd)
