/* What the view keeps for each pane: its state, and its slow work. */
#ifndef PLG_VIEW_RESULT_H
#define PLG_VIEW_RESULT_H

#include "view/pane.h"

struct plg_pane_result {
    struct plg_job job;
    const struct plg_pane *pane;
    struct plg_run *run;
    struct plg_plan *plan;
    uint32_t update, variant;
    double asked; /* on plg_clock() */
    /* Once it is over: */
    bool over;
    struct plg_error error;
    struct plg_arena arena;
    void *result;
    double rested; /* when, on plg_clock(), another may start while the run trains */
};

struct plg_pane_cache {
    const struct plg_pane *pane; /* NULL in the last */
    void *state;
    struct plg_pane_result *latest, *pending;
};

struct plg_pane_cache *plg_view_cache(const struct plg_view *view, const struct plg_pane *pane);
void plg_pane_cache_clear(struct plg_pane_cache *cache, struct plg_pool *pool);
void plg_pane_cache_keep(struct plg_pane_cache *cache,
                         struct plg_pane_result *cached); /* takes it over */

/* Has the probes that the page demands measured at the cursor. */
void plg_scene_measure_cursor(const struct plg_scene *scene);

void plg_pane_result_compute(struct plg_pane_result *cached, const struct plg_work *work);
void plg_pane_result_free(struct plg_pane_result *cached); /* takes NULL */

#endif
