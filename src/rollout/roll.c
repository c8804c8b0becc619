/* The rollout loop: act, step, record, and close the gaps that ended episodes leave. */
#include "base/lanes.h"
#include "base/vector.h"
#include "rollout/block.h"

enum { RESET_SLOT = 0, POLICY_SLOT = 1 << 16, ENV_SLOT = 2 << 16 };

/* Noise comes for four time steps at once. Returns the `size` rows for this one. */
static const union plg_noise *noise_now(const struct plg_lane_rows *rows, struct plg_key key,
                                        enum plg_noise_kind kind, uint32_t slot, size_t size,
                                        union plg_noise *noise)
{
    const uint32_t time = rows->lanes.time;
    for (uint32_t k = 0; time % PLG_NOISE_GROUP == 0 && k < size; k++)
        PLG_ISA_NAME(plg_noise_fill)
    (key, kind, time / PLG_NOISE_GROUP, slot + k, rows->number, rows->lanes.count,
     noise + k * rows->stride, size * rows->stride);
    return noise + time % PLG_NOISE_GROUP * size * rows->stride;
}

static enum plg_status reset(struct plg_block *block, const struct plg_draw *draw,
                             struct plg_error *error)
{
    const struct plg_env *env = block->policy->env;
    struct plg_lane_rows *rows = block->rows;
    union plg_noise *noise = rows->matrix + rows->moving * rows->stride;
    for (size_t lane = 0; lane < draw->count; lane++)
        rows->number[lane] = (uint32_t)(draw->first + lane);
    for (uint32_t k = 0; k < env->reset_noise; k += PLG_NOISE_GROUP)
        PLG_ISA_NAME(plg_noise_fill)
    (draw->key, env->noise_kind, k, RESET_SLOT, rows->number, draw->count, noise + k * rows->stride,
     rows->stride);
    plg_zero(plg_round_up(draw->count, LANES), rows->returns);
    rows->lanes.count = draw->count;
    rows->lanes.time = 0;
    rows->lanes.noise = noise;
    return env->reset(env, &rows->lanes, error);
}

LANES_INLINE void record_rows(const struct plg_lanes *lanes, const float *from, size_t row_count,
                              float *to, size_t to_stride)
{
    const size_t count = lanes->count, stride = lanes->stride;
    for (size_t i = 0; i < count; i += LANES)
        for (size_t k = 0; k < row_count; k++)
            vf_store(to + k * to_stride + i, vf_load(from + k * stride + i));
}

/* Records the step just taken, as if every episode went on. Returns whether any did not. */
static bool record_step(struct plg_block *block, const struct plg_draw *draw, size_t at)
{
    const struct plg_lanes *lanes = &block->rows->lanes;
    const size_t count = lanes->count;
    record_rows(lanes, lanes->action, block->policy->env->action_size, block->samples.action + at,
                block->samples.stride);
    vi ended = {0};
    for (size_t i = 0; i < count; i += LANES) {
        const vf reward = vf_load(lanes->reward + i);
        vf_add_to_doubles(block->rows->returns + i, reward);
        vf_store(block->reward + at + i, reward);
        vf_store(block->time + at + i, vf_all((float)lanes->time));
        vf_store(block->trajectory + at + i,
                 (vf)((vu)vf_load(block->rows->number + i) - (uint32_t)draw->first));
        vf_store(block->next + at + i, (vf)(vi_lane() + (int32_t)(at + count + i)));
        ended |= (vi)vf_first(vf_load(lanes->ended + i), count - i);
    }
    return vi_any(ended);
}

static void record_end(struct plg_block *block, size_t lane, uint32_t trajectory)
{
    const struct plg_lanes *lanes = &block->rows->lanes;
    for (size_t k = 0; k < block->policy->env->observation_size; k++)
        block->ends.observation[k * block->ends.stride + trajectory] =
            lanes->observation[k * lanes->stride + lane];
    block->returns[trajectory] = block->rows->returns[lane];
    block->cut_off[trajectory] = lanes->ended[lane] != PLG_TERMINATED;
}

