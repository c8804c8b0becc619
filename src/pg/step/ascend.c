/* The step of the run's optimizer along w. */
#include "base/vector.h"
#include "pg/stage.h"

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    (void)error;
    struct plg_solver *solver = &pg->solver;
    plg_ascent_start(own, pg->scratch, &pg->batch, !plg_has_subproblem(&pg->setup), &solver->state,
                     &solver->arena);
    solver->eta_meaning = plg_step_rules[pg->setup.params.optimizer].eta_meaning;
    return PLG_OK;
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    struct plg_ascent *ascent = own;
    struct plg_solver *solver = &pg->solver;
    plg_copy(solver->dim, solver->theta, pg->theta_before);
    const struct plg_step step = {pg->theta_before, pg->w, plg_eta_at(&pg->setup, solver->update),
                                  pg->curvature, solver->terse};
    PLG_TRY(plg_ascend(ascent, &pg->batch, &step, solver->theta, work, error));
    solver->row[PLG_PG_KL] = ascent->kl;
    return PLG_OK;
}

/* The new θ's values give the score now, and are still there for the next update. */
enum plg_status plg_pg_score_exactly(struct plg_pg *pg, const struct plg_work *work,
                                     struct plg_error *error)
{
    const enum plg_status status = plg_exact_value(pg->batch.model, pg->solver.theta, work, error);
    if (status == PLG_DIVERGED)
        plg_error_prefix(error, "try a smaller eta: after this step ");
    pg->solver.row[PLG_PG_SCORE] = pg->batch.model->J;
    pg->solver.score_pending = false;
    return status;
}

static enum plg_status run_exact(struct plg_pg *pg, void *own, const struct plg_work *work,
                                 struct plg_error *error)
{
    PLG_TRY(run(pg, own, work, error));
    return plg_pg_score_exactly(pg, work, error);
}

void plg_pg_explain_step(const struct plg_pg *pg, double scale, const char *direction,
                         struct plg_text *out)
{
    plg_text_add(out, "step       θ ← θ + %.4g·%s    ‖Δθ‖ = %.4g, mean KL = %.3g\n", scale,
                 direction, pg->solver.row[PLG_PG_STEP_NORM], pg->solver.row[PLG_PG_KL]);
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    const struct plg_ascent *ascent = own;
    plg_pg_explain_step(pg, ascent->scale, plg_step_rules[ascent->stepper.optimizer].formula, out);
    switch (ascent->limit) {
    case PLG_STEP_BY_RULE:
        break;
    case PLG_STEP_BY_KL:
        plg_text_add(out, "           sized for a KL of %.3g, after %zu backtrack%s\n", ascent->eta,
                     ascent->backtracks, ascent->backtracks == 1 ? "" : "s");
        break;
    case PLG_STEP_BY_LONGEST_MOVE:
        plg_text_add(out, "           held so that no parameter moves by more than %g\n",
                     PLG_LONGEST_MOVE);
        break;
    case PLG_STEP_BY_MAX_SCALE:
        plg_text_add(out, "           held to max_scale, short of a KL of %.3g\n", ascent->eta);
        break;
    case PLG_STEP_BY_GAIN:
        plg_text_add(out, "           η halved %zu time%s, until J rose enough\n",
                     ascent->backtracks, ascent->backtracks == 1 ? "" : "s");
        break;
    case PLG_STEP_NO_GAIN:
        plg_text_add(out, "           no length raises J by more than its rounding, so θ stays\n");
        break;
    case PLG_STEP_NONE_PASSED:
        plg_text_add(out, "           no length passed the test in %d tries, so θ stays\n",
                     PLG_MOST_BACKTRACKS);
        break;
    case PLG_STEP_NO_EFFECT:
        plg_text_add(out, "           w does not change the policy, so θ stays\n");
        break;
    }
}

static const struct plg_stage exact_step = {
    .size = sizeof(struct plg_ascent), .start = start, .run = run_exact, .explain = explain};

const struct plg_stage plg_stage_ascend = {.exact = &exact_step,
                                           .size = sizeof(struct plg_ascent),
                                           .start = start,
                                           .run = run,
                                           .explain = explain};
