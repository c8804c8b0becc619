#include "base/setting.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Any field that a setting can fill. */
union value {
    double real;
    size_t count;
    bool on;
    int choice;
    struct plg_mixed mixed;
    struct plg_list list;
    struct plg_amount amount;
    const char *path;
};

static const size_t field_size[] = {
    [PLG_REAL] = sizeof(double),
    [PLG_COUNT] = sizeof(size_t),
    [PLG_SWITCH] = sizeof(bool),
    [PLG_CHOICE] = sizeof(int),
    [PLG_MIXED] = sizeof(struct plg_mixed),
    [PLG_LIST] = sizeof(struct plg_list),
    [PLG_AMOUNT] = sizeof(struct plg_amount),
    [PLG_PATH] = sizeof(const char *),
};

const struct plg_setting *plg_setting_find(const struct plg_setting *table, const char *name)
{
    for (const struct plg_setting *row = table; row && row->name; row++)
        if (plg_name_equals(row->name, name) || (row->symbol && plg_name_equals(row->symbol, name)))
            return row;
    return NULL;
}

static bool is_whole(const struct plg_setting *setting)
{
    return setting->type == PLG_COUNT || (setting->flags & PLG_SETTING_WHOLE);
}

static void describe_words(const char *const *words, bool more_follows, struct plg_text *out)
{
    for (size_t i = 0; words && words[i]; i++) {
        const bool last = !words[i + 1], next_to_last = !last && !words[i + 2];
        const char *after = (more_follows ? last : next_to_last) ? " or " : last ? "" : ", ";
        plg_text_add(out, "%s%s", words[i], after);
    }
}

/* A long row of zeros is hard to count, so a large power of ten is written as one. */
static void describe_limit(const char *before, double limit, struct plg_text *out)
{
    const double power = limit != 0 ? round(log10(fabs(limit))) : 0;
    if (power >= 6 && fabs(fabs(limit) / pow(10, power) - 1) < 1e-12)
        plg_text_add(out, "%s%s1e%.0f", before, limit < 0 ? "-" : "", power);
    else
        plg_text_add(out, "%s%.10g", before, limit);
}

void plg_setting_describe_range(const struct plg_setting *setting, struct plg_text *out)
{
    const enum plg_setting_type type = setting->type;
    if (type == PLG_SWITCH || type == PLG_PATH) {
        plg_text_add(out, type == PLG_SWITCH ? "on or off" : "text");
        return;
    }
    const bool or_defined = setting->flags & PLG_SETTING_OR_DEFINED;
    if (type != PLG_AMOUNT)
        describe_words(setting->words, type != PLG_CHOICE || or_defined, out);
    if (or_defined)
        plg_text_add(out, "a name that `define` has given");
    if (type == PLG_CHOICE)
        return;
    plg_text_add(out, type == PLG_LIST ? "a list of %snumbers " : "a %snumber ",
                 is_whole(setting) ? "whole " : "");
    const bool above = setting->flags & PLG_SETTING_ABOVE_MIN;
    describe_limit(above ? "above " : "from ", setting->min, out);
    describe_limit(above ? ", up to " : " to ", setting->max, out);
    if (type == PLG_AMOUNT) {
        plg_text_add(out, setting->words ? ", in " : ", with its unit");
        describe_words(setting->words, false, out);
    }
}

static int find_word(const char *const *words, const char *text)
{
    for (int i = 0; words && words[i]; i++)
        if (plg_name_equals(words[i], text))
            return i;
    return PLG_NO_WORD;
}

static bool in_range(const struct plg_setting *setting, double number)
{
    return number >= setting->min && number <= setting->max &&
           !(number == setting->min && (setting->flags & PLG_SETTING_ABOVE_MIN)) &&
           !(is_whole(setting) && number != floor(number));
}

static bool read_number(const struct plg_setting *setting, const char *text, double *number)
{
    const char *end = plg_number_scan(text, number);
    return end && !*end && in_range(setting, *number);
}

static bool read_list(const struct plg_setting *setting, const char *text, struct plg_arena *arena,
                      struct plg_list *list)
{
    size_t commas = 0;
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        commas++;
    double *numbers = PLG_NEW(arena, double, commas + 1);
    list->numbers = numbers;
    while (numbers) {
        text = plg_number_scan(text + strspn(text, " "), &numbers[list->count]);
        if (!text || !in_range(setting, numbers[list->count++]))
            return false;
        text += strspn(text, " ");
        if (*text != ',')
            return !*text;
        text++;
    }
    return false;
}

static bool read_amount(const struct plg_setting *setting, const char *text,
                        struct plg_amount *amount)
{
    struct plg_error ignored;
    if (plg_amount_parse(text, amount, &ignored) != PLG_OK || !in_range(setting, amount->count))
        return false;
    for (const char *const *unit = setting->words; unit && *unit; unit++)
        if (plg_name_starts_with(*unit, amount->unit)) {
            snprintf(amount->unit, sizeof amount->unit, "%s", unit == setting->words ? "" : *unit);
            return true;
        }
    return !setting->words && amount->unit[0];
}

