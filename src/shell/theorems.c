#include "shell/theorems.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/session.h"

static const char *const provenances[] = {"exact", "estimated", "unavailable"};

void plg_offer_theorems(struct plg_completer *completer)
{
    for (const struct plg_theorem *const *theorem = plg_theorems; *theorem; theorem++)
        if (completer->position == 0 && (*theorem)->suits(completer->lab->current->solver))
            plg_offer(completer, "%s", (*theorem)->name);
}

/* Readers of JSON keep numbers in doubles, so one beyond their range is given by its logarithm. */
static void put_figure(json_t *object, const char *key, long double value)
{
    const bool beyond = value > DBL_MAX || (value > 0 && value < DBL_MIN);
    plg_put_number(object, key, beyond ? NAN : (double)value);
    if (beyond)
        plg_put_number(object, "log10", (double)log10l(value));
}

long double plg_get_figure(const json_t *row, const char *key)
{
    const double value = plg_get_number(row, key);
    return isnan(value) ? powl(10, plg_get_number(row, "log10")) : value;
}

static void put_table(struct plg_call *call, const char *key, const struct plg_theory_table *table,
                      bool of_settings)
{
    json_t *rows = json_array();
    for (const struct plg_theory_row *row = table->rows; row < table->rows + table->count; row++) {
        json_t *object = json_object();
        plg_put_string(object, "name", row->name);
        put_figure(object, of_settings ? "prescribed" : "value", row->value);
        if (of_settings)
            plg_put_number(object, "in_use", row->in_use);
        plg_put_string(object, "label", provenances[row->provenance]);
        plg_put_string(object, of_settings ? "formula" : "meaning", row->meaning);
        json_array_append_new(rows, object);
    }
    json_object_set_new(call->result, key, rows);
}

void plg_put_constants(struct plg_call *call, const char *key, const struct plg_theory_table *table)
{
    put_table(call, key, table, false);
}

void plg_put_prescribed(struct plg_call *call, const char *key,
                        const struct plg_theory_table *table)
{
    put_table(call, key, table, true);
}

struct plg_digits plg_spell_figure(long double value)
{
    struct plg_digits out = {"-"};
    if (isnan(value))
        return out;
    if (fabsl(value) >= 1000 && fabsl(value) < 1e6)
        snprintf(out.text, sizeof out.text, "%.0Lf", value);
    else
        snprintf(out.text, sizeof out.text, "%.4Lg", value);
    char *exponent = strchr(out.text, 'e');
    if (exponent)
        snprintf(exponent, 8, "e%d", (short)strtol(exponent + 1, NULL, 10));
    return out;
}

static void spell_figure(const struct plg_text_cell *cell, struct plg_text *out)
{
    plg_text_add(out, "%s", plg_spell_figure(plg_get_figure(cell->row, cell->key)).text);
}

void plg_spell_plain_figure(const struct plg_text_cell *cell, struct plg_text *out)
{
    plg_text_add(out, "%s", plg_spell_figure(plg_get_number(cell->row, cell->key)).text);
}

void plg_render_constants(const struct plg_call *call, const char *key)
{
    static const struct plg_text_column columns[] = {
        {.key = "name", .heading = "constant"},
        {.key = "value", .spell = spell_figure, .right = true},
        {.key = "label"},
        {.key = "meaning"},
        {0},
    };
    plg_render_columns(call, json_object_get(call->result, key), columns);
}

static void render_labelled(const struct plg_call *call, const json_t *rows, const char *label)
{
    struct plg_text line = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(plg_get_string(row, "label"), label) != 0)
            continue;
        const long double value = plg_get_figure(row, "value");
        char item[96];
        snprintf(item, sizeof item, "%s%s%s", plg_get_string(row, "name"), isnan(value) ? "" : " ",
                 isnan(value) ? "" : plg_spell_figure(value).text);
        if (line.length == 0) {
            plg_text_add(&line, "%-14s%s", label, item);
        } else if (plg_text_columns(line.data, line.length) + 3 + strlen(item) >
                   plg_shell_width(call->shell)) {
            plg_shell_emit(call->shell, PLG_STYLE_PLAIN, &line);
            plg_text_add(&line, "%-14s%s", "", item);
        } else {
            plg_text_add(&line, " · %s", item);
        }
    }
    if (line.length > 0)
        plg_shell_emit(call->shell, PLG_STYLE_PLAIN, &line);
}

void plg_render_constants_briefly(const struct plg_call *call, const char *key)
{
    for (size_t i = 0; i < PLG_COUNT_OF(provenances); i++)
        render_labelled(call, json_object_get(call->result, key), provenances[i]);
}

void plg_render_prescribed(const struct plg_call *call, const char *key)
{
    static const struct plg_text_column columns[] = {
        {.key = "name", .heading = "setting"},
        {.key = "prescribed", .spell = spell_figure, .right = true},
        {.key = "in_use", .heading = "in use", .spell = plg_spell_plain_figure, .right = true},
        {.key = "label"},
        {.key = "formula"},
        {0},
    };
    plg_render_columns(call, json_object_get(call->result, key), columns);
}

void plg_call_decline(struct plg_call *call, const struct plg_theorem *theorem, const char *reason)
{
    plg_call_say(call, PLG_STYLE_PLAIN, "%s does not apply: %s.", theorem->title, reason);
    plg_put_flag(call->result, "applies", false);
    plg_put_string(call->result, "reason", reason);
    call->terse = true;
}

void plg_call_say_theorems(struct plg_call *call, const struct plg_solver *solver)
{
    struct plg_text names = {0};
    const bool prescribing = call->command == &plg_command_theory;
    for (const struct plg_theorem *const *theorem = plg_theorems; *theorem; theorem++)
        if ((*theorem)->suits(solver) && (!prescribing || (*theorem)->prescribe))
            plg_text_add(&names, "%s%s", names.length ? ", " : "", (*theorem)->name);
    if (strchr(plg_text_string(&names), ','))
        plg_call_say(call, PLG_STYLE_NOTE, "`%s NAME` takes %s%s.", call->command->name, names.data,
                     prescribing && plg_setup_of(solver) ? ", or constants" : "");
    plg_text_free(&names);
}
