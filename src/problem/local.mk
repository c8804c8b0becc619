libpolgrad_a_SOURCES += \
	src/problem/csv.c \
	src/problem/data.c src/problem/data.h \
	src/problem/equations.c \
	src/problem/libsvm.c \
	src/problem/loss.h \
	src/problem/sum.c src/problem/sum.h \
	src/problem/problem.c src/problem/problem.h \
	src/problem/reader.c src/problem/reader.h \
	src/problem/table.c src/problem/table.h
lane_sources += src/problem/outer.c