static bool read_value(const struct plg_setting *setting, const char *text, struct plg_arena *arena,
                       union value *value)
{
    const int word = find_word(setting->words, text);
    double number = 0;
    switch (setting->type) {
    case PLG_REAL:
        return read_number(setting, text, &value->real);
    case PLG_COUNT:
        if (!read_number(setting, text, &number))
            return false;
        value->count = (size_t)number;
        return true;
    case PLG_SWITCH:
        value->on = find_word(PLG_WORDS("on", "true", "yes", "1"), text) != PLG_NO_WORD;
        return value->on || find_word(PLG_WORDS("off", "false", "no", "0"), text) != PLG_NO_WORD;
    case PLG_CHOICE:
        value->choice = word;
        if (word == PLG_NO_WORD && (setting->flags & PLG_SETTING_OR_DEFINED))
            for (value->choice = 0; setting->words[value->choice];)
                value->choice++;
        return value->choice != PLG_NO_WORD;
    case PLG_MIXED:
        value->mixed = (struct plg_mixed){.word = word};
        return word != PLG_NO_WORD || read_number(setting, text, &value->mixed.number);
    case PLG_LIST:
        value->list = (struct plg_list){.word = word};
        return word != PLG_NO_WORD || read_list(setting, text, arena, &value->list);
    case PLG_AMOUNT:
        return read_amount(setting, text, &value->amount);
    case PLG_PATH:
        value->path = plg_arena_string(arena, text);
        return value->path != NULL;
    }
    return false;
}

static enum plg_status refuse(const struct plg_setting *setting, const char *text,
                              struct plg_error *error)
{
    struct plg_text allowed = {0}, hint = {0};
    plg_setting_describe_range(setting, &allowed);
    struct plg_suggestion suggestion = {.typed = text};
    for (const char *const *word = setting->words; word && *word; word++)
        plg_suggestion_offer(&suggestion, *word);
    double number;
    const char *end = plg_number_scan(text, &number);
    if (suggestion.best)
        plg_text_add(&hint, "; did you mean %s?", suggestion.best);
    else if (end && *end == ',' && setting->type != PLG_LIST)
        plg_text_add(&hint, "; write decimals with a point, and no commas");
    plg_error_set(error, PLG_INVALID, "%s must be %s, not '%.40s'%s", setting->name,
                  plg_text_string(&allowed), text, plg_text_string(&hint));
    plg_text_free(&allowed);
    plg_text_free(&hint);
    return PLG_INVALID;
}

static enum plg_status parse(const struct plg_setting *setting, const char *text,
                             struct plg_arena *arena, union value *value, struct plg_error *error)
{
    if (read_value(setting, text, arena, value))
        return PLG_OK;
    PLG_TRY(plg_arena_check(arena, setting->name, error));
    return refuse(setting, text, error);
}

static void spell_numbers(const double *numbers, size_t count, struct plg_text *out)
{
    for (size_t i = 0; i < count; i++)
        plg_text_add(out, "%s%s", i ? "," : "", plg_number_format(numbers[i]).text);
}

static void spell(const struct plg_setting *setting, const char *text, const union value *value,
                  struct plg_text *out)
{
    const int word = find_word(setting->words, text);
    if (word != PLG_NO_WORD) {
        plg_text_add(out, "%s", setting->words[word]);
        return;
    }
    switch (setting->type) {
    case PLG_REAL:
        spell_numbers(&value->real, 1, out);
        break;
    case PLG_COUNT:
        plg_text_add(out, "%zu", value->count);
        break;
    case PLG_SWITCH:
        plg_text_add(out, value->on ? "on" : "off");
        break;
    case PLG_MIXED:
        spell_numbers(&value->mixed.number, 1, out);
        break;
    case PLG_LIST:
        spell_numbers(value->list.numbers, value->list.count, out);
        break;
    case PLG_AMOUNT:
        plg_text_add(out, "%s%s", plg_number_format(value->amount.count).text, value->amount.unit);
        break;
    case PLG_CHOICE:
    case PLG_PATH:
        plg_text_add(out, "%s", text);
        break;
    }
}

enum plg_status plg_setting_store(const struct plg_setting *setting, const char *value,
                                  struct plg_config *config, struct plg_error *error)
{
    struct plg_arena arena = {0};
    struct plg_text spelled = {0};
    union value parsed;
    enum plg_status status = parse(setting, value, &arena, &parsed, error);
    if (status == PLG_OK) {
        spell(setting, value, &parsed, &spelled);
        plg_config_set(config, setting->name, plg_text_string(&spelled));
        if (spelled.failed || config->failed)
            status = PLG_NO_MEMORY(error);
    }
    plg_text_free(&spelled);
    plg_arena_free(&arena);
    return status;
}

const char *plg_setting_saved(const struct plg_setting *setting, const struct plg_config *saved)
{
    const char *value = plg_config_get(saved, setting->name);
    if (value || setting->former)
        return value ? value : setting->former;
    return setting->flags & PLG_SETTING_VIEW ? setting->initial : NULL;
}

void plg_settings_complete(const struct plg_setting *table, struct plg_config *config)
{
    for (const struct plg_setting *row = table; row && row->name; row++)
        if (!plg_config_get(config, row->name))
            plg_config_set(config, row->name, row->initial);
}

enum plg_status plg_settings_read(const struct plg_setting *table, const struct plg_config *config,
                                  struct plg_arena *arena, void *params, struct plg_error *error)
{
    if (config->failed)
        return PLG_NO_MEMORY(error);
    for (const struct plg_setting *row = table; row && row->name; row++) {
        const char *text = plg_config_get(config, row->name);
        union value value;
        PLG_TRY(parse(row, text ? text : row->initial, arena, &value, error));
        memcpy((char *)params + row->offset, &value, field_size[row->type]);
    }
    return PLG_OK;
}
