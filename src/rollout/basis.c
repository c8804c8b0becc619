#include "rollout/basis.h"

#include "base/lanes.h"

/* Keeps products finite, and angles within the reach of vf_sincos(), whatever a task does. */
static const float LARGEST_INPUT = 1e4F, LARGEST_ANGLE = 1e3F;

LANES_INLINE float input_at(const struct plg_basis *basis, const struct plg_samples *samples,
                            size_t k, size_t i)
{
    const float z =
        (samples->observation[k * samples->stride + i] - (basis->centre ? basis->centre[k] : 0)) *
        (basis->scale ? basis->scale[k] : 1);
    return z > LARGEST_INPUT ? LARGEST_INPUT : z < -LARGEST_INPUT ? -LARGEST_INPUT : z;
}

LANES_INLINE void fill_polynomial(const struct plg_basis *basis, const struct plg_samples *samples,
                                  size_t i, float *terms)
{
    const size_t n = basis->inputs;
    float *z = terms + 1, *product = z + n;
    terms[0] = 1;
    for (size_t k = 0; k < n; k++) {
        z[k] = input_at(basis, samples, k, i);
        for (size_t j = n <= PLG_MOST_WITH_PRODUCTS ? 0 : k; j <= k; j++)
            *product++ = z[k] * z[j];
    }
}

LANES_INLINE void fill_cosines(const struct plg_basis *basis, float *row)
{
    const float *z = row + basis->cosines + 1;
    for (size_t f = 0; f < basis->cosines; f += LANES) {
        vf angle = vf_load(basis->waves + f);
        for (size_t k = 0; k < basis->inputs; k++)
            angle += z[k] * vf_load(basis->waves + (k + 1) * basis->stride + f);
        const vf cosine = vf_sincos(vf_clamp(angle, -LARGEST_ANGLE, LARGEST_ANGLE)).cos;
        if (f + LANES <= basis->cosines)
            vf_store(row + f, cosine);
        else
            memcpy(row + f, &cosine, (basis->cosines - f) * sizeof *row);
    }
}

void PLG_ISA_NAME(plg_basis_fill)(const struct plg_basis *basis, const struct plg_samples *samples,
                                  size_t first, size_t count, float *rows)
{
    for (size_t i = 0; i < count; i++) {
        float *row = rows + i * basis->stride;
        fill_polynomial(basis, samples, first + i, row + basis->cosines);
        fill_cosines(basis, row);
    }
}
