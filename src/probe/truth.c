#include "probe/truth.h"

#include "base/vector.h"
#include "exact/lqr.h"
#include "pg/model.h"
#include "probe/accuracy.h"

static bool on_a_bandit(const struct plg_solver *solver)
{
    const struct plg_mdp *mdp = plg_pg_const(solver)->params.env->mdp;
    return mdp && plg_is_bandit(mdp);
}

static bool on_an_lqr(const struct plg_solver *solver)
{
    return plg_pg_const(solver)->params.env->lqr;
}

static bool from_the_model(const struct plg_solver *solver, struct plg_text *out)
{
    (void)solver;
    plg_text_add(out, "exact");
    return true;
}

/* Where J is not finite there is nothing to measure, but nothing has failed. */
static enum plg_status unless_infinite(enum plg_status status)
{
    return status == PLG_DIVERGED ? PLG_OK : status;
}

/* Rounding can leave it just below 0. */
static enum plg_status find_gap(struct plg_exact *exact, bool regularised, double *gap,
                                const struct plg_work *work, struct plg_error *error)
{
    PLG_TRY(plg_exact_optimum(exact, regularised, gap, work, error));
    *gap -= regularised ? exact->regularised : exact->J;
    *gap = *gap < 0 ? 0 : *gap;
    return PLG_OK;
}

enum { VALUE, GAP, REGULARISED_GAP, BEST_ACTION, UNSTABLE, VALUE_METRICS };
enum { A_GAP = PLG_METRIC_STATUS | PLG_METRIC_LOG | PLG_METRIC_DECAYS };

static const struct plg_metric value_metrics[VALUE_METRICS + 1] = {
    [VALUE] = {.name = "J",
               .flags = PLG_METRIC_STATUS,
               .help = "The exact discounted return, with no horizon and no regulariser."},
    [GAP] = {.name = "gap", .label = "J*−J", .flags = A_GAP, .help = "How far J is from the best."},
    [REGULARISED_GAP] = {.name = "reg_gap",
                         .label = "regularised gap",
                         .flags = A_GAP,
                         .help = "How far J with its regularisers is from the best such value. "
                                 "Under a barrier it is null on a large model."},
    [BEST_ACTION] = {.name = "best_action",
                     .label = "π(best arm)",
                     .flags = PLG_METRIC_STATUS,
                     .applies = on_a_bandit,
                     .help = "The probability of pulling a best arm."},
    [UNSTABLE] = {.name = "unstable",
                  .flags = PLG_METRIC_STATUS | PLG_METRIC_WHOLE,
                  .applies = on_an_lqr,
                  .help = "1 if √γ·(A + BK) has an eigenvalue of size 1 or more, and otherwise 0."},
};

static enum plg_status measure_value(struct plg_solver *solver, const struct plg_work *work,
                                     double *values, struct plg_error *error)
{
    struct plg_exact *exact = plg_solver_exact(solver);
    const enum plg_status status = plg_exact_value(exact, solver->theta, work, error);
    if (on_an_lqr(solver))
        values[UNSTABLE] = plg_lqr_exact_of(exact)->unstable;
    if (status != PLG_OK)
        return unless_infinite(status);
    values[VALUE] = exact->J;
    if (on_a_bandit(solver))
        values[BEST_ACTION] = plg_best_arm_share(exact->policy->env->mdp,
                                                 plg_finite_exact_of(exact)->table->probability);
    PLG_TRY(find_gap(exact, false, &values[GAP], work, error));
    return find_gap(exact, true, &values[REGULARISED_GAP], work, error);
}

const struct plg_probe plg_probe_value = {
    .name = "value",
    .metrics = value_metrics,
    .applies = plg_solver_has_model,
    .measure = measure_value,
    .source = from_the_model,
};

enum { SLOPE, DOMINATION, DOMINATION_METRICS };

