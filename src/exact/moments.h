/* The exact second moments of the gradient estimators on a finite MDP, from one trajectory of at
 * most H steps, with its sampled rewards and no regulariser:
 *
 *   REINFORCE  g = (Σ γᵗ r_t)(Σ ψ_t)       GPOMDP  g = Σ γᵗ ψ_t (G_t − b(s_t))
 *
 * Both have the mean ∇Jᴴ, so the total variance is E|g|² − |∇Jᴴ|². */
#ifndef PLG_EXACT_MOMENTS_H
#define PLG_EXACT_MOMENTS_H

#include "policy/finite.h"

struct plg_moment_request {
    bool reinforce;
    double gamma;
    size_t horizon;
    const double *baseline; /* b for each state, for GPOMDP only; may be NULL */
};

struct plg_moments {
    double second, variance;
};

/* Time grows as H · transitions · dim. Past a few seconds' work it fails at once with
 * PLG_TOO_LARGE. `table` is the data of a frozen finite policy. */
enum plg_status plg_exact_moments(const struct plg_table *table,
                                  const struct plg_moment_request *request,
                                  struct plg_moments *moments, const struct plg_work *work,
                                  struct plg_error *error);

#endif
