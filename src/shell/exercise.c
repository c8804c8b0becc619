#include "shell/exercise.h"

#include <stdio.h>
#include <string.h>

#include "run/definitions.h"
#include "shell/repeats.h"

/* What the student's plan is held against. */
struct exercise_rules {
    const struct plg_config *exercise;
    const struct plg_plan *given;
    const char *change; /* NULL lets the student change all that does not define the problem */
};

bool plg_exercise_lists(const struct plg_config *exercise, const char *name)
{
    for (const char *at = plg_config_get(exercise, "change"); at && *at; at += *at == ',') {
        char listed[64];
        const size_t length = strcspn(at, ",");
        snprintf(listed, sizeof listed, "%.*s", (int)length, at);
        if (plg_name_equals(listed, name))
            return true;
        at += length;
    }
    return false;
}

static bool defines_problem(const struct plg_plan *plan, const struct plg_setting *setting)
{
    for (const char *const *name = PLG_WORDS("seed", "H", "gamma", "theta", "target", "budget");
         *name; name++)
        if (strcmp(*name, setting->name) == 0)
            return true;
    return plg_setting_is_option(plan->task->type, setting);
}

static bool allows(const struct exercise_rules *rules, const char *name)
{
    return !rules->change || plg_exercise_lists(rules->exercise, name);
}

static struct exercise_rules rules_of(const struct plg_active_line *waiting)
{
    return (struct exercise_rules){&waiting->exercise, waiting->own_copy->plan,
                                   plg_config_get(&waiting->exercise, "change")};
}

bool plg_exercise_permits(const struct plg_active_line *waiting, const char *name)
{
    if (!waiting->own_copy)
        return false;
    const struct exercise_rules rules = rules_of(waiting);
    const struct plg_setting *setting = plg_setting_named(&rules.given->scope, name);
    if (setting && defines_problem(rules.given, setting))
        return plg_exercise_lists(rules.exercise, name);
    const bool students_own = !setting && strcmp(name, "algo") != 0;
    return students_own || allows(&rules, name);
}

static enum plg_status check_task(const struct exercise_rules *rules, const struct plg_plan *plan,
                                  struct plg_error *error)
{
    struct plg_config given = {0}, used = {0};
    plg_name_task(rules->given->task, &given);
    plg_name_task(plan->task, &used);
    bool same = plan->task->type == rules->given->task->type && given.count == used.count;
    for (size_t i = 0; same && i < given.count; i++)
        same = plg_config_is(&used, given.entries[i].key, given.entries[i].value);
    if (!same)
        plg_error_set(error, PLG_INVALID,
                      "this run is not on the exercise's task, which is %s; go back a screen and "
                      "on again to get it",
                      given.count ? given.entries[0].value : "another");
    plg_config_free(&given);
    plg_config_free(&used);
    return same ? PLG_OK : PLG_INVALID;
}

/* A default may move, since it then follows from something that the student was free to change. */
static bool may_differ(const struct exercise_rules *rules, const struct plg_plan *plan,
                       const struct plg_setting *setting)
{
    if (defines_problem(rules->given, setting))
        return plg_exercise_lists(rules->exercise, setting->name);
    return allows(rules, setting->name) || strcmp(setting->name, "pace") == 0 ||
           (!plg_config_get(&plan->typed, setting->name) &&
            !plg_config_get(&rules->given->typed, setting->name));
}

static enum plg_status check_settings(const struct exercise_rules *rules,
                                      const struct plg_plan *plan, struct plg_error *error)
{
    const struct plg_plan *given = rules->given;
    if (!plg_algorithms_equal(plan->algorithm, given->algorithm) && !allows(rules, "algo"))
        return PLG_FAIL(error, PLG_INVALID, "the exercise keeps algo=%s, and this run has %s",
                        given->algorithm->name, plan->algorithm->name);
    const struct plg_setting *setting;
    for (size_t i = 0; (setting = plg_setting_at(&given->scope, i)); i++) {
        const char *kept = plg_plan_value(given, setting), *value = plg_plan_value(plan, setting);
        if (kept && value && strcmp(kept, value) != 0 && !may_differ(rules, plan, setting))
            return PLG_FAIL(error, PLG_INVALID,
                            "the exercise keeps %s=%.40s, and this run has %.40s", setting->name,
                            kept, value);
    }
    return PLG_OK;
}

static void spell_named(const struct plg_formula *definitions, const char *name,
                        struct plg_text *out)
{
    for (const struct plg_line *line = definitions ? definitions->lines : NULL; line;
         line = line->next)
        if (strcmp(line->name, name) == 0)
            plg_line_spell(definitions, line, out);
}

static enum plg_status check_definitions(const struct exercise_rules *rules,
                                         const struct plg_plan *plan, struct plg_error *error)
{
    const struct plg_formula *definitions = rules->given->definitions;
    for (const struct plg_line *line = definitions ? definitions->lines : NULL; line;
         line = line->next) {
        struct plg_text kept = {0}, used = {0};
        plg_line_spell(definitions, line, &kept);
        spell_named(plan->definitions, line->name, &used);
        const bool same = strcmp(plg_text_string(&kept), plg_text_string(&used)) == 0;
        plg_text_free(&kept);
        plg_text_free(&used);
        if (!same && !allows(rules, line->name))
            return PLG_FAIL(error, PLG_INVALID, "the exercise keeps its own definition of %s",
                            line->name);
    }
    return PLG_OK;
}

