/* A finite Markov decision process with sparse transitions, and the environment that samples it.
 * A state-action pair has the index s·A + a. */
#ifndef PLG_ENV_MDP_MDP_H
#define PLG_ENV_MDP_MDP_H

#include <math.h>

#include "env/env.h"
#include "env/mdp/order.h"

enum {
    PLG_MDP_MAX_STATES = 1000000,
    PLG_MDP_MAX_ACTIONS = 1000,
    PLG_MDP_MAX_TRANSITIONS = 20000000,
    PLG_MDP_MAX_FEATURES = 10000
};

/* How far from 1 the sum of a distribution in a file may be. */
#define PLG_SUM_TOLERANCE 1.00001e-5
#define PLG_LARGEST_REWARD 1e15

enum plg_move { PLG_LEFT, PLG_DOWN, PLG_RIGHT, PLG_UP };

/* State = row · columns + column. */
struct plg_grid {
    size_t rows, columns;
    const char *cells;          /* S start, . floor, # wall, G goal, H hole, C cliff */
    const enum plg_move *moves; /* of each action */
};

struct plg_features {
    size_t count;
    const double *values; /* [pair][count] */
};

/* A number for the first γ that it is asked for, so that the runs on a model find it only once. */
struct plg_memo {
    atomic_bool claimed, ready;
    double gamma, value;
};
enum { PLG_MEMO_OPTIMUM, PLG_MEMO_SETTLING_TIME, PLG_MEMOS };

static inline bool plg_memo_recall(const struct plg_memo *memo, double gamma, double *value)
{
    const bool known = atomic_load(&memo->ready) && memo->gamma == gamma;
    *value = known ? memo->value : NAN;
    return known;
}

static inline void plg_memo_keep(struct plg_memo *memo, double gamma, double value)
{
    if (atomic_exchange(&memo->claimed, true))
        return;
    memo->gamma = gamma;
    memo->value = value;
    atomic_store(&memo->ready, true);
}

struct plg_mdp {
    size_t states, actions, pairs, transitions;
    /* A pair's transitions are first[pair] up to first[pair + 1]. A `next` equal to `states` ends
     * the episode in no state. */
    uint32_t *first, *next;
    double *probability, *reward;
    double reward_noise; /* the standard deviation of a Gaussian added to every reward */
    double *start;

    /* Each of these may be left zero. */
    const char *const *state_names, *const *action_names;
    struct plg_grid grid;
    struct plg_features features;
    bool aliased;         /* two actions, and its own features cannot tell the states apart */
    bool one_probability; /* two actions, and the direct policy keeps only the first's share */

    /* Derived by plg_mdp_derive(): */
    double *mean_reward; /* [pair] */
    double reward_bound; /* of |reward|, without the noise */
    bool *terminal;      /* [states + 1]: it has no transitions, and entering it ends the episode */
    bool *reachable;     /* [states + 1]: from the start, by some policy */
    uint32_t *part;      /* [state]: no transition joins two parts, unless it ends the episode */
    uint32_t *order;     /* [rank]: the states as they are eliminated, with each part together */
    size_t breadth;      /* about how many moves it takes to cross a part */
    struct plg_mdp_fronts fronts;
    struct plg_memo *memos;
};

/* Refuses a model past the limits. `transitions` is an upper bound. */
enum plg_status plg_mdp_begin(struct plg_task *task, size_t states, size_t actions,
                              double transitions, struct plg_mdp **mdp, struct plg_error *error);
/* Pairs must come in order. A transition of probability 0 is dropped. */
void plg_mdp_add(struct plg_mdp *mdp, size_t pair, size_t next, double probability, double reward);
/* Fills in what is derived. */
enum plg_status plg_mdp_derive(struct plg_mdp *mdp, struct plg_arena *arena,
                               struct plg_error *error);
/* Does that, and makes the MDP the task's model. `features` is the value of PLG_FEATURES_OPTION. */
enum plg_status plg_mdp_finish(struct plg_task *task, struct plg_mdp *mdp, const char *features,
                               struct plg_error *error);
/* Sets the task's default γ, and a horizon that loses little of the return. */
void plg_task_set_discount(struct plg_task *task, double gamma);

enum plg_status plg_mdp_make_env(struct plg_task *task, const struct plg_mdp *mdp,
                                 struct plg_error *error);

/* Fills in the grid's size and cells. */
enum plg_status plg_map_read(struct plg_task *task, const char *text, enum plg_reading reading,
                             struct plg_grid *grid, struct plg_error *error);

/* One state, and episodes of one step. */
bool plg_is_bandit(const struct plg_mdp *mdp);
static inline bool plg_env_is_bandit(const struct plg_env *env)
{
    return env->mdp && plg_is_bandit(env->mdp);
}
bool plg_is_best_arm(const struct plg_mdp *mdp, size_t a);
double plg_best_arm_share(const struct plg_mdp *mdp, const double *pi);

/* Tables are sampled by 31 random bits, so that a cumulative probability of 1 has a threshold. */
void plg_thresholds_fill(size_t count, const double *probability, uint32_t *thresholds);

static inline size_t plg_thresholds_draw(size_t count, const uint32_t *thresholds, uint32_t bits)
{
    size_t low = 0;
    /* A few comparisons overlap, whereas each step of a search waits for the last. */
    for (; count > 16; count -= count / 2)
        low += (bits >> 1 >= thresholds[low + count / 2 - 1]) * (count / 2);
    uint32_t passed = 0;
    for (size_t i = 0; i + 1 < count; i++)
        passed += bits >> 1 >= thresholds[low + i];
    return low + passed;
}

/* Every finite task's options begin with `const char *features`. */
#define PLG_FEATURES_OPTION                                                           \
    {                                                                                 \
        .name = "features", .type = PLG_PATH, .initial = "auto",                      \
        .help = "For the log-linear policy: auto, a number of random features, or a " \
                "CSV file with a row for each state and action."                      \
    }
extern const struct plg_setting plg_features_only[];

/* Applies PLG_FEATURES_OPTION. */
enum plg_status plg_mdp_choose_features(struct plg_task *task, struct plg_mdp *mdp,
                                        const char *choice, struct plg_error *error);
enum plg_status plg_features_parse(struct plg_task *task, const struct plg_file *file,
                                   struct plg_mdp *mdp, struct plg_error *error);
/* The task's own features, or else ones made to suit it. */
struct plg_features plg_mdp_features(const struct plg_mdp *mdp, struct plg_arena *arena);

#endif
