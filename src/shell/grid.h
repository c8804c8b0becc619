/* The values that a sweep gives its settings: KEY=A,B,C and KEY=LO..HI:COUNT. */
#ifndef PLG_SHELL_GRID_H
#define PLG_SHELL_GRID_H

#include "group/spec.h"

enum { PLG_MAX_GRID_AXES = 12 };

struct plg_grid_axis {
    const char *key;
    const char **values;
    size_t count;
};

/* Starts zeroed. */
struct plg_sweep_grid {
    struct plg_grid_axis axes[PLG_MAX_GRID_AXES];
    size_t count;
    struct plg_config fixed; /* settings that were given one value */
};

/* Reads one word, which it cuts up and keeps. */
enum plg_status plg_grid_read(struct plg_sweep_grid *grid, char *word,
                              const struct plg_scope *scope, struct plg_arena *arena,
                              struct plg_error *error);
/* A row for each point of the grid around `base`. The last axis varies fastest. If `task` is not
 * NULL, the rows are those of that value of a swept `env`. */
enum plg_status plg_grid_enter(const struct plg_sweep_grid *grid, struct plg_plan *base,
                               const char *task, const struct plg_work *work,
                               struct plg_group_spec *spec, struct plg_error *error);
void plg_grid_free(struct plg_sweep_grid *grid);

#endif
