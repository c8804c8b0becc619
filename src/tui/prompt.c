#include "tui/prompt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <readline/readline.h>

#include "plot/glyph.h"
#include "shell/keys.h"
#include "tui/keyboard.h"
#include "tui/recall.h"
#include "tui/signals.h"
#include "tui/terminal.h"

/* Readline's hooks carry no context. */
static struct {
    struct plg_shell *shell;
    struct plg_prompt_hooks hooks;
    bool plain, hidden, given_up;
    FILE *sink;
} prompt;

/* Escape leaves `tune` and `cursor`, so a spare one is common. Where there is nothing to edit, it
 * must not turn the next letter into a Meta key. */
static bool is_spare_escape(int byte)
{
    return byte == ESC && !plg_prompt_in_use() && rl_get_keymap() == emacs_standard_keymap &&
           !plg_keyboard_ready(PLG_SEQUENCE_WAIT);
}

/* Readline unwinds from any state at the end of its input, so that is how a line is given up. */
static int on_getc(FILE *stream)
{
    (void)stream;
    int byte = plg_keyboard_pasting() ? plg_keyboard_byte() : EOF;
    while (byte == EOF && !prompt.given_up) {
        prompt.given_up = !prompt.hooks.await_key(prompt.hooks.context);
        byte = prompt.given_up ? EOF : plg_keyboard_byte();
        byte = is_spare_escape(byte) ? EOF : byte;
    }
    return byte;
}

/* Left to itself, Readline would miss keys that we have read, and take a report for one. */
static int on_input_available(void)
{
    return plg_keyboard_ready(rl_set_keyboard_input_timeout(-1) / 1000);
}

static char **on_complete(const char *word, int start, int end)
{
    (void)word;
    return plg_completion_matches(prompt.shell, start, end);
}

static void on_matches(char **matches, int count, int longest)
{
    (void)longest;
    prompt.hooks.list(prompt.hooks.context, matches + 1, (size_t)count);
}

static void draw_later(void)
{
}

static int press_function_key(size_t index)
{
    prompt.hooks.entered(prompt.hooks.context,
                         plg_function_key_command(&plg_function_keys[index], prompt.shell));
    return 0;
}

static int scroll_log(int pages)
{
    prompt.hooks.scroll(prompt.hooks.context, pages);
    return 0;
}

static int repaint(void)
{
    prompt.hooks.repaint(prompt.hooks.context);
    return 0;
}

#define ACTION(name, call)              \
    static int name(int count, int key) \
    {                                   \
        (void)count, (void)key;         \
        return call;                    \
    }
ACTION(on_f1, press_function_key(0))
ACTION(on_f2, press_function_key(1))
ACTION(on_f3, press_function_key(2))
ACTION(on_f4, press_function_key(3))
ACTION(on_f5, press_function_key(4))
ACTION(on_f6, press_function_key(5))
ACTION(on_f7, press_function_key(6))
ACTION(on_f8, press_function_key(7))
ACTION(on_page_up, scroll_log(-1))
ACTION(on_page_down, scroll_log(1))
ACTION(on_repaint, repaint())

static void bind_everywhere(const char *sequence, rl_command_func_t *function)
{
    const Keymap maps[] = {emacs_standard_keymap, vi_insertion_keymap, vi_movement_keymap};
    /* Readline reads a backslash as an escape, and no key of ours sends one. */
    for (size_t i = 0; sequence && i < PLG_COUNT_OF(maps); i++)
        rl_bind_keyseq_in_map(sequence, function, maps[i]);
}

static void define(const char *name, const char *sequence, rl_command_func_t *function)
{
    rl_add_defun(name, function, -1);
    bind_everywhere(sequence, function);
}

/* Before Readline starts, so that ~/.inputrc has the last word. */
static void bind_keys(void)
{
    static rl_command_func_t *const functions[PLG_FUNCTION_KEYS] = {on_f1, on_f2, on_f3, on_f4,
                                                                    on_f5, on_f6, on_f7, on_f8};
    bind_everywhere("\033[", rl_skip_csi_sequence);
    for (size_t i = 0; i < PLG_FUNCTION_KEYS; i++) {
        char capability[8];
        snprintf(capability, sizeof capability, "kf%zu", i + 1);
        define(plg_function_keys[i].name, plg_terminal_key(capability), functions[i]);
    }
    define("polgrad-page-up", plg_terminal_key("kpp"), on_page_up);
    define("polgrad-page-down", plg_terminal_key("knp"), on_page_down);
    define("polgrad-repaint", "\f", on_repaint);
}

