/* A block: a fixed range of trajectories, rolled out together in vector lanes.
 *
 * Its samples lie in order of time, with no gaps: all that were alive at t = 0, then at t = 1, and
 * so on. So every later pass runs on full vectors, however few or uneven the trajectories are. */
#ifndef PLG_ROLLOUT_BLOCK_H
#define PLG_ROLLOUT_BLOCK_H

#include "policy/policy.h"
#include "rollout/passes.h"

struct plg_block;

/* Changes the policy between the steps of a block's one trajectory. Embed it in a struct of your
 * own. */
struct plg_learner {
    /* Is called after each step, which is then sample number `time` of the block's lanes. */
    enum plg_status (*learn)(struct plg_learner *learner, const struct plg_block *block,
                             struct plg_error *error);
    /* For each step, as they were when it was taken: */
    float *log_probability, *value, *td_error;
};

struct plg_block {
    const struct plg_policy *policy;
    size_t horizon, most_trajectories;
    void *scratch; /* the policy's */
    const struct plg_block_passes *passes;

    struct plg_key key;    /* that drew it */
    uint32_t first_number; /* of its trajectories under that key */
    size_t trajectories, times;
    struct plg_samples samples;
    size_t *first;        /* time t has the samples from first[t] up to first[t + 1] */
    float *reward, *time; /* for each sample */
    uint32_t *trajectory; /* for each sample; from 0 in each block */
    uint32_t *next;       /* the same trajectory's next sample, or `nowhere` */
    uint32_t nowhere;     /* an index past every sample, where per-sample arrays hold 0 */
    double *returns;      /* undiscounted, for each trajectory */
    uint32_t *last;       /* each trajectory's last sample */
    /* The observation after each trajectory's last step. Their actions mean nothing. */
    struct plg_samples ends;
    bool *cut_off; /* for each trajectory: a time limit stopped it, and it had not terminated */

    struct plg_lane_rows *rows; /* the episodes in flight */
    float *states; /* if set, is given the first lane's state at each time, the end included */
    const float *script; /* if set, the first lane takes these actions, and not the policy's */
    struct plg_learner *learner; /* usually NULL */
};

/* Which trajectories to draw. Trajectory number `first + i` depends on the key and on that number
 * alone, whatever block it falls in. */
struct plg_draw {
    const struct plg_frozen *policy;
    struct plg_key key;
    size_t first, count;
    const uint32_t *limits; /* the most steps for each of the `count`, from 1 to H; NULL means H */
};

/* The most trajectories in a block. It depends on the settings alone, never on the threads. */
size_t plg_block_size(const struct plg_policy *policy, size_t horizon);

/* NULL only if the arena has failed. */
struct plg_block *plg_block_alloc(const struct plg_policy *policy, size_t horizon,
                                  size_t most_trajectories, struct plg_arena *arena);
/* How far apart to put several per-sample arrays. */
static inline size_t plg_block_array_size(const struct plg_block *block)
{
    return block->samples.stride + PLG_MAX_LANES;
}
/* One more array with a float for each sample, and 0 at `nowhere`. */
float *plg_block_array(const struct plg_block *block, struct plg_arena *arena);

typedef enum plg_status plg_block_roller(struct plg_block *block, const struct plg_draw *draw,
                                         const struct plg_work *work, struct plg_error *error);
PLG_ISA_DECLARE(plg_block_roller, plg_block_roll);

/* The episodes in flight, as rows of one matrix, so that a lane moves as one column. */
struct plg_lane_rows {
    size_t stride, moving; /* the first `moving` rows last from step to step */
    union plg_noise *matrix, *policy_noise, *env_noise;
    uint32_t *number; /* of each lane's trajectory */
    float *action;
    double *returns; /* so far, for each lane */
    struct plg_lanes lanes;
    plg_block_roller *roll;
};

static inline enum plg_status plg_block_roll(struct plg_block *block, const struct plg_draw *draw,
                                             const struct plg_work *work, struct plg_error *error)
{
    return block->rows->roll(block, draw, work, error);
}

struct plg_samples plg_samples_alloc(const struct plg_env *env, size_t capacity,
                                     struct plg_arena *arena);

#endif
