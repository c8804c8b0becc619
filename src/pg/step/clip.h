/* The slope of PPO's clipped surrogate at each step of a minibatch, on vector lanes. */
#ifndef PLG_PG_STEP_CLIP_H
#define PLG_PG_STEP_CLIP_H

#include <stddef.h>

#include "base/isa.h"

/* Arrays are padded to whole vectors. */
struct plg_clip {
    size_t count;
    float epsilon;
    float *old_log_probability, *advantage;
    size_t clipped; /* counts the steps that pull no more */
    size_t outside; /* counts the steps whose ρ is outside the clip range */
};

/* Turns each log π into ρ Â, or into 0 if ρ has left the clip range on the side that Â favours. */
typedef void plg_clip_kernel(struct plg_clip *clip, float *c);
PLG_ISA_DECLARE(plg_clip_kernel, plg_clip);

#endif
