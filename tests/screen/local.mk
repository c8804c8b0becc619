check_PROGRAMS += tests/test-screen
tests_test_screen_SOURCES = tests/screen/follow.c tests/screen/graphics.c tests/screen/handout.c tests/screen/header.c tests/screen/lessons.c tests/screen/monkey.c tests/screen/panes.c \
	tests/screen/mouse.c tests/screen/pictures.c tests/screen/plugin.c tests/screen/prompt.c \
	tests/screen/session.c tests/screen/terminal.c tests/screen/tune.c
tests_test_screen_CPPFLAGS = $(test_cppflags)
tests_test_screen_LDADD = $(test_ldadd)
EXTRA_tests_test_screen_DEPENDENCIES = polgrad$(EXEEXT) tests/countdown.so
