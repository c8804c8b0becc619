#include <math.h>

#include "run/record.h"

/* The share by which a replay with other bits may differ. Networks and batches are in floats. */
static const double ROUNDING = 1e-5;

enum match { SAME_BITS, WITHIN_ROUNDING };

static void discard(struct plg_replay *replay)
{
    plg_probe_memory_free(&replay->memory);
    plg_solver_free(replay->own);
    plg_plan_release(replay->plan);
    *replay = (struct plg_replay){.run = replay->run};
}

void plg_replay_free(struct plg_replay *replay)
{
    if (replay->state == PLG_REPLAY_ON_LOG) {
        struct plg_record *record = plg_record_lock(replay->run);
        if (record->current && replay->solver->update == record->standing.update) {
            const struct plg_replay parked = record->parked;
            record->parked = *replay;
            *replay = parked;
        }
        plg_record_unlock(record);
    }
    discard(replay);
}

/* Changes to a solver for the plan that made `update`, or for the one after it. */
static enum plg_status adopt(struct plg_replay *replay, uint32_t update, bool after,
                             const struct plg_work *work, struct plg_error *error)
{
    const size_t workers = plg_pool_threads(work->pool);
    struct plg_record *record = plg_record_lock(replay->run);
    struct plg_plan *plan =
        after ? plg_record_plan_after(record, update) : plg_record_plan_of(record, update);
    struct plg_replay next = {replay->run, .view = record->view, .state = PLG_REPLAY_ON_LOG};
    const bool alike = replay->solver && plg_plans_train_alike(plan, replay->plan);
    const bool suits = alike && replay->view == next.view && replay->solver->workers >= workers;
    if (suits && plan == replay->plan) {
        plg_record_unlock(record);
        return PLG_OK;
    }
    struct plg_plan *viewed = NULL;
    enum plg_status status =
        suits ? PLG_OK : plg_plan_with_view(plan, record->wanted, &viewed, error);
    next.plan = plg_plan_retain(plan);
    plg_record_unlock(record);

    if (suits) {
        plg_plan_release(replay->plan);
        replay->plan = next.plan;
        return PLG_OK;
    }
    if (status == PLG_OK)
        status = plg_solver_alloc(plan->task, plan->algorithm, &viewed->config, workers, &next.own,
                                  error);
    plg_plan_release(viewed);
    if (status != PLG_OK) {
        discard(&next);
        return status;
    }
    next.solver = next.own;
    /* Before the first update, other settings give a start of their own. */
    if (replay->solver && (alike || replay->solver->update > 0)) {
        PLG_STATE_COPY(&replay->solver->state, &next.own->state);
        next.state = alike ? replay->state : PLG_REPLAY_CARRIED;
    }
    discard(replay);
    *replay = next;
    return PLG_OK;
}

static enum plg_status load(struct plg_replay *replay, const struct plg_checkpoint *checkpoint,
                            struct plg_error *error)
{
    replay->state = PLG_REPLAY_EMPTY;
    PLG_TRY(plg_checkpoint_load(checkpoint, &replay->own->state, error));
    replay->own->update = checkpoint->update;
    replay->state = PLG_REPLAY_ON_LOG;
    return PLG_OK;
}

/* Without a checkpoint, it goes to the start. */
static enum plg_status restore(struct plg_replay *replay, const struct plg_checkpoint *checkpoint,
                               const struct plg_work *work, struct plg_error *error)
{
    if (!checkpoint || replay->state != PLG_REPLAY_ON_LOG)
        discard(replay);
    const bool used = replay->solver;
    PLG_TRY(adopt(replay, checkpoint ? checkpoint->update : 0, false, work, error));
    if (!checkpoint)
        return PLG_OK;
    /* The arrays that an earlier release did not keep must start afresh. */
    if (used && checkpoint->layout->count != replay->solver->state.count) {
        discard(replay);
        PLG_TRY(adopt(replay, checkpoint->update, false, work, error));
    }
    replay->own->batches = PLG_BATCHES_GONE;
    return load(replay, checkpoint, error);
}

