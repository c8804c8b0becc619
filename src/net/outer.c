#include "net/outer.h"

#include "base/lanes.h"
#include "base/vector.h"

enum { PATCH_ROWS = LANES == 16 ? 4 : 2, PATCH_COLUMNS = 4 }; /* what fits in the registers */

/* A tile's share of some columns of one layer's sums, where a column is a vector. */
struct outer {
    const vf *in, *delta;
    vf *sums;
    size_t inputs, pitch, units, vectors;
};

/* In a wide layer, `delta` has PATCH_COLUMNS vectors for each sample. */
LANES_INLINE void add_patch(const struct outer *o, bool wide, size_t i, size_t rows, size_t columns)
{
    vf patch[PATCH_ROWS][PATCH_COLUMNS] = {0};
    const vf *in = o->in + i, *delta = o->delta;
    const size_t turns = wide ? LANES : 1, step = wide ? PATCH_COLUMNS : o->units;
    for (size_t v = 0; v < o->vectors; v++, in += o->units)
        for (size_t s = 0; s < turns; s++, delta += step)
#pragma GCC unroll 4
            for (size_t r = 0; r < rows; r++) {
                const vf x = wide ? vf_all(((const float *)in)[r * LANES + s]) : in[r];
#pragma GCC unroll 4
                for (size_t c = 0; c < columns; c++)
                    patch[r][c] += x * delta[c];
            }
#pragma GCC unroll 4
    for (size_t r = 0; r < rows; r++)
#pragma GCC unroll 4
        for (size_t c = 0; c < columns; c++)
            o->sums[(i + r) * o->pitch + c] += patch[r][c];
}

LANES_INLINE void add_columns(const struct outer *o, bool wide, size_t columns)
{
    size_t i = 0;
    for (; i + PATCH_ROWS <= o->inputs; i += PATCH_ROWS)
        add_patch(o, wide, i, PATCH_ROWS, columns);
    for (; i < o->inputs; i++)
        add_patch(o, wide, i, 1, columns);
}

/* Puts an output in each lane. Lanes past the layer's end go to sums that are never read. */
static void transpose_deltas(const struct outer *o, const vf *deltas, size_t columns, vf *out)
{
    for (size_t v = 0; v < o->vectors; v++, deltas += o->units)
        for (size_t c = 0; c < columns; c++) {
            vf square[LANES];
#pragma GCC unroll 16
            for (size_t k = 0; k < LANES; k++)
                square[k] = deltas[c * LANES + k];
            vf_transpose(square);
#pragma GCC unroll 16
            for (size_t s = 0; s < LANES; s++)
                out[(v * LANES + s) * PATCH_COLUMNS + c] = square[s];
        }
}

/* The vectors in a row of a layer's sums. */
LANES_INLINE size_t pitch_of(const struct plg_net *net, size_t l)
{
    return plg_net_is_wide(net, l) ? (net->width[l + 1] + LANES - 1) / LANES : net->width[l + 1];
}

LANES_INLINE void add_layer(const struct plg_net *net, size_t l, bool wide,
                            struct plg_net_scratch *scratch)
{
    const vf *deltas = (const vf *)scratch->deltas + net->first_unit[l + 1];
    struct outer o = {.in = (const vf *)scratch->activations + net->first_unit[l],
                      .sums = (vf *)(scratch->sums + net->first_sum[l]),
                      .inputs = net->width[l] + 1,
                      .pitch = pitch_of(net, l),
                      .units = net->units,
                      .vectors = (scratch->count + LANES - 1) / LANES};
    for (size_t j = 0, columns; j < o.pitch; j += columns, o.sums += columns) {
        columns = j + PATCH_COLUMNS <= o.pitch ? PATCH_COLUMNS : plg_min(o.pitch - j, 2);
        o.delta = wide ? (const vf *)scratch->spare : deltas + j;
        if (wide)
            transpose_deltas(&o, deltas + j * LANES, columns, (vf *)scratch->spare);
        if (columns == PATCH_COLUMNS)
            add_columns(&o, wide, PATCH_COLUMNS);
        else if (columns == 2)
            add_columns(&o, wide, 2);
        else
            add_columns(&o, wide, 1);
    }
}

void PLG_ISA_NAME(plg_net_accumulate)(const struct plg_net *net, struct plg_net_scratch *scratch)
{
    for (size_t l = 0; l < net->layers; l++)
        if (plg_net_is_wide(net, l))
            add_layer(net, l, true, scratch);
        else
            add_layer(net, l, false, scratch);
}

enum { FEW_INPUTS = 6, FEW_OUTPUTS = 3 };

/* With one tanh layer between few inputs and few outputs, all the sums of a hidden unit fit in the
 * registers, and its deltas need never be stored. */
