/* Making a policy-gradient solver from its settings. */
#include "pg/pg.h"

#include "base/vector.h"
#include "exact/baseline.h"
#include "pg/model.h"

enum { MOST_PARAMETERS = 1 << 25 };

static enum plg_status start_policy(struct plg_pg *pg, struct plg_error *error)
{
    const struct plg_pg_params *params = &pg->params;
    struct plg_arena *arena = &pg->solver.arena;
    const struct plg_policy_spec spec = {.hidden = params->hidden.numbers,
                                         .hidden_count = params->hidden.count,
                                         .sigma = params->sigma,
                                         .learn_sigma = params->learn_sigma,
                                         .scale_observations = params->scale_obs,
                                         .hidden_gain = params->hidden_gain,
                                         .output_gain = params->output_gain};
    PLG_TRY(plg_policy_make(params->policy, params->env, &spec, arena, &pg->policy, error));
    pg->solver.dim = pg->policy.dim;
    if (pg->policy.dim > MOST_PARAMETERS)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "this policy would have %zu parameters; the limit is %d", pg->policy.dim,
                        MOST_PARAMETERS);
    pg->scratch = pg->policy.kernels->alloc_scratch(&pg->policy, arena);
    pg->now = plg_frozen_alloc(&pg->policy, arena);
    pg->other = plg_frozen_alloc(&pg->policy, arena);
    return PLG_OK;
}

struct plg_baseline plg_pg_baseline(const struct plg_pg *pg, struct plg_mixed choice)
{
    const struct plg_pg_params *params = &pg->params;
    struct plg_baseline baseline = {.type = &plg_baseline_constant,
                                    .env = params->env,
                                    .horizon = params->H,
                                    .gamma = params->gamma,
                                    .memory = params->baseline_memory,
                                    .constant = choice.number,
                                    .critic = params->critic};
    if (choice.word == PLG_BASELINE_MEAN)
        baseline.type = &plg_baseline_mean;
    if (choice.word == PLG_BASELINE_LINEAR)
        baseline.type = plg_baseline_linear(params->env);
    if (choice.word == PLG_BASELINE_VALUE)
        baseline.type = plg_baseline_value(params->env);
    if (choice.word == PLG_BASELINE_RUNNING)
        baseline.type = &plg_baseline_running;
    if (choice.word == PLG_BASELINE_EXACT) {
        baseline.type = &plg_baseline_exact;
        baseline.data = pg->exact;
    }
    return baseline;
}

static void register_state(struct plg_pg *pg)
{
    const struct plg_pg_params *params = &pg->params;
    struct plg_state *state = &pg->solver.state;
    struct plg_arena *arena = &pg->solver.arena;
    const size_t dim = pg->solver.dim;
    pg->solver.theta = plg_state_doubles(state, arena, "theta", dim);
    pg->theta_before = plg_state_doubles(state, arena, "theta_before", dim);
    pg->theta_out = plg_state_doubles(state, arena, "theta_out", dim);
    pg->u = plg_state_doubles(state, arena, "u", dim);
    pg->w = plg_state_doubles(state, arena, "w", dim);
    PLG_STATE_ADD(state, "window", pg->window);
    PLG_STATE_ADD(state, "mean_length", pg->mean_length);
    pg->stepper = (struct plg_stepper){params->optimizer, dim, params->beta1, params->beta2, NULL};
    plg_stepper_start(&pg->stepper, "policy", state, arena);
    pg->baseline = plg_pg_baseline(pg, params->baseline);
    plg_baseline_start(&pg->baseline, state, arena);
}

static enum plg_status set_start(struct plg_pg *pg, struct plg_error *error)
{
    const struct plg_list *start = &pg->params.theta;
    const size_t dim = pg->solver.dim;
    double *theta = pg->solver.theta;
    struct plg_stream stream = plg_stream_open(plg_pg_key(pg, PLG_FOR_START), 0);
    if (start->word != PLG_NO_WORD)
        pg->policy.kernels->initialise(&pg->policy,
                                       start->word == PLG_START_RANDOM ? &stream : NULL, theta);
    else if (start->count == dim)
        plg_copy(dim, start->numbers, theta);
    else
        return PLG_FAIL(error, PLG_INVALID,
                        "theta lists %zu numbers, but this policy has %zu parameters", start->count,
                        dim);
    if (pg->policy.kernels->project)
        pg->policy.kernels->project(&pg->policy, theta, pg->scratch);
    plg_copy(dim, theta, pg->theta_before);
    plg_copy(dim, theta, pg->theta_out);
    plg_pg_record_place(&pg->solver);
    return PLG_OK;
}

