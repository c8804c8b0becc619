#include "net/net.h"

#include <math.h>

#include "base/pages.h"
#include "base/vector.h"

/* Kernels may read a square of vectors past the end of an array. */
enum { OVERHANG = PLG_MAX_LANES * PLG_MAX_LANES };

struct plg_net plg_net_shape(size_t inputs, const double *hidden, size_t hidden_count,
                             size_t outputs)
{
    struct plg_net net = {.layers = hidden_count + 1, .kernels = PLG_ISA_PICK(plg_net_kernels)};
    net.width[0] = inputs;
    for (size_t l = 0; l < net.layers; l++) {
        net.width[l + 1] = l < hidden_count ? (size_t)hidden[l] : outputs;
        net.first_parameter[l] = net.parameters;
        /* A unit that is always 1 follows each layer, so that a bias is one more weight. */
        net.parameters += (net.width[l] + 1) * net.width[l + 1];
        net.first_unit[l + 1] = net.first_unit[l] + net.width[l] + 1;
        const size_t row = plg_net_is_wide(&net, l) ? plg_round_up(net.width[l + 1], PLG_MAX_LANES)
                                                    : net.width[l + 1] * PLG_MAX_LANES;
        net.first_sum[l + 1] = net.first_sum[l] + (net.width[l] + 1) * row;
    }
    net.units = net.first_unit[net.layers] + outputs;
    return net;
}

struct plg_net_scratch plg_net_scratch(const struct plg_net *net, struct plg_arena *arena)
{
    const size_t outputs = net->width[net->layers];
    return (struct plg_net_scratch){
        .output = PLG_NEW(arena, float, outputs *PLG_TILE),
        .cotangent = PLG_NEW(arena, float, outputs *PLG_TILE),
        .activations = PLG_NEW(arena, float, net->units *PLG_TILE),
        .deltas = PLG_NEW(arena, float, net->units *PLG_TILE + OVERHANG),
        .sums = PLG_NEW(arena, float, net->first_sum[net->layers]),
        .spare = PLG_NEW(arena, float, plg_max(net->units, (size_t)4 * PLG_MAX_LANES * PLG_TILE)),
    };
}

struct plg_net_memory plg_net_memory(const struct plg_net *net, size_t samples,
                                     struct plg_arena *arena)
{
    /* The more work a unit takes, the farther away a cache still repays the fetch. */
    const size_t most_floats = plg_min(net->parameters / net->units + 1, 64) << 17;
    const size_t capacity = plg_round_up(plg_min(samples, most_floats / net->units), PLG_TILE);
    return (struct plg_net_memory){
        .weights = PLG_NEW(arena, float, net->parameters),
        .activations = PLG_NEW_FILLED(arena, float, (capacity + PLG_TILE) * net->units + OVERHANG),
        .capacity = capacity};
}

bool plg_net_remembers(const struct plg_net *net, const struct plg_net_memory *memory,
                       const float *weights)
{
    const size_t bytes = net->parameters * sizeof *weights;
    return memory->known > 0 && memcmp(memory->weights, weights, bytes) == 0;
}

void plg_net_forget(const struct plg_net *net, struct plg_net_memory *memory, const float *weights)
{
    memcpy(memory->weights, weights, net->parameters * sizeof *weights);
    memory->known = 0;
}

void plg_net_seek(const struct plg_net *net, const struct plg_net_memory *memory, size_t first,
                  struct plg_net_scratch *scratch)
{
    scratch->activations = memory->activations + plg_min(first, memory->capacity) * net->units;
    scratch->known = memory->known - plg_min(first, memory->known);
}

void plg_net_initialise(const struct plg_net *net, double hidden_gain, double output_gain,
                        struct plg_stream *stream, double *theta)
{
    for (size_t l = 0; l < net->layers; l++) {
        const size_t inputs = net->width[l], outputs = net->width[l + 1];
        const double gain = l + 1 < net->layers ? hidden_gain : output_gain;
        const double range = gain * sqrt(6 / (double)(inputs + outputs));
        for (size_t i = 0; i < (inputs + 1) * outputs; i++)
            *theta++ = i < inputs * outputs ? range * (2 * plg_stream_uniform(stream) - 1) : 0;
    }
}

void plg_net_load(const struct plg_net *net, const double *theta, float *weights)
{
    for (size_t i = 0; i < net->parameters; i++)
        weights[i] = (float)theta[i];
}
