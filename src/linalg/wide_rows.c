#include "linalg/wide_rows.h"

void PLG_ISA_NAME(plg_wide_axpy)(size_t n, struct plg_wide a, const struct plg_wide *restrict x,
                                 struct plg_wide *restrict y)
{
    for (size_t i = 0; i < n; i++)
        y[i] = plg_wide_add(y[i], plg_wide_multiply(a, x[i]));
}
