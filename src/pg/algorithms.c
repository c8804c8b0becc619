#include "pg/stage.h"

#define LIU "Liu, Zhang, Başar and Yin (2020)"
#define PLAIN "optimizer=plain eta=0.001 "
#define AS_ANALYSED PLAIN "solver=sgd sampler=fresh damping=0 sgd_iters=100"
#define AS_IN_RLLAB                                                                            \
    "optimizer=kl eta=0.01 line_search=on solver=cg cg_iters=10 damping=1e-5 baseline=linear " \
    "baseline_memory=0 gamma_t=off normalize=on learn_sigma=on kept_steps=20000"

/* On a finite task, a step of constant KL would go on as fast when the gradient is all noise, and
 * so lock in whichever action is ahead. max_scale prevents that. */
static const struct plg_model_tuning like_pg = {"pg", "pg:exact", .sampled = "eta=0.08"};
static const struct plg_model_tuning like_srvr_pg = {"srvr-pg", "pg:exact", .sampled = "eta=0.05"};
static const struct plg_model_tuning like_npg = {"npg", "npg:exact", "eta=0.002 damping=0.003",
                                                 .max_scale = 4};
static const struct plg_model_tuning like_srvr_npg = {"srvr-npg", "npg:exact",
                                                      "eta=0.002 damping=0.003", .max_scale = 2};

static const struct plg_algorithm pg = {
    .name = "pg",
    .summary = "Policy gradient: step along a batch's estimate",
    .help = "    u = (1/N) Σ g(τ|θ)\n"
            "    θ ← θ + η u\n\n"
            "g is the truncated GPOMDP estimator, or REINFORCE. Source: " LIU ", (2.4) and (2.6).",
    .family = &plg_pg_family,
    .defaults = "optimizer=adam eta=0.01 kept_steps=128",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_batch, &plg_stage_gradient,
                                                       &plg_stage_ascend},
                                            .on_models = &like_pg,
                                            .analysed = PLAIN,
                                            .reported = "optimizer=adagrad eta=0.05 N=10"},
};

static const struct plg_algorithm reinforce = {
    .name = "reinforce",
    .summary = "Williams's REINFORCE: one episode, its whole return, a plain step",
    .help = "    θ ← θ + η G Σ ∇ log π(a|s)\n\n"
            "G is the discounted return of one episode, and the sum runs over its steps. It is pg "
            "with estimator=reinforce, baseline=none, optimizer=plain and N=1, and each of those "
            "can be set. The step grows with the returns, so η must suit their size. Source: "
            "Williams (1992).",
    .family = &plg_pg_family,
    .defaults = "estimator=reinforce baseline=none optimizer=plain N=1 eta=1e-5 kept_steps=128",
    .method =
        &(const struct plg_pg_method){
            .stages = {&plg_stage_batch, &plg_stage_gradient, &plg_stage_ascend},
            .on_models =
                &(const struct plg_model_tuning){.sampled = "pace=200", .episode_step = 0.3}},
};

static const struct plg_algorithm npg = {
    .name = "npg",
    .summary = "Natural policy gradient: precondition it by the Fisher matrix",
    .help =
        "    u = (1/N) Σ g(τ|θ)\n"
        "    w ≈ F⁻¹u\n"
        "    θ ← θ + η w\n\n"
        "With sampler=fresh, w instead regresses Â/(1-γ) on the score by averaged SGD, with a new "
        "rollout for each of the T draws (Procedure 1). The batch then serves only to measure the "
        "return. Source: " LIU ", (2.8) and Procedure 1.",
    .family = &plg_pg_family,
    .defaults = "optimizer=kl eta=0.01",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_batch, &plg_stage_advantages,
                                                       &plg_stage_ascend},
                                            .direction = PLG_DIRECTION_NATURAL,
                                            .on_models = &like_npg,
                                            .analysed = AS_ANALYSED,
                                            .reported = AS_IN_RLLAB},
};

#define RECURSION                               \
    "    t = 0:        u = (1/N) Σ g(τ|θ)\n" \
    "    t = 1 … m-1:  u ← u + (1/B) Σ (g(τ|θ) - g_w(τ|previous θ))\n"

static const struct plg_algorithm srvr_pg = {
    .name = "srvr-pg",
    .summary = "Policy gradient with recursive variance reduction",
    .help = RECURSION
    "    θ ← θ + η u\n\n"
    "g_w reweights the new trajectories so that they estimate the previous gradient. Source: "
    "Xu, Gao and Gu (2020); " LIU ", Algorithm 2 and (3.1).",
    .family = &plg_pg_family,
    .defaults = "optimizer=adam eta=0.01 kept_steps=128",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_srvr, &plg_stage_gradient,
                                                       &plg_stage_ascend},
                                            .on_models = &like_srvr_pg,
                                            .analysed = PLAIN,
                                            .reported = "optimizer=adagrad eta=0.05 N=25 B=5 m=4"},
};

static const struct plg_algorithm srvr_npg = {
    .name = "srvr-npg",
    .summary = "Natural policy gradient with recursive variance reduction",
    .help = RECURSION
    "    w ≈ F⁻¹u, by T iterations of averaged SGD\n"
    "    θ ← θ + η w\n\n"
    "g_w reweights the new trajectories so that they estimate the previous gradient. Source: " LIU
    ", Algorithm 1, Procedure 2 and (3.1).",
    .family = &plg_pg_family,
    .defaults = "optimizer=kl eta=0.01",
    .method =
        &(const struct plg_pg_method){
            .stages = {&plg_stage_srvr, &plg_stage_natural, &plg_stage_ascend},
            .direction = PLG_DIRECTION_NATURAL,
            .on_models = &like_srvr_npg,
            .analysed = AS_ANALYSED,
            .reported = "solver=none optimizer=adam eta=0.005 beta2=0.9 N=25 B=5 m=4"},
};

