/* The linear Gaussian policy of an LQR: u = Kx + σε. θ is K, row by row, and then log σ if that is
 * learned. Unlike a network with no hidden layer, it has no bias. */
#ifndef PLG_POLICY_GAIN_H
#define PLG_POLICY_GAIN_H

#include "policy/policy.h"

/* The data of a struct plg_policy. */
struct plg_gain {
    size_t entries; /* of K */
    double sigma;
    bool learn_sigma;
};

enum plg_status plg_gain_policy(const struct plg_env *env, const struct plg_policy_spec *spec,
                                struct plg_arena *arena, struct plg_policy *policy,
                                struct plg_error *error);
/* NULL if the policy is of another sort. */
const struct plg_gain *plg_gain_of(const struct plg_policy *policy);
double plg_gain_sigma(const struct plg_gain *gain, const double *theta);
/* Of one action, with its m components. */
double plg_gaussian_entropy(size_t m, double sigma);

#endif
