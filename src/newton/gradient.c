/* Stochastic first-order methods: SGD, SAG, SVRG and the Polyak step.
 *
 * Each step shrinks the whole of w by 1 − ηλ, and may pull it along a dense vector. Both are
 * deferred, so that a step costs only the nonzeros of its sample. */
#include "newton/method.h"

/* w = scale × (v + drift × pull), with v held in s->w. */
struct lazy {
    size_t d;
    double *v;
    const double *pull; /* may be NULL */
    double scale, drift;
};

static struct lazy defer(struct plg_newton *s, const double *pull)
{
    return (struct lazy){s->d, s->w, pull, 1, 0};
}

static void settle(struct lazy *w)
{
    if (w->pull)
        plg_axpy(w->d, w->drift, w->pull, w->v);
    plg_scale(w->d, w->scale, w->v);
    w->scale = 1;
    w->drift = 0;
}

static double margin(const struct lazy *w, struct plg_row a)
{
    return w->scale * (plg_row_dot(a, w->v) + (w->pull ? w->drift * plg_row_dot(a, w->pull) : 0));
}

/* w ← w − η (λw + p a + pull) */
static void descend(struct lazy *w, double eta, double lambda, double p, struct plg_row a)
{
    w->scale *= 1 - eta * lambda;
    if (!(fabs(w->scale) > 1e-50 && fabs(w->scale) < 1e50))
        settle(w);
    w->drift -= eta / w->scale;
    plg_row_add(a, -eta * p / w->scale, w->v);
}

struct sample {
    struct plg_row a;
    double z;
    struct plg_loss_point loss;
};

/* A system has no λ, so there v is w itself. */
static inline struct sample look(struct plg_newton *s, const struct lazy *w, size_t j)
{
    const struct plg_row a = plg_data_row(&s->objective.rows, j);
    const bool system = s->params.equations;
    const double z = system ? plg_sum_equation(&s->objective, j, w->v) : margin(w, a);
    const double y = system ? 0 : s->objective.rows.labels[j];
    return (struct sample){a, z, plg_loss_at(&s->problem->loss, z, y)};
}

static double scheduled_eta(const struct plg_newton *s)
{
    const uint64_t rounds = s->steps / s->n;
    return s->params.eta / (s->params.schedule == PLG_NEWTON_SQRT ? sqrt((double)rounds + 1) : 1);
}

static double safe_eta(struct plg_problem *problem, double lambda)
{
    return 1 / (plg_problem_L_max(problem) + lambda);
}

static void sgd_visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const double eta = scheduled_eta(s);
    struct lazy w = defer(s, NULL);
    for (size_t t = 0; t < count; t++) {
        plg_data_prefetch(&s->objective.rows, s->objective.slopes, samples + t, count - t);
        const struct sample x = look(s, &w, samples[t]);
        descend(&w, eta, s->objective.lambda, x.loss.p, x.a);
    }
    settle(&w);
}

static void polyak_visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct plg_loss *loss = &s->problem->loss;
    const double lambda = s->objective.lambda, share = scheduled_eta(s);
    const double typical = plg_loss_max_curvature(loss) * s->problem->data.mean_square + lambda;
    const double cap = s->params.safeguard && !s->params.equations ? 1 / typical : INFINITY;
    struct lazy w = defer(s, NULL);
    double square = plg_dot(s->d, s->w, s->w);
    for (size_t t = 0; t < count; t++) {
        plg_data_prefetch(&s->objective.rows, s->objective.slopes, samples + t, count - t);
        const struct sample x = look(s, &w, samples[t]);
        const double p = x.loss.p, f = plg_loss_value(loss, x.loss) + lambda / 2 * square;
        const double g_square =
            p * p * plg_row_square(x.a) + lambda * (2 * p * x.z + lambda * square);
        if (!(g_square > 0))
            continue;
        s->last.guarded += f / g_square > cap;
        const double eta = share * fmin(f / g_square, cap);
        square += eta * (eta * g_square - 2 * (p * x.z + lambda * square));
        descend(&w, eta, lambda, p, x.a);
    }
    settle(&w);
}

