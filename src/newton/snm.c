/* The stochastic Newton method (Kovalev, Mishchenko and Richtárik, 2019). Each sample
 * keeps the quadratic model of its last visit, whose slope at the margin z is h z − k, and w
 * minimises the mean of the models. */
#include "newton/method.h"
#include "newton/slope.h"

enum { MAX_FEATURES = PLG_LINEAR_MAX_DIRECT };

struct snm {
    /* Lasting: */
    double *h, *k;
    double *B;     /* (λI + (1/n) Σ h_i a_i a_iᵀ)⁻¹ */
    double lambda; /* that B was made for; 0 before the first step */

    struct plg_linear linear;
    double *u;
};

static enum plg_status start(struct plg_newton *s, struct plg_error *error)
{
    if (s->d > MAX_FEATURES)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "snm would keep a %zu × %zu matrix (%.3g GB), and takes at most %d "
                        "features; try sana, or newton, which need none",
                        s->d, s->d, 8e-9 * (double)(s->d * s->d), MAX_FEATURES);
    struct snm *own = PLG_NEWTON_OWN(s, struct snm);
    if (!own)
        return PLG_NO_MEMORY(error);
    own->h = plg_newton_lasting(s, "snm_h", s->n);
    own->k = plg_newton_lasting(s, "snm_k", s->n);
    own->B = plg_newton_lasting(s, "snm_inverse", s->d * s->d);
    PLG_STATE_ADD(&s->base.state, "snm_lambda", own->lambda);
    own->u = PLG_NEW(&s->base.arena, double, s->d);
    plg_linear_init(&own->linear, PLG_LINEAR_DIRECT, s->d, &s->base.arena);
    return PLG_OK;
}

/* One pass makes every model at w. */
static enum plg_status prepare(struct plg_newton *s, const struct plg_work *work,
                               struct plg_error *error)
{
    struct snm *own = s->own;
    const struct plg_sum *at = &s->objective;
    if (own->lambda == at->lambda)
        return PLG_OK;
    plg_newton_full_pass(s);
    for (size_t i = 0; i < s->n; i++) {
        own->h[i] = at->curvatures[i];
        own->k[i] = own->h[i] * plg_row_dot(plg_data_row(&at->rows, i), s->w) - at->slopes[i];
    }
    PLG_TRY(plg_linear_prepare(&own->linear, plg_sum_curvature(at), work, error));
    PLG_TRY(plg_linear_solve(&own->linear, at->gradient, 0, own->u, work, error));
    PLG_TRY(plg_work_check(work, error));
    plg_semidefinite_invert(&own->linear.system, own->B);
    plg_axpy(s->d, -1, own->u, s->w);
    own->lambda = at->lambda;
    return PLG_OK;
}

/* Where to make the new model: at z, or, if the safeguard acts, at the margin that w will have. */
static double model_margin(struct plg_newton *s, size_t j, double z, double reach)
{
    const struct snm *own = s->own;
    if (!s->params.safeguard)
        return z;
    const double q = reach / fmax((double)s->n - own->h[j] * reach, 1e-9);
    const struct plg_slope_equation e = {s->problem->data.labels[j], z, 0, q,
                                         own->h[j] * z - own->k[j]};
    const uint64_t before = s->last.guarded;
    const double delta = plg_slope_change(&s->problem->loss, e, &s->last.guarded);
    return s->last.guarded > before ? z - q * delta : z;
}

static void visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct snm *own = s->own;
    const struct plg_data *data = &s->problem->data;
    const size_t d = s->d;
    for (size_t t = 0; t < count; t++) {
        const size_t j = samples[t];
        const struct plg_row a = plg_data_row(data, j);
        plg_zero(d, own->u);
        for (size_t i = 0; i < a.count; i++)
            plg_axpy(d, a.values[i], own->B + a.columns[i] * d, own->u);
        const double z = plg_row_dot(a, s->w), reach = plg_row_dot(a, own->u);
        const double centre = model_margin(s, j, z, reach);
        const struct plg_loss_point at = plg_loss_at(&s->problem->loss, centre, data->labels[j]);
        const double k = at.h * centre - at.p;
        const double dh = (at.h - own->h[j]) / (double)s->n, dk = (k - own->k[j]) / (double)s->n;
        const double pivot = 1 + dh * reach;
        plg_axpy(d, (dk - dh * z) / pivot, own->u, s->w);
        if (dh != 0)
            cblas_dger(CblasRowMajor, (blasint)d, (blasint)d, -dh / pivot, own->u, 1, own->u, 1,
                       own->B, (blasint)d);
        own->h[j] = at.h;
        own->k[j] = k;
    }
}

static size_t visit_cost(const struct plg_newton *s)
{
    return s->d * s->d;
}

const struct plg_algorithm plg_newton_snm = {
    .name = "snm",
    .summary = "Stochastic Newton method",
    .help = "  w_j ← w      for a random sample j\n"
            "  w ← (Σ ∇²f_i(w_i))⁻¹ Σ (∇²f_i(w_i) w_i − ∇f_i(w_i))\n\n"
            "Each sample keeps the quadratic model of its last visit, and w minimises their mean. "
            "There is no step size. It needs few passes, but a step costs O(d²). Where the loss "
            "bends too much for the new model, the safeguard makes it at the point where w will "
            "land.\n\n"
            "Kovalev, Mishchenko and Richtárik (2019); Yuan, Lazaric and Gower (arXiv:2006.12120) "
            "show that it is a case of SNR.",
    .family = &plg_newton_family,
    .defaults = "pace=10",
    .method =
        &(const struct plg_newton_method){.traits = PLG_NEWTON_SAFEGUARD | PLG_NEWTON_SAMPLING |
                                                    PLG_NEWTON_NO_ETA | PLG_NEWTON_NEEDS_LAMBDA,
                                          .start = start,
                                          .prepare = prepare,
                                          .visit = visit,
                                          .visit_cost = visit_cost},
};
