/* The queue of typed lines, and the order in which their commands run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "shell/autosave.h"
#include "shell/exercise.h"
#include "view/view.h"

/* A long script of quick commands must not freeze the screen. */
static const double POLL_SECONDS = 0.02;

/* `call` may be NULL. */
static void report_error(struct plg_shell *shell, const struct plg_call *call, const char *name,
                         size_t line, struct plg_error *error)
{
    if (error->status != PLG_CANCELLED) {
        shell->failed = true;
        if (name)
            plg_error_prefix(error, "%s:%zu: ", name, line);
    }
    plg_render_failure(shell, call, error);
}

void plg_shell_refuse(struct plg_shell *shell, const char *message)
{
    struct plg_error error;
    plg_error_set(&error, PLG_INVALID, "%s", message);
    report_error(shell, NULL, NULL, 0, &error);
}

/* A command that was told to stop may be stuck in a plug-in, so `quit` does not wait for it. */
static bool is_urgent(const struct plg_shell *shell, const struct plg_statement *statement)
{
    const struct plg_invocation *working = shell->top ? shell->top->invocation : NULL;
    return (plg_statement_flags(statement) & PLG_COMMAND_URGENT) ||
           (working && working->call.stopped &&
            plg_statement_command(statement) == &plg_command_quit);
}

void plg_shell_feed(struct plg_shell *shell, const char *text, const char *name, size_t line)
{
    struct plg_script *script = plg_script_alloc(text, name, line), **link = &shell->typed;
    if (!script) {
        report_error(shell, NULL, name, line, &(struct plg_error){PLG_TOO_LARGE, "out of memory"});
        return;
    }
    struct plg_statement statement;
    const bool urgent =
        shell->top && plg_script_peek(script, &statement) && is_urgent(shell, &statement);
    while (*link && !urgent)
        link = &(*link)->next;
    script->next = *link;
    *link = script;
}

void plg_shell_type(struct plg_shell *shell, const char *text)
{
    plg_shell_feed(shell, text, NULL, 1);
}

/* Someone who is there gets another try. */
static void report_miss(struct plg_shell *shell, const struct plg_active_line *waiting,
                        struct plg_error *error)
{
    if (shell->front.interactive && error->status != PLG_CANCELLED)
        plg_exercise_say_miss(shell, &waiting->exercise, error);
    else
        report_error(shell, NULL, shell->marking ? NULL : waiting->script->name,
                     waiting->script->reader.line, error);
}

/* In batch, an exercise that is missed has failed as any command does. */
static void fail_exercise(struct plg_shell *shell, struct plg_active_line *waiting)
{
    if (waiting->keeps_going)
        plg_active_line_resume(shell, waiting);
    else if (!shell->front.interactive)
        plg_shell_interrupt(shell);
}

static void check_exercise(struct plg_shell *shell)
{
    struct plg_text commands = {0};
    struct plg_error error;
    if (plg_exercise_prepare(shell->top, shell->lab, &commands, &error) != PLG_OK ||
        plg_shell_lay_over(shell, PLG_ROLE_CHECK, plg_text_string(&commands), &error) != PLG_OK) {
        report_miss(shell, shell->top, &error);
        fail_exercise(shell, shell->top);
    }
    plg_text_free(&commands);
}

static void try_answer(struct plg_shell *shell)
{
    struct plg_error error;
    const char *answer = plg_config_get(&shell->top->exercise, "answer");
    if (plg_shell_lay_over(shell, PLG_ROLE_ANSWER, answer, &error) != PLG_OK) {
        report_miss(shell, shell->top, &error);
        fail_exercise(shell, shell->top);
    }
}

/* `call` may be NULL. */
static void report_failure(struct plg_shell *shell, const struct plg_active_line *active,
                           const struct plg_call *call, const char *name, size_t line,
                           struct plg_error *error)
{
    if (active->role != PLG_ROLE_TYPED && plg_waits_at_exercise(active->below))
        report_miss(shell, active->below, error);
    else
        report_error(shell, call, name, line, error);
}

/* A check that is cut short has not passed. */
static void cut_short(struct plg_shell *shell, struct plg_active_line *active)
{
    plg_given_inputs_free(&shell->given);
    plg_scripts_drop(&active->script);
    active->role = PLG_ROLE_TYPED;
}

/* After a command has failed or been stopped. */
static void abandon(struct plg_shell *shell, struct plg_active_line *active)
{
    const bool at_exercise = active->role != PLG_ROLE_TYPED && plg_waits_at_exercise(active->below);
    if (active->keeps_going)
        return;
    cut_short(shell, active);
    if (at_exercise)
        fail_exercise(shell, active->below);
    else if (!shell->front.interactive)
        plg_shell_interrupt(shell);
}

