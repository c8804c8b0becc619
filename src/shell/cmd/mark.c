/* mark: a table of marks for the answers to a lesson's exercises. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "shell/marker.h"
#include "shell/render.h"

enum { MAX_SUBMISSIONS = 10000 };

struct marking {
    struct plg_homework homework;
    const char *path;
};

struct question_key {
    char text[32];
};

static struct question_key key_of(size_t question, const char *suffix)
{
    struct question_key key;
    snprintf(key.text, sizeof key.text, "q%zu%s", question + 1, suffix);
    return key;
}

/* A student chose it, so it is made one line that is safe to print. */
static void put_text(json_t *row, const char *key, const char *text)
{
    struct plg_text clean = {0};
    plg_text_add_clean(&clean, text);
    for (char *at = clean.data; at && (at = strchr(at, '\n'));)
        *at = '?';
    plg_put_string(row, key, plg_text_string(&clean));
    plg_text_free(&clean);
}

static enum plg_status mark_file(struct plg_call *call, const char *path, const char *name,
                                 const struct plg_work *work, struct plg_error *error)
{
    const struct plg_homework *homework = &((struct marking *)call->data)->homework;
    struct plg_submission submission = {0};
    struct plg_error reason;
    const bool readable =
        plg_submission_read(path, homework->questions, &submission, &reason) == PLG_OK;
    json_t *row = plg_put_row(call->result), *reasons = json_object();
    put_text(row, "student", name);
    plg_put_count(row, "marks", 0);
    plg_put_count(row, "out_of", homework->questions);
    put_text(reasons, "remark", readable ? submission.remark.message : reason.message);
    size_t marks = 0;
    for (size_t i = 0; i < homework->questions; i++) {
        const bool right = readable && plg_homework_mark(homework, i, &submission.answers[i], work,
                                                         &reason) == PLG_OK;
        marks += right ? 1 : 0;
        plg_put_count(row, key_of(i, "").text, right ? 1 : 0);
        put_text(reasons, key_of(i, "_reason").text, readable && !right ? reason.message : "");
    }
    plg_put_count(row, "marks", marks);
    json_object_update(row, reasons);
    json_decref(reasons);
    plg_submission_free(&submission);
    return plg_work_check(work, error);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static enum plg_status mark_folder(struct plg_call *call, const char *folder,
                                   const struct plg_work *work, struct plg_error *error)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return PLG_FAIL(error, PLG_IO, "cannot read %s: %s", folder, strerror(errno));
    enum plg_status status = PLG_OK;
    if (count == 0 || count > MAX_SUBMISSIONS)
        status = PLG_FAIL(error, PLG_INVALID, "%s holds %d files; it must hold from 1 to %d",
                          folder, count, MAX_SUBMISSIONS);
    for (int i = 0; i < count; i++) {
        struct plg_text path = {0};
        plg_text_add(&path, "%s/%s", folder, entries[i]->d_name);
        call->progress = (double)i / count;
        if (status == PLG_OK)
            status = mark_file(call, plg_text_string(&path), entries[i]->d_name, work, error);
        plg_text_free(&path);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static enum plg_status mark_all(struct plg_call *call, const struct plg_work *work,
                                struct plg_error *error)
{
    struct marking *marking = call->data;
    struct stat about;
    if (stat(marking->path, &about) != 0)
        return PLG_FAIL(error, PLG_IO, "cannot read %s: %s", marking->path, strerror(errno));
    PLG_TRY(plg_homework_survey(&marking->homework, work, error));
    plg_put_count(call->result, "questions", marking->homework.questions);
    if (S_ISDIR(about.st_mode))
        return mark_folder(call, marking->path, work, error);
    const char *slash = strrchr(marking->path, '/');
    return mark_file(call, marking->path, slash ? slash + 1 : marking->path, work, error);
}

static void print_reason(const struct plg_call *call, const json_t *row, const char *key,
                         size_t number)
{
    const char *reason = plg_get_string(row, key);
    struct plg_text line = {0};
    if (!reason || !*reason)
        return;
    plg_text_add(&line, "%s", plg_get_string(row, "student"));
    if (number)
        plg_text_add(&line, ", question %zu", number);
    plg_text_add(&line, ": ");
    plg_shell_flow(call->shell, PLG_STYLE_NOTE, &line, reason, 4, plg_shell_width(call->shell));
}

static void render(const struct plg_call *call)
{
    const size_t questions = ((const struct marking *)call->data)->homework.questions;
    struct question_key keys[PLG_MAX_QUESTIONS];
    struct plg_text_column columns[PLG_MAX_QUESTIONS + 4] = {
        {.key = "student"}, {.key = "marks"}, {.key = "out_of", .heading = "out of"}};
    for (size_t i = 0; i < questions; i++) {
        keys[i] = key_of(i, "");
        columns[3 + i].key = keys[i].text;
    }
    plg_render_rows(call, columns, NULL);
    const json_t *row;
    for (size_t k = 0; (row = plg_get_row(call->result, k)); k++) {
        print_reason(call, row, "remark", 0);
        for (size_t i = 0; i < questions; i++)
            print_reason(call, row, key_of(i, "_reason").text, i + 1);
    }
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    struct marking *marking = call->data;
    if (call->count < 2)
        return PLG_FAIL(error, PLG_INVALID, "usage: mark %s", call->command->usage);
    const char *lesson = call->words[0];
    marking->homework.lesson = strpbrk(lesson, "/.") ? plg_call_path(call, lesson, true) : lesson;
    marking->homework.hooks = &call->front->hooks;
    marking->path = plg_call_path(call, call->words[1], true);
    call->render = render;
    return plg_call_defer(call, mark_all, NULL);
}

static void complete(struct plg_completer *completer)
{
    (completer->position == 0 ? plg_command_lesson.complete : plg_offer_files)(completer);
}

static const struct plg_setting options[] = {
    {.name = "seconds",
     .offset = offsetof(struct marking, homework.seconds),
     .type = PLG_REAL,
     .flags = PLG_SETTING_ABOVE_MIN,
     .max = 1e6,
     .initial = "60",
     .help = "The longest that the check of one answer may take before it counts as a miss."},
    {0},
};

const struct plg_command plg_command_mark = {
    .name = "mark",
    .usage = "LESSON FILE|FOLDER [seconds=60]",
    .summary = "Mark a file of answers to a homework, or a folder of them",
    .help =
        "A homework is a lesson, given by its name or its file, and its exercises are the "
        "questions. A file of answers has a line `question 1`, `question 2` and so on, each "
        "followed by the `define`, `param` and `set` commands that answer it. No other command "
        "is run, and no other file is read.\n"
        "The reply is a table with a row for each file, a mark of 1 or 0 for each question, and "
        "the reason for each miss. `export marks.csv table` then writes it. Your own runs are "
        "not touched. polgrad-examples(7) shows how to set a homework.",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_YIELDS_PREFIX,
    .min_words = 2,
    .max_words = 2,
    .options = options,
    .data_size = sizeof(struct marking),
    .start = start,
    .complete = complete,
};
