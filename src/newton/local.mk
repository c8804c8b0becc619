libpolgrad_a_SOURCES += \
	src/newton/average.c \
	src/newton/expected_average.c \
	src/newton/expected_sketch.c \
	src/newton/family.c \
	src/newton/full.c \
	src/newton/gradient.c \
	src/newton/linear.c \
	src/newton/method.c \
	src/newton/optimum.c \
	src/newton/polish.c \
	src/newton/settings.c \
	src/newton/sketched.c \
	src/newton/slope.c \
	src/newton/snm.c \
	src/newton/tcs.c
lane_sources += \
	src/newton/average_steps.c
