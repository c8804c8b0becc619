libpolgrad_a_SOURCES += \
	src/solve/solver.c src/solve/solver.h \
	src/solve/state.c src/solve/state.h \
	src/solve/task.c src/solve/task.h
libpolgrad_a_SOURCES += \
	src/solve/direct.c \
	src/solve/sgd.c \
	src/solve/stepper.c src/solve/stepper.h \
	src/solve/subproblem.c src/solve/subproblem.h
lane_sources += src/solve/rows.c
libpolgrad_a_SOURCES += \
	src/solve/semidefinite.c src/solve/semidefinite.h \
	src/solve/sketch.c src/solve/sketch.h \
	src/solve/sketched.c src/solve/sketched.h
