/* The blocks of a handout, as HTML. Whatever text they are given stays text. */
#ifndef PLG_SHELL_MARKUP_H
#define PLG_SHELL_MARKUP_H

#include <jansson.h>

#include "shell/shell.h"

/* Safe between tags, and in an attribute in double quotes. */
void plg_html_add_text(struct plg_text *html, const char *text);
/* The same, but what stands in `backticks` is set as code. */
void plg_html_add_words(struct plg_text *html, const char *words);

/* Lines of a reply, with their spaces kept. */
void plg_html_add_lines(struct plg_text *html, enum plg_style style, const char *lines);
/* A table as plg_call_last_table() gives it. */
void plg_html_add_table(struct plg_text *html, const json_t *table);

#endif
