/* Memory that is reserved piece by piece, checked once and freed together. */
#ifndef PLG_BASE_ARENA_H
#define PLG_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define PLG_ARENA_LIMIT ((size_t)4 << 30)

/* Starts zeroed. */
struct plg_arena {
    struct plg_arena_piece *pieces;
    char *shared;  /* a piece for small requests, which are taken from its end */
    size_t room;   /* the bytes left in it */
    double wanted; /* bytes asked for, refused ones included */
    bool failed;
};

/* Zeroed and aligned for any vector. NULL once the arena is past its limit or memory ran out. */
void *plg_arena_alloc(struct plg_arena *arena, size_t count, size_t size);
#define PLG_NEW(arena, type, count) ((type *)plg_arena_alloc(arena, count, sizeof(type)))
char *plg_arena_string(struct plg_arena *arena, const char *text);

void plg_arena_explain(const struct plg_arena *arena, const char *what, struct plg_error *error);

/* Fails, saying how much `what` needs, if any allocation did. */
static inline enum plg_status plg_arena_check(const struct plg_arena *arena, const char *what,
                                              struct plg_error *error)
{
    if (!arena->failed)
        return PLG_OK;
    plg_arena_explain(arena, what, error);
    return PLG_TOO_LARGE;
}

/* Leaves the arena empty and usable. */
void plg_arena_free(struct plg_arena *arena);

#endif
