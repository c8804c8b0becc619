
check_PROGRAMS += tests/test-groups
tests_test_groups_SOURCES = tests/lab/seeds.c tests/shell/compare.c tests/shell/jobs.c \
	tests/external/session.c
tests_test_groups_CPPFLAGS = $(test_cppflags)
tests_test_groups_LDADD = $(test_ldadd)
EXTRA_tests_test_groups_DEPENDENCIES = polgrad$(EXEEXT)
