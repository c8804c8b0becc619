/* lesson: lists the scripts examples/lessons/NUMBER-NAME.plg, and plays those or any other. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "shell/render.h"
#include "shell/session.h"
#include "view/figure_options.h"
#include "view/view.h"

struct lesson {
    const char *path, *name;
    size_t number;
};

struct lesson_list {
    struct lesson *lessons;
    size_t count;
    struct plg_files files;
};

static bool read_file_name(struct plg_arena *arena, const char *path, struct lesson *lesson)
{
    char *name, *file = plg_arena_string(arena, strrchr(path, '/') + 1);
    if (!file)
        return false;
    *strrchr(file, '.') = '\0';
    lesson->number = strtoul(file, &name, 10);
    lesson->name = name + (*name == '-');
    lesson->path = plg_arena_string(arena, path);
    return lesson->path != NULL;
}

static enum plg_status find_lessons(struct plg_arena *arena, struct lesson_list *lesson_list,
                                    struct plg_error *error)
{
    struct plg_text folder = {0}, pattern = {0};
    plg_data_path("examples/lessons", &folder);
    plg_text_add_literal(&pattern, plg_text_string(&folder));
    plg_text_add(&pattern, "/[0-9]*-*.plg");
    glob_t found = {0};
    if (glob(plg_text_string(&pattern), 0, NULL, &found) == 0)
        lesson_list->lessons = PLG_NEW(arena, struct lesson, found.gl_pathc);
    for (size_t i = 0; lesson_list->lessons && i < found.gl_pathc; i++)
        lesson_list->count +=
            read_file_name(arena, found.gl_pathv[i], &lesson_list->lessons[lesson_list->count]);
    if (lesson_list->count == 0)
        plg_error_set(error, PLG_INVALID, "there are no lessons in %s", plg_text_string(&folder));
    globfree(&found);
    plg_text_free(&folder);
    plg_text_free(&pattern);
    return lesson_list->count > 0 ? PLG_OK : PLG_INVALID;
}

static void render(const struct plg_call *call)
{
    static const struct plg_text_column columns[] = {
        {.key = "number"}, {.key = "name"}, {.key = "summary"}, {0}};
    plg_render_rows(call, columns, NULL);
}

/* A lesson's summary is the comment on its first line. */
static enum plg_status list(struct plg_call *call, struct plg_error *error)
{
    struct lesson_list *lesson_list = call->data;
    call->render = render;
    for (const struct lesson *each = lesson_list->lessons;
         each < lesson_list->lessons + lesson_list->count; each++) {
        const struct plg_file *file;
        PLG_TRY(plg_files_get(&lesson_list->files, each->path, &file, error));
        const char *line = file->text + strspn(file->text, "# ");
        struct plg_text summary = {0};
        plg_text_add(&summary, "%.*s", *file->text == '#' ? (int)strcspn(line, "\r\n") : 0, line);
        json_t *row = plg_put_row(call->result);
        plg_put_count(row, "number", each->number);
        plg_put_string(row, "name", each->name);
        plg_put_string(row, "summary", plg_text_string(&summary));
        plg_put_string(row, "file", each->path);
        plg_text_free(&summary);
    }
    plg_call_say(call, PLG_STYLE_NOTE, "Type `lesson %zu` or `lesson %s` to begin.",
                 lesson_list->lessons->number, lesson_list->lessons->name);
    return PLG_OK;
}

/* By number, name, or a prefix that only one has. */
static enum plg_status choose(const struct lesson_list *lesson_list, const char *word,
                              const struct lesson **lesson, struct plg_error *error)
{
    struct plg_suggestion suggestion = {.typed = word};
    size_t matches = 0;
    for (const struct lesson *each = lesson_list->lessons;
         each < lesson_list->lessons + lesson_list->count; each++) {
        if (plg_name_equals(each->name, word) ||
            strcmp(plg_number_format((double)each->number).text, word) == 0) {
            *lesson = each;
            return PLG_OK;
        }
        if (plg_name_starts_with(each->name, word)) {
            *lesson = each;
            matches++;
        }
        plg_suggestion_offer(&suggestion, each->name);
    }
    if (matches != 1)
        return plg_fail_unknown("lesson", &suggestion, "`lesson` lists them", error);
    return PLG_OK;
}

static bool names_file(const char *word)
{
    return strpbrk(word, "/.") != NULL;
}

