#include "view/finding.h"

#include <stdlib.h>
#include <string.h>

void plg_finding_release(void *state)
{
    struct plg_finding *finding = state;
    plg_plan_release(finding->plan);
    free(finding->report);
    *finding = (struct plg_finding){0};
}

void plg_finding_leave(struct plg_view *view, const struct plg_pane *holder, const char *panes,
                       const struct plg_run *run, uint32_t update, const void *report, size_t size)
{
    struct plg_finding *finding = plg_view_state(view, holder);
    plg_finding_release(finding);
    *finding = (struct plg_finding){plg_plan_retain(run->plan), run->id,
                                    plg_run_standing(run).update, update, malloc(size)};
    if (finding->report)
        memcpy(finding->report, report, size);
    if (panes && run == view->lab->current)
        plg_view_feature(view, panes);
}

const void *plg_scene_finding(const struct plg_scene *scene, const struct plg_pane *holder,
                              uint32_t variant, struct plg_figure *figure)
{
    const struct plg_finding *finding = plg_view_state(scene->view, holder);
    const bool stands = finding->report && finding->plan == scene->run->plan &&
                        finding->run == scene->run->id &&
                        scene->update == (scene->at_cursor ? finding->update : finding->standing);
    return stands ? finding->report : plg_scene_study(scene, scene->update, variant, figure);
}
