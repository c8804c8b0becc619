#include "tui/log.h"

#include <stdlib.h>
#include <string.h>

#include "plot/glyph.h"

static const struct plg_pen pens[] = {
    [PLG_STYLE_PLAIN] = {0},
    [PLG_STYLE_HEADING] = {.bold = true},
    [PLG_STYLE_NOTE] = {.colour = PLG_TEAL},
    [PLG_STYLE_WARNING] = {.colour = PLG_ORANGE},
    [PLG_STYLE_ERROR] = {.colour = PLG_ORANGE, .bold = true},
    [PLG_STYLE_ECHO] = {.colour = PLG_GREY},
};

static void append(struct plg_log *log, enum plg_style style, const char *text)
{
    struct plg_log_line *line = &log->lines[log->count % PLG_LOG_LINES];
    char *copy = strdup(text);
    if (!copy)
        return;
    free(line->text);
    *line = (struct plg_log_line){copy, style};
    log->count++;
}

void plg_log_add(struct plg_log *log, enum plg_style style, const char *text)
{
    if (log->placed == log->count)
        log->burst = log->count;
    log->scripted |= style == PLG_STYLE_ECHO;
    append(log, style, text);
}

void plg_log_begin_turn(struct plg_log *log, const char *echo)
{
    if (echo)
        append(log, PLG_STYLE_ECHO, echo);
    log->turn = log->burst = log->placed = log->count;
    log->scripted = false;
    log->wanted = log->below = 0;
}

void plg_log_scroll_rows(struct plg_log *log, int rows)
{
    log->below = log->below < rows ? 0 : log->below - rows;
}

void plg_log_scroll(struct plg_log *log, int pages)
{
    plg_log_scroll_rows(log, pages * (log->page > 2 ? log->page - 1 : 1));
}

void plg_log_free(struct plg_log *log)
{
    for (size_t i = 0; i < PLG_LOG_LINES; i++)
        free(log->lines[i].text);
}

/* The bytes of the next row: at least one character, however narrow the screen. */
static size_t row_length(const struct plg_cells *sheet, const char *text)
{
    const size_t length = plg_text_fit_words(text, sheet->columns - 1, sheet->display.ascii);
    const char *next = text;
    if (!length && *text)
        plg_glyph_next(&next);
    return length ? length : (size_t)(next - text);
}

static int rows_of(const struct plg_cells *sheet, const char *text)
{
    int rows = 0;
    do {
        text += row_length(sheet, text);
        rows++;
    } while (*text);
    return rows;
}

static size_t oldest(const struct plg_log *log)
{
    return log->count > PLG_LOG_LINES ? log->count - PLG_LOG_LINES : 0;
}

/* Counting stops at `enough`. */
static int rows_since(const struct plg_log *log, const struct plg_cells *sheet, size_t first,
                      int enough)
{
    int rows = 0;
    for (size_t i = log->count; i > first && i > oldest(log) && rows < enough; i--)
        rows += rows_of(sheet, log->lines[(i - 1) % PLG_LOG_LINES].text);
    return rows;
}

static int within(int value, int low, int high)
{
    return value > high ? high : value < low ? low : value;
}

/* A script's words stay in sight together, but never hide the panes that they speak of. */
int plg_log_height(struct plg_log *log, const struct plg_cells *sheet, int least, int shared,
                   int room, bool about_panes)
{
    const int rows = rows_since(log, sheet, log->scripted ? log->turn : log->burst, room);
    log->wanted = rows > log->wanted ? rows : log->wanted;
    if (log->wanted > shared && !log->scripted && !about_panes)
        return room;
    return within(log->wanted, least, shared);
}

/* A reply that is too long is shown from its start, and a reader who has scrolled is left there. */
static void place(struct plg_log *log, const struct plg_cells *sheet, int height)
{
    enum { ALL = 1 << 24 };
    const int fresh = rows_since(log, sheet, log->placed, ALL);
    if (log->below > 0 && !log->scripted)
        log->below += fresh;
    else if (fresh > 0)
        log->below = fresh > height ? fresh - height : 0;
    log->placed = log->count;
    log->page = height;
    const int total = rows_since(log, sheet, 0, log->below + height);
    log->below = within(log->below, 0, total > height ? total - height : 0);
}

static void draw_row(struct plg_cells *sheet, int row, const char *text, struct plg_pen pen)
{
    struct plg_text shown = {0};
    plg_text_add(&shown, "%.*s", (int)row_length(sheet, text), text);
    plg_cells_write(sheet, 1, row, sheet->columns, plg_text_string(&shown), pen);
    plg_text_free(&shown);
}

void plg_log_draw(struct plg_log *log, struct plg_cells *sheet, int top, int height)
{
    place(log, sheet, height);
    int end = top + height + log->below;
    const size_t first = log->below == 0 && log->screen > oldest(log) ? log->screen : oldest(log);
    for (size_t i = log->count; i > first && end > top; i--) {
        const struct plg_log_line *line = &log->lines[(i - 1) % PLG_LOG_LINES];
        end -= rows_of(sheet, line->text);
        const char *text = line->text;
        for (int row = end; *text && row < top + height; row++, text += row_length(sheet, text))
            if (row >= top)
                draw_row(sheet, row, text, pens[line->style]);
    }
}
