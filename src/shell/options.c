/* A command's options are read, refused, explained and completed from its tables. */
#include <string.h>

#include "shell/session.h"
#include "shell/usage.h"

const struct plg_setting plg_at_option[] = {
    {.name = "at",
     .type = PLG_COUNT,
     .flags = PLG_SETTING_UPDATE,
     .help = "The update to look at, in place of the one where the run stands."},
    {0},
};

const struct plg_setting plg_on_off_option[] = {
    {.name = "state",
     .type = PLG_CHOICE,
     .flags = PLG_SETTING_BARE,
     .words = PLG_WORDS("off", "on"),
     .help = "The word off undoes the command, and on is the same as no word."},
    {0},
};

bool plg_call_turns_off(const struct plg_call *call)
{
    return plg_config_is(&call->options, "state", "off");
}

static size_t count_rows(const struct plg_setting *table)
{
    size_t count = 0;
    while (table && table[count].name)
        count++;
    return count;
}

/* The command's own come first, and hide shared ones of the same name. NULL after the last. */
static const struct plg_setting *option_at(const struct plg_command *command, size_t index)
{
    const size_t own = count_rows(command->options);
    if (index < own)
        return &command->options[index];
    index -= own;
    for (const struct plg_setting *row = command->shared_options; row && row->name; row++)
        if (!plg_setting_find(command->options, row->name) && index-- == 0)
            return row;
    return NULL;
}

static bool has_key(const struct plg_setting *option)
{
    return !(option->flags & (PLG_SETTING_BARE | PLG_SETTING_OPERAND));
}

/* Whether a bare option is typed as its name, rather than as one of its words. */
static bool goes_by_name(const struct plg_setting *option)
{
    return (option->flags & PLG_SETTING_BARE) && !option->words;
}

static const char *value_after(const char *word, const char *key)
{
    return key && plg_name_starts_with(word, key) && word[strlen(key)] == '='
               ? word + strlen(key) + 1
               : NULL;
}

/* The value that a word gives the option, or NULL if it is not meant for it. */
static const char *value_in(const struct plg_setting *option, const char *word)
{
    if (has_key(option)) {
        const char *value = value_after(word, option->name);
        return value ? value : value_after(word, option->symbol);
    }
    if (goes_by_name(option))
        return !plg_name_equals(word, option->name) ? NULL : option->type == PLG_SWITCH ? "on" : "";
    for (const char *const *own = option->words; own && *own; own++)
        if (plg_name_equals(word, *own))
            return *own;
    return NULL;
}

/* An amount's unit may stand apart from its count, and a bare name's text always does. */
static bool goes_on(const struct plg_call *call, const struct plg_setting *option,
                    const char *value, const char *next)
{
    struct plg_amount amount;
    struct plg_column unit;
    struct plg_error ignored;
    if (option->type != PLG_AMOUNT)
        return goes_by_name(option) && option->type == PLG_PATH;
    return plg_amount_parse(value, &amount, &ignored) == PLG_OK && !*amount.unit &&
           plg_unit_find(call->run->solver, next, &unit, &ignored) == PLG_OK;
}

static struct plg_setting with_limits(const struct plg_call *call, const struct plg_setting *option)
{
    struct plg_setting limited = *option;
    if (option->flags & PLG_SETTING_UPDATE)
        limited.max = plg_run_standing(call->run).end;
    return limited;
}

/* Stores the value, and removes the word at `index` and any that it goes on into. */
static enum plg_status take(struct plg_call *call, const struct plg_setting *option, size_t index,
                            const char *value, struct plg_error *error)
{
    const bool two =
        index + 1 < call->count && goes_on(call, option, value, call->words[index + 1]);
    const struct plg_setting limited = with_limits(call, option);
    struct plg_text whole = {0};
    plg_text_add(&whole, "%s%s", value, two ? call->words[index + 1] : "");
    const enum plg_status status =
        plg_setting_store(&limited, plg_text_string(&whole), &call->options, error);
    plg_text_free(&whole);
    call->count -= 1 + (size_t)two;
    for (; index < call->count; index++)
        call->words[index] = call->words[index + 1 + two];
    return status;
}

