#include "probe/bound.h"

#include "base/vector.h"
#include "probe/assumptions.h"
#include "probe/probe.h"
#include "probe/theorem.h"

enum plg_status plg_bound_start(struct plg_bound *bound, const struct plg_solver *solver,
                                const struct plg_work *work, struct plg_arena *arena,
                                struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    PLG_TRY(plg_assume_bounded_scores(setup, error));
    *bound = (struct plg_bound){.scores = plg_score_bounds(&setup->policy),
                                .w = PLG_NEW(arena, double, solver->dim),
                                .w_star = PLG_NEW(arena, double, solver->dim)};
    return plg_comparator_start(&bound->comparator, &setup->policy, setup->params.gamma, work,
                                arena, error);
}

enum plg_status plg_bound_add(struct plg_bound *bound, const struct plg_solver *made,
                              const struct plg_work *work, struct plg_error *error)
{
    const struct plg_update update = plg_update_of(made);
    if (bound->updates == 0)
        bound->eta = update.eta;
    if (bound->eta == 0)
        return PLG_FAIL(error, PLG_DIVERGED, "it divides by the run's first η, which is 0");
    /* The inequality holds for any w*, since ε_bias is measured with the same one. */
    PLG_TRY(plg_exact_direction(&bound->comparator.truth->exact, update.theta_before, 0,
                                bound->w_star, work, error));
    for (size_t i = 0; i < made->dim; i++)
        bound->w[i] = (made->theta[i] - update.theta_before[i]) / bound->eta;
    if (bound->updates == 0)
        bound->first_kl = plg_comparator_kl(&bound->comparator);
    bound->largest_bias =
        fmax(bound->largest_bias, plg_comparator_bias(&bound->comparator, bound->w_star));
    bound->gaps += plg_comparator_gap(&bound->comparator);
    bound->squares += plg_dot(made->dim, bound->w, bound->w);
    bound->errors += plg_distance(made->dim, bound->w, bound->w_star);
    bound->updates++;
    return PLG_OK;
}

struct plg_bound_terms plg_bound_terms(const struct plg_bound *bound)
{
    const double gamma = bound->comparator.truth->exact.objective.gamma, K = bound->updates,
                 eta = bound->eta;
    /* The proof uses that d* sums to at most 1. Without a discount it sums to the best policy's
     * mean length, which then multiplies the terms. */
    const double mass = gamma < 1 ? 1
                                  : cblas_dasum((blasint)bound->comparator.truth->mdp->states,
                                                bound->comparator.best_visits, 1);
    return (struct plg_bound_terms){.average_gap = bound->gaps / K,
                                    .bias =
                                        sqrt(mass * bound->largest_bias) / plg_fisher_scale(gamma),
                                    .kl = bound->first_kl / (eta * K),
                                    .step = mass * bound->scores.M * eta / 2 * bound->squares / K,
                                    .direction = mass * bound->scores.G * bound->errors / K};
}

struct any_direction {
    struct plg_bound sums;
    struct plg_bound_terms *terms; /* [update] */
};

static enum plg_status start(struct plg_finding *finding, const struct plg_work *work,
                             struct plg_error *error)
{
    struct any_direction *own = finding->own;
    const struct plg_solver *solver = finding->subject->solver;
    own->terms = PLG_NEW(finding->arena, struct plg_bound_terms, (size_t)finding->updates + 1);
    return plg_bound_start(&own->sums, solver, work, finding->arena, error);
}

static enum plg_status observe(struct plg_finding *finding, const struct plg_solver *solver,
                               struct plg_observation *observation, const struct plg_work *work,
                               struct plg_error *error)
{
    struct any_direction *own = finding->own;
    if (solver->update > 0)
        PLG_TRY(plg_bound_add(&own->sums, solver, work, error));
    own->terms[solver->update] = plg_bound_terms(&own->sums);
    observation->left = own->terms[solver->update].average_gap;
    return PLG_OK;
}

static enum plg_status conclude(struct plg_finding *finding, struct plg_error *error)
{
    (void)error;
    const struct plg_bound *sums = &((const struct any_direction *)finding->own)->sums;
    struct plg_theory_table *table = &finding->constants;
    finding->ceiling = plg_comparator_worst_gap(&sums->comparator);
    plg_table_add_constant(table, "eta", "the run's first step size", sums->eta, PLG_EXACT);
    plg_table_add_constant(table, "G", "largest ‖ψ‖", sums->scores.G, PLG_EXACT);
    plg_table_add_constant(table, "M", "largest ‖∇² log π‖", sums->scores.M, PLG_EXACT);
    return PLG_OK;
}

static void right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    const struct plg_bound_terms *at = &((const struct any_direction *)finding->own)->terms[k];
    terms[0] = at->bias;
    terms[1] = at->kl;
    terms[2] = at->step;
    terms[3] = at->direction;
}

const struct plg_theorem plg_theorem_any_direction = {
    .name = "4.5",
    .title = "Proposition 4.5",
    .left = "J* − mean J",
    .terms = {{"bias_term", "√ε_bias/(1−γ)", "what the policy cannot express"},
              {"kl_term", "KL₀/(ηK)", "where it started"},
              {"step_term", "(Mη/2) mean‖w‖²", "the length of the steps"},
              {"direction_term", "G mean‖w−w*‖", "their direction"}},
    .any_settings = true,
    .size = sizeof(struct any_direction),
    .suits = plg_solver_has_policy,
    .start = start,
    .observe = observe,
    .conclude = conclude,
    .right = right,
};
