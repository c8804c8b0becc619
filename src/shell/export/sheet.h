/* The panes laid out on paper, under a caption and one key. */
#ifndef PLG_SHELL_EXPORT_SHEET_H
#define PLG_SHELL_EXPORT_SHEET_H

#include "plot/picture.h"
#include "view/view.h"

/* Starts zeroed. Arrange it, complete its page, and then compose and write it. */
struct plg_sheet {
    /* The caller fills these in: */
    struct plg_view *view;
    struct plg_text panes;
    struct plg_config chosen; /* in place of lab->view */
    bool featured; /* a command put the panes up, so they need not be of the current run */
    bool low;      /* panes in one row need not fill a slide */

    struct plg_paper paper;
    struct plg_page page;
    struct plg_figure caption, key;
    int key_columns;
};

/* These two are for the view's owner. `size` is as in "6.5x2.5in", or NULL for a slide. */
enum plg_status plg_sheet_arrange(struct plg_sheet *sheet, const char *size,
                                  struct plg_error *error);
void plg_sheet_compose(struct plg_sheet *sheet, const char *size);

enum plg_status plg_sheet_write(const struct plg_sheet *sheet, enum plg_picture_format format,
                                FILE *file, struct plg_error *error);
void plg_sheet_free(struct plg_sheet *sheet);

#endif
