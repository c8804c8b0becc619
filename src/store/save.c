/* Writing a workspace. A change to a released format needs a step in migrate.c. */
#include "base/array.h"
#include "base/atomic_file.h"
#include "run/record.h"
#include "solve/inputs.h"
#include "store/group_file.h"
#include "store/save_run.h"
#include "store/workspace.h"

static const char SCHEMA[] =
    "CREATE TABLE workspace (current_run, last_id);"
    "CREATE TABLE tasks (id INTEGER PRIMARY KEY, type, path, location, seed);"
    "CREATE TABLE files (task, path, hash);"
    "CREATE TABLE contents (hash INTEGER PRIMARY KEY, text);"
    "CREATE TABLE plans (id INTEGER PRIMARY KEY, task, algorithm);"
    "CREATE TABLE runs (id, parent, forked_at, plan, position, updates, diverged, following, "
    "takes_past, takes_samples);"
    "CREATE TABLE log (run, after, plan);"
    "CREATE TABLE events (run, at, text);"
    "CREATE TABLE history (run, first, count, metric, start, step, data);"
    "CREATE TABLE layouts (id INTEGER PRIMARY KEY, arrays UNIQUE);"
    "CREATE TABLE states (id INTEGER PRIMARY KEY, at, layout, data);"
    "CREATE TABLE kept (run, first, last);"
    "CREATE TABLE samples (run, probe, metric, data);"
    "CREATE INDEX files_of ON files (task);"
    "CREATE INDEX log_of ON log (run);"
    "CREATE INDEX events_of ON events (run);"
    "CREATE INDEX history_of ON history (run);"
    "CREATE INDEX kept_of ON kept (run);"
    "CREATE INDEX samples_of ON samples (run);";

struct writer {
    struct plg_store store;
    struct plg_run **runs;   /* bare copies, so that the originals may go on training */
    struct plg_plan **plans; /* an ID is an index plus one */
    struct plg_task **tasks;
    size_t run_count, plan_count, task_count;
};

/* Gives whether the text of the task's own file is among those kept. */
static bool put_files(struct plg_store *store, uint32_t id, const struct plg_task *task)
{
    bool path_is_kept = false;
    for (size_t i = 0; i < task->hashes.count; i++) {
        const char *path = task->hashes.entries[i].key;
        const int64_t hash = strtoll(task->hashes.entries[i].value, NULL, 10);
        plg_store_put(store, "INSERT INTO files VALUES (?, ?, ?)", "usi", id, path, hash);
        const struct plg_file *file = plg_files_find(&task->files, path);
        if (!file || file->size > PLG_LARGEST_KEPT_FILE)
            continue;
        plg_store_put(store, "INSERT OR IGNORE INTO contents VALUES (?, ?)", "ib", hash, file->text,
                      file->size);
        path_is_kept |= task->path && strcmp(task->path, path) == 0;
    }
    return path_is_kept;
}

static uint32_t put_task(struct writer *writer, struct plg_task *task)
{
    for (size_t i = writer->task_count; i > 0; i--)
        if (writer->tasks[i - 1] == task)
            return (uint32_t)i;
    if (!PLG_RESERVE(writer->tasks, writer->task_count)) {
        plg_store_out_of_memory(&writer->store);
        return 0;
    }
    writer->tasks[writer->task_count++] = task;
    const uint32_t id = (uint32_t)writer->task_count;
    const bool path_is_kept = put_files(&writer->store, id, task);
    const bool on_disk = task->path && !path_is_kept && task->type->file != PLG_FILE_NAME;
    char *whole_path = on_disk ? realpath(task->path, NULL) : NULL;
    const char *location = on_disk && !whole_path ? task->path : whole_path;
    plg_store_put(&writer->store, "INSERT INTO tasks VALUES (?, ?, ?, ?, ?)", "usssu", id,
                  task->type->name, task->path, location, task->seed);
    free(whole_path);
    plg_store_put_config(&writer->store, "options", id, &task->options);
    return id;
}

