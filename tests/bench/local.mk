# `make bench` runs each of these in turn. They print ratios measured in that one run.
benchmarks =
CLEANFILES += $(benchmarks)
.PHONY: bench
bench: polgrad$(EXEEXT) tests/bench-library$(EXEEXT) $(benchmarks)
	@for script in speed waits formulas defaults honesty paper exact newton variance long_run interfaces; do python3 -B $(srcdir)/tests/bench/$$script.py || exit 1; done
	@for benchmark in $(benchmarks); do OPENBLAS_NUM_THREADS=1 ./$$benchmark || exit 1; echo; done


EXTRA_PROGRAMS += tests/bench-library
CLEANFILES += tests/bench-library
tests_bench_library_SOURCES = tests/bench/library.c

EXTRA_PROGRAMS += tests/bench-inner-solvers
benchmarks += tests/bench-inner-solvers
tests_bench_inner_solvers_SOURCES = tests/bench/inner_solvers.c

if HAVE_TESTS
EXTRA_PROGRAMS += tests/bench-knob
benchmarks += tests/bench-knob
tests_bench_knob_SOURCES = tests/bench/knob.c
tests_bench_knob_CPPFLAGS = $(test_cppflags)
tests_bench_knob_LDADD = $(test_ldadd)

EXTRA_PROGRAMS += tests/bench-pictures
benchmarks += tests/bench-pictures
tests_bench_pictures_SOURCES = tests/bench/pictures.c tests/screen/graphics.c
tests_bench_pictures_CPPFLAGS = $(test_cppflags)
tests_bench_pictures_LDADD = $(test_ldadd)
endif
