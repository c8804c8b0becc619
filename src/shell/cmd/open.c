#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/stamp.h"
#include "lab/dropped.h"
#include "shell/autosave.h"
#include "shell/group_call.h"
#include "store/workspace.h"

struct opening {
    const char *path;
    struct plg_text found;
    bool trusted;
    uint64_t stamp; /* of the file; 0 if this workspace is being opened again */
    struct plg_workspace workspace;
    struct plg_group *merged;
};

static void release(struct plg_call *call)
{
    struct opening *opening = call->data;
    plg_workspace_free(&opening->workspace);
    plg_group_release(opening->merged);
    plg_text_free(&opening->found);
}

static enum plg_status load(struct plg_call *call, const struct plg_work *work,
                            struct plg_error *error)
{
    struct opening *opening = call->data;
    opening->stamp = plg_stamp_of(opening->path);
    return plg_workspace_open(opening->path, opening->trusted, work, &opening->workspace, error);
}

static bool awaits_trust(const struct plg_lab *lab)
{
    for (size_t i = 0; i < lab->run_count; i++)
        if (lab->runs[i]->history_only && lab->runs[i]->plan->task->type->runs_code)
            return true;
    return false;
}

/* By way of a file of its own, so that what was done since it was opened is kept. */
static enum plg_status load_again(struct plg_call *call, const struct plg_work *work,
                                  struct plg_error *error)
{
    struct opening *opening = call->data;
    struct plg_text folder = {0}, path = {0};
    plg_text_add(&folder, "%s/polgrad-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    enum plg_status status = PLG_IO;
    if (folder.failed || !mkdtemp(folder.data)) {
        plg_error_set(error, PLG_IO, "cannot make a temporary folder: %s", strerror(errno));
    } else {
        plg_text_add(&path, "%s/workspace", folder.data);
        status = plg_workspace_save(&opening->workspace, plg_text_string(&path), work, error);
        plg_workspace_free(&opening->workspace);
        if (status == PLG_OK)
            status = plg_workspace_open(path.data, true, work, &opening->workspace, error);
        remove(plg_text_string(&path));
        remove(folder.data);
    }
    plg_text_free(&folder);
    plg_text_free(&path);
    return status;
}

static bool has_reason(const struct plg_run *run, const char *reason)
{
    return run->history_only && strcmp(run->history_only, reason) == 0;
}

/* Each reason is given once, with the runs that have it. */
static void say_history_only(struct plg_call *call)
{
    struct plg_run *const *runs = call->lab->runs;
    for (size_t i = 0; i < call->lab->run_count; i++) {
        const char *reason = runs[i]->history_only;
        size_t first = 0, count = 0;
        while (reason && !has_reason(runs[first], reason))
            first++;
        if (!reason || first < i)
            continue;
        struct plg_text ids = {0};
        for (size_t j = i; j < call->lab->run_count; j++)
            if (has_reason(runs[j], reason))
                plg_text_add(&ids, "%s%u", count++ ? ", " : "", runs[j]->id);
        plg_call_say(call, PLG_STYLE_WARNING, "Run%s %s %s only history: %s", count > 1 ? "s" : "",
                     plg_text_string(&ids), count > 1 ? "are" : "is", reason);
        plg_text_free(&ids);
    }
}

static enum plg_status install(struct plg_call *call, struct plg_error *error)
{
    struct opening *opening = call->data;
    if (call->shell->autosave)
        PLG_TRY(plg_autosave_begin(call->shell, opening->found.data, error));
    plg_workspace_install(&opening->workspace, call->lab);
    plg_drops_free(&call->shell->drops);
    if (opening->stamp) {
        call->shell->own_files.opened = opening->stamp;
        plg_autosave_note_opened(call->shell);
    }
    plg_view_feature(call->view, NULL);
    plg_call_follow(call, call->lab->current);
    plg_call_say_workspace(call, "Opened", opening->path, call->lab->run_count,
                           call->lab->group_count);
    say_history_only(call);
    plg_call_introduce(call, call->run);
    plg_call_resume_lesson(call, opening->trusted);
    return plg_call_report(call, plg_run_standing(call->run).update, PLG_REPORT_STATUS, error);
}

static enum plg_status merge(struct plg_call *call, const struct plg_work *work,
                             struct plg_error *error)
{
    struct opening *opening = call->data;
    return plg_call_merge(call, opening->path, work, &opening->merged, error);
}

static enum plg_status add_merged(struct plg_call *call, struct plg_error *error)
{
    struct plg_group *group = ((struct opening *)call->data)->merged;
    PLG_TRY(plg_call_add_group(call, group, error));
    return plg_call_report_group(call, group, error);
}

static enum plg_status open_start(struct plg_call *call, struct plg_error *error)
{
    struct opening *opening = call->data;
    if (call->count == 0 && opening->trusted && awaits_trust(call->lab)) {
        opening->path = "this workspace again";
        PLG_TRY(plg_workspace_capture(call->lab, &opening->workspace, error));
        return plg_call_defer(call, load_again, install);
    }
    if (call->count == 0 && opening->trusted && call->front->interactive &&
        !call->shell->in_lesson && plg_config_get(&call->lab->view, "lesson")) {
        call->terse = true;
        plg_call_resume_lesson(call, true);
        return PLG_OK;
    }
    if (call->count == 0)
        PLG_TRY(plg_autosave_find(call->shell, &opening->found, error));
    opening->path = call->count ? plg_call_path(call, call->words[0], true) : opening->found.data;
    struct stat about;
    if (stat(opening->path, &about) == 0 && S_ISDIR(about.st_mode))
        return plg_call_defer(call, merge, add_merged);
    return plg_call_defer(call, load, install);
}

static const struct plg_setting options[] = {
    {.name = "trust",
     .offset = offsetof(struct opening, trusted),
     .type = PLG_SWITCH,
     .flags = PLG_SETTING_BARE,
     .help =
         "Lets the workspace's tasks run your own code, and its lesson go on if that is a file."},
    {0},
};

const struct plg_command plg_command_open = {
    .name = "open",
    .alias = "load",
    .usage = "[FILE|DIR] [trust]",
    .summary = "Replace the workspace with a saved one",
    .help = "Without a file it opens the last workspace that was saved as you worked, as --resume "
            "does; so it also undoes an `open`. A run whose task cannot be opened is only history: "
            "its curves can be plotted and exported. So is one whose task runs your own code, "
            "unless you add `trust`, or later type `open trust`.\n"
            "A folder from `sweep … jobs=DIR` replaces nothing: its results are merged into a new "
            "group, and any that are missing are named.",
    .example = "run 5; save lecture.workspace; reset; open lecture.workspace",
    .topic = PLG_TOPIC_KEEP,
    .max_words = 1,
    .options = options,
    .data_size = sizeof(struct opening),
    .start = open_start,
    .release = release,
    .complete = plg_offer_files,
};