static enum plg_status iterate(struct plg_replay *replay, struct plg_witness *witness,
                               const struct plg_work *work, struct plg_error *error)
{
    PLG_TRY(adopt(replay, replay->solver->update + 1, false, work, error));
    replay->state = PLG_REPLAY_EMPTY;
    if (witness)
        plg_set_witness(replay->own, witness);
    const enum plg_status status = plg_solver_iterate(replay->own, work, error);
    if (witness)
        plg_set_witness(replay->own, NULL);
    return status;
}

/* Whether the score and the units are the history's. Other metrics may be all rounding, and so is a
 * score that has sunk far below its first value. */
static bool follows_history(const struct plg_replay *replay)
{
    const struct plg_solver *solver = replay->solver;
    bool follows = true;
    struct plg_record *record = plg_record_lock(replay->run);
    for (size_t i = 0; i < solver->family_row_size; i++) {
        const double then = plg_history_get(&record->history, PLG_COLUMN_ROW + i, solver->update);
        const double first = plg_history_get(&record->history, PLG_COLUMN_ROW + i, 1);
        const double size = fmax(fabs(then), ROUNDING * fabs(first));
        if (i == solver->score || solver->algorithm->family->metrics[i].flags & PLG_METRIC_UNIT)
            follows &= isnan(then) || fabs(solver->row[i] - then) <= ROUNDING * size;
    }
    plg_record_unlock(record);
    return follows;
}

/* Its end alone would not do, since a run that converges may stray and come back. */
static enum plg_status cross(struct plg_run *run, const struct plg_checkpoint *from,
                             const struct plg_checkpoint *to, const struct plg_work *work,
                             bool *near, struct plg_error *error)
{
    struct plg_replay own = {.run = run};
    enum plg_status status = restore(&own, from, work, error);
    for (*near = status == PLG_OK; *near && own.solver->update < to->update;) {
        status = iterate(&own, NULL, work, error);
        *near = status == PLG_OK && follows_history(&own);
    }
    *near = *near && plg_checkpoint_distance(to, own.solver->dim, own.solver->theta) <= ROUNDING;
    discard(&own);
    return status == PLG_DIVERGED ? PLG_OK : status;
}

/* Whether a replay stays near the history between the kept updates on either side of this one. */
static enum plg_status stays_near(struct plg_run *run, uint32_t update, const struct plg_work *work,
                                  bool *near, struct plg_error *error)
{
    struct plg_record *record = plg_record_lock(run);
    const struct plg_checkpoints *kept = &record->checkpoints;
    struct plg_checkpoint *from = plg_checkpoint_retain(plg_checkpoints_before(kept, update));
    struct plg_checkpoint *to = plg_checkpoint_retain(plg_checkpoints_after(kept, update));
    struct plg_stretch stretch = {from ? from->update : 0, to ? to->update : 0, false};
    const bool known = stretch.from == record->stretch.from && stretch.to == record->stretch.to;
    stretch.near = known && record->stretch.near;
    plg_record_unlock(record);
    const enum plg_status status =
        known || !to ? PLG_OK : cross(run, from, to, work, &stretch.near, error);
    plg_checkpoint_release(from);
    plg_checkpoint_release(to);
    PLG_TRY(status);
    plg_record_lock(run)->stretch = stretch;
    plg_record_unlock(record);
    *near = stretch.near;
    return PLG_OK;
}

