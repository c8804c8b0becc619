/* Gymnasium's CartPole. The state is (x, v, θ, ω), and θ > 0 leans towards +x. */
#include "env/control/control.h"

static const float DT = 0.02F;

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vf state[4];
        for (size_t k = 0; k < 4; k++)
            state[k] = uniform_at(lanes, k, i, -0.05F, 0.05F);
        put_observed_state(lanes, i, state, 4);
    }
    return PLG_OK;
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        const vf x = state_at(lanes, 0, i), v = state_at(lanes, 1, i);
        const vf angle = state_at(lanes, 2, i), spin = state_at(lanes, 3, i);
        const struct vf_angle pole = vf_sincos(angle);
        const vf force = 20 * vf_load(lanes->action + i) - 10;
        const vf push = (force + 0.05F * spin * spin * pole.sin) * (1 / 1.1F);
        const vf turn =
            (9.8F * pole.sin - push * pole.cos) / (2.0F / 3 - 0.05F / 1.1F * pole.cos * pole.cos);
        const vf state[] = {x + DT * v, v + DT * (push - 0.05F / 1.1F * turn * pole.cos),
                            angle + DT * spin, spin + DT * turn};
        put_observed_state(lanes, i, state, 4);
        put_outcome(lanes, i, vf_all(1),
                    (vf_abs(state[0]) > 2.4F) | (vf_abs(state[2]) > (float)(M_PI / 15)));
    }
    return PLG_OK;
}

static const struct plg_env env = {
    .state_size = 4,
    .observation_size = 4,
    .actions = 2,
    .action_size = 1,
    .observation_scale = (const float[]){1 / 2.4F, 1 / 2.0F, 1 / 0.2F, 1 / 1.0F},
    .reset_noise = 4,
    .reset = reset,
    .step = step,
    .draw = plg_draw_cartpole_gym,
    .legend = {.observations = PLG_WORDS("x", "speed", "angle", "spin"),
               .actions = PLG_WORDS("left", "right")},
};

#define HELP                                                                                       \
    "Action 0 pushes the cart left and 1 pushes it right. Each step pays 1, until the pole leans " \
    "past 12 degrees or the cart passes 2.4."

/* clang-format off */
static const char *const tuned[] = {
    "all", "damping=0.03 budget=600traj pace=15",
    "pg", "eta=0.015 N=10",
    PLG_TUNED_EPOCH_PG("eta=0.012 N=16 B=4 beta1=0.5 budget=800traj"),
    "storm-pg", "eta=0.012 N=16 B=8 beta1=0.5",
    "page-pg", "eta=0.012 N=16 B=4 page_p=0.33 beta1=0.5 budget=1000traj",
    "reinforce", "eta=3e-5 budget=2000traj pace=200",
    "actor-critic", "eta=0.002 budget=400traj pace=40",
    "npg", "eta=0.007 N=10",
    "srvr-npg", "eta=0.003 N=16 B=4 schedule=inverse schedule_scale=40",
    "reuse-npg", ("window=20 window_steps=3000 rounds=3 critic_features=48 eta=0.019 "
                  "schedule_scale=20 max_scale=0.012 gae_lambda=0.91 damping=0.75 "
                  "critic_lambda=0.95 critic_ridge=0.0003 critic_frequency=1 budget=150traj "
                  "pace=10"),
    "trpo", "eta=0.005 N=16",
    NULL};
/* clang-format on */

const struct plg_task_type PLG_ISA_NAME(plg_cartpole_v0) = {
    .name = "CartPole-v0",
    .summary = "Balance a pole for 200 steps, pushing left or right",
    .help = HELP,
    .defaults = "H=200 hidden=32 target=195 budget=2000traj",
    .tuned = tuned,
    .constant = &env,
    .open = plg_control_open,
};

const struct plg_task_type PLG_ISA_NAME(plg_cartpole_v1) = {
    .name = "CartPole-v1",
    .summary = "Balance a pole for 500 steps, pushing left or right",
    .help = HELP,
    .defaults = "H=500 hidden=32 target=475 budget=2000traj",
    .tuned = tuned,
    .constant = &env,
    .open = plg_control_open,
};
