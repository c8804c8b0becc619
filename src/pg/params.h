/* The settings of the policy-gradient family. */
#ifndef PLG_PG_PARAMS_H
#define PLG_PG_PARAMS_H

#include "linalg/sketch.h"
#include "rollout/baseline.h"
#include "solve/solver.h"
#include "solve/stepper.h"

/* Each enum is in the order of its setting's words. */
enum plg_preset { PLG_PRESET_TUNED, PLG_PRESET_ANALYSED, PLG_PRESET_REPORTED };
enum plg_estimator_name {
    PLG_ESTIMATOR_REINFORCE,
    PLG_ESTIMATOR_GPOMDP,
    PLG_ESTIMATOR_REWARD_TO_GO,
    PLG_ESTIMATOR_EXACT,
    PLG_ESTIMATOR_DEFINED
};
enum plg_baseline_name {
    PLG_BASELINE_NONE,
    PLG_BASELINE_MEAN,
    PLG_BASELINE_LINEAR,
    PLG_BASELINE_VALUE,
    PLG_BASELINE_EXACT,
    PLG_BASELINE_RUNNING,
    /* These have no word. They are the critics that reuse-npg and actor-critic fit themselves. */
    PLG_BASELINE_WINDOW,
    PLG_BASELINE_TD
};
enum plg_inner_solver {
    PLG_SOLVER_SGD,
    PLG_SOLVER_CG,
    PLG_SOLVER_DIRECT,
    PLG_SOLVER_SKETCH,
    PLG_SOLVER_NONE
};
enum plg_visit_source { PLG_SAMPLER_BATCH, PLG_SAMPLER_FRESH };
enum plg_mirror { PLG_MIRROR_KL, PLG_MIRROR_EUCLIDEAN };
enum plg_start { PLG_START_RANDOM, PLG_START_ZERO };

struct plg_pg_params {
    const struct plg_env *env; /* so that a row can say whether it applies */

    double eta, gamma;
    struct plg_amount N;
    size_t B, m, H;
    enum plg_preset preset;

    enum plg_estimator_name estimator;
    const char *estimator_name, *estimator_definition; /* of one that was defined */
    struct plg_mixed baseline;
    double baseline_memory, gae_lambda, entropy, barrier;
    struct plg_critic_spec critic;
    bool gamma_t, normalize, bootstrap;
    double ess_min, storm_alpha, page_p;
    struct plg_mixed weight_cap;

    enum plg_inner_solver solver;
    enum plg_visit_source sampler;
    enum plg_mirror mirror;
    double damping;
    enum plg_sketch_kind sketch;
    size_t sgd_iters, cg_iters, sketch_iters, sketch_size, kept_steps;
    struct plg_mixed sgd_alpha;

    double trace, critic_alpha;

    double ppo_clip;
    size_t ppo_epochs, ppo_minibatch;

    size_t window, window_steps, rounds, critic_passes;
    size_t critic_features;
    double critic_lambda, critic_frequency, critic_ridge;

    enum plg_optimizer optimizer;
    enum plg_schedule schedule;
    double schedule_scale, beta1, beta2;
    struct plg_mixed max_scale;
    bool line_search;

    enum plg_policy_kind policy;
    struct plg_list hidden, theta;
    double sigma, hidden_gain, output_gain;
    enum plg_activation activation;
    bool learn_sigma, scale_obs, learn_scale;

    size_t ref_samples;
    struct plg_mixed ref_limit, ref_damping;
};

extern const struct plg_setting plg_pg_settings[];

/* For a setting that is a limit, or the word "none". */
static inline double plg_limit_of(struct plg_mixed limit)
{
    return limit.word == PLG_NO_WORD ? limit.number : __builtin_inf();
}

static inline bool plg_is_own_critic(struct plg_mixed baseline)
{
    return baseline.word == PLG_BASELINE_WINDOW || baseline.word == PLG_BASELINE_TD;
}

/* Whether the baseline is a fit of the states' values, which bootstrapping needs. */
static inline bool plg_fits_values(const struct plg_pg_params *params)
{
    return params->baseline.word == PLG_BASELINE_LINEAR ||
           params->baseline.word == PLG_BASELINE_VALUE || plg_is_own_critic(params->baseline);
}

/* Whether the policy is a network on a vector of observations, which can be scaled. */
static inline bool plg_can_scale(const struct plg_pg_params *params)
{
    return !params->env->states && !(params->env->lqr && params->policy == PLG_POLICY_LINEAR);
}

/* Whether line_search tests the exact objective. */
static inline bool plg_can_search_exactly(const struct plg_pg_params *params)
{
    return params->estimator == PLG_ESTIMATOR_EXACT && params->optimizer == PLG_OPTIMIZER_PLAIN;
}

#endif
