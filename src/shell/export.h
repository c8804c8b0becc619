/* What `export` can write. A format is one row in shell/export.c. */
#ifndef PLG_SHELL_EXPORT_H
#define PLG_SHELL_EXPORT_H

#include <stdio.h>

#include "shell/command.h"

struct plg_export_format {
    const char *extension; /* without the dot */
    const char *summary;
    /* On the shell's thread: reads the words after the file name, and gathers what it needs. */
    enum plg_status (*prepare)(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error);
    /* On the pool. The file takes its name only if this succeeds. */
    enum plg_status (*write)(void *data, FILE *file, const struct plg_work *work,
                             struct plg_error *error);
    void (*release)(void *data); /* if `prepare` set any, whether or not it failed; may be NULL */
};

#endif
