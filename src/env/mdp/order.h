/* The order in which a model's states are eliminated, by nested dissection (George and Liu, 1978).
 * A few states that cut the model in two go last, and each side is ordered in the same way. A grid
 * of n cells then fills about n log n entries. */
#ifndef PLG_ENV_MDP_ORDER_H
#define PLG_ENV_MDP_ORDER_H

#include <stdint.h>

#include "base/arena.h"

/* The states of one cut, which are its pivots, and its border: the states of later cuts that touch
 * the piece which it cuts. Together they index a dense block of the system, pivots first. */
struct plg_mdp_front {
    uint32_t first, pivots; /* the ranks from `first` on */
    uint32_t first_border, borders;
    uint32_t parent; /* the cut that left this piece; meaningless if there is no border */
    /* Its share of the factors is the pivots' rows, then the border's rows in the pivots' columns.
     * The rest of the block is needed only until the parent has taken it in. */
    uint32_t first_entry, first_spare;
};

/* A front's border rises in rank. */
struct plg_mdp_border {
    uint32_t rank, in_parent;
};

/* Each front comes before those of the piece that it cuts, so elimination goes from last to first.
 */
struct plg_mdp_fronts {
    size_t count; /* 0 if elimination would cost too much */
    struct plg_mdp_front *fronts;
    struct plg_mdp_border *borders;
    uint32_t *entry; /* [transition]: where it goes in the factors, unless it ends the episode */
    size_t entries, spares, widest;
    double cost; /* in multiplications */
};

struct plg_mdp;

/* Whether to solve for values by these fronts, and not by GMRES. */
bool plg_elimination_pays(const struct plg_mdp *mdp, const struct plg_mdp_fronts *fronts,
                          double gamma);

/* Fills in the model's `order`, `part`, `breadth` and `fronts`. */
enum plg_status plg_mdp_order(struct plg_mdp *mdp, struct plg_arena *arena,
                              struct plg_error *error);

#endif
