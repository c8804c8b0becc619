#include "shell/inquiry.h"

#include "run/replay.h"

static enum plg_status inquire(struct plg_call *call, const struct plg_work *work,
                               struct plg_error *error)
{
    const struct plg_inquiry *inquiry = call->data;
    struct plg_replay replay = {.run = call->run};
    const enum plg_stance stance = inquiry->as_made ? PLG_AFTER_UPDATE : PLG_BEFORE_NEXT;
    enum plg_status status = plg_replay_approach(&replay, call->update, stance, work, error);
    struct plg_subject subject;
    if (status == PLG_OK)
        status = plg_subject_open(replay.solver, NULL, &call->arena, &subject, error);
    if (status == PLG_OK)
        status = inquiry->answer(call, &subject, work, error);
    plg_call_note_approximate(call, replay.rounded);
    plg_replay_free(&replay);
    return status;
}

enum plg_status plg_call_inquire(struct plg_call *call)
{
    return plg_call_defer(call, inquire, ((const struct plg_inquiry *)call->data)->then);
}
