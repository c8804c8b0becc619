#include "probe/accuracy.h"

#include <stdlib.h>

#include "base/vector.h"
#include "pg/reference.h"

const struct plg_metric plg_accuracy_metrics[PLG_ACCURACY_COUNT + 1] = {
    [PLG_W_ERROR] = {.name = "w_error",
                     .label = "‖w−w*‖",
                     .flags = PLG_METRIC_LOG,
                     .floor = "w_floor",
                     .help = "How far the direction w was from the natural gradient w*."},
    [PLG_W_FLOOR] = {.name = "w_floor",
                     .label = "noise floor of w*",
                     .flags = PLG_METRIC_LOG,
                     .help = "The sampling error of w* itself; 0 when it is exact."},
    [PLG_W_COS] = {.name = "w_cos",
                   .label = "cos(w, w*)",
                   .help = "The cosine of the angle between w and w*."},
    [PLG_W_STAR_NORM] = {.name = "w_star_norm",
                         .label = "‖w*‖",
                         .flags = PLG_METRIC_LOG,
                         .floor = "w_floor",
                         .help = "The length of w*."},
    [PLG_W_SOLVER_ERROR] =
        {.name = "w_solver_error",
         .label = "solver's error",
         .flags = PLG_METRIC_LOG,
         .help = "How far w was from the solution of the subproblem that was posed."},
    [PLG_U_ERROR] = {.name = "u_error",
                     .label = "‖u−∇J‖",
                     .flags = PLG_METRIC_LOG,
                     .floor = "u_floor",
                     .help =
                         "How far the estimate u was from the gradient of the H-step objective."},
    [PLG_U_FLOOR] = {.name = "u_floor",
                     .label = "noise floor of ∇J",
                     .flags = PLG_METRIC_LOG,
                     .help = "The sampling error of that gradient itself; 0 when it is exact."},
    [PLG_TRUE_GRAD_NORM] = {.name = "true_grad_norm",
                            .label = "‖∇J‖",
                            .flags = PLG_METRIC_LOG,
                            .help = "The length of the gradient of the H-step objective."},
    [PLG_TRUNCATION_BIAS] = {.name = "truncation_bias",
                             .label = "‖∇J−∇Jᴴ‖",
                             .flags = PLG_METRIC_LOG,
                             .applies = plg_solver_has_model,
                             .help = "What the horizon H takes from the gradient."},
};

enum plg_status plg_accuracy_measure(struct plg_pg *pg, const double *gradient,
                                     const double *w_star, const struct plg_work *work,
                                     double *values, struct plg_error *error)
{
    const size_t dim = pg->solver.dim;
    values[PLG_W_ERROR] = plg_distance(dim, pg->w, w_star);
    values[PLG_W_COS] = plg_cosine(dim, pg->w, w_star);
    values[PLG_W_STAR_NORM] = plg_norm(dim, w_star);
    values[PLG_U_ERROR] = plg_distance(dim, pg->u, gradient);
    values[PLG_TRUE_GRAD_NORM] = plg_norm(dim, gradient);
    if (!plg_pg_is_natural(&pg->params) || pg->subproblem.count == 0)
        return PLG_OK;
    double *solution = malloc(dim * sizeof *solution);
    if (!solution)
        return PLG_NO_MEMORY(error);
    const enum plg_status status = plg_solve_closely(&pg->subproblem, work, solution, error);
    values[PLG_W_SOLVER_ERROR] = plg_distance(dim, pg->w, solution);
    free(solution);
    return status;
}

static bool lacks_a_model(const struct plg_solver *solver)
{
    const struct plg_pg *pg = plg_pg_const(solver);
    return pg && !pg->exact;
}

static enum plg_status compare(struct plg_pg *pg, const struct plg_work *work,
                               struct plg_arena *arena, double *values, struct plg_error *error)
{
    struct plg_reference *reference;
    PLG_TRY(plg_reference_draw(pg, pg->theta_before, pg->solver.update - 1, work, arena, &reference,
                               error));
    PLG_TRY(plg_reference_solve(reference, pg, work, arena, error));
    values[PLG_W_FLOOR] = reference->w_floor;
    values[PLG_U_FLOOR] = reference->gradient_floor;
    return plg_accuracy_measure(pg, reference->gradient, reference->w_star, work, values, error);
}

static enum plg_status measure(struct plg_solver *solver, const struct plg_work *work,
                               double *values, struct plg_error *error)
{
    struct plg_arena arena = {0};
    const enum plg_status status = compare((struct plg_pg *)solver, work, &arena, values, error);
    plg_arena_free(&arena);
    return status;
}

static bool source(const struct plg_solver *solver, struct plg_text *out)
{
    plg_text_add(out, "w* from %zu trajectories", plg_pg_const(solver)->params.ref_samples);
    return false;
}

const struct plg_probe plg_probe_sampled_accuracy = {
    .name = "accuracy",
    .metrics = plg_accuracy_metrics,
    .of_update = true,
    .in_report = true,
    .applies = lacks_a_model,
    .measure = measure,
    .source = source,
};
