#include "exact/constants.h"

#include "base/vector.h"

static double widest_difference(const struct plg_mdp *mdp, struct plg_features features)
{
    double widest = 0;
    for (size_t pair = 0; pair < mdp->pairs; pair++)
        for (size_t other = pair - pair % mdp->actions; other < pair; other++)
            widest =
                fmax(widest, plg_distance(features.count, features.values + pair * features.count,
                                          features.values + other * features.count));
    return widest;
}

/* ψ is a feature less a mean of features, and ∇² log π is minus their covariance. So G is the
 * widest difference within a state, and a quantity with that range has a variance of G²/4 at most.
 */
struct plg_score_bounds plg_score_bounds(const struct plg_policy *policy)
{
    const struct plg_finite *finite = plg_finite_of(policy);
    double G = NAN;
    if (finite && finite->kind == PLG_POLICY_TABULAR)
        G = sqrt(2);
    if (finite && finite->kind == PLG_POLICY_LINEAR)
        G = 2; /* a table and a bias */
    if (finite && finite->kind == PLG_POLICY_LOG_LINEAR)
        G = widest_difference(finite->mdp, finite->features);
    /* The mean of ‖ψ‖² is half that of ‖φ_a − φ_b‖² over two draws, which differ with a chance of
     * 1 − 1/A at most. */
    return (struct plg_score_bounds){G, G * G / 4,
                                     G * G / 2 * (1 - 1 / (double)policy->env->actions)};
}

/* y(s) = E[w² | s] − 1 grows by the χ² divergence of each step, and is never a difference. */
enum plg_status plg_weight_variance(const struct plg_table *now, const struct plg_table *old,
                                    size_t horizon, double *variance, const struct plg_work *work,
                                    struct plg_arena *arena, struct plg_error *error)
{
    const struct plg_mdp *mdp = now->policy->env->mdp;
    double *y = PLG_NEW(arena, double, mdp->states + 1),
           *later = PLG_NEW(arena, double, mdp->states + 1);
    PLG_TRY(plg_arena_check(arena, "the weights' variance", error));
    for (size_t t = 0; t < horizon; t++) {
        PLG_TRY(plg_work_check(work, error));
        plg_copy(mdp->states, y, later);
        plg_zero(mdp->states, y);
        for (size_t pair = 0; pair < mdp->pairs; pair++) {
            const size_t s = pair / mdp->actions;
            const double pi = now->probability[pair];
            if (pi == 0 || mdp->terminal[s] || !mdp->reachable[s])
                continue;
            double ahead = 0;
            for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
                ahead += mdp->probability[k] * later[mdp->next[k]];
            const double ratio = old->probability[pair] / pi;
            y[s] += pi * ((ratio - 1) * (ratio - 1) + ratio * ratio * ahead);
        }
    }
    *variance = plg_dot(mdp->states, mdp->start, y);
    return PLG_OK;
}