/* A sample's gradient is its slope times a_j, so one number remembers it. */
struct memory {
    double *slopes, *mean; /* (1/n) Σ slopes_i a_i */
    double *table; /* only for SAG as analysed: each sample's λw, which then counts in the mean */
};

static enum plg_status remember(struct plg_newton *s, const char *slopes, const char *mean,
                                struct plg_error *error)
{
    struct memory *own = PLG_NEWTON_OWN(s, struct memory);
    if (!own)
        return PLG_NO_MEMORY(error);
    own->slopes = plg_newton_lasting(s, slopes, s->n);
    own->mean = plg_newton_lasting(s, mean, s->d);
    return PLG_OK;
}

static enum plg_status sag_start(struct plg_newton *s, struct plg_error *error)
{
    if (s->params.preset == PLG_NEWTON_TUNED)
        return remember(s, "sag_slopes", "sag_mean", error);
    PLG_TRY(plg_newton_fits(s, "table", s->n, s->d, "preset=tuned, which needs none", error));
    PLG_TRY(remember(s, "sag_table_slopes", "sag_table_mean", error));
    ((struct memory *)s->own)->table = plg_newton_lasting(s, "sag_table", s->n * s->d);
    return PLG_OK;
}

static size_t sag_visit_cost(const struct plg_newton *s)
{
    return ((const struct memory *)s->own)->table ? s->d : 0;
}

static void sag_table_step(struct plg_newton *s, size_t j)
{
    const struct memory *own = s->own;
    const struct lazy w = defer(s, NULL);
    const struct sample x = look(s, &w, j);
    const double share = 1 / (double)s->n;
    plg_row_add(x.a, share * (x.loss.p - own->slopes[j]), own->mean);
    own->slopes[j] = x.loss.p;
    double *row = own->table + j * s->d;
    plg_axpy(s->d, -share, row, own->mean);
    plg_copy(s->d, s->w, row);
    plg_scale(s->d, s->objective.lambda, row);
    plg_axpy(s->d, share, row, own->mean);
    plg_axpy(s->d, -s->params.eta, own->mean, s->w);
}

static void sag_visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct memory *own = s->own;
    if (own->table) {
        for (size_t t = 0; t < count; t++)
            sag_table_step(s, samples[t]);
        return;
    }
    struct lazy w = defer(s, own->mean);
    for (size_t t = 0; t < count; t++) {
        plg_data_prefetch(&s->objective.rows, own->slopes, samples + t, count - t);
        const struct sample x = look(s, &w, samples[t]);
        const double change = (x.loss.p - own->slopes[samples[t]]) / (double)s->n;
        own->slopes[samples[t]] = x.loss.p;
        descend(&w, s->params.eta, s->objective.lambda, change, x.a);
        plg_row_add(x.a, change, own->mean);
        plg_row_add(x.a, -w.drift * change, w.v); /* so that w stays where it is */
    }
    settle(&w);
}

static enum plg_status svrg_start(struct plg_newton *s, struct plg_error *error)
{
    return remember(s, "svrg_slopes", "svrg_mean", error);
}

static enum plg_status svrg_prepare(struct plg_newton *s, const struct plg_work *work,
                                    struct plg_error *error)
{
    (void)work;
    (void)error;
    const struct memory *own = s->own;
    if (s->steps % s->n != 0)
        return PLG_OK;
    plg_newton_full_pass(s);
    plg_copy(s->n, s->objective.slopes, own->slopes);
    plg_copy(s->d, s->objective.gradient, own->mean);
    plg_axpy(s->d, -s->objective.lambda, s->w, own->mean);
    plg_axpy(s->d, -s->params.eta, s->objective.gradient, s->w);
    return PLG_OK;
}

