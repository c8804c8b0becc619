/* Each constant comes from the model if there is one that gives it, and else from a sample. */
#include <lapacke.h>

#include "base/vector.h"
#include "exact/constants.h"
#include "exact/moments.h"
#include "pg/reference.h"
#include "probe/theory.h"

enum {
    BATCHES = 64,
    SCORES = 256,
    CURVATURES = 16,
    POWER_STEPS = 6,
    LARGEST_FISHER = 1500,
    FIRST_PART = 1 << 20 /* apart from the reference's streams */
};

struct inquiry {
    struct plg_pg *pg;
    struct plg_constants *constants;
    struct plg_frozen now, old;
    const struct plg_work *work;
    struct plg_arena *arena;
    struct plg_error *error;
};

static struct plg_constant constant(double value, enum plg_provenance provenance)
{
    return isfinite(value) ? (struct plg_constant){value, provenance}
                           : (struct plg_constant){NAN, PLG_UNAVAILABLE};
}

static void estimate(struct plg_constant *known, double value)
{
    if (known->provenance == PLG_UNAVAILABLE)
        *known = constant(value, PLG_ESTIMATED);
}

/* What is infinite or too large to work out stays unavailable. */
static enum plg_status unless_out_of_reach(enum plg_status status)
{
    return status == PLG_DIVERGED || status == PLG_TOO_LARGE ? PLG_OK : status;
}

/* Overwrites F. An eigenvalue below `resolution` times the largest cannot be told from 0. */
static double least_eigenvalue(size_t dim, double *F, double resolution, double *values)
{
    const lapack_int n = (lapack_int)dim;
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', n, F, n, values) != 0)
        return NAN;
    return values[0] > resolution * values[dim - 1] ? values[0] : 0;
}

static enum plg_status ask_values(const struct inquiry *q)
{
    struct plg_exact *exact = q->pg->exact;
    const size_t dim = q->pg->solver.dim;
    const double *theta = q->pg->solver.theta;
    double J, *vector = PLG_NEW(q->arena, double, dim);
    double *F = dim <= LARGEST_FISHER ? PLG_NEW(q->arena, double, dim *dim) : NULL;
    PLG_TRY(plg_arena_check(q->arena, "theory", q->error));
    PLG_TRY(plg_exact_gradient(exact, theta, q->work, q->error));
    q->constants->live = exact->live;
    if (F && q->constants->mu_F.provenance == PLG_UNAVAILABLE) {
        plg_exact_fisher(exact, vector, F);
        q->constants->mu_F = constant(least_eigenvalue(dim, F, 1e-13, vector), PLG_EXACT);
    }
    PLG_TRY(plg_exact_optimum(exact, false, &J, q->work, q->error));
    q->constants->gap = constant(J < exact->J ? 0 : J - exact->J, PLG_EXACT);
    PLG_TRY(plg_exact_truncated(exact, theta, q->pg->params.H, &J, vector, q->work, q->error));
    q->constants->truncation_bias = constant(plg_distance(dim, vector, exact->gradient), PLG_EXACT);
    return PLG_OK;
}

static enum plg_status ask_finite_model(const struct inquiry *q)
{
    const struct plg_pg *pg = q->pg;
    const struct plg_mdp *mdp = pg->params.env->mdp;
    struct plg_constants *c = q->constants;
    const struct plg_score_bounds scores = plg_score_bounds(&pg->policy);
    c->G = constant(scores.G, PLG_EXACT);
    c->M = constant(scores.M, PLG_EXACT);
    c->R = constant(mdp->reward_noise > 0 ? NAN : mdp->reward_bound, PLG_EXACT);
    if (pg->solver.dim > mdp->pairs - mdp->states) /* more parameters than freedoms */
        c->mu_F = constant(0, PLG_EXACT);
    if (pg->solver.update > 0) {
        double W;
        PLG_TRY(plg_weight_variance(q->now.data, q->old.data, pg->params.H, &W, q->work, q->arena,
                                    q->error));
        c->W = constant(W, PLG_EXACT);
    }
    struct plg_moment_request request = {false, pg->params.gamma, pg->params.H, NULL};
    struct plg_moments moments;
    PLG_TRY(plg_exact_moments(q->now.data, &request, &moments, q->work, q->error));
    c->sigma2 = constant(moments.variance, PLG_EXACT);
    request.reinforce = pg->params.estimator == PLG_ESTIMATOR_REINFORCE;
    if (request.reinforce)
        PLG_TRY(plg_exact_moments(q->now.data, &request, &moments, q->work, q->error));
    c->nu = constant(moments.second, PLG_EXACT);
    return PLG_OK;
}

static struct plg_key key_of(const struct inquiry *q, uint32_t part)
{
    struct plg_key key = plg_pg_key(q->pg, PLG_FOR_REFERENCE);
    key.part = FIRST_PART + part;
    return key;
}

static void find_score(const struct inquiry *q, const struct plg_frozen *at,
                       const struct plg_samples *sample, double *score)
{
    static const float first_only[PLG_MAX_LANES] = {1};
    plg_zero(at->policy->dim, score);
    at->policy->kernels->score_sum(at, sample, first_only, score, q->pg->scratch);
}

/* ‖∇² log π‖ at one sample, by power iteration on differences of its score. */
static double find_curvature(const struct inquiry *q, const struct plg_samples *sample,
                             struct plg_frozen *nudged, const double *score, double *direction)
{
    const size_t dim = q->pg->solver.dim;
    const double nudge = 1e-3;
    plg_copy(dim, score, direction);
    double length = plg_norm(dim, direction);
    for (size_t step = 0; step < POWER_STEPS && length > 0; step++) {
        plg_scale(dim, nudge / length, direction);
        plg_axpy(dim, 1, q->pg->solver.theta, direction);
        q->pg->policy.kernels->freeze(nudged, direction, q->pg->scratch);
        find_score(q, nudged, sample, direction);
        plg_axpy(dim, -1, score, direction);
        length = plg_norm(dim, direction);
    }
    return length / nudge;
}

