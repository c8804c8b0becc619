#define NCURSES_WIDECHAR 1
#include "tui/terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "tui/signals.h"

/* term.h makes a macro of every capability. */
#undef columns
#undef lines

enum { MAX_COLUMNS = 1000, MAX_LINES = 500, BLACK = 16, WHITE = 231 };

static SCREEN *screen;
static int colours;
static short pairs[PLG_COLOURS][PLG_COLOURS], pair_count;

const char *plg_terminal_key(const char *capability)
{
    const char *sequence = screen ? tigetstr(capability) : NULL;
    return (intptr_t)sequence == -1 ? NULL : sequence;
}

bool plg_terminal_is_ascii(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
}

void plg_terminal_size(int *columns, int *lines)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
        size = (struct winsize){.ws_col = 80, .ws_row = 24};
    *columns = size.ws_col < MAX_COLUMNS ? size.ws_col : MAX_COLUMNS;
    *lines = size.ws_row < MAX_LINES ? size.ws_row : MAX_LINES;
}

static void prepare_rescue(void)
{
    static const char *const steps[] = {"sgr0", "cnorm", "rmcup"};
    struct plg_text reset = {0};
    plg_text_add(&reset, "%s", PLG_PASTE_OFF);
    for (size_t i = 0; i < PLG_COUNT_OF(steps); i++) {
        const char *sequence = plg_terminal_key(steps[i]);
        if (sequence) /* less any padding, which is written as $<5> */
            plg_text_add(&reset, "%.*s", (int)strcspn(sequence, "$"), sequence);
    }
    plg_signals_set_reset(plg_text_string(&reset));
    plg_text_free(&reset);
}

static void set_modes(void)
{
    cbreak();
    noecho();
    nonl();
    typeahead(-1);
    /* Ctrl-S searches forward, and must not freeze the screen. */
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) == 0) {
        modes.c_iflag &= ~(tcflag_t)IXON;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    def_prog_mode();
}

/* newterm() itself accepts a dumb terminal, and would draw nonsense on it. */
static bool can_move_cursor(void)
{
    int found;
    if (setupterm(NULL, STDOUT_FILENO, &found) != OK)
        return false;
    const bool can = tigetstr("cup") != NULL;
    del_curterm(set_curterm(NULL));
    return can;
}

bool plg_terminal_open(struct plg_display *display)
{
    if (!can_move_cursor() || !(screen = newterm(NULL, stdout, stdin)))
        return false;
    prepare_rescue();
    set_modes();
    const char *no_colour = getenv("NO_COLOR");
    if (!(no_colour && *no_colour) && has_colors() && start_color() == OK &&
        use_default_colors() == OK)
        colours = COLORS == 256 ? 256 : COLORS >= 8 ? 8 : 0;
    /* The Linux console's fonts have no braille. */
    *display = (struct plg_display){.ascii = plg_terminal_is_ascii(),
                                    .coarse = strncmp(termname(), "linux", 5) == 0,
                                    .colours = colours};
    plg_terminal_enter();
    return true;
}

void plg_terminal_enter(void)
{
    int columns, lines;
    plg_terminal_size(&columns, &lines);
    reset_prog_mode();
    resize_term(lines, columns);
    clearok(curscr, TRUE);
    fputs(PLG_PASTE_ON, stdout);
    fflush(stdout);
}

void plg_terminal_leave(void)
{
    endwin();
    fputs(PLG_PASTE_OFF, stdout);
    fflush(stdout);
}

void plg_terminal_close(void)
{
    plg_terminal_leave();
    plg_signals_set_reset("");
    delscreen(screen);
    screen = NULL;
}

static short number_of(enum plg_colour colour)
{
    const struct plg_swatch swatch = plg_colour_swatch(colour);
    return (short)(colours == 256 ? swatch.of_256 : swatch.of_8);
}

static short pair_of(const struct plg_cell *cell)
{
    short *pair = &pairs[cell->colour][cell->background];
    if (colours && !*pair && (cell->colour || cell->background) && pair_count + 1 < COLOR_PAIRS) {
        short ink = number_of(cell->colour);
        if (cell->background && cell->colour <= PLG_GREY)
            ink = cell->background >= PLG_COLDEST + PLG_HEAT_LEVELS / 2 ? BLACK : WHITE;
        *pair = ++pair_count;
        init_pair(*pair, ink, number_of(cell->background));
    }
    return *pair;
}

static void show_cell(const struct plg_cell *cell, int column, int line)
{
    const bool dim = cell->dim || (cell->colour == PLG_GREY && colours < 256);
    const attr_t look =
        (dim ? A_DIM : 0) | (cell->bold ? A_BOLD : 0) | (cell->reverse ? A_REVERSE : 0);
    const wchar_t glyphs[] = {(wchar_t)cell->glyph, (wchar_t)cell->accent, 0};
    cchar_t character;
    if (setcchar(&character, glyphs, look, pair_of(cell), NULL) == OK)
        mvadd_wch(line, column, &character);
}

void plg_terminal_show(const struct plg_cells *sheet, int cursor_column, int cursor_line)
{
    erase();
    for (int line = 0; line < sheet->lines; line++)
        for (int column = 0; column < sheet->columns; column++) {
            const struct plg_cell *cell = plg_cells_at(sheet, column, line);
            if (cell->glyph && (cell->kind || cell->background || cell->reverse))
                show_cell(cell, column, line);
        }
    curs_set(cursor_column >= 0);
    move(cursor_line, cursor_column >= 0 ? cursor_column : 0);
    refresh();
}
