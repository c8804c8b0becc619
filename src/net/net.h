/* A network with a linear output, on tiles of samples in float32. With no hidden layer it is an
 * affine map. Each layer's parameters are its weights, [input][output], and then its biases. */
#ifndef PLG_NET_NET_H
#define PLG_NET_NET_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/isa.h"
#include "base/random.h"

enum { PLG_NET_MAX_LAYERS = 33, PLG_TILE = 128 };

/* What a hidden unit applies to its sum. */
enum plg_activation { PLG_TANH, PLG_RELU };

struct plg_net {
    enum plg_activation activation;
    size_t layers;
    size_t width[PLG_NET_MAX_LAYERS + 1]; /* from the input to the output */
    size_t first_unit[PLG_NET_MAX_LAYERS + 1], first_parameter[PLG_NET_MAX_LAYERS];
    size_t units, parameters;
    const float *centre, *scale; /* the input is (x - centre) * scale; either may be NULL */
    const struct plg_net_kernels *kernels;
};

/* One thread's scratch. Between `forward` and the others it holds one tile's activations. */
struct plg_net_scratch {
    float *output; /* [outputs][PLG_TILE], written by `forward` */
    float
        *cotangent; /* [outputs][PLG_TILE], read by `backward`; 0 from `count` to a whole vector */
    float *activations, *deltas, *sums;
    size_t count;
};

/* How a tile changes as the weights move along a direction, after Pearlmutter (1994). */
struct plg_net_slopes {
    float *direction;           /* laid out as the weights are */
    struct plg_net_scratch net; /* the derivative of each array of the tile's own scratch */
};

struct plg_net_kernels {
    /* Input k of sample i is input[k * stride + i]; count is at most PLG_TILE. The rows are padded
     * to whole vectors with finite values. */
    void (*forward)(const struct plg_net *net, const float *weights, const float *input,
                    size_t stride, size_t count, struct plg_net_scratch *scratch);
    /* Takes the cotangent c back through the layers; the next two use what it leaves. */
    void (*backward)(const struct plg_net *net, const float *weights,
                     struct plg_net_scratch *scratch);
    /* Adds the tile's Σ Jᵀc to the running sums in the scratch. */
    void (*accumulate)(const struct plg_net *net, struct plg_net_scratch *scratch);
    /* Writes each sample's Jᵀc as a row. */
    void (*rows)(const struct plg_net *net, const struct plg_net_scratch *scratch, float *rows,
                 size_t row_stride);
    /* Adds the running sums to `gradient`, and clears them. */
    void (*drain)(const struct plg_net *net, struct plg_net_scratch *scratch, double *gradient);

    /* After `forward`: writes the slopes of the outputs. */
    void (*forward_slopes)(const struct plg_net *net, const float *weights,
                           const struct plg_net_scratch *scratch, struct plg_net_slopes *slopes);
    /* After that and `backward`, and given the slope of the cotangent: adds the slope of Σ Jᵀc to
     * the running sums in the scratch. */
    void (*accumulate_slopes)(const struct plg_net *net, const float *weights,
                              const struct plg_net_scratch *scratch, struct plg_net_slopes *slopes);
};
PLG_ISA_DECLARE(const struct plg_net_kernels, plg_net_kernels);

/* `hidden` has fewer than PLG_NET_MAX_LAYERS widths. The activation is left at tanh. */
struct plg_net plg_net_shape(size_t inputs, const double *hidden, size_t hidden_count,
                             size_t outputs);
struct plg_net_scratch plg_net_scratch(const struct plg_net *net, struct plg_arena *arena);

/* Glorot-uniform weights times a gain, and zero biases. */
void plg_net_initialise(const struct plg_net *net, double hidden_gain, double output_gain,
                        struct plg_stream *stream, double *theta);
/* Rounds θ to the float weights that the kernels read. */
void plg_net_load(const struct plg_net *net, const double *theta, float *weights);

#endif
