/* Sharing a box among figures. */
#ifndef PLG_VIEW_TILING_H
#define PLG_VIEW_TILING_H

#include "view/view.h"

struct plg_tile_request {
    size_t count;
    bool picture[PLG_MAX_PANES]; /* see struct plg_pane */
    size_t parts[PLG_MAX_PANES]; /* of the pane that each belongs to */
    enum plg_layout layout;
    bool fine;    /* axes take more lines than in text */
    bool unasked; /* the user did not name them, so the last go rather than cramp the others */
};

/* Gives a box to each figure that fits, and returns how many do. The last are left out first. */
size_t plg_tile(struct plg_tile_request tiling, struct plg_box box, struct plg_box *boxes);
/* Parts the boxes a little more, and returns how much larger than the terminal's their text can be.
 */
double plg_tile_for_pixels(enum plg_layout layout, struct plg_box whole, size_t count,
                           struct plg_box *boxes);

#endif
