/* The updates that a run keeps: on another processor, on disk, and under other settings. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/isa.h"
#include "base/random.h"
#include "run/replay.h"
#include "shell/support.h"

SHELL_SUITE(kept);

static json_t *printed(const char *quantity, size_t update)
{
    return json_incref(json_object_get(succeed("print %s at=%zu", quantity, update), "value"));
}

static json_t *every(const char *quantity, size_t first, size_t last, size_t stride)
{
    json_t *all = json_array();
    for (size_t update = first; update <= last; update += stride)
        json_array_append_new(all, printed(quantity, update));
    return all;
}

static void expect_equal(json_t *a, json_t *b)
{
    cr_assert(json_equal(a, b));
    json_decref(a);
    json_decref(b);
}

static bool is_approximate(const json_t *reply)
{
    const bool flagged = json_is_true(json_object_get(reply, "approximate"));
    cr_assert_eq(flagged, says(reply, "Approximate:"));
    return flagged;
}

static void need_two_instruction_sets(void)
{
    if (plg_isa() == PLG_ISA_BASELINE)
        cr_skip_test("this processor has one instruction set");
}

static void open_elsewhere(void)
{
    setenv("POLGRAD_ISA", "baseline", 1);
    relaunch(1);
    succeed("open a.workspace");
}

static void expect_whole_elsewhere(const char *task)
{
    need_two_instruction_sets();
    const size_t end = (size_t)field(succeed("env %s; run", task), "update");
    cr_assert_gt(end, 60);
    json_t *thetas = every("theta", 0, end, 1), *us = every("u", 1, end, 9);
    json_t *ws = every("w", 1, end, 9);
    cr_assert_not(is_approximate(succeed("probe at=20")));
    succeed("export here.csv; export here.npy; save a.workspace");

    open_elsewhere();
    expect_equal(thetas, every("theta", 0, end, 1));
    expect_equal(us, every("u", 1, end, 9));
    expect_equal(ws, every("w", 1, end, 9));
    cr_assert_not(is_approximate(succeed("print w at=10")));
    cr_assert_not(is_approximate(succeed("probe at=20")), "it was measured before it was saved");
    const double w_error = field(succeed("probe at=10"), "w_error");
    cr_assert(w_error > 0 && is_approximate(succeed("probe at=10")));
    cr_assert(is_approximate(succeed("subproblem at=10")));
    cr_assert(is_approximate(succeed("rate w_error at=12")));
    succeed("rate; export there.npy; export there.plg; export there.svg return");
    expect_same_files("here.npy", "there.npy");

    cr_assert_eq(field(succeed("back 5"), "update"), (double)end - 5);
    cr_assert_eq(field(succeed("run 5; status"), "run"), 1, "going on repeats what happened");
    succeed("export there.csv");
    cr_assert_eq(field(succeed("back 5; set eta=0.001; run 1; status"), "run"), 2);
    cr_assert_not(is_approximate(succeed("probe")), "this update was made here");
    succeed("save a.workspace; open a.workspace; use 1");
    cr_assert(is_approximate(succeed("probe at=10")));
}

Test(kept, cartpole_opens_whole_under_another_instruction_set)
{
    expect_whole_elsewhere("cartpole");
    expect_same_files("here.csv", "there.csv");
}

Test(kept, garnet_opens_whole_under_another_instruction_set)
{
    expect_whole_elsewhere("garnet");
}

Test(kept, lqr_opens_whole_under_another_instruction_set)
{
    expect_whole_elsewhere("lqr");
}

Test(kept, a_long_run_thins_out_and_can_still_be_probed_elsewhere)
{
    need_two_instruction_sets();
    succeed("algo npg hidden=2 H=4 N=2 sgd_iters=2 ref_samples=8; run 10000; save a.workspace");
    json_t *thetas = every("theta", 0, 10000, 1000), *unkept = printed("theta", 4101);
    open_elsewhere();
    expect_equal(thetas, every("theta", 0, 10000, 1000));
    cr_assert(is_approximate(succeed("probe at=4096")));
    const json_t *reply = succeed("print theta at=4101"), *near = json_object_get(reply, "value");
    cr_assert(is_approximate(reply) && json_array_size(unkept) > 10);
    for (size_t i = 0; i < json_array_size(unkept); i++)
        cr_assert_float_eq(json_number_value(json_array_get(near, i)),
                           json_number_value(json_array_get(unkept, i)), 1e-3);
    json_decref(unkept);
    cr_assert(is_approximate(succeed("eval at=4101")));
    fail_with("was not kept", "episode at=4101");
    reply = succeed("back 5900");
    cr_assert(field(reply, "update") == 4096 && says(reply, "nearest that was kept"));
    cr_assert_eq(field(succeed("run 2; status"), "run"), 2);
}

/* A solver is loaded with one update after another, so nothing but its state may carry over. */
Test(kept, every_algorithm_redraws_its_own_bits_in_any_order)
{
    const char *const tasks[] = {"cartpole hidden=3 H=9 ref_samples=8", "garnet states=4", "lqr",
                                 "logistic n=12 d=3", "rosenbrock"};
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 1}, 0);
    size_t tried = 0;
    for (size_t t = 0; t < PLG_COUNT_OF(tasks); t++) {
        succeed("env %s", tasks[t]);
        const struct plg_lab *lab = plg_shell_lab(session_shell());
        const struct plg_family *family = lab->current->plan->algorithm->family;
        for (const struct plg_algorithm *const *row = family->algorithms; *row; row++) {
            char line[64];
            snprintf(line, sizeof line, "algo %s; run 9", (*row)->name);
            if (!attempt(line))
                continue;
            tried++;
            const size_t end = plg_run_standing(lab->current).end;
            struct plg_replay replay = {.run = lab->current};
            for (size_t look = 0; look < 30; look++) {
                const uint32_t update = 1 + (uint32_t)plg_stream_below(&stream, end);
                const enum plg_stance stance = (enum plg_stance)plg_stream_below(&stream, 3);
                struct plg_error error;
                cr_assert_eq(
                    plg_replay_seek(&replay, update, stance, &(struct plg_work){0}, &error), PLG_OK,
                    "%s", error.message);
                cr_assert(stance != PLG_JUST_MADE || replay.solver->batches == PLG_BATCHES_EXACT,
                          "%s on %s", (*row)->name, tasks[t]);
            }
            plg_replay_free(&replay);
        }
    }
    cr_assert_gt(tried, 35);
}

