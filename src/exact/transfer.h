/* How the errors of a natural step's regression carry over from the policy's own ν = dπ to other
 * distributions. The regression fits Adv by (1−γ) w·ψ for NPG, and Q by (1−γ) w·φ for Q-NPG.
 * ν* is d* with every action equally likely. */
#ifndef PLG_EXACT_TRANSFER_H
#define PLG_EXACT_TRANSFER_H

#include "exact/comparator.h"

struct plg_transfer {
    struct plg_comparator comparator;
    enum plg_row_kind kind;

    /* Each is the largest so far, and any ratio may be infinite. */
    double bias, approx; /* the mean square misfit of the best w, under ν* and under ν */
    double stat;         /* the mean square of (1−γ)(w − w*)·x under ν */
    double kappa;        /* the most that such a mean square can grow from ν to ν* */
    double C_rho;        /* the mean under d* of (d/d*)² */
    double C_nu;         /* the mean under ν of (h/ν)², for four distributions h in the proof */
    double mismatch;     /* the largest d* over d */
    bool misfits;        /* the best w misses some pair by more than rounding */

    /* Private: */
    double *w_star, *difference, *last_visits, *last_log_pi;
    double *grams, *eigenvalues; /* NULL where κ is bounded by the ratio of ν* to ν */
};

/* The policy's logits must be linear in θ, and γ below 1. */
enum plg_status plg_transfer_start(struct plg_transfer *transfer, const struct plg_policy *policy,
                                   double gamma, enum plg_row_kind kind,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   struct plg_error *error);
/* Moves to the next iterate, which a step along `w` led to. For the first, `w` is NULL. */
enum plg_status plg_transfer_add(struct plg_transfer *transfer, const double *theta,
                                 const double *w, const struct plg_work *work,
                                 struct plg_error *error);

#endif
