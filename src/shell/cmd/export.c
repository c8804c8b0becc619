#include "shell/export/format.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/export/ownership.h"
#include "shell/plot_options.h"

static const struct plg_export_format *const formats[] = {
    &plg_export_csv,      &plg_export_json, &plg_export_svg,    &plg_export_png,
    &plg_export_pdf,      &plg_export_npy,  &plg_export_policy, &plg_export_script,
    &plg_export_markdown, &plg_export_tex,  &plg_export_html,
};

struct export_call {
    struct plg_export_options options;
    const struct plg_export_format *format;
    const char *path;
    void *data;
    struct plg_text kept;
};

static enum plg_status fill(const struct export_call *export, int descriptor,
                            const struct plg_work *work, struct plg_error *error)
{
    const int copy = dup(descriptor);
    FILE *file = copy < 0 ? NULL : fdopen(copy, "wb");
    if (!file)
        return PLG_FAIL(error, PLG_IO, "%s", strerror(errno));
    flockfile(file); /* Then millions of small writes need not each wait for the lock. */
    const enum plg_status status = export->format->write(export->data, file, work, error);
    funlockfile(file);
    const bool failed = ferror(file);
    if ((fclose(file) != 0 || failed) && status == PLG_OK)
        return PLG_FAIL(error, PLG_IO, "%s", strerror(errno));
    return status;
}

static enum plg_status write_file(struct plg_call *call, const struct plg_work *work,
                                  struct plg_error *error)
{
    struct export_call *export = call->data;
    struct plg_atomic_file atomic;
    enum plg_status status = plg_atomic_file_open(export->path, &atomic, error);
    if (status == PLG_OK)
        status = fill(export, atomic.descriptor, work, error);
    if (status == PLG_OK)
        status = plg_export_claim(&atomic, &export->kept, error);
    PLG_TRY(plg_atomic_file_close(&atomic, status, error));
    plg_call_say_kept(call, export->path, &export->kept);
    call->terse = true;
    plg_put_string(call->result, "file", export->path);
    const struct plg_export_format *format = export->format;
    plg_call_say(call, PLG_STYLE_PLAIN, "Wrote %s: %s.", export->path,
                 format->describe ? format->describe(export->data) : format->summary);
    return PLG_OK;
}

static enum plg_status gather(struct plg_call *call, const struct plg_work *work,
                              struct plg_error *error)
{
    const struct export_call *export = call->data;
    return export->format->gather(export->data, work, error);
}

static enum plg_status compose(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const struct export_call *export = call->data;
    if (export->format->compose)
        export->format->compose(call, export->data);
    return plg_call_defer(call, write_file, NULL);
}

static enum plg_status find_format(const char *path, const struct plg_export_format **format,
                                   struct plg_error *error)
{
    const char *dot = strrchr(path, '.');
    struct plg_text known = {0};
    for (size_t i = 0; i < PLG_COUNT_OF(formats); i++) {
        if (dot && plg_name_equals(dot + 1, formats[i]->extension))
            *format = formats[i];
        plg_text_add(&known, "%s.%s",
                     i == 0                          ? ""
                     : i + 1 < PLG_COUNT_OF(formats) ? ", "
                                                     : " or ",
                     formats[i]->extension);
    }
    if (!*format)
        plg_error_set(error, PLG_INVALID, "the name must end in %s, which '%.80s' does not",
                      plg_text_string(&known), path);
    plg_text_free(&known);
    return *format ? PLG_OK : PLG_INVALID;
}

static bool is_an_input(const struct plg_lab *lab, const char *path)
{
    struct stat target, input;
    if (stat(path, &target) != 0)
        return false;
    for (size_t i = 0; i < lab->run_count; i++)
        for (const struct plg_file *file = lab->runs[i]->plan->task->files.first; file;
             file = file->next)
            if (stat(file->path, &input) == 0 && input.st_dev == target.st_dev &&
                input.st_ino == target.st_ino)
                return true;
    return false;
}

