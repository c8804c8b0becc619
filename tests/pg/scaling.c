/* The learned scaling of observations, against a twin whose task does the same scaling by hand. */
#include <stdio.h>

#include "probe/accuracy.h"
#include "probe/eval.h"
#include "support/support.h"

#define UNITS TEST_SOURCE_DIR "/tests/pg/units.task"
#define COMMON                                                                            \
    "H=12 hidden=6 output_gain=1 baseline=mean gamma_t=off normalize=off ref_samples=64 " \
    "ref_limit=0 "

Test(scaling, follows_the_mean_and_spread_of_all_earlier_batches)
{
    struct plg_pg *pg = test_pg(UNITS, "pg", COMMON "learn_scale=on N=9 kept_steps=200");
    struct test_mean seen[2] = {0};
    for (size_t update = 0; update < 5; update++) {
        test_iterate(pg, 1);
        const struct plg_scaling scaling = plg_scaling_of(&pg->setup);
        const struct plg_samples *samples = &pg->batch.sampler.workers[0].block->samples;
        for (size_t k = 0; k < 2; k++) {
            const double mean = update ? seen[k].sum / seen[k].count : 0;
            const double spread = update ? sqrt(seen[k].squares / seen[k].count - mean * mean) : 1;
            cr_expect_float_eq(scaling.observation_centre[k], mean, 1e-5 * spread);
            cr_expect_float_eq(scaling.observation_scale[k] * spread, 1, 1e-5);
            for (size_t i = 0; i < samples->count; i++)
                test_mean_add(&seen[k], samples->observation[k * samples->stride + i]);
        }
    }
    plg_solver_free(&pg->solver);
}

/* With no step, a greedy policy must earn the same on the same episodes. */
Test(scaling, the_policy_stays_as_it_was_when_it_moves)
{
    static const char *const policies[] = {COMMON "eta=0 N=8", COMMON "eta=0 N=8 policy=linear"};
    for (size_t k = 0; k < PLG_COUNT_OF(policies); k++) {
        struct plg_pg *pg = test_pg(UNITS, "pg", policies[k]);
        struct plg_evaluation before, after;
        test_iterate(pg, 3);
        const float centre = plg_scaling_of(&pg->setup).observation_centre[0];
        SUCCEED(plg_evaluate(&pg->solver, 20, true, &test_work, &before, &test_error));
        test_iterate(pg, 5);
        pg->solver.update = 3;
        SUCCEED(plg_evaluate(&pg->solver, 20, true, &test_work, &after, &test_error));
        cr_expect_gt(fabsf(plg_scaling_of(&pg->setup).observation_centre[0] - centre), 1);
        test_expect_close(1, &after.mean_return, &before.mean_return, 1e-5, policies[k]);
        plg_solver_free(&pg->solver);
    }
}

Test(scaling, a_rare_event_and_a_constant_stay_in_bounds)
{
    enum { COUNT = 10000 };
    struct plg_arena arena = {0};
    const struct plg_env env = {.observation_size = 2};
    struct plg_visits visits = plg_visits_alloc(&env, COUNT, &arena);
    struct plg_learned_scaling *scaling = plg_learned_scaling_alloc(&env, &arena);
    visits.samples.count = COUNT;
    visits.samples.observation[7] = 1;
    for (size_t i = 0; i < COUNT; i++)
        visits.samples.observation[visits.samples.stride + i] = 0.3F;
    plg_scaling_learn(scaling, &visits, COUNT);
    plg_scaling_advance(scaling);
    cr_expect_float_eq((1 - scaling->centre[0]) * scaling->scale[0], 10, 1e-4);
    cr_expect(scaling->centre[1] == 0.3F && scaling->scale[1] == 1);
    plg_arena_free(&arena);
}

Test(scaling, one_outlier_does_not_change_a_settled_policy)
{
    struct plg_pg *pg = test_pg(UNITS, "pg", COMMON "eta=0 N=1000");
    struct plg_learned_scaling *scaling = pg->setup.learned_scaling;
    struct plg_evaluation before, after;
    test_iterate(pg, 3);
    const float scale = scaling->scale[0];
    SUCCEED(plg_evaluate(&pg->solver, 20, true, &test_work, &before, &test_error));
    pg->batch.visits.samples.observation[0] = 30000;
    plg_scaling_learn(scaling, &pg->batch.visits, 12000);
    plg_pg_advance_scaling(pg);
    SUCCEED(plg_evaluate(&pg->solver, 20, true, &test_work, &after, &test_error));
    cr_expect_lt(scaling->scale[0], scale / 5);
    test_expect_close(1, &after.mean_return, &before.mean_return, 1e-5, "the return");
    plg_solver_free(&pg->solver);
}

/* With no past, either rule moves each parameter by η, however large the first gradient was. */
Test(scaling, a_step_rule_starts_again_when_the_first_one_comes_in)
{
    static const char *const rules[] = {COMMON "policy=linear eta=1e-6 optimizer=adam",
                                        COMMON "policy=linear eta=1e-6 optimizer=adagrad"};
    for (size_t k = 0; k < PLG_COUNT_OF(rules); k++) {
        struct plg_pg *pg = test_pg(UNITS, "pg", rules[k]);
        test_iterate(pg, 2);
        for (size_t j = 0; j < pg->solver.dim; j++)
            cr_expect_float_eq(fabs(pg->solver.theta[j] - pg->theta_before[j]), 1e-6, 1e-8);
        plg_solver_free(&pg->solver);
    }
}

