/* The network on vector lanes, one sample in each. A tile is stored as [vector][unit], so that
 * every product is a scalar weight times a vector, whatever the widths. */
#include "net/multiply.h"
#include "net/outer.h"

LANES_INLINE size_t vectors_of(size_t count)
{
    return (count + LANES - 1) / LANES;
}

/* Layer l, from the units `in` to the units `out`. */
LANES_INLINE struct product layer_forward(const struct plg_net *net, size_t l, const float *weights,
                                          size_t vectors, const float *in, float *out)
{
    const size_t inputs = net->width[l], outputs = net->width[l + 1];
    weights += net->first_parameter[l];
    return (struct product){.weights = weights,
                            .bias = weights + inputs * outputs,
                            .in_step = outputs,
                            .out_step = 1,
                            .inputs = inputs,
                            .outputs = outputs,
                            .vectors = vectors,
                            .units = net->units,
                            .in = (const vf *)in + net->first_unit[l],
                            .activation = net->activation,
                            .out = (vf *)out + net->first_unit[l + 1]};
}

/* The transpose of layer l, which is not the first, on the tile of `scratch`. */
LANES_INLINE struct product layer_backward(const struct plg_net *net, size_t l,
                                           const float *weights,
                                           const struct plg_net_scratch *scratch, const float *in,
                                           float *out)
{
    return (struct product){.weights = weights + net->first_parameter[l],
                            .in_step = 1,
                            .out_step = net->width[l + 1],
                            .inputs = net->width[l + 1],
                            .outputs = net->width[l],
                            .vectors = vectors_of(scratch->count),
                            .units = net->units,
                            .in = (const vf *)in + net->first_unit[l + 1],
                            .factors = (const vf *)scratch->activations + net->first_unit[l],
                            .activation = net->activation,
                            .out = (vf *)out + net->first_unit[l]};
}

/* From the last layer of a tile to rows, and back. */
LANES_INLINE void copy_out(const struct plg_net *net, size_t count, const float *tile, float *rows)
{
    const size_t outputs = net->width[net->layers], units = net->units;
    const vf *last = (const vf *)tile + net->first_unit[net->layers];
    for (size_t k = 0; k < outputs; k++)
        for (size_t v = 0; v < vectors_of(count); v++)
            vf_store(rows + k * PLG_TILE + v * LANES, last[v * units + k]);
}

LANES_INLINE void copy_in(const struct plg_net *net, size_t count, const float *rows, float *tile)
{
    const size_t outputs = net->width[net->layers], units = net->units;
    vf *last = (vf *)tile + net->first_unit[net->layers];
    for (size_t k = 0; k < outputs; k++)
        for (size_t v = 0; v < vectors_of(count); v++)
            last[v * units + k] = vf_load(rows + k * PLG_TILE + v * LANES);
}

/* Scales the inputs into the first units. Returns how many vectors at the start are known. */
LANES_INLINE size_t put_inputs(const struct plg_net *net, const float *input, size_t stride,
                               const struct plg_net_scratch *scratch)
{
    size_t known = scratch->known / LANES;
    vf *units = (vf *)scratch->activations;
    for (size_t v = 0; v < vectors_of(scratch->count); v++, units += net->units, input += LANES) {
        vi changed = {0};
        for (size_t k = 0; k < net->width[0]; k++) {
            const vf x = (vf_load(input + k * stride) - (net->centre ? net->centre[k] : 0)) *
                         (net->scale ? net->scale[k] : 1);
            if (v < known)
                changed |= (vi)x ^ (vi)units[k];
            units[k] = x;
        }
        if (v < known && vi_any(changed))
            known = v;
        for (size_t l = 0; v >= known && l < net->layers; l++)
            units[net->first_unit[l + 1] - 1] = vf_all(1);
    }
    return known;
}

static void forward(const struct plg_net *net, const float *weights, const float *input,
                    size_t stride, size_t count, struct plg_net_scratch *scratch)
{
    scratch->count = count;
    const size_t known = put_inputs(net, input, stride, scratch);
    for (size_t l = 0; known < vectors_of(count) && l < net->layers; l++) {
        float *units = scratch->activations + known * LANES * net->units;
        const struct product layer =
            layer_forward(net, l, weights, vectors_of(count) - known, units, units);
        if (l + 1 == net->layers)
            multiply(layer, FINISH_PLAIN);
        else if (scratch->acts && count <= LANES / 4 && layer.outputs % (2 * LANES) == 0)
            multiply_across(layer, count);
        else if (net->activation == PLG_RELU)
            multiply(layer, FINISH_RELU);
        else
            multiply(layer, FINISH_TANH);
    }
    copy_out(net, count, scratch->activations, scratch->output);
}

static void append(const struct plg_net *net, const struct plg_net_scratch *scratch,
                   struct plg_net_memory *memory)
{
    const size_t units = net->units, taken = memory->known % LANES;
    const vi is_taken = vi_lane() < (int32_t)taken;
    const vf *from = (const vf *)scratch->activations;
    vf *to = (vf *)memory->activations + memory->known / LANES * units;
    for (size_t i = 0; i < scratch->count; i += LANES, from += units, to += units) {
        const bool spills = taken + scratch->count - i > LANES;
        for (size_t j = 0; j < units; j++) {
            const vf turned = vf_rotate(from[j], taken);
            to[j] = vf_select(is_taken, to[j], turned);
            if (spills)
                to[units + j] = turned;
        }
    }
    memory->known += scratch->count;
}

