/* Under estimator=exact, u = ∇J comes from the model. Nothing is sampled, so a variance-reduced
 * method is the same as its plain one. */
#include "base/vector.h"
#include "pg/stage.h"

struct exact_estimate {
    double J; /* where the update began */
};

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    (void)own, (void)error;
    pg->solver.cost = PLG_COST_UPDATES;
    pg->batch =
        (struct plg_batch){.model = pg->scratch->exact,
                           .policy = plg_frozen_alloc(&pg->setup.policy, &pg->solver.arena)};
    return PLG_OK;
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    struct plg_exact *exact = pg->batch.model;
    if (pg->setup.policy.kernels->sigma) /* only to record σ */
        plg_freeze(pg->scratch, &pg->batch.policy, pg->solver.theta, work);
    const enum plg_status status = plg_exact_gradient(exact, pg->solver.theta, work, error);
    if (status == PLG_DIVERGED && pg->setup.env->lqr && exact->objective.gamma < 1)
        plg_error_prefix(error, "set theta near the K_star that `truth` gives, as ");
    PLG_TRY(status);
    plg_copy(pg->solver.dim, exact->gradient, pg->u);
    pg->solver.row[PLG_PG_ENTROPY] = exact->model->entropy(exact);
    ((struct exact_estimate *)own)->J = exact->J;
    return PLG_OK;
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    const bool regularised = pg->setup.objective.entropy > 0 || pg->setup.objective.barrier > 0;
    plg_text_add(out, "estimate   u = ∇%s, from the model    J = %.8g, ‖u‖ = %.4g\n",
                 regularised ? "(J + regulariser)" : "J", ((const struct exact_estimate *)own)->J,
                 pg->solver.row[PLG_PG_GRAD_NORM]);
}

const struct plg_stage plg_stage_exact_gradient = {.settings = "line_search",
                                                   .size = sizeof(struct exact_estimate),
                                                   .start = start,
                                                   .run = run,
                                                   .explain = explain};
