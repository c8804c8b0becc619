#include "probe/eval.h"

#include <math.h>

#include "pg/pg.h"

static enum plg_status sample(struct plg_pg *pg, size_t trajectories, const struct plg_work *work,
                              struct plg_arena *arena, struct plg_tally *tally,
                              struct plg_error *error)
{
    struct plg_frozen policy = plg_frozen_alloc(&pg->policy, arena);
    struct plg_sampler sampler =
        plg_sampler_alloc(&(struct plg_sampler_spec){.policy = &pg->policy,
                                                     .horizon = pg->params.H,
                                                     .trajectories = trajectories,
                                                     .workers = plg_pool_threads(work->pool)},
                          arena);
    PLG_TRY(plg_arena_check(arena, "eval", error));
    pg->policy.kernels->freeze(&policy, pg->solver.theta, pg->scratch);
    const struct plg_batch_request request = {
        .policy = &policy, .key = plg_pg_key(pg, PLG_FOR_EVAL), .trajectories = trajectories};
    return plg_sample_batch(&sampler, &request, work, tally, error);
}

enum plg_status plg_evaluate(struct plg_solver *solver, size_t trajectories,
                             const struct plg_work *work, struct plg_evaluation *evaluation,
                             struct plg_error *error)
{
    struct plg_pg *pg = plg_pg_of(solver);
    if (!pg)
        return PLG_FAIL(error, PLG_INVALID, "eval runs a policy, and %s has none",
                        solver->algorithm->name);
    const double count = (double)trajectories;
    if (count < 1 || count > PLG_EVAL_LIMIT)
        return PLG_FAIL(error, PLG_INVALID, "eval takes from 1 to %.0f trajectories",
                        PLG_EVAL_LIMIT);
    struct plg_arena arena = {0};
    struct plg_tally tally;
    const enum plg_status status = sample(pg, trajectories, work, &arena, &tally, error);
    plg_arena_free(&arena);
    PLG_TRY(status);
    const double mean = tally.returns / count, spread = tally.squared_returns / count - mean * mean;
    *evaluation = (struct plg_evaluation){
        mean, count > 1 ? sqrt((spread < 0 ? 0 : spread) / (count - 1)) : NAN, tally.steps / count};
    return PLG_OK;
}
