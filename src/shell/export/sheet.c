#include "shell/export/sheet.h"

#include <math.h>

#include "view/pane.h"
#include "view/shared_key.h"

enum { LOW_LINES = 21 };

/* Each is 16:9, and a lone figure has larger text. */
static struct plg_paper slide_for(size_t figures)
{
    return figures == 1   ? plg_paper_for(68, 18)
           : figures <= 4 ? plg_paper_for(103, 28)
                          : plg_paper_for(132, 36);
}

static double caption_lines(const struct plg_sheet *sheet)
{
    return !sheet->caption.title.length ? 0 : sheet->paper.lines < 18 ? 1 : 2;
}

static void compose_page(struct plg_sheet *sheet)
{
    const double key_lines = fmin(ceil((double)sheet->key_columns / sheet->paper.columns), 3);
    const struct plg_box box = {0, caption_lines(sheet) + key_lines, sheet->paper.columns,
                                sheet->paper.lines};
    sheet->view->instead = &sheet->chosen;
    plg_page_compose(&sheet->page, sheet->view, plg_text_string(&sheet->panes), box,
                     PLG_IN_PICTURE);
    sheet->view->instead = NULL;
    sheet->key_columns = plg_page_share_key(&sheet->page, &sheet->key);
    for (size_t i = 0; i < sheet->page.count; i++)
        if (sheet->page.boxes[i].right < box.right && box.right > 100)
            sheet->page.boxes[i].right -= 2;
}

static void write_caption(struct plg_sheet *sheet)
{
    const struct plg_page *page = &sheet->page;
    const struct plg_run *run = sheet->view->lab->current;
    struct plg_figure *caption = &sheet->caption;
    plg_figure_free(caption);
    caption->bare = true;
    if (page->options.title) {
        plg_text_add(&caption->title, "%s", page->options.title);
        return;
    }
    if (page->count == 0 || (page->panes[0] == &plg_pane_of_metrics && page->first_parts > 1))
        return;
    if (page->panes[0]->caption) {
        page->panes[0]->caption(sheet->view, caption);
        return;
    }
    plg_text_add(&caption->title, "%s", plg_run_task_name(run));
    if (sheet->featured)
        return;
    plg_text_add(&caption->note, "%s:  ", run->plan->algorithm->name);
    plg_run_headline(run, &caption->note);
}

/* The paper and the caption depend on what the panes turn out to hold. */
enum plg_status plg_sheet_arrange(struct plg_sheet *sheet, const char *size,
                                  struct plg_error *error)
{
    sheet->paper = slide_for(PLG_MAX_PANES);
    compose_page(sheet);
    write_caption(sheet);
    sheet->paper = slide_for(sheet->page.count + sheet->page.left_out);
    if (sheet->low && sheet->page.count > 1 && sheet->page.count <= 3)
        sheet->paper = plg_paper_for(sheet->paper.columns, LOW_LINES);
    if (size)
        PLG_TRY(plg_paper_parse(size, sheet->paper, &sheet->paper, error));
    return PLG_OK;
}

void plg_sheet_compose(struct plg_sheet *sheet, const char *size)
{
    struct plg_error checked_already;
    plg_sheet_arrange(sheet, size, &checked_already);
    compose_page(sheet);
}

enum plg_status plg_sheet_write(const struct plg_sheet *sheet, enum plg_picture_format format,
                                FILE *file, struct plg_error *error)
{
    for (size_t i = 0; i < sheet->page.count; i++)
        if (sheet->page.figures[i].failed)
            return PLG_NO_MEMORY(error);
    struct plg_picture *picture = plg_picture_open(format, file, sheet->paper);
    if (!picture)
        return PLG_NO_MEMORY(error);
    plg_figure_draw(&sheet->caption, plg_picture_canvas(picture),
                    (struct plg_box){0, 0, sheet->paper.columns, 1});
    /* A figure's heading may take a third of its lines, and the key has nothing below that. */
    const double top = caption_lines(sheet);
    plg_figure_draw(&sheet->key, plg_picture_canvas(picture),
                    (struct plg_box){0, top, sheet->paper.columns, top + 7});
    plg_page_draw(&sheet->page, plg_picture_canvas(picture));
    return plg_picture_close(picture, error);
}

void plg_sheet_free(struct plg_sheet *sheet)
{
    plg_page_free(&sheet->page);
    plg_figure_free(&sheet->caption);
    plg_figure_free(&sheet->key);
    plg_text_free(&sheet->panes);
    plg_config_free(&sheet->chosen);
}
