/* The rules by which `env`, `algo`, `set` and `unset` turn one plan into the next. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run/definitions.h"
#include "run/names.h"
#include "run/start_file.h"
#include "solve/inputs.h"

static const char ALGO[] = "algo", SEED[] = "seed";

void plg_change_free(struct plg_change *change)
{
    plg_config_free(&change->set);
    plg_config_free(&change->unset);
}

static bool touches_task(const struct plg_task *task, const struct plg_config *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        const char *key = keys->entries[i].key;
        if (plg_setting_find(task->type->options, key) ||
            (task->uses_seed && plg_name_equals(key, SEED)))
            return true;
    }
    return false;
}

bool plg_change_is_slow(const struct plg_plan *from, const struct plg_change *change)
{
    return change->type || plg_start_file(&change->set) || touches_task(from->task, &change->set) ||
           touches_task(from->task, &change->unset);
}

static const struct plg_setting *step_size_of(const struct plg_family *family)
{
    const struct plg_setting *row = family->settings;
    while (row->name && !(row->flags & PLG_SETTING_STEP_SIZE))
        row++;
    return row->name ? row : NULL;
}

/* A step size means something else under each algorithm and optimizer. */
struct step_key {
    char text[96];
};

static struct step_key step_key(const struct plg_plan *plan)
{
    const char *optimizer = plg_config_get(&plan->config, "optimizer");
    struct step_key key;
    snprintf(key.text, sizeof key.text, "%s/%s", plan->algorithm->name, optimizer ? optimizer : "");
    return key;
}

static void inherit(const struct plg_plan *from, bool same_task, struct plg_plan *plan)
{
    plg_plan_set_formulas(plan, same_task ? from->algorithm : NULL, from->definitions);
    if (!same_task) {
        const char *seed = plg_config_get(&from->typed, SEED);
        if (seed)
            plg_config_set(&plan->typed, SEED, seed);
        return;
    }
    plg_config_merge(&plan->typed, &from->typed);
    plg_config_merge(&plan->step_sizes, &from->step_sizes);
    const struct plg_setting *step_size = step_size_of(from->algorithm->family);
    const char *value = step_size ? plg_config_get(&from->typed, step_size->name) : NULL;
    plg_config_unset(&plan->step_sizes, step_key(from).text);
    if (value) {
        plg_config_set(&plan->step_sizes, step_key(from).text, value);
        plg_config_unset(&plan->typed, step_size->name);
    }
}

static enum plg_status choose_algorithm(const char *name, const struct plg_files *known,
                                        struct plg_plan *plan, struct plg_error *error)
{
    const struct plg_algorithm *algorithm;
    PLG_TRY(plg_algorithm_open(plan->scope.type, name, known, &algorithm, error));
    plg_plan_set_formulas(plan, algorithm, plan->definitions);
    plg_formula_release(algorithm->formula);
    if (!algorithm->formula)
        return PLG_OK;
    PLG_TRY(plg_check_declarations(algorithm->formula, PLG_SCOPE_OF(plan->scope.type), error));
    return plg_check_metrics(algorithm, error);
}

/* A param that is declared again goes back to the value that it is declared with. */
static enum plg_status declare(const struct plg_plan *from, const char *line, struct plg_plan *plan,
                               struct plg_error *error)
{
    struct plg_formula *definitions = NULL;
    struct plg_config declared = {0};
    const enum plg_status status = plg_definitions_add(from, line, &definitions, &declared, error);
    for (size_t i = 0; status == PLG_OK && i < declared.count; i++)
        if (plg_setting_find(definitions->params, declared.entries[i].key))
            plg_config_unset(&plan->typed, declared.entries[i].key);
    if (status == PLG_OK)
        plg_plan_set_formulas(plan, plan->algorithm, definitions);
    plg_formula_release(definitions);
    plg_config_free(&declared);
    return status;
}

