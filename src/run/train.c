#include "run/train.h"

#include <math.h>

#include "run/measure.h"
#include "run/record.h"

/* Short enough for other jobs to get their turn, and for a rollback to replay little. */
static const double SLICE_SECONDS = 2e-3;
/* A checkpoint that is not due must save at least twenty times what it costs to take. */
static const double WORTH_SECONDS_PER_BYTE = 1e-8;

bool plg_condition_holds(const struct plg_condition *condition, double value)
{
    switch (condition->relation) {
    case PLG_BELOW:
        return value < condition->bound;
    case PLG_AT_MOST:
        return value <= condition->bound;
    case PLG_AT_LEAST:
        return value >= condition->bound;
    case PLG_ABOVE:
        return value > condition->bound;
    }
    return false;
}

enum plg_status plg_goal_ahead(const struct plg_run *run, const struct plg_amount *amount,
                               struct plg_goal *goal, struct plg_error *error)
{
    *goal = (struct plg_goal){0};
    PLG_TRY(plg_run_require_task(run, error));
    PLG_TRY(plg_unit_find(run->solver, amount->unit, &goal->unit, error));
    const bool whole = goal->unit.metric->flags & PLG_METRIC_WHOLE;
    if (amount->count < 0 || (whole && amount->count != floor(amount->count)))
        return PLG_FAIL(error, PLG_INVALID, "an amount must be a %snumber from 0 up, not %g",
                        whole ? "whole " : "", amount->count);
    goal->limit = plg_run_value(run, goal->unit, plg_run_standing(run).update) + amount->count;
    return PLG_OK;
}

/* `due` is given whether the update is to be kept. */
static enum plg_status commit(const struct plg_replay *replay, double seconds, bool *due,
                              struct plg_error *error)
{
    const struct plg_solver *solver = replay->solver;
    struct plg_record *record = plg_record_lock(replay->run);
    const uint32_t end = record->standing.end;
    const size_t segments = record->segment_count;
    const bool changed =
        segments == 0 || !plg_plans_train_alike(record->segments[segments - 1].plan, replay->plan);
    /* In ticks of 60 ns, which the history can keep in half the space. */
    seconds = ceil(seconds * 0x1p24) * 0x1p-24 +
              plg_history_get(&record->history, PLG_COLUMN_SECONDS, end);
    bool stored = !changed || plg_record_add_segment(record, end, replay->plan);
    stored = stored && plg_record_add_row(record, solver, seconds);
    if (stored) {
        if (solver->event) /* a mark is not worth failing for */
            plg_record_add_event(record, solver->update, solver->event);
        if (changed)
            record->state = plg_plans_train_alike(replay->plan, record->wanted)
                                ? PLG_RECORD_ON_LOG
                                : PLG_RECORD_CHANGED;
        record->standing.update = record->standing.end = solver->update;
        record->standing.diverged = false;
        record->standing.revision++;
    } else if (record->segment_count > segments) {
        plg_plan_release(record->segments[--record->segment_count].plan);
    }
    record->checkpoints.budget = solver->checkpoint_budget;
    *due = plg_checkpoints_due(&record->checkpoints, solver->update);
    plg_record_unlock(record);
    return stored ? PLG_OK : PLG_NO_MEMORY(error);
}

static enum plg_status make_update(struct plg_replay *replay, uint32_t after,
                                   const struct plg_column *unit, const struct plg_work *work,
                                   struct plg_error *error)
{
    PLG_TRY(plg_replay_seek(replay, after, PLG_BEFORE_NEXT, work, error));
    if (!plg_unit_advances(unit, replay->solver))
        return PLG_FAIL(error, PLG_INVALID, "with these settings the run no longer counts %s",
                        unit->metric->name);
    /* Until the first update, other settings may give another start. */
    struct plg_checkpoint *start = after == 0 ? plg_replay_checkpoint(replay) : NULL;
    const double started = plg_clock();
    bool due = false;
    replay->state = PLG_REPLAY_EMPTY;
    enum plg_status status = plg_solver_iterate(replay->own, work, error);
    if (status == PLG_OK)
        status = commit(replay, plg_clock() - started, &due, error);
    if (status != PLG_OK) {
        plg_checkpoint_release(start);
        return status;
    }
    replay->state = PLG_REPLAY_ON_LOG;
    plg_run_keep(replay->run, start, 0);
    if (due)
        plg_run_keep(replay->run, plg_replay_checkpoint(replay), after + 1);
    return PLG_OK;
}

