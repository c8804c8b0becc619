/* A header may be made of numbers, such as years or wavelengths. These are the signs of one. */
#include <math.h>

#include "problem/table.h"

enum { LEAST_EVENLY_SPACED = 5, LEAST_OTHER_ROWS = 3, MOST_OTHER_ROWS = 200 };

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
        row.years &= value == floor(value) && value >= 1800 && value <= 2200;
        row.evenly_spaced &= row.count <= 2 || fabs(value - last - spacing) <= 1e-6 * fabs(spacing);
        row.repeats |= value == last;
        last = value;
    }
    row.evenly_spaced &= row.count >= LEAST_EVENLY_SPACED;
    return row;
}

/* Whether the column's first number is whole where few others are, or lies further from the others
 * than they do from each other. Series often start at 0, so that does not count as whole. */
static bool stands_apart(const struct plg_data *data, size_t column)
{
    double low = INFINITY, high = -INFINITY;
    size_t rows = 0, wholes = 0;
    for (; rows + 1 < data->n && rows < MOST_OTHER_ROWS; rows++) {
        const double value = cell(data, rows + 1, column);
        low = fmin(low, value);
        high = fmax(high, value);
        wholes += value == floor(value);
    }
    const double first = cell(data, 0, column);
    return rows >= LEAST_OTHER_ROWS &&
           ((first != 0 && first == floor(first) && 4 * wholes < rows) ||
            fmax(low - first, first - high) > high - low);
}

bool plg_table_doubts_first_row(const struct plg_data_table *table, const struct plg_data *data)
{
    if (data->n < 2)
        return false;
    const struct pattern first = pattern_of(table, data, 0), second = pattern_of(table, data, 1);
    if (first.count < 2 || first.repeats)
        return false;
    if ((first.years && !second.years) || (first.evenly_spaced && !second.evenly_spaced))
        return true;
    for (size_t k = 0; k < table->width; k++)
        if (has_only_numbers(&table->columns[k]) && !stands_apart(data, k))
            return false;
    return true;
}
