/* One update of any policy-gradient algorithm. The paper's four differ in two choices:
 *
 *                                  w = u      w ≈ F⁻¹u
 *     u from a batch               pg         npg
 *     u by the SRVR recursion      srvr-pg    srvr-npg
 */
#include "base/vector.h"
#include "pg/pg.h"

/* Algorithm 1, line 13: after k updates, each of θ_0 … θ_{k-1} is as likely to be θ_out. */
static void draw_output(struct plg_pg *pg)
{
    struct plg_stream stream = plg_stream_open(plg_pg_key(pg, PLG_FOR_OUTPUT), 0);
    if (plg_stream_below(&stream, (size_t)pg->solver.update + 1) == 0)
        plg_copy(pg->solver.dim, pg->solver.theta, pg->theta_out);
}

/* Squares of θ must fit in the kernels' floats, or the next update could not even be tried. */
static const double LARGEST_THETA = 1e18;
/* A finite task's policy is in double, and geometric steps take its logits a long way. */
static const double LARGEST_TABLE = 1e30;

void plg_pg_record_place(struct plg_solver *solver)
{
    if (solver->dim <= 2)
        plg_copy(solver->dim, solver->theta, solver->row + PLG_PG_THETA_1);
}

static enum plg_status record(struct plg_pg *pg, struct plg_error *error)
{
    struct plg_solver *solver = &pg->solver;
    double *row = solver->row;
    if (!(plg_norm(solver->dim, solver->theta) <
          (pg->params.env->mdp ? LARGEST_TABLE : LARGEST_THETA)))
        return PLG_FAIL(error, PLG_DIVERGED, "the step would make θ overflow; try a smaller eta");
    row[PLG_PG_GRAD_NORM] = plg_norm(solver->dim, pg->u);
    row[PLG_PG_W_NORM] = plg_norm(solver->dim, pg->w);
    row[PLG_PG_STEP_NORM] = plg_distance(solver->dim, solver->theta, pg->theta_before);
    plg_pg_record_place(solver);
    if (pg->policy.kernels->sigma)
        row[PLG_PG_SIGMA] = pg->policy.kernels->sigma(&pg->now);
    return PLG_OK;
}

static enum plg_status update(struct plg_pg *pg, const struct plg_work *work,
                              struct plg_error *error)
{
    struct plg_solver *solver = &pg->solver;
    const struct plg_pg_params *params = &pg->params;
    for (size_t i = 0; i < PLG_PG_METRIC_COUNT; i++)
        if (!(plg_pg_metrics[i].flags & PLG_METRIC_UNIT) && i != PLG_PG_EPOCH)
            solver->row[i] = NAN;
    pg->batch = (struct plg_tally){0};
    pg->eta = plg_scheduled(params->schedule, params->eta, solver->update, params->schedule_scale,
                            params->gamma);
    /* The last update left this θ in `other` and its own in `now`, and a table is dear to refill.
     */
    const struct plg_frozen previous = pg->now;
    pg->now = pg->other;
    pg->other = previous;
    if (!plg_pg_is_exact(params) || pg->policy.kernels->sigma)
        pg->policy.kernels->freeze(&pg->now, solver->theta, pg->scratch);
    draw_output(pg);

    PLG_TRY(pg->stages[PLG_STAGE_ESTIMATE]->run(pg, work, error));  /* Algorithm 1, lines 3 and 8 */
    PLG_TRY(pg->stages[PLG_STAGE_DIRECTION]->run(pg, work, error)); /* lines 4 and 9 */
    plg_copy(solver->dim, solver->theta, pg->theta_before);
    PLG_TRY(pg->stages[PLG_STAGE_STEP]->run(pg, work, error)); /* lines 5 and 10 */

    if (pg->batch.trajectories > 0)
        plg_baseline_learn(&pg->baseline, &pg->visits, (size_t)pg->batch.trajectories,
                           plg_pg_key(pg, PLG_FOR_CRITIC));
    return record(pg, error);
}

enum plg_status plg_pg_iterate(struct plg_solver *solver, const struct plg_work *work,
                               struct plg_error *error)
{
    struct plg_pg *pg = (struct plg_pg *)solver;
    pg->now.cancel = pg->other.cancel = pg->subproblem.cancel = work->cancel;
    const enum plg_status status = update(pg, work, error);
    pg->now.cancel = pg->other.cancel = pg->subproblem.cancel = NULL;
    /* Kernels that gave up have left nonsense, which may have passed for a step or a divergence. */
    PLG_TRY(plg_work_check(work, error));
    return status;
}

void plg_pg_explain(const struct plg_solver *solver, struct plg_text *out)
{
    const struct plg_pg *pg = (const struct plg_pg *)solver;
    for (size_t stage = 0; stage < PLG_STAGE_COUNT; stage++)
        pg->stages[stage]->explain(pg, out);
}
