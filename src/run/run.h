/* A run is its start plus a log of plans, and the history that followed, and the updates that it
 * has kept. Any state along it is had through run/replay.h, so rewinding only moves a number.
 *
 * One thread, the owner, makes, changes and reads the fields of runs. The functions under
 * "Reading" may be called from any thread, also while the run trains. */
#ifndef PLG_RUN_RUN_H
#define PLG_RUN_RUN_H

#include "probe/probe.h"
#include "run/plan.h"

struct plg_run {
    unsigned id;           /* given by the lab, from 1 */
    unsigned parent;       /* the run that it was forked from, or 0 */
    uint32_t forked_at;    /* the last update that it shares with its parent */
    struct plg_plan *plan; /* for the next update */
    /* Describes `plan` (params, common, panes, caveats, what applies). It is never iterated. */
    struct plg_solver *solver;
    size_t edits;              /* how often `plan` has been replaced */
    struct plg_record *record; /* see run/record.h */
    /* NULL, or why a saved run's task cannot serve it. Its curves are then all that can be had, and
     * `solver` has no params. It never changes, so any thread may read it. */
    char *history_only;
};

enum plg_status plg_run_alloc(struct plg_plan *plan, struct plg_run **run, struct plg_error *error);
/* A new run that shares this one's past up to where it stands. */
enum plg_status plg_run_fork(const struct plg_run *run, struct plg_run **fork,
                             struct plg_error *error);
/* The same run, whole, as it is now. It is cheap, and for any thread. */
enum plg_status plg_run_clone(const struct plg_run *run, struct plg_run **clone,
                              struct plg_error *error);
struct plg_run *plg_run_retain(struct plg_run *run);
void plg_run_release(struct plg_run *run); /* takes NULL */

/* Fails, with the reason, if the run is only history. For any thread. */
enum plg_status plg_run_require_task(const struct plg_run *run, struct plg_error *error);

/* The current run holds on to a solver, so that a command need not make one. */
void plg_run_set_current(struct plg_run *run, bool current);
/* About how many bytes its kept updates take, beyond those that it shares with its parent. */
size_t plg_run_kept_bytes(const struct plg_run *run);
void plg_run_thin(struct plg_run *run, size_t budget);
/* Names the lasting state that its plan needs and its last update did not leave, if any. */
void plg_run_describe_fresh_state(const struct plg_run *run, struct plg_text *out);

/* From the next update on. The plan must start alike. If it fails, nothing changes. */
enum plg_status plg_run_set_plan(struct plg_run *run, struct plg_plan *plan,
                                 struct plg_error *error);
/* Stands at another update of its history. It takes the settings that it had there, unless they
 * have been changed since the last update. Not while it trains. */
enum plg_status plg_run_move(struct plg_run *run, uint32_t update, struct plg_error *error);

/* Stands at its end again, with the settings that it had there, whatever was changed since. */
enum plg_status plg_run_restore(struct plg_run *run, struct plg_error *error);
/* Brings `plan` up to date where training has followed the log past a change of settings. */
enum plg_status plg_run_settle(struct plg_run *run, struct plg_error *error);

/* Something that has a value at each update. */
struct plg_column {
    const struct plg_metric *metric;
    const struct plg_probe *probe; /* NULL if training records it; otherwise measured on demand */
    size_t index;
};

/* The columns are update, the family's, seconds, then the probes'. This moves `place` on to the
 * first that applies to the solver, unless it is at one, and gives false if there is none. */
bool plg_column_from(const struct plg_solver *solver, size_t *place, struct plg_column *column);
/* By name or alias; "score" is whichever metric the solver is scored by. */
bool plg_column_named(const struct plg_solver *solver, const char *name, struct plg_column *column);
enum plg_status plg_column_find(const struct plg_solver *solver, const char *name,
                                struct plg_column *column, struct plg_error *error);
bool plg_unit_advances(const struct plg_column *unit, const struct plg_solver *solver);
/* The same among units, where a prefix or a plural will do, and "" is updates. */
enum plg_status plg_unit_find(const struct plg_solver *solver, const char *name,
                              struct plg_column *column, struct plg_error *error);
struct plg_column plg_column_of_row(const struct plg_solver *solver, size_t index); /* as score */

/* Reading */

struct plg_standing {
    uint32_t update;   /* where it stands */
    uint32_t end;      /* the last update of its history; more than `update` after `back` */
    bool diverged;     /* the update after `update` was refused */
    uint64_t revision; /* grows whenever anything that can be read changes */
    bool training;
    /* While it trains, it is on its way from `from` to `limit` of `unit`: */
    struct plg_column unit;
    double from, limit;
    double started; /* on plg_clock() */
};
struct plg_standing plg_run_standing(const struct plg_run *run);
/* A copy of the run as it was when it had this plan and standing. It lacks what probes have
 * measured, unless it is only history, and so it does not depend on what was looked at. */
enum plg_status plg_run_clone_past(const struct plg_run *run, struct plg_plan *plan,
                                   struct plg_standing then, struct plg_run **clone,
                                   struct plg_error *error);

/* NaN where there is none, or none has been measured. */
double plg_run_value(const struct plg_run *run, struct plg_column column, uint32_t update);
bool plg_run_measured(const struct plg_run *run, const struct plg_probe *probe, uint32_t update);
/* The last update at which a unit is at most `x`; 0 if there is none. */
uint32_t plg_run_update_at(const struct plg_run *run, struct plg_column unit, double x);

/* The finite values of a column over some updates. */
struct plg_bucket {
    size_t count;    /* if 0, the rest means nothing */
    uint32_t update; /* the first that has one */
    double x;        /* the unit there */
    double min, max, mean;
};
/* Fills bucket i from the updates where edges[i] <= unit < edges[i + 1], over the whole history.
 * The time taken follows `count`, and hardly the length of the run. */
void plg_run_buckets(const struct plg_run *run, struct plg_column unit, struct plg_column column,
                     const double *edges, size_t count, struct plg_bucket *buckets);

struct plg_mark {
    uint32_t update;
    bool is_setting; /* settings changed after this update; otherwise an event of the solver's */
    char text[59];   /* such as "eta=0.02" */
};
/* Gives the changes of settings, then the events, each thinned evenly if there is no room. */
size_t plg_run_marks(const struct plg_run *run, struct plg_mark *marks, size_t capacity);

/* How a measurement came about. Workspaces hold the first two as numbers. */
enum plg_quality {
    PLG_QUALITY_EXACT,
    PLG_QUALITY_APPROXIMATE, /* from batches or a state that were made again, with other bits */
    PLG_QUALITY_LOST,        /* it has no values, since the update cannot be had here */
    PLG_QUALITY_FAILED,      /* it has none, since the probe failed */
    PLG_QUALITY_INCOMPLETE   /* saved when the probe had fewer metrics, so worth measuring again */
};
/* Whether any from `first` to `last` has that quality. `probe` may be NULL, which has none. */
bool plg_run_has_quality(const struct plg_run *run, const struct plg_probe *probe, uint32_t first,
                         uint32_t last, enum plg_quality quality);

/* Why a probe could not measure this run, if it could not. */
bool plg_run_probe_failed(const struct plg_run *run, const struct plg_probe *probe,
                          struct plg_error *error);

/* The plan that made an update of the history (from 1), retained. `last` is given the last update
 * that it made in a row. */
struct plg_plan *plg_run_plan_at(const struct plg_run *run, uint32_t update, uint32_t *last);

#endif
