#include "run/plan.h"

#include <stdlib.h>
#include <string.h>

#include "rollout/formula.h"

static struct plg_formula *formula_of(const struct plg_algorithm *algorithm)
{
    return algorithm ? algorithm->formula : NULL;
}

void plg_plan_set_formulas(struct plg_plan *plan, const struct plg_algorithm *algorithm,
                           struct plg_formula *definitions)
{
    const struct plg_formula *of_algorithm = plg_formula_retain(formula_of(algorithm));
    plg_formula_retain(definitions);
    plg_formula_release(formula_of(plan->algorithm));
    plg_formula_release(plan->definitions);
    plan->algorithm = algorithm;
    plan->definitions = definitions;
    const bool has_formulas = !algorithm || algorithm->family->read_algorithm;
    plan->scope.algorithm_params = of_algorithm ? of_algorithm->params : NULL;
    plan->scope.defined_params = definitions && has_formulas ? definitions->params : NULL;
}

enum plg_status plg_plan_read_formulas(struct plg_plan *plan, const char *name,
                                       const struct plg_config *saved, struct plg_error *error)
{
    const struct plg_family *family = plg_family_of(plan->task->type);
    const char *text = plg_config_get(saved, PLG_KEY_OF_ALGORITHM);
    const char *path = plg_config_get(saved, PLG_KEY_OF_ALGORITHM_PATH);
    const struct plg_algorithm *algorithm;
    PLG_TRY(text && path && family->read_algorithm
                ? family->read_algorithm(name, path, text, &algorithm, error)
                : plg_algorithm_find(plan->task->type, name, &algorithm, error));
    plg_plan_set_formulas(plan, algorithm, NULL);
    plg_formula_release(algorithm->formula);
    struct plg_formula *definitions = NULL;
    if ((text = plg_config_get(saved, PLG_KEY_OF_DEFINITIONS)))
        PLG_TRY(plg_formula_read(&plg_estimator_dialect, NULL, text, &definitions, error));
    plg_plan_set_formulas(plan, algorithm, definitions);
    plg_formula_release(definitions);
    for (size_t i = 0; i < saved->count; i++)
        if (*saved->entries[i].key == ':')
            plg_config_set(&plan->config, saved->entries[i].key, saved->entries[i].value);
    return PLG_OK;
}

struct plg_plan *plg_plan_alloc(struct plg_task *task, const struct plg_algorithm *algorithm)
{
    struct plg_plan *plan = calloc(1, sizeof *plan);
    if (plan) {
        plan->task = task ? plg_task_retain(task) : NULL;
        plan->scope.type = task ? task->type : NULL;
        plg_plan_set_formulas(plan, algorithm, NULL);
        atomic_init(&plan->references, 1);
    }
    return plan;
}

struct plg_plan *plg_plan_retain(struct plg_plan *plan)
{
    atomic_fetch_add(&plan->references, 1);
    return plan;
}

void plg_plan_release(struct plg_plan *plan)
{
    if (!plan || atomic_fetch_sub(&plan->references, 1) > 1)
        return;
    plg_task_release(plan->task);
    plg_plan_set_formulas(plan, NULL, NULL);
    plg_config_free(&plan->typed);
    plg_config_free(&plan->config);
    plg_config_free(&plan->step_sizes);
    free(plan);
}

const char *plg_plan_value(const struct plg_plan *plan, const struct plg_setting *setting)
{
    const bool is_option = plg_setting_is_option(plan->task->type, setting);
    const char *value =
        plg_config_get(is_option ? &plan->task->options : &plan->config, setting->name);
    return value ? value : setting->initial;
}

static bool agree(const struct plg_plan *a, const struct plg_plan *b, const struct plg_setting *row)
{
    return plg_config_is(&a->config, row->name, plg_config_get(&b->config, row->name));
}

/* On every row whose flags, under the mask, are as given. */
static bool agree_on(const struct plg_plan *a, const struct plg_plan *b,
                     const struct plg_setting *table, unsigned mask, unsigned flags)
{
    for (const struct plg_setting *row = table; row->name; row++)
        if ((row->flags & mask) == flags && !agree(a, b, row))
            return false;
    return true;
}

static bool alike(const struct plg_plan *a, const struct plg_plan *b, unsigned mask, unsigned flags)
{
    return a == b || (a->task == b->task && agree_on(a, b, plg_common_settings, mask, flags) &&
                      agree_on(a, b, a->algorithm->family->settings, mask, flags));
}

bool plg_plans_start_alike(const struct plg_plan *a, const struct plg_plan *b)
{
    return alike(a, b, PLG_SETTING_START, PLG_SETTING_START);
}

static bool define_alike(const struct plg_plan *a, const struct plg_plan *b)
{
    const char *definition = plg_config_get(&b->config, PLG_KEY_OF_DEFINITION);
    return definition ? plg_config_is(&a->config, PLG_KEY_OF_DEFINITION, definition)
                      : !plg_config_get(&a->config, PLG_KEY_OF_DEFINITION);
}

/* A defined param counts only as a part of the estimator in use. */
bool plg_plans_train_alike(const struct plg_plan *a, const struct plg_plan *b)
{
    const struct plg_setting *params = a->scope.algorithm_params;
    return a == b ||
           (plg_algorithms_equal(a->algorithm, b->algorithm) && alike(a, b, PLG_SETTING_VIEW, 0) &&
            (!params || agree_on(a, b, params, 0, 0)) && define_alike(a, b));
}

bool plg_plans_look_alike(const struct plg_plan *a, const struct plg_plan *b)
{
    return agree_on(a, b, a->algorithm->family->settings, PLG_SETTING_VIEW, PLG_SETTING_VIEW);
}

