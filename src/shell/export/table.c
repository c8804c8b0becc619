/* The last table that a command gave: its fields in full as CSV or JSON, or its cells as they were
 * shown, for a document. */
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "plot/glyph.h"
#include "plot/picture.h"
#include "shell/export/format.h"
#include "shell/export/row_writer.h"
#include "shell/render.h"

enum { GAP = 2, MOST_PICTURED_LINES = 200, MOST_PICTURED_COLUMNS = 500 };

struct table {
    json_t *kept; /* a copy of plg_call_last_table() */
    const json_t *lines;
    size_t columns;
    const char *extension;
};

static const char *cell_at(const struct table *table, size_t line, size_t column)
{
    const char *text =
        json_string_value(json_array_get(json_array_get(table->lines, line), column));
    return text ? text : "";
}

static bool is_right(const struct table *table, size_t column)
{
    return json_is_true(json_array_get(json_object_get(table->kept, "right"), column));
}

static enum plg_status prepare(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error)
{
    if (call->count > 1 || (call->count == 1 && !plg_name_equals(call->words[0], "table")))
        return PLG_FAIL(error, PLG_INVALID, "a .%s file holds only the last table, not '%.40s'",
                        format->extension, call->words[call->count - 1]);
    if (!plg_call_last_table(call))
        return PLG_FAIL(error, PLG_INVALID,
                        "there is no table yet; `variance`, `compare` and `runs` give one");
    struct table *table = *data = calloc(1, sizeof *table);
    if (!table || !(table->kept = json_deep_copy(plg_call_last_table(call))))
        return PLG_NO_MEMORY(error);
    table->lines = json_object_get(table->kept, "lines");
    table->columns = json_array_size(json_array_get(table->lines, 0));
    table->extension = format->extension;
    return PLG_OK;
}

static void release(void *data)
{
    json_decref(((struct table *)data)->kept);
    free(data);
}

/* In CSV, a list of numbers called x becomes the columns x_0, x_1 and so on. */
static json_t *spread_lists(json_t *row)
{
    json_t *spread = json_object(), *value;
    const char *key;
    json_object_foreach(row, key, value)
    {
        if (!json_is_array(value))
            json_object_set(spread, key, value);
        for (size_t k = 0; k < json_array_size(value); k++) {
            char name[64];
            snprintf(name, sizeof name, "%s_%zu", key, k);
            json_object_set(spread, name, json_array_get(value, k));
        }
    }
    return spread;
}

/* An object with a null for every field that some row has, but for those that no cell can hold. */
static json_t *blank_row(json_t *rows)
{
    json_t *blank = json_object(), *value;
    const char *key;
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_foreach(json_array_get(rows, i), key, value)
        {
            if (!json_is_object(value) && !json_is_array(value))
                json_object_set_new(blank, key, json_null());
        }
    return blank;
}

static enum plg_status write_fields(void *data, FILE *file, const struct plg_work *work,
                                    struct plg_error *error)
{
    const struct table *table = data;
    json_t *rows = json_object_get(table->kept, "rows");
    struct plg_row_writer writer = {.file = file, .json = strcmp(table->extension, "json") == 0};
    for (size_t i = 0; !writer.json && i < json_array_size(rows); i++)
        json_array_set_new(rows, i, spread_lists(json_array_get(rows, i)));
    json_t *blank = blank_row(rows);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_copy(blank);
        (writer.json ? json_object_update : json_object_update_existing)(row,
                                                                         json_array_get(rows, i));
        plg_row_writer_add(&writer, row, NULL);
        json_decref(row);
    }
    json_decref(blank);
    return plg_row_writer_end(&writer, plg_work_check(work, error), error);
}

static enum plg_status write_markdown(void *data, FILE *file, const struct plg_work *work,
                                      struct plg_error *error)
{
    const struct table *table = data;
    for (size_t i = 0; i < json_array_size(table->lines); i++) {
        for (size_t j = 0; j < table->columns; j++) {
            fputs(j ? " | " : "| ", file);
            for (const char *at = cell_at(table, i, j); *at; at++)
                fprintf(file, "%s%c", strchr("\\|*_`<[&$", *at) ? "\\" : "",
                        *at == '\n' ? ' ' : *at);
        }
        fputs(" |\n", file);
        for (size_t j = 0; i == 0 && j < table->columns; j++)
            fprintf(file, "|---%s%s", is_right(table, j) ? ":" : "",
                    j + 1 == table->columns ? "|\n" : "");
    }
    return plg_work_check(work, error);
}

static void put_tex_character(char c, FILE *file)
{
    if (strchr("&%$#_{}", c))
        fprintf(file, "\\%c", c);
    else if (strchr("<>|", c))
        fprintf(file, "$%c$", c);
    else if (strchr("[*", c)) /* at the start of a line, \\ would take it for its own */
        fprintf(file, "{%c}", c);
    else if (strchr("\\~^", c))
        fputs(c == '~'   ? "\\textasciitilde{}"
              : c == '^' ? "\\textasciicircum{}"
                         : "\\textbackslash{}",
              file);
    else
        fputc(c, file);
}

