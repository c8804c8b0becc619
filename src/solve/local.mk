libpolgrad_a_SOURCES += \
	src/solve/solver.c src/solve/solver.h \
	src/solve/state.c src/solve/state.h \
	src/solve/task.c src/solve/task.h
