/* Writing rows, as CSV with a head, as a JSON array of objects, or as a JSON object of columns. */
#ifndef PLG_SHELL_EXPORT_ROW_WRITER_H
#define PLG_SHELL_EXPORT_ROW_WRITER_H

#include <stdio.h>

#include "shell/command.h"

struct plg_row_writer {
    FILE *file;
    bool json, by_columns;
    bool packed; /* The columns are in the packed form of polgrad-files(5). */
    /* The columns of numbers, which follow those of the labels: */
    size_t count;
    const char *const *names;
    const bool *whole; /* in JSON */
    size_t rows;       /* added so far */
    /* By columns, nothing can be written until the last row has come: */
    json_t *held_labels;
    double *held_numbers;
    size_t held_count;
    bool failed;
};

/* `labels` has the same keys in every row. */
void plg_row_writer_add(struct plg_row_writer *writer, json_t *labels, const double *numbers);

/* Call it whether or not `status`, that of adding the rows, is a failure. */
enum plg_status plg_row_writer_end(struct plg_row_writer *writer, enum plg_status status,
                                   struct plg_error *error);

#endif