void plg_prompt_open(struct plg_shell *shell, const struct plg_prompt_hooks *hooks, bool plain)
{
    prompt.shell = shell;
    prompt.hooks = *hooks;
    prompt.plain = plain;
    rl_readline_name = "polgrad";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_getc_function = on_getc;
    rl_input_available_hook = on_input_available;
    /* Escape and then Enter would switch to vi mode, unannounced. */
    rl_unbind_function_in_map(rl_vi_editing_mode, emacs_meta_keymap);
    rl_attempted_completion_function = on_complete;
    rl_completer_word_break_characters = " \t\n;=";
    rl_variable_bind("keyseq-timeout", "50");
    rl_variable_bind("completion-ignore-case", "on");
    rl_variable_bind("show-all-if-ambiguous", "on");
    if (plain) {
        /* Asking or paging would hold up the event loop. */
        rl_variable_bind("completion-query-items", "0");
        rl_variable_bind("page-completions", "off");
    } else {
        rl_prep_term_function = NULL;
        rl_deprep_term_function = NULL;
        rl_outstream = prompt.sink = fopen("/dev/null", "w");
        rl_completion_display_matches_hook = on_matches;
        bind_keys();
    }
    rl_initialize();
    /* Set any earlier, this makes Readline take the terminal for a dumb one, without Home or End.
     */
    if (!plain)
        rl_redisplay_function = draw_later;
    else if (strcmp(rl_variable_value("enable-bracketed-paste"), "on") == 0)
        plg_signals_set_reset(PLG_PASTE_OFF);
    plg_history_load();
}

void plg_prompt_close(void)
{
    if (prompt.sink)
        fclose(prompt.sink);
    prompt.plain = false;
}

void plg_prompt_read_line(void)
{
    prompt.given_up = prompt.hidden = false;
    char *line = readline(PLG_PROMPT);
    plg_history_forget_edits();
    if (line && !prompt.given_up)
        plg_history_add(line);
    if (!prompt.given_up)
        prompt.hooks.entered(prompt.hooks.context, line);
    free(line);
}

bool plg_prompt_in_use(void)
{
    return rl_end > 0 || RL_ISSTATE(RL_STATE_ISEARCH | RL_STATE_NSEARCH);
}

void plg_prompt_resize(void)
{
    int columns, lines;
    plg_terminal_size(&columns, &lines);
    plg_prompt_hide();
    rl_set_screen_size(lines, columns);
}

void plg_prompt_hide(void)
{
    if (prompt.plain && !prompt.hidden) {
        rl_clear_visible_line();
        fflush(stdout);
        prompt.hidden = true;
    }
}

void plg_prompt_show(const char *label)
{
    /* In these states Readline shows a prompt of its own. */
    if (!RL_ISSTATE(RL_STATE_ISEARCH | RL_STATE_NSEARCH | RL_STATE_NUMERICARG) &&
        strcmp(label, rl_prompt) != 0) {
        plg_prompt_hide();
        rl_set_prompt(label);
    }
    if (prompt.hidden)
        rl_forced_update_display();
    prompt.hidden = false;
}

void plg_prompt_hand_over(bool to_us)
{
    plg_prompt_hide();
    if (to_us)
        rl_prep_terminal(1);
    else
        rl_deprep_terminal();
}

/* A pasted line break is shown as the semicolon that it acts as. */
static void add_visible(struct plg_text *out, int from, int to)
{
    const size_t start = out->length;
    plg_text_add(out, "%.*s", to - from, rl_line_buffer + from);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == '\n')
            out->data[i] = ';';
}

int plg_prompt_draw(struct plg_cells *sheet, int line, int *end)
{
    const bool ascii = sheet->display.ascii, commanding = rl_get_keymap() == vi_movement_keymap;
    const char *label = rl_display_prompt ? rl_display_prompt : PLG_PROMPT;
    const int margin = sheet->columns > 2 * plg_text_width(PLG_PROMPT, ascii);
    int start = plg_cells_write(sheet, margin, line, 2 * sheet->columns / 3, margin ? label : ">",
                                (struct plg_pen){commanding ? PLG_ORANGE : PLG_BLUE, .bold = true});
    struct plg_text text = {0};
    add_visible(&text, 0, rl_point);
    /* A long line scrolls sideways by half a screen at a time. */
    const int room = sheet->columns - start - 1, jump = room > 1 ? room / 2 : 1;
    const int before = plg_text_width(plg_text_string(&text), ascii);
    const int hidden = before > room ? (before - room + jump - 1) / jump * jump : 0;
    const size_t skipped = plg_text_fit(plg_text_string(&text), hidden, ascii);
    const int cursor = start + plg_text_width(plg_text_string(&text) + skipped, ascii);
    add_visible(&text, rl_point, rl_end);
    *end = plg_cells_write(sheet, start, line, sheet->columns, plg_text_string(&text) + skipped,
                           (struct plg_pen){0});
    plg_text_free(&text);
    return cursor < sheet->columns ? cursor : sheet->columns - 1;
}
