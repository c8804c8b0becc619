#include "policy/policy.h"

#include "net/net.h"
#include "policy/finite.h"
#include "policy/gain.h"
#include "policy/network.h"

enum plg_status plg_policy_make(enum plg_policy_kind kind, const struct plg_env *env,
                                const struct plg_policy_spec *spec, struct plg_arena *arena,
                                struct plg_policy *policy, struct plg_error *error)
{
    struct plg_policy_spec shape = *spec;
    if (kind != PLG_POLICY_MLP)
        shape.hidden_count = 0;
    if (shape.hidden_count >= PLG_NET_MAX_LAYERS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "hidden may list at most %d layers",
                        PLG_NET_MAX_LAYERS - 1);
    if (env->states)
        return plg_finite_policy(kind, env, &shape, arena, policy, error);
    if (kind != PLG_POLICY_MLP && kind != PLG_POLICY_LINEAR)
        return PLG_FAIL(error, PLG_INVALID,
                        "policy=%s needs a finite task, such as garnet; here use mlp or linear",
                        PLG_WORDS(PLG_POLICY_NAMES)[kind]);
    if (env->lqr && kind == PLG_POLICY_LINEAR)
        return plg_gain_policy(env, &shape, arena, policy, error);
    return PLG_ISA_PICK(plg_network_policy)(env, &shape, arena, policy, error);
}
