/* A run is a pure function of its settings and seed. */
#include "shell/support.h"

SHELL_SUITE(exactness);

static void expect_equal(const json_t *expected, json_t *actual, const char *what, const char *how)
{
    cr_expect(json_array_size(expected) > 0 && json_equal(expected, actual), "%s: %s", what, how);
    json_decref(actual);
}

Test(exactness, threads_and_looking_change_nothing)
{
    const char *const algorithms[] = {"pg", "npg", "srvr-pg", "srvr-npg"};
    for (size_t i = 0; i < PLG_COUNT_OF(algorithms); i++) {
        const char *name = algorithms[i], *settings = "N=300 B=150 H=30 ref_samples=50";
        json_t *theta = theta_after(1, "algo %s %s; run 5; export 1.csv", name, settings);
        for (size_t threads = 2; threads <= 7; threads += 5) {
            expect_equal(theta,
                         theta_after(threads, "algo %s %s; run 5; export n.csv", name, settings),
                         name, "threads");
            expect_same_files("1.csv", "n.csv");
        }
        expect_equal(theta,
                     theta_after(2,
                                 "algo %s %s; eval 9; step; eval 9; step; probe at=1; print w; "
                                 "variance samples=50; step 2; print fisher; step",
                                 name, settings),
                     name, "looking");
        json_decref(theta);
    }
}

static void check_every_way(const char *task, const char *algorithm)
{
    struct plg_text start = {0};
    plg_text_add(&start, "env %s; algo %s", task, algorithm);
    json_t *theta = theta_after(1, "%s; run 20; export run.plg", start.data);
    json_decref(theta_after(2, "%s; run 7; save run.workspace", start.data));
    expect_equal(theta, theta_after(1, "open run.workspace; run 13"), start.data, "opened");
    expect_equal(theta, theta_after(2, "%s; run 30; back 10", start.data), start.data, "rewound");
    expect_equal(theta, theta_after(1, "%s; run 7; fork; run 13", start.data), start.data,
                 "forked");
    expect_equal(theta, theta_after(1, "source run.plg"), start.data, "as a script");
    json_decref(theta);
    plg_text_free(&start);
}

static bool starts(const char *task, const char *algorithm)
{
    relaunch(1);
    succeed("env %s", task);
    struct plg_change change = {0};
    struct plg_plan *plan = NULL;
    struct plg_run *run = NULL;
    struct plg_error error;
    plg_config_set(&change.set, "algo", algorithm);
    const bool started = plg_plan_derive(plg_shell_lab(session_shell())->current->plan, &change,
                                         &(struct plg_work){0}, &plan, &error) == PLG_OK &&
                         plg_run_alloc(plan, &run, &error) == PLG_OK;
    plg_run_release(run);
    plg_plan_release(plan);
    plg_change_free(&change);
    return started;
}

Test(exactness, every_algorithm_saves_rewinds_forks_and_exports_bit_for_bit)
{
    const char *const tasks[] = {"cartpole H=30 hidden=8", "garnet", "logistic n=60 d=5",
                                 "rosenbrock"};
    for (const struct plg_family *const *family = plg_families; *family; family++)
        for (const struct plg_algorithm *const *row = (*family)->algorithms; *row; row++) {
            size_t checked = 0;
            for (size_t i = 0; i < PLG_COUNT_OF(tasks) && checked == 0; i++)
                if (starts(tasks[i], (*row)->name)) {
                    check_every_way(tasks[i], (*row)->name);
                    checked++;
                }
            cr_expect_gt(checked, 0, "%s starts on none of the tasks", (*row)->name);
        }
}

Test(exactness, a_script_has_the_changes_made_on_the_way)
{
    json_t *theta = theta_after(1, "env Pendulum-v1 seed=4; algo srvr-pg H=20 eta=0.003; run 4; "
                                   "set optimizer=adagrad; run 3; set gamma=0.9 eta=0.02; run 5; "
                                   "fork algo=npg; run 4; back 2; set N=3; run 2; set B=2; "
                                   "export run.plg; run 1");
    expect_equal(theta, theta_after(1, "source run.plg; run 1"), "changes", "as a script");
    json_decref(theta);
}

Test(exactness, going_back_follows_the_log_until_a_setting_changes)
{
    json_t *theta = theta_after(1, "algo pg eta=0.01; run 5; set eta=0.05; run 5");
    cr_assert_eq(field(succeed("back 8; show eta"), "eta"), 0.01);
    cr_assert_eq(field(succeed("run 8; show eta"), "eta"), 0.05);
    cr_assert(json_equal(theta, json_object_get(succeed("print theta"), "value")));
    cr_assert_eq(json_array_size(json_object_get(succeed("runs"), "rows")), 1);

    cr_assert(says(succeed("back 3; set eta=0.2; step"), "Run 2 forks from run 1 after update 7"));
    cr_assert(json_equal(theta, json_object_get(succeed("use 1; print theta"), "value")));
    cr_assert_eq(field(succeed("show eta"), "eta"), 0.05);
    cr_assert_eq(field(succeed("set eta=0.3; reset; show eta"), "eta"), 0.3);
    cr_assert_eq(field(succeed("drop 1; status at=3"), "update"), 3);
    json_decref(theta);
}

Test(exactness, a_step_size_of_zero_stops_theta_under_any_rule)
{
    const char *const rules[] = {"plain", "adagrad", "adam schedule=sqrt", "kl"};
    for (size_t i = 0; i < PLG_COUNT_OF(rules); i++) {
        json_t *theta = theta_after(1, "algo pg optimizer=%s eta=1e-3; run 2", rules[i]);
        cr_expect(
            json_equal(theta, json_object_get(succeed("eta=0; run 2; print theta"), "value")));
        json_decref(theta);
    }
}

Test(exactness, a_refused_update_leaves_the_last_good_state)
{
    const char *start = "env ridge n=40 d=4; algo gd eta=1e6 safeguard=off";
    const json_t *result = succeed("%s; run 1000", start);
    cr_assert(json_is_true(json_object_get(result, "diverged")) && says(result, "refused"));
    const double good = field(result, "update");
    json_t *theta = json_incref(json_object_get(succeed("print theta"), "value"));
    result = succeed("set eta=1e-3; run 1");
    cr_assert(json_is_false(json_object_get(result, "diverged")));
    cr_assert_eq(field(result, "update"), good + 1);
    expect_equal(theta, theta_after(1, "%s; run %g", start, good), "diverged", "stands");
    json_decref(theta);
}

Test(exactness, threads_that_share_the_points_of_a_curve_measure_the_same)
{
    for (size_t threads = 1; threads <= 3; threads += 2) {
        relaunch(threads);
        succeed("env cartpole hidden=4 H=20 ref_samples=100 ref_limit=0; run 12; "
                "export %zu.csv w_gain eval_return",
                threads);
    }
    expect_same_files("1.csv", "3.csv");
}

Test(exactness, a_step_on_a_slow_task_draws_a_reference_only_for_a_program)
{
    for (int json = 0; json < 2; json++) {
        char *said = output_of(0,
                               POLGRAD " %s -c \"env '" TEST_BUILD_DIR
                                       "/tests/countdown.so' H=10 hidden=2 slow=on; step\"",
                               json ? "--json" : "");
        cr_expect_eq(strstr(said, "w_gain") != NULL, json, "%s", said);
        cr_expect_eq(strstr(said, "`probe` holds") == NULL, json, "%s", said);
        free(said);
    }
}
