libpolgrad_a_SOURCES += \
	src/probe/probe.c src/probe/probe.h
libpolgrad_a_SOURCES += src/probe/accuracy.c src/probe/accuracy.h src/probe/eval.c src/probe/eval.h
libpolgrad_a_SOURCES += src/probe/bound.c src/probe/constants.c src/probe/theory.c src/probe/truth.c src/probe/truth.h
libpolgrad_a_SOURCES += src/probe/optimum.c src/probe/optimum.h
libpolgrad_a_SOURCES += src/probe/epoch.c src/probe/inside.c src/probe/noise.c src/probe/pilot.c \
	src/probe/recipe.c src/probe/series.c src/probe/spectrum.c src/probe/survey.c \
	src/probe/variance.c
