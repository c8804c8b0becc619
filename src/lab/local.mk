libpolgrad_a_SOURCES += \
	src/lab/catalog.c src/lab/catalog.h \
	src/lab/change.c \
	src/lab/checkpoints.c src/lab/checkpoints.h \
	src/lab/column.c \
	src/lab/history.c src/lab/history.h \
	src/lab/lab.c src/lab/lab.h \
	src/lab/plan.c src/lab/plan.h \
	src/lab/prober.c src/lab/prober.h \
	src/lab/reading.c \
	src/lab/record.c src/lab/record.h \
	src/lab/replay.c src/lab/replay.h \
	src/lab/run.c src/lab/run.h \
	src/lab/train.c src/lab/train.h
libpolgrad_a_SOURCES += src/lab/average.c

# Many seeds at once.
libpolgrad_a_SOURCES += \
	src/lab/crew.c src/lab/crew.h \
	src/lab/farm.c src/lab/farm.h \
	src/lab/group.c src/lab/group.h \
	src/lab/group_file.c src/lab/group_file.h \
	src/lab/group_make.c \
	src/lab/knob.c src/lab/knob.h \
	src/lab/roster.c src/lab/roster.h \
	src/lab/summary.c src/lab/summary.h \
	src/lab/trial.c src/lab/trial.h
libpolgrad_a_SOURCES += \
	src/lab/draft.c \
	src/lab/open.c \
	src/lab/open_run.c \
	src/lab/save.c \
	src/lab/store.c \
	src/lab/workspace.c
libpolgrad_a_SOURCES += src/lab/epoch.c

# The public interface.
libpolgrad_a_SOURCES += src/lab/trainer.c
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = polgrad.pc
