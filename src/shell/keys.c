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
    {"polgrad-lesson-back", "screen back", "Go back a screen of the lesson", "lesson back", NULL,
     NULL},
};

const char *plg_function_key_command(const struct plg_function_key *key,
                                     const struct plg_shell *shell)
{
    return key->is_on && key->is_on(shell) ? key->opposite : key->command;
}
