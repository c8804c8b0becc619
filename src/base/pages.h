/* Large pages, for memory that is about to be filled whole. The system hands them over several
 * times as fast as small ones, and reads at random places find them sooner. */
#ifndef PLG_BASE_PAGES_H
#define PLG_BASE_PAGES_H

#include "base/arena.h"

/* Only a wish, which applies to the large pages that lie wholly inside. */
void plg_prefer_large_pages(void *start, size_t bytes);

/* For a collection of small blocks from malloc() that has just grown from `before` to `after`
 * bytes, and is likely to grow on. The system then hands over the pages for the next ones in one
 * call. */
void plg_expect_growth(size_t before, size_t after);

/* As plg_arena_alloc(), but a large array lies on large pages from end to end. */
void *plg_arena_alloc_filled(struct plg_arena *arena, size_t count, size_t size);
#define PLG_NEW_FILLED(arena, type, count) \
    ((type *)plg_arena_alloc_filled(arena, count, sizeof(type)))

#endif
