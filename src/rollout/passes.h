/* The passes over a block that go time step by time step, on vector lanes. Their arrays have a
 * float for each sample, and are from plg_block_array(). */
#ifndef PLG_ROLLOUT_PASSES_H
#define PLG_ROLLOUT_PASSES_H

#include "base/isa.h"

struct plg_block;

struct plg_block_passes {
    /* out_t = Σ_{h ≥ t} factor^(h-t) x_h along each trajectory. x may be out. */
    void (*sum_ahead)(const struct plg_block *block, const float *x, double factor, float *out);
    /* The mean of x over the other samples of the same time, or 0 where there are none. */
    void (*mean_of_peers)(const struct plg_block *block, const float *x, float *out);
    /* out_t = decayᵗ x_t. A NULL x is all ones. */
    void (*discount)(const struct plg_block *block, const float *x, double decay, float *out);
};
PLG_ISA_DECLARE(const struct plg_block_passes, plg_block_passes);

#endif
