#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "plot/scale.h"

static struct plg_scale scale_of(bool log, double a, double b, size_t most)
{
    const struct plg_axis axis = {.log = log};
    struct plg_range range = {INFINITY, -INFINITY};
    plg_range_hold(&range, &axis, a);
    plg_range_hold(&range, &axis, b);
    struct plg_scale scale = plg_scale_fit(&axis, range);
    plg_scale_tick(&scale, most);
    return scale;
}

static void expect_ticks(bool log, double a, double b, size_t most, const char *expected)
{
    const struct plg_scale scale = scale_of(log, a, b, most);
    struct plg_text text = {0};
    for (size_t i = 0; i < scale.count; i++)
        plg_text_add(&text, "%s%s", i ? " " : "", scale.ticks[i].label.text);
    cr_expect_str_eq(plg_text_string(&text), expected);
    plg_text_free(&text);
}

Test(scale, ticks_are_round)
{
    expect_ticks(false, 12, 962, 4, "0 500 1000");
    expect_ticks(false, -0.3, 0.3, 7, "-0.3 -0.2 -0.1 0 0.1 0.2 0.3");
    expect_ticks(false, 0, 20000, 5, "0 5k 10k 15k 20k");
    expect_ticks(false, 1000.001, 1000.003, 3, "1000.001 1000.002 1000.003");
    expect_ticks(true, 0.02, 70, 5, "0.01 0.1 1 10 100");
    expect_ticks(true, 2e-12, 0.5, 4, "1e-12 1e-8 1e-4 1");
    expect_ticks(true, 1, 10, 5, "1 2 5 10");
}

/* The ticks rise, lie on the axis, and have labels that read back as their values. */
static void expect_sound(bool log, double a, double b, size_t most)
{
    const struct plg_scale scale = scale_of(log, a, b, most);
    cr_assert(isfinite(scale.low) && isfinite(scale.high) && scale.low < scale.high, "%g %g", a, b);
    cr_assert(scale.count >= 1 && scale.count <= most, "%g %g: %zu ticks", a, b, scale.count);
    for (size_t i = 0; i < scale.count; i++) {
        const struct plg_tick *tick = &scale.ticks[i];
        double read;
        cr_assert(plg_number_scan(tick->label.text, &read), "%s", tick->label.text);
        const double share = plg_scale_share(&scale, tick->value);
        cr_assert(share > -1e-4 && share < 1 + 1e-4, "%g %g: %s", a, b, tick->label.text);
        cr_assert_float_eq(plg_scale_share(&scale, read), share, 1e-3, "%.17g %.17g: %s", a, b,
                           tick->label.text);
        cr_assert(i == 0 || tick[-1].value < tick->value);
    }
    const double share = plg_scale_share(&scale, a);
    cr_assert(isnan(share) || (share > -1e-4 && share < 1 + 1e-4), "%g %g", a, b);
}

Test(scale, survives_extreme_values)
{
    const double values[] = {NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX,        DBL_MIN, 5e-324,
                             0,   -0.0,     1,         -1,      1 + DBL_EPSILON, 1e300,   1e-300};
    for (size_t i = 0; i < PLG_COUNT_OF(values); i++)
        for (size_t j = 0; j < PLG_COUNT_OF(values); j++)
            for (size_t most = 2; most <= 11; most += 3) {
                expect_sound(false, values[i], values[j], most);
                expect_sound(true, values[i], values[j], most);
            }
}

Test(scale, any_range_gets_sound_ticks)
{
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 1}, 0);
    for (int i = 0; i < 5000; i++) {
        const double a = plg_stream_normal(&stream) * pow(10, 8 * plg_stream_normal(&stream));
        const double b = a + fabs(a) * pow(10, 4 * plg_stream_normal(&stream));
        expect_sound(i % 2, a, b, 2 + plg_stream_below(&stream, 10));
    }
}

Test(scale, numbers_are_brief)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {{962.4, "962"},     {999.7, "1000"}, {0.008123, "0.00812"},
                 {1.2e-5, "1.2e-5"}, {25000, "25k"},  {999999, "1M"},
                 {-3e20, "-3e20"},   {-0.0, "0"},     {INFINITY, "inf"},
                 {-1234.5, "-1234"}, {NAN, "-"}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++)
        cr_expect_str_eq(plg_number_brief(cases[i].number, 3).text, cases[i].text);
}
