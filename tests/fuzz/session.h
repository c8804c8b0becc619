/* A batch shell for one fuzzed input. It works in the current folder, which should be scratch. */
#ifndef TESTS_FUZZ_SESSION_H
#define TESTS_FUZZ_SESSION_H

#include <stdlib.h>
#include <unistd.h>

#include "shell/shell.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void check_line(void *context, enum plg_style style, const char *line)
{
    (void)context, (void)style;
    for (const unsigned char *byte = (const unsigned char *)line; *byte; byte++)
        if (*byte < ' ' || *byte == 0x7f)
            abort();
}

/* Runs the commands, pressing Ctrl-C if they outlast `seconds`. Gives whether all succeeded. */
static inline bool fuzz_session(const char *commands, bool json, double seconds)
{
    const struct plg_front front = {.print = check_line, .json = json};
    struct plg_shell *shell;
    struct plg_error error;
    if (plg_shell_alloc(&(struct plg_launch){.threads = 1}, &front, &shell, &error) != PLG_OK)
        abort();
    plg_shell_type(shell, commands);
    const double deadline = plg_clock() + seconds;
    for (plg_shell_poll(shell); plg_shell_activity(shell).command; plg_shell_poll(shell)) {
        if (plg_clock() > deadline)
            plg_shell_interrupt(shell);
        usleep(100);
    }
    const bool succeeded = !plg_shell_activity(shell).failed;
    plg_shell_free(shell);
    return succeeded;
}

#endif
