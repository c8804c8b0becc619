#include "pg/setup.h"

#include <math.h>
#include <stdio.h>

#include "pg/pg.h"
#include "rollout/formula.h"

enum { MOST_PARAMETERS = 1 << 25 };

const struct plg_setup *plg_setup_of(const struct plg_solver *solver)
{
    return solver->algorithm->family == &plg_pg_family ? solver->params : NULL;
}

enum plg_status plg_require_model(const struct plg_setup *setup, const char *what,
                                  struct plg_error *error)
{
    if (setup && setup->has_model)
        return PLG_OK;
    if (setup && setup->env->lqr)
        return PLG_FAIL(error, PLG_INVALID, "on lqr, %s needs policy=linear", what);
    return PLG_FAIL(error, PLG_INVALID,
                    "%s needs a task with a model, such as garnet, grid, lqr or an .mdp file",
                    what);
}

struct plg_estimator plg_unbiased_estimator(const struct plg_setup *setup,
                                            const struct plg_baseline *baseline)
{
    return (struct plg_estimator){.credit = PLG_CREDIT_TO_GO,
                                  .gamma = setup->objective.gamma,
                                  .lambda = 1,
                                  .gamma_t = true,
                                  .entropy = setup->objective.entropy,
                                  .weight_cap = INFINITY,
                                  .baseline = baseline};
}

size_t plg_estimator_biases(const struct plg_estimator *estimator,
                            const char *causes[PLG_MAX_BIASES])
{
    size_t count = 0;
    if (estimator->baseline_choice.word == PLG_BASELINE_WINDOW)
        causes[count++] = "old trajectories";
    if (estimator->baseline_choice.word == PLG_BASELINE_TD)
        causes[count++] = "learning at each step";
    else if (estimator->lambda < 1)
        causes[count++] = "gae_lambda below 1";
    if (!estimator->gamma_t && estimator->gamma < 1)
        causes[count++] = "gamma_t=off";
    if (estimator->bootstrap)
        causes[count++] = "bootstrap=on";
    if (estimator->normalize)
        causes[count++] = "normalize=on";
    if (estimator->baseline_choice.word == PLG_BASELINE_RUNNING)
        causes[count++] = "baseline=running";
    return count;
}

static struct plg_estimator chosen_estimator(const struct plg_setup *setup)
{
    const struct plg_pg_params *params = &setup->params;
    struct plg_estimator estimator = plg_unbiased_estimator(setup, NULL);
    estimator.baseline_choice = params->baseline;
    estimator.normalize = params->normalize;
    estimator.bootstrap = params->bootstrap && plg_fits_values(params);
    estimator.weight_cap = plg_limit_of(params->weight_cap);
    if (params->estimator == PLG_ESTIMATOR_REINFORCE) {
        estimator.credit = PLG_CREDIT_WHOLE_RETURN;
    } else if (params->estimator == PLG_ESTIMATOR_DEFINED) {
        estimator.credit = PLG_CREDIT_FORMULA;
        estimator.normalize = false;
        estimator.definition = params->estimator_definition;
        snprintf(estimator.name, sizeof estimator.name, "%s", params->estimator_name);
    } else {
        estimator.lambda = params->gae_lambda;
        estimator.gamma_t = params->gamma_t || params->gamma == 1;
    }
    return estimator;
}

struct plg_scaling plg_scaling_of(const struct plg_setup *setup)
{
    const struct plg_env *env = setup->env;
    const struct plg_learned_scaling *learned = setup->learned_scaling;
    if (learned)
        return (struct plg_scaling){learned->centre, learned->scale, env->action_ranges};
    if (setup->params.scale_obs)
        return (struct plg_scaling){env->observation_centre, env->observation_scale,
                                    env->action_ranges};
    return (struct plg_scaling){.actions = env->action_ranges};
}

enum plg_status plg_setup_complete(struct plg_setup *setup, struct plg_arena *arena,
                                   struct plg_error *error)
{
    const struct plg_pg_params *params = &setup->params;
    setup->env = params->env;
    if (params->scale_obs && params->learn_scale && plg_can_scale(params))
        setup->learned_scaling = plg_learned_scaling_alloc(setup->env, arena);
    PLG_TRY(plg_arena_check(arena, "the policy", error));
    const struct plg_scaling scaling = plg_scaling_of(setup);
    const struct plg_policy_spec spec = {.hidden = params->hidden.numbers,
                                         .hidden_count = params->hidden.count,
                                         .sigma = params->sigma,
                                         .learn_sigma = params->learn_sigma,
                                         .activation = params->activation,
                                         .observation_centre = scaling.observation_centre,
                                         .observation_scale = scaling.observation_scale,
                                         .hidden_gain = params->hidden_gain,
                                         .output_gain = params->output_gain};
    PLG_TRY(plg_policy_make(params->policy, setup->env, &spec, arena, &setup->policy, error));
    setup->dim = setup->policy.dim;
    if (setup->dim > MOST_PARAMETERS)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "this policy would have %zu parameters; the limit is %d", setup->dim,
                        MOST_PARAMETERS);
    setup->has_model = plg_has_model(&setup->policy);
    setup->objective = (struct plg_objective){params->gamma, params->entropy, params->barrier};
    setup->estimator = chosen_estimator(setup);
    return setup->estimator.definition ? plg_estimator_compile(&setup->estimator, arena, error)
                                       : PLG_OK;
}
