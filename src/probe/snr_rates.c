/* The linear and the sublinear rate of sketched Newton-Raphson (Yuan, Lazaric and Gower). */
#include "probe/newton_rates.h"

/* Each mean projection factors a matrix with a row for each unknown. */
enum { MOST_UNKNOWNS = 1100, MOST_UNKNOWNS_AT_EVERY_ITERATE = 200 };

static bool is_sketched(const struct plg_solver *solver)
{
    const struct plg_algorithm *is = solver->algorithm;
    return is == &plg_newton_newton || is == &plg_newton_snr || is == &plg_newton_snrvm ||
           is == &plg_newton_kaczmarz || is == &plg_newton_tcs || is == &plg_newton_snm;
}

static const char *sketched_V(const struct plg_newton *s)
{
    return s->alpha                                 ? "‖w − w*‖² + ‖α − α*‖²"
           : s->base.algorithm == &plg_newton_snrvm ? "‖w − w*‖² in the Hessian's metric"
                                                    : "‖w − w*‖²";
}

static enum plg_status sketched_start(struct plg_finding *finding, const struct plg_work *work,
                                      struct plg_error *error)
{
    struct plg_newton_rate *own = finding->own;
    const struct plg_newton *s = plg_newton_of(finding->subject->solver);
    if (s->base.algorithm == &plg_newton_snm)
        return PLG_FAIL(error, PLG_DIVERGED,
                        "SNM is SNR on a copy of w for each sample, and polgrad keeps no copies");
    const bool linear = plg_rate_is_linear(s);
    if (s->base.algorithm == &plg_newton_snrvm && !linear)
        return PLG_FAIL(error, PLG_DIVERGED, "the metric of snrvm moves with w, except on ridge");
    if (s->alpha && s->d > PLG_LINEAR_AUTO_MAX_DIRECT)
        return PLG_FAIL(error, PLG_DIVERGED, "above %d features tcs projects only roughly",
                        PLG_LINEAR_AUTO_MAX_DIRECT);
    const size_t most = linear && finding->theorem == &plg_theorem_snr
                            ? MOST_UNKNOWNS
                            : MOST_UNKNOWNS_AT_EVERY_ITERATE;
    if (plg_sketched_unknowns(s) > most)
        return PLG_FAIL(error, PLG_DIVERGED,
                        "the system has %zu unknowns%s, and its constants are found for up to %zu",
                        plg_sketched_unknowns(s), s->alpha ? " (n + d)" : "", most);
    PLG_TRY(plg_rate_start(finding, work, error));
    return plg_sketched_mean(s, own->w_star, PLG_AT_SOLUTION, &own->at_solution, work, error);
}

/* Finds f_t at the iterate, and requires it to be star-convex there. */
static enum plg_status measure_convexity(struct plg_finding *finding, const struct plg_newton *s,
                                         double V, double *f, const struct plg_work *work,
                                         struct plg_error *error)
{
    struct plg_newton_rate *own = finding->own;
    *f = 0;
    if (V <= PLG_RATE_RESOLVED * own->scale)
        return PLG_OK;
    struct plg_mean_projection mean;
    PLG_TRY(plg_sketched_mean(s, own->w_star, PLG_AT_ITERATE, &mean, work, error));
    *f = mean.f;
    own->least = fmin(own->least, mean.mu);
    if (mean.mu > 0 || own->failed)
        return PLG_OK;
    plg_error_set(error, PLG_DIVERGED, "%s after update %u of seed %zu",
                  isnan(mean.mu) ? "the Jacobian is too near singular"
                                 : "f_t is not star-convex about w*",
                  s->base.update, s->base.common.seed);
    return plg_rate_fail(finding, error);
}

static enum plg_status snr_check(struct plg_finding *finding, struct plg_error *error)
{
    const struct plg_newton_rate *own = finding->own;
    const struct plg_newton_params *params = &own->last->params;
    if (own->linear ? params->eta >= 2 : params->eta > 1)
        return PLG_FAIL(error, PLG_DIVERGED, "it needs eta %s",
                        own->linear ? "below 2" : "of at most 1, except on ridge");
    if (own->last->alpha && !params->update_size.unit[0])
        return PLG_FAIL(error, PLG_DIVERGED,
                        "it counts steps, and a pass of tcs has a random number of them; start "
                        "with update_size=10steps");
    if (own->linear && isnan(own->at_solution.rho))
        return PLG_FAIL(error, PLG_DIVERGED, "the Jacobian is too near singular to find ρ");
    return PLG_OK;
}

static enum plg_status snr_observe(struct plg_finding *finding, const struct plg_solver *solver,
                                   struct plg_observation *observation, const struct plg_work *work,
                                   struct plg_error *error)
{
    struct plg_newton_rate *own = finding->own;
    const struct plg_newton *s = plg_newton_of(solver);
    observation->left = plg_sketched_distance(s, own->w_star);
    PLG_TRY(plg_rate_take_in(own, s, observation->left, error));
    double f;
    return own->linear ? PLG_OK : measure_convexity(finding, s, observation->left, &f, work, error);
}

/* Lists ρ, and off ridge μ as well, and gives the one that the rate uses. Near w*, μ_t falls as low
 * as ρ in some direction, and the steps inside an update are not seen, so μ is at most ρ. */
