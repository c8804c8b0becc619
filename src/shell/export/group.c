/* A group as a table: a line for each point of each seed's curve, for each seed, or for each
 * row. Nothing in it depends on timing, so equal groups give equal files. */
#include <math.h>
#include <stdlib.h>

#include "group/summary.h"
#include "shell/export/format.h"
#include "shell/export/row_writer.h"
#include "shell/group_call.h"

struct group_table {
    struct plg_group *group;
    enum plg_export_lines lines;
    bool json, by_columns, packed;
    struct plg_config varied; /* its keys are the settings that set the rows apart */
};

/* The word `group` alone also asks for one. */
static bool says_group(const struct plg_call *call)
{
    return call->count == 1 && plg_name_equals(call->words[0], "group");
}

static bool names_group(const struct plg_call *call)
{
    return plg_config_get(&call->options, "group") || plg_config_get(&call->options, "lines") ||
           says_group(call);
}

const struct plg_export_format *plg_export_or_group(struct plg_call *call,
                                                    const struct plg_export_format *format)
{
    if (format != &plg_export_csv && format != &plg_export_json)
        return format;
    bool has_history = false;
    for (size_t i = 0; i < call->lab->run_count; i++)
        has_history |= plg_run_standing(call->lab->runs[i]).end > 0;
    const bool unsaid =
        call->lab->group_count > 0 && call->count == 0 && !plg_config_get(&call->options, "run");
    if (names_group(call) || (unsaid && !has_history))
        return format == &plg_export_csv ? &plg_export_group_csv : &plg_export_group_json;
    if (unsaid)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "For a comparison or a sweep, add curves, seeds or rows.");
    return format;
}

static void find_varied(struct group_table *table)
{
    const struct plg_group *group = table->group;
    plg_config_set(&table->varied, "algo", "");
    plg_config_merge(&table->varied, &group->rows->swept);
    struct plg_config first = {0}; /* the first value seen of each setting */
    for (const struct plg_group_row *row = group->rows; row < group->rows + group->row_count; row++)
        for (size_t i = 0; i < row->settings.count; i++) {
            const struct plg_entry *entry = &row->settings.entries[i];
            if (!plg_config_get(&first, entry->key))
                plg_config_set(&first, entry->key, entry->value);
            else if (!plg_config_is(&first, entry->key, entry->value))
                plg_config_set(&table->varied, entry->key, "");
        }
    plg_config_unset(&table->varied, "input_hash");
    plg_config_free(&first);
    plg_config_unset(&table->varied, PLG_CONTENTS_KEY);
}

static enum plg_status prepare(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error)
{
    struct group_table *table = *data = PLG_NEW(&call->arena, struct group_table, 1);
    PLG_TRY(plg_arena_check(&call->arena, "the table", error));
    struct plg_group *group;
    const struct plg_export_options *options = call->data;
    PLG_TRY(plg_call_find_group(call, options->group, &group, error));
    PLG_TRY(plg_call_at_most(call, says_group(call), error));
    if (group->trained == 0)
        return PLG_FAIL(error, PLG_INVALID, "no seed of group %u has ended", group->id);
    *table = (struct group_table){.group = plg_group_retain(group),
                                  .lines = options->lines,
                                  .json = format == &plg_export_group_json,
                                  .by_columns = options->columns || options->packed,
                                  .packed = options->packed};
    plg_put_count(call->result, "group", group->id);
    return PLG_OK;
}

static json_t *labels_of(const struct group_table *table, const struct plg_group_row *row)
{
    const struct plg_group_params *params = &table->group->params;
    json_t *labels = json_object();
    plg_put_string(labels, "label", row->label);
    for (size_t i = 0; i < table->varied.count; i++) {
        const char *key = table->varied.entries[i].key, *value = plg_config_get(&row->swept, key);
        char name[64];
        snprintf(name, sizeof name, "%s%s", key,
                 plg_name_equals(key, params->curves[PLG_CURVE_METRIC].name) ? "_setting" : "");
        if (value || (value = plg_config_get(&row->settings, key)))
            plg_put_setting(labels, name, value);
        else
            json_object_set_new(labels, name, json_null());
    }
    return labels;
}

