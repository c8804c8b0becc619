/* The last update against the truth, at the θ that it started from. */
#ifndef PLG_PROBE_ACCURACY_H
#define PLG_PROBE_ACCURACY_H

#include "pg/pg.h"
#include "probe/probe.h"

enum plg_accuracy_metric {
    PLG_W_ERROR,
    PLG_W_FLOOR,
    PLG_W_COS,
    PLG_W_STAR_NORM,
    PLG_W_SOLVER_ERROR,
    PLG_U_ERROR,
    PLG_U_FLOOR,
    PLG_TRUE_GRAD_NORM,
    PLG_TRUNCATION_BIAS,
    PLG_ACCURACY_COUNT
};

extern const struct plg_metric plg_accuracy_metrics[];

/* Fills in all but the floors and the bias, from ∇J^H and w*, whether they are exact or sampled. */
enum plg_status plg_accuracy_measure(struct plg_pg *pg, const double *gradient,
                                     const double *w_star, const struct plg_work *work,
                                     double *values, struct plg_error *error);

extern const struct plg_probe plg_probe_sampled_accuracy;

#endif
