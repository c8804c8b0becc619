/* A head turns a network's outputs into a distribution over actions, a tile at a time. */
#ifndef PLG_POLICY_HEAD_H
#define PLG_POLICY_HEAD_H

#include "base/lanes.h"
#include "net/net.h"
#include "policy/policy.h"

/* The standard deviation of one action of a Gaussian. */
struct plg_spread {
    float sigma, inverse, log;
};

struct plg_tile {
    size_t count, outputs;
    const float *output; /* [outputs][PLG_TILE] */
    const struct plg_spread *spread;
    float *action;
    size_t stride;
    float *spare; /* [outputs][PLG_TILE]; a Gaussian's cotangent for log σ is left here */
};

struct plg_head {
    void (*act)(const struct plg_tile *tile, const union plg_noise *noise);
    void (*act_greedily)(const struct plg_tile *tile);
    void (*log_probability)(const struct plg_tile *tile, float *out);
    /* c times the gradient, with respect to the outputs, of what a row of this kind is. */
    void (*cotangent)(const struct plg_tile *tile, const struct plg_row_request *request,
                      const float *c, float *cotangent);
    void (*kl)(const struct plg_tile *from, const struct plg_tile *to, float *out);
    void (*entropy)(const struct plg_tile *tile, float *out);
    /* How the cotangent of a score changes, given how the outputs and each log σ do. */
    void (*cotangent_slope)(const struct plg_tile *tile, const float *output_slope,
                            const float *log_sigma_slope, const float *c, float *out);
};

extern const struct plg_head PLG_ISA_NAME(plg_gaussian_head), PLG_ISA_NAME(plg_softmax_head);

LANES_INLINE vf output_at(const struct plg_tile *tile, size_t k, size_t i)
{
    return vf_load(tile->output + k * PLG_TILE + i);
}

/* ±1, independently for each k, from one word of random bits for each sample. */
LANES_INLINE vf sign_at(const uint32_t *signs, size_t k, size_t i)
{
    vu bits = (vu)vf_load(signs + i) + (uint32_t)k * 0x9e3779b9U;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return (vf)((bits & 0x80000000U) | (vu)vf_all(1));
}

#endif
