/* What a policy earns, undiscounted: on fresh trajectories that training never sees, or by the
 * model. */
#ifndef PLG_PROBE_EVAL_H
#define PLG_PROBE_EVAL_H

#include "pg/operations.h"
#include "probe/probe.h"

#define PLG_EVAL_LIMIT 1e9
enum { PLG_EVAL_EPISODES = 200 }; /* behind eval_return, where no model gives it */

struct plg_evaluation {
    double mean_return, return_se; /* the error is NaN for one trajectory, and 0 by a model */
    double mean_length;            /* NaN by a model */
};

/* Fails, with the reason, if the solver has no policy. */
enum plg_status plg_evaluate(const struct plg_solver *solver, size_t trajectories, bool greedy,
                             const struct plg_work *work, struct plg_evaluation *evaluation,
                             struct plg_error *error);

/* The memory for many evaluations under one set-up. Usable only if the arena has not failed. */
struct plg_evaluator {
    struct plg_scratch *scratch;
    struct plg_batch batch;
    struct plg_exact *undiscounted; /* on an LQR */
    double *spare;                  /* NULL without a model */
};
struct plg_evaluator plg_evaluator_alloc(const struct plg_setup *setup, size_t workers,
                                         struct plg_arena *arena);

/* eval_return at the θ of an iterate: by the model if there is one, or else from the first so many
 * of the trajectories that `eval` draws there. */
enum plg_status plg_eval_return(struct plg_evaluator *evaluator, const double *theta,
                                uint32_t iterate, size_t episodes, const struct plg_work *work,
                                struct plg_evaluation *evaluation, struct plg_error *error);

extern const struct plg_probe plg_probe_return;

#endif
