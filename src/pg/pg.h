/* The policy-gradient family. What lies above it looks at a solver through pg/setup.h and
 * pg/update.h, and measures with the operations of pg/operations.h. */
#ifndef PLG_PG_PG_H
#define PLG_PG_PG_H

#include "solve/solver.h"

extern const struct plg_family plg_pg_family;
extern const struct plg_algorithm *const plg_pg_algorithms[];
extern const struct plg_metric plg_pg_metrics[];
extern const struct plg_quantity plg_pg_quantities[];

/* The columns of solver->row. */
enum plg_pg_metric {
    PLG_PG_TRAJECTORIES,
    PLG_PG_ENV_STEPS,
    PLG_PG_EPOCHS,
    PLG_PG_UNITS, /* the units come first */
    PLG_PG_RETURN = PLG_PG_UNITS,
    PLG_PG_SCORE,
    PLG_PG_LENGTH,
    PLG_PG_GRAD_NORM,
    PLG_PG_W_NORM,
    PLG_PG_KL,
    PLG_PG_STEP_NORM,
    PLG_PG_RESIDUAL,
    PLG_PG_SIGMA,
    PLG_PG_EPOCH,
    PLG_PG_INNER,
    PLG_PG_ESS,
    PLG_PG_WEIGHT_MAX,
    PLG_PG_CLIPPED,
    PLG_PG_THETA_1,
    PLG_PG_THETA_2,
    PLG_PG_CLIP_FRACTION,
    PLG_PG_ENTROPY,
    PLG_PG_CRITIC_ERROR,
    PLG_PG_EXPLAINED_VARIANCE,
    PLG_PG_OVERLAP,
    PLG_PG_METRIC_COUNT
};

#endif
