#include "base/noise.h"

#include <Random123/threefry.h>

#include "base/lanes.h"
#include "base/stream_group.h"

LANES_INLINE vf uniform(vu bits)
{
    return (__builtin_convertvector((vi)(bits >> 9), vf) + 0.5F) * 0x1p-23F;
}

/* Box and Muller. The radius uses 31 bits, which reaches 6.6 standard deviations. */
LANES_INLINE void normal_pair(const vu *bits, vf *out)
{
    const vf tail = (__builtin_convertvector((vi)(bits[0] >> 1), vf) + 0.5F) * 0x1p-31F;
    const vf radius = vf_sqrt(vf_abs(2 * vf_log(tail)));
    const struct vf_angle angle = vf_sincos(uniform(bits[1]) * (float)(2 * M_PI));
    out[0] = radius * angle.cos;
    out[1] = radius * angle.sin;
}

void PLG_ISA_NAME(plg_noise_fill)(struct plg_key from, enum plg_noise_kind kind, uint32_t group,
                                  uint32_t slot, const uint32_t *trajectories, size_t count,
                                  union plg_noise *out, size_t stride)
{
    const threefry4x32_key_t key = {{from.seed, from.purpose, from.update, from.part}};
    /* For a lone trajectory, scalar instructions finish sooner. */
    if (count == 1 && kind == PLG_NOISE_BITS) {
        const threefry4x32_ctr_t counter = {{*trajectories, group, slot, 0}};
        const threefry4x32_ctr_t drawn = threefry4x32_R(PLG_THREEFRY_ROUNDS, counter, key);
        for (size_t k = 0; k < PLG_NOISE_GROUP; k++)
            out[k * stride].bits = drawn.v[k];
        return;
    }
    for (size_t i = 0; i < count; i += LANES) {
        uint32_t words[PLG_NOISE_GROUP][LANES];
        /* Compilers vectorise this loop, if they have not unrolled it first. */
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            const threefry4x32_ctr_t counter = {{trajectories[i + lane], group, slot, 0}};
            const threefry4x32_ctr_t drawn = threefry4x32_R(PLG_THREEFRY_ROUNDS, counter, key);
            for (size_t k = 0; k < PLG_NOISE_GROUP; k++)
                words[k][lane] = drawn.v[k];
        }
        vu bits[PLG_NOISE_GROUP];
        vf values[PLG_NOISE_GROUP];
        for (size_t k = 0; k < PLG_NOISE_GROUP; k++) {
            bits[k] = (vu)vf_load(words[k]);
            values[k] = kind == PLG_NOISE_UNIFORM ? uniform(bits[k]) : (vf)bits[k];
        }
        if (kind == PLG_NOISE_NORMAL) {
            normal_pair(bits, values);
            normal_pair(bits + 2, values + 2);
        }
        for (size_t k = 0; k < PLG_NOISE_GROUP; k++)
            vf_store(out + k * stride + i, values[k]);
    }
}

void PLG_ISA_NAME(plg_stream_fill)(struct plg_stream *stream, size_t count, uint32_t *out)
{
    for (; count > 0 && stream->drawn % 4 != 0; count--)
        *out++ = plg_stream_bits(stream);
    const struct plg_stream from = *stream;
    const size_t groups = count / 4;
    for (size_t group = 0; group < groups; group++) {
        const threefry4x32_ctr_t drawn = plg_stream_group(&from, from.drawn / 4 + group);
        for (size_t k = 0; k < 4; k++)
            out[4 * group + k] = drawn.v[k];
    }
    stream->drawn += 4 * groups;
    for (size_t i = 4 * groups; i < count; i++)
        out[i] = plg_stream_bits(stream);
}
