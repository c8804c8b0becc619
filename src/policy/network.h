/* A Gaussian or softmax policy over a network of the observations. θ is the network's parameters,
 * and then log σ for each action if that is learned. */
#ifndef PLG_POLICY_NETWORK_H
#define PLG_POLICY_NETWORK_H

#include "policy/policy.h"

#define PLG_SIGMA_FLOOR 1e-4

typedef enum plg_status plg_network_maker(const struct plg_env *env,
                                          const struct plg_policy_spec *spec,
                                          struct plg_arena *arena, struct plg_policy *policy,
                                          struct plg_error *error);
PLG_ISA_DECLARE(plg_network_maker, plg_network_policy);

#endif
