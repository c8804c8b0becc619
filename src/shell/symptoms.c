#include "shell/symptoms.h"

#include <math.h>

#include "pg/pg.h"
#include "plot/figure.h"
#include "probe/assumptions.h"
#include "run/measure.h"

static const double NARROW_SIGMA = 0.05; /* as a share of the first σ */
static const double LOW_ENTROPY = 0.03;  /* as a share of a uniform policy's */
static const double STILL_KL = 1e-4;
static const double SMALL_GAP = 0.01; /* as a share of the first gap */
static const double MOST_OF_GAIN = 0.9;

static double recorded(const struct plg_run *run, const struct plg_solver *solver,
                       enum plg_pg_metric metric, uint32_t update)
{
    return plg_run_value(run, plg_column_of_row(solver, metric), update);
}

static bool sigma_has_collapsed(const struct plg_run *run, const struct plg_solver *solver,
                                uint32_t update)
{
    return recorded(run, solver, PLG_PG_SIGMA, update) <
           NARROW_SIGMA * recorded(run, solver, PLG_PG_SIGMA, 1);
}

/* A baseline that has yet to learn the return leaves noise in u, though the gradient is 0. */
static bool returns_are_alike(const struct plg_run *run, const struct plg_solver *solver,
                              uint32_t update)
{
    const double last = recorded(run, solver, PLG_PG_RETURN, update);
    return solver->common.target.word == PLG_NO_WORD && update > 1 &&
           last == recorded(run, solver, PLG_PG_RETURN, update - 1) &&
           last == recorded(run, solver, PLG_PG_SCORE, update);
}

/* Whether the score has risen, and still has most of the largest gain that it ever had. */
static bool keeps_its_gain(const struct plg_run *run, const struct plg_solver *solver,
                           uint32_t update)
{
    const double edges[] = {1, (double)update + 1};
    struct plg_bucket scores;
    plg_run_buckets(run, plg_column_of_row(solver, PLG_COST_UPDATES),
                    plg_column_of_row(solver, PLG_PG_SCORE), edges, 1, &scores);
    const double first = recorded(run, solver, PLG_PG_SCORE, 1);
    return scores.count > 0 && recorded(run, solver, PLG_PG_SCORE, update) - first >
                                   MOST_OF_GAIN * (scores.max - first);
}

/* The best policy is often deterministic too. With neither a model nor a target, only the run's own
 * past can say whether it has done well. */
static bool seems_solved(const struct plg_run *run, const struct plg_solver *solver,
                         uint32_t update)
{
    const struct plg_mixed target = solver->common.target;
    return target.word == PLG_NO_WORD
               ? recorded(run, solver, PLG_PG_RETURN, update) >= target.number
               : keeps_its_gain(run, solver, update);
}

bool plg_run_is_suspect(const struct plg_run *run, uint32_t update)
{
    const struct plg_solver *solver = run->solver;
    const struct plg_setup *setup = plg_setup_of(solver);
    if (!setup || update == 0 || (!setup->has_model && seems_solved(run, solver, update)))
        return false;
    return recorded(run, solver, PLG_PG_GRAD_NORM, update) == 0 ||
           returns_are_alike(run, solver, update) || sigma_has_collapsed(run, solver, update) ||
           (setup->env->actions > 1 && recorded(run, solver, PLG_PG_KL, update) < STILL_KL);
}

/* The best policy of a model is deterministic too, and its gradient is 0. */
static bool is_near_the_best(struct plg_replay *replay, uint32_t update,
                             const struct plg_work *work)
{
    struct plg_column gap;
    struct plg_error error;
    if (!plg_column_named(replay->solver, "reg_gap", &gap) ||
        plg_replay_measure(replay, gap.probe, 0, work, &error) != PLG_OK ||
        plg_replay_measure(replay, gap.probe, update, work, &error) != PLG_OK)
        return false;
    return plg_run_value(replay->run, gap, update) <=
           SMALL_GAP * plg_run_value(replay->run, gap, 0);
}

/* Over the states that the update visited, as a share of a uniform policy's; NaN if unknown. */
static double entropy_share(const struct plg_solver *solver, const struct plg_work *work)
{
    struct plg_arena arena = {0};
    struct plg_subject subject;
    struct plg_error error;
    double entropy = NAN;
    if (plg_subject_open(solver, NULL, &arena, &subject, &error) == PLG_OK) {
        const struct plg_batch *batch = subject.update.batch;
        struct plg_exact *exact = subject.scratch->exact;
        if (batch)
            entropy = subject.setup->policy.kernels->entropy(&batch->policy, &batch->visits.samples,
                                                             batch->visits.weight,
                                                             subject.scratch->policy) /
                      batch->visits.live_share;
        else if (exact && plg_exact_gradient(exact, solver->theta, work, &error) == PLG_OK)
            entropy = exact->model->entropy(exact);
    }
    plg_arena_free(&arena);
    return entropy / log((double)plg_setup_of(solver)->env->actions);
}

bool plg_call_note_symptoms(struct plg_call *call, struct plg_replay *replay, uint32_t update,
                            const struct plg_work *work)
{
    struct plg_error error;
    if (plg_replay_seek(replay, update, PLG_JUST_MADE, work, &error) != PLG_OK)
        return false;
    const struct plg_run *run = replay->run;
    const struct plg_solver *solver = replay->solver;
    const bool sampled = plg_setup_of(solver)->sampled;
    const double sigma = recorded(run, solver, PLG_PG_SIGMA, update);
    const bool narrow = sigma_has_collapsed(run, solver, update);
    const bool certain =
        plg_setup_of(solver)->env->actions > 1 && entropy_share(solver, work) < LOW_ENTROPY;
    const bool flat = recorded(run, solver, PLG_PG_GRAD_NORM, update) == 0;
    const char *more = plg_steps_from_batches(solver) ? "Raise N or H." : "Run longer, or raise H.";
    /* Measuring moves the replay, which may free the solver, so it comes last. */
    if (!(narrow || certain || flat || returns_are_alike(run, solver, update)) ||
        is_near_the_best(replay, update, work))
        return false;
    if (narrow)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "σ has collapsed to %s, so the policy hardly explores. Start again with a "
                     "smaller eta, some entropy, or learn_sigma=off.",
                     plg_number_brief(sigma, 2).text);
    else if (certain)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The policy has collapsed: it nearly always takes the same action in a state, "
                     "and so cannot learn of better ones. Start again with a smaller eta, or some "
                     "entropy.");
    else if (!flat)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "Every episode earns the same, as when none finds the goal, so u is only "
                     "noise. %s",
                     more);
    else if (sampled)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The gradient is exactly 0: no episode of the batch did better than another, "
                     "as when none finds a reward. %s",
                     more);
    else
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The gradient is exactly 0, so θ is at a stationary point that is not the "
                     "best. Start elsewhere, as with theta=random.");
    return true;
}
