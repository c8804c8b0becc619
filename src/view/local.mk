libfront_a_SOURCES += \
	src/view/advice.c \
	src/view/bands.c \
	src/view/bound.c \
	src/view/choice.c \
	src/view/contours.c \
	src/view/critic.c \
	src/view/curve.c \
	src/view/figure_options.c \
	src/view/kept_report.c \
	src/view/knob.c \
	src/view/level_sets.c \
	src/view/metrics.c \
	src/view/page.c \
	src/view/policy.c \
	src/view/ranking.c \
	src/view/rate.c \
	src/view/recursion.c \
	src/view/result.c \
	src/view/seeds.c \
	src/view/series.c \
	src/view/shared_key.c \
	src/view/subproblem.c \
	src/view/tiling.c \
	src/view/variance.c \
	src/view/view.c \
	src/view/watch.c \
	src/view/zoom.c
