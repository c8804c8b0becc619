/* The tossing-coin sketch (Yuan, Lazaric and Gower, arXiv:2006.12120): sketched Newton-Raphson on
 *
 *     α_i + φ'_i(a_i·w) = 0,      c Σ α_i a_i − w = 0,      c = 1/(λn).
 *
 * A coin chooses between a batch of the first equations and all of the second. */
#include "newton/method.h"

enum { BATCH = 50, MAX_BATCH = 2000 };

struct tcs {
    double *alpha; /* lasting */

    struct plg_loss loss; /* without C, which cancels from ∇f = 0 */
    struct plg_projector batch;
    double *h, *dense; /* for each sample of the batch; one of them, spread out */
    struct plg_linear linear;
    bool prepared;
    double *weights, *residual, *v;
};

static enum plg_status start(struct plg_newton *s, struct plg_error *error)
{
    const struct plg_mixed asked = s->params.sketch_size;
    const size_t size = asked.word == PLG_NO_WORD ? (size_t)asked.number : BATCH;
    if (plg_min(size, s->n) > MAX_BATCH)
        return PLG_FAIL(error, PLG_TOO_LARGE, "sketch_size can be at most %d for tcs", MAX_BATCH);
    struct plg_arena *arena = &s->base.arena;
    struct tcs *own = PLG_NEWTON_OWN(s, struct tcs);
    if (!own)
        return PLG_NO_MEMORY(error);
    own->loss = s->problem->loss;
    own->loss.C = 1;
    own->alpha = plg_newton_lasting(s, "tcs_alpha", s->n);
    plg_projector_init(&own->batch, PLG_SKETCH_BATCH, size, PLG_SKETCH_ENERGY, s->n, arena);
    s->sketch = &own->batch;
    s->alpha = own->alpha;
    plg_linear_init(&own->linear, PLG_LINEAR_AUTO, s->d, arena);
    own->h = PLG_NEW(arena, double, own->batch.tau);
    own->dense = PLG_NEW(arena, double, s->d);
    own->weights = PLG_NEW(arena, double, s->n);
    own->residual = PLG_NEW(arena, double, s->d);
    own->v = PLG_NEW(arena, double, s->d);
    return PLG_OK;
}

/* With M the rows h_i a_iᵀ:  v = (M Mᵀ + I)⁻¹ (α + p),  α −= η v,  w −= η Mᵀv. */
static void sample_step(struct plg_newton *s, struct plg_stream *stream)
{
    struct tcs *own = s->own;
    struct plg_projector *batch = &own->batch;
    const struct plg_data *data = &s->problem->data;
    plg_projector_draw(batch, stream);
    for (size_t r = 0; r < batch->tau; r++) {
        const size_t i = batch->picks[r];
        const struct plg_row a = plg_data_row(data, i);
        const struct plg_loss_point at =
            plg_loss_at(&own->loss, plg_row_dot(a, s->w), data->labels[i]);
        own->h[r] = at.h;
        batch->residual[r] = own->alpha[i] + at.p;
        plg_row_add(a, 1, own->dense);
        for (size_t c = 0; c <= r; c++)
            batch->gram.matrix[r * batch->tau + c] =
                (r == c) +
                at.h * own->h[c] * plg_row_dot(plg_data_row(data, batch->picks[c]), own->dense);
        plg_row_add(a, -1, own->dense);
    }
    plg_projector_step(batch, -s->params.eta, own->alpha);
    for (size_t r = 0; r < batch->tau; r++)
        plg_row_add(plg_data_row(data, batch->picks[r]),
                    -s->params.eta * own->h[r] * batch->multipliers[r], s->w);
    s->reads += batch->tau;
}

/* With A the columns a_i:  v = (c² A Aᵀ + I)⁻¹ (c A α − w),  α −= η c Aᵀv,  w += η v. */
static enum plg_status feature_step(struct plg_newton *s, const struct plg_work *work,
                                    struct plg_error *error)
{
    struct tcs *own = s->own;
    const struct plg_data *data = &s->problem->data;
    const double c = 1 / (s->lambda * (double)s->n), eta = s->params.eta;
    if (!own->prepared) {
        for (size_t i = 0; i < s->n; i++)
            own->weights[i] = c * c * (double)s->n;
        PLG_TRY(plg_linear_prepare(&own->linear, (struct plg_curvature){data, own->weights, 1, 0},
                                   work, error));
        own->prepared = true;
    }
    for (size_t k = 0; k < s->d; k++)
        own->residual[k] = -s->w[k];
    for (size_t i = 0; i < s->n; i++)
        plg_row_add(plg_data_row(data, i), c * own->alpha[i], own->residual);
    PLG_TRY(plg_linear_solve(&own->linear, own->residual, 1e-3, own->v, work, error));
    for (size_t i = 0; i < s->n; i++)
        own->alpha[i] -= eta * c * plg_row_dot(plg_data_row(data, i), own->v);
    plg_axpy(s->d, eta, own->v, s->w);
    s->reads += (1 + own->linear.rounds) * s->n;
    s->last.averaged++;
    return PLG_OK;
}

static enum plg_status step(struct plg_newton *s, const struct plg_work *work,
                            struct plg_error *error)
{
    const struct tcs *own = s->own;
    struct plg_stream stream = plg_newton_stream(s, PLG_FOR_COIN, s->steps);
    if (plg_stream_below(&stream, s->n + own->batch.tau) >= s->n)
        return feature_step(s, work, error);
    sample_step(s, &stream);
    return PLG_OK;
}

static void explain(const struct plg_newton *s, struct plg_text *out)
{
    const struct tcs *own = s->own;
    plg_text_add(out, "coin       %zu times on batches of %zu samples, %zu on the features\n",
                 (size_t)s->last.steps - s->last.averaged, own->batch.tau, s->last.averaged);
}

const struct plg_algorithm plg_newton_tcs = {
    .name = "tcs",
    .summary = "Tossing-coin sketch",
    .help = "  α_i + φ'_i(a_i·w) = 0         n equations\n"
            "  (1/λn) Σ α_i a_i − w = 0      d equations\n\n"
            "SNR on these equations in α and w. With chance n/(n + sketch_size) it projects onto a "
            "batch of the first kind, and otherwise onto all of the second, which costs a pass.\n\n"
            "Yuan, Lazaric and Gower, Sketched Newton-Raphson (arXiv:2006.12120).",
    .family = &plg_newton_family,
    .method = &(const struct plg_newton_method){.traits = PLG_NEWTON_SKETCH_SIZE |
                                                          PLG_NEWTON_NEEDS_LAMBDA,
                                                .eta_meaning = "share of the projection",
                                                .start = start,
                                                .step = step,
                                                .explain = explain},
};
