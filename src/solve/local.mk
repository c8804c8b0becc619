libpolgrad_a_SOURCES += \
	src/solve/inputs.c \
	src/solve/solver.c \
	src/solve/state.c \
	src/solve/stepper.c \
	src/solve/task.c
lane_sources += \
	src/solve/sweeps.c
src/solve/libavx2_a-sweeps.$(OBJEXT): private_cflags = -ffp-contract=off
src/solve/libavx512_a-sweeps.$(OBJEXT): private_cflags = -ffp-contract=off
