/* Constants of the convergence theory that a finite model gives exactly. */
#ifndef PLG_EXACT_CONSTANTS_H
#define PLG_EXACT_CONSTANTS_H

#include "exact/finite.h"

/* ‖ψ‖ ≤ G and ‖∇² log π‖ ≤ M, for every θ, state and action. */
struct plg_score_bounds {
    double G, M;
    double mean_square; /* bounds the mean of ‖ψ‖² under π, in every state, as E-LS asks */
};

/* All are NaN unless the policy is a softmax of logits that are linear in θ. */
struct plg_score_bounds plg_score_bounds(const struct plg_policy *policy);

/* The variance of the importance weight Π old/now of a trajectory of `now`, of at most H steps. */
enum plg_status plg_weight_variance(const struct plg_table *now, const struct plg_table *old,
                                    size_t horizon, double *variance, const struct plg_work *work,
                                    struct plg_arena *arena, struct plg_error *error);

#endif