static const struct plg_metric domination_metrics[DOMINATION_METRICS + 1] = {
    [SLOPE] = {.name = "grad_J_norm",
               .label = "‖∇J‖, no horizon",
               .flags = PLG_METRIC_LOG | PLG_METRIC_DECAYS,
               .help = "The length of the exact gradient at the current θ, with no horizon."},
    [DOMINATION] = {.name = "domination",
                    .label = "gap/‖∇J‖",
                    .alias = "gap_over_grad",
                    .flags = PLG_METRIC_LOG,
                    .help = "The gap over ‖∇J‖. While it stays bounded, a small gradient means a "
                            "good policy (gradient domination)."},
};

static enum plg_status measure_domination(struct plg_solver *solver, const struct plg_work *work,
                                          double *values, struct plg_error *error)
{
    struct plg_exact *exact = plg_solver_exact(solver);
    const enum plg_status status = plg_exact_gradient(exact, solver->theta, work, error);
    if (status != PLG_OK)
        return unless_infinite(status);
    values[SLOPE] = plg_norm(solver->dim, exact->gradient);
    PLG_TRY(find_gap(exact, true, &values[DOMINATION], work, error));
    values[DOMINATION] /= values[SLOPE];
    return PLG_OK;
}

const struct plg_probe plg_probe_domination = {
    .name = "domination",
    .metrics = domination_metrics,
    .applies = plg_solver_has_model,
    .measure = measure_domination,
    .source = from_the_model,
};

static enum plg_status compare(struct plg_pg *pg, const struct plg_work *work,
                               struct plg_arena *arena, double *values, struct plg_error *error)
{
    const size_t dim = pg->solver.dim;
    double *truncated = PLG_NEW(arena, double, dim), *w_star = PLG_NEW(arena, double, dim), J;
    PLG_TRY(plg_arena_check(arena, "the probe", error));
    PLG_TRY(
        plg_exact_truncated(pg->exact, pg->theta_before, pg->params.H, &J, truncated, work, error));
    const enum plg_status status =
        plg_exact_natural(pg->exact, pg->theta_before, 0, w_star, work, error);
    PLG_TRY(unless_infinite(status));
    if (status != PLG_OK)
        plg_scale(dim, NAN, w_star);
    if (pg->exact->knows == PLG_KNOWS_GRADIENT)
        values[PLG_TRUNCATION_BIAS] = plg_distance(dim, truncated, pg->exact->gradient);
    values[PLG_W_FLOOR] = values[PLG_U_FLOOR] = 0;
    if (plg_pg_is_exact(&pg->params))
        values[PLG_W_SOLVER_ERROR] = pg->params.method->traits & PLG_HAS_SUBPROBLEM ? 0 : NAN;
    return plg_accuracy_measure(pg, truncated, w_star, work, values, error);
}

static enum plg_status measure_accuracy(struct plg_solver *solver, const struct plg_work *work,
                                        double *values, struct plg_error *error)
{
    struct plg_arena arena = {0};
    const enum plg_status status = compare(plg_pg_of(solver), work, &arena, values, error);
    plg_arena_free(&arena);
    return status;
}

const struct plg_probe plg_probe_exact_accuracy = {
    .name = "exact accuracy",
    .metrics = plg_accuracy_metrics,
    .of_update = true,
    .in_report = true,
    .applies = plg_solver_has_model,
    .measure = measure_accuracy,
    .source = from_the_model,
};

static bool from_either(const struct plg_solver *solver, struct plg_text *out)
{
    if (plg_solver_has_model(solver))
        return from_the_model(solver, out);
    plg_text_add(out, "∇J from %zu trajectories", plg_pg_const(solver)->params.ref_samples);
    return false;
}

const struct plg_probe plg_probe_stationarity = {
    .name = "stationarity",
    .metrics =
        (const struct plg_metric[]){
            {.name = "mean_grad_sq",
             .label = "mean ‖∇J‖²",
             .flags = PLG_METRIC_LOG | PLG_METRIC_DECAYS,
             .help = "The mean of true_grad_norm² so far, which the stationarity theorems bound."},
            {0}},
    .of_update = true,
    .applies = plg_solver_has_policy,
    .source = from_either,
    .mean_square_of = "true_grad_norm",
};
