/* The matrix E_ν[xxᵀ] of the regression of a log-linear policy. It is formed for
 * conjugate gradients that need many products, since each then costs nothing for a state. */
#ifndef PLG_EXACT_GRAM_H
#define PLG_EXACT_GRAM_H

#include "exact/finite.h"

struct plg_gram;

/* NULL if the matrix would be too large to save any work. */
struct plg_gram *plg_gram_alloc(const struct plg_policy *policy, struct plg_arena *arena);
/* Stops early if the work is cancelled. */
void plg_gram_form(struct plg_gram *gram, const struct plg_finite_exact *f, enum plg_row_kind kind,
                   const struct plg_work *work);
void plg_gram_times(const struct plg_gram *gram, const double *v, double *out);

#endif