/* Each ends at a `wait` or an `exercise`, but the last need not. Closing words are no screen. */
static size_t count_screens(struct plg_script_reader reader)
{
    size_t screens = 0;
    bool after_exercise = false, unfinished = false;
    for (struct plg_statement statement; plg_statement_next(&reader, &statement);) {
        const struct plg_command *command = plg_statement_command(&statement);
        const bool ends = command == &plg_command_wait || command == &plg_command_exercise;
        screens += ends ? 1 : 0;
        after_exercise = ends ? command == &plg_command_exercise : after_exercise;
        unfinished = !ends && (unfinished || command != &plg_command_say || !after_exercise);
    }
    return unfinished || screens == 0 ? screens + 1 : screens;
}

/* Whatever was chosen or run before would spoil the lesson's pictures. The runs are only hidden. */
static enum plg_status clear_view(struct plg_call *call, struct plg_error *error)
{
    struct plg_config *chosen = &call->lab->view;
    PLG_TRY(plg_begin_default_run(call->lab, error));
    for (const char *const *key =
             PLG_WORDS("panes", "x", "smooth", "runs", "tasks", "cursor", "watch");
         *key; key++)
        plg_config_unset(chosen, *key);
    plg_figure_options_forget(chosen);
    plg_config_set(chosen, "first_run", plg_number_format(call->lab->current->id).text);
    plg_view_feature(call->view, NULL);
    return PLG_OK;
}

/* Gives a file's whole path, so that it is found again from any folder. */
static enum plg_status locate(struct plg_call *call, struct lesson_list *lesson_list,
                              const char *word, struct lesson *lesson, struct plg_text *closing,
                              struct plg_error *error)
{
    if (names_file(word)) {
        const char *path = plg_call_path(call, word, true);
        char *whole = realpath(path, NULL);
        *lesson = (struct lesson){.path = path,
                                  .name = plg_arena_string(&call->arena, whole ? whole : path)};
        free(whole);
        return plg_arena_check(&call->arena, "this command", error);
    }
    PLG_TRY(find_lessons(&call->arena, lesson_list, error));
    const struct lesson *found = lesson_list->lessons;
    PLG_TRY(choose(lesson_list, word, &found, error));
    *lesson = *found;
    if (found + 1 < lesson_list->lessons + lesson_list->count)
        plg_text_add(closing, "\nsay That ends lesson %zu. For the next, type `lesson %s`.",
                     found->number, found[1].name);
    else
        plg_text_add(closing, "\nsay That ends the last lesson.");
    return PLG_OK;
}

/* The ID of the first run of the play that this one goes over again, or 0 if it is a new one. */
static unsigned find_earlier_play(struct plg_call *call, const struct lesson *lesson,
                                  size_t first_shown)
{
    const struct plg_lesson_place *playing = plg_lesson_in(plg_invocation_of(call)->active->below);
    if (first_shown == 1 && !plg_config_is(&call->lab->view, "lesson", lesson->name))
        return 0;
    return playing ? playing->first_earlier_run : (unsigned)plg_view_read(call->view)->first_run;
}

static enum plg_status begin(struct plg_call *call, const struct lesson *lesson, const char *text,
                             const char *closing, const char *screen, struct plg_error *error)
{
    struct plg_lesson_place place = {.screen = 1};
    struct plg_text whole = {0};
    plg_text_add(&whole, "%s", text);
    if (whole.data)
        plg_lines_join(whole.data);
    place.screens = count_screens((struct plg_script_reader){plg_text_string(&whole), 1});
    plg_text_free(&whole);
    PLG_TRY(plg_count_parse("the screen", screen, 1, place.screens, &place.first_shown, error));
    plg_text_add(&whole, "%s%s", text, closing);
    enum plg_status status = PLG_TOO_LARGE;
    if (whole.failed)
        plg_error_set(error, status, "out of memory");
    else
        status = plg_call_source(call, lesson->path, plg_text_string(&whole), error);
    plg_text_free(&whole);
    PLG_TRY(status);
    plg_text_add(&place.name, "%s", lesson->name);
    const unsigned earlier = find_earlier_play(call, lesson, place.first_shown);
    plg_call_end_waiting(call);
    status = clear_view(call, error);
    place.first_run = call->lab->current->id;
    place.first_earlier_run = earlier ? earlier : place.first_run;
    plg_invocation_of(call)->active->script->lesson = place;
    return status;
}

