/* The message log. It grows to give a long reply room, and shrinks again at the next command. */
#ifndef PLG_TUI_LOG_H
#define PLG_TUI_LOG_H

#include "plot/cells.h"
#include "shell/shell.h"

enum { PLG_LOG_LINES = 5000 };

/* Starts zeroed. Lines are counted from the first ever added; a row is a line of the screen. */
struct plg_log {
    struct plg_log_line {
        char *text;
        enum plg_style style;
    } lines[PLG_LOG_LINES];
    size_t count;
    size_t turn;   /* the first line since the user last entered something */
    size_t screen; /* the first line of a lesson's screen; earlier ones show only by scrolling */
    size_t burst;  /* the first of the lines that last came together */
    size_t placed; /* how many lines the scroll position has taken into account */
    bool scripted; /* a script has spoken in this turn */
    int wanted;    /* rows that this turn has asked for */
    int below;     /* rows hidden beneath what is shown */
    int page;      /* rows last shown */
};

void plg_log_add(struct plg_log *log, enum plg_style style, const char *text);
void plg_log_begin_turn(struct plg_log *log, const char *echo); /* `echo` may be NULL */
void plg_log_scroll(struct plg_log *log, int pages);            /* negative is back */
void plg_log_scroll_rows(struct plg_log *log, int rows);
void plg_log_free(struct plg_log *log);

/* How many of `room` rows it should have, given what it has at least, and what it may have while
 * leaving the panes enough, which is no less. If the reply is `about_panes`, it never hides them.
 */
int plg_log_height(struct plg_log *log, const struct plg_cells *sheet, int least, int shared,
                   int room, bool about_panes);
void plg_log_draw(struct plg_log *log, struct plg_cells *sheet, int top, int height);

#endif
