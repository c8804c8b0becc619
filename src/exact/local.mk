libpolgrad_a_SOURCES += \
	src/exact/baseline.c src/exact/baseline.h \
	src/exact/bellman.c src/exact/bellman.h \
	src/exact/best.c \
	src/exact/constants.c src/exact/constants.h \
	src/exact/eliminate.c \
	src/exact/exact.c src/exact/exact.h \
	src/exact/finite.c src/exact/finite.h \
	src/exact/lqr.c src/exact/lqr.h \
	src/exact/moments.c src/exact/moments.h \
	src/exact/regression.c \
	src/exact/truncated.c
