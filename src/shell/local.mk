bin_PROGRAMS += polgrad
polgrad_SOURCES = src/main.c

libfront_a_SOURCES += \
	src/shell/advance.c \
	src/shell/call.c \
	src/shell/choose.c \
	src/shell/complete.c \
	src/shell/expect.c \
	src/shell/help.c \
	src/shell/launch.c \
	src/shell/lesson.c \
	src/shell/look.c \
	src/shell/parse.c \
	src/shell/render.c \
	src/shell/report.c \
	src/shell/result.c \
	src/shell/runs.c \
	src/shell/script.c \
	src/shell/shell.c \
	src/shell/show.c \
	src/shell/table.c \
	src/shell/words.c

# The commands that look after the panes.
libfront_a_SOURCES += src/shell/keys.c src/shell/layout.c src/shell/plot.c src/shell/state_path.c
libfront_a_SOURCES += src/shell/rate.c src/shell/truth.c

# Many seeds at once.
libfront_a_SOURCES += \
	src/shell/compare.c \
	src/shell/contest.c src/shell/contest.h \
	src/shell/export_group.c \
	src/shell/grid.c src/shell/grid.h \
	src/shell/groups.c \
	src/shell/jobs.c \
	src/shell/standings.c \
	src/shell/sweep.c \
	src/shell/tidy.c src/shell/tidy.h \
	src/shell/tune.c
libfront_a_SOURCES += \
	src/shell/autosave.c \
	src/shell/export.c \
	src/shell/export_history.c \
	src/shell/export_picture.c \
	src/shell/export_run.c \
	src/shell/keep.c
libfront_a_SOURCES += src/shell/epoch.c src/shell/rounds.c src/shell/subproblem.c src/shell/variance.c
