/* source, say, wait, expect and quit. */
#include <math.h>

#include "shell/session.h"

struct source {
    const char *path;
    struct plg_files files;
    const struct plg_file *file;
};

static enum plg_status load(struct plg_call *call, const struct plg_work *work,
                            struct plg_error *error)
{
    (void)work;
    struct source *source = call->data;
    return plg_files_get(&source->files, source->path, &source->file, error);
}

static enum plg_status play(struct plg_call *call, struct plg_error *error)
{
    const struct source *source = call->data;
    plg_put_string(call->result, "file", source->path);
    call->terse = true;
    return call->stopped ? PLG_OK : plg_call_source(call, source->path, source->file->text, error);
}

static enum plg_status source_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    ((struct source *)call->data)->path = plg_call_path(call, call->words[0], true);
    return plg_call_defer(call, load, play);
}

static void source_release(struct plg_call *call)
{
    plg_files_free(&((struct source *)call->data)->files);
}

const struct plg_command plg_command_source = {
    .name = "source",
    .usage = "FILE",
    .summary = "Run a script",
    .help = "It stops at the first command that fails. Files that it reads are sought beside it "
            "first.",
    .example = "run 3; export again.plg; source again.plg",
    .topic = PLG_TOPIC_SCRIPT,
    .min_words = 1,
    .max_words = 1,
    .data_size = sizeof(struct source),
    .start = source_start,
    .release = source_release,
    .complete = plg_offer_files,
};

static enum plg_status say_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", call->words[0]);
    return PLG_OK;
}

const struct plg_command plg_command_say = {
    .name = "say",
    .alias = "echo",
    .usage = "[TEXT]",
    .summary = "Print some text",
    .help = "Put it in quotes if it has a `;` or a `#`.",
    .example = "say Watch the return climb.",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_RAW,
    .max_words = 1,
    .start = say_start,
};

static enum plg_status wait_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    if (call->front->interactive) {
        plg_lane_wait(call->shell, plg_invocation_of(call)->lane);
        plg_call_say(call, PLG_STYLE_NOTE, "Try any command; an empty line goes on.");
    }
    return PLG_OK;
}

const struct plg_command plg_command_wait = {
    .name = "wait",
    .summary = "Hold a script until an empty line is typed",
    .help = "Commands typed meanwhile run as usual, and the script then goes on from its own run "
            "as it left it. Ctrl-C ends the script. Batch does not wait.",
    .example = "wait",
    .topic = PLG_TOPIC_SCRIPT,
    .start = wait_start,
};

struct expectation {
    struct plg_condition condition;
    uint32_t update;
};

static enum plg_status check(struct plg_call *call, const struct plg_work *work,
                             struct plg_error *error)
{
    const struct expectation *expected = call->data;
    const struct plg_column column = expected->condition.column;
    if (column.probe) {
        struct plg_replay replay = {.run = call->run};
        const enum plg_status status =
            plg_replay_measure(&replay, column.probe, expected->update, work, error);
        plg_replay_free(&replay);
        PLG_TRY(status);
    }
    const double value = plg_run_value(call->run, column, expected->update);
    if (isnan(value))
        return PLG_FAIL(error, PLG_INVALID, "expected %s, but %s has no value at update %u",
                        call->words[0], column.metric->name, expected->update);
    if (!plg_condition_holds(&expected->condition, value))
        return PLG_FAIL(error, PLG_INVALID, "expected %s, but %s is %.6g", call->words[0],
                        column.metric->name, value);
    plg_put_string(call->result, "metric", column.metric->name);
    plg_put_number(call->result, "value", value);
    return PLG_OK;
}

static enum plg_status expect_start(struct plg_call *call, struct plg_error *error)
{
    struct expectation *expected = call->data;
    PLG_TRY(plg_call_take_update(call, &expected->update, error));
    PLG_TRY(plg_call_at_most(call, 1, error));
    PLG_TRY(
        plg_call_condition(call, call->count ? call->words[0] : "", &expected->condition, error));
    call->terse = true;
    return plg_call_defer(call, check, NULL);
}

const struct plg_command plg_command_expect = {
    .name = "expect",
    .usage = "METRIC>X [at=UPDATE]",
    .summary = "Fail unless a condition holds",
    .help = "It takes <, <=, >= or >, and says nothing if all is well.",
    .example = "run 3; expect update>=3",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS,
    .min_words = 1,
    .max_words = 2,
    .data_size = sizeof(struct expectation),
    .start = expect_start,
    .complete = plg_offer_metrics,
};

static enum plg_status quit_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    call->shell->quit = true;
    return PLG_OK;
}

const struct plg_command plg_command_quit = {
    .name = "quit",
    .alias = "exit",
    .summary = "Leave",
    .help = "`polgrad --resume` brings the workspace back.",
    .example = "quit",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS,
    .start = quit_start,
};
