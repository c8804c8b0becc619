/* The cart-pole of Liu et al.: rllab's Box2D task, as equations of motion. The state is
 * (x, v, θ, ω), and θ > 0 leans towards -x. */
#include "env/control/control.h"

static const float DT = 0.05F;
static const float CENTRE_INERTIA = 0.101F / 12, HINGE_INERTIA = 0.101F / 12 + 0.025F;
static const float JOINT_STIFFNESS = 11 + 0.25F / (0.101F / 12);

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        const vf state[] = {
            uniform_at(lanes, 0, i, -0.12F, 0.12F), uniform_at(lanes, 1, i, -0.2F, 0.2F),
            uniform_at(lanes, 2, i, -0.01F, 0.01F), uniform_at(lanes, 3, i, -0.2F, 0.2F)};
        put_observed_state(lanes, i, state, 4);
    }
    return PLG_OK;
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vf x = state_at(lanes, 0, i), v = state_at(lanes, 1, i);
        vf angle = state_at(lanes, 2, i), spin = state_at(lanes, 3, i);
        const struct vf_angle pole = vf_sincos(angle);
        if (lanes->time == 0) {
            /* rllab's reset leaves the pole at x = 0, and Box2D then pulls the hinge together. */
            const vf impulse = (v - 0.5F * spin) / JOINT_STIFFNESS;
            v -= impulse;
            spin += 0.5F * impulse / CENTRE_INERTIA;
            angle += 0.5F * x / (CENTRE_INERTIA * JOINT_STIFFNESS);
            x -= x / JOINT_STIFFNESS;
        }
        const vf force = 10 * vf_clamp(vf_load(lanes->action + i), -1, 1);
        const vf push = force - 0.05F * spin * spin * pole.sin;
        const vf coupling = 0.05F * pole.cos, weight = 0.5F * pole.sin;
        const vf rate = DT / (1.1F * HINGE_INERTIA - coupling * coupling);
        v += rate * (HINGE_INERTIA * push + coupling * weight);
        spin += rate * (coupling * push + 1.1F * weight);
        x += DT * v;
        angle += DT * spin;

        const vi fell = (vf_abs(x) > 2.4F) | (vf_abs(angle) > 0.2F);
        const vf reward = 9 + vf_sincos(angle).cos - 1e-5F * force * force;
        put_observed_state(lanes, i, (const vf[]){x, v, angle, spin}, 4);
        put_outcome(lanes, i, vf_select(fell, vf_all(0), reward), fell);
    }
    return PLG_OK;
}

static const struct plg_env env = {
    .state_size = 4,
    .observation_size = 4,
    .action_size = 1,
    .observation_scale = (const float[]){1 / 2.4F, 1 / 2.0F, 1 / 0.2F, 1 / 1.0F},
    .reset_noise = 4,
    .reset = reset,
    .step = step,
    .draw = plg_draw_cartpole,
    .legend = {.observations = PLG_WORDS("x", "speed", "angle", "spin"),
               .actions = PLG_WORDS("push"),
               .action_limit = 1},
};

/* clang-format off */
static const char *const tuned[] = {
    "all", "damping=0.03 budget=500traj pace=12",
    "pg", "eta=0.015 N=10",
    PLG_TUNED_EPOCH_PG("eta=0.01 N=16 B=4 beta1=0.7 budget=700traj"),
    "storm-pg", "eta=0.012 N=16 B=8 beta1=0.7",
    "page-pg", "eta=0.01 N=16 B=4 page_p=0.33 beta1=0.7 budget=1000traj",
    "reinforce", "eta=2e-6 budget=4000traj pace=200",
    /* Plain steps grow as σ narrows, so a larger η wrecks the policy within the budget. */
    "actor-critic", "eta=2e-5 pace=60",
    "npg", "eta=0.02 N=10",
    "srvr-npg", "eta=0.004 N=16 B=4 m=4",
    "reuse-npg", ("window=20 window_steps=3000 rounds=3 critic_features=48 eta=0.015 "
                  "max_scale=0.0008 gae_lambda=0.8 damping=1.5 critic_lambda=0.92 "
                  "critic_ridge=0.00035 critic_frequency=1.2 budget=150traj pace=10"),
    "trpo", "eta=0.01 N=12",
    "pg:reported", "eta=0.05",
    "srvr-pg:reported", "eta=0.02",
    "npg:reported", "eta=0.1 N=200",
    "trpo:reported", "eta=0.1 N=200",
    "srvr-npg:reported", "eta=0.005",
    "pg:analysed", "eta=1e-4",
    "srvr-pg:analysed", "eta=3e-5",
    "npg:analysed", "eta=1e-4",
    "srvr-npg:analysed", "eta=3e-4",
    "pg:plain", "eta=2e-4",
    "srvr-pg:plain", "eta=1e-4",
    "npg:plain", "eta=1e-4",
    "srvr-npg:plain", "eta=1e-4",
    NULL};
/* clang-format on */

const struct plg_task_type PLG_ISA_NAME(plg_cartpole) = {
    .name = "cartpole",
    .summary = "Balance a pole with a continuous force (the paper's task)",
    .help = "The cart-pole of Liu et al., which is rllab's. The action, clipped to [-1, 1], pushes "
            "the cart. Each step pays about 10 until the pole leans past 0.2 rad or the cart "
            "passes 2.4, so the best return over H = 100 steps is just under 1000.",
    .defaults = "H=100 hidden=32 target=900 budget=5000traj",
    .tuned = tuned,
    .constant = &env,
    .open = plg_control_open,
};
