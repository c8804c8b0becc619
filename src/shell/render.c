/* Showing a result, as text or as JSON. */
#include "shell/render.h"

#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "shell/markup.h"
#include "shell/session.h"

enum { SHOWN_ROWS = 64 };

static void print_matrix(const struct plg_shell *shell, const char *key, const json_t *rows)
{
    const size_t height = json_array_size(rows), length = json_array_size(json_array_get(rows, 0));
    const size_t shown = plg_min(length, (plg_shell_width(shell) - 2) / 13);
    struct plg_text line = {0}, cell = {0};
    plg_text_add(&line, "%s (%zu × %zu%s)", key, height, length,
                 shown < length || height > SHOWN_ROWS ? "; --json gives it all" : "");
    plg_shell_emit(shell, PLG_STYLE_HEADING, &line);
    for (size_t i = 0; i < plg_min(height, SHOWN_ROWS); i++) {
        for (size_t j = 0; j < shown; j++) {
            plg_spell_value(json_array_get(json_array_get(rows, i), j), &cell);
            plg_text_add(&line, " %12s", plg_text_string(&cell));
            plg_text_free(&cell);
        }
        plg_text_add(&line, "%s", shown < length ? " …" : "");
        plg_shell_emit(shell, PLG_STYLE_PLAIN, &line);
    }
}

void plg_render_array(const struct plg_call *call, const char *label, json_t *array)
{
    const struct plg_shell *shell = call->shell;
    const json_t *first = json_array_get(array, 0);
    if (json_is_object(first)) {
        plg_render_table(call, array);
    } else if (json_is_array(first)) {
        print_matrix(shell, label, array);
    } else if (first) {
        struct plg_text line = {0}, list = {0};
        plg_text_add(&line, "%s ", label);
        plg_spell_value(array, &list);
        plg_shell_flow(shell, PLG_STYLE_PLAIN, &line, plg_text_string(&list), 2,
                       plg_shell_width(shell));
        plg_text_free(&list);
    }
}

void plg_render_fields(const struct plg_call *call,
                       void (*spell_field)(const struct plg_call *call, const char *key,
                                           const json_t *value, struct plg_text *out))
{
    const struct plg_shell *shell = call->shell;
    struct plg_text line = {0}, field = {0};
    const char *key;
    json_t *value;
    json_object_foreach(call->result, key, value)
    {
        spell_field(call, key, value, &field);
        if (field.length == 0)
            continue;
        if (line.length > 0 && plg_text_columns(line.data, line.length) + 3 +
                                       plg_text_columns(field.data, field.length) >
                                   plg_shell_width(shell))
            plg_shell_emit(shell, PLG_STYLE_PLAIN, &line);
        plg_text_add(&line, "%s%s", line.length ? " · " : "", plg_text_string(&field));
        plg_text_free(&field);
    }
    if (line.length > 0)
        plg_shell_emit(shell, PLG_STYLE_PLAIN, &line);
}

void plg_spell_field(const char *key, const json_t *value, struct plg_text *out)
{
    if (json_is_true(value)) {
        plg_text_add(out, "%s", key);
    } else if (strcmp(key, "command") != 0 && (json_is_string(value) || json_is_number(value))) {
        plg_text_add(out, "%s ", key);
        plg_spell_value(value, out);
    }
}

static void spell_plain_field(const struct plg_call *call, const char *key, const json_t *value,
                              struct plg_text *out)
{
    (void)call;
    plg_spell_field(key, value, out);
}

static void render_everything(const struct plg_call *call)
{
    plg_render_fields(call, spell_plain_field);
    const char *key;
    json_t *value;
    json_object_foreach(call->result, key, value)
    {
        plg_render_array(call, key, value);
    }
}

static enum plg_style style_of(const json_t *saying)
{
    return (enum plg_style)json_integer_value(json_array_get(saying, 0));
}

static bool is_note(const json_t *saying)
{
    return style_of(saying) != PLG_STYLE_PLAIN && style_of(saying) != PLG_STYLE_HEADING;
}

static void print_sayings(const struct plg_invocation *invocation, bool notes)
{
    for (size_t i = 0; i < json_array_size(invocation->said); i++) {
        const json_t *saying = json_array_get(invocation->said, i);
        if (is_note(saying) == notes &&
            (!invocation->quiet || style_of(saying) == PLG_STYLE_WARNING))
            plg_shell_print(invocation->call.shell, style_of(saying),
                            json_string_value(json_array_get(saying, 1)));
    }
}

