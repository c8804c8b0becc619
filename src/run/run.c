#include <stdlib.h>
#include <string.h>

#include "run/record.h"
#include "run/stand_in.h"

/* Validates the plan, too. */
static enum plg_status describe(const struct plg_run *run, const struct plg_plan *plan,
                                struct plg_solver **solver, struct plg_error *error)
{
    return run->history_only
               ? plg_stand_in_alloc(run, plan, solver, error)
               : plg_solver_alloc(plan->task, plan->algorithm, &plan->config, 1, solver, error);
}

static size_t count_metrics(const struct plg_metric *metrics)
{
    size_t count = 0;
    while (metrics[count].name)
        count++;
    return count;
}

struct plg_run *plg_run_alloc_bare(struct plg_plan *plan, bool on_log)
{
    size_t probe_count = 0;
    while (plg_probes[probe_count])
        probe_count++;
    struct plg_run *run = calloc(1, sizeof *run);
    struct plg_record *record = calloc(1, sizeof *record + probe_count * sizeof *record->samples);
    if (!run || !record) {
        free(run);
        free(record);
        return NULL;
    }
    run->record = record;
    run->plan = record->wanted = plg_plan_retain(plan);
    atomic_init(&record->references, 1);
    pthread_mutex_init(&record->lock, NULL);
    record->state = on_log ? PLG_RECORD_ON_LOG : PLG_RECORD_CHANGED;
    record->parked.run = run;
    record->history.width = PLG_COLUMN_ROW + count_metrics(plan->algorithm->family->metrics);
    record->probe_count = probe_count;
    for (size_t i = 0; i < probe_count; i++) {
        record->samples[i].probe = plg_probes[i];
        record->samples[i].width = PLG_SAMPLE_VALUES + count_metrics(plg_probes[i]->metrics);
    }
    return run;
}

bool plg_run_is_on_log(const struct plg_run *run)
{
    return run->record->state == PLG_RECORD_ON_LOG;
}

const struct plg_run *plg_parent_among(const struct plg_run *run, struct plg_run *const *runs,
                                       size_t count)
{
    while (run->forked_at > 0 && count-- > 0)
        if (runs[count]->id == run->parent && runs[count]->plan->task == run->plan->task &&
            runs[count]->record->standing.end >= run->forked_at)
            return runs[count];
    return NULL;
}

/* Takes over the bare run, which may be NULL, and gives it a solver. */
static enum plg_status hand_over(struct plg_run *made, struct plg_run **run,
                                 struct plg_error *error)
{
    if (!made)
        return PLG_NO_MEMORY(error);
    enum plg_status status = describe(made, made->plan, &made->solver, error);
    if (status == PLG_OK && made->record->history.rows == 0 &&
        !plg_record_add_row(made->record, made->solver, 0))
        status = PLG_NO_MEMORY(error);
    if (status == PLG_OK)
        *run = made;
    else
        plg_run_release(made);
    return status;
}

enum plg_status plg_run_alloc(struct plg_plan *plan, struct plg_run **run, struct plg_error *error)
{
    return hand_over(plg_run_alloc_bare(plan, false), run, error);
}

/* A plug-in, for one, may have been built again with other sizes. */
static enum plg_status check_theta(const struct plg_run *run, struct plg_error *error)
{
    const struct plg_checkpoint *last =
        plg_checkpoints_before(&run->record->checkpoints, UINT32_MAX);
    const struct plg_array *theta =
        last ? plg_arrays_find(last->layout->arrays, last->layout->count, "theta") : NULL;
    if (!last || (theta && theta->bytes == run->solver->dim * sizeof(double)))
        return PLG_OK;
    return PLG_FAIL(error, PLG_INVALID, "θ had %zu numbers, and would now have %zu",
                    theta ? theta->bytes / sizeof(double) : 0, run->solver->dim);
}

