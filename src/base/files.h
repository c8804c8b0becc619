/* Input files. Tasks read through one shelf, so that a workspace can keep what they read. */
#ifndef PLG_BASE_FILES_H
#define PLG_BASE_FILES_H

#include <stddef.h>

#include "base/error.h"

#define PLG_FILE_LIMIT ((size_t)2 << 30)

struct plg_file {
    char *path;
    char *text; /* decompressed, without a byte-order mark, and followed by a 0 byte */
    size_t size;
    struct plg_file *next;
};

/* Starts zeroed. */
struct plg_files {
    struct plg_file *first;
};

/* Gives the shelf's copy, reading the file (plain or compressed) if there is none. */
enum plg_status plg_files_get(struct plg_files *files, const char *path,
                              const struct plg_file **file, struct plg_error *error);
/* Shelves a copy of `text` under that path. */
enum plg_status plg_files_put(struct plg_files *files, const char *path, const char *text,
                              size_t size, struct plg_error *error);
void plg_files_free(struct plg_files *files);

#endif
