/* One layer's matrix product on a tile. Only kernels.c includes this. */
#ifndef PLG_NET_MULTIPLY_H
#define PLG_NET_MULTIPLY_H

#include "base/lanes.h"
#include "net/net.h"

enum { BLOCK = 8 }; /* independent sums, enough to hide the latency of a multiply-add */

enum { ACROSS = 4 }; /* the most vectors of outputs in multiply_across() */

enum finish {
    FINISH_PLAIN,
    FINISH_TANH,
    FINISH_RELU,
    FINISH_SLOPE,
    FINISH_ADD,
    FINISH_ADD_SLOPE,
    FINISH_DOT /* adds up each sum times its factor, in a vector of `out` for each of the tile's */
};

/* out[j] = finish(bias[j] + Σ_i weights[i * in_step + j * out_step] * in[i]), for each vector. */
struct product {
    const float *weights, *bias;
    size_t in_step, out_step, inputs, outputs;
    size_t vectors, units;
    const vf *in;
    const vf *factors; /* the units whose slopes multiply the sums, or a dot's other side */
    enum plg_activation activation;
    vf *out;
};

/* The slope of a hidden unit, from its value. */
LANES_INLINE vf slope_of(enum plg_activation activation, vf unit)
{
    return activation == PLG_RELU ? vf_select(unit > 0, vf_all(1), vf_all(0)) : 1 - unit * unit;
}

LANES_INLINE void put(const struct product *p, enum finish finish, size_t j, vf sum, vf *dot)
{
    if (finish == FINISH_TANH)
        sum = vf_tanh(sum);
    if (finish == FINISH_RELU)
        sum = vf_max(vf_all(0), sum);
    if (finish == FINISH_SLOPE || finish == FINISH_ADD_SLOPE)
        sum *= slope_of(p->activation, p->factors[j]);
    if (finish == FINISH_ADD || finish == FINISH_ADD_SLOPE)
        sum += p->out[j];
    if (finish == FINISH_DOT)
        *dot += sum * p->factors[j];
    else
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

LANES_INLINE void multiply_vector(const struct product *p, enum finish finish)
{
    vf dots[4] = {0};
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
            put(p, finish, j + k, sums[k], &dots[k % 4]);
    }
    for (; j < p->outputs; j++)
        put(p, finish, j, single_output(p, j), dots);
    if (finish == FINISH_DOT)
        *p->out += (dots[0] + dots[1]) + (dots[2] + dots[3]);
}

LANES_INLINE void multiply(struct product p, enum finish finish)
{
    for (size_t v = 0; v < p.vectors; v++) {
        multiply_vector(&p, finish);
        p.in += p.units;
        p.out += finish == FINISH_DOT ? 1 : p.units;
        if (finish == FINISH_SLOPE || finish == FINISH_ADD_SLOPE || finish == FINISH_DOT)
            p.factors += p.units;
    }
}

/* Vectors j onwards of one sample's outputs, added in the order that the other kernel has. */
LANES_INLINE void add_across(const struct product *p, size_t lane, size_t j, size_t vectors)
{
    const float *in = (const float *)p->in + lane, *weights = p->weights + j;
    vf sums[ACROSS];
    for (size_t k = 0; k < vectors; k++)
        sums[k] = vf_load(p->bias + j + k * LANES);
    for (size_t i = 0; i < p->inputs; i++, weights += p->in_step)
        for (size_t k = 0; k < vectors; k++)
            sums[k] += vf_load(weights + k * LANES) * in[i * LANES];
    float units[ACROSS * LANES], *out = (float *)(p->out + j) + lane;
    for (size_t k = 0; k < vectors; k++)
        vf_store(units + k * LANES,
                 p->activation == PLG_RELU ? vf_max(vf_all(0), sums[k]) : vf_tanh(sums[k]));
    for (size_t k = 0; k < vectors * LANES; k++)
        out[k * LANES] = units[k];
}

/* A hidden layer on so few samples that its outputs fill the lanes better. The bits are the same.
 */
LANES_INLINE void multiply_across(struct product p, size_t count)
{
    for (size_t lane = 0; lane < count; lane++) {
        size_t j = 0;
        for (; j + ACROSS * LANES <= p.outputs; j += ACROSS * LANES)
            add_across(&p, lane, j, ACROSS);
        for (; j < p.outputs; j += 2 * LANES)
            add_across(&p, lane, j, 2);
    }
}

#endif
