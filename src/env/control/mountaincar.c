/* The mountain car, in three versions. The state is (x, v). */
#include "env/control/control.h"

struct version {
    bool discrete;
    bool as_in_paper; /* pays for the clipped action, and may reach the goal moving left */
};

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    (void)env, (void)error;
    for (size_t i = 0; i < lanes->count; i += LANES)
        put_observed_state(lanes, i, (const vf[]){uniform_at(lanes, 0, i, -0.6F, -0.4F), vf_all(0)},
                           2);
    return PLG_OK;
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    (void)error;
    const struct version *version = env->data;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vf x = state_at(lanes, 0, i), v = state_at(lanes, 1, i);
        const vf action = vf_load(lanes->action + i), clipped = vf_clamp(action, -1, 1);
        const vf push = version->discrete ? 0.001F * (action - 1) : 0.0015F * clipped;
        v = vf_clamp(v + (push - 0.0025F * vf_sincos(3 * x).cos), -0.07F, 0.07F);
        x = vf_clamp(x + v, -1.2F, 0.6F);
        v = vf_select((x == -1.2F) & (v < 0), vf_all(0), v);

        vi arrived = x >= (version->discrete ? 0.5F : 0.45F);
        if (!version->as_in_paper)
            arrived &= v >= 0;
        const vf paid_for = version->as_in_paper ? clipped : action;
        const vf reward = vf_select(arrived, vf_all(100), vf_all(0)) - 0.1F * paid_for * paid_for;
        put_observed_state(lanes, i, (const vf[]){x, v}, 2);
        put_outcome(lanes, i, version->discrete ? vf_all(-1) : reward, arrived);
    }
    return PLG_OK;
}

#define CAR(action_count, paper)                                                         \
    (&(const struct plg_env){.state_size = 2,                                            \
                             .observation_size = 2,                                      \
                             .actions = (action_count),                                  \
                             .action_size = 1,                                           \
                             .observation_centre = (const float[]){-0.5F, 0},            \
                             .observation_scale = (const float[]){1 / 0.9F, 1 / 0.02F},  \
                             .reset_noise = 1,                                           \
                             .reset = reset,                                             \
                             .step = step,                                               \
                             .draw = plg_draw_mountaincar,                               \
                             .legend.action_limit = 1,                                   \
                             .legend.observations = PLG_WORDS("x", "speed"),             \
                             .legend.actions = (action_count)                            \
                                                   ? PLG_WORDS("left", "coast", "right") \
                                                   : PLG_WORDS("push"),                  \
                             .data = &(const struct version){(action_count) > 0, (paper)}})

/* clang-format off */
static const char *const tuned[] = {
    "all", "hidden_gain=2 learn_sigma=off damping=0.02 budget=1000traj pace=20",
    "pg", "eta=0.012 N=16",
    PLG_TUNED_EPOCH_PG("eta=0.0055 N=16 B=4"),
    "storm-pg", "eta=0.0045 N=16 B=8",
    "page-pg", "eta=0.004 N=20 B=8 page_p=0.33 beta1=0.7 beta2=0.9 budget=1500traj",
    "actor-critic", "budget=200traj",
    "npg", "eta=0.055 N=10",
    "srvr-npg", "eta=0.002 N=16 B=4 damping=0.2",
    "reuse-npg", ("window=20 window_steps=3000 rounds=3 critic_features=48 eta=0.0025 "
                  "schedule_scale=30 max_scale=0.003 gamma=0.9995 gae_lambda=0.3 damping=0.054 "
                  "critic_lambda=0.95 critic_ridge=5e-5 critic_frequency=1.2 budget=150traj "
                  "pace=10"),
    "trpo", "eta=0.05 N=16",
    "pg:reported", "eta=0.02",
    "srvr-pg:reported", "eta=0.01",
    "npg:reported", "eta=0.2 N=120",
    "trpo:reported", "eta=0.2 N=120",
    "srvr-npg:reported", "eta=0.002",
    "pg:analysed", "eta=1e-5",
    "srvr-pg:analysed", "eta=1e-5",
    "npg:analysed", "eta=1e-5",
    "srvr-npg:analysed", "eta=1e-5",
    NULL};
/* clang-format on */

const struct plg_task_type PLG_ISA_NAME(plg_mountaincar) = {
    .name = "mountaincar",
    .summary = "Swing an underpowered car up a hill (the paper's task)",
    .help = "The mountain car of Liu et al. The action is clipped to [-1, 1] and each step costs "
            "0.1 times its square; the top of the hill pays 100. Standing still scores 0, which is "
            "a local optimum.",
    .defaults = "H=1000 hidden=64 gamma=0.998 target=90 budget=3000traj",
    .tuned = tuned,
    .constant = CAR(0, true),
    .open = plg_control_open,
};

/* clang-format off */
static const char *const tuned_for_gym[] = {
    "all", "sigma=2.5 hidden_gain=2 beta2=0.9 budget=2500traj pace=50",
    "pg", "eta=0.03 N=10 schedule=inverse schedule_scale=150",
    PLG_TUNED_EPOCH_PG("eta=0.014 N=20 B=4 schedule=inverse schedule_scale=300 budget=6000traj"),
    "storm-pg", "eta=0.014 N=20 B=8 schedule=inverse schedule_scale=250 budget=3500traj",
    "page-pg", "eta=0.014 N=20 B=6 page_p=0.33 schedule=inverse schedule_scale=300 budget=5000traj",
    "npg", "eta=0.03 N=32",
    "srvr-npg", "eta=0.002 N=16 B=4 damping=1",
    "trpo", "eta=0.03 N=32",
    "ppo", "N=16 normalize=off gae_lambda=1 beta2=0.99",
    NULL};
/* clang-format on */

const struct plg_task_type PLG_ISA_NAME(plg_mountaincar_continuous_v0) = {
    .name = "MountainCarContinuous-v0",
    .summary = "The mountain car, paying for the unclipped action",
    .help = "Like mountaincar, but each step costs 0.1 times the square of the action before it "
            "is clipped, so that exploring costs twice as much.",
    .defaults = "H=999 hidden=64 gamma=0.9995 target=90 budget=5000traj",
    .tuned = tuned_for_gym,
    .constant = CAR(0, false),
    .open = plg_control_open,
};

const struct plg_task_type PLG_ISA_NAME(plg_mountaincar_v0) = {
    .name = "MountainCar-v0",
    .summary = "The mountain car with three actions; defeats plain policy gradients",
    .help = "Push left, coast or push right; each step costs 1 until the top of the hill. A policy "
            "near uniform almost never gets there in 200 steps. Every return is then -200, so the "
            "gradient estimate is pure noise and there is nothing to climb. To see it learn, give "
            "it time to arrive by chance: set H=5000.",
    .defaults = "H=200 hidden=32 target=-110 budget=3000traj",
    .constant = CAR(3, false),
    .open = plg_control_open,
};
