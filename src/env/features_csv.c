/* Features from a CSV file: a row for each state and action. Rows come in the order s·A + a, unless
 * a header names a `state` and an `action` column. */
#include <csv.h>
#include <stdlib.h>

#include "base/vector.h"
#include "env/mdp.h"

enum { MAX_COLUMNS = PLG_MAX_FEATURES + 3 };
static const double LARGEST_FEATURE = 1e15;

enum role { FEATURE, STATE, ACTION, ROW_LABEL };

struct reader {
    const struct plg_mdp *mdp;
    struct plg_arena *arena;
    struct plg_error *error;
    enum plg_status status;

    struct plg_text fields; /* of the row being read */
    size_t *starts, field_count;

    enum role *roles;
    size_t columns; /* 0 before a header or the first row of numbers */
    size_t count, rows;
    double *values;
    bool *given;
};

static const char *field(const struct reader *reader, size_t column)
{
    return plg_text_string(&reader->fields) + reader->starts[column];
}

static bool read_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && fabs(*number) <= LARGEST_FEATURE;
}

static bool has_field(const struct reader *reader, const char *name)
{
    for (size_t c = 0; c < reader->field_count; c++)
        if (plg_name_equals(field(reader, c), name))
            return true;
    return false;
}

/* Of several rows of words, such as a title and units, the header is the one that names the state,
 * or else the last. */
static void read_header(struct reader *reader)
{
    for (size_t c = 0; c < reader->columns; c++)
        if (reader->roles[c] == STATE)
            return;
    const bool terse = has_field(reader, "s") && has_field(reader, "a");
    reader->columns = reader->field_count;
    for (size_t c = 0; c < reader->columns; c++) {
        const char *name = field(reader, c);
        reader->roles[c] = plg_name_equals(name, terse ? "s" : "state")    ? STATE
                           : plg_name_equals(name, terse ? "a" : "action") ? ACTION
                           : *name                                         ? FEATURE
                                                                           : ROW_LABEL;
    }
}

static enum plg_status begin_table(struct reader *reader)
{
    /* What came before was a title, or nothing. */
    if (reader->columns <= 1) {
        reader->columns = reader->field_count;
        memset(reader->roles, 0, reader->columns * sizeof *reader->roles);
    }
    size_t with_role[ROW_LABEL + 1] = {0};
    for (size_t c = 0; c < reader->columns; c++)
        with_role[reader->roles[c]]++;
    reader->count = with_role[FEATURE];
    if (with_role[STATE] != with_role[ACTION] || with_role[STATE] > 1)
        return PLG_FAIL(reader->error, PLG_INVALID,
                        "the header must name one state and one action column, or neither");
    if (!reader->count || reader->count > PLG_MAX_FEATURES)
        return PLG_FAIL(reader->error, PLG_INVALID, "there must be from 1 to %d features",
                        PLG_MAX_FEATURES);
    reader->values = PLG_NEW(reader->arena, double, reader->mdp->pairs * reader->count);
    reader->given = PLG_NEW(reader->arena, bool, reader->mdp->pairs);
    return plg_arena_check(reader->arena, "the features", reader->error);
}

static enum plg_status find_index(const char *text, const char *const *names, size_t count,
                                  const char *what, size_t *index, struct plg_error *error)
{
    double number;
    if (read_number(text, &number) && number >= 0 && number < (double)count &&
        number == floor(number)) {
        *index = (size_t)number;
        return PLG_OK;
    }
    for (*index = 0; names && *index < count; ++*index)
        if (strcmp(names[*index], text) == 0)
            return PLG_OK;
    return PLG_FAIL(error, PLG_INVALID, "there is no %s '%.40s'; they are numbered 0 to %zu", what,
                    text, count - 1);
}

static enum plg_status find_pair(const struct reader *reader, size_t *pair)
{
    const struct plg_mdp *mdp = reader->mdp;
    if (reader->rows == mdp->pairs)
        return PLG_FAIL(reader->error, PLG_INVALID,
                        "too many rows: expected %zu, one for each state and action", mdp->pairs);
    size_t s = reader->rows / mdp->actions, a = reader->rows % mdp->actions;
    for (size_t c = 0; c < reader->columns; c++) {
        const char *text = field(reader, c);
        if (reader->roles[c] == STATE)
            PLG_TRY(find_index(text, mdp->state_names, mdp->states, "state", &s, reader->error));
        if (reader->roles[c] == ACTION)
            PLG_TRY(find_index(text, mdp->action_names, mdp->actions, "action", &a, reader->error));
    }
    *pair = s * mdp->actions + a;
    if (reader->given[*pair])
        return PLG_FAIL(reader->error, PLG_INVALID, "state %zu and action %zu come twice", s, a);
    return PLG_OK;
}

