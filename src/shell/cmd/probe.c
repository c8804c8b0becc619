#include "shell/command.h"

static enum plg_status probe_start(struct plg_call *call, struct plg_error *error)
{
    const uint32_t update = call->update;
    plg_put_count(call->result, "update", update);
    bool of_update = false;
    struct plg_column column;
    for (size_t i = 0; plg_column_from(call->run->solver, &i, &column); i++)
        of_update |= column.probe && column.probe->in_report && column.probe->of_update;
    if (of_update && update == 0)
        return PLG_FAIL(error, PLG_INVALID, "probe looks at an update, so make one first: `step`");
    plg_put_count(call->result, "iterate", update - of_update);
    return plg_call_report(call, update, PLG_REPORT_PROBE, error);
}

const struct plg_command plg_command_probe = {
    .name = "probe",
    .usage = "[at=UPDATE]",
    .summary = "Hold the last update against the truth",
    .help = "It compares the update's direction w and gradient estimate u with the true ones at "
            "the θ that it started from. The truth is exact where the task has a model; elsewhere "
            "it comes from an independent sample, which grows until its own error is small, or "
            "else is called unresolved.\n"
            "The gain is the share of the best first-order improvement that a step of this KL "
            "makes. A note names what took most from it.",
    .example = "run 3; probe at=2",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .shared_options = plg_at_option,
    .start = probe_start,
};
