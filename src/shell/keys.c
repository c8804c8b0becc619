#include "shell/keys.h"

#include "shell/command.h"
#include "view/view.h"

static bool shows_text(const struct plg_shell *shell)
{
    return plg_view_read(plg_shell_view(shell))->layout == PLG_LAYOUT_TEXT;
}

static bool has_cursor(const struct plg_shell *shell)
{
    return plg_view_read(plg_shell_view(shell))->cursor.word == PLG_NO_WORD;
}

static bool is_watching(const struct plg_shell *shell)
{
    return plg_view_read(plg_shell_view(shell))->watch;
}

static bool is_training(const struct plg_shell *shell)
{
    return plg_run_standing(plg_shell_lab(shell)->current).training;
}

const struct plg_function_key plg_function_keys[PLG_FUNCTION_KEYS] = {
    {"polgrad-help", "help", "List the commands", "help", NULL, NULL},
    {"polgrad-log", "log", "Give the whole screen to the log, or bring the panes back",
     "layout text", "layout auto", shows_text},
    {"polgrad-cursor", "cursor", "Read values off the panes, or put the cursor away", "cursor",
     "cursor off", has_cursor},
    {"polgrad-watch", "watch", "Start or stop watching the policy act", "watch", "watch off",
     is_watching},
    {"polgrad-run", "run/pause", "Train, or pause", "run", "pause", is_training},
    {"polgrad-step", "step", "Make one update and explain it", "step", NULL, NULL},
    {"polgrad-back", "back", "Rewind one update", "back", NULL, NULL},
};

const char *plg_function_key_command(const struct plg_function_key *key,
                                     const struct plg_shell *shell)
{
    return key->is_on && key->is_on(shell) ? key->opposite : key->command;
}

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
    add_key(call, "Enter", "On an empty line: go on with a script, or shrink the log");
    add_key(call, "Tab", "Complete a command, setting, value or file name");
    add_key(call, "Up Ctrl-R", "Recall or search earlier commands");
    add_key(call, "Ctrl-C", "Stop what is running, or else clear the line");
    add_key(call, "Ctrl-L", "Draw the screen again");
    add_key(call, "Ctrl-Z", "Suspend");
    add_key(call, "Ctrl-D", "On an empty line: quit");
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
