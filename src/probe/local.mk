libpolgrad_a_SOURCES += \
	src/probe/probe.c src/probe/probe.h
