/* Words and numbers as lines of the screen's width. */
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "shell/markup.h"
#include "shell/render.h"
#include "shell/session.h"

enum { WIDEST = 110, HANDOUT_WIDTH = 90, NARROWEST = 20, ENTRY_INDENT = 15, SHOWN_NUMBERS = 256 };

size_t plg_shell_width(const struct plg_shell *shell)
{
    const struct plg_front *front = &shell->front;
    if (shell->html)
        return HANDOUT_WIDTH;
    return front->width ? plg_max(front->width(front->hooks.context), NARROWEST) : 80;
}

static void trim(struct plg_text *line)
{
    while (line->length > 0 && line->data[line->length - 1] == ' ')
        line->data[--line->length] = '\0';
}

void plg_shell_emit(const struct plg_shell *shell, enum plg_style style, struct plg_text *lines)
{
    if (shell->html)
        plg_html_add_lines(shell->html, style, plg_text_string(lines));
    if (shell->muted || shell->html) {
        plg_text_free(lines);
        return;
    }
    trim(lines);
    const char *line = plg_text_string(lines);
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        shell->front.print(shell->front.hooks.context, style, line);
    }
    shell->front.print(shell->front.hooks.context, style, line);
    plg_text_free(lines);
}

static size_t columns_of(const struct plg_text *text)
{
    return plg_text_columns(plg_text_string(text), text->length);
}

/* Continues `line` with the words up to a newline, breaking it into indented lines. */
static void wrap(struct plg_text *line, const char *words, size_t indent, size_t width)
{
    size_t used = columns_of(line);
    while (*words && *words != '\n') {
        const size_t bytes = strcspn(words, " \n"), gap = strspn(words + bytes, " ");
        const size_t columns = plg_text_columns(words, bytes);
        if (used > indent && used + columns > width) {
            trim(line);
            plg_text_add(line, "\n%*s", (int)indent, "");
            used = indent;
        }
        plg_text_add(line, "%.*s", (int)(bytes + gap), words);
        used += columns + gap;
        words += bytes + gap;
    }
}

void plg_shell_flow(const struct plg_shell *shell, enum plg_style style, struct plg_text *line,
                    const char *words, size_t indent, size_t width)
{
    wrap(line, words, indent, width);
    plg_shell_emit(shell, style, line);
}

void plg_call_say_entry(struct plg_call *call, const char *label, const char *text)
{
    struct plg_text entry = {0};
    plg_text_add(&entry, "  %-*s  ", ENTRY_INDENT - 4, label);
    wrap(&entry, text, ENTRY_INDENT, plg_min(plg_shell_width(call->shell), WIDEST));
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&entry));
    plg_text_free(&entry);
}

static const char *next_line(const char *text)
{
    const char *end = strchr(text, '\n');
    return end ? end + 1 : NULL;
}

void plg_shell_print(const struct plg_shell *shell, enum plg_style style, const char *text)
{
    struct plg_text clean = {0}, line = {0};
    plg_text_add_clean(&clean, text);
    /* In batch an error stays on one line, for whatever reads it. */
    const bool whole = style == PLG_STYLE_ERROR && !shell->front.interactive;
    for (const char *at = plg_text_string(&clean); at; at = next_line(at))
        plg_shell_flow(shell, style, &line, at, 0,
                       whole || *at == ' ' ? SIZE_MAX : plg_min(plg_shell_width(shell), WIDEST));
    plg_text_free(&clean);
}

static void spell(const json_t *value, struct plg_text *out)
{
    if (json_is_string(value))
        plg_text_add(out, "%s", json_string_value(value));
    else if (json_is_integer(value))
        plg_text_add(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        plg_text_add(out, "%.6g", json_real_value(value));
    else if (json_is_boolean(value))
        plg_text_add(out, json_is_true(value) ? "yes" : "no");
    else if (json_is_null(value))
        plg_text_add(out, "-");
}

void plg_spell_value(const json_t *value, struct plg_text *out)
{
    const size_t count = json_array_size(value);
    spell(value, out);
    for (size_t i = 0; i < plg_min(count, SHOWN_NUMBERS); i++) {
        plg_text_add(out, "%s", i ? ", " : "");
        spell(json_array_get(value, i), out);
    }
    if (count > SHOWN_NUMBERS)
        plg_text_add(out, " and %zu more", count - SHOWN_NUMBERS);
}
