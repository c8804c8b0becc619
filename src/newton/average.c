/* SAN and SANA (Chen, Yuan, Garrigos and Gower, arXiv:2106.10520): sketched Newton-Raphson on
 *
 *     (1/n) Σ α_i = 0,      α_i = ∇f_i(w).
 *
 * A sample step is w −= u, α_j += D u. So what a run of steps does to the mean of α follows from
 * how far w moved, and is settled afterwards. */
#include "newton/average.h"

#include <stdio.h>

static bool has_diagonal(const struct plg_newton *s)
{
    return s->params.diagonal == PLG_DIAGONAL_AUTO ? s->params.safeguard
                                                   : s->params.diagonal == PLG_DIAGONAL_ON;
}

/* nλ is what makes SANA sparse. Below λ = 1/n it would leave the steps too bold. */
static double least_metric(const struct plg_newton *s)
{
    const double n = (double)s->n, n_lambda = s->lambda == 1 / n ? 1 : n * s->lambda;
    return s->problem->loss.C * fmax(n_lambda, sqrt(fmax(n_lambda, 1e-6)));
}

/* Beyond the largest curvature of any sample, a larger D only slows the steps. */
static double most_metric(const struct plg_newton *s)
{
    return plg_problem_L_max(s->problem);
}

/* A step is a proximal step of length 1/D. The best such length is near 1/√(nLμ) (Defazio's
 * Point-SAGA), where a feature's own curvature stands for μ, and d times it for L. */
static void set_metric(struct plg_newton *s)
{
    const struct plg_average *own = s->own;
    const double least = least_metric(s), most = most_metric(s);
    const double factor = sqrt((double)s->n * (double)s->d) / 3;
    for (size_t k = 0; k < s->d; k++)
        own->D[k] = own->stiff        ? fmax(least, fmin(factor * own->curvature[k], most))
                    : has_diagonal(s) ? least
                                      : 1;
}

/* The curvature moves most at first, so it is measured after 0, 1, 2, 4, 8... rounds. */
static enum plg_status prepare(struct plg_newton *s, const struct plg_work *work,
                               struct plg_error *error)
{
    (void)work;
    (void)error;
    struct plg_average *own = s->own;
    struct plg_average_clock *clock = &own->clock;
    if (own->stiff && s->steps >= clock->next_measuring) {
        plg_newton_full_pass(s);
        struct plg_curvature H = plg_sum_curvature(&s->objective);
        H.lambda = 0;
        plg_curvature_diagonal(H, own->curvature);
        if (clock->measurings++ == 0)
            s->base.event = "safeguard";
        const uint64_t rounds = clock->measurings < 2 ? 1 : (uint64_t)1 << (clock->measurings - 2);
        clock->next_measuring = (s->steps / s->n + rounds) * s->n;
    }
    set_metric(s);
    return PLG_OK;
}

static void run_steps(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct plg_average *own = s->own;
    for (size_t k = 0; k < s->d; k++)
        own->inverse[k] = 1 / (own->D[k] + own->pull[k]);
    plg_copy(s->d, s->w, own->before);
    (own->table ? PLG_ISA_PICK(plg_average_dense) : PLG_ISA_PICK(plg_average_sparse))(s, samples,
                                                                                      count);
}

static void settle_mean(struct plg_newton *s)
{
    const struct plg_average *own = s->own;
    for (size_t k = 0; k < s->d; k++)
        own->mean[k] += own->D[k] * (own->before[k] - s->w[k]) / (double)s->n;
}

/* How many sample steps come before the next averaging. The published coin has chance 1/(n+1). */
static uint64_t averaging_gap(const struct plg_newton *s, uint64_t steps)
{
    if (s->params.sampling == PLG_NEWTON_SHUFFLE)
        return s->n - steps % s->n;
    struct plg_stream stream = plg_newton_stream(s, PLG_FOR_COIN, steps);
    return 1 + (uint64_t)(-log(plg_stream_uniform(&stream)) / log1p(1 / (double)s->n));
}

static void san_visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    struct plg_average *own = s->own;
    for (size_t k = 0; k < s->d; k++)
        own->pull[k] = s->objective.lambda;
    for (size_t done = 0; done < count;) {
        const uint64_t steps = s->steps + done;
        if (own->clock.next_averaging <= steps) {
            plg_axpy(s->d, -1, own->mean, own->offset);
            plg_zero(s->d, own->mean);
            own->clock.next_averaging = steps + averaging_gap(s, steps);
            s->last.averaged += steps > 0;
        }
        const size_t run = plg_min(count - done, (size_t)(own->clock.next_averaging - steps));
        run_steps(s, samples + done, run);
        settle_mean(s);
        done += run;
    }
}

/* SANA takes D u/n from every α_i at each step. During the steps, `pull` stands for that. */
static void table_visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct plg_average *own = s->own;
    const double n = (double)s->n;
    for (size_t k = 0; k < s->d; k++) {
        own->pull[k] = s->objective.lambda - own->D[k] / n;
        own->offset[k] -= own->D[k] * s->w[k] / n;
    }
    run_steps(s, samples, count);
    for (size_t k = 0; k < s->d; k++)
        own->offset[k] += own->D[k] * s->w[k] / n;
}

/* Here α_i = slopes[i] a_i + λw, which is exact for D = nλ. A larger D adds a proximal term to f,
 * whose centre moves to w at each round; with D = nλ that move is zero. */
