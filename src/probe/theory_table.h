/* The figures of a theorem. Each is labelled with where it came from. */
#ifndef PLG_PROBE_THEORY_TABLE_H
#define PLG_PROBE_THEORY_TABLE_H

#include <stddef.h>

/* From best to worst: what is worked out from several figures is as good as the worst of them. */
enum plg_provenance { PLG_EXACT, PLG_ESTIMATED, PLG_UNAVAILABLE };

static inline enum plg_provenance plg_worse(enum plg_provenance a, enum plg_provenance b)
{
    return a > b ? a : b;
}

struct plg_constant {
    double value; /* NaN if it is unavailable */
    enum plg_provenance provenance;
};

/* A value that is not finite is unavailable, whatever `provenance` says. */
struct plg_constant plg_constant_of(double value, enum plg_provenance provenance);

enum { PLG_THEORY_MAX_ROWS = 24 };

/* Starts zeroed. Its strings must outlive it. */
struct plg_theory_table {
    size_t count;
    struct plg_theory_row {
        const char *name;
        const char *meaning; /* of a constant; a setting has its formula here */
        long double value;   /* a count that a theorem prescribes may pass the range of a double */
        enum plg_provenance provenance;
        double in_use; /* of a setting; NaN if the run has none */
    } rows[PLG_THEORY_MAX_ROWS];
};

/* In both of these, a value that is not finite makes the row unavailable. */
void plg_table_add_constant(struct plg_theory_table *table, const char *name, const char *meaning,
                            double value, enum plg_provenance provenance);
void plg_table_add_setting(struct plg_theory_table *table, const char *name, const char *formula,
                           long double value, enum plg_provenance provenance, double in_use);
/* Adds the rows of `other` whose names the table lacks. */
void plg_table_add_missing(struct plg_theory_table *table, const struct plg_theory_table *other);
/* NaN if there is no such row. */
long double plg_table_value(const struct plg_theory_table *table, const char *name);

/* The least whole number from 1 up that is at least `count`. NaN stays NaN. */
long double plg_whole_count(long double count);

#endif
