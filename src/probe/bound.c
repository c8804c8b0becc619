#include "probe/bound.h"

#include "base/gap.h"
#include "base/vector.h"
#include "probe/probe.h"
#include "probe/theorem.h"

const char *plg_bound_obstacle(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (setup->env->actions == 0)
        return "a Gaussian policy's score is unbounded, so there is no G";
    if (!setup->has_model)
        return "it needs J* and the best policy, and so a task with a model, such as garnet";
    if (setup->params.policy == PLG_POLICY_DIRECT)
        return "a direct policy's score is unbounded, so there is no G";
    if (setup->params.policy == PLG_POLICY_MLP)
        return "a network's score has no bound G that holds for every θ";
    return NULL;
}

enum plg_status plg_bound_start(struct plg_bound *bound, const struct plg_solver *solver,
                                const struct plg_work *work, struct plg_arena *arena,
                                struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    const struct plg_mdp *mdp = setup->env->mdp;
    const struct plg_objective plain = {.gamma = setup->params.gamma};
    *bound = (struct plg_bound){
        .truth = plg_finite_exact_of(plg_exact_alloc(&setup->policy, plain, arena)),
        .scores = plg_score_bounds(&setup->policy),
        .best_visits = PLG_NEW(arena, double, mdp->states),
        .w = PLG_NEW(arena, double, solver->dim),
        .w_star = PLG_NEW(arena, double, solver->dim)};
    PLG_TRY(plg_arena_check(arena, "the bound", error));
    PLG_TRY(plg_best_find(mdp, plain, plg_finite_is_aliased(&setup->policy), arena, &bound->best,
                          work, error));
    return plg_values_visits(&bound->best.values, bound->best_visits, work, error);
}

/* Under the best policy's d* and π*: E(Adv − (1−γ) w*·ψ)², and at the start, KL(π* ‖ π₀). */
static void compare_with_best(struct plg_bound *bound)
{
    const struct plg_finite_exact *f = bound->truth;
    const double scale = plg_fisher_scale(f->exact.objective.gamma);
    double bias = 0;
    for (size_t s = 0; s < f->mdp->states; s++) {
        plg_table_dot_scores(f->table, s, bound->w_star + plg_window_of(f->exact.policy, s),
                             f->by_action, f->scratch);
        for (size_t a = 0, k = s * f->mdp->actions; a < f->mdp->actions; a++, k++) {
            const double weight = scale * bound->best_visits[s] * bound->best.pi[k];
            const double residual = plg_advantage(&f->values, s, k) - scale * f->by_action[a];
            bias += weight * residual * residual;
            if (bound->updates == 0 && weight > 0)
                bound->first_kl += weight * (log(bound->best.pi[k]) - f->table->log_probability[k]);
        }
    }
    bound->largest_bias = fmax(bound->largest_bias, bias);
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
    PLG_TRY(plg_exact_direction(&bound->truth->exact, update.theta_before, 0, bound->w_star, work,
                                error));
    for (size_t i = 0; i < made->dim; i++)
        bound->w[i] = (made->theta[i] - update.theta_before[i]) / bound->eta;
    compare_with_best(bound);
    bound->gaps += plg_gap(bound->best.J - bound->truth->exact.J,
                           bound->truth->exact.rounding + 1e-10 * fabs(bound->best.J));
    bound->squares += plg_dot(made->dim, bound->w, bound->w);
    bound->errors += plg_distance(made->dim, bound->w, bound->w_star);
    bound->updates++;
    return PLG_OK;
}

struct plg_bound_terms plg_bound_terms(const struct plg_bound *bound)
{
    const double gamma = bound->truth->exact.objective.gamma, K = bound->updates, eta = bound->eta;
    /* The proof uses that d* sums to at most 1. Without a discount it sums to the best policy's
     * mean length, which then multiplies the terms. */
    const double mass =
        gamma < 1 ? 1 : cblas_dasum((blasint)bound->truth->mdp->states, bound->best_visits, 1);
    return (struct plg_bound_terms){.average_gap = bound->gaps / K,
                                    .bias =
                                        sqrt(mass * bound->largest_bias) / plg_fisher_scale(gamma),
                                    .kl = bound->first_kl / (eta * K),
                                    .step = mass * bound->scores.M * eta / 2 * bound->squares / K,
                                    .direction = mass * bound->scores.G * bound->errors / K,
                                    .eta = eta,
                                    .G = bound->scores.G,
                                    .M = bound->scores.M};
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
    if (plg_bound_obstacle(solver))
        return PLG_FAIL(error, PLG_DIVERGED, "%s", plg_bound_obstacle(solver));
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
