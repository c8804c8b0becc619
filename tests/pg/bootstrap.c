/* The observation after the last step, and the value that is taken there. */
#include <stdio.h>

#include "exact/finite.h"
#include "support/support.h"

#define UNITS TEST_SOURCE_DIR "/tests/pg/units.task"

/* A longer horizon draws the same trajectories, and so shows what came after the cut. */
Test(bootstrap, a_block_keeps_the_observation_after_each_last_step)
{
    enum { H = 18 };
    struct plg_pg *cut = test_pg("CartPole-v1", "pg", "N=30 H=18");
    struct plg_pg *longer = test_pg("CartPole-v1", "pg", "N=30 H=19");
    test_iterate(cut, 1);
    test_iterate(longer, 1);
    const struct plg_block *a = cut->batch.sampler.workers[0].block;
    const struct plg_block *b = longer->batch.sampler.workers[0].block;
    size_t cuts = 0;
    for (size_t j = 0; j < a->trajectories; j++) {
        const bool went_on = b->time[b->last[j]] == H;
        cr_assert_eq(a->cut_off[j], went_on);
        cuts += went_on;
        for (size_t k = 0; went_on && k < 4; k++)
            cr_assert_eq(a->ends.observation[k * a->ends.stride + j],
                         b->samples.observation[k * b->samples.stride + b->last[j]]);
        if (!went_on) /* the pole has passed 12° */
            cr_assert_gt(fabsf(a->ends.observation[2 * a->ends.stride + j]), 0.209);
    }
    cr_assert(cuts > 3 && cuts < 27);
    plg_solver_free(&cut->solver);
    plg_solver_free(&longer->solver);
}

static double first_value(const char *settings)
{
    char all[256];
    snprintf(all, sizeof all,
             "pay=1 cost=0 gamma=0.9 H=5 N=16 eta=0 learn_scale=on baseline_memory=16 %s",
             settings);
    struct plg_pg *pg = test_pg(UNITS, "pg", all);
    test_iterate(pg, 150);
    double sum = 0;
    for (size_t j = 0; j < 16; j++)
        sum += pg->batch.sampler.workers[0].weights.value[j];
    plg_solver_free(&pg->solver);
    return sum / 16;
}

/* Every step pays 1. Five steps are worth 4.095, and an endless episode 10. */
Test(bootstrap, a_time_limit_is_not_the_end)
{
    cr_expect_float_eq(first_value("baseline=linear bootstrap=off"), 4.095, 0.01);
    cr_expect_float_eq(first_value("baseline=linear bootstrap=on"), 10, 0.01);
    cr_expect_float_eq(first_value("baseline=value bootstrap=on"), 10, 0.05);
    cr_expect_float_eq(first_value("baseline=value critic_layers=3 bootstrap=on"), 10, 0.05);
}

/* The network starts at 0, so its first targets are the rewards discounted by γλ. */
Test(bootstrap, the_critic_can_be_fitted_to_the_lambda_return)
{
    struct plg_pg *pg = test_pg(
        UNITS, "pg", "pay=1 cost=0 gamma=0.9 H=5 baseline=value critic_target=gae gae_lambda=0.5");
    test_iterate(pg, 1);
    const struct plg_visits *visits = &pg->batch.visits;
    for (size_t i = 0; i < visits->samples.count; i++)
        cr_assert_float_eq(visits->target[i], (1 - pow(0.45, 5 - visits->time[i])) / 0.55, 1e-5);
    plg_solver_free(&pg->solver);
    const double value =
        first_value("baseline=value critic_target=gae gae_lambda=0.5 bootstrap=on");
    cr_expect_float_eq(value, 10, 0.05);
}

Test(bootstrap, termination_is_the_end_even_at_the_time_limit)
{
    cr_expect_float_eq(first_value("baseline=linear bootstrap=on H=1 last=1"), 1, 0.01);
    cr_expect_float_eq(first_value("baseline=linear bootstrap=on H=1 last=2"), 10, 0.01);
}

Test(bootstrap, two_steps_are_enough_to_learn_the_value_of_the_whole_future)
{
    struct plg_pg *pg = test_pg("garnet", "pg",
                                "states=4 actions=3 branching=2 H=2 gamma=0.8 N=500 eta=0 "
                                "gae_lambda=0.5 baseline=linear baseline_memory=5000 "
                                "kept_steps=1000 bootstrap=on");
    test_iterate(pg, 400);
    const struct plg_block *block = pg->batch.sampler.workers[0].block;
    const struct plg_weights *weights = &pg->batch.sampler.workers[0].weights;
    struct plg_exact *exact = pg->scratch->exact;
    SUCCEED(plg_exact_value(exact, pg->solver.theta, &test_work, &test_error));
    const double *V = plg_finite_exact_of(exact)->plain_V;
    for (size_t j = 0; j < block->trajectories; j++) {
        const size_t end = (size_t)block->ends.observation[j], next = block->next[j];
        cr_assert_float_eq(weights->end_value[j], V[end], 0.03 * fabs(V[end]));
        const double last =
            block->reward[next] + 0.8 * weights->end_value[j] - weights->value[next];
        const double first = block->reward[j] + 0.8 * weights->value[next] - weights->value[j];
        cr_assert_float_eq(weights->advantage[j], first + 0.8 * 0.5 * last, 1e-5);
    }
    plg_solver_free(&pg->solver);
}
