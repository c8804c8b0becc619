/* The session, or its last lesson, as one page that needs no other file. */
#include <stdlib.h>
#include <string.h>

#include "base/base64.h"
#include "base/vector.h"
#include "config.h"
#include "pg/setup.h"
#include "shell/export/format.h"
#include "shell/export/sheet.h"
#include "shell/markup.h"
#include "shell/session.h"

/* A picture this wide prints at 200 dots an inch or more. The second number makes its labels a
 * little smaller than the page's words. */
enum { PICTURE_PIXELS = 1400, POINTS_PER_EM = 20, SAMPLED_POINTS = 32 };

static const char STYLE[] =
    "body { max-width: 52rem; margin: 3rem auto; padding: 0 1.25rem; color: #1c2127;\n"
    "  background: #fff; font: 1.0625rem/1.55 Georgia, 'DejaVu Serif', serif; }\n"
    "h1, h2, footer, aside b { font-family: system-ui, 'DejaVu Sans', sans-serif; }\n"
    "h1 { font-size: 1.8em; line-height: 1.2; margin: 0 0 1em; }\n"
    "h2 { font-size: 1.3em; line-height: 1.2; margin: 2em 0 0.8em; break-after: avoid; }\n"
    "p, aside { margin: 0.9em 0; overflow-wrap: anywhere; }\n"
    "hr { border: 0; border-top: 1px solid #d5dae0; margin: 2em 0; }\n"
    "code, kbd, samp, pre, table { font: 0.78em/1.5 ui-monospace, Consolas, 'DejaVu Sans Mono', "
    "monospace; }\n"
    "code { font-size: 0.85em; background: #f1f3f6; padding: 0.1em 0.25em; }\n"
    "kbd, samp, pre { display: block; margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; "
    "}\n"
    ".step { background: #f5f7f9; border-left: 3px solid #9db2c8; padding: 0.2em 0.8em;\n"
    "  overflow-x: auto; }\n"
    "kbd { font-weight: bold; color: #17497a; break-after: avoid; }\n"
    "kbd::before { content: '> '; color: #7a8794; }\n"
    "samp:empty { height: 1em; }\n"
    ".heading { font-weight: bold; }\n"
    ".note, footer { color: #5a6572; }\n"
    ".warning { color: #9a4a00; }\n"
    "table { border-collapse: collapse; margin: 0.5em 0; font-size: 0.74em;\n"
    "  border: solid #5a6572; border-width: 1px 0; }\n"
    "th, td { padding: 0.15em 0.6em; text-align: left; vertical-align: top; }\n"
    "th { border-bottom: 1px solid #aab3bd; }\n"
    ".number { text-align: right; white-space: pre; }\n"
    "figure { margin: 0.8em 0; text-align: center; }\n"
    "img { max-width: 100%; height: auto; }\n"
    "aside { border: 1px solid #d9b45b; background: #fdf8ea; padding: 0.7em 1em; }\n"
    "figure, aside, tr, p { break-inside: avoid; }\n"
    ".step:has(+ figure), figure:has(+ p), hr { break-after: avoid; }\n"
    "footer { margin-top: 3em; font-size: 0.75em; }\n"
    "@page { margin: 18mm; }\n"
    "@media print {\n"
    "  body { max-width: none; margin: 0; padding: 0; font-size: 10.5pt; }\n"
    "  hr { margin: 1.2em 0; }\n"
    "}\n";

struct handout {
    struct plg_text title, html; /* the second, as the transcript had it */
    size_t start;                /* where the page begins in it */
    bool lacks_text, lacks_figures;
    size_t figure_count;
    struct plg_transcript_figure figures[PLG_TRANSCRIPT_FIGURES];
};

