/* The knob, and the panes of many seeds. */
#include "screen/session.h"

#define CURVE "(\xE2[\xA0-\xA3].){8}"
#define KEY_ESCAPE "\033"

TestSuite(tune, .fini = session_free);

static void start(const char *commands)
{
    session_start((struct launch){0});
    await("^ polgrad> ");
    type(commands);
}

Test(tune, keys_move_the_value_and_enter_keeps_that_curve_as_a_run)
{
    start("algo pg eta=0.001 budget=320traj; run 2; tune eta\r");
    await("eval_return at η 0.001 +10 seeds");
    await("^ eta 0.001 .*Enter keep");
    const double slow = await_number("seed 1 ([0-9.]+) ");
    type(KEY_UP KEY_RIGHT KEY_RIGHT KEY_LEFT);
    await("eval_return at η 0.015 +10 seeds");
    await("^ eta 0.015 ");
    await("[│┤].*" CURVE);
    await("[│┤].*0\\.001.*[│┤]"); /* the ghost's name */
    await("final +.* auc");
    const double fast = await_number("seed 1 ([0-9.]+) ");
    cr_expect_gt(fast, 2 * slow);

    type("\r");
    await("Run 2 keeps eta=0.015");
    await("run 2 +η 0.015");
    await("trajectories 320");
    type("eval 200\r");
    cr_expect_float_eq(await_number("^ return ([0-9.]+) .*return_se"), fast, 0.5);
    await("^ polgrad> ");
}

Test(tune, escape_and_control_c_leave_all_as_it_was_however_long_the_work)
{
    start("algo pg eta=0.002 N=3; run 2; tune N budget=1e9traj\r");
    await("eval_return at N 3");
    type(KEY_RIGHT KEY_RIGHT);
    await("eval_return at N 7");
    type(KEY_ESCAPE);
    await("N stays at 3");
    await("run 1 +η 0.002 +N 3 .*paused");
    await_gone("eval_return at");
    type("tune\r");
    await("eval_return at η 0.002");
    type(CONTROL_C);
    await("eta stays at 0.002");
}

Test(tune, a_script_goes_on_only_after_the_last_key)
{
    start("env logistic; algo sgd eta=0.1; tune eta seeds=3 budget=3passes; say finished\r");
    await("‖∇f‖ at η 0.1 +3 seeds, quartiles");
    type(KEY_UP KEY_UP KEY_UP KEY_UP KEY_UP KEY_UP);
    await("3 diverged");
    cr_expect_not(shows("^ finished"));
    type(KEY_ESCAPE);
    await("^ finished");
}

Test(tune, says_why_a_setting_cannot_be_turned)
{
    start("tune optimizer\r");
    await("not a number; try `sweep optimizer=");
    type("algo npg sgd_alpha=auto; tune sgd_alpha\r");
    await("give a number to start from");
    type("algo pg; tune B\r");
    await("B has no effect on pg");
}

Test(tune, groups_have_their_panes)
{
    start("compare pg npg seeds=3 budget=200traj\r");
    await("Ranked by auc");
    await("eval_return on cartpole .*auc of eval_return");
    await("npg┤");
    type("groups band=median\r");
    await("3 seeds, quartiles");
    type("sweep eta=0.001,0.01 N=8,32 seeds=2 budget=200traj\r");
    await("Best: ");
    await("label +final +auc .*to_target[ a-z_]*$");
    type("\r");
    await("by eta and N; \\* best");
    await("32┤ +[0-9.]+\\*? +[0-9.]+");
    type("step\r");
    await_gone("by eta and N");
}

Test(tune, a_comparison_shows_progress_and_stopping_keeps_what_has_ended)
{
    start("env bandit; compare pg npg seeds=100000 budget=2000traj\r");
    await("[0-9]+ (s|min) left +[0-9]+%");
    await("eval_return on bandit +[0-9].* seeds");
    type(CONTROL_C);
    await("Ranked by|PgDn for more");
    type(KEY_PAGE_DOWN);
    cr_expect_gt(await_number("This is from ([0-9]+) of the 200000 runs"), 1);
}

Test(tune, a_stopped_comparison_does_not_rank_a_row_with_no_ended_seed)
{
    start("env cartpole; compare npg:N=500 reuse-npg budget=50000traj\r");
    resize(130, 30); /* for the column of ranks */
    await("0 to [1-9]");
    type(CONTROL_C);
    await("- +reuse-npg +0 ");
    await("A smaller budget=");
}
