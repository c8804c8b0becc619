/* Vectors of floats as wide as the instruction set that this file is compiled for, and the few
 * elementary functions that kernels inline. Only `lane_sources` include it. */
#ifndef PLG_BASE_LANES_H
#define PLG_BASE_LANES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/isa.h"

/* Vector types lack only a minimum, a maximum, a square root and a test of all lanes. */
#if defined(__AVX512F__)
#include <immintrin.h>
enum { LANES = 16 };
#define X86(operation) _mm512_##operation##_ps
#elif defined(__AVX2__)
#include <immintrin.h>
enum { LANES = 8 };
#define X86(operation) _mm256_##operation##_ps
#elif defined(__SSE2__)
#include <emmintrin.h>
enum { LANES = 4 };
#define X86(operation) _mm_##operation##_ps
#else
enum { LANES = 4 };
#endif

typedef float vf __attribute__((vector_size(4 * LANES)));
typedef double vd __attribute__((vector_size(8 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES))); /* comparisons give 0 or -1 */
typedef uint32_t vu __attribute__((vector_size(4 * LANES)));

#define LANES_INLINE static inline __attribute__((always_inline))

LANES_INLINE vf vf_all(float x)
{
    return x - (vf){0};
}

LANES_INLINE vf vf_load(const void *from)
{
    vf x;
    memcpy(&x, from, sizeof x);
    return x;
}

LANES_INLINE void vf_store(void *to, vf x)
{
    memcpy(to, &x, sizeof x);
}

LANES_INLINE void vf_add_to_doubles(double *to, vf x)
{
    vd sum;
    memcpy(&sum, to, sizeof sum);
    sum += __builtin_convertvector(x, vd);
    memcpy(to, &sum, sizeof sum);
}

LANES_INLINE vf vf_select(vi mask, vf yes, vf no)
{
    return (vf)((mask & (vi)yes) | (~mask & (vi)no));
}

