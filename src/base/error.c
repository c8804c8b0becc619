#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void plg_error_set(struct plg_error *error, enum plg_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void plg_error_prefix(struct plg_error *error, const char *format, ...)
{
    const struct plg_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    /* A long place must leave room for the cause. */
    vsnprintf(error->message, sizeof error->message / 2, format, arguments);
    va_end(arguments);
    const size_t used = strlen(error->message), room = sizeof error->message - used;
    snprintf(error->message + used, room, "%.*s", (int)room - 1, cause.message);
}
