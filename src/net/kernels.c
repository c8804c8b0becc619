/* The network on vector lanes, one sample in each. A tile is stored as [vector][unit], so that
 * every product is a scalar weight times a vector, whatever the widths. */
#include "base/lanes.h"
#include "net/net.h"

enum { BLOCK = 8 }; /* independent sums, enough to hide the latency of a multiply-add */

enum finish { FINISH_PLAIN, FINISH_TANH, FINISH_RELU, FINISH_SLOPE, FINISH_ADD, FINISH_ADD_SLOPE };

/* out[j] = finish(bias[j] + Σ_i weights[i * in_step + j * out_step] * in[i]) */
struct product {
    const float *weights, *bias;
    size_t in_step, out_step, inputs, outputs;
    const vf *in;
    const vf *activations; /* the units whose slopes multiply the sums, if any do */
    enum plg_activation activation;
    vf *out;
};

/* The slope of a hidden unit, from its value. */
LANES_INLINE vf slope_of(enum plg_activation activation, vf unit)
{
    return activation == PLG_RELU ? vf_select(unit > 0, vf_all(1), vf_all(0)) : 1 - unit * unit;
}

LANES_INLINE void put(const struct product *p, enum finish finish, size_t j, vf sum)
{
    if (finish == FINISH_TANH)
        sum = vf_tanh(sum);
    if (finish == FINISH_RELU)
        sum = vf_max(vf_all(0), sum);
    if (finish == FINISH_SLOPE || finish == FINISH_ADD_SLOPE)
        sum *= slope_of(p->activation, p->activations[j]);
    if (finish == FINISH_ADD || finish == FINISH_ADD_SLOPE)
        sum += p->out[j];
    p->out[j] = sum;
}

