#include <criterion/criterion.h>
#include <math.h>
#include <unistd.h>

#include "lab/lab.h"
#include "run/record.h"
#include "run/train.h"

static struct plg_lab *lab;
static struct plg_error error;
static const struct plg_work alone;

#define SUCCEED(call) cr_assert_eq(call, PLG_OK, "%s", error.message)

static struct plg_plan *derive(const char *task, const char *settings)
{
    struct plg_change change = {.type = task ? plg_task_type_named(task) : NULL};
    struct plg_plan *plan;
    plg_config_layer(&change.set, settings);
    SUCCEED(plg_plan_derive(task ? NULL : lab->current->plan, &change, &alone, &plan, &error));
    plg_change_free(&change);
    return plan;
}

static struct plg_run *begin(const char *settings)
{
    struct plg_plan *plan = derive("cartpole", settings);
    SUCCEED(plg_lab_begin(lab, plan, &error));
    plg_plan_release(plan);
    return lab->current;
}

static void set(const char *settings)
{
    struct plg_plan *plan = derive(NULL, settings);
    SUCCEED(plg_run_set_plan(lab->current, plan, &error));
    plg_plan_release(plan);
}

static void submit(struct plg_training *training, double updates)
{
    struct plg_goal goal;
    SUCCEED(plg_goal_ahead(lab->current, &(struct plg_amount){.count = updates}, &goal, &error));
    plg_training_prepare(training, lab->current, &goal);
    plg_job_submit(lab->pool, &training->job);
}

static enum plg_outcome finish(struct plg_training *training)
{
    plg_job_wait(lab->pool, &training->job);
    plg_training_end(training);
    return training->outcome;
}

static enum plg_outcome train(double updates)
{
    struct plg_training training;
    submit(&training, updates);
    return finish(&training);
}

static struct plg_column column(const char *name)
{
    struct plg_column found;
    SUCCEED(plg_column_find(lab->current->solver, name, &found, &error));
    return found;
}

static double hash_at(const struct plg_run *run, uint32_t update)
{
    return plg_history_get(&run->record->history, PLG_COLUMN_HASH, update);
}

static void open_lab(void)
{
    SUCCEED(plg_lab_alloc(3, NULL, &lab, &error));
}

static void close_lab(void)
{
    plg_lab_free(lab);
}

TestSuite(run, .init = open_lab, .fini = close_lab, .timeout = 120);

/* Every replayed θ is checked against the history, so a replay that succeeds is exact. */
static void expect_replay_from_the_start(struct plg_run *run)
{
    struct plg_replay replay = {.run = run};
    plg_checkpoints_free(&run->record->checkpoints);
    for (uint32_t update = 1; update <= plg_run_standing(run).end; update++) {
        SUCCEED(plg_replay_seek(&replay, update, PLG_JUST_MADE, &alone, &error));
        cr_assert_eq(replay.solver->update, update);
    }
    plg_replay_free(&replay);
}

Test(run, settings_changed_and_stops_made_at_any_moment_replay_exactly)
{
    struct plg_run *run = begin("algo=srvr-pg hidden=4 H=20");
    const char *const changes[] = {"optimizer=plain eta=1e-5", "optimizer=adam", "H=25 m=4",
                                   "N=3 baseline=mean",        "ref_samples=50", "H=20 B=2"};
    for (size_t round = 0; round < 8; round++) {
        struct plg_training training;
        submit(&training, 1e9);
        for (size_t i = 0; i < 5; i++) {
            const uint32_t seen = plg_run_standing(run).update;
            while (i % 2 && plg_run_standing(run).update == seen && plg_job_busy(&training.job))
                usleep(100);
            set(changes[(5 * round + i) % PLG_COUNT_OF(changes)]);
        }
        plg_job_cancel(lab->pool, &training.job);
        cr_assert_eq(finish(&training), PLG_OUTCOME_STOPPED, "%s", training.error.message);
    }
    cr_assert_gt(run->record->segment_count, 8);
    expect_replay_from_the_start(run);
}

