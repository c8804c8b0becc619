#include "shell/advance.h"

static const struct plg_setting options[] = {
    {PLG_OPTION(struct plg_advance, until), .type = PLG_PATH, .flags = PLG_SETTING_BARE,
     .help = "Stops at a condition on any metric, with <, <=, >= or >. A score counts only once "
             "its window is full."},
    {0},
};

static enum plg_status run_start(struct plg_call *call, struct plg_error *error)
{
    const struct plg_common_params *common = &call->run->solver->common;
    struct plg_advance *advance = call->data;
    const bool paced =
        call->count == 0 && !advance->until && call->front->interactive && !call->unseen;
    struct plg_condition until = {0};
    struct plg_amount amount = common->budget;
    struct plg_goal goal;
    if (advance->until)
        PLG_TRY(plg_call_condition(call, advance->until, &until, error));
    PLG_TRY(plg_call_amount(call, &amount, error));
    const enum plg_status status = plg_goal_ahead(call->run, &amount, &goal, error);
    if (status != PLG_OK && call->count == 0)
        plg_error_prefix(error, "budget: ");
    PLG_TRY(status);
    goal.until = until;
    goal.pace = paced ? common->pace : 0;
    advance->parts = PLG_REPORT_STATUS;
    return plg_advance_train(call, goal, error);
}

static void run_complete(struct plg_completer *completer)
{
    struct plg_column column;
    if (completer->position == 0)
        return;
    const bool wants_metric =
        completer->position == 1 && plg_name_equals(completer->first, "until");
    for (size_t i = 0; plg_column_from(completer->lab->current->solver, &i, &column); i++) {
        const struct plg_metric *metric = column.metric;
        if (wants_metric)
            plg_offer(completer, "%s%s", metric->name,
                      metric->flags & PLG_METRIC_LOG ? "<=" : ">=");
        else if (metric->flags & PLG_METRIC_UNIT)
            plg_offer(completer, "%s", metric->alias ? metric->alias : metric->name);
    }
}

const struct plg_command plg_command_run = {
    .name = "run",
    .usage = "[until METRIC>=X] [AMOUNT]",
    .summary = "Train, while the prompt stays live",
    .help = "An amount is a count and a unit, such as 200 updates, 5000 traj, 1e6 steps, 3 epochs "
            "or 30 passes, counted from where the run stands. Without one it is the task's "
            "`budget`.\n"
            "`run` alone goes at `pace` updates a second on a terminal, so that people can watch; "
            "every other form goes at full speed. Ctrl-C or `pause` stops it.",
    .example = "run until return>=100 500 traj",
    .topic = PLG_TOPIC_RUN,
    .flags = PLG_COMMAND_LONG | PLG_COMMAND_GIVES_WAY,
    .max_words = 2,
    .options = options,
    .data_size = sizeof(struct plg_advance),
    .start = run_start,
    .release = plg_advance_release,
    .complete = run_complete,
};
