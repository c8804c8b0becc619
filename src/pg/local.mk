libpolgrad_a_SOURCES += \
	src/pg/algorithms.c \
	src/pg/defaults.c \
	src/pg/diagnostics.c \
	src/pg/direction/exact.c \
	src/pg/direction/gradient.c \
	src/pg/direction/mirror.c \
	src/pg/direction/natural.c \
	src/pg/estimate/batch.c \
	src/pg/estimate/exact.c \
	src/pg/estimate/srvr.c \
	src/pg/finite_algorithms.c \
	src/pg/formula/algorithm.c \
	src/pg/formula/batches.c \
	src/pg/formula/evaluate.c \
	src/pg/formula/stage.c \
	src/pg/general_defaults.c \
	src/pg/metrics.c \
	src/pg/model_defaults.c \
	src/pg/online/actor_critic.c \
	src/pg/online/td_critic.c \
	src/pg/online/trace.c \
	src/pg/operations/ascend.c \
	src/pg/operations/natural.c \
	src/pg/operations/sample.c \
	src/pg/pg.c \
	src/pg/pilot.c \
	src/pg/quantities.c \
	src/pg/reference.c \
	src/pg/reuse/algorithm.c \
	src/pg/reuse/rounds.c \
	src/pg/reuse/window.c \
	src/pg/reuse/witness.c \
	src/pg/scaling.c \
	src/pg/scratch.c \
	src/pg/settings.c \
	src/pg/setup.c \
	src/pg/step/ascend.c \
	src/pg/step/ppo.c \
	src/pg/update.c
lane_sources += \
	src/pg/step/clip.c
