/* The network policy's products with a vector: by its rows, and by its Hessian. */
#include "policy/network_tiles.h"

/* A sample's row is an outer product of activations and deltas in each layer, so those are kept. */
struct row_scratch {
    struct network_scratch *values;
    struct plg_net_memory memory;
    float *deltas, *for_log_sigma; /* laid out as the memory is */
    float *scaled_deltas;          /* of one tile */
};

void *PLG_ISA_NAME(plg_network_alloc_row_scratch)(const struct plg_policy *policy, size_t samples,
                                                  struct plg_arena *arena)
{
    const struct network *network = policy->data;
    struct network_scratch *values = policy->kernels->alloc_scratch(policy, arena);
    struct row_scratch *scratch = PLG_NEW(arena, struct row_scratch, 1);
    const struct plg_net_memory memory = plg_net_memory(&network->net, samples, arena);
    const size_t room = memory.capacity + PLG_TILE;
    if (!arena->failed)
        *scratch = (struct row_scratch){
            values, memory, PLG_NEW(arena, float, room * network->net.units),
            PLG_NEW(arena, float, room * network->outputs), values->net.deltas};
    return scratch;
}

/* Points the scratch at the rows of the tile that begins at `first`. */
static void factor_rows(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        size_t first, const struct plg_row_product *product,
                        struct row_scratch *rows)
{
    const struct network *network = network_of(frozen);
    struct network_scratch *scratch = rows->values;
    const size_t place = plg_min(first, rows->memory.capacity);
    scratch->net.deltas = rows->deltas + place * network->net.units;
    scratch->spare = rows->for_log_sigma + place * network->outputs;
    if (first < rows->memory.known) {
        plg_net_seek(&network->net, &rows->memory, first, &scratch->net);
        scratch->net.count = plg_min(PLG_TILE, samples->count - first);
        return;
    }
    const struct plg_tile tile = evaluate(frozen, samples, first, &rows->memory, scratch);
    const struct plg_row_request request = {.kind = product->kind, .signs = product->signs + first};
    pull_back(frozen, &tile, &request, NULL, scratch);
}

void PLG_ISA_NAME(plg_network_row_product)(const struct plg_frozen *frozen,
                                           const struct plg_samples *samples,
                                           const struct plg_row_product *product, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_net *net = &network->net;
    struct row_scratch *rows = own;
    struct network_scratch *scratch = rows->values;
    float *along = scratch->per_sample;
    if (!product->again)
        rows->memory.known = 0;
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        factor_rows(frozen, samples, first, product, rows);
        const size_t count = scratch->net.count;
        if (product->v)
            net->kernels->dots(net, product->v, &scratch->net, along);
        for (size_t i = 0; i < count; i += LANES) {
            vf sum = product->v ? vf_load(along + i) : vf_all(0);
            for (size_t k = 0; product->v && k < network->learned_sigmas; k++)
                sum += product->v[net->parameters + k] * vf_load(scratch->spare + k * PLG_TILE + i);
            if (product->y)
                sum += vf_load(product->y + first + i);
            vf_store(along + i, vf_first(sum * vf_load(product->weight + first + i), count - i));
        }
        net->kernels->scale_deltas(net, &scratch->net, along, rows->scaled_deltas);
        scratch->net.deltas = rows->scaled_deltas;
        net->kernels->accumulate(net, &scratch->net);
        for (size_t k = 0; k < network->learned_sigmas; k++)
            product->sum[net->parameters + k] +=
                tile_sum(scratch->spare + k * PLG_TILE, along, count);
    }
    net->kernels->drain(net, &scratch->net, product->sum);
}

struct slope_scratch {
    struct network_scratch *values;
    struct plg_net_slopes net;
    float *log_sigma; /* [outputs]; 0 unless σ is learned */
};

void *PLG_ISA_NAME(plg_network_alloc_slope_scratch)(const struct plg_policy *policy,
                                                    struct plg_arena *arena)
{
    const struct network *network = policy->data;
    struct slope_scratch *scratch = PLG_NEW(arena, struct slope_scratch, 1);
    if (scratch)
        *scratch = (struct slope_scratch){
            policy->kernels->alloc_scratch(policy, arena),
            {PLG_NEW(arena, float, network->net.parameters), plg_net_scratch(&network->net, arena)},
            PLG_NEW(arena, float, network->outputs)};
    return scratch;
}

static void load_direction(const struct network *network, const double *v,
                           struct slope_scratch *slopes)
{
    plg_net_load(&network->net, v, slopes->net.direction);
    for (size_t k = 0; k < network->learned_sigmas; k++)
        slopes->log_sigma[k] = (float)v[network->net.parameters + k];
}

static struct plg_tile evaluate_slopes(const struct plg_frozen *frozen,
                                       const struct plg_samples *samples, size_t first,
                                       struct slope_scratch *slopes)
{
    const struct plg_net *net = &network_of(frozen)->net;
    const struct weights *weights = frozen->data;
    const struct plg_tile tile = run_network(frozen, samples, first, slopes->values);
    net->kernels->forward_slopes(net, weights->net, &slopes->values->net, &slopes->net);
    return tile;
}

void PLG_ISA_NAME(plg_network_score_dots)(const struct plg_frozen *frozen,
                                          const struct plg_samples *samples, const double *v,
                                          float *out, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_row_request scores = {.kind = PLG_ROW_SCORE};
    struct slope_scratch *slopes = own;
    float *ones = slopes->values->per_sample, *cotangent = slopes->values->net.cotangent;
    load_direction(network, v, slopes);
    for (size_t i = 0; i < PLG_TILE; i++)
        ones[i] = 1;
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        const struct plg_tile tile = evaluate_slopes(frozen, samples, first, slopes);
        network->head->cotangent(&tile, &scores, ones, cotangent);
        for (size_t i = 0; i < tile.count; i += LANES) {
            vf sum = {0};
            for (size_t k = 0, at = i; k < tile.outputs; k++, at += PLG_TILE)
                sum += vf_load(cotangent + at) * vf_load(slopes->net.net.output + at) +
                       vf_load(tile.spare + at) * slopes->log_sigma[k];
            vf_store(out + first + i, sum);
        }
    }
}

void PLG_ISA_NAME(plg_network_hessian_sum)(const struct plg_frozen *frozen,
                                           const struct plg_samples *samples, const float *c,
                                           const double *v, double *product, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_net *net = &network->net;
    const struct weights *weights = frozen->data;
    const struct plg_row_request scores = {.kind = PLG_ROW_SCORE};
    struct slope_scratch *slopes = own;
    struct network_scratch *scratch = slopes->values;
    load_direction(network, v, slopes);
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        const struct plg_tile tile = evaluate_slopes(frozen, samples, first, slopes);
        pull_back(frozen, &tile, &scores, c + first, scratch);
        network->head->cotangent_slope(&tile, slopes->net.net.output, slopes->log_sigma,
                                       scratch->per_sample, slopes->net.net.cotangent);
        net->kernels->accumulate_slopes(net, weights->net, &scratch->net, &slopes->net);
        for (size_t k = 0; k < network->learned_sigmas; k++)
            product[net->parameters + k] += tile_sum(tile.spare + k * PLG_TILE, NULL, tile.count);
    }
    net->kernels->drain(net, &scratch->net, product);
}
