/* The inner loop of a product of matrices in wide numbers. It has a copy for each instruction set,
 * since the baseline's fma() is a call to the library. */
#ifndef PLG_LINALG_WIDE_ROWS_H
#define PLG_LINALG_WIDE_ROWS_H

#include <stddef.h>

#include "base/isa.h"
#include "base/wide.h"

/* y += a x, where the two do not overlap. */
typedef void plg_wide_axpy_fn(size_t n, struct plg_wide a, const struct plg_wide *x,
                              struct plg_wide *y);
PLG_ISA_DECLARE(plg_wide_axpy_fn, plg_wide_axpy);

#endif
