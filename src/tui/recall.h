/* Readline's history, kept across launches, and its completion. */
#ifndef PLG_TUI_RECALL_H
#define PLG_TUI_RECALL_H

#include "shell/shell.h"

void plg_history_load(void);
void plg_history_forget_edits(void); /* after each readline() */
void plg_history_add(const char *line);

/* What Readline wants of rl_attempted_completion_function, for the word from `start` to `end`. */
char **plg_completion_matches(const struct plg_shell *shell, int start, int end);

#endif
