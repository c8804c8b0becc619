#include "shell/transcript.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/vector.h"
#include "shell/markup.h"
#include "shell/session.h"
#include "view/seeds.h"

/* A `say` at least this wide was broken only to fit the screen. */
enum { FULL_LINE = 56, LONGEST_COMMAND = 2000 };

/* The memory that figures may hold on to in runs that are no longer in the workspace, and what a
 * task with a file or a process of its own counts for. */
enum { GONE_RUNS_BYTES = 256 << 20, OWN_TASK_BYTES = 32 << 20 };

static const char PARAGRAPH_END[] = "</p>\n";

/* Limits */

static void forget_figures(struct plg_transcript *transcript, size_t count)
{
    struct plg_transcript_figure *figures = transcript->figures;
    for (size_t i = 0; i < count; i++) {
        transcript->lacks_figures = figures[i].place;
        plg_moment_release(figures[i].moment);
    }
    transcript->figure_count -= count;
    memmove(figures, figures + count, transcript->figure_count * sizeof *figures);
}

/* Half goes at once, so that the rest is seldom moved. Only a block starts a line with a tag. */
static void limit_text(struct plg_transcript *transcript)
{
    struct plg_text *html = &transcript->html;
    if (html->length <= PLG_TRANSCRIPT_BYTES)
        return;
    const char *end = strstr(html->data + html->length - PLG_TRANSCRIPT_BYTES / 2, ">\n<");
    const size_t cut = end ? (size_t)(end + 2 - html->data) : html->length;
    size_t count = 0;
    while (count < transcript->figure_count && transcript->figures[count].place <= cut)
        count++;
    forget_figures(transcript, count);
    for (size_t i = 0; i < transcript->figure_count; i++)
        transcript->figures[i].place -= cut;
    size_t *const places[] = {&transcript->lacks_figures, &transcript->lesson_place,
                              &transcript->lesson_body, &transcript->paragraph_end};
    for (size_t i = 0; i < PLG_COUNT_OF(places); i++)
        *places[i] -= plg_min(*places[i], cut);
    html->length -= cut;
    memmove(html->data, html->data + cut, html->length + 1);
    transcript->lacks_text = true;
}

/* Otherwise `drop` would free nothing that a figure shows. */
static void limit_gone_runs(struct plg_transcript *transcript, const struct plg_lab *lab)
{
    const struct plg_run *counted[PLG_TRANSCRIPT_FIGURES];
    size_t count = 0, bytes = 0;
    for (size_t i = transcript->figure_count; i-- > 0;) {
        const struct plg_run *run = transcript->figures[i].moment->runs->run;
        size_t k = 0;
        while (k < count && counted[k] != run)
            k++;
        if (k < count || plg_lab_run(lab, run->id) == run)
            continue;
        counted[count++] = run;
        bytes += plg_run_kept_bytes(run) + (run->plan->task->path ? OWN_TASK_BYTES : 0);
        if (bytes > GONE_RUNS_BYTES) {
            forget_figures(transcript, i + 1);
            return;
        }
    }
}

/* Figures */

static bool is_no_answer(const struct plg_run *run, const void *context)
{
    const struct plg_transcript *transcript = context;
    for (size_t i = 0; i < transcript->answer_run_count; i++)
        if (transcript->answer_runs[i] == run->id)
            return false;
    return true;
}

/* A later figure that showed this run beside its own would give the answer away. */
static void note_answer(struct plg_transcript *transcript, const struct plg_run *run)
{
    if (is_no_answer(run, transcript) &&
        PLG_RESERVE(transcript->answer_runs, transcript->answer_run_count))
        transcript->answer_runs[transcript->answer_run_count++] = run->id;
}

/* Whether the next figure replaces the last. A lesson has one figure for each screen. Elsewhere, a
 * run's curves are replaced by a `plot` of that run, or by the same curves further on. A command's
 * own panes, such as those of `episode`, are replaced only when `watch` adds to them. */
static bool gives_way(const struct plg_transcript *transcript, const struct plg_moment *next,
                      bool by_screen, bool asked)
{
    if (transcript->figure_count == 0 || transcript->figure_is_final)
        return false;
    const struct plg_moment *last = transcript->figures[transcript->figure_count - 1].moment;
    if (by_screen || transcript->figure_was_asked || last->runs->run != next->runs->run)
        return by_screen;
    return last->featured ? asked && next->featured : asked || !next->featured;
}

static void add_figure(struct plg_transcript *transcript, const struct plg_call *call,
                       bool by_screen)
{
    const struct plg_standing standing = plg_run_standing(call->lab->current);
    const bool asked = call->command == &plg_command_plot || call->command == &plg_command_watch;
    const bool trained = call->command->topic == PLG_TOPIC_RUN && standing.update == standing.end;
    if (!(by_screen || asked || trained || call->view->featured.panes.length) ||
        plg_view_knob(call->view))
        return;
    struct plg_moment *moment =
        plg_moment_take(call->view, (struct plg_run_filter){is_no_answer, transcript});
    const size_t count = transcript->figure_count;
    if (!moment || !(by_screen || asked || trained || moment->featured) ||
        (count > 0 && !asked && plg_moments_alike(transcript->figures[count - 1].moment, moment))) {
        plg_moment_release(moment);
        return;
    }
    if (gives_way(transcript, moment, by_screen, asked))
        plg_moment_release(transcript->figures[--transcript->figure_count].moment);
    else if (count == PLG_TRANSCRIPT_FIGURES)
        forget_figures(transcript, 1);
    transcript->figures[transcript->figure_count++] =
        (struct plg_transcript_figure){moment, transcript->html.length};
    transcript->figure_is_final = false;
    transcript->figure_was_asked = asked;
}

