/* From a CSV table to samples: which column is the label, and which are features. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/vector.h"
#include "problem/table.h"

struct title {
    char text[80];
};

static struct title title_of(const struct plg_data_table *table, size_t k)
{
    struct title title;
    const char *name = table->columns[k].name;
    if (name && *name)
        snprintf(title.text, sizeof title.text, "column %zu (%s)", k + 1,
                 plg_excerpt_of(name).text);
    else
        snprintf(title.text, sizeof title.text, "column %zu", k + 1);
    return title;
}

static bool is_named(const struct plg_table_column *column, const char *const *names)
{
    for (; column->name && *names; names++)
        if (plg_name_equals(column->name, *names))
            return true;
    return false;
}

static bool counts_rows(const struct plg_table_column *column)
{
    return column->numbers[2].line && !column->words[0].line && !column->uncounted &&
           !column->unordered && (column->numbers[0].value == 0 || column->numbers[0].value == 1);
}

/* By the names that R, pandas and spreadsheets give them. Some mean that only in the first column.
 */
static bool holds_row_names(const struct plg_table_column *column, bool first,
                            enum plg_reading reading)
{
    if (first && is_named(column, PLG_WORDS("", "#", "id", "index", "Unnamed: 0")))
        return true;
    if (!column->name || reading == PLG_READING_0_1)
        return false;
    if (plg_cell_is_named(column->name, PLG_WORDS("rownames", "rowname", "rowid", "rownumber",
                                                  "rownum", "unnamed0", "unnamed01", "unnamed02")))
        return true;
    return first &&
           (strcmp(column->name, "...1") == 0 ||
            (counts_rows(column) &&
             plg_cell_is_named(column->name, PLG_WORDS("row", "no", "nr", "obs", "idx", "rn"))));
}

/* A table that was saved twice may begin with two columns of them. */
static void mark_row_names(struct plg_data_table *table, enum plg_reading reading)
{
    for (size_t k = 0; k < table->width; k++) {
        const struct plg_table_column *before = k ? &table->columns[k - 1] : NULL;
        const bool first = !before || !before->filled ||
                           (k == 1 && before->row_names && reading != PLG_READING_0_1);
        table->columns[k].row_names = holds_row_names(&table->columns[k], first, reading);
    }
}

/* Empty columns and row names are not data. */
static bool is_ignored(const struct plg_data_table *table, size_t k)
{
    const struct plg_table_column *column = &table->columns[k];
    return column->unwanted || column->row_names ||
           (!column->filled && !(column->name && *column->name));
}

static bool has_label_name(const struct plg_table_column *column)
{
    return is_named(column, PLG_WORDS(PLG_LABEL_NAMES));
}

static bool is_named_y(const struct plg_table_column *column)
{
    return is_named(column, PLG_WORDS("y"));
}

static bool has_only_words(const struct plg_table_column *column)
{
    return column->words[0].line && !column->numbers[0].line;
}

static bool has_two_numbers(const struct plg_table_column *column)
{
    return column->numbers[1].line && !column->numbers[2].line;
}

/* How many columns pass the test; `found` is the last of them. */
static size_t count_columns(const struct plg_data_table *table,
                            bool (*test)(const struct plg_table_column *column), size_t *found)
{
    size_t count = 0;
    for (size_t k = 0; k < table->width; k++)
        if (!is_ignored(table, k) && test(&table->columns[k])) {
            *found = k;
            count++;
        }
    return count;
}

static enum plg_status guess_label(const struct plg_data_table *table, bool two_classes,
                                   size_t first, size_t last, size_t *label,
                                   struct plg_error *error)
{
    const size_t named = count_columns(table, has_label_name, label);
    if (named > 1)
        return PLG_FAIL(error, PLG_INVALID, "%zu columns are named like a label; say label=COLUMN",
                        named);
    if (named == 1 || (two_classes && count_columns(table, has_only_words, label) == 1))
        return PLG_OK;
    if (count_columns(table, is_named_y, label) == 1 &&
        (two_classes ? has_two_numbers(&table->columns[*label]) : *label == first))
        return PLG_OK;
    const bool first_fits = two_classes && has_two_numbers(&table->columns[first]);
    if (first_fits && first != last && has_two_numbers(&table->columns[last]))
        return PLG_FAIL(error, PLG_INVALID,
                        "the first and last columns both have two values; say label=first or "
                        "label=last");
    *label = first_fits ? first : last;
    return PLG_OK;
}

static enum plg_status find_column(const struct plg_data_table *table, const char *asked, size_t *k,
                                   struct plg_error *error)
{
    for (*k = 0; *k < table->width; ++*k)
        if (is_named(&table->columns[*k], PLG_WORDS(asked)))
            return PLG_OK;
    char *end;
    *k = strtoul(asked, &end, 10) - 1;
    if (*end || *k >= table->width)
        return PLG_FAIL(error, PLG_INVALID,
                        "'%s' is not a column's name, or a number from 1 to %zu",
                        plg_excerpt_of(asked).text, table->width);
    return PLG_OK;
}

