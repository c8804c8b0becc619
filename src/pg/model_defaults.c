/* The defaults that follow from a model: which policy, where it starts, and plain step sizes in
 * proportion to the rewards. An algorithm takes the task's `tuned` settings of the nearest of the
 * paper's four and then any of its own, and an exact run those under "pg:exact" or "npg:exact". */
#include <stdio.h>
#include <stdlib.h>

#include "base/vector.h"
#include "env/lqr/lqr.h"
#include "env/mdp/mdp.h"
#include "exact/horizon.h"
#include "exact/riccati.h"
#include "pg/defaults.h"
#include "pg/stage.h"

const char *plg_resolved(const struct plg_config *typed, const struct plg_config *config,
                         const char *key)
{
    const char *value = plg_config_get(typed, key);
    value = value ? value : plg_config_get(config, key);
    return value ? value : "";
}

bool plg_resolves_to(const struct plg_config *typed, const struct plg_config *config,
                     const char *key, const char *value)
{
    return strcmp(plg_resolved(typed, config, key), value) == 0;
}

/* A list of numbers that a task starts from is for its own policy alone. Returns whether that is
 * the policy chosen. */
static bool choose_policy(const struct plg_model_tuning *tuning, const struct plg_config *typed,
                          struct plg_config *config)
{
    char own[32];
    snprintf(own, sizeof own, "%s", plg_resolved(config, config, "policy"));
    if (tuning->choose_policy)
        tuning->choose_policy(typed, config);
    if (!plg_resolves_to(typed, config, "policy", own) || plg_config_is(config, "theta", "random"))
        plg_config_set(config, "theta",
                       plg_resolves_to(typed, config, "policy", "mlp") ? "random" : "zero");
    return plg_resolves_to(typed, config, "policy", own);
}

void plg_config_set_roughly(struct plg_config *config, const char *key, double value)
{
    char digit[16];
    snprintf(digit, sizeof digit, "%.0e", fmin(fmax(value, 1e-12), 1e6));
    plg_config_set(config, key, plg_number_format(strtod(digit, NULL)).text);
}

struct model_run {
    const struct plg_task *task;
    size_t states;             /* 0 on an LQR */
    const struct plg_mdp *mdp; /* NULL also on a finite task of the user's own */
    const char *algorithm;
    const struct plg_model_tuning *tuning;
    bool natural, mirror;
    bool own_policy, direct, table; /* the task's own; or with parameters for each state */
    double gamma, sigma;
};

/* From the least mean reward to the greatest, with 0 among them; 1 if that is not known. */
static double reward_spread(const struct plg_mdp *mdp)
{
    double low = 0, high = 0;
    for (size_t pair = 0; mdp && pair < mdp->pairs; pair++) {
        low = fmin(low, mdp->mean_reward[pair]);
        high = fmax(high, mdp->mean_reward[pair]);
    }
    return high > low ? high - low : 1;
}

/* A plain step that moves a logit by about 1, or a probability by about 0.1, where an advantage is
 * as large as the spread of the rewards. Without a model, that is taken as 1, and episodes to end.
 */
static double plain_step(const struct model_run *c)
{
    const struct plg_mdp *mdp = c->mdp;
    double acting = mdp ? 0 : (double)c->states;
    bool ends = !mdp;
    for (size_t s = 0; mdp && s < mdp->states; s++) {
        acting += mdp->reachable[s] && !mdp->terminal[s];
        ends |= mdp->reachable[s] && mdp->terminal[s];
    }
    const double unit = (c->direct ? 0.1 : 1) / reward_spread(mdp);
    if (c->mirror)
        return unit;
    if (c->natural)
        return (c->table ? 1 : 0.3) * unit * plg_fisher_scale(c->gamma);
    /* The gradient weighs a state by its visits: about 1/(1−γ) in all, unless episodes end. */
    return unit * (ends ? 1 : plg_fisher_scale(c->gamma)) * (c->table ? acting : 1);
}

/* A tenth of a Gauss-Newton step, were P as large as Q/(1−γ) and X as its sources over 1−γ. */
static double gain_step(const struct model_run *c)
{
    const struct plg_lqr *lqr = ((const struct plg_env *)c->task->model)->lqr;
    const size_t n = lqr->n, m = lqr->m;
    const double scale = plg_fisher_scale(c->gamma), reach = pow(plg_norm(n * m, lqr->B), 2);
    const double curvature =
        2 * (plg_norm(m * m, lqr->R) + reach * plg_norm(n * n, lqr->Q) / scale);
    const double noise = plg_norm(n * n, lqr->W) + c->sigma * c->sigma * reach;
    const double spread = plg_norm(n * n, lqr->Sigma0) + noise / scale;
    return 0.1 * scale / (curvature * (c->natural ? c->sigma * c->sigma : spread));
}

/* No step from a formula suits every system, as P may be far larger at the start than at the end.
 * This one is long, and the line search shortens it. */
static void search_for_gain_step(const struct model_run *c, struct plg_config *config)
{
    plg_config_set(config, "line_search", "on");
    plg_config_set_roughly(config, "eta", 1000 * gain_step(c));
}

/* A file says nothing of H, and a task's own H suits its own γ. But where a task has a target, H is
 * the time limit that goes with it. */
static bool horizon_is_open(const struct model_run *c, const struct plg_config *typed,
                            const struct plg_config *config)
{
    if (plg_config_get(typed, "H") || (c->states && !c->mdp))
        return false;
    if (c->task->path)
        return c->task->type->file != PLG_FILE_NAME;
    const char *target = plg_config_get(config, "target");
    return (!target || strcmp(target, "none") == 0) &&
           c->gamma > strtod(plg_resolved(config, config, "gamma"), NULL);
}

