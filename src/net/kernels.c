/* The network on vector lanes, one sample in each. A tile is stored as [vector][unit], so that
 * every product is a scalar weight times a vector, whatever the widths. */
#include "base/lanes.h"
#include "net/outer.h"

enum { BLOCK = 8 }; /* independent sums, enough to hide the latency of a multiply-add */

enum finish {
    FINISH_PLAIN,
    FINISH_TANH,
    FINISH_RELU,
    FINISH_SLOPE,
    FINISH_ADD,
    FINISH_ADD_SLOPE,
    FINISH_DOT /* adds each sum times its activation to one of BLOCK outs */
};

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
    if (finish == FINISH_DOT) {
        p->out[j % BLOCK] += sum * p->activations[j];
        return;
    }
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

/* Scales one vector of inputs into the first units. Returns whether they were there already. */
LANES_INLINE bool put_inputs(const struct plg_net *net, const float *input, size_t stride,
                             vf *units, bool known)
{
    vi changed = {0};
    for (size_t k = 0; k < net->width[0]; k++) {
        const vf x = (vf_load(input + k * stride) - (net->centre ? net->centre[k] : 0)) *
                     (net->scale ? net->scale[k] : 1);
        if (known)
            changed |= (vi)x ^ (vi)units[k];
        units[k] = x;
    }
    return known && !vi_any(changed);
}

static void forward(const struct plg_net *net, const float *weights, const float *input,
                    size_t stride, size_t count, struct plg_net_scratch *scratch)
{
    const size_t last = net->layers;
    vf *units = (vf *)scratch->activations;
    scratch->count = count;
    for (size_t i = 0; i < count; i += LANES, units += net->units) {
        if (!put_inputs(net, input + i, stride, units, i + LANES <= scratch->known)) {
            for (size_t l = 0; l + 1 < last; l++)
                if (net->activation == PLG_RELU)
                    forward_layer(net, l, weights, units, FINISH_RELU);
                else
                    forward_layer(net, l, weights, units, FINISH_TANH);
            forward_layer(net, last - 1, weights, units, FINISH_PLAIN);
        }
        for (size_t k = 0; k < net->width[last]; k++)
            vf_store(scratch->output + k * PLG_TILE + i, units[net->first_unit[last] + k]);
    }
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

static void dots(const struct plg_net *net, const float *v, const struct plg_net_scratch *scratch,
                 float *out)
{
    const vf *units = (const vf *)scratch->activations, *deltas = (const vf *)scratch->deltas;
    for (size_t i = 0; i < scratch->count; i += LANES, units += net->units, deltas += net->units) {
        vf parts[BLOCK] = {0};
        for (size_t l = 0; l < net->layers; l++) {
            struct product layer = layer_forward(net, l, v, units, (vf *)scratch->deltas);
            layer.activations = deltas + net->first_unit[l + 1];
            layer.out = parts;
            multiply(&layer, FINISH_DOT);
        }
        for (size_t k = 1; k < BLOCK; k++)
            parts[0] += parts[k];
        vf_store(out + i, parts[0]);
    }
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
    .drain = PLG_ISA_NAME(plg_net_drain),
    .forward_slopes = forward_slopes,
    .accumulate_slopes = accumulate_slopes,
};
