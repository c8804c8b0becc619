/* What `probe` says of a step, and of its own reference. */
#include <math.h>
#include <string.h>

#include "probe/ask.h"

TestSuite(accuracy, .timeout = 300);

#define NPG "algo npg eta=0.02 N=10 damping=0.03 sgd_iters=500 kept_steps=256; "

static bool notes(const json_t *reply, const char *text)
{
    const json_t *all = json_object_get(reply, "notes");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (strstr(json_string_value(json_array_get(all, i)), text))
            return true;
    return false;
}

/* What a very short step adds to J, for the root of its KL. */
static double improvement(const char *task, const char *algorithm, double *gain)
{
    json_t *steps = ask("step", 1, "env %s; algo %s estimator=exact optimizer=kl eta=1e-10; step",
                        task, algorithm);
    const json_t *step = json_array_get(steps, 0);
    *gain = number(step, "w_gain");
    json_t *starts = ask("status", 1, "env %s; status", task);
    const double rise = number(step, "J") - number(json_array_get(starts, 0), "J");
    const double kl = number(step, "kl");
    json_decref(steps);
    json_decref(starts);
    return rise / sqrt(kl);
}

Test(accuracy, the_gain_is_the_share_of_the_best_improvement_for_a_kl)
{
    for (const char *const *task = (const char *[]){"garnet theta=random", "lqr", NULL}; *task;
         task++) {
        double plain_gain, natural_gain;
        const double plain = improvement(*task, "pg", &plain_gain);
        const double natural = improvement(*task, "npg", &natural_gain);
        cr_expect_float_eq(natural_gain, 1, 1e-9);
        cr_expect_lt(plain_gain, 0.999, "%s", *task);
        cr_expect_float_eq(plain_gain, plain / natural, 1e-4, "%s: %g, %g", *task, plain_gain,
                           plain / natural);
    }
}

Test(accuracy, a_careful_step_meets_a_reference_of_its_own_damping)
{
    json_t *replies = ask("probe", 2,
                          NPG "run 9; set N=1600 sgd_iters=50000 kept_steps=4096; run 1; probe; "
                              "set ref_damping=0.001 ref_limit=0; probe; "
                              "set ref_damping=0.03 ref_limit=auto; probe");
    const json_t *alike = json_array_get(replies, 0), *unlike = json_array_get(replies, 1);
    const double length = number(alike, "w_star_norm");
    cr_expect_float_eq(number(alike, "w_relative"), number(alike, "w_error") / length, 1e-12);
    cr_expect_lt(number(alike, "w_relative"), 0.35);
    cr_expect_lt(number(alike, "w_floor"), 0.1 * length);
    cr_expect_gt(number(alike, "w_gain"), 0.98);
    cr_expect_gt(number(unlike, "w_relative"), 0.5);
    cr_expect(json_equal(alike, json_array_get(replies, 2)));
    json_decref(replies);
}

