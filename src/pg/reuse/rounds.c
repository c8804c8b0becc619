/* The second stage of reuse-npg: R natural steps on the window. Each round is
 *
 *     1.  ρ_t = π(a_t|s_t) / μ_t, where μ_t is the probability under the policy that acted
 *     2.  A_t(λ) = δ_t + γλ c_{t+1} A_{t+1}(λ), with c = min(1, ρ)
 *     3.  v += (G + κnI)⁻¹ (Σ φ_t c_t A_t(λ_c) - κn v), several times
 *     4.  u = L Σ x_t (A_t(λ) - Ā) ψ_t / Σ x_t, with x = min(ρ̄, ρ) and Ā the x-weighted mean
 *     5.  w ≈ F⁻¹u
 *     6.  θ += √(2η / wᵀFw) w
 *
 * L is the mean of Σ γᵗ over a trajectory, which gives u the size of ∇J. Steps 2 and 3 are V-trace
 * (Espeholt et al., 2018), and step 4 is GeTRPO's (Queeney, Paschalidis and Cassandras, 2022). */
#include "base/vector.h"
#include "pg/reuse/window.h"

struct rounds {
    struct plg_reuse_window *window;
    struct plg_recent_terms terms;
    float *ratio, *advantage; /* for each place */
    double *theta, *u, *w;    /* of the round in hand */
    struct plg_natural natural;
    struct plg_ascent ascent;
    struct plg_regression first; /* the first round's */
};

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    const struct plg_pg_params *params = &pg->setup.params;
    struct plg_solver *solver = &pg->solver;
    struct plg_arena *arena = &solver->arena;
    if (params->solver == PLG_SOLVER_NONE)
        return PLG_FAIL(
            error, PLG_INVALID,
            "reuse-npg takes natural steps, so its solver is cg, direct, sgd or sketch");

    struct plg_reuse_window *window = pg->own[0];
    struct rounds *r = own;
    *r = (struct rounds){.window = window,
                         .terms = {.reward = plg_window_array(window, arena),
                                   .trace = plg_window_array(window, arena),
                                   .value = plg_window_array(window, arena),
                                   .gamma = params->gamma,
                                   .bootstrap = params->bootstrap},
                         .ratio = plg_window_array(window, arena),
                         .advantage = plg_window_array(window, arena),
                         .theta = PLG_NEW(arena, double, solver->dim),
                         .u = PLG_NEW(arena, double, solver->dim),
                         .w = PLG_NEW(arena, double, solver->dim)};
    plg_ascent_start(&r->ascent, pg->scratch, &pg->batch, false, &solver->state, arena);
    solver->eta_meaning = plg_step_rules[params->optimizer].eta_meaning;
    return plg_natural_start(&r->natural, pg->scratch, pg->batch.visits.capacity, arena, error);
}

/* Step 1. A closing place has an infinite log μ, and so a ratio of 0. Returns the mean of c. */
static double find_ratios(struct plg_pg *pg, struct rounds *r)
{
    const struct plg_recent *recent = &r->window->recent;
    const float entropy = (float)pg->setup.objective.entropy;
    /* Smaller ratios change nothing, and would slow the kernels as they became subnormal. */
    const float least_log = -30, largest_log = 30;
    float *log_pi = r->advantage;
    pg->setup.policy.kernels->log_probability(&pg->batch.policy, &recent->samples, log_pi,
                                              pg->scratch->policy);
    double sum = 0;
    for (size_t i = 0; i < recent->samples.count; i++) {
        const float log_ratio = log_pi[i] - recent->log_mu[i];
        const bool counts = log_ratio > least_log;
        r->ratio[i] = counts ? expf(log_ratio < largest_log ? log_ratio : largest_log) : 0;
        sum += r->terms.trace[i] = r->ratio[i] < 1 ? r->ratio[i] : 1;
        r->terms.reward[i] = recent->reward[i] - (counts ? entropy * log_pi[i] : 0);
    }
    return sum / (double)recent->steps;
}

/* Steps 2 and 3. */
static enum plg_status fit_critic(const struct plg_pg_params *params, struct rounds *r,
                                  const struct plg_work *work, struct plg_error *error)
{
    const struct plg_recent *recent = &r->window->recent;
    for (size_t pass = 0; pass < params->critic_passes; pass++) {
        PLG_TRY(plg_work_check(work, error));
        plg_recent_advantages(recent, &r->terms, params->critic_lambda, r->advantage);
        for (size_t i = 0; i < recent->samples.count; i++)
            r->advantage[i] *= r->terms.trace[i];
        plg_least_squares_correct(&r->window->critic, r->advantage);
        plg_least_squares_values(&r->window->critic, r->terms.value);
    }
    return PLG_OK;
}