static enum plg_status repeat_update(struct plg_replay *replay, uint32_t after,
                                     const struct plg_work *work, struct plg_error *error)
{
    PLG_TRY(plg_replay_seek(replay, after + 1, PLG_AFTER_UPDATE, work, error));
    struct plg_record *record = plg_record_lock(replay->run);
    record->standing.update = after + 1;
    record->standing.revision++;
    plg_record_unlock(record);
    return PLG_OK;
}

static enum plg_status test_until(struct plg_training *training, uint32_t update,
                                  const struct plg_work *work, bool *holds, struct plg_error *error)
{
    const struct plg_condition *until = &training->goal.until;
    const struct plg_probe *probe = until->column.probe;
    struct plg_replay *replay = &training->replay;
    if (probe) {
        double values[PLG_PROBE_MAX_METRICS];
        PLG_TRY(plg_replay_probe(replay, probe, update, work, values, error));
        *holds = plg_condition_holds(until, values[until->column.index]);
        return PLG_OK;
    }
    PLG_TRY(plg_replay_seek(replay, update, PLG_AFTER_UPDATE, work, error));
    const bool is_score = until->column.index == PLG_COLUMN_ROW + replay->solver->score;
    *holds = plg_condition_holds(until, plg_run_value(replay->run, until->column, update)) &&
             !(is_score && replay->solver->score_pending);
    return PLG_OK;
}

static bool end_with(struct plg_training *training, enum plg_outcome outcome)
{
    training->outcome = outcome;
    return true;
}

static bool end_in_error(struct plg_training *training, enum plg_status status)
{
    if (status != PLG_DIVERGED)
        return end_with(training,
                        status == PLG_CANCELLED ? PLG_OUTCOME_STOPPED : PLG_OUTCOME_FAILED);
    struct plg_record *record = plg_record_lock(training->replay.run);
    record->standing.diverged = true;
    plg_record_unlock(record);
    return end_with(training, PLG_OUTCOME_DIVERGED);
}

/* Makes one update, or returns true because the training is over. */
static bool advance(struct plg_training *training, const struct plg_work *work)
{
    const struct plg_goal *goal = &training->goal;
    struct plg_replay *replay = &training->replay;
    struct plg_record *record = plg_record_lock(replay->run);
    const uint32_t update = record->standing.update;
    const double distance = plg_history_get(&record->history, goal->unit.index, update);
    const bool rewound = update < record->standing.end;
    const bool departs = rewound && record->state == PLG_RECORD_CHANGED;
    plg_record_unlock(record);

    bool holds = false;
    enum plg_status status = goal->until.column.metric
                                 ? test_until(training, update, work, &holds, &training->error)
                                 : PLG_OK;
    if (status != PLG_OK)
        return end_in_error(training, status);
    if (holds)
        return end_with(training, PLG_OUTCOME_REACHED);
    if (distance >= goal->limit * (1 - 1e-13)) /* sums of fractions fall just short */
        return end_with(training, PLG_OUTCOME_LIMIT);
    if (departs)
        return end_with(training, PLG_OUTCOME_FORK);
    status = rewound ? repeat_update(replay, update, work, &training->error)
                     : make_update(replay, update, &goal->unit, work, &training->error);
    if (rewound && replay->state == PLG_REPLAY_LOST)
        return end_with(training, PLG_OUTCOME_FORK);
    return status != PLG_OK && end_in_error(training, status);
}

