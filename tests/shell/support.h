#ifndef TESTS_SHELL_SUPPORT_H
#define TESTS_SHELL_SUPPORT_H

#include "external/session.h"

#define POLGRAD "'" TEST_BUILD_DIR "/polgrad'"
#define SHELL_SUITE(name) \
    TestSuite(name, .init = session_begin, .fini = session_end, .timeout = 300)

void relaunch(size_t threads);
/* θ after the commands, in a new shell; the caller owns it. */
json_t *theta_after(size_t threads, const char *format, ...) PLG_PRINTF(2, 3);

/* The caller frees these. */
char *read_file(const char *path, size_t *size); /* `size` may be NULL */
/* Standard output of a command for /bin/sh, which must end with that status. */
char *output_of(int status, const char *format, ...) PLG_PRINTF(2, 3);

void write_file(const char *path, const char *bytes, size_t size);
void expect_same_files(const char *a, const char *b);

#endif
