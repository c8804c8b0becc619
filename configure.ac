AC_INIT([polgrad], [0.2.0])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_SRCDIR([src/base/error.c])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

: "${CFLAGS=-O3 -g}"
AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

dnl A search for a built-in such as exp would fail under -Werror.
LIBS="-lm $LIBS"
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADER([Random123/threefry.h], [], [AC_MSG_ERROR([Random123 is missing])])
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([libcsv is missing])])
AC_SEARCH_LIBS([csv_parse], [csv], [], [AC_MSG_ERROR([libcsv is missing])])

dnl Fedora has no openblas.pc. Its headers have a folder of their own, and its threaded library is
dnl openblasp.
PKG_CHECK_EXISTS([openblas], [blas_module=openblas], [
  AC_CHECK_HEADER([openblas/cblas.h], [CPPFLAGS="$CPPFLAGS -I/usr/include/openblas"])
  other_libs=$LIBS
  AC_SEARCH_LIBS([openblas_get_parallel], [openblasp openblas], [],
                 [AC_MSG_ERROR([OpenBLAS is missing])])
  LIBS=$other_libs
  AS_CASE([$ac_cv_search_openblas_get_parallel], [-l*],
          [BLAS_LIBS=$ac_cv_search_openblas_get_parallel])])
AC_SUBST([BLAS_LIBS])

dnl OpenBLAS comes before GSL, so that it and not gslcblas provides CBLAS.
AC_SUBST([CORE_MODULES], ["$blas_module lapacke gsl jansson sqlite3 libarchive zlib"])
PKG_CHECK_MODULES([CORE], [$CORE_MODULES])
CORE_LIBS="$BLAS_LIBS $CORE_LIBS"
FRONT_MODULES="ncursesw readline cairo fontconfig libsixel"
PKG_CHECK_MODULES([FRONT], [$FRONT_MODULES])

dnl polgrad uses a small part of each of four libraries. Shared, they would bring 19 more, such as
dnl X11 and ICU, and double the time that it takes to start.
AC_ARG_ENABLE([static-parts], [AS_HELP_STRING([--disable-static-parts],
  [use the shared libarchive, cairo, GSL and LAPACKE, even where static ones exist])])

dnl PLG_STATIC_PART(VARIABLE, LIBRARY, FUNCTION, WHAT-IT-NEEDS)
AC_DEFUN([PLG_STATIC_PART], [
  AC_MSG_CHECKING([whether lib$2 can be linked statically])
  other_libs=$LIBS
  static_libs=$(echo " $$1 " | sed "s| -l$2 | -Wl,--as-needed -l:lib$2.a $4 |; s| -l$2 | |")
  LIBS="$static_libs $LIBS"
  AC_LINK_IFELSE([AC_LANG_CALL([], [$3])], [$1=$static_libs; linked=yes], [linked=no])
  LIBS=$other_libs
  AC_MSG_RESULT([$linked])])

AS_IF([test "$enable_static_parts" != no], [
  archive_needs=$($PKG_CONFIG --static --libs libarchive)
  cairo_needs=$($PKG_CONFIG --static --libs cairo)
  lapacke_needs=${BLAS_LIBS:--lopenblas}
  PLG_STATIC_PART([CORE_LIBS], [archive], [archive_read_support_filter_all], [$archive_needs])
  PLG_STATIC_PART([CORE_LIBS], [gsl], [gsl_cdf_tdist_Pinv], [])
  PLG_STATIC_PART([CORE_LIBS], [lapacke], [LAPACKE_dsyev], [$lapacke_needs])
  PLG_STATIC_PART([FRONT_LIBS], [cairo], [cairo_pdf_surface_create], [$cairo_needs])])

dnl For `make portable`: every library but the C library, static. OpenBLAS has LAPACK and CBLAS.
all_libs=$(echo $($PKG_CONFIG --static --libs $FRONT_MODULES $CORE_MODULES) $LIBS | tr ' ' '\n' |
           grep -vxE -e '-l(m|dl|pthread|lapack|blas|gslcblas)' | tr '\n' ' ')
AS_IF([test "$host_cpu" = x86_64], [all_libs="$all_libs -lquadmath"])
AC_SUBST([PORTABLE_LIBS], ["-Wl,-Bstatic,--start-group $all_libs -Wl,--end-group,-Bdynamic"])

PKG_CHECK_MODULES([TEST], [criterion vterm], [have_tests=yes], [have_tests=no])
AM_CONDITIONAL([HAVE_TESTS], [test "$have_tests" = yes])
AC_PATH_PROG([LOWDOWN], [lowdown])
AS_IF([test -z "$LOWDOWN"], [AC_MSG_WARN([lowdown is missing, so no man pages will be installed])])
AM_CONDITIONAL([HAVE_LOWDOWN], [test -n "$LOWDOWN"])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

dnl The build tree has the same data folder as an install (see src/base/data.h). The variable
dnl hides from Automake a source that is no plain file.
examples=examples
python=python
AC_CONFIG_LINKS([share/polgrad/examples:$examples])
AC_CONFIG_LINKS([share/polgrad/python:$python])
AC_CONFIG_LINKS([share/polgrad/gym_adapter.py:src/env/external/gym_adapter.py])
AC_CONFIG_LINKS([share/polgrad/gym_table.py:src/env/external/gym_table.py])
AC_CONFIG_LINKS([share/polgrad/policy_template.py:src/shell/export/policy_template.py])
AC_CONFIG_FILES([Makefile polgrad.pc:src/library/polgrad.pc.in])
AC_OUTPUT
