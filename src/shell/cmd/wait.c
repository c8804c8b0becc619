#include "shell/session.h"

static enum plg_status wait_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const bool waits = call->front->interactive && !call->unseen;
    const struct plg_lesson_place *lesson = &plg_invocation_of(call)->active->script->lesson;
    if (waits && (!call->view->on_screen || lesson->screen <= 1))
        plg_call_say(call, PLG_STYLE_NOTE, "Try any command; an empty line goes on.");
    plg_call_end_screen(call, waits);
    return PLG_OK;
}

const struct plg_command plg_command_wait = {
    .name = "wait",
    .summary = "Hold a script until an empty line is typed",
    .help = "Commands typed meanwhile run as usual, and the script then goes on from its own run "
            "as it left it. Ctrl-C ends the script. Batch does not wait.",
    .example = "wait",
    .topic = PLG_TOPIC_SCRIPT,
    .start = wait_start,
};