static enum plg_status play(struct plg_call *call, const char *word, const char *screen,
                            struct plg_error *error)
{
    struct lesson_list lesson_list = {0};
    struct lesson lesson;
    struct plg_text closing = {0};
    const struct plg_file *file;
    enum plg_status status = locate(call, &lesson_list, word, &lesson, &closing, error);
    if (status == PLG_OK)
        status = plg_files_get(&lesson_list.files, lesson.path, &file, error);
    if (status == PLG_OK)
        status = begin(call, &lesson, file->text, plg_text_string(&closing), screen, error);
    if (status == PLG_OK && call->command == &plg_command_lesson) {
        plg_put_string(call->result, "name", lesson.name);
        plg_put_string(call->result, "file", lesson.path);
    }
    plg_files_free(&lesson_list.files);
    plg_text_free(&closing);
    return status;
}

static enum plg_status go_back(struct plg_call *call, struct plg_error *error)
{
    const struct plg_lesson_place *place = plg_lesson_in(plg_invocation_of(call)->active->below);
    PLG_TRY(plg_call_at_most(call, 1, error));
    if (!place)
        return PLG_FAIL(error, PLG_INVALID, "no lesson is being played; `lesson` lists them");
    const char *name = plg_arena_string(&call->arena, plg_text_string(&place->name));
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    if (place->screen > 1)
        return play(call, name, plg_number_format((double)place->screen - 1).text, error);
    plg_call_say(call, PLG_STYLE_NOTE, "This is the first screen.");
    return PLG_OK;
}

void plg_call_resume_lesson(struct plg_call *call, bool trusted)
{
    struct plg_error error;
    struct plg_active_line *active = plg_invocation_of(call)->active;
    const char *name = plg_config_get(&call->lab->view, "lesson");
    const char *screen = plg_config_get(&call->lab->view, "screen");
    if (!name || !screen || !call->front->interactive || active->script->is_file)
        return;
    plg_call_end_waiting(call);
    call->shell->in_lesson = false;
    if (names_file(name) && !trusted) {
        plg_call_say(call, PLG_STYLE_WARNING,
                     "It was saved at screen %.20s of the lesson %s. A script can run any code, so "
                     "type `open trust` to go on with it.",
                     screen, name);
        return;
    }
    /* The workspace is open whatever has become of its lesson. */
    struct plg_run *run = plg_run_retain(call->lab->current);
    if (play(call, name, screen, &error) == PLG_OK) {
        active->script->lesson.students_run = run;
        return;
    }
    plg_run_release(run);
    plg_call_say(call, PLG_STYLE_WARNING, "Its lesson cannot go on: %s", error.message);
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    if (call->count == 0) {
        PLG_TRY(find_lessons(&call->arena, call->data, error));
        return list(call, error);
    }
    call->terse = true;
    if (plg_name_equals(call->words[0], "back"))
        return go_back(call, error);
    return play(call, call->words[0], call->count > 1 ? call->words[1] : "1", error);
}

static void release(struct plg_call *call)
{
    plg_files_free(&((struct lesson_list *)call->data)->files);
}

static void complete(struct plg_completer *completer)
{
    struct plg_arena arena = {0};
    struct lesson_list lesson_list = {0};
    struct plg_error ignored;
    if (completer->position > 0)
        return;
    find_lessons(&arena, &lesson_list, &ignored);
    for (size_t i = 0; i < lesson_list.count; i++)
        plg_offer(completer, "%s", lesson_list.lessons[i].name);
    plg_arena_free(&arena);
    plg_offer(completer, "back");
    if (completer->completions->count == 0)
        plg_offer_files(completer);
}

const struct plg_command plg_command_lesson = {
    .name = "lesson",
    .alias = "lessons",
    .usage = "[NAME|NUMBER|FILE [SCREEN] | back]",
    .summary = "List the guided lessons, or play one",
    .help =
        "A lesson is a series of screens, each of which runs something, explains it and waits. "
        "Type any command while it waits. An empty line goes on, `lesson back` or F8 goes back "
        "a screen, and Ctrl-C leaves. With a SCREEN, it starts from that one. Any script can be "
        "played as a lesson, by the name of its FILE.\n"
        "Your earlier runs are kept but not drawn, until you type `plot auto` after the lesson. "
        "--resume comes back to the screen at which you left.",
    .example = "lesson; lesson gradient",
    .topic = PLG_TOPIC_SCRIPT,
    .max_words = 2,
    .data_size = sizeof(struct lesson_list),
    .start = start,
    .release = release,
    .complete = complete,
};
