#include "view/kept_report.h"

#include <stdlib.h>
#include <string.h>

/* It never changes. Only the lab's owner counts its references. */
struct plg_shared_report {
    size_t references;
    max_align_t data[];
};

void plg_kept_report_release(void *state)
{
    struct plg_kept_report *kept = state;
    plg_plan_release(kept->plan);
    if (kept->report && --kept->report->references == 0)
        free(kept->report);
    *kept = (struct plg_kept_report){0};
}

void plg_kept_report_set(struct plg_view *view, const struct plg_pane *holder, const char *panes,
                         const struct plg_run *run, uint32_t update, const void *report,
                         size_t size)
{
    struct plg_kept_report *kept = plg_view_state(view, holder);
    plg_kept_report_release(kept);
    *kept =
        (struct plg_kept_report){plg_plan_retain(run->plan), run->id, plg_run_standing(run).update,
                                 update, malloc(sizeof *kept->report + size)};
    if (kept->report) {
        kept->report->references = 1;
        memcpy(kept->report->data, report, size);
    }
    if (panes && run == view->lab->current)
        plg_view_feature(view, panes);
}

static struct plg_kept_report *kept_by(struct plg_view *view, const struct plg_pane *pane)
{
    return pane->release == plg_kept_report_release ? plg_view_state(view, pane) : NULL;
}

void plg_kept_reports_share(struct plg_view *from, struct plg_view *to)
{
    for (const struct plg_pane *const *pane = plg_panes; *pane; pane++) {
        const struct plg_kept_report *kept = kept_by(from, *pane);
        if (!kept || !kept->report)
            continue;
        memcpy(plg_view_state(to, *pane), kept, (*pane)->state_size);
        plg_plan_retain(kept->plan);
        kept->report->references++;
    }
}

bool plg_kept_reports_same(struct plg_view *a, struct plg_view *b)
{
    for (const struct plg_pane *const *pane = plg_panes; *pane; pane++)
        if (kept_by(a, *pane) && kept_by(a, *pane)->report != kept_by(b, *pane)->report)
            return false;
    return true;
}

const void *plg_scene_kept_report(const struct plg_scene *scene, const struct plg_pane *holder)
{
    const struct plg_kept_report *kept = plg_view_state(scene->view, holder);
    const bool stands = kept->report && kept->plan == scene->run->plan &&
                        kept->run == scene->run->id &&
                        scene->update == (scene->at_cursor ? kept->update : kept->standing);
    return stands ? kept->report->data : NULL;
}

const void *plg_scene_report(const struct plg_scene *scene, const struct plg_pane *holder,
                             uint32_t variant, struct plg_figure *figure)
{
    const void *report = plg_scene_kept_report(scene, holder);
    return report ? report : plg_scene_result(scene, scene->update, variant, figure);
}
