check_PROGRAMS += tests/test-pg
tests_test_pg_SOURCES = $(test_support) \
	tests/pg/actor_critic.c \
	tests/pg/algorithms.c \
	tests/pg/bootstrap.c \
	tests/pg/estimators.c \
	tests/pg/hessian.c \
	tests/pg/learning.c \
	tests/pg/pitfalls.c \
	tests/pg/reuse.c \
	tests/pg/reuse_recipe.c \
	tests/pg/samplers.c \
	tests/pg/scaling.c
tests_test_pg_CPPFLAGS = $(test_cppflags)
tests_test_pg_LDADD = $(test_ldadd)
