libpolgrad_a_SOURCES += src/net/net.c src/net/net.h
lane_sources += src/net/kernels.c
