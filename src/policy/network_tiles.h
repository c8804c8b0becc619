/* What the two files of the network policy share: its data, and the passes over one tile. */
#ifndef PLG_POLICY_NETWORK_TILES_H
#define PLG_POLICY_NETWORK_TILES_H

#include "base/vector.h"
#include "policy/head.h"

struct network {
    struct plg_net net;
    const struct plg_head *head;
    size_t outputs, learned_sigmas;
    double log_sigma, hidden_gain, output_gain;
};

struct weights {
    float *net;
    struct plg_spread *spread;
};

struct network_scratch {
    struct plg_net_scratch net;
    struct plg_net_memory memories[2]; /* the second is for the other policy of a KL */
    struct plg_net_memory *list;       /* that `act` adds to, if any */
    float *spare, *other_output;
    float per_sample[PLG_TILE];
};

static inline const struct network *network_of(const struct plg_frozen *frozen)
{
    return frozen->policy->data;
}

/* Runs the network on the tile of samples that begins at `first`, wherever the scratch points. */
static inline struct plg_tile run_network(const struct plg_frozen *frozen,
                                          const struct plg_samples *samples, size_t first,
                                          struct network_scratch *scratch)
{
    const struct network *network = network_of(frozen);
    const struct weights *weights = frozen->data;
    const size_t count = plg_min(PLG_TILE, samples->count - first);
    network->net.kernels->forward(&network->net, weights->net, samples->observation + first,
                                  samples->stride, count, &scratch->net);
    return (struct plg_tile){count,           network->outputs,        scratch->net.output,
                             weights->spread, samples->action + first, samples->stride,
                             scratch->spare};
}

/* Tiles are taken in order, so the memory knows every sample before this one that fits. */
static inline struct plg_tile evaluate(const struct plg_frozen *frozen,
                                       const struct plg_samples *samples, size_t first,
                                       struct plg_net_memory *memory,
                                       struct network_scratch *scratch)
{
    plg_net_seek(&network_of(frozen)->net, memory, first, &scratch->net);
    const struct plg_tile tile = run_network(frozen, samples, first, scratch);
    const size_t end = first + plg_round_up(tile.count, LANES);
    memory->known = plg_max(memory->known, plg_min(end, memory->capacity));
    return tile;
}

static inline bool goes_on(const struct plg_frozen *frozen, const struct plg_samples *samples,
                           size_t first)
{
    return first < samples->count && !plg_cancelled(frozen->cancel);
}

/* Gives the network the cotangent of c (1 if NULL) times the tile's rows. */
static inline void put_cotangent(const struct plg_frozen *frozen, const struct plg_tile *tile,
                                 const struct plg_row_request *request, const float *c,
                                 struct network_scratch *scratch)
{
    for (size_t i = 0; i < tile->count; i += LANES)
        vf_store(scratch->per_sample + i,
                 vf_first(c ? vf_load(c + i) : vf_all(1), tile->count - i));
    network_of(frozen)->head->cotangent(tile, request, scratch->per_sample, scratch->net.cotangent);
}

/* Does that, and takes it back through the network. */
static inline void pull_back(const struct plg_frozen *frozen, const struct plg_tile *tile,
                             const struct plg_row_request *request, const float *c,
                             struct network_scratch *scratch)
{
    const struct plg_net *net = &network_of(frozen)->net;
    const struct weights *weights = frozen->data;
    put_cotangent(frozen, tile, request, c, scratch);
    net->kernels->backward(net, weights->net, &scratch->net);
}

static inline double tile_sum(const float *values, const float *weights, size_t count)
{
    vf sum = {0};
    for (size_t i = 0; i < count; i += LANES)
        sum +=
            vf_first(vf_load(values + i) * (weights ? vf_load(weights + i) : vf_all(1)), count - i);
    return vf_sum(sum);
}

/* The kernels in network_products.c. */
void *PLG_ISA_NAME(plg_network_alloc_row_scratch)(const struct plg_policy *policy, size_t samples,
                                                  struct plg_arena *arena);
void PLG_ISA_NAME(plg_network_row_product)(const struct plg_frozen *frozen,
                                           const struct plg_samples *samples,
                                           const struct plg_row_product *product, void *own);
void *PLG_ISA_NAME(plg_network_alloc_slope_scratch)(const struct plg_policy *policy,
                                                    struct plg_arena *arena);
void PLG_ISA_NAME(plg_network_score_dots)(const struct plg_frozen *frozen,
                                          const struct plg_samples *samples, const double *v,
                                          float *out, void *own);
void PLG_ISA_NAME(plg_network_hessian_sum)(const struct plg_frozen *frozen,
                                           const struct plg_samples *samples, const float *c,
                                           const double *v, double *product, void *own);

#endif
