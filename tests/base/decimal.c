#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/text.h"

static void check(double number, int precision)
{
    char ours[PLG_DECIMAL_BYTES], printed[64];
    plg_decimal_spell(number, precision, ours);
    snprintf(printed, sizeof printed, "%.*g", precision, number);
    if (strcmp(ours, printed) != 0)
        cr_assert_fail("%a to %d digits: %s, not %s", number, precision, ours, printed);
    if (isfinite(number) && strtod(plg_number_format(number).text, NULL) != number)
        cr_assert_fail("%a does not come back", number);
    double read;
    if (isfinite(number) && (!plg_decimal_scan(ours, &read) || read != strtod(ours, NULL)))
        cr_assert_fail("%s is misread", ours);
}

Test(decimal, edges_are_spelled_as_printf_does)
{
    const double odd[] = {0,   -0.0,   0.5,     2.5,    0.125,    0.375,
                          9.5, 0x1p53, DBL_MAX, 5e-324, INFINITY, NAN};
    for (int precision = 1; precision <= PLG_ALL_DIGITS; precision++) {
        for (size_t i = 0; i < PLG_COUNT_OF(odd); i++)
            check(odd[i], precision);
        for (int power = -40; power <= 25; power++) {
            check(pow(10, power), precision);
            check(nextafter(pow(10, power), 0), precision);
            check(-ldexp(1, 2 * power), precision);
        }
    }
}

/* Those with few bits often lie halfway between two spellings. */
Test(decimal, random_numbers_are_spelled_as_printf_does)
{
    unsigned short seed[] = {1, 2, 3};
    for (int i = 0; i < 100000; i++) {
        const double fraction = erand48(seed) + 0x1p-48 * erand48(seed) - 0.5;
        const double bits = round(ldexp(fraction, 1 + (int)(nrand48(seed) % 60)));
        check(ldexp(i % 2 ? fraction : bits, (int)(nrand48(seed) % 140) - 80),
              i % 3 ? PLG_ALL_DIGITS - i % 5 : 1 + i % PLG_ALL_DIGITS);
    }
}

/* Each lies at, or within one last digit of, the point halfway between two doubles. */
Test(decimal, long_numbers_near_a_tie_are_read_as_strtod_does)
{
    unsigned short seed[] = {4, 5, 6};
    for (int i = 0; i < 30000; i++) {
        const double below = ldexp(1 + erand48(seed) + 0x1p-48 * erand48(seed), i % 130 - 66);
        const long double tie = ((long double)below + nextafter(below, INFINITY)) / 2;
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.*Lg" : "-%.*Le", 16 + i % 7 / 2, tie);
        double read;
        if (!plg_decimal_scan(text, &read) || read != strtod(text, NULL))
            cr_assert_fail("%s is misread", text);
    }
}
