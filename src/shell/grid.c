#include "shell/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_COUNT = 5, EXACT_DIGITS = 12, LABEL_DIGITS = 4 };

/* An axis as it is read. Without a setting, it is of algorithms. */
struct reading {
    const struct plg_task_type *type;
    const struct plg_setting *setting;
    struct plg_arena *arena;
    struct plg_grid_axis axis;
};

static bool holds(const struct plg_grid_axis *axis, const char *value)
{
    for (size_t i = 0; i < axis->count; i++)
        if (strcmp(axis->values[i], value) == 0)
            return true;
    return false;
}

/* In its one spelling. One that the axis already holds is left out. */
static enum plg_status add_value(struct reading *reading, const char *text, struct plg_error *error)
{
    struct plg_config spelt = {0};
    const struct plg_algorithm *algorithm = NULL;
    const enum plg_status status =
        reading->setting ? plg_setting_store(reading->setting, text, &spelt, error)
                         : plg_algorithm_open(reading->type, text, NULL, &algorithm, error);
    const char *value = NULL;
    if (status == PLG_OK)
        value =
            plg_arena_string(reading->arena, algorithm ? plg_algorithm_word(algorithm)
                                                       : plg_config_get(&spelt, reading->axis.key));
    if (algorithm)
        plg_formula_release(algorithm->formula);
    plg_config_free(&spelt);
    PLG_TRY(status);
    if (!value)
        return PLG_NO_MEMORY(error);
    if (!holds(&reading->axis, value))
        reading->axis.values[reading->axis.count++] = value;
    return PLG_OK;
}

/* Lists such as hidden=32,32 have commas of their own, and are parted by slashes. */
static enum plg_status read_list(struct reading *reading, char *text, struct plg_error *error)
{
    const bool slashes =
        reading->setting && reading->setting->type == PLG_LIST && strchr(text, '/');
    for (char *value; (value = strsep(&text, slashes ? "/" : ","));) {
        const size_t before = reading->axis.count;
        if (before == PLG_MAX_GROUP_ROWS)
            return PLG_FAIL(error, PLG_TOO_LARGE, "a setting takes at most %d values",
                            PLG_MAX_GROUP_ROWS);
        if (before > 0 && value[0] == '0' && isdigit((unsigned char)value[1]))
            return PLG_FAIL(error, PLG_INVALID, "%s lists '%.20s'; write decimals with a point",
                            reading->axis.key, value);
        PLG_TRY(add_value(reading, value, error));
        if (reading->axis.count == before)
            return PLG_FAIL(error, PLG_INVALID, "%s lists %.40s twice; commas part the values",
                            reading->axis.key, value);
    }
    return PLG_OK;
}

static double rounded(double number, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return strtod(text, NULL);
}

static double between(double low, double high, double share, bool by_factors)
{
    if (share == 0 || share == 1)
        return share == 0 ? low : high;
    const double value = by_factors ? exp2((1 - share) * log2(low) + share * log2(high))
                                    : (1 - share) * low + share * high;
    return rounded(value, EXACT_DIGITS);
}

static enum plg_status read_range(struct reading *reading, char *text, char *dots,
                                  struct plg_error *error)
{
    const struct plg_setting *setting = reading->setting;
    char *colon = strchr(dots, ':');
    double low, high, count = USUAL_COUNT;
    *dots = '\0';
    if (colon)
        *colon = '\0';
    const char *low_unit = plg_number_scan(text, &low), *unit = plg_number_scan(dots + 2, &high);
    const char *rest = colon ? plg_number_scan(colon + 1, &count) : "";
    if (!low_unit || !unit || (*low_unit && strcmp(low_unit, unit) != 0) || !rest || *rest ||
        count != floor(count) || count < 2 || count > PLG_MAX_GROUP_ROWS)
        return PLG_FAIL(error, PLG_INVALID,
                        "a range of %s is LO..HI:COUNT, with a count from 2 to %d", setting->name,
                        PLG_MAX_GROUP_ROWS);
    const bool by_factors = setting->flags & PLG_SETTING_LOG && low > 0 && high > 0;
    if (!by_factors && setting->flags & PLG_SETTING_STEP_SIZE)
        return PLG_FAIL(error, PLG_INVALID,
                        "a range of %s is logarithmic, so both ends must be above 0",
                        setting->name);
    const bool whole = setting->type == PLG_COUNT || setting->flags & PLG_SETTING_WHOLE;
    for (size_t i = 0; i < (size_t)count; i++) {
        const double value = between(low, high, (double)i / (count - 1), by_factors);
        char spelt[64];
        snprintf(spelt, sizeof spelt, "%s%.24s",
                 plg_number_format(whole ? round(value) : value).text, unit);
        PLG_TRY(add_value(reading, spelt, error));
    }
    return PLG_OK;
}

