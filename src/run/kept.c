/* A run's kept updates: adding to them, their cost, and what they hold. */
#include <string.h>

#include "base/pages.h"
#include "run/record.h"

void plg_run_keep(struct plg_run *run, struct plg_checkpoint *checkpoint, uint32_t focus)
{
    if (!checkpoint)
        return;
    struct plg_record *record = plg_record_lock(run);
    const size_t before = record->checkpoints.bytes;
    /* If memory has run out, the update is had by replay. */
    plg_checkpoints_add(&record->checkpoints, checkpoint);
    plg_expect_growth(before, record->checkpoints.bytes);
    const size_t budget = record->checkpoints.budget;
    plg_checkpoints_thin(&record->checkpoints, budget ? budget : PLG_CHECKPOINT_BUDGET, focus);
    plg_record_unlock(record);
    plg_checkpoint_release(checkpoint);
}

size_t plg_run_kept_bytes(const struct plg_run *run)
{
    struct plg_record *record = plg_record_lock(run);
    const struct plg_checkpoints *kept = &record->checkpoints;
    const bool shares = run->forked_at > 0 && kept->count > 0 && kept->items[0]->references > 1;
    const double own = shares ? 1 - (double)run->forked_at / record->standing.end : 1;
    const size_t bytes = (size_t)(own * (double)kept->bytes);
    plg_record_unlock(record);
    return bytes;
}

void plg_run_thin(struct plg_run *run, size_t budget)
{
    struct plg_record *record = plg_record_lock(run);
    plg_checkpoints_thin(&record->checkpoints, budget, record->standing.update);
    record->checkpoints.doublings = 0; /* if it goes on, it has room again */
    plg_record_unlock(record);
}

/* The first word of an array's name says whose it is. */
static const char *owner_of(const char *name)
{
    static const char *const owners[][2] = {{"policy", "the optimizer's moments"},
                                            {"critic", "the critic"},
                                            {"baseline", "the baseline"},
                                            {"window_of", "the window"},
                                            {"epoch", "the epoch"},
                                            {"snapshot", "the epoch"}};
    for (size_t i = 0; i < PLG_COUNT_OF(owners); i++)
        if (plg_name_starts_with(name, owners[i][0]))
            return owners[i][1];
    return "the algorithm's memory";
}

void plg_run_describe_fresh_state(const struct plg_run *run, struct plg_text *out)
{
    struct plg_record *record = plg_record_lock(run);
    const struct plg_checkpoint *last =
        plg_checkpoints_before(&record->checkpoints, record->standing.update);
    const struct plg_state *state = &run->solver->state;
    for (size_t i = 0; last && last->update > 0 && i < state->count; i++) {
        const struct plg_array *array = &state->arrays[i];
        const struct plg_array *old =
            plg_arrays_find(last->layout->arrays, last->layout->count, array->name);
        const char *owner = owner_of(array->name);
        if ((!old || old->bytes != array->bytes) && !strstr(plg_text_string(out), owner))
            plg_text_add(out, "%s%s", out->length ? ", " : "", owner);
    }
    plg_record_unlock(record);
}
