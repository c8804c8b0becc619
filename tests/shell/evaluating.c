/* `eval`, and a task that was never tuned for. */
#include <math.h>

#include "shell/support.h"

#define UNITS "env '" TEST_SOURCE_DIR "/tests/pg/units.task' H=30"

SHELL_SUITE(evaluating);

Test(evaluating, greedy_takes_the_likeliest_action)
{
    /* Every step of the mountain car then coasts, and costs nothing. */
    cr_expect_eq(field(succeed("env mountaincar theta=zero H=20; eval 5 greedy"), "return"), 0);
    cr_expect_lt(field(succeed("eval 5"), "return"), 0);
    const double sharp =
        field(succeed("env grid; algo npg estimator=exact; run; eval 500"), "return");
    cr_expect_float_eq(field(succeed("eval 500 greedy"), "return"), sharp, 0.05 * fabs(sharp));
    const double noisy = field(succeed("env lqr sigma=1; eval 500"), "return");
    const double quiet = field(succeed("eval 500 greedy"), "return");
    cr_expect_float_eq(field(succeed("env lqr sigma=0.0001; eval 500"), "return"), quiet,
                       1e-3 * -quiet);
    cr_expect_lt(noisy, 1.2 * quiet);
}

Test(evaluating, options_change_the_task_for_one_evaluation)
{
    const double usual = field(succeed(UNITS "; run 3; eval"), "return");
    cr_expect_float_eq(field(succeed("eval cost=2 pay=1"), "return"), 2 * usual + 30,
                       1e-4 * -usual);
    cr_expect_eq(field(succeed("eval 3 H=7 at=1"), "length"), 7);
    fail_with("options of its task", "eval eta=1");
    fail_with("did not expect", "eval 3 fast");
    cr_expect_eq(field(succeed("eval"), "return"), usual);
    fail_with("does not fit", "env garnet; eval states=7");
}

Test(evaluating, the_defaults_learn_a_task_in_odd_units)
{
    const double before = field(succeed(UNITS "; eval 500"), "return");
    cr_expect_gt(field(succeed("run 30; eval 500 greedy"), "return"), before / 3);
    check_replay(UNITS " N=6000steps; run 4");
}

/* The last update passes the budget, and by then the solver's scaling has moved on. */
Test(evaluating, a_comparison_judges_each_policy_under_its_own_scaling)
{
    const json_t *rows = json_object_get(
        succeed(UNITS "; compare trpo H=30 first_seed=1 seeds=1 budget=3000steps"), "rows");
    const double judged = field(json_array_get(rows, 0), "final");
    const double alone = field(succeed("run 1; eval 200"), "return");
    cr_expect_float_eq(alone, judged, 1e-6 * -judged);
}
