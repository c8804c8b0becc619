#include "shell/export/row_writer.h"

#include <csv.h>
#include <math.h>
#include <string.h>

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
        fputc(',', file);
        if (fabs(numbers[i]) < 0x1p53 && numbers[i] == floor(numbers[i]))
            fprintf(file, "%lld", (long long)numbers[i]);
        else if (isfinite(numbers[i]))
            fprintf(file, "%.17g", numbers[i]);
    }
    fputc('\n', file);
}

static void write_json_row(const struct plg_row_writer *writer, json_t *row, const double *numbers)
{
    for (size_t i = 0; i < writer->count; i++) {
        const struct plg_metric kind = {.flags = writer->whole[i] ? PLG_METRIC_WHOLE : 0};
        json_object_set_new(row, writer->names[i], plg_json_metric(&kind, numbers[i]));
    }
    fputs(writer->rows ? ",\n" : "[\n", writer->file);
    json_dumpf(row, writer->file, 0);
}

void plg_row_writer_add(struct plg_row_writer *writer, json_t *labels, const double *numbers)
{
    if (!writer->json && writer->rows == 0)
        write_csv_head(writer, labels);
    (writer->json ? write_json_row : write_csv_row)(writer, labels, numbers);
    writer->rows++;
}

void plg_row_writer_end(const struct plg_row_writer *writer)
{
    if (writer->json)
        fputs(writer->rows ? "\n]\n" : "[]\n", writer->file);
}
