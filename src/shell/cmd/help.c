/* help: all of it comes from the rows that declare commands, tasks, settings, metrics and terms. */
#include <string.h>

#include "formula/examples.h"
#include "run/definitions.h"
#include "shell/session.h"
#include "shell/terms.h"
#include "shell/usage.h"
#include "view/pane.h"

static const char *const topic_names[] = {
    [PLG_TOPIC_CHOOSE] = "Choose", [PLG_TOPIC_RUN] = "Run",       [PLG_TOPIC_LOOK] = "Look",
    [PLG_TOPIC_KEEP] = "Keep",     [PLG_TOPIC_SCRIPT] = "Script",
};

static void say_overview(struct plg_call *call)
{
    for (size_t topic = 0; topic < PLG_COUNT_OF(topic_names); topic++) {
        struct plg_text line = {0};
        for (const struct plg_command *const *row = plg_commands; *row; row++)
            if ((*row)->topic == topic)
                plg_text_add(&line, " %s", (*row)->name);
        plg_call_say(call, PLG_STYLE_PLAIN, "%-7s%s", topic_names[topic], plg_text_string(&line));
        plg_text_free(&line);
    }
    plg_call_say(
        call, PLG_STYLE_NOTE,
        "`help NAME` explains a command, task, algorithm, setting, metric or term, and `list` "
        "names them. Try `run`, then `back 20`, `set eta=0.1` and `step`.");
}

static void say_one_command(struct plg_call *call, const struct plg_command *command)
{
    plg_call_say(call, PLG_STYLE_HEADING, "%s %s", command->name,
                 command->usage ? command->usage : "");
    plg_call_say(call, PLG_STYLE_PLAIN, "%s. %s", command->summary,
                 command->help ? command->help : "");
    struct plg_text label = {0}, meaning = {0};
    for (size_t i = 0; plg_describe_option(command, i, &label, &meaning); i++) {
        plg_call_say_entry(call, plg_text_string(&label), plg_text_string(&meaning));
        plg_text_free(&label);
        plg_text_free(&meaning);
    }
    if (command->example)
        plg_call_say(call, PLG_STYLE_PLAIN, "Example: %s", command->example);
}

static void say_command(struct plg_call *call, const struct plg_command *command)
{
    for (; command; command = command->subcommand)
        say_one_command(call, command);
}

static void say_setting(struct plg_call *call, const struct plg_setting *row, enum plg_style style)
{
    struct plg_text range = {0};
    plg_setting_describe_range(row, &range);
    const struct plg_plan *plan = call->run->plan;
    const bool here = plg_setting_named(&plan->scope, row->name) == row;
    plg_call_say(call, style, "%s%s%s%s: %s; %s %.60s", row->name, row->symbol ? " (" : "",
                 row->symbol ? row->symbol : "", row->symbol ? ")" : "", plg_text_string(&range),
                 here ? "now" : "at first", here ? plg_plan_value(plan, row) : row->initial);
    plg_call_say(call, PLG_STYLE_PLAIN, "%s%s", row->help,
                 row->flags & PLG_SETTING_START ? " Changing it begins a new run." : "");
    plg_text_free(&range);
}

static void say_task(struct plg_call *call, const struct plg_task_type *type)
{
    plg_call_say(call, PLG_STYLE_HEADING, "env %s%s: %s", type->name, plg_task_file_usage(type),
                 type->summary);
    if (type->help)
        plg_call_say(call, PLG_STYLE_PLAIN, "%s", type->help);
    for (const struct plg_setting *row = type->options; row && row->name; row++)
        say_setting(call, row, PLG_STYLE_PLAIN);
}

/* Each of these offers its names to the suggestion, and says whether it has explained one. */

static bool is(struct plg_suggestion *topic, const char *name)
{
    if (name)
        plg_suggestion_offer(topic, name);
    return name && plg_name_equals(name, topic->typed);
}

static bool explain_choice(struct plg_call *call, struct plg_suggestion *topic)
{
    bool found = false;
    for (size_t i = 0; plg_task_type_at(i); i++)
        if (is(topic, plg_task_type_at(i)->name)) {
            say_task(call, plg_task_type_at(i));
            found = true;
        }
    for (const struct plg_family *const *family = plg_families; *family; family++)
        for (const struct plg_algorithm *const *row = (*family)->algorithms; *row; row++)
            if (is(topic, (*row)->name)) {
                plg_call_say(call, PLG_STYLE_HEADING, "algo %s: %s", (*row)->name, (*row)->summary);
                plg_call_say(call, PLG_STYLE_PLAIN, "%s", (*row)->help);
                found = true;
            }
    return found;
}

