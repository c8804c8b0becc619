/* ascend: θ ← θ + η w under a step rule, or as far along w as a mean KL of η allows. */
#include <float.h>

#include "base/vector.h"
#include "pg/operations.h"

static const double SHRINK = 0.8; /* rllab's */
/* Spares a second try when the quadratic model was nearly right. */
static const double KL_SLACK = 1.05;
enum { MOST_HALVINGS = 200 };

void plg_ascent_start(struct plg_ascent *ascent, struct plg_scratch *scratch,
                      const struct plg_batch *batch, bool finds_curvature, struct plg_state *state,
                      struct plg_arena *arena)
{
    const struct plg_pg_params *params = &scratch->setup->params;
    const size_t dim = scratch->setup->dim;
    *ascent = (struct plg_ascent){
        .scratch = scratch,
        .max_scale = plg_limit_of(params->max_scale),
        .stepper = {params->optimizer, dim, params->beta1, params->beta2, NULL, NULL}};
    plg_stepper_start(&ascent->stepper, "policy", state, arena);
    if (params->optimizer != PLG_OPTIMIZER_KL)
        return;
    for (size_t k = 0; k < PLG_COUNT_OF(ascent->log_probabilities); k++)
        ascent->log_probabilities[k] = PLG_NEW(arena, float, batch->visits.samples.stride);
    ascent->product = PLG_NEW(arena, double, dim);
    if (finds_curvature && !batch->model)
        ascent->fisher = plg_fisher_alloc(scratch, batch->visits.capacity, arena);
}

/* One call's arguments. */
struct step_search {
    struct plg_ascent *ascent;
    const struct plg_setup *setup;
    const struct plg_batch *batch;
    const struct plg_step *step;
    double *theta;
    const struct plg_work *work;
};

static void move(const struct step_search *s)
{
    struct plg_ascent *ascent = s->ascent;
    if (ascent->backtracks > 0)
        plg_copy(s->setup->dim, s->step->from, s->theta);
    plg_stepper_step(&ascent->stepper, ascent->scale, s->step->w, s->theta);
    plg_project(ascent->scratch, s->theta);
}

/* Returns the step's mean KL. */
static double try_step(const struct step_search *s)
{
    move(s);
    return plg_kl(s->ascent->scratch, s->batch, s->theta, s->work);
}

static double find_curvature(const struct step_search *s)
{
    const size_t dim = s->setup->dim;
    const double *w = s->step->w;
    double *product = s->ascent->product;
    struct plg_exact *exact = s->batch->model;
    if (exact) {
        exact->model->fisher_times(exact, w, product);
        return plg_dot(dim, w, product) / exact->live;
    }
    struct plg_fisher *fisher = &s->ascent->fisher;
    plg_fisher_pose(fisher, &s->batch->policy, plg_fisher_regression(s->setup, s->batch, NULL));
    plg_subproblem_apply(&fisher->subproblem, w, product);
    const double damping = s->setup->params.line_search ? fisher->subproblem.damping : 0;
    return (plg_dot(dim, w, product) + damping * plg_dot(dim, w, w)) / s->batch->visits.live_share;
}

/* E[(π_new/π - 1) Â] > 0, just after try_step(). A barrier counts to first order. */
static bool surrogate_improves(const struct step_search *s)
{
    const struct plg_policy_kernels *kernels = s->setup->policy.kernels;
    const struct plg_batch *batch = s->batch;
    const struct plg_samples *samples = &batch->visits.samples;
    const struct plg_scratch *scratch = s->ascent->scratch;
    float *before = s->ascent->log_probabilities[0], *after = s->ascent->log_probabilities[1];
    kernels->log_probability(&batch->policy, samples, before, scratch->policy);
    kernels->log_probability(&scratch->other, samples, after, scratch->policy);
    double gain = 0;
    for (size_t i = 0; i < samples->count; i++)
        gain += plg_batch_credit(batch, i) * (expf(after[i] - before[i]) - 1);
    for (size_t j = 0; batch->barrier_gradient && j < s->setup->dim; j++)
        gain += batch->barrier_gradient[j] * (s->theta[j] - s->step->from[j]);
    return gain > 0;
}

