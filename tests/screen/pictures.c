/* The panes in pixels, as a terminal decodes them. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pool.h"
#include "plot/theme.h"
#include "screen/session.h"

#define CURVE "(\xE2[\xA0-\xA3].){8}"
#define TRAIN "algo pg; plot return; run 60\r"

#define AWAIT(condition)                                                   \
    for (const double deadline = plg_clock() + 60; !(condition); look(20)) \
    cr_assert_lt(plg_clock(), deadline, "never %s in\n%s", #condition, look(0))

/* An odd height of cell is no multiple of a sixel's six, nor a third of one. */
static const struct graphics_model models[] = {
    {SHOWS_SIXEL, 9, 19, .paper = 0x1e1e2e, .ink = 0xe5e5e5},
    {SHOWS_KITTY, 10, 20, .paper = 0xfdf6e3, .ink = 0x202020},
    {SHOWS_SIXEL, 8, 16, .paper = 0xffffff, .sixel_colours = 16},
};
enum { PROTOCOLS = 2 };

TestSuite(pictures, .fini = session_free);

/* A sixel's colours are in hundredths. */
static bool alike(int a, int b)
{
    for (int shift = 0; shift < 24; shift += 8)
        if (a < 0 || b < 0 || abs((a >> shift & 255) - (b >> shift & 255)) > 2)
            return a == b;
    return true;
}

static int pixel_in(int column, int line)
{
    const struct graphics_model *model = &session.graphics.model;
    return graphics_pixel(&session.graphics, column * model->cell_width, line * model->cell_height);
}

static int status_line(void)
{
    int lines, columns;
    vterm_get_size(session.terminal, &lines, &columns);
    for (int line = 0; line < lines; line++) {
        uint32_t glyph = 0;
        vterm_screen_get_chars(vterm_obtain_screen(session.terminal), &glyph, 1,
                               (VTermRect){line, line + 1, 0, 1});
        if (glyph == L'━')
            return line;
    }
    return 0;
}

/* Whether pictures cover the cells between the header and this line, and no others. */
static bool covered_until(int bottom)
{
    int lines, columns;
    vterm_get_size(session.terminal, &lines, &columns);
    for (int line = 0; line < 50; line++)
        for (int column = 0; column < 130; column++)
            if ((pixel_in(column, line) != NO_PIXEL) !=
                (line > 0 && line < bottom && column > 0 && column < columns - 1))
                return false;
    return true;
}

static bool panes_covered(void)
{
    return status_line() > 1 && covered_until(status_line());
}

/* The top of what has a series' colour in a column of cells, beneath the legend, or -1. */
static int curve_top(int column)
{
    const struct graphics_model *model = &session.graphics.model;
    const struct plg_theme theme = plg_theme_on((uint32_t)model->paper, (uint32_t)model->ink);
    for (int y = 5 * model->cell_height / 2; y < status_line() * model->cell_height; y++)
        for (int x = column * model->cell_width; x < (column + 3) * model->cell_width; x++) {
            const int pixel = graphics_pixel(&session.graphics, x, y);
            const int tolerance = model->kind == SHOWS_KITTY ? 0 : model->sixel_colours ? 40 : 14;
            for (size_t series = 0; pixel >= 0 && series < PLG_SERIES_COLOURS; series++) {
                const int wanted = (int)theme.colours[plg_series_colour(series)];
                if (abs((pixel & 255) - (wanted & 255)) <= tolerance &&
                    abs((pixel >> 8 & 255) - (wanted >> 8 & 255)) <= tolerance &&
                    abs((pixel >> 16) - (wanted >> 16)) <= tolerance)
                    return y;
            }
        }
    return -1;
}

static uint64_t fingerprint(void)
{
    uint64_t sum = 0;
    for (int y = 0; y < 24 * session.graphics.model.cell_height; y++)
        for (int x = 0; x < 80 * session.graphics.model.cell_width; x++)
            sum = 31 * sum + (uint64_t)graphics_pixel(&session.graphics, x, y);
    return sum;
}

static void start(struct graphics_model model, const char *const *arguments)
{
    session_start((struct launch){.model = model, .arguments = arguments});
    await("polgrad> ");
    AWAIT(panes_covered());
}

static void expect_nothing_left(void)
{
    expect_restored();
    cr_expect(covered_until(0));
    struct termios modes;
    tcgetattr(session.slave, &modes);
    modes.c_lflag &= ~(tcflag_t)ICANON;
    tcsetattr(session.slave, TCSANOW, &modes);
    cr_expect_eq(poll(&(struct pollfd){session.slave, POLLIN, 0}, 1, 20), 0,
                 "an answer is left for the shell");
    tcsetattr(session.slave, TCSANOW, &session.first_modes);
}

static void quit(void)
{
    type("\025quit\r");
    cr_expect_eq(session_end(), 0);
    expect_nothing_left();
}

Test(pictures, show_a_rising_curve_on_the_terminals_own_paper)
{
    for (size_t i = 0; i < PLG_COUNT_OF(models); i++) {
        start(models[i], NULL);
        cr_expect(alike(pixel_in(1, 8), models[i].paper), "%06x", pixel_in(1, 8));
        cr_expect_eq(curve_top(60), -1);
        type(TRAIN);
        await("━ update 60 ");
        AWAIT(panes_covered() && curve_top(60) > 0 && curve_top(9) > curve_top(60) + 50);
        cr_expect_not(shows(CURVE "|┤"));
        quit();
    }
}

