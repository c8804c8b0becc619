libpolgrad_a_SOURCES += src/policy/policy.c src/policy/policy.h
lane_sources += \
	src/policy/gaussian.c \
	src/policy/head.h \
	src/policy/network.c src/policy/network.h \
	src/policy/softmax.c
