#include "problem/table.h"

#include <csv.h>
#include <strings.h>

#include "base/vector.h"

struct parser {
    const struct plg_data_source *source;
    struct plg_table *table;
    char separator;
    size_t line, record_line;
    char *record, *record_end;        /* its cells so far, each followed by a 0 byte */
    size_t cells, used;               /* how many, and up to the last that is not empty */
    struct plg_sighting point, comma; /* numbers with each decimal mark */
    bool comma_is_decimal;            /* some comma cannot be between thousands */
    enum plg_status status;
    struct plg_error *error;
};

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0)
            return true;
    return false;
}

static bool is_missing(const char *text)
{
    return is_one_of(text, PLG_WORDS("", "?", "-", "na", "n/a", "#n/a", "nan", "null"));
}

/* Takes a decimal comma too, and a spreadsheet's TRUE and FALSE. */
static bool read_number(char *text, double *number)
{
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    const char *end = plg_decimal_scan(text, number);
    if (comma)
        *comma = ',';
    if (end)
        return !*end;
    *number = strcasecmp(text, "true") == 0;
    return *number != 0 || strcasecmp(text, "false") == 0;
}

static void sight(struct parser *parser, struct plg_sighting *sighting, const char *text,
                  double value)
{
    if (sighting->line)
        return;
    const char *copy = plg_arena_string(&parser->table->arena, text);
    *sighting = (struct plg_sighting){parser->record_line, copy ? copy : "", value};
}

static void note_decimal_mark(struct parser *parser, const char *text)
{
    const char *comma = strchr(text, ',');
    if (comma) {
        const char *digits = text + strspn(text, "+-");
        sight(parser, &parser->comma, text, 0);
        parser->comma_is_decimal |= strlen(comma) != 4 || comma - digits > 3 || *digits == '0';
    } else if (!parser->point.line && strchr(text, '.')) {
        sight(parser, &parser->point, text, 0);
    }
}

static double read_cell(struct parser *parser, struct plg_table_column *column, char *text)
{
    double value = 0;
    size_t k = 0;
    column->filled |= *text != '\0';
    if (read_number(text, &value)) {
        note_decimal_mark(parser, text);
        while (k < 2 && column->numbers[k].line && column->numbers[k].value != value)
            k++;
        sight(parser, &column->numbers[k], text, value);
        return value;
    }
    if (is_missing(text)) {
        sight(parser, &column->missing, text, 0);
        return 0;
    }
    while (k < 2 && column->words[k].line && strcasecmp(column->words[k].text, text) != 0)
        k++;
    sight(parser, &column->words[k], text, 0);
    return (double)k;
}

static enum plg_status add_sample(struct parser *parser, struct plg_error *error)
{
    struct plg_table *table = parser->table;
    struct plg_data *data = parser->source->data;
    if (parser->used > table->width || parser->cells < table->width)
        return PLG_FAIL(error, PLG_INVALID, "the first row has %zu cells, but this has %zu",
                        table->width, parser->cells);
    if (!table->first_line)
        table->first_line = parser->record_line;
    size_t entries = data->starts[data->n];
    char *text = parser->record;
    for (size_t k = 0; k < table->width; k++, text += strlen(text) + 1) {
        const double value = read_cell(parser, &table->columns[k], text);
        if (fabs(value) > PLG_MAX_VALUE)
            return PLG_FAIL(error, PLG_INVALID, "%s in column %zu is beyond the limit of 1e50",
                            plg_excerpt(text, strlen(text)).text, k + 1);
        data->columns[entries] = (uint32_t)k;
        data->values[entries] = value;
        entries += value != 0;
    }
    data->starts[++data->n] = entries;
    return PLG_OK;
}

/* A header has no numbers in it. */
static enum plg_status find_header(struct parser *parser, bool *found, struct plg_error *error)
{
    *found = parser->source->options->header == PLG_HEADER_ON;
    if (parser->source->options->header != PLG_HEADER_AUTO)
        return PLG_OK;
    size_t numbers = 0, counting = 0;
    char *text = parser->record;
    for (size_t k = 0; k < parser->used; k++, text += strlen(text) + 1) {
        double value;
        if (read_number(text, &value))
            counting += value == (double)numbers++ && !strpbrk(text, ".,");
    }
    if (numbers > 3 && counting == numbers)
        return PLG_FAIL(error, PLG_INVALID,
                        "0, 1, 2, ... may be a header or a sample; say header=on or header=off");
    *found = numbers == 0;
    return PLG_OK;
}

static enum plg_status begin_table(struct parser *parser, struct plg_error *error)
{
    struct plg_table *table = parser->table;
    bool header;
    PLG_TRY(find_header(parser, &header, error));
    if (parser->used > PLG_MAX_TABLE_COLUMNS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "the limit is %d columns", PLG_MAX_TABLE_COLUMNS);
    table->width = parser->used;
    table->columns = PLG_NEW(&table->arena, struct plg_table_column, table->width);
    PLG_TRY(plg_arena_check(&table->arena, "the table", error));
    if (!header)
        return add_sample(parser, error);
    const char *text = parser->record;
    for (size_t k = 0; k < table->width; k++, text += strlen(text) + 1)
        table->columns[k].name = plg_arena_string(&table->arena, text);
    return PLG_OK;
}

