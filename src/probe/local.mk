libpolgrad_a_SOURCES += \
	src/probe/accuracy.c \
	src/probe/bias.c \
	src/probe/bound.c \
	src/probe/constants.c \
	src/probe/critic.c \
	src/probe/episode.c \
	src/probe/epoch.c \
	src/probe/estimators.c \
	src/probe/eval.c \
	src/probe/inside.c \
	src/probe/newton_rates.c \
	src/probe/noise.c \
	src/probe/optimum.c \
	src/probe/policy_map.c \
	src/probe/probe.c \
	src/probe/san_rate.c \
	src/probe/series.c \
	src/probe/snr_rates.c \
	src/probe/spectrum.c \
	src/probe/survey.c \
	src/probe/theorems.c \
	src/probe/theory.c \
	src/probe/theory_table.c \
	src/probe/truth.c \
	src/probe/variance.c
