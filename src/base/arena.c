#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

struct plg_arena_piece {
    struct plg_arena_piece *next;
};

void *plg_arena_alloc(struct plg_arena *arena, size_t count, size_t size)
{
    arena->wanted += (double)count * (double)size;
    arena->failed |= arena->wanted > (double)PLG_ARENA_LIMIT;
    /* calloc maps large pieces lazily, so what is reserved and never touched costs nothing. */
    struct plg_arena_piece *piece =
        arena->failed ? NULL : calloc(1, sizeof *piece + ALIGNMENT + count * size);
    if (!piece) {
        arena->failed = true;
        return NULL;
    }
    piece->next = arena->pieces;
    arena->pieces = piece;
    char *start = (char *)(piece + 1);
    return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
}

char *plg_arena_string(struct plg_arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = PLG_NEW(arena, char, size);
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