static void say_formula(struct plg_call *call, const char *path, const char *text)
{
    struct plg_text place = {0}, lines = {0};
    plg_formula_locate(path, &place);
    plg_call_say(call, PLG_STYLE_HEADING, "%s", plg_text_string(&place));
    while (*text) { /* a line that starts with a space keeps its shape */
        const size_t length = strcspn(text, "\r\n");
        plg_text_add(&lines, "%s  %.*s", lines.length ? "\n" : "", (int)length, text);
        text += length + (text[length] != '\0') + (strncmp(text + length, "\r\n", 2) == 0);
    }
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&lines));
    plg_text_free(&place);
    plg_text_free(&lines);
}

static bool say_file(struct plg_call *call, const char *path)
{
    struct plg_files files = {0};
    struct plg_error ignored;
    const char *text;
    const bool found = plg_formula_text(&files, path, &text, &ignored) == PLG_OK;
    if (found)
        say_formula(call, path, text);
    plg_files_free(&files);
    return found;
}

static bool is_file_of(const struct plg_formula *formula, const char *word)
{
    const char *slash = formula ? strrchr(formula->path, '/') : NULL;
    return formula && (strcmp(formula->path, word) == 0 || (slash && strcmp(slash + 1, word) == 0));
}

/* A formula is its own explanation. The run's is shown as the run has it. */
static bool explain_formula(struct plg_call *call, const char *word)
{
    const struct plg_plan *plan = call->run->plan;
    const struct plg_symbol *defined = plg_definitions_find(plan->definitions, word);
    const struct plg_formula *own = is_file_of(plan->task->formula, word) ? plan->task->formula
                                    : is_file_of(plan->algorithm->formula, word)
                                        ? plan->algorithm->formula
                                        : NULL;
    struct plg_text text = {0};
    bool found = own || defined;
    if (own)
        say_formula(call, own->path, own->text);
    if (defined) {
        plg_plan_spell_definition(plan, defined, &text);
        plg_call_say(call, PLG_STYLE_HEADING, "%s: an estimator, whose c_t is", defined->name);
        plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&text));
    } else if (!own && (plg_names_algorithm_file(word) || strstr(word, PLG_TASK_EXTENSION))) {
        found = say_file(call, plg_call_path(call, word, true));
    } else if (!own && !plg_algorithm_named(plg_families[0], word) &&
               (plg_example_named(word, PLG_ALGORITHM_EXTENSION, &text) ||
                plg_example_named(word, PLG_TASK_EXTENSION, &text))) {
        found = say_file(call, plg_text_string(&text));
    }
    plg_text_free(&text);
    return found;
}

/* The current task's comes first. */
static bool explain_setting(struct plg_call *call, struct plg_suggestion *topic)
{
    struct plg_scope scope = call->run->plan->scope;
    for (size_t next = 0; scope.type;
         scope = (struct plg_scope){.type = plg_task_type_at(next++)}) {
        const struct plg_setting *row;
        for (size_t i = 0; (row = plg_setting_at(&scope, i)); i++)
            if (is(topic, row->name) || is(topic, row->symbol)) {
                say_setting(call, row, PLG_STYLE_HEADING);
                return true;
            }
    }
    return false;
}

static bool explain_among(struct plg_call *call, const struct plg_metric *row,
                          struct plg_suggestion *topic)
{
    while (row->name && !is(topic, row->name))
        row++;
    if (row->name) {
        plg_call_say(call, PLG_STYLE_HEADING, "%s: a metric%s%s", row->name, row->label ? ", " : "",
                     row->label ? row->label : "");
        plg_call_say(call, PLG_STYLE_PLAIN, "%s", row->help);
    }
    return row->name != NULL;
}

static bool explain_metric(struct plg_call *call, struct plg_suggestion *topic)
{
    struct plg_column column;
    if (plg_column_named(call->run->solver, topic->typed, &column))
        return explain_among(call, column.metric,
                             &(struct plg_suggestion){.typed = column.metric->name});
    for (const struct plg_family *const *family = plg_families; *family; family++)
        if (explain_among(call, (*family)->metrics, topic))
            return true;
    for (const struct plg_probe *const *probe = plg_probes; *probe; probe++)
        if (explain_among(call, (*probe)->metrics, topic))
            return true;
    return false;
}

