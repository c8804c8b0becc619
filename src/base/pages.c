#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { LARGE_PAGE = 2 << 20 };

static size_t bytes_to_next_page(const void *at)
{
    return -(uintptr_t)at % LARGE_PAGE;
}

void plg_prefer_large_pages(void *start, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t before = bytes_to_next_page(start);
    if (bytes >= before + LARGE_PAGE)
        madvise((char *)start + before, (bytes - before) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
#else
    (void)start, (void)bytes;
#endif
}

void plg_expect_growth(size_t before, size_t after)
{
#ifdef MADV_POPULATE_WRITE
    enum { PAGE = 4096, AHEAD = 30 * PAGE }; /* malloc() maps a larger block by itself */
    if (before / AHEAD == after / AHEAD || after - before > AHEAD / 2)
        return;
    /* The pages stay with the addresses, from which malloc() then cuts the small blocks. */
    char *ahead = malloc(AHEAD);
    if (ahead)
        madvise(ahead - (uintptr_t)ahead % PAGE, AHEAD, MADV_POPULATE_WRITE);
    free(ahead);
#else
    (void)before, (void)after;
#endif
}

void *plg_arena_alloc_filled(struct plg_arena *arena, size_t count, size_t size)
{
    if (count < LARGE_PAGE / 4 / size || count > PLG_ARENA_LIMIT / size)
        return plg_arena_alloc(arena, count, size);
    const size_t pages = (count * size + LARGE_PAGE - 1) / LARGE_PAGE + 1;
    char *start = plg_arena_alloc(arena, pages, LARGE_PAGE);
    if (!start)
        return NULL;
    plg_prefer_large_pages(start, pages * LARGE_PAGE);
    return start + bytes_to_next_page(start);
}
