#include "view/advice.h"

#include <math.h>

#include "pg/setup.h"

static const double GOOD_GAIN = 0.98;

static const struct plg_advice
    unresolved = {"unresolved",
                  "Unresolved: the gradient here is tiny or comes from rare episodes, so even the "
                  "reference cannot find it. Look at an earlier update, or raise ref_limit."},
    good = {"near the best", "This step is nearly the best of its KL."},
    noise = {"noisy u: raise N", "Most gain is lost to the noise in u: raise N."},
    recursive_noise = {"noisy u: raise N, B",
                       "Most gain is lost to the noise in u: raise N and B."},
    bias = {"u is noisy and biased",
            "Most gain is lost in u: raising N lowers its noise, but not its bias."},
    stale =
        {"u is noisy and biased",
         "Most gain is lost in u: a larger window lowers its noise, and a smaller one its bias."},
    one_episode = {"u is noisy and biased",
                   "Most gain is lost in u, which is from one episode: a larger trace lowers its "
                   "bias, and a smaller eta averages more of its noise away."},
    fisher = {"noisy F: raise kept_steps",
              "Most gain is lost to the noise in F: raise kept_steps or damping."},
    few_draws = {"few draws: raise T",
                 "Most gain is lost to the noise in the solver's draws: raise T."},
    plain = {"w is not natural", "Most gain is lost because w is the plain gradient; npg "
                                 "turns it into the natural one."},
    damped = {"lower damping",
              "Most gain is lost to damping, or to the horizon: lower damping or raise H."},
    stopped[] = {
        [PLG_SOLVER_SGD] = {"solver: raise T",
                            "Most gain is lost by stopping the solver early: raise T (sgd_iters)."},
        [PLG_SOLVER_CG] = {"raise cg_iters",
                           "Most gain is lost by stopping the solver early: raise cg_iters."},
        [PLG_SOLVER_SKETCH] =
            {"raise sketch_iters",
             "Most gain is lost by stopping the solver early: raise sketch_iters."},
        [PLG_SOLVER_NONE] = {0}};

static double value_or(const struct plg_run *run, const char *name, uint32_t update, double instead)
{
    struct plg_column column;
    const double value =
        plg_column_named(run->solver, name, &column) ? plg_run_value(run, column, update) : NAN;
    return isnan(value) ? instead : value;
}

static const struct plg_advice *for_the_estimate(const struct plg_setup *setup)
{
    if (setup->params.baseline.word == PLG_BASELINE_WINDOW)
        return &stale;
    if (setup->params.baseline.word == PLG_BASELINE_TD)
        return &one_episode;
    if ((!setup->estimator.definition && plg_estimator_may_be_biased(&setup->estimator)))
        return &bias;
    return setup->recursive ? &recursive_noise : &noise;
}

static const struct plg_advice *for_the_regression(const struct plg_setup *setup)
{
    const struct plg_pg_params *params = &setup->params;
    if (params->sampler == PLG_SAMPLER_FRESH)
        return params->solver == PLG_SOLVER_SGD ? &few_draws : &fisher;
    return setup->direction == PLG_DIRECTION_VALUES ? for_the_estimate(setup) : &fisher;
}

static const struct plg_advice *for_the_solver(const struct plg_setup *setup)
{
    const struct plg_advice *advice = &stopped[setup->params.solver];
    return advice->brief ? advice : NULL;
}

static const struct plg_advice *for_the_method(const struct plg_setup *setup)
{
    if (setup->direction == PLG_DIRECTION_NATURAL)
        return &damped;
    return setup->direction == PLG_DIRECTION_PLAIN ? &plain : NULL;
}

/* Taking each source of error away in turn leads from the gain up to 1. The largest rise wins. */
const struct plg_advice *plg_advice_at(const struct plg_run *run, uint32_t update)
{
    const struct plg_setup *setup = plg_setup_of(run->solver);
    if (value_or(run, "resolved", update, 1) == 0)
        return &unresolved;
    const double gain = value_or(run, "w_gain", update, NAN);
    if (!setup || isnan(gain))
        return NULL;
    if (gain >= GOOD_GAIN)
        return &good;
    /* Without a u, nothing says how w came about. */
    if (isnan(value_or(run, "u_error", update, NAN)))
        return NULL;
    const bool solves = setup->sampled && plg_has_subproblem(setup);
    const double solved = value_or(run, "solved_gain", update, gain);
    const double best = value_or(run, "best_gain", update, solves ? 1 : gain);
    const double of_u = value_or(run, "u_gain", update, best);
    const struct {
        double loss;
        const struct plg_advice *advice;
    } sources[] = {{best - of_u, for_the_estimate(setup)},
                   {of_u - solved, solves ? for_the_regression(setup) : NULL},
                   {solved - gain, for_the_solver(setup)},
                   {1 - best, for_the_method(setup)}};
    size_t worst = 0;
    for (size_t i = 1; i < PLG_COUNT_OF(sources); i++)
        worst = sources[i].loss > sources[worst].loss ? i : worst;
    return sources[worst].advice;
}

bool plg_describe_bias(const struct plg_solver *solver, struct plg_text *out)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (!setup || !setup->sampled)
        return false;
    const char *causes[PLG_MAX_BIASES + 1];
    size_t count = plg_estimator_biases(&setup->estimator, causes);
    if (setup->recursive && isfinite(setup->estimator.weight_cap))
        causes[count++] = "weight_cap";
    for (size_t i = 0; i < count; i++)
        plg_text_add(out, "%s%s", i ? ", " : "", causes[i]);
    return count > 0;
}
