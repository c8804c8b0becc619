/* Laying a result out as text, for a command that needs more than its fields in a row. Such a
 * command sets call->render to a function that calls these, and reads its figures from the result.
 */
#ifndef PLG_SHELL_RENDER_H
#define PLG_SHELL_RENDER_H

#include "shell/command.h"

enum { PLG_MAX_TEXT_COLUMNS = 32 };

struct plg_text_cell {
    const struct plg_call *call;
    const json_t *row;
    size_t index; /* of the row */
    const char *key;
};

struct plg_text_column {
    const char *key;     /* of a field of each row */
    const char *heading; /* NULL means the key */
    int digits;          /* if set, about so many in few columns, or a dash */
    void (*spell)(const struct plg_text_cell *cell, struct plg_text *out); /* may be NULL */
    bool right; /* aligned so even though it has `digits` or `spell` */
    bool hidden;
    unsigned spare; /* if set: on a narrow screen, 1 is left out first, then 2, and so on */
};

/* Prints the result's "rows". `columns` ends with one that has no key, and `shows` may be NULL. */
void plg_render_rows(const struct plg_call *call, const struct plg_text_column *columns,
                     bool (*shows)(const struct plg_call *call, size_t index));
/* The same for any array of objects. */
void plg_render_columns(const struct plg_call *call, json_t *rows,
                        const struct plg_text_column *columns);
/* Makes all of the result's rows the last table, for `export`, and prints nothing. */
void plg_keep_rows(const struct plg_call *call, const struct plg_text_column *columns);
/* The last table, or NULL: its "rows", its "lines" of cells from the head down, and for each column
 * whether it is aligned "right". */
const json_t *plg_call_last_table(const struct plg_call *call);
/* Prints an array of objects as a table, of arrays as a matrix, and of anything else as a list. */
void plg_render_array(const struct plg_call *call, const char *label, json_t *array);
/* Runs the result's fields on in a line. `spell_field` adds the text of one, or nothing to omit it.
 */
void plg_render_fields(const struct plg_call *call,
                       void (*spell_field)(const struct plg_call *call, const char *key,
                                           const json_t *value, struct plg_text *out));

/* Gives a handout other words, or none for "", in place of those that were last said. It is for
 * what depends on the screen or the clock. */
void plg_call_reword_for_handout(struct plg_call *call, const char *words);

/* "key value", or nothing for what is null or false, which goes without saying. */
void plg_spell_field(const char *key, const json_t *value, struct plg_text *out);

/* Valid UTF-8, with no control character but the newline. */
void plg_text_add_clean(struct plg_text *out, const char *text);

/* A field of an object. The number is NaN where the field is null. */
double plg_get_number(const json_t *object, const char *key);
const char *plg_get_string(const json_t *object, const char *key);
bool plg_get_flag(const json_t *object, const char *key);
const json_t *plg_get_row(const json_t *object, size_t index); /* of its "rows", or NULL */

#endif
