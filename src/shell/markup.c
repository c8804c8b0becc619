#include "shell/markup.h"

#include <string.h>

#include "base/vector.h"
#include "shell/render.h"

enum { MOST_ROWS = 200 };

static void add_escaped(struct plg_text *html, const char *clean, size_t length)
{
    static const char SPECIAL[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    for (const char *at = clean, *end = clean + length; at < end; at++) {
        const char *plain = at;
        while (at < end && !strchr(SPECIAL, *at))
            at++;
        plg_text_add(html, "%.*s%s", (int)(at - plain), plain,
                     at < end ? entities[strchr(SPECIAL, *at) - SPECIAL] : "");
    }
}

void plg_html_add_text(struct plg_text *html, const char *text)
{
    struct plg_text clean = {0};
    plg_text_add_clean(&clean, text);
    add_escaped(html, plg_text_string(&clean), clean.length);
    plg_text_free(&clean);
}

void plg_html_add_words(struct plg_text *html, const char *words)
{
    struct plg_text clean = {0};
    plg_text_add_clean(&clean, words);
    const char *at = plg_text_string(&clean);
    for (const char *open, *close; (open = strchr(at, '`')) && (close = strchr(open + 1, '`'));
         at = close + 1) {
        add_escaped(html, at, (size_t)(open - at));
        plg_text_add(html, "<code>");
        add_escaped(html, open + 1, (size_t)(close - open - 1));
        plg_text_add(html, "</code>");
    }
    add_escaped(html, at, strlen(at));
    plg_text_free(&clean);
}

void plg_html_add_lines(struct plg_text *html, enum plg_style style, const char *lines)
{
    plg_text_add(html, "<samp%s>",
                 style == PLG_STYLE_PLAIN     ? ""
                 : style == PLG_STYLE_HEADING ? " class=\"heading\""
                 : style == PLG_STYLE_NOTE    ? " class=\"note\""
                                              : " class=\"warning\"");
    plg_html_add_text(html, lines);
    plg_text_add(html, "</samp>");
}

static void add_row(struct plg_text *html, const char *tag, const json_t *cells,
                    const bool *numeric)
{
    plg_text_add(html, "<tr>");
    for (size_t j = 0; j < json_array_size(cells); j++) {
        plg_text_add(html, "<%s%s>", tag, numeric[j] ? " class=\"number\"" : "");
        plg_html_add_text(html, json_string_value(json_array_get(cells, j)));
        plg_text_add(html, "</%s>", tag);
    }
    plg_text_add(html, "</tr>");
}

void plg_html_add_table(struct plg_text *html, const json_t *table)
{
    const json_t *lines = json_object_get(table, "lines");
    const size_t rows = json_array_size(lines) - 1;
    bool numeric[PLG_MAX_TEXT_COLUMNS];
    for (size_t j = 0; j < PLG_MAX_TEXT_COLUMNS; j++)
        numeric[j] = json_is_true(json_array_get(json_object_get(table, "right"), j));
    plg_text_add(html, "<table><thead>");
    add_row(html, "th", json_array_get(lines, 0), numeric);
    plg_text_add(html, "</thead><tbody>");
    for (size_t i = 1; i <= plg_min(rows, MOST_ROWS); i++)
        add_row(html, "td", json_array_get(lines, i), numeric);
    plg_text_add(html, "</tbody></table>");
    if (rows > MOST_ROWS)
        plg_text_add(html, "<samp class=\"note\">and %zu more rows</samp>", rows - MOST_ROWS);
}
