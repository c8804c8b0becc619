libpolgrad_a_SOURCES += \
	src/base/arena.c \
	src/base/atomic_file.c \
	src/base/cell.c \
	src/base/config.c \
	src/base/base64.c \
	src/base/data.c \
	src/base/decimal.c \
	src/base/error.c \
	src/base/files.c \
	src/base/isa.c \
	src/base/npy.c \
	src/base/pages.c \
	src/base/pool.c \
	src/base/processors.c \
	src/base/random.c \
	src/base/records.c \
	src/base/setting.c \
	src/base/text.c \
	src/base/unpack.c
lane_sources += \
	src/base/kept_copy.c \
	src/base/noise.c
