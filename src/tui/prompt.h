/* The Readline prompt: editing, history, completion and function keys. There is only one.
 *
 * The event loop runs inside readline(), whenever that wants a byte. Its callback interface would
 * be the plainer fit, but crashes on some mixes of numeric arguments and escape sequences. */
#ifndef PLG_TUI_PROMPT_H
#define PLG_TUI_PROMPT_H

#include "plot/cells.h"
#include "shell/shell.h"

#define PLG_PROMPT "polgrad> "

struct plg_prompt_hooks {
    /* Does all other work until a key is waiting. False gives up the line that is being typed. */
    bool (*await_key)(void *context);
    void (*entered)(void *context, const char *line); /* NULL for Ctrl-D */
    /* These three are for when there are panes: */
    void (*list)(void *context, char *const *words, size_t count);
    void (*scroll)(void *context, int pages);
    void (*repaint)(void *context);
    void *context;
};

/* With `plain`, Readline draws the line itself; otherwise plg_prompt_draw() does. */
void plg_prompt_open(struct plg_shell *shell, const struct plg_prompt_hooks *hooks, bool plain);
void plg_prompt_close(void);

void plg_prompt_read_line(void);
bool plg_prompt_in_use(void); /* something has been typed, or a search begun */
void plg_prompt_resize(void);

/* Returns the cursor's column, and the column after the text in `end`. */
int plg_prompt_draw(struct plg_cells *sheet, int line, int *end);

/* For a plain prompt: takes it off the screen so that something can be printed, and puts it back
 * with this label. */
void plg_prompt_hide(void);
void plg_prompt_show(const char *label);
void plg_prompt_hand_over(bool to_us); /* the terminal's modes, around a suspension */

#endif
