/* The event loop. One thread waits for keys, signals and jobs, and draws when there is news. */
#include "tui/tui.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plot/glyph.h"
#include "tui/keyboard.h"
#include "tui/prompt.h"
#include "tui/screen.h"
#include "tui/signals.h"
#include "tui/terminal.h"

enum { WIDEST_TEXT = 120 };

/* Jobs may end by the thousand: only a key has a frame drawn sooner after the last than this. */
static const double FRAME_TIME = 0.02;

struct tui {
    struct plg_shell *shell;
    struct plg_screen screen;
    bool panes; /* otherwise lines are printed as they come */
    bool quit;
};

static void print(void *context, enum plg_style style, const char *line)
{
    struct tui *tui = context;
    if (tui->panes) {
        plg_log_add(&tui->screen.log, style, line);
        return;
    }
    struct plg_text shown = {0};
    for (const bool ascii = plg_terminal_is_ascii(); *line;)
        plg_glyph_add(&shown, plg_glyph_next(&line), ascii);
    plg_prompt_hide();
    puts(plg_text_string(&shown));
    fflush(stdout);
    plg_text_free(&shown);
}

static size_t width(void *context)
{
    (void)context;
    int columns, lines;
    plg_terminal_size(&columns, &lines);
    return (size_t)fmin(fmax(columns - 2, 20), WIDEST_TEXT);
}

static void entered(void *context, const char *line)
{
    struct tui *tui = context;
    if (!line) {
        tui->quit = true;
        return;
    }
    struct plg_text echo = {0};
    const size_t first_line = strcspn(line, "\n");
    plg_text_add(&echo, "> %.*s%s", (int)first_line, line, line[first_line] ? " …" : "");
    plg_log_begin_turn(&tui->screen.log, *line ? echo.data : NULL);
    plg_text_free(&echo);
    plg_shell_type(tui->shell, line);
}

static void list(void *context, char *const *words, size_t count)
{
    struct tui *tui = context;
    size_t widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = strlen(words[i]) > widest ? strlen(words[i]) : widest;
    const size_t across = width(tui) > widest ? (width(tui) + 2) / (widest + 2) : 1;
    const size_t rows = (count + across - 1) / across;
    plg_log_begin_turn(&tui->screen.log, "");
    for (size_t row = 0; row < rows; row++) {
        struct plg_text line = {0};
        for (size_t i = row; i < count; i += rows)
            plg_text_add(&line, "%-*s", i + rows < count ? (int)widest + 2 : 0, words[i]);
        print(tui, PLG_STYLE_PLAIN, plg_text_string(&line));
        plg_text_free(&line);
    }
}

static void scroll(void *context, int pages)
{
    plg_log_scroll(&((struct tui *)context)->screen.log, pages);
}

static void take_terminal(void *context)
{
    if (((struct tui *)context)->panes)
        plg_terminal_enter();
    else
        plg_prompt_hand_over(true);
    plg_prompt_resize();
}

static void interrupt(struct tui *tui)
{
    struct plg_view *view = plg_shell_view(tui->shell);
    if (view->keys)
        plg_view_press(view, PLG_PRESS_ESCAPE);
    else if (!plg_shell_interrupt(tui->shell) && !plg_prompt_clear())
        print(tui, PLG_STYLE_NOTE, "Nothing is running. To leave, type quit or press Ctrl-D.");
}

static bool handle_signals(struct tui *tui)
{
    const struct plg_signals signals = plg_signals_take();
    tui->quit |= signals.end;
    if (signals.interrupt)
        interrupt(tui);
    if (signals.suspend) {
        if (tui->panes)
            plg_terminal_leave();
        else
            plg_prompt_hand_over(false);
        plg_signals_suspend();
    }
    /* Ctrl-C too, as it makes the terminal drop output that it has not yet shown. */
    if (signals.resize || signals.suspend || signals.resumed || signals.interrupt)
        take_terminal(tui);
    return signals.woken;
}

/* The shell is polled after each key, since a command may take over those that follow. */
static bool read_keys(struct tui *tui)
{
    struct plg_view *view = plg_shell_view(tui->shell);
    const double enough = plg_clock() + FRAME_TIME;
    bool any = false;
    while (!tui->quit && plg_clock() < enough && plg_keyboard_ready(0)) {
        enum plg_press press;
        if (!view->keys)
            plg_prompt_read();
        else if (plg_keyboard_press(&press))
            plg_view_press(view, press);
        plg_shell_poll(tui->shell);
        tui->quit |= plg_keyboard_ended() || plg_shell_activity(tui->shell).quit;
        any = true;
    }
    return any;
}

static void wait_for_news(double seconds)
{
    struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = plg_signals_descriptor(), .events = POLLIN}};
    poll(sources, 2, seconds > 1e6 ? -1 : (int)ceil(1e3 * fmax(seconds, 0)));
}

static void run_loop(struct tui *tui)
{
    double drawn = 0, frame_due = 0, poll_due = INFINITY;
    for (;;) {
        if (handle_signals(tui) || plg_clock() >= poll_due)
            frame_due = fmin(frame_due, drawn + FRAME_TIME);
        if (read_keys(tui))
            frame_due = 0;
        poll_due = plg_clock() + plg_shell_poll(tui->shell);
        if (tui->quit || plg_shell_activity(tui->shell).quit)
            return;
        if (!tui->panes) {
            plg_prompt_show();
            frame_due = INFINITY;
        } else if (plg_clock() >= frame_due) {
            drawn = plg_clock();
            frame_due = drawn + fmax(plg_screen_draw(&tui->screen, tui->shell), FRAME_TIME);
        }
        wait_for_news(fmin(frame_due, poll_due) - plg_clock());
    }
}

static void greet(struct tui *tui)
{
    print(tui, PLG_STYLE_PLAIN,
          tui->panes ? "Type run to train the policy, watch to see it act, or help for the rest."
                     : "Type run to train the policy, plot to see how it went, or help for the rest.");
}

static enum plg_status serve(struct tui *tui, const struct plg_launch *launch, bool plain,
                             struct plg_error *error)
{
    const struct plg_front front = {.print = print,
                                    .width = width,
                                    .hooks = {plg_signals_thread_started, plg_signals_wake, tui},
                                    .interactive = true};
    PLG_TRY(plg_shell_alloc(launch, &front, &tui->shell, error));
    tui->panes = !plain && plg_terminal_open(&tui->screen.display);
    plg_shell_view(tui->shell)->on_screen = tui->panes;
    if (!launch->script && !launch->resume)
        greet(tui);
    plg_prompt_open(tui->shell, &(struct plg_prompt_hooks){entered, list, scroll, take_terminal, tui},
                    !tui->panes);
    run_loop(tui);
    plg_prompt_close();
    if (tui->panes)
        plg_terminal_close();
    tui->panes = false;
    plg_screen_free(&tui->screen);
    plg_shell_free(tui->shell);
    return PLG_OK;
}

int plg_tui_run(const struct plg_launch *launch, bool plain)
{
    struct tui *tui = calloc(1, sizeof *tui);
    struct plg_error error;
    enum plg_status status;
    if (tui && plg_signals_start()) {
        status = serve(tui, launch, plain, &error);
        plg_signals_stop();
    } else {
        status = PLG_FAIL(&error, PLG_IO, "cannot use the terminal: %s", strerror(errno));
    }
    free(tui);
    if (status != PLG_OK)
        fprintf(stderr, "polgrad: %s\n", error.message);
    return status != PLG_OK;
}
