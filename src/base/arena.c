#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, SHARED_BYTES = 4000 };
/* Requests below this size share a piece, except where a sanitizer is to watch each one's bounds.
 */
#ifdef __SANITIZE_ADDRESS__
static const size_t SMALL_BYTES = 0;
#else
static const size_t SMALL_BYTES = 1024;
#endif

struct plg_arena_piece {
    struct plg_arena_piece *next;
};

static char *add_piece(struct plg_arena *arena, size_t bytes)
{
    /* calloc maps large pieces lazily, so what is reserved and never touched costs nothing. */
    struct plg_arena_piece *piece = calloc(1, sizeof *piece + ALIGNMENT + bytes);
    arena->failed = !piece;
    if (!piece)
        return NULL;
    piece->next = arena->pieces;
    arena->pieces = piece;
    char *start = (char *)(piece + 1);
    return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
}

/* `alignment` is a power of two. Nothing else lies within the same multiple of it, so that threads
 * do not share a cache line. */
static void *take(struct plg_arena *arena, size_t count, size_t size, size_t alignment)
{
    arena->wanted += (double)count * (double)size;
    arena->failed |= arena->wanted > (double)PLG_ARENA_LIMIT;
    if (arena->failed)
        return NULL;
    if (count * size >= SMALL_BYTES)
        return add_piece(arena, count * size);
    const size_t bytes = (count * size + alignment) & -alignment;
    if (bytes > arena->room) {
        arena->shared = add_piece(arena, SHARED_BYTES);
        arena->room = arena->shared ? SHARED_BYTES : 0;
    }
    if (arena->failed)
        return NULL;
    arena->room = (arena->room - bytes) & -alignment;
    return arena->shared + arena->room;
}

void *plg_arena_alloc(struct plg_arena *arena, size_t count, size_t size)
{
    return take(arena, count, size, ALIGNMENT);
}

char *plg_arena_string(struct plg_arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = take(arena, size, 1, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void plg_arena_explain(const struct plg_arena *arena, const char *what, struct plg_error *error)
{
    const double gib = 1 << 30;
    if (arena->wanted > (double)PLG_ARENA_LIMIT)
        plg_error_set(error, PLG_TOO_LARGE, "%s would need %.3g GiB; the limit is %g GiB", what,
                      arena->wanted / gib, (double)PLG_ARENA_LIMIT / gib);
    else
        plg_error_set(error, PLG_TOO_LARGE, "out of memory: %s needs %.3g GiB", what,
                      arena->wanted / gib);
}

void plg_arena_free(struct plg_arena *arena)
{
    /* The arena may itself lie in one of its pieces. */
    struct plg_arena_piece *piece = arena->pieces;
    *arena = (struct plg_arena){0};
    while (piece) {
        struct plg_arena_piece *next = piece->next;
        free(piece);
        piece = next;
    }
}
