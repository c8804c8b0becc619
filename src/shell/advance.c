/* step, run and pause. */
#include <string.h>

#include "shell/session.h"

struct advance {
    struct plg_training training;
    uint32_t from;
    unsigned parts;
    double seconds;
};

static void release(struct plg_call *call)
{
    plg_training_end(&((struct advance *)call->data)->training);
}

static enum plg_status conclude(struct plg_call *call, struct plg_error *error);

static enum plg_status train(struct plg_call *call, struct plg_goal goal, struct plg_error *error)
{
    struct advance *advance = call->data;
    plg_training_prepare(&advance->training, call->run, &goal);
    return plg_call_await(call, &advance->training.job, conclude, error);
}

static enum plg_status fork_and_train(struct plg_call *call, struct plg_error *error)
{
    PLG_TRY(plg_lab_branch(call->lab, call->run, error));
    plg_call_follow(call, call->lab->current);
    plg_call_say(call, PLG_STYLE_NOTE, "Run %u forks from run %u after update %u.", call->run->id,
                 call->run->parent, call->run->forked_at);
    return train(call, ((struct advance *)call->data)->training.goal, error);
}

static enum plg_status conclude(struct plg_call *call, struct plg_error *error)
{
    struct advance *advance = call->data;
    struct plg_training *training = &advance->training;
    const enum plg_outcome outcome = training->outcome;
    advance->seconds += training->seconds;
    plg_training_end(training);
    if (outcome == PLG_OUTCOME_FORK && !call->stopped)
        return fork_and_train(call, error);

    const uint32_t update = plg_run_standing(call->run).update;
    if (outcome == PLG_OUTCOME_FAILED) {
        *error = training->error;
        plg_error_prefix(error, "after update %u: ", update);
        return error->status;
    }
    if (outcome == PLG_OUTCOME_DIVERGED)
        plg_call_say(call, PLG_STYLE_WARNING, "Update %u was refused: %s", update + 1,
                     training->error.message);
    if (advance->parts == PLG_REPORT_STATUS)
        plg_put_number(call->result, "seconds", advance->seconds);
    if (training->goal.until.column.metric) {
        plg_put_flag(call->result, "reached", outcome == PLG_OUTCOME_REACHED);
        if (outcome == PLG_OUTCOME_LIMIT)
            plg_call_say(call, PLG_STYLE_NOTE, "The condition was not met within the limit.");
    }
    if (call->stopped)
        plg_put_flag(call->result, "stopped", true);
    unsigned parts = call->stopped ? PLG_REPORT_STATUS : advance->parts;
    if (update == advance->from)
        parts &= ~(unsigned)PLG_REPORT_EXPLAIN;
    return plg_call_report(call, update, parts, error);
}

/* Without any words, leaves the amount alone. */
static enum plg_status read_amount(struct plg_call *call, struct plg_amount *amount,
                                   struct plg_error *error)
{
    if (call->count == 0)
        return PLG_OK;
    PLG_TRY(plg_call_at_most(call, 2, error));
    struct plg_text text = {0};
    for (size_t i = 0; i < call->count; i++)
        plg_text_add(&text, "%s%s", i ? " " : "", call->words[i]);
    const enum plg_status status = plg_amount_parse(plg_text_string(&text), amount, error);
    plg_text_free(&text);
    return status;
}

static enum plg_status step_start(struct plg_call *call, struct plg_error *error)
{
    struct advance *advance = call->data;
    struct plg_amount amount = {.count = 1};
    struct plg_goal goal;
    PLG_TRY(read_amount(call, &amount, error));
    PLG_TRY(plg_goal_ahead(call->run, &amount, &goal, error));
    advance->from = plg_run_standing(call->run).update;
    advance->parts = PLG_REPORT_STATUS | PLG_REPORT_PROBE | PLG_REPORT_EXPLAIN;
    return train(call, goal, error);
}

const struct plg_command plg_command_step = {
    .name = "step",
    .usage = "[COUNT]",
    .summary = "Make an update, and show it term by term",
    .help = "With a count it makes that many, and shows the last. It also gives what `status` and "
            "`probe` give.",
    .example = "step 2",
    .topic = PLG_TOPIC_RUN,
    .max_words = 2,
    .data_size = sizeof(struct advance),
    .start = step_start,
    .release = release,
};

/* The condition may stand before the amount or after it. */
static enum plg_status take_condition(struct plg_call *call, struct plg_condition *until,
                                      struct plg_error *error)
{
    size_t place = 0;
    while (place < call->count && !plg_name_equals(call->words[place], "until"))
        place++;
    if (!plg_call_take_word(call, "until"))
        return PLG_OK;
    const char *text = place < call->count ? call->words[place] : "";
    PLG_TRY(plg_call_condition(call, text, until, error));
    plg_call_take_word(call, text);
    return PLG_OK;
}

static enum plg_status run_start(struct plg_call *call, struct plg_error *error)
{
    const struct plg_common_params *common = &call->run->solver->common;
    const bool paced = call->count == 0 && call->front->interactive;
    struct plg_condition until = {0};
    struct plg_amount amount = common->budget;
    struct plg_goal goal;
    PLG_TRY(take_condition(call, &until, error));
    PLG_TRY(read_amount(call, &amount, error));
    const enum plg_status status = plg_goal_ahead(call->run, &amount, &goal, error);
    if (status != PLG_OK && call->count == 0)
        plg_error_prefix(error, "budget: ");
    PLG_TRY(status);
    goal.until = until;
    goal.pace = paced ? common->pace : 0;
    ((struct advance *)call->data)->parts = PLG_REPORT_STATUS;
    return train(call, goal, error);
}

static void run_complete(struct plg_completer *completer)
{
    struct plg_column column;
    if (completer->position == 0) {
        plg_offer(completer, "until");
        return;
    }
    const bool wants_metric =
        completer->position == 1 && plg_name_equals(completer->first, "until");
    for (size_t i = 0; plg_column_at(completer->lab->current->solver, i, &column); i++) {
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
            "every other form goes at full speed. `until` takes any metric, with <, <=, >= or >; a "
            "score counts only once its window is full. Ctrl-C or `pause` stops it.",
    .example = "run until return>=100 500 traj",
    .topic = PLG_TOPIC_RUN,
    .flags = PLG_COMMAND_LONG | PLG_COMMAND_GIVES_WAY,
    .max_words = 4,
    .data_size = sizeof(struct advance),
    .start = run_start,
    .release = release,
    .complete = run_complete,
};

static enum plg_status pause_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    if (!plg_call_stop_others(call, 0))
        plg_call_say(call, PLG_STYLE_NOTE, "Nothing is running.");
    return PLG_OK;
}

const struct plg_command plg_command_pause = {
    .name = "pause",
    .alias = "stop",
    .summary = "Stop what is running",
    .help = "The updates made so far stand. A script that was running waits for an empty line.",
    .example = "pause",
    .topic = PLG_TOPIC_RUN,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_URGENT,
    .start = pause_start,
};
