#include "probe/ask.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static int run(const char *commands, const char *options, size_t threads, struct plg_text *out)
{
    struct plg_text line = {0};
    plg_text_add(&line, "'" TEST_BUILD_DIR "/polgrad' %s --threads %zu -c '%s' 2>&1", options,
                 threads, commands);
    FILE *pipe = popen(plg_text_string(&line), "r");
    cr_assert(pipe);
    char chunk[4096];
    while (fgets(chunk, sizeof chunk, pipe))
        plg_text_add(out, "%s", chunk);
    plg_text_free(&line);
    return pclose(pipe);
}

json_t *ask(const char *name, size_t threads, const char *format, ...)
{
    static char commands[1 << 15];
    va_list arguments;
    va_start(arguments, format);
    cr_assert_lt(vsnprintf(commands, sizeof commands, format, arguments), (int)sizeof commands);
    va_end(arguments);
    struct plg_text out = {0};
    const int status = run(commands, "--json", threads, &out);
    cr_assert_eq(status, 0, "%s", plg_text_string(&out));
    json_t *replies = json_array();
    for (const char *line = plg_text_string(&out); *line; line += strcspn(line, "\n") + 1) {
        json_t *reply = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        cr_assert(reply, "%s", line);
        if (strcmp(json_string_value(json_object_get(reply, "command")), name) == 0)
            json_array_append(replies, reply);
        json_decref(reply);
    }
    plg_text_free(&out);
    cr_assert_gt(json_array_size(replies), 0);
    return replies;
}

static void expect_text(const char *commands, bool succeeds, const char *text)
{
    struct plg_text out = {0};
    cr_expect_eq(run(commands, "", 1, &out) == 0, succeeds, "%s", commands);
    cr_expect(strstr(plg_text_string(&out), text), "%s: %s", commands, plg_text_string(&out));
    plg_text_free(&out);
}

void expect_refusal(const char *commands, const char *cause)
{
    expect_text(commands, false, cause);
}

void expect_shown(const char *commands, const char *text)
{
    expect_text(commands, true, text);
}

double number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    cr_assert(json_is_number(value) || json_is_null(value), "no number called %s", key);
    return json_is_null(value) ? NAN : json_number_value(value);
}

double cell(const json_t *reply, size_t row, const char *key)
{
    return number(json_array_get(json_object_get(reply, "rows"), row), key);
}

size_t row_count(const json_t *reply)
{
    return json_array_size(json_object_get(reply, "rows"));
}
