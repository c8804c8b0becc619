#include "group/judge.h"

#include <math.h>

#include "base/vector.h"
#include "pg/pg.h"

/* One vector of lanes, and so no dearer than a single episode. */
enum { ROUGH_EPISODES = 16 };
/* A mean that is so many standard errors short of the target is not looked at more closely. */
static const double DOUBT = 3;

enum plg_judge_kind plg_judge_for(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (!setup)
        return PLG_JUDGE_SCORE;
    return setup->env->slow && !setup->has_model ? PLG_JUDGE_RETURN : PLG_JUDGE_EVAL_RETURN;
}

enum plg_status plg_judge_metric(enum plg_judge_kind kind, const struct plg_solver *solver,
                                 const struct plg_metric **metric, struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (kind != PLG_JUDGE_SCORE && !setup)
        return PLG_FAIL(error, PLG_INVALID, "%s has no policy, so only judge=score suits it",
                        solver->algorithm->name);
    if (kind == PLG_JUDGE_RETURN && !setup->sampled)
        return PLG_FAIL(error, PLG_INVALID, "judge=return needs batches, and this draws none");
    *metric = kind == PLG_JUDGE_EVAL_RETURN ? plg_probe_return.metrics
              : kind == PLG_JUDGE_RETURN    ? &plg_pg_metrics[PLG_PG_RETURN]
                                            : &solver->algorithm->family->metrics[solver->score];
    return PLG_OK;
}

enum plg_status plg_judge_attach(struct plg_judge *judge, const struct plg_solver *solver,
                                 struct plg_error *error)
{
    judge->lower_is_better = solver->lower_is_better;
    if (judge->kind != PLG_JUDGE_EVAL_RETURN)
        return PLG_OK;
    plg_judge_free(judge);
    judge->theta = PLG_NEW(&judge->arena, double, solver->dim);
    /* The solver may have moved on by the time that θ is tried, and its scaling with it. */
    judge->setup = PLG_NEW(&judge->arena, struct plg_setup, 1);
    PLG_TRY(plg_arena_check(&judge->arena, "eval_return", error));
    *judge->setup = *plg_setup_of(solver);
    if (judge->setup->learned_scaling)
        PLG_TRY(plg_setup_complete(judge->setup, &judge->arena, error));
    judge->evaluator = plg_evaluator_alloc(judge->setup, solver->workers, &judge->arena);
    PLG_TRY(plg_arena_check(&judge->arena, "eval_return", error));
    plg_judge_note(judge, solver);
    return PLG_OK;
}

/* The mean over the fewest latest batches that have enough trajectories between them. */
static void note_batch(struct plg_judge *judge, const double *row)
{
    judge->recent[judge->update % PLG_RECENT_TRAJECTORIES] =
        (struct plg_recent_batch){row[PLG_PG_RETURN], row[PLG_PG_TRAJECTORIES] - judge->drawn};
    judge->drawn = row[PLG_PG_TRAJECTORIES];
    double sum = 0, count = 0;
    for (uint32_t back = 0;
         back < plg_min(judge->update, PLG_RECENT_TRAJECTORIES) && count < PLG_RECENT_TRAJECTORIES;
         back++) {
        const struct plg_recent_batch *batch =
            &judge->recent[(judge->update - back) % PLG_RECENT_TRAJECTORIES];
        sum += batch->mean * batch->count;
        count += batch->count;
    }
    judge->recorded = count > 0 ? sum / count : NAN;
    judge->pending = count < PLG_RECENT_TRAJECTORIES;
}

void plg_judge_note(struct plg_judge *judge, const struct plg_solver *solver)
{
    judge->update = solver->update;
    judge->episodes = 0;
    if (judge->kind == PLG_JUDGE_EVAL_RETURN) {
        plg_copy(solver->dim, solver->theta, judge->theta);
        if (judge->setup->learned_scaling)
            plg_scaling_copy(plg_setup_of(solver)->learned_scaling, judge->setup->learned_scaling);
    } else if (judge->kind == PLG_JUDGE_RETURN) {
        note_batch(judge, solver->row);
    } else {
        judge->recorded = solver->row[solver->score];
        judge->pending = solver->score_pending;
    }
}

/* From at least so many episodes. Returns that overflow are a result, and no failure. */
static enum plg_status evaluate(struct plg_judge *judge, size_t episodes,
                                const struct plg_work *work, struct plg_error *error)
{
    if (judge->episodes >= episodes)
        return PLG_OK;
    const enum plg_status status = plg_eval_return(&judge->evaluator, judge->theta, judge->update,
                                                   episodes, work, &judge->found, error);
    judge->episodes = judge->evaluator.scratch->setup->has_model ? SIZE_MAX : episodes;
    return status == PLG_DIVERGED ? PLG_OK : status;
}

enum plg_status plg_judge_value(struct plg_judge *judge, bool rough, double *value,
                                const struct plg_work *work, struct plg_error *error)
{
    if (judge->kind != PLG_JUDGE_EVAL_RETURN) {
        *value = judge->recorded;
        return PLG_OK;
    }
    PLG_TRY(evaluate(judge, rough ? ROUGH_EPISODES : PLG_EVAL_EPISODES, work, error));
    *value = judge->found.mean_return;
    return PLG_OK;
}

bool plg_judge_accepts(const struct plg_judge *judge, double value)
{
    return !judge->pending &&
           (judge->lower_is_better ? value <= judge->target : value >= judge->target);
}

enum plg_status plg_judge_at_target(struct plg_judge *judge, bool *reached,
                                    const struct plg_work *work, struct plg_error *error)
{
    *reached = false;
    for (size_t episodes = ROUGH_EPISODES;
         judge->kind == PLG_JUDGE_EVAL_RETURN && episodes < PLG_EVAL_EPISODES; episodes *= 4) {
        PLG_TRY(evaluate(judge, episodes, work, error));
        if (!plg_judge_accepts(judge, judge->found.mean_return + DOUBT * judge->found.return_se))
            return PLG_OK;
    }
    double value;
    PLG_TRY(plg_judge_value(judge, false, &value, work, error));
    *reached = plg_judge_accepts(judge, value);
    return PLG_OK;
}

void plg_judge_free(struct plg_judge *judge)
{
    plg_arena_free(&judge->arena);
}