static const struct plg_algorithm trpo = {
    .name = "trpo",
    .summary = "Trust-region policy optimisation: NPG with a line search",
    .help =
        "    w ≈ F⁻¹u, by conjugate gradients\n"
        "    θ ← θ + 0.8^j √(2η / wᵀFw) w\n\n"
        "j is the least for which the mean KL is at most η and the surrogate objective improves. "
        "This is what the experiments of " LIU
        " call NPG. Source: Schulman, Levine, Moritz, Jordan "
        "and Abbeel (2015), as implemented in rllab.",
    .family = &plg_pg_family,
    .defaults = "optimizer=kl eta=0.01 solver=cg line_search=on kept_steps=384",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_batch, &plg_stage_natural,
                                                       &plg_stage_ascend},
                                            .direction = PLG_DIRECTION_NATURAL,
                                            .on_models = &like_npg,
                                            .reported = AS_IN_RLLAB},
};

static const struct plg_algorithm svrpg = {
    .name = "svrpg",
    .summary = "Policy gradient, corrected against a snapshot",
    .help = "    t = 0:        u₀ = (1/N) Σ g(τ|θ),  θ₀ = θ\n"
            "    t = 1 … m-1:  u = u₀ + (1/B) Σ (g(τ|θ) - g_w(τ|θ₀))\n"
            "    θ ← θ + η u\n\n"
            "Errors do not pile up along the epoch, as they do in srvr-pg, but θ moves ever "
            "further from θ₀ and the weights in g_w grow uneven. Source: Papini, Binaghi, "
            "Canonaco, Pirotta and Restelli (2018).",
    .family = &plg_pg_family,
    .defaults = "optimizer=adam eta=0.01 kept_steps=128",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_svrpg, &plg_stage_gradient,
                                                       &plg_stage_ascend},
                                            .on_models = &like_srvr_pg,
                                            .analysed = PLAIN},
};

static const struct plg_algorithm storm_pg = {
    .name = "storm-pg",
    .summary = "Policy gradient with recursive momentum",
    .help = "    at first:  u = (1/N) Σ g(τ|θ)\n"
            "    then:      u ← (1/B) Σ g(τ|θ) + (1-α) (u - (1/B) Σ g_w(τ|previous θ))\n"
            "    θ ← θ + η u\n\n"
            "α is storm_alpha. Old errors fade by 1-α at each update, so it starts again from N "
            "trajectories only when the guard ess_min asks for that. Source: Yuan, Lian, Liu and "
            "Zhou (2020).",
    .family = &plg_pg_family,
    .defaults = "optimizer=adam eta=0.01 kept_steps=128",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_storm, &plg_stage_gradient,
                                                       &plg_stage_ascend},
                                            .on_models = &like_srvr_pg,
                                            .analysed = PLAIN},
};

static const struct plg_algorithm page_pg = {
    .name = "page-pg",
    .summary = "Recursive variance reduction that refreshes at random",
    .help = "    with probability p:  u = (1/N) Σ g(τ|θ)\n"
            "    otherwise:           u ← u + (1/B) Σ (g(τ|θ) - g_w(τ|previous θ))\n"
            "    θ ← θ + η u\n\n"
            "p is page_p; the first update is always a refresh. Source: Gargiani, Zanelli, "
            "Martinelli, Summers and Lygeros (2022).",
    .family = &plg_pg_family,
    .defaults = "optimizer=adam eta=0.01 kept_steps=128",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_page, &plg_stage_gradient,
                                                       &plg_stage_ascend},
                                            .on_models = &like_srvr_pg,
                                            .analysed = PLAIN},
};

static const struct plg_algorithm ppo = {
    .name = "ppo",
    .summary = "Proximal policy optimisation: many clipped steps on each batch",
    .help = "    L(θ) = E min(ρ Â, clip(ρ, 1-ε, 1+ε) Â),  ρ = π(a|s) / old π(a|s)\n"
            "    for ppo_epochs passes, on each minibatch:  θ ← θ + η adam(∇L)\n\n"
            "ε is ppo_clip. The minibatches come from the batch's kept_steps, and w is the whole "
            "move, Δθ/η. Source: Schulman, Wolski, Dhariwal, Radford and Klimov (2017).",
    .family = &plg_pg_family,
    .defaults = "optimizer=adam eta=0.003 N=8 baseline=value gae_lambda=0.95 gamma_t=off "
                "normalize=on kept_steps=2048",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_batch, &plg_stage_clipped},
                                            .on_models = &(const struct plg_model_tuning){0}},
};

/* The first is the default. */
const struct plg_algorithm *const plg_pg_algorithms[] = {
    &srvr_npg,      &npg,
    &srvr_pg,       &pg,
    &trpo,          &ppo,
    &svrpg,         &storm_pg,
    &page_pg,       &plg_q_npg,
    &plg_pmd,       &plg_projected_pg,
    &reinforce,     &plg_actor_critic,
    &plg_reuse_npg, NULL,
};
