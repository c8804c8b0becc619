/* The rates of the Newton methods, as `bound` and `theory` give them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "shell/support.h"
#include "support/quad.h"

SHELL_SUITE(rates);

/* Gives the share of the bound that the mean takes up. */
static double expect_bound(const char *theorem, const char *label, const char *commands)
{
    const json_t *reply = succeed("%s; bound %s seeds=60", commands, theorem);
    cr_assert(json_is_true(json_object_get(reply, "applies")), "%s: %s", commands,
              json_string_value(json_object_get(reply, "reason")));
    const double error = json_is_number(json_object_get(reply, "standard_error"))
                             ? field(reply, "standard_error")
                             : 0;
    cr_expect_leq(field(reply, "measured"), field(reply, "bound") * (1 + 1e-9) + 4.5 * error, "%s",
                  commands);
    const json_t *row;
    size_t i;
    json_array_foreach(json_object_get(reply, "constants"), i,
                       row) if (strcmp(json_string_value(json_object_get(row, "name")), "q") == 0)
        cr_expect_str_eq(json_string_value(json_object_get(row, "label")), label, "%s", commands);
    return field(reply, "measured") / field(reply, "bound");
}

/* The bound is no loose one: some instance comes near it, so a rate that was too good would fail.
 */
Test(rates, hold_on_random_ridge_problems)
{
    static const char *const methods[] = {"kaczmarz",
                                          "snr sketch=average sketch_size=2",
                                          "snrvm sketch_size=2",
                                          "tcs sketch_size=2",
                                          "newton",
                                          "san",
                                          "sana"};
    double nearest[PLG_COUNT_OF(methods)] = {0};
    for (uint32_t number = 0; number < 6 * PLG_COUNT_OF(methods); number++) {
        struct plg_stream stream = case_stream(number);
        const size_t which = number % PLG_COUNT_OF(methods);
        const bool average = strncmp(methods[which], "san", 3) == 0;
        char commands[300];
        snprintf(commands, sizeof commands,
                 "env ridge n=6 d=3 condition=3 data_seed=%u; algo %s preset=analysed theta=random "
                 "update_size=2steps lambda=%g eta=%g; run 4",
                 plg_stream_bits(&stream), methods[which],
                 pow(10, 1 - 2 * plg_stream_uniform(&stream)),
                 average ? 1 : 0.1 + 1.8 * plg_stream_uniform(&stream));
        relaunch(1);
        nearest[which] = fmax(nearest[which], expect_bound("", "exact", commands));
    }
    for (size_t which = 0; which < PLG_COUNT_OF(methods); which++)
        cr_expect_gt(nearest[which], 0.3, "%s: %g", methods[which], nearest[which]);
}

Test(rates, hold_where_their_assumption_is_measured)
{
    static const char *const tasks[] = {"logistic n=8 d=3 condition=3 lambda=1", "broyden d=4",
                                        "chandrasekhar d=3"};
    double nearest = 0;
    for (uint32_t number = 0; number < 9; number++) {
        struct plg_stream stream = case_stream(number);
        char commands[300];
        snprintf(commands, sizeof commands,
                 "env %s; algo %s preset=analysed update_size=1steps seed=%u eta=%g; run 12",
                 tasks[number % 3],
                 (const char *[]){"kaczmarz", "snr sketch_size=2", "newton"}[number / 3],
                 plg_stream_bits(&stream) / 2, 0.15 + 0.5 * plg_stream_uniform(&stream));
        relaunch(1);
        expect_bound("snr", "estimated", commands);
        nearest = fmax(nearest, expect_bound("snr-mean", "", "status"));
    }
    cr_expect_gt(nearest, 0.35);
    expect_bound("san", "estimated",
                 "env logistic n=30 d=3; algo san preset=analysed eta=1; run 9");
}

/* Here the bound is all but an equality, so most means of ten seeds cross it somewhere. */
Test(rates, noise_that_crosses_a_tight_bound_is_no_violation)
{
    unsigned crossed = 0;
    succeed("env ridge n=50 d=6 condition=1");
    for (unsigned seed = 10; seed <= 300; seed += 10) {
        const json_t *reply =
            succeed("algo kaczmarz preset=analysed lambda=100 seed=%u; run 30; bound", seed);
        cr_expect(json_is_true(json_object_get(reply, "holds")), "seed %u", seed);
        crossed += says(reply, "within the noise of 10 seeds");
    }
    cr_expect_gt(crossed, 15);
}

