libpolgrad_a_SOURCES += \
	src/run/bound.c \
	src/run/catalog.c \
	src/run/change.c \
	src/run/checkpoints.c \
	src/run/column.c \
	src/run/definitions.c \
	src/run/episode.c \
	src/run/epoch.c \
	src/run/history.c \
	src/run/kept.c \
	src/run/measure.c \
	src/run/names.c \
	src/run/plan.c \
	src/run/reading.c \
	src/run/record.c \
	src/run/replay.c \
	src/run/revision.c \
	src/run/run.c \
	src/run/saves.c \
	src/run/stand_in.c \
	src/run/start_file.c \
	src/run/train.c
