/* The passes over the whole of θ whose arithmetic costs more than their memory, on the widest
 * vectors. On x86 every instruction set gives the same bits. */
#ifndef PLG_SOLVE_SWEEPS_H
#define PLG_SOLVE_SWEEPS_H

#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

struct plg_adam_rates {
    double step, beta1, beta2;
};

struct plg_sweeps {
    void (*adagrad)(size_t dim, double eta, const double *w, double *squares, double *theta);
    /* `moments` holds the means, and then the mean squares. */
    void (*adam)(size_t dim, struct plg_adam_rates rates, const double *w, double *moments,
                 double *theta);
    uint64_t (*hash)(const void *data, size_t bytes);                 /* plg_hash() */
    double (*distance)(size_t dim, const double *x, const double *y); /* plg_distance() */
};
PLG_ISA_DECLARE(const struct plg_sweeps, plg_sweeps);

#endif
