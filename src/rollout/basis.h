/* The features φ(o) of the least-squares critic. With z the scaled observation, they are 1, each
 * z_i, the products z_i z_j, and M random cosines cos(ω·z + β) (Rahimi and Recht, 2007). */
#ifndef PLG_ROLLOUT_BASIS_H
#define PLG_ROLLOUT_BASIS_H

#include "policy/policy.h"

/* With more observations than this, the only products are the squares. */
enum { PLG_MOST_WITH_PRODUCTS = 20 };

struct plg_basis;
/* Writes φ of `count` samples, from `first` on, as rows that are basis->stride apart. */
typedef void plg_basis_filler(const struct plg_basis *basis, const struct plg_samples *samples,
                              size_t first, size_t count, float *rows);
PLG_ISA_DECLARE(plg_basis_filler, plg_basis_fill);

/* A row has the cosines, and then the polynomial terms, which begin with the 1. */
struct plg_basis {
    size_t inputs, cosines, count, stride;
    const float *centre, *scale; /* z = (o - centre) * scale; either may be NULL */
    float *waves;                /* β, and then a row of ω for each input, all `stride` apart */
    plg_basis_filler *fill;
};

#endif
