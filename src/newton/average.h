/* The state of SAN and SANA, and their steps. */
#ifndef PLG_NEWTON_AVERAGE_H
#define PLG_NEWTON_AVERAGE_H

#include "base/isa.h"
#include "newton/method.h"

/* α_i = slopes[i] a_i + table[i] + offset, and the steps are measured by ‖Δw‖²_H + ‖Δα‖²_{1/D}.
 * The methods as published have D = 1. */
struct plg_average {
    /* Lasting: */
    double *slopes;
    double *table, *offset; /* NULL in SANA's sparse form */
    double *mean;           /* of α */
    double *curvature;      /* the loss's, for each feature, as last measured */
    struct plg_average_clock {
        uint64_t next_averaging, next_measuring, measurings;
    } clock; /* the first two in steps */

    size_t stride; /* of the table */
    bool stiff;    /* some feature may need a larger D than the others */
    double *D, *before;
    /* A step solves (D + pull + h a aᵀ) u = p a + pull w − α_j; `inverse` is 1/(D + pull). */
    double *pull, *inverse;
};

typedef void plg_average_kernel(struct plg_newton *s, const uint32_t *samples, size_t count);
PLG_ISA_DECLARE(plg_average_kernel, plg_average_dense);
PLG_ISA_DECLARE(plg_average_kernel, plg_average_sparse);

#endif
