/* Sampling a finite MDP. The state and the observation are both the state's index. */
#include <gsl/gsl_cdf.h>

#include "base/vector.h"
#include "env/mdp/mdp.h"

enum { CACHED_TRANSITIONS = 10000 };
/* A whole sum falls on either side of 1, so a test against 1 itself would often be mispredicted. */
static const double ROUNDS_TO_ONE = 1 + 0x1p-33;

/* All that a step needs of one transition, together in memory. */
struct sampled_outcome {
    float state, reward;
    int32_t ended;
};

struct sampler {
    struct plg_env env;
    uint32_t *start_thresholds, *thresholds;
    struct sampled_outcome *outcomes;
};

void plg_thresholds_fill(size_t count, const double *probability, uint32_t *thresholds)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += probability[i];
        thresholds[i] = (uint32_t)((sum < ROUNDS_TO_ONE ? sum : 1) * 0x1p31 + 0.5);
    }
}

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    (void)error;
    const struct sampler *sampler = env->data;
    for (size_t i = 0; i < lanes->count; i++)
        lanes->state[i] = lanes->observation[i] = (float)plg_thresholds_draw(
            env->states, sampler->start_thresholds, env->reset_noise ? lanes->noise[i].bits : 0);
    return PLG_OK;
}

static size_t pair_in(const struct plg_mdp *mdp, const struct plg_lanes *lanes, size_t i)
{
    return (uint32_t)lanes->state[i] * mdp->actions + (uint32_t)lanes->action[i];
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    (void)error;
    const struct sampler *sampler = env->data;
    const struct plg_mdp *mdp = env->mdp;
    /* On a large model each lane would wait for memory in turn. */
    for (size_t i = 0; mdp->transitions > CACHED_TRANSITIONS && i < lanes->count; i++) {
        const size_t k = mdp->first[pair_in(mdp, lanes, i)];
        __builtin_prefetch(sampler->thresholds + k);
        __builtin_prefetch(sampler->outcomes + k);
    }
    for (size_t i = 0; i < lanes->count; i++) {
        const size_t pair = pair_in(mdp, lanes, i);
        size_t k = mdp->first[pair];
        const size_t count = mdp->first[pair + 1] - k;
        if (count > 1)
            k += plg_thresholds_draw(count, sampler->thresholds + k, lanes->noise[i].bits);
        /* Only an episode that starts in a terminal state finds no transition. */
        const struct sampled_outcome outcome =
            count ? sampler->outcomes[k]
                  : (struct sampled_outcome){lanes->state[i], 0, PLG_TERMINATED};
        lanes->state[i] = lanes->observation[i] = outcome.state;
        lanes->reward[i] = outcome.reward;
        lanes->ended[i] = outcome.ended;
    }
    for (size_t i = 0; mdp->reward_noise > 0 && i < lanes->count; i++) {
        const union plg_noise *last_row = lanes->noise + (env->step_noise - 1) * lanes->stride;
        const double uniform = (last_row[i].bits + 0.5) * 0x1p-32;
        lanes->reward[i] += (float)(mdp->reward_noise * gsl_cdf_ugaussian_Pinv(uniform));
    }
    return PLG_OK;
}

enum plg_status plg_mdp_make_env(struct plg_task *task, const struct plg_mdp *mdp,
                                 struct plg_error *error)
{
    struct sampler *sampler = PLG_NEW(&task->arena, struct sampler, 1);
    uint32_t *start_thresholds = PLG_NEW(&task->arena, uint32_t, mdp->states);
    uint32_t *thresholds = PLG_NEW(&task->arena, uint32_t, mdp->transitions);
    struct sampled_outcome *outcomes =
        PLG_NEW(&task->arena, struct sampled_outcome, mdp->transitions);
    PLG_TRY(plg_arena_check(&task->arena, "the model", error));

    plg_thresholds_fill(mdp->states, mdp->start, start_thresholds);
    bool random_moves = false;
    for (size_t pair = 0; pair < mdp->pairs; pair++) {
        const size_t first = mdp->first[pair], count = mdp->first[pair + 1] - first;
        random_moves |= count > 1;
        plg_thresholds_fill(count, mdp->probability + first, thresholds + first);
        for (size_t k = first; k < first + count; k++) {
            const size_t next = mdp->next[k];
            const size_t shown = next < mdp->states ? next : pair / mdp->actions;
            outcomes[k] =
                (struct sampled_outcome){(float)shown, (float)mdp->reward[k],
                                         mdp->terminal[next] ? PLG_TERMINATED : PLG_RUNNING};
        }
    }
    const struct plg_env env = {.state_size = 1,
                                .observation_size = 1,
                                .states = mdp->states,
                                .actions = mdp->actions,
                                .action_size = 1,
                                .noise_kind = PLG_NOISE_BITS,
                                .reset_noise = mdp->states > 1,
                                .step_noise = (size_t)random_moves + (mdp->reward_noise > 0),
                                .first_step_slot = !random_moves,
                                .reset = reset,
                                .step = step,
                                .draw = mdp->grid.rows ? plg_draw_grid : plg_draw_states,
                                .legend.actions = mdp->action_names,
                                .mdp = mdp,
                                .data = sampler};
    *sampler = (struct sampler){env, start_thresholds, thresholds, outcomes};
    task->model = &sampler->env;
    return PLG_OK;
}
