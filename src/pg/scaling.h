/* The units in which a policy sees and acts, and a scaling of the observations that follows what a
 * run has seen. */
#ifndef PLG_PG_SCALING_H
#define PLG_PG_SCALING_H

#include "rollout/visits.h"
#include "solve/state.h"

/* The network's input k is (observation[k] - observation_centre[k]) * observation_scale[k], and is
 * never clipped. Its action k reaches the task through plg_action_in_range(). A NULL member changes
 * nothing. */
struct plg_scaling {
    const float *observation_centre, *observation_scale;
    const struct plg_action_range *actions;
};

/* All of it is lasting state. Each array has an entry for each observation. */
struct plg_learned_scaling {
    size_t size;
    float *centre, *scale; /* in force for the policy: "obs_centre" and "obs_scale" */
    /* From all that has been seen, the last batch included. The baseline reads these, so that it
     * predicts under the scaling that it was last fitted under. */
    float *next_centre, *next_scale;
    struct plg_seen {
        double mean, variance, lowest, highest;
    } * seen;
    struct plg_seen_steps {
        double all, in_force; /* behind the next scaling, and behind the one in force */
    } steps;
};

/* It starts as the task's fixed scaling. NULL only if the arena has failed. */
struct plg_learned_scaling *plg_learned_scaling_alloc(const struct plg_env *env,
                                                      struct plg_arena *arena);
void plg_scaling_register(struct plg_learned_scaling *scaling, struct plg_state *state);

/* Takes in the visits that stand for a batch of so many steps. The policy does not change. */
void plg_scaling_learn(struct plg_learned_scaling *scaling, const struct plg_visits *visits,
                       double steps);

/* Changes θ so that its policy will be the same under the next scaling as under the one in force.
 * An observation whose scaling moves very far is left out: its old one was simply wrong. */
void plg_scaling_carry(const struct plg_learned_scaling *scaling, const struct plg_policy *policy,
                       double *theta);

/* Puts the next scaling in force. */
void plg_scaling_advance(struct plg_learned_scaling *scaling);

/* Copies only the scaling in force. */
void plg_scaling_copy(const struct plg_learned_scaling *from, struct plg_learned_scaling *to);

/* A file of parameters has the scaling in force after θ: the centres, the scales, and then the
 * steps that they were learned from. */
static inline size_t plg_scaling_packed_size(size_t observations)
{
    return 2 * observations + 1;
}
double plg_scaling_packed_at(const struct plg_learned_scaling *scaling, size_t index);
/* Puts it in force as if those steps had been seen, so that it goes on moving as slowly. Gives
 * false if a scale or the count is not positive. */
bool plg_scaling_unpack(struct plg_learned_scaling *scaling, const double *packed);

/* Whether something has been seen, while the scaling in force is still the task's. Takes NULL. */
static inline bool plg_scaling_is_overdue(const struct plg_learned_scaling *scaling)
{
    return scaling && scaling->steps.all > 0 && scaling->steps.in_force == 0;
}

#endif
