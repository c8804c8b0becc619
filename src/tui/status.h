/* The header line, and the status line with progress and speed. */
#ifndef PLG_TUI_STATUS_H
#define PLG_TUI_STATUS_H

#include "plot/cells.h"
#include "shell/shell.h"
#include "view/view.h"

/* Starts zeroed. */
struct plg_speed {
    double started; /* of the training or command that it measures */
    double time, count;
    double rate, seconds_left; /* NaN until known */
};

/* Where the header's settings stand. */
struct plg_header {
    size_t count;
    struct plg_header_item {
        char name[32]; /* of the setting, which may be gone before the next frame */
        int left, right;
    } items[16];
};

void plg_header_draw(const struct plg_shell *shell, struct plg_header *header,
                     struct plg_cells *sheet);
/* The setting in this column, or NULL. */
const struct plg_setting *plg_header_setting(const struct plg_header *header,
                                             const struct plg_run *run, int column);

/* For a prompt without a status line: "[export 40%] ", once a command has taken a moment. */
void plg_status_brief(const struct plg_shell *shell, struct plg_text *out);

/* `hint` stands at the right, beside any progress; it may be NULL. */
void plg_status_draw(const struct plg_shell *shell, struct plg_speed *speed, const char *hint,
                     struct plg_cells *sheet, int line);

#endif
