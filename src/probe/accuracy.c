#include "probe/accuracy.h"

#include "base/vector.h"
#include "probe/spectrum.h"

static bool lacks_a_model(const struct plg_solver *solver)
{
    return plg_solver_has_policy(solver) && !plg_solver_has_model(solver);
}

static bool solves_by_samples(const struct plg_solver *solver)
{
    return plg_setup_of(solver)->sampled && plg_has_subproblem(plg_setup_of(solver));
}

#define IF_RESOLVED .valid_if = "resolved"

static const struct plg_metric metrics[PLG_ACCURACY_COUNT + 1] = {
    [PLG_W_ERROR] = {.name = "w_error",
                     .label = "‖w−w*‖",
                     .flags = PLG_METRIC_LOG,
                     .floor = "w_floor",
                     .companions = {"w_star_norm", "w_solver_error"},
                     IF_RESOLVED,
                     .help = "How far the direction w was from the natural gradient w*."},
    [PLG_W_FLOOR] = {.name = "w_floor",
                     .label = "noise floor of w*",
                     .flags = PLG_METRIC_LOG,
                     .help = "The sampling error of w* itself; 0 when it is exact."},
    [PLG_W_COS] = {.name = "w_cos",
                   .label = "cos(w, w*)",
                   IF_RESOLVED,
                   .help = "The cosine of the angle between w and w*."},
    [PLG_W_STAR_NORM] = {.name = "w_star_norm",
                         .label = "‖w*‖",
                         IF_RESOLVED,
                         .flags = PLG_METRIC_LOG,
                         .floor = "w_floor",
                         .help = "The length of w*."},
    [PLG_W_SOLVER_ERROR] = {.name = "w_solver_error",
                            .label = "to own solution",
                            .flags = PLG_METRIC_LOG,
                            .help = "How far w was from the exact solution of its own subproblem, "
                                    "with u and F as they were sampled."},
    [PLG_U_ERROR] = {.name = "u_error",
                     .label = "‖u−∇Jᴴ‖",
                     IF_RESOLVED,
                     .flags = PLG_METRIC_LOG,
                     .floor = "u_floor",
                     .help =
                         "How far the estimate u was from the gradient of the H-step objective."},
    [PLG_U_FLOOR] = {.name = "u_floor",
                     .label = "noise floor of ∇Jᴴ",
                     .flags = PLG_METRIC_LOG,
                     .help = "The sampling error of that gradient itself; 0 when it is exact."},
    [PLG_U_RELATIVE] = {.name = "u_relative",
                        .label = "‖u−∇Jᴴ‖/‖∇Jᴴ‖",
                        .flags = PLG_METRIC_LOG | PLG_METRIC_SHARE,
                        .floor = "u_relative_floor",
                        IF_RESOLVED,
                        .help = "How far the estimate u was from that gradient, as a share of the "
                                "gradient's length. An estimate of 0 would score 1."},
    [PLG_U_RELATIVE_FLOOR] = {.name = "u_relative_floor",
                              .flags = PLG_METRIC_LOG,
                              IF_RESOLVED,
                              .help = "u_floor as a share of ‖∇Jᴴ‖."},
    [PLG_TRUE_GRAD_NORM] = {.name = "true_grad_norm",
                            .label = "‖∇Jᴴ‖",
                            IF_RESOLVED,
                            .flags = PLG_METRIC_LOG,
                            .help = "The length of the gradient of the H-step objective."},
    [PLG_TRUNCATION_BIAS] =
        {.name = "truncation_bias",
         .label = "‖∇J−∇Jᴴ‖",
         .flags = PLG_METRIC_LOG,
         .applies = plg_solver_has_model,
         .help = "How far the gradient moves when trajectories are cut off after H steps."},
    [PLG_W_RELATIVE] = {.name = "w_relative",
                        .label = "‖w−w*‖/‖w*‖",
                        .flags = PLG_METRIC_LOG | PLG_METRIC_SHARE,
                        .floor = "w_relative_floor",
                        .companions = {"w_relative_solver"},
                        IF_RESOLVED,
                        .help = "How far the step's direction w was from the ideal one, w*, as a "
                                "share of its length."},
    [PLG_W_RELATIVE_FLOOR] = {.name = "w_relative_floor",
                              .flags = PLG_METRIC_LOG,
                              IF_RESOLVED,
                              .help = "w_floor as a share of ‖w*‖."},
    [PLG_W_RELATIVE_SOLVER] = {.name = "w_relative_solver",
                               .label = "to own solution",
                               .flags = PLG_METRIC_LOG,
                               IF_RESOLVED,
                               .applies = solves_by_samples,
                               .help = "w_solver_error as a share of ‖w*‖."},
    [PLG_W_GAIN] = {.name = "w_gain",
                    .label = "gain",
                    .flags = PLG_METRIC_SHARE,
                    .companions = {"solved_gain"},
                    IF_RESOLVED,
                    .help = "How good the step was: its improvement as a share of the best that a "
                            "step of the same KL could make. So 1 is the best, and 0 is no use."},
    [PLG_SOLVED_GAIN] = {.name = "solved_gain",
                         .label = "if solved",
                         .flags = PLG_METRIC_SHARE,
                         IF_RESOLVED,
                         .applies = solves_by_samples,
                         .help = "The gain if the subproblem's solver had run to the end."},
    [PLG_U_GAIN] = {.name = "u_gain",
                    .label = "gain with the true F",
                    .flags = PLG_METRIC_SHARE,
                    IF_RESOLVED,
                    .help = "The gain if F had been the true one as well, so that only u errs."},
    [PLG_BEST_GAIN] = {.name = "best_gain",
                       .label = "gain with the true F and ∇J",
                       .flags = PLG_METRIC_SHARE,
                       IF_RESOLVED,
                       .help = "The gain if u had been the true gradient as well. Damping, or a "
                               "direction that is not natural, keeps it below 1."},
    [PLG_REF_TRAJECTORIES] = {.name = "ref_trajectories",
                              .flags = PLG_METRIC_WHOLE,
                              .applies = lacks_a_model,
                              .help = "The trajectories that the reference drew."},
    [PLG_RESOLVED] = {.name = "resolved",
                      .flags = PLG_METRIC_WHOLE,
                      .applies = lacks_a_model,
                      .help = "1 if the reference's ∇J and w* stand clear of its noise, and 0 if "
                              "neither they nor their floors can be trusted."},
};

