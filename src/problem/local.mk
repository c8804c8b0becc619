libpolgrad_a_SOURCES += \
	src/problem/csv.c \
	src/problem/data.c \
	src/problem/equations.c \
	src/problem/heading.c \
	src/problem/libsvm.c \
	src/problem/load.c \
	src/problem/problem.c \
	src/problem/sum.c \
	src/problem/table.c \
	src/problem/tasks.c
lane_sources += \
	src/problem/outer.c
