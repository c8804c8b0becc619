/* What a table of probabilities is worth on a finite MDP. */
#ifndef PLG_EXACT_VALUES_H
#define PLG_EXACT_VALUES_H

#include "base/wide.h"
#include "exact/bellman.h"
#include "policy/finite.h"

/* Below this, wide numbers lose their digits to underflow. */
#define PLG_VALUES_FLOOR 1e-290

struct plg_values {
    struct plg_bellman bellman;
    double *V, *Q; /* V has states + 1 entries; with an entropy weight τ, both pay r − τ log π */
    double *reward; /* [state], scratch */
    double gamma, tau;
    const double *pi, *log_pi;
    double horizon; /* the most that Σ γᵗ can be, from any state */
    double error;   /* an estimate of the largest in V */

    /* After plg_values_refine(), V is rounded from `wide_V`, and the advantages come from that. */
    bool refined;
    struct plg_wide *wide_V;
    double *advantage, *correction;
};

/* Q − V */
static inline double plg_advantage(const struct plg_values *values, size_t s, size_t pair)
{
    return values->refined ? values->advantage[pair] : values->Q[pair] - values->V[s];
}

/* Whether the state can matter to J. */
static inline bool plg_is_live(const struct plg_mdp *mdp, size_t s)
{
    return mdp->reachable[s] && !mdp->terminal[s];
}

struct plg_values plg_values_alloc(const struct plg_mdp *mdp, double gamma,
                                   struct plg_arena *arena);
/* Fills in V and Q. `log_pi` is read only if τ is not 0. */
enum plg_status plg_values_find(struct plg_values *values, double tau, const double *pi,
                                const double *log_pi, const struct plg_work *work,
                                struct plg_error *error);
/* After plg_values_find(): corrects V from its residual in wide numbers, until the error is at most
 * `allowed`, or about 1e-30·horizon of each state's own value. `refined` tells if that was reached.
 */
enum plg_status plg_values_refine(struct plg_values *values, double allowed,
                                  const struct plg_work *work, struct plg_error *error);
/* The size of the terms of a pair's advantage. */
double plg_values_size(const struct plg_values *values, size_t s, size_t pair);
/* After plg_values_find() with the same π: its V without the entropy reward. */
enum plg_status plg_values_plain(struct plg_values *values, const double *pi, double *V,
                                 const struct plg_work *work, struct plg_error *error);
/* After plg_values_find(): Σ γᵗ P(s_t = s), which is d/(1−γ), and 0 in terminal states. */
enum plg_status plg_values_visits(struct plg_values *values, double *visits,
                                  const struct plg_work *work, struct plg_error *error);

/* The log barrier's term of the objective. If `gradient` is not NULL, adds its gradient to that. */
double plg_barrier(const struct plg_table *table, double weight, double *gradient,
                   struct plg_table_scratch *scratch);
/* product += the Hessian of that term, times v. */
void plg_barrier_hessian(const struct plg_table *table, double weight, const double *v,
                         double *product, struct plg_table_scratch *scratch);

#endif
