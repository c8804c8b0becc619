/* The tasks whose model is known. */
#ifndef PLG_ENV_MODELS_H
#define PLG_ENV_MODELS_H

#include "solve/task.h"

extern const struct plg_task_type plg_task_bandit, plg_task_stay, plg_task_corridor,
    plg_task_twostate, plg_task_chain, plg_task_garnet, plg_task_grid, plg_task_frozen_lake,
    plg_task_frozen_lake_8x8, plg_task_cliff_walking, plg_task_taxi, plg_task_mdp, plg_task_lqr;

#define PLG_MODEL_TASKS                                                                            \
    &plg_task_frozen_lake, &plg_task_frozen_lake_8x8, &plg_task_cliff_walking, &plg_task_taxi,     \
        &plg_task_bandit, &plg_task_stay, &plg_task_corridor, &plg_task_twostate, &plg_task_chain, \
        &plg_task_garnet, &plg_task_grid, &plg_task_mdp, &plg_task_lqr

#endif
