/* The linear rate of SAN and SANA, which newton/expected_average.c derives. */
#include "probe/newton_rates.h"

static const double MOST_NUMBERS = 1e8;

static bool is_average(const struct plg_solver *solver)
{
    return solver->algorithm == &plg_newton_san || solver->algorithm == &plg_newton_sana;
}

static const char *average_V(const struct plg_newton *s)
{
    return s->base.algorithm == &plg_newton_san ? "a‖w − w*‖² + bΣ‖α_i − α*_i‖² + ‖w − w* + Σα_i‖²"
                                                : "a‖w − w*‖² + bΣ‖α_i − α*_i‖²";
}

static enum plg_status average_start(struct plg_finding *finding, const struct plg_work *work,
                                     struct plg_error *error)
{
    const struct plg_newton *s = plg_newton_of(finding->subject->solver);
    if (s->lambda == 0)
        return PLG_FAIL(error, PLG_DIVERGED, "each f_i must be strongly convex, so lambda above 0");
    if ((double)s->n * (double)s->d > MOST_NUMBERS)
        return PLG_FAIL(error, PLG_DIVERGED, "V sums n × d = %.3g numbers, and the limit is %.3g",
                        (double)s->n * (double)s->d, MOST_NUMBERS);
    return plg_rate_start(finding, work, error);
}

static enum plg_status average_check(struct plg_finding *finding, struct plg_error *error)
{
    const struct plg_newton_rate *own = finding->own;
    if (own->last->params.eta != 1)
        return PLG_FAIL(error, PLG_DIVERGED, "it needs eta=1");
    return PLG_OK;
}

static enum plg_status average_observe(struct plg_finding *finding, const struct plg_solver *solver,
                                       struct plg_observation *observation,
                                       const struct plg_work *work, struct plg_error *error)
{
    struct plg_newton_rate *own = finding->own;
    const struct plg_newton *s = plg_newton_of(solver);
    double V, next;
    PLG_TRY(plg_average_distance(s, own->w_star, &V, &next, work, error));
    PLG_TRY(plg_rate_take_in(own, s, V, error));
    observation->left = V;
    if (own->linear || own->failed || V <= PLG_RATE_RESOLVED * own->scale)
        return PLG_OK;
    own->least = fmin(own->least, 1 - next / V);
    if (next < V)
        return PLG_OK;
    plg_error_set(error, PLG_DIVERGED,
                  "the loss is far from quadratic, and after update %u of seed %zu a step would "
                  "raise V on average",
                  solver->update, solver->common.seed);
    return plg_rate_fail(finding, error);
}

static enum plg_status average_conclude(struct plg_finding *finding, struct plg_error *error)
{
    (void)error;
    struct plg_newton_rate *own = finding->own;
    const struct plg_average_rate V = plg_average_rate(own->last, own->w_star);
    struct plg_theory_table *table = &finding->constants;
    own->rate = own->failed ? NAN : fmin(V.rate, own->least);
    plg_table_add_constant(table, "mu", "least curvature of an f_i", V.mu, PLG_EXACT);
    plg_table_add_constant(table, "L", "largest curvature of an f_i, at w*", V.L, PLG_EXACT);
    plg_table_add_constant(table, "a", "weight of w in V", V.a, PLG_EXACT);
    plg_table_add_constant(table, "b", "weight of α in V", V.b, PLG_EXACT);
    plg_table_add_constant(table, "rho", "rate that μ and L give on quadratics", V.rate, PLG_EXACT);
    plg_table_add_constant(table, "q",
                           own->linear ? "ρ" : "ρ, or the least expected fall of V if less",
                           own->rate, own->linear ? PLG_EXACT : PLG_ESTIMATED);
    plg_rate_add_run(finding);
    plg_rate_note(finding, average_V(own->last));
    return PLG_OK;
}

static enum plg_status average_prescribe(struct plg_finding *finding, double eps,
                                         const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    const struct plg_newton_rate *own = finding->own;
    PLG_TRY(average_conclude(finding, error));
    plg_rate_add_settings(finding, 1, "the whole projection", plg_rate_steps(own, eps, own->rate),
                          "log(ε/V₀)/log(1 − q)", own->linear ? PLG_EXACT : PLG_ESTIMATED);
    return PLG_OK;
}

const struct plg_theorem plg_theorem_san = {
    .name = "san",
    .title = "polgrad's linear rate for SAN",
    PLG_LINEAR_RATE,
    .suits = is_average,
    .start = average_start,
    .check = average_check,
    .observe = average_observe,
    .conclude = average_conclude,
    .prescribe = average_prescribe,
};
