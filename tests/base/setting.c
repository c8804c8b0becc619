#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/setting.h"

static const struct plg_setting table[] = {
    {.name = "eta", .symbol = "η", .type = PLG_REAL, .max = 10},
    {.name = "N",
     .type = PLG_AMOUNT,
     .flags = PLG_SETTING_WHOLE,
     .min = 1,
     .max = 1e6,
     .words = PLG_WORDS("trajectories", "steps")},
    {.name = "hidden", .type = PLG_LIST, .flags = PLG_SETTING_WHOLE, .min = 1, .max = 99},
    {.name = "baseline", .type = PLG_MIXED, .max = 5, .words = PLG_WORDS("none", "linear")},
    {.name = "gamma_t", .type = PLG_SWITCH},
    {0},
};

/* The canonical value, or the error. */
static void expect_outcome(const char *name, const char *typed, enum plg_status status,
                           const char *expected)
{
    struct plg_config config = {0};
    struct plg_error error;
    const struct plg_setting *setting = plg_setting_find(table, name);
    cr_assert_eq(plg_setting_store(setting, typed, &config, &error), status, "%s=%s", name, typed);
    if (status == PLG_OK)
        cr_expect_str_eq(plg_config_get(&config, setting->name), expected);
    else
        cr_expect(config.count == 0 && strstr(error.message, expected), "%s", error.message);
    plg_config_free(&config);
}

Test(setting, every_spelling_has_one_canonical_form)
{
    expect_outcome("η", "1e-3", PLG_OK, "0.001");
    expect_outcome("ETA", "2^-13", PLG_OK, "0.0001220703125");
    expect_outcome("n", "5k", PLG_OK, "5000");
    expect_outcome("N", "20 traj", PLG_OK, "20");
    expect_outcome("N", "1e3Steps", PLG_OK, "1000steps");
    expect_outcome("hidden", "64, 64", PLG_OK, "64,64");
    expect_outcome("baseline", "Linear", PLG_OK, "linear");
    expect_outcome("baseline", ".50", PLG_OK, "0.5");
    expect_outcome("gamma-t", "true", PLG_OK, "on");
}

Test(setting, a_bad_value_names_the_allowed_range)
{
    static const char *const bad[] = {"-1", "11", "nan", "inf", "0x1", "1e999", "0.1x", ""};
    for (size_t i = 0; i < PLG_COUNT_OF(bad); i++)
        expect_outcome("eta", bad[i], PLG_INVALID, "eta must be a number from 0 to 10");
    expect_outcome("eta", "0,1", PLG_INVALID, "with a point");
    expect_outcome("N", "2.5", PLG_INVALID, "a whole number from 1 to 1e6");
    expect_outcome("hidden", "64,", PLG_INVALID, "a list of whole numbers");
    expect_outcome("baseline", "linaer", PLG_INVALID, "did you mean linear?");
}

Test(setting, any_double_survives_as_text)
{
    for (int i = -300; i < 300; i++) {
        const double number = sin(i) * pow(10, i);
        double read;
        cr_assert_not_null(plg_number_scan(plg_number_format(number).text, &read));
        cr_expect_eq(read, number);
    }
}

Test(setting, one_that_a_saved_file_lacks_has_its_former_value)
{
    const struct plg_setting later = {.name = "later", .initial = "on", .former = "off"};
    struct plg_config saved = {0};
    cr_assert_str_eq(plg_setting_saved(&later, &saved), "off");
    cr_assert_null(plg_setting_saved(&(struct plg_setting){.name = "a", .initial = "1"}, &saved));
    plg_config_set(&saved, "later", "on");
    cr_assert_str_eq(plg_setting_saved(&later, &saved), "on");
    plg_config_free(&saved);
}

Test(setting, a_config_finds_any_number_of_keys_in_any_spelling)
{
    struct plg_config config = {0};
    char key[32];
    for (int i = 0; i < 600; i++) {
        snprintf(key, sizeof key, "key_%d", i);
        plg_config_set(&config, key, key);
    }
    for (int i = 0; i < 600; i += 3) {
        snprintf(key, sizeof key, "Key-%d", i);
        plg_config_unset(&config, key);
    }
    for (int i = 0; i < 600; i++) {
        snprintf(key, sizeof key, "KEY-%d", i);
        const char *value = plg_config_get(&config, key);
        cr_expect(i % 3 ? value && plg_name_equals(value, key) : !value, "%s", key);
    }
    plg_config_free(&config);
}
