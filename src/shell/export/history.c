/* Histories as one table: a row for each update of each run. Nothing in it depends on timing
 * unless `seconds` is asked for, so equal runs give equal files. */
#include <math.h>
#include <string.h>

#include "shell/export/format.h"
#include "shell/export/row_writer.h"
#include "store/workspace.h"

enum { MAX_FIELDS = 256, LONGEST_VALUE = 40 };

struct history_table {
    struct plg_call *call;
    struct plg_workspace workspace;
    const struct plg_run *only; /* or NULL */
    char **added;
    size_t added_count;
    /* The columns after run, env and algo: */
    size_t setting_count, metric_count;
    const char *settings[MAX_FIELDS], *metrics[MAX_FIELDS];
    const char *headings[MAX_FIELDS]; /* of the metrics */
    bool whole[MAX_FIELDS];
    struct plg_row_writer writer;
};

static bool has(const char *const *names, size_t count, const char *name)
{
    while (count > 0 && strcmp(names[count - 1], name) != 0)
        count--;
    return count > 0;
}

static void add_name(const char **names, size_t *count, const char *name)
{
    if (*count < MAX_FIELDS && !has(names, *count, name))
        names[(*count)++] = name;
}

/* The seed, and what was chosen by hand. */
static void add_settings(struct history_table *table, const struct plg_plan *plan)
{
    const struct plg_task_type *type = plan->task->type;
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(&plan->scope, i)); i++) {
        const char *value = plg_plan_value(plan, row);
        const bool chosen = plg_setting_is_option(type, row)
                                ? strcmp(value, row->initial) != 0
                                : plg_config_get(&plan->typed, row->name) != NULL;
        if (chosen && row->type != PLG_PATH && !(row->flags & PLG_SETTING_VIEW) &&
            strlen(value) <= LONGEST_VALUE)
            add_name(table->settings, &table->setting_count, row->name);
    }
}

static bool is_wanted(const struct history_table *table, const struct plg_solver *solver,
                      const struct plg_column *column)
{
    struct plg_column named;
    for (size_t i = 0; i < table->added_count; i++)
        if (plg_column_named(solver, table->added[i], &named) && named.metric == column->metric)
            return true;
    if (column->probe)
        return !column->probe->of_update && (column->metric->flags & PLG_METRIC_STATUS);
    return strcmp(column->metric->name, "seconds") != 0;
}

static void add_columns(struct history_table *table, const struct plg_run *run)
{
    struct plg_column column;
    for (size_t i = 0; plg_column_from(run->solver, &i, &column); i++)
        if (is_wanted(table, run->solver, &column))
            add_name(table->metrics, &table->metric_count, column.metric->name);
    const uint32_t end = plg_run_standing(run).end;
    for (uint32_t last = 0, next = 1;; next = last + 1) {
        struct plg_plan *plan = plg_run_plan_at(run, next, &last);
        add_settings(table, plan);
        plg_plan_release(plan);
        if (last >= end)
            return;
    }
}

/* A setting gives way to a metric of its name, except `entropy`, whose column is the older. */
static void name_columns(struct history_table *table)
{
    const bool taken = has(table->settings, table->setting_count, "entropy");
    for (size_t i = 0; i < table->metric_count; i++)
        table->headings[i] = taken && strcmp(table->metrics[i], "entropy") == 0 ? "policy_entropy"
                                                                                : table->metrics[i];
}

static enum plg_status prepare(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error)
{
    struct history_table *table = PLG_NEW(&call->arena, struct history_table, 1);
    PLG_TRY(plg_arena_check(&call->arena, "the table", error));
    *data = table;
    table->call = call;
    const struct plg_export_options *options = call->data;
    const char *id = options->run;
    struct plg_run *run = call->run;
    if (id)
        PLG_TRY(plg_call_find_run(call, id, &run, error));
    struct plg_column column;
    for (size_t i = 0; i < call->count; i++)
        PLG_TRY(plg_column_find(run->solver, call->words[i], &column, error));
    table->only = id ? run : NULL;
    table->added = call->words;
    table->added_count = call->count;
    add_name(table->settings, &table->setting_count, "seed");
    for (size_t i = 0; i < call->lab->run_count; i++)
        if (!id || call->lab->runs[i] == run)
            add_columns(table, call->lab->runs[i]);
    name_columns(table);
    table->writer = (struct plg_row_writer){.json = format == &plg_export_json,
                                            .by_columns = options->columns || options->packed,
                                            .packed = options->packed,
                                            .count = table->metric_count,
                                            .names = table->headings,
                                            .whole = table->whole};
    return plg_workspace_capture(call->lab, &table->workspace, error);
}

