/* The words of the field that the screen, the replies and the lessons use. `help`, its completion,
 * `list terms` and the manual's glossary all read this one table. */
#ifndef PLG_SHELL_TERMS_H
#define PLG_SHELL_TERMS_H

#include "base/text.h"

struct plg_glossary_term {
    const char *name;        /* with a hyphen for each space, so that it is one word */
    const char *other_names; /* symbols and synonyms, with spaces between */
    const char *meaning;
};

/* In alphabetical order. It ends with a row that has no name. */
extern const struct plg_glossary_term plg_terms[];

/* By any of its names, in the singular or the plural; NULL if there is none. */
const struct plg_glossary_term *plg_term_find(const char *word);

#endif
