/* Numbers in data files. */
#ifndef PLG_BASE_DECIMAL_H
#define PLG_BASE_DECIMAL_H

#include <stdbool.h>

static inline bool plg_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Reads a plain decimal number such as -1.5e3; returns where it ends, or NULL. */
const char *plg_decimal_scan(const char *text, double *number);

enum { PLG_DECIMAL_BYTES = 32, PLG_ALL_DIGITS = 17 };

/* Writes just what printf's %.*g would, with up to PLG_ALL_DIGITS, but several times as fast. */
void plg_decimal_spell(double number, int precision, char text[PLG_DECIMAL_BYTES]);

#endif
