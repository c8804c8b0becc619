/* show and list. */
#include <string.h>

#include "shell/command.h"

static void show_setting(struct plg_call *call, const struct plg_setting *row, bool in_full)
{
    const struct plg_plan *plan = call->run->plan;
    const struct plg_solver *solver = call->run->solver;
    const char *value = plg_plan_value(plan, row);
    const bool typed = plg_config_get(&plan->typed, row->name);
    plg_put_setting(call->result, row->name, value);
    struct plg_text text = {0};
    plg_text_add(&text, "%.60s%s", value, strlen(value) > 60 ? "…" : "");
    if ((row->flags & PLG_SETTING_STEP_SIZE) && solver->eta_meaning)
        plg_text_add(&text, " (%s)", solver->eta_meaning);
    if (!plg_setting_applies(row, solver))
        plg_text_add(&text, " (no effect)");
    if (in_full)
        plg_call_say(call, PLG_STYLE_PLAIN, "%s=%s%s: %s", row->name, plg_text_string(&text),
                     typed ? ", as typed" : "", row->help);
    plg_text_add(&text, "%s", typed ? "*" : "");
    if (!in_full)
        plg_put_string(call->shown, row->name, plg_text_string(&text));
    plg_text_free(&text);
}

static enum plg_status show_start(struct plg_call *call, struct plg_error *error)
{
    const struct plg_plan *plan = call->run->plan;
    const struct plg_setting *row;
    call->shown = json_object();
    for (size_t i = 0; i < call->count; i++) {
        PLG_TRY(plg_setting_lookup(plan->task->type, call->words[i], &row, error));
        show_setting(call, row, true);
    }
    if (call->count > 0)
        return PLG_OK;
    plg_put_string(call->result, "env", plan->task->type->name);
    plg_put_string(call->result, "algo", plan->algorithm->name);
    plg_call_say(call, PLG_STYLE_HEADING, "run %u: %s on %s%s", call->run->id,
                 plan->algorithm->name, plan->task->type->name,
                 plan->typed.count ? " (* as typed)" : "");
    for (size_t i = 0; (row = plg_setting_at(plan->task->type, i)); i++)
        if (plg_setting_applies(row, call->run->solver) || plg_config_get(&plan->typed, row->name))
            show_setting(call, row, false);
    if (call->run->solver->caveats.length > 0)
        plg_call_say(call, PLG_STYLE_WARNING, "%s", call->run->solver->caveats.data);
    return PLG_OK;
}

static void show_complete(struct plg_completer *completer)
{
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(completer->lab->current->plan->task->type, i)); i++)
        plg_offer(completer, "%s", row->name);
}

const struct plg_command plg_command_show = {
    .name = "show",
    .usage = "[KEY…]",
    .summary = "Show the settings in effect",
    .example = "show eta N",
    .topic = PLG_TOPIC_CHOOSE,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = PLG_ANY_WORDS,
    .start = show_start,
    .complete = show_complete,
};

static void list_item(struct plg_call *call, const char *name, const char *summary)
{
    json_t *row = plg_put_row(call->result);
    plg_put_string(row, "name", name);
    plg_put_string(row, "summary", summary ? summary : "");
}

static void list_tasks(struct plg_call *call)
{
    for (size_t i = 0; plg_task_type_at(i); i++)
        list_item(call, plg_task_type_at(i)->name, plg_task_type_at(i)->summary);
}

static void list_algorithms(struct plg_call *call)
{
    for (const struct plg_family *const *family = plg_families; *family; family++)
        for (const struct plg_algorithm *const *row = (*family)->algorithms; *row; row++)
            list_item(call, (*row)->name, (*row)->summary);
}

static void list_metrics(struct plg_call *call)
{
    struct plg_column column;
    for (size_t i = 0; plg_column_at(call->run->solver, i, &column); i++)
        list_item(call, column.metric->name, column.metric->help);
}

static void list_settings(struct plg_call *call)
{
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(call->run->plan->task->type, i)); i++)
        list_item(call, row->name, row->help);
}

static void list_quantities(struct plg_call *call)
{
    for (const struct plg_quantity *row = call->run->plan->algorithm->family->quantities; row->name;
         row++)
        list_item(call, row->name, row->help);
}

static void list_commands(struct plg_call *call)
{
    for (const struct plg_command *const *row = plg_commands; *row; row++)
        list_item(call, (*row)->name, (*row)->summary);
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
    {"commands", {"", ""}, list_commands},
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
    .usage = "envs|algos|metrics|settings|quantities|commands",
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