/* Makes the next update of the history again. If it comes out otherwise, what was kept stands. */
static enum plg_status repeat(struct plg_replay *replay, enum match match,
                              struct plg_witness *witness, const struct plg_work *work,
                              struct plg_error *error)
{
    const uint32_t update = replay->solver->update + 1;
    bool near = replay->state == PLG_REPLAY_NEAR;
    enum plg_status status = iterate(replay, witness, work, error);
    if (status != PLG_OK && status != PLG_DIVERGED)
        return status;
    const double hash = plg_theta_hash(replay->solver);
    struct plg_record *record = plg_record_lock(replay->run);
    const bool same = hash == plg_history_get(&record->history, PLG_COLUMN_HASH, update);
    struct plg_checkpoint *kept = plg_checkpoints_before(&record->checkpoints, update);
    kept = plg_checkpoint_retain(kept && kept->update == update ? kept : NULL);
    plg_record_unlock(record);

    const bool other = status == PLG_OK && !kept && (near || !same);
    if (other && !near && match == WITHIN_ROUNDING)
        PLG_TRY(stays_near(replay->run, update, work, &near, error));
    if (other && near) {
        replay->own->batches = PLG_BATCHES_APPROXIMATE;
        replay->state = PLG_REPLAY_NEAR;
    } else if (status != PLG_OK || other) {
        replay->state = PLG_REPLAY_LOST;
        status = PLG_FAIL(error, PLG_INVALID,
                          "update %u %s comes out differently here than where the run was made "
                          "(another processor or release, or an environment that does not replay); "
                          "its history stands",
                          update, kept ? "diverges, and so" : "was not kept, and");
    } else if (kept && !plg_checkpoint_equals(kept, &replay->solver->state)) {
        replay->own->batches = PLG_BATCHES_APPROXIMATE;
        status = load(replay, kept, error);
    } else {
        replay->state = PLG_REPLAY_ON_LOG;
    }
    plg_checkpoint_release(kept);
    return status;
}

static bool is_on_log(const struct plg_replay *replay, enum match match)
{
    return replay->state == PLG_REPLAY_ON_LOG ||
           (replay->state == PLG_REPLAY_NEAR && match == WITHIN_ROUNDING);
}

/* Whether the solver can be used as it is for this stance at this update. */
static bool is_there(const struct plg_replay *replay, const struct plg_record *record,
                     uint32_t update, enum plg_stance stance, enum match match,
                     const struct plg_work *work)
{
    if (!replay->solver || replay->solver->update != update)
        return false;
    if (replay->state == PLG_REPLAY_CARRIED)
        return stance == PLG_BEFORE_NEXT && replay->plan == plg_record_plan_after(record, update);
    return is_on_log(replay, match) &&
           (stance != PLG_JUST_MADE || update == 0 ||
            (replay->solver->batches != PLG_BATCHES_GONE && replay->view == record->view &&
             replay->solver->workers >= plg_pool_threads(work->pool)));
}

static enum plg_status travel(struct plg_replay *replay, uint32_t update, enum plg_stance stance,
                              enum match match, const struct plg_work *work,
                              struct plg_error *error)
{
    const uint32_t from = update - (stance == PLG_JUST_MADE && update > 0);
    struct plg_record *record = plg_record_lock(replay->run);
    const uint32_t end = record->standing.end;
    if (!replay->solver && is_there(&record->parked, record, update, stance, match, work)) {
        *replay = record->parked;
        record->parked = (struct plg_replay){.run = replay->run};
    }
    const bool there = is_there(replay, record, update, stance, match, work);
    struct plg_checkpoint *checkpoint = plg_checkpoint_retain(
        there || update > end ? NULL : plg_checkpoints_before(&record->checkpoints, from));
    plg_record_unlock(record);
    if (there)
        return PLG_OK;
    if (update > end)
        return PLG_FAIL(error, PLG_INVALID, "the run has made only %u updates", end);

    const bool on_the_way = replay->solver && is_on_log(replay, match) &&
                            replay->solver->update <= from &&
                            (!checkpoint || checkpoint->update <= replay->solver->update);
    enum plg_status status = on_the_way ? PLG_OK : restore(replay, checkpoint, work, error);
    plg_checkpoint_release(checkpoint);
    while (status == PLG_OK && replay->solver->update < update)
        status = repeat(replay, match, NULL, work, error);
    return status;
}

