/* NPG and Q-NPG with log-linear policies, as inexact mirror descent, after Yuan, Du, Gower, Lazaric
 * and Xiao (2023). Their regression starts from a fixed distribution of pairs, and ours is under
 * the policy's own, so polgrad-theory(7) derives the bounds again. They hold on every path. */
#include <stdio.h>
#include <string.h>

#include "base/vector.h"
#include "exact/transfer.h"
#include "probe/assumptions.h"
#include "probe/theorem.h"

struct log_linear {
    bool geometric;
    struct plg_transfer transfer;
    double first_gap, first_kl, sum;
    double theta_rho; /* ϑ */
};

static enum plg_status start(struct plg_finding *finding, const struct plg_work *work,
                             struct plg_error *error)
{
    struct log_linear *own = finding->own;
    const struct plg_setup *setup = finding->subject->setup;
    const double gamma = setup->params.gamma;
    own->geometric = *(const bool *)finding->theorem->data;
    if (!setup->env->mdp || plg_assume_bounded_scores(setup, error) != PLG_OK)
        return PLG_FAIL(error, PLG_DIVERGED,
                        "it needs a tabular, linear or log-linear policy on a finite task");
    if (gamma == 0 || gamma == 1)
        return PLG_FAIL(error, PLG_DIVERGED, "it needs γ between 0 and 1, such as gamma=0.9");
    if (!finding->bounding && finding->updates == 0)
        return PLG_FAIL(
            error, PLG_INVALID,
            "this theorem takes its constants from the updates so far, so make one first: `step`");
    const bool of_values = setup->direction == PLG_DIRECTION_VALUES;
    return plg_transfer_start(&own->transfer, &setup->policy, gamma,
                              of_values ? PLG_ROW_FEATURE : PLG_ROW_SCORE, work, finding->arena,
                              error);
}

/* The schedule stops growing at some size, and the linear rate is proved only until then. */
static void stop_where_growth_ends(struct plg_finding *finding)
{
    const struct plg_setup *setup = finding->subject->setup;
    uint32_t k = 1;
    while (k < finding->updates &&
           plg_eta_at(setup, k) * setup->params.gamma >= plg_eta_at(setup, k - 1) * (1 - 1e-12))
        k++;
    if (k < finding->updates) {
        finding->updates = k;
        snprintf(finding->note, sizeof finding->note,
                 "After update %u η grows no more, so the theorem ends there.", k);
    }
}

static enum plg_status check(struct plg_finding *finding, struct plg_error *error)
{
    const struct log_linear *own = finding->own;
    const struct plg_assumed_method method = {
        PLG_WORDS("npg", "q-npg", "srvr-npg", "trpo"),
        own->geometric ? PLG_SCHEDULE_GEOMETRIC : PLG_SCHEDULE_CONSTANT, .or_regularised = true};
    PLG_TRY(plg_assume_method(finding->subject->solver, method, error));
    if (finding->subject->setup->params.eta == 0)
        return PLG_FAIL(error, PLG_DIVERGED, "it divides by η, which is 0");
    if (own->geometric)
        stop_where_growth_ends(finding);
    return PLG_OK;
}

static enum plg_status observe(struct plg_finding *finding, const struct plg_solver *solver,
                               struct plg_observation *observation, const struct plg_work *work,
                               struct plg_error *error)
{
    struct log_linear *own = finding->own;
    const double *w = solver->update > 0 ? plg_update_of(solver).w : NULL;
    PLG_TRY(plg_transfer_add(&own->transfer, solver->theta, w, work, error));
    const double gap = plg_comparator_gap(&own->transfer.comparator);
    if (solver->update == 0) {
        own->first_gap = gap;
        own->first_kl = plg_comparator_kl(&own->transfer.comparator);
    }
    observation->left = own->geometric ? gap : plg_mean_before(&own->sum, solver->update, gap);
    observation->latest = own->geometric ? NAN : gap;
    return PLG_OK;
}

