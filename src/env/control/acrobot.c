/* Gymnasium's Acrobot. The state is (θ₁, θ₂, ω₁, ω₂); θ₁ = 0 hangs down, and θ₂ is relative. */
#include "env/control/control.h"

static const float DT = 0.2F;

LANES_INLINE void derivative(const vf *s, vf torque, vf *rate)
{
    const struct vf_angle upper = vf_sincos(s[0]), elbow = vf_sincos(s[1]);
    const vf inverse_d1 = 1 / (3.5F + elbow.cos), d2 = 1.25F + 0.5F * elbow.cos;
    const vf phi2 = 4.9F * (upper.sin * elbow.cos + upper.cos * elbow.sin);
    const vf phi1 = -(0.5F * s[3] + s[2]) * s[3] * elbow.sin + 14.7F * upper.sin + phi2;
    rate[0] = s[2];
    rate[1] = s[3];
    rate[3] = (torque + phi1 * d2 * inverse_d1 - 0.5F * s[2] * s[2] * elbow.sin - phi2) /
              (1.25F - d2 * d2 * inverse_d1);
    rate[2] = -(d2 * rate[3] + phi1) * inverse_d1;
}

LANES_INLINE void runge_kutta(vf *s, vf torque)
{
    static const float lead[] = {0, 0.5F, 0.5F, 1},
                       share[] = {1.0F / 6, 1.0F / 3, 1.0F / 3, 1.0F / 6};
    vf rate[4] = {0}, change[4] = {0};
    for (size_t stage = 0; stage < 4; stage++) {
        vf ahead[4];
        for (size_t k = 0; k < 4; k++)
            ahead[k] = s[k] + DT * lead[stage] * rate[k];
        derivative(ahead, torque, rate);
        for (size_t k = 0; k < 4; k++)
            change[k] += DT * share[stage] * rate[k];
    }
    for (size_t k = 0; k < 4; k++)
        s[k] += change[k];
}

/* Returns the height of the tip above the pivot. */
LANES_INLINE vf put_state(const struct plg_lanes *lanes, size_t i, const vf *s)
{
    const struct vf_angle upper = vf_sincos(s[0]), elbow = vf_sincos(s[1]);
    put_rows(lanes, lanes->state, i, s, 4);
    put_rows(lanes, lanes->observation, i,
             (const vf[]){upper.cos, upper.sin, elbow.cos, elbow.sin, s[2], s[3]}, 6);
    return -upper.cos - (upper.cos * elbow.cos - upper.sin * elbow.sin);
}

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vf s[4];
        for (size_t k = 0; k < 4; k++)
            s[k] = uniform_at(lanes, k, i, -0.1F, 0.1F);
        put_state(lanes, i, s);
    }
    return PLG_OK;
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    (void)env, (void)error;
    const float pi = (float)M_PI;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vf s[4];
        for (size_t k = 0; k < 4; k++)
            s[k] = state_at(lanes, k, i);
        runge_kutta(s, vf_load(lanes->action + i) - 1);
        const vf bounded[] = {vf_wrap(s[0]), vf_wrap(s[1]), vf_clamp(s[2], -4 * pi, 4 * pi),
                              vf_clamp(s[3], -9 * pi, 9 * pi)};
        const vi arrived = put_state(lanes, i, bounded) > 1;
        put_outcome(lanes, i, vf_select(arrived, vf_all(0), vf_all(-1)), arrived);
    }
    return PLG_OK;
}

static const struct plg_env env = {
    .state_size = 4,
    .observation_size = 6,
    .actions = 3,
    .action_size = 1,
    .observation_scale = (const float[]){1, 1, 1, 1, 1 / 2.0F, 1 / 4.0F},
    .reset_noise = 4,
    .reset = reset,
    .step = step,
    .draw = plg_draw_acrobot,
    .legend = {.observations = PLG_WORDS("cos1", "sin1", "cos2", "sin2", "spin1", "spin2"),
               .actions = PLG_WORDS("-1", "0", "+1")},
};

/* clang-format off */
static const char *const tuned[] = {
    "all", "gamma=0.999 damping=0.03 beta1=0.5 budget=2500traj pace=40",
    "pg", "eta=0.015 N=10",
    PLG_TUNED_EPOCH_PG("eta=0.008 N=32 B=6 budget=4000traj"),
    "storm-pg", "eta=0.007 N=24 B=8 budget=3000traj",
    "page-pg", "eta=0.004 N=32 B=8 page_p=0.33 beta2=0.9 budget=5000traj",
    "actor-critic", "eta=0.001 budget=300traj",
    "npg", "eta=0.012 N=16",
    "srvr-npg", "eta=0.002 N=24 B=4",
    "reuse-npg", ("window=20 window_steps=3000 rounds=3 critic_features=48 eta=0.026 "
                  "schedule_scale=5 max_scale=0.004 gamma=0.997 damping=0.34 critic_lambda=0.99 "
                  "critic_ridge=0.0002 critic_frequency=1.7 budget=150traj pace=10"),
    "trpo", "eta=0.01 N=16",
    NULL};
/* clang-format on */

const struct plg_task_type PLG_ISA_NAME(plg_acrobot_v1) = {
    .name = "Acrobot-v1",
    .summary = "Swing a two-link arm above a line, driving only the elbow",
    .help = "The actions are torques of -1, 0 and 1 at the elbow. Each step costs 1 until the tip "
            "is one link's length above the pivot.",
    .defaults = "H=500 hidden=32 gamma=0.997 target=-100 budget=3000traj",
    .tuned = tuned,
    .constant = &env,
    .open = plg_control_open,
};