static void label_biases(const struct plg_pg *pg, struct plg_text *out)
{
    const struct plg_pg_params *params = &pg->params;
    const bool to_go = pg->estimator.credit == PLG_CREDIT_TO_GO;
    const char *const biases[] = {
        to_go && params->gae_lambda < 1 ? "gae_lambda below 1" : NULL,
        to_go && !params->gamma_t && params->gamma < 1 ? "gamma_t=off" : NULL,
        params->normalize ? "normalize=on" : NULL,
        params->N.unit[0] ? "N in steps (slightly)" : NULL,
        params->baseline.word == PLG_BASELINE_RUNNING ? "baseline=running" : NULL,
        plg_pg_has(params, PLG_HAS_SMALL_BATCHES) && isfinite(pg->estimator.weight_cap)
            ? "weight_cap"
            : NULL};
    size_t named = 0;
    for (size_t i = 0; i < PLG_COUNT_OF(biases); i++)
        if (biases[i])
            plg_text_add(out, "%s%s", named++ ? ", " : "The gradient estimate is biased by ",
                         biases[i]);
    if (named)
        plg_text_add(out, ".\n");
    if (params->baseline.word == PLG_BASELINE_MEAN && params->N.count == 1)
        plg_text_add(out, "With N=1 a batch has no other trajectory, so the mean baseline comes "
                          "from earlier batches.\n");
}

static void describe(struct plg_pg *pg)
{
    static const char *const meanings[] = {"multiplies w", "Adagrad's rate", "Adam's rate",
                                           "mean KL of a step"};
    struct plg_solver *solver = &pg->solver;
    solver->params = &pg->params;
    solver->score = PLG_PG_SCORE;
    solver->cost = PLG_PG_TRAJECTORIES;
    solver->score_pending = true;
    solver->panes = "return grad_norm w_error";
    solver->eta_meaning = meanings[pg->params.optimizer];
    if (!plg_pg_is_exact(&pg->params))
        label_biases(pg, &solver->caveats);
}

static enum plg_status start(struct plg_solver *solver, const struct plg_config *config,
                             struct plg_error *error)
{
    struct plg_pg *pg = (struct plg_pg *)solver;
    struct plg_pg_params *params = &pg->params;
    params->method = solver->algorithm->method;
    params->env = solver->task->model;
    PLG_TRY(plg_settings_read(plg_pg_settings, config, &solver->arena, params, error));
    const bool whole_return = params->estimator == PLG_ESTIMATOR_REINFORCE;
    pg->estimator =
        (struct plg_estimator){.credit = whole_return ? PLG_CREDIT_WHOLE_RETURN : PLG_CREDIT_TO_GO,
                               .gamma = params->gamma,
                               .lambda = params->gae_lambda,
                               .gamma_t = params->gamma_t || whole_return,
                               .entropy = params->entropy,
                               .weight_cap = plg_limit_of(params->weight_cap),
                               .baseline = &pg->baseline};
    describe(pg);
    PLG_TRY(start_policy(pg, error));
    memcpy(pg->stages, params->method->stages, sizeof pg->stages);
    PLG_TRY(plg_pg_start_model(pg, error));
    register_state(pg);
    for (size_t stage = 0; stage < PLG_STAGE_COUNT; stage++) {
        PLG_TRY(plg_arena_check(&solver->arena, "these settings", error));
        if (pg->stages[stage]->start)
            PLG_TRY(pg->stages[stage]->start(pg, error));
    }
    PLG_TRY(plg_arena_check(&solver->arena, "these settings", error));
    return set_start(pg, error);
}

const struct plg_family plg_pg_family = {
    .name = "policy gradient",
    .tasks = plg_env_tasks,
    .algorithms = plg_pg_algorithms,
    .settings = plg_pg_settings,
    .metrics = plg_pg_metrics,
    .quantities = plg_pg_quantities,
    .defaults = plg_pg_defaults,
    .solver_size = sizeof(struct plg_pg),
    .start = start,
    .iterate = plg_pg_iterate,
    .explain = plg_pg_explain,
};
