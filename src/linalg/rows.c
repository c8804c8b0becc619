/* The subproblem's inner loops, on vector lanes. */
#include "base/lanes.h"
#include "linalg/subproblem.h"

LANES_INLINE float dot(const float *x, const float *v, size_t padded)
{
    vf even = {0}, odd = {0};
    size_t j = 0;
    for (; j + LANES < padded; j += 2 * (size_t)LANES) {
        even += vf_load(x + j) * vf_load(v + j);
        odd += vf_load(x + j + LANES) * vf_load(v + j + LANES);
    }
    if (j < padded)
        even += vf_load(x + j) * vf_load(v + j);
    return vf_sum(even + odd);
}

LANES_INLINE void add_row(float amount, const float *x, float *out, size_t padded)
{
    for (size_t j = 0; j < padded; j += LANES)
        vf_store(out + j, vf_load(out + j) + amount * vf_load(x + j));
}

enum { GANG = 4 };

/* `count` rows with one window share their loads of v and out. */
LANES_INLINE void gang_product(const struct plg_rows *rows, size_t i, size_t count,
                               const float *weight, const float *y, const float *v, float *out)
{
    const size_t stride = rows->stride, offset = rows->offsets[i];
    const float *x = rows->data + i * stride;
    vf along[GANG] = {0};
    for (size_t j = 0; v && j < stride; j += LANES)
        for (size_t k = 0; k < count; k++)
            along[k] += vf_load(x + k * stride + j) * vf_load(v + offset + j);
    for (size_t k = 0; k < count; k++)
        along[k] = vf_all(weight[i + k] * (vf_sum(along[k]) + (y ? y[i + k] : 0)));
    for (size_t j = 0; j < stride; j += LANES) {
        vf sum = vf_load(out + offset + j);
        for (size_t k = 0; k < count; k++)
            sum += along[k] * vf_load(x + k * stride + j);
        vf_store(out + offset + j, sum);
    }
}

static void product(const struct plg_rows *rows, const float *weight, const float *y,
                    const float *v, float *out)
{
    const uint32_t *offsets = rows->offsets;
    for (size_t i = 0; i < rows->count;) {
        bool alike = i + GANG <= rows->count;
        for (size_t k = 1; alike && k < GANG; k++)
            alike = offsets[i + k] == offsets[i];
        if (alike)
            gang_product(rows, i, GANG, weight, y, v, out);
        else
            gang_product(rows, i, 1, weight, y, v, out);
        i += alike ? GANG : 1;
    }
}

static float square(const struct plg_rows *rows, size_t i)
{
    return dot(rows->data + i * rows->stride, rows->data + i * rows->stride, rows->stride);
}

/* A pass over so few numbers costs no more than what sgd_on_windows() does in its place. */
enum { SHORT_VECTOR = 256 };

/* SGD where a row covers one window of w. An iterate is scale · run.w + gain · drift, so that an
 * iteration touches only its window. Returns where it stopped, which is before `scale` leaves the
 * range of floats. */
static size_t sgd_on_windows(const struct plg_rows *rows, struct plg_sgd_run run, size_t first)
{
    double scale = 1, gain = 0, scales = 0, gains = 0;
    size_t end = first;
    do {
        scales += scale *= run.decay;
        gains += gain = run.decay * gain + 1;
    } while (++end < run.iterations && fabs(scale) > 1e-6 && fabs(scale) < 1e6);
    float lasting[PLG_SGD_BURST]; /* by the iterations left: how much of a change the sum gets */
    for (size_t k = 0; k < end - first; k++)
        lasting[k] = k ? run.decay * lasting[k - 1] + 1 : 1;
    add_row((float)scales, run.w, run.sum, run.dim);
    add_row((float)gains, run.drift, run.sum, run.dim);

    scale = 1, gain = 0;
    for (size_t t = first; t < end; t++) {
        const size_t i = run.order[t], at = rows->offsets[i], stride = rows->stride;
        const float *x = rows->data + i * stride;
        const float along = (float)scale * dot(x, run.w + at, stride) +
                            (float)gain * dot(x, run.drift + at, stride);
        const float pull = run.row_step * run.weight[i] * ((run.y ? run.y[i] : 0) - along);
        scale *= run.decay;
        gain = run.decay * gain + 1;
        add_row(pull * (float)(1 / scale), x, run.w + at, stride);
        add_row(pull * lasting[end - 1 - t], x, run.sum + at, stride);
    }
    for (size_t j = 0; j < run.dim; j += LANES)
        vf_store(run.w + j,
                 (float)scale * vf_load(run.w + j) + (float)gain * vf_load(run.drift + j));
    return end;
}

/* (C.2) and (C.4): w ← w - α ((w·x - y) x + damping·w - b) */
static void sgd(const struct plg_rows *rows, const struct plg_sgd_run *shared)
{
    const struct plg_sgd_run run = *shared;
    const size_t stride = rows->stride;
    const bool dense = rows->width == run.dim;
    size_t t = 0;
    while (!dense && run.dim > SHORT_VECTOR && t < run.iterations)
        t = sgd_on_windows(rows, run, t);
    for (; t < run.iterations; t++) {
        const size_t i = run.order[t];
        const float *x = rows->data + i * stride;
        float *window = run.w + rows->offsets[i];
        const float pull =
            run.row_step * run.weight[i] * ((run.y ? run.y[i] : 0) - dot(x, window, stride));
        if (!dense)
            add_row(pull / run.decay, x, window, stride);
        for (size_t j = 0; j < run.dim; j += LANES) {
            vf w = run.decay * vf_load(run.w + j) + vf_load(run.drift + j);
            if (dense)
                w += pull * vf_load(x + j);
            vf_store(run.w + j, w);
            vf_store(run.sum + j, vf_load(run.sum + j) + w);
        }
    }
}

const struct plg_row_kernels PLG_ISA_NAME(plg_row_kernels) = {product, square, sgd};
