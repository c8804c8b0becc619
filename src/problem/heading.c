/* A header may be made of numbers, such as years or wavelengths. These are the signs of one. */
#include <math.h>

#include "base/vector.h"
#include "problem/table.h"

enum { LEAST_EVENLY_SPACED = 5, LEAST_OTHER_ROWS = 3, MOST_OTHER_ROWS = 200 };
enum { MOST_YEARS_APART = 10 };

static bool has_only_numbers(const struct plg_table_column *column)
{
    return column->numbers[0].line && !column->words[0].line && !column->missing.line;
}

static double cell(const struct plg_data *data, size_t i, size_t column)
{
    const struct plg_row row = plg_data_row(data, i);
    size_t low = 0, high = row.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (row.columns[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low < row.count && row.columns[low] == column ? row.values[low] : 0;
}

static bool is_year(double value)
{
    return value == floor(value) && value >= 1800 && value <= 2200;
}

/* What the numbers of one row have in common. */
struct pattern {
    size_t count;
    bool years, evenly_spaced, repeats;
};

static struct pattern pattern_of(const struct plg_data_table *table, const struct plg_data *data,
                                 size_t i)
{
    struct pattern row = {.years = true, .evenly_spaced = true};
    double last = NAN, spacing = NAN;
    for (size_t k = 0; k < table->width; k++) {
        if (!has_only_numbers(&table->columns[k]))
            continue;
        const double value = cell(data, i, k);
        if (++row.count == 2)
            spacing = value - last;
        row.years &= is_year(value) && !(fabs(value - last) > MOST_YEARS_APART);
        row.evenly_spaced &= row.count <= 2 || fabs(value - last - spacing) <= 1e-6 * fabs(spacing);
        row.repeats |= value == last;
        last = value;
    }
    return row;
}

/* Each counts the columns whose first number is as its comment says. */
struct signs {
    size_t far;         /* lies further from the others than they do from each other */
    size_t whole;       /* is whole where few others are */
    size_t in_order;    /* begins a sorted column, as the start of a series or a ranking does */
    size_t above_years; /* has only years below it */
};

static void add_signs(const struct plg_data *data, size_t column, struct signs *signs)
{
    const size_t rows = plg_min(data->n - 1, MOST_OTHER_ROWS);
    const double first = cell(data, 0, column);
    double low = INFINITY, high = -INFINITY, last = first;
    size_t wholes = 0, years = 0, rises = 0, falls = 0;
    for (size_t i = 1; i <= rows; i++) {
        const double value = cell(data, i, column);
        low = fmin(low, value);
        high = fmax(high, value);
        wholes += value == floor(value);
        years += is_year(value);
        rises += value > last;
        falls += value < last;
        last = value;
    }
    signs->above_years += years == rows;
    if (rows < LEAST_OTHER_ROWS)
        return;
    signs->far += fmax(low - first, first - high) > high - low;
    signs->whole += first == floor(first) && 4 * wholes < rows;
    signs->in_order += rises + falls >= LEAST_OTHER_ROWS && (rises == 0 || falls == 0);
}

bool plg_table_doubts_first_row(const struct plg_data_table *table, const struct plg_data *data)
{
    if (data->n < 2)
        return false;
    const struct pattern first = pattern_of(table, data, 0), second = pattern_of(table, data, 1);
    if (first.count < 2 || first.repeats)
        return false;
    struct signs signs = {0};
    for (size_t k = 0; k < table->width; k++)
        if (has_only_numbers(&table->columns[k]))
            add_signs(data, k, &signs);
    if (first.years && !signs.above_years)
        return true;
    if (first.evenly_spaced && !second.evenly_spaced && signs.in_order < first.count &&
        (first.count >= LEAST_EVENLY_SPACED || signs.whole == first.count))
        return true;
    return signs.far == first.count && !signs.in_order;
}