static enum plg_status seek(struct plg_replay *replay, uint32_t update, enum plg_stance stance,
                            enum match match, const struct plg_work *work, struct plg_error *error)
{
    PLG_TRY(plg_run_require_task(replay->run, error));
    PLG_TRY(plg_work_check(work, error));
    PLG_TRY(travel(replay, update, stance, match, work, error));
    const bool rounded = replay->rounded = replay->state == PLG_REPLAY_NEAR;
    /* Another thread may change the plan at any moment; a state that was carried keeps its own. */
    if (replay->state == PLG_REPLAY_CARRIED || (stance == PLG_JUST_MADE && update > 0))
        return PLG_OK;
    PLG_TRY(adopt(replay, update, stance == PLG_BEFORE_NEXT, work, error));
    replay->rounded = rounded;
    /* No later seek may take it for the history's own state. */
    if (rounded && replay->state == PLG_REPLAY_CARRIED)
        replay->state = PLG_REPLAY_EMPTY;
    return PLG_OK;
}

enum plg_status plg_replay_seek(struct plg_replay *replay, uint32_t update, enum plg_stance stance,
                                const struct plg_work *work, struct plg_error *error)
{
    return seek(replay, update, stance, SAME_BITS, work, error);
}

enum plg_status plg_replay_approach(struct plg_replay *replay, uint32_t update,
                                    enum plg_stance stance, const struct plg_work *work,
                                    struct plg_error *error)
{
    return seek(replay, update, stance, WITHIN_ROUNDING, work, error);
}

enum plg_status plg_replay_witness(struct plg_replay *replay, uint32_t update,
                                   struct plg_witness *witness, const struct plg_work *work,
                                   struct plg_error *error)
{
    PLG_TRY(travel(replay, update - 1, PLG_AFTER_UPDATE, SAME_BITS, work, error));
    return repeat(replay, SAME_BITS, witness, work, error);
}

struct plg_checkpoint *plg_replay_checkpoint(const struct plg_replay *replay)
{
    const struct plg_solver *solver = replay->solver;
    if (replay->state != PLG_REPLAY_ON_LOG ||
        plg_state_bytes(&solver->state) > PLG_CHECKPOINT_LIMIT)
        return NULL;
    struct plg_record *record = plg_record_lock(replay->run);
    struct plg_checkpoint *last =
        plg_checkpoint_retain(plg_checkpoints_before(&record->checkpoints, solver->update));
    plg_record_unlock(record);
    if (last && last->update == solver->update)
        return last;
    struct plg_checkpoint *checkpoint = plg_checkpoint_take(solver->update, &solver->state, last);
    plg_checkpoint_release(last);
    return checkpoint;
}

static uint32_t kept_before(const struct plg_run *run, uint32_t update)
{
    struct plg_record *record = plg_record_lock(run);
    const struct plg_checkpoint *checkpoint = plg_checkpoints_before(&record->checkpoints, update);
    const uint32_t found = checkpoint ? checkpoint->update : 0;
    plg_record_unlock(record);
    return found;
}

enum plg_status plg_run_reach(struct plg_run *run, uint32_t *update, const struct plg_work *work,
                              struct plg_error *error)
{
    if (run->history_only)
        return PLG_OK;
    struct plg_replay replay = {.run = run};
    enum plg_status status = PLG_OK;
    /* Checkpoints at halving distances make the next steps back quick. */
    for (uint32_t gap = *update - kept_before(run, *update); status == PLG_OK && gap > 0;) {
        gap /= 2;
        status = plg_replay_seek(&replay, *update - gap, PLG_AFTER_UPDATE, work, error);
        plg_run_keep(run, plg_replay_checkpoint(&replay), *update - gap);
    }
    if (replay.state == PLG_REPLAY_LOST) {
        *update = kept_before(run, *update);
        status = PLG_OK;
    }
    plg_replay_free(&replay);
    return status;
}
