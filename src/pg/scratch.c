#include "pg/scratch.h"

#include "exact/baseline.h"
#include "policy/finite.h"

struct plg_scratch *plg_scratch_alloc(const struct plg_setup *setup, struct plg_arena *arena)
{
    const struct plg_policy *policy = &setup->policy;
    const struct plg_scratch made = {.setup = setup,
                                     .policy = policy->kernels->alloc_scratch(policy, arena),
                                     .other = plg_frozen_alloc(policy, arena),
                                     .exact =
                                         setup->has_model ? plg_exact_for(setup, arena) : NULL};
    plg_add_memory(policy, setup->params.kept_steps, made.policy, arena);
    struct plg_scratch *scratch = PLG_NEW(arena, struct plg_scratch, 1);
    if (scratch)
        *scratch = made;
    return scratch;
}

struct plg_frozen plg_policy_at(struct plg_scratch *scratch, const double *theta,
                                struct plg_arena *arena)
{
    struct plg_frozen frozen = plg_frozen_alloc(&scratch->setup->policy, arena);
    if (arena->failed)
        return frozen;
    if (plg_finite_of(frozen.policy))
        plg_table_at(&frozen, theta);
    else
        plg_freeze(scratch, &frozen, theta, &(struct plg_work){0});
    return frozen;
}

struct plg_baseline plg_baseline_for(const struct plg_scratch *scratch, struct plg_mixed choice)
{
    const struct plg_pg_params *params = &scratch->setup->params;
    const struct plg_learned_scaling *learned = scratch->setup->learned_scaling;
    struct plg_baseline baseline = {
        .type = &plg_baseline_constant,
        .env = params->env,
        .horizon = params->H,
        .gamma = params->gamma,
        .centre = learned ? learned->next_centre : params->env->observation_centre,
        .scale = learned ? learned->next_scale : params->env->observation_scale,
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
        baseline.data = scratch->exact;
    }
    return baseline;
}
