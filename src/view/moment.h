/* What the panes showed at one moment, so that they can be drawn later. It copies no history, since
 * a run's history only grows: it notes how far each run had come. */
#ifndef PLG_VIEW_MOMENT_H
#define PLG_VIEW_MOMENT_H

#include "view/view.h"

struct plg_moment_run {
    struct plg_run *run;
    struct plg_plan *plan;
    struct plg_standing standing;
};

struct plg_moment {
    struct plg_text panes;
    bool featured; /* a command had put the panes up */
    size_t run_count;
    struct plg_moment_run runs[PLG_MAX_SHOWN_RUNS + PLG_MAX_PANES]; /* the current one first */
    /* Private: */
    size_t references;
    struct plg_group *group;
    struct plg_lab lab;
    struct plg_view *view;
};

/* Which earlier runs a moment may show beside the current one. */
struct plg_run_filter {
    bool (*admits)(const struct plg_run *run, const void *context);
    const void *context;
};

/* These are for the lab's owner. */

/* NULL if there is nothing to see yet, or memory ran out. */
struct plg_moment *plg_moment_take(struct plg_view *view, struct plg_run_filter filter);
struct plg_moment *plg_moment_retain(struct plg_moment *moment);
void plg_moment_release(struct plg_moment *moment); /* takes NULL */
/* Whether the same panes were chosen in the same way, of the same updates and findings. */
bool plg_moments_alike(const struct plg_moment *a, const struct plg_moment *b);

/* These are for any one thread at a time, which owns the view until it closes the moment. */

/* Gives a view of copies of the runs as they were. Close the moment even if this fails. */
enum plg_status plg_moment_open(struct plg_moment *moment, struct plg_view **view,
                                struct plg_error *error);
void plg_moment_close(struct plg_moment *moment);

#endif
