#include "tui/screen.h"

#include <math.h>

#include "plot/glyph.h"
#include "shell/keys.h"
#include "tui/prompt.h"
#include "tui/terminal.h"
#include "view/zoom.h"

/* The fewest lines that are worth giving to panes: beside a long reply, beside a script's words,
 * and at all. */
enum { SHARED_LINES = 12, SCRIPTED_LINES = 8, LEAST_LINES = 4, LEAST_COLUMNS = 16 };

/* Seconds between frames while work goes on. Pixels show a finer movement than dots do. */
static const double TICK = 1.0 / 12, TICK_IN_PIXELS = 1.0 / 30;

/* The most useful keys come first, and as many are shown as fit. */
static void draw_key_hints(struct plg_cells *sheet, int line, int left)
{
    static const size_t by_use[] = {0, 4, 5, 3, 6, 2, 1};
    bool shown[PLG_FUNCTION_KEYS] = {0};
    int column = sheet->columns + 1;
    for (size_t i = 0; i < PLG_COUNT_OF(by_use); i++) {
        const int width = 5 + plg_text_width(plg_function_keys[by_use[i]].hint, true);
        if (column - width < left)
            break;
        shown[by_use[i]] = true;
        column -= width;
    }
    for (size_t i = 0; i < PLG_FUNCTION_KEYS; i++) {
        const char key[] = {'F', (char)('1' + i), ' ', '\0'};
        if (!shown[i])
            continue;
        column = plg_cells_write(sheet, column, line, sheet->columns, key, (struct plg_pen){0});
        column = 2 + plg_cells_write(sheet, column, line, sheet->columns, plg_function_keys[i].hint,
                                     (struct plg_pen){.colour = PLG_GREY});
    }
}

/* They take the place of the usual keys, and give way only to what is typed. The place goes here
 * while the status line shows something else. */
static void draw_lesson_keys(struct plg_cells *sheet, int left, struct plg_activity activity,
                             bool with_place)
{
    struct plg_text keys = {0};
    if (with_place)
        plg_text_add(&keys, "screen %zu of %zu   ", activity.screen, activity.screens);
    plg_text_add(&keys, "%s   Ctrl-C %s",
                 activity.exercise ? "or: hint, answer, skip   F8 back" : "F8 back a screen",
                 activity.waiting && activity.command ? "stop" : "leave");
    const int column = sheet->columns - 1 - plg_text_width(plg_text_string(&keys), true);
    if (column >= left)
        plg_cells_write(sheet, column, sheet->lines - 1, sheet->columns, plg_text_string(&keys),
                        (struct plg_pen){.colour = PLG_GREY});
    plg_text_free(&keys);
}

/* Returns the cursor's column, or -1 if there is no prompt. */
static int draw_last_line(const struct plg_shell *shell, struct plg_cells *sheet, bool scrolled)
{
    const struct plg_keys *keys = plg_shell_view(shell)->keys;
    const int line = sheet->lines - 1;
    if (keys) {
        struct plg_text text = {0};
        keys->describe(keys, &text);
        plg_cells_write(sheet, 1, line, sheet->columns, plg_text_string(&text),
                        (struct plg_pen){.colour = PLG_BLUE, .bold = true});
        plg_text_free(&text);
        return -1;
    }
    int end;
    const int cursor = plg_prompt_draw(sheet, line, &end);
    const struct plg_activity activity = plg_shell_activity(shell);
    if (activity.screens > 0)
        draw_lesson_keys(sheet, end + 4, activity, activity.command || scrolled);
    else if (end + 4 < sheet->columns / 2)
        draw_key_hints(sheet, line, sheet->columns / 2);
    return cursor;
}

static const char *choose_hint(const struct plg_screen *screen, const struct plg_shell *shell,
                               bool log_has_grown, struct plg_text *made)
{
    const struct plg_zoom *zoom = &plg_shell_view(shell)->zoom;
    if (zoom->figures && screen->page.count) {
        plg_text_add(made, " ");
        if (screen->sheet.columns >= 110 || !zoom->both_ways)
            plg_zoom_describe(zoom, made);
        plg_text_add(made, "%sright-click for all ", made->length > 1 ? " · " : "");
        return plg_text_string(made);
    }
    if (screen->log.below > 0)
        return " PgDn for more ";
    const struct plg_activity activity = plg_shell_activity(shell);
    const bool waiting = activity.waiting && !activity.command;
    if (waiting && activity.screens > 0)
        plg_text_add(made, " screen %zu of %zu ·", activity.screen, activity.screens);
    if (waiting) {
        plg_text_add(made, " Enter to %s ", activity.exercise ? "check" : "go on");
        return plg_text_string(made);
    }
    if (log_has_grown)
        return screen->page.count == 0 || screen->page.left_out ? " Enter for the panes " : NULL;
    return !activity.command && screen->page.left_out ? " not all panes fit " : NULL;
}

