/* One word of a list of panes, taken apart. */
#ifndef PLG_VIEW_CHOICE_H
#define PLG_VIEW_CHOICE_H

#include "view/pane.h"

enum { PLG_CHOICE_SIZE = 128, PLG_MAX_PANE_METRICS = 6 };

struct plg_choice {
    char name[PLG_CHOICE_SIZE];
    bool log, linear, log_x;
};

/* Takes the next word from a list; false at its end. */
bool plg_choice_next(const char **list, struct plg_choice *choice);
void plg_choice_add(struct plg_text *list, const struct plg_choice *choice);

/* The pane that shows a name on this solver. */
enum plg_status plg_pane_find(const struct plg_solver *solver, const char *name,
                              const struct plg_pane **pane, struct plg_error *error);
/* The columns of METRIC+METRIC…; `columns` has room for PLG_MAX_PANE_METRICS. */
enum plg_status plg_columns_find(const struct plg_solver *solver, const char *names,
                                 struct plg_column *columns, size_t *count,
                                 struct plg_error *error);

#endif