/* The fields of a row that stay the same while a plan lasts. */
static json_t *labels_of(const struct history_table *table, unsigned id,
                         const struct plg_plan *plan)
{
    json_t *labels = json_object();
    plg_put_count(labels, "run", id);
    plg_put_string(labels, "env", plg_task_name(plan->task));
    plg_put_string(labels, "algo", plan->algorithm->name);
    for (size_t i = 0; i < table->setting_count; i++) {
        const struct plg_setting *row = plg_setting_named(&plan->scope, table->settings[i]);
        char key[64];
        snprintf(key, sizeof key, "%s%s", table->settings[i],
                 has(table->headings, table->metric_count, table->settings[i]) ? "_setting" : "");
        if (row && strlen(plg_plan_value(plan, row)) <= LONGEST_VALUE)
            plg_put_setting(labels, key, plg_plan_value(plan, row));
        else
            json_object_set_new(labels, key, json_null());
    }
    return labels;
}

/* A run that does not replay here still has its history, and what was measured before. */
static enum plg_status measure(const struct history_table *table, struct plg_run *run,
                               const struct plg_column *columns, const struct plg_work *work,
                               struct plg_error *error)
{
    const struct plg_column *firsts[MAX_FIELDS]; /* one column for each probe */
    size_t count = 0;
    for (const struct plg_column *c = columns; c < columns + table->metric_count; c++) {
        size_t i = 0;
        while (i < count && firsts[i]->probe != c->probe)
            i++;
        if (c->probe && i == count)
            firsts[count++] = c;
    }
    bool lost = false;
    for (size_t i = 0; i < count; i++) {
        const struct plg_probe *probe = firsts[i]->probe;
        const struct plg_work part = plg_work_part(work, i, count);
        PLG_TRY(plg_demand_meet(&(struct plg_demand){run, *firsts[i], .points = SIZE_MAX}, &part,
                                error));
        lost |= plg_run_has_quality(run, probe, 0, UINT32_MAX, PLG_QUALITY_LOST);
        plg_call_note_approximate(
            table->call, plg_run_has_quality(run, probe, 0, UINT32_MAX, PLG_QUALITY_APPROXIMATE));
    }
    if (lost)
        plg_call_say(table->call, PLG_STYLE_WARNING,
                     "Run %u %s, so some values that were never measured are left empty.", run->id,
                     run->history_only ? "is only history" : "replays to other bits here");
    return PLG_OK;
}

static enum plg_status write_run(struct history_table *table, struct plg_run *run,
                                 const struct plg_work *work, struct plg_error *error)
{
    struct plg_column columns[MAX_FIELDS] = {0};
    for (size_t i = 0; i < table->metric_count; i++) {
        if (!plg_column_named(run->solver, table->metrics[i], &columns[i]) ||
            !is_wanted(table, run->solver, &columns[i]))
            columns[i] = (struct plg_column){0};
        table->whole[i] = columns[i].metric && columns[i].metric->flags & PLG_METRIC_WHOLE;
    }
    PLG_TRY(measure(table, run, columns, work, error));
    const uint32_t end = plg_run_standing(run).end;
    for (size_t update = 0; update <= end;) {
        uint32_t last;
        struct plg_plan *plan = plg_run_plan_at(run, (uint32_t)update, &last);
        json_t *labels = labels_of(table, run->id, plan);
        plg_plan_release(plan);
        for (; update <= last && plg_work_check(work, error) == PLG_OK; update++) {
            double values[MAX_FIELDS];
            for (size_t i = 0; i < table->metric_count; i++)
                values[i] =
                    columns[i].metric ? plg_run_value(run, columns[i], (uint32_t)update) : NAN;
            plg_row_writer_add(&table->writer, labels, values);
        }
        json_decref(labels);
        PLG_TRY(plg_work_check(work, error));
    }
    return PLG_OK;
}

static enum plg_status write_table(void *data, FILE *file, const struct plg_work *work,
                                   struct plg_error *error)
{
    struct history_table *table = data;
    enum plg_status status = PLG_OK;
    table->writer.file = file;
    for (size_t i = 0; i < table->workspace.run_count && status == PLG_OK; i++) {
        if (table->only && table->workspace.runs[i] != table->only)
            continue;
        struct plg_run *copy;
        if ((status = plg_run_clone(table->workspace.runs[i], &copy, error)) == PLG_OK) {
            const struct plg_work part =
                table->only ? *work : plg_work_part(work, i, table->workspace.run_count);
            status = write_run(table, copy, &part, error);
            plg_run_release(copy);
        }
    }
    return plg_row_writer_end(&table->writer, status, error);
}

static void release(void *data)
{
    plg_workspace_free(&((struct history_table *)data)->workspace);
}

const struct plg_export_format plg_export_csv = {
    .extension = "csv",
    .summary = "the histories",
    .options = PLG_WORDS("run"),
    .prepare = prepare,
    .write = write_table,
    .release = release,
};

const struct plg_export_format plg_export_json = {
    .extension = "json",
    .summary = "the histories",
    .options = PLG_WORDS("run", "columns", "packed"),
    .prepare = prepare,
    .write = write_table,
    .release = release,
};
