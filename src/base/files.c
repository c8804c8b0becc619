#include "base/files.h"

#include <archive.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_BYTES = 1 << 16 };

/* Takes over `text`, which has room for one more byte. */
static enum plg_status shelve(struct plg_files *files, const char *path, char *text, size_t size,
                              struct plg_error *error)
{
    struct plg_file *file = malloc(sizeof *file);
    char *name = strdup(path);
    if (!file || !name || !text) {
        free(file);
        free(name);
        free(text);
        return PLG_NO_MEMORY(error);
    }
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        size -= 3;
        memmove(text, text + 3, size);
    }
    text[size] = '\0';
    *file = (struct plg_file){name, text, size, files->first};
    files->first = file;
    return PLG_OK;
}

static enum plg_status unpack(struct archive *reader, const char *path, size_t capacity,
                              char **text, size_t *size, struct plg_error *error)
{
    archive_read_support_filter_all(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    struct archive_entry *entry;
    if (archive_read_open_filename(reader, path, READ_BYTES) != ARCHIVE_OK)
        return PLG_FAIL(error, PLG_IO, "%s", archive_error_string(reader));
    const int header = archive_read_next_header(reader, &entry);
    la_ssize_t got = header < 0 ? -1 : header == ARCHIVE_OK;
    for (; got >= 0; capacity *= 2) {
        char *grown = realloc(*text, capacity + 1);
        if (!grown)
            return PLG_NO_MEMORY(error);
        *text = grown;
        while (got > 0 && *size < capacity && *size <= PLG_FILE_LIMIT) {
            const size_t room = capacity - *size;
            got = archive_read_data(reader, *text + *size, room < READ_BYTES ? room : READ_BYTES);
            *size += got > 0 ? (size_t)got : 0;
        }
        if (*size > PLG_FILE_LIMIT)
            return PLG_FAIL(error, PLG_TOO_LARGE, "it unpacks to more than the limit of 2 GiB");
        if (got == 0)
            return PLG_OK;
    }
    return PLG_FAIL(error, PLG_IO, "it is damaged or cut short");
}

static enum plg_status load(const char *path, char **text, size_t *size, struct plg_error *error)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return PLG_FAIL(error, PLG_IO, "%s", strerror(errno));
    /* A pipe or a terminal could keep us waiting for ever. */
    if (!S_ISREG(about.st_mode))
        return PLG_FAIL(error, PLG_IO, "it is not a regular file");
    if ((size_t)about.st_size > PLG_FILE_LIMIT)
        return PLG_FAIL(error, PLG_TOO_LARGE, "it is larger than the limit of 2 GiB");
    struct archive *reader = archive_read_new();
    if (!reader)
        return PLG_NO_MEMORY(error);
    const enum plg_status status =
        unpack(reader, path, (size_t)about.st_size + READ_BYTES, text, size, error);
    archive_read_free(reader);
    if (status == PLG_OK && memchr(*text, '\0', *size))
        return PLG_FAIL(error, PLG_INVALID, "it is not UTF-8 text; save it as that");
    return status;
}

enum plg_status plg_files_get(struct plg_files *files, const char *path,
                              const struct plg_file **file, struct plg_error *error)
{
    for (*file = files->first; *file; *file = (*file)->next)
        if (strcmp((*file)->path, path) == 0)
            return PLG_OK;
    char *text = NULL;
    size_t size = 0;
    const enum plg_status status = load(path, &text, &size, error);
    if (status != PLG_OK) {
        free(text);
        plg_error_prefix(error, "cannot read %s: ", path);
        return status;
    }
    PLG_TRY(shelve(files, path, text, size, error));
    *file = files->first;
    return PLG_OK;
}

enum plg_status plg_files_put(struct plg_files *files, const char *path, const char *text,
                              size_t size, struct plg_error *error)
{
    char *copy = malloc(size + 1);
    return shelve(files, path, copy ? memcpy(copy, text, size) : NULL, size, error);
}

void plg_files_free(struct plg_files *files)
{
    while (files->first) {
        struct plg_file *file = files->first;
        files->first = file->next;
        free(file->path);
        free(file->text);
        free(file);
    }
}
