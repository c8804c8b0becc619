/* Your own environment: define `plg_plugin` in one C file, and load it with `env ./my_env.so`.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags polgrad) -o my_env.so my_env.c -lm
 *
 * Many episodes go on at once, on several threads. So keep all that changes in episode->state, and
 * draw random numbers only with plg_uniform() and plg_normal(). See polgrad-environments(7). */
#ifndef POLGRAD_PLUGIN_H
#define POLGRAD_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PLG_PLUGIN_VERSION 1

struct plg_episode {
    void *state;          /* state_size bytes of your own, zeroed before reset */
    const double *action; /* in step: the action's index, or its action_size components */

    /* Results. Both reset and step write the whole observation; the rest start as zero. */
    double *observation; /* the state's index, or observation_size components */
    double reward;
    bool terminated;     /* the task is over, won or lost, and nothing more could be earned */
    bool truncated;      /* it was cut short, and could have gone on; reaching H needs no flag */
    const char *failure; /* a message that outlives the call; it stops the command at work */

    double (*uniform)(struct plg_episode *episode);
    double (*normal)(struct plg_episode *episode);
};

/* In (0, 1). */
static inline double plg_uniform(struct plg_episode *episode)
{
    return episode->uniform(episode);
}

/* From N(0, 1). */
static inline double plg_normal(struct plg_episode *episode)
{
    return episode->normal(episode);
}

struct plg_plugin {
    unsigned version; /* PLG_PLUGIN_VERSION */
    size_t state_size;

    /* Set one of each pair. `states` needs `actions`. */
    size_t observation_size, states; /* a vector this long, or an index below this */
    size_t action_size, actions;     /* likewise */

    void (*reset)(struct plg_episode *episode);
    void (*step)(struct plg_episode *episode);

    /* The rest may be left out. Bounds have a value for each component of a vector. */
    const double *observation_low, *observation_high; /* the usual range, until more is seen */
    const double *action_low, *action_high;           /* the policy's ±1, and its limits */
    size_t horizon;                                   /* the default H */
    double target; /* the return that counts as solved, if not 0 */
};

__attribute__((visibility("default"))) extern const struct plg_plugin plg_plugin;

#ifdef __cplusplus
}
#endif

#endif
