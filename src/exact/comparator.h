/* A policy on a finite MDP, seen from the best policy π*. The global theorems all measure their
 * errors under d*, the occupancy of π*. They are about J alone, so there is no regulariser. */
#ifndef PLG_EXACT_COMPARATOR_H
#define PLG_EXACT_COMPARATOR_H

#include "exact/finite.h"

struct plg_comparator {
    struct plg_finite_exact *truth; /* the functions below work at its θ */
    double best_J, *best_pi;
    double *best_visits; /* Σ γᵗ P(s_t = s) under π*, which is d* over 1−γ */
};

/* The policy must outlive it. Fails with PLG_DIVERGED if J* is infinite or unknown. */
enum plg_status plg_comparator_start(struct plg_comparator *comparator,
                                     const struct plg_policy *policy, double gamma,
                                     const struct plg_work *work, struct plg_arena *arena,
                                     struct plg_error *error);

/* J* − J */
double plg_comparator_gap(const struct plg_comparator *comparator);
/* A number that the gap of no policy passes. */
double plg_comparator_worst_gap(const struct plg_comparator *comparator);
/* The mean under d* of KL(π* ‖ π). */
double plg_comparator_kl(const struct plg_comparator *comparator);
/* The mean under d* and π* of (Adv − (1−γ) w·ψ)². */
double plg_comparator_bias(const struct plg_comparator *comparator, const double *w);

#endif
