/* The records of a CSV file as spreadsheets save it: with commas, semicolons or tabs between the
 * cells, and a point or a comma in the numbers. */
#ifndef PLG_BASE_RECORDS_H
#define PLG_BASE_RECORDS_H

#include "base/files.h"
#include "base/pool.h"

/* The first number with a certain decimal mark; line 0 if there was none. */
struct plg_marked_number {
    size_t line;
    char text[32];
};

struct plg_records {
    char *cells;        /* of the record at hand, each followed by a 0 byte */
    size_t count, used; /* how many, and up to the last that is not empty */
    size_t line;        /* where it begins; after a failure, where the cause lies */
    struct plg_marked_number point, comma;
    bool comma_is_decimal; /* some comma cannot be between thousands */
};

typedef enum plg_status plg_record_taker(void *context, struct plg_error *error);

char plg_records_separator(const struct plg_file *file);
/* Calls `take` with `records` at each one that is neither blank nor a comment. */
enum plg_status plg_records_read(struct plg_records *records, const struct plg_file *file,
                                 plg_record_taker *take, void *context, const struct plg_work *work,
                                 struct plg_error *error);

/* Takes a decimal comma too, and a spreadsheet's TRUE and FALSE. */
bool plg_cell_number(char *text, double *number);
/* Call it for each number that is kept, so that the file is refused if its commas are ambiguous. */
void plg_records_note_number(struct plg_records *records, const char *text);

#endif
