/* The metrics of a critic, of the entropy and of PPO's clipping, against plain computations. */
#include "probe/critic.h"
#include "probe/ask.h"

static double recorded(const struct plg_pg *pg, enum plg_pg_metric metric)
{
    return pg->solver.row[metric];
}

/* On `stay` at θ = 1/2, the return to go from any step has mean 1 and variance 2. */
Test(critic, a_perfect_critic_errs_by_the_spread_of_the_returns)
{
    struct plg_pg *pg = test_pg("stay", "pg", "baseline=exact eta=0 N=4000 kept_steps=20000");
    struct test_mean squares = {0};
    for (size_t k = 0; k < 20; k++) {
        test_iterate(pg, 1);
        test_mean_add(&squares, pow(recorded(pg, PLG_PG_CRITIC_ERROR), 2));
        cr_expect_float_eq(recorded(pg, PLG_PG_EXPLAINED_VARIANCE), 0, 1e-9);
    }
    test_expect_mean(&squares, 2, 0, "critic_error²");
    plg_solver_free(&pg->solver);
}

Test(critic, its_metrics_are_the_moments_of_the_kept_steps)
{
    for (const char *const *settings = PLG_WORDS("baseline=linear N=8", "baseline=value N=40");
         *settings; settings++) {
        struct plg_pg *pg = test_pg("CartPole-v1", "ppo", *settings);
        test_iterate(pg, 4);
        const struct plg_visits *visits = &pg->batch.visits;
        const size_t count = visits->samples.count;
        double mass = 0, mean = 0, bias = 0, variance = 0, unexplained = 0;
        for (size_t i = 0; i < count; i++)
            mass += visits->weight[i];
        for (size_t i = 0; i < count; i++) {
            mean += visits->weight[i] / mass * visits->to_go[i];
            bias += visits->weight[i] / mass * (visits->to_go[i] - visits->value[i]);
        }
        for (size_t i = 0; i < count; i++) {
            variance += visits->weight[i] / mass * pow(visits->to_go[i] - mean, 2);
            unexplained +=
                visits->weight[i] / mass * pow(visits->to_go[i] - visits->value[i] - bias, 2);
        }
        cr_expect_float_eq(recorded(pg, PLG_PG_CRITIC_ERROR), sqrt(unexplained + bias * bias),
                           1e-4);
        cr_expect_float_eq(recorded(pg, PLG_PG_EXPLAINED_VARIANCE), 1 - unexplained / variance,
                           1e-5);
        plg_solver_free(&pg->solver);
    }
}

Test(critic, a_small_batch_is_made_up_from_earlier_ones)
{
    struct plg_pg *pg = test_pg("bandit", "pg", "N=1 baseline=linear");
    double weight = 0, squares = 0;
    for (size_t k = 0; k < 12; k++) {
        test_iterate(pg, 1);
        weight = 0.875 * weight + 1;
        squares = 0.875 * squares + pow(pg->batch.visits.to_go[0] - pg->batch.visits.value[0], 2);
        cr_expect_float_eq(recorded(pg, PLG_PG_CRITIC_ERROR), sqrt(squares / weight), 1e-6);
    }
    plg_solver_free(&pg->solver);
}

static struct plg_critic_check checked(struct plg_pg *pg, struct plg_arena *arena)
{
    struct plg_subject subject;
    struct plg_critic_check check;
    SUCCEED(plg_subject_open(&pg->solver, NULL, arena, &subject, &test_error));
    SUCCEED(plg_critic_check(&subject, &test_work, arena, &check, &test_error));
    plg_solver_free(&pg->solver);
    return check;
}

/* At P(right) = 1/2 the corridor's states are worth -12, -10 and -6, and get 6, 4 and 2 visits. */
Test(critic, a_table_is_held_against_the_true_values)
{
    struct plg_arena arena = {0};
    struct plg_pg *pg = test_pg("corridor", "pg", "theta=0,0 eta=0 N=20000 kept_steps=100000");
    test_iterate(pg, 1);
    const struct plg_critic_check check = checked(pg, &arena);
    const double V[] = {-12, -10, -6}, share[] = {3.0 / 6, 2.0 / 6, 1.0 / 6};
    double squares = 0;
    for (size_t s = 0; s < 3; s++)
        squares += share[s] * pow(check.learned[s] - V[s], 2);
    test_expect_close(3, check.truth, V, 1e-9, "V");
    test_expect_close(3, check.share, share, 1e-9, "the shares");
    test_expect_close(3, check.learned, V, 0.03, "the table");
    cr_expect_float_eq(check.error, sqrt(squares), 1e-9);
    plg_arena_free(&arena);
}

