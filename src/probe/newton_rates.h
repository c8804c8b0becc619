/* What the theorems of Part I of Yuan's thesis share. Each is about a squared distance V from the
 * solution. polgrad-newton(7) states and proves them.
 *
 * On ridge the equations are linear, and the rate is known before the run. Elsewhere a theorem
 * assumes something of every iterate, and that is measured at those which the seeds visit. */
#ifndef PLG_PROBE_NEWTON_RATES_H
#define PLG_PROBE_NEWTON_RATES_H

#include "newton/expected.h"
#include "probe/theorem.h"

/* Below this share of V's scale, rounding blurs its changes, and no assumption is measured. */
#define PLG_RATE_RESOLVED 1e-14

struct plg_newton_rate {
    const struct plg_newton *last;
    const double *w_star;
    bool linear;
    struct plg_mean_projection at_solution;
    double first, scale; /* V₀, and the larger of that and ‖w*‖² */
    double *steps;       /* [update] */
    double least;        /* of what the theorem assumes to be positive, over the iterates */
    bool failed;         /* it was not positive at one of them */
    double sum;          /* of f_t along this seed */
    double rate;         /* q */
};

static inline const struct plg_newton *plg_newton_of(const struct plg_solver *solver)
{
    return (const struct plg_newton *)solver;
}

static inline bool plg_rate_is_linear(const struct plg_newton *s)
{
    return !s->params.equations && s->problem->loss.kind == PLG_LOSS_SQUARE;
}

bool plg_rate_is_random(const struct plg_solver *solver);

/* Requires the bare method, and finds w*. */
enum plg_status plg_rate_start(struct plg_finding *finding, const struct plg_work *work,
                               struct plg_error *error);
/* Notes an iterate whose distance is V. */
enum plg_status plg_rate_take_in(struct plg_newton_rate *own, const struct plg_newton *s, double V,
                                 struct plg_error *error);
void plg_rate_right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS]);
/* How many steps take V₀ down to `eps` at this rate. */
long double plg_rate_steps(const struct plg_newton_rate *own, double eps, double rate);

/* Lists V₀ and the steps so far. */
void plg_rate_add_run(struct plg_finding *finding);
void plg_rate_add_settings(struct plg_finding *finding, double eta, const char *why,
                           long double steps, const char *formula, enum plg_provenance provenance);

/* The theorem's assumption fails at this iterate, and `error` says how. That ends `bound`, while
 * `theory` goes on to give the constants, with no count of steps. */
enum plg_status plg_rate_fail(struct plg_finding *finding, const struct plg_error *error);
/* Says what V is, and how far the assumption is known to hold. */
void plg_rate_note(struct plg_finding *finding, const char *meaning_of_V);

/* The fields of a theorem that says E V ≤ (1 − q)^k V₀. */
#define PLG_LINEAR_RATE                                                                 \
    .left = "V",                                                                        \
    .terms = {{"rate_term", "(1 − q)^k V₀", "a step takes the share q off V, or more"}, \
              {"rounding_term", "rounding", "below this, doubles cannot follow it"}},   \
    .size = sizeof(struct plg_newton_rate), .in_expectation = plg_rate_is_random,       \
    .right = plg_rate_right

#endif
