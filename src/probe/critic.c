#include "probe/critic.h"

#include "base/vector.h"
#include "exact/baseline.h"
#include "exact/finite.h"

enum { TRAJECTORIES = 64, SLOW_TRAJECTORIES = 8, STEPS = 512 };
enum { PART_CRITIC = 1 }; /* tells these trajectories from those of `eval` */

bool plg_solver_has_critic(const struct plg_solver *solver)
{
    return plg_setup_of(solver) && plg_setup_of(solver)->has_critic;
}

static struct plg_baseline true_critic(const struct plg_subject *subject)
{
    return plg_baseline_for(subject->scratch, (struct plg_mixed){.word = PLG_BASELINE_EXACT});
}

/* The exact baseline has learned nothing, and works in its user's scratch. */
static struct plg_baseline critic_of(const struct plg_subject *subject)
{
    const struct plg_baseline *own = subject->update.baseline;
    return own->type == &plg_baseline_exact ? true_critic(subject) : *own;
}

/* What a critic says of these observations, were each the start of an episode. */
static enum plg_status predict(const struct plg_subject *subject, const struct plg_baseline *critic,
                               const struct plg_samples *samples, const struct plg_work *work,
                               double *out, struct plg_error *error)
{
    struct plg_arena *arena = subject->arena;
    const struct plg_block block = {.policy = &subject->setup->policy,
                                    .samples = *samples,
                                    .time = PLG_NEW(arena, float, samples->stride)};
    struct plg_weights weights = {.value = plg_block_array(&block, arena)};
    if (critic->type->alloc_scratch)
        weights.baseline_scratch = critic->type->alloc_scratch(critic, arena);
    PLG_TRY(plg_arena_check(arena, "looking at the critic", error));
    PLG_TRY(plg_baseline_prepare(critic, subject->solver->theta, work, error));
    critic->type->predict(critic, &block, &weights);
    for (size_t i = 0; i < samples->count; i++)
        out[i] = weights.value[i];
    return PLG_OK;
}

static enum plg_status check_states(const struct plg_subject *subject, const struct plg_work *work,
                                    struct plg_critic_check *check, struct plg_error *error)
{
    struct plg_finite_exact *f = plg_finite_exact_of(subject->scratch->exact);
    struct plg_samples states =
        plg_samples_alloc(subject->setup->env, check->count, subject->arena);
    PLG_TRY(plg_arena_check(subject->arena, "looking at the critic", error));
    for (; states.count < check->count; states.count++)
        states.observation[states.count] = (float)states.count;
    const struct plg_baseline critic = critic_of(subject);
    PLG_TRY(predict(subject, &critic, &states, work, check->learned, error));
    PLG_TRY(plg_exact_gradient(&f->exact, subject->solver->theta, work, error));
    plg_copy(check->count, f->values.V, check->truth);
    plg_copy(check->count, f->visits, check->share);
    return PLG_OK;
}

static enum plg_status check_steps(const struct plg_subject *subject, const struct plg_work *work,
                                   struct plg_critic_check *check, struct plg_error *error)
{
    const struct plg_setup *setup = subject->setup;
    const struct plg_baseline critic = critic_of(subject);
    /* The run's own estimator says which steps count, and what follows the horizon. */
    struct plg_estimator estimator = setup->estimator;
    estimator.baseline = &critic;
    estimator.gamma_t |= setup->has_model; /* the true V knows of no horizon, so keep clear of it */
    struct plg_sampling sampling = {.theta = subject->solver->theta,
                                    .key = plg_key_at(setup, PLG_FOR_EVAL, subject->update.number),
                                    .trajectories =
                                        setup->env->slow ? SLOW_TRAJECTORIES : TRAJECTORIES};
    sampling.key.part = PART_CRITIC;
    sampling.least_steps = STEPS;
    struct plg_visits visits = plg_visits_alloc(setup->env, check->count, subject->arena);
    PLG_TRY(plg_arena_check(subject->arena, "looking at the critic", error));
    struct plg_tally tally;
    PLG_TRY(plg_sample_once(subject->scratch, &estimator, &sampling, &visits, work, &tally, error));
    check->count = visits.samples.count;
    check->trajectories = (size_t)tally.trajectories;
    for (size_t i = 0; i < check->count; i++) {
        check->learned[i] = visits.value[i];
        check->truth[i] = visits.to_go[i];
        check->share[i] = visits.weight[i];
        check->position[i] = visits.samples.observation[i];
    }
    if (!setup->has_model)
        return PLG_OK;
    const struct plg_baseline truth = true_critic(subject);
    return predict(subject, &truth, &visits.samples, work, check->truth, error);
}

enum plg_status plg_critic_check(const struct plg_subject *subject, const struct plg_work *work,
                                 struct plg_arena *arena, struct plg_critic_check *check,
                                 struct plg_error *error)
{
    const struct plg_mdp *mdp = subject->setup->env->mdp;
    const size_t count = mdp ? mdp->states : STEPS;
    *check = (struct plg_critic_check){.count = count,
                                       .by_state = mdp,
                                       .learned = PLG_NEW(arena, double, count),
                                       .truth = PLG_NEW(arena, double, count),
                                       .share = PLG_NEW(arena, double, count),
                                       .position = mdp ? NULL : PLG_NEW(arena, double, count)};
    PLG_TRY(plg_arena_check(arena, "looking at the critic", error));
    PLG_TRY((mdp ? check_states : check_steps)(subject, work, check, error));
    double total = 0, squares = 0;
    for (size_t i = 0; i < check->count; i++) {
        const double miss = check->learned[i] - check->truth[i];
        total += check->share[i];
        squares += check->share[i] > 0 ? check->share[i] * miss * miss : 0;
    }
    plg_scale(check->count, 1 / total, check->share);
    check->error = sqrt(squares / total);
    return PLG_OK;
}

static bool applies(const struct plg_solver *solver)
{
    return plg_solver_has_critic(solver) && plg_solver_has_model(solver);
}

static enum plg_status measure(const struct plg_subject *subject, const struct plg_work *work,
                               double *values, struct plg_error *error)
{
    struct plg_critic_check check;
    PLG_TRY(plg_critic_check(subject, work, subject->arena, &check, error));
    values[0] = check.error;
    return PLG_OK;
}

static bool source(const struct plg_solver *solver, struct plg_text *out)
{
    (void)solver;
    plg_text_add(out, "V is exact");
    return true;
}

const struct plg_probe plg_probe_critic = {
    .name = "critic",
    .metrics =
        (const struct plg_metric[]){
            {.name = "value_error",
             .label = "critic's distance from V",
             .help = "The root mean square of the critic's value minus the true V, over the states "
                     "that the policy visits. Unlike critic_error, it is 0 for a perfect critic."},
            {0}},
    .applies = applies,
    .measure = measure,
    .source = source,
};
