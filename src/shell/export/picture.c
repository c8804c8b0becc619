/* The panes as a picture for a slide or a paper. */
#include <stdlib.h>
#include <string.h>

#include "shell/export/format.h"
#include "shell/export/sheet.h"
#include "shell/panes.h"
#include "shell/plot_options.h"

struct picture {
    enum plg_picture_format format;
    const char *size;
    struct plg_sheet sheet;
};

static enum plg_status prepare(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error)
{
    struct picture *picture = *data = calloc(1, sizeof *picture);
    if (!picture)
        return PLG_NO_MEMORY(error);
    struct plg_sheet *sheet = &picture->sheet;
    picture->format = plg_picture_format_of(format->extension);
    picture->size = ((const struct plg_export_options *)call->data)->size;
    PLG_TRY(plg_call_check_plot_options(call, error));
    PLG_TRY(plg_call_panes(call, false, &sheet->panes, error));
    if (call->count == 0 && plg_view_read(call->view)->layout == PLG_LAYOUT_PROJECTOR)
        sheet->panes.data[strcspn(sheet->panes.data, " ")] = '\0';
    sheet->view = call->view;
    sheet->featured = call->view->featured.panes.length && !plg_call_names_panes(call);
    plg_config_merge(&sheet->chosen, &call->lab->view);
    plg_call_choose_plot_options(call, plg_text_string(&sheet->panes), &sheet->chosen);
    return plg_sheet_arrange(sheet, picture->size, error);
}

static enum plg_status gather(void *data, const struct plg_work *work, struct plg_error *error)
{
    return plg_page_complete(&((struct picture *)data)->sheet.page, work, error);
}

static void compose(struct plg_call *call, void *data)
{
    struct picture *picture = data;
    const struct plg_page *page = &picture->sheet.page;
    plg_sheet_compose(&picture->sheet, picture->size);
    plg_call_note_unused(call, page);
    if (page->left_out)
        plg_call_say(call, PLG_STYLE_WARNING,
                     "Only %zu of %zu panes fit with readable text; name fewer, or give a larger "
                     "size.",
                     page->count, page->count + page->left_out);
}

static enum plg_status draw(void *data, FILE *file, const struct plg_work *work,
                            struct plg_error *error)
{
    (void)work;
    const struct picture *picture = data;
    return plg_sheet_write(&picture->sheet, picture->format, file, error);
}

static void release(void *data)
{
    plg_sheet_free(&((struct picture *)data)->sheet);
    free(data);
}

static const char *const options[] = {PLG_PLOT_OPTION_NAMES, "size", NULL};

#define PICTURE(name, what)                                                           \
    const struct plg_export_format plg_export_##name = {.extension = #name,           \
                                                        .summary = "the panes " what, \
                                                        .options = options,           \
                                                        .prepare = prepare,           \
                                                        .gather = gather,             \
                                                        .compose = compose,           \
                                                        .write = draw,                \
                                                        .release = release}
PICTURE(svg, "as a drawing");
PICTURE(png, "as an image");
PICTURE(pdf, "as a page");