/* Ends the episodes that are over, and moves the last live lanes into their places. */
static void retire(struct plg_block *block, const struct plg_draw *draw, size_t at)
{
    struct plg_lane_rows *rows = block->rows;
    const size_t count = rows->lanes.count;
    uint32_t *next = block->next + at;
    size_t live = count;
    for (size_t lane = 0; lane < count; lane++) {
        const uint32_t trajectory = block->trajectory[at + lane];
        const size_t limit = draw->limits ? draw->limits[trajectory] : block->horizon;
        if (rows->lanes.ended[lane] != PLG_RUNNING || rows->lanes.time + 1 >= limit) {
            next[lane] = block->nowhere;
            block->last[trajectory] = (uint32_t)(at + lane);
            record_end(block, lane, trajectory);
            live--;
        }
    }
    for (size_t lane = live, gap = 0; lane < count; lane++) {
        if (next[lane] == block->nowhere)
            continue;
        while (next[gap] != block->nowhere)
            gap++;
        for (size_t k = 0; k < rows->moving; k++)
            rows->matrix[k * rows->stride + gap] = rows->matrix[k * rows->stride + lane];
        rows->returns[gap] = rows->returns[lane];
        next[lane] = (uint32_t)(at + count + gap++);
    }
    rows->lanes.count = live;
}

static void finish(struct plg_block *block, size_t count)
{
    const struct plg_env *env = block->policy->env;
    struct plg_samples *samples = &block->samples;
    samples->count = count;
    /* Idle lanes may have overflowed, and 0 times NaN is not 0. */
    for (size_t k = 0; k < env->observation_size; k++)
        vf_store(samples->observation + k * samples->stride + count, vf_all(0));
    for (size_t k = 0; k < env->action_size; k++)
        vf_store(samples->action + k * samples->stride + count, vf_all(0));
}

static void record_state(const struct plg_block *block)
{
    const struct plg_lanes *lanes = &block->rows->lanes;
    const size_t size = block->policy->env->state_size;
    for (size_t k = 0; block->states && k < size; k++)
        block->states[lanes->time * size + k] = lanes->state[k * lanes->stride];
}

static void follow_script(const struct plg_block *block)
{
    const struct plg_lane_rows *rows = block->rows;
    const size_t size = block->policy->env->action_size;
    for (size_t k = 0; block->script && k < size; k++)
        rows->action[k * rows->stride] = block->script[rows->lanes.time * size + k];
}

static enum plg_status roll(struct plg_block *block, const struct plg_draw *draw,
                            const struct plg_work *work, struct plg_error *error)
{
    const struct plg_policy *policy = block->policy;
    const struct plg_env *env = policy->env;
    struct plg_lane_rows *rows = block->rows;
    struct plg_lanes *lanes = &rows->lanes;
    PLG_TRY(reset(block, draw, error));
    size_t at = 0;
    for (; lanes->count > 0; lanes->time++) {
        PLG_TRY(plg_work_check(work, error));
        const struct plg_samples now = {lanes->count, lanes->stride, lanes->observation,
                                        rows->action};
        const union plg_noise *policy_noise =
            noise_now(rows, draw->key, policy->noise_kind, POLICY_SLOT, policy->noise_size,
                      rows->policy_noise);
        lanes->noise = noise_now(rows, draw->key, env->noise_kind, ENV_SLOT + env->first_step_slot,
                                 env->step_noise, rows->env_noise);
        record_rows(lanes, now.observation, env->observation_size, block->samples.observation + at,
                    block->samples.stride);
        record_state(block);
        policy->kernels->act(draw->policy, &now, policy_noise, block->scratch);
        follow_script(block);
        PLG_TRY(env->step(env, lanes, error));
        const bool ended = record_step(block, draw, at);
        if (block->learner)
            PLG_TRY(block->learner->learn(block->learner, block, error));
        if (ended || draw->limits || lanes->time + 1 == block->horizon)
            retire(block, draw, at);
        at += now.count;
        block->first[lanes->time + 1] = at;
    }
    record_state(block);
    block->key = draw->key;
    block->first_number = (uint32_t)draw->first;
    block->trajectories = block->ends.count = draw->count;
    block->times = lanes->time;
    finish(block, at);
    return PLG_OK;
}

enum plg_status PLG_ISA_NAME(plg_block_roll)(struct plg_block *block, const struct plg_draw *draw,
                                             const struct plg_work *work, struct plg_error *error)
{
    const struct plg_env *env = block->policy->env;
    struct plg_lanes *lanes = &block->rows->lanes;
    if (env->acquire)
        PLG_TRY(env->acquire(env, draw->count, work, &lanes->episodes, error));
    const struct plg_policy_kernels *kernels = block->policy->kernels;
    if (kernels->list_acts && !block->learner)
        kernels->list_acts(draw->policy, block->scratch);
    const enum plg_status status = roll(block, draw, work, error);
    if (kernels->list_acts)
        kernels->list_acts(NULL, block->scratch);
    if (env->acquire)
        env->release(env, lanes->episodes);
    return status;
}
