/* The function keys. Each types a command, so the screen's hints and `keys` come from one table. */
#ifndef PLG_SHELL_KEYS_H
#define PLG_SHELL_KEYS_H

#include "shell/shell.h"

enum { PLG_FUNCTION_KEYS = 8 };

struct plg_function_key {
    const char *name; /* for ~/.inputrc */
    const char *hint, *help;
    const char *command;
    /* For a key that turns something on and off; otherwise both are NULL. */
    const char *opposite;
    bool (*is_on)(const struct plg_shell *shell);
};

extern const struct plg_function_key plg_function_keys[PLG_FUNCTION_KEYS]; /* F1 onwards */

const char *plg_function_key_command(const struct plg_function_key *key,
                                     const struct plg_shell *shell);

#endif
