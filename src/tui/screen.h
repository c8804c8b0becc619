/* One frame: from the top, the header, the panes, the status line, the log and the prompt. */
#ifndef PLG_TUI_SCREEN_H
#define PLG_TUI_SCREEN_H

#include "tui/log.h"
#include "tui/pictures.h"
#include "tui/status.h"

/* The left button, from where it went down on a figure. */
struct plg_drag {
    bool held;
    size_t figure;
    struct plg_point from, to;
};

/* Starts zeroed, but for `display`. */
struct plg_screen {
    struct plg_display display;
    struct plg_cells sheet;
    struct plg_page page;
    struct plg_mapping mappings[PLG_MAX_PANES]; /* of the figures that are drawn in cells */
    struct plg_pictures pictures;
    struct plg_header header;
    int status_line;
    struct plg_drag drag;
    struct plg_log log;
    size_t lesson_screen; /* as last drawn */
    struct plg_speed speed;
};

/* Returns the seconds until the picture may have changed with nothing to wake us, or INFINITY. */
double plg_screen_draw(struct plg_screen *screen, const struct plg_shell *shell);
const struct plg_mapping *plg_screen_mapping(const struct plg_screen *screen, size_t figure);
void plg_screen_free(struct plg_screen *screen); /* before the shell */

#endif
