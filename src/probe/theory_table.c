#include "probe/theory_table.h"

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

struct plg_constant plg_constant_of(double value, enum plg_provenance provenance)
{
    return isfinite(value) ? (struct plg_constant){value, provenance}
                           : (struct plg_constant){NAN, PLG_UNAVAILABLE};
}

void plg_table_add_setting(struct plg_theory_table *table, const char *name, const char *formula,
                           long double value, enum plg_provenance provenance, double in_use)
{
    assert(table->count < PLG_THEORY_MAX_ROWS);
    const bool known = isfinite(value) && provenance != PLG_UNAVAILABLE;
    table->rows[table->count++] = (struct plg_theory_row){
        name, formula, known ? value : NAN, known ? provenance : PLG_UNAVAILABLE, in_use};
}

void plg_table_add_constant(struct plg_theory_table *table, const char *name, const char *meaning,
                            double value, enum plg_provenance provenance)
{
    plg_table_add_setting(table, name, meaning, value, provenance, NAN);
}

static const struct plg_theory_row *find(const struct plg_theory_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->rows[i].name, name) == 0)
            return &table->rows[i];
    return NULL;
}

void plg_table_add_missing(struct plg_theory_table *table, const struct plg_theory_table *other)
{
    for (const struct plg_theory_row *row = other->rows; row < other->rows + other->count; row++)
        if (!find(table, row->name))
            plg_table_add_setting(table, row->name, row->meaning, row->value, row->provenance,
                                  row->in_use);
}

long double plg_table_value(const struct plg_theory_table *table, const char *name)
{
    const struct plg_theory_row *row = find(table, name);
    return row ? row->value : NAN;
}

long double plg_whole_count(long double count)
{
    return count < 1 ? 1 : ceill(count);
}