static void backward(const struct plg_net *net, const float *weights,
                     struct plg_net_scratch *scratch)
{
    copy_in(net, scratch->count, scratch->cotangent, scratch->deltas);
    for (size_t l = net->layers - 1; l > 0; l--)
        multiply(layer_backward(net, l, weights, scratch, scratch->deltas, scratch->deltas),
                 FINISH_SLOPE);
}

static void dots(const struct plg_net *net, const float *v, const struct plg_net_scratch *scratch,
                 float *out)
{
    const size_t vectors = vectors_of(scratch->count);
    vf sums[PLG_TILE / LANES] = {0};
    for (size_t l = 0; l < net->layers; l++) {
        struct product layer =
            layer_forward(net, l, v, vectors, scratch->activations, scratch->deltas);
        layer.factors = layer.out;
        layer.out = sums;
        multiply(layer, FINISH_DOT);
    }
    memcpy(out, sums, sizeof sums);
}

static void scale_deltas(const struct plg_net *net, const struct plg_net_scratch *scratch,
                         const float *factors, float *deltas)
{
    const size_t first = net->first_unit[1], units = net->units;
    const vf *from = (const vf *)scratch->deltas;
    vf *to = (vf *)deltas;
    for (size_t i = 0; i < scratch->count; i += LANES, from += units, to += units) {
        const vf factor = vf_load(factors + i);
        for (size_t j = first; j < units; j++)
            to[j] = factor * from[j];
    }
}

/* The slopes of the sums before each activation wait in slopes->net.deltas. Inputs have no slope.
 */
static void forward_slopes(const struct plg_net *net, const float *weights,
                           const struct plg_net_scratch *scratch, struct plg_net_slopes *slopes)
{
    const size_t vectors = vectors_of(scratch->count);
    for (size_t l = 0; l < net->layers; l++) {
        multiply(layer_forward(net, l, slopes->direction, vectors, scratch->activations,
                               slopes->net.deltas),
                 FINISH_PLAIN);
        struct product of_inputs =
            layer_forward(net, l, weights, vectors, slopes->net.activations, slopes->net.deltas);
        of_inputs.bias = NULL;
        if (l > 0)
            multiply(of_inputs, FINISH_ADD);
        const vf *units = (const vf *)scratch->activations;
        const vf *sum_slopes = (const vf *)slopes->net.deltas;
        vf *unit_slopes = (vf *)slopes->net.activations;
        for (size_t v = 0; l + 1 < net->layers && v < vectors; v++) {
            const size_t first = v * net->units + net->first_unit[l + 1];
            for (size_t j = first; j < first + net->width[l + 1]; j++)
                unit_slopes[j] = slope_of(net->activation, units[j]) * sum_slopes[j];
        }
    }
    copy_out(net, scratch->count, slopes->net.deltas, slopes->net.output);
}

static void accumulate_slopes(const struct plg_net *net, const float *weights,
                              const struct plg_net_scratch *scratch, struct plg_net_slopes *slopes)
{
    const vf *units = (const vf *)scratch->activations, *deltas = (const vf *)scratch->deltas;
    float *delta_slopes = slopes->net.deltas;
    copy_in(net, scratch->count, slopes->net.cotangent, delta_slopes);
    for (size_t l = net->layers - 1; l > 0; l--) {
        /* tanh″ is −2 tanh tanh′, and a delta holds the tanh′ already. ReLU″ is 0. */
        const float bend = net->activation == PLG_RELU ? 0 : -2;
        for (size_t v = 0; v < vectors_of(scratch->count); v++) {
            const size_t first = v * net->units + net->first_unit[l];
            for (size_t j = first; j < first + net->width[l]; j++)
                ((vf *)delta_slopes)[j] *= bend * units[j] * deltas[j];
        }
        multiply(layer_backward(net, l, slopes->direction, scratch, scratch->deltas, delta_slopes),
                 FINISH_ADD_SLOPE);
        multiply(layer_backward(net, l, weights, scratch, delta_slopes, delta_slopes),
                 FINISH_ADD_SLOPE);
    }
    /* The product rule, for the outer products of units and deltas. */
    struct plg_net_scratch term = *scratch;
    term.deltas = slopes->net.deltas;
    PLG_ISA_NAME(plg_net_accumulate)(net, &term);
    term.activations = slopes->net.activations;
    term.deltas = scratch->deltas;
    PLG_ISA_NAME(plg_net_accumulate)(net, &term);
}

const struct plg_net_kernels PLG_ISA_NAME(plg_net_kernels) = {
    .forward = forward,
    .append = append,
    .backward = backward,
    .accumulate = PLG_ISA_NAME(plg_net_accumulate),
    .rows = PLG_ISA_NAME(plg_net_rows),
    .dots = dots,
    .scale_deltas = scale_deltas,
    .add_gradient = PLG_ISA_NAME(plg_net_add_gradient),
    .drain = PLG_ISA_NAME(plg_net_drain),
    .forward_slopes = forward_slopes,
    .accumulate_slopes = accumulate_slopes,
};
