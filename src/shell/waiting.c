/* A script that waits for its reader, and how it goes on. */
#include <stdlib.h>

#include "shell/repeats.h"
#include "shell/session.h"
#include "view/view.h"

void plg_active_line_stop_waiting(struct plg_active_line *active)
{
    plg_run_release(active->own_run);
    plg_run_release(active->own_copy);
    active->own_run = active->own_copy = NULL;
    active->waiting = active->ends_screen = false;
    plg_config_free(&active->exercise);
    plg_plan_release(active->submitted);
    active->submitted = NULL;
}

void plg_active_line_wait(struct plg_shell *shell, struct plg_active_line *active)
{
    struct plg_error ignored; /* without a copy, it goes on from the run as it then is */
    active->waiting = true;
    active->own_run = plg_run_retain(shell->lab->current);
    plg_run_clone(active->own_run, &active->own_copy, &ignored);
}

static struct plg_lesson_place *own_lesson(const struct plg_active_line *active)
{
    for (struct plg_script *script = active->script; script; script = script->next)
        if (script->lesson.screens > 0)
            return &script->lesson;
    return NULL;
}

void plg_call_end_waiting(struct plg_call *call)
{
    for (struct plg_active_line *active = plg_invocation_of(call)->active;
         (active = active->below);)
        if (active->waiting || own_lesson(active)) {
            plg_active_line_stop_waiting(active);
            plg_scripts_drop(&active->script);
        }
}

static bool has_work_left(const struct plg_active_line *active)
{
    struct plg_statement statement;
    for (const struct plg_script *script = active->script; script; script = script->next)
        for (struct plg_script_reader reader = script->reader;
             plg_statement_next(&reader, &statement);)
            if (plg_statement_command(&statement) != &plg_command_say)
                return true;
    return false;
}

static bool is_as_it_was(const struct plg_run *run, const struct plg_run *copy)
{
    return plg_run_standing(run).update == plg_run_standing(copy).update &&
           plg_plans_train_alike(run->plan, copy->plan) &&
           run->plan->definitions == copy->plan->definitions;
}

/* Whatever was done meanwhile, the script finds its run as it left it. */
static void take_back_run(struct plg_shell *shell, const struct plg_active_line *active)
{
    struct plg_run *own = active->own_run, *copy = active->own_copy;
    struct plg_error error;
    if (plg_lab_run(shell->lab, own->id) == own && (!copy || is_as_it_was(own, copy)))
        plg_lab_use(shell->lab, own);
    else if (copy && plg_lab_add(shell->lab, copy, &error) != PLG_OK)
        plg_shell_print(shell, PLG_STYLE_WARNING, error.message);
}

static void turn_screen(struct plg_script *script)
{
    if (script && script->lesson.screens > 0)
        script->lesson.screen++;
}

void plg_active_line_resume(struct plg_shell *shell, struct plg_active_line *active)
{
    if (has_work_left(active))
        take_back_run(shell, active);
    if (active->ends_screen)
        turn_screen(active->script);
    plg_active_line_stop_waiting(active);
}

static void hand_back_students_run(struct plg_call *call, struct plg_run *run)
{
    struct plg_error error;
    if (plg_runs_repeat(run, call->lab->current))
        return;
    if (plg_lab_run(call->lab, run->id) == run)
        plg_lab_use(call->lab, run);
    else if (plg_lab_add(call->lab, run, &error) != PLG_OK)
        plg_call_say(call, PLG_STYLE_WARNING, "%s", error.message);
}

void plg_call_end_screen(struct plg_call *call, bool waits)
{
    struct plg_active_line *active = plg_invocation_of(call)->active;
    const struct plg_lesson_place *lesson = &active->script->lesson;
    plg_drop_repeated_runs(call->lab, lesson->first_earlier_run, lesson->first_run);
    if (!waits) {
        turn_screen(active->script);
        return;
    }
    plg_active_line_wait(call->shell, active);
    active->ends_screen = true;
    if (lesson->students_run && lesson->screen == lesson->first_shown && active->exercise.count)
        hand_back_students_run(call, lesson->students_run);
    /* Beside panes, the status line and the prompt's line say this. */
    if (lesson->screens > 0 && call->front->interactive && !call->view->on_screen)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "Screen %zu of %zu. `lesson back` goes back, and Ctrl-C leaves.",
                     lesson->screen, lesson->screens);
}

struct plg_lesson_place *plg_lesson_in(const struct plg_active_line *active)
{
    while (active && !own_lesson(active))
        active = active->below;
    return active ? own_lesson(active) : NULL;
}

bool plg_active_line_is_unseen(const struct plg_active_line *active)
{
    const struct plg_lesson_place *lesson = own_lesson(active);
    return lesson && lesson->screen < lesson->first_shown;
}

void plg_shell_note_lesson(struct plg_shell *shell)
{
    const struct plg_lesson_place *lesson = plg_lesson_in(shell->top);
    struct plg_config *view = &shell->lab->view;
    if (shell->quit)
        return;
    if (lesson && lesson->screen <= lesson->screens) {
        const size_t screen =
            lesson->screen < lesson->first_shown ? lesson->first_shown : lesson->screen;
        plg_config_set(view, "lesson", plg_text_string(&lesson->name));
        plg_config_set(view, "screen", plg_number_format((double)screen).text);
    } else if (shell->in_lesson) {
        plg_config_unset(view, "lesson");
        plg_config_unset(view, "screen");
    }
    shell->in_lesson = lesson != NULL;
}

void plg_active_line_say_ended(const struct plg_shell *shell, const struct plg_active_line *active)
{
    const struct plg_lesson_place *lesson = own_lesson(active);
    struct plg_text text = {0};
    if (lesson) {
        plg_text_add(&text, "You have left the lesson. To come back, type `lesson ");
        plg_text_add_word(&text, plg_text_string(&lesson->name));
        plg_text_add(&text, " %zu`.", lesson->screen);
    }
    plg_shell_print(shell, PLG_STYLE_NOTE, text.data ? text.data : "The script has ended.");
    plg_text_free(&text);
}

enum plg_status plg_shell_lay_over(struct plg_shell *shell, enum plg_line_role role,
                                   const char *commands, struct plg_error *error)
{
    const struct plg_script *below = shell->top->script;
    struct plg_active_line *active = calloc(1, sizeof *active);
    if (!active ||
        !(active->script = plg_script_alloc(commands, below->name, below->reader.line))) {
        free(active);
        return PLG_NO_MEMORY(error);
    }
    active->script->quiet = true;
    active->role = role;
    active->below = shell->top;
    shell->top = active;
    return PLG_OK;
}
