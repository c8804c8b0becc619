/* What one step of a bare method does in expectation, to its squared distance V from the solution.
 * The rates of probe/newton_rates.h are made of these. */
#ifndef PLG_NEWTON_EXPECTED_H
#define PLG_NEWTON_EXPECTED_H

#include "newton/method.h"

/* Sketched Newton-Raphson on F(x) = 0 moves x by −ηu, where u depends on the sketch. V is
 * ‖x − x*‖², in the metric of the projection. */
struct plg_mean_projection {
    double f; /* E‖u‖²/2: the function on which the method is SGD */
    double mu; /* (2 Eu·(x − x*) − E‖u‖²)/V: how strongly star-convex that function is at x */
    double rho; /* the least eigenvalue of the mean projector */
    bool exact; /* every sketch was taken, and not a sample of them */
};

/* The unknowns of its system: w, and for TCS also α. */
size_t plg_sketched_unknowns(const struct plg_newton *s);
double plg_sketched_distance(const struct plg_newton *s, const double *w_star);
/* Gives f and μ at the iterate, or ρ at the solution. Each is NaN where the Jacobian there is too
 * near singular for it to be trusted. */
enum plg_mean_place { PLG_AT_ITERATE, PLG_AT_SOLUTION };
enum plg_status plg_sketched_mean(const struct plg_newton *s, const double *w_star,
                                  enum plg_mean_place place, struct plg_mean_projection *mean,
                                  const struct plg_work *work, struct plg_error *error);

/* For SAN and SANA, V = a‖w − w*‖² + b Σ‖α_i − α*_i‖² + c‖w − w* + Σα_i‖². */
struct plg_average_rate {
    double mu, L; /* the least and the largest curvature of any f_i at w* */
    double a, b, c;
    double rate; /* if the f_i are quadratic and η = 1, a step takes this share off E V, or more */
};

struct plg_average_rate plg_average_rate(const struct plg_newton *s, const double *w_star);
/* V at the iterate, and its expectation after one draw of an equation, with η = 1. */
enum plg_status plg_average_distance(const struct plg_newton *s, const double *w_star, double *now,
                                     double *next, const struct plg_work *work,
                                     struct plg_error *error);

#endif
