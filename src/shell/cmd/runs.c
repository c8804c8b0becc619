#include <string.h>

#include "shell/render.h"

static void add_setting(const char *key, const char *value, struct plg_text *out)
{
    enum { LONGEST = 40 };
    plg_text_add(out, "%s%s=%.*s%s", out->length ? " " : "", key, LONGEST, value,
                 strlen(value) > LONGEST ? "…" : "");
}

static void list_run(struct plg_call *call, const struct plg_run *run)
{
    const struct plg_standing standing = plg_run_standing(run);
    const struct plg_plan *plan = run->plan;
    const struct plg_column score = plg_column_of_row(run->solver, run->solver->score);
    struct plg_text about = {0};
    for (const struct plg_setting *option = plan->task->type->options; option && option->name;
         option++)
        if (!plg_config_is(&plan->task->options, option->name, option->initial))
            add_setting(option->name, plg_plan_value(plan, option), &about);
    for (size_t i = 0; i < plan->typed.count; i++)
        add_setting(plan->typed.entries[i].key, plan->typed.entries[i].value, &about);
    json_t *row = plg_put_row(call->result);
    plg_put_count(row, "id", run->id);
    plg_put_string(row, "env", plg_task_name(plan->task));
    plg_put_string(row, "algo", plan->algorithm->name);
    plg_put_count(row, "update", standing.update);
    plg_put_number(row, "score", plg_run_value(run, score, standing.update));
    plg_put_string(row, "settings", plg_text_string(&about));

    plg_text_free(&about);
    plg_put_count(row, "end", standing.end);
    plg_put_flag(row, "current", run == call->run);
    plg_put_flag(row, "diverged", standing.diverged);
    if (run->history_only)
        plg_put_string(row, "history_only", run->history_only);
    json_object_set_new(row, "parent", run->parent ? json_integer(run->parent) : json_null());
    json_object_set_new(row, "forked_at", run->parent ? json_integer(run->forked_at) : json_null());
}

static void spell_id(const struct plg_text_cell *cell, struct plg_text *out)
{
    plg_text_add(out, "%s%.0f", plg_get_flag(cell->row, "current") ? "* " : "  ",
                 plg_get_number(cell->row, "id"));
}

static void spell_settings(const struct plg_text_cell *cell, struct plg_text *out)
{
    const json_t *row = cell->row;
    plg_text_add(out, "%s", plg_get_string(row, "settings"));
    if (plg_get_number(row, "parent") > 0)
        plg_text_add(out, "%s(from run %.0f at %.0f)", out->length ? " " : "",
                     plg_get_number(row, "parent"), plg_get_number(row, "forked_at"));
    if (plg_get_number(row, "update") < plg_get_number(row, "end"))
        plg_text_add(out, "%s(rewound from %.0f)", out->length ? " " : "",
                     plg_get_number(row, "end"));
    if (plg_get_flag(row, "diverged"))
        plg_text_add(out, "%s(diverged)", out->length ? " " : "");
    if (json_object_get(row, "history_only"))
        plg_text_add(out, "%s(only history)", out->length ? " " : "");
}

static void render(const struct plg_call *call)
{
    static const struct plg_text_column columns[] = {
        {.key = "id", .spell = spell_id},
        {.key = "env"},
        {.key = "algo"},
        {.key = "update"},
        {.key = "score"},
        {.key = "settings", .spell = spell_settings},
        {0},
    };
    plg_render_rows(call, columns, NULL);
}

static enum plg_status runs_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    call->render = render;
    for (size_t i = 0; i < call->lab->run_count; i++)
        list_run(call, call->lab->runs[i]);
    return PLG_OK;
}

const struct plg_command plg_command_runs = {
    .name = "runs",
    .summary = "List the runs",
    .example = "run 3; algo pg; run 3; runs",
    .topic = PLG_TOPIC_KEEP,
    .flags = PLG_COMMAND_LOOKS,
    .start = runs_start,
};
