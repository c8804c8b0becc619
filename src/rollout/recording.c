#include "rollout/recording.h"

static void transcribe(const struct plg_block *block, struct plg_recording *recording)
{
    const struct plg_env *env = block->policy->env;
    const struct plg_samples *samples = &block->samples;
    const size_t size = env->observation_size;
    recording->steps = samples->count;
    for (size_t t = 0; t < samples->count; t++) {
        plg_gather(recording->observations + t * size, samples->observation + t, samples->stride,
                   size);
        plg_gather(recording->actions + t * env->action_size, samples->action + t, samples->stride,
                   env->action_size);
        recording->returns[t + 1] = recording->returns[t] + block->reward[t];
    }
    plg_gather(recording->observations + samples->count * size, block->rows->lanes.observation,
               block->rows->lanes.stride, size);
}

enum plg_status plg_recording_make(const struct plg_recording_request *request,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   struct plg_recording *recording, struct plg_error *error)
{
    const struct plg_env *env = request->policy->policy->env;
    const size_t horizon = request->horizon;
    struct plg_block *block = plg_block_alloc(request->policy->policy, horizon, 1, arena);
    *recording = (struct plg_recording){
        .states = PLG_NEW(arena, float, (horizon + 1) * env->state_size),
        .observations = PLG_NEW(arena, float, (horizon + 1) * env->observation_size),
        .actions = PLG_NEW(arena, float, horizon * env->action_size),
        .returns = PLG_NEW(arena, double, horizon + 1)};
    PLG_TRY(plg_arena_check(arena, "an episode", error));
    const struct plg_draw draw = {
        .policy = request->policy, .key = request->key, .first = request->number, .count = 1};
    block->states = recording->states;
    block->script = request->actions;
    PLG_TRY(plg_block_roll(block, &draw, work, error));
    transcribe(block, recording);
    if (env->draw || !env->film || request->frames == 0)
        return PLG_OK;
    const struct plg_lane_rows *rows = block->rows;
    const struct plg_lanes at_reset = {
        .count = 1, .stride = rows->stride, .noise = rows->matrix + rows->moving * rows->stride};
    return env->film(env, &at_reset, recording->actions, recording->steps, request->frames, work,
                     arena, &recording->film, error);
}