/* ‖d* / ρ‖∞/(1−γ), which is infinite if π* goes where no episode starts. */
static double start_mismatch(const struct plg_comparator *comparator)
{
    const struct plg_mdp *mdp = comparator->truth->mdp;
    double largest = 0;
    for (size_t s = 0; s < mdp->states; s++)
        if (comparator->best_visits[s] > 0)
            largest = fmax(largest, comparator->best_visits[s] / mdp->start[s]);
    return largest;
}

/* The floor is a factor times the root of an error, in two ways. Only Q-NPG has the factor 2, as
 * NPG's error has mean 0 under π. */
static double transfer_factor(const struct log_linear *own)
{
    const struct plg_transfer *t = &own->transfer;
    const struct plg_finite_exact *f = t->comparator.truth;
    return (t->kind == PLG_ROW_FEATURE ? 2 : 1) * sqrt((double)f->mdp->actions) *
           (own->theta_rho * sqrt(t->C_rho) + 1) / (1 - f->exact.objective.gamma);
}

static double own_factor(const struct log_linear *own)
{
    const struct plg_transfer *t = &own->transfer;
    return (t->kind == PLG_ROW_FEATURE ? 2 : 1) * sqrt(t->C_nu) * (own->theta_rho + 1) /
           (1 - t->comparator.truth->exact.objective.gamma);
}

static double floor_of(const struct log_linear *own, double stat)
{
    const struct plg_transfer *t = &own->transfer;
    if (!t->misfits && stat == 0)
        return 0;
    return fmin(transfer_factor(own) *
                    (sqrt(t->bias) + (stat > 0 ? sqrt(t->kappa) * sqrt(stat) : 0)),
                own_factor(own) * (sqrt(t->approx) + sqrt(stat)));
}

/* `seen` labels what is taken from the iterates. */
static enum plg_status list_constants(struct plg_finding *finding, enum plg_provenance seen,
                                      struct plg_error *error)
{
    struct log_linear *own = finding->own;
    const struct plg_transfer *t = &own->transfer;
    const double of_start = start_mismatch(&t->comparator);
    const bool covered = isfinite(of_start);
    own->theta_rho =
        fmax(covered ? of_start : t->mismatch, 1 / (1 - finding->subject->setup->params.gamma));
    if (!isfinite(own->theta_rho))
        return PLG_FAIL(error, PLG_DIVERGED,
                        "an iterate never reaches a state that the best policy does, so ϑ is "
                        "infinite");
    struct plg_theory_table *table = &finding->constants;
    plg_table_add_constant(table, "gap_0", "Δ, the gap at the start", own->first_gap, PLG_EXACT);
    plg_table_add_constant(table, "kl_0", "KL(π* ‖ π) at the start", own->first_kl, PLG_EXACT);
    plg_table_add_constant(table, "theta_rho",
                           covered ? "ϑ, the mismatch ‖d*/ρ‖∞/(1−γ)"
                                   : "ϑ, the largest d*/d, since ρ has gaps",
                           own->theta_rho, covered ? PLG_EXACT : seen);
    plg_table_add_constant(table, "eps_bias", "transfer error: the misfit under d*", t->bias, seen);
    plg_table_add_constant(table, "eps_approx", "the misfit under the policy's own pairs",
                           t->approx, seen);
    plg_table_add_constant(table, "eps_stat", "what w adds to that misfit", t->stat, seen);
    plg_table_add_constant(table, "C_rho", "concentrability of the states", t->C_rho, seen);
    plg_table_add_constant(table, "C_nu", "concentrability of the pairs", t->C_nu, seen);
    plg_table_add_constant(table, "kappa",
                           t->grams ? "relative condition number, or a bound on it"
                                    : "bound on the relative condition number",
                           t->kappa, seen);
    const size_t said = strlen(finding->note);
    if (isinf(t->C_rho + t->C_nu + t->kappa))
        snprintf(finding->note + said, sizeof finding->note - said,
                 "%sWhat is unavailable is infinite, or too large to hold.", said ? " " : "");
    return PLG_OK;
}

