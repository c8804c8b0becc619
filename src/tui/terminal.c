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

/* term.h makes a macro of every capability. */
#undef columns
#undef lines

#include "base/hash.h"
#include "tui/colours.h"
#include "tui/encode.h"
#include "tui/keyboard.h"
#include "tui/link.h"
#include "tui/reports.h"
#include "tui/signals.h"

#define MOUSE_ON "\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1002l\033[?1006l"
#define END_OF_STRING "\033\\"

enum { MAX_COLUMNS = 1000, MAX_LINES = 500 };

static SCREEN *screen;
static bool mouse_on, cursor_shown;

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

void plg_terminal_cell_size(int *width, int *height)
{
    struct winsize size;
    *width = plg_answers()->cell_width;
    *height = plg_answers()->cell_height;
    if (!*width && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row) {
        *width = size.ws_xpixel / size.ws_col;
        *height = size.ws_ypixel / size.ws_row;
    }
}

/* Kitty's pictures outlive the text. */
static const char *picture_removal(void)
{
    return plg_answers()->kitty ? PLG_KITTY_DELETE_ALL PLG_RESUME_DRAWING : "";
}

static void prepare_rescue(void)
{
    static const char *const steps[] = {"sgr0", "cnorm", "rmcup"};
    struct plg_text reset = {0};
    plg_text_add(&reset, END_OF_STRING "%s" MOUSE_OFF PLG_PASTE_OFF, picture_removal());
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
    /* Ctrl-S searches forward, and must not freeze the screen. No key may drop the end of a
     * picture, or the terminal's answer to it, so Ctrl-C takes its turn among the rest. */
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) == 0) {
        modes.c_iflag &= ~(tcflag_t)IXON;
        modes.c_lflag |= NOFLSH;
        if (modes.c_cc[VINTR] != _POSIX_VDISABLE)
            plg_keyboard_set_interrupt(modes.c_cc[VINTR]);
        modes.c_cc[VINTR] = _POSIX_VDISABLE;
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

/* A terminal that prints a question has it wiped by the first frame. */
static void ask_first_questions(void)
{
    struct plg_text questions = {0};
    plg_text_add(&questions, "%s%s", plg_first_questions(), plg_later_questions);
    refresh();
    plg_link_send(plg_text_string(&questions), questions.length);
    clearok(curscr, TRUE);
    plg_text_free(&questions);
}

bool plg_terminal_take_answers(void)
{
    static unsigned long others;
    static bool answered;
    const struct plg_answers *answers = plg_answers();
    if (others == answers->others && answered == (answers->count > 0))
        return false;
    others = answers->others;
    answered = answers->count > 0;
    prepare_rescue();
    plg_colours_follow(answers);
    return true;
}

void plg_terminal_report_mouse(bool wanted)
{
    wanted &= plg_terminal_key("kmous") != NULL;
    if (wanted != mouse_on) {
        fputs(wanted ? MOUSE_ON : MOUSE_OFF, stdout);
        fflush(stdout);
    }
    mouse_on = wanted;
}

bool plg_terminal_open(struct plg_display *display)
{
    if (!can_move_cursor() || !(screen = newterm(NULL, stdout, stdin)))
        return false;
    prepare_rescue();
    set_modes();
    const int colours = plg_colours_start();
    /* The Linux console's fonts have no braille. */
    *display = (struct plg_display){.ascii = plg_terminal_is_ascii(),
                                    .coarse = strncmp(termname(), "linux", 5) == 0,
                                    .colours = colours};
    plg_terminal_enter();
    if (colours && !display->coarse)
        ask_first_questions();
    return true;
}

void plg_terminal_enter(void)
{
    int columns, lines;
    plg_terminal_size(&columns, &lines);
    reset_prog_mode();
    resize_term(lines, columns);
    clearok(curscr, TRUE);
    printf(PLG_PASTE_ON "%s", picture_removal());
    if (plg_answers()->count)
        plg_link_send(plg_later_questions, strlen(plg_later_questions));
    fflush(stdout);
}

void plg_terminal_leave(void)
{
    plg_terminal_report_mouse(false);
    if (plg_answers()->count)
        plg_link_send(picture_removal(), strlen(picture_removal()));
    plg_link_drain();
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

/* ncurses would move the log by scrolling, and some terminals would move the pictures with it. It
 * finds nothing to scroll if it has forgotten what every changed line held. */
static void forget_changed_lines(const struct plg_cells *sheet)
{
    static uint64_t shown[MAX_LINES];
    for (int line = 0; line < sheet->lines; line++) {
        uint64_t hash = 0;
        for (int column = 0; column < sheet->columns; column++)
            hash += plg_hash_mix(plg_cells_at(sheet, column, line)->glyph, (uint64_t)column);
        if (hash != shown[line])
            wredrawln(stdscr, line, 1);
        shown[line] = hash;
    }
}

void plg_terminal_show(const struct plg_cells *sheet, int cursor_column, int cursor_line)
{
    if (plg_answers()->sixel || plg_answers()->kitty)
        forget_changed_lines(sheet);
    erase();
    for (int line = 0; line < sheet->lines; line++)
        for (int column = 0; column < sheet->columns; column++) {
            const struct plg_cell *cell = plg_cells_at(sheet, column, line);
            if (cell->glyph && (cell->kind || cell->background || cell->reverse))
                plg_colours_show(cell, column, line);
        }
    cursor_shown = cursor_column >= 0;
    curs_set(cursor_shown);
    move(cursor_line, cursor_column >= 0 ? cursor_column : 0);
    refresh();
}

void plg_terminal_rewrite(int top, int count)
{
    wredrawln(stdscr, top, count);
}

/* A cursor that is seen on a sixel leaves a hole in it. */
void plg_terminal_put_cursor_by(struct plg_text *out)
{
    plg_text_add(out, "\0337%s", cursor_shown ? "\033[?25l" : "");
}

void plg_terminal_bring_cursor_back(struct plg_text *out)
{
    plg_text_add(out, "\0338%s", cursor_shown ? "\033[?25h" : "");
}