static void put_tex(const char *text, FILE *file)
{
    while (*text) {
        const uint32_t glyph = plg_glyph_next(&text);
        const char ascii[] = {(char)glyph, '\0'};
        if (glyph == L'±' || glyph == L'×')
            fputs(glyph == L'±' ? "$\\pm$" : "$\\times$", file);
        else
            for (const char *at = glyph < 0x80 ? ascii : plg_glyph_spelling(glyph); *at; at++)
                put_tex_character(*at, file);
    }
}

static enum plg_status write_tex(void *data, FILE *file, const struct plg_work *work,
                                 struct plg_error *error)
{
    const struct table *table = data;
    fputs("% Needs \\usepackage{booktabs}.\n\\begin{tabular}{", file);
    for (size_t j = 0; j < table->columns; j++)
        fputc(is_right(table, j) ? 'r' : 'l', file);
    fputs("}\n\\toprule\n", file);
    for (size_t i = 0; i < json_array_size(table->lines); i++) {
        for (size_t j = 0; j < table->columns; j++) {
            fputs(j ? " & " : "", file);
            put_tex(cell_at(table, i, j), file);
        }
        fputs(i ? " \\\\\n" : " \\\\\n\\midrule\n", file);
    }
    fputs("\\bottomrule\n\\end{tabular}\n", file);
    return plg_work_check(work, error);
}

/* Gives where each column starts, and after them the width. Bold letters are the widest. */
static void place_columns(const struct table *table, int *starts)
{
    for (size_t j = 0; j < table->columns; j++) {
        int widest = plg_text_width(cell_at(table, 0, j), false) * 9 / 8 + 1;
        for (size_t i = 1; i < json_array_size(table->lines); i++)
            widest = (int)fmax(widest, plg_text_width(cell_at(table, i, j), false));
        starts[j + 1] = starts[j] + widest + GAP;
    }
}

static enum plg_status write_picture(void *data, FILE *file, const struct plg_work *work,
                                     struct plg_error *error)
{
    (void)work;
    const struct table *table = data;
    int starts[PLG_MAX_TEXT_COLUMNS + 1] = {0};
    place_columns(table, starts);
    const size_t count = json_array_size(table->lines);
    const int width = starts[table->columns] - GAP;
    if (count > MOST_PICTURED_LINES || width > MOST_PICTURED_COLUMNS)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "a picture holds %d lines of %d characters; write this table as .csv",
                        MOST_PICTURED_LINES, MOST_PICTURED_COLUMNS);
    const double pitch = 1.25, foot = pitch * (double)count + 0.5;
    struct plg_picture *sheet = plg_picture_open(plg_picture_format_of(table->extension), file,
                                                 plg_paper_for(width, (int)ceil(foot)));
    if (!sheet)
        return PLG_NO_MEMORY(error);
    struct plg_canvas *canvas = plg_picture_canvas(sheet);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < table->columns; j++) {
            const char *text = cell_at(table, i, j);
            const bool right = is_right(table, j);
            const int x =
                right ? starts[j + 1] - GAP - canvas->type->measure(canvas, text, !i) : starts[j];
            canvas->type->text(canvas, (struct plg_point){x, pitch * (double)i + (i ? 0.5 : 0.2)},
                               right, text, (struct plg_pen){.bold = !i});
        }
    const double rules[] = {0, pitch + 0.2, foot};
    for (size_t i = 0; i < PLG_COUNT_OF(rules); i++)
        canvas->type->rule(canvas, (struct plg_point){0, rules[i]},
                           (struct plg_point){width, rules[i]}, (struct plg_pen){0});
    return plg_picture_close(sheet, error);
}

#define TABLE(name, writer)                                                                     \
    {                                                                                           \
        .extension = #name, .summary = "the last table", .prepare = prepare, .write = (writer), \
        .release = release                                                                      \
    }
const struct plg_export_format plg_export_markdown = TABLE(md, write_markdown),
                               plg_export_tex = TABLE(tex, write_tex);

const struct plg_export_format *plg_export_or_table(const struct plg_call *call,
                                                    const struct plg_export_format *format)
{
    static const struct plg_export_format others[] = {
        TABLE(csv, write_fields), TABLE(json, write_fields), TABLE(svg, write_picture),
        TABLE(png, write_picture), TABLE(pdf, write_picture)};
    for (size_t i = 0; call->count > 0 && i < PLG_COUNT_OF(others); i++)
        if (plg_name_equals(call->words[0], "table") &&
            strcmp(format->extension, others[i].extension) == 0)
            return &others[i];
    return format;
}