/* With x⁺ = x + u, u ~ N(kx, σ²) and a cost of x² + u², V = -Px² - σ²(1 + γP)/(1 - γ). */
Test(critic, on_an_lqr_the_truth_is_the_quadratic_value)
{
    struct plg_arena arena = {0};
    struct plg_pg *pg = test_pg("lqr", "pg",
                                "system=scalar theta=-0.2 sigma=0.5 gamma=0.9 eta=0 "
                                "N=4000 H=100 kept_steps=20000");
    test_iterate(pg, 1);
    const struct plg_critic_check check = checked(pg, &arena);
    const double P = 1.04 / (1 - 0.9 * 0.64);
    cr_assert_gt(check.count, 100);
    for (size_t i = 0; i < check.count; i++)
        cr_assert_float_eq(check.truth[i], -P * pow(check.position[i], 2) - 2.5 * (1 + 0.9 * P),
                           1e-4);
    cr_expect(check.error > 0 && check.error < 0.3, "%g", check.error);
    plg_arena_free(&arena);
}

Test(critic, only_a_baseline_of_the_state_is_one)
{
    expect_refusal("algo pg baseline=mean; plot critic", "needs a method with a critic");
    expect_refusal("algo reinforce; plot critic_error", "has no critic_error");
}

Test(entropy, is_that_of_the_policy_that_drew_the_batch)
{
    const double coin = -0.05 * log(0.05) - 0.95 * log(0.95);
    const double normal = log(0.5 * sqrt(2 * M_PI * M_E));
    const struct {
        const char *task, *settings;
        double entropy;
    } cases[] = {{"corridor", "", coin},
                 {"corridor", "estimator=exact", coin},
                 {"cartpole", "sigma=0.5", normal},
                 {"lqr", "sigma=0.5 estimator=exact", normal},
                 {"Acrobot-v1", "theta=zero", log(3)}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        struct plg_pg *pg = test_pg(cases[i].task, "pg", cases[i].settings);
        test_iterate(pg, 1);
        cr_expect_float_eq(recorded(pg, PLG_PG_ENTROPY), cases[i].entropy, 1e-5, "case %zu", i);
        plg_solver_free(&pg->solver);
    }
}

/* With one minibatch and plain steps, pass k begins where k - 1 passes would have ended. */
Test(clip_fraction, counts_the_ratios_outside_the_range_in_every_pass)
{
    enum { PASSES = 4 };
    double outside = 0, most = 0;
    for (int passes = 1; passes <= PASSES; passes++) {
        struct plg_text settings = {0};
        plg_text_add(&settings, "optimizer=plain eta=1.5 N=100 ppo_epochs=%d", passes);
        struct plg_pg *pg = test_pg("bandit", "ppo", plg_text_string(&settings));
        test_iterate(pg, 1);
        cr_expect_float_eq(recorded(pg, PLG_PG_CLIP_FRACTION), outside / (100 * passes), 1e-12);
        most = recorded(pg, PLG_PG_CLIP_FRACTION);
        double mean = 0;
        for (size_t a = 0; a < pg->solver.dim; a++)
            mean += exp(pg->solver.theta[a]) / (double)pg->solver.dim;
        for (size_t i = 0; i < 100; i++)
            outside +=
                fabs(exp(pg->solver.theta[(size_t)pg->batch.visits.samples.action[i]]) / mean - 1) >
                0.2;
        plg_solver_free(&pg->solver);
        plg_text_free(&settings);
    }
    cr_expect(most > 0.05 && most < 0.75, "%g", most);
}

/* In the corridor, the first entry of a score is 1 - π after `right` and π - 1 after `left`. */
Test(critic, the_rows_of_an_episode_of_actor_critic_add_up_to_its_step)
{
    static const char commands[] =
        "env corridor algo=actor-critic theta=zero trace=0.6 eta=0.05; run 7";
    json_t *episodes = ask("episode", 1, "%s; episode at=6", commands);
    struct plg_pg *pg = test_pg("corridor", "actor-critic", "theta=zero trace=0.6 eta=0.05");
    test_iterate(pg, 6);
    const json_t *episode = json_array_get(episodes, 0);
    double u = 0;
    for (size_t t = 0; t < row_count(episode); t++)
        u += cell(episode, t, "weight") * (1 - cell(episode, t, "probability")) *
             (1 - 2 * cell(episode, t, "action"));
    cr_expect_gt(fabs(u), 0.1);
    cr_expect_float_eq(pg->solver.theta[0] - pg->theta_before[0], 0.05 * u, 1e-5);
    plg_solver_free(&pg->solver);
    json_decref(episodes);
}

/* The policy has changed since, so its own actions would lead the cart elsewhere. */
Test(critic, an_episode_of_actor_critic_shows_the_states_that_its_actions_led_to)
{
    json_t *episodes = ask(
        "episode", 1,
        "env CartPole-v1 algo=actor-critic eta=0.05; step; episode; step; episode; step; episode");
    for (size_t k = 0; k < 3; k++) {
        const json_t *episode = json_array_get(episodes, k),
                     *rows = json_object_get(episode, "rows");
        cr_assert_gt(row_count(episode), 5);
        double before = NAN;
        for (size_t t = 0; t < row_count(episode); t++) {
            const double speed = json_number_value(
                json_array_get(json_object_get(json_array_get(rows, t), "state"), 1));
            cr_assert(t == 0 || (speed > before) == (cell(episode, t - 1, "action") == 1));
            before = speed;
        }
    }
    json_decref(episodes);
}
