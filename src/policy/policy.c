#include "policy/policy.h"

#include "net/net.h"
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
    return PLG_ISA_PICK(plg_network_policy)(env, &shape, arena, policy, error);
}
