/* Each constant comes from the model if there is one that gives it, and else from a sample. */
#include "probe/constants.h"

#include "base/vector.h"
#include "exact/constants.h"
#include "exact/moments.h"
#include "probe/path.h"
#include "probe/spectrum.h"
#include "probe/survey.h"

enum {
    SCORES = 256,
    CURVATURES = 16,
    POWER_STEPS = 6,
    FIRST_PART = 1 << 20 /* apart from the reference's streams */
};

struct constants_work {
    const struct plg_subject *subject;
    const struct plg_setup *setup;
    struct plg_constants *constants;
    struct plg_frozen now, old;
    const struct plg_work *work;
    struct plg_arena *arena;
    struct plg_error *error;
};

static void estimate(struct plg_constant *known, double value)
{
    if (known->provenance == PLG_UNAVAILABLE)
        *known = plg_constant_of(value, PLG_ESTIMATED);
}

/* The largest in a sample is too low if anything, so whatever else was seen may raise it. */
static void raise_estimate(struct plg_constant *largest, double seen)
{
    if (largest->provenance == PLG_ESTIMATED && seen > largest->value)
        *largest = plg_constant_of(seen, PLG_ESTIMATED);
}

/* What is infinite or too large to work out stays unavailable. */
static enum plg_status unless_out_of_reach(enum plg_status status)
{
    return status == PLG_DIVERGED || status == PLG_TOO_LARGE ? PLG_OK : status;
}

static enum plg_status ask_values(const struct constants_work *q)
{
    /* The theory is about J, without the run's regularisers. */
    const struct plg_objective plain = {.gamma = q->setup->params.gamma};
    const bool regularised = q->setup->objective.entropy > 0 || q->setup->objective.barrier > 0;
    struct plg_exact *exact = regularised ? plg_exact_alloc(&q->setup->policy, plain, q->arena)
                                          : q->subject->scratch->exact;
    const size_t dim = q->setup->dim;
    const double *theta = q->subject->update.theta;
    double J, gap, *vector = PLG_NEW(q->arena, double, dim);
    PLG_TRY(plg_arena_check(q->arena, "theory", q->error));
    PLG_TRY(plg_exact_gradient(exact, theta, q->work, q->error));
    PLG_TRY(plg_exact_gap(exact, false, &gap, q->work, q->error));
    q->constants->gap = plg_constant_of(gap, PLG_EXACT);
    PLG_TRY(plg_exact_truncated(exact, theta, q->setup->params.H, &J, vector, q->work, q->error));
    q->constants->truncation_bias =
        plg_constant_of(plg_distance(dim, vector, exact->gradient), PLG_EXACT);
    return PLG_OK;
}

static enum plg_status ask_finite_model(const struct constants_work *q)
{
    const struct plg_mdp *mdp = q->setup->env->mdp;
    struct plg_constants *c = q->constants;
    const struct plg_score_bounds scores = plg_score_bounds(&q->setup->policy);
    c->G = plg_constant_of(scores.G, PLG_EXACT);
    c->M = plg_constant_of(scores.M, PLG_EXACT);
    c->R = plg_constant_of(mdp->reward_noise > 0 ? NAN : mdp->reward_bound, PLG_EXACT);
    if (plg_fisher_is_always_singular(q->setup))
        c->mu_F = plg_constant_of(0, PLG_EXACT);
    if (q->subject->update.number > 0) {
        double W;
        PLG_TRY(plg_weight_variance(q->now.data, q->old.data, q->setup->params.H, &W, q->work,
                                    q->arena, q->error));
        c->W = plg_constant_of(W, PLG_EXACT);
    }
    struct plg_moment_request request = {false, q->setup->params.gamma, q->setup->params.H, NULL};
    struct plg_moments moments;
    PLG_TRY(plg_exact_moments(q->now.data, &request, &moments, q->work, q->error));
    c->sigma2 = plg_constant_of(moments.variance, PLG_EXACT);
    request.reinforce = q->setup->params.estimator == PLG_ESTIMATOR_REINFORCE;
    if (request.reinforce)
        PLG_TRY(plg_exact_moments(q->now.data, &request, &moments, q->work, q->error));
    c->nu = plg_constant_of(moments.second, PLG_EXACT);
    return PLG_OK;
}

