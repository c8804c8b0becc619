/* One episode, rolled out alone, with all that it takes to draw it. */
#ifndef PLG_ROLLOUT_RECORDING_H
#define PLG_ROLLOUT_RECORDING_H

#include "rollout/block.h"

struct plg_recording {
    size_t steps;
    /* Each has one vector after another. The last state and observation have no action. */
    float *states, *observations, *actions;
    double *returns;      /* the rewards so far, before each observation */
    struct plg_film film; /* where the task has no drawing */
};

struct plg_recording_request {
    const struct plg_frozen *policy;
    struct plg_key key;
    size_t number, horizon; /* the first is that of the trajectory under the key, from 0 */
    size_t frames;          /* the most that a film may have; 0 for no film */
    const float *actions;   /* to take in place of the policy's, one after another; may be NULL */
};

enum plg_status plg_recording_make(const struct plg_recording_request *request,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   struct plg_recording *recording, struct plg_error *error);

/* Copies a vector out of rows that are `stride` apart. */
static inline void plg_gather(float *to, const float *rows, size_t stride, size_t count)
{
    for (size_t k = 0; k < count; k++)
        to[k] = rows[k * stride];
}

#endif
