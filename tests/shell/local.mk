check_PROGRAMS += tests/test-groups
tests_test_groups_SOURCES = tests/lab/seeds.c tests/shell/compare.c tests/shell/jobs.c \
	tests/shell/judging.c tests/external/session.c
tests_test_groups_CPPFLAGS = $(test_cppflags)
tests_test_groups_LDADD = $(test_ldadd)
EXTRA_tests_test_groups_DEPENDENCIES = polgrad$(EXEEXT)
check_PROGRAMS += tests/test-shell
tests_test_shell_SOURCES = \
	tests/external/session.c \
	tests/shell/autosave.c \
	tests/shell/episode.c \
	tests/shell/evaluating.c \
	tests/shell/exactness.c \
	tests/shell/files.c \
	tests/shell/follow.c \
	tests/shell/formats.c \
	tests/shell/handout.c \
	tests/shell/history_only.c \
	tests/shell/inputs.c \
	tests/shell/kept.c \
	tests/shell/kept_files.c \
	tests/shell/language.c \
	tests/shell/manual.c \
	tests/shell/policy_map.c \
	tests/shell/program.c \
	tests/shell/queue.c \
	tests/shell/rates.c \
	tests/shell/releases.c \
	tests/shell/sources.c \
	tests/shell/start_files.c \
	tests/shell/support.c \
	tests/shell/terms.c \
	tests/shell/theorems.c
tests_test_shell_CPPFLAGS = $(test_cppflags)
tests_test_shell_LDADD = $(test_ldadd)
EXTRA_tests_test_shell_DEPENDENCIES = polgrad$(EXEEXT) man/reference$(EXEEXT) tests/countdown.so

check_PROGRAMS += tests/test-looking
tests_test_looking_SOURCES = tests/shell/looking.c tests/shell/support.c tests/external/session.c
tests_test_looking_CPPFLAGS = $(test_cppflags)
tests_test_looking_LDADD = $(test_ldadd)

check_PROGRAMS += tests/test-lessons
tests_test_lessons_SOURCES = tests/shell/examples.c tests/shell/exercise.c tests/shell/expect.c \
	tests/shell/lessons.c tests/shell/mark.c tests/shell/support.c tests/external/session.c $(test_support)
tests_test_lessons_CPPFLAGS = $(test_cppflags)
tests_test_lessons_LDADD = $(test_ldadd)
EXTRA_tests_test_lessons_DEPENDENCIES = polgrad$(EXEEXT)