const struct plg_mapping *plg_screen_mapping(const struct plg_screen *screen, size_t figure)
{
    return screen->pictures.area.protocol ? &screen->pictures.mappings[figure]
                                          : &screen->mappings[figure];
}

/* `top` is the first line beneath the header. */
static void draw_panes(struct plg_screen *screen, struct plg_view *view, int top, int bottom)
{
    struct plg_cells *sheet = &screen->sheet;
    const struct plg_box whole = {0, 0, sheet->columns, sheet->lines};
    struct plg_box box = {1, top, sheet->columns - 1, bottom};
    view->has_pixels = plg_pictures_area(&screen->pictures, whole).protocol != PLG_NO_PIXELS;
    const bool in_pixels = view->has_pixels && view->params.glyphs == PLG_GLYPHS_PIXELS;
    const struct plg_picture_area area =
        in_pixels ? plg_pictures_area(&screen->pictures, box) : (struct plg_picture_area){0};
    box.top += bottom > 30;
    plg_page_compose(&screen->page, view, NULL, box, PLG_ON_SCREEN);
    const struct plg_drag drag = screen->drag;
    if (drag.held && drag.figure < screen->page.count && drag.to.x != drag.from.x)
        plg_zoom_outline(&screen->page, drag.figure, plg_screen_mapping(screen, drag.figure),
                         drag.from, drag.to);
    for (size_t i = 0; !in_pixels && i < screen->page.count; i++)
        screen->mappings[i] =
            plg_figure_draw(&screen->page.figures[i], &sheet->canvas, screen->page.boxes[i]);
    plg_pictures_show(&screen->pictures, area, &screen->page);
}

static void draw_body(struct plg_screen *screen, const struct plg_shell *shell)
{
    struct plg_view *view = plg_shell_view(shell);
    struct plg_cells *sheet = &screen->sheet;
    const int header = sheet->lines >= 6, status = sheet->lines >= 4;
    const int room = sheet->lines - 1 - header - status;
    const int least = view->params.layout == PLG_LAYOUT_PROJECTOR ? 2 : (room + 3) / 6;
    const bool has_panes = view->params.layout != PLG_LAYOUT_TEXT && room - least >= LEAST_LINES &&
                           sheet->columns >= LEAST_COLUMNS;
    const int kept = screen->log.scripted ? SCRIPTED_LINES : SHARED_LINES;
    const int shared = room - kept > least ? room - kept : least;
    view->reply_lines = (size_t)fmax(has_panes ? room - SHARED_LINES : room, 1);
    const int log = has_panes ? plg_log_height(&screen->log, sheet, least, shared, room,
                                               view->featured.panes.length > 0)
                              : room;
    const int bottom = screen->status_line = header + room - log;
    draw_panes(screen, view, header, bottom);
    plg_log_draw(&screen->log, sheet, bottom + status, log);
    if (header)
        plg_header_draw(shell, &screen->header, sheet);
    struct plg_text hint = {0};
    if (status)
        plg_status_draw(shell, &screen->speed,
                        choose_hint(screen, shell, has_panes && log > least, &hint), sheet, bottom);
    plg_text_free(&hint);
    /* With nothing but text on the screen, a drag is for selecting it. */
    plg_terminal_report_mouse(view->params.mouse && screen->page.count > 0);
}

double plg_screen_draw(struct plg_screen *screen, const struct plg_shell *shell)
{
    const struct plg_lab *lab = plg_shell_lab(shell);
    const struct plg_activity activity = plg_shell_activity(shell);
    struct plg_display display = screen->display;
    display.coarse |= plg_view_read(plg_shell_view(shell))->glyphs == PLG_GLYPHS_ASCII;
    int columns, lines;
    plg_terminal_size(&columns, &lines);
    plg_cells_reset(&screen->sheet, display, columns, lines);
    if (!screen->sheet.cells)
        return TICK;
    if (activity.screen != screen->lesson_screen)
        screen->log.screen = activity.screen ? screen->log.turn : 0;
    screen->lesson_screen = activity.screen;
    draw_body(screen, shell);
    plg_terminal_show(&screen->sheet, draw_last_line(shell, &screen->sheet, screen->log.below > 0),
                      lines - 1);
    const bool busy = (activity.command && !plg_shell_view(shell)->keys) || plg_lab_probing(lab) ||
                      plg_run_standing(lab->current).training;
    return fmin(screen->page.again, !busy                            ? INFINITY
                                    : screen->pictures.area.protocol ? TICK_IN_PIXELS
                                                                     : TICK);
}

void plg_screen_free(struct plg_screen *screen)
{
    plg_pictures_free(&screen->pictures);
    plg_page_free(&screen->page);
    plg_cells_free(&screen->sheet);
    plg_log_free(&screen->log);
}
