/* Splitting text into commands, and a command into words. */
#ifndef PLG_SHELL_PARSE_H
#define PLG_SHELL_PARSE_H

#include "base/arena.h"
#include "base/text.h"

/* A place in some text. */
struct plg_script_reader {
    const char *next;
    size_t line;
};

/* One command as written, without its comment or the spaces around it. */
struct plg_statement {
    const char *text;
    size_t length, line;
};

/* Joins each line that ends in a space and a backslash to the next, in place. The line breaks move
 * to the end of the joined line, so that later lines keep their numbers. */
void plg_lines_join(char *text);
/* Whether this line, with its line break, is one that would be joined to the next. */
bool plg_line_goes_on(const char *line);

bool plg_statement_next(struct plg_script_reader *reader, struct plg_statement *statement);

/* Gives at least one word. */
enum plg_status plg_statement_words(const struct plg_statement *statement, struct plg_arena *arena,
                                    char ***words, size_t *count, struct plg_error *error);
/* All after the first word; NULL if memory ran out. */
char *plg_statement_rest(const struct plg_statement *statement, struct plg_arena *arena);

/* Adds a word so that it reads back as itself. */
void plg_text_add_word(struct plg_text *out, const char *word);
/* The same as $'…', in which a line break and the like are spelled with a backslash. No byte is 0.
 */
void plg_text_add_escaped(struct plg_text *out, const char *bytes, size_t size);
/* Reads two hexadecimal digits. */
bool plg_hex_byte(const char *digits, char *byte);
/* Adds a path to a pattern for glob(), so that it matches only itself. */
void plg_text_add_literal(struct plg_text *pattern, const char *path);

#endif
