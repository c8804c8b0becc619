#include "base/unpack.h"

#include <archive.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/pages.h"

enum { READ_BYTES = 1 << 16, GZIP_WINDOW = 16 + MAX_WBITS };

static enum plg_status damaged(struct plg_error *error)
{
    return PLG_FAIL(error, PLG_IO, "it is damaged or cut short");
}

/* Makes room for READ_BYTES more. */
static enum plg_status make_room(struct plg_bytes *bytes, struct plg_error *error)
{
    if (bytes->size > PLG_FILE_LIMIT)
        return PLG_FAIL(error, PLG_TOO_LARGE, "it unpacks to more than the limit of 2 GiB");
    if (bytes->data && bytes->size + READ_BYTES <= bytes->capacity)
        return PLG_OK;
    const size_t capacity = (bytes->data ? 2 : 1) * bytes->capacity + READ_BYTES;
    char *grown = realloc(bytes->data, capacity + 1);
    if (!grown)
        return PLG_NO_MEMORY(error);
    /* Not for the later sizes, since realloc must copy a piece that has pages of both kinds. */
    if (!bytes->data)
        plg_prefer_large_pages(grown, capacity);
    bytes->data = grown;
    bytes->capacity = capacity;
    return PLG_OK;
}

enum plg_status plg_unpack_entry(struct archive *archive, size_t enough, struct plg_bytes *bytes,
                                 struct plg_error *error)
{
    for (la_ssize_t got = 1; got > 0 && bytes->size < enough; bytes->size += (size_t)got) {
        PLG_TRY(make_room(bytes, error));
        if ((got = archive_read_data(archive, bytes->data + bytes->size, READ_BYTES)) < 0)
            return damaged(error);
    }
    return PLG_OK;
}

/* Every byte must belong to a whole member, but for zeros that pad the end. */
static enum plg_status inflate_members(z_stream *stream, size_t enough, struct plg_bytes *bytes,
                                       struct plg_error *error)
{
    while (bytes->size < enough) {
        PLG_TRY(make_room(bytes, error));
        stream->next_out = (Bytef *)bytes->data + bytes->size;
        stream->avail_out = READ_BYTES;
        const int result = inflate(stream, Z_NO_FLUSH);
        bytes->size += READ_BYTES - stream->avail_out;
        if (result == Z_OK)
            continue;
        if (result != Z_STREAM_END)
            return damaged(error);
        for (; stream->avail_in && !*stream->next_in; stream->avail_in--)
            stream->next_in++;
        if (!stream->avail_in)
            return make_room(bytes, error);
        inflateReset(stream);
    }
    return PLG_OK;
}

/* gzip is left to zlib, because libarchive does not look at its checksum. */
static enum plg_status gunzip(size_t enough, struct plg_bytes *bytes, struct plg_error *error)
{
    const struct plg_bytes packed = *bytes;
    z_stream stream = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    *bytes = (struct plg_bytes){.capacity = packed.size};
    enum plg_status status = PLG_OK;
    if (inflateInit2(&stream, GZIP_WINDOW) == Z_OK)
        status = inflate_members(&stream, enough, bytes, error);
    else
        status = PLG_NO_MEMORY(error);
    inflateEnd(&stream);
    free(packed.data);
    return status;
}

static enum plg_status read_raw(struct archive *reader, const char *path, off_t size, size_t enough,
                                struct plg_bytes *bytes, struct plg_error *error)
{
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_compress(reader);
    archive_read_support_filter_lz4(reader);
    archive_read_support_filter_lzip(reader);
    archive_read_support_filter_lzma(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (archive_read_open_filename(reader, path, READ_BYTES) != ARCHIVE_OK)
        return damaged(error);
    struct archive_entry *entry;
    const int header = archive_read_next_header(reader, &entry);
    if (header < 0)
        return damaged(error);
    PLG_TRY(plg_unpack_entry(reader, header == ARCHIVE_OK ? enough : 0, bytes, error));
    /* A later stream whose start is damaged passes for the end. */
    const bool unread = bytes->size < enough && archive_filter_bytes(reader, -1) < size;
    return unread ? damaged(error) : make_room(bytes, error);
}

enum plg_status plg_unpack_file(const char *path, size_t enough, struct plg_bytes *bytes,
                                struct plg_error *error)
{
    struct stat about;
    if (stat(path, &about) != 0 || access(path, R_OK) != 0)
        return PLG_FAIL(error, PLG_IO, "%s", strerror(errno));
    /* A pipe or a terminal could keep us waiting for ever. */
    if (!S_ISREG(about.st_mode))
        return PLG_FAIL(error, PLG_IO, "it is not a regular file");
    if ((size_t)about.st_size > PLG_FILE_LIMIT)
        return PLG_FAIL(error, PLG_TOO_LARGE, "it is larger than the limit of 2 GiB");
    struct archive *reader = archive_read_new();
    if (!reader)
        return PLG_NO_MEMORY(error);
    bytes->capacity = (size_t)about.st_size < enough ? (size_t)about.st_size : enough;
    const enum plg_status status = read_raw(reader, path, about.st_size, enough, bytes, error);
    archive_read_free(reader);
    const bool gzipped =
        status == PLG_OK && bytes->size >= 2 && !memcmp(bytes->data, "\x1f\x8b", 2);
    return gzipped ? gunzip(enough, bytes, error) : status;
}
