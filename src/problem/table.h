/* A CSV file as a table of numbers, before any column is chosen as the label. */
#ifndef PLG_PROBLEM_TABLE_H
#define PLG_PROBLEM_TABLE_H

#include "problem/reader.h"

enum { PLG_MAX_TABLE_COLUMNS = 1000000 };

#define PLG_LABEL_NAMES "label", "labels", "class", "target", "outcome", "response"

/* The first of its kind in a column; line 0 if there was none. */
struct plg_sighting {
    size_t line;
    const char *text;
    double value;
};

struct plg_table_column {
    const char *name;                         /* NULL without a header */
    struct plg_sighting numbers[3], words[3]; /* the first three that differ */
    struct plg_sighting missing;
    struct plg_marks marks;
    bool uncounted; /* its numbers do not go up by one from row to row */
    bool unordered; /* they are not whole and rising */
    double last;
    bool filled; /* some cell is not empty */
    bool row_names;
    bool unwanted; /* the user leaves it out */
};

/* The cells go into source->data, where a word is its index in `words`. The caller sets the first
 * two fields, and zeroes the rest. */
struct plg_data_table {
    enum plg_separator separator;
    size_t comment_width; /* if not 0, a comment with a number among so many cells is a sample */

    struct plg_arena arena;
    struct plg_table_column *columns;
    size_t width;
    size_t first_line;      /* of the samples */
    size_t header_line;     /* 0 without a header */
    bool header_is_comment; /* as numpy writes it */
    bool header_is_short;   /* it has no name for the first column, as R writes it */
    size_t titles;          /* lines above the table */
    bool has_comment_rows;  /* some comment has a number among its cells */
    size_t kept_comments;
};

enum plg_status plg_table_read(const struct plg_data_source *source, const struct plg_file *file,
                               struct plg_data_table *table, size_t *line, struct plg_error *error);

/* Whether the first sample of a table without a header looks more like names than like the rest. */
bool plg_table_doubts_first_row(const struct plg_data_table *table, const struct plg_data *data);

#endif