enum plg_status plg_pose_again(const struct plg_subject *subject, struct plg_fisher *fisher,
                               const struct plg_work *work, struct plg_error *error)
{
    struct plg_frozen *policy = PLG_NEW(subject->arena, struct plg_frozen, 1);
    const struct plg_frozen before =
        plg_policy_at(subject->scratch, subject->update.theta_before, subject->arena);
    PLG_TRY(plg_arena_check(subject->arena, "looking at the subproblem", error));
    *policy = before;
    policy->cancel = work->cancel;
    plg_fisher_pose(fisher, policy, *subject->update.regression);
    return PLG_OK;
}

/* What an update is held against, whether it is exact or sampled. */
struct standard {
    struct plg_true_fisher fisher;
    const double *gradient, *w_star;
    double damping; /* of w*, before the live share */
    double *room[2];
};

/* The cosine of w and w* in the metric of F and that damping. */
static double gain_of(const struct standard *truth, const double *w)
{
    struct plg_subproblem *F = truth->fisher.F;
    const double *vectors[] = {truth->w_star, w};
    double squares[2], *product = truth->room[0];
    for (size_t k = 0; k < 2; k++) {
        plg_subproblem_apply(F, vectors[k], product);
        plg_axpy(F->dim, truth->damping * truth->fisher.live, vectors[k], product);
        squares[k] = plg_dot(F->dim, vectors[k], product);
    }
    const double gain =
        plg_dot(F->dim, truth->w_star, product) / sqrt(squares[0]) / sqrt(squares[1]);
    return isfinite(gain) ? fmax(fmin(gain, 1), -1) : NAN;
}

/* Of the direction that the run would make from the gradient v, if it knew F. */
static enum plg_status gain_from(const struct plg_setup *setup, const struct standard *truth,
                                 const double *v, const struct plg_work *work, double *gain,
                                 struct plg_error *error)
{
    if (setup->direction == PLG_DIRECTION_PLAIN)
        *gain = gain_of(truth, v);
    if (setup->direction != PLG_DIRECTION_NATURAL)
        return PLG_OK;
    const double damping = setup->params.damping > 0 ? setup->params.damping : truth->damping;
    if (v == truth->gradient && !setup->has_model && damping == truth->damping) {
        *gain = 1;
        return PLG_OK;
    }
    struct plg_subproblem *F = truth->fisher.F;
    F->damping = damping * truth->fisher.live;
    plg_copy(F->dim, v, F->right_side);
    PLG_TRY(plg_solve_closely(F, work, truth->room[1], error));
    *gain = gain_of(truth, truth->room[1]);
    return PLG_OK;
}

static enum plg_status solve_to_the_end(const struct plg_subject *subject,
                                        const struct plg_work *work, double *solution,
                                        struct plg_error *error)
{
    struct plg_fisher fisher = plg_fisher_alloc(
        subject->scratch, subject->update.regression->visits->capacity, subject->arena);
    PLG_TRY(plg_pose_again(subject, &fisher, work, error));
    return plg_solve_closely(&fisher.subproblem, work, solution, error);
}

