#include "shell/export/row_writer.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/decimal.h"

static void write_csv_head(const struct plg_row_writer *writer, json_t *labels)
{
    const char *gap = "";
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at), gap = ",")
        fprintf(writer->file, "%s%s", gap, json_object_iter_key(at));
    for (size_t i = 0; i < writer->count; i++)
        fprintf(writer->file, ",%s", writer->names[i]);
    fputc('\n', writer->file);
}

/* A spreadsheet would run text that begins like a formula, unless an apostrophe comes first. */
static void write_csv_text(const char *text, FILE *file)
{
    const char *first = text + strspn(text, " \t\r\n");
    const bool is_formula =
        *first && strchr("=+-@", *first) && text[strspn(text, "0123456789.,e+-")];
    struct plg_text cell = {0};
    plg_text_add(&cell, "%s%s", is_formula ? "'" : "", text);
    if (strpbrk(text, ",;\"\t\r\n"))
        csv_fwrite(file, plg_text_string(&cell), cell.length);
    else
        fputs(plg_text_string(&cell), file);
    plg_text_free(&cell);
}

static void write_csv_label(const json_t *label, FILE *file)
{
    const char *text = json_string_value(label);
    if (text)
        write_csv_text(text, file);
    else if (json_is_boolean(label))
        fputs(json_is_true(label) ? "TRUE" : "FALSE", file); /* as both pandas and R read them */
    else if (!json_is_null(label))
        fputs(plg_number_format(json_number_value(label)).text, file);
}

static void write_csv_row(const struct plg_row_writer *writer, json_t *labels,
                          const double *numbers)
{
    FILE *file = writer->file;
    const char *gap = "";
    for (void *at = json_object_iter(labels); at;
         at = json_object_iter_next(labels, at), gap = ",") {
        fputs(gap, file);
        write_csv_label(json_object_iter_value(at), file);
    }
    for (size_t i = 0; i < writer->count; i++) {
        char text[PLG_DECIMAL_BYTES] = "";
        if (isfinite(numbers[i]))
            plg_decimal_spell(numbers[i] == 0 ? 0 : numbers[i], PLG_ALL_DIGITS, text); /* not -0 */
        fputc(',', file);
        fputs(text, file);
    }
    fputc('\n', file);
}

/* A number that is not a count keeps its point, so that a column has one type. */
static void write_json_number(const struct plg_row_writer *writer, size_t column, double number)
{
    char text[PLG_DECIMAL_BYTES] = "null";
    if (isfinite(number))
        plg_decimal_spell(number, PLG_ALL_DIGITS, text);
    fputs(text, writer->file);
    if (isfinite(number) && !writer->whole[column] && !strpbrk(text, ".e"))
        fputs(".0", writer->file);
}

/* A metric's name has no character that needs escaping. */
static void write_json_name(const struct plg_row_writer *writer, size_t column)
{
    fputc('"', writer->file);
    fputs(writer->names[column], writer->file);
    fputs("\": ", writer->file);
}

static void write_json_row(const struct plg_row_writer *writer, const json_t *labels,
                           const double *numbers)
{
    fputs(writer->rows ? ",\n{" : "[\n{", writer->file);
    json_dumpf(labels, writer->file, JSON_EMBED);
    for (size_t i = 0; i < writer->count; i++) {
        fputs(", ", writer->file);
        write_json_name(writer, i);
        write_json_number(writer, i, numbers[i]);
    }
    fputc('}', writer->file);
}

static void hold_row(struct plg_row_writer *writer, json_t *labels, const double *numbers)
{
    const char *key;
    json_t *value;
    if (writer->rows == 0)
        writer->held_labels = json_object();
    json_object_foreach(labels, key, value)
    {
        if (writer->rows == 0)
            json_object_set_new(writer->held_labels, key, json_array());
        writer->failed |= json_array_append(json_object_get(writer->held_labels, key), value) != 0;
    }
    for (size_t i = 0; i < writer->count && !writer->failed; i++)
        if (PLG_RESERVE(writer->held_numbers, writer->held_count))
            writer->held_numbers[writer->held_count++] = numbers[i];
        else
            writer->failed = true;
}

static void write_columns(const struct plg_row_writer *writer)
{
    fputc('{', writer->file);
    json_dumpf(writer->held_labels, writer->file, JSON_EMBED);
    for (size_t i = 0; i < writer->count && writer->rows > 0; i++) {
        fputs(",\n", writer->file);
        write_json_name(writer, i);
        for (size_t row = 0; row < writer->rows; row++) {
            fputs(row ? ", " : "[", writer->file);
            write_json_number(writer, i, writer->held_numbers[row * writer->count + i]);
        }
        fputc(']', writer->file);
    }
    fputs("}\n", writer->file);
}

void plg_row_writer_add(struct plg_row_writer *writer, json_t *labels, const double *numbers)
{
    if (!writer->json && writer->rows == 0)
        write_csv_head(writer, labels);
    if (writer->by_columns)
        hold_row(writer, labels, numbers);
    else if (writer->json)
        write_json_row(writer, labels, numbers);
    else
        write_csv_row(writer, labels, numbers);
    writer->rows++;
}

enum plg_status plg_row_writer_end(struct plg_row_writer *writer, enum plg_status status,
                                   struct plg_error *error)
{
    if (status == PLG_OK && writer->failed)
        status = PLG_NO_MEMORY(error);
    if (status == PLG_OK && writer->by_columns)
        write_columns(writer);
    else if (status == PLG_OK && writer->json)
        fputs(writer->rows ? "\n]\n" : "[]\n", writer->file);
    json_decref(writer->held_labels);
    free(writer->held_numbers);
    return status;
}
