check_PROGRAMS += tests/test-policy
tests_test_policy_SOURCES = $(test_support) \
	tests/policy/finite.c \
	tests/policy/network.c
tests_test_policy_CPPFLAGS = $(test_cppflags)
tests_test_policy_LDADD = $(test_ldadd)
