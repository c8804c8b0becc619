#include "run/catalog.h"

#include <string.h>

#include "formula/examples.h"
#include "newton/newton.h"
#include "pg/pg.h"
#include "solve/inputs.h"

const struct plg_family *const plg_families[] = {&plg_pg_family, &plg_newton_family, NULL};

const struct plg_task_type *plg_task_type_at(size_t index)
{
    for (const struct plg_family *const *family = plg_families; *family; family++)
        for (const struct plg_task_type *const *type = (*family)->tasks(); *type; type++)
            if (index-- == 0)
                return *type;
    return NULL;
}

const struct plg_task_type *plg_task_type_named(const char *name)
{
    const struct plg_task_type *type;
    for (size_t i = 0; (type = plg_task_type_at(i)); i++)
        if (plg_name_equals(type->name, name) ||
            (type->alias && plg_name_equals(type->alias, name)))
            break;
    return type;
}

static const struct plg_task_type *type_of_contents(const char *path)
{
    struct plg_files files = {0};
    const struct plg_file *start = plg_files_peek(&files, path);
    const struct plg_task_type *type = NULL;
    for (size_t i = 0; start && (type = plg_task_type_at(i)); i++)
        if (type->recognises && type->recognises(start))
            break;
    plg_files_free(&files);
    return type;
}

const struct plg_task_type *plg_task_type_of_file(const char *path)
{
    const struct plg_task_type *type = type_of_contents(path);
    if (type)
        return type;
    for (size_t i = 0; (type = plg_task_type_at(i)); i++)
        for (const char *const *extension = type->extensions; extension && *extension; extension++)
            if (plg_path_has_extension(path, *extension))
                return type;
    return NULL;
}

const struct plg_algorithm *plg_algorithm_named(const struct plg_family *family, const char *name)
{
    const struct plg_algorithm *const *algorithm = family->algorithms;
    while (*algorithm && !plg_name_equals((*algorithm)->name, name))
        algorithm++;
    return *algorithm;
}

bool plg_names_algorithm_file(const char *word)
{
    return plg_path_has_extension(word, PLG_ALGORITHM_EXTENSION);
}

const char *plg_algorithm_word(const struct plg_algorithm *algorithm)
{
    return plg_names_algorithm_file(algorithm->name) ? algorithm->formula->path : algorithm->name;
}

const struct plg_family *plg_family_of(const struct plg_task_type *type)
{
    for (const struct plg_family *const *family = plg_families; *family; family++)
        for (const struct plg_task_type *const *other = (*family)->tasks(); *other; other++)
            if (plg_task_types_equal(*other, type))
                return *family;
    return NULL;
}

void plg_explain_unknown(const char *kind, const struct plg_suggestion *suggestion,
                         const char *hint, struct plg_error *error)
{
    if (suggestion->best)
        plg_error_set(error, PLG_INVALID, "no %s called '%.60s'; did you mean %s?", kind,
                      suggestion->typed, suggestion->best);
    else
        plg_error_set(error, PLG_INVALID, "no %s called '%.60s'; %s", kind, suggestion->typed,
                      hint);
}

/* Fails as plg_fail_unknown() does, with the examples among the suggestions. */
static enum plg_status refuse_name(const char *kind, const char *extension,
                                   struct plg_suggestion *suggestion, const char *hint,
                                   struct plg_error *error)
{
    struct plg_config examples = {0};
    plg_examples_list(extension, &examples);
    for (size_t i = 0; i < examples.count; i++)
        plg_suggestion_offer(suggestion, examples.entries[i].key);
    plg_explain_unknown(kind, suggestion, hint, error);
    plg_config_free(&examples);
    return PLG_INVALID;
}

enum plg_status plg_task_type_find(const char *name, const struct plg_task_type **type,
                                   struct plg_error *error)
{
    if ((*type = plg_task_type_named(name)))
        return PLG_OK;
    struct plg_suggestion suggestion = {.typed = name};
    for (size_t i = 0; plg_task_type_at(i); i++)
        plg_suggestion_offer(&suggestion, plg_task_type_at(i)->name);
    return refuse_name("task", PLG_TASK_EXTENSION, &suggestion, "`list envs` names them", error);
}

