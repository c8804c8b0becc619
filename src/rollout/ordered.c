#include "rollout/ordered.h"

#include "base/vector.h"

/* As many blocks as there are slots. */
struct block_group {
    const struct plg_ordered_loop *loop;
    void *context;
    size_t first;
};

static void fill_slot(void *context, size_t slot, size_t worker)
{
    const struct block_group *group = context;
    struct plg_error *error = &group->loop->errors[slot];
    error->status = group->loop->fill(group->context, group->first + slot, slot, worker, error);
}

enum plg_status plg_ordered_run(const struct plg_ordered_loop *loop, size_t blocks, void *context,
                                const struct plg_work *work, struct plg_error *error)
{
    struct block_group group = {loop, context, 0};
    for (; group.first < blocks; group.first += loop->slot_count) {
        const size_t slots = plg_min(loop->slot_count, blocks - group.first);
        if (slots == 1)
            fill_slot(&group, 0, 0);
        else
            plg_parallel(work, slots, loop->worker_count, fill_slot, &group);
        PLG_TRY(plg_work_check(work, error));
        for (size_t slot = 0; slot < slots; slot++) {
            if (loop->errors[slot].status != PLG_OK) {
                *error = loop->errors[slot];
                return loop->errors[slot].status;
            }
            loop->merge(context, slot);
        }
    }
    return PLG_OK;
}
