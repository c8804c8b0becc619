/* A growing string, and names and numbers as users type them. */
#ifndef PLG_BASE_TEXT_H
#define PLG_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Starts zeroed. If memory runs out, `failed` is set and later additions are dropped. */
struct plg_text {
    char *data;
    size_t length, capacity;
    bool failed;
};

void plg_text_add(struct plg_text *text, const char *format, ...) PLG_PRINTF(2, 3);
void plg_text_add_list(struct plg_text *text, const char *format, va_list arguments)
    PLG_PRINTF(2, 0);
/* Lengthens it by so many bytes, for the caller to fill in; NULL once it has failed. */
char *plg_text_extend(struct plg_text *text, size_t count);
const char *plg_text_string(const struct plg_text *text); /* never NULL */
void plg_text_free(struct plg_text *text);

/* Names ignore case, and '-' equals '_'. */
bool plg_name_starts_with(const char *name, const char *prefix);
bool plg_name_folds_to(const char *a, const char *b);

/* The same as plg_name_folds_to(), but a search of a table passes over most rows without a call.
 * Two spellings of a letter have their low four bits in common, except for '-' and '_'. */
static inline bool plg_name_equals(const char *a, const char *b)
{
    return (((*a ^ *b) & 15) == 0 || *a == '-' || *a == '_') && plg_name_folds_to(a, b);
}

/* Finds the candidate nearest to a typo. Start it as {.typed = word}; `best` may stay NULL. */
struct plg_suggestion {
    const char *typed, *best;
    size_t distance;
};
void plg_suggestion_offer(struct plg_suggestion *suggestion, const char *candidate);

/* Reads a finite number such as 1e-3, 2^-13 or 5k; returns where it ends, or NULL. */
const char *plg_number_scan(const char *text, double *number);
/* The same for a whole word, with an error that says what is wrong. */
enum plg_status plg_number_parse(const char *text, double *number, struct plg_error *error);

/* The shortest text that reads back as the same double. */
struct plg_digits {
    char text[32];
};
struct plg_digits plg_number_format(double number);

/* A count and its unit, as in "5000 traj" or "5000traj". The unit may be empty. */
struct plg_amount {
    double count;
    char unit[24];
};
enum plg_status plg_amount_parse(const char *text, struct plg_amount *amount,
                                 struct plg_error *error);

#endif
