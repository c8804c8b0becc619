#include "support/support.h"

static double after_two_steps(enum plg_optimizer optimizer)
{
    struct plg_arena arena = {0};
    struct plg_state state = {0};
    struct plg_stepper stepper = {optimizer, 1, 0.9, 0.999, NULL, NULL};
    plg_stepper_start(&stepper, "test", &state, &arena);
    double theta = 0;
    plg_stepper_step(&stepper, 0.1, (const double[]){3}, &theta);
    plg_stepper_step(&stepper, 0.1, (const double[]){-4}, &theta);
    plg_arena_free(&arena);
    return theta;
}

Test(stepper, rules_match_their_closed_forms)
{
    const double mean = (0.09 * 3 - 0.1 * 4) / (1 - 0.81);
    const double square = (0.999 * 0.001 * 9 + 0.001 * 16) / (1 - 0.999 * 0.999);
    cr_expect_float_eq(after_two_steps(PLG_OPTIMIZER_PLAIN), -0.1, 1e-15);
    cr_expect_float_eq(after_two_steps(PLG_OPTIMIZER_ADAGRAD), 0.1 - 0.1 * 4 / 5, 1e-7);
    cr_expect_float_eq(after_two_steps(PLG_OPTIMIZER_ADAM), 0.1 + 0.1 * mean / sqrt(square), 1e-7);
}

Test(stepper, schedules_stay_finite_and_respect_a_zero_step)
{
    cr_expect_float_eq(plg_scheduled(PLG_SCHEDULE_SQRT, 1, 3, 1, 0.9), 0.5, 1e-15);
    cr_expect_float_eq(plg_scheduled(PLG_SCHEDULE_INVERSE, 1, 30, 10, 0.9), 0.25, 1e-15);
    cr_expect_float_eq(plg_scheduled(PLG_SCHEDULE_GEOMETRIC, 1, 2, 1, 0.5), 4, 1e-15);
    cr_expect_eq(plg_scheduled(PLG_SCHEDULE_GEOMETRIC, 1, 1e5, 1, 0.5), 1e12);
    cr_expect_eq(plg_scheduled(PLG_SCHEDULE_GEOMETRIC, 0, 1e5, 1, 0.5), 0);
}