static enum plg_status mark_unwanted(struct plg_data_table *table, const char *list,
                                     struct plg_error *error)
{
    char *names = plg_arena_string(&table->arena, plg_name_equals(list, "none") ? "" : list), *rest;
    if (!names)
        return PLG_NO_MEMORY(error);
    for (const char *name = strtok_r(names, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        size_t k;
        PLG_TRY(find_column(table, name + strspn(name, " "), &k, error));
        table->columns[k].unwanted = true;
    }
    return PLG_OK;
}

static enum plg_status find_label(const struct plg_data_table *table,
                                  const struct plg_data_options *options, size_t *label,
                                  struct plg_error *error)
{
    size_t first = 0, last = table->width - 1;
    while (first < last && is_ignored(table, first))
        first++;
    while (first < last && is_ignored(table, last))
        last--;
    if (plg_name_equals(options->label, "auto"))
        return guess_label(table, options->two_classes, first, last, label, error);
    if (!plg_name_equals(options->label, "first") && !plg_name_equals(options->label, "last"))
        return find_column(table, options->label, label, error);
    *label = plg_name_equals(options->label, "first") ? first : last;
    return PLG_OK;
}

static enum plg_status check_column(const struct plg_data_table *table, size_t k, bool is_class,
                                    size_t *line, struct plg_error *error)
{
    const struct plg_table_column *column = &table->columns[k];
    const struct plg_sighting *word = column->words;
    if (word->line && !(is_class && has_only_words(column))) {
        *line = word->line;
        if (has_only_words(column))
            return PLG_FAIL(
                error, PLG_INVALID,
                "%s holds text such as '%s'; make it numbers, or leave it out with ignore=%zu",
                title_of(table, k).text, plg_excerpt_of(word->text).text, k + 1);
        const bool may_be_header = word->line == table->first_line && !column->name;
        const bool may_be_grouped =
            !word->text[strspn(word->text, "+-0123456789.,")] && strpbrk(word->text, ".,");
        return PLG_FAIL(error, PLG_INVALID, "'%s' in %s is not a plain number%s",
                        plg_excerpt_of(word->text).text, title_of(table, k).text,
                        may_be_header    ? "; if this line is a header, say header=on"
                        : may_be_grouped ? "; " PLG_DECIMAL_REMEDY
                                         : "");
    }
    if (column->missing.line) {
        *line = column->missing.line;
        return PLG_FAIL(error, PLG_INVALID, "%s has no value; fill it in or remove the row",
                        title_of(table, k).text);
    }
    const struct plg_sighting *seen = word->line ? word : column->numbers;
    if (is_class && seen[2].line) {
        *line = seen[2].line;
        return PLG_FAIL(error, PLG_INVALID,
                        "'%s' in %s is a third label after '%s' and '%s'; logistic takes two (to "
                        "choose another column, say label=COLUMN)",
                        plg_excerpt_of(seen[2].text).text, title_of(table, k).text,
                        plg_excerpt_of(seen[0].text).text, plg_excerpt_of(seen[1].text).text);
    }
    return PLG_OK;
}

/* `features` maps a column to its feature, or to UINT32_MAX. */
static void split_off_labels(struct plg_data *data, size_t label, const uint32_t *features)
{
    size_t kept = 0;
    for (size_t i = 0, k = 0; i < data->n; i++) {
        for (; k < data->starts[i + 1]; k++) {
            const uint32_t column = data->columns[k];
            if (column == label)
                data->labels[i] = data->values[k];
            data->values[kept] = data->values[k];
            data->columns[kept] = features[column];
            kept += features[column] != UINT32_MAX;
        }
        data->starts[i + 1] = kept;
    }
}

/* The word that sorts first becomes −1, whichever came first in the file. */
static void sign_words(const struct plg_data_source *source, const struct plg_sighting *words)
{
    const size_t low = strcasecmp(words[0].text, words[1].text) > 0;
    for (size_t i = 0; i < source->data->n; i++)
        source->data->labels[i] = source->data->labels[i] == (double)low ? -1 : 1;
    plg_text_add(source->note, " Label '%s' is −1 and '%s' is +1.",
                 plg_excerpt_of(words[low].text).text, plg_excerpt_of(words[!low].text).text);
}

/* A column that is left out can show which mark is the decimal one, but raises no doubt. */
static enum plg_status check_marks(const struct plg_data_options *options,
                                   const struct plg_data_table *table, size_t label, size_t *line,
                                   struct plg_error *error)
{
    struct plg_marks all = {.decimal = options->reading == PLG_READING_0_1};
    for (size_t k = 0; k < table->width; k++) {
        all.decimal |= table->columns[k].marks.decimal;
        if (k == label || !is_ignored(table, k))
            plg_marks_merge(&all, &table->columns[k].marks);
    }
    if (options->decimal != PLG_DECIMAL_AUTO)
        return PLG_OK;
    return plg_marks_check(&all, plg_separator_character(table->separator), PLG_DECIMAL_REMEDY,
                           line, error);
}

static enum plg_status check_short_header(const struct plg_data_table *table, size_t *line,
                                          struct plg_error *error)
{
    const struct plg_table_column *first = table->columns;
    if (!table->header_is_short || first->unwanted || !first->unordered)
        return PLG_OK;
    *line = table->header_line;
    return PLG_FAIL(error, PLG_INVALID,
                    "the header has %zu names, but the rows have %zu cells; if the first holds row "
                    "names, say ignore=1",
                    table->width - 1, table->width);
}

static enum plg_status check_first_row(const struct plg_data_source *source,
                                       const struct plg_data_table *table, size_t *line,
                                       struct plg_error *error)
{
    if (table->header_line || source->options->header != PLG_ANSWER_AUTO ||
        source->options->reading == PLG_READING_0_1 ||
        !plg_table_doubts_first_row(table, source->data))
        return PLG_OK;
    *line = table->first_line;
    return PLG_FAIL(error, PLG_INVALID,
                    "these numbers are unlike the rows below, and may be a header or a sample; say "
                    "header=on or header=off");
}

static void note_lines(const struct plg_data_table *table, struct plg_text *note)
{
    if (table->titles)
        plg_text_add(note, " %zu line%s above the table %s left out.", table->titles,
                     table->titles == 1 ? "" : "s", table->titles == 1 ? "is" : "are");
    if (table->header_is_comment)
        plg_text_add(note, " The comment on line %zu is the header.", table->header_line);
    if (table->kept_comments)
        plg_text_add(note,
                     " Rows that start with # are samples (%zu); comments=on leaves them out.",
                     table->kept_comments);
    else if (table->has_comment_rows)
        plg_text_add(note, " Lines that start with # are left out as comments.");
}

static enum plg_status take_samples(const struct plg_data_source *source,
                                    struct plg_data_table *table, size_t *line,
                                    struct plg_error *error)
{
    size_t label = 0;
    PLG_TRY(check_short_header(table, line, error));
    PLG_TRY(find_label(table, source->options, &label, error));
    uint32_t *features = PLG_NEW(&table->arena, uint32_t, table->width);
    PLG_TRY(plg_arena_check(&table->arena, "the table", error));
    note_lines(table, source->note);
    plg_text_add(source->note, " The label is %s.", title_of(table, label).text);
    for (size_t k = 0; k < table->width; k++) {
        const bool ignored = k != label && is_ignored(table, k);
        if (!ignored)
            PLG_TRY(
                check_column(table, k, k == label && source->options->two_classes, line, error));
        else if (table->columns[k].filled && !table->columns[k].unwanted)
            plg_text_add(source->note, " Row names in %s are left out.", title_of(table, k).text);
        features[k] = ignored || k == label ? UINT32_MAX : (uint32_t)source->data->d++;
    }
    PLG_TRY(check_marks(source->options, table, label, line, error));
    if (features[0] == 0 && source->data->d > 1 && counts_rows(table->columns))
        plg_text_add(source->note, " The first feature counts the rows; ignore=1 leaves it out.");
    split_off_labels(source->data, label, features);
    if (table->columns[label].words[1].line)
        sign_words(source, table->columns[label].words);
    return PLG_OK;
}

static enum plg_status read_table(const struct plg_data_source *source, const struct plg_file *file,
                                  struct plg_data_table *table, size_t *line,
                                  struct plg_error *error)
{
    PLG_TRY(plg_table_read(source, file, table, line, error));
    if (!table->columns)
        return PLG_OK;
    mark_row_names(table, source->options->reading);
    return mark_unwanted(table, source->options->ignore, error);
}

enum plg_status plg_read_csv(const struct plg_data_source *source, const struct plg_file *file,
                             size_t *line, struct plg_error *error)
{
    if (source->options->d.word == PLG_NO_WORD)
        return PLG_FAIL(error, PLG_INVALID, "d does not apply to CSV, whose columns are all there");
    const enum plg_separator separator = plg_records_separator(file, source->options->separator);
    PLG_TRY(plg_data_reserve(source->data, source->arena, plg_count_lines(file),
                             plg_count_cells(file, separator), error));
    struct plg_data_table table = {.separator = separator};
    enum plg_status status = read_table(source, file, &table, line, error);
    /* Only now is it known that the first column is free text, which may start with anything. */
    if (status == PLG_OK && table.has_comment_rows && table.columns && is_ignored(&table, 0) &&
        (table.columns[0].words[0].line || !table.columns[0].numbers[0].line)) {
        plg_arena_free(&table.arena);
        table = (struct plg_data_table){.separator = separator, .comment_width = table.width};
        status = read_table(source, file, &table, line, error);
    }
    if (status == PLG_OK && table.columns && file->from_disk)
        status = check_first_row(source, &table, line, error);
    if (status == PLG_OK && table.columns)
        status = take_samples(source, &table, line, error);
    plg_arena_free(&table.arena);
    return status;
}
