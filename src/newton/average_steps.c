/* The sample step of SAN and SANA, by Sherman-Morrison. Built for each instruction set. */
#include "newton/average.h"
#include "newton/slope.h"

enum { LINE = 8, ROWS_AHEAD = 3 };

/* The part of the step that does not lie along a_j. */
static void relax(size_t d, double eta, const double *restrict pull, const double *restrict inverse,
                  const double *restrict offset, double *restrict w, double *restrict row)
{
    for (size_t k = 0; k < d; k++) {
        const double residual = eta * (pull[k] * w[k] - row[k] - offset[k]);
        const double u = residual * inverse[k];
        w[k] -= u;
        row[k] += residual - pull[k] * u;
    }
}

void PLG_ISA_NAME(plg_average_dense)(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct plg_average own = *(struct plg_average *)s->own;
    const struct plg_data *data = &s->problem->data;
    const struct plg_loss loss = s->problem->loss;
    const double eta = s->params.eta;
    uint64_t *guarded = s->params.safeguard ? &s->last.guarded : NULL;
    double *w = s->w;
    for (size_t t = 0; t < count; t++) {
        plg_data_prefetch(data, own.slopes, samples + t, count - t);
        for (size_t k = 0; t + ROWS_AHEAD < count && k < plg_min(s->d, 32 * LINE); k += LINE)
            __builtin_prefetch(own.table + samples[t + ROWS_AHEAD] * own.stride + k, 1);
        const size_t j = samples[t];
        const struct plg_row a = plg_data_row(data, j);
        double *row = own.table + j * own.stride;
        struct plg_slope_equation e = {.y = data->labels[j], .s = own.slopes[j]};
        for (size_t i = 0; i < a.count; i++) {
            const size_t k = a.columns[i];
            const double scaled = a.values[i] * own.inverse[k];
            e.z += a.values[i] * w[k];
            e.shift += scaled * (own.pull[k] * w[k] - row[k] - own.offset[k]);
            e.q += scaled * a.values[i];
        }
        const double delta = eta * plg_slope_change(&loss, e, guarded);
        relax(s->d, eta, own.pull, own.inverse, own.offset, w, row);
        own.slopes[j] += delta;
        for (size_t i = 0; i < a.count; i++) {
            const size_t k = a.columns[i];
            const double u = delta * a.values[i] * own.inverse[k];
            w[k] -= u;
            row[k] -= own.pull[k] * u;
        }
    }
}

/* The same step when pull = 0: the table then stays at zero. */
void PLG_ISA_NAME(plg_average_sparse)(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct plg_average own = *(struct plg_average *)s->own;
    const struct plg_data *data = &s->problem->data;
    const struct plg_loss loss = s->problem->loss;
    const double eta = s->params.eta;
    uint64_t *guarded = s->params.safeguard ? &s->last.guarded : NULL;
    double *w = s->w;
    for (size_t t = 0; t < count; t++) {
        plg_data_prefetch(data, own.slopes, samples + t, count - t);
        const size_t j = samples[t];
        const struct plg_row a = plg_data_row(data, j);
        struct plg_slope_equation e = {.y = data->labels[j], .s = own.slopes[j]};
        for (size_t i = 0; i < a.count; i++) {
            e.z += a.values[i] * w[a.columns[i]];
            e.q += a.values[i] * a.values[i] * own.inverse[a.columns[i]];
        }
        const double delta = eta * plg_slope_change(&loss, e, guarded);
        own.slopes[j] += delta;
        for (size_t i = 0; i < a.count; i++)
            w[a.columns[i]] -= delta * (a.values[i] * own.inverse[a.columns[i]]);
    }
}