enum plg_status plg_run_complete(struct plg_run *run, struct plg_error *error)
{
    const struct plg_task *task = run->plan->task;
    const char *reason = task->absence;
    if (!reason && describe(run, run->plan, &run->solver, error) == PLG_OK &&
        check_theta(run, error) == PLG_OK)
        return PLG_OK;
    if (!reason)
        plg_error_prefix(error,
                         "%s no longer fits it: ", task->path ? task->path : task->type->name);
    plg_solver_free(run->solver);
    run->solver = NULL;
    if (!(run->history_only = strdup(reason ? reason : error->message)))
        return PLG_NO_MEMORY(error);
    return describe(run, run->plan, &run->solver, error);
}

struct plg_run *plg_run_retain(struct plg_run *run)
{
    atomic_fetch_add(&run->record->references, 1);
    return run;
}

void plg_run_release(struct plg_run *run)
{
    if (!run || atomic_fetch_sub(&run->record->references, 1) > 1)
        return;
    struct plg_record *record = run->record;
    plg_run_set_current(run, false);
    for (size_t i = 0; i < record->segment_count; i++)
        plg_plan_release(record->segments[i].plan);
    for (size_t i = 0; i < record->probe_count; i++)
        free(record->samples[i].rows);
    free(record->segments);
    free(record->events);
    free(record->own);
    plg_history_free(&record->history);
    plg_checkpoints_free(&record->checkpoints);
    pthread_mutex_destroy(&record->lock);
    free(record);
    plg_solver_free(run->solver);
    plg_plan_release(run->plan);
    free(run->history_only);
    free(run);
}

void plg_run_set_current(struct plg_run *run, bool current)
{
    struct plg_record *record = plg_record_lock(run);
    struct plg_replay parked = {.run = run};
    record->current = current;
    if (!current) {
        parked = record->parked;
        record->parked = (struct plg_replay){.run = run};
    }
    plg_record_unlock(record);
    plg_replay_free(&parked);
}

/* It is on the log if that, from where the run stands, has nothing but this plan. */
static enum plg_record_state state_under(const struct plg_record *record,
                                         const struct plg_plan *plan)
{
    if (record->segment_count == 0)
        return PLG_RECORD_CHANGED;
    const struct plg_segment *segment = plg_record_segment(record, record->standing.update + 1);
    const bool agrees = segment == &record->segments[record->segment_count - 1] &&
                        plg_plans_train_alike(segment->plan, plan);
    return agrees ? PLG_RECORD_ON_LOG : PLG_RECORD_CHANGED;
}

static bool copy_updates(const struct plg_record *from, uint32_t end, struct plg_record *to)
{
    bool copied = plg_record_copy_past(from, end, to);
    const struct plg_checkpoints *kept = &from->checkpoints;
    for (size_t i = 0; i < kept->count && kept->items[i]->update <= end; i++)
        copied &= plg_checkpoints_add(&to->checkpoints, kept->items[i]);
    return copied;
}

static bool copy_record(const struct plg_record *from, bool whole, struct plg_record *to)
{
    const uint32_t end = whole ? from->standing.end : from->standing.update;
    to->standing = (struct plg_standing){
        .update = from->standing.update, .end = end, .diverged = whole && from->standing.diverged};
    /* A fork of the start has nothing to share. */
    if (end == 0 && !whole)
        return true;
    const bool copied = copy_updates(from, end, to) && plg_record_copy_samples(from, end, to);
    to->state = whole ? from->state : state_under(to, to->wanted);
    return copied;
}

static struct plg_run *copy(const struct plg_run *run, bool whole)
{
    struct plg_record *from = plg_record_lock(run);
    struct plg_run *made = plg_run_alloc_bare(from->wanted, false);
    const bool copied = made && copy_record(from, whole, made->record);
    plg_record_unlock(from);
    if (!copied || (run->history_only && !(made->history_only = strdup(run->history_only)))) {
        plg_run_release(made);
        return NULL;
    }
    made->id = whole ? run->id : 0;
    made->parent = whole ? run->parent : run->id;
    made->forked_at = whole ? run->forked_at : made->record->standing.update;
    return made;
}

struct plg_run *plg_run_copy_bare(const struct plg_run *run)
{
    return copy(run, true);
}

enum plg_status plg_run_fork(const struct plg_run *run, struct plg_run **fork,
                             struct plg_error *error)
{
    PLG_TRY(plg_run_require_task(run, error));
    return hand_over(copy(run, false), fork, error);
}