static enum plg_status take_record(struct parser *parser, struct plg_error *error)
{
    double number;
    if (parser->used == 0)
        return PLG_OK;
    if (parser->table->columns)
        return add_sample(parser, error);
    const bool title = parser->used == 1 && !read_number(parser->record, &number);
    return title ? PLG_OK : begin_table(parser, error);
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    struct parser *parser = context;
    if (parser->status == PLG_OK)
        parser->status = take_record(parser, parser->error);
    parser->record_end = parser->record;
    parser->cells = parser->used = 0;
}

static void end_cell(void *cell, size_t length, void *context)
{
    struct parser *parser = context;
    const char *text = cell;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (; length > 0 && *text == ' '; length--)
        text++;
    parser->cells++;
    if (length > 0) {
        memcpy(parser->record_end, text, length);
        parser->used = parser->cells;
    }
    parser->record_end[length] = '\0';
    parser->record_end += length + 1;
}

/* But not a spreadsheet's #DIV/0! or #N/A, whose row must not vanish. */
static bool is_comment(const char *line)
{
    return line[0] == '#' && strchr(" #\r\n", line[1]);
}

/* A semicolon or a tab outranks a comma, which may then be a decimal mark. The last line of
 * numbers near the top decides, since a title or a header may hold anything. */
static char find_separator(const char *at)
{
    char separator = ',';
    for (int lines = 0; *at && lines < 20; at += strspn(at, "\r\n")) {
        const size_t length = strcspn(at, "\r\n"), indent = strspn(at, " \t");
        size_t end = length;
        while (end > indent && (at[end - 1] == ' ' || at[end - 1] == '\t'))
            end--;
        const char *mark = ";\t,";
        while (*mark && !memchr(at + indent, *mark, end - indent))
            mark++;
        if (*mark && !is_comment(at) && strcspn(at, "0123456789\r\n") < length) {
            separator = *mark;
            lines++;
        }
        at += length;
    }
    return separator;
}

static int is_blank(unsigned char c)
{
    return c == ' ';
}

/* Line by line, so that errors know their place. */
static enum plg_status parse(struct parser *parser, struct csv_parser *csv, const char *at,
                             struct plg_error *error)
{
    bool quoted = false;
    for (parser->line = 1; *at && parser->status == PLG_OK; parser->line++) {
        PLG_TRY(plg_work_check(parser->source->work, error));
        size_t length = strcspn(at, "\r\n");
        const bool skipped = !quoted && (strncasecmp(at, "sep=", 4) == 0 || is_comment(at));
        length += at[length] == '\r';
        length += at[length] == '\n';
        if (!quoted)
            parser->record_line = parser->line;
        for (size_t i = 0; i < length && !skipped; i++)
            quoted ^= at[i] == '"';
        if (!skipped && csv_parse(csv, at, length, end_cell, end_record, parser) != length)
            return PLG_FAIL(error, PLG_INVALID, "a quotation mark is out of place");
        at += length;
    }
    if (parser->status == PLG_OK && csv_fini(csv, end_cell, end_record, parser) != 0)
        return PLG_FAIL(error, PLG_INVALID, "a quotation mark is never closed");
    return parser->status;
}

static enum plg_status check_decimal_marks(const struct parser *parser, size_t *line,
                                           struct plg_error *error)
{
    const struct plg_sighting *comma = &parser->comma, *point = &parser->point;
    *line = comma->line;
    if (comma->line && point->line)
        return PLG_FAIL(error, PLG_INVALID,
                        "%.30s has a comma, but %.30s on line %zu has a point; use one decimal "
                        "mark, and none between thousands",
                        comma->text, point->text, point->line);
    if (comma->line && !parser->comma_is_decimal && parser->separator != ';')
        return PLG_FAIL(error, PLG_INVALID,
                        "the comma in %.30s may mark decimals or thousands; write decimals with a "
                        "point, and nothing between thousands",
                        comma->text);
    *line = 0;
    return plg_arena_check(&parser->table->arena, "the table", error);
}

enum plg_status plg_table_read(const struct plg_data_source *source, const struct plg_file *file,
                               struct plg_table *table, size_t *line, struct plg_error *error)
{
    struct parser parser = {source, table, find_separator(file->text), .error = error};
    const size_t lines = plg_count_lines(file);
    PLG_TRY(plg_data_reserve(source->data, source->arena, lines,
                             lines + plg_count_byte(file, parser.separator), error));
    parser.record_end = parser.record = PLG_NEW(&table->arena, char, file->size + 1);
    PLG_TRY(plg_arena_check(&table->arena, "the table", error));
    struct csv_parser csv;
    if (csv_init(&csv, CSV_STRICT | CSV_STRICT_FINI) != 0)
        return PLG_NO_MEMORY(error);
    csv_set_delim(&csv, (unsigned char)parser.separator);
    if (parser.separator == '\t')
        csv_set_space_func(&csv, is_blank);
    const enum plg_status status = parse(&parser, &csv, file->text, error);
    csv_free(&csv);
    *line = parser.record_line;
    return status == PLG_OK ? check_decimal_marks(&parser, line, error) : status;
}