static enum plg_status check_plan(const struct exercise_rules *rules, const struct plg_plan *plan,
                                  struct plg_error *error)
{
    PLG_TRY(check_task(rules, plan, error));
    PLG_TRY(check_settings(rules, plan, error));
    return check_definitions(rules, plan, error);
}

/* A past plan may hold old formulas that it never used, so only its estimator's count. */
static enum plg_status check_past_plan(const struct exercise_rules *rules,
                                       const struct plg_plan *plan, struct plg_error *error)
{
    const char *estimator = plg_config_get(&plan->config, PLG_KEY_OF_DEFINITION);
    PLG_TRY(check_settings(rules, plan, error));
    if (!estimator || plg_config_is(&rules->given->config, PLG_KEY_OF_DEFINITION, estimator))
        return PLG_OK;
    return check_definitions(rules, plan, error);
}

/* Otherwise a student could train under other rules, and then set the right ones. Updates that the
 * lesson made itself before it changed a setting are its own affair. */
static enum plg_status check_history(const struct exercise_rules *rules, const struct plg_run *run,
                                     const struct plg_run *given, struct plg_error *error)
{
    const uint32_t end = plg_run_standing(run).update, given_end = plg_run_standing(given).update;
    for (uint32_t last = 0, own_last = 0; last < end;) {
        const uint32_t first = last + 1;
        struct plg_plan *plan = plg_run_plan_at(run, first, &last);
        struct plg_plan *own = first <= given_end ? plg_run_plan_at(given, first, &own_last) : NULL;
        const bool lessons_own = own && last <= own_last &&
                                 (plg_plans_train_alike(own, plan) || plg_plans_repeat(own, plan));
        const enum plg_status status = lessons_own ? PLG_OK : check_past_plan(rules, plan, error);
        plg_plan_release(plan);
        plg_plan_release(own);
        if (status != PLG_OK)
            plg_error_prefix(error, "at update %u, ", first);
        PLG_TRY(status);
    }
    return PLG_OK;
}

/* The student's changes move to the new run, so that the old one is still labelled by the settings
 * that made its curve. */
static enum plg_status begin_checked_run(struct plg_lab *lab, struct plg_error *error)
{
    struct plg_run *old = lab->current;
    const struct plg_standing standing = plg_run_standing(old);
    PLG_TRY(plg_lab_begin(lab, old->plan, error));
    return standing.end > 0 && standing.update == standing.end ? plg_run_restore(old, error)
                                                               : PLG_OK;
}

static void add_expect(const char *claim, struct plg_text *commands)
{
    if (claim)
        plg_text_add(commands, "expect %s; ", claim);
}

enum plg_status plg_exercise_prepare(struct plg_active_line *waiting, struct plg_lab *lab,
                                     struct plg_text *commands, struct plg_error *error)
{
    const struct plg_config *exercise = &waiting->exercise;
    const char *check = plg_config_get(exercise, "check");
    if (!waiting->own_copy)
        return PLG_NO_MEMORY(error);
    const struct exercise_rules rules = rules_of(waiting);
    PLG_TRY(plg_run_require_task(lab->current, error));
    PLG_TRY(plg_run_settle(lab->current, error));
    PLG_TRY(check_plan(&rules, lab->current->plan, error));
    PLG_TRY(check ? begin_checked_run(lab, error)
                  : check_history(&rules, lab->current, waiting->own_copy, error));
    plg_plan_release(waiting->submitted);
    waiting->submitted = plg_plan_retain(lab->current->plan);
    /* The limits come first, so that a batch of a million is refused rather than run. */
    add_expect(plg_config_get(exercise, "limits"), commands);
    plg_text_add(commands, "%s; ", check ? check : "");
    add_expect(plg_config_get(exercise, "claim"), commands);
    return commands->failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

void plg_exercise_give_back(struct plg_active_line *waiting, struct plg_lab *lab)
{
    struct plg_plan *plan = waiting->submitted;
    struct plg_error ignored; /* the next try then names the setting that is out of place */
    if (plan && plan != lab->current->plan)
        plg_lab_begin(lab, plan, &ignored);
    plg_plan_release(plan);
    waiting->submitted = NULL;
}

void plg_exercise_say_miss(const struct plg_shell *shell, const struct plg_config *exercise,
                           const struct plg_error *reason)
{
    const char *hint = plg_config_get(exercise, "hint");
    struct plg_text text = {0};
    plg_text_add(&text, "Not yet: %s", reason->message);
    plg_shell_print(shell, PLG_STYLE_WARNING, plg_text_string(&text));
    plg_text_free(&text);
    plg_text_add(&text, "%s: %s", hint ? "Hint" : "Exercise",
                 hint ? hint : plg_config_get(exercise, "words"));
    plg_shell_print(shell, PLG_STYLE_PLAIN, plg_text_string(&text));
    plg_text_free(&text);
}
