#include "shell/export/row_writer.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/base64.h"
#include "base/decimal.h"
#include "base/vector.h"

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

/* A label seldom changes, so its column is held as values, each with the count of its rows. */
static bool hold_label(json_t *column, json_t *value)
{
    json_t *last = json_array_get(column, json_array_size(column) - 1);
    if (json_array_get(last, 0) != value)
        return json_array_append_new(column, json_pack("[Oi]", value, 1)) == 0;
    json_t *count = json_array_get(last, 1);
    return json_integer_set(count, json_integer_value(count) + 1) == 0;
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
        writer->failed |= !hold_label(json_object_get(writer->held_labels, key), value);
    }
    for (size_t i = 0; i < writer->count && !writer->failed; i++)
        if (PLG_RESERVE(writer->held_numbers, writer->held_count))
            writer->held_numbers[writer->held_count++] = numbers[i];
        else
            writer->failed = true;
}

static bool write_labels(const struct plg_row_writer *writer, const json_t *column)
{
    for (size_t i = 0; i < json_array_size(column); i++) {
        const json_t *pair = json_array_get(column, i);
        char *text = json_dumps(json_array_get(pair, 0), JSON_ENCODE_ANY);
        if (!text)
            return false;
        for (json_int_t k = 0; k < json_integer_value(json_array_get(pair, 1)); k++) {
            fputs(i || k ? ", " : "[", writer->file);
            fputs(text, writer->file);
        }
        free(text);
    }
    fputc(']', writer->file);
    return true;
}

static bool write_numbers(const struct plg_row_writer *writer, size_t column)
{
    for (size_t row = 0; row < writer->rows; row++) {
        fputs(row ? ", " : "[", writer->file);
        write_json_number(writer, column, writer->held_numbers[row * writer->count + column]);
    }
    fputc(']', writer->file);
    return true;
}

static bool pack_labels(const struct plg_row_writer *writer, const json_t *column)
{
    fputs("{\"repeated\": ", writer->file);
    json_dumpf(column, writer->file, 0);
    fputc('}', writer->file);
    return true;
}

/* A column that is marked as whole may still hold fractions, as of passes. */
static bool fits_integers(const struct plg_row_writer *writer, size_t column)
{
    bool fits = writer->whole[column];
    for (size_t row = 0; fits && row < writer->rows; row++) {
        const double number = writer->held_numbers[row * writer->count + column];
        fits = !isfinite(number) || (fabs(number) < 0x1p63 && number == (double)(int64_t)number);
    }
    return fits;
}

static bool pack_numbers(const struct plg_row_writer *writer, size_t column)
{
    enum { ROWS = 768 }; /* A multiple of three needs no padding in base64. */
    const bool whole = fits_integers(writer, column);
    struct plg_text text = {0}, missing = {0};
    fprintf(writer->file, "{\"type\": \"%s\", \"base64\": \"", whole ? "int64" : "float64");
    for (size_t first = 0; first < writer->rows; first += ROWS, text.length = 0) {
        union {
            int64_t whole;
            double real;
        } cells[ROWS] = {0};
        const size_t count = plg_min(ROWS, writer->rows - first);
        for (size_t i = 0; i < count; i++) {
            const double number = writer->held_numbers[(first + i) * writer->count + column];
            if (!isfinite(number))
                plg_text_add(&missing, "%s%zu", missing.length ? ", " : "", first + i);
            else if (whole)
                cells[i].whole = (int64_t)number;
            else
                cells[i].real = number;
        }
        plg_text_add_base64(&text, (const unsigned char *)cells, count * sizeof *cells);
        fputs(plg_text_string(&text), writer->file);
    }
    fprintf(writer->file, "\", \"missing\": [%s]}", plg_text_string(&missing));
    const bool failed = text.failed || missing.failed;
    plg_text_free(&text);
    plg_text_free(&missing);
    return !failed;
}

/* Gives false if memory runs out. */
static bool write_columns(const struct plg_row_writer *writer)
{
    const char *key, *gap = "";
    json_t *column;
    bool written = true;
    fputc('{', writer->file);
    json_object_foreach(writer->held_labels, key, column)
    {
        json_t *name = json_string(key);
        fputs(gap, writer->file);
        json_dumpf(name, writer->file, JSON_ENCODE_ANY);
        fputs(": ", writer->file);
        written &= name && (writer->packed ? pack_labels : write_labels)(writer, column);
        json_decref(name);
        gap = ", ";
    }
    for (size_t i = 0; i < writer->count && writer->rows > 0; i++) {
        fputs(",\n", writer->file);
        write_json_name(writer, i);
        written &= (writer->packed ? pack_numbers : write_numbers)(writer, i);
    }
    fputs("}\n", writer->file);
    return written;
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
        status = write_columns(writer) ? PLG_OK : PLG_NO_MEMORY(error);
    else if (status == PLG_OK && writer->json)
        fputs(writer->rows ? "\n]\n" : "[]\n", writer->file);
    json_decref(writer->held_labels);
    free(writer->held_numbers);
    return status;
}
