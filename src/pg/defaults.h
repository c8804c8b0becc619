/* Where the defaults of the policy-gradient family come from. */
#ifndef PLG_PG_DEFAULTS_H
#define PLG_PG_DEFAULTS_H

#include "solve/solver.h"

void plg_pg_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                     const struct plg_config *typed, struct plg_config *config);
/* What stands in for a task's tuned settings under that name, or NULL. */
const char *plg_general_defaults(const struct plg_task *task, const char *name);
/* The task's tuned settings under that name, or else the general ones that suit it; may be NULL. */
const char *plg_pg_tuned(const struct plg_task *task, const char *name);
/* The last layer before the rules about typed settings. */
void plg_model_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                        const struct plg_config *typed, struct plg_config *config);

/* What was typed for a key, or else its default so far, or else "". */
const char *plg_resolved(const struct plg_config *typed, const struct plg_config *config,
                         const char *key);
bool plg_resolves_to(const struct plg_config *typed, const struct plg_config *config,
                     const char *key, const char *value);

/* Sets a number, to one significant digit. */
void plg_config_set_roughly(struct plg_config *config, const char *key, double value);

#endif
