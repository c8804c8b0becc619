libpolgrad_a_SOURCES += \
	src/pg/algorithms.c \
	src/pg/ascend.c \
	src/pg/batch.c \
	src/pg/defaults.c \
	src/pg/direction.c \
	src/pg/metrics.c \
	src/pg/pg.c src/pg/pg.h \
	src/pg/ppo.c \
	src/pg/quantities.c \
	src/pg/reference.c src/pg/reference.h \
	src/pg/settings.c src/pg/params.h \
	src/pg/srvr.c \
	src/pg/update.c
libpolgrad_a_SOURCES += \
	src/pg/mirror.c \
	src/pg/model.c src/pg/model.h src/pg/model_defaults.c src/pg/model_quantities.c
