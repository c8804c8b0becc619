/* Making and ending a shell. */
#include <stdlib.h>
#include <string.h>

#include "lab/dropped.h"
#include "shell/autosave.h"
#include "store/workspace.h"

enum plg_status plg_begin_default_run(struct plg_lab *lab, struct plg_error *error)
{
    struct plg_change change = {0};
    PLG_TRY(plg_task_type_find("cartpole", &change.type, error));
    plg_config_set(&change.set, "algo", "srvr-npg");
    struct plg_plan *plan = NULL;
    enum plg_status status = plg_plan_derive(NULL, &change, &(struct plg_work){0}, &plan, error);
    if (status == PLG_OK)
        status = plg_lab_begin(lab, plan, error);
    plg_plan_release(plan);
    plg_change_free(&change);
    return status;
}

/* A file that is named as a workspace is never run, since a script needs no `trust` to load code.
 */
static bool is_workspace(const char *path)
{
    struct plg_error ignored;
    const char *dot = strrchr(path, '.');
    return plg_workspace_recognise(path, &ignored) == PLG_OK ||
           (plg_path_has_extension(path, ".workspace") && !plg_name_equals(dot, ".plg"));
}

static enum plg_status start(struct plg_shell *shell, const struct plg_launch *launch,
                             struct plg_error *error)
{
    PLG_TRY(plg_lab_alloc(launch->threads, &shell->front.hooks, &shell->lab, error));
    PLG_TRY(plg_begin_default_run(shell->lab, error));
    PLG_TRY(plg_view_alloc(shell->lab, &shell->view, error));
    struct plg_text line = {0};
    if (launch->resume)
        plg_text_add(&line, "open;");
    if (launch->script) {
        plg_text_add(&line, is_workspace(launch->script) ? "open " : "source ");
        plg_text_add_word(&line, launch->script);
    }
    if (line.length > 0)
        plg_shell_type(shell, plg_text_string(&line));
    if (shell->typed)
        shell->typed->from_options = true;
    plg_text_free(&line);
    return PLG_OK;
}

enum plg_status plg_shell_alloc(const struct plg_launch *launch, const struct plg_front *front,
                                struct plg_shell **shell, struct plg_error *error)
{
    struct plg_shell *made = calloc(1, sizeof *made);
    if (!made)
        return PLG_NO_MEMORY(error);
    made->front = *front;
    const enum plg_status status = start(made, launch, error);
    if (status == PLG_OK)
        *shell = made;
    else
        plg_shell_free(made);
    return status;
}

void plg_shell_autosave(struct plg_shell *shell)
{
    plg_autosave_flush(shell);
}

void plg_shell_free(struct plg_shell *shell)
{
    if (!shell)
        return;
    shell->quit = true;
    plg_shell_interrupt(shell);
    plg_shell_drain(shell);
    plg_transcript_free(&shell->transcript);
    plg_view_free(shell->view);
    plg_autosave_end(shell);
    plg_drops_free(&shell->drops);
    plg_lab_free(shell->lab);
    plg_given_inputs_free(&shell->given);
    json_decref(shell->reply);
    json_decref(shell->table);
    free(shell);
}

struct plg_lab *plg_shell_lab(const struct plg_shell *shell)
{
    return shell->lab;
}

struct plg_view *plg_shell_view(const struct plg_shell *shell)
{
    return shell->view;
}