static enum plg_status place(struct plg_sweep_grid *grid, const struct reading *reading,
                             struct plg_error *error)
{
    const struct plg_grid_axis *axis = &reading->axis;
    double rows = (double)axis->count;
    bool known = plg_config_get(&grid->fixed, axis->key);
    for (size_t i = 0; i < grid->count; i++) {
        known |= strcmp(grid->axes[i].key, axis->key) == 0;
        rows *= (double)grid->axes[i].count;
    }
    if (known)
        return PLG_FAIL(error, PLG_INVALID, "%s is given twice", axis->key);
    if (axis->count == 1) {
        plg_config_set(&grid->fixed, axis->key, axis->values[0]);
        return PLG_OK;
    }
    if (reading->setting && reading->setting->flags & PLG_SETTING_VIEW)
        return PLG_FAIL(error, PLG_INVALID, "%s has no effect on training", axis->key);
    if (rows > PLG_MAX_GROUP_ROWS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "that grid has %.0f points; the limit is %d", rows,
                        PLG_MAX_GROUP_ROWS);
    _Static_assert(1 << PLG_MAX_GRID_AXES >= PLG_MAX_GROUP_ROWS,
                   "an axis at least doubles the rows");
    grid->axes[grid->count++] = *axis;
    return PLG_OK;
}

enum plg_status plg_grid_read(struct plg_sweep_grid *grid, char *word,
                              const struct plg_scope *scope, struct plg_arena *arena,
                              struct plg_error *error)
{
    char *text = strchr(word, '=');
    if (!text)
        return PLG_FAIL(error, PLG_INVALID, "expected KEY=A,B,C or KEY=LO..HI:COUNT, not '%.40s'",
                        word);
    *text++ = '\0';
    struct reading reading = {.type = scope->type, .arena = arena, .axis.key = "algo"};
    if (!plg_name_equals(word, "algo")) {
        PLG_TRY(plg_setting_lookup(scope, word, &reading.setting, error));
        reading.axis.key = reading.setting->name;
    }
    reading.axis.values = PLG_NEW(arena, const char *, PLG_MAX_GROUP_ROWS);
    PLG_TRY(plg_arena_check(arena, "the grid", error));
    char *dots = reading.setting && reading.setting->type != PLG_PATH ? strstr(text, "..") : NULL;
    PLG_TRY(dots ? read_range(&reading, text, dots, error) : read_list(&reading, text, error));
    return place(grid, &reading, error);
}

/* With as few digits as tell it from the other values. */
static void add_brief_value(struct plg_text *label, const struct plg_grid_axis *axis, size_t index)
{
    double number, other;
    const char *end = plg_number_scan(axis->values[index], &number);
    bool distinct = end && !*end && number != floor(number);
    for (size_t i = 0; distinct && i < axis->count; i++)
        distinct = i == index || !plg_number_scan(axis->values[i], &other) ||
                   fabs(other - number) > 2 * fabs(number) * pow(10, 1 - LABEL_DIGITS);
    plg_text_add(label, "%s%s=%s", label->length ? " " : "", axis->key,
                 distinct ? plg_number_format(rounded(number, LABEL_DIGITS)).text
                          : axis->values[index]);
}

static enum plg_status enter_point(const struct plg_sweep_grid *grid, size_t point, size_t points,
                                   const struct plg_plan *base, const char *task,
                                   const struct plg_work *work, struct plg_group_spec *spec,
                                   struct plg_error *error)
{
    struct plg_change change = {0};
    struct plg_text label = {0};
    struct plg_plan *plan = NULL;
    struct plg_config swept = {0};
    if (task) {
        plg_config_set(&swept, "env", task);
        plg_text_add(&label, "env=%s", task);
    }
    for (const struct plg_grid_axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        points /= axis->count;
        const size_t index = point / points % axis->count;
        plg_config_set(&change.set, axis->key, axis->values[index]);
        add_brief_value(&label, axis, index);
    }
    plg_config_merge(&swept, &change.set);
    plg_config_merge(&change.set, &grid->fixed);
    enum plg_status status = plg_plan_derive(base, &change, work, &plan, error);
    if (status == PLG_OK)
        status = plg_group_spec_add(spec, plg_text_string(&label), plan, error);
    if (status == PLG_OK)
        plg_config_merge(&spec->rows[spec->count - 1].swept, &swept);
    else
        plg_error_prefix(error, "%.80s: ", plg_text_string(&label));
    plg_plan_release(plan);
    plg_config_free(&swept);
    plg_text_free(&label);
    plg_change_free(&change);
    return status;
}

enum plg_status plg_grid_enter(const struct plg_sweep_grid *grid, struct plg_plan *base,
                               const char *task, const struct plg_work *work,
                               struct plg_group_spec *spec, struct plg_error *error)
{
    /* With no other axis, the settings that were given are a grid of one point. */
    struct plg_sweep_grid whole = *grid;
    const char *values[PLG_MAX_GRID_AXES];
    for (size_t i = 0; !task && grid->count == 0 && i < grid->fixed.count && i < PLG_MAX_GRID_AXES;
         i++) {
        values[i] = grid->fixed.entries[i].value;
        whole.axes[whole.count++] =
            (struct plg_grid_axis){grid->fixed.entries[i].key, &values[i], 1};
    }
    if (whole.count == 0 && !task)
        return plg_group_spec_add(spec, base->algorithm->name, base, error);
    size_t points = 1;
    for (size_t i = 0; i < whole.count; i++)
        points *= whole.axes[i].count;
    for (size_t point = 0; point < points; point++) {
        PLG_TRY(plg_work_check(work, error));
        PLG_TRY(enter_point(&whole, point, points, base, task, work, spec, error));
    }
    return PLG_OK;
}

void plg_grid_free(struct plg_sweep_grid *grid)
{
    plg_config_free(&grid->fixed);
}
