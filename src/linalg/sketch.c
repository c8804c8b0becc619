#include "linalg/sketch.h"

#include "base/vector.h"

void plg_projector_init(struct plg_projector *sketch, enum plg_sketch_kind kind, size_t size,
                        enum plg_sketch_metric metric, size_t dim, struct plg_arena *arena)
{
    size = kind == PLG_SKETCH_SAMPLE ? 1 : plg_min(size, dim);
    const size_t tau = kind == PLG_SKETCH_AVERAGE ? 1 : size;
    const size_t picked = kind == PLG_SKETCH_GAUSSIAN ? dim : size;
    *sketch = (struct plg_projector){.kind = kind,
                                     .metric = metric,
                                     .dim = dim,
                                     .tau = tau,
                                     .width = dim,
                                     .picked = picked,
                                     .picks = PLG_NEW(arena, uint32_t, picked),
                                     .places = PLG_NEW(arena, uint32_t, dim),
                                     .residual = PLG_NEW(arena, double, tau),
                                     .multipliers = PLG_NEW(arena, double, tau)};
    if (kind == PLG_SKETCH_AVERAGE || kind == PLG_SKETCH_GAUSSIAN)
        sketch->weights = PLG_NEW(arena, double, tau *picked);
    if (metric == PLG_SKETCH_EUCLIDEAN)
        sketch->rows = PLG_NEW(arena, double, tau *dim);
    plg_semidefinite_init(&sketch->gram, tau, arena);
}

void plg_projector_draw(struct plg_projector *sketch, struct plg_stream *stream)
{
    const size_t picked = sketch->picked;
    for (size_t k = 0; k < picked; k++)
        sketch->places[sketch->picks[k]] = 0;
    /* Floyd's sampling without replacement. */
    for (size_t k = 0; k < picked; k++) {
        const size_t newest = sketch->dim - picked + k;
        const size_t drawn = picked == sketch->dim ? k : plg_stream_below(stream, newest + 1);
        sketch->picks[k] = (uint32_t)(sketch->places[drawn] ? newest : drawn);
        sketch->places[sketch->picks[k]] = (uint32_t)k + 1;
    }
    for (size_t k = 0; sketch->weights && k < sketch->tau * picked; k++)
        sketch->weights[k] =
            sketch->kind == PLG_SKETCH_GAUSSIAN ? plg_stream_normal(stream) : 1 / (double)picked;
}

void plg_projector_apply(const struct plg_projector *sketch, const double *v, double *sketched)
{
    for (size_t c = 0; c < sketch->tau; c++) {
        if (sketch->weights && sketch->picked == sketch->dim) { /* the picks are then in order */
            sketched[c] = plg_dot(sketch->dim, sketch->weights + c * sketch->dim, v);
            continue;
        }
        sketched[c] = sketch->weights ? 0 : v[sketch->picks[c]];
        for (size_t k = 0; sketch->weights && k < sketch->picked; k++)
            sketched[c] += sketch->weights[c * sketch->picked + k] * v[sketch->picks[k]];
    }
}

void plg_projector_add_column(const struct plg_projector *sketch, size_t c, double factor,
                              double *x)
{
    if (!sketch->weights)
        x[sketch->picks[c]] += factor;
    for (size_t k = 0; sketch->weights && k < sketch->picked; k++)
        x[sketch->picks[k]] += factor * sketch->weights[c * sketch->picked + k];
}

void plg_projector_step(struct plg_projector *sketch, double factor, double *x)
{
    const blasint tau = (blasint)sketch->tau, width = (blasint)sketch->width;
    const bool euclidean = sketch->metric == PLG_SKETCH_EUCLIDEAN;
    if (euclidean)
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, tau, width, 1, sketch->rows, width, 0,
                    sketch->gram.matrix, tau);
    plg_semidefinite_factor(&sketch->gram);
    plg_copy(sketch->tau, sketch->residual, sketch->multipliers);
    plg_semidefinite_solve(&sketch->gram, sketch->multipliers);
    if (euclidean)
        cblas_dgemv(CblasRowMajor, CblasTrans, tau, width, factor, sketch->rows, width,
                    sketch->multipliers, 1, 1, x, 1);
    else
        for (size_t c = 0; c < sketch->tau; c++)
            plg_projector_add_column(sketch, c, factor * sketch->multipliers[c], x);
}
