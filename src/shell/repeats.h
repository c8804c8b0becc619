/* A lesson that is played again makes its runs again. This finds the copies. */
#ifndef PLG_SHELL_REPEATS_H
#define PLG_SHELL_REPEATS_H

#include "lab/lab.h"

/* Whether they have the same task, algorithm, settings and formulas. Unlike
 * plg_plans_train_alike(), it allows each to have opened the task for itself. */
bool plg_plans_repeat(const struct plg_plan *a, const struct plg_plan *b);

/* Whether they have the same past and the same settings, and stand at the same update. */
bool plg_runs_repeat(const struct plg_run *a, const struct plg_run *b);

/* Drops each run with an ID from `first_old` up to `first_new` that a run from `first_new` on
 * repeats. It spares the current run, and any from which a remaining run was forked. */
void plg_drop_repeated_runs(struct plg_lab *lab, unsigned first_old, unsigned first_new);

#endif
