/* Making a policy-gradient solver from its settings. */
#include "base/vector.h"
#include "env/mdp/mdp.h"
#include "pg/defaults.h"
#include "pg/formula/algorithm.h"

static enum plg_status choose_stages(struct plg_pg *pg, struct plg_error *error)
{
    struct plg_solver *solver = &pg->solver;
    const struct plg_pg_method *method = solver->algorithm->method;
    pg->setup.sampled = pg->setup.params.estimator != PLG_ESTIMATOR_EXACT;
    pg->setup.direction = method->direction;
    for (size_t i = 0; i < PLG_MAX_STAGES && method->stages[i]; i++) {
        const struct plg_stage *stage =
            pg->setup.sampled ? method->stages[i] : method->stages[i]->exact;
        if (!stage)
            return PLG_FAIL(error, PLG_INVALID, "%s has no exact form; try pmd or npg",
                            solver->algorithm->name);
        pg->stages[pg->stage_count++] = stage;
        plg_claim(&solver->settings, stage->settings);
        plg_claim(&solver->metrics, stage->metrics);
    }
    return PLG_OK;
}

static enum plg_status make_setup(struct plg_pg *pg, const struct plg_config *config,
                                  struct plg_error *error)
{
    struct plg_solver *solver = &pg->solver;
    struct plg_setup *setup = &pg->setup;
    struct plg_pg_params *params = &setup->params;
    setup->seed = (uint32_t)solver->common.seed;
    params->env = solver->task->model;
    PLG_TRY(plg_settings_read(plg_pg_settings, config, &solver->arena, params, error));
    if (params->estimator == PLG_ESTIMATOR_DEFINED) {
        const char *definition = plg_config_get(config, PLG_KEY_OF_DEFINITION);
        params->estimator_name =
            plg_arena_string(&solver->arena, plg_config_get(config, "estimator"));
        params->estimator_definition =
            plg_arena_string(&solver->arena, definition ? definition : "");
        PLG_TRY(plg_arena_check(&solver->arena, "the estimator", error));
    }
    PLG_TRY(choose_stages(pg, error));
    if (!params->env->mdp || !plg_claimed(&solver->settings, "barrier"))
        params->barrier = 0;
    const struct plg_pg_method *method = solver->algorithm->method;
    if (method->fix_params)
        method->fix_params(params);
    if (method->own_step) {
        params->optimizer = PLG_OPTIMIZER_PLAIN;
        params->schedule = PLG_SCHEDULE_CONSTANT;
    } else {
        plg_claim(&solver->settings, "optimizer schedule");
    }
    PLG_TRY(plg_setup_complete(setup, &solver->arena, error));
    if (!setup->sampled)
        return plg_require_model(setup, method->exact ? solver->algorithm->name : "estimator=exact",
                                 error);
    if (params->baseline.word == PLG_BASELINE_EXACT)
        return plg_require_model(setup, "baseline=exact", error);
    return PLG_OK;
}

/* What every algorithm keeps, so that it carries over from one to another. */
static void register_state(struct plg_pg *pg)
{
    struct plg_state *state = &pg->solver.state;
    struct plg_arena *arena = &pg->solver.arena;
    const size_t dim = pg->solver.dim = pg->setup.dim;
    pg->solver.theta = plg_state_doubles(state, arena, "theta", dim);
    pg->theta_before = plg_state_doubles(state, arena, "theta_before", dim);
    pg->theta_out = plg_state_doubles(state, arena, "theta_out", dim);
    pg->u = plg_state_doubles(state, arena, "u", dim);
    pg->w = plg_state_doubles(state, arena, "w", dim);
    PLG_STATE_ADD(state, "window", pg->window);
    PLG_STATE_ADD(state, "mean_length", pg->mean_length);
    if (pg->setup.learned_scaling)
        plg_scaling_register(pg->setup.learned_scaling, state);
    pg->baseline = plg_baseline_for(pg->scratch, pg->setup.params.baseline);
    pg->baseline.endless = pg->setup.estimator.bootstrap;
    plg_baseline_start(&pg->baseline, state, arena);
    pg->estimator = pg->setup.estimator;
    pg->estimator.baseline = &pg->baseline;
}

