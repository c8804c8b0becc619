#include "exact/values.h"

#include <float.h>

#include "base/vector.h"

enum { MAX_CORRECTIONS = 40 };
/* Residuals, as shares of the values: what a solve in doubles leaves, and what wide numbers can. */
static const double SOLVED = 8 * DBL_EPSILON, SOLVED_BY_GMRES = 1e-14, REFINED = 1e-30;
/* Past this, even the rounding of wide numbers grows as large as V's own. */
static const double LONGEST_HORIZON = 1e19;

struct plg_values plg_values_alloc(const struct plg_mdp *mdp, double gamma, struct plg_arena *arena)
{
    return (struct plg_values){.bellman = plg_bellman_alloc(mdp, gamma, arena),
                               .gamma = gamma,
                               .V = PLG_NEW(arena, double, mdp->states + 1),
                               .Q = PLG_NEW(arena, double, mdp->pairs),
                               .reward = PLG_NEW(arena, double, mdp->states),
                               .wide_V = PLG_NEW(arena, struct plg_wide, mdp->states + 1),
                               .advantage = PLG_NEW(arena, double, mdp->pairs),
                               .correction = PLG_NEW(arena, double, mdp->states)};
}

static double largest_magnitude(size_t count, const double *x)
{
    return fabs(x[cblas_idamax((blasint)count, x, 1)]);
}

/* correction = (I − γP_π)⁻¹ reward */
static enum plg_status solve_afresh(struct plg_values *values, const struct plg_work *work,
                                    struct plg_error *error)
{
    plg_zero(values->bellman.mdp->states, values->correction);
    return plg_bellman_solve(&values->bellman, false, values->reward, values->correction, work,
                             error);
}

static enum plg_status find_horizon(struct plg_values *values, const struct plg_work *work,
                                    struct plg_error *error)
{
    const struct plg_mdp *mdp = values->bellman.mdp;
    if (values->gamma < 1) {
        values->horizon = 1 / (1 - values->gamma);
        return PLG_OK;
    }
    for (size_t s = 0; s < mdp->states; s++)
        values->reward[s] = plg_is_live(mdp, s);
    const enum plg_status status = solve_afresh(values, work, error);
    values->horizon =
        status == PLG_OK ? fmax(1, largest_magnitude(mdp->states, values->correction)) : DBL_MAX;
    return status == PLG_DIVERGED ? PLG_OK : status;
}

/* out[s] = Σ_a π (r − τ log π), or Σ_a π r if `log_pi` is NULL. */
static void mean_rewards(const struct plg_mdp *mdp, double tau, const double *pi,
                         const double *log_pi, double *out)
{
    for (size_t s = 0; s < mdp->states; s++) {
        double mean = 0;
        for (size_t k = s * mdp->actions; k < (s + 1) * mdp->actions; k++)
            mean += pi[k] * (mdp->mean_reward[k] - (log_pi ? tau * log_pi[k] : 0));
        out[s] = mdp->terminal[s] ? 0 : mean;
    }
}

static void back_up(struct plg_values *values)
{
    const struct plg_mdp *mdp = values->bellman.mdp;
    plg_bellman_back_up(mdp, values->gamma, values->V, values->Q);
    for (size_t pair = 0; values->tau > 0 && pair < mdp->pairs; pair++)
        if (!mdp->terminal[pair / mdp->actions])
            values->Q[pair] -= values->tau * values->log_pi[pair];
}

enum plg_status plg_values_find(struct plg_values *values, double tau, const double *pi,
                                const double *log_pi, const struct plg_work *work,
                                struct plg_error *error)
{
    const struct plg_mdp *mdp = values->bellman.mdp;
    values->tau = tau;
    values->pi = pi;
    values->log_pi = log_pi;
    values->refined = false;
    PLG_TRY(plg_bellman_set(&values->bellman, values->gamma, pi, work, error));
    PLG_TRY(find_horizon(values, work, error));
    mean_rewards(mdp, tau, pi, tau > 0 ? log_pi : NULL, values->reward);
    PLG_TRY(plg_bellman_solve(&values->bellman, false, values->reward, values->V, work, error));
    back_up(values);
    const double unsolved = values->bellman.factors ? 0 : largest_magnitude(mdp->states, values->V);
    values->error = values->horizon * (SOLVED * largest_magnitude(mdp->states, values->reward) +
                                       SOLVED_BY_GMRES * unsolved);
    return PLG_OK;
}

double plg_values_size(const struct plg_values *values, size_t s, size_t pair)
{
    const struct plg_mdp *mdp = values->bellman.mdp;
    double size = fabs(mdp->mean_reward[pair]) + fabs(values->wide_V[s].high);
    for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
        size += mdp->probability[k] * fabs(values->wide_V[mdp->next[k]].high);
    return size + (values->tau > 0 ? values->tau * fabs(values->log_pi[pair]) : 0);
}

