#include "exact/comparator.h"

#include "base/gap.h"
#include "base/vector.h"

enum plg_status plg_comparator_start(struct plg_comparator *comparator,
                                     const struct plg_policy *policy, double gamma,
                                     const struct plg_work *work, struct plg_arena *arena,
                                     struct plg_error *error)
{
    const struct plg_mdp *mdp = policy->env->mdp;
    const struct plg_objective plain = {.gamma = gamma};
    *comparator =
        (struct plg_comparator){.truth = plg_finite_exact_of(plg_exact_alloc(policy, plain, arena)),
                                .best_J = NAN,
                                .best_pi = PLG_NEW(arena, double, mdp->pairs),
                                .best_visits = PLG_NEW(arena, double, mdp->states)};
    PLG_TRY(plg_arena_check(arena, "the best policy", error));
    /* The search's factors are large, and are not needed again. */
    struct plg_arena scratch = {0};
    struct plg_best best;
    enum plg_status status =
        plg_best_find(mdp, plain, plg_finite_is_aliased(policy), &scratch, &best, work, error);
    if (status == PLG_OK) {
        comparator->best_J = best.J;
        plg_copy(mdp->pairs, best.pi, comparator->best_pi);
        status = plg_values_visits(&best.values, comparator->best_visits, work, error);
    }
    plg_arena_free(&scratch);
    return status;
}

double plg_comparator_gap(const struct plg_comparator *comparator)
{
    const struct plg_exact *exact = &comparator->truth->exact;
    return plg_gap(comparator->best_J - exact->J,
                   exact->rounding + 1e-10 * fabs(comparator->best_J));
}

double plg_comparator_worst_gap(const struct plg_comparator *comparator)
{
    const struct plg_finite_exact *f = comparator->truth;
    double least = 0;
    for (size_t pair = 0; pair < f->mdp->pairs; pair++)
        least = fmin(least, f->mdp->mean_reward[pair]);
    return comparator->best_J - (least < 0 ? least / (1 - f->exact.objective.gamma) : 0);
}

static double best_weight(const struct plg_comparator *comparator, size_t pair)
{
    const struct plg_finite_exact *f = comparator->truth;
    return plg_fisher_scale(f->exact.objective.gamma) *
           comparator->best_visits[pair / f->mdp->actions] * comparator->best_pi[pair];
}

double plg_comparator_kl(const struct plg_comparator *comparator)
{
    const struct plg_finite_exact *f = comparator->truth;
    double kl = 0;
    for (size_t pair = 0; pair < f->mdp->pairs; pair++)
        if (best_weight(comparator, pair) > 0)
            kl += best_weight(comparator, pair) *
                  (log(comparator->best_pi[pair]) - f->table->log_probability[pair]);
    return fmax(kl, 0);
}

double plg_comparator_bias(const struct plg_comparator *comparator, const double *w)
{
    const struct plg_finite_exact *f = comparator->truth;
    const double scale = plg_fisher_scale(f->exact.objective.gamma);
    double bias = 0;
    for (size_t s = 0; s < f->mdp->states; s++) {
        plg_table_dot_scores(f->table, s, w + plg_window_of(f->exact.policy, s), f->by_action,
                             f->scratch);
        for (size_t a = 0, pair = s * f->mdp->actions; a < f->mdp->actions; a++, pair++) {
            const double residual = plg_advantage(&f->values, s, pair) - scale * f->by_action[a];
            bias += best_weight(comparator, pair) * residual * residual;
        }
    }
    return bias;
}
