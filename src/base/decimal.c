#include "base/decimal.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

/* The most fives that fit 64 bits, and the most by which a double's 53 bits can be multiplied
 * within 128. */
enum { FIVES_IN_A_WORD = 27, MOST_FIVES = 32 };

static const uint64_t FIVES[FIVES_IN_A_WORD + 1] = {1,
                                                    5,
                                                    25,
                                                    125,
                                                    625,
                                                    3125,
                                                    15625,
                                                    78125,
                                                    390625,
                                                    1953125,
                                                    9765625,
                                                    48828125,
                                                    244140625,
                                                    1220703125,
                                                    6103515625,
                                                    30517578125,
                                                    152587890625,
                                                    762939453125,
                                                    3814697265625,
                                                    19073486328125,
                                                    95367431640625,
                                                    476837158203125,
                                                    2384185791015625,
                                                    11920928955078125,
                                                    59604644775390625,
                                                    298023223876953125,
                                                    1490116119384765625,
                                                    7450580596923828125};

static uint128 power_of_five(int exponent)
{
    const int first = exponent < FIVES_IN_A_WORD ? exponent : FIVES_IN_A_WORD;
    return (uint128)FIVES[first] * FIVES[exponent - first];
}

/* The quotient has more bits than a double, and its last says whether anything remained, so it
 * rounds as the exact one would. `whole` is not 0. */
static double over_power_of_ten(uint64_t whole, int exponent)
{
    const int above = __builtin_clzll(whole), below = __builtin_clzll(FIVES[exponent]);
    const uint128 dividend = (uint128)(whole << above) << 62;
    const uint64_t divisor = FIVES[exponent] << below, quotient = (uint64_t)(dividend / divisor);
    const int64_t marked = (int64_t)(quotient | ((uint128)quotient * divisor != dividend));
    return ldexp((double)marked, below - above - 62 - exponent);
}

static const char *scan_digits(const char *at, uint64_t *whole)
{
    for (; plg_is_digit(*at); at++)
        *whole = *whole * 10 + (uint64_t)(*at - '0');
    return at;
}

/* strtod is most of the cost of reading a file. A whole number below 2^53, times or over a power
 * of ten up to 1e22, rounds once in doubles. Most other numbers of up to 19 digits take one
 * division of whole numbers. */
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
    for (const char *lead = first; digits > 19 && (*lead == '0' || *lead == '.'); lead++)
        digits -= *lead == '0';
    bool fits = digits <= 19;
    if (*at == 'e' || *at == 'E') {
        const char *sign = at + 1, *start = sign + (*sign == '-' || *sign == '+');
        uint64_t exponent = 0;
        at = scan_digits(start, &exponent);
        if (at == start)
            return NULL;
        fits &= at - start <= 4;
        power += (*sign == '-' ? -1 : 1) * (ptrdiff_t)(exponent % 10000);
    }
    double size;
    if (fits && whole < (uint64_t)1 << 53 && power >= -22 && power <= 22)
        size = power < 0 ? (double)whole / tens[-power] : (double)whole * tens[power];
    else if (fits && whole > 0 && power >= -FIVES_IN_A_WORD && power <= 0)
        size = over_power_of_ten(whole, (int)-power);
    else
        size = strtod(first, NULL);
    *number = copysign(size, 0.5 - (*text == '-'));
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
