/* One update of any policy-gradient algorithm. The paper's four differ in two choices:
 *
 *                                  w = u      w ≈ F⁻¹u
 *     u from a batch               pg         npg
 *     u by the SRVR recursion      srvr-pg    srvr-npg
 */
#include "base/vector.h"
#include "pg/stage.h"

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
    if (!plg_is_shorter(solver->dim, solver->theta,
                        pg->setup.env->mdp ? LARGEST_TABLE : LARGEST_THETA))
        return PLG_FAIL(error, PLG_DIVERGED, "the step would make θ overflow; try a smaller eta");
    if (solver->terse)
        return PLG_OK;
    plg_pg_diagnose(pg);
    row[PLG_PG_GRAD_NORM] = plg_norm(solver->dim, pg->u);
    row[PLG_PG_W_NORM] =
        plg_pg_ascends_along_u(pg) ? row[PLG_PG_GRAD_NORM] : plg_norm(solver->dim, pg->w);
    row[PLG_PG_STEP_NORM] = solver->sweeps->distance(solver->dim, solver->theta, pg->theta_before);
    plg_pg_record_place(solver);
    if (pg->setup.policy.kernels->sigma)
        row[PLG_PG_SIGMA] = pg->setup.policy.kernels->sigma(&pg->batch.policy);
    return PLG_OK;
}

void plg_pg_advance_scaling(struct plg_pg *pg)
{
    struct plg_learned_scaling *scaling = pg->setup.learned_scaling;
    if (!scaling)
        return;
    plg_scaling_carry(scaling, &pg->setup.policy, pg->solver.theta);
    plg_scaling_carry(scaling, &pg->setup.policy, pg->theta_out);
    plg_scaling_advance(scaling);
}

/* Adam and Adagrad have so far seen gradients in the task's own units. Where those are large, their
 * squares would hold the steps back for thousands of updates. */
static void forget_moments(struct plg_state *state)
{
    for (size_t i = 0; i < state->count; i++)
        if (plg_name_starts_with(state->arrays[i].name, "policy_"))
            memset(state->arrays[i].data, 0, state->arrays[i].bytes);
}

static enum plg_status update(struct plg_pg *pg, const struct plg_work *work,
                              struct plg_error *error)
{
    double *row = pg->solver.row;
    const double epoch = row[PLG_PG_EPOCH];
    for (size_t i = PLG_PG_UNITS; i < PLG_PG_METRIC_COUNT; i++)
        row[i] = NAN;
    row[PLG_PG_EPOCH] = epoch;
    pg->curvature = NAN;
    if (!pg->solver.terse)
        draw_output(pg);
    struct plg_learned_scaling *scaling = pg->setup.learned_scaling;
    if (plg_scaling_is_overdue(scaling))
        forget_moments(&pg->solver.state);
    pg->rescaled = pg->holds_scaling && plg_scaling_is_overdue(scaling);
    if (!pg->holds_scaling || pg->rescaled)
        plg_pg_advance_scaling(pg);

    /* In Algorithm 1, u is lines 3 and 8, w is lines 4 and 9, and the step is lines 5 and 10. */
    for (size_t i = 0; i < pg->stage_count; i++)
        PLG_TRY(pg->stages[i]->run(pg, pg->own[i], work, error));

    PLG_TRY(record(pg, error));
    if (scaling && pg->batch.tally.trajectories > 0)
        plg_scaling_learn(scaling, &pg->batch.visits, pg->batch.tally.steps);
    if (pg->batch.tally.trajectories > 0)
        plg_baseline_learn(&pg->baseline, &pg->batch.visits, (size_t)pg->batch.tally.trajectories,
                           plg_pg_key(pg, PLG_FOR_CRITIC));
    return PLG_OK;
}

enum plg_status plg_pg_iterate(struct plg_solver *solver, const struct plg_work *work,
                               struct plg_error *error)
{
    const enum plg_status status = update((struct plg_pg *)solver, work, error);
    /* Kernels that gave up have left nonsense, which may have passed for a step or a divergence. */
    PLG_TRY(plg_work_check(work, error));
    return status;
}

void plg_pg_explain(const struct plg_solver *solver, struct plg_text *out)
{
    const struct plg_pg *pg = (const struct plg_pg *)solver;
    for (size_t i = 0; i < pg->stage_count; i++)
        pg->stages[i]->explain(pg, pg->own[i], out);
}

struct plg_update plg_update_of(const struct plg_solver *solver)
{
    const struct plg_pg *pg = (const struct plg_pg *)solver;
    const uint32_t number = solver->update;
    const bool has_batch = pg->setup.sampled && solver->batches != PLG_BATCHES_GONE;
    struct plg_update update = {.number = number,
                                .theta_before = pg->theta_before,
                                .u = pg->u,
                                .w = pg->w,
                                .eta = number > 0 ? plg_eta_at(&pg->setup, number - 1) : NAN,
                                .theta = solver->theta,
                                .theta_out = pg->theta_out,
                                .baseline = &pg->baseline,
                                .mean_length = pg->mean_length,
                                .batch = has_batch ? &pg->batch : NULL};
    /* Any run can be asked what a recursion from its last update would do. */
    if (number > 0)
        update.anchor = (struct plg_anchor){pg->theta_before, pg->u, 1, number - 1};
    for (size_t i = 0; i < pg->stage_count; i++)
        if (pg->stages[i]->describe)
            pg->stages[i]->describe(pg, pg->own[i], &update);
    return update;
}

void plg_set_witness(struct plg_solver *solver, struct plg_witness *witness)
{
    ((struct plg_pg *)solver)->scratch->witness = witness;
}

enum plg_status plg_subject_open(const struct plg_solver *solver, struct plg_scratch *scratch,
                                 struct plg_arena *arena, struct plg_subject *subject,
                                 struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    *subject = (struct plg_subject){.solver = solver, .arena = arena, .setup = setup};
    if (!setup)
        return PLG_OK;
    subject->update = plg_update_of(solver);
    subject->scratch = scratch ? scratch : plg_scratch_alloc(setup, arena);
    return plg_arena_check(arena, "looking at this run", error);
}
