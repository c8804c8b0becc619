/* Solves A x = b for a symmetric A that may be singular or badly scaled, by pivoted Cholesky. If
 * b lies in the range of A, the answer is a solution, with zeros for the dependent equations. */
#ifndef PLG_LINALG_SEMIDEFINITE_H
#define PLG_LINALG_SEMIDEFINITE_H

#include <lapacke.h>

#include "base/arena.h"

struct plg_semidefinite {
    size_t size, rank;
    double *matrix; /* the caller fills in its lower triangle, row-major */
    double *scales, *scratch;
    lapack_int *pivots;
};

/* The caller checks the arena. */
void plg_semidefinite_init(struct plg_semidefinite *system, size_t size, struct plg_arena *arena);
void plg_semidefinite_factor(struct plg_semidefinite *system);
/* The last pivot, as a share of its diagonal entry; 0 if an equation that is not all zeros was left
 * out. A solve loses about as many digits as this has leading zeros. */
double plg_semidefinite_least_pivot(const struct plg_semidefinite *system);
/* Overwrites b with x. */
void plg_semidefinite_solve(struct plg_semidefinite *system, double *b);
/* Writes the whole matrix that takes b to x, and spoils the factorisation. */
void plg_semidefinite_invert(struct plg_semidefinite *system, double *inverse);

#endif
