#include "probe/assumptions.h"

#include <string.h>

#include "env/mdp/mdp.h"

enum plg_status plg_assume_bounded_scores(const struct plg_setup *setup, struct plg_error *error)
{
    const char *obstacle = NULL;
    if (setup->env->actions == 0)
        obstacle = "a Gaussian policy's score is unbounded, so there is no G";
    else if (!setup->has_model)
        obstacle = "it needs J* and the best policy, and so a task with a model, such as garnet";
    else if (setup->params.policy == PLG_POLICY_DIRECT)
        obstacle = "a direct policy's score is unbounded, so there is no G";
    else if (setup->params.policy == PLG_POLICY_MLP)
        obstacle = "a network's score has no bound G that holds for every θ";
    return obstacle ? PLG_FAIL(error, PLG_DIVERGED, "%s", obstacle) : PLG_OK;
}

enum plg_status plg_assume_bounded_task(const struct plg_setup *setup, struct plg_error *error)
{
    PLG_TRY(plg_assume_bounded_scores(setup, error));
    if (setup->params.gamma == 1)
        return PLG_FAIL(error, PLG_DIVERGED, "it needs a discount, such as gamma=0.9");
    if (setup->env->mdp->reward_noise > 0)
        return PLG_FAIL(error, PLG_DIVERGED, "rewards with Gaussian noise have no bound R");
    return PLG_OK;
}

bool plg_steps_from_batches(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    return setup && setup->params.baseline.word != PLG_BASELINE_WINDOW &&
           setup->params.baseline.word != PLG_BASELINE_TD;
}

bool plg_solver_samples(const struct plg_solver *solver)
{
    return plg_setup_of(solver)->sampled;
}

double plg_batch_in_use(const struct plg_setup *setup)
{
    return !setup->sampled || setup->params.N.unit[0] ? NAN : setup->params.N.count;
}

static void want(struct plg_text *wanted, bool broken, const char *setting)
{
    if (broken)
        plg_text_add(wanted, "%s%s", wanted->length ? " " : "", setting);
}

static void want_bare_estimate(const struct plg_setup *setup, bool or_reinforce,
                               struct plg_text *wanted)
{
    const struct plg_estimator *estimator = &setup->estimator;
    const struct plg_pg_params *params = &setup->params;
    want(wanted,
         estimator->credit == PLG_CREDIT_FORMULA ||
             (estimator->credit == PLG_CREDIT_WHOLE_RETURN && !or_reinforce),
         "estimator=gpomdp");
    want(wanted, params->baseline.word != PLG_BASELINE_NONE, "baseline=none");
    want(wanted, isnan(plg_batch_in_use(setup)), "N=TRAJECTORIES");
    want(wanted, setup->recursive && params->ess_min > 0, "ess_min=0");
    want(wanted, setup->recursive && isfinite(estimator->weight_cap), "weight_cap=none");
}

bool plg_algorithm_is_among(const struct plg_algorithm *algorithm, const char *const *names)
{
    while (*names && strcmp(*names, algorithm->name) != 0)
        names++;
    return *names && !algorithm->formula;
}

enum plg_status plg_assume_method(const struct plg_solver *solver, struct plg_assumed_method method,
                                  struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    const struct plg_pg_params *params = &setup->params;
    if (!plg_algorithm_is_among(solver->algorithm, method.algorithms))
        return PLG_FAIL(error, PLG_DIVERGED, "it is about %s, and this run is of %s%s",
                        method.algorithms[0], solver->algorithm->formula ? "the file " : "",
                        solver->algorithm->name);
    const bool bare = method.bare_estimate && setup->sampled;
    struct plg_text wanted = {0};
    want(&wanted, params->optimizer != PLG_OPTIMIZER_PLAIN, "optimizer=plain");
    want(&wanted, params->schedule != method.schedule,
         method.schedule == PLG_SCHEDULE_GEOMETRIC ? "schedule=geometric" : "schedule=constant");
    want(&wanted, params->line_search && plg_can_search_exactly(params), "line_search=off");
    want(&wanted, params->entropy > 0 && !method.or_regularised, "entropy=0");
    want(&wanted, params->barrier > 0 && !method.or_regularised, "barrier=0");
    if (bare)
        want_bare_estimate(setup, method.or_reinforce, &wanted);
    const char *biases[PLG_MAX_BIASES];
    enum plg_status status = PLG_OK;
    if (wanted.length > 0)
        status = PLG_FAIL(error, PLG_DIVERGED, "it assumes a run made with %s", wanted.data);
    else if (bare && plg_estimator_biases(&setup->estimator, biases) > 0)
        status = PLG_FAIL(error, PLG_DIVERGED, "it assumes an unbiased estimate, and %s adds bias",
                          biases[0]);
    plg_text_free(&wanted);
    return status;
}