static struct plg_key key_of(const struct constants_work *q, uint32_t part)
{
    struct plg_key key = plg_key_at(q->setup, PLG_FOR_REFERENCE, q->subject->update.number);
    key.part = FIRST_PART + part;
    return key;
}

static void find_score(const struct constants_work *q, const struct plg_frozen *at,
                       const struct plg_samples *sample, double *score)
{
    static const float first_only[PLG_MAX_LANES] = {1};
    plg_zero(at->policy->dim, score);
    at->policy->kernels->score_sum(at, sample, first_only, score, q->subject->scratch->policy);
}

/* ‖∇² log π‖ at one sample, by power iteration on differences of its score. */
static double find_curvature(const struct constants_work *q, const struct plg_samples *sample,
                             struct plg_frozen *nudged, const double *score, double *direction)
{
    const size_t dim = q->setup->dim;
    const double nudge = 1e-3;
    plg_copy(dim, score, direction);
    double length = plg_norm(dim, direction);
    for (size_t step = 0; step < POWER_STEPS && length > 0; step++) {
        plg_scale(dim, nudge / length, direction);
        plg_axpy(dim, 1, q->subject->update.theta, direction);
        q->setup->policy.kernels->freeze(nudged, direction, q->subject->scratch->policy);
        find_score(q, nudged, sample, direction);
        plg_axpy(dim, -1, score, direction);
        length = plg_norm(dim, direction);
    }
    return length / nudge;
}

/* The largest reward, score and curvature in one block of trajectories. */
static enum plg_status sample_extremes(const struct constants_work *q)
{
    const struct plg_policy *policy = &q->setup->policy;
    const size_t trajectories = plg_block_size(policy, q->setup->params.H);
    struct plg_block *block = plg_block_alloc(policy, q->setup->params.H, trajectories, q->arena);
    struct plg_frozen nudged = plg_frozen_alloc(policy, q->arena);
    double *score = PLG_NEW(q->arena, double, 2 * policy->dim);
    PLG_TRY(plg_arena_check(q->arena, "theory", q->error));
    const struct plg_draw draw = {&q->now, key_of(q, 0), 0, trajectories, NULL};
    PLG_TRY(plg_block_roll(block, &draw, q->work, q->error));
    const size_t count = block->samples.count;
    const size_t spacing = plg_round_up(count / SCORES + 1, PLG_MAX_LANES);
    double G = 0, M = 0;
    for (size_t i = 0, k = 0; q->constants->G.provenance != PLG_EXACT && i < count;
         i += spacing, k++) {
        PLG_TRY(plg_work_check(q->work, q->error));
        const struct plg_samples sample = plg_samples_part(&block->samples, i, 1);
        find_score(q, &q->now, &sample, score);
        const double length = plg_norm(policy->dim, score);
        if (length > G || k < CURVATURES)
            M = fmax(M, find_curvature(q, &sample, &nudged, score, score + policy->dim));
        G = fmax(G, length);
    }
    estimate(&q->constants->R,
             fabsf(block->reward[cblas_isamax((blasint)count, block->reward, 1)]));
    estimate(&q->constants->G, G);
    estimate(&q->constants->M, M);
    return PLG_OK;
}

/* GPOMDP and the run's own estimator, with no baseline; and last, the series that brings weights.
 */