static enum plg_status check_words(const struct plg_call *call, struct plg_error *error)
{
    const struct plg_transcript *transcript = &call->shell->transcript;
    if (call->count > 1 || (call->count == 1 && !plg_name_equals(call->words[0], "lesson")))
        return PLG_FAIL(error, PLG_INVALID,
                        "a page holds the whole session, or the last lesson with the word lesson; "
                        "'%.40s' does not go with it",
                        call->words[call->count - 1]);
    if (call->count == 1 && transcript->lesson.length == 0)
        return PLG_FAIL(error, PLG_INVALID, "no lesson has been played yet; `lesson` lists them");
    if (transcript->html.length == 0 && !transcript->lacks_text)
        return PLG_FAIL(error, PLG_INVALID,
                        "a page holds what was typed since polgrad started, and nothing has been");
    return transcript->html.failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

/* It takes copies, since the session goes on while the page is written. */
static enum plg_status prepare(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error)
{
    (void)format;
    PLG_TRY(check_words(call, error));
    struct handout *handout = *data = calloc(1, sizeof *handout);
    if (!handout)
        return PLG_NO_MEMORY(error);
    const struct plg_transcript *transcript = &call->shell->transcript;
    const bool one_lesson =
        call->count == 1 || (transcript->lesson_body > 0 && transcript->lesson_place == 0);
    const char *title = plg_config_get(&call->options, "title");
    plg_text_add(&handout->title, "%s",
                 title        ? title
                 : one_lesson ? plg_text_string(&transcript->lesson)
                              : "A session with polgrad");
    plg_text_add(&handout->html, "%s", plg_text_string(&transcript->html));
    handout->start = one_lesson ? transcript->lesson_body : 0;
    handout->lacks_text = transcript->lacks_text && handout->start == 0;
    handout->lacks_figures = transcript->lacks_figures > handout->start;
    for (size_t i = 0; i < transcript->figure_count; i++)
        if (transcript->figures[i].place > handout->start) {
            plg_moment_retain(transcript->figures[i].moment);
            handout->figures[handout->figure_count++] = transcript->figures[i];
        }
    if (handout->lacks_text || handout->lacks_figures)
        plg_call_say(call, PLG_STYLE_WARNING,
                     "The session is longer than a page holds, so its earliest %s left out.",
                     handout->lacks_text ? "part is" : "figures are");
    return handout->html.failed || handout->title.failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

/* Without a model, each point of a probe's curve takes thousands of trajectories. */
static void thin_demands(struct plg_page *page)
{
    for (struct plg_demand *demand = page->demands; demand < page->demands + page->demand_count;
         demand++) {
        const struct plg_setup *setup = plg_setup_of(demand->run->solver);
        if (setup && !setup->has_model)
            demand->points = plg_min(demand->points, SAMPLED_POINTS);
    }
}

static enum plg_status add_picture(struct plg_sheet *sheet, struct plg_text *out,
                                   struct plg_error *error)
{
    char *png = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&png, &size);
    if (!memory)
        return PLG_NO_MEMORY(error);
    sheet->paper.pixels = PICTURE_PIXELS / sheet->paper.width;
    enum plg_status status = plg_sheet_write(sheet, PLG_PNG, memory, error);
    if (fclose(memory) != 0 && status == PLG_OK)
        status = PLG_NO_MEMORY(error);
    plg_text_add(out, "<figure><img style=\"width: %.0fem\" alt=\"",
                 sheet->paper.width / POINTS_PER_EM);
    for (size_t i = 0; i < sheet->page.count; i++) {
        plg_text_add(out, "%s", i ? "; " : "");
        plg_html_add_text(out, plg_text_string(&sheet->page.figures[i].title));
    }
    plg_text_add(out, "\" src=\"data:image/png;base64,");
    plg_text_add_base64(out, (const unsigned char *)png, size);
    plg_text_add(out, "\"></figure>\n");
    free(png);
    PLG_TRY(status);
    return out->failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

static enum plg_status add_figure(struct plg_moment *moment, const struct plg_work *work,
                                  struct plg_text *out, struct plg_error *error)
{
    struct plg_sheet sheet = {.featured = moment->featured, .low = true};
    enum plg_status status = plg_moment_open(moment, &sheet.view, error);
    if (status == PLG_OK) {
        plg_text_add(&sheet.panes, "%s", plg_text_string(&moment->panes));
        plg_config_merge(&sheet.chosen, &sheet.view->lab->view);
        status = plg_sheet_arrange(&sheet, NULL, error);
    }
    thin_demands(&sheet.page);
    if (status == PLG_OK)
        status = plg_page_complete(&sheet.page, work, error);
    if (status == PLG_OK) {
        plg_sheet_compose(&sheet, NULL);
        status = add_picture(&sheet, out, error);
    }
    plg_sheet_free(&sheet);
    plg_moment_close(moment);
    return status;
}

static void write_head(const struct handout *handout, FILE *file)
{
    struct plg_text title = {0};
    plg_html_add_text(&title, plg_text_string(&handout->title));
    fprintf(file,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s</h1>\n",
            plg_text_string(&title), STYLE, plg_text_string(&title));
    if (handout->lacks_text || handout->lacks_figures)
        fprintf(file, "<p class=\"note\">The earliest %s left out.</p>\n",
                handout->lacks_text ? "part of the session is" : "figures are");
    plg_text_free(&title);
}

/* A figure that looks just like the one before it is left out. */
static enum plg_status write_page(void *data, FILE *file, const struct plg_work *work,
                                  struct plg_error *error)
{
    const struct handout *handout = data;
    const char *html = plg_text_string(&handout->html);
    struct plg_text last = {0};
    enum plg_status status = PLG_OK;
    size_t written = handout->start;
    write_head(handout, file);
    for (size_t i = 0; i < handout->figure_count && status == PLG_OK; i++) {
        struct plg_text figure = {0};
        const struct plg_work part = plg_work_part(work, i, handout->figure_count);
        status = add_figure(handout->figures[i].moment, &part, &figure, error);
        written += fwrite(html + written, 1, handout->figures[i].place - written, file);
        if (strcmp(plg_text_string(&figure), plg_text_string(&last)) != 0)
            fputs(plg_text_string(&figure), file);
        plg_text_free(&last);
        last = figure;
    }
    plg_text_free(&last);
    fprintf(file, "%s<footer>Made with " PACKAGE_STRING "</footer>\n</body>\n</html>\n",
            html + written);
    return status;
}

static void release(void *data)
{
    struct handout *handout = data;
    for (size_t i = 0; i < handout->figure_count; i++)
        plg_moment_release(handout->figures[i].moment);
    plg_text_free(&handout->title);
    plg_text_free(&handout->html);
    free(handout);
}

const struct plg_export_format plg_export_html = {
    .extension = "html",
    .summary = "a page of words, commands, replies and figures",
    .options = PLG_WORDS("title"),
    .prepare = prepare,
    .write = write_page,
    .release = release,
};
