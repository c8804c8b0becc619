/* The plain estimate u = (1/N) Σ g(τ|θ) of (2.4), and what every stage that samples shares. */
#include "base/vector.h"
#include "exact/horizon.h"
#include "pg/stage.h"
#include "rollout/formula.h"

static bool counted_in_steps(const struct plg_pg_params *params)
{
    return params->N.unit[0] != '\0';
}

static void label_biases(const struct plg_setup *setup, bool reweighs, struct plg_text *out)
{
    const char *causes[PLG_MAX_BIASES];
    size_t count = plg_estimator_biases(&setup->estimator, causes);
    if (counted_in_steps(&setup->params))
        causes[count++] = "N in steps (slightly)";
    if (reweighs && isfinite(setup->estimator.weight_cap))
        causes[count++] = "weight_cap";
    for (size_t i = 0; i < count; i++)
        plg_text_add(out, "%s%s%s", i ? ", " : "The gradient estimate is biased by ", causes[i],
                     i + 1 == count ? ".\n" : "");
    if (setup->params.baseline.word == PLG_BASELINE_MEAN && setup->params.N.count == 1)
        plg_text_add(out, "With N=1 a batch has no other trajectory, so the mean baseline comes "
                          "from earlier batches.\n");
}

/* A value that falls steadily is halved in 0.3 of the time that leaves a tenth of it. */
static void label_short_horizon(const struct plg_setup *setup, struct plg_text *out)
{
    const double H = (double)setup->params.H, gamma = setup->params.gamma;
    if (!(setup->env->mdp || setup->env->lqr) || pow(gamma, H) <= 0.5)
        return;
    const double time = plg_horizon_settling_time(setup->env->mdp, gamma);
    if (H < 0.3 * time)
        plg_text_add(out,
                     "H=%.0f cuts off most of the return, which can take %.0f steps to come in. "
                     "Raise H or lower gamma.\n",
                     H, time);
}

void plg_pg_claim_sampling(struct plg_pg *pg, bool reweighs)
{
    struct plg_solver *solver = &pg->solver;
    plg_claim(&solver->settings, reweighs ? "weight_cap" : NULL);
    plg_claim(&solver->settings, plg_formula_params(&pg->estimator));
    plg_claim(&solver->settings, "baseline baseline_memory critic_hidden critic_eta critic_iters "
                                 "critic_layers critic_target gae_lambda bootstrap gamma_t "
                                 "normalize kept_steps line_search");
    solver->cost = PLG_PG_TRAJECTORIES;
    const int baseline = pg->setup.params.baseline.word;
    pg->setup.has_critic = baseline == PLG_BASELINE_LINEAR || baseline == PLG_BASELINE_VALUE ||
                           baseline == PLG_BASELINE_EXACT;
    label_biases(&pg->setup, reweighs, &solver->caveats);
    label_short_horizon(&pg->setup, &solver->caveats);
}

enum plg_status plg_pg_start_sampling(struct plg_pg *pg, size_t other_size, struct plg_error *error)
{
    const struct plg_setup *setup = &pg->setup;
    const struct plg_pg_params *params = &setup->params;
    struct plg_solver *solver = &pg->solver;
    plg_claim(&solver->settings, "N");
    plg_pg_claim_sampling(pg, setup->recursive);
    const size_t largest = plg_max((size_t)params->N.count, other_size);
    struct plg_batch_size size = {.trajectories = largest,
                                  .visits = plg_min(params->kept_steps, largest * params->H),
                                  .workers = solver->workers};
    if (params->sampler == PLG_SAMPLER_FRESH) /* room to fill the lanes, however small N is */
        size.trajectories = plg_max(largest, plg_block_size(&setup->policy, params->H));
    pg->batch = plg_batch_alloc(setup, &pg->estimator, size, &solver->arena);
    return plg_arena_check(&solver->arena, "these settings", error);
}

void plg_pg_count(struct plg_pg *pg, const struct plg_tally *tally)
{
    pg->solver.row[PLG_PG_TRAJECTORIES] += tally->trajectories;
    pg->solver.row[PLG_PG_ENV_STEPS] += tally->steps;
}

