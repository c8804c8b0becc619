#ifndef PLG_VIEW_BOUND_H
#define PLG_VIEW_BOUND_H

#include "run/bound.h"
#include "view/view.h"

/* Puts up what `bound` has found. The pane goes on with that theorem once the run moves. */
void plg_view_show_bound(struct plg_view *view, const struct plg_run *run, uint32_t update,
                         const struct plg_bound_curve *curve);

#endif