Test(pictures, sent_in_parts_add_up_to_the_picture_sent_whole_and_then_rest)
{
    for (size_t i = 0; i < PROTOCOLS; i++) {
        start(models[i], NULL);
        type("layout braille; " TRAIN);
        await("━ update 60 (.*\n)+ update 60 ");
        type("say whole\r");
        await(CURVE "(.*\n)+ whole");
        AWAIT(covered_until(0));
        type("layout pixels\r");
        AWAIT(panes_covered());
        const uint64_t whole = fingerprint();
        const size_t pictures = session.graphics.pictures;
        type("say nothing changes");
        await("polgrad> say nothing changes");
        look(100);
        cr_expect_eq(session.graphics.pictures, pictures);
        quit();

        start(models[i], NULL);
        type("algo pg; plot return\r");
        for (int part = 0; part < 3; part++) {
            const uint64_t before = fingerprint();
            type("run 20\r");
            AWAIT(await_number("━ update ([0-9]+) ") == 20 * (part + 1) && fingerprint() != before);
        }
        await("^ update 60 ");
        type("\r");
        AWAIT(fingerprint() == whole);
        quit();
    }
}

Test(pictures, make_way_for_text_and_follow_a_resize)
{
    for (size_t i = 0; i < PROTOCOLS; i++) {
        start(models[i], NULL);
        const int usual = status_line();
        type("say one; say \"\"; say \"\"; say \"\"; say five\r");
        AWAIT(status_line() < usual && panes_covered());
        type("list settings\r");
        AWAIT(status_line() == 1 && covered_until(0));
        type(TRAIN);
        resize(120, 40);
        AWAIT(status_line() > 24 && panes_covered());
        /* Output for the larger screen, if it came after the smaller, corrupted the heap of this
         * test's terminal. */
        await("^ ?update 60 ");
        for (size_t seen = 0; seen != session.graphics.bytes; look(200))
            seen = session.graphics.bytes;
        resize(60, 20);
        AWAIT(status_line() < 18 && panes_covered());
        type("layout braille\r");
        await(CURVE);
        AWAIT(covered_until(0));
        type("layout pixels\r");
        AWAIT(!shows(CURVE) && panes_covered());
        quit();
    }
}

Test(pictures, are_never_scrolled_with_the_log)
{
    start(models[0], NULL);
    session.graphics.scrolls = 0;
    for (int turn = 0; turn < 4; turn++) {
        char keys[120], last[16];
        snprintf(keys, sizeof keys,
                 turn % 2 ? "say z%d\r" : "say a%d; say b; say c; say d; say e; say z%d\r", turn,
                 turn);
        snprintf(last, sizeof last, "^ z%d", turn);
        type(keys);
        await(last);
    }
    cr_expect_eq(session.graphics.scrolls, 0);
    quit();
}

Test(pictures, survive_control_c_and_go_with_control_z)
{
    for (size_t i = 0; i < PROTOCOLS; i++) {
        start(models[i], PLG_WORDS("/bin/sh", "-mc", "\"$0\"; echo away; read line; fg", POLGRAD));
        type("plot return; watch\r");
        for (int round = 0; round < 10; round++) {
            const size_t pictures = session.graphics.pictures;
            type("run 1e8\r");
            while (session.graphics.pictures == pictures)
                take_output(20);
            type(CONTROL_C);
        }
        type("say typed");
        await("polgrad> say typed ");
        type("\032");
        await("^away");
        expect_nothing_left();
        type("\r");
        AWAIT(shows("polgrad> say typed ") && panes_covered());
        quit();
    }
}

Test(pictures, go_when_a_signal_ends_the_program)
{
    const int signals[] = {SIGTERM, SIGABRT};
    for (size_t i = 0; i < PROTOCOLS * PLG_COUNT_OF(signals); i++) {
        start(models[i % PROTOCOLS], NULL);
        kill(session.pid, signals[i / PROTOCOLS]);
        cr_expect_eq(WTERMSIG(session_end()), signals[i / PROTOCOLS]);
        expect_restored();
        cr_expect(covered_until(0));
    }
}

Test(pictures, wait_for_a_stalled_link_while_typing_goes_on)
{
    session_start((struct launch){.model = models[0], .late = true});
    type(TRAIN);
    await(CURVE);
    const struct plg_text *answers = &session.graphics.answers;
    cr_assert_gt(write(session.master, answers->data, answers->length), 0);
    plg_text_free(&session.graphics.answers);
    AWAIT(session.graphics.pictures > 0);
    look(100);
    type("say live");
    await("polgrad> say live ");
    cr_expect_not(panes_covered());
    session.late = false;
    AWAIT(panes_covered());
    quit();
}

Test(pictures, come_when_a_late_terminal_answers_and_the_prompt_gets_none_of_it)
{
    for (size_t i = 0; i < PROTOCOLS; i++) {
        session_start((struct launch){.model = models[i], .late = true});
        type(TRAIN "say be");
        await(CURVE);
        await("polgrad> say be ");
        /* Each answer is cut in two, with the program given time to read the first part. */
        struct plg_text answers = session.graphics.answers;
        session.graphics.answers = (struct plg_text){0};
        for (size_t at = 0; at < answers.length; at++) {
            cr_assert_eq(write(session.master, answers.data + at, 1), 1);
            if (at >= 4 && answers.data[at - 4] == '\033' && answers.data[at - 3] != '\\')
                look(60);
        }
        plg_text_free(&answers);
        session.late = false;
        type("tween");
        AWAIT(panes_covered() && curve_top(60) > 0);
        await("^ polgrad> say between +F");
        quit();
    }
}

Test(pictures, are_not_sent_to_a_terminal_that_offers_none)
{
    session_start((struct launch){.model = {SHOWS_TEXT, 10, 20, .ink = 0xffffff}});
    type(TRAIN);
    await(CURVE);
    type("layout pixels\r");
    await("neither sixel nor kitty");
    await(CURVE); /* the screen may be half drawn */
    cr_expect_eq(session.graphics.pictures, 0);
    quit();
}
