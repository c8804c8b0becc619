#include "shell/parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char SPACES[] = " \t\f\v", JOINERS[] = "=<>,";
/* In $'…', a backslash and one of the first stand for that one of the second. */
static const char ESCAPES[] = "nrt\\", ESCAPED[] = "\n\r\t\\";

static bool is_in(char letter, const char *set)
{
    return letter && strchr(set, letter);
}

static bool has_escapes(const char *start, const char *quote)
{
    return *quote == '\'' && quote > start && quote[-1] == '$';
}

/* A quote counts only where a word or a value starts, so that "it's" needs no care. Gives the
 * closing quote, `at` if there is none on the line, or NULL if no quote opens here. */
static const char *closing_quote(const char *start, const char *at)
{
    const char *opening = at - has_escapes(start, at);
    if (!is_in(*at, "'\"") || (opening > start && !is_in(opening[-1], " \t='\"")))
        return NULL;
    const char *end = at + 1 + strcspn(at + 1, (const char[]){*at, '\n', '\r', '\0'});
    return *end == *at ? end : at;
}

static void skip_gaps(struct plg_script_reader *reader)
{
    for (const char *at = reader->next;; reader->next = ++at) {
        if (*at == '#')
            at += strcspn(at, "\r\n") - 1;
        else if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            reader->line++;
        else if (!is_in(*at, SPACES) && !is_in(*at, ";\r"))
            return;
    }
}

/* Whether a comment has begun on the line that reaches `end`. A quote may be open still. */
static bool in_comment(const char *text, const char *end)
{
    const char *line = end;
    while (line > text && line[-1] != '\n')
        line--;
    for (const char *at = line; at < end; at++) {
        if (*at == '#')
            return true;
        const char *closing =
            closing_quote(line, at) ? memchr(at + 1, *at, (size_t)(end - at - 1)) : at;
        if (!closing)
            return false;
        at = closing;
    }
    return false;
}

bool plg_line_goes_on(const char *line)
{
    const char *mark = strrchr(line, '\\');
    return mark && mark > line && mark[-1] == ' ' && mark[1 + strspn(mark + 1, " \t\r")] == '\n' &&
           !in_comment(line, mark);
}

void plg_lines_join(char *text)
{
    char *out = text;
    size_t breaks = 0;
    for (const char *at = text; *at;) {
        const bool marked = *at == '\\' && out > text && out[-1] == ' ';
        const char *end = marked ? at + 1 + strspn(at + 1, " \t\r") : at;
        if (marked && *end == '\n' && !in_comment(text, out)) {
            at = end + 1 + strspn(end + 1, SPACES);
            breaks++;
            continue;
        }
        const char letter = *out++ = *at++;
        for (; letter == '\n' && breaks > 0; breaks--)
            *out++ = '\n';
    }
    *out = '\0';
}

bool plg_statement_next(struct plg_script_reader *reader, struct plg_statement *statement)
{
    skip_gaps(reader);
    const char *start = reader->next, *at = start;
    for (; *at && !is_in(*at, ";#\r\n"); at++) {
        const char *closing = closing_quote(start, at);
        at = closing ? closing : at;
    }
    reader->next = at;
    while (at > start && is_in(at[-1], SPACES))
        at--;
    *statement = (struct plg_statement){start, (size_t)(at - start), reader->line};
    return at > start;
}

bool plg_hex_byte(const char *digits, char *byte)
{
    if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
        return false;
    *byte = (char)strtol((const char[]){digits[0], digits[1], '\0'}, NULL, 16);
    return true;
}

/* Gives the end of what it wrote, or NULL if a backslash means nothing. */
static char *unescape(const char *at, const char *end, char *out)
{
    for (; at < end; out++) {
        if (*at != '\\') {
            *out = *at++;
        } else if (is_in(at[1], ESCAPES)) {
            *out = ESCAPED[strchr(ESCAPES, at[1]) - ESCAPES];
            at += 2;
        } else if (at[1] == 'x' && plg_hex_byte(at + 2, out) && *out) {
            at += 4;
        } else {
            return NULL;
        }
    }
    return out;
}