static void svrg_visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct memory *own = s->own;
    struct lazy w = defer(s, own->mean);
    for (size_t t = 0; t < count; t++) {
        plg_data_prefetch(&s->objective.rows, own->slopes, samples + t, count - t);
        const struct sample x = look(s, &w, samples[t]);
        descend(&w, s->params.eta, s->objective.lambda, x.loss.p - own->slopes[samples[t]], x.a);
    }
    settle(&w);
}

const struct plg_algorithm plg_newton_sgd = {
    .name = "sgd",
    .summary = "Stochastic gradient descent",
    .help = "  w ← w − η ∇f_j(w)      for a random sample j\n\n"
            "η is 1/L_max unless set, where L_max is the largest curvature of any one sample. With "
            "a constant step it stalls at a level set by the noise, so on a finite sum the step "
            "falls as η/√k in pass k.",
    .family = &plg_newton_family,
    .method =
        &(const struct plg_newton_method){.traits = PLG_NEWTON_SAMPLING | PLG_NEWTON_SCHEDULE |
                                                    PLG_NEWTON_EQUATIONS,
                                          .eta_meaning = "multiplies a sample's gradient",
                                          .eta = safe_eta,
                                          .visit = sgd_visit},
};

const struct plg_algorithm plg_newton_polyak = {
    .name = "polyak",
    .summary = "Stochastic Polyak step",
    .help = "  w ← w − η f_j(w) ∇f_j(w) / ‖∇f_j(w)‖²\n\n"
            "Kaczmarz's method on the equations f_j(w) = 0. The bare method converges only if one "
            "w makes every f_j zero, as on a system. On a finite sum the safeguard caps the step "
            "at one over the samples' mean curvature, and the step falls as η/√k in pass k, so it "
            "converges as slowly as SGD.\n\n"
            "Gower, Defazio and Rabbat, Stochastic Polyak Stepsize with a Moving Target "
            "(arXiv:2106.11851).",
    .family = &plg_newton_family,
    .method =
        &(const struct plg_newton_method){.traits = PLG_NEWTON_SAMPLING | PLG_NEWTON_SCHEDULE |
                                                    PLG_NEWTON_SAFEGUARD | PLG_NEWTON_EQUATIONS,
                                          .eta_meaning = "share of the Polyak step",
                                          .visit = polyak_visit},
};

const struct plg_algorithm plg_newton_sag = {
    .name = "sag",
    .summary = "Stochastic average gradient",
    .help = "  g_j ← φ'_j(a_j·w) a_j      for a random sample j\n"
            "  w ← w − η ((1/n) Σ g_i + λw)\n\n"
            "Steps along the mean of each sample's last gradient. η is 1/L_max unless set. It "
            "samples with replacement, since it can diverge on shuffled passes. preset=analysed "
            "remembers λw with each g_j, in a table of n × d numbers.\n\n"
            "Schmidt, Le Roux and Bach (2017).",
    .family = &plg_newton_family,
    .defaults = "sampling=uniform",
    .method = &(const struct plg_newton_method){.traits = PLG_NEWTON_SAMPLING,
                                                .eta_meaning = "multiplies the mean gradient",
                                                .eta = safe_eta,
                                                .start = sag_start,
                                                .visit = sag_visit,
                                                .visit_cost = sag_visit_cost},
};

const struct plg_algorithm plg_newton_svrg = {
    .name = "svrg",
    .summary = "Stochastic variance-reduced gradient",
    .help = "  w̃ = w,  w ← w − η ∇f(w̃)                    once\n"
            "  w ← w − η (∇f_j(w) − ∇f_j(w̃) + ∇f(w̃))      n times\n\n"
            "An update is one such epoch, and costs two passes. η is 1/L_max unless set. SRVR-PG "
            "carries the same idea to policy gradients.\n\n"
            "Johnson and Zhang (2013).",
    .family = &plg_newton_family,
    .method = &(const struct plg_newton_method){.traits = PLG_NEWTON_SAMPLING,
                                                .eta_meaning = "multiplies the corrected gradient",
                                                .eta = safe_eta,
                                                .start = svrg_start,
                                                .prepare = svrg_prepare,
                                                .visit = svrg_visit},
};
