#include "shell/advance.h"

static enum plg_status step_start(struct plg_call *call, struct plg_error *error)
{
    struct plg_advance *advance = call->data;
    struct plg_amount amount = {.count = 1};
    struct plg_goal goal;
    PLG_TRY(plg_call_amount(call, &amount, error));
    PLG_TRY(plg_goal_ahead(call->run, &amount, &goal, error));
    advance->from = plg_run_standing(call->run).update;
    advance->parts = PLG_REPORT_STATUS | PLG_REPORT_PROBE | PLG_REPORT_EXPLAIN;
    return plg_advance_train(call, goal, error);
}

const struct plg_command plg_command_step = {
    .name = "step",
    .usage = "[COUNT]",
    .summary = "Make an update, and show it term by term",
    .help = "With a count it makes that many, and shows the last. Among the terms is g, the "
            "estimate of the batch's first trajectory; `episode` shows its steps. It also gives "
            "what `status` and "
            "`probe` give.",
    .example = "step 2",
    .topic = PLG_TOPIC_RUN,
    .max_words = 2,
    .data_size = sizeof(struct plg_advance),
    .start = step_start,
    .release = plg_advance_release,
};
