/* Arrays that grow one item at a time. Their capacity follows from their count. */
#ifndef PLG_BASE_ARRAY_H
#define PLG_BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for item number `count`. `place` is the address of the pointer, which starts NULL. */
static inline bool plg_reserve(void *place, size_t count, size_t size)
{
    if (count & (count - 1))
        return true;
    void *items;
    memcpy(&items, place, sizeof items);
    items = realloc(items, (count ? 2 * count : 1) * size);
    if (items)
        memcpy(place, &items, sizeof items);
    return items != NULL;
}

#define PLG_RESERVE(items, count) plg_reserve(&(items), count, sizeof(__typeof__(*(items))))

#endif
