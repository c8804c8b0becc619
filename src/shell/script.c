/* source, say, wait, quiet and quit. */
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

static enum plg_status quiet_start(struct plg_call *call, struct plg_error *error)
{
    struct plg_script *script = plg_invocation_of(call)->lane->script;
    const bool off = plg_call_take_word(call, "off");
    plg_call_take_word(call, "on");
    PLG_TRY(plg_call_at_most(call, 0, error));
    script->quiet = !off;
    return PLG_OK;
}

const struct plg_command plg_command_quiet = {
    .name = "quiet",
    .usage = "[on|off]",
    .summary = "Leave the screen to a script's words and panes",
    .help = "For the rest of the script or line, commands show no replies beside the panes, except "
            "for warnings and errors. Without panes it changes nothing.",
    .example = "quiet; run 5; say Five updates later.",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = 1,
    .start = quiet_start,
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
