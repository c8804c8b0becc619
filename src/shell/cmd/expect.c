/* expect: checks a metric or a setting of the run, or a number in the last reply. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "run/measure.h"
#include "shell/session.h"

/* One side of a comparison. */
struct side {
    const char *name; /* NULL for a plain number */
    double factor, value;
    const char *word;         /* the value of a setting, if that is no number */
    struct plg_column column; /* without a metric, the value is known from the start */
};

struct claim {
    const char *text;
    struct side left, right;
    enum plg_relation relation;
};

struct expectation {
    struct claim *claims;
    size_t count;
    bool ends_check; /* of an exercise, whose student is told what was found */
};

/* An exercise reads only the reply to its own check, since the student's could be of anything. */
static const json_t *last_reply(struct plg_call *call)
{
    const struct plg_active_line *active = plg_invocation_of(call)->active;
    return active->reply || active->role == PLG_ROLE_CHECK ? active->reply : call->shell->reply;
}

/* The first of its fields that is text, or NULL. */
static const char *label_of(const json_t *row)
{
    const char *key;
    json_t *field;
    json_object_foreach((json_t *)row, key, field)
    {
        if (json_is_string(field))
            return json_string_value(field);
    }
    return NULL;
}

/* By its label, or else by its place from 1. */
static enum plg_status find_row(const json_t *rows, const char *name, const json_t **row,
                                struct plg_error *error)
{
    struct plg_suggestion suggestion = {.typed = name};
    for (size_t i = 0; (*row = json_array_get(rows, i)); i++) {
        const char *text = label_of(*row);
        if (text && plg_name_equals(text, name))
            return PLG_OK;
        if (text)
            plg_suggestion_offer(&suggestion, text);
    }
    size_t place;
    if (plg_count_parse("row", name, 1, json_array_size(rows), &place, error) != PLG_OK)
        return plg_fail_unknown("row", &suggestion, "give its label or its place", error);
    *row = json_array_get(rows, place - 1);
    return PLG_OK;
}

static bool read_field(const json_t *object, const char *name, double *value)
{
    const char *key;
    json_t *field;
    json_object_foreach((json_t *)object, key, field)
    {
        if (plg_name_equals(key, name) &&
            (json_is_number(field) || json_is_null(field) || json_is_boolean(field))) {
            *value = json_is_null(field) ? NAN : json_is_true(field) ? 1 : json_number_value(field);
            return true;
        }
    }
    return false;
}

static bool read_reply(const json_t *reply, const char *name, double *value)
{
    const json_t *rows = json_object_get(reply, "rows");
    return read_field(reply, name, value) ||
           (json_array_size(rows) == 1 && read_field(json_array_get(rows, 0), name, value));
}

static bool read_setting(struct plg_call *call, struct side *side)
{
    const struct plg_setting *setting = plg_setting_named(&call->run->plan->scope, side->name);
    const char *text = setting ? plg_plan_value(call->run->plan, setting) : NULL;
    if (text && !plg_number_scan(text, &side->value)) {
        side->value = NAN;
        side->word = plg_arena_string(&call->arena, text);
    }
    return text != NULL;
}

/* FIELD[ROW], which is cut up. */
static enum plg_status read_cell(const json_t *reply, char *text, double *value,
                                 struct plg_error *error)
{
    char *open = strchr(text, '['), *close = text + strlen(text) - 1;
    const json_t *rows = json_object_get(reply, "rows"), *row;
    if (*close != ']')
        return PLG_FAIL(error, PLG_INVALID, "expected FIELD[ROW], not '%.40s'", text);
    if (json_array_size(rows) == 0)
        return PLG_FAIL(error, PLG_INVALID,
                        "%.60s needs a table, as from `compare` or `variance`, just before it",
                        text);
    *open = *close = '\0';
    PLG_TRY(find_row(rows, open + 1, &row, error));
    if (!read_field(row, text, value))
        return PLG_FAIL(error, PLG_INVALID,
                        "that row has no number called '%.40s'; --json shows its fields", text);
    return PLG_OK;
}

static enum plg_status read_side(struct plg_call *call, const char *text, struct side *side,
                                 struct plg_error *error)
{
    const char *end = plg_number_scan(text, &side->factor);
    if (!*text || (end && *end != '*')) {
        side->factor = 1;
        return plg_number_parse(text, &side->value, error);
    }
    if (!end)
        side->factor = 1;
    side->name = end ? end + 1 : text;
    if (strchr(side->name, '[')) {
        char *copy = plg_arena_string(&call->arena, side->name);
        PLG_TRY(plg_arena_check(&call->arena, "this command", error));
        return read_cell(last_reply(call), copy, &side->value, error);
    }
    const enum plg_status status =
        plg_column_find(call->run->solver, side->name, &side->column, error);
    if (status == PLG_OK ||
        !(read_reply(last_reply(call), side->name, &side->value) || read_setting(call, side)))
        return status;
    side->column = (struct plg_column){0};
    return PLG_OK;
}

static enum plg_status measure(struct plg_run *run, uint32_t update, const struct plg_work *work,
                               struct side *side, struct plg_error *error)
{
    if (!side->column.metric)
        return PLG_OK;
    return plg_run_measure(run, side->column, update, work, &side->value, error);
}

static void describe(const struct side *side, uint32_t update, struct plg_text *out)
{
    if (!side->name)
        return;
    plg_text_add(out, "%s%s ", out->length ? " and " : "", side->name);
    if (!isnan(side->value))
        plg_text_add(out, "is %.6g", side->value);
    else if (side->word)
        plg_text_add(out, "is %.40s, and not a number", side->word);
    else if (side->column.metric)
        plg_text_add(out, "has no value at update %u", update);
    else
        plg_text_add(out, "has no value");
}

