#include "pg/setup.h"
#include "shell/advance.h"

/* On a slow task the reference costs many updates, so only a program gets it unasked. */
static bool gives_probe(const struct plg_call *call)
{
    const struct plg_setup *setup = plg_setup_of(call->run->solver);
    return call->front->json || !setup || setup->has_model || !setup->env->slow;
}

static enum plg_status step_start(struct plg_call *call, struct plg_error *error)
{
    struct plg_advance *advance = call->data;
    struct plg_amount amount = {.count = 1};
    struct plg_goal goal;
    PLG_TRY(plg_call_amount(call, &amount, error));
    PLG_TRY(plg_goal_ahead(call->run, &amount, &goal, error));
    advance->from = plg_run_standing(call->run).update;
    advance->parts = PLG_REPORT_STATUS | PLG_REPORT_EXPLAIN;
    if (gives_probe(call))
        advance->parts |= PLG_REPORT_PROBE;
    else
        plg_call_say(call, PLG_STYLE_NOTE,
                     "`probe` holds the update against the truth, which is slow on this task.");
    return plg_advance_train(call, goal, error);
}

const struct plg_command plg_command_step = {
    .name = "step",
    .usage = "[COUNT]",
    .summary = "Make an update, and show it term by term",
    .help = "With a count it makes that many, and shows the last. Among the terms is g, the "
            "estimate of the batch's first trajectory; `episode` shows its steps. It also gives "
            "what `status` and `probe` give. On a slow task without a model, such as most of "
            "Gymnasium's, only --json gives what `probe` does.",
    .example = "step 2",
    .topic = PLG_TOPIC_RUN,
    .max_words = 2,
    .data_size = sizeof(struct plg_advance),
    .start = step_start,
    .release = plg_advance_release,
};