/* A short horizon would change which policy is best. But an unstable system would overflow in a
 * long one before it had learnt anything. */
static void lengthen_horizon(const struct model_run *c, struct plg_config *config)
{
    const size_t usual = strtoul(plg_resolved(config, config, "H"), NULL, 10), longest = 1000000;
    const struct plg_lqr *lqr = ((const struct plg_env *)c->task->model)->lqr;
    if (c->gamma >= 0 && c->gamma <= 1 && (!lqr || plg_lqr_is_stable_alone(lqr, c->gamma)))
        plg_config_set(
            config, "H",
            plg_number_format((double)plg_horizon_needed(c->mdp, c->gamma, usual, longest)).text);
}

static void make_textbook(const struct model_run *c, const struct plg_config *typed,
                          struct plg_config *config)
{
    const bool trust_region = plg_config_is(config, "line_search", "on");
    plg_config_layer(config, "damping=0 schedule=constant schedule_scale=1 max_scale=none "
                             "target=none budget=500updates");
    plg_config_layer(config, trust_region ? "optimizer=kl eta=0.01" : "optimizer=plain");
    if (trust_region)
        return;
    plg_config_set_roughly(config, "eta", c->states ? plain_step(c) : gain_step(c));
    if (c->own_policy && c->tuning->like_exact)
        plg_config_layer(config, plg_task_tuned(c->task, c->tuning->like_exact));
    if (!c->states && c->task->path && !plg_config_get(typed, "eta") &&
        !plg_config_get(typed, "line_search") &&
        plg_resolves_to(typed, config, "optimizer", "plain"))
        search_for_gain_step(c, config);
}

/* The mean size of a reward, as a share of their spread; 1 if that is not known. */
static double reward_density(const struct plg_mdp *mdp)
{
    return mdp ? cblas_dasum((blasint)mdp->pairs, mdp->mean_reward, 1) /
                     ((double)mdp->pairs * reward_spread(mdp))
               : 1;
}

/* The unit of a plain step on a single episode. A TD error is about as large as a reward. A whole
 * return adds up many rewards, and multiplies the scores of up to H steps. */
static double plain_episode_step(const struct model_run *c, const struct plg_config *config)
{
    const bool whole_return = plg_config_is(config, "estimator", "reinforce");
    if (!c->states)
        return gain_step(c) / (whole_return ? 100 : 1);
    const double H = strtod(plg_resolved(config, config, "H"), NULL);
    const double whole = reward_density(c->mdp) * fmin(H, 1 / (1 - c->gamma)) * sqrt(H);
    const double size = whole_return ? fmax(whole, 3) : 1;
    return (c->direct ? 0.01 : c->table ? 1 : 0.1) / (size * reward_spread(c->mdp));
}

static void tune_sampled(const struct model_run *c, struct plg_config *config)
{
    const struct plg_model_tuning *tuning = c->tuning;
    /* The plain methods' settings are for logits, unless they choose the policy themselves. */
    if (c->states && (c->natural || tuning->fixes_policy || !c->direct)) {
        plg_config_layer(config, tuning->sampled);
        if (tuning->max_scale > 0)
            plg_config_set_roughly(config, "max_scale", tuning->max_scale * plain_step(c));
    }
    if (tuning->episode_step > 0)
        plg_config_set_roughly(config, "eta", tuning->episode_step * plain_episode_step(c, config));
    if (c->own_policy && tuning->like)
        plg_config_layer(config, plg_task_tuned(c->task, tuning->like));
    if (c->own_policy || tuning->fixes_policy)
        plg_config_layer(config, plg_pg_tuned(c->task, c->algorithm));
}

void plg_model_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                        const struct plg_config *typed, struct plg_config *config)
{
    const struct plg_env *env = task->model;
    const struct plg_pg_method *method = algorithm->method;
    if (!env->states && (!env->lqr || method->on_models->fixes_policy))
        return;
    struct model_run c = {.task = task,
                          .states = env->states,
                          .mdp = env->mdp,
                          .algorithm = algorithm->name,
                          .tuning = method->on_models,
                          .natural = method->direction == PLG_DIRECTION_NATURAL ||
                                     method->direction == PLG_DIRECTION_VALUES,
                          .mirror = method->direction == PLG_DIRECTION_MIRROR,
                          .own_policy = choose_policy(method->on_models, typed, config),
                          .gamma = strtod(plg_resolved(typed, config, "gamma"), NULL),
                          .sigma = strtod(plg_resolved(typed, config, "sigma"), NULL)};
    c.direct = plg_resolves_to(typed, config, "policy", "direct");
    c.table = c.direct || plg_resolves_to(typed, config, "policy", "tabular");
    if (horizon_is_open(&c, typed, config))
        lengthen_horizon(&c, config);
    if (plg_config_is(typed, "estimator", "exact"))
        make_textbook(&c, typed, config);
    else if (plg_resolves_to(typed, config, "preset", "tuned") && c.tuning->sampled &&
             !plg_resolves_to(typed, config, "policy", "mlp"))
        tune_sampled(&c, config);
    /* Noise asks for a shorter plain step than the exact gradient does. */
    if (plg_config_is(typed, "optimizer", "plain") &&
        !plg_config_is(config, "optimizer", "plain")) {
        plg_config_layer(config, "optimizer=plain schedule=constant");
        plg_config_set_roughly(config, "eta", c.states ? plain_step(&c) / 10 : gain_step(&c));
    }
}