/* Each case starves one thing, and is generous with the others. */
Test(accuracy, the_advice_names_what_was_starved)
{
    static const char *const cases[][2] = {
        {"npg N=4 solver=cg cg_iters=100 kept_steps=4096 damping=0.0003", "raise N."},
        {"npg N=4000 kept_steps=16 solver=cg damping=1e-6", "raise kept_steps"},
        {"npg N=4000 kept_steps=8000 sgd_iters=2 damping=1e-5", "raise T"},
        {"npg N=4000 kept_steps=8000 solver=cg damping=1", "lower damping"},
        {"pg N=4000", "plain gradient"},
        {"npg N=20000 kept_steps=20000 solver=cg cg_iters=100 damping=1e-6", "nearly the best"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        json_t *replies = ask("probe", 1,
                              "env garnet states=5 actions=3 "
                              "theta=2,0,-1,0,0,0,-2,1,0,0,2,0,1,0,-1; algo %s; run 1; probe",
                              cases[i][0]);
        cr_expect(notes(json_array_get(replies, 0), cases[i][1]), "%s: %s", cases[i][0],
                  json_string_value(
                      json_array_get(json_object_get(json_array_get(replies, 0), "notes"), 0)));
        json_decref(replies);
    }
}

Test(accuracy, a_noisy_reference_draws_on_alike_for_any_threads_and_within_its_limit)
{
    const char *script = NPG "set ref_samples=32 ref_limit=0; run 6; probe; set ref_limit=100; "
                             "probe; set ref_limit=20000; probe";
    json_t *replies = ask("probe", 1, "%s", script), *threaded = ask("probe", 3, "%s", script);
    cr_expect(json_equal(replies, threaded));
    const json_t *first = json_array_get(replies, 0), *last = json_array_get(replies, 2);
    cr_expect_eq(number(first, "ref_trajectories"), 32);
    cr_expect_eq(number(first, "resolved"), 0);
    cr_expect(notes(first, "Unresolved"));
    cr_expect_leq(number(json_array_get(replies, 1), "ref_trajectories"), 100);
    cr_expect_eq(number(last, "resolved"), 1);
    cr_expect_lt(number(last, "ref_trajectories"), 20000);
    cr_expect_lt(number(last, "w_relative_floor"), 1.0 / 3);
    json_decref(replies);
    json_decref(threaded);
}

/* Once the pole stands, the gradient comes from falls that a small sample never sees. */
Test(accuracy, a_reference_that_may_have_missed_rare_falls_is_unresolved)
{
    size_t unresolved = 0;
    for (int update = 40; update <= 240; update += 50) {
        json_t *replies = ask("probe", 2,
                              NPG "set ref_samples=100; run %d; probe; "
                                  "set ref_samples=10000 ref_limit=0; probe",
                              update);
        const json_t *small = json_array_get(replies, 0), *large = json_array_get(replies, 1);
        const double miss = fabs(number(small, "true_grad_norm") - number(large, "true_grad_norm"));
        if (number(small, "resolved") == 0)
            unresolved++;
        else
            cr_expect_lt(miss, 3 * hypot(number(small, "u_floor"), number(large, "u_floor")));
        json_decref(replies);
    }
    cr_expect_gt(unresolved, 0);
}

Test(accuracy, a_run_that_has_stopped_learning_says_why)
{
    expect_shown("env Pendulum-v1; algo pg eta=0.5 N=16 learn_sigma=on; run 200",
                 "σ has collapsed");
    expect_shown("env CartPole-v1; algo pg eta=1; run 50", "policy has collapsed");
    expect_shown("env CartPole-v1 target=none; algo pg eta=1; run 50", "policy has collapsed");
    expect_shown("env chain; algo pg; step", "exactly 0");
    expect_shown("env MountainCar-v0; algo pg; run 3", "Every episode earns the same");
    json_t *replies = ask("rate", 1,
                          "env bandit; algo pg eta=50 N=1 baseline=none; run 200; rate; "
                          "algo pg estimator=exact eta=0.4; run 2000; rate");
    cr_expect(json_is_true(json_object_get(json_array_get(replies, 0), "stalled")));
    cr_expect(notes(json_array_get(replies, 0), "policy has collapsed"));
    cr_expect(json_is_false(json_object_get(json_array_get(replies, 1), "stalled")));
    json_decref(replies);
}

Test(accuracy, a_method_that_draws_one_episode_is_not_told_to_raise_N)
{
    expect_shown("env chain; algo pg; step", "Raise N");
    expect_shown("env chain; algo actor-critic; step", "Run longer");
    expect_shown("env chain; algo reuse-npg; step", "Run longer");
    expect_shown("env garnet; algo actor-critic; run 20; step", "a larger trace");
    expect_shown("env garnet algo=actor-critic eta=1 entropy=0.2; run 1000; rate", "plot critic");
}

Test(accuracy, a_run_that_has_learnt_has_no_symptom)
{
    json_t *replies = ask("run", 1,
                          "env garnet; algo npg estimator=exact; run 2000; env grid; run; "
                          "env lqr; run; env CartPole-v1; run until score>=475; env cartpole; run");
    for (size_t i = 0; i < json_array_size(replies); i++)
        cr_expect_null(json_object_get(json_array_get(replies, i), "notes"), "reply %zu", i);
    json_decref(replies);
}

Test(accuracy, replies_lead_with_a_few_short_numbers)
{
    expect_shown("env bandit means=0.5,0.123456 noise=0; algo pg estimator=exact eta=0; step",
                 "update 1 · score 0.312 · J 0.312 · gap 0.188 · best_action 0.5\n"
                 "gain 1.00 of the best step of this KL");
    expect_shown("algo pg gamma_t=off; step; probe", "u is biased by design: gamma_t=off.");
}

Test(accuracy, the_horizon_follows_a_raised_discount)
{
    const char *const tasks[] = {"garnet", "chain", "twostate", "stay"};
    for (size_t i = 0; i < PLG_COUNT_OF(tasks); i++) {
        json_t *replies = ask("truth", 1, "env %s gamma=0.999; truth", tasks[i]);
        const json_t *truth = json_array_get(replies, 0);
        cr_expect_float_eq(number(truth, "J_H"), number(truth, "J"),
                           0.02 * fabs(number(truth, "J")), "%s", tasks[i]);
        json_decref(replies);
    }
    expect_shown("env lqr gamma=0.999", "H=4610 ");
    expect_shown("env garnet gamma=0.9", "H=50 ");
    expect_shown("env bandit gamma=0.999", "H=1 ");
    expect_shown("env FrozenLake-v1 gamma=0.999", "H=100 ");
}

Test(accuracy, a_probe_names_what_it_measures)
{
    expect_shown("env garnet gamma=0.999 H=50; algo npg; step; probe", "‖∇Jᴴ‖ ");
    expect_shown("env garnet; algo npg estimator=exact; step; probe", "‖∇J‖ ");
    expect_shown("env garnet; algo npg; step; probe", "w to its own solution ");
}

Test(accuracy, advice_on_a_stall_follows_the_size_of_the_steps)
{
    expect_shown("env garnet; algo pg eta=1e-7; run 300; rate", "too short");
    expect_shown("env garnet; algo pg eta=1e-4; run 300; rate", "too short");
    expect_shown("env garnet; algo pg eta=0.05 N=2 entropy=5; run 2000; rate", "lower eta");
}

Test(accuracy, a_sampled_run_says_that_its_gain_is_unstable)
{
    json_t *replies = ask("run", 1, "env lqr theta=0,1; run 2; env lqr; run 2");
    cr_expect(notes(json_array_get(replies, 0), "K_star"));
    cr_expect_not(notes(json_array_get(replies, 1), "K_star"));
    json_decref(replies);
}
