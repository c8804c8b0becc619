/* An environment steps many episodes at once, one in each lane. */
#ifndef PLG_ENV_ENV_H
#define PLG_ENV_ENV_H

#include "base/isa.h"
#include "base/noise.h"
#include "env/drawing.h"
#include "solve/task.h"

/* What `ended` holds after a step. Reaching the horizon H is the rollout's business. */
enum plg_ending { PLG_RUNNING, PLG_TERMINATED, PLG_TRUNCATED };

/* Each array has a row for each component, `stride` apart: state[k * stride + lane]. All lanes are
 * at the same time step. Rows are padded, so that a kernel may round `count` up to whole vectors;
 * lanes past `count` hold stale values. Between steps the rollout moves a lane's state and
 * observation to close the gaps that ended episodes leave. */
struct plg_lanes {
    size_t count, stride;
    uint32_t time;
    float *state;
    float *observation;           /* written by reset and step */
    const float *action;          /* as sampled, never clipped; a discrete action is its index */
    const union plg_noise *noise; /* reset_noise rows in reset, step_noise rows in step */
    float *reward;
    int32_t *ended;                /* enum plg_ending */
    struct plg_episodes *episodes; /* see `acquire` */
};

/* How an action that the policy draws becomes one in the task's own units. */
struct plg_action_range {
    double centre, half_width; /* 0 and 1 where the action is not scaled */
    double low, high;          /* may be infinite */
};

static inline double plg_action_in_range(const struct plg_action_range *range, double drawn)
{
    const double action = range->centre + range->half_width * drawn;
    return action < range->low ? range->low : action > range->high ? range->high : action;
}

/* How a task's numbers are shown to people. Each field may be NULL. */
struct plg_env_legend {
    const char *const *observations; /* a name for each component */
    const char *const *states;       /* likewise, if the state is to be shown in their place */
    const char *const *actions;      /* a name for each choice, or else for each component */
    float action_limit; /* a built-in task clips its action to ± this; 0 if it does not */
};

struct plg_env {
    size_t state_size;
    size_t observation_size;
    size_t states;      /* if not 0, the one observation is the index of a state, below this */
    size_t actions;     /* if not 0, the one action is an index, below this */
    size_t action_size; /* 1 for discrete actions */
    /* (observation - centre) * scale is about ±1. Either may be NULL, for 0 and 1. */
    const float *observation_centre, *observation_scale;
    /* What `step` does with each continuous action first. NULL for discrete actions, and on the
     * built-in tasks, whose policies act in the task's own units. */
    const struct plg_action_range *action_ranges;
    /* Where the task's own observations or actions are not plain vectors or indices: JSON that says
     * what they are, for policy_template.py. Otherwise NULL. */
    const char *spaces;

    enum plg_noise_kind noise_kind;
    size_t reset_noise, step_noise;
    uint32_t first_step_slot; /* keys the first row of `step` noise; those before are not drawn */
    enum plg_status (*reset)(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error);
    enum plg_status (*step)(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error);
    plg_draw_function *draw; /* may be NULL */
    /* Plays an episode again, from the first lane's reset noise and these actions, for at most
     * `most` frames. May be NULL. */
    enum plg_status (*film)(const struct plg_env *env, const struct plg_lanes *lanes,
                            const float *actions, size_t steps, size_t most,
                            const struct plg_work *work, struct plg_arena *arena,
                            struct plg_film *film, struct plg_error *error);
    /* For episodes that live outside the lanes; otherwise NULL. A block acquires `count` of them
     * before its reset, has them to itself, and releases them after its last step or a failure. */
    enum plg_status (*acquire)(const struct plg_env *env, size_t count, const struct plg_work *work,
                               struct plg_episodes **episodes, struct plg_error *error);
    void (*release)(const struct plg_env *env, struct plg_episodes *episodes);
    bool slow; /* a step costs so much that a comparison draws no episodes just to judge by */

    struct plg_env_legend legend;

    /* The model, where one is known. */
    const struct plg_mdp *mdp;
    const struct plg_lqr *lqr;
    const void *data; /* the environment's own */
};

/* Every built-in task, ending with NULL. Their models are `struct plg_env`. */
const struct plg_task_type *const *plg_env_tasks(void);

#endif
