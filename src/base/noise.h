/* Random numbers for many trajectories at once, keyed by (key, trajectory, time, slot). */
#ifndef PLG_BASE_NOISE_H
#define PLG_BASE_NOISE_H

#include "base/isa.h"
#include "base/random.h"

enum plg_noise_kind {
    PLG_NOISE_UNIFORM, /* .real in (0, 1) */
    PLG_NOISE_NORMAL,  /* .real from N(0, 1) */
    PLG_NOISE_BITS     /* .bits; finer than a float, for sampling from tables */
};

union plg_noise {
    float real;
    uint32_t bits;
};

enum { PLG_NOISE_GROUP = 4 };

/* Writes PLG_NOISE_GROUP rows, `stride` apart, with one draw for each of `count` trajectories. The
 * arrays are padded to whole vectors. */
typedef void plg_noise_kernel(struct plg_key key, enum plg_noise_kind kind, uint32_t group,
                              uint32_t slot, const uint32_t *trajectories, size_t count,
                              union plg_noise *out, size_t stride);
PLG_ISA_DECLARE(plg_noise_kernel, plg_noise_fill);

/* What `count` calls of plg_stream_bits() would give, several times as fast. */
typedef void plg_stream_kernel(struct plg_stream *stream, size_t count, uint32_t *out);
PLG_ISA_DECLARE(plg_stream_kernel, plg_stream_fill);

#endif
