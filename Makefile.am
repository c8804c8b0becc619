# Each folder lists its own files in local.mk.

AM_CPPFLAGS = -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE \
	-I$(srcdir)/include -I$(srcdir)/src $(CORE_CFLAGS) $(FRONT_CFLAGS) $(private_cppflags)
AM_CFLAGS = -std=c11 -pthread -fno-math-errno -ffp-contract=fast $(private_cflags) \
	-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
ARFLAGS = cr

bin_PROGRAMS =
lib_LIBRARIES = libpolgrad.a
noinst_LIBRARIES = libfront.a
pkginclude_HEADERS = $(wildcard $(srcdir)/include/polgrad/*.h)
check_PROGRAMS =
EXTRA_PROGRAMS =
CLEANFILES =

# The tarball takes whole folders, so that nothing need be listed for it.
EXTRA_DIST = bootstrap $(filter-out %.o %~ %/__pycache__, \
	$(wildcard $(addprefix $(srcdir)/, *.md examples man/*.md man/*.png \
		src/*/*.* src/*/*/*.* src/completion tests/*/*)))

# It follows the prefix, so that installing needs no root.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = src/completion/polgrad

nobase_pkgdata_DATA = $(filter-out %~ %.so, $(wildcard $(srcdir)/examples/*.* $(srcdir)/examples/*/*.*))
src/base/data.$(OBJEXT): private_cppflags = -DPLG_DATA_DIR='"$(pkgdatadir)"'
src/base/data.$(OBJEXT): Makefile

# Sources written on vector lanes are built once for each instruction set (see src/base/isa.h).
lane_sources =
libpolgrad_a_SOURCES = $(lane_sources)
if X86_64
noinst_LIBRARIES += libavx2.a libavx512.a
libavx2_a_SOURCES = $(lane_sources)
libavx2_a_CFLAGS = $(AM_CFLAGS) -DPLG_ISA=avx2 -mavx2 -mfma
libavx512_a_SOURCES = $(lane_sources)
libavx512_a_CFLAGS = $(AM_CFLAGS) -DPLG_ISA=avx512 -mavx512f -mavx512dq -mavx512vl -mfma \
	-mprefer-vector-width=512
libpolgrad_a_LIBADD = $(libavx2_a_OBJECTS) $(libavx512_a_OBJECTS)
endif

# Everything above the library, but for main().
libfront_a_SOURCES =
# OpenBLAS comes first, since at each start it looks for 12,000 of its own symbols in this order.
LDADD = libfront.a libpolgrad.a $(CORE_LIBS) $(FRONT_LIBS)

include src/base/local.mk
include src/formula/local.mk
include src/linalg/local.mk
include src/solve/local.mk
include src/net/local.mk
include src/env/local.mk
include src/policy/local.mk
include src/problem/local.mk
include src/rollout/local.mk
include src/exact/local.mk
include src/pg/local.mk
include src/newton/local.mk
include src/probe/local.mk
include src/run/local.mk
include src/group/local.mk
include src/lab/local.mk
include src/store/local.mk
include src/library/local.mk
include src/plot/local.mk
include src/view/local.mk
include src/shell/local.mk
include src/tui/local.mk
include man/local.mk
include python/local.mk
include portable/local.mk
include tests/local.mk
