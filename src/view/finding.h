/* What a command has found, kept for its panes while the run stays as it was. Once the run moves,
 * or if the user plots them unasked, the panes make studies of their own. */
#ifndef PLG_VIEW_FINDING_H
#define PLG_VIEW_FINDING_H

#include "view/pane.h"

/* The state of the first pane of a group. */
struct plg_finding {
    struct plg_plan *plan;
    unsigned run;
    uint32_t standing, update;
    void *report;
};

/* Copies a report on `update`, and puts up `panes` unless that is NULL. */
void plg_finding_leave(struct plg_view *view, const struct plg_pane *holder, const char *panes,
                       const struct plg_run *run, uint32_t update, const void *report, size_t size);
void plg_finding_release(void *state);

/* The holder's report if it still stands, or else the scene's own pane's study. */
const void *plg_scene_finding(const struct plg_scene *scene, const struct plg_pane *holder,
                              uint32_t variant, struct plg_figure *figure);

#endif
