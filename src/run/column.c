/* Naming what a run records and what probes can measure. */
#include <stdio.h>
#include <string.h>

#include "run/record.h"
#include "run/stand_in.h"

static const struct plg_metric own_metrics[] = {
    [PLG_COLUMN_UPDATE] = {.name = "update",
                           .label = "updates",
                           .alias = "updates",
                           .flags = PLG_METRIC_UNIT | PLG_METRIC_WHOLE | PLG_METRIC_STATUS,
                           .help = "Updates made so far."},
    [PLG_COLUMN_SECONDS] = {.name = "seconds",
                            .flags = PLG_METRIC_UNIT,
                            .help = "Time spent in updates so far."},
};

struct plg_column plg_column_of_row(const struct plg_solver *solver, size_t index)
{
    if (index == PLG_COST_UPDATES)
        return (struct plg_column){&own_metrics[PLG_COLUMN_UPDATE], NULL, PLG_COLUMN_UPDATE};
    return (struct plg_column){plg_metric_of_row(solver, index), NULL, PLG_COLUMN_ROW + index};
}

/* Of all columns, whether they apply or not. */
static bool any_column_at(const struct plg_solver *solver, size_t index, struct plg_column *column)
{
    if (index == 0 || index == solver->row_size + 1) {
        const size_t own = index == 0 ? PLG_COLUMN_UPDATE : PLG_COLUMN_SECONDS;
        *column = (struct plg_column){&own_metrics[own], NULL, own};
        return true;
    }
    if (index <= solver->row_size) {
        *column = plg_column_of_row(solver, index - 1);
        return true;
    }
    index -= solver->row_size + 2;
    for (const struct plg_probe *const *probe = plg_probes; *probe; probe++)
        for (size_t i = 0; (*probe)->metrics[i].name; i++)
            if (index-- == 0) {
                *column = (struct plg_column){&(*probe)->metrics[i], *probe, i};
                return true;
            }
    return false;
}

static bool applies(const struct plg_column *column, const struct plg_solver *solver)
{
    if (!solver->params)
        return plg_stand_in_has(solver, column);
    return (!column->probe || column->probe->applies(solver)) &&
           plg_metric_applies(column->metric, solver);
}

bool plg_column_from(const struct plg_solver *solver, size_t *place, struct plg_column *column)
{
    for (; any_column_at(solver, *place, column); ++*place)
        if (applies(column, solver))
            return true;
    return false;
}

static bool is_named(const struct plg_metric *metric, const char *name)
{
    return plg_name_equals(metric->name, name) ||
           (metric->alias && plg_name_equals(metric->alias, name));
}

bool plg_column_named(const struct plg_solver *solver, const char *name, struct plg_column *column)
{
    if (plg_name_equals(name, "score")) {
        *column = plg_column_of_row(solver, solver->score);
        return true;
    }
    for (size_t i = 0; any_column_at(solver, i, column); i++)
        if (is_named(column->metric, name) && applies(column, solver))
            return true;
    return false;
}

static enum plg_status fail_absent(const struct plg_solver *solver, const char *name,
                                   struct plg_error *error)
{
    if (solver->params)
        return PLG_FAIL(error, PLG_INVALID,
                        "%s on %s has no %s with these settings; `list metrics` names what it has",
                        solver->algorithm->name, solver->task->type->name, name);
    const char *reason = solver->task->absence;
    return PLG_FAIL(error, PLG_INVALID, "no %s was saved with this run, which is only history%s%s",
                    name, reason ? ": " : "", reason ? reason : "");
}

enum plg_status plg_column_find(const struct plg_solver *solver, const char *name,
                                struct plg_column *column, struct plg_error *error)
{
    if (plg_column_named(solver, name, column))
        return PLG_OK;
    struct plg_suggestion suggestion = {.typed = name};
    for (size_t i = 0; any_column_at(solver, i, column); i++)
        if (is_named(column->metric, name))
            return fail_absent(solver, name, error);
        else if (applies(column, solver))
            plg_suggestion_offer(&suggestion, column->metric->name);
    return plg_fail_unknown("metric", &suggestion, "`list metrics` names them", error);
}

bool plg_unit_advances(const struct plg_column *unit, const struct plg_solver *solver)
{
    /* A solver that is paid by the update draws none of what its family usually counts. */
    const bool drawn = unit->index >= PLG_COLUMN_ROW && !unit->metric->applies;
    return !unit->probe && (unit->metric->flags & PLG_METRIC_UNIT) && applies(unit, solver) &&
           !(drawn && solver->cost == PLG_COST_UPDATES);
}

static bool stands_for(const char *typed, const char *name)
{
    if (!name)
        return false;
    char plural[64];
    snprintf(plural, sizeof plural, "%ss", name);
    return plg_name_starts_with(plural, typed);
}

enum plg_status plg_unit_find(const struct plg_solver *solver, const char *name,
                              struct plg_column *column, struct plg_error *error)
{
    struct plg_text units = {0};
    struct plg_column unit;
    size_t matches = 0;
    for (size_t i = 0; any_column_at(solver, i, &unit); i++) {
        const struct plg_metric *metric = unit.metric;
        if (!plg_unit_advances(&unit, solver))
            continue;
        const bool shorter = metric->alias && strlen(metric->alias) < strlen(metric->name);
        plg_text_add(&units, "%s%s", units.length ? ", " : "",
                     shorter ? metric->alias : metric->name);
        if (*name ? stands_for(name, metric->name) || stands_for(name, metric->alias) : i == 0) {
            *column = unit;
            matches++;
        }
    }
    if (matches != 1)
        plg_error_set(error, PLG_INVALID, "%s on %s cannot count in '%.40s'; its units are %s",
                      solver->algorithm->name, solver->task->type->name, name,
                      plg_text_string(&units));
    plg_text_free(&units);
    return matches == 1 ? PLG_OK : PLG_INVALID;
}