/* From differences of V, so that it is as if the probabilities summed to exactly 1. */
static struct plg_wide wide_advantage(const struct plg_values *values, size_t s, size_t pair)
{
    const struct plg_mdp *mdp = values->bellman.mdp;
    const struct plg_wide *V = values->wide_V;
    struct plg_wide future = V[s];
    for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
        future = plg_wide_add_times(future, mdp->probability[k],
                                    plg_wide_subtract(V[mdp->next[k]], V[s]));
    const struct plg_wide reward = plg_wide_sum(
        mdp->mean_reward[pair], values->tau > 0 ? -values->tau * values->log_pi[pair] : 0);
    return plg_wide_add_times(plg_wide_subtract(reward, V[s]), values->gamma, future);
}

/* Fills in the advantages, and `reward` with the residuals that are still too large. The others are
 * left at 0, so that GMRES turns to the small values once the large ones are done. Returns the
 * largest of all. */
static double find_residuals(struct plg_values *values, double allowed)
{
    const struct plg_mdp *mdp = values->bellman.mdp;
    double largest = 0;
    for (size_t s = 0; s < mdp->states; s++) {
        struct plg_wide residual = {0};
        double size = 0;
        for (size_t pair = s * mdp->actions; pair < (s + 1) * mdp->actions; pair++) {
            const struct plg_wide advantage = wide_advantage(values, s, pair);
            values->advantage[pair] = advantage.high;
            if (values->pi[pair] > 0 && plg_is_live(mdp, s)) {
                residual = plg_wide_add_times(residual, values->pi[pair], advantage);
                size += values->pi[pair] * plg_values_size(values, s, pair);
            }
        }
        const double enough =
            fmax(fmax(REFINED * size, allowed / values->horizon), PLG_VALUES_FLOOR);
        values->reward[s] = fabs(residual.high) <= enough ? 0 : residual.high;
        largest = fmax(largest, fabs(residual.high) + REFINED * size);
    }
    return largest;
}

enum plg_status plg_values_refine(struct plg_values *values, double allowed,
                                  const struct plg_work *work, struct plg_error *error)
{
    const size_t states = values->bellman.mdp->states;
    for (size_t s = 0; s < states; s++)
        values->wide_V[s] = plg_widen(values->V[s]);
    values->refined = false;
    for (size_t round = 0; round < MAX_CORRECTIONS && values->horizon < LONGEST_HORIZON; round++) {
        const double residual = find_residuals(values, allowed);
        if (plg_norm(states, values->reward) == 0) {
            for (size_t s = 0; s < states; s++)
                values->V[s] = values->wide_V[s].high;
            back_up(values);
            values->error = values->horizon * residual;
            values->refined = true;
            break;
        }
        const enum plg_status status = solve_afresh(values, work, error);
        if (status != PLG_OK)
            return status == PLG_DIVERGED ? PLG_OK : status;
        for (size_t s = 0; s < states; s++)
            values->wide_V[s] = plg_wide_add(values->wide_V[s], plg_widen(values->correction[s]));
    }
    return PLG_OK;
}

enum plg_status plg_values_plain(struct plg_values *values, const double *pi, double *V,
                                 const struct plg_work *work, struct plg_error *error)
{
    mean_rewards(values->bellman.mdp, 0, pi, NULL, values->reward);
    return plg_bellman_solve(&values->bellman, false, values->reward, V, work, error);
}

enum plg_status plg_values_visits(struct plg_values *values, double *visits,
                                  const struct plg_work *work, struct plg_error *error)
{
    const struct plg_mdp *mdp = values->bellman.mdp;
    PLG_TRY(plg_bellman_solve(&values->bellman, true, mdp->start, visits, work, error));
    for (size_t s = 0; s < mdp->states; s++)
        if (mdp->terminal[s] || visits[s] < 0)
            visits[s] = 0;
    return PLG_OK;
}

double plg_barrier(const struct plg_table *table, double weight, double *gradient,
                   struct plg_table_scratch *scratch)
{
    if (weight == 0)
        return 0;
    const struct plg_mdp *mdp = table->policy->env->mdp;
    const double share = weight / (double)mdp->pairs;
    for (size_t a = 0; a < mdp->actions; a++)
        scratch->weights[a] = share;
    for (size_t s = 0; gradient && s < mdp->states; s++)
        plg_table_add_scores(table, s, scratch->weights, gradient + plg_window_of(table->policy, s),
                             scratch);
    return -share * cblas_dasum((blasint)mdp->pairs, table->log_probability, 1);
}

void plg_barrier_hessian(const struct plg_table *table, double weight, const double *v,
                         double *product, struct plg_table_scratch *scratch)
{
    const struct plg_mdp *mdp = table->policy->env->mdp;
    for (size_t a = 0; a < mdp->actions; a++)
        scratch->weights[a] = weight / (double)mdp->pairs;
    for (size_t s = 0; s < mdp->states; s++) {
        const size_t window = plg_window_of(table->policy, s);
        plg_table_add_hessians(table, s, scratch->weights, v + window, product + window, scratch);
    }
}
