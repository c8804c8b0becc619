libpolgrad_a_SOURCES += \
	src/exact/baseline.c \
	src/exact/bellman.c \
	src/exact/best.c \
	src/exact/comparator.c \
	src/exact/constants.c \
	src/exact/design.c \
	src/exact/eliminate.c \
	src/exact/exact.c \
	src/exact/finite.c \
	src/exact/gram.c \
	src/exact/guess.c \
	src/exact/horizon.c \
	src/exact/lqr.c \
	src/exact/models.c \
	src/exact/moments.c \
	src/exact/regression.c \
	src/exact/riccati.c \
	src/exact/sweeper.c \
	src/exact/transfer.c \
	src/exact/truncated.c \
	src/exact/values.c
