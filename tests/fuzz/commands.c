/* Whatever is typed gets an answer or an error, and gives way to Ctrl-C. */
#include <string.h>

#include "fuzz/session.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Files stay in the current folder, and no Python is started. */
    if (size == 0 || memchr(data, '/', size) || memchr(data, '~', size))
        return 0;
    setenv("POLGRAD_PYTHON", "false", 1);
    char *commands = strndup((const char *)data, size);
    fuzz_session(commands, size % 2, 0.02);
    free(commands);
    return 0;
}
