#include "run/checkpoints.h"

#include <math.h>

#include "base/array.h"

enum { ALWAYS_ALLOWED = 4 };

struct plg_state_layout *plg_state_layout_alloc(const struct plg_state *state)
{
    struct plg_state_layout *layout =
        calloc(1, sizeof *layout + state->count * sizeof *layout->arrays);
    if (!layout)
        return NULL;
    atomic_init(&layout->references, 1);
    layout->count = state->count;
    layout->bytes = plg_state_bytes(state);
    for (size_t i = 0; i < state->count; i++) {
        layout->arrays[i] = state->arrays[i];
        layout->arrays[i].data = NULL;
    }
    return layout;
}

void plg_state_layout_release(struct plg_state_layout *layout)
{
    if (layout && atomic_fetch_sub(&layout->references, 1) == 1)
        free(layout);
}

static bool alike(const struct plg_array *a, const struct plg_array *b)
{
    return a->bytes == b->bytes && memcmp(a->name, b->name, sizeof a->name) == 0;
}

static bool describes(const struct plg_state_layout *layout, const struct plg_state *state)
{
    bool same = layout->count == state->count;
    for (size_t i = 0; same && i < state->count; i++)
        same = alike(&layout->arrays[i], &state->arrays[i]);
    return same;
}

struct plg_checkpoint *plg_checkpoint_alloc(uint32_t update, struct plg_state_layout *layout)
{
    struct plg_checkpoint *checkpoint = malloc(sizeof *checkpoint + layout->bytes);
    if (checkpoint) {
        atomic_init(&checkpoint->references, 1);
        checkpoint->update = update;
        checkpoint->layout = layout;
        atomic_fetch_add(&layout->references, 1);
    }
    return checkpoint;
}

struct plg_checkpoint *plg_checkpoint_take(uint32_t update, const struct plg_state *state,
                                           const struct plg_checkpoint *other)
{
    const bool shares = other && describes(other->layout, state);
    struct plg_state_layout *layout = shares ? other->layout : plg_state_layout_alloc(state);
    struct plg_checkpoint *checkpoint = layout ? plg_checkpoint_alloc(update, layout) : NULL;
    if (!shares)
        plg_state_layout_release(layout);
    for (size_t i = 0, at = 0; checkpoint && i < state->count; at += state->arrays[i++].bytes)
        memcpy(checkpoint->data + at, state->arrays[i].data, state->arrays[i].bytes);
    return checkpoint;
}

struct plg_checkpoint *plg_checkpoint_retain(struct plg_checkpoint *checkpoint)
{
    if (checkpoint)
        atomic_fetch_add(&checkpoint->references, 1);
    return checkpoint;
}

void plg_checkpoint_release(struct plg_checkpoint *checkpoint)
{
    if (!checkpoint || atomic_fetch_sub(&checkpoint->references, 1) > 1)
        return;
    plg_state_layout_release(checkpoint->layout);
    free(checkpoint);
}

/* Where array i of the layout goes in the state; NULL if it does not fit. */
static void *place_of(const struct plg_state_layout *layout, size_t i,
                      const struct plg_state *state)
{
    const struct plg_array *kept = &layout->arrays[i];
    if (i < state->count && alike(kept, &state->arrays[i]))
        return state->arrays[i].data;
    const struct plg_array *found = plg_arrays_find(state->arrays, state->count, kept->name);
    return found && found->bytes == kept->bytes ? found->data : NULL;
}

enum plg_status plg_checkpoint_load(const struct plg_checkpoint *checkpoint,
                                    const struct plg_state *state, struct plg_error *error)
{
    const struct plg_state_layout *layout = checkpoint->layout;
    void *places[PLG_STATE_MAX_ARRAYS];
    for (size_t i = 0; i < layout->count; i++) {
        if ((places[i] = place_of(layout, i, state)))
            continue;
        const struct plg_array *kept = &layout->arrays[i];
        const struct plg_array *room = plg_arrays_find(state->arrays, state->count, kept->name);
        return PLG_FAIL(error, PLG_INVALID,
                        "update %u kept %zu bytes of %s, but its task and settings now have %zu",
                        checkpoint->update, kept->bytes, kept->name, room ? room->bytes : 0);
    }
    for (size_t i = 0, at = 0; i < layout->count; at += layout->arrays[i++].bytes)
        memcpy(places[i], checkpoint->data + at, layout->arrays[i].bytes);
    return PLG_OK;
}

bool plg_checkpoint_equals(const struct plg_checkpoint *checkpoint, const struct plg_state *state)
{
    const struct plg_state_layout *layout = checkpoint->layout;
    for (size_t i = 0, at = 0; i < layout->count; at += layout->arrays[i++].bytes) {
        const void *place = place_of(layout, i, state);
        if (!place || memcmp(place, checkpoint->data + at, layout->arrays[i].bytes) != 0)
            return false;
    }
    return true;
}

