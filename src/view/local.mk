libfront_a_SOURCES += \
	src/view/choice.c src/view/choice.h \
	src/view/curve.c \
	src/view/metrics.c \
	src/view/page.c \
	src/view/pane.h src/view/panes.def \
	src/view/study.c src/view/study.h \
	src/view/view.c src/view/view.h
libfront_a_SOURCES += src/view/contours.c src/view/policy.c src/view/rate.c
libfront_a_SOURCES += src/view/watch.c
libfront_a_SOURCES += src/view/bands.c src/view/knob.c src/view/ranking.c src/view/seeds.c src/view/seeds.h
libfront_a_SOURCES += src/view/finding.c src/view/recursion.c src/view/subproblem.c src/view/variance.c
