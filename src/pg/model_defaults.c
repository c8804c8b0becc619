/* The defaults that follow from a model: which policy, where it starts, and plain step sizes in
 * proportion to the rewards. A task's `tuned` pairs may give "ALGORITHM:exact". */
#include <stdio.h>
#include <stdlib.h>

#include "base/vector.h"
#include "pg/model.h"

static const char *resolved(const struct plg_config *typed, const struct plg_config *config,
                            const char *key)
{
    const char *value = plg_config_get(typed, key);
    value = value ? value : plg_config_get(config, key);
    return value ? value : "";
}

static bool resolves_to(const struct plg_config *typed, const struct plg_config *config,
                        const char *key, const char *value)
{
    return strcmp(resolved(typed, config, key), value) == 0;
}

/* A list of numbers that a task starts from is for its own policy alone. */
static void choose_policy(const struct plg_algorithm *algorithm, const struct plg_config *typed,
                          struct plg_config *config)
{
    char own[32];
    snprintf(own, sizeof own, "%s", resolved(config, config, "policy"));
    const bool direct = resolves_to(typed, config, "policy", "direct");
    if (algorithm == &plg_pmd) {
        plg_config_set(config, "mirror", direct ? "euclidean" : "kl");
        plg_config_set(config, "policy",
                       resolves_to(typed, config, "mirror", "kl") ? "tabular" : "direct");
    }
    if (algorithm == &plg_q_npg && direct)
        plg_config_set(config, "policy", "tabular");
    if (algorithm == &plg_projected_pg)
        plg_config_set(config, "policy", "direct");
    if (!resolves_to(typed, config, "policy", own) || plg_config_is(config, "theta", "random"))
        plg_config_set(config, "theta",
                       resolves_to(typed, config, "policy", "mlp") ? "random" : "zero");
}

static void set_step_size(struct plg_config *config, double eta)
{
    char digit[16];
    snprintf(digit, sizeof digit, "%.0e", fmin(fmax(eta, 1e-12), 1e6));
    plg_config_set(config, "eta", plg_number_format(strtod(digit, NULL)).text);
}

/* A plain step that moves a logit by about 1, or a probability by about 0.1, where an advantage is
 * as large as the spread of the rewards. */
static double plain_step(const struct plg_mdp *mdp, const struct plg_algorithm *algorithm,
                         const struct plg_config *typed, const struct plg_config *config)
{
    double low = 0, high = 0, acting = 0;
    for (size_t pair = 0; pair < mdp->pairs; pair++) {
        low = fmin(low, mdp->mean_reward[pair]);
        high = fmax(high, mdp->mean_reward[pair]);
    }
    for (size_t s = 0; s < mdp->states; s++)
        acting += mdp->reachable[s] && !mdp->terminal[s];
    const struct plg_pg_method *method = algorithm->method;
    const double gamma = strtod(resolved(typed, config, "gamma"), NULL);
    const bool direct = resolves_to(typed, config, "policy", "direct");
    const bool own_parameters = direct || resolves_to(typed, config, "policy", "tabular");
    const double unit = (direct ? 0.1 : 1) / (high > low ? high - low : 1);
    if (algorithm == &plg_pmd)
        return unit;
    if (method->traits & PLG_HAS_SUBPROBLEM)
        return (own_parameters ? 1 : 0.1) * unit * plg_fisher_scale(gamma);
    return unit * plg_fisher_scale(gamma) * (own_parameters ? acting : 1);
}

static void make_textbook(const struct plg_task *task, const struct plg_algorithm *algorithm,
                          const struct plg_config *typed, struct plg_config *config)
{
    const struct plg_env *env = task->model;
    const struct plg_pg_method *method = algorithm->method;
    const bool natural = method->traits & PLG_HAS_SUBPROBLEM;
    const bool trust_region = plg_config_is(config, "line_search", "on");
    plg_config_layer(config, "damping=0 schedule=constant schedule_scale=1 max_scale=none "
                             "target=none budget=500updates");
    plg_config_layer(config, trust_region ? "optimizer=kl eta=0.01" : "optimizer=plain");
    if (trust_region)
        return;
    if (env->mdp)
        set_step_size(config, plain_step(env->mdp, algorithm, typed, config));
    else
        plg_config_layer(config, natural ? "eta=0.01" : "eta=0.001");
    const bool own_policy =
        !plg_config_get(typed, "policy") && algorithm != &plg_pmd && algorithm != &plg_projected_pg;
    if (own_policy)
        plg_config_layer(config, plg_task_tuned(task, natural ? "npg:exact" : "pg:exact"));
}

void plg_model_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                        const struct plg_config *typed, struct plg_config *config)
{
    const struct plg_env *env = task->model;
    if (!env->mdp && !env->lqr)
        return;
    choose_policy(algorithm, typed, config);
    if (plg_config_is(typed, "estimator", "exact"))
        make_textbook(task, algorithm, typed, config);
}