static enum plg_status edit(const struct plg_change *change, struct plg_plan *plan,
                            struct plg_config *options, struct plg_error *error)
{
    const struct plg_task_type *type = plan->scope.type;
    const struct plg_setting *row;
    for (size_t i = 0; i < change->unset.count; i++) {
        PLG_TRY(plg_setting_lookup(&plan->scope, change->unset.entries[i].key, &row, error));
        plg_config_unset(plg_setting_is_option(type, row) ? options : &plan->typed, row->name);
    }
    for (size_t i = 0; i < change->set.count; i++) {
        const struct plg_entry *entry = &change->set.entries[i];
        if (plg_name_equals(entry->key, ALGO))
            continue;
        PLG_TRY(plg_setting_lookup(&plan->scope, entry->key, &row, error));
        if (entry->value == plg_start_file(&change->set)) /* read once the task is open */
            plg_config_unset(&plan->typed, row->name);
        else
            PLG_TRY(plg_setting_store(row, entry->value,
                                      plg_setting_is_option(type, row) ? options : &plan->typed,
                                      error));
    }
    return change->set.failed || change->unset.failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

static bool serves(const struct plg_task *task, const struct plg_task_request *request)
{
    for (const struct plg_setting *row = task->type->options; row && row->name; row++) {
        const char *value = plg_config_get(request->options, row->name);
        if (!plg_config_is(&task->options, row->name, value ? value : row->initial))
            return false;
    }
    return !task->uses_seed || task->seed == request->seed;
}

/* Whether the change gives up an option's file, or names it again after it was edited. */
static bool replaces(const struct plg_change *change, const struct plg_task *old,
                     const struct plg_config *options, const struct plg_file *file)
{
    if (old->path && strcmp(old->path, file->path) == 0)
        return false;
    for (const struct plg_setting *row = old->type->options; row && row->name; row++)
        if (row->type == PLG_PATH && plg_config_is(&old->options, row->name, file->path))
            return !plg_config_is(options, row->name, file->path) ||
                   (plg_config_get(&change->set, row->name) &&
                    plg_file_compare(file, file->path) == PLG_DISK_EDITED);
    return false;
}

/* The old task's files serve again, so that an edit on the disk is never mixed in unasked. */
static enum plg_status reopen_task(struct plg_task *old, const struct plg_change *change,
                                   struct plg_task_request request, const struct plg_work *work,
                                   struct plg_task **task, struct plg_error *error)
{
    struct plg_arena arena = {0};
    struct plg_files known = {0};
    bool keeps_all = true;
    for (const struct plg_file *file = old->files.first; file; file = file->next) {
        struct plg_file *link = replaces(change, old, request.options, file)
                                    ? NULL
                                    : PLG_NEW(&arena, struct plg_file, 1);
        keeps_all &= link != NULL;
        if (link) {
            *link = *file;
            link->next = known.first;
            known.first = link;
        }
    }
    request.known = &known;
    enum plg_status status = plg_arena_check(&arena, old->type->name, error);
    if (keeps_all && serves(old, &request))
        *task = plg_task_retain(old);
    else if (status == PLG_OK)
        status = plg_task_open(&request, work, task, error);
    plg_arena_free(&arena);
    return status;
}

static enum plg_status take_task(struct plg_task *old, const struct plg_change *change,
                                 const struct plg_config *options, const struct plg_work *work,
                                 struct plg_plan *plan, struct plg_error *error)
{
    const char *seed = plg_config_get(&plan->typed, SEED);
    if (!seed)
        seed = plg_setting_find(plg_common_settings, SEED)->initial;
    const struct plg_task_request request = {.type = old ? old->type : change->type,
                                             .path = old ? old->path : change->path,
                                             .options = options,
                                             .seed = (uint32_t)strtoul(seed, NULL, 10),
                                             .known = change->known};
    PLG_TRY(old ? reopen_task(old, change, request, work, &plan->task, error)
                : plg_task_open(&request, work, &plan->task, error));
    plan->scope.type = plan->task->type;
    return PLG_OK;
}

static const struct plg_algorithm *default_algorithm(const struct plg_task *task)
{
    const struct plg_family *family = plg_family_of(task->type);
    struct plg_config defaults = {0};
    plg_config_layer(&defaults, task->type->defaults);
    plg_config_merge(&defaults, &task->defaults);
    const char *name = plg_config_get(&defaults, ALGO);
    const struct plg_algorithm *algorithm = name ? plg_algorithm_named(family, name) : NULL;
    plg_config_free(&defaults);
    return algorithm ? algorithm : family->algorithms[0];
}

/* A setting that names a definition takes its spelling, and the solver is given its lines. */
static enum plg_status resolve_definition(const struct plg_setting *row, struct plg_plan *plan,
                                          struct plg_error *error)
{
    struct plg_suggestion suggestion = {.typed = plg_config_get(&plan->config, row->name)};
    for (const char *const *word = row->words; *word; word++) {
        if (strcmp(*word, suggestion.typed) == 0)
            return PLG_OK;
        plg_suggestion_offer(&suggestion, *word);
    }
    const struct plg_symbol *defined = plg_definitions_find(plan->definitions, suggestion.typed);
    if (!defined) {
        plg_definitions_suggest(plan->definitions, &suggestion);
        return plg_fail_unknown(row->name, &suggestion,
                                "`help estimator` names them, and `define` adds one", error);
    }
    struct plg_text lines = {0};
    plg_plan_spell_definition(plan, defined, &lines);
    plg_config_set(&plan->config, row->name, defined->name);
    plg_config_set(&plan->config, PLG_KEY_OF_DEFINITION, plg_text_string(&lines));
    plg_text_free(&lines);
    return PLG_OK;
}

static void add_texts(struct plg_plan *plan)
{
    const struct plg_formula *formula = plan->algorithm->formula;
    if (plan->definitions)
        plg_config_set(&plan->config, PLG_KEY_OF_DEFINITIONS, plan->definitions->text);
    if (formula) {
        plg_config_set(&plan->config, PLG_KEY_OF_ALGORITHM, formula->text);
        plg_config_set(&plan->config, PLG_KEY_OF_ALGORITHM_PATH, formula->path);
    }
}

/* Whether an earlier plan has this very text for the same setting. */
static bool held_by(const struct plg_plan *from, const struct plg_plan *plan,
                    const struct plg_setting *row, const char *value)
{
    return from && from->scope.type == plan->scope.type &&
           from->scope.algorithm_params == plan->scope.algorithm_params &&
           from->scope.defined_params == plan->scope.defined_params &&
           plg_config_is(&from->config, row->name, value);
}

/* What was typed or held before has been checked and spelled. That is nearly every value, and θ may
 * have millions of numbers. */
static enum plg_status store_value(const struct plg_plan *from, const struct plg_setting *row,
                                   const char *value, struct plg_plan *plan,
                                   struct plg_error *error)
{
    if (!held_by(from, plan, row, value) &&
        (row->type != PLG_LIST || !plg_config_is(&plan->typed, row->name, value)))
        return plg_setting_store(row, value, &plan->config, error);
    plg_config_set(&plan->config, row->name, value);
    return plan->config.failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

/* Spells every value in its one way, so that plans can be compared as text. `from` may be NULL. */
static enum plg_status resolve(const struct plg_plan *from, struct plg_plan *plan,
                               struct plg_error *error)
{
    struct plg_config loose = {0};
    plg_solver_resolve(plan->task, plan->algorithm, &plan->typed, &loose);
    plg_settings_complete(plan->scope.algorithm_params, &loose);
    plg_settings_complete(plan->scope.defined_params, &loose);
    plg_config_free(&plan->config);
    enum plg_status status = loose.failed ? PLG_NO_MEMORY(error) : PLG_OK;
    const struct plg_setting *row;
    for (struct plg_setting_cursor at = {0};
         status == PLG_OK && (row = plg_setting_next(&plan->scope, &at));)
        if (!plg_setting_is_option(plan->task->type, row))
            status = store_value(from, row, plg_config_get(&loose, row->name), plan, error);
    plg_config_free(&loose);
    for (row = plan->algorithm->family->settings; status == PLG_OK && row->name; row++)
        if (row->flags & PLG_SETTING_OR_DEFINED)
            status = resolve_definition(row, plan, error);
    add_texts(plan);
    return status;
}

static enum plg_status recall_step_size(const struct plg_plan *from,
                                        const struct plg_change *change, struct plg_plan *plan,
                                        struct plg_error *error)
{
    const struct plg_setting *row = step_size_of(plan->algorithm->family);
    const char *value = plg_config_get(&plan->step_sizes, step_key(plan).text);
    if (!row || !value || plg_config_get(&plan->typed, row->name))
        return PLG_OK;
    for (size_t i = 0; i < change->unset.count; i++)
        if (plg_setting_named(&plan->scope, change->unset.entries[i].key) == row)
            return PLG_OK;
    plg_config_set(&plan->typed, row->name, value);
    return resolve(from, plan, error);
}

/* `old` is the task whose options change, if any. */
static enum plg_status derive_on(const struct plg_plan *from, struct plg_task *old,
                                 const struct plg_change *change, const struct plg_work *work,
                                 struct plg_plan *plan, struct plg_config *options,
                                 struct plg_error *error)
{
    const char *algorithm = plg_config_get(&change->set, ALGO);
    plan->scope.type = old ? old->type : change->type;
    if (old)
        plg_config_merge(options, &old->options);
    if (algorithm)
        PLG_TRY(choose_algorithm(algorithm, change->known, plan, error));
    else if (!plan->algorithm && !plg_family_of(plan->scope.type)->read_algorithm)
        plan->scope.defined_params = NULL;
    PLG_TRY(edit(change, plan, options, error));
    PLG_TRY(take_task(old, change, options, work, plan, error));
    if (!plan->algorithm)
        plg_plan_set_formulas(plan, default_algorithm(plan->task), plan->definitions);
    PLG_TRY(resolve(from, plan, error));
    if (plg_start_file(&change->set)) {
        PLG_TRY(plg_start_file_read(plg_start_file(&change->set), plan, error));
        PLG_TRY(resolve(from, plan, error));
    }
    if (!change->declaration) /* which may be one of several that mend it */
        PLG_TRY(plg_definitions_check_params(plan, error));
    return recall_step_size(from, change, plan, error);
}

static enum plg_status derive(const struct plg_plan *from, const struct plg_change *change,
                              const struct plg_work *work, struct plg_plan *plan,
                              struct plg_config *options, struct plg_error *error)
{
    struct plg_task *old = from && !change->type ? from->task : NULL;
    if (old && old->absence)
        return PLG_FAIL(error, PLG_INVALID, "this run is only history: %s", old->absence);
    if (from)
        inherit(from, old != NULL, plan);
    if (old && change->declaration)
        PLG_TRY(declare(from, change->declaration, plan, error));
    if (!change->type || !change->type->declare)
        return derive_on(from, old, change, work, plan, options, error);
    /* Only its file can say which options a task of this type has. */
    struct plg_task *declared;
    const struct plg_task_request request = {
        .type = change->type, .path = change->path, .known = change->known};
    PLG_TRY(plg_task_open(&request, work, &declared, error));
    enum plg_status status =
        plg_check_declarations(declared->formula, PLG_SCOPE_OF(change->type), error);
    if (status == PLG_OK)
        status = derive_on(from, declared, change, work, plan, options, error);
    plg_task_release(declared);
    return status;
}

enum plg_status plg_plan_derive(const struct plg_plan *from, const struct plg_change *change,
                                const struct plg_work *work, struct plg_plan **plan,
                                struct plg_error *error)
{
    struct plg_plan *made = plg_plan_alloc(NULL, NULL);
    if (!made)
        return PLG_NO_MEMORY(error);
    struct plg_config options = {0};
    const enum plg_status status = derive(from, change, work, made, &options, error);
    plg_config_free(&options);
    if (status == PLG_OK)
        *plan = made;
    else
        plg_plan_release(made);
    return status;
}

enum plg_status plg_plan_hold_values(struct plg_plan *plan, struct plg_error *error)
{
    struct plg_config held = plan->config;
    plan->config = (struct plg_config){0};
    enum plg_status status = PLG_OK;
    /* Some defaults follow from what is typed. */
    for (size_t typed = SIZE_MAX; status == PLG_OK && typed != plan->typed.count;) {
        typed = plan->typed.count;
        status = resolve(NULL, plan, error);
        for (size_t i = 0; status == PLG_OK && i < held.count; i++)
            if (*held.entries[i].key != ':' &&
                !plg_config_is(&plan->config, held.entries[i].key, held.entries[i].value))
                plg_config_set(&plan->typed, held.entries[i].key, held.entries[i].value);
    }
    plg_config_free(&plan->config);
    plan->config = held;
    PLG_TRY(status);
    return plan->typed.failed ? PLG_NO_MEMORY(error) : PLG_OK;
}
