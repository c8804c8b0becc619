libpolgrad_a_SOURCES += \
	src/net/net.c
lane_sources += \
	src/net/kernels.c \
	src/net/outer.c
