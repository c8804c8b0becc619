/* The event loop. One thread waits for keys, signals and jobs, and draws when there is news. */
#include "tui/tui.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plot/glyph.h"
#include "tui/host.h"
#include "tui/keyboard.h"
#include "tui/mouse.h"
#include "tui/prompt.h"
#include "tui/screen.h"
#include "tui/signals.h"
#include "tui/terminal.h"
#include "view/pane.h"

enum { WIDEST_TEXT = 120, SAVE_SECONDS = 30, STOP_SECONDS = 5 };

/* Jobs may end by the thousand: only a key has a frame drawn sooner after the last than this. */
static const double FRAME_TIME = 0.02;
/* How often the plain prompt looks at a command's progress. */
static const double PLAIN_TIME = 0.2;
/* How long the first frame waits to learn whether it may be in pixels. */
static const double ANSWER_TIME = 0.025;

struct tui {
    struct plg_shell *shell;
    struct plg_screen screen;
    bool panes; /* otherwise lines are printed as they come */
    bool quit;
    double drawn, frame_due; /* on plg_clock() */
    bool in_lesson;          /* when the last line was printed */
};

static void print(void *context, enum plg_style style, const char *line)
{
    struct tui *tui = context;
    if (tui->panes) {
        /* A long reply from just before a lesson would otherwise hide the lesson's words. */
        const bool in_lesson = tui->shell && plg_shell_activity(tui->shell).screen > 0;
        if (in_lesson && !tui->in_lesson)
            plg_log_begin_turn(&tui->screen.log, NULL);
        tui->in_lesson = in_lesson;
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
    struct tui *tui = context;
    if (tui->panes)
        plg_terminal_enter();
    else
        plg_prompt_hand_over(true);
    plg_pictures_forget(&tui->screen.pictures);
    plg_prompt_resize();
}

/* Returns whether to give up the line that is being typed. */
static bool interrupt(struct tui *tui)
{
    struct plg_view *view = plg_shell_view(tui->shell);
    if (view->keys) {
        plg_view_press(view, PLG_PRESS_ESCAPE);
        return false;
    }
    if (plg_shell_interrupt(tui->shell))
        return false;
    if (!plg_prompt_in_use())
        print(tui, PLG_STYLE_NOTE, "Nothing is running. To leave, type quit or press Ctrl-D.");
    return true;
}

static void handle_job_control(struct tui *tui, struct plg_signals signals)
{
    if (signals.suspend) {
        if (tui->panes)
            plg_terminal_leave();
        else
            plg_prompt_hand_over(false);
        plg_signals_suspend();
    }
    /* At the plain prompt, Ctrl-C makes the terminal drop output that it has not yet shown. */
    if (signals.resize || signals.suspend || signals.resumed || (signals.interrupt && !tui->panes))
        take_terminal(tui);
}

static void wait_for_news(double seconds)
{
    struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = plg_signals_descriptor(), .events = POLLIN}};
    poll(sources, 2, seconds > 1e6 ? -1 : (int)ceil(1e3 * fmax(seconds, 0)));
}

/* Keys that are waiting come before a frame, but not for ever. */
static void refresh(struct tui *tui, bool key_waiting)
{
    const double now = plg_clock();
    if (!tui->panes) {
        struct plg_text label = {0};
        plg_status_brief(tui->shell, &label);
        plg_text_add(&label, PLG_PROMPT);
        plg_prompt_show(plg_text_string(&label));
        plg_text_free(&label);
        tui->frame_due = plg_shell_activity(tui->shell).command ? now + PLAIN_TIME : INFINITY;
        return;
    }
    if (key_waiting && now <= tui->drawn + 5 * FRAME_TIME)
        return;
    if (plg_terminal_take_answers())
        tui->frame_due = 0;
    if (now >= tui->frame_due) {
        tui->drawn = now;
        tui->frame_due = now + fmax(plg_screen_draw(&tui->screen, tui->shell), FRAME_TIME);
    }
    if (plg_pictures_send(&tui->screen.pictures))
        tui->frame_due = 0;
}