/* Words and commands */

static void add_words(struct plg_transcript *transcript, const char *words)
{
    struct plg_text *html = &transcript->html;
    const bool goes_on = html->length > 0 && html->length == transcript->paragraph_end;
    transcript->paragraph_end = 0;
    if (!*words)
        return;
    if (*words == ' ') {
        plg_text_add(html, "<pre>");
        plg_html_add_text(html, words);
        plg_text_add(html, "</pre>\n");
        return;
    }
    if (goes_on)
        html->data[html->length -= strlen(PARAGRAPH_END)] = '\0';
    plg_text_add(html, goes_on ? " " : "<p>");
    plg_html_add_words(html, words);
    plg_text_add(html, "%s", PARAGRAPH_END);
    if (plg_text_columns(words, strlen(words)) >= FULL_LINE)
        transcript->paragraph_end = html->length;
}

/* Going back a screen begins no new lesson. A lesson's title is the comment on its first line. */
static void add_heading(struct plg_transcript *transcript, const struct plg_script *script,
                        const char *name)
{
    struct plg_text title = {0};
    const char *line = *script->text == '#' ? script->text + strspn(script->text, "# ") : name;
    plg_text_add(&title, "%.*s", (int)strcspn(line, "\r\n"), line);
    if (script->lesson.first_shown > 1 &&
        strcmp(plg_text_string(&title), plg_text_string(&transcript->lesson)) == 0) {
        plg_text_free(&title);
        return;
    }
    plg_text_free(&transcript->lesson);
    transcript->lesson = title;
    transcript->lesson_place = transcript->html.length;
    plg_text_add(&transcript->html, "<h2>");
    plg_html_add_text(&transcript->html, plg_text_string(&title));
    plg_text_add(&transcript->html, "</h2>\n");
    transcript->lesson_body = transcript->html.length;
}

/* The words that follow a lesson's last exercise are for someone who has solved it. */
static bool discusses_answer(const struct plg_script *script)
{
    return script && script->lesson.screens > 0 && script->lesson.screen > script->lesson.screens;
}

/* Of the commands that only steer a script, a reader needs just the words. */
static void add_script_command(struct plg_transcript *transcript,
                               const struct plg_invocation *invocation, bool by_screen)
{
    const struct plg_call *call = &invocation->call;
    const struct plg_script *script = invocation->active->script;
    const char *lesson = json_string_value(json_object_get(call->result, "name"));
    if (call->command == &plg_command_say) {
        if (!discusses_answer(script))
            add_words(transcript, call->words[0]);
        transcript->figure_is_final |= !by_screen;
        return;
    }
    if (call->command == &plg_command_lesson && lesson && script) {
        add_heading(transcript, script, lesson);
    } else if (call->command == &plg_command_exercise) {
        plg_text_add(&transcript->html, "<aside><b>Exercise.</b> ");
        plg_html_add_words(&transcript->html, call->words[call->count - 1]);
        plg_text_add(&transcript->html, "</aside>\n");
    } else if (call->command != &plg_command_wait) {
        return;
    }
    transcript->paragraph_end = 0;
    transcript->figure_is_final = true;
    if (call->command == &plg_command_wait && by_screen)
        plg_text_add(&transcript->html, "<hr>\n");
}

static void add_command(struct plg_transcript *transcript, struct plg_invocation *invocation)
{
    struct plg_text *html = &transcript->html, command = {0};
    const bool cut = strlen(invocation->statement) > LONGEST_COMMAND;
    plg_text_add(&command, "%.*s%s", LONGEST_COMMAND, invocation->statement, cut ? " …" : "");
    plg_text_add(html, "<div class=\"step\"><kbd>");
    plg_html_add_text(html, plg_text_string(&command));
    plg_text_add(html, "</kbd>");
    plg_render_html(invocation, html);
    plg_text_add(html, "</div>\n");
    plg_text_free(&command);
}

void plg_transcript_add(struct plg_transcript *transcript, struct plg_invocation *invocation)
{
    const struct plg_call *call = &invocation->call;
    const struct plg_script *script = invocation->active->script;
    const bool by_screen = script && (script->quiet || script->lesson.screens > 0);
    if (invocation->active->role != PLG_ROLE_TYPED) {
        note_answer(transcript, call->lab->current);
    } else if (call->unseen || call->command == &plg_command_export) {
        return;
    } else if (call->command->topic == PLG_TOPIC_SCRIPT) {
        add_script_command(transcript, invocation, by_screen);
    } else {
        add_command(transcript, invocation);
        add_figure(transcript, call, by_screen);
    }
    limit_text(transcript);
    if (call->command == &plg_command_drop || call->command == &plg_command_open)
        limit_gone_runs(transcript, call->lab);
}

void plg_transcript_free(struct plg_transcript *transcript)
{
    forget_figures(transcript, transcript->figure_count);
    plg_text_free(&transcript->html);
    plg_text_free(&transcript->lesson);
    free(transcript->answer_runs);
}