double plg_checkpoint_distance(const struct plg_checkpoint *checkpoint, size_t dim,
                               const double *theta)
{
    const struct plg_state_layout *layout = checkpoint->layout;
    const struct plg_array *array = plg_arrays_find(layout->arrays, layout->count, "theta");
    if (!array || array->bytes != dim * sizeof *theta)
        return NAN;
    const char *data = checkpoint->data;
    for (const struct plg_array *before = layout->arrays; before < array; before++)
        data += before->bytes;
    double apart = 0, length = 0;
    for (size_t i = 0; i < dim; i++) {
        double kept;
        memcpy(&kept, data + i * sizeof kept, sizeof kept);
        apart = hypot(apart, kept - theta[i]);
        length = hypot(length, kept);
    }
    return apart == 0 ? 0 : apart / length;
}

static size_t count_up_to(const struct plg_checkpoints *checkpoints, uint32_t update)
{
    size_t low = 0, high = checkpoints->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (checkpoints->items[middle]->update <= update)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct plg_checkpoint *plg_checkpoints_before(const struct plg_checkpoints *checkpoints,
                                              uint32_t update)
{
    const size_t count = count_up_to(checkpoints, update);
    return count ? checkpoints->items[count - 1] : NULL;
}

struct plg_checkpoint *plg_checkpoints_after(const struct plg_checkpoints *checkpoints,
                                             uint32_t update)
{
    const size_t count = count_up_to(checkpoints, update);
    return count < checkpoints->count ? checkpoints->items[count] : NULL;
}

bool plg_checkpoints_due(const struct plg_checkpoints *checkpoints, uint32_t update)
{
    const uint64_t stride = (uint64_t)2 << checkpoints->doublings;
    return ((update + (uint64_t)1) & (stride - 1)) <= 1;
}

bool plg_checkpoints_add(struct plg_checkpoints *checkpoints, struct plg_checkpoint *checkpoint)
{
    const size_t place = count_up_to(checkpoints, checkpoint->update);
    if (place > 0 && checkpoints->items[place - 1]->update == checkpoint->update)
        return true;
    if (!PLG_RESERVE(checkpoints->items, checkpoints->count))
        return false;
    for (size_t i = checkpoints->count++; i > place; i--)
        checkpoints->items[i] = checkpoints->items[i - 1];
    checkpoints->items[place] = plg_checkpoint_retain(checkpoint);
    checkpoints->bytes += checkpoint->layout->bytes;
    return true;
}

static void let_go(struct plg_checkpoints *checkpoints, struct plg_checkpoint *checkpoint)
{
    checkpoints->bytes -= checkpoint->layout->bytes;
    plg_checkpoint_release(checkpoint);
}

void plg_checkpoints_spare(struct plg_checkpoints *checkpoints, uint32_t update)
{
    size_t i = count_up_to(checkpoints, update);
    if (i == 0 || checkpoints->items[--i]->update != update ||
        plg_checkpoints_due(checkpoints, update))
        return;
    let_go(checkpoints, checkpoints->items[i]);
    for (checkpoints->count--; i < checkpoints->count; i++)
        checkpoints->items[i] = checkpoints->items[i + 1];
}

static bool is_over(const struct plg_checkpoints *checkpoints, size_t budget)
{
    return checkpoints->count > PLG_MAX_CHECKPOINTS ||
           (checkpoints->bytes > budget && checkpoints->count > ALWAYS_ALLOWED);
}

static void keep_what_is_due(struct plg_checkpoints *checkpoints, uint32_t focus)
{
    const size_t count = checkpoints->count, past_focus = count_up_to(checkpoints, focus);
    checkpoints->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct plg_checkpoint *checkpoint = checkpoints->items[i];
        if (i + 1 == count || i + 1 == past_focus || i + 2 == past_focus ||
            plg_checkpoints_due(checkpoints, checkpoint->update))
            checkpoints->items[checkpoints->count++] = checkpoint;
        else
            let_go(checkpoints, checkpoint);
    }
}

void plg_checkpoints_thin(struct plg_checkpoints *checkpoints, size_t budget, uint32_t focus)
{
    /* Those that were never due go first. */
    for (unsigned more = 0; is_over(checkpoints, budget); more = 1) {
        checkpoints->doublings += more;
        keep_what_is_due(checkpoints, focus);
    }
}

void plg_checkpoints_free(struct plg_checkpoints *checkpoints)
{
    for (size_t i = 0; i < checkpoints->count; i++)
        plg_checkpoint_release(checkpoints->items[i]);
    free(checkpoints->items);
    *checkpoints = (struct plg_checkpoints){0};
}
