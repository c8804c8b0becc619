/* What `plot` and the picture formats of `export` share. */
#ifndef PLG_SHELL_PLOT_H
#define PLG_SHELL_PLOT_H

#include "shell/command.h"
#include "view/view.h"

/* Reads the call's words from `first` on as a choice of panes, given those that are shown. */
enum plg_status plg_call_panes(struct plg_call *call, size_t first, struct plg_text *panes,
                               struct plg_error *error);

#endif