/* A solver with no scaling, on a task that is scaled as `pg` is now. */
static struct plg_pg *twin_of(const struct plg_pg *pg, const char *algorithm, const char *settings)
{
    const struct plg_scaling scaling = plg_scaling_of(&pg->setup);
    const float *centre = scaling.observation_centre, *scale = scaling.observation_scale;
    char all[512];
    snprintf(all, sizeof all, "%s scale_obs=off centre1=%.9g scale1=%.9g centre2=%.9g scale2=%.9g",
             settings, centre[0], scale[0], centre[1], scale[1]);
    return test_pg(UNITS, algorithm, all);
}

static void expect_same_looks(const struct plg_pg *pg, const struct plg_pg *twin, const char *what)
{
    struct plg_evaluation found[2];
    double values[2][PLG_PROBE_MAX_METRICS];
    for (size_t k = 0; k < 2; k++) {
        const struct plg_solver *solver = k ? &twin->solver : &pg->solver;
        struct plg_probe_memory memory = {0};
        SUCCEED(plg_evaluate(solver, 20, true, &test_work, &found[k], &test_error));
        SUCCEED(plg_probe_measure(&plg_probe_sampled_accuracy, solver, &memory, &test_work,
                                  values[k], &test_error));
        plg_probe_memory_free(&memory);
    }
    test_expect_close(1, &found[0].mean_return, &found[1].mean_return, 1e-3, what);
    /* Their references fit different baselines, and so agree only within their noise. */
    cr_expect_float_eq(values[0][PLG_TRUE_GRAD_NORM], values[1][PLG_TRUE_GRAD_NORM],
                       values[0][PLG_U_FLOOR], "%s", what);
}

/* The twin makes the last `together` of five updates, under the one scaling of the fifth. So an
 * algorithm that corrects an earlier gradient must have kept the scaling since it took that. */
static void expect_like_twin(const char *algorithm, const char *more, size_t together)
{
    char settings[256];
    snprintf(settings, sizeof settings, COMMON "learn_scale=on %s", more);
    struct plg_pg *pg = test_pg(UNITS, algorithm, settings);
    struct plg_pg *earlier = test_pg(UNITS, algorithm, settings);
    test_iterate(pg, 5);
    test_iterate(earlier, 5 - together);
    struct plg_pg *twin = twin_of(pg, algorithm, settings);
    if (!pg->holds_scaling || together == 2) /* the first of those updates would have */
        plg_pg_advance_scaling(earlier);
    PLG_STATE_COPY(&earlier->solver.state, &twin->solver.state);
    test_iterate(twin, together);
    cr_expect_float_eq(plg_scaling_of(&pg->setup).observation_scale[0], 0.004, 0.003);
    test_expect_close(pg->solver.dim, pg->u, twin->u, 2e-3, algorithm);
    test_expect_close(pg->solver.dim, pg->solver.theta, twin->solver.theta, 2e-3, algorithm);
    test_expect_close(1, &pg->solver.row[PLG_PG_KL], &twin->solver.row[PLG_PG_KL], 1e-2, algorithm);
    expect_same_looks(pg, twin, algorithm);
    plg_solver_free(&pg->solver);
    plg_solver_free(&earlier->solver);
    plg_solver_free(&twin->solver);
}

Test(scaling, an_update_and_its_probes_use_the_one_in_force)
{
    expect_like_twin("trpo", "N=8 damping=0.1", 1);
    expect_like_twin("ppo", "N=8", 1);
    expect_like_twin("npg.algo", "", 1);
}

Test(scaling, it_stands_still_while_an_earlier_gradient_is_in_use)
{
    expect_like_twin("srvr-npg", "m=9 ess_min=0", 3);
    expect_like_twin("svrpg", "m=2 ess_min=0", 2);
    expect_like_twin("storm-pg", "ess_min=0", 3);
    expect_like_twin("srvr-pg.algo", "", 3);
    expect_like_twin("hapg.algo", "", 3);
}

Test(scaling, a_recursion_starts_again_when_the_first_one_comes_in)
{
    struct plg_pg *pg = test_pg(UNITS, "srvr-pg", COMMON "learn_scale=on m=2 ess_min=0");
    struct plg_pg *file = test_pg(UNITS, "srvr-pg.algo", COMMON "learn_scale=on");
    static const double inner[] = {0, 0, 1, 0, 1}, drawn[] = {24, 48, 56, 64, 72};
    for (size_t k = 0; k < PLG_COUNT_OF(inner); k++) {
        const float before = plg_scaling_of(&pg->setup).observation_centre[0];
        test_iterate(pg, 1);
        test_iterate(file, 1);
        cr_expect_eq(pg->solver.row[PLG_PG_INNER], inner[k]);
        cr_expect_eq(plg_scaling_of(&pg->setup).observation_centre[0] != before, k % 2);
        cr_expect_eq(file->solver.row[PLG_PG_TRAJECTORIES], drawn[k]);
    }
    plg_solver_free(&pg->solver);
    plg_solver_free(&file->solver);
}

/* Powers of two, so that little is rounded differently. */
Test(scaling, the_defaults_take_the_same_steps_whatever_the_unit_of_reward)
{
    static const char *const algorithms[] = {"trpo", "ppo"};
    static const char *const units[] = {"H=50 cost=1048576", "H=50 cost=0.0009765625"};
    for (size_t k = 0; k < PLG_COUNT_OF(algorithms); k++) {
        struct plg_pg *plain = test_pg(UNITS, algorithms[k], "H=50");
        test_iterate(plain, 4);
        for (size_t i = 0; i < PLG_COUNT_OF(units); i++) {
            struct plg_pg *pg = test_pg(UNITS, algorithms[k], units[i]);
            test_iterate(pg, 4);
            test_expect_close(pg->solver.dim, pg->solver.theta, plain->solver.theta, 1e-3,
                              units[i]);
            plg_solver_free(&pg->solver);
        }
        plg_solver_free(&plain->solver);
    }
}
