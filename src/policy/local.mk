libpolgrad_a_SOURCES += \
	src/policy/finite.c \
	src/policy/finite_maps.c \
	src/policy/finite_network.c \
	src/policy/gain.c \
	src/policy/policy.c
lane_sources += \
	src/policy/gaussian.c \
	src/policy/network.c \
	src/policy/network_products.c \
	src/policy/softmax.c