static enum plg_status take_words(struct plg_call *call, struct plg_error *error)
{
    const struct plg_command *command = call->command;
    const struct plg_setting *option;
    for (size_t i = command->flags & PLG_COMMAND_FILE_FIRST ? 1 : 0; i < call->count;) {
        const char *value = NULL;
        for (size_t k = 0; !value && (option = option_at(command, k)); k++)
            value = value_in(option, call->words[i]);
        if (value)
            PLG_TRY(take(call, option, i, value, error));
        else
            i++;
    }
    for (size_t k = 0; (option = option_at(command, k)); k++)
        if ((option->flags & PLG_SETTING_OPERAND) && call->count > 0 &&
            !strchr(call->words[0], '=') && !plg_config_get(&call->options, option->name))
            PLG_TRY(take(call, option, 0, call->words[0], error));
    return PLG_OK;
}

static enum plg_status fill(struct plg_call *call, const struct plg_setting *table, void *fields,
                            struct plg_error *error)
{
    for (const struct plg_setting *option = table; option && option->name; option++)
        if (option->initial || plg_config_get(&call->options, option->name))
            PLG_TRY(plg_settings_read((const struct plg_setting[]){with_limits(call, option), {0}},
                                      &call->options, &call->arena, fields, error));
    return PLG_OK;
}

enum plg_status plg_call_read_options(struct plg_call *call, struct plg_error *error)
{
    PLG_TRY(take_words(call, error));
    PLG_TRY(plg_call_at_most(call, call->command->max_words, error));
    size_t at = plg_run_standing(call->run).update;
    if (call->command->shared_options == plg_at_option)
        PLG_TRY(fill(call, plg_at_option, &at, error));
    call->update = (uint32_t)at;
    return fill(call, call->command->options, call->data, error);
}

enum plg_status plg_call_refuse_option(const struct plg_call *call, const char *word,
                                       struct plg_error *error)
{
    const struct plg_setting *option;
    size_t left = 0;
    for (size_t i = 0; (option = option_at(call->command, i)); i++)
        left += has_key(option);
    struct plg_text keys = {0};
    for (size_t i = 0; (option = option_at(call->command, i)); i++)
        if (has_key(option)) {
            left--;
            plg_text_add(&keys, "%s=%s", option->name, left > 1 ? ", " : left ? " and " : "");
        }
    plg_error_set(error, PLG_INVALID, "%s takes %s, not '%.40s'", call->command->name,
                  plg_text_string(&keys), word);
    plg_text_free(&keys);
    return PLG_INVALID;
}

enum plg_status plg_call_at_most(const struct plg_call *call, size_t count, struct plg_error *error)
{
    const char *usage = call->command->usage;
    if (call->count > count)
        return PLG_FAIL(error, PLG_INVALID, "did not expect '%.40s'; usage: %s%s%s",
                        call->words[count], call->command->name, usage ? " " : "",
                        usage ? usage : "");
    return PLG_OK;
}

static void add_label(const struct plg_setting *option, struct plg_text *out)
{
    if (has_key(option) || option->type != PLG_CHOICE)
        plg_text_add(out, "%s%s", option->name, has_key(option) ? "=" : "");
    else
        for (const char *const *word = option->words; *word; word++)
            plg_text_add(out, "%s%s", out->length ? "|" : "", *word);
}

static void add_meaning(const struct plg_setting *option, bool with_default, struct plg_text *out)
{
    plg_text_add(out, "%s", option->help);
    if (option->type == PLG_PATH || (option->flags & PLG_SETTING_UPDATE) ||
        (!has_key(option) && option->type != PLG_COUNT))
        return;
    plg_text_add(out, " It may be ");
    plg_setting_describe_range(option, out);
    if (with_default && option->initial)
        plg_text_add(out, ". The default is %s", option->initial);
    plg_text_add(out, ".");
}

bool plg_describe_option(const struct plg_command *command, size_t index, struct plg_text *label,
                         struct plg_text *meaning)
{
    const struct plg_setting *option = option_at(command, index);
    if (option) {
        add_label(option, label);
        add_meaning(option, index < count_rows(command->options), meaning);
    }
    return option != NULL;
}

void plg_offer_options(struct plg_completer *completer, const struct plg_command *command)
{
    const struct plg_setting *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        const bool keyed = has_key(option);
        if (keyed && !strchr(completer->word, '='))
            plg_offer(completer, "%s=", option->name);
        else if (goes_by_name(option))
            plg_offer(completer, "%s", option->name);
        else
            for (const char *const *word = option->words; word && *word; word++)
                plg_offer(completer, "%s%s%s", keyed ? option->name : "", keyed ? "=" : "", *word);
    }
}
