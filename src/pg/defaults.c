/* Where a setting's default comes from. Later layers win:
 *
 *     the setting's row, the task's type, the algorithm, the preset, the task's own file,
 *     the algorithm's own file
 *
 * A task's `tuned` pairs are looked up under "all" and "ALGORITHM" for the tuned preset,
 * "ALGORITHM:PRESET" for the others, and "ALGORITHM:OPTIMIZER" when the user picks another step
 * rule. A task of the user's own has those of general_defaults.c in their place. */
#include "pg/defaults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pg/stage.h"

/* Everything that we add to the paper, switched off. */
static const char bare[] = "baseline=none gae_lambda=1 gamma_t=on normalize=off ess_min=0 "
                           "scale_obs=off sigma=1 learn_sigma=off hidden_gain=1 output_gain=1";

static const char *tuned_for(const struct plg_task *task, const struct plg_algorithm *algorithm,
                             const char *variant)
{
    char name[64];
    snprintf(name, sizeof name, "%s:%s", algorithm->name, variant);
    return plg_task_tuned(task, name);
}

/* η means something else under each rule, and a schedule was tuned along with it. */
static void change_optimizer(const char *optimizer, struct plg_config *config)
{
    const struct plg_step_rule *rule = plg_step_rule_named(optimizer);
    plg_config_layer(config, "schedule=constant");
    if (rule)
        plg_config_set(config, "eta", rule->usual_eta);
}

/* The `default` lines of a file, which may be NULL, in the settings' own spelling. With an
 * algorithm's name, they are those that begin with it and a colon. */
static void layer_formula(const struct plg_formula *formula, const char *algorithm,
                          struct plg_config *config)
{
    char prefix[64] = "";
    if (algorithm)
        snprintf(prefix, sizeof prefix, "%s:", algorithm);
    struct plg_config written = {0}, defaults = {0};
    struct plg_error ignored; /* they have been checked */
    if (formula)
        plg_formula_defaults(formula, &written);
    for (size_t i = 0; i < written.count; i++) {
        const struct plg_entry *entry = &written.entries[i];
        if (!plg_name_starts_with(entry->key, prefix))
            continue;
        const char *key = entry->key + strlen(prefix);
        const struct plg_setting *row = plg_setting_find(plg_pg_settings, key);
        row = row ? row : plg_setting_find(plg_common_settings, key);
        if (row)
            plg_setting_store(row, entry->value, &defaults, &ignored);
    }
    const char *optimizer = plg_config_get(&defaults, "optimizer");
    if (optimizer && !plg_config_is(config, "optimizer", optimizer))
        change_optimizer(optimizer, config);
    plg_config_merge(config, &defaults);
    plg_config_free(&written);
    plg_config_free(&defaults);
}

static void layer_task_file(const struct plg_task *task, const struct plg_algorithm *algorithm,
                            struct plg_config *config)
{
    plg_config_merge(config, &task->defaults);
    layer_formula(task->formula, NULL, config);
    layer_formula(task->formula, algorithm->name, config);
}

void plg_pg_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                     const struct plg_config *typed, struct plg_config *config)
{
    const struct plg_pg_method *method = algorithm->method;
    const char *preset = plg_config_get(typed, "preset");
    plg_config_layer(config, task->type->defaults);
    plg_config_layer(config, algorithm->defaults);
    if (!preset || strcmp(preset, "tuned") == 0) {
        plg_config_layer(config, plg_pg_tuned(task, "all"));
        plg_config_layer(config, plg_pg_tuned(task, algorithm->name));
    } else {
        plg_config_layer(config, bare);
        plg_config_layer(config,
                         strcmp(preset, "analysed") == 0 ? method->analysed : method->reported);
        plg_config_layer(config, tuned_for(task, algorithm, preset));
    }
    layer_task_file(task, algorithm, config);
    /* Without a discount, the value of an endless future need not be finite. */
    if (plg_general_defaults(task, algorithm->name) &&
        strtod(plg_resolved(typed, config, "gamma"), NULL) == 1) {
        plg_config_layer(config, "bootstrap=off");
        layer_task_file(task, algorithm, config); /* which may still ask for it */
    }
    plg_model_defaults(task, algorithm, typed, config);
    if (method->exact)
        plg_config_layer(config, "estimator=exact target=none budget=500updates");
    layer_formula(algorithm->formula, NULL, config);

    const char *optimizer = plg_config_get(typed, "optimizer");
    if (optimizer && !method->own_step && !plg_config_is(config, "optimizer", optimizer)) {
        change_optimizer(optimizer, config);
        plg_config_layer(config, tuned_for(task, algorithm, optimizer));
    }
    /* GAE leans on the baseline for the rewards that it leaves out, so it needs a fit of V. */
    const char *baseline = plg_config_get(typed, "baseline");
    if (baseline && !method->fix_params && !plg_config_is(config, "baseline", baseline))
        plg_config_layer(config, "gae_lambda=1");
    /* Likewise k₀ was tuned for the default schedule. */
    const char *schedule = plg_config_get(typed, "schedule");
    if (schedule && !plg_config_is(config, "schedule", schedule))
        plg_config_layer(config, "schedule_scale=1");
    if (method->follow_typed)
        method->follow_typed(typed, config);
}
