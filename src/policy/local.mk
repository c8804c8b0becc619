libpolgrad_a_SOURCES += src/policy/policy.c src/policy/policy.h
lane_sources += \
	src/policy/gaussian.c \
	src/policy/head.h \
	src/policy/network.c src/policy/network.h \
	src/policy/softmax.c

# The policies of tasks whose model is known.
libpolgrad_a_SOURCES += \
	src/policy/finite.c src/policy/finite.h src/policy/finite_maps.c src/policy/finite_network.c \
	src/policy/gain.c src/policy/gain.h