static enum plg_status check_claim(struct plg_call *call, struct claim *claim,
                                   const struct plg_work *work, struct plg_error *error)
{
    struct side *left = &claim->left, *right = &claim->right;
    PLG_TRY(measure(call->run, call->update, work, left, error));
    PLG_TRY(measure(call->run, call->update, work, right, error));
    const struct plg_condition condition = {.relation = claim->relation,
                                            .bound = right->factor * right->value};
    if (plg_condition_holds(&condition, left->factor * left->value))
        return PLG_OK;
    struct plg_text found = {0};
    describe(left, call->update, &found);
    describe(right, call->update, &found);
    plg_error_set(error, PLG_INVALID, "expected %s, but %s", claim->text, plg_text_string(&found));
    plg_text_free(&found);
    return PLG_INVALID;
}

static const struct side *side_at(const struct expectation *expected, size_t index)
{
    const struct claim *claim = &expected->claims[index / 2];
    return index % 2 ? &claim->right : &claim->left;
}

static bool is_named_earlier(const struct expectation *expected, size_t index)
{
    const char *name = side_at(expected, index)->name;
    for (size_t i = 0; name && i < index; i++)
        if (side_at(expected, i)->name && strcmp(side_at(expected, i)->name, name) == 0)
            return true;
    return false;
}

static void say_found(struct plg_call *call, const struct expectation *expected)
{
    struct plg_text found = {0};
    for (size_t i = 0; i < 2 * expected->count; i++)
        if (!is_named_earlier(expected, i))
            describe(side_at(expected, i), call->update, &found);
    plg_call_say(call, PLG_STYLE_PLAIN, "The check found that %s.", plg_text_string(&found));
    plg_text_free(&found);
}

static enum plg_status check(struct plg_call *call, const struct plg_work *work,
                             struct plg_error *error)
{
    const struct expectation *expected = call->data;
    for (size_t i = 0; i < expected->count; i++)
        PLG_TRY(check_claim(call, &expected->claims[i], work, error));
    const struct claim *first = expected->claims;
    const struct side *subject = first->left.name ? &first->left : &first->right;
    plg_put_string(call->result, "metric",
                   subject->column.metric ? subject->column.metric->name : subject->name);
    plg_put_number(call->result, "value", subject->value);
    plg_call_note_approximate(call,
                              plg_run_has_quality(call->run, subject->column.probe, call->update,
                                                  call->update, PLG_QUALITY_APPROXIMATE));
    if (expected->ends_check)
        say_found(call, expected);
    return PLG_OK;
}

enum plg_status plg_call_claims(struct plg_call *call, size_t count, char ***claims,
                                struct plg_error *error)
{
    static const char joint[] = " and ";
    struct plg_text whole = {0};
    for (size_t i = 0; i < count; i++)
        plg_text_add(&whole, "%s%s", i ? " " : "", call->words[i]);
    char *rest = plg_arena_string(&call->arena, plg_text_string(&whole));
    *claims = PLG_NEW(&call->arena, char *, whole.length / strlen(joint) + 2);
    plg_text_free(&whole);
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    for (char **claim = *claims; rest; claim++) {
        struct plg_comparison comparison;
        *claim = rest;
        if ((rest = strstr(rest, joint))) {
            *rest = '\0';
            rest += strlen(joint);
        }
        PLG_TRY(plg_call_comparison(call, *claim, &comparison, error));
        if (strpbrk(comparison.right, "<>"))
            return PLG_FAIL(error, PLG_INVALID, "put `and` between the conditions of '%.60s'",
                            *claim);
    }
    return PLG_OK;
}

static enum plg_status read_claim(struct plg_call *call, const char *text, struct claim *claim,
                                  struct plg_error *error)
{
    struct plg_comparison comparison;
    PLG_TRY(plg_call_comparison(call, text, &comparison, error));
    PLG_TRY(read_side(call, comparison.left, &claim->left, error));
    PLG_TRY(read_side(call, comparison.right, &claim->right, error));
    if (!claim->left.name && !claim->right.name)
        return PLG_FAIL(error, PLG_INVALID, "'%.40s' names nothing to check", text);
    claim->text = text;
    claim->relation = comparison.relation;
    return PLG_OK;
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    struct expectation *expected = call->data;
    const struct plg_active_line *active = plg_invocation_of(call)->active;
    struct plg_statement next;
    char **texts;
    PLG_TRY(plg_call_claims(call, call->count, &texts, error));
    while (texts[expected->count])
        expected->count++;
    expected->claims = PLG_NEW(&call->arena, struct claim, expected->count);
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    for (size_t i = 0; i < expected->count; i++)
        PLG_TRY(read_claim(call, texts[i], &expected->claims[i], error));
    expected->ends_check =
        active->role == PLG_ROLE_CHECK && !plg_script_peek(active->script, &next);
    call->terse = true;
    return plg_call_defer(call, check, NULL);
}

const struct plg_command plg_command_expect = {
    .name = "expect",
    .usage = "METRIC>X [and …] [at=UPDATE]",
    .summary = "Fail unless a condition holds",
    .help = "It takes <, <=, >= or >, and says nothing if all is well. Join several conditions "
            "with `and`. Each side is a number, a metric, another field of the last reply, a "
            "setting, or FIELD[ROW] of the last reply's table, and may have a factor, as in 2*gap. "
            "A row goes by its label or by its place from 1, and a table's only row need not be "
            "named. Fields have the names that --json gives them; true is 1 and false is 0.",
    .example = "run 3; expect update>=3; compare pg npg seeds=3 budget=200traj; expect "
               "auc[npg]>auc[pg]",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct expectation),
    .start = start,
    .complete = plg_offer_metrics,
};
