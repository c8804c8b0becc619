#include "lab/lab.h"

#include "base/array.h"
#include "lab/prober.h"

/* What the kept updates of the runs that are not current may take, and of each one past that. */
enum { SHARED_BUDGET = 128 << 20, RESTING_BUDGET = 1 << 20 };

enum plg_status plg_lab_alloc(size_t threads, const struct plg_pool_hooks *hooks,
                              struct plg_lab **lab, struct plg_error *error)
{
    struct plg_lab *made = calloc(1, sizeof *made);
    if (!made)
        return PLG_NO_MEMORY(error);
    enum plg_status status = plg_pool_alloc(threads, hooks, &made->pool, error);
    if (status == PLG_OK && !(made->prober = plg_prober_alloc()))
        status = PLG_NO_MEMORY(error);
    if (status == PLG_OK)
        *lab = made;
    else
        plg_lab_free(made);
    return status;
}

void plg_lab_free(struct plg_lab *lab)
{
    if (!lab)
        return;
    plg_prober_free(lab);
    plg_pool_free(lab->pool);
    for (size_t i = 0; i < lab->run_count; i++)
        plg_run_release(lab->runs[i]);
    free(lab->runs);
    for (size_t i = 0; i < lab->group_count; i++)
        plg_group_release(lab->groups[i]);
    free(lab->groups);
    plg_config_free(&lab->view);
    free(lab);
}

static bool keeps_definitions(const struct plg_run *old, const struct plg_run *run)
{
    const char *text = plg_config_get(&old->plan->config, PLG_KEY_OF_DEFINITIONS);
    return !text || plg_config_is(&run->plan->config, PLG_KEY_OF_DEFINITIONS, text);
}

enum plg_status plg_lab_add(struct plg_lab *lab, struct plg_run *run, struct plg_error *error)
{
    struct plg_run *old = lab->current;
    const bool replaces = old && plg_run_standing(old).end == 0 && keeps_definitions(old, run);
    if (lab->run_count >= PLG_MAX_RUNS && !replaces)
        return PLG_FAIL(error, PLG_TOO_LARGE, "a workspace holds at most %d runs; drop some",
                        PLG_MAX_RUNS);
    if (!PLG_RESERVE(lab->runs, lab->run_count))
        return PLG_NO_MEMORY(error);
    lab->runs[lab->run_count++] = plg_run_retain(run);
    lab->edits++;
    run->id = replaces && old->id == lab->last_id ? old->id : ++lab->last_id;
    if (replaces && run->parent == old->id)
        run->parent = old->parent;
    plg_lab_use(lab, run);
    if (replaces)
        plg_lab_drop(lab, old);
    return PLG_OK;
}

enum plg_status plg_lab_begin(struct plg_lab *lab, struct plg_plan *plan, struct plg_error *error)
{
    struct plg_run *run;
    PLG_TRY(plg_run_alloc(plan, &run, error));
    const enum plg_status status = plg_lab_add(lab, run, error);
    plg_run_release(run);
    return status;
}

enum plg_status plg_lab_branch(struct plg_lab *lab, struct plg_run *run, struct plg_error *error)
{
    struct plg_run *fork;
    PLG_TRY(plg_run_fork(run, &fork, error));
    const enum plg_status status = plg_lab_add(lab, fork, error);
    plg_run_release(fork);
    return status == PLG_OK ? plg_run_restore(run, error) : status;
}

struct plg_run *plg_lab_run(const struct plg_lab *lab, unsigned id)
{
    for (size_t i = 0; i < lab->run_count; i++)
        if (lab->runs[i]->id == id)
            return lab->runs[i];
    return NULL;
}

void plg_lab_use(struct plg_lab *lab, struct plg_run *run)
{
    if (lab->current && lab->current != run)
        plg_run_set_current(lab->current, false);
    plg_run_set_current(run, true);
    lab->current = run;
    size_t bytes = 0;
    for (size_t i = lab->run_count; i-- > 0;) {
        if (lab->runs[i] == run)
            continue;
        bytes += plg_run_kept_bytes(lab->runs[i]);
        if (bytes > SHARED_BUDGET)
            plg_run_thin(lab->runs[i], RESTING_BUDGET);
    }
}

void plg_lab_drop(struct plg_lab *lab, struct plg_run *run)
{
    size_t kept = 0;
    for (size_t i = 0; i < lab->run_count; i++)
        if (lab->runs[i] != run)
            lab->runs[kept++] = lab->runs[i];
    lab->run_count = kept;
    if (lab->current == run)
        plg_lab_use(lab, lab->runs[kept - 1]);
    plg_run_release(run);
}

enum plg_status plg_lab_add_group(struct plg_lab *lab, struct plg_group *group,
                                  struct plg_error *error)
{
    if (lab->group_count >= PLG_MAX_GROUPS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "a workspace holds at most %d groups; drop some",
                        PLG_MAX_GROUPS);
    if (!PLG_RESERVE(lab->groups, lab->group_count))
        return PLG_NO_MEMORY(error);
    if (!group->id)
        group->id = lab->group_count ? lab->groups[lab->group_count - 1]->id + 1 : 1;
    lab->groups[lab->group_count++] = plg_group_retain(group);
    return PLG_OK;
}

struct plg_group *plg_lab_group(const struct plg_lab *lab, unsigned id)
{
    for (size_t i = 0; i < lab->group_count; i++)
        if (lab->groups[i]->id == id)
            return lab->groups[i];
    return NULL;
}

void plg_lab_drop_group(struct plg_lab *lab, struct plg_group *group)
{
    size_t kept = 0;
    for (size_t i = 0; i < lab->group_count; i++)
        if (lab->groups[i] != group)
            lab->groups[kept++] = lab->groups[i];
    lab->group_count = kept;
    plg_group_release(group);
}
