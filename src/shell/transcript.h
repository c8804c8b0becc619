/* The session so far, for `export FILE.html`: its words, commands and replies as HTML, and the
 * moments that are to be drawn between them. Nothing is measured or drawn until then. */
#ifndef PLG_SHELL_TRANSCRIPT_H
#define PLG_SHELL_TRANSCRIPT_H

#include "view/moment.h"

enum { PLG_TRANSCRIPT_FIGURES = 100, PLG_TRANSCRIPT_BYTES = 4 << 20 };

struct plg_transcript_figure {
    struct plg_moment *moment;
    size_t place; /* in the HTML */
};

/* Starts zeroed. */
struct plg_transcript {
    struct plg_text html;
    size_t figure_count;
    struct plg_transcript_figure figures[PLG_TRANSCRIPT_FIGURES];
    bool lacks_text;        /* its start has gone, to keep within the limits */
    size_t lacks_figures;   /* so have figures before this place, if it is not 0 */
    struct plg_text lesson; /* the title of the last one; empty if there was none */
    size_t lesson_place;    /* where it starts, with its heading */
    size_t lesson_body;     /* where that heading ends */

    /* Private: */
    size_t paragraph_end; /* if the HTML ends here, a `say` goes on with its last paragraph */
    bool figure_is_final, figure_was_asked;
    unsigned *answer_runs; /* the IDs of the runs that an exercise's answer or check made */
    size_t answer_run_count;
};

struct plg_invocation;

/* Takes note of a command that has succeeded, before its reply is shown. */
void plg_transcript_add(struct plg_transcript *transcript, struct plg_invocation *invocation);
void plg_transcript_free(struct plg_transcript *transcript);

#endif
