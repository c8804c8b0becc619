#include "shell/group_call.h"

#include <string.h>

#include "shell/derive.h"

enum plg_status plg_group_call_begin(struct plg_call *call, uint32_t offset,
                                     struct plg_error *error)
{
    struct plg_group_call *group_call = call->data;
    group_call->base = plg_plan_retain(call->run->plan);
    const uint32_t first_seed = (uint32_t)call->run->solver->common.seed + offset;
    plg_config_set(&group_call->options, "first_seed", plg_number_format(first_seed).text);
    for (const struct plg_setting *option = plg_group_options; option->name; option++) {
        const char *value = plg_config_get(&call->options, option->name);
        if (!value)
            value = plg_config_get(&group_call->base->typed, option->name);
        if (value)
            PLG_TRY(plg_setting_store(option, value, &group_call->options, error));
    }
    for (size_t i = 0; i < call->count; i++)
        if (plg_name_starts_with(call->words[i], "seed="))
            return PLG_FAIL(
                error, PLG_INVALID,
                "%s takes seeds=COUNT and first_seed=SEED, not seed=", call->command->name);
    return PLG_OK;
}

enum plg_status plg_group_call_name_task(struct plg_call *call, const char *name,
                                         const struct plg_named_task **task,
                                         struct plg_error *error)
{
    struct plg_group_call *group_call = call->data;
    for (*task = group_call->tasks; *task < group_call->tasks + group_call->task_count; ++*task)
        if (plg_name_equals((*task)->name, name))
            return PLG_OK;
    if (group_call->task_count == PLG_MAX_GROUP_TASKS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "there can be at most %d tasks", PLG_MAX_GROUP_TASKS);
    struct plg_named_task *added = &group_call->tasks[group_call->task_count++];
    added->name = name;
    return plg_call_name_task(call, name, &added->change, error);
}

enum plg_status plg_group_call_take_tasks(struct plg_call *call, struct plg_error *error)
{
    const struct plg_group_call *group_call = call->data;
    size_t kept = 0;
    for (size_t i = 0; i < call->count; i++) {
        char *names = plg_name_starts_with(call->words[i], "env=") ? call->words[i] + 4 : NULL;
        if (!names)
            call->words[kept++] = call->words[i];
        else if (group_call->task_count > 0)
            return PLG_FAIL(error, PLG_INVALID, "env is given twice");
        for (char *name; (name = strsep(&names, ","));) {
            const struct plg_named_task *task;
            const size_t before = group_call->task_count;
            PLG_TRY(plg_group_call_name_task(call, name, &task, error));
            if (group_call->task_count == before)
                return PLG_FAIL(error, PLG_INVALID, "env lists %.40s twice", name);
        }
    }
    call->count = kept;
    return PLG_OK;
}

struct plg_scope plg_group_call_scope(const struct plg_group_call *group_call)
{
    return group_call->task_count ? (struct plg_scope){group_call->tasks->change.type,
                                                       group_call->base->scope.algorithm_params,
                                                       group_call->base->scope.defined_params}
                                  : group_call->base->scope;
}

enum plg_status plg_group_call_open_tasks(struct plg_group_call *group_call,
                                          const struct plg_work *work, struct plg_error *error)
{
    for (struct plg_named_task *task = group_call->tasks;
         task < group_call->tasks + group_call->task_count; task++)
        PLG_TRY(plg_plan_derive(group_call->base, &task->change, work, &task->plan, error));
    return PLG_OK;
}

enum plg_status plg_group_call_make_group(struct plg_call *call, const struct plg_work *work,
                                          struct plg_error *error)
{
    struct plg_group_call *group_call = call->data;
    return plg_group_alloc(&group_call->spec, &group_call->options, work, &group_call->group,
                           error);
}

enum plg_status plg_group_call_train(struct plg_call *call, plg_call_phase *then,
                                     struct plg_error *error)
{
    struct plg_group_call *group_call = call->data;
    if (call->stopped)
        return PLG_FAIL(error, PLG_CANCELLED, "stopped");
    PLG_TRY(plg_group_jobs_alloc(group_call->group, &group_call->spec, call->lab->pool, false,
                                 &group_call->jobs, error));
    group_call->jobs->progress = &call->progress;
    for (size_t i = 0; i < group_call->jobs->worker_count; i++)
        PLG_TRY(plg_call_await(call, &group_call->jobs->workers[i].job, then, error));
    return PLG_OK;
}

static enum plg_status conclude(struct plg_call *call, struct plg_error *error)
{
    const struct plg_group_call *group_call = call->data;
    struct plg_group *group = group_call->group;
    const bool failed = group_call->jobs->error.status != PLG_OK;
    if (group->trained == 0) {
        plg_lab_drop_group(call->lab, group);
        plg_view_feature(call->view, NULL);
        if (!failed)
            return PLG_FAIL(error, PLG_CANCELLED, "stopped");
    }
    if (failed) {
        *error = group_call->jobs->error;
        if (group->trained > 0)
            plg_error_prefix(error, "group %u keeps the %zu runs that had ended; ", group->id,
                             group->trained);
        return error->status;
    }
    if (call->stopped)
        plg_put_flag(call->result, "stopped", true);
    return plg_call_report_group(call, group, error);
}

enum plg_status plg_group_call_run(struct plg_call *call, struct plg_error *error)
{
    struct plg_group *group = ((struct plg_group_call *)call->data)->group;
    PLG_TRY(plg_group_call_train(call, conclude, error));
    return plg_call_add_group(call, group, error);
}

void plg_group_call_release(struct plg_call *call)
{
    struct plg_group_call *group_call = call->data;
    plg_group_jobs_free(group_call->jobs);
    if (group_call->group) /* so that `use` can train one of its seeds again */
        group_call->group->spec = group_call->spec;
    else
        plg_group_spec_free(&group_call->spec);
    plg_group_release(group_call->group);
    for (size_t i = 0; i < group_call->task_count; i++)
        plg_plan_release(group_call->tasks[i].plan);
    plg_config_free(&group_call->options);
    plg_plan_release(group_call->base);
}

void plg_offer_group_metrics(struct plg_completer *completer)
{
    const bool valued = completer->position > 0 && strchr(completer->word, '=');
    struct plg_column column;
    for (size_t i = 0; valued && plg_column_from(completer->lab->current->solver, &i, &column); i++)
        plg_offer(completer, "metric=%s", column.metric->name);
}

void plg_offer_group_tasks(struct plg_completer *completer)
{
    const char *word = completer->word, *comma = strrchr(word, ',');
    if (!plg_name_starts_with(word, "env=")) {
        plg_offer(completer, "env=");
        return;
    }
    const struct plg_task_type *type;
    for (size_t i = 0; (type = plg_task_type_at(i)); i++)
        if (type->file == PLG_FILE_NEVER || type->file == PLG_FILE_OPTIONAL)
            plg_offer(completer, "%.*s%s", comma ? (int)(comma - word) + 1 : 4, word, type->name);
}
