/* A script that waits for its reader, and how it goes on. */
#include "shell/session.h"

void plg_active_line_stop_waiting(struct plg_active_line *active)
{
    plg_run_release(active->own_run);
    plg_run_release(active->own_copy);
    active->own_run = active->own_copy = NULL;
    active->waiting = false;
}

void plg_active_line_wait(struct plg_shell *shell, struct plg_active_line *active)
{
    struct plg_error ignored; /* without a copy, it goes on from the run as it then is */
    active->waiting = true;
    active->own_run = plg_run_retain(shell->lab->current);
    plg_run_clone(active->own_run, &active->own_copy, &ignored);
}

void plg_call_end_waiting(struct plg_call *call)
{
    for (struct plg_active_line *active = plg_invocation_of(call)->active;
         (active = active->below);)
        if (active->waiting) {
            plg_active_line_stop_waiting(active);
            plg_scripts_drop(&active->script);
        }
}

/* Whatever was done meanwhile, the script finds its run as it left it. */
void plg_active_line_resume(struct plg_shell *shell, struct plg_active_line *active)
{
    struct plg_run *own = active->own_run, *copy = active->own_copy;
    const bool kept = plg_lab_run(shell->lab, own->id) == own;
    const bool unchanged =
        !copy || (plg_run_standing(own).update == plg_run_standing(copy).update &&
                  plg_plans_train_alike(own->plan, copy->plan));
    struct plg_error error;
    if (kept && unchanged)
        plg_lab_use(shell->lab, own);
    else if (copy && plg_lab_add(shell->lab, copy, &error) != PLG_OK)
        plg_shell_print(shell, PLG_STYLE_WARNING, error.message);
    plg_active_line_stop_waiting(active);
}