Test(run, looking_under_other_settings_loses_no_state)
{
    const struct plg_run *plain = begin("algo=pg optimizer=adam");
    train(8);
    struct plg_run *run = begin("algo=pg optimizer=adam");
    train(4);
    set("optimizer=plain");
    struct plg_replay replay = {.run = run};
    SUCCEED(plg_replay_seek(&replay, 4, PLG_BEFORE_NEXT, &alone, &error));
    plg_replay_free(&replay);
    set("optimizer=adam");
    train(4);
    cr_assert_eq(hash_at(run, 8), hash_at(plain, 8));
    cr_assert_eq(run->record->segment_count, 1);
}

Test(run, a_history_that_replays_differently_stands)
{
    struct plg_run *run = begin("algo=pg");
    train(4);
    train(6);
    struct plg_checkpoints *checkpoints = &run->record->checkpoints;
    struct plg_checkpoint *kept = plg_checkpoint_retain(plg_checkpoints_before(checkpoints, 4));
    plg_checkpoints_free(checkpoints);
    plg_checkpoints_add(checkpoints, kept);
    plg_checkpoint_release(kept);
    run->record->history.open[5 * run->record->history.width + PLG_COLUMN_HASH] += 1;

    uint32_t update = 7;
    SUCCEED(plg_run_reach(run, &update, &alone, &error));
    cr_assert_eq(update, 4);
    SUCCEED(plg_run_move(run, update, &error));
    cr_assert_eq(train(1), PLG_OUTCOME_FORK);
    SUCCEED(plg_lab_branch(lab, run, &error));
    cr_assert_eq(train(1), PLG_OUTCOME_LIMIT);
    cr_assert_eq(plg_run_standing(run).end, 10);
}

Test(run, background_probes_fill_what_is_drawn_and_change_nothing)
{
    enum { UPDATES = 200, POINTS = 30 };
    const char *settings = "algo=srvr-npg hidden=4 H=20 ref_samples=50 sgd_iters=20";
    struct plg_run *plain = begin(settings);
    train(UPDATES);
    struct plg_run *run = begin(settings);
    const struct plg_demand demand = {run, column("w_error"), .points = POINTS};
    struct plg_training training;
    submit(&training, UPDATES);
    for (bool busy = true; busy; usleep(200)) {
        busy = plg_job_busy(&training.job) || plg_lab_probing(lab);
        plg_lab_demand(lab, &demand, 1);
        busy |= plg_lab_probing(lab);
    }
    finish(&training);
    cr_assert_eq(hash_at(run, UPDATES), hash_at(plain, UPDATES));

    SUCCEED(plg_demand_meet(&(struct plg_demand){plain, demand.column, .points = POINTS}, &alone,
                            &error));
    size_t measured = 0;
    for (uint32_t update = 1; update <= UPDATES; update++) {
        const double value = plg_run_value(plain, demand.column, update);
        measured += isnan(value) ? 0U : 1U;
        cr_assert(isnan(value) || value == plg_run_value(run, demand.column, update));
    }
    cr_assert(measured >= POINTS / 2 && measured <= POINTS + 3, "%zu", measured);
}

Test(run, buckets_and_marks_describe_the_history)
{
    struct plg_run *run = begin("algo=pg hidden=2 H=5 N=2");
    train(400);
    set("N=4");
    train(300);
    const double edges[] = {0, 101, 1000, 1e9};
    const uint32_t firsts[] = {1, 51, 450, 701};
    struct plg_bucket buckets[3];
    plg_run_buckets(run, column("traj"), column("grad_norm"), edges, 3, buckets);
    for (size_t i = 0; i < 3; i++) {
        double max = 0;
        for (uint32_t update = firsts[i]; update < firsts[i + 1]; update++)
            max = fmax(max, plg_run_value(run, column("grad_norm"), update));
        cr_assert(buckets[i].update == firsts[i] && buckets[i].count == firsts[i + 1] - firsts[i]);
        cr_assert_eq(buckets[i].max, max);
    }
    cr_assert_eq(plg_run_update_at(run, column("traj"), 807), 401);
    struct plg_mark marks[4];
    cr_assert_eq(plg_run_marks(run, marks, 4), 1);
    cr_assert_eq(marks[0].update, 400);
    cr_assert_str_eq(marks[0].text, "N=4");
}