static bool has_file_left(const struct plg_active_line *active)
{
    struct plg_statement statement;
    for (const struct plg_script *script = active->script; script; script = script->next)
        if (script->is_file && plg_script_peek(script, &statement))
            return true;
    return false;
}

static void keep_reply(json_t **kept, json_t *reply)
{
    if (!reply)
        return;
    json_decref(*kept);
    *kept = json_incref(reply);
}

static void end_command(struct plg_shell *shell, struct plg_active_line *active,
                        enum plg_status status, struct plg_error *error)
{
    struct plg_invocation *invocation = active->invocation;
    const bool stopped = invocation->call.stopped;
    if (status == PLG_OK)
        plg_transcript_add(&shell->transcript, invocation);
    if (status != PLG_OK)
        report_failure(shell, active, &invocation->call, invocation->script_name, invocation->line,
                       error);
    else if (!invocation->call.unseen)
        plg_render(invocation);
    if (status == PLG_OK && invocation->call.command->topic != PLG_TOPIC_SCRIPT &&
        invocation->call.command != &plg_command_plot)
        keep_reply(&active->reply, invocation->call.result);
    plg_invocation_free(invocation);
    active->invocation = NULL;
    if (stopped && has_file_left(active)) {
        plg_shell_print(shell, PLG_STYLE_NOTE, "The script waits; an empty line goes on.");
        plg_active_line_wait(shell, active);
    } else if (stopped || status != PLG_OK) {
        abandon(shell, active);
    }
    if (shell->quit)
        plg_shell_interrupt(shell);
}

static void advance(struct plg_shell *shell, struct plg_active_line *active)
{
    struct plg_error error;
    const enum plg_status status = plg_invocation_advance(active->invocation, &error);
    if (status != PLG_OK ||
        (active->invocation->job_count == 0 && !active->invocation->job_function))
        end_command(shell, active, status, &error);
}

static void begin_command(struct plg_shell *shell, struct plg_active_line *active)
{
    struct plg_script *script = active->script;
    struct plg_statement statement;
    struct plg_error error;
    plg_statement_next(&script->reader, &statement);
    struct plg_invocation *invocation = NULL;
    if (plg_invocation_alloc(shell, &statement, &invocation, &error) != PLG_OK ||
        (script->name &&
         !(invocation->script_name = plg_arena_string(&invocation->call.arena, script->name)) &&
         plg_arena_check(&invocation->call.arena, "this command", &error) != PLG_OK)) {
        report_failure(shell, active, invocation ? &invocation->call : NULL, script->name,
                       statement.line, &error);
        plg_invocation_free(invocation);
        abandon(shell, active);
        return;
    }
    invocation->call.unseen = plg_active_line_is_unseen(active);
    if ((script->is_file || active->role == PLG_ROLE_CHECK) && shell->front.interactive &&
        !invocation->call.unseen)
        plg_script_echo(shell, script, statement);
    invocation->quiet = script->quiet && shell->view->on_screen &&
                        invocation->call.command->topic != PLG_TOPIC_SCRIPT;
    invocation->active = active;
    invocation->from_options = script->from_options;
    invocation->line = statement.line;
    active->invocation = invocation;
    advance(shell, active);
}

/* Gives how many are still at work below the line; `stopped` is how many of them it has stopped. */
static size_t stop_below(const struct plg_active_line *active, unsigned flags, size_t *stopped)
{
    size_t working = 0;
    *stopped = 0;
    while ((active = active->below)) {
        struct plg_invocation *invocation = active->invocation;
        working += invocation != NULL;
        if (invocation && (invocation->call.command->flags & flags) == flags) {
            if (!invocation->call.stopped || flags == 0)
                plg_invocation_stop(invocation);
            ++*stopped;
        }
    }
    return working;
}

bool plg_call_stop_others(struct plg_call *call, unsigned flags)
{
    size_t stopped;
    stop_below(plg_invocation_of(call)->active, flags, &stopped);
    return stopped > 0;
}

static void retire(struct plg_shell *shell, struct plg_active_line *active)
{
    const enum plg_line_role role = active->role;
    shell->top = active->below;
    keep_reply(&shell->reply, active->reply);
    json_decref(active->reply);
    free(active);
    if (!plg_waits_at_exercise(shell->top))
        return;
    if (role == PLG_ROLE_TYPED) {
        plg_exercise_give_back(shell->top, shell->lab);
        return;
    }
    if (role == PLG_ROLE_ANSWER) {
        check_exercise(shell);
        return;
    }
    if (!shell->front.json)
        plg_shell_print(shell, PLG_STYLE_HEADING, "Right.");
    plg_active_line_resume(shell, shell->top);
}

