/* The workspace: runs, and the threads that work on them. All of this is for one thread, the
 * owner, unless it says otherwise. */
#ifndef PLG_LAB_LAB_H
#define PLG_LAB_LAB_H

#include "group/group.h"

enum { PLG_MAX_RUNS = 10000, PLG_MAX_GROUPS = 10000 };

struct plg_lab {
    struct plg_pool *pool;
    struct plg_run **runs; /* oldest first */
    size_t run_count;
    struct plg_run *current; /* NULL only until the first is added */
    unsigned last_id;
    struct plg_group **groups; /* oldest first */
    size_t group_count;
    size_t edits; /* how often runs have been added or replaced */
    /* The front end's own keys, such as the choice of panes. Saved with the workspace. */
    struct plg_config view;
    struct plg_prober *prober;
};

enum plg_status plg_lab_alloc(size_t threads, const struct plg_pool_hooks *hooks,
                              struct plg_lab **lab, struct plg_error *error);
void plg_lab_free(struct plg_lab *lab); /* takes NULL; every job but its own must have ended */

/* Retains the run, gives it an ID and makes it current. It replaces a current run that has taken
 * no step, unless that would lose its definitions. */
enum plg_status plg_lab_add(struct plg_lab *lab, struct plg_run *run, struct plg_error *error);
/* A new current run under this plan. */
enum plg_status plg_lab_begin(struct plg_lab *lab, struct plg_plan *plan, struct plg_error *error);
/* For PLG_OUTCOME_FORK: a new current run goes on from where this one stands, and this one is
 * left as it was before it was rewound. */
enum plg_status plg_lab_branch(struct plg_lab *lab, struct plg_run *run, struct plg_error *error);
struct plg_run *plg_lab_run(const struct plg_lab *lab, unsigned id); /* NULL if there is none */
void plg_lab_use(struct plg_lab *lab, struct plg_run *run);
void plg_lab_drop(struct plg_lab *lab, struct plg_run *run); /* there must be another */

/* Retains the group, and gives it the ID after the last one's unless it has one. */
enum plg_status plg_lab_add_group(struct plg_lab *lab, struct plg_group *group,
                                  struct plg_error *error);
struct plg_group *plg_lab_group(const struct plg_lab *lab, unsigned id); /* NULL if there is none */
void plg_lab_drop_group(struct plg_lab *lab, struct plg_group *group);

/* A probe's column that is being drawn, at about `points` updates along the run. */
struct plg_demand {
    struct plg_run *run;
    struct plg_column column; /* one without a probe is ignored */
    size_t points;
    bool logarithmic; /* spread them for a log x-axis */
    bool dear;        /* the ends of the curve are not added, but for one where the run rests */
};

/* Cuts a curve's points down to those that take at most a quarter as many steps of a slow task as
 * the run itself has. For the shell's thread. */
struct plg_demand plg_demand_afford(struct plg_demand demand);

/* Replaces what is measured in the background, coarse to fine and the first demands first. It is
 * cheap: call it with every frame. The pool's job_ended hook is called when all is measured. */
void plg_lab_demand(struct plg_lab *lab, const struct plg_demand *demands, size_t count);
bool plg_lab_probing(const struct plg_lab *lab);
/* Measures the same points now, and passes over updates that cannot be had. For any thread. */
enum plg_status plg_demand_meet(const struct plg_demand *demand, const struct plg_work *work,
                                struct plg_error *error);

#endif
