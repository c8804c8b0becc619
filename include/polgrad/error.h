/* How libpolgrad reports failure. It never prints and never exits. */
#ifndef POLGRAD_ERROR_H
#define POLGRAD_ERROR_H

enum plg_status {
    PLG_OK,
    PLG_INVALID,   /* bad input; the message names the cause and place */
    PLG_TOO_LARGE, /* past a stated limit, or out of memory */
    PLG_IO,        /* a file or another process failed */
    PLG_CANCELLED, /* stopped on request, with nothing changed */
    PLG_DIVERGED   /* an update was refused; the last good iterate stands */
};

struct plg_error {
    enum plg_status status;
    char message[512];
};

#endif
