#include "exact/finite.h"

#include "base/vector.h"

/* Of J and of the advantages. The estimate of V's error is about a hundred times too large. */
static const double ACCURACY = 1e-8;

static double largest_advantage(const struct plg_finite_exact *f, size_t s)
{
    double largest = 0;
    for (size_t pair = s * f->mdp->actions; pair < (s + 1) * f->mdp->actions; pair++)
        largest = fmax(largest, fabs(f->values.Q[pair] - f->values.V[s]));
    return largest;
}

/* The size of the advantages that make up w*, or any size from `enough` up if they are that large.
 * A table answers to each state alike, and shared parameters to those that are visited. */
static enum plg_status weigh_advantages(struct plg_finite_exact *f, double enough, double *size,
                                        const struct plg_work *work, struct plg_error *error)
{
    const struct plg_mdp *mdp = f->mdp;
    const bool table = plg_finite_of(f->exact.policy)->map->fit;
    *size = table ? 0 : enough;
    for (size_t s = 0; s < mdp->states && (*size < enough) == table; s++)
        if (plg_is_live(mdp, s))
            *size = (table ? fmax : fmin)(*size, largest_advantage(f, s));
    if (table || *size >= enough)
        return PLG_OK;
    PLG_TRY(plg_values_visits(&f->values, f->visits, work, error));
    *size = 0;
    for (size_t s = 0; s < mdp->states; s++)
        *size += f->visits[s] * largest_advantage(f, s);
    *size /= cblas_dasum((blasint)mdp->states, f->visits, 1);
    return PLG_OK;
}

/* Refines V if its error could show in J or the advantages. A J far below every reward need not be
 * found to the last digit, which would cost a large maze many solves. */
static enum plg_status settle(struct plg_finite_exact *f, const struct plg_work *work,
                              struct plg_error *error)
{
    struct plg_values *values = &f->values;
    const double J = fmax(fabs(plg_dot(f->mdp->states, f->mdp->start, values->V)), f->least_reward);
    /* GMRES leaves most of its error in a constant, which the advantages do not see. */
    const double seen = values->bellman.factors ? values->error : values->error / values->horizon;
    double advantage;
    PLG_TRY(weigh_advantages(f, seen / ACCURACY, &advantage, work, error));
    f->settled = values->error <= ACCURACY * J && advantage >= seen / ACCURACY;
    if (f->settled)
        return PLG_OK;
    PLG_TRY(plg_values_refine(values, ACCURACY * ACCURACY * f->least_reward / values->horizon, work,
                              error));
    f->settled = values->refined;
    /* Elimination finds J accurately, whatever the horizon. */
    if (!f->settled && !values->bellman.factors && values->error > ACCURACY * J)
        return PLG_FAIL(error, PLG_DIVERGED,
                        "J is unknown: episodes last so long that rounding hides it");
    return PLG_OK;
}

static enum plg_status value(struct plg_exact *exact, const struct plg_work *work,
                             struct plg_error *error)
{
    struct plg_finite_exact *f = (struct plg_finite_exact *)exact;
    const struct plg_objective objective = exact->objective;
    const double *pi = f->table->probability;
    plg_table_at(&f->frozen, exact->theta);
    PLG_TRY(
        plg_values_find(&f->values, objective.entropy, pi, f->table->log_probability, work, error));
    PLG_TRY(settle(f, work, error));
    f->plain_V = objective.entropy > 0 ? f->spare_V : f->values.V;
    if (objective.entropy > 0)
        PLG_TRY(plg_values_plain(&f->values, pi, f->spare_V, work, error));
    exact->J = plg_dot(f->mdp->states, f->mdp->start, f->plain_V);
    exact->regularised = plg_dot(f->mdp->states, f->mdp->start, f->values.V) +
                         plg_barrier(f->table, objective.barrier, NULL, f->scratch);
    exact->rounding = f->settled ? f->values.error : 0;
    return PLG_OK;
}

/* ∇J = Σ_s visits(s) Σ_a Q(s,a) ∇π(a|s). The entropy reward's own derivative sums to 0. */
static enum plg_status gradient(struct plg_exact *exact, const struct plg_work *work,
                                struct plg_error *error)
{
    struct plg_finite_exact *f = (struct plg_finite_exact *)exact;
    const size_t states = f->mdp->states, actions = f->mdp->actions;
    PLG_TRY(plg_values_visits(&f->values, f->visits, work, error));
    plg_zero(exact->policy->dim, exact->gradient);
    for (size_t s = 0; s < states; s++) {
        for (size_t a = 0; a < actions; a++)
            f->by_action[a] = f->visits[s] * plg_advantage(&f->values, s, s * actions + a);
        plg_table_add_slopes(f->table, s, f->by_action,
                             exact->gradient + plg_window_of(exact->policy, s), f->scratch);
    }
    plg_barrier(f->table, exact->objective.barrier, exact->gradient, f->scratch);
    exact->live =
        plg_fisher_scale(exact->objective.gamma) * cblas_dasum((blasint)states, f->visits, 1);
    return PLG_OK;
}

