check_PROGRAMS += tests/test-base
tests_test_base_SOURCES = $(test_support) tests/base/decimal.c tests/base/lanes.c tests/base/pool.c \
    tests/base/setting.c
tests_test_base_CPPFLAGS = $(test_cppflags)
tests_test_base_LDADD = $(test_ldadd)