/* Leaves a checkpoint where the run stands, so that a saved run can go on anywhere. */
static void finish(struct plg_training *training, const struct plg_work *work)
{
    struct plg_replay *replay = &training->replay;
    uint32_t update = plg_run_standing(replay->run).update;
    const bool unfinished = replay->state != PLG_REPLAY_ON_LOG;
    if (update > 0)
        plg_run_keep(replay->run, plg_replay_checkpoint(replay), update);
    plg_replay_free(replay);
    struct plg_record *record = plg_record_lock(replay->run);
    const bool replay_is_short = record->checkpoints.count > 0 ||
                                 plg_history_get(&record->history, PLG_COLUMN_SECONDS, update) < 1;
    plg_record_unlock(record);
    struct plg_error ignored;
    if (unfinished && replay_is_short)
        plg_run_reach(replay->run, &update, &(struct plg_work){.pool = work->pool}, &ignored);

    plg_record_lock(replay->run);
    record->standing.training = false;
    record->standing.revision++;
    plg_record_unlock(record);
    training->seconds = plg_clock() - training->started;
}

/* Between the updates that are due, one checkpoint moves along with a long run, so that stopping or
 * saving it loses little. */
static void keep_up(struct plg_training *training)
{
    struct plg_replay *replay = &training->replay;
    if (replay->state != PLG_REPLAY_ON_LOG)
        return;
    const uint32_t update = replay->solver->update;
    struct plg_record *record = plg_record_lock(replay->run);
    const struct plg_checkpoint *last = plg_checkpoints_before(&record->checkpoints, update);
    const double saved =
        plg_history_get(&record->history, PLG_COLUMN_SECONDS, update) -
        plg_history_get(&record->history, PLG_COLUMN_SECONDS, last ? last->update : 0);
    const bool worth =
        saved > WORTH_SECONDS_PER_BYTE * (double)plg_state_bytes(&replay->solver->state);
    plg_record_unlock(record);
    struct plg_checkpoint *checkpoint = worth ? plg_replay_checkpoint(replay) : NULL;
    if (!checkpoint)
        return;
    plg_record_lock(replay->run);
    plg_checkpoints_spare(&record->checkpoints, training->moving);
    plg_record_unlock(record);
    plg_run_keep(replay->run, checkpoint, training->moving = update);
}

static bool train_slice(struct plg_job *job, const struct plg_work *work)
{
    struct plg_training *training = (struct plg_training *)job;
    const double pace = training->goal.pace, started = plg_clock();
    for (double now = started; now - started < SLICE_SECONDS; now = plg_clock()) {
        if (advance(training, work)) {
            finish(training, work);
            return true;
        }
        if (pace > 0) {
            /* Lost time is not made up beyond one slice. */
            job->not_before = fmax(job->not_before, now - SLICE_SECONDS) + 1 / pace;
            if (job->not_before > plg_clock())
                break;
        }
    }
    keep_up(training);
    return false;
}

void plg_training_prepare(struct plg_training *training, struct plg_run *run,
                          const struct plg_goal *goal)
{
    *training =
        (struct plg_training){.job = {.slice = train_slice, .priority = PLG_PRIORITY_TRAINING},
                              .goal = *goal,
                              .replay = {.run = plg_run_retain(run)},
                              .started = plg_clock()};
    struct plg_record *record = plg_record_lock(run);
    struct plg_standing *standing = &record->standing;
    standing->training = true;
    standing->unit = training->goal.unit;
    standing->from = plg_history_get(&record->history, standing->unit.index, standing->update);
    standing->limit = training->goal.limit;
    standing->started = training->started;
    standing->revision++;
    plg_record_unlock(record);
}

void plg_training_complete(struct plg_training *training, const struct plg_work *work)
{
    while (!train_slice(&training->job, work))
        continue;
}

void plg_training_end(struct plg_training *training)
{
    struct plg_run *run = training->replay.run;
    if (!run)
        return;
    struct plg_error ignored; /* the next command tries again */
    plg_run_settle(run, &ignored);
    plg_run_release(run);
    training->replay.run = NULL;
}