static void write_seed(const struct group_table *table, const struct plg_trial *trial,
                       json_t *labels, struct plg_row_writer *writer)
{
    const struct plg_group *group = table->group;
    const double *scores = plg_trial_curve(group, trial, PLG_CURVE_SCORE);
    const double *metric =
        group->curve_count > 1 ? plg_trial_curve(group, trial, PLG_CURVE_METRIC) : scores;
    plg_put_flag(labels, "diverged", trial->diverged);
    for (size_t point = 0; table->lines == PLG_EXPORT_CURVES && point <= group->params.points;
         point++)
        plg_row_writer_add(writer, labels,
                           (double[]){plg_group_x(group, point), plg_trial_xs(trial)[point],
                                      scores[point], metric[point]});
    if (table->lines == PLG_EXPORT_CURVES)
        return;
    plg_put_count(labels, "updates", trial->updates);
    plg_put_number(labels, "final", trial->final);
    plg_put_number(labels, "auc", trial->auc);
    if (group->curve_count > 1)
        plg_put_number(labels, "metric_final", metric[group->params.points]);
    plg_put_number(labels, "to_target", trial->to_target);
    plg_put_flag(labels, "held", trial->held);
    plg_put_number(labels, "recursed", trial->inner ? (double)trial->recursed / trial->inner : NAN);
    plg_row_writer_add(writer, labels, NULL);
}

static enum plg_status write_seeds(const struct group_table *table, struct plg_row_writer *writer,
                                   const struct plg_work *work, struct plg_error *error)
{
    const struct plg_group *group = table->group;
    for (const struct plg_group_row *row = group->rows; row < group->rows + group->row_count;
         row++) {
        json_t *labels = labels_of(table, row);
        for (size_t i = 0; i < group->params.seeds && plg_work_check(work, error) == PLG_OK; i++) {
            plg_put_count(labels, "seed", plg_group_seed(group, i));
            if (row->trials[i].over)
                write_seed(table, &row->trials[i], labels, writer);
        }
        json_decref(labels);
    }
    return plg_work_check(work, error);
}

static enum plg_status write_rows(const struct group_table *table, struct plg_row_writer *writer,
                                  struct plg_error *error)
{
    const struct plg_group *group = table->group;
    struct plg_row_summary *ranking = plg_group_ranking(group);
    if (!ranking)
        return PLG_NO_MEMORY(error);
    for (size_t rank = 0; rank < group->row_count; rank++) {
        json_t *labels = labels_of(table, &group->rows[ranking[rank].row]);
        plg_put_summary(labels, group, &ranking[rank],
                        rank + 1 < group->row_count ? &ranking[rank + 1] : NULL);
        plg_row_writer_add(writer, labels, NULL);
        json_decref(labels);
    }
    free(ranking);
    return PLG_OK;
}

static enum plg_status write_table(void *data, FILE *file, const struct plg_work *work,
                                   struct plg_error *error)
{
    struct group_table *table = data;
    const struct plg_group_params *params = &table->group->params;
    const char *const names[] = {"grid", params->unit.name, params->curves[PLG_CURVE_SCORE].name,
                                 params->curves[PLG_CURVE_METRIC].name};
    struct plg_row_writer writer = {
        .file = file,
        .json = table->json,
        .by_columns = table->by_columns,
        .packed = table->packed,
        .count = table->lines == PLG_EXPORT_CURVES ? 2 + table->group->curve_count : 0,
        .names = names,
        .whole = (const bool[]){true, true, false, false}};
    find_varied(table);
    const enum plg_status status = table->lines == PLG_EXPORT_ROWS
                                       ? write_rows(table, &writer, error)
                                       : write_seeds(table, &writer, work, error);
    return plg_row_writer_end(&writer, status, error);
}

static void release(void *data)
{
    struct group_table *table = data;
    plg_group_release(table->group);
    plg_config_free(&table->varied);
}

#define TABLE(name, ...)                                                                         \
    const struct plg_export_format plg_export_group_##name = {.extension = #name,                \
                                                              .summary = "the group",            \
                                                              .options = PLG_WORDS(__VA_ARGS__), \
                                                              .prepare = prepare,                \
                                                              .write = write_table,              \
                                                              .release = release}
TABLE(csv, "group", "lines");
TABLE(json, "group", "lines", "columns", "packed");