LANES_INLINE void add_units(const struct plg_net *net, size_t inputs, size_t outputs,
                            const float *weights, const struct plg_net_scratch *scratch)
{
    const size_t width = net->width[1], units = net->units, count = scratch->count;
    const float *cotangent = scratch->cotangent, *last = weights + net->first_parameter[1];
    const vf *tile = (const vf *)scratch->activations;
    vf *first_sums = (vf *)scratch->sums, *last_sums = (vf *)(scratch->sums + net->first_sum[1]);
    for (size_t j = 0; j < width; j++) {
        vf into[FEW_INPUTS + 1] = {0}, out_of[FEW_OUTPUTS] = {0};
        const vf *in = tile;
        for (size_t s = 0; s < count; s += LANES, in += units) {
            const vf unit = in[inputs + 1 + j];
            vf delta = {0};
            for (size_t k = 0; k < outputs; k++) {
                const vf c = vf_load(cotangent + k * PLG_TILE + s);
                delta += last[j * outputs + k] * c;
                out_of[k] += unit * c;
            }
            delta *= 1 - unit * unit;
            for (size_t i = 0; i < inputs; i++)
                into[i] += in[i] * delta;
            into[inputs] += delta;
        }
        for (size_t i = 0; i <= inputs; i++)
            first_sums[i * width + j] += into[i];
        for (size_t k = 0; k < outputs; k++)
            last_sums[j * outputs + k] += out_of[k];
    }
    for (size_t k = 0; k < outputs; k++) {
        vf bias = {0};
        for (size_t s = 0; s < count; s += LANES)
            bias += vf_load(cotangent + k * PLG_TILE + s);
        last_sums[width * outputs + k] += bias;
    }
}

void PLG_ISA_NAME(plg_net_add_gradient)(const struct plg_net *net, const float *weights,
                                        struct plg_net_scratch *scratch)
{
    if (net->layers != 2 || net->activation != PLG_TANH || net->width[0] > FEW_INPUTS ||
        net->width[2] > FEW_OUTPUTS) {
        net->kernels->backward(net, weights, scratch);
        net->kernels->accumulate(net, scratch);
        return;
    }
    /* Unrolled, these loops give each pair of counts a kernel of its own. */
#pragma GCC unroll 8
    for (size_t inputs = 0; inputs <= FEW_INPUTS; inputs++)
#pragma GCC unroll 4
        for (size_t outputs = 1; outputs <= FEW_OUTPUTS; outputs++)
            if (net->width[0] == inputs && net->width[2] == outputs)
                add_units(net, inputs, outputs, weights, scratch);
}

LANES_INLINE void add_floats(const float *from, size_t count, double *to)
{
    for (size_t j = 0; j < count; j++)
        to[j] += from[j];
}

/* Each of these sums is spread over the lanes of a vector. */
LANES_INLINE void drain_thin(vf *sums, size_t count, double *to)
{
    size_t j = 0;
    for (; j + LANES <= count; j += LANES) {
        vf square[LANES];
#pragma GCC unroll 16
        for (size_t k = 0; k < LANES; k++) {
            square[k] = sums[j + k];
            sums[j + k] = vf_all(0);
        }
        vf_add_to_doubles(to + j, vf_sum_each(square));
    }
    for (; j < count; j++) {
        to[j] += vf_sum(sums[j]);
        sums[j] = vf_all(0);
    }
}

void PLG_ISA_NAME(plg_net_drain)(const struct plg_net *net, struct plg_net_scratch *scratch,
                                 double *gradient)
{
    for (size_t l = 0; l < net->layers; l++) {
        const size_t inputs = net->width[l] + 1, outputs = net->width[l + 1];
        const size_t pitch = pitch_of(net, l);
        vf *sums = (vf *)(scratch->sums + net->first_sum[l]);
        double *to = gradient + net->first_parameter[l];
        if (plg_net_is_wide(net, l)) {
            for (size_t i = 0; i < inputs; i++)
                add_floats((const float *)(sums + i * pitch), outputs, to + i * outputs);
            memset(sums, 0, inputs * pitch * sizeof *sums);
        } else {
            drain_thin(sums, inputs * outputs, to);
        }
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

void PLG_ISA_NAME(plg_net_rows)(const struct plg_net *net, const struct plg_net_scratch *scratch,
                                float *out, size_t row_stride)
{
    float *line = scratch->spare;
    for (size_t s = 0; s < scratch->count; s++, out += row_stride) {
        const size_t lane = s / LANES * LANES * net->units + s % LANES;
        for (size_t l = 0; l < net->layers; l++)
            lane_product(scratch->activations + lane + net->first_unit[l] * LANES,
                         net->width[l] + 1, scratch->deltas + lane + net->first_unit[l + 1] * LANES,
                         net->width[l + 1], line, out + net->first_parameter[l]);
    }
}
