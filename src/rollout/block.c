#include "rollout/block.h"

#include "base/vector.h"

size_t plg_block_size(const struct plg_policy *policy, size_t horizon)
{
    /* Two vectors of lanes hide each other's latency. Short episodes need more, to repay a block's
     * fixed costs; very long ones get fewer, to bound its memory. */
    enum { USUAL = 2 * PLG_MAX_LANES, SAMPLES_WANTED = 4096, MOST = 1024, MOST_FLOATS = 1 << 25 };
    const size_t floats = horizon * (policy->env->observation_size + policy->env->action_size + 12);
    const size_t wanted = plg_max(USUAL, plg_min(SAMPLES_WANTED / horizon, MOST) / USUAL * USUAL);
    return plg_max(1, plg_min(wanted, MOST_FLOATS / floats));
}

struct plg_samples plg_samples_alloc(const struct plg_env *env, size_t capacity,
                                     struct plg_arena *arena)
{
    const size_t stride = plg_round_up(capacity, PLG_MAX_LANES) + PLG_MAX_LANES;
    return (struct plg_samples){.stride = stride,
                                .observation = PLG_NEW(arena, float, env->observation_size *stride),
                                .action = PLG_NEW(arena, float, env->action_size *stride)};
}

float *plg_block_array(const struct plg_block *block, struct plg_arena *arena)
{
    return PLG_NEW(arena, float, block->samples.stride + 1);
}

static struct plg_lane_rows *alloc_rows(const struct plg_policy *policy, size_t trajectories,
                                        struct plg_arena *arena)
{
    const struct plg_env *env = policy->env;
    const size_t stride = plg_round_up(trajectories, PLG_MAX_LANES);
    const size_t state_row = 1, observation_row = state_row + env->state_size;
    const size_t policy_noise_row = observation_row + env->observation_size;
    const size_t env_noise_row = policy_noise_row + PLG_NOISE_GROUP * policy->noise_size;
    const size_t moving = env_noise_row + PLG_NOISE_GROUP * env->step_noise;
    const size_t row_count = moving + plg_round_up(env->reset_noise, PLG_NOISE_GROUP);

    struct plg_lane_rows *rows = PLG_NEW(arena, struct plg_lane_rows, 1);
    union plg_noise *matrix = PLG_NEW(arena, union plg_noise, row_count * stride);
    float *action = PLG_NEW(arena, float, env->action_size *stride);
    if (arena->failed)
        return NULL;
    *rows = (struct plg_lane_rows){
        .stride = stride,
        .moving = moving,
        .matrix = matrix,
        .policy_noise = matrix + policy_noise_row * stride,
        .env_noise = matrix + env_noise_row * stride,
        .number = &matrix->bits,
        .action = action,
        .returns = PLG_NEW(arena, double, stride),
        .lanes = {.stride = stride,
                  .state = &matrix[state_row * stride].real,
                  .observation = &matrix[observation_row * stride].real,
                  .action = action,
                  .reward = PLG_NEW(arena, float, stride),
                  .ended = PLG_NEW(arena, int32_t, stride)},
        .roll = PLG_ISA_PICK(plg_block_roll),
    };
    return rows;
}

struct plg_block *plg_block_alloc(const struct plg_policy *policy, size_t horizon,
                                  size_t most_trajectories, struct plg_arena *arena)
{
    struct plg_block *block = PLG_NEW(arena, struct plg_block, 1);
    if (!block)
        return NULL;
    const struct plg_samples samples =
        plg_samples_alloc(policy->env, horizon * most_trajectories, arena);
    *block = (struct plg_block){
        .policy = policy,
        .horizon = horizon,
        .most_trajectories = most_trajectories,
        .scratch = policy->kernels->alloc_scratch(policy, arena),
        .passes = PLG_ISA_PICK(plg_block_passes),
        .samples = samples,
        .first = PLG_NEW(arena, size_t, horizon + 1),
        .reward = PLG_NEW(arena, float, samples.stride),
        .time = PLG_NEW(arena, float, samples.stride),
        .trajectory = PLG_NEW(arena, uint32_t, samples.stride),
        .next = PLG_NEW(arena, uint32_t, samples.stride),
        .nowhere = (uint32_t)samples.stride,
        .returns = PLG_NEW(arena, double, most_trajectories),
        .last = PLG_NEW(arena, uint32_t, most_trajectories),
        .ends = plg_samples_alloc(policy->env, most_trajectories, arena),
        .cut_off = PLG_NEW(arena, bool, most_trajectories),
        .rows = alloc_rows(policy, most_trajectories, arena),
    };
    return arena->failed ? NULL : block;
}
