/* One trajectory of an update's batch, step by step, and how far each trajectory pulled u.
 *
 * Batches are not kept, so the update is made again in front of a witness. What the witness sees
 * is what training had: the same policy, the same baseline and the same blocks. */
#ifndef PLG_PROBE_EPISODE_H
#define PLG_PROBE_EPISODE_H

#include <pthread.h>

#include "pg/update.h"
#include "rollout/recording.h"

enum { PLG_MOST_PULLS = 200, PLG_SHORT_GRADIENT = 6 };

/* What one trajectory adds to u, times the size of its batch: g, or g - g_w in a recursion. */
struct plg_pull {
    size_t number, steps; /* the first counts from 1, through all of the update's batches */
    double total_return;  /* undiscounted */
    double length;
    double share; /* of u that it supplied, measured along u; NaN if u is not made of it */
};

struct plg_episode_step {
    float log_probability, reward, to_go, baseline, advantage, weight;
    float importance, old_weight; /* w_{0:t} and the weight in g_w; NaN unless it was reweighed */
};

struct plg_episode_report {
    size_t number; /* of the trajectory; the caller sets it, and zeroes the rest */
    uint32_t update;
    size_t trajectories, batches;   /* that the update drew */
    size_t window;                  /* as in struct plg_witness */
    const struct plg_env *env;      /* holds as long as the run does */
    struct plg_estimator estimator; /* without its baseline and its compiled formula */
    bool approximate;               /* the update gave other bits when it was made again */
    bool reweighed;                 /* it also entered a g_w */
    double correction;              /* the factor on g_w in u; 0 unless u is a recursion */

    struct plg_pull pull;
    size_t dim;
    double g_norm, g[PLG_SHORT_GRADIENT]; /* the latter is filled in only if `dim` is that small */
    struct plg_episode_step *steps;
    float *observations, *actions;  /* one vector after another */
    struct plg_recording recording; /* if it was asked for, or the task shows its states */

    size_t pull_count;
    struct plg_pull pulls[PLG_MOST_PULLS]; /* the longest first */
};

enum plg_episode_part {
    PLG_EPISODE_PULLS = 1 << 0, /* of every trajectory, and not only the chosen one */
    PLG_EPISODE_STILL = 1 << 1, /* the recording, with one frame of any film */
    PLG_EPISODE_FILM = 1 << 2   /* the recording, with the whole film */
};

/* The most frames of an episode that a task renders for itself. */
enum { PLG_MOST_FRAMES = 200 };

struct plg_episode_witness {
    struct plg_witness witness;
    /* Private: */
    struct plg_episode_report *episode;
    unsigned parts;
    struct plg_arena *arena;
    double *u;
    bool u_is_free;     /* a formula may make u out of anything */
    bool u_is_mean;     /* but it was the mean g of the first batch */
    struct plg_key key; /* these three find the chosen trajectory when its batch passes again */
    const void *policy;
    size_t number_in_batch;
    pthread_mutex_t lock; /* of the pulls */
};

/* `solver` stands just after the update. Fails, with the reason, if that drew no trajectories. */
enum plg_status plg_episode_witness_start(struct plg_episode_witness *witness,
                                          const struct plg_solver *solver, unsigned parts,
                                          struct plg_arena *arena,
                                          struct plg_episode_report *episode,
                                          struct plg_error *error);
/* Ends a witness that has started. Fails if the update had no trajectory of that number. */
enum plg_status plg_episode_witness_end(struct plg_episode_witness *witness,
                                        struct plg_error *error);

#endif