static enum plg_status sample_moments(const struct constants_work *q)
{
    const struct plg_baseline none = {.type = &plg_baseline_constant};
    struct plg_estimator gpomdp = plg_unbiased_estimator(q->setup, &none);
    gpomdp.entropy = 0;
    struct plg_series series[] = {
        {.estimator = gpomdp}, {.estimator = gpomdp}, {.estimator = gpomdp}};
    if (q->setup->params.estimator == PLG_ESTIMATOR_REINFORCE)
        series[1].estimator.credit = PLG_CREDIT_WHOLE_RETURN;
    struct plg_survey survey = {.policy = &q->now,
                                .old = &q->old,
                                .horizon = q->setup->params.H,
                                .key = key_of(q, 1),
                                .series = series,
                                .series_count = PLG_COUNT_OF(series)};
    double *mean = PLG_NEW(q->arena, double, q->setup->dim);
    PLG_TRY(plg_survey_start(&survey, q->work, q->arena, q->error));
    PLG_TRY(plg_survey_extend(&survey, q->setup->params.ref_samples, q->work, q->error));
    /* A sample mean's square exceeds ‖∇Jᴴ‖² by σ²/n on average. Where the gradient is lost in the
     * noise, taking that away may leave less than 0, and so put ν below the variance. */
    const double sigma2 = plg_series_variance(&survey, &series[0]);
    plg_series_mean(&survey, &series[0], mean);
    const double slope =
        fmax(plg_dot(q->setup->dim, mean, mean) - sigma2 / (double)survey.drawn, 0);
    estimate(&q->constants->sigma2, sigma2);
    estimate(&q->constants->nu, plg_series_variance(&survey, &series[1]) + slope);
    raise_estimate(&q->constants->R, survey.largest_reward);
    if (q->subject->update.number > 0)
        estimate(&q->constants->W, plg_survey_weight_variance(&survey));
    return PLG_OK;
}

static enum plg_status ask_fisher(const struct constants_work *q)
{
    const struct plg_update *update = &q->subject->update;
    struct plg_true_fisher fisher;
    struct plg_spectrum spectrum;
    PLG_TRY(
        plg_true_fisher_at(q->subject, update->theta, update->number, q->work, &fisher, q->error));
    q->constants->live = fisher.live;
    if (q->constants->mu_F.provenance == PLG_EXACT && q->constants->G.provenance == PLG_EXACT)
        return PLG_OK;
    PLG_TRY(plg_spectrum_find(fisher.F, q->setup->policy.row_width, q->work, &spectrum, q->error));
    if (q->constants->mu_F.provenance != PLG_EXACT)
        q->constants->mu_F =
            plg_constant_of(spectrum.least, fisher.reference ? PLG_ESTIMATED : PLG_EXACT);
    /* F is a mean of ψψᵀ, and also of −∇² log π. */
    raise_estimate(&q->constants->G, sqrt(spectrum.largest));
    raise_estimate(&q->constants->M, spectrum.largest);
    return PLG_OK;
}

enum plg_status plg_constants_find(const struct plg_subject *subject, const struct plg_work *work,
                                   struct plg_constants *constants, struct plg_error *error)
{
    const struct plg_constant unknown = {NAN, PLG_UNAVAILABLE};
    *constants = (struct plg_constants){unknown, unknown, unknown, unknown, unknown,
                                        unknown, unknown, unknown, unknown, NAN};
    struct plg_arena *arena = subject->arena;
    const struct constants_work q = {
        subject,
        subject->setup,
        constants,
        plg_policy_at(subject->scratch, subject->update.theta, arena),
        plg_policy_at(subject->scratch, subject->update.theta_before, arena),
        work,
        arena,
        error};
    PLG_TRY(plg_arena_check(arena, "theory", error));
    if (subject->setup->env->mdp)
        PLG_TRY(unless_out_of_reach(ask_finite_model(&q)));
    if (subject->setup->has_model)
        PLG_TRY(unless_out_of_reach(ask_values(&q)));

    if (isnan(constants->R.value + constants->G.value))
        PLG_TRY(sample_extremes(&q));
    PLG_TRY(unless_out_of_reach(ask_fisher(&q)));
    return constants->nu.provenance == PLG_EXACT ? PLG_OK : sample_moments(&q);
}