static void sana_visit(struct plg_newton *s, const uint32_t *samples, size_t count)
{
    const struct plg_average *own = s->own;
    if (own->table) {
        table_visit(s, samples, count);
        return;
    }
    for (size_t k = 0; s->steps % s->n == 0 && k < s->d; k++)
        s->w[k] -= (double)s->n * (own->mean[k] + s->objective.lambda * s->w[k]) / own->D[k];
    run_steps(s, samples, count);
    settle_mean(s);
}

/* The arrays of one form are consistent only with each other, so each form names its own. */
static double *lasting(struct plg_newton *s, const char *form, const char *what, size_t count)
{
    char name[PLG_STATE_NAME_SIZE];
    snprintf(name, sizeof name, "%s_%s", form, what);
    return plg_newton_lasting(s, name, count);
}

static enum plg_status start(struct plg_newton *s, const char *form, const char *alternative,
                             struct plg_error *error)
{
    struct plg_average *own = PLG_NEWTON_OWN(s, struct plg_average);
    if (!own)
        return PLG_NO_MEMORY(error);
    if (alternative) {
        PLG_TRY(plg_newton_fits(s, "table", s->n, s->d, alternative, error));
        own->stride = s->d < 64 ? s->d : plg_round_up(s->d, 8);
        own->table = lasting(s, form, "table", s->n * own->stride);
        own->offset = lasting(s, form, "offset", s->d);
    }
    own->slopes = lasting(s, form, "slopes", s->n);
    own->mean = lasting(s, form, "mean", s->d);
    own->curvature = lasting(s, form, "curvature", s->d);
    char name[PLG_STATE_NAME_SIZE];
    snprintf(name, sizeof name, "%s_clock", form);
    PLG_STATE_ADD(&s->base.state, name, own->clock);
    own->D = PLG_NEW(&s->base.arena, double, s->d);
    own->before = PLG_NEW(&s->base.arena, double, s->d);
    own->pull = PLG_NEW(&s->base.arena, double, s->d);
    own->inverse = PLG_NEW(&s->base.arena, double, s->d);
    own->stiff = has_diagonal(s) && most_metric(s) > 2 * least_metric(s);
    return PLG_OK;
}

static enum plg_status san_start(struct plg_newton *s, struct plg_error *error)
{
    return start(s, "san", "sana, which needs no table", error);
}

static enum plg_status sana_start(struct plg_newton *s, struct plg_error *error)
{
    const bool exact =
        s->lambda == 1 / (double)s->n && s->problem->loss.C == 1 && plg_norm(s->d, s->w) == 0;
    if (has_diagonal(s) || exact)
        return start(s, "sparse_sana", NULL, error);
    return start(s, "sana", "diagonal=on, or λ = 1/n, which need no table", error);
}

static size_t visit_cost(const struct plg_newton *s)
{
    return ((const struct plg_average *)s->own)->table ? s->d : 0;
}

static void explain(const struct plg_newton *s, struct plg_text *out)
{
    const struct plg_average *own = s->own;
    size_t stiffened = 0;
    for (size_t k = 0; own->stiff && k < s->d; k++)
        stiffened += own->curvature[k] > 0 && own->D[k] > least_metric(s);
    if (s->last.averaged)
        plg_text_add(out, "averaging  α_i ← α_i − mean(α), %zu time%s\n", s->last.averaged,
                     s->last.averaged == 1 ? "" : "s");
    if (stiffened)
        plg_text_add(out, "safeguard  damps %zu of %zu features by their curvature%s\n", stiffened,
                     s->d, s->last.reads > s->last.steps ? ", measured in a pass" : "");
}

#define SAFEGUARD                                                                                  \
    "The safeguard does two things. Where the loss bends too much for one Newton step, it solves " \
    "that sample's equation exactly; `safeguarded` is the share of such steps. And it replaces I " \
    "by a diagonal that follows λ, C and each feature's curvature, so unscaled data converges. "  \
    "`diagonal` turns that part on or off alone. preset=analysed is the bare method.\n\n"          \
    "Chen, Yuan, Garrigos and Gower, SAN: Stochastic Average Newton (arXiv:2106.10520)."
#define METHOD(starter, visitor)                                                          \
    &(const struct plg_newton_method)                                                     \
    {                                                                                     \
        .traits = PLG_NEWTON_SAFEGUARD | PLG_NEWTON_SAMPLING | PLG_NEWTON_DIAGONAL,       \
        .eta_meaning = "share of the projection", .start = (starter), .prepare = prepare, \
        .visit = (visitor), .explain = explain, .visit_cost = visit_cost                  \
    }

const struct plg_algorithm plg_newton_san = {
    .name = "san",
    .summary = "Stochastic average Newton",
    .help = "  u = η (I + ∇²f_j(w))⁻¹ (∇f_j(w) − α_j)      for a random sample j\n"
            "  w ← w − u,  α_j ← α_j + u\n"
            "  α_i ← α_i − mean(α) for every i             about once a pass\n\n"
            "A step costs O(d), and the α_i are a table of n × d numbers.\n\n" SAFEGUARD,
    .family = &plg_newton_family,
    .method = METHOD(san_start, san_visit),
};

const struct plg_algorithm plg_newton_sana = {
    .name = "sana",
    .summary = "SAN with the averaging inside each step; suits sparse data",
    .help = "  u = η ((1 − 1/n) I + ∇²f_j(w))⁻¹ (∇f_j(w) − α_j)\n"
            "  w ← w − u,  α_j ← α_j + u,  α_i ← α_i − u/n for every i\n\n"
            "With λ = 1/n, or with the safeguard, one number stands for each α_i and a step costs "
            "only the nonzeros of its sample. Otherwise it keeps a table of n × d "
            "numbers.\n\n" SAFEGUARD,
    .family = &plg_newton_family,
    .method = METHOD(sana_start, sana_visit),
};
