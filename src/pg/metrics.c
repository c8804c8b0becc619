/* What a policy-gradient run records at each update. */
#include "pg/pg.h"
#include "pg/setup.h"

static bool gaussian(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    return setup && setup->env->actions == 0;
}

static bool few_parameters(const struct plg_solver *solver)
{
    return solver->dim <= 2;
}

static bool two_parameters(const struct plg_solver *solver)
{
    return solver->dim == 2;
}

static bool has_critic(const struct plg_solver *solver)
{
    return plg_setup_of(solver) && plg_setup_of(solver)->has_critic;
}

enum { COUNTER = PLG_METRIC_UNIT | PLG_METRIC_WHOLE, STATUS = PLG_METRIC_STATUS };

const struct plg_metric plg_pg_metrics[PLG_PG_METRIC_COUNT + 1] = {
    [PLG_PG_TRAJECTORIES] =
        {.name = "trajectories",
         .alias = "traj",
         .flags = COUNTER | STATUS,
         .help = "All trajectories that training has drawn, the subproblem's included."},
    [PLG_PG_ENV_STEPS] = {.name = "env_steps",
                          .label = "environment steps",
                          .alias = "steps",
                          .flags = COUNTER | STATUS | PLG_METRIC_RATE,
                          .help = "All environment steps that training has taken."},
    [PLG_PG_EPOCHS] = {.name = "epochs",
                       .flags = PLG_METRIC_CLAIMED | COUNTER,
                       .help = "The epochs that have ended."},
    [PLG_PG_RETURN] =
        {.name = "return",
         .flags = STATUS | PLG_METRIC_TICKER,
         .help = "The total reward of an episode, undiscounted, averaged over the last batch."},
    [PLG_PG_SCORE] = {.name = "score",
                      .flags = STATUS | PLG_METRIC_TICKER,
                      .help = "The mean undiscounted return of the last 100 trajectories of the "
                              "gradient batches; or J, under estimator=exact."},
    [PLG_PG_LENGTH] = {.name = "length",
                       .help = "The mean number of steps in the last batch's trajectories."},
    [PLG_PG_GRAD_NORM] = {.name = "grad_norm",
                          .label = "‖u‖",
                          .flags = STATUS | PLG_METRIC_LOG,
                          .companions = {"true_grad_norm"},
                          .help =
                              "The length of u, which is the estimate of the true gradient ∇J."},
    [PLG_PG_W_NORM] = {.name = "w_norm",
                       .label = "‖w‖",
                       .flags = STATUS | PLG_METRIC_LOG,
                       .help = "The length of the direction w, before the step rule."},
    [PLG_PG_KL] = {.name = "kl",
                   .label = "KL",
                   .flags = STATUS | PLG_METRIC_LOG | PLG_METRIC_TICKER,
                   .help = "The mean KL from the old policy to the new, over the states visited."},
    [PLG_PG_STEP_NORM] = {.name = "step_norm",
                          .label = "‖Δθ‖",
                          .flags = PLG_METRIC_LOG,
                          .help = "How far θ moved."},
    [PLG_PG_RESIDUAL] = {.name = "residual",
                         .flags = PLG_METRIC_CLAIMED | PLG_METRIC_LOG,
                         .help =
                             "How far the solver was from solving the subproblem's equations: the "
                             "length of their residual, divided by that of their right side."},
    [PLG_PG_SIGMA] = {.name = "sigma",
                      .label = "σ",
                      .flags = PLG_METRIC_LOG,
                      .applies = gaussian,
                      .help = "The standard deviation of the first action in the last batch."},
    [PLG_PG_EPOCH] = {.name = "epoch",
                      .flags = PLG_METRIC_CLAIMED | STATUS | PLG_METRIC_WHOLE,
                      .help = "The epoch of the last update, from 1."},
    [PLG_PG_INNER] = {.name = "inner",
                      .flags = PLG_METRIC_CLAIMED | STATUS | PLG_METRIC_WHOLE,
                      .help = "The last update's place t in its epoch. It is 0 for a refresh, "
                              "which estimates u afresh from N trajectories."},
    [PLG_PG_ESS] = {.name = "ess",
                    .label = "ESS/B",
                    .flags = PLG_METRIC_CLAIMED | STATUS,
                    .help = "The effective sample size of the whole-trajectory importance weights, "
                            "as a share of B."},
    [PLG_PG_WEIGHT_MAX] = {.name = "weight_max",
                           .label = "largest weight",
                           .flags = PLG_METRIC_CLAIMED | PLG_METRIC_LOG,
                           .help = "The largest whole-trajectory importance weight."},
    [PLG_PG_CLIPPED] = {.name = "clipped",
                        .flags = PLG_METRIC_CLAIMED,
                        .help = "The share of the kept steps that had stopped pulling on θ in "
                                "PPO's last pass, because their ratio had left the clip range on "
                                "the side that their advantage favours."},
    [PLG_PG_THETA_1] = {.name = "theta_1",
                        .label = "θ₁",
                        .applies = few_parameters,
                        .help = "The first parameter, where there are at most two."},
    [PLG_PG_THETA_2] = {.name = "theta_2",
                        .label = "θ₂",
                        .applies = two_parameters,
                        .help = "The second parameter, where there are two."},
    [PLG_PG_CLIP_FRACTION] =
        {.name = "clip_fraction",
         .flags = PLG_METRIC_CLAIMED,
         .help = "The share of steps whose probability ratio was further than ppo_clip from 1, "
                 "over all of PPO's passes. Most PPO libraries report this figure."},
    [PLG_PG_ENTROPY] = {.name = "entropy",
                        .alias = "policy_entropy",
                        .help =
                            "How random the policy that drew the last batch was: its mean entropy, "
                            "in nats, over the states visited. A narrow Gaussian's is negative."},
    [PLG_PG_CRITIC_ERROR] = {.name = "critic_error",
                             .label = "critic error",
                             .applies = has_critic,
                             .help =
                                 "The root mean square of the return to go minus the critic's "
                                 "prediction, on steps that the critic had not yet learned from. "
                                 "Returns are random, so even the true V has some error."},
    [PLG_PG_EXPLAINED_VARIANCE] =
        {.name = "explained_variance",
         .label = "explained variance",
         .flags = PLG_METRIC_SHARE,
         .applies = has_critic,
         .help = "The share of the variance of the returns to go that the critic predicted: 1 is "
                 "all of it, 0 is no better than a constant, and below 0 is worse."},
    [PLG_PG_OVERLAP] =
        {.name = "overlap",
         .flags = PLG_METRIC_CLAIMED | PLG_METRIC_SHARE,
         .help = "The mean of min(1, ρ) over the steps in the window, where ρ is an action's "
                 "probability now over its probability when it was drawn. It is 1 if the policy "
                 "has not changed, and falls as the window goes stale."},
};
