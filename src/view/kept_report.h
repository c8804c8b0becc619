/* What a command has found, kept for its panes while the run stays as it was. Once the run moves,
 * or if the user plots them unasked, the panes compute results of their own. */
#ifndef PLG_VIEW_KEPT_REPORT_H
#define PLG_VIEW_KEPT_REPORT_H

#include "view/pane.h"

/* The state of the first pane of a group. */
struct plg_kept_report {
    struct plg_plan *plan;
    unsigned run;
    uint32_t standing, update;
    struct plg_shared_report *report;
};

/* Copies a report on `update`, and puts up `panes` unless that is NULL. */
void plg_kept_report_set(struct plg_view *view, const struct plg_pane *holder, const char *panes,
                         const struct plg_run *run, uint32_t update, const void *report,
                         size_t size);
void plg_kept_report_release(void *state);
/* Gives a new view the whole state of every pane that keeps a report. The reports are shared. */
void plg_kept_reports_share(struct plg_view *from, struct plg_view *to);
bool plg_kept_reports_same(struct plg_view *a, struct plg_view *b);

/* The holder's report if it still stands, or else NULL. */
const void *plg_scene_kept_report(const struct plg_scene *scene, const struct plg_pane *holder);
/* That, or else the scene's own pane's result. */
const void *plg_scene_report(const struct plg_scene *scene, const struct plg_pane *holder,
                             uint32_t variant, struct plg_figure *figure);

struct plg_variance_request;
/* The panes of `variance` go on with these estimators and this batch once the run moves. */
void plg_cloud_keep_request(struct plg_view *view, const struct plg_variance_request *request);

#endif
