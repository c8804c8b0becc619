/* An episode in words: the table of `episode`, and the line that `step` gives to one g. */
#ifndef PLG_SHELL_EPISODE_TEXT_H
#define PLG_SHELL_EPISODE_TEXT_H

#include "probe/episode.h"
#include "shell/command.h"

enum { PLG_ROWS_AUTO, PLG_ROWS_ALL }; /* the words of `rows` */
enum { PLG_USUAL_ROWS = 10, PLG_EPISODE_NOTES = 3 };

/* The call->data of `episode`. */
struct plg_episode_call {
    struct plg_episode_report episode;
    size_t from;           /* the first step that the table shows */
    struct plg_mixed rows; /* how many, as typed */
    size_t shown;          /* how many it shows from there on; the last step is shown too */

    /* Of the table that is being laid out: */
    bool whole;         /* it is for `export`, and leaves nothing out */
    size_t state_width; /* in columns */
};

/* A call->render for `episode`. */
void plg_render_episode(const struct plg_call *call);

/* The notes beneath the table, the most useful first. False if this one does not apply. */
bool plg_spell_episode_note(const struct plg_call *call, size_t index, struct plg_text *out);

/* Adds a line about the episode's g to the explanation of its update. */
void plg_explain_episode(const struct plg_episode_report *episode, struct plg_text *explanation);

/* Adds how the estimator turns rewards into weights. */
void plg_explain_weights(const struct plg_episode_report *episode, struct plg_text *out);

#endif
