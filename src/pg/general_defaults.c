/* The defaults of a task that nobody has tuned for. */
#include <string.h>

#include "env/env.h"
#include "pg/defaults.h"

/* What stands in for tuned settings on a task of the user's own. polgrad-environments(7) gives the
 * reasons. None of them depends on the units of the rewards. */
#define WITH_A_CRITIC                                                                   \
    "N=2000steps kept_steps=2000 gamma=0.995 gae_lambda=0.97 bootstrap=on gamma_t=off " \
    "normalize=on baseline=value critic_layers=2 critic_hidden=64 critic_target=gae "   \
    "critic_eta=0.002 critic_iters=150 schedule=inverse schedule_scale=150 budget=300000steps "
static const char *const general[][2] = {
    {"all", "hidden=32,32 learn_scale=on"},
    {"trpo", WITH_A_CRITIC "eta=0.02 damping=0.5"},
    {"ppo", WITH_A_CRITIC "eta=0.0006 ppo_epochs=10 ppo_minibatch=64"},
};

/* A table shares nothing between states, so each needs more visits and its share of F is small. */
static const char trpo_on_a_table[] = WITH_A_CRITIC
    "gamma=0.99 gae_lambda=0.9 baseline_memory=60 eta=0.01 damping=0.01 max_scale=none";

/* A file that holds a model has defaults that follow from that. */
const char *plg_general_defaults(const struct plg_task *task, const char *name)
{
    const struct plg_env *env = task->model;
    if (env->states && env->acquire && strcmp(name, "trpo") == 0)
        return trpo_on_a_table;
    for (size_t i = 0; task->path && !env->states && !env->lqr && i < PLG_COUNT_OF(general); i++)
        if (strcmp(general[i][0], name) == 0)
            return general[i][1];
    return NULL;
}

const char *plg_pg_tuned(const struct plg_task *task, const char *name)
{
    const char *settings = plg_general_defaults(task, name);
    return settings ? settings : plg_task_tuned(task, name);
}