enum plg_status plg_task_choose(const char *name, const struct plg_task_type **type,
                                struct plg_text *file, struct plg_error *error)
{
    if (plg_task_type_named(name) || !plg_example_named(name, PLG_TASK_EXTENSION, file))
        return plg_task_type_find(name, type, error);
    *type = plg_task_type_named("task");
    return file->failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

enum plg_status plg_algorithm_find(const struct plg_task_type *type, const char *name,
                                   const struct plg_algorithm **algorithm, struct plg_error *error)
{
    const struct plg_family *own = plg_family_of(type);
    if ((*algorithm = plg_algorithm_named(own, name)))
        return PLG_OK;
    for (const struct plg_family *const *family = plg_families; *family; family++)
        if (plg_algorithm_named(*family, name))
            return PLG_FAIL(error, PLG_INVALID,
                            "%s does not work on %s; first choose a task such as `env %s`", name,
                            type->name, (*family)->tasks()[0]->name);
    struct plg_suggestion suggestion = {.typed = name};
    for (const struct plg_algorithm *const *other = own->algorithms; *other; other++)
        plg_suggestion_offer(&suggestion, (*other)->name);
    return refuse_name("algorithm", PLG_ALGORITHM_EXTENSION, &suggestion, "`list algos` names them",
                       error);
}

static enum plg_status read_algorithm(const struct plg_task_type *type, const char *name,
                                      const char *path, const struct plg_files *known,
                                      const struct plg_algorithm **algorithm,
                                      struct plg_error *error)
{
    const struct plg_family *family = plg_family_of(type);
    if (!family->read_algorithm)
        return PLG_FAIL(error, PLG_INVALID,
                        "%.100s does not work on %s; first choose a task such as `env cartpole`",
                        name, type->name);
    struct plg_files files = {0};
    const struct plg_file *given = known ? plg_files_find(known, path) : NULL;
    const char *text = given ? given->text : NULL;
    enum plg_status status = given ? PLG_OK : plg_formula_text(&files, path, &text, error);
    if (status == PLG_OK)
        status = family->read_algorithm(name, path, text, algorithm, error);
    plg_files_free(&files);
    return status;
}

enum plg_status plg_algorithm_open(const struct plg_task_type *type, const char *name,
                                   const struct plg_files *known,
                                   const struct plg_algorithm **algorithm, struct plg_error *error)
{
    if (plg_names_algorithm_file(name))
        return read_algorithm(type, strrchr(name, '/') ? strrchr(name, '/') + 1 : name, name, known,
                              algorithm, error);
    struct plg_text file = {0}, stem = {0};
    enum plg_status status = plg_algorithm_find(type, name, algorithm, error);
    if (status != PLG_OK && plg_example_named(name, PLG_ALGORITHM_EXTENSION, &file)) {
        plg_text_add(&stem, "%.*s", (int)(file.length - strlen(PLG_ALGORITHM_EXTENSION)),
                     file.data);
        status = read_algorithm(type, plg_text_string(&stem), file.data, known, algorithm, error);
    }
    plg_text_free(&file);
    plg_text_free(&stem);
    return status;
}

enum { TABLES = 5, DEFINED_PARAMS = 2 };

static const struct plg_setting *table_at(const struct plg_scope *scope, size_t index)
{
    const struct plg_setting *const own[] = {scope->type->options, scope->algorithm_params,
                                             scope->defined_params};
    return index < PLG_COUNT_OF(own) ? own[index]
           : index + 1 < TABLES      ? plg_family_of(scope->type)->settings
                                     : plg_common_settings;
}

const struct plg_setting *plg_setting_named(const struct plg_scope *scope, const char *name)
{
    const struct plg_setting *setting = NULL;
    for (size_t i = 0; i < TABLES && !setting; i++)
        setting = plg_setting_find(table_at(scope, i), name);
    return setting;
}

/* A defined param that the task or the algorithm has too is theirs. */
const struct plg_setting *plg_setting_next(const struct plg_scope *scope,
                                           struct plg_setting_cursor *at)
{
    for (; at->table < TABLES; at->table++, at->row = NULL)
        for (at->row = at->row ? at->row + 1 : table_at(scope, at->table); at->row && at->row->name;
             at->row++)
            if (at->table != DEFINED_PARAMS || plg_setting_named(scope, at->row->name) == at->row)
                return at->row;
    return NULL;
}

const struct plg_setting *plg_setting_at(const struct plg_scope *scope, size_t index)
{
    struct plg_setting_cursor at = {0};
    const struct plg_setting *row = plg_setting_next(scope, &at);
    for (; row && index > 0; index--)
        row = plg_setting_next(scope, &at);
    return row;
}

enum plg_status plg_setting_lookup(const struct plg_scope *scope, const char *name,
                                   const struct plg_setting **setting, struct plg_error *error)
{
    if ((*setting = plg_setting_named(scope, name)))
        return PLG_OK;
    struct plg_suggestion suggestion = {.typed = name};
    for (size_t i = 0; plg_setting_at(scope, i); i++)
        plg_suggestion_offer(&suggestion, plg_setting_at(scope, i)->name);
    for (size_t i = 0; !suggestion.best && plg_task_type_at(i); i++)
        if (plg_setting_named(PLG_SCOPE_OF(plg_task_type_at(i)), name))
            return PLG_FAIL(error, PLG_INVALID, "%s is a setting of tasks such as %s, not of %s",
                            name, plg_task_type_at(i)->name, scope->type->name);
    return plg_fail_unknown("setting", &suggestion, "`list settings` names them", error);
}

/* Each task that a file declares has rows of its own, so there the name must do. */
bool plg_setting_is_option(const struct plg_task_type *type, const struct plg_setting *setting)
{
    const struct plg_setting *option = plg_setting_find(type->options, setting->name);
    return option == setting || (option && type->declare);
}

bool plg_setting_applies(const struct plg_setting *setting, const struct plg_solver *solver)
{
    if ((setting->flags & PLG_SETTING_CLAIMED) && !plg_claimed(&solver->settings, setting->name))
        return false;
    /* A run that is only history has no params, and so names only what always applies. */
    return !setting->applies || plg_setting_is_option(solver->task->type, setting) ||
           (solver->params && setting->applies(solver->params));
}
