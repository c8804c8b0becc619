/* sweep: a grid of settings around the current ones, each on many seeds. */
#include <string.h>

#include "shell/grid.h"
#include "shell/group_call.h"

struct sweep_call {
    struct plg_group_call group_call;
    struct plg_sweep_grid grid;
    const char *jobs;            /* a folder, or NULL */
    struct plg_formula *formula; /* whose params the grid may name, or NULL */
};

static void release(struct plg_call *call)
{
    plg_group_call_release(call);
    plg_formula_release(((struct sweep_call *)call->data)->formula);
    plg_grid_free(&((struct sweep_call *)call->data)->grid);
}

static void warn_of_idle_axes(struct plg_call *call)
{
    const struct sweep_call *sweep = call->data;
    const struct plg_group *group = sweep->group_call.group;
    for (size_t i = 0; i < sweep->grid.count; i++) {
        const char *key = sweep->grid.axes[i].key;
        size_t row = 0;
        while (row < group->row_count && !plg_config_get(&group->rows[row].settings, key))
            row++;
        if (row == group->row_count)
            plg_call_say(call, PLG_STYLE_WARNING, "%s has no effect on %s with these settings", key,
                         plg_config_get(&group->rows[0].settings, "algo"));
    }
}

/* Takes to another task the algorithm and whatever was typed, but not the old task's options. */
static enum plg_status enter_task(struct sweep_call *sweep, const struct plg_named_task *task,
                                  const struct plg_work *work, struct plg_error *error)
{
    struct plg_group_call *group_call = &sweep->group_call;
    const struct plg_plan *base = group_call->base;
    struct plg_change change = {0};
    struct plg_plan *plan = NULL;
    if (base->algorithm->family == task->plan->algorithm->family) {
        plg_config_set(&change.set, "algo", plg_algorithm_word(base->algorithm));
        plg_config_merge(&change.set, &base->typed);
    }
    const bool swept = group_call->task_count > 1 || sweep->grid.count == 0;
    enum plg_status status = plg_plan_derive(task->plan, &change, work, &plan, error);
    if (status == PLG_OK)
        status = plg_grid_enter(&sweep->grid, plan, swept ? task->name : NULL, work,
                                &group_call->spec, error);
    plg_plan_release(plan);
    plg_change_free(&change);
    return status;
}

static enum plg_status prepare(struct plg_call *call, const struct plg_work *work,
                               struct plg_error *error)
{
    struct sweep_call *sweep = call->data;
    struct plg_group_call *group_call = &sweep->group_call;
    PLG_TRY(plg_group_call_open_tasks(group_call, work, error));
    for (size_t i = 0; i < group_call->task_count; i++)
        PLG_TRY(enter_task(sweep, &group_call->tasks[i], work, error));
    if (group_call->task_count == 0)
        PLG_TRY(
            plg_grid_enter(&sweep->grid, group_call->base, NULL, work, &group_call->spec, error));
    PLG_TRY(plg_group_call_make_group(call, work, error));
    warn_of_idle_axes(call);
    return sweep->jobs ? plg_call_write_jobs(call, sweep->jobs, work, error) : PLG_OK;
}

/* Every row takes every key, so the params of the first swept algorithm stand for them all. */
static void take_params(struct plg_call *call, struct plg_scope *scope)
{
    static const char key[] = "algo=";
    for (size_t i = 0; i < call->count; i++) {
        char *name = plg_name_starts_with(call->words[i], key)
                         ? plg_arena_string(&call->arena, call->words[i] + strlen(key))
                         : NULL;
        const struct plg_algorithm *algorithm;
        struct plg_error ignored; /* reading the grid finds it again */
        if (!name || plg_algorithm_open(scope->type, strsep(&name, ","), NULL, &algorithm,
                                        &ignored) != PLG_OK)
            continue;
        ((struct sweep_call *)call->data)->formula = algorithm->formula;
        scope->algorithm_params = algorithm->formula ? algorithm->formula->params : NULL;
        return;
    }
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    struct sweep_call *sweep = call->data;
    if (sweep->jobs)
        sweep->jobs = plg_call_path(call, sweep->jobs, false);
    PLG_TRY(plg_group_call_begin(call, 0, error));
    PLG_TRY(plg_group_call_take_tasks(call, error));
    struct plg_scope scope = plg_group_call_scope(&sweep->group_call);
    take_params(call, &scope);
    for (size_t i = 0; i < call->count; i++)
        PLG_TRY(plg_grid_read(&sweep->grid, call->words[i], &scope, &call->arena, error));
    if (sweep->jobs && call->count == 0 && sweep->group_call.task_count == 0)
        return PLG_FAIL(error, PLG_INVALID, "name a setting to sweep, as in KEY=A,B,C");
    return plg_call_defer(call, prepare, sweep->jobs ? NULL : plg_group_call_run);
}

static void complete(struct plg_completer *completer)
{
    plg_offer(completer, "algo=");
    plg_offer_group_tasks(completer);
    plg_offer_settings(completer);
    plg_offer_group_metrics(completer);
}

static const struct plg_setting options[] = {
    {PLG_OPTION(struct sweep_call, jobs), .type = PLG_PATH,
     .help = "Runs nothing, but writes one script for each run into this new folder, for GNU "
             "Parallel or a Slurm array. `open DIR` then merges their results."},
    {0},
};

const struct plg_command plg_command_sweep = {
    .name = "sweep",
    .usage = "KEY=A,B,C|KEY=LO..HI:COUNT… [seeds=10] [budget=] [rank=] [jobs=DIR]",
    .summary = "Try a grid of settings on many seeds, and rank them",
    .help = "Every other setting is the current run's, so `sweep seeds=10` alone tries the current "
            "settings. A range of step sizes or batch sizes is "
            "logarithmic. `algo`, `env` and a task's options may be keys, and values that are "
            "themselves lists are parted by "
            "slashes, as in hidden=32/64,64. One setting is drawn as score against value, and two "
            "as a heat map.\n"
            "The columns are those of `compare`. The seeds start at the "
            "run's own, so check the best setting with `compare`, which takes others.",
    .example = "sweep eta=0.003..0.03:3 N=10,20 seeds=2 budget=100traj",
    .topic = PLG_TOPIC_KEEP,
    .flags = PLG_COMMAND_LONG | PLG_COMMAND_NEEDS_TASK,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .options = options,
    .shared_options = plg_group_options,
    .data_size = sizeof(struct sweep_call),
    .start = start,
    .release = release,
    .complete = complete,
};
