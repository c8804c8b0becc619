#include "pg/reference.h"

#include "base/vector.h"

enum {
    PILOT_TRAJECTORIES = 64,
    PILOT_VISITS = 1024,
    VISITS_PER_TRAJECTORY = 4,
    MOST_VISITS = 1 << 19
};

static enum plg_status sample_halves(struct plg_reference *reference, const struct plg_pg *pg,
                                     uint32_t iterate, const struct plg_work *work,
                                     struct plg_arena *arena, struct plg_error *error)
{
    const struct plg_pg_params *params = &pg->params;
    const size_t half = params->ref_samples / 2;
    struct plg_state *unused = PLG_NEW(arena, struct plg_state, 1);
    PLG_TRY(plg_arena_check(arena, "the reference", error));
    struct plg_baseline baseline = plg_pg_baseline(pg, (struct plg_mixed){PLG_BASELINE_LINEAR, 0});
    plg_baseline_start(&baseline, unused, arena);
    struct plg_visits pilot = plg_visits_alloc(params->env, PILOT_VISITS, arena);
    struct plg_sampler sampler = plg_sampler_alloc(
        &(struct plg_sampler_spec){&pg->policy, &baseline, params->H,
                                   plg_max(half, PILOT_TRAJECTORIES),
                                   plg_max(PILOT_VISITS, reference->parts[0].visits.capacity),
                                   plg_pool_threads(work->pool)},
        arena);
    PLG_TRY(plg_arena_check(arena, "the reference", error));

    const struct plg_estimator unbiased = {.credit = PLG_CREDIT_TO_GO,
                                           .gamma = params->gamma,
                                           .lambda = 1,
                                           .gamma_t = true,
                                           .entropy = params->entropy,
                                           .baseline = &baseline};
    struct plg_batch_request request = {.policy = &reference->policy,
                                        .estimator = &unbiased,
                                        .key = plg_pg_key(pg, PLG_FOR_REFERENCE),
                                        .trajectories = PILOT_TRAJECTORIES,
                                        .visits = &pilot};
    request.key.update = iterate;
    struct plg_tally tally;
    PLG_TRY(plg_sample_batch(&sampler, &request, work, &tally, error));
    plg_baseline_learn(&baseline, &pilot, PILOT_TRAJECTORIES, request.key);
    for (size_t k = 0; k < 2; k++) {
        request.key.part++;
        request.trajectories = half;
        request.gradient = reference->parts[k].gradient;
        request.visits = &reference->parts[k].visits;
        PLG_TRY(plg_sample_batch(&sampler, &request, work, &tally, error));
    }
    return PLG_OK;
}

static void pose(struct plg_reference *reference, const struct plg_pg *pg,
                 const struct plg_visits *visits, const double *gradient)
{
    reference->fisher.visits = visits;
    plg_pose_fisher(&reference->subproblem, &reference->fisher, NULL, gradient,
                    pg->params.ref_damping);
}

enum plg_status plg_reference_draw(const struct plg_pg *pg, const double *theta, uint32_t iterate,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   struct plg_reference **out, struct plg_error *error)
{
    const struct plg_policy *policy = &pg->policy;
    const size_t dim = policy->dim;
    const size_t visits =
        plg_min(VISITS_PER_TRAJECTORY * (pg->params.ref_samples / 2), MOST_VISITS);
    struct plg_reference *reference = *out = PLG_NEW(arena, struct plg_reference, 1);
    PLG_TRY(plg_arena_check(arena, "the reference", error));
    *reference = (struct plg_reference){
        .policy = plg_frozen_alloc(policy, arena),
        .gradient = PLG_NEW(arena, double, dim),
        .visits = plg_visits_alloc(policy->env, 2 * visits, arena),
        .fisher = {&reference->policy, NULL, PLG_ROW_FISHER,
                   policy->kernels->alloc_scratch(policy, arena)},
        .subproblem = plg_subproblem_alloc(dim, policy->row_width, 2 * visits, arena)};
    struct plg_reference_part *parts = reference->parts;
    for (size_t k = 0; k < 2; k++)
        parts[k] = (struct plg_reference_part){PLG_NEW(arena, double, dim),
                                               plg_visits_alloc(policy->env, visits, arena)};
    PLG_TRY(plg_arena_check(arena, "the reference", error));
    policy->kernels->freeze(&reference->policy, theta, reference->fisher.scratch);
    PLG_TRY(sample_halves(reference, pg, iterate, work, arena, error));

    for (size_t k = 0; k < 2; k++) {
        plg_axpy(dim, 0.5, parts[k].gradient, reference->gradient);
        plg_visits_append(&reference->visits, &parts[k].visits);
    }
    plg_visits_close(&reference->visits, 0.5);
    /* The mean of two independent halves errs by as much as half their difference. */
    reference->gradient_floor = plg_distance(dim, parts[0].gradient, parts[1].gradient) / 2;
    pose(reference, pg, &reference->visits, reference->gradient);
    return PLG_OK;
}

enum plg_status plg_solve_closely(struct plg_subproblem *problem, const struct plg_work *work,
                                  double *w, struct plg_error *error)
{
    struct plg_solution solution;
    PLG_TRY(plg_solve_cg(problem, 500, 1e-5, work, w, &solution, error));
    if (solution.residual > 0.01)
        plg_scale(problem->dim, NAN, w);
    return PLG_OK;
}

enum plg_status plg_reference_solve(struct plg_reference *reference, const struct plg_pg *pg,
                                    const struct plg_work *work, struct plg_arena *arena,
                                    struct plg_error *error)
{
    const size_t dim = pg->policy.dim;
    double *halves = PLG_NEW(arena, double, 2 * dim);
    reference->w_star = PLG_NEW(arena, double, dim);
    PLG_TRY(plg_arena_check(arena, "the reference", error));
    for (size_t k = 0; k < 2; k++) {
        pose(reference, pg, &reference->parts[k].visits, reference->parts[k].gradient);
        PLG_TRY(plg_solve_closely(&reference->subproblem, work, halves + k * dim, error));
    }
    reference->w_floor = plg_distance(dim, halves, halves + dim) / 2;
    pose(reference, pg, &reference->visits, reference->gradient);
    return plg_solve_closely(&reference->subproblem, work, reference->w_star, error);
}
