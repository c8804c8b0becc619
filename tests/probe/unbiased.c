/* What training itself estimates, at η = 0 so that θ stays put while the baselines learn. */
#include <stdio.h>

#include "exact/moments.h"
#include "support/support.h"

#define FROZEN "optimizer=plain eta=0 gae_lambda=1 gamma_t=on normalize=off "
#define SMALL_MDP "states=3 actions=2 branching=2 H=6 gamma=0.7 theta=0.5,0,-0.4,0.3,0,0.8 "

enum { MOST_PARAMETERS = 6 };

static void find_gradient(struct plg_pg *pg, double *gradient)
{
    double J;
    cr_assert_leq(pg->solver.dim, MOST_PARAMETERS);
    SUCCEED(plg_exact_truncated(pg->scratch->exact, pg->solver.theta, pg->setup.params.H, &J,
                                gradient, &test_work, &test_error));
}

/* The largest error of the mean of u, in standard errors. Says whether the run owns up to a bias.
 */
static double largest_error(const char *task, const char *settings, size_t updates, bool *labelled)
{
    struct plg_pg *pg = test_pg(task, "pg", settings);
    struct test_mean means[MOST_PARAMETERS] = {0};
    for (size_t k = 0; k < updates; k++) {
        test_iterate(pg, 1);
        for (size_t j = 0; j < pg->solver.dim; j++)
            test_mean_add(&means[j], pg->u[j]);
    }
    double gradient[MOST_PARAMETERS], largest = 0;
    find_gradient(pg, gradient);
    for (size_t j = 0; j < pg->solver.dim; j++)
        largest = fmax(largest, fabs(means[j].sum / means[j].count - gradient[j]) /
                                    test_mean_error(&means[j]));
    *labelled = strstr(plg_text_string(&pg->solver.caveats), "biased");
    plg_solver_free(&pg->solver);
    return largest;
}

static void check_baselines(const char *task, const char *options, size_t updates)
{
    const char *const *baselines = PLG_WORDS("none", "mean", "linear", "value", "exact", "-2");
    for (const char *const *estimator = PLG_WORDS("reinforce", "gpomdp"); *estimator; estimator++)
        for (size_t b = 0; baselines[b]; b++)
            for (int N = 1; N <= 2; N++) {
                char settings[256];
                snprintf(settings, sizeof settings, FROZEN "%s estimator=%s baseline=%s N=%d",
                         options, *estimator, baselines[b], N);
                bool labelled;
                const double error = largest_error(task, settings, updates, &labelled);
                cr_expect(error < 4.5 && !labelled, "%s: %g standard errors", settings, error);
            }
}

Test(unbiased, every_baseline_on_a_finite_task)
{
    check_baselines("garnet", SMALL_MDP, 20000);
}

/* Here `linear` is a regression and `value` a network. */
Test(unbiased, every_baseline_on_an_lqr)
{
    check_baselines("lqr", "H=5 critic_iters=2 critic_hidden=8", 8000);
}

Test(unbiased, each_biased_option_is_found_and_labelled)
{
    const char *const *options = PLG_WORDS("baseline=none gae_lambda=0.5", "gamma_t=off",
                                           "normalize=on", "baseline=linear gae_lambda=0 H=2");
    for (; *options; options++) {
        char settings[256];
        snprintf(settings, sizeof settings, FROZEN SMALL_MDP "N=8 %s", *options);
        bool labelled;
        const double error = largest_error("garnet", settings, 20000, &labelled);
        cr_expect(error > 6 && labelled, "%s: %g standard errors", *options, error);
    }
}

/* Its bias is 1/k at the k-th trajectory, so it shows only across many short runs. */
Test(unbiased, the_running_baseline_is_not)
{
    struct test_mean mean = {0};
    double gradient[MOST_PARAMETERS];
    for (int seed = 1; seed <= 400; seed++) {
        char settings[256];
        snprintf(settings, sizeof settings, FROZEN "means=1,0 baseline=running N=2 seed=%d", seed);
        struct plg_pg *pg = test_pg("bandit", "pg", settings);
        test_iterate(pg, 1);
        test_mean_add(&mean, pg->u[0]);
        find_gradient(pg, gradient);
        cr_assert(strstr(plg_text_string(&pg->solver.caveats), "biased"));
        plg_solver_free(&pg->solver);
    }
    test_expect_mean(&mean, gradient[0] / 2, 0, "half the gradient");
    cr_expect_gt(gradient[0] / 2, 6 * test_mean_error(&mean));
}

/* E‖u‖² = (1 - 1/N) ‖∇J^H‖² + ν/N */
Test(unbiased, the_abc_identity_holds)
{
    for (const char *const *estimator = PLG_WORDS("reinforce", "gpomdp"); *estimator; estimator++)
        for (size_t N = 1; N <= 1000; N = N < 10 ? N + 3 : 10 * N) {
            char settings[256];
            snprintf(settings, sizeof settings, FROZEN SMALL_MDP "baseline=none estimator=%s N=%zu",
                     *estimator, N);
            struct plg_pg *pg = test_pg("garnet", "pg", settings);
            struct test_mean square = {0};
            for (size_t k = 0; k < 500 + 20000 / N; k++) {
                test_iterate(pg, 1);
                test_mean_add(&square, plg_dot(pg->solver.dim, pg->u, pg->u));
            }
            const struct plg_moment_request request = {
                pg->setup.params.estimator == PLG_ESTIMATOR_REINFORCE, pg->setup.params.gamma,
                pg->setup.params.H, NULL};
            struct plg_moments moments;
            SUCCEED(plg_exact_moments(plg_table_of(&pg->batch.policy), &request, &moments,
                                      &test_work, &test_error));
            double gradient[MOST_PARAMETERS];
            find_gradient(pg, gradient);
            const double signal = plg_dot(pg->solver.dim, gradient, gradient),
                         share = 1 / (double)N;
            test_expect_mean(&square, (1 - share) * signal + share * moments.second, 0, settings);
            plg_solver_free(&pg->solver);
        }
}

Test(unbiased, normalising_ignores_a_constant_baseline)
{
    struct plg_pg *plain = test_pg("cartpole", "pg", FROZEN "normalize=on baseline=none");
    struct plg_pg *shifted = test_pg("cartpole", "pg", FROZEN "normalize=on baseline=30");
    test_iterate(plain, 1);
    test_iterate(shifted, 1);
    test_expect_close(plain->solver.dim, shifted->u, plain->u, 1e-4, "u");
    plg_solver_free(&plain->solver);
    plg_solver_free(&shifted->solver);
}

Test(unbiased, a_batch_in_steps_has_at_least_that_many)
{
    struct plg_pg *pg = test_pg("CartPole-v1", "pg", "N=1000steps");
    double steps = 0;
    for (size_t k = 0; k < 50; k++) {
        test_iterate(pg, 1);
        cr_expect_geq(pg->batch.tally.steps, 1000);
        steps += pg->batch.tally.steps;
    }
    cr_expect_eq(pg->solver.row[PLG_PG_ENV_STEPS], steps);
    cr_expect_lt(steps, 50 * 1500);
    plg_solver_free(&pg->solver);
}
