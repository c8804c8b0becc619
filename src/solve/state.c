#include "solve/state.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"

void plg_state_add(struct plg_state *state, const char *name, void *data, size_t bytes)
{
    assert(state->count < PLG_STATE_MAX_ARRAYS && strlen(name) < PLG_STATE_NAME_SIZE);
    assert(!plg_arrays_find(state->arrays, state->count, name));
    struct plg_array *array = &state->arrays[state->count++];
    *array = (struct plg_array){.bytes = bytes, .data = data};
    memcpy(array->name, name, strlen(name) + 1);
}

double *plg_state_doubles(struct plg_state *state, struct plg_arena *arena, const char *name,
                          size_t count)
{
    double *data = PLG_NEW(arena, double, count);
    plg_state_add(state, name, data, count * sizeof *data);
    return data;
}

struct plg_snapshot *plg_snapshot_alloc(const struct plg_array *arrays, size_t count)
{
    size_t bytes = sizeof(struct plg_snapshot) + count * sizeof *arrays;
    for (size_t i = 0; i < count; i++)
        bytes += plg_round_up(arrays[i].bytes, sizeof(double));
    struct plg_snapshot *snapshot = malloc(bytes);
    if (!snapshot)
        return NULL;
    snapshot->count = count;
    snapshot->bytes = bytes;
    char *next = (char *)&snapshot->arrays[count];
    for (size_t i = 0; i < count; i++) {
        snapshot->arrays[i] = arrays[i];
        snapshot->arrays[i].data = memcpy(next, arrays[i].data, arrays[i].bytes);
        next += plg_round_up(arrays[i].bytes, sizeof(double));
    }
    return snapshot;
}

const struct plg_array *plg_arrays_find(const struct plg_array *arrays, size_t count,
                                        const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(arrays[i].name, name) == 0)
            return &arrays[i];
    return NULL;
}

void plg_arrays_copy(const struct plg_array *from, size_t from_count, const struct plg_array *to,
                     size_t to_count)
{
    for (size_t i = 0; i < to_count; i++) {
        /* Every update commits through here, between lists that are in the same order. */
        const bool aligned =
            i < from_count && memcmp(from[i].name, to[i].name, sizeof to[i].name) == 0;
        const struct plg_array *source =
            aligned ? &from[i] : plg_arrays_find(from, from_count, to[i].name);
        if (source && source->bytes == to[i].bytes)
            memcpy(to[i].data, source->data, to[i].bytes);
    }
}
