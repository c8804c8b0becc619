/* An eligibility trace z. Its vector is cut into windows of equal width, such as one for each state
 * of a table, and a step costs only as much as the windows that z has not yet faded from. */
#ifndef PLG_PG_ONLINE_TRACE_H
#define PLG_PG_ONLINE_TRACE_H

#include <stdint.h>

#include "base/arena.h"

struct plg_trace {
    size_t width;
    double *z;
    double *fade; /* for each window: how far it has decayed since it was added to; 0 if empty */
    size_t count;
    size_t *windows; /* those that are not empty */
};

/* Usable only if the arena has not failed. */
struct plg_trace plg_trace_alloc(size_t size, size_t width, struct plg_arena *arena);

/* z ← factor · z */
void plg_trace_decay(struct plg_trace *trace, double factor);
/* Call it before adding to the window of z that begins at `first`. */
void plg_trace_open(struct plg_trace *trace, size_t first);
/* x ← x + factor · z */
void plg_trace_add_to(const struct plg_trace *trace, double factor, double *x);

#endif