static void take_size_from_N(const struct plg_pg *pg, struct plg_sampling *sampling)
{
    const struct plg_pg_params *params = &pg->setup.params;
    sampling->trajectories = (size_t)params->N.count;
    if (!counted_in_steps(params))
        return;
    /* As many as will do if episodes are as long as they have been; more follow if not. */
    const double length = pg->mean_length > 0 ? pg->mean_length : (double)params->H;
    sampling->least_steps = sampling->trajectories;
    sampling->trajectories = (size_t)ceil(params->N.count / length);
}

enum plg_status plg_pg_draw_into(struct plg_pg *pg, struct plg_batch *batch,
                                 struct plg_sampling *sampling, const struct plg_work *work,
                                 struct plg_error *error)
{
    const struct plg_tally *tally = &batch->tally;
    sampling->window = &pg->window;
    /* The last step left this θ in `other` and its own in the batch. A table is dear to refill. */
    const struct plg_frozen previous = batch->policy;
    batch->policy = pg->scratch->other;
    pg->scratch->other = previous;

    PLG_TRY(plg_sample(pg->scratch, sampling, batch, work, error));
    if (!isfinite(tally->returns))
        return PLG_FAIL(error, PLG_DIVERGED,
                        "the returns are not finite, as the policy drives the task to overflow; go "
                        "back and try a smaller eta");
    if (sampling->g && !plg_all_finite(pg->solver.dim, sampling->g))
        return PLG_FAIL(error, PLG_DIVERGED,
                        "the gradient estimate is not finite, as θ or the rewards have grown too "
                        "large; go back and try a smaller eta");
    plg_pg_count(pg, tally);
    return PLG_OK;
}

void plg_pg_record_returns(struct plg_pg *pg, const struct plg_tally *tally)
{
    double *row = pg->solver.row;
    row[PLG_PG_RETURN] = tally->returns / tally->trajectories;
    row[PLG_PG_LENGTH] = pg->mean_length = tally->steps / tally->trajectories;
    if (!pg->solver.terse)
        row[PLG_PG_SCORE] = plg_window_mean(&pg->window);
    pg->solver.score_pending = pg->window.seen < PLG_WINDOW;
}

/* Whether anything will read a batch's kept steps. */
static bool needs_visits(const struct plg_pg *pg)
{
    return !pg->solver.terse || plg_step_needs_kl(&pg->setup) || pg->baseline.type->learn ||
           !plg_pg_ascends_along_u(pg);
}

enum plg_status plg_pg_draw(struct plg_pg *pg, struct plg_sampling *sampling,
                            const struct plg_work *work, struct plg_error *error)
{
    sampling->theta = pg->solver.theta;
    sampling->key = plg_pg_key(pg, PLG_FOR_BATCH);
    sampling->without_visits = !needs_visits(pg);
    if (sampling->trajectories == 0)
        take_size_from_N(pg, sampling);
    PLG_TRY(plg_pg_draw_into(pg, &pg->batch, sampling, work, error));
    plg_pg_record_returns(pg, &pg->batch.tally);
    return PLG_OK;
}

void plg_pg_explain_batch(const struct plg_pg *pg, const char *symbol, struct plg_text *out)
{
    const struct plg_tally *tally = &pg->batch.tally;
    plg_text_add(out, "sample     %s = %.0f %s, %.0f step%s, mean return %.5g\n", symbol,
                 tally->trajectories, tally->trajectories > 1 ? "trajectories" : "trajectory",
                 tally->steps, tally->steps > 1 ? "s" : "", pg->solver.row[PLG_PG_RETURN]);
}

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    (void)own;
    return plg_pg_start_sampling(pg, 0, error);
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    (void)own;
    return plg_pg_draw(pg, &(struct plg_sampling){.g = pg->u}, work, error);
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    (void)own;
    plg_pg_explain_batch(pg, "N", out);
    plg_text_add(out, "estimate   u = (1/N) Σ g(τ|θ)    ‖u‖ = %.4g\n",
                 pg->solver.row[PLG_PG_GRAD_NORM]);
}

const struct plg_stage plg_stage_batch = {
    .exact = &plg_stage_exact_gradient, .start = start, .run = run, .explain = explain};
