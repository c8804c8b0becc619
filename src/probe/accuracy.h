/* The last update against the truth, at the θ that it started from. */
#ifndef PLG_PROBE_ACCURACY_H
#define PLG_PROBE_ACCURACY_H

#include "probe/probe.h"

enum plg_accuracy_metric {
    PLG_W_ERROR,
    PLG_W_FLOOR,
    PLG_W_COS,
    PLG_W_STAR_NORM,
    PLG_W_SOLVER_ERROR,
    PLG_U_ERROR,
    PLG_U_FLOOR,
    PLG_U_RELATIVE,
    PLG_U_RELATIVE_FLOOR,
    PLG_TRUE_GRAD_NORM,
    PLG_TRUNCATION_BIAS,
    PLG_W_RELATIVE,
    PLG_W_RELATIVE_FLOOR,
    PLG_W_RELATIVE_SOLVER,
    PLG_W_GAIN,
    /* The gain as each source of error is taken away in turn: */
    PLG_SOLVED_GAIN,
    PLG_U_GAIN,
    PLG_BEST_GAIN,
    PLG_REF_TRAJECTORIES,
    PLG_RESOLVED,
    PLG_ACCURACY_COUNT
};

/* One for tasks without a model, and one for those with. */
extern const struct plg_probe plg_probe_sampled_accuracy, plg_probe_exact_accuracy;

/* Poses the last update's regression again, in memory of its own. It must have one. */
enum plg_status plg_pose_again(const struct plg_subject *subject, struct plg_fisher *fisher,
                               const struct plg_work *work, struct plg_error *error);

#endif
