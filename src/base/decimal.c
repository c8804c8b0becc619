#include "base/decimal.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

/* The most fives by which a double's 53 bits can be multiplied within 128. */
enum { MOST_FIVES = 32 };

static uint128 power_of_five(int exponent)
{
    uint128 power = 1;
    for (uint128 square = 5; exponent > 0; exponent /= 2, square *= square)
        power *= exponent % 2 ? square : 1;
    return power;
}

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

/* Rounds `size` to so many digits, of which the first is worth 10^power. It works in whole numbers,
 * so it is exact, and gives false if they would not fit. */
static bool round_to_digits(double size, int count, char *digits, int *power)
{
    int binary;
    const uint64_t bits = (uint64_t)(frexp(size, &binary) * 0x1p53);
    const uint128 limit = power_of_five(count) << count;
    for (*power = (int)floor((binary - 1) * log10(2));; ++*power) {
        const int tens = count - 1 - *power, shift = 53 - binary - tens;
        if (tens < 0 || tens > MOST_FIVES || shift < 1 || shift > 127)
            return false;
        const uint128 scaled = bits * power_of_five(tens), half = (uint128)1 << (shift - 1);
        const uint128 odd = scaled >> shift & 1; /* A tie goes to the even digit. */
        const uint128 rounded = (scaled + half - 1 + odd) >> shift;
        if (rounded >= limit)
            continue;
        for (uint64_t rest = (uint64_t)rounded; count > 0; rest /= 10)
            digits[--count] = (char)('0' + rest % 10);
        return true;
    }
}

/* printf is most of the cost of writing a table, so it gets only the very large and very small. */
void plg_decimal_spell(double number, int precision, char text[PLG_DECIMAL_BYTES])
{
    char digits[PLG_ALL_DIGITS] = "0";
    int power = 0;
    if (number == 0) {
        precision = 1;
    } else if (!isfinite(number) || !round_to_digits(fabs(number), precision, digits, &power)) {
        snprintf(text, PLG_DECIMAL_BYTES, "%.*g", precision, number);
        return;
    }
    const int exponent = power < -4 ? -power : 0, before_point = exponent ? 1 : power + 1;
    while (precision > before_point && digits[precision - 1] == '0')
        precision--;
    if (signbit(number))
        *text++ = '-';
    for (int i = before_point > 0 ? 0 : before_point - 1; i < precision; i++) {
        if (i == before_point)
            *text++ = '.';
        *text++ = (char)(i < 0 ? '0' : digits[i]);
    }
    const char tail[] = {'e', '-', (char)('0' + exponent / 10), (char)('0' + exponent % 10), '\0'};
    memcpy(text, exponent ? tail : "", exponent ? sizeof tail : 1);
}