/* Fills in all that does not depend on where the truth came from. */
static enum plg_status compare(const struct plg_subject *subject, struct standard truth,
                               const struct plg_work *work, double *values, struct plg_error *error)
{
    const struct plg_setup *setup = subject->setup;
    const struct plg_update *update = &subject->update;
    const size_t dim = setup->dim;
    values[PLG_W_ERROR] = plg_distance(dim, update->w, truth.w_star);
    values[PLG_W_COS] = plg_cosine(dim, update->w, truth.w_star);
    values[PLG_W_STAR_NORM] = plg_norm(dim, truth.w_star);
    values[PLG_U_ERROR] = plg_distance(dim, update->u, truth.gradient);
    values[PLG_TRUE_GRAD_NORM] = plg_norm(dim, truth.gradient);
    if (values[PLG_TRUE_GRAD_NORM] > 0) {
        values[PLG_U_RELATIVE] = values[PLG_U_ERROR] / values[PLG_TRUE_GRAD_NORM];
        values[PLG_U_RELATIVE_FLOOR] = values[PLG_U_FLOOR] / values[PLG_TRUE_GRAD_NORM];
    }
    if (!setup->sampled && plg_has_subproblem(setup))
        values[PLG_W_SOLVER_ERROR] = 0;
    for (size_t k = 0; k < 2; k++)
        truth.room[k] = PLG_NEW(subject->arena, double, dim);
    PLG_TRY(plg_arena_check(subject->arena, "the probe", error));
    if (update->regression) {
        PLG_TRY(solve_to_the_end(subject, work, truth.room[1], error));
        values[PLG_W_SOLVER_ERROR] = plg_distance(dim, update->w, truth.room[1]);
    }
    const double length = values[PLG_W_STAR_NORM];
    if (!(length > 0) || !truth.fisher.F)
        return PLG_OK;
    values[PLG_W_RELATIVE] = values[PLG_W_ERROR] / length;
    values[PLG_W_RELATIVE_FLOOR] = values[PLG_W_FLOOR] / length;
    values[PLG_W_RELATIVE_SOLVER] = values[PLG_W_SOLVER_ERROR] / length;
    values[PLG_W_GAIN] = gain_of(&truth, update->w);
    if (update->regression)
        values[PLG_SOLVED_GAIN] = gain_of(&truth, truth.room[1]);
    if (!setup->sampled || isnan(values[PLG_U_ERROR]))
        return PLG_OK;
    if (!update->regression || !update->regression->y) /* one with targets makes no use of u */
        PLG_TRY(gain_from(setup, &truth, update->u, work, &values[PLG_U_GAIN], error));
    return gain_from(setup, &truth, truth.gradient, work, &values[PLG_BEST_GAIN], error);
}

static enum plg_status measure_exactly(const struct plg_subject *subject,
                                       const struct plg_work *work, double *values,
                                       struct plg_error *error)
{
    struct plg_exact *exact = subject->scratch->exact;
    const double *theta = subject->update.theta_before;
    const size_t dim = subject->setup->dim;
    double *truncated = PLG_NEW(subject->arena, double, dim), J;
    double *w_star = PLG_NEW(subject->arena, double, dim);
    PLG_TRY(plg_arena_check(subject->arena, "the probe", error));
    PLG_TRY(
        plg_exact_truncated(exact, theta, subject->setup->params.H, &J, truncated, work, error));
    const enum plg_status status = plg_exact_natural(exact, theta, 0, w_star, work, error);
    if (status == PLG_DIVERGED)
        plg_scale(dim, NAN, w_star);
    else
        PLG_TRY(status);
    if (exact->knows == PLG_KNOWS_GRADIENT)
        values[PLG_TRUNCATION_BIAS] = plg_distance(dim, truncated, exact->gradient);
    values[PLG_W_FLOOR] = values[PLG_U_FLOOR] = 0;
    struct standard truth = {.gradient = truncated, .w_star = w_star};
    if (status == PLG_OK)
        PLG_TRY(plg_true_fisher_at(subject, theta, 0, work, &truth.fisher, error));
    return compare(subject, truth, work, values, error);
}

const struct plg_probe plg_probe_exact_accuracy = {
    .name = "exact accuracy",
    .metrics = metrics,
    .of_update = true,
    .in_report = true,
    .applies = plg_solver_has_model,
    .measure = measure_exactly,
    .source = plg_truth_source,
};

static enum plg_status measure(const struct plg_subject *subject, const struct plg_work *work,
                               double *values, struct plg_error *error)
{
    const struct plg_update *update = &subject->update;
    struct standard truth = {.damping = plg_reference_damping(subject->setup)};
    PLG_TRY(plg_true_fisher_at(subject, update->theta_before, update->number - 1, work,
                               &truth.fisher, error));
    struct plg_reference *reference = truth.fisher.reference;
    PLG_TRY(plg_reference_resolve(reference, update->w, work, subject->arena, error));
    values[PLG_W_FLOOR] = reference->w_floor;
    values[PLG_U_FLOOR] = reference->gradient_floor;
    values[PLG_REF_TRAJECTORIES] = (double)reference->trajectories;
    values[PLG_RESOLVED] = reference->resolved;
    truth.gradient = reference->gradient;
    truth.w_star = reference->w_star;
    return compare(subject, truth, work, values, error);
}

static bool source(const struct plg_solver *solver, struct plg_text *out)
{
    (void)solver;
    plg_text_add(out, "w* is sampled");
    return false;
}

const struct plg_probe plg_probe_sampled_accuracy = {
    .name = "accuracy",
    .metrics = metrics,
    .of_update = true,
    .in_report = true,
    .applies = lacks_a_model,
    .measure = measure,
    .source = source,
};
