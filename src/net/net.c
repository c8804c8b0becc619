#include "net/net.h"

#include <math.h>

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
        .deltas = PLG_NEW(arena, float, net->units *(PLG_TILE + 1)),
        .sums = PLG_NEW(arena, float, net->parameters *PLG_MAX_LANES),
    };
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
