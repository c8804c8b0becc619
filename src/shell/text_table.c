/* An array of objects as a table of text. */
#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "plot/figure.h"
#include "shell/markup.h"
#include "shell/render.h"
#include "shell/session.h"

enum { GAP = 2, LEAST_LAST_COLUMN = 20 };

struct text_table {
    const struct plg_call *call;
    json_t *rows;
    bool (*shows)(const struct plg_call *call, size_t index);
    size_t count;
    struct plg_text_column columns[PLG_MAX_TEXT_COLUMNS];
    size_t widths[PLG_MAX_TEXT_COLUMNS];
};

static bool is_shown(const struct text_table *table, size_t index)
{
    return !table->shows || table->shows(table->call, index);
}

static const char *heading_of(const struct plg_text_column *column)
{
    return column->heading ? column->heading : column->key;
}

static void spell_cell(const struct text_table *table, const struct plg_text_column *column,
                       size_t index, struct plg_text *out)
{
    const json_t *row = json_array_get(table->rows, index);
    const double number = plg_get_number(row, column->key);
    if (column->spell)
        column->spell(&(struct plg_text_cell){table->call, row, index, column->key}, out);
    else if (column->digits && isfinite(number))
        plg_text_add(out, "%s", plg_number_brief(number, column->digits).text);
    else
        plg_spell_value(json_object_get(row, column->key), out);
}

static void measure(struct text_table *table)
{
    for (size_t j = 0; j < table->count; j++) {
        struct plg_text_column *column = &table->columns[j];
        table->widths[j] = plg_text_columns(heading_of(column), strlen(heading_of(column)));
        for (size_t i = 0; i < json_array_size(table->rows); i++) {
            if (!is_shown(table, i))
                continue;
            struct plg_text cell = {0};
            spell_cell(table, column, i, &cell);
            table->widths[j] =
                plg_max(table->widths[j], plg_text_columns(plg_text_string(&cell), cell.length));
            column->right |=
                !column->spell && !column->digits &&
                json_is_number(json_object_get(json_array_get(table->rows, i), column->key));
            plg_text_free(&cell);
        }
    }
}

static size_t total_width(const struct text_table *table)
{
    size_t total = 0;
    for (size_t j = 0; j < table->count; j++)
        total += table->widths[j] + (j ? GAP : 0);
    return total;
}

static void leave_out(struct text_table *table, unsigned spare)
{
    size_t kept = 0;
    for (size_t j = 0; j < table->count; j++)
        if (table->columns[j].spare != spare) {
            table->widths[kept] = table->widths[j];
            table->columns[kept++] = table->columns[j];
        }
    table->count = kept;
}

/* Text in the last column wraps beneath itself. */
static void print_line(const struct text_table *table, bool head, size_t index)
{
    struct plg_text line = {0}, cell = {0};
    for (size_t j = 0; j < table->count; j++) {
        const struct plg_text_column *column = &table->columns[j];
        if (head)
            plg_text_add(&cell, "%s", heading_of(column));
        else
            spell_cell(table, column, index, &cell);
        if (j + 1 == table->count && !column->right)
            break;
        const char *text = plg_text_string(&cell);
        const int padding = (int)(table->widths[j] - plg_text_columns(text, cell.length));
        plg_text_add(&line, "%*s%s%*s", column->right ? padding : 0, "", text,
                     GAP + (column->right ? 0 : padding), "");
        plg_text_free(&cell);
    }
    const struct plg_shell *shell = table->call->shell;
    const size_t indent = plg_text_columns(plg_text_string(&line), line.length);
    const size_t width = plg_shell_width(shell);
    plg_shell_flow(shell, head ? PLG_STYLE_HEADING : PLG_STYLE_PLAIN, &line, plg_text_string(&cell),
                   indent + LEAST_LAST_COLUMN <= width ? indent : 4, width);
    plg_text_free(&cell);
}

static json_t *line_of(const struct text_table *table, bool head, size_t index)
{
    json_t *line = json_array();
    for (size_t j = 0; j < table->count; j++) {
        struct plg_text cell = {0}, clean = {0};
        if (head)
            plg_text_add(&cell, "%s", heading_of(&table->columns[j]));
        else
            spell_cell(table, &table->columns[j], index, &cell);
        plg_text_add_clean(&clean, plg_text_string(&cell));
        json_array_append_new(line, json_string(plg_text_string(&clean)));
        plg_text_free(&cell);
        plg_text_free(&clean);
    }
    return line;
}

static bool keep(const struct text_table *table)
{
    if (json_array_size(table->rows) == 0 || table->count == 0)
        return false;
    json_t *lines = json_array(), *right = json_array();
    json_array_append_new(lines, line_of(table, true, 0));
    for (size_t i = 0; i < json_array_size(table->rows); i++)
        if (is_shown(table, i))
            json_array_append_new(lines, line_of(table, false, i));
    for (size_t j = 0; j < table->count; j++)
        json_array_append_new(right, json_boolean(table->columns[j].right));
    struct plg_shell *shell = table->call->shell;
    json_decref(shell->table);
    shell->table = json_pack("{sOsoso}", "rows", table->rows, "lines", lines, "right", right);
    return shell->table != NULL;
}

const json_t *plg_call_last_table(const struct plg_call *call)
{
    return call->shell->table;
}

static void print_table(struct text_table *table)
{
    measure(table);
    const bool kept = keep(table);
    if (table->call->shell->html) {
        if (kept)
            plg_html_add_table(table->call->shell->html, table->call->shell->table);
        return;
    }
    const size_t room =
        table->call->view->on_screen ? plg_shell_width(table->call->shell) : SIZE_MAX;
    for (unsigned spare = 1; spare <= PLG_MAX_TEXT_COLUMNS && total_width(table) > room; spare++)
        leave_out(table, spare);
    bool headed = false;
    for (size_t i = 0; i < json_array_size(table->rows); i++) {
        if (!is_shown(table, i))
            continue;
        if (!headed)
            print_line(table, true, 0);
        headed = true;
        print_line(table, false, i);
    }
}

static void add_columns(struct text_table *table, const struct plg_text_column *columns)
{
    for (; columns->key && table->count < PLG_MAX_TEXT_COLUMNS; columns++)
        if (!columns->hidden)
            table->columns[table->count++] = *columns;
}

static void print_columns(struct text_table table, const struct plg_text_column *columns)
{
    add_columns(&table, columns);
    print_table(&table);
}

void plg_keep_rows(const struct plg_call *call, const struct plg_text_column *columns)
{
    struct text_table table = {.call = call, .rows = json_object_get(call->result, "rows")};
    add_columns(&table, columns);
    keep(&table);
}

void plg_render_rows(const struct plg_call *call, const struct plg_text_column *columns,
                     bool (*shows)(const struct plg_call *call, size_t index))
{
    json_t *rows = json_object_get(call->result, "rows");
    print_columns((struct text_table){.call = call, .rows = rows, .shows = shows}, columns);
}

void plg_render_columns(const struct plg_call *call, json_t *rows,
                        const struct plg_text_column *columns)
{
    print_columns((struct text_table){.call = call, .rows = rows}, columns);
}

void plg_render_table(const struct plg_call *call, json_t *rows)
{
    struct text_table table = {.call = call, .rows = rows};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *key;
        json_t *value;
        json_object_foreach(json_array_get(rows, i), key, value)
        {
            size_t j = 0;
            while (j < table.count && strcmp(table.columns[j].key, key) != 0)
                j++;
            if (j == table.count && j < PLG_MAX_TEXT_COLUMNS && !json_is_object(value))
                table.columns[table.count++].key = key;
        }
    }
    print_table(&table);
}
