#include "shell/keys.h"
#include "shell/command.h"

static void add_key(struct plg_call *call, const char *key, const char *action)
{
    json_t *row = plg_put_row(call->result);
    plg_put_string(row, "key", key);
    plg_put_string(row, "action", action);
}

static enum plg_status list_keys(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    for (size_t i = 0; i < PLG_FUNCTION_KEYS; i++)
        add_key(call, (const char[]){'F', (char)('1' + i), '\0'}, plg_function_keys[i].help);
    add_key(call, "PgUp PgDn", "Scroll the log");
    add_key(call, "Enter",
            "On an empty line: go on with a script, check an exercise, or shrink the log");
    add_key(call, "Tab", "Complete a command, setting, value or file name");
    add_key(call, "Up Ctrl-R", "Recall or search earlier commands");
    add_key(call, "Ctrl-C", "Stop what is running, or else clear the line");
    add_key(call, "Ctrl-L", "Draw the screen again");
    add_key(call, "Ctrl-Z", "Suspend");
    add_key(call, "Ctrl-D", "On an empty line: quit");
    add_key(call, "Click",
            "On a curve: put the cursor there. The right button undoes that, or a zoom");
    add_key(call, "Drag", "Zoom; with Shift, select text");
    add_key(call, "Wheel", "Zoom, scroll the log, or turn a setting in the header");
    return PLG_OK;
}

const struct plg_command plg_command_keys = {
    .name = "keys",
    .summary = "List the keys of the workbench",
    .help = "The prompt is GNU Readline, so its editing keys and ~/.inputrc work too.",
    .example = "keys",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .start = list_keys,
};