static double add_convexity(struct plg_finding *finding, enum plg_provenance *provenance)
{
    const struct plg_newton_rate *own = finding->own;
    const double rho = own->at_solution.rho, mu = fmin(fmin(own->least, rho), 1);
    *provenance = own->at_solution.exact ? PLG_EXACT : PLG_ESTIMATED;
    plg_table_add_constant(&finding->constants, "rho",
                           "least eigenvalue of the mean projector, at w*", rho, *provenance);
    if (own->linear)
        return rho;
    *provenance = PLG_ESTIMATED;
    plg_table_add_constant(&finding->constants, "mu", "ρ, or f_t's least star-convexity if less",
                           mu, *provenance);
    return mu;
}

static enum plg_status snr_conclude(struct plg_finding *finding, struct plg_error *error)
{
    (void)error;
    struct plg_newton_rate *own = finding->own;
    const double eta = own->last->params.eta;
    enum plg_provenance provenance;
    own->rate = eta * (own->linear ? 2 - eta : 1) * add_convexity(finding, &provenance);
    plg_table_add_constant(&finding->constants, "q", own->linear ? "η(2 − η)ρ" : "ημ", own->rate,
                           provenance);
    plg_rate_add_run(finding);
    plg_rate_note(finding, sketched_V(own->last));
    return PLG_OK;
}

static enum plg_status snr_prescribe(struct plg_finding *finding, double eps,
                                     const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    (void)error;
    const struct plg_newton_rate *own = finding->own;
    enum plg_provenance provenance;
    const double rate = add_convexity(finding, &provenance);
    plg_rate_add_run(finding);
    plg_rate_add_settings(finding, 1, "makes the rate largest", plg_rate_steps(own, eps, rate),
                          own->linear ? "log(ε/V₀)/log(1 − ρ)" : "log(ε/V₀)/log(1 − μ)",
                          provenance);
    plg_rate_note(finding, sketched_V(own->last));
    return PLG_OK;
}

const struct plg_theorem plg_theorem_snr = {
    .name = "snr",
    .title = "SNR's linear rate",
    PLG_LINEAR_RATE,
    .suits = is_sketched,
    .start = sketched_start,
    .check = snr_check,
    .observe = snr_observe,
    .conclude = snr_conclude,
    .prescribe = snr_prescribe,
};

static enum plg_status mean_check(struct plg_finding *finding, struct plg_error *error)
{
    if (((const struct plg_newton_rate *)finding->own)->last->params.eta >= 1)
        return PLG_FAIL(error, PLG_DIVERGED, "it needs eta below 1");
    return PLG_OK;
}

static enum plg_status mean_observe(struct plg_finding *finding, const struct plg_solver *solver,
                                    struct plg_observation *observation,
                                    const struct plg_work *work, struct plg_error *error)
{
    struct plg_newton_rate *own = finding->own;
    const struct plg_newton *s = plg_newton_of(solver);
    const double V = plg_sketched_distance(s, own->w_star);
    PLG_TRY(plg_rate_take_in(own, s, V, error));
    const bool one_step = s->params.update_size.unit[0] && s->params.update_size.count == 1;
    if (s->steps != solver->update || (s->alpha && !one_step))
        return PLG_FAIL(error, PLG_DIVERGED,
                        "it takes a mean over every step, so start with update_size=1steps");
    PLG_TRY(measure_convexity(finding, s, V, &observation->latest, work, error));
    observation->left = plg_mean_before(&own->sum, solver->update, observation->latest);
    return PLG_OK;
}

static enum plg_status mean_conclude(struct plg_finding *finding, struct plg_error *error)
{
    (void)error;
    const struct plg_newton_rate *own = finding->own;
    plg_table_add_constant(&finding->constants, "mu",
                           "least strong star-convexity of f_t; 0 would do", own->least,
                           PLG_ESTIMATED);
    plg_rate_add_run(finding);
    plg_rate_note(finding, sketched_V(own->last));
    return PLG_OK;
}

static void mean_right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    const struct plg_newton_rate *own = finding->own;
    const double eta = own->last->params.eta;
    terms[0] = k == 0 ? NAN : own->first / (2 * eta * (1 - eta) * k);
}

static enum plg_status mean_prescribe(struct plg_finding *finding, double eps,
                                      const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    const struct plg_newton_rate *own = finding->own;
    plg_rate_add_settings(finding, 0.5, "makes η(1 − η) largest", 2.0L * own->first / eps, "2V₀/ε",
                          own->linear ? PLG_EXACT : PLG_ESTIMATED);
    return mean_conclude(finding, error);
}

const struct plg_theorem plg_theorem_snr_mean = {
    .name = "snr-mean",
    .title = "SNR's sublinear rate",
    .left = "mean f_t",
    .latest = "f_t",
    .terms = {{"start_term", "V₀/(2η(1 − η)k)", "where it started"}},
    .size = sizeof(struct plg_newton_rate),
    .suits = is_sketched,
    .in_expectation = plg_rate_is_random,
    .start = sketched_start,
    .check = mean_check,
    .observe = mean_observe,
    .conclude = mean_conclude,
    .right = mean_right,
    .prescribe = mean_prescribe,
};
