#include "shell/session.h"

static enum plg_status quiet_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    plg_invocation_of(call)->active->script->quiet = !plg_call_turns_off(call);
    return PLG_OK;
}

const struct plg_command plg_command_quiet = {
    .name = "quiet",
    .usage = "[on|off]",
    .summary = "Leave the screen to a script's words and panes",
    .help = "For the rest of the script or line, commands show no replies beside the panes, except "
            "for warnings and errors. Without panes it changes nothing.",
    .example = "quiet; run 5; say Five updates later.",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS,
    .shared_options = plg_on_off_option,
    .start = quiet_start,
};
