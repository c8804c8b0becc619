#include "probe/truth.h"

#include "base/vector.h"
#include "exact/finite.h"
#include "exact/lqr.h"

static bool on_a_bandit(const struct plg_solver *solver)
{
    const struct plg_mdp *mdp = plg_setup_of(solver)->env->mdp;
    return mdp && plg_is_bandit(mdp);
}

static bool on_an_lqr(const struct plg_solver *solver)
{
    return plg_setup_of(solver)->env->lqr;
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

static enum plg_status measure_value(const struct plg_subject *subject, const struct plg_work *work,
                                     double *values, struct plg_error *error)
{
    const struct plg_solver *solver = subject->solver;
    struct plg_exact *exact = subject->scratch->exact;
    const enum plg_status status = plg_exact_value(exact, solver->theta, work, error);
    if (on_an_lqr(solver))
        values[UNSTABLE] = plg_lqr_exact_of(exact)->unstable;
    PLG_TRY(status);
    values[VALUE] = exact->J;
    if (on_a_bandit(solver))
        values[BEST_ACTION] = plg_best_arm_share(exact->policy->env->mdp,
                                                 plg_finite_exact_of(exact)->table->probability);
    PLG_TRY(plg_exact_gap(exact, false, &values[GAP], work, error));
    return plg_exact_gap(exact, true, &values[REGULARISED_GAP], work, error);
}

const struct plg_probe plg_probe_value = {
    .name = "value",
    .metrics = value_metrics,
    .applies = plg_solver_has_model,
    .measure = measure_value,
    .source = plg_truth_source,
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

static enum plg_status measure_domination(const struct plg_subject *subject,
                                          const struct plg_work *work, double *values,
                                          struct plg_error *error)
{
    const struct plg_solver *solver = subject->solver;
    struct plg_exact *exact = subject->scratch->exact;
    PLG_TRY(plg_exact_gradient(exact, solver->theta, work, error));
    values[SLOPE] = plg_norm(solver->dim, exact->gradient);
    PLG_TRY(plg_exact_gap(exact, true, &values[DOMINATION], work, error));
    values[DOMINATION] /= values[SLOPE];
    return PLG_OK;
}

const struct plg_probe plg_probe_domination = {
    .name = "domination",
    .metrics = domination_metrics,
    .applies = plg_solver_has_model,
    .measure = measure_domination,
    .source = plg_truth_source,
};

static bool from_either(const struct plg_solver *solver, struct plg_text *out)
{
    if (plg_solver_has_model(solver))
        return plg_truth_source(solver, out);
    plg_text_add(out, "∇Jᴴ from %zu trajectories", plg_setup_of(solver)->params.ref_samples);
    return false;
}

const struct plg_probe plg_probe_stationarity = {
    .name = "stationarity",
    .metrics =
        (const struct plg_metric[]){
            {.name = "mean_grad_sq",
             .label = "mean ‖∇Jᴴ‖²",
             .flags = PLG_METRIC_LOG | PLG_METRIC_DECAYS,
             .help = "The mean of true_grad_norm² so far, which the stationarity theorems bound."},
            {0}},
    .of_update = true,
    .applies = plg_solver_has_policy,
    .source = from_either,
    .mean_square_of = "true_grad_norm",
};