static bool explain_quantity(struct plg_call *call, struct plg_suggestion *topic)
{
    const struct plg_quantity *row = call->run->plan->algorithm->family->quantities;
    while (row->name && !is(topic, row->name))
        row++;
    if (row->name) {
        plg_call_say(call, PLG_STYLE_HEADING, "print %s", row->name);
        plg_call_say(call, PLG_STYLE_PLAIN, "%s", row->help);
    }
    return row->name != NULL;
}

static bool explain_pane(struct plg_call *call, struct plg_suggestion *topic)
{
    const struct plg_pane *const *pane = plg_panes;
    while (*pane && !is(topic, (*pane)->name))
        pane++;
    if (*pane) {
        plg_call_say(call, PLG_STYLE_HEADING, "plot %s", (*pane)->name);
        plg_call_say(call, PLG_STYLE_PLAIN, "%s", (*pane)->help);
    }
    return *pane != NULL;
}

static bool explain_function(struct plg_call *call, struct plg_suggestion *topic)
{
    for (const struct plg_function *f = plg_functions; f < plg_functions + PLG_OPERATION_COUNT; f++)
        if (f->usage && is(topic, f->name)) {
            plg_call_say(call, PLG_STYLE_HEADING, "%s: a function of formulas", f->usage);
            plg_call_say(call, PLG_STYLE_PLAIN, "`man polgrad-formulas` says what each gives.");
            return true;
        }
    return false;
}

static bool explain_term(struct plg_call *call, struct plg_suggestion *topic)
{
    for (const struct plg_glossary_term *term = plg_terms; term->name; term++)
        plg_suggestion_offer(topic, term->name);
    const struct plg_glossary_term *term = plg_term_find(topic->typed);
    if (term) {
        plg_call_say(call, PLG_STYLE_HEADING, "%s: a term", term->name);
        plg_call_say(call, PLG_STYLE_PLAIN, "%s", term->meaning);
    }
    return term != NULL;
}

/* Several words are one name if they make a term, as in `help reward to go`. Otherwise the last is
 * the name, as in `help algo npg`. */
static const char *typed_name(struct plg_call *call)
{
    struct plg_text joined = {0};
    for (size_t i = 0; i < call->count; i++)
        plg_text_add(&joined, "%s%s", i ? " " : "", call->words[i]);
    for (size_t i = 0; i < joined.length; i++)
        if (joined.data[i] == ' ')
            joined.data[i] = '-';
    const char *name = plg_arena_string(&call->arena, plg_text_string(&joined));
    plg_text_free(&joined);
    return name && plg_term_find(name) ? name : call->words[call->count - 1];
}

static enum plg_status help_start(struct plg_call *call, struct plg_error *error)
{
    if (call->count == 0) {
        say_overview(call);
        return PLG_OK;
    }
    struct plg_suggestion topic = {.typed = typed_name(call)};
    bool found = explain_term(call, &topic);
    for (const struct plg_command *const *row = plg_commands; *row; row++)
        if (is(&topic, (*row)->name)) {
            say_command(call, *row);
            found = true;
        }
    found |= explain_choice(call, &topic);
    found |= explain_formula(call, topic.typed);
    found |= explain_setting(call, &topic);
    found |= explain_metric(call, &topic);
    found |= explain_quantity(call, &topic);
    found |= explain_pane(call, &topic);
    if (found || explain_function(call, &topic))
        return PLG_OK;
    const struct plg_command *command;
    if (plg_command_find(topic.typed, &command, error) != PLG_OK)
        return plg_fail_unknown("topic", &topic, "`list` names what there is", error);
    say_command(call, command);
    return PLG_OK;
}

static void help_complete(struct plg_completer *completer)
{
    for (const struct plg_command *const *row = plg_commands; *row; row++)
        plg_offer(completer, "%s", (*row)->name);
    for (const struct plg_glossary_term *term = plg_terms; term->name; term++)
        plg_offer(completer, "%s", term->name);
    plg_offer_tasks(completer);
    plg_offer_algorithms(completer);
    plg_offer_estimators(completer, "");
    plg_command_show.complete(completer);
    plg_offer_metrics(completer);
}

const struct plg_command plg_command_help = {
    .name = "help",
    .alias = "?",
    .usage = "[NAME]",
    .summary = "Explain a command, task, algorithm, setting, metric or term",
    .help = "A term is a word of the field, such as advantage, Fisher or reward to go, and `list "
            "terms` names them. A word that has several meanings gets them all.",
    .example = "help srvr-npg",
    .topic = PLG_TOPIC_CHOOSE,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = 4,
    .start = help_start,
    .complete = help_complete,
};
