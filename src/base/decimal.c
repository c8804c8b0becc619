#include "base/decimal.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static const char *scan_digits(const char *at, uint64_t *whole)
{
    for (; plg_is_digit(*at); at++)
        *whole = *whole * 10 + (uint64_t)(*at - '0');
    return at;
}

/* strtod is most of the cost of reading a file. A whole number below 2^53, times or over a power
 * of ten up to 1e22, rounds once and so needs no more care than this. */
const char *plg_decimal_scan(const char *text, double *number)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t whole = 0;
    const char *at = scan_digits(first, &whole);
    ptrdiff_t digits = at - first, power = 0;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &whole);
        digits += at - fraction;
        power = fraction - at;
    }
    if (digits == 0)
        return NULL;
    bool simple = digits <= 19 && whole < (uint64_t)1 << 53;
    if (*at == 'e' || *at == 'E') {
        const char *sign = at + 1, *start = sign + (*sign == '-' || *sign == '+');
        uint64_t exponent = 0;
        at = scan_digits(start, &exponent);
        if (at == start)
            return NULL;
        simple &= at - start <= 4;
        power += (*sign == '-' ? -1 : 1) * (ptrdiff_t)(exponent % 10000);
    }
    if (simple && power >= -22 && power <= 22) {
        const double size = power < 0 ? (double)whole / tens[-power] : (double)whole * tens[power];
        *number = *text == '-' ? -size : size;
    } else {
        *number = strtod(text, NULL);
    }
    return at;
}
