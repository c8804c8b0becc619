/* Filling in and passing on errors. */
#ifndef PLG_BASE_ERROR_H
#define PLG_BASE_ERROR_H

#include <polgrad/error.h>

#define PLG_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define PLG_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void plg_error_set(struct plg_error *error, enum plg_status status, const char *format, ...)
    PLG_PRINTF(3, 4);

/* Puts a place before the message, as in plg_error_prefix(error, "%s:%zu: ", path, line). */
void plg_error_prefix(struct plg_error *error, const char *format, ...) PLG_PRINTF(2, 3);

/* Sets the error and yields its status. A macro, so that analysers see which status that is. */
#define PLG_FAIL(error, status, ...) (plg_error_set(error, status, __VA_ARGS__), status)
#define PLG_NO_MEMORY(error) PLG_FAIL(error, PLG_TOO_LARGE, "out of memory")

/* Returns from the calling function if the call fails. */
#define PLG_TRY(call)                          \
    do {                                       \
        const enum plg_status tried_ = (call); \
        if (tried_ != PLG_OK)                  \
            return tried_;                     \
    } while (0)

#endif