static enum plg_status read_values(struct reader *reader)
{
    if (!reader->values)
        PLG_TRY(begin_table(reader));
    if (reader->field_count != reader->columns)
        return PLG_FAIL(reader->error, PLG_INVALID, "expected %zu columns, not %zu",
                        reader->columns, reader->field_count);
    size_t pair;
    PLG_TRY(find_pair(reader, &pair));
    reader->given[pair] = true;
    reader->rows++;
    double *value = reader->values + pair * reader->count;
    for (size_t c = 0; c < reader->columns; c++)
        if (reader->roles[c] == FEATURE && !read_number(field(reader, c), value++))
            return PLG_FAIL(reader->error, PLG_INVALID,
                            "column %zu holds '%.40s', not a number within ±%g", c + 1,
                            field(reader, c), LARGEST_FEATURE);
    return PLG_OK;
}

static enum plg_status read_row(struct reader *reader)
{
    if (reader->fields.failed)
        return PLG_NO_MEMORY(reader->error);
    while (reader->field_count && !*field(reader, reader->field_count - 1))
        reader->field_count--;
    if (!reader->field_count || *field(reader, 0) == '#')
        return PLG_OK;
    bool has_number = false;
    for (size_t c = 0; c < reader->field_count; c++) {
        double number;
        has_number |= read_number(field(reader, c), &number);
        if (strpbrk(field(reader, c), ";\t"))
            return PLG_FAIL(reader->error, PLG_INVALID,
                            "separate the columns with commas, and write decimals with a point");
    }
    /* pandas heads its unnamed columns with their numbers, after an empty first field. */
    if (reader->values || (has_number && *field(reader, 0)))
        return read_values(reader);
    read_header(reader);
    return PLG_OK;
}

static void end_field(void *text, size_t size, void *context)
{
    struct reader *reader = context;
    if (reader->field_count == MAX_COLUMNS) {
        reader->status =
            PLG_FAIL(reader->error, PLG_TOO_LARGE, "the limit is %d features", PLG_MAX_FEATURES);
        return;
    }
    reader->starts[reader->field_count++] = reader->fields.length;
    plg_text_add(&reader->fields, "%.*s%c", (int)size, size ? (const char *)text : "", '\0');
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct reader *reader = context;
    if (reader->status == PLG_OK)
        reader->status = read_row(reader);
    reader->field_count = reader->fields.length = 0;
}

/* Line by line, so that a fault has its place. */
static enum plg_status read_lines(struct reader *reader, const struct plg_file *file)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    size_t line = 0;
    for (const char *text = file->text; *text && reader->status == PLG_OK; line++) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        if (csv_parse(&parser, text, length, end_field, end_row, reader) != length)
            reader->status = PLG_NO_MEMORY(reader->error);
        text += length;
    }
    csv_fini(&parser, end_field, end_row, reader);
    csv_free(&parser);
    if (reader->status != PLG_OK)
        plg_error_prefix(reader->error, "%s:%zu: ", file->path, line);
    return reader->status;
}

enum plg_status plg_features_parse(const struct plg_file *file, const struct plg_mdp *mdp,
                                   struct plg_arena *arena, struct plg_features *features,
                                   struct plg_error *error)
{
    struct reader reader = {.mdp = mdp,
                            .arena = arena,
                            .error = error,
                            .starts = PLG_NEW(arena, size_t, MAX_COLUMNS),
                            .roles = PLG_NEW(arena, enum role, MAX_COLUMNS)};
    PLG_TRY(plg_arena_check(arena, "the features", error));
    const enum plg_status status = read_lines(&reader, file);
    plg_text_free(&reader.fields);
    PLG_TRY(status);
    if (reader.rows < mdp->pairs)
        return PLG_FAIL(error, PLG_INVALID,
                        "%s: expected %zu rows of numbers, one for each state and action, not %zu",
                        file->path, mdp->pairs, reader.rows);
    *features = (struct plg_features){reader.count, reader.values};
    return PLG_OK;
}
