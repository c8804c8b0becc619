/* Proposition 4.5 of Liu, Zhang, Başar and Yin (2020). For θ_{k+1} = θ_k + η w_k, with any w_k and
 * means over k = 0 … K−1,
 *
 *   J* − mean J(θ_k) ≤ √ε_bias/(1−γ) + KL₀/(ηK) + (Mη/2) mean‖w_k‖² + G mean‖w_k − w*_k‖
 *
 * It is about J alone, so regularisers play no part in w*. */
#ifndef PLG_PROBE_BOUND_H
#define PLG_PROBE_BOUND_H

#include "exact/comparator.h"
#include "exact/constants.h"
#include "pg/update.h"

struct plg_bound_terms {
    double average_gap, bias, kl, step, direction;
};

struct plg_bound {
    struct plg_comparator comparator;
    struct plg_score_bounds scores;
    double *w, *w_star;
    double eta, updates, first_kl, largest_bias, gaps, squares, errors;
};

/* γ and the policy are those of `solver`, which must outlive the bound. This and the next fail with
 * PLG_DIVERGED where the proposition turns out not to apply. */
enum plg_status plg_bound_start(struct plg_bound *bound, const struct plg_solver *solver,
                                const struct plg_work *work, struct plg_arena *arena,
                                struct plg_error *error);
/* Takes in a solver's last update. The first of them gives η. */
enum plg_status plg_bound_add(struct plg_bound *bound, const struct plg_solver *made,
                              const struct plg_work *work, struct plg_error *error);
struct plg_bound_terms plg_bound_terms(const struct plg_bound *bound);

#endif
