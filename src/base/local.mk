libpolgrad_a_SOURCES += \
	src/base/arena.c src/base/arena.h \
	src/base/array.h \
	src/base/config.c src/base/config.h \
	src/base/data.c src/base/data.h \
	src/base/decimal.c src/base/decimal.h \
	src/base/error.c src/base/error.h \
	src/base/files.c src/base/files.h \
	src/base/isa.c src/base/isa.h \
	src/base/pool.c src/base/pool.h \
	src/base/random.c src/base/random.h \
	src/base/records.c src/base/records.h \
	src/base/setting.c src/base/setting.h \
	src/base/text.c src/base/text.h \
	src/base/vector.h
lane_sources += src/base/lanes.h src/base/noise.c src/base/noise.h
