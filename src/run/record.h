/* What a run holds that several threads use. The shell and the view never include it. */
#ifndef PLG_RUN_RECORD_H
#define PLG_RUN_RECORD_H

#include <pthread.h>

#include "run/checkpoints.h"
#include "run/history.h"
#include "run/replay.h"

/* The history's first columns; the solver's row follows. */
enum { PLG_COLUMN_UPDATE, PLG_COLUMN_SECONDS, PLG_COLUMN_HASH, PLG_COLUMN_PENDING, PLG_COLUMN_ROW };

struct plg_segment {
    struct plg_mark mark; /* its plan made the updates after this */
    struct plg_plan *plan;
};

/* The columns of a row of measurements. The quality is an enum plg_quality. */
enum { PLG_SAMPLE_UPDATE, PLG_SAMPLE_QUALITY, PLG_SAMPLE_VALUES };

/* What one probe has measured, in order of update. */
struct plg_measurements {
    const struct plg_probe *probe;
    size_t width, count;
    double *rows;
    struct plg_error failure;
};

/* What decides the settings of the update after the one where the run stands. */
enum plg_record_state {
    PLG_RECORD_CHANGED, /* the run's own plan, which has a change that the log lacks */
    PLG_RECORD_ON_LOG
};

struct plg_record {
    atomic_size_t references;
    pthread_mutex_t lock; /* guards all below */
    struct plg_standing standing;

    struct plg_plan *wanted; /* the run's own plan */
    enum plg_record_state state;
    bool current;  /* it may park a solver */
    unsigned view; /* changes when what probes have measured no longer holds */

    struct plg_segment *segments;
    size_t segment_count;
    struct plg_mark *events;
    size_t event_count;
    struct plg_history history;
    /* The history's last columns are the metrics of the algorithms in files that it has had. */
    size_t own_count;
    struct plg_own_column {
        char name[PLG_FORMULA_MAX_NAME + 1];
    } * own;
    struct plg_checkpoints checkpoints;
    /* The last stretch between two kept updates that was replayed to see whether it stays near. */
    struct plg_stretch {
        uint32_t from, to;
        bool near;
    } stretch;
    struct plg_replay parked; /* a solver that stands where the run does, for the next to use */
    size_t probe_count;
    struct plg_measurements samples[];
};

static inline struct plg_record *plg_record_lock(const struct plg_run *run)
{
    pthread_mutex_lock(&run->record->lock);
    return run->record;
}

static inline void plg_record_unlock(struct plg_record *record)
{
    pthread_mutex_unlock(&record->lock);
}

/* These need the lock. Those that give a bool give false if memory ran out. */

/* The segment that made an update; for update 0 the first, and past the end the last. */
const struct plg_segment *plg_record_segment(const struct plg_record *record, uint32_t update);
/* Neither is retained. */
struct plg_plan *plg_record_plan_of(const struct plg_record *record, uint32_t update);
struct plg_plan *plg_record_plan_after(const struct plg_record *record, uint32_t update);
bool plg_record_add_segment(struct plg_record *record, uint32_t after, struct plg_plan *plan);
/* Where the history has a column that training records; SIZE_MAX if it has none of that name. */
size_t plg_record_column(const struct plg_record *record, struct plg_column column);
bool plg_record_add_event(struct plg_record *record, uint32_t update, const char *text);
bool plg_record_add_row(struct plg_record *record, const struct plg_solver *solver, double seconds);

struct plg_measurements *plg_record_samples(struct plg_record *record,
                                            const struct plg_probe *probe);
size_t plg_measurements_before(const struct plg_measurements *samples,
                               size_t update); /* how many */
/* The row of an update, or NULL. */
const double *plg_measurements_get(const struct plg_measurements *samples, uint32_t update);
bool plg_measurements_put(struct plg_measurements *samples, const double *row);
/* Of the updates from `first` up to, but not including, `limit`. */
struct plg_summary plg_measurements_summarise(const struct plg_measurements *samples, size_t column,
                                              size_t first, size_t limit);

/* Whether a row has values, and is not the trace of an attempt. */
static inline bool plg_measurement_holds(const double *row)
{
    return row[PLG_SAMPLE_QUALITY] <= PLG_QUALITY_APPROXIMATE ||
           row[PLG_SAMPLE_QUALITY] == PLG_QUALITY_INCOMPLETE;
}

/* Whether a row, which may be NULL, lacks values that the run may yet give. */
static inline bool plg_measurement_is_due(const struct plg_run *run, const double *row)
{
    return !row || (row[PLG_SAMPLE_QUALITY] == PLG_QUALITY_INCOMPLETE && !run->history_only);
}

/* These take the lock themselves. */

/* A checkpoint of where it stands, retained; NULL if there can be none. */
struct plg_checkpoint *plg_replay_checkpoint(const struct plg_replay *replay);
/* Takes over the checkpoint, which may be NULL, and thins the others to the budget. */
void plg_run_keep(struct plg_run *run, struct plg_checkpoint *checkpoint, uint32_t focus);

/* For saving and opening. A bare run has no solver, and belongs to one thread, so it needs no lock.
 */

/* It has no history yet, not even of update 0. NULL if memory ran out. */
struct plg_run *plg_run_alloc_bare(struct plg_plan *plan, bool on_log);
/* The same run, whole, as it is now. NULL if memory ran out. */
struct plg_run *plg_run_copy_bare(const struct plg_run *run);
bool plg_run_is_on_log(const struct plg_run *run);
/* Its parent, if that is one of these bare runs and holds its past; otherwise NULL. */
const struct plg_run *plg_parent_among(const struct plg_run *run, struct plg_run *const *runs,
                                       size_t count);
/* Gives an empty bare run the history, log and events of another, up to an update. */
bool plg_record_copy_past(const struct plg_record *from, uint32_t end, struct plg_record *to);
bool plg_record_copy_samples(const struct plg_record *from, uint32_t end, struct plg_record *to);
/* Gives a bare run its solver. If its task cannot serve it, it becomes a run that is only history.
 */
enum plg_status plg_run_complete(struct plg_run *run, struct plg_error *error);

/* A whole number below 2^24, which the history can keep in a float. */
double plg_theta_hash(const struct plg_solver *solver);
/* As saved in workspaces. */
const char *plg_history_column_name(const struct plg_run *run, size_t column);
const char *plg_sample_column_name(const struct plg_probe *probe, size_t column);

#endif