static enum plg_status check_options(const struct plg_call *call,
                                     const struct plg_export_format *format,
                                     struct plg_error *error)
{
    for (size_t i = 0; i < call->options.count; i++) {
        const struct plg_entry *typed = &call->options.entries[i];
        const char *const *name = format->options;
        while (name && *name && strcmp(*name, typed->key) != 0)
            name++;
        if (!name || !*name)
            return PLG_FAIL(error, PLG_INVALID, "'%s' does not go with %s",
                            strcmp(typed->key, "lines") == 0 ? typed->value : typed->key,
                            format->summary);
    }
    return PLG_OK;
}

static enum plg_status export_start(struct plg_call *call, struct plg_error *error)
{
    struct export_call *export = call->data;
    export->path = plg_call_path(call, call->words[0], false);
    call->words++;
    call->count--;
    PLG_TRY(find_format(export->path, &export->format, error));
    export->format = plg_export_or_group(call, plg_export_or_table(call, export->format));
    PLG_TRY(check_options(call, export->format, error));
    if (is_an_input(call->lab, export->path))
        return PLG_FAIL(error, PLG_INVALID, "will not overwrite %s: a task reads it", export->path);
    PLG_TRY(export->format->prepare(call, export->format, &export->data, error));
    return export->format->gather ? plg_call_defer(call, gather, compose) : compose(call, error);
}

static void export_release(struct plg_call *call)
{
    struct export_call *export = call->data;
    plg_text_free(&export->kept);
    if (export->data && export->format->release)
        export->format->release(export->data);
}

static void export_complete(struct plg_completer *completer)
{
    (completer->position == 0 ? plg_offer_files : plg_offer_metrics)(completer);
    if (completer->position == 1)
        plg_offer(completer,
                  plg_path_has_extension(completer->first, ".html") ? "lesson" : "table");
}

static const struct plg_setting options[] = {
    {PLG_OPTION(struct plg_export_options, run), .type = PLG_PATH,
     .help = "The ID of the one run to write."},
    {PLG_OPTION(struct plg_export_options, lines), .type = PLG_CHOICE, .flags = PLG_SETTING_BARE,
     .words = PLG_WORDS("curves", "seeds", "rows"),
     .help = "For a comparison or a sweep, curves gives a line for each point of each seed, seeds "
             "one for each seed, and rows the ranking."},
    {PLG_OPTION(struct plg_export_options, group), .type = PLG_COUNT, .min = 1, .max = UINT_MAX,
     .help = "The ID of the group to write, in place of the one on show."},
    {PLG_OPTION(struct plg_export_options, columns), .type = PLG_SWITCH, .flags = PLG_SETTING_BARE,
     .help = "Makes a .json of histories or of a group one object, with a list for each column."},
    {PLG_OPTION(struct plg_export_options, packed), .type = PLG_SWITCH, .flags = PLG_SETTING_BARE,
     .help = "The same as columns, but with the numbers in binary, which a program reads faster."},
    {PLG_OPTION(struct plg_export_options, size), .type = PLG_PATH,
     .help = "The size of a picture, as in 6.5x2.5in or 16x9cm. Its text is at least 8 points."},
    {0},
};

const struct plg_command plg_command_export = {
    .name = "export",
    .usage = "FILE [METRIC…] [run=ID] | FILE table | FILE curves|seeds|rows [group=ID]",
    .summary = "Write histories, the plots, a policy or a script",
    .help = "The extension decides. .csv and .json have a row for each update of each run, with "
            "what `status` shows and more; name other metrics, such as w_error or seconds, to add "
            "them. .svg, .png and .pdf are the plots, and take what `plot` does. .npy is θ, which "
            "theta=FILE.npy reads again. .py is the policy, as Python that needs only numpy. .plg "
            "is a script that reproduces the run.\n"
            "The word table writes the last table that a command gave, such as that of `variance`; "
            ".md and .tex are always that.\n"
            ".html is a handout: the session's words, commands, replies and figures on one page. "
            "With the word lesson, it holds only the last lesson.",
    .example = "run 5; export history.csv w_error",
    .topic = PLG_TOPIC_KEEP,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_FILE_FIRST,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .options = options,
    .shared_options = plg_plot_options,
    .data_size = sizeof(struct export_call),
    .start = export_start,
    .release = export_release,
    .complete = export_complete,
};
