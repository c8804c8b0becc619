/* The first stage of reuse-npg: draw N trajectories into the window, and prepare what all rounds of
 * the update share, which is the critic's matrix G and the states that F is taken at. */
#include "pg/reuse/window.h"

#include "base/vector.h"

enum { MOST_STEPS = 1000000 }; /* as for window_steps */
enum { CHECKPOINT_BUDGET = 6 << 20 };

static enum plg_status check(const struct plg_pg_params *params, struct plg_error *error)
{
    if (params->estimator == PLG_ESTIMATOR_REINFORCE || params->estimator == PLG_ESTIMATOR_DEFINED)
        return PLG_FAIL(error, PLG_INVALID,
                        "reuse-npg credits each action by its own critic, so it takes only "
                        "estimator=gpomdp");
    if (params->N.unit[0])
        return PLG_FAIL(error, PLG_INVALID, "reuse-npg counts N in trajectories, as in N=1");
    if (params->N.count > (double)params->window)
        return PLG_FAIL(error, PLG_INVALID,
                        "N=%.0f trajectories do not fit in window=%zu; lower N or raise window",
                        params->N.count, params->window);
    if (params->N.count * (double)params->H > MOST_STEPS)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "a window holds %d steps at most, which is too few for N=%.0f trajectories "
                        "of H=%zu; lower N or H",
                        MOST_STEPS, params->N.count, params->H);
    return PLG_OK;
}

static enum plg_status start_batch(struct plg_pg *pg, size_t most_steps, struct plg_error *error)
{
    const struct plg_pg_params *params = &pg->setup.params;
    const struct plg_batch_size size = {.trajectories = (size_t)params->N.count,
                                        .visits = plg_min(params->kept_steps, most_steps),
                                        .workers = pg->solver.workers,
                                        .again = true};
    pg->batch = plg_batch_alloc(&pg->setup, &pg->estimator, size, &pg->solver.arena);
    PLG_TRY(plg_arena_check(&pg->solver.arena, "these settings", error));
    if (pg->batch.sampler.kept_count * pg->batch.sampler.block_size < size.trajectories)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "N=%zu trajectories of H=%zu steps are too much to hold at once; lower N",
                        size.trajectories, params->H);
    return PLG_OK;
}

/* The critic is the run's baseline too, so that batches, probes and panes can ask it for V. */
static void start_critic(struct plg_pg *pg, struct plg_reuse_window *window)
{
    const struct plg_pg_params *params = &pg->setup.params;
    const struct plg_learned_scaling *learned = pg->setup.learned_scaling;
    const struct plg_least_squares_spec spec = {
        .cosines = params->critic_features,
        .frequency = params->critic_frequency,
        .ridge = params->critic_ridge,
        .centre = learned ? learned->centre : params->env->observation_centre,
        .scale = learned ? learned->scale : params->env->observation_scale};
    window->critic = plg_least_squares_start(&window->recent, spec, plg_pg_key(pg, PLG_FOR_CRITIC),
                                             &pg->solver.state, &pg->solver.arena);
    pg->baseline.type = &plg_baseline_least_squares;
    pg->baseline.data = &window->critic;
    pg->setup.has_critic = true;
}

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    const struct plg_pg_params *params = &pg->setup.params;
    struct plg_solver *solver = &pg->solver;
    struct plg_reuse_window *window = own;
    PLG_TRY(check(params, error));
    solver->cost = PLG_PG_TRAJECTORIES;
    if (pg->setup.has_model || !params->env->slow)
        solver->panes = pg->setup.has_model ? "gap u_relative w_relative w_gain"
                                            : "return u_relative w_relative w_gain";
    /* Each kept update copies the window, and a task that runs in the lanes is quick to replay. */
    if (!params->env->acquire)
        solver->checkpoint_budget = CHECKPOINT_BUDGET;
    plg_text_add(&solver->caveats,
                 "The gradient estimate is biased by old trajectories and by the critic.\n");

    /* Every trajectory that is drawn must be used at least once. */
    const size_t fewest = (size_t)params->N.count * params->H;
    const size_t most_steps =
        plg_min(params->window * params->H, plg_max(params->window_steps, fewest));
    window->recent =
        plg_recent_start(pg->setup.env, params->window, most_steps, &solver->state, &solver->arena);
    window->mass = plg_window_array(window, &solver->arena);
    start_critic(pg, window);
    PLG_TRY(plg_arena_check(&solver->arena, "this window and its critic", error));
    return start_batch(pg, most_steps, error);
}

static void take_in_batch(struct plg_pg *pg, struct plg_recent *recent)
{
    const struct plg_sampler *sampler = &pg->batch.sampler;
    for (size_t k = 0; k < (size_t)pg->batch.tally.blocks; k++) {
        const struct plg_block *block = sampler->kept[k].block;
        float *log_mu = sampler->kept[k].weights.log_probability;
        pg->setup.policy.kernels->log_probability(&pg->batch.policy, &block->samples, log_mu,
                                                  block->scratch);
        plg_recent_add(recent, block, log_mu);
    }
}

static void weigh_by_time(const struct plg_setup *setup, struct plg_reuse_window *window)
{
    const struct plg_recent *recent = &window->recent;
    double sum = 0;
    for (size_t j = 0; j < recent->trajectories; j++) {
        const size_t end = plg_recent_end(recent, j);
        double discount = 1;
        for (size_t i = recent->first[j]; i < end; i++) {
            window->mass[i] = setup->estimator.gamma_t ? (float)discount : 1;
            sum += discount;
            discount = discount > 1e-20 ? discount * setup->params.gamma : 0;
        }
        window->mass[end] = 0;
    }
    window->length = sum / (double)recent->trajectories;
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    struct plg_reuse_window *window = own;
    struct plg_visits *visits = &pg->batch.visits;
    /* A witness must wait for the first round, which gives these trajectories their weights. */
    struct plg_witness *witness = pg->scratch->witness;
    pg->scratch->witness = NULL;
    PLG_TRY(plg_pg_draw(pg, &(struct plg_sampling){0}, work, error));
    pg->scratch->witness = witness;
    plg_pg_diagnose(pg); /* now, before the critic has learned from the batch */
    take_in_batch(pg, &window->recent);
    weigh_by_time(&pg->setup, window);

    /* From here on, the batch's visits are those of the whole window. */
    struct plg_stream stream = plg_stream_open(plg_pg_key(pg, PLG_FOR_VISITS), 0);
    plg_recent_visits(&window->recent, window->mass, &stream, visits);
    plg_visits_close(visits, plg_fisher_scale(pg->setup.params.gamma) * window->length /
                                 visits->live_share);
    return plg_least_squares_pose(&window->critic, work, error);
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    const struct plg_recent *recent = &((const struct plg_reuse_window *)own)->recent;
    plg_pg_explain_batch(pg, "N", out);
    plg_text_add(out, "window     %zu trajector%s, %zu steps\n", recent->trajectories,
                 recent->trajectories == 1 ? "y" : "ies", recent->steps);
}

const struct plg_stage plg_stage_window = {
    .settings = "N window window_steps gamma_t kept_steps critic_features critic_frequency "
                "critic_ridge",
    .size = sizeof(struct plg_reuse_window),
    .start = start,
    .run = run,
    .explain = explain};
