/* The window of reuse-npg: the latest trajectories, kept whole so that later policies can learn
 * from them.
 *
 * They lie end to end, the oldest first. Each takes a place for each of its steps, and then a
 * closing place for the observation that followed the last one. Observations are kept as the task
 * gave them, so they stay right when the policy's scaling of them moves. */
#ifndef PLG_ROLLOUT_RECENT_H
#define PLG_ROLLOUT_RECENT_H

#include "rollout/visits.h"
#include "solve/state.h"

struct plg_recent {
    const struct plg_env *env;
    size_t most_trajectories, most_steps;

    /* Lasting state, as one array, so that a window of another size starts afresh as a whole: */
    uint32_t *places;           /* how many are in use */
    struct plg_samples samples; /* its count follows `places` after plg_recent_add() */
    float *reward;              /* at a closing place, 1 if the trajectory was cut off, or else 0 */
    float *log_mu; /* log π(a|s) of the policy that acted; infinite at a closing place */

    /* After plg_recent_add(): */
    size_t trajectories, steps;
    size_t *first; /* trajectory j has the places from first[j] up to first[j + 1] */
};

/* `most_steps` is at least H. Usable only if the arena has not failed. */
struct plg_recent plg_recent_start(const struct plg_env *env, size_t most_trajectories,
                                   size_t most_steps, struct plg_state *state,
                                   struct plg_arena *arena);

/* Adds a block's trajectories, given log π of its samples, and drops the oldest to make room. */
void plg_recent_add(struct plg_recent *recent, const struct plg_block *block,
                    const float *log_probability);

/* The closing place of trajectory j. */
static inline size_t plg_recent_end(const struct plg_recent *recent, size_t j)
{
    return recent->first[j + 1] - 1;
}

/* What the current policy and critic make of each place. */
struct plg_recent_terms {
    float *reward; /* with the entropy bonus */
    float *trace;  /* c = min(1, ρ); 0 at a closing place */
    float *value;  /* V */
    double gamma;
    bool bootstrap; /* V counts after a trajectory that was cut off */
};

/* A_t = δ_t + γλ c_{t+1} A_{t+1}, where δ_t = r_t + γV_{t+1} - V_t. It is 0 at a closing place. */
void plg_recent_advantages(const struct plg_recent *recent, const struct plg_recent_terms *terms,
                           double lambda, float *advantage);

/* Replaces the visits by steps that are spread evenly over the window, each as likely as its
 * `mass`. They are left to be closed. */
void plg_recent_visits(const struct plg_recent *recent, const float *mass,
                       struct plg_stream *stream, struct plg_visits *visits);

#endif
