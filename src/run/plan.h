/* A plan is everything that decides an update: a task, an algorithm and settings. It never
 * changes, so runs and threads share it; `env`, `algo` and `set` each derive one from another. */
#ifndef PLG_RUN_PLAN_H
#define PLG_RUN_PLAN_H

#include "run/catalog.h"

struct plg_plan {
    struct plg_task *task;
    const struct plg_algorithm *algorithm;
    struct plg_formula *definitions; /* see run/definitions.h; may be NULL */
    struct plg_scope scope;          /* follows from those three */
    struct plg_config typed;         /* what the user chose, apart from the task's options */
    struct plg_config config;        /* the same, with every default resolved */
    struct plg_config step_sizes;    /* typed earlier, by "algorithm/optimizer" */
    atomic_size_t references;
};

/* Beside the settings, a plan's config holds these texts, so that they are saved with it. */
#define PLG_KEY_OF_DEFINITIONS ":definitions"
#define PLG_KEY_OF_ALGORITHM ":algorithm"
#define PLG_KEY_OF_ALGORITHM_PATH ":algorithm_path"

/* Zeroed, it changes nothing. */
struct plg_change {
    const struct plg_task_type *type; /* another task, to which only the seed carries over */
    const char *path;                 /* its file, or NULL */
    const struct plg_files *known;    /* what it reads in place of the disk's files, or NULL */
    struct plg_config set;            /* as typed: settings, task options and "algo" */
    struct plg_config unset;          /* only the keys matter */
    const char *declaration;          /* a line of `define` or `param`, or NULL */
};

/* `from` may be NULL if the change names a task. Slow only if plg_change_is_slow(). Whether the
 * settings go together is found when a run takes the plan. */
enum plg_status plg_plan_derive(const struct plg_plan *from, const struct plg_change *change,
                                const struct plg_work *work, struct plg_plan **plan,
                                struct plg_error *error);
bool plg_change_is_slow(const struct plg_plan *from, const struct plg_change *change);
void plg_change_free(struct plg_change *change);

/* An empty plan, for its maker to fill in; NULL if memory ran out. */
struct plg_plan *plg_plan_alloc(struct plg_task *task, const struct plg_algorithm *algorithm);
/* For its maker too: gives it another algorithm or other definitions, which it retains. */
void plg_plan_set_formulas(struct plg_plan *plan, const struct plg_algorithm *algorithm,
                           struct plg_formula *definitions);
/* The same, from the texts in a config that was saved, which go into its own. */
enum plg_status plg_plan_read_formulas(struct plg_plan *plan, const char *name,
                                       const struct plg_config *saved, struct plg_error *error);
/* For the maker of a plan that was saved: each value that is not today's default counts as typed,
 * so that it outlasts a change of some other setting. */
enum plg_status plg_plan_hold_values(struct plg_plan *plan, struct plg_error *error);
struct plg_plan *plg_plan_retain(struct plg_plan *plan);
void plg_plan_release(struct plg_plan *plan); /* takes NULL */

/* The value in effect of a setting or a task option; the initial one if it has no such param. */
const char *plg_plan_value(const struct plg_plan *plan, const struct plg_setting *setting);
/* Whether a run under one can go on under the other. */
bool plg_plans_start_alike(const struct plg_plan *a, const struct plg_plan *b);
/* Whether they make the same updates. */
bool plg_plans_train_alike(const struct plg_plan *a, const struct plg_plan *b);
/* Whether probes measure alike under both. */
bool plg_plans_look_alike(const struct plg_plan *a, const struct plg_plan *b);
/* A copy of `plan` with the settings of `viewer` that training never reads, and its definitions. */
enum plg_status plg_plan_with_view(const struct plg_plan *plan, const struct plg_plan *viewer,
                                   struct plg_plan **copy, struct plg_error *error);
/* A copy that trains alike, with the definitions of another plan. */
enum plg_status plg_plan_with_definitions(const struct plg_plan *plan, const struct plg_plan *other,
                                          struct plg_plan **copy, struct plg_error *error);
/* Adds what training would do differently under `to`, as in "algo=npg eta=0.1". */
void plg_plans_describe_change(const struct plg_plan *from, const struct plg_plan *to,
                               struct plg_text *out);

#endif
