#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"

void plg_text_add(struct plg_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    plg_text_add_list(text, format, arguments);
    va_end(arguments);
}

char *plg_text_extend(struct plg_text *text, size_t count)
{
    const size_t needed = text->length + count + 1;
    if (!text->failed && needed > text->capacity) {
        char *grown = realloc(text->data, 2 * needed);
        text->failed = !grown;
        if (grown) {
            text->data = grown;
            text->capacity = 2 * needed;
        }
    }
    if (text->failed)
        return NULL;
    text->length += count;
    text->data[text->length] = '\0';
    return text->data + text->length - count;
}

/* Most additions are short, and so are formatted only once. */
void plg_text_add_list(struct plg_text *text, const char *format, va_list arguments)
{
    char first[256];
    va_list again;
    va_copy(again, arguments);
    const int added = vsnprintf(first, sizeof first, format, again);
    va_end(again);
    text->failed |= added < 0;
    char *room = plg_text_extend(text, (size_t)added);
    if (room && (size_t)added < sizeof first)
        memcpy(room, first, (size_t)added);
    else if (room)
        vsnprintf(room, (size_t)added + 1, format, arguments);
}

const char *plg_text_string(const struct plg_text *text)
{
    return text->data ? text->data : "";
}

void plg_text_free(struct plg_text *text)
{
    free(text->data);
    *text = (struct plg_text){0};
}

static int folded(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A' + 'a';
    return letter == '-' ? '_' : letter;
}

bool plg_name_starts_with(const char *name, const char *prefix)
{
    while (*prefix && folded(*name) == folded(*prefix))
        name++, prefix++;
    return !*prefix;
}

bool plg_name_folds_to(const char *a, const char *b)
{
    for (; *a == *b || folded(*a) == folded(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

enum { LONGEST_NAME = 40 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edit distance, with a swap of neighbours counted as one edit. */
static size_t edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
                folded(a[i - 2]) == folded(b[j - 1]))
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

static bool lacks_only_hyphens(const char *typed, const char *name)
{
    for (; *name; name++)
        if (folded(*typed) == folded(*name))
            typed++;
        else if (folded(*name) != '_')
            return false;
    return !*typed;
}

void plg_suggestion_offer(struct plg_suggestion *suggestion, const char *candidate)
{
    const size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    size_t distance = edits(suggestion->typed, typed_length, candidate, length);
    if (typed_length >= 3 && plg_name_starts_with(candidate, suggestion->typed))
        distance = smaller(distance, 1);
    if (lacks_only_hyphens(suggestion->typed, candidate))
        distance = 0;
    const bool close = distance <= 1 + typed_length / 5 && distance < smaller(typed_length, length);
    if (close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

/* Only decimal notation: strtod alone would also take "nan", "inf" and hexadecimal. */
static const char *scan_decimal(const char *text, double *number)
{
    const char *plain = plg_decimal_scan(text, number);
    if (plain && *plain != 'x' && *plain != 'X')
        return plain;
    char *end; /* An e may begin a unit, as in 5epochs. */
    *number = strtod(text, &end);
    return end > text && strspn(text, "0123456789+-.eE") >= (size_t)(end - text) ? end : NULL;
}

const char *plg_number_scan(const char *text, double *number)
{
    const char *end = scan_decimal(text, number);
    if (end && *end == '^') {
        double exponent;
        end = scan_decimal(end + 1, &exponent);
        *number = copysign(pow(fabs(*number), exponent), *number);
    } else if (end && (*end == 'k' || *end == 'K' || *end == 'M')) {
        *number *= *end++ == 'M' ? 1e6 : 1e3;
    }
    return end && isfinite(*number) ? end : NULL;
}

static enum plg_status not_a_number(const char *text, const char *end, struct plg_error *error)
{
    if (end && *end == ',')
        return PLG_FAIL(error, PLG_INVALID,
                        "'%.40s' is not a number: write decimals with a point, and no commas",
                        text);
    return PLG_FAIL(error, PLG_INVALID, "'%.40s' is not a finite number", text);
}

enum plg_status plg_number_parse(const char *text, double *number, struct plg_error *error)
{
    const char *end = plg_number_scan(text, number);
    return end && !*end ? PLG_OK : not_a_number(text, end, error);
}

struct plg_digits plg_number_format(double number)
{
    struct plg_digits digits;
    for (int precision = DBL_DIG;; precision++) {
        double read;
        plg_decimal_spell(number, precision, digits.text);
        if (precision == PLG_ALL_DIGITS || !plg_decimal_scan(digits.text, &read) || read == number)
            return digits;
    }
}

enum plg_status plg_amount_parse(const char *text, struct plg_amount *amount,
                                 struct plg_error *error)
{
    const char *end = plg_number_scan(text, &amount->count);
    const char *unit = end ? end + strspn(end, " \t") : NULL;
    if (!unit || (*unit && !isalpha((unsigned char)*unit)) || strlen(unit) >= sizeof amount->unit)
        return not_a_number(text, end, error);
    snprintf(amount->unit, sizeof amount->unit, "%s", unit);
    return PLG_OK;
}