/* A command is run before the next event, which may depend on it. Returns whether there is one. */
static bool follow_mouse(struct tui *tui)
{
    struct plg_text command = {0};
    struct plg_mouse_event event;
    while (tui->panes && !command.length && plg_mouse_event_take(&event)) {
        plg_mouse_act(&tui->screen, tui->shell, event, &command);
        tui->frame_due = fmin(tui->frame_due, tui->drawn + FRAME_TIME);
    }
    const bool any = command.length > 0;
    if (any)
        entered(tui, command.data);
    plg_text_free(&command);
    return any;
}

static bool await_key(void *context)
{
    struct tui *tui = context;
    struct plg_view *view = plg_shell_view(tui->shell);
    for (double poll_due = INFINITY;;) {
        const struct plg_signals signals = plg_signals_take();
        /* The thread may hold a lock of malloc's, behind which anything else could get stuck. */
        if (signals.crashed)
            plg_shell_autosave(tui->shell);
        if (signals.woken || plg_clock() >= poll_due)
            tui->frame_due = fmin(tui->frame_due, tui->drawn + FRAME_TIME);
        handle_job_control(tui, signals);
        const bool give_up = signals.interrupt && interrupt(tui);
        poll_due = plg_clock() + plg_shell_poll(tui->shell);
        tui->quit |= signals.end || plg_keyboard_ended() || plg_shell_activity(tui->shell).quit;
        if (tui->quit)
            plg_prompt_hide();
        if (tui->quit || give_up)
            return false;
        const bool key_waiting = plg_keyboard_ready(0);
        if (follow_mouse(tui))
            continue;
        refresh(tui, key_waiting);
        if (!key_waiting) {
            wait_for_news(fmin(tui->frame_due, poll_due) - plg_clock());
            continue;
        }
        tui->frame_due = 0;
        enum plg_press press;
        if (!view->keys)
            return true;
        if (plg_keyboard_press(&press))
            plg_view_press(view, press);
    }
}

static void greet(struct tui *tui)
{
    struct plg_text glossary = {0};
    plg_text_add(&glossary, "The top line: ");
    const size_t start = glossary.length;
    plg_run_glossary(plg_shell_lab(tui->shell)->current, &glossary);
    if (tui->panes && glossary.length > start) {
        plg_text_add(&glossary, ".");
        print(tui, PLG_STYLE_NOTE, plg_text_string(&glossary));
    }
    plg_text_free(&glossary);
    print(tui, PLG_STYLE_PLAIN,
          tui->panes
              ? "Type run to train the policy, watch to see it act, lesson to learn, or help."
              : "Type run to train the policy, plot to see the curves, lesson to learn, or help.");
}

/* The workspace is saved first, since work that is stuck in a plug-in will never stop. Only after a
 * crash may saving get stuck too. */
static void leave(struct tui *tui)
{
    plg_signals_set_deadline(plg_signals_take().crashed ? SAVE_SECONDS : 0);
    const double started = plg_clock();
    plg_shell_autosave(tui->shell);
    plg_signals_end_if_crashed();
    /* What training adds before it stops is saved too, which takes about as long again. */
    plg_signals_set_deadline(STOP_SECONDS + (unsigned)(3 * (plg_clock() - started)));
    plg_screen_free(&tui->screen);
    plg_shell_free(tui->shell);
}

static enum plg_status serve(struct tui *tui, const struct plg_launch *launch, bool plain,
                             struct plg_error *error)
{
    const struct plg_front front = {.print = print,
                                    .width = width,
                                    .hooks = {plg_signals_thread_started, plg_signals_wake, tui},
                                    .interactive = true};
    PLG_TRY(plg_shell_alloc(launch, &front, &tui->shell, error));
    plg_host_lend_terminfo();
    tui->panes = !plain && plg_terminal_open(&tui->screen.display);
    plg_shell_view(tui->shell)->on_screen = tui->panes;
    tui->drawn = plg_clock();
    tui->frame_due = tui->drawn + ANSWER_TIME;
    if (!launch->script && !launch->resume)
        greet(tui);
    plg_prompt_open(
        tui->shell,
        &(struct plg_prompt_hooks){await_key, entered, list, scroll, take_terminal, tui},
        !tui->panes);
    plg_host_withdraw_terminfo();
    while (!tui->quit)
        plg_prompt_read_line();
    plg_prompt_close();
    if (tui->panes)
        plg_terminal_close();
    tui->panes = false;
    leave(tui);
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