enum plg_status plg_statement_words(const struct plg_statement *statement, struct plg_arena *arena,
                                    char ***words, size_t *count, struct plg_error *error)
{
    char *out = PLG_NEW(arena, char, statement->length + 1);
    *words = PLG_NEW(arena, char *, statement->length / 2 + 2);
    PLG_TRY(plg_arena_check(arena, "this command", error));
    const char *start = statement->text, *end = start + statement->length;
    *count = 0;
    (*words)[(*count)++] = out;
    for (const char *at = start; at < end;) {
        const char *closing = closing_quote(start, at);
        if (closing == at)
            return PLG_FAIL(error, PLG_INVALID, "a quote (%c) is not closed", *at);
        if (closing && has_escapes(start, at)) {
            if (!(out = unescape(at + 1, closing, out - 1)))
                return PLG_FAIL(
                    error, PLG_INVALID,
                    "in $'…', a backslash begins \\n, \\r, \\t, \\\\ or \\x01 to \\xff");
            *out = '\0';
            at = closing + 1;
        } else if (closing) {
            const size_t length = (size_t)(closing - at - 1);
            out = (char *)memcpy(out, at + 1, length) + length;
            at = closing + 1;
        } else if (is_in(*at, SPACES)) {
            const bool after_joiner = is_in(at[-1], JOINERS);
            at += strspn(at, SPACES);
            if (!after_joiner && !is_in(*at, JOINERS))
                (*words)[(*count)++] = ++out;
        } else {
            *out++ = *at++;
        }
    }
    return PLG_OK;
}

char *plg_statement_rest(const struct plg_statement *statement, struct plg_arena *arena)
{
    const char *at = statement->text, *end = at + statement->length;
    while (at < end && !is_in(*at, SPACES))
        at++;
    while (at < end && is_in(*at, SPACES))
        at++;
    if (end - at > 1 && closing_quote(at, at) == end - 1)
        at++, end--;
    char *rest = PLG_NEW(arena, char, (size_t)(end - at) + 1);
    return rest ? memcpy(rest, at, (size_t)(end - at)) : NULL;
}

static bool is_control(char letter)
{
    return (unsigned char)letter < ' ' || letter == 0x7F;
}

void plg_text_add_escaped(struct plg_text *out, const char *bytes, size_t size)
{
    plg_text_add(out, "$'");
    for (const char *at = bytes, *end = bytes + size; at < end; at++) {
        const char *plain = at;
        while (at < end && !is_control(*at) && *at != '\\' && *at != '\'')
            at++;
        plg_text_add(out, "%.*s", (int)(at - plain), plain);
        if (at == end)
            break;
        if (is_in(*at, ESCAPED))
            plg_text_add(out, "\\%c", ESCAPES[strchr(ESCAPED, *at) - ESCAPED]);
        else
            plg_text_add(out, "\\x%02x", (unsigned char)*at);
    }
    plg_text_add(out, "'");
}

void plg_text_add_word(struct plg_text *out, const char *word)
{
    for (const char *at = word; *at; at++)
        if (is_control(*at)) {
            plg_text_add_escaped(out, word, strlen(word));
            return;
        }
    if (*word && !strpbrk(word, " \t\f\v;#'\"") && !is_in(*word, JOINERS) &&
        !is_in(word[strlen(word) - 1], JOINERS)) {
        plg_text_add(out, "%s", word);
        return;
    }
    plg_text_add(out, "\"");
    for (; *word; word++)
        plg_text_add(out, *word == '"' ? "\"'%c'\"" : "%c", *word);
    plg_text_add(out, "\"");
}

void plg_text_add_literal(struct plg_text *pattern, const char *path)
{
    for (; *path; path++)
        plg_text_add(pattern, is_in(*path, "*?[\\") ? "\\%c" : "%c", *path);
}
