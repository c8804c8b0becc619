#include "base/pages.h"

#include <stdint.h>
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
