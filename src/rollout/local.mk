libpolgrad_a_SOURCES += \
	src/rollout/baseline.c \
	src/rollout/batch.c \
	src/rollout/block.c \
	src/rollout/critic.c \
	src/rollout/formula.c \
	src/rollout/fresh.c \
	src/rollout/least_squares.c \
	src/rollout/ordered.c \
	src/rollout/recent.c \
	src/rollout/recording.c \
	src/rollout/running.c \
	src/rollout/visits.c \
	src/rollout/weights.c
lane_sources += \
	src/rollout/basis.c \
	src/rollout/passes.c \
	src/rollout/quadratic.c \
	src/rollout/roll.c
# Unfused, the sums along a trajectory have the same bits under every instruction set.
src/rollout/libavx2_a-passes.$(OBJEXT): private_cflags = -ffp-contract=off
src/rollout/libavx512_a-passes.$(OBJEXT): private_cflags = -ffp-contract=off
