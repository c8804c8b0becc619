/* How things are typed, in the words that `help` and the manual's reference share. */
#ifndef PLG_SHELL_USAGE_H
#define PLG_SHELL_USAGE_H

#include "shell/command.h"

/* Adds an option as it is typed, and what it means. False once `index` is past the last. */
bool plg_describe_option(const struct plg_command *command, size_t index, struct plg_text *label,
                         struct plg_text *meaning);

/* What follows the task's name in `env`. */
static inline const char *plg_task_file_usage(const struct plg_task_type *type)
{
    static const char *const usages[] = {[PLG_FILE_NEVER] = "",
                                         [PLG_FILE_OPTIONAL] = " [FILE]",
                                         [PLG_FILE_REQUIRED] = " FILE",
                                         [PLG_FILE_NAME] = ":ID"};
    return usages[type->file];
}

#endif
