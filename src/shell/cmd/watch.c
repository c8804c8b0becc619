#include "shell/command.h"
#include "view/view.h"

/* Whether `episode` has put its pane up, and the run has not moved since. */
static bool features_episode(struct plg_view *view)
{
    struct plg_text panes = {0};
    plg_view_panes(view, &panes);
    const bool featured = plg_name_starts_with(plg_text_string(&view->featured.panes), "episode");
    plg_text_free(&panes);
    return featured;
}

static enum plg_status switch_watch(struct plg_call *call, struct plg_error *error)
{
    const bool off = plg_call_turns_off(call);
    const bool beside_episode = features_episode(call->view);
    if (off && beside_episode)
        plg_view_feature(call->view, "episode pulls");
    if (!off) {
        PLG_TRY(plg_view_check(call->view, "watch", error));
        plg_view_feature(call->view, beside_episode ? "episode watch" : NULL);
        if (plg_config_is(&call->lab->view, "layout", "text"))
            plg_config_unset(&call->lab->view, "layout");
    }
    plg_config_set(&call->lab->view, "watch", off ? "off" : "on");
    plg_put_flag(call->result, "watch", !off);
    if (!off && !call->view->on_screen && call->front->interactive)
        plg_call_say(call, PLG_STYLE_NOTE, "There are no panes here; plot watch prints a still.");
    call->terse = true;
    return PLG_OK;
}

const struct plg_command plg_command_watch = {
    .name = "watch",
    .usage = "[off]",
    .summary = "Watch the policy act, while training goes on",
    .help =
        "A pane plays one episode after another, each with the policy as it is when the episode "
        "starts, or as it was at the cursor. These episodes have random numbers of their own: "
        "they change nothing and are not counted.\n"
        "Just after `episode`, it plays that very trajectory instead, until the run moves.",
    .example = "watch",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_NEEDS_TASK,
    .shared_options = plg_on_off_option,
    .start = switch_watch,
};