static void print_json(const struct plg_shell *shell, json_t *result, const json_t *said)
{
    struct plg_text text = {0};
    json_t *notes = json_array();
    for (size_t i = 0; i < json_array_size(said); i++) {
        json_t *words = json_array_get(json_array_get(said, i), 1);
        if (is_note(json_array_get(said, i)))
            json_array_append(notes, words);
        else
            plg_text_add(&text, "%s%s", text.length ? "\n" : "", json_string_value(words));
    }
    if (text.data)
        plg_put_string(result, "text", text.data);
    if (json_array_size(notes) > 0)
        json_object_set(result, "notes", notes);
    char *line = json_dumps(result, 0);
    shell->front.print(shell->front.hooks.context, line ? PLG_STYLE_PLAIN : PLG_STYLE_ERROR,
                       line ? line : "out of memory");
    free(line);
    json_decref(notes);
    plg_text_free(&text);
}

/* A table can be exported even if it was not shown. */
static void lay_out_unseen(const struct plg_call *call)
{
    call->shell->muted = true;
    (call->render ? call->render : render_everything)(call);
    call->shell->muted = false;
}

void plg_render(struct plg_invocation *invocation)
{
    const struct plg_call *call = &invocation->call;
    if ((call->front->json || invocation->quiet) && !call->terse && plg_get_row(call->result, 0))
        lay_out_unseen(call);
    if (call->front->json) {
        if (!invocation->from_options)
            print_json(call->shell, call->result, invocation->said);
        return;
    }
    print_sayings(invocation, false);
    if (!call->terse && !invocation->quiet)
        (call->render ? call->render : render_everything)(call);
    print_sayings(invocation, true);
}

void plg_call_reword_for_handout(struct plg_call *call, const char *words)
{
    json_t *said = plg_invocation_of(call)->said;
    json_array_append_new(json_array_get(said, json_array_size(said) - 1), json_string(words));
}

static void add_sayings(const struct plg_invocation *invocation, bool notes, bool quiet,
                        struct plg_text *html)
{
    for (size_t i = 0; i < json_array_size(invocation->said); i++) {
        const json_t *saying = json_array_get(invocation->said, i);
        const char *words = json_string_value(json_array_get(saying, json_array_size(saying) - 1));
        if (is_note(saying) == notes && (!quiet || style_of(saying) == PLG_STYLE_WARNING) &&
            words && *words)
            plg_html_add_lines(html, style_of(saying), words);
    }
}

/* The time that it took is left out, so that the same commands give the same page. */
static void add_fields(struct plg_call *call, struct plg_text *html)
{
    json_t *whole = call->result;
    const bool on_screen = call->view->on_screen;
    call->result = json_object_get(whole, "seconds") ? json_copy(whole) : json_incref(whole);
    json_object_del(call->result, "seconds");
    call->view->on_screen = false;
    call->shell->html = html;
    (call->render ? call->render : render_everything)(call);
    call->shell->html = NULL;
    call->view->on_screen = on_screen;
    json_decref(call->result);
    call->result = whole;
}

/* A figure stands for what `plot` and `watch` say where there are no panes. */
void plg_render_html(struct plg_invocation *invocation, struct plg_text *html)
{
    const struct plg_call *call = &invocation->call;
    const struct plg_script *script = invocation->active->script;
    const bool quiet = (script && script->quiet) || call->command == &plg_command_plot ||
                       call->command == &plg_command_watch;
    add_sayings(invocation, false, quiet, html);
    if (!call->terse && !quiet)
        add_fields(&invocation->call, html);
    add_sayings(invocation, true, quiet, html);
}

void plg_render_failure(const struct plg_shell *shell, const struct plg_call *call,
                        const struct plg_error *error)
{
    const bool stopped = error->status == PLG_CANCELLED;
    const char *message = stopped ? "stopped" : error->message;
    if (!shell->front.json || !shell->front.keep_going) {
        plg_shell_print(shell, stopped ? PLG_STYLE_NOTE : PLG_STYLE_ERROR, message);
        return;
    }
    json_t *failure = json_object();
    const char *known = call ? json_string_value(json_object_get(call->result, "command")) : NULL;
    const char *typed = call && call->count > 0 ? call->words[0] : "";
    plg_put_string(failure, "command", known ? known : typed);
    plg_put_string(failure, "error", message);
    print_json(shell, failure, NULL);
    json_decref(failure);
}
