/* Gymnasium's Pendulum. The state is (θ, ω), with θ = 0 upright. */
#include "env/control/control.h"

LANES_INLINE void put_state(const struct plg_lanes *lanes, size_t i, vf angle, vf spin)
{
    const struct vf_angle pole = vf_sincos(angle);
    /* Wrapped, or a long spin would use up a float's precision. */
    put_rows(lanes, lanes->state, i, (const vf[]){vf_wrap(angle), spin}, 2);
    put_rows(lanes, lanes->observation, i, (const vf[]){pole.cos, pole.sin, spin}, 3);
}

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES)
        put_state(lanes, i, uniform_at(lanes, 0, i, (float)-M_PI, (float)M_PI),
                  uniform_at(lanes, 1, i, -1, 1));
    return PLG_OK;
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        const vf angle = vf_wrap(state_at(lanes, 0, i)), spin = state_at(lanes, 1, i);
        const vf torque = vf_clamp(vf_load(lanes->action + i), -2, 2);
        const vf cost = angle * angle + 0.1F * spin * spin + 0.001F * torque * torque;
        const vf next_spin = vf_clamp(spin + 0.75F * vf_sincos(angle).sin + 0.15F * torque, -8, 8);
        put_state(lanes, i, angle + 0.05F * next_spin, next_spin);
        put_outcome(lanes, i, -cost, (vi){0});
    }
    return PLG_OK;
}

static const struct plg_env env = {
    .state_size = 2,
    .observation_size = 3,
    .action_size = 1,
    .observation_scale = (const float[]){1, 1, 1 / 4.0F},
    .reset_noise = 2,
    .reset = reset,
    .step = step,
    .draw = plg_draw_pendulum,
    .legend = {.observations = PLG_WORDS("cos", "sin", "spin"),
               .actions = PLG_WORDS("torque"),
               .action_limit = 2},
};

/* clang-format off */
static const char *const tuned[] = {
    "all", ("sigma=3 hidden_gain=4 gamma_t=off damping=0.004 schedule=inverse schedule_scale=100 "
            "budget=3000traj pace=50"),
    "pg", "eta=0.05 N=16 budget=10000traj",
    PLG_TUNED_EPOCH_PG("eta=0.02 N=24 B=8 beta1=0.7 beta2=0.99 budget=10000traj"),
    "storm-pg", "eta=0.02 N=24 B=8 beta1=0.7 beta2=0.99 budget=8000traj",
    "page-pg", "eta=0.02 N=32 B=8 page_p=0.33 beta1=0.5 beta2=0.9 budget=16000traj",
    "actor-critic", "eta=0.0001",
    "npg", "eta=0.02 N=12 schedule_scale=30",
    "srvr-npg", "eta=0.005 N=16 B=6 schedule_scale=30",
    "reuse-npg", ("window=40 window_steps=5000 rounds=3 eta=0.01 schedule_scale=15 "
                  "max_scale=0.008 gamma=0.94 gae_lambda=0.5 damping=0.0022 critic_ridge=8e-5 "
                  "critic_frequency=3.5 budget=150traj pace=10"),
    "trpo", "eta=0.01 N=16 schedule_scale=30",
    NULL};
/* clang-format on */

const struct plg_task_type PLG_ISA_NAME(plg_pendulum_v1) = {
    .name = "Pendulum-v1",
    .summary = "Swing a pendulum up and hold it there",
    .help = "The action is a torque, clipped to [-2, 2], too weak to lift the pendulum in one go. "
            "Each step costs the squared angle from upright, and a little for speed and torque. "
            "Episodes never end before H.",
    .defaults = "H=200 hidden=32 gamma=0.98 target=-200 budget=10000traj",
    .tuned = tuned,
    .constant = &env,
    .open = plg_control_open,
};