static enum plg_status natural(struct plg_exact *exact, double damping, double *w, bool *checked,
                               const struct plg_work *work, struct plg_error *error)
{
    return plg_finite_regress((struct plg_finite_exact *)exact, PLG_ROW_SCORE, damping, w, checked,
                              work, error);
}

bool plg_finite_is_aliased(const struct plg_policy *policy)
{
    return policy->env->mdp->aliased && plg_finite_of(policy)->kind == PLG_POLICY_LOG_LINEAR;
}

static enum plg_status optimum(const struct plg_exact *exact, struct plg_objective objective,
                               double *J, const struct plg_work *work, struct plg_error *error)
{
    const struct plg_mdp *mdp = exact->policy->env->mdp;
    const bool aliased = plg_finite_is_aliased(exact->policy);
    const bool plain = !aliased && objective.entropy == 0 && objective.barrier == 0;
    if (plain && plg_memo_recall(&mdp->memos[PLG_MEMO_OPTIMUM], objective.gamma, J))
        return PLG_OK;
    struct plg_arena arena = {0};
    struct plg_best best = {.J = NAN};
    const enum plg_status status =
        plg_best_find(mdp, objective, aliased, &arena, &best, work, error);
    *J = best.J;
    plg_arena_free(&arena);
    if (plain && status == PLG_OK)
        plg_memo_keep(&mdp->memos[PLG_MEMO_OPTIMUM], objective.gamma, *J);
    return status;
}

/* The mean over live ν of log π − other, where `other` may be NULL for 0. */
static double mean_log_ratio(const struct plg_finite_exact *f, const double *other)
{
    const size_t actions = f->mdp->actions;
    double sum = 0;
    for (size_t s = 0; s < f->mdp->states; s++) {
        for (size_t a = 0, k = s * actions; a < actions; a++, k++)
            f->by_action[a] = f->table->log_probability[k] - (other ? other[k] : 0);
        sum += f->visits[s] * plg_table_mean(f->table, s, f->by_action);
    }
    return f->exact.live > 0 ? sum * plg_fisher_scale(f->exact.objective.gamma) / f->exact.live : 0;
}

static double kl(struct plg_exact *exact, const double *theta)
{
    struct plg_finite_exact *f = (struct plg_finite_exact *)exact;
    return mean_log_ratio(f, plg_table_at(&f->other, theta)->log_probability);
}

static double entropy(const struct plg_exact *exact)
{
    return -mean_log_ratio((const struct plg_finite_exact *)exact, NULL);
}

static const struct plg_exact_model model = {
    value, gradient, natural, plg_finite_truncated, optimum, plg_finite_fisher_times, kl, entropy};

struct plg_exact *plg_finite_exact_alloc(const struct plg_exact *common, struct plg_arena *arena)
{
    const struct plg_policy *policy = common->policy;
    const struct plg_mdp *mdp = policy->env->mdp;
    struct plg_finite_exact *f = PLG_NEW(arena, struct plg_finite_exact, 1);
    if (!f)
        return NULL;
    *f = (struct plg_finite_exact){.exact = *common,
                                   .mdp = mdp,
                                   .frozen = plg_frozen_alloc(policy, arena),
                                   .other = plg_frozen_alloc(policy, arena),
                                   .scratch = policy->kernels->alloc_scratch(policy, arena),
                                   .values = plg_values_alloc(mdp, common->objective.gamma, arena),
                                   .visits = PLG_NEW(arena, double, mdp->states),
                                   .spare_V = PLG_NEW(arena, double, mdp->states),
                                   .by_action = PLG_NEW(arena, double, mdp->actions),
                                   .regression = plg_regression_alloc(policy, arena)};
    f->least_reward = mdp->reward_bound;
    for (size_t pair = 0; pair < mdp->pairs; pair++)
        if (mdp->mean_reward[pair] != 0 && fabs(mdp->mean_reward[pair]) < f->least_reward)
            f->least_reward = fabs(mdp->mean_reward[pair]);
    f->table = f->frozen.data;
    f->exact.model = &model;
    return &f->exact;
}
