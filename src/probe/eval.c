#include "probe/eval.h"

#include <math.h>

#include "base/vector.h"
#include "exact/finite.h"

static struct plg_evaluation summed_up(const struct plg_tally *tally)
{
    const double count = tally->trajectories, mean = tally->returns / count;
    const double spread = tally->squared_returns / count - mean * mean;
    return (struct plg_evaluation){mean,
                                   count > 1 ? sqrt((spread < 0 ? 0 : spread) / (count - 1)) : NAN,
                                   tally->steps / count};
}

static struct plg_sampling sampling_at(const struct plg_setup *setup, const double *theta,
                                       uint32_t iterate, size_t trajectories)
{
    return (struct plg_sampling){.theta = theta,
                                 .key = plg_key_at(setup, PLG_FOR_EVAL, iterate),
                                 .trajectories = trajectories};
}

enum plg_status plg_evaluate(const struct plg_solver *solver, size_t trajectories, bool greedy,
                             const struct plg_work *work, struct plg_evaluation *evaluation,
                             struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (!setup)
        return PLG_FAIL(error, PLG_INVALID, "eval runs a policy, and %s has none",
                        solver->algorithm->name);
    const double count = (double)trajectories;
    if (count < 1 || count > PLG_EVAL_LIMIT)
        return PLG_FAIL(error, PLG_INVALID, "eval takes from 1 to %.0f trajectories",
                        PLG_EVAL_LIMIT);
    struct plg_arena arena = {0};
    struct plg_tally tally;
    struct plg_sampling sampling = sampling_at(setup, solver->theta, solver->update, trajectories);
    sampling.greedy = greedy;
    struct plg_scratch *scratch = plg_scratch_alloc(setup, &arena);
    enum plg_status status = plg_arena_check(&arena, "eval", error);
    if (status == PLG_OK)
        status = plg_sample_once(scratch, NULL, &sampling, NULL, work, &tally, error);
    plg_arena_free(&arena);
    PLG_TRY(status);
    *evaluation = summed_up(&tally);
    return PLG_OK;
}

struct plg_evaluator plg_evaluator_alloc(const struct plg_setup *setup, size_t workers,
                                         struct plg_arena *arena)
{
    struct plg_evaluator evaluator = {.scratch = plg_scratch_alloc(setup, arena)};
    const struct plg_mdp *mdp = setup->env->mdp;
    if (!setup->has_model) {
        const struct plg_batch_size size = {.trajectories = PLG_EVAL_EPISODES, .workers = workers};
        evaluator.batch = plg_batch_alloc(setup, NULL, size, arena);
        return evaluator;
    }
    if (!mdp)
        evaluator.undiscounted =
            plg_exact_alloc(&setup->policy, (struct plg_objective){.gamma = 1}, arena);
    evaluator.spare = PLG_NEW(arena, double, mdp ? 2 * (mdp->states + 1) : setup->dim);
    return evaluator;
}

/* Moves the distribution of the state on by one step, and gives that step's mean reward. `next` is
 * NULL for the last step. */
static double step_forward(const struct plg_mdp *mdp, const double *pi, const double *now,
                           double *next)
{
    double reward = 0;
    if (next)
        plg_zero(mdp->states + 1, next);
    for (size_t s = 0; s < mdp->states; s++) {
        if (now[s] == 0 || mdp->terminal[s])
            continue;
        for (size_t pair = s * mdp->actions; pair < (s + 1) * mdp->actions; pair++) {
            const double share = now[s] * pi[pair];
            reward += share * mdp->mean_reward[pair];
            for (size_t k = mdp->first[pair]; next && share > 1e-30 && k < mdp->first[pair + 1];
                 k++)
                next[mdp->next[k]] += share * mdp->probability[k];
        }
    }
    return reward;
}

static enum plg_status finite_return(struct plg_evaluator *evaluator, const double *theta,
                                     double *mean, const struct plg_work *work,
                                     struct plg_error *error)
{
    struct plg_scratch *scratch = evaluator->scratch;
    const struct plg_mdp *mdp = scratch->setup->env->mdp;
    const struct plg_table *table = plg_table_at(&scratch->other, theta);
    double *const distributions[] = {evaluator->spare, evaluator->spare + mdp->states + 1};
    plg_copy(mdp->states, mdp->start, distributions[0]);
    *mean = 0;
    for (size_t t = 0; t < scratch->setup->params.H; t++) {
        PLG_TRY(plg_work_check(work, error));
        double *next = t + 1 < scratch->setup->params.H ? distributions[(t + 1) % 2] : NULL;
        *mean += step_forward(mdp, table->probability, distributions[t % 2], next);
    }
    return PLG_OK;
}

enum plg_status plg_eval_return(struct plg_evaluator *evaluator, const double *theta,
                                uint32_t iterate, size_t episodes, const struct plg_work *work,
                                struct plg_evaluation *evaluation, struct plg_error *error)
{
    const struct plg_setup *setup = evaluator->scratch->setup;
    *evaluation = (struct plg_evaluation){NAN, 0, NAN};
    if (evaluator->undiscounted)
        return plg_exact_truncated(evaluator->undiscounted, theta, setup->params.H,
                                   &evaluation->mean_return, evaluator->spare, work, error);
    if (evaluator->spare)
        return finite_return(evaluator, theta, &evaluation->mean_return, work, error);
    const struct plg_sampling sampling = sampling_at(setup, theta, iterate, episodes);
    PLG_TRY(plg_sample(evaluator->scratch, &sampling, &evaluator->batch, work, error));
    *evaluation = summed_up(&evaluator->batch.tally);
    return plg_work_check(work, error);
}

static enum plg_status measure(const struct plg_subject *subject, const struct plg_work *work,
                               double *values, struct plg_error *error)
{
    struct plg_evaluator evaluator =
        plg_evaluator_alloc(subject->setup, plg_pool_threads(work->pool), subject->arena);
    PLG_TRY(plg_arena_check(subject->arena, "eval_return", error));
    struct plg_evaluation found;
    PLG_TRY(plg_eval_return(&evaluator, subject->solver->theta, subject->solver->update,
                            PLG_EVAL_EPISODES, work, &found, error));
    values[0] = found.mean_return;
    return PLG_OK;
}

static bool source(const struct plg_solver *solver, struct plg_text *out)
{
    if (plg_solver_has_model(solver))
        return plg_truth_source(solver, out);
    plg_text_add(out, "from %d fresh episodes", PLG_EVAL_EPISODES);
    return false;
}

const struct plg_probe plg_probe_return = {
    .name = "return",
    .metrics =
        (const struct plg_metric[]){
            {.name = "eval_return",
             .help = "The mean undiscounted return of the current policy: of 200 fresh episodes "
                     "that do not count against the run, or exact where a model gives it."},
            {0}},
    .applies = plg_solver_has_policy,
    .measure = measure,
    .source = source,
};