/* μ_t is large at the start and falls to ρ, which the ends of one long update do not show. */
Test(rates, hold_across_the_steps_inside_an_update)
{
    expect_bound("snr", "estimated",
                 "env logistic n=40 d=4; algo snr preset=analysed update_size=60steps; run 1");
}

static const json_t *prescribed_steps(const char *commands)
{
    relaunch(1);
    const json_t *settings = json_object_get(succeed("%s", commands), "settings");
    return json_object_get(json_array_get(settings, 1), "prescribed");
}

Test(rates, no_steps_are_prescribed_from_where_the_assumption_fails)
{
    for (const char *const *run =
             PLG_WORDS("env logistic C=1000; algo san preset=analysed; run 5; theory",
                       "env rosenbrock; algo newton preset=analysed; run 3; theory",
                       "env rosenbrock; algo newton preset=analysed eta=0.5; theory snr-mean");
         *run; run++)
        cr_expect(json_is_null(prescribed_steps(*run)), "%s", *run);
}

/* At w* Newton's rate is 1, which would promise the solution in one step from anywhere. */
Test(rates, the_prescribed_steps_are_enough_far_from_the_solution)
{
    const double steps = json_number_value(
        prescribed_steps("env logistic; algo newton preset=analysed; theory eps=1e-8"));
    cr_expect_leq(field(succeed("run %.0f; bound", steps), "measured"), 1e-8);
}

Test(rates, are_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        {"env ridge; algo san; step; bound", "safeguard"},
        {"env ridge; algo san; theory", "preset=analysed"},
        {"env ridge; algo sana safeguard=off; step; bound", "shuffled"},
        {"env ridge; algo san preset=analysed diagonal=on; step; bound", "diagonal"},
        {"env ridge; algo san preset=analysed eta=0.5; step; bound", "eta=1"},
        {"env ridge; algo san preset=analysed lambda=0; step; bound", "strongly convex"},
        {"env ridge; algo san; step; set preset=analysed; step; bound", "changed"},
        {"env logistic C=1000; algo san preset=analysed; run 5; bound", "raise V"},
        {"env ridge; algo newton safeguard=off; step; bound", "roughly"},
        {"env ridge; algo snr preset=analysed eta=2; step; bound", "below 2"},
        {"env ridge; algo snr preset=analysed; step; bound snr-mean", "below 1"},
        {"env ridge; algo snr preset=analysed; step; set lambda=1; step; theory", "lambda changed"},
        {"env ridge condition=1e12 lambda=0; algo snr preset=analysed; step; bound", "singular"},
        {"env ridge n=60; algo tcs preset=analysed; step; bound", "update_size"},
        {"env ridge n=2000; algo tcs preset=analysed; theory", "up to 1100"},
        {"env ridge n=5 d=1001; algo tcs preset=analysed; theory", "only roughly"},
        {"env broyden d=201; algo snr preset=analysed; step; bound", "up to 200"},
        {"env broyden; algo snr preset=analysed eta=0.5; step; bound snr-mean", "every step"},
        {"env rosenbrock; algo newton preset=analysed eta=0.5; run 3; bound", "star-convex"},
        {"env logistic; algo snrvm preset=analysed; step; bound", "moves with w"},
        {"env ridge; algo snm preset=analysed; step; bound", "copies"},
    };
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        relaunch(1);
        const char *reason =
            json_string_value(json_object_get(succeed("%s", cases[k][0]), "reason"));
        cr_expect(reason && strstr(reason, cases[k][1]), "%s: %s", cases[k][0],
                  reason ? reason : "applies");
    }
}

Test(rates, the_prescribed_steps_are_the_first_to_bring_the_bound_to_eps)
{
    for (const char *const *name = PLG_WORDS("san", "sana", "kaczmarz", "newton"); *name; name++) {
        relaunch(1);
        const json_t *settings =
            json_object_get(succeed("env ridge n=9 d=2 condition=2; algo %s preset=analysed "
                                    "update_size=1steps; theory eps=1e-3",
                                    *name),
                            "settings");
        const double steps = field(json_array_get(settings, 1), "prescribed");
        const double passes = field(json_array_get(settings, 2), "prescribed");
        cr_expect_leq(field(succeed("run %.0f; bound seeds=2", steps), "bound"), 1e-3, "%s", *name);
        cr_expect_float_eq(field(succeed("status"), "passes"), passes, 1e-9);
        if (steps > 1)
            cr_expect_gt(field(succeed("bound seeds=2 at=%.0f", steps - 1), "bound"), 1e-3, "%s",
                         *name);
    }
}
