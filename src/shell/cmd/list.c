#include "formula/examples.h"
#include "shell/command.h"
#include "shell/terms.h"
#include "view/pane.h"

static void list_item(struct plg_call *call, const char *name, const char *summary)
{
    json_t *row = plg_put_row(call->result);
    plg_put_string(row, "name", name);
    plg_put_string(row, "summary", summary ? summary : "");
}

/* One that a built-in's name would hide goes by the name of its file. */
static void list_examples(struct plg_call *call, const char *extension)
{
    struct plg_config examples = {0};
    plg_examples_list(extension, &examples);
    for (size_t i = 0; i < examples.count; i++) {
        const char *name = examples.entries[i].key;
        struct plg_text word = {0};
        plg_text_add(&word, "%s%s", name,
                     plg_algorithm_named(plg_families[0], name) ? extension : "");
        list_item(call, plg_text_string(&word), examples.entries[i].value);
        plg_text_free(&word);
    }
    plg_config_free(&examples);
}

static void list_tasks(struct plg_call *call)
{
    for (size_t i = 0; plg_task_type_at(i); i++)
        list_item(call, plg_task_type_at(i)->name, plg_task_type_at(i)->summary);
    list_examples(call, PLG_TASK_EXTENSION);
}

static void list_algorithms(struct plg_call *call)
{
    for (const struct plg_family *const *family = plg_families; *family; family++)
        for (const struct plg_algorithm *const *row = (*family)->algorithms; *row; row++)
            list_item(call, (*row)->name, (*row)->summary);
    list_examples(call, PLG_ALGORITHM_EXTENSION);
}

static void list_metrics(struct plg_call *call)
{
    struct plg_column column;
    for (size_t i = 0; plg_column_from(call->run->solver, &i, &column); i++)
        list_item(call, column.metric->name, column.metric->help);
}

static void list_settings(struct plg_call *call)
{
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(&call->run->plan->scope, i)); i++)
        list_item(call, row->name, row->help);
}

static void list_quantities(struct plg_call *call)
{
    for (const struct plg_quantity *row = call->run->plan->algorithm->family->quantities; row->name;
         row++)
        list_item(call, row->name, row->help);
}

static void list_panes(struct plg_call *call)
{
    for (const struct plg_pane *const *pane = plg_panes; *pane; pane++)
        list_item(call, (*pane)->name, (*pane)->help);
}

static void list_commands(struct plg_call *call)
{
    for (const struct plg_command *const *row = plg_commands; *row; row++)
        list_item(call, (*row)->name, (*row)->summary);
}

static void list_terms(struct plg_call *call)
{
    for (const struct plg_glossary_term *term = plg_terms; term->name; term++)
        list_item(call, term->name, term->meaning);
}

static const struct {
    const char *name, *other_names[2];
    void (*list)(struct plg_call *call);
} lists[] = {
    {"envs", {"environments", "tasks"}, list_tasks},
    {"algos", {"algorithms", "methods"}, list_algorithms},
    {"metrics", {"", ""}, list_metrics},
    {"settings", {"", ""}, list_settings},
    {"quantities", {"", ""}, list_quantities},
    {"panes", {"pictures", ""}, list_panes},
    {"commands", {"", ""}, list_commands},
    {"terms", {"glossary", "words"}, list_terms},
};

static enum plg_status list_start(struct plg_call *call, struct plg_error *error)
{
    const char *word = call->words[0];
    struct plg_suggestion suggestion = {.typed = word};
    for (size_t i = 0; *word && i < PLG_COUNT_OF(lists); i++) {
        if (plg_name_starts_with(lists[i].name, word) ||
            plg_name_equals(lists[i].other_names[0], word) ||
            plg_name_equals(lists[i].other_names[1], word)) {
            lists[i].list(call);
            return PLG_OK;
        }
        plg_suggestion_offer(&suggestion, lists[i].name);
    }
    return plg_fail_unknown("list", &suggestion, "`help list` names them", error);
}

static void list_complete(struct plg_completer *completer)
{
    for (size_t i = 0; i < PLG_COUNT_OF(lists); i++)
        plg_offer(completer, "%s", lists[i].name);
}

const struct plg_command plg_command_list = {
    .name = "list",
    .usage = "envs|algos|metrics|settings|quantities|panes|commands|terms",
    .summary = "List what there is to choose from",
    .help = "Metrics, settings and quantities are those of the current run.",
    .example = "list algos",
    .topic = PLG_TOPIC_CHOOSE,
    .flags = PLG_COMMAND_LOOKS,
    .min_words = 1,
    .max_words = 1,
    .start = list_start,
    .complete = list_complete,
};
