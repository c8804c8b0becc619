libpolgrad_a_SOURCES += \
	src/rollout/baseline.c src/rollout/baseline.h \
	src/rollout/batch.c src/rollout/batch.h \
	src/rollout/block.c src/rollout/block.h \
	src/rollout/critic.c \
	src/rollout/fresh.c src/rollout/fresh.h \
	src/rollout/visits.c src/rollout/visits.h \
	src/rollout/weights.c src/rollout/weights.h
lane_sources += src/rollout/quadratic.c src/rollout/roll.c
libpolgrad_a_SOURCES += src/rollout/running.c
