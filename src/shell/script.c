/* Texts of commands, typed or read from files, and the stack in which they call each other. */
#include <stdlib.h>
#include <string.h>

#include "shell/session.h"

enum { MAX_SCRIPT_DEPTH = 32 };

struct plg_script *plg_script_alloc(const char *text, const char *name, size_t line)
{
    const size_t size = strlen(text) + 1, name_size = name ? strlen(name) + 1 : 0;
    struct plg_script *script = calloc(1, sizeof *script + size + name_size);
    if (!script)
        return NULL;
    script->reader = (struct plg_script_reader){memcpy(script->text, text, size), line};
    plg_lines_join(script->text);
    script->name = name ? memcpy(script->text + size, name, name_size) : NULL;
    return script;
}

void plg_script_pop(struct plg_script **list)
{
    struct plg_script *script = *list;
    *list = script->next;
    plg_text_free(&script->lesson.name);
    plg_run_release(script->lesson.students_run);
    free(script);
}

void plg_scripts_drop(struct plg_script **list)
{
    while (*list)
        plg_script_pop(list);
}

bool plg_script_peek(const struct plg_script *script, struct plg_statement *statement)
{
    struct plg_script_reader reader = script->reader;
    return plg_statement_next(&reader, statement);
}

enum plg_status plg_call_source(struct plg_call *call, const char *path, const char *text,
                                struct plg_error *error)
{
    struct plg_active_line *active = plg_invocation_of(call)->active;
    size_t depth = 0;
    for (const struct plg_script *script = active->script; script; script = script->next)
        depth++;
    if (depth > MAX_SCRIPT_DEPTH)
        return PLG_FAIL(error, PLG_TOO_LARGE, "scripts may call each other only %d deep",
                        MAX_SCRIPT_DEPTH);
    struct plg_script *script = plg_script_alloc(text, path, 1);
    if (!script)
        return PLG_NO_MEMORY(error);
    script->is_file = true;
    script->next = active->script;
    active->script = script;
    return PLG_OK;
}

static bool is_echoed(const struct plg_statement *statement)
{
    const struct plg_command *command = plg_statement_command(statement);
    return !command || command->topic != PLG_TOPIC_SCRIPT;
}

void plg_script_echo(const struct plg_shell *shell, struct plg_script *script,
                     struct plg_statement statement)
{
    if (statement.line == script->echoed || !is_echoed(&statement))
        return;
    script->echoed = statement.line;
    struct plg_script_reader reader = script->reader;
    struct plg_text text = {0};
    do {
        if (is_echoed(&statement))
            plg_text_add(&text, "%s%.*s", text.length ? "; " : "> ", (int)statement.length,
                         statement.text);
    } while (plg_statement_next(&reader, &statement) && statement.line == script->echoed);
    plg_shell_print(shell, PLG_STYLE_ECHO, plg_text_string(&text));
    plg_text_free(&text);
}
