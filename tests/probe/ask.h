/* Runs the real program, and reads what it says in JSON. */
#ifndef TESTS_PROBE_ASK_H
#define TESTS_PROBE_ASK_H

#include <jansson.h>

#include "base/text.h"
#include "support/support.h"

/* The replies to the commands with that name; every command must succeed. */
json_t *ask(const char *name, size_t threads, const char *format, ...) PLG_PRINTF(3, 4);
/* The commands must fail, with a message that holds `cause`. */
void expect_refusal(const char *commands, const char *cause);
void expect_shown(const char *commands, const char *text);

double number(const json_t *object, const char *key); /* NaN for null */
double cell(const json_t *reply, size_t row, const char *key);
size_t row_count(const json_t *reply);

#endif