static void copy_entry(const struct plg_config *from, const char *key, struct plg_config *to)
{
    const char *value = plg_config_get(from, key);
    if (value)
        plg_config_set(to, key, value);
    else
        plg_config_unset(to, key);
}

/* Whether the definitions state the plan's estimator as the plan has it. Each is one line. */
static bool states_estimator(const struct plg_formula *definitions, const struct plg_plan *plan)
{
    const char *line = plg_config_get(&plan->config, PLG_KEY_OF_DEFINITION);
    bool same = true;
    while (same && line && (line = strstr(line, "define "))) {
        struct plg_text one = {0};
        const size_t length = strcspn(line, "\n");
        plg_text_add(&one, "%.*s\n", (int)length, line);
        same = strstr(definitions->text, plg_text_string(&one)) != NULL;
        plg_text_free(&one);
        line += length;
    }
    return same;
}

/* Its own, and then those of the others that it lacks. NULL if they do not fit together. */
static struct plg_formula *completed(const struct plg_formula *own,
                                     const struct plg_formula *others)
{
    struct plg_text text = {0};
    plg_text_add(&text, "%s", own->text);
    for (const struct plg_line *line = others->lines; line; line = line->next)
        if (!plg_formula_symbol(own, line->name)) {
            plg_text_add(&text, line->kind == PLG_LINE_PARAM ? "param " : "define ");
            plg_line_spell(others, line, &text);
            plg_text_add(&text, "\n");
        }
    struct plg_formula *both;
    struct plg_error ignored;
    if (text.failed ||
        plg_formula_read(&plg_estimator_dialect, NULL, text.data, &both, &ignored) != PLG_OK)
        both = NULL;
    plg_text_free(&text);
    return both;
}

/* The other's replace the plan's only if they are newer, and never so as to change its estimator.
 */
static void take_definitions(struct plg_plan *plan, struct plg_formula *others, bool newer)
{
    const struct plg_formula *old = plan->definitions;
    struct plg_formula *taken = !old || (newer && states_estimator(others, plan))
                                    ? plg_formula_retain(others)
                                    : completed(old, others);
    if (!taken)
        return;
    for (const struct plg_setting *row = old ? old->params : NULL; row && row->name; row++)
        if (plg_setting_named(&plan->scope, row->name) == row &&
            !plg_setting_find(taken->params, row->name))
            plg_config_unset(&plan->config, row->name);
    plg_plan_set_formulas(plan, plan->algorithm, taken);
    plg_config_set(&plan->config, PLG_KEY_OF_DEFINITIONS, taken->text);
    plg_formula_release(taken);
    for (const struct plg_setting *row = plan->scope.defined_params; row && row->name; row++)
        if (plg_setting_named(&plan->scope, row->name) == row &&
            !plg_config_get(&plan->config, row->name))
            plg_config_set(&plan->config, row->name, row->initial);
}

static enum plg_status copy_plan(const struct plg_plan *plan, const struct plg_plan *other,
                                 bool with_view, struct plg_plan **copy, struct plg_error *error)
{
    struct plg_plan *made = plg_plan_alloc(plan->task, plan->algorithm);
    if (!made)
        return PLG_NO_MEMORY(error);
    plg_plan_set_formulas(made, plan->algorithm, plan->definitions);
    plg_config_merge(&made->typed, &plan->typed);
    plg_config_merge(&made->config, &plan->config);
    plg_config_merge(&made->step_sizes, with_view ? &other->step_sizes : &plan->step_sizes);
    const struct plg_setting *row;
    for (size_t i = 0; with_view && (row = plg_setting_at(&plan->scope, i)); i++)
        if (row->flags & PLG_SETTING_VIEW) {
            copy_entry(&other->typed, row->name, &made->typed);
            copy_entry(&other->config, row->name, &made->config);
        }
    if (other->definitions)
        take_definitions(made, other->definitions, with_view);
    if (made->typed.failed || made->config.failed) {
        plg_plan_release(made);
        return PLG_NO_MEMORY(error);
    }
    *copy = made;
    return PLG_OK;
}

enum plg_status plg_plan_with_view(const struct plg_plan *plan, const struct plg_plan *viewer,
                                   struct plg_plan **copy, struct plg_error *error)
{
    return copy_plan(plan, viewer, true, copy, error);
}

enum plg_status plg_plan_with_definitions(const struct plg_plan *plan, const struct plg_plan *other,
                                          struct plg_plan **copy, struct plg_error *error)
{
    return copy_plan(plan, other, false, copy, error);
}

void plg_plans_describe_change(const struct plg_plan *from, const struct plg_plan *to,
                               struct plg_text *out)
{
    const size_t start = out->length;
    if (strcmp(from->algorithm->name, to->algorithm->name) != 0)
        plg_text_add(out, "algo=%s", to->algorithm->name);
    else if (!plg_algorithms_equal(from->algorithm, to->algorithm))
        plg_text_add(out, "(other version)");
    /* What was typed comes first, since a mark has room for little. */
    for (int typed = 1; typed >= 0; typed--) {
        const struct plg_setting *row;
        for (size_t i = 0; (row = plg_setting_at(&to->scope, i)); i++) {
            const char *old = plg_plan_value(from, row), *value = plg_plan_value(to, row);
            if (!(row->flags & PLG_SETTING_VIEW) && strcmp(old, value) != 0 &&
                (plg_config_get(&to->typed, row->name) != NULL) == typed)
                plg_text_add(out, "%s%s=%.200s", out->length > start ? " " : "", row->name, value);
        }
    }
    if (out->length == start && !define_alike(from, to))
        plg_text_add(out, "formula of %s", plg_config_get(&to->config, "estimator"));
}