enum plg_status plg_run_clone(const struct plg_run *run, struct plg_run **clone,
                              struct plg_error *error)
{
    return hand_over(copy(run, true), clone, error);
}

enum plg_status plg_run_clone_past(const struct plg_run *run, struct plg_plan *plan,
                                   struct plg_standing then, struct plg_run **clone,
                                   struct plg_error *error)
{
    if (run->history_only) {
        PLG_TRY(plg_run_clone(run, clone, error));
        (*clone)->record->standing.update = then.update;
        return PLG_OK;
    }
    struct plg_run *made = plg_run_alloc_bare(plan, false);
    if (!made)
        return PLG_NO_MEMORY(error);
    struct plg_record *from = plg_record_lock(run), *to = made->record;
    /* Until the first update, a change of settings rewrites the start. */
    const bool copied = then.end == 0 || copy_updates(from, then.end, to);
    plg_record_unlock(from);
    to->standing =
        (struct plg_standing){.update = then.update, .end = then.end, .diverged = then.diverged};
    to->state = state_under(to, plan);
    made->id = run->id;
    made->parent = run->parent;
    made->forked_at = run->forked_at;
    if (!copied)
        plg_run_release(made);
    return hand_over(copied ? made : NULL, clone, error);
}

static void forget_samples(struct plg_record *record)
{
    record->view++;
    for (size_t i = 0; i < record->probe_count; i++) {
        record->samples[i].count = 0;
        record->samples[i].failure.status = PLG_OK;
    }
}

static enum plg_status replace_plan(struct plg_run *run, struct plg_plan *plan, bool by_hand,
                                    struct plg_error *error)
{
    struct plg_solver *solver;
    PLG_TRY(describe(run, plan, &solver, error));
    struct plg_plan *old = run->plan;
    struct plg_record *record = plg_record_lock(run);
    if (by_hand && !plg_plans_train_alike(old, plan))
        record->state = state_under(record, plan);
    if (record->standing.end == 0 || !plg_plans_look_alike(old, plan))
        forget_samples(record);
    if (record->standing.end == 0) { /* what is known at the start may depend on the settings */
        record->history.rows = 0;
        plg_record_add_row(record, solver, 0);
    }
    run->plan = record->wanted = plg_plan_retain(plan);
    record->standing.revision++;
    plg_record_unlock(record);
    plg_plan_release(old);
    plg_solver_free(run->solver);
    run->solver = solver;
    run->edits++;
    return PLG_OK;
}

enum plg_status plg_run_set_plan(struct plg_run *run, struct plg_plan *plan,
                                 struct plg_error *error)
{
    PLG_TRY(plg_run_require_task(run, error));
    return replace_plan(run, plan, true, error);
}

enum plg_status plg_run_settle(struct plg_run *run, struct plg_error *error)
{
    struct plg_record *record = plg_record_lock(run);
    const struct plg_plan *next = plg_record_plan_after(record, record->standing.update);
    plg_record_unlock(record);
    if (plg_plans_train_alike(next, run->plan))
        return PLG_OK;
    struct plg_plan *plan;
    PLG_TRY(plg_plan_with_view(next, run->plan, &plan, error));
    const enum plg_status status = replace_plan(run, plan, false, error);
    plg_plan_release(plan);
    return status;
}

enum plg_status plg_run_move(struct plg_run *run, uint32_t update, struct plg_error *error)
{
    struct plg_record *record = plg_record_lock(run);
    record->standing.update = update;
    record->standing.revision++;
    if (record->state == PLG_RECORD_CHANGED)
        record->state = state_under(record, run->plan);
    plg_record_unlock(record);
    return plg_run_settle(run, error);
}

enum plg_status plg_run_restore(struct plg_run *run, struct plg_error *error)
{
    struct plg_record *record = plg_record_lock(run);
    const uint32_t end = record->standing.end;
    record->state = end > 0 ? PLG_RECORD_ON_LOG : PLG_RECORD_CHANGED;
    plg_record_unlock(record);
    return plg_run_move(run, end, error);
}
