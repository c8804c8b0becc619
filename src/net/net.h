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
    size_t first_sum[PLG_NET_MAX_LAYERS + 1]; /* in the scratch's running sums */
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
    float *spare;
    size_t count;
    /* So many of the activations' samples are from the weights that `forward` will be given. It
     * works them out again only if their inputs differ. */
    size_t known;
    bool acts; /* then `forward` may leave any values in the lanes past `count` */
};

/* The activations of a list of samples at one set of weights. Finding them costs a third of a
 * gradient or more, and most samples are asked about again. */
struct plg_net_memory {
    float *weights;
    float *activations; /* as tiles; one more serves every sample past the capacity */
    size_t capacity, known;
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
    /* After `forward`: copies the tile to the end of what the memory knows. It must fit. */
    void (*append)(const struct plg_net *net, const struct plg_net_scratch *scratch,
                   struct plg_net_memory *memory);
    /* Takes the cotangent c back through the layers; the next four use what it leaves. */
    void (*backward)(const struct plg_net *net, const float *weights,
                     struct plg_net_scratch *scratch);
    /* Adds the tile's Σ Jᵀc to the running sums in the scratch. */
    void (*accumulate)(const struct plg_net *net, struct plg_net_scratch *scratch);
    /* Writes each sample's Jᵀc as a row. */
    void (*rows)(const struct plg_net *net, const struct plg_net_scratch *scratch, float *rows,
                 size_t row_stride);
    /* Writes each sample's v·Jᵀc to a whole tile of `out`, for a v that is laid out as the weights
     * are. */
    void (*dots)(const struct plg_net *net, const float *v, const struct plg_net_scratch *scratch,
                 float *out);
    /* Writes the deltas that the cotangent would have left, were each sample's times its factor. */
    void (*scale_deltas)(const struct plg_net *net, const struct plg_net_scratch *scratch,
                         const float *factors, float *deltas);
    /* Does what `backward` and then `accumulate` would to the sums, but may leave no deltas. */
    void (*add_gradient)(const struct plg_net *net, const float *weights,
                         struct plg_net_scratch *scratch);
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

/* Has room for so many samples, or for fewer if fetching them would be slower than finding them. */
struct plg_net_memory plg_net_memory(const struct plg_net *net, size_t samples,
                                     struct plg_arena *arena);
bool plg_net_remembers(const struct plg_net *net, const struct plg_net_memory *memory,
                       const float *weights);
/* Empties the memory, for use with these weights. */
void plg_net_forget(const struct plg_net *net, struct plg_net_memory *memory, const float *weights);
/* Points the scratch at the tile that begins at sample `first`, a multiple of the lanes. */
void plg_net_seek(const struct plg_net *net, const struct plg_net_memory *memory, size_t first,
                  struct plg_net_scratch *scratch);

/* A thin layer's gradient is summed with a sample in each lane. That takes a vector for each
 * weight, so a wide layer's is summed with an output in each lane. */
static inline bool plg_net_is_wide(const struct plg_net *net, size_t l)
{
    return net->width[l] >= 16 && net->width[l + 1] >= 32;
}

/* Glorot-uniform weights times a gain, and zero biases. */
void plg_net_initialise(const struct plg_net *net, double hidden_gain, double output_gain,
                        struct plg_stream *stream, double *theta);
/* Rounds θ to the float weights that the kernels read. */
void plg_net_load(const struct plg_net *net, const double *theta, float *weights);

#endif