/* The largest reward, score and curvature in one block of trajectories. */
static enum plg_status sample_extremes(const struct inquiry *q)
{
    const struct plg_policy *policy = &q->pg->policy;
    const size_t trajectories = plg_block_size(policy, q->pg->params.H);
    struct plg_block *block = plg_block_alloc(policy, q->pg->params.H, trajectories, q->arena);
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

/* From the spread of small batches, with no baseline. */
static enum plg_status sample_moments(const struct inquiry *q, enum plg_credit credit,
                                      struct plg_moments *moments)
{
    const struct plg_pg *pg = q->pg;
    const size_t dim = pg->solver.dim, each = plg_max(1, pg->params.ref_samples / BATCHES);
    const struct plg_baseline none = plg_pg_baseline(pg, (struct plg_mixed){PLG_BASELINE_NONE, 0});
    const struct plg_estimator estimator = {.credit = credit,
                                            .gamma = pg->params.gamma,
                                            .lambda = 1,
                                            .gamma_t = true,
                                            .weight_cap = INFINITY,
                                            .baseline = &none};
    struct plg_sampler sampler = plg_sampler_alloc(
        &(struct plg_sampler_spec){&pg->policy, &none, pg->params.H, each, 0, 1}, q->arena);
    double *g = PLG_NEW(q->arena, double, dim), *sum = PLG_NEW(q->arena, double, dim);
    PLG_TRY(plg_arena_check(q->arena, "theory", q->error));
    double squares = 0, weight_errors = 0;
    for (uint32_t batch = 1; batch <= BATCHES; batch++) {
        const struct plg_batch_request request = {.policy = &q->now,
                                                  .estimator = &estimator,
                                                  .old = &q->old,
                                                  .key = key_of(q, batch),
                                                  .trajectories = each,
                                                  .gradient = g};
        struct plg_tally tally;
        PLG_TRY(plg_sample_batch(&sampler, &request, q->work, &tally, q->error));
        plg_axpy(dim, 1, g, sum);
        squares += plg_dot(dim, g, g);
        weight_errors += (tally.squared_importance - 2 * tally.importance) / (double)each + 1;
    }
    const double spread = fmax(squares - plg_dot(dim, sum, sum) / BATCHES, 0) / (BATCHES - 1);
    *moments = (struct plg_moments){squares / BATCHES + spread * (double)(each - 1),
                                    spread * (double)each};
    if (pg->solver.update > 0)
        estimate(&q->constants->W, weight_errors / BATCHES);
    return PLG_OK;
}

static enum plg_status sample_fisher(const struct inquiry *q)
{
    const struct plg_solver *solver = &q->pg->solver;
    struct plg_reference *reference;
    PLG_TRY(plg_reference_draw(q->pg, solver->theta, solver->update, q->work, q->arena, &reference,
                               q->error));
    q->constants->live = reference->visits.live_share;
    if (solver->dim > LARGEST_FISHER)
        return PLG_OK;
    double *F = PLG_NEW(q->arena, double, solver->dim * solver->dim);
    plg_subproblem_allow_direct(&reference->subproblem, q->arena);
    PLG_TRY(plg_arena_check(q->arena, "theory", q->error));
    plg_subproblem_matrix(&reference->subproblem, F);
    estimate(&q->constants->mu_F, least_eigenvalue(solver->dim, F, 1e-7, reference->gradient));
    return PLG_OK;
}

enum plg_status plg_constants_find(struct plg_pg *pg, const struct plg_work *work,
                                   struct plg_arena *arena, struct plg_constants *constants,
                                   struct plg_error *error)
{
    const struct plg_constant unknown = {NAN, PLG_UNAVAILABLE};
    *constants = (struct plg_constants){unknown, unknown, unknown, unknown, unknown,
                                        unknown, unknown, unknown, unknown, NAN};
    struct inquiry q = {pg,
                        constants,
                        plg_frozen_alloc(&pg->policy, arena),
                        plg_frozen_alloc(&pg->policy, arena),
                        work,
                        arena,
                        error};
    PLG_TRY(plg_arena_check(arena, "theory", error));
    pg->policy.kernels->freeze(&q.now, pg->solver.theta, pg->scratch);
    pg->policy.kernels->freeze(&q.old, pg->theta_before, pg->scratch);
    if (pg->params.env->mdp)
        PLG_TRY(unless_out_of_reach(ask_finite_model(&q)));
    if (pg->exact)
        PLG_TRY(unless_out_of_reach(ask_values(&q)));

    if (isnan(constants->R.value + constants->G.value))
        PLG_TRY(sample_extremes(&q));
    if (isnan(constants->live))
        PLG_TRY(unless_out_of_reach(sample_fisher(&q)));
    if (constants->nu.provenance == PLG_EXACT)
        return PLG_OK;
    struct plg_moments moments;
    PLG_TRY(sample_moments(&q, PLG_CREDIT_TO_GO, &moments));
    estimate(&constants->sigma2, moments.variance);
    if (pg->params.estimator == PLG_ESTIMATOR_REINFORCE)
        PLG_TRY(sample_moments(&q, PLG_CREDIT_WHOLE_RETURN, &moments));
    estimate(&constants->nu, moments.second);
    return PLG_OK;
}
