libpolgrad_a_SOURCES += \
	src/linalg/cg.c \
	src/linalg/direct.c \
	src/linalg/semidefinite.c \
	src/linalg/sgd.c \
	src/linalg/sketch.c \
	src/linalg/sketched.c \
	src/linalg/subproblem.c \
	src/linalg/wide_system.c
lane_sources += \
	src/linalg/rows.c \
	src/linalg/wide_rows.c