static double megabytes(const char *path)
{
    struct stat about;
    cr_assert_eq(stat(path, &about), 0);
    return (double)about.st_size / 1e6;
}

Test(kept, a_window_is_kept_sparingly_and_replays_to_the_same_bits)
{
    static const char start[] = "env Pendulum-v1 algo=reuse-npg critic_features=8 rounds=1";
    json_t *early = theta_after(1, "%s; run 76; set eta=0.002; run 3", start);
    json_t *late = theta_after(1, "%s; run 153", start);
    relaunch(2);
    succeed("%s; run 150; save a.workspace", start);
    cr_expect_lt(megabytes("a.workspace"), 7);
    relaunch(1);
    succeed("open a.workspace; run 3");
    cr_expect(json_equal(late, json_object_get(succeed("print theta"), "value")));
    succeed("back 77; fork eta=0.002; run 3");
    cr_expect(json_equal(early, json_object_get(succeed("print theta"), "value")));
    json_decref(early);
    json_decref(late);
}

Test(kept, forks_share_their_past_on_disk)
{
    succeed("env bandit");
    for (size_t i = 0; i < 400; i++)
        succeed("step; fork eta=%g", 0.01 + 1e-5 * (double)i);
    json_t *thetas = every("theta", 0, 400, 7);
    json_t *runs =
        json_incref(succeed("export before.csv run=401 w_error; save a.workspace; runs"));
    cr_assert_lt(megabytes("a.workspace"), 5);
    relaunch(1);
    expect_equal(runs, json_incref(succeed("open a.workspace; save b.workspace; runs")));
    cr_assert_lt(megabytes("b.workspace"), 5);
    succeed("drop 200; save b.workspace; open b.workspace; export after.csv run=401 w_error");
    expect_same_files("before.csv", "after.csv");
    expect_equal(thetas, every("theta", 0, 400, 7));
}

Test(kept, older_runs_give_way_once_the_workspace_is_full)
{
    succeed("algo pg hidden=100,100 H=2 N=1");
    for (size_t i = 0; i < 8; i++)
        succeed("algo pg; run 40");
    const struct plg_lab *lab = plg_shell_lab(session_shell());
    size_t bytes = 0;
    for (size_t i = 0; i + 1 < lab->run_count; i++)
        bytes += plg_run_kept_bytes(lab->runs[i]);
    cr_assert(bytes > 100 << 20 && bytes < 140 << 20, "%zu", bytes);
    /* A run that was slow may keep one more update. */
    const double whole = (double)plg_run_kept_bytes(lab->current);
    cr_assert_float_eq((double)plg_run_kept_bytes(lab->runs[6]), whole, 0.1 * whole);
    json_t *theta = printed("theta", 37);
    succeed("use 1");
    expect_equal(theta, printed("theta", 37));
}

Test(kept, set_says_what_starts_afresh)
{
    cr_assert_not(says(succeed("algo pg baseline=value optimizer=plain"), "afresh"));
    cr_assert_not(says(succeed("run 2; set eta=0.001"), "afresh"));
    cr_assert(says(succeed("set critic_hidden=5"), "Starting afresh: the critic."));
    cr_assert_not(says(succeed("set eta=0.002"), "afresh"));
    cr_assert(says(succeed("run 1; fork optimizer=adam"), "afresh: the optimizer's moments."));
    cr_assert_not(says(succeed("run 1; set optimizer=plain; set optimizer=adam"), "afresh"));
}