/* Starts the top line's next command, or retires the line. False if it must wait. */
static bool go_on(struct plg_shell *shell, struct plg_active_line *active)
{
    struct plg_statement statement;
    while (active->script && !plg_script_peek(active->script, &statement))
        plg_script_pop(&active->script);
    plg_shell_note_lesson(shell);
    if (!active->script) {
        retire(shell, active);
        return true;
    }
    size_t stopped;
    if (active->below && !(plg_statement_flags(&statement) & PLG_COMMAND_LOOKS) &&
        stop_below(active, PLG_COMMAND_GIVES_WAY, &stopped) > 0)
        return false;
    begin_command(shell, active);
    return true;
}

static bool admit_typed(struct plg_shell *shell)
{
    struct plg_active_line *top = shell->top;
    struct plg_script *script = shell->typed;
    struct plg_statement statement;
    const bool empty = !plg_script_peek(script, &statement);
    const struct plg_invocation *working = top ? top->invocation : NULL;
    const bool lets_pass = working && (working->call.command->flags & PLG_COMMAND_LONG) &&
                           !working->call.stopped && top->role != PLG_ROLE_CHECK;
    const bool urgent = !empty && is_urgent(shell, &statement);
    if (top && !top->waiting && !(shell->front.interactive && (lets_pass || urgent)))
        return false;
    if (empty) {
        plg_script_pop(&shell->typed);
        if (plg_waits_at_exercise(top))
            check_exercise(shell);
        else if (top && top->waiting)
            plg_active_line_resume(shell, top);
        return true;
    }
    struct plg_active_line *active = calloc(1, sizeof *active);
    if (!active)
        return false;
    shell->typed = script->next;
    script->next = NULL;
    *active = (struct plg_active_line){.script = script,
                                       .keeps_going = shell->front.keep_going &&
                                                      (script->name || script->from_options),
                                       .below = top};
    shell->top = active;
    return true;
}

static bool take_turn(struct plg_shell *shell)
{
    for (struct plg_active_line *active = shell->top; active; active = active->below)
        if (active->invocation && !plg_invocation_busy(active->invocation)) {
            advance(shell, active);
            return true;
        }
    struct plg_active_line *top = shell->top;
    if (top && !top->invocation && !top->waiting && go_on(shell, top))
        return true;
    if (plg_waits_at_exercise(top) && !shell->front.interactive && !shell->marking) {
        try_answer(shell);
        return true;
    }
    return shell->typed && admit_typed(shell);
}

double plg_shell_poll(struct plg_shell *shell)
{
    struct plg_error error;
    if (!shell->polled && shell->front.interactive &&
        plg_autosave_begin(shell, NULL, &error) != PLG_OK)
        plg_shell_print(shell, PLG_STYLE_WARNING, error.message);
    shell->polled = true;
    const double until = plg_clock() + POLL_SECONDS;
    while (take_turn(shell))
        if (plg_clock() > until)
            return 0;
    return shell->autosave ? plg_autosave_poll(shell, plg_shell_activity(shell).command) : INFINITY;
}

void plg_shell_drain(struct plg_shell *shell)
{
    for (;;) {
        while (take_turn(shell))
            continue;
        struct plg_active_line *active = shell->top;
        while (active && !active->invocation)
            active = active->below;
        if (!active)
            return;
        plg_invocation_wait(active->invocation);
    }
}

bool plg_shell_interrupt(struct plg_shell *shell)
{
    bool any = shell->typed != NULL;
    plg_given_inputs_free(&shell->given);
    plg_scripts_drop(&shell->typed);
    if (shell->autosave && !shell->quit && shell->top && shell->top->invocation &&
        shell->top->invocation->call.stopped)
        plg_shell_print(shell, PLG_STYLE_NOTE,
                        "It has not stopped yet. If a plug-in hangs, type quit; `polgrad --resume` "
                        "brings everything back.");
    /* A script that waits is ended only by a Ctrl-C that finds nothing else to stop. */
    for (struct plg_active_line *active = shell->top; active; active = active->below) {
        if (active->waiting && shell->front.interactive && !shell->quit) {
            if (any)
                break;
            plg_active_line_say_ended(shell, active);
        }
        plg_active_line_stop_waiting(active);
        cut_short(shell, active);
        if (active->invocation)
            plg_invocation_stop(active->invocation);
        any = true;
    }
    return any;
}

struct plg_activity plg_shell_activity(const struct plg_shell *shell)
{
    struct plg_activity activity = {.progress = NAN, .failed = shell->failed, .quit = shell->quit};
    for (const struct plg_active_line *active = shell->top; active; active = active->below) {
        activity.waiting |= active->waiting;
        activity.exercise |= plg_waits_at_exercise(active);
        if (active->invocation) {
            activity.command = active->invocation->call.command->name;
            activity.progress = active->invocation->call.progress;
            activity.started = active->invocation->started;
        }
    }
    const struct plg_lesson_place *lesson = plg_lesson_in(shell->top);
    if (lesson && lesson->screen <= lesson->screens) {
        activity.screen = lesson->screen;
        activity.screens = lesson->screens;
    }
    return activity;
}