static double step_within_kl(const struct step_search *s)
{
    struct plg_ascent *ascent = s->ascent;
    const size_t dim = s->setup->dim;
    /* With a model there is no sampled surrogate to test. */
    const bool line_search = s->setup->params.line_search && !s->batch->model;
    const double eta = s->step->eta, *w = s->step->w;
    const double curvature = isnan(s->step->curvature) ? find_curvature(s) : s->step->curvature;
    const double largest = ascent->max_scale;
    const double longest = PLG_LONGEST_MOVE / fabs(w[cblas_idamax((blasint)dim, w, 1)]);
    ascent->scale = fmin(fmin(sqrt(2 * eta / curvature), largest), longest);
    for (; curvature > 0 && ascent->backtracks < PLG_MOST_BACKTRACKS; ascent->backtracks++) {
        const double kl = try_step(s);
        ascent->limit = ascent->scale == longest   ? PLG_STEP_BY_LONGEST_MOVE
                        : ascent->scale == largest ? PLG_STEP_BY_MAX_SCALE
                                                   : PLG_STEP_BY_KL;
        if (line_search ? kl <= eta && surrogate_improves(s) : kl <= KL_SLACK * eta)
            return kl;
        ascent->scale *= line_search ? SHRINK : fmax(sqrt(eta / kl), 0.1);
    }
    plg_copy(dim, s->step->from, s->theta);
    ascent->scale = 0;
    ascent->limit = curvature > 0 ? PLG_STEP_NONE_PASSED : PLG_STEP_NO_EFFECT;
    return 0;
}

/* Armijo's rule on the exact objective. Asking for nearly half of the promised gain keeps a step
 * from passing the peak along w. */
static enum plg_status step_uphill(const struct step_search *s, struct plg_error *error)
{
    struct plg_ascent *ascent = s->ascent;
    struct plg_exact *exact = s->batch->model;
    const double before = exact->regularised;
    const double rounding = 4 * DBL_EPSILON * fabs(before);
    for (; ascent->backtracks < MOST_HALVINGS; ascent->backtracks++, ascent->scale /= 2) {
        move(s);
        double promised = 0;
        for (size_t j = 0; j < s->setup->dim; j++)
            promised += exact->gradient[j] * (s->theta[j] - s->step->from[j]);
        if (promised <= rounding)
            break;
        const enum plg_status status = plg_exact_value(exact, s->theta, s->work, error);
        if (status != PLG_OK && status != PLG_DIVERGED)
            return status;
        if (status == PLG_OK && exact->regularised - before >= 0.4 * promised) {
            ascent->limit = ascent->backtracks ? PLG_STEP_BY_GAIN : PLG_STEP_BY_RULE;
            PLG_TRY(plg_exact_gradient(exact, s->step->from, s->work, error));
            ascent->kl = plg_kl(ascent->scratch, s->batch, s->theta, s->work);
            return PLG_OK;
        }
    }
    plg_copy(s->setup->dim, s->step->from, s->theta);
    ascent->scale = ascent->kl = 0;
    ascent->limit = PLG_STEP_NO_GAIN;
    return PLG_OK;
}

enum plg_status plg_ascend(struct plg_ascent *ascent, const struct plg_batch *batch,
                           const struct plg_step *step, double *theta, const struct plg_work *work,
                           struct plg_error *error)
{
    struct step_search search = {ascent, ascent->scratch->setup, batch, step, .work = work};
    search.theta = theta;
    ascent->eta = ascent->scale = step->eta;
    ascent->limit = PLG_STEP_BY_RULE;
    ascent->backtracks = 0;
    if (search.setup->params.line_search && plg_can_search_exactly(&search.setup->params))
        return step_uphill(&search, error);
    if (step->terse && !plg_step_needs_kl(search.setup)) {
        move(&search);
        ascent->kl = NAN;
        return PLG_OK;
    }
    ascent->kl =
        ascent->stepper.optimizer == PLG_OPTIMIZER_KL ? step_within_kl(&search) : try_step(&search);
    return ascent->scale > 0 ? plg_check_step(ascent->scratch, batch, ascent->kl, error) : PLG_OK;
}
