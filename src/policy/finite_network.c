/* A network on one-hot states, in double so that the exact quantities are exact. The first
 * layer only picks a row of its weights. */
#include "base/vector.h"
#include "policy/finite.h"

/* out = Wᵀx + b, with the layer's parameters taken from `theta`; the first layer's x is s. */
static void affine(const struct plg_net *net, size_t l, const double *theta, size_t s,
                   const double *x, double *out)
{
    const size_t inputs = net->width[l], outputs = net->width[l + 1];
    const double *W = theta + net->first_parameter[l];
    plg_copy(outputs, W + inputs * outputs, out);
    if (l == 0)
        plg_axpy(outputs, 1, W + s * outputs, out);
    else
        cblas_dgemv(CblasRowMajor, CblasTrans, (blasint)inputs, (blasint)outputs, 1, W,
                    (blasint)outputs, x, 1, 1, out, 1);
}

/* out = Wx or Wᵀx, plus `keep` times what it held. */
static void weigh(const struct plg_net *net, size_t l, const double *theta,
                  enum CBLAS_TRANSPOSE transpose, const double *x, double keep, double *out)
{
    const blasint inputs = (blasint)net->width[l], outputs = (blasint)net->width[l + 1];
    cblas_dgemv(CblasRowMajor, transpose, inputs, outputs, 1, theta + net->first_parameter[l],
                outputs, x, 1, keep, out, 1);
}

static void through_units(const struct plg_net *net, size_t count, const double *activation,
                          double *x)
{
    for (size_t i = 0; i < count; i++)
        x[i] *= net->activation == PLG_RELU ? activation[i] > 0 : 1 - activation[i] * activation[i];
}

static void forward(const struct plg_table *table, size_t s, double *outputs)
{
    const struct plg_finite *finite = table->policy->data;
    const struct plg_net *net = &finite->net;
    double *x = NULL, *next = table->activations + s * finite->hidden_units;
    for (size_t l = 0; l + 1 < net->layers; l++) {
        affine(net, l, table->theta, s, x, next);
        for (x = next; next < x + net->width[l + 1]; next++)
            *next = net->activation == PLG_TANH ? tanh(*next) : *next < 0 ? 0 : *next;
    }
    affine(net, net->layers - 1, table->theta, s, x, outputs);
}

static void push(const struct plg_table *table, size_t s, const double *window, double *outputs,
                 struct plg_table_scratch *scratch)
{
    const struct plg_finite *finite = table->policy->data;
    const struct plg_net *net = &finite->net;
    const double *x = NULL, *next = table->activations + s * finite->hidden_units;
    double *sum_slope = scratch->sum_slopes;
    for (size_t l = 0; l < net->layers; l++) {
        double *tangent = l + 1 < net->layers ? scratch->layers[l % 2] : outputs;
        affine(net, l, window, s, x, tangent);
        if (l > 0)
            weigh(net, l, table->theta, CblasTrans, scratch->layers[(l - 1) % 2], 1, tangent);
        if (l + 1 < net->layers) {
            plg_copy(net->width[l + 1], tangent, sum_slope);
            sum_slope += net->width[l + 1];
            through_units(net, net->width[l + 1], next, tangent);
            x = next;
            next += net->width[l + 1];
        }
    }
}

/* Adds the outer product of layer l's input, which is s or x, and `delta` to its parameters. */
static void add_outer(const struct plg_net *net, size_t l, size_t s, const double *x,
                      const double *delta, double *window)
{
    const size_t inputs = net->width[l], width = net->width[l + 1];
    double *W = window + net->first_parameter[l];
    if (l == 0)
        plg_axpy(width, 1, delta, W + s * width);
    else
        cblas_dger(CblasRowMajor, (blasint)inputs, (blasint)width, 1, x, 1, delta, 1, W,
                   (blasint)width);
}

static void add_to_layer(const struct plg_net *net, size_t l, size_t s, const double *x,
                         const double *delta, double *window)
{
    const size_t width = net->width[l + 1];
    plg_axpy(width, 1, delta, window + net->first_parameter[l] + net->width[l] * width);
    add_outer(net, l, s, x, delta, window);
}

static void pull(const struct plg_table *table, size_t s, const double *outputs, double *window,
                 struct plg_table_scratch *scratch)
{
    const struct plg_finite *finite = table->policy->data;
    const struct plg_net *net = &finite->net;
    const double *x = table->activations + (s + 1) * finite->hidden_units, *delta = outputs;
    for (size_t l = net->layers - 1; l > 0; l--) {
        x -= net->width[l];
        add_to_layer(net, l, s, x, delta, window);
        weigh(net, l, table->theta, CblasNoTrans, delta, 0, scratch->layers[l % 2]);
        through_units(net, net->width[l], x, scratch->layers[l % 2]);
        delta = scratch->layers[l % 2];
    }
    add_to_layer(net, 0, s, NULL, delta, window);
}

/* Each line of `pull`, differentiated. */
static void pull_slope(const struct plg_table *table, size_t s, const double *direction,
                       const double *outputs, const double *slopes, double *window,
                       struct plg_table_scratch *scratch)
{
    const struct plg_finite *finite = table->policy->data;
    const struct plg_net *net = &finite->net;
    const double *x = table->activations + (s + 1) * finite->hidden_units;
    const double *sum_slope = scratch->sum_slopes + finite->hidden_units;
    const double *delta = outputs, *delta_slope = slopes;
    for (size_t l = net->layers - 1; l > 0; l--) {
        const size_t inputs = net->width[l];
        double *next = scratch->layers[l % 2], *next_slope = scratch->layers[2 + l % 2];
        double *x_slope = scratch->layers[4];
        x -= inputs;
        sum_slope -= inputs;
        plg_copy(inputs, sum_slope, x_slope);
        through_units(net, inputs, x, x_slope);
        add_to_layer(net, l, s, x, delta_slope, window);
        add_outer(net, l, s, x_slope, delta, window);
        weigh(net, l, table->theta, CblasNoTrans, delta, 0, next);
        weigh(net, l, table->theta, CblasNoTrans, delta_slope, 0, next_slope);
        weigh(net, l, direction, CblasNoTrans, delta, 1, next_slope);
        through_units(net, inputs, x, next);
        through_units(net, inputs, x, next_slope);
        for (size_t i = 0; net->activation == PLG_TANH && i < inputs; i++)
            next_slope[i] -= 2 * x[i] * sum_slope[i] * next[i];
        delta = next;
        delta_slope = next_slope;
    }
    add_to_layer(net, 0, s, NULL, delta_slope, window);
}

const struct plg_finite_map plg_one_hot_network_map = {false, forward, push,
                                                       pull,  NULL,    pull_slope};
