/* What the view keeps for each pane: its state, and its slow work. */
#ifndef PLG_VIEW_STUDY_H
#define PLG_VIEW_STUDY_H

#include "view/pane.h"

struct plg_study {
    struct plg_job job;
    const struct plg_pane *pane;
    struct plg_run *run;
    struct plg_plan *plan;
    uint32_t update, variant;
    /* Once it is over: */
    bool over;
    struct plg_error error;
    struct plg_arena arena;
    void *result;
    double rested; /* when, on plg_clock(), another may start while the run trains */
};

struct plg_slot {
    const struct plg_pane *pane; /* NULL in the last */
    void *state;
    struct plg_study *latest, *pending;
};

struct plg_slot *plg_view_slot(const struct plg_view *view, const struct plg_pane *pane);
void plg_slot_clear(struct plg_slot *slot, struct plg_pool *pool);
void plg_slot_keep(struct plg_slot *slot, struct plg_study *study); /* takes it over */

/* Has the probes that the page demands measured at the cursor. */
void plg_scene_measure_cursor(const struct plg_scene *scene);

void plg_study_perform(struct plg_study *study, const struct plg_work *work);
void plg_study_free(struct plg_study *study); /* takes NULL */

#endif
