/* Independent normal actions, whose means are the outputs. */
#include "policy/head.h"

static const float LOG_ROOT_TWO_PI = 0.918938533F;

/* (a - μ)/σ */
LANES_INLINE vf deviation_at(const struct plg_tile *tile, size_t k, size_t i)
{
    return (vf_load(tile->action + k * tile->stride + i) - output_at(tile, k, i)) *
           tile->spread[k].inverse;
}

static void act(const struct plg_tile *tile, const union plg_noise *noise)
{
    for (size_t k = 0; k < tile->outputs; k++)
        for (size_t i = 0; i < tile->count; i += LANES)
            vf_store(tile->action + k * tile->stride + i,
                     output_at(tile, k, i) +
                         tile->spread[k].sigma * vf_load(noise + k * tile->stride + i));
}

static void act_greedily(const struct plg_tile *tile)
{
    for (size_t k = 0; k < tile->outputs; k++)
        for (size_t i = 0; i < tile->count; i += LANES)
            vf_store(tile->action + k * tile->stride + i, output_at(tile, k, i));
}

static void log_probability(const struct plg_tile *tile, float *out)
{
    for (size_t i = 0; i < tile->count; i += LANES) {
        vf sum = {0};
        for (size_t k = 0; k < tile->outputs; k++) {
            const vf z = deviation_at(tile, k, i);
            sum -= 0.5F * z * z + (tile->spread[k].log + LOG_ROOT_TWO_PI);
        }
        vf_store(out + i, sum);
    }
}

static void cotangent(const struct plg_tile *tile, const struct plg_row_request *request,
                      const float *c, float *out)
{
    for (size_t k = 0; k < tile->outputs; k++)
        for (size_t i = 0; i < tile->count; i += LANES) {
            vf z = deviation_at(tile, k, i), for_log_sigma = z * z - 1;
            /* Signs have the second moments of z and z² - 1, and none of their heavy tails. */
            if (request->kind == PLG_ROW_FISHER) {
                z = sign_at(request->signs, 2 * k, i);
                for_log_sigma = (float)M_SQRT2 * sign_at(request->signs, 2 * k + 1, i);
            }
            const vf weight = vf_load(c + i);
            vf_store(out + k * PLG_TILE + i, weight * z * tile->spread[k].inverse);
            vf_store(tile->spare + k * PLG_TILE + i, weight * for_log_sigma);
        }
}

static void kl(const struct plg_tile *from, const struct plg_tile *to, float *out)
{
    double from_sigmas = 0;
    for (size_t k = 0; k < from->outputs; k++) {
        const double change = (double)from->spread[k].log - to->spread[k].log;
        from_sigmas += 0.5 * expm1(2 * change) - change;
    }
    for (size_t i = 0; i < from->count; i += LANES) {
        vf sum = vf_all((float)from_sigmas);
        for (size_t k = 0; k < from->outputs; k++) {
            const vf shift = (output_at(from, k, i) - output_at(to, k, i)) * to->spread[k].inverse;
            sum += 0.5F * shift * shift;
        }
        vf_store(out + i, sum);
    }
}

static void entropy(const struct plg_tile *tile, float *out)
{
    float sum = 0;
    for (size_t k = 0; k < tile->outputs; k++)
        sum += tile->spread[k].log + LOG_ROOT_TWO_PI + 0.5F;
    for (size_t i = 0; i < tile->count; i += LANES)
        vf_store(out + i, vf_all(sum));
}

static void cotangent_slope(const struct plg_tile *tile, const float *output_slope,
                            const float *log_sigma_slope, const float *c, float *out)
{
    for (size_t k = 0; k < tile->outputs; k++)
        for (size_t i = 0; i < tile->count; i += LANES) {
            const float inverse = tile->spread[k].inverse;
            const vf z = deviation_at(tile, k, i), weight = vf_load(c + i);
            const vf widening = z * log_sigma_slope[k];
            const vf z_slope = -inverse * vf_load(output_slope + k * PLG_TILE + i) - widening;
            vf_store(out + k * PLG_TILE + i, weight * (z_slope - widening) * inverse);
            vf_store(tile->spare + k * PLG_TILE + i, weight * 2 * z * z_slope);
        }
}

const struct plg_head PLG_ISA_NAME(plg_gaussian_head) = {
    act, act_greedily, log_probability, cotangent, kl, entropy, cotangent_slope};