LANES_INLINE vf single_output(const struct product *p, size_t j)
{
    const float *weights = p->weights + j * p->out_step;
    vf sums[4] = {vf_all(p->bias ? p->bias[j] : 0)};
    size_t i = 0;
    for (; i + 4 <= p->inputs; i += 4)
        for (size_t k = 0; k < 4; k++)
            sums[k] += weights[(i + k) * p->in_step] * p->in[i + k];
    for (; i < p->inputs; i++)
        sums[0] += weights[i * p->in_step] * p->in[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

LANES_INLINE void multiply(const struct product *p, enum finish finish)
{
    size_t j = 0;
    for (; j + BLOCK <= p->outputs; j += BLOCK) {
        vf sums[BLOCK];
#pragma GCC unroll 8
        for (size_t k = 0; k < BLOCK; k++)
            sums[k] = vf_all(p->bias ? p->bias[j + k] : 0);
        const float *weights = p->weights + j * p->out_step;
        for (size_t i = 0; i < p->inputs; i++, weights += p->in_step)
#pragma GCC unroll 8
            for (size_t k = 0; k < BLOCK; k++)
                sums[k] += weights[k * p->out_step] * p->in[i];
#pragma GCC unroll 8
        for (size_t k = 0; k < BLOCK; k++)
            put(p, finish, j + k, sums[k]);
    }
    for (; j < p->outputs; j++)
        put(p, finish, j, single_output(p, j));
}

/* Layer l, from the units `in` to the units `out`. */
LANES_INLINE struct product layer_forward(const struct plg_net *net, size_t l, const float *weights,
                                          const vf *in, vf *out)
{
    const size_t inputs = net->width[l], outputs = net->width[l + 1];
    weights += net->first_parameter[l];
    return (struct product){.weights = weights,
                            .bias = weights + inputs * outputs,
                            .in_step = outputs,
                            .out_step = 1,
                            .inputs = inputs,
                            .outputs = outputs,
                            .in = in + net->first_unit[l],
                            .out = out + net->first_unit[l + 1]};
}

/* The transpose of layer l, which is not the first. */
LANES_INLINE void pull_layer(const struct plg_net *net, size_t l, const float *weights,
                             const vf *units, const vf *in, vf *out, enum finish finish)
{
    multiply(&(struct product){.weights = weights + net->first_parameter[l],
                               .in_step = 1,
                               .out_step = net->width[l + 1],
                               .inputs = net->width[l + 1],
                               .outputs = net->width[l],
                               .in = in + net->first_unit[l + 1],
                               .activations = units + net->first_unit[l],
                               .activation = net->activation,
                               .out = out + net->first_unit[l]},
             finish);
}

LANES_INLINE void forward_layer(const struct plg_net *net, size_t l, const float *weights,
                                vf *units, enum finish finish)
{
    const struct product layer = layer_forward(net, l, weights, units, units);
    units[net->first_unit[l] + net->width[l]] = vf_all(1);
    multiply(&layer, finish);
}

static void forward(const struct plg_net *net, const float *weights, const float *input,
                    size_t stride, size_t count, struct plg_net_scratch *scratch)
{
    const size_t last = net->layers;
    vf *units = (vf *)scratch->activations;
    scratch->count = count;
    for (size_t i = 0; i < count; i += LANES, units += net->units) {
        for (size_t k = 0; k < net->width[0]; k++)
            units[k] = (vf_load(input + k * stride + i) - (net->centre ? net->centre[k] : 0)) *
                       (net->scale ? net->scale[k] : 1);
        for (size_t l = 0; l + 1 < last; l++)
            if (net->activation == PLG_RELU)
                forward_layer(net, l, weights, units, FINISH_RELU);
            else
                forward_layer(net, l, weights, units, FINISH_TANH);
        forward_layer(net, last - 1, weights, units, FINISH_PLAIN);
        for (size_t k = 0; k < net->width[last]; k++)
            vf_store(scratch->output + k * PLG_TILE + i, units[net->first_unit[last] + k]);
    }
}

static void backward(const struct plg_net *net, const float *weights,
                     struct plg_net_scratch *scratch)
{
    const size_t last = net->layers;
    const vf *units = (const vf *)scratch->activations;
    vf *deltas = (vf *)scratch->deltas;
    for (size_t i = 0; i < scratch->count; i += LANES, units += net->units, deltas += net->units) {
        for (size_t k = 0; k < net->width[last]; k++)
            deltas[net->first_unit[last] + k] = vf_load(scratch->cotangent + k * PLG_TILE + i);
        for (size_t l = last - 1; l > 0; l--)
            pull_layer(net, l, weights, units, deltas, deltas, FINISH_SLOPE);
    }
}

/* One layer's share of a tile. Sums stay in lanes until `drain`. */
struct outer {
    const vf *in, *delta;
    vf *sums;
    size_t outputs, units, vectors;
};

enum { PATCH_ROWS = LANES == 16 ? 4 : 2, PATCH_COLUMNS = 4 }; /* what fits in the registers */

LANES_INLINE void add_patch(const struct outer *o, size_t i, size_t rows, size_t j, size_t columns)
{
    vf patch[PATCH_ROWS][PATCH_COLUMNS] = {0};
    const vf *in = o->in + i, *delta = o->delta + j;
    for (size_t v = 0; v < o->vectors; v++, in += o->units, delta += o->units)
#pragma GCC unroll 4
        for (size_t r = 0; r < rows; r++)
#pragma GCC unroll 4
            for (size_t c = 0; c < columns; c++)
                patch[r][c] += in[r] * delta[c];
#pragma GCC unroll 4
    for (size_t r = 0; r < rows; r++)
#pragma GCC unroll 4
        for (size_t c = 0; c < columns; c++)
            o->sums[(i + r) * o->outputs + j + c] += patch[r][c];
}

LANES_INLINE void add_strip(const struct outer *o, size_t i, size_t rows)
{
    size_t j = 0;
    for (; j + PATCH_COLUMNS <= o->outputs; j += PATCH_COLUMNS)
        add_patch(o, i, rows, j, PATCH_COLUMNS);
    for (; j < o->outputs; j++)
        add_patch(o, i, rows, j, 1);
}

static void accumulate(const struct plg_net *net, struct plg_net_scratch *scratch)
{
    for (size_t l = 0; l < net->layers; l++) {
        const struct outer outer = {.in = (const vf *)scratch->activations + net->first_unit[l],
                                    .delta = (const vf *)scratch->deltas + net->first_unit[l + 1],
                                    .sums = (vf *)scratch->sums + net->first_parameter[l],
                                    .outputs = net->width[l + 1],
                                    .units = net->units,
                                    .vectors = (scratch->count + LANES - 1) / LANES};
        const size_t inputs = net->width[l] + 1;
        size_t i = 0;
        for (; i + PATCH_ROWS <= inputs; i += PATCH_ROWS)
            add_strip(&outer, i, PATCH_ROWS);
        for (; i < inputs; i++)
            add_strip(&outer, i, 1);
    }
}

static void drain(const struct plg_net *net, struct plg_net_scratch *scratch, double *gradient)
{
    vf *sums = (vf *)scratch->sums;
    for (size_t i = 0; i < net->parameters; i++) {
        gradient[i] += vf_sum(sums[i]);
        sums[i] = vf_all(0);
    }
}

/* The outer product of one lane of `in` and of `delta`; `line` has room for `outputs` floats. */
static void lane_product(const float *in, size_t inputs, const float *delta, size_t outputs,
                         float *line, float *out)
{
    const size_t whole = outputs / LANES * LANES;
    for (size_t j = 0; j < whole; j++)
        line[j] = delta[j * LANES];
    for (size_t j = whole; j < outputs; j++)
        for (size_t i = 0; i < inputs; i++)
            out[i * outputs + j] = in[i * LANES] * delta[j * LANES];
    for (size_t i = 0; whole && i < inputs; i++)
        for (size_t j = 0; j < whole; j += LANES)
            vf_store(out + i * outputs + j, in[i * LANES] * vf_load(line + j));
}

static void rows(const struct plg_net *net, const struct plg_net_scratch *scratch, float *out,
                 size_t row_stride)
{
    float *line = scratch->deltas + net->units * PLG_TILE;
    for (size_t s = 0; s < scratch->count; s++, out += row_stride) {
        const size_t lane = s / LANES * LANES * net->units + s % LANES;
        for (size_t l = 0; l < net->layers; l++)
            lane_product(scratch->activations + lane + net->first_unit[l] * LANES,
                         net->width[l] + 1, scratch->deltas + lane + net->first_unit[l + 1] * LANES,
                         net->width[l + 1], line, out + net->first_parameter[l]);
    }
}

/* The slopes of the sums before each activation wait in slopes->net.deltas. Inputs have no slope.
 */
static void forward_slopes(const struct plg_net *net, const float *weights,
                           const struct plg_net_scratch *scratch, struct plg_net_slopes *slopes)
{
    const size_t last = net->layers;
    for (size_t i = 0, at = 0; i < scratch->count; i += LANES, at += net->units) {
        const vf *units = (const vf *)scratch->activations + at;
        vf *unit_slopes = (vf *)slopes->net.activations + at;
        vf *sum_slopes = (vf *)slopes->net.deltas + at;
        for (size_t l = 0; l < last; l++) {
            const struct product of_weights =
                layer_forward(net, l, slopes->direction, units, sum_slopes);
            struct product of_inputs = layer_forward(net, l, weights, unit_slopes, sum_slopes);
            of_inputs.bias = NULL;
            multiply(&of_weights, FINISH_PLAIN);
            if (l > 0)
                multiply(&of_inputs, FINISH_ADD);
            const size_t first = net->first_unit[l + 1];
            for (size_t j = first; l + 1 < last && j < first + net->width[l + 1]; j++)
                unit_slopes[j] = slope_of(net->activation, units[j]) * sum_slopes[j];
        }
        for (size_t k = 0; k < net->width[last]; k++)
            vf_store(slopes->net.output + k * PLG_TILE + i, sum_slopes[net->first_unit[last] + k]);
    }
}

static void accumulate_slopes(const struct plg_net *net, const float *weights,
                              const struct plg_net_scratch *scratch, struct plg_net_slopes *slopes)
{
    const size_t last = net->layers;
    for (size_t i = 0, at = 0; i < scratch->count; i += LANES, at += net->units) {
        const vf *units = (const vf *)scratch->activations + at;
        const vf *deltas = (const vf *)scratch->deltas + at;
        vf *delta_slopes = (vf *)slopes->net.deltas + at;
        for (size_t k = 0; k < net->width[last]; k++)
            delta_slopes[net->first_unit[last] + k] =
                vf_load(slopes->net.cotangent + k * PLG_TILE + i);
        for (size_t l = last - 1; l > 0; l--) {
            /* tanh″ is −2 tanh tanh′, and a delta holds the tanh′ already. ReLU″ is 0. */
            const float bend = net->activation == PLG_RELU ? 0 : -2;
            for (size_t j = net->first_unit[l]; j < net->first_unit[l] + net->width[l]; j++)
                delta_slopes[j] *= bend * units[j] * deltas[j];
            pull_layer(net, l, slopes->direction, units, deltas, delta_slopes, FINISH_ADD_SLOPE);
            pull_layer(net, l, weights, units, delta_slopes, delta_slopes, FINISH_ADD_SLOPE);
        }
    }
    /* The product rule, for the outer products of units and deltas. */
    struct plg_net_scratch term = *scratch;
    term.deltas = slopes->net.deltas;
    accumulate(net, &term);
    term.activations = slopes->net.activations;
    term.deltas = scratch->deltas;
    accumulate(net, &term);
}

const struct plg_net_kernels PLG_ISA_NAME(plg_net_kernels) = {
    forward, backward, accumulate, rows, drain, forward_slopes, accumulate_slopes};