/* 0, 1, 2, … */
LANES_INLINE vi vi_lane(void)
{
    static const int32_t lanes[PLG_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    return (vi)vf_load(lanes);
}

/* x in the first `count` lanes, and 0 in the rest. */
LANES_INLINE vf vf_first(vf x, size_t count)
{
    return (vf)((vi)x & (vi_lane() < (int32_t)(count < LANES ? count : LANES)));
}

/* Whether any lane is not 0. */
LANES_INLINE bool vi_any(vi x)
{
#if defined(__AVX512F__)
    return _mm512_test_epi32_mask((__m512i)x, (__m512i)x);
#elif defined(X86)
    return X86(movemask)((vf)(x != 0));
#else
    return x[0] | x[1] | x[2] | x[3];
#endif
}

/* A NaN in x comes through both of these. */
LANES_INLINE vf vf_min(vf limit, vf x)
{
#ifdef X86
    return X86(min)(limit, x);
#else
    return vf_select(limit < x, limit, x);
#endif
}

LANES_INLINE vf vf_max(vf limit, vf x)
{
#ifdef X86
    return X86(max)(limit, x);
#else
    return vf_select(limit > x, limit, x);
#endif
}

LANES_INLINE vf vf_sqrt(vf x)
{
#ifdef X86
    return X86(sqrt)(x);
#else
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = sqrtf(x[lane]);
    return x;
#endif
}

LANES_INLINE vf vf_clamp(vf x, float low, float high)
{
    return vf_min(vf_all(high), vf_max(vf_all(low), x));
}

LANES_INLINE vf vf_abs(vf x)
{
    return (vf)((vu)x & 0x7fffffffU);
}

LANES_INLINE float vf_sum(vf x)
{
    typedef float quarter __attribute__((vector_size(16)));
    quarter parts[LANES / 4];
    memcpy(parts, &x, sizeof x);
    for (size_t half = LANES / 8; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            parts[i] += parts[i + half];
    return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

/* Lane i is lane from[i] of a and b, laid end to end. */
LANES_INLINE vf vf_shuffle(vf a, vf b, vi from)
{
#ifdef __clang__
    vf picked = a;
    for (int lane = 0; lane < LANES; lane++)
        picked[lane] = (from[lane] < LANES ? a : b)[from[lane] % LANES];
    return picked;
#else
    return __builtin_shuffle(a, b, from);
#endif
}

/* Moves each lane up by `places`, and the last ones round to the start. */
LANES_INLINE vf vf_rotate(vf x, size_t places)
{
    return vf_shuffle(x, x, (vi_lane() - (int32_t)places) & (LANES - 1));
}

/* The lanes of a and b in turn, from the first half of each or from the second. */
LANES_INLINE vf vf_zip(vf a, vf b, bool second_half)
{
    const vi pair = (vi_lane() >> 1) + (second_half ? LANES / 2 : 0);
    return vf_shuffle(a, b, pair + (vi_lane() & 1) * LANES);
}

/* Lane j of x[i] changes places with lane i of x[j]. */
LANES_INLINE void vf_transpose(vf x[LANES])
{
#pragma GCC unroll 4
    for (size_t round = 1; round < LANES; round *= 2) {
        vf zipped[LANES];
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++)
            zipped[i] = vf_zip(x[i / 2], x[i / 2 + LANES / 2], i % 2);
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++)
            x[i] = zipped[i];
    }
}

/* Lane i is the sum of x[i], which is overwritten. */
LANES_INLINE vf vf_sum_each(vf x[LANES])
{
#pragma GCC unroll 4
    for (size_t half = LANES / 2; half > 0; half /= 2)
#pragma GCC unroll 8
        for (size_t i = 0; i < half; i++)
            x[i] = vf_zip(x[i], x[i + half], false) + vf_zip(x[i], x[i + half], true);
    return x[0];
}

/* Adding this rounds to a whole number, which then lies in the low bits. For |x| below 2^22. */
#define ROUNDER 0x1.8p23F

LANES_INLINE vf vf_round(vf x)
{
    return (x + ROUNDER) - ROUNDER;
}

/* A minimax rational function on [0, 7.5]; absolute error below 1e-6 everywhere. */
LANES_INLINE vf vf_tanh(vf x)
{
    x = vf_clamp(x, -7.5F, 7.5F);
    const vf q = x * x;
    const vf above = ((1.194058986e-5F * q + 2.997046342e-3F) * q + 1.296806132e-1F) * q + 1;
    const vf below =
        (((2.626408994e-7F * q + 2.452546353e-4F) * q + 2.400245267e-2F) * q + 4.630133214e-1F) *
            q +
        1;
    return x * above / below;
}

/* Relative error below 4e-7. Gives 0 below -87.7 and infinity above 88.4. */
LANES_INLINE vf vf_exp(vf x)
{
    x = vf_clamp(x, -88, 89);
    const vf shifted = x * (float)M_LOG2E + ROUNDER, n = shifted - ROUNDER;
    const vf r = (x - n * 0.693359375F) + n * 2.12194440e-4F;
    const vf series =
        (((((r * (1.0F / 720) + 1.0F / 120) * r + 1.0F / 24) * r + 1.0F / 6) * r + 0.5F) * r + 1) *
            r +
        1;
    return series * (vf)(((vu)shifted + 127) << 23);
}

/* For positive, finite, normal x. */
LANES_INLINE vf vf_log(vf x)
{
    const vi exponent = (vi)((vu)x - 0x3f3504f3U) >> 23; /* leaves a mantissa from √½ to √2 */
    const vf mantissa = (vf)((vu)x - ((vu)exponent << 23));
    const vf s = (mantissa - 1) / (mantissa + 1), q = s * s;
    return s * (((q * (2.0F / 7) + 2.0F / 5) * q + 2.0F / 3) * q + 2) +
           __builtin_convertvector(exponent, vf) * (float)M_LN2;
}

struct vf_angle {
    vf sin, cos;
};

/* Absolute error below 3e-7 for |x| up to 1000. */
LANES_INLINE struct vf_angle vf_sincos(vf x)
{
    const vf shifted = x * (float)M_2_PI + ROUNDER, n = shifted - ROUNDER;
    const vf r = (x - n * 1.5703125F) - n * 4.83826795e-4F, q = r * r, q2 = q * q;
    const vf sine =
        r + r * q * ((q * (1.0F / 120) - 1.0F / 6) + q2 * (q * (1.0F / 362880) - 1.0F / 5040));
    const vf cosine = (1 - 0.5F * q) + q2 * ((1.0F / 24 - q * (1.0F / 720)) + q2 * (1.0F / 40320));
    const vu quadrant = (vu)shifted;
    const vi swapped = (quadrant & 1) != 0;
    return (struct vf_angle){
        (vf)((vu)vf_select(swapped, cosine, sine) ^ ((quadrant & 2) << 30)),
        (vf)((vu)vf_select(swapped, sine, cosine) ^ (((quadrant + 1) & 2) << 30))};
}

/* Brings an angle into [-π, π]. */
LANES_INLINE vf vf_wrap(vf x)
{
    const vf turns = vf_round(x * (float)(0.5 / M_PI));
    return (x - turns * 6.28125F) - turns * 1.93530718e-3F;
}

#endif