/* After θ, the list may go on with the scaling that θ was trained under. */
static enum plg_status take_listed_start(struct plg_pg *pg, const struct plg_list *start,
                                         struct plg_error *error)
{
    const size_t dim = pg->solver.dim;
    struct plg_learned_scaling *scaling = pg->setup.learned_scaling;
    const bool has_scaling =
        start->count == dim + plg_scaling_packed_size(pg->setup.env->observation_size);
    if (start->count != dim && !(has_scaling && scaling))
        return PLG_FAIL(error, PLG_INVALID,
                        "theta lists %zu numbers, but this policy has %zu parameters; %s",
                        start->count, dim,
                        has_scaling && !pg->setup.env->states
                            ? "if the rest are a learned scaling, add learn_scale=on"
                            : "match its hidden and learn_sigma, or type `unset theta`");
    if (has_scaling && !plg_scaling_unpack(scaling, start->numbers + dim))
        return PLG_FAIL(error, PLG_INVALID,
                        "theta lists %zu numbers for %zu parameters, and the rest are no scaling",
                        start->count, dim);
    if (scaling && !has_scaling)
        plg_text_add(&pg->solver.caveats,
                     "theta came without a scaling, so learning one will change the policy. "
                     "learn_scale=off keeps it.\n");
    plg_copy(dim, start->numbers, pg->solver.theta);
    return PLG_OK;
}

static enum plg_status set_start(struct plg_pg *pg, struct plg_error *error)
{
    const struct plg_list *start = &pg->setup.params.theta;
    const struct plg_policy *policy = &pg->setup.policy;
    const size_t dim = pg->solver.dim;
    double *theta = pg->solver.theta;
    struct plg_stream stream = plg_stream_open(plg_pg_key(pg, PLG_FOR_START), 0);
    if (start->word != PLG_NO_WORD)
        policy->kernels->initialise(policy, start->word == PLG_START_RANDOM ? &stream : NULL,
                                    theta);
    else
        PLG_TRY(take_listed_start(pg, start, error));
    plg_project(pg->scratch, theta);
    plg_copy(dim, theta, pg->theta_before);
    plg_copy(dim, theta, pg->theta_out);
    plg_pg_record_place(&pg->solver);
    return PLG_OK;
}

static const char *first_panes(const struct plg_setup *setup)
{
    /* These draw no episodes. On a task of the user's own, one w* may cost a hundred updates. */
    if (!setup->has_model &&
        (setup->env->slow || (setup->learned_scaling && setup->estimator.bootstrap)))
        return plg_fits_values(&setup->params) ? "return length entropy explained_variance"
                                               : "return length entropy kl";
    /* One episode's return and direction are nearly all noise. */
    if (setup->estimator.credit == PLG_CREDIT_WHOLE_RETURN && setup->params.N.count == 1)
        return "score policy grad_norm entropy";
    if (!setup->has_model)
        return "return grad_norm w_relative w_gain";
    const struct plg_mdp *mdp = setup->env->mdp;
    const bool plane = setup->dim == 2 && !(mdp && (mdp->aliased || mdp->states == 1));
    if (setup->sampled)
        return plane ? "gap contours w_relative w_gain"
               : mdp ? "return policy gap w_relative w_gain"
                     : "return gap w_relative w_gain";
    if (plane || !mdp)
        return setup->objective.entropy > 0 ? "reg_gap contours" : "gap contours";
    if (setup->objective.entropy > 0)
        return "reg_gap policy";
    /* Softmax PG closes the gap as 1/k, which is straight on log-log axes. */
    return setup->direction == PLG_DIRECTION_PLAIN ? "gap:logx policy" : "gap policy";
}

static enum plg_status start(struct plg_solver *solver, const struct plg_config *config,
                             struct plg_error *error)
{
    struct plg_pg *pg = (struct plg_pg *)solver;
    struct plg_arena *arena = &solver->arena;
    PLG_TRY(make_setup(pg, config, error));
    solver->params = &pg->setup;
    solver->score = PLG_PG_SCORE;
    solver->score_pending = true;
    solver->panes = first_panes(&pg->setup);
    pg->scratch = plg_scratch_alloc(&pg->setup, arena);
    PLG_TRY(plg_arena_check(arena, "these settings", error));
    register_state(pg);
    for (size_t i = 0; i < pg->stage_count; i++) {
        pg->own[i] = plg_arena_alloc(arena, 1, pg->stages[i]->size);
        PLG_TRY(plg_arena_check(arena, "these settings", error));
        if (pg->stages[i]->start)
            PLG_TRY(pg->stages[i]->start(pg, pg->own[i], error));
    }
    if (pg->setup.has_critic)
        PLG_STATE_ADD(&solver->state, "baseline_errors", pg->critic_sums);
    PLG_TRY(plg_arena_check(arena, "these settings", error));
    return set_start(pg, error);
}

const struct plg_family plg_pg_family = {
    .name = "policy gradients",
    .tasks = plg_env_tasks,
    .algorithms = plg_pg_algorithms,
    .settings = plg_pg_settings,
    .metrics = plg_pg_metrics,
    .quantities = plg_pg_quantities,
    .defaults = plg_pg_defaults,
    .read_algorithm = plg_pg_read_algorithm,
    .solver_size = sizeof(struct plg_pg),
    .start = start,
    .iterate = plg_pg_iterate,
    .explain = plg_pg_explain,
};