static enum plg_status set_floor(struct plg_finding *finding, double stat, struct plg_error *error)
{
    finding->floor = floor_of(finding->own, stat);
    if (isfinite(finding->floor))
        return PLG_OK;
    return PLG_FAIL(error, PLG_DIVERGED,
                    "the regression has errors, and an iterate is so nearly deterministic that "
                    "they carry over without limit; look at an earlier one with `at=`");
}

static enum plg_status conclude(struct plg_finding *finding, struct plg_error *error)
{
    const struct log_linear *own = finding->own;
    PLG_TRY(list_constants(finding, PLG_EXACT, error));
    finding->ceiling = plg_comparator_worst_gap(&own->transfer.comparator);
    return set_floor(finding, own->transfer.stat, error);
}

static void right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    const struct log_linear *own = finding->own;
    const double eta = finding->subject->setup->params.eta, theta = own->theta_rho;
    if (own->geometric)
        terms[0] =
            exp(k * log1p(-1 / theta)) * (own->first_gap + own->first_kl / (eta * (theta - 1)));
    else
        terms[0] = (theta * own->first_gap + own->first_kl / eta) / k;
    terms[1] = finding->floor;
}

/* Half of ε goes to the start, which η splits evenly between Δ and KL₀, and half to the solver. A
 * run with these settings would visit other iterates, so what comes from those is an estimate. */
static enum plg_status prescribe(struct plg_finding *finding, double eps,
                                 const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    const struct log_linear *own = finding->own;
    const struct plg_transfer *t = &own->transfer;
    PLG_TRY(list_constants(finding, PLG_ESTIMATED, error));
    PLG_TRY(set_floor(finding, 0, error));
    const long double theta = own->theta_rho, gap = own->first_gap;
    const enum plg_provenance label =
        isfinite(start_mismatch(&t->comparator)) ? PLG_EXACT : PLG_ESTIMATED;
    const bool transferred = transfer_factor(own) * sqrt(t->bias) <= finding->floor && t->misfits;
    const long double by_transfer = transfer_factor(own) * sqrtl(t->kappa);
    const long double factor = !t->misfits   ? fminl(by_transfer, own_factor(own))
                               : transferred ? by_transfer
                                             : own_factor(own);
    struct plg_theory_table *table = &finding->settings;
    plg_table_add_setting(table, "eta",
                          own->geometric ? "KL₀/((ϑ−1)Δ) or more, then over γ each time"
                                         : "KL₀/(ϑΔ) or more",
                          own->first_kl / ((theta - own->geometric) * gap), label,
                          finding->subject->setup->params.eta);
    plg_table_add_setting(
        table, "updates", own->geometric ? "ϑ log(4Δ/ε)" : "4ϑΔ/ε",
        plg_whole_count(theta * (own->geometric ? logl(4 * gap / eps) : 4 * gap / eps)), label,
        finding->updates);
    plg_table_add_setting(table, "eps_stat", "its part of the floor is ε/2",
                          isfinite(factor) ? powl(eps / 2 / factor, 2) : NAN, PLG_ESTIMATED,
                          t->stat);
    return PLG_OK;
}

static bool suits(const struct plg_solver *solver)
{
    return plg_steps_from_batches(solver) && plg_has_subproblem(plg_setup_of(solver));
}

#define SHARED(geometric)                                                                     \
    .size = sizeof(struct log_linear), .data = &(const bool){geometric}, .suits = suits,      \
    .start = start, .check = check, .observe = observe, .conclude = conclude, .right = right, \
    .prescribe = prescribe

const struct plg_theorem plg_theorem_linear = {
    .name = "linear",
    .title = "The linear rate of NPG",
    .left = "J* − J",
    .terms = {{"start_term", "(1 − 1/ϑ)^K (Δ + KL₀/(η(ϑ−1)))", "where it started"},
              {"floor_term", "floor", "the regression's errors"}},
    SHARED(true),
};

const struct plg_theorem plg_theorem_sublinear = {
    .name = "sublinear",
    .title = "The sublinear rate of NPG",
    .left = "J* − mean J",
    .latest = "J* − J",
    .terms = {{"start_term", "(ϑΔ + KL₀/η)/K", "where it started"},
              {"floor_term", "floor", "the regression's errors"}},
    SHARED(false),
};
