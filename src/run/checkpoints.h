/* The updates that a run keeps: copies of the lasting state that each one left. A run keeps them
 * all until its budget is full, and then ever fewer, evenly along its length. */
#ifndef PLG_RUN_CHECKPOINTS_H
#define PLG_RUN_CHECKPOINTS_H

#include <stdatomic.h>

#include "solve/state.h"

enum { PLG_MAX_CHECKPOINTS = 4096, PLG_CHECKPOINT_BUDGET = 32 << 20 };

/* A larger state is never copied, and is had by replay from the start. */
#define PLG_CHECKPOINT_LIMIT ((size_t)64 << 20)

/* The names and sizes of a state's arrays, which many checkpoints share. */
struct plg_state_layout {
    atomic_size_t references;
    size_t count, bytes;
    struct plg_array arrays[]; /* without their data */
};

/* It never changes, so forks share it, in memory and on disk. */
struct plg_checkpoint {
    atomic_size_t references;
    uint32_t update;
    struct plg_state_layout *layout;
    char data[]; /* the arrays, end to end */
};

/* Those that allocate give NULL if memory ran out, and those that release take NULL. */

struct plg_state_layout *plg_state_layout_alloc(const struct plg_state *state);
void plg_state_layout_release(struct plg_state_layout *layout);

/* Its maker fills in the data. */
struct plg_checkpoint *plg_checkpoint_alloc(uint32_t update, struct plg_state_layout *layout);
/* Shares the layout of `other`, which may be NULL, if that is the same. */
struct plg_checkpoint *plg_checkpoint_take(uint32_t update, const struct plg_state *state,
                                           const struct plg_checkpoint *other);
struct plg_checkpoint *plg_checkpoint_retain(struct plg_checkpoint *checkpoint); /* takes NULL */
void plg_checkpoint_release(struct plg_checkpoint *checkpoint);

/* Fails, and changes nothing, unless the state has room of the right size for every array. Those
 * that the checkpoint lacks, which a later release has added, keep their values. */
enum plg_status plg_checkpoint_load(const struct plg_checkpoint *checkpoint,
                                    const struct plg_state *state, struct plg_error *error);
/* Whether loading it would change nothing. */
bool plg_checkpoint_equals(const struct plg_checkpoint *checkpoint, const struct plg_state *state);
/* How far its θ is from another, as a share of its length. NaN if it has none of that size. */
double plg_checkpoint_distance(const struct plg_checkpoint *checkpoint, size_t dim,
                               const double *theta);

/* Starts zeroed. In order of update. */
struct plg_checkpoints {
    struct plg_checkpoint **items;
    size_t count, bytes;
    size_t budget;      /* as the solver of the last update asked; 0 for PLG_CHECKPOINT_BUDGET */
    unsigned doublings; /* of the stride between the updates that are due */
};

/* The multiples of the stride are due, and so is the update before each, since a batch is drawn
 * again from the state that it began from. */
bool plg_checkpoints_due(const struct plg_checkpoints *checkpoints, uint32_t update);
/* Retains it, unless that update has one. Gives false if memory ran out. */
bool plg_checkpoints_add(struct plg_checkpoints *checkpoints, struct plg_checkpoint *checkpoint);
/* Lets go of that update's, unless it is due. */
void plg_checkpoints_spare(struct plg_checkpoints *checkpoints, uint32_t update);
/* Keeps the start, the last one, and the last two up to `focus`, whatever the budget. */
void plg_checkpoints_thin(struct plg_checkpoints *checkpoints, size_t budget, uint32_t focus);
/* The last at or before an update, not retained; NULL if there is none. */
struct plg_checkpoint *plg_checkpoints_before(const struct plg_checkpoints *checkpoints,
                                              uint32_t update);
/* The first after an update, likewise. */
struct plg_checkpoint *plg_checkpoints_after(const struct plg_checkpoints *checkpoints,
                                             uint32_t update);
void plg_checkpoints_free(struct plg_checkpoints *checkpoints);

#endif