static uint32_t put_plan(struct writer *writer, struct plg_plan *plan)
{
    for (size_t i = writer->plan_count; i > 0; i--)
        if (writer->plans[i - 1] == plan)
            return (uint32_t)i;
    if (!PLG_RESERVE(writer->plans, writer->plan_count)) {
        plg_store_out_of_memory(&writer->store);
        return 0;
    }
    writer->plans[writer->plan_count++] = plan;
    const uint32_t id = (uint32_t)writer->plan_count;
    plg_store_put(&writer->store, "INSERT INTO plans VALUES (?, ?, ?)", "uus", id,
                  put_task(writer, plan->task), plan->algorithm->name);
    plg_store_put_config(&writer->store, "typed", id, &plan->typed);
    plg_store_put_config(&writer->store, "resolved", id, &plan->config);
    plg_store_put_config(&writer->store, "step_sizes", id, &plan->step_sizes);
    return id;
}

static void put_run(struct writer *writer, size_t index)
{
    struct plg_store *store = &writer->store;
    const struct plg_run *run = writer->runs[index];
    const struct plg_record *record = run->record;
    const struct plg_run *parent = plg_parent_among(run, writer->runs, index);
    const bool takes_samples = parent && plg_plans_look_alike(parent->plan, run->plan);
    plg_store_put(store, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "uuuuuuuuuu",
                  run->id, run->parent, run->forked_at, put_plan(writer, run->plan),
                  record->standing.update, record->standing.end,
                  (uint32_t)record->standing.diverged, (uint32_t)plg_run_is_on_log(run),
                  (uint32_t)(parent != NULL), (uint32_t)takes_samples);
    for (size_t i = 0; i < record->segment_count; i++)
        if (!parent || record->segments[i].mark.update >= run->forked_at)
            plg_store_put(store, "INSERT INTO log VALUES (?, ?, ?)", "uuu", run->id,
                          record->segments[i].mark.update,
                          put_plan(writer, record->segments[i].plan));
    plg_store_put_curves(store, run, parent, takes_samples ? parent : NULL);
}

static enum plg_status put_workspace(struct writer *writer, const struct plg_workspace *workspace,
                                     struct plg_error *error)
{
    struct plg_store *store = &writer->store;
    plg_store_begin(store, PLG_WORKSPACE_MAGIC, PLG_WORKSPACE_VERSION);
    plg_store_script(store, SCHEMA);
    plg_store_put(store, "INSERT INTO workspace VALUES (?, ?)", "uu", workspace->current,
                  workspace->last_id);
    plg_store_put_config(store, "view", 0, &workspace->view);
    for (size_t i = 0; i < workspace->run_count; i++) {
        PLG_TRY(plg_store_check(store, error));
        if (!PLG_RESERVE(writer->runs, i) ||
            !(writer->runs[i] = plg_run_copy_bare(workspace->runs[i])))
            return PLG_NO_MEMORY(error);
        put_run(writer, writer->run_count++);
    }
    plg_store_put_checkpoints(store, writer->runs, writer->run_count);
    plg_store_put_groups(store, (const struct plg_group *const *)workspace->groups,
                         workspace->group_count);
    return plg_store_commit(store, error);
}

enum plg_status plg_workspace_write(const struct plg_workspace *workspace, const char *path,
                                    const struct plg_work *work, struct plg_error *error)
{
    struct writer writer = {0};
    plg_store_open(&writer.store, path, true, work);
    const enum plg_status status = put_workspace(&writer, workspace, error);
    plg_store_close(&writer.store);
    for (size_t i = 0; i < writer.run_count; i++)
        plg_run_release(writer.runs[i]);
    free(writer.runs);
    free(writer.plans);
    free(writer.tasks);
    return status;
}

enum plg_status plg_workspace_save(const struct plg_workspace *workspace, const char *path,
                                   const struct plg_work *work, struct plg_error *error)
{
    struct plg_atomic_file atomic;
    enum plg_status status = plg_atomic_file_open(path, &atomic, error);
    if (status == PLG_OK)
        status = plg_workspace_write(workspace, atomic.path.data, work, error);
    return plg_atomic_file_close(&atomic, status, error);
}
