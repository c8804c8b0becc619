/* Every family, task, algorithm and setting, by name. A failed search suggests a near name. */
#ifndef PLG_RUN_CATALOG_H
#define PLG_RUN_CATALOG_H

#include "solve/solver.h"

extern const struct plg_family *const plg_families[]; /* ends with NULL */

/* These give NULL if there is none. */
const struct plg_task_type *plg_task_type_at(size_t index);
const struct plg_task_type *plg_task_type_named(const char *name);
const struct plg_task_type *plg_task_type_of_file(const char *path);
const struct plg_algorithm *plg_algorithm_named(const struct plg_family *family, const char *name);
const struct plg_family *plg_family_of(const struct plg_task_type *type);

enum plg_status plg_task_type_find(const char *name, const struct plg_task_type **type,
                                   struct plg_error *error);
/* The same, but an example's name gives the type of .task files, and adds that file's name. */
enum plg_status plg_task_choose(const char *name, const struct plg_task_type **type,
                                struct plg_text *file, struct plg_error *error);
/* Among the built-in ones. */
enum plg_status plg_algorithm_find(const struct plg_task_type *type, const char *name,
                                   const struct plg_algorithm **algorithm, struct plg_error *error);

/* Reads the algorithm that a file states, or takes a built-in one, or else an example's. The caller
 * releases its formula. `known` is read in place of the disk, and may be NULL. */
enum plg_status plg_algorithm_open(const struct plg_task_type *type, const char *name,
                                   const struct plg_files *known,
                                   const struct plg_algorithm **algorithm, struct plg_error *error);

bool plg_names_algorithm_file(const char *word);
/* The word for which that gives it again. */
const char *plg_algorithm_word(const struct plg_algorithm *algorithm);

/* Where a run's settings come from. Each table of params may be NULL. */
struct plg_scope {
    const struct plg_task_type *type;
    const struct plg_setting *algorithm_params, *defined_params;
};
#define PLG_SCOPE_OF(task_type) (&(const struct plg_scope){.type = (task_type)})

/* What can be set: the task's options, the params, the family's settings and the common ones, in
 * that order. Gives NULL once `index` is past the last. */
const struct plg_setting *plg_setting_at(const struct plg_scope *scope, size_t index);
/* The same rows in turn, from a cursor that starts zeroed. */
struct plg_setting_cursor {
    size_t table;
    const struct plg_setting *row;
};
const struct plg_setting *plg_setting_next(const struct plg_scope *scope,
                                           struct plg_setting_cursor *at);
const struct plg_setting *plg_setting_named(const struct plg_scope *scope, const char *name);
enum plg_status plg_setting_lookup(const struct plg_scope *scope, const char *name,
                                   const struct plg_setting **setting, struct plg_error *error);
bool plg_setting_is_option(const struct plg_task_type *type, const struct plg_setting *setting);
/* Whether it has any effect on this solver. */
bool plg_setting_applies(const struct plg_setting *setting, const struct plg_solver *solver);

void plg_explain_unknown(const char *kind, const struct plg_suggestion *suggestion,
                         const char *hint, struct plg_error *error);

/* Fails with "no KIND called 'x'", and the suggestion if there is one, or else the hint. */
static inline enum plg_status plg_fail_unknown(const char *kind,
                                               const struct plg_suggestion *suggestion,
                                               const char *hint, struct plg_error *error)
{
    plg_explain_unknown(kind, suggestion, hint, error);
    return PLG_INVALID;
}

#endif
