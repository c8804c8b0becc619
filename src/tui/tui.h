/* The terminal front end: panes, a message log and a Readline prompt. */
#ifndef PLG_TUI_TUI_H
#define PLG_TUI_TUI_H

#include "shell/shell.h"

/* Runs the workbench on standard input and output, and returns the exit status. With `plain`, or
 * on a terminal that cannot move its cursor, there is the prompt without panes. */
int plg_tui_run(const struct plg_launch *launch, bool plain);

#endif