/* Step 4. */
static enum plg_status estimate(struct plg_pg *pg, struct rounds *r, uint32_t round,
                                const struct plg_work *work, struct plg_error *error)
{
    const struct plg_recent *recent = &r->window->recent;
    const size_t count = recent->samples.count;
    const float cap = (float)pg->setup.estimator.weight_cap;
    float *x = r->ratio, *c = r->advantage;
    plg_recent_advantages(recent, &r->terms, pg->setup.params.gae_lambda, r->advantage);
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        total += x[i] = r->window->mass[i] * (x[i] < cap ? x[i] : cap);
        sum += (double)x[i] * r->advantage[i];
    }
    const float mean = total > 0 ? (float)(sum / total) : 0;
    const double scale = total > 0 ? r->window->length / total : 0;
    const struct plg_window_weights weights = {r->terms.value, r->advantage, x, mean, scale};
    if (round == 0 && pg->scratch->witness)
        PLG_TRY(plg_window_show(pg, r->window, &weights, work, error));
    for (size_t i = 0; i < count; i++)
        c[i] = x[i] * (r->advantage[i] - mean);
    memset(c + count, 0, PLG_MAX_LANES * sizeof *c);
    plg_zero(pg->solver.dim, r->u);
    pg->setup.policy.kernels->score_sum(&pg->batch.policy, &recent->samples, c, r->u,
                                        pg->scratch->policy);
    plg_scale(pg->solver.dim, scale, r->u);
    if (plg_all_finite(pg->solver.dim, r->u))
        return PLG_OK;
    return PLG_FAIL(error, PLG_DIVERGED,
                    "the critic's values have overflowed; go back and try a larger critic_lambda "
                    "or critic_ridge, or a smaller eta");
}

static enum plg_status make_round(struct plg_pg *pg, struct rounds *r, uint32_t round,
                                  const struct plg_work *work, struct plg_error *error)
{
    const struct plg_setup *setup = &pg->setup;
    struct plg_solver *solver = &pg->solver;
    struct plg_key key = plg_pg_key(pg, PLG_FOR_SOLVER);
    key.part = round;
    plg_copy(solver->dim, solver->theta, r->theta);
    plg_freeze(pg->scratch, &pg->batch.policy, r->theta, work);

    const double overlap = find_ratios(pg, r);
    PLG_TRY(fit_critic(&setup->params, r, work, error));
    PLG_TRY(estimate(pg, r, round, work, error));
    plg_fisher_pose(&r->natural.fisher, &pg->batch.policy,
                    plg_fisher_regression(setup, &pg->batch, r->u));
    PLG_TRY(plg_natural(&r->natural, key, r->w, work, error));

    /* Probes hold u and w against the truth at theta_before, so they are the first round's. */
    if (round == 0) {
        plg_copy(solver->dim, r->u, pg->u);
        plg_copy(solver->dim, r->w, pg->w);
        solver->row[PLG_PG_RESIDUAL] = r->natural.residual;
        solver->row[PLG_PG_OVERLAP] = overlap;
    }
    const struct plg_step step = {r->theta, r->w, plg_eta_at(setup, solver->update),
                                  r->natural.curvature, false};
    return plg_ascend(&r->ascent, &pg->batch, &step, solver->theta, work, error);
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    const struct plg_pg_params *params = &pg->setup.params;
    struct rounds *r = own;
    struct plg_solver *solver = &pg->solver;
    plg_copy(solver->dim, solver->theta, pg->theta_before);
    plg_zero(solver->dim, r->w);
    /* Steps that did not shrink would follow each window to its own noisy optimum. */
    r->ascent.max_scale = plg_scheduled(params->schedule, plg_limit_of(params->max_scale),
                                        solver->update, params->schedule_scale, params->gamma);
    plg_least_squares_values(&r->window->critic, r->terms.value);
    for (uint32_t round = 0; round < params->rounds; round++)
        PLG_TRY(make_round(pg, r, round, work, error));

    r->first = plg_fisher_regression(&pg->setup, &pg->batch, pg->u);
    plg_freeze(pg->scratch, &pg->batch.policy, pg->theta_before, work);
    solver->row[PLG_PG_KL] = plg_kl(pg->scratch, &pg->batch, solver->theta, work);
    return PLG_OK;
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    const struct rounds *r = own;
    const struct plg_pg_params *params = &pg->setup.params;
    const double *row = pg->solver.row;
    plg_text_add(out, "reweigh    ρ = π/μ at each step    mean of min(1, ρ) = %.3g\n",
                 row[PLG_PG_OVERLAP]);
    plg_text_add(out, "critic     %zu %s, refitted to the window in %zu pass%s\n",
                 r->window->critic.size, pg->setup.env->states ? "values" : "features",
                 params->critic_passes, params->critic_passes == 1 ? "" : "es");
    plg_text_add(out, "estimate   u ∝ Σ min(%g, ρ) (A − mean A) ψ    ‖u‖ = %.4g\n",
                 pg->setup.estimator.weight_cap, row[PLG_PG_GRAD_NORM]);
    plg_text_add(out, "direction  w ≈ F⁻¹u, from %zu steps of the window    ‖w‖ = %.4g\n",
                 pg->batch.visits.samples.count, row[PLG_PG_W_NORM]);
    plg_text_add(out, "step       θ moves along w, with η = %.3g%s\n", r->ascent.eta,
                 r->ascent.limit == PLG_STEP_BY_MAX_SCALE ? ", held to max_scale" : "");
    plg_text_add(out, "repeat     %zu round%s in all    ", params->rounds,
                 params->rounds == 1 ? "" : "s");
    plg_text_add(out, "‖Δθ‖ = %.4g, KL = %.3g\n", row[PLG_PG_STEP_NORM], row[PLG_PG_KL]);
}

static void describe(const struct plg_pg *pg, const void *own, struct plg_update *update)
{
    (void)pg;
    const struct rounds *r = own;
    if (update->batch)
        update->regression = &r->first;
}

const struct plg_stage plg_stage_rounds = {
    .settings = "rounds bootstrap gae_lambda critic_lambda critic_passes weight_cap "
                "solver " PLG_NATURAL_SETTINGS,
    .metrics = "residual overlap",
    .size = sizeof(struct rounds),
    .start = start,
    .run = run,
    .explain = explain,
    .describe = describe};
