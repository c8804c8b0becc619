#include "shell/derive.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "run/start_file.h"
#include "shell/session.h"
#include "solve/inputs.h"

void plg_derivation_release(struct plg_call *call)
{
    struct plg_derivation *derivation = call->data;
    plg_change_free(&derivation->change);
    plg_given_inputs_free(&derivation->given);
    plg_plan_release(derivation->from);
    plg_plan_release(derivation->plan);
    plg_text_free(&derivation->old_caveats);
    plg_text_free(&derivation->old_fresh);
}

/* The type of a word such as gym:ID, or NULL. */
static const struct plg_task_type *type_before_colon(const char *word)
{
    char name[32];
    const size_t length = strcspn(word, ":");
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    const struct plg_task_type *type = word[length] ? plg_task_type_named(name) : NULL;
    return type && type->file == PLG_FILE_NAME ? type : NULL;
}

enum plg_status plg_call_name_task(struct plg_call *call, const char *name,
                                   struct plg_change *change, struct plg_error *error)
{
    const char *path = plg_call_path(call, name, true);
    if ((change->type = type_before_colon(name))) {
        change->path = strchr(name, ':') + 1;
        return PLG_OK;
    }
    if (!plg_task_type_named(name) && (change->type = plg_task_type_of_file(path))) {
        change->path = path;
        return PLG_OK;
    }
    struct plg_text example = {0};
    const enum plg_status status = plg_task_choose(name, &change->type, &example, error);
    change->path = example.data ? plg_arena_string(&call->arena, example.data) : NULL;
    plg_text_free(&example);
    if (status != PLG_OK && access(path, F_OK) == 0)
        return PLG_FAIL(error, PLG_INVALID,
                        "the name of %s does not say what it holds; type `env TASK FILE`, with a "
                        "task from `list envs`",
                        name);
    return status;
}

static bool names(const struct plg_config *keys, const struct plg_setting *row)
{
    return plg_config_get(keys, row->name) || (row->symbol && plg_config_get(keys, row->symbol));
}

static void say_list(struct plg_call *call, enum plg_style style, const char *lead,
                     struct plg_text *list)
{
    if (list->length > 0)
        plg_call_say(call, style, "%s%s", lead, list->data + 1);
    plg_text_free(list);
}

/* What was asked for, what followed from it, and what outlived it. */
static void say_settings(struct plg_call *call, const struct plg_derivation *derivation,
                         bool introduced)
{
    const struct plg_plan *plan = derivation->plan, *from = derivation->from;
    const struct plg_solver *solver = call->run->solver;
    const struct plg_change *change = &derivation->change;
    const bool other_method =
        !plg_algorithms_equal(from->algorithm, plan->algorithm) || derivation->use == PLG_NEW_RUN;
    const bool lists_kept = other_method || plg_config_get(&change->set, "preset");
    struct plg_text asked = {0}, followed = {0}, kept = {0};
    json_t *values = json_object();
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(&plan->scope, i)); i++) {
        const char *value = plg_plan_value(plan, row);
        const bool applies = plg_setting_applies(row, solver);
        const bool named = names(&change->set, row) || names(&change->unset, row);
        const bool moved = !change->type && strcmp(plg_plan_value(from, row), value) != 0;
        struct plg_text *list = NULL;
        if (named)
            list = introduced && applies && (row->flags & PLG_SETTING_HEADLINE) ? NULL : &asked;
        else if (plg_config_get(&plan->typed, row->name) && lists_kept)
            list = &kept;
        else if (moved && applies && !other_method)
            list = &followed;
        if (named && strcmp(row->name, PLG_KEY_OF_START) == 0 && plg_start_file(&change->set))
            value = plg_start_file(&change->set);
        if (list)
            plg_text_add(list, " %s=%.60s%s", row->name, value, strlen(value) > 60 ? "…" : "");
        if (list && applies && (row->flags & PLG_SETTING_STEP_SIZE) && solver->eta_meaning)
            plg_text_add(list, " (%s)", solver->eta_meaning);
        if (named)
            plg_put_setting(values, row->name, value);
        if (named && !applies)
            plg_call_say(call, PLG_STYLE_WARNING, "%s has no effect on %s with these settings",
                         row->name, plan->algorithm->name);
    }
    json_object_set_new(call->result, "settings", values);
    say_list(call, PLG_STYLE_PLAIN, "", &asked);
    say_list(call, PLG_STYLE_NOTE, "and so ", &followed);
    say_list(call, PLG_STYLE_NOTE, "kept ", &kept);
}

static void say_caveats(struct plg_call *call, const struct plg_derivation *derivation)
{
    const struct plg_task *task = derivation->plan->task;
    if (task != derivation->from->task && task->note.length > 0)
        plg_call_say(call, PLG_STYLE_NOTE, "%s", task->note.data);
    struct plg_text caveats = {0};
    plg_text_add(&caveats, "%s", plg_text_string(&call->run->solver->caveats));
    char *rest;
    for (char *line = caveats.data ? strtok_r(caveats.data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        if (derivation->use == PLG_NEW_RUN ||
            !strstr(plg_text_string(&derivation->old_caveats), line))
            plg_call_say(call, PLG_STYLE_WARNING, "%s", line);
    plg_text_free(&caveats);
}

static void say_fresh_state(struct plg_call *call, const struct plg_derivation *derivation)
{
    struct plg_text fresh = {0};
    plg_run_describe_fresh_state(call->run, &fresh);
    if (fresh.length > 0 && strcmp(fresh.data, plg_text_string(&derivation->old_fresh)) != 0)
        plg_call_say(call, PLG_STYLE_NOTE, "Starting afresh: %s.", fresh.data);
    plg_text_free(&fresh);
}

static enum plg_status fork_with(struct plg_call *call, struct plg_plan *plan,
                                 struct plg_error *error)
{
    struct plg_run *fork;
    PLG_TRY(plg_run_fork(call->run, &fork, error));
    enum plg_status status = plg_run_set_plan(fork, plan, error);
    if (status == PLG_OK)
        status = plg_lab_add(call->lab, fork, error);
    plg_run_release(fork);
    return status;
}

static enum plg_status put_to_use(struct plg_call *call, struct plg_error *error)
{
    struct plg_derivation *derivation = call->data;
    /* A run that was training may have forked while the task was being opened. */
    plg_call_follow(call, call->lab->current);
    const struct plg_standing standing = plg_run_standing(call->run);
    const unsigned old_id = call->run->id;
    const bool restarts = !plg_plans_start_alike(derivation->from, derivation->plan);
    const bool begins = derivation->use == PLG_NEW_RUN || restarts;
    plg_text_add(&derivation->old_caveats, "%s", plg_text_string(&call->run->solver->caveats));
    plg_run_describe_fresh_state(call->run, &derivation->old_fresh);
    if (begins)
        PLG_TRY(plg_lab_begin(call->lab, derivation->plan, error));
    else if (derivation->use == PLG_FORK_RUN)
        PLG_TRY(fork_with(call, derivation->plan, error));
    else
        PLG_TRY(plg_run_set_plan(call->run, derivation->plan, error));
    if (begins)
        plg_call_stop_others(call, PLG_COMMAND_GIVES_WAY);
    plg_call_follow(call, call->lab->current);

    const bool introduced = derivation->use != PLG_CONTINUE_RUN;
    call->terse = true;
    if (introduced)
        plg_call_introduce(call, call->run);
    plg_put_count(call->result, "run", call->run->id);
    plg_put_flag(call->result, "new_run", begins || introduced);
    say_settings(call, derivation, introduced);
    if (restarts && derivation->use != PLG_NEW_RUN && standing.end > 0)
        plg_call_say(call, PLG_STYLE_NOTE, "That changes the start, so run %u begins at update 0.",
                     call->run->id);
    else if (derivation->use == PLG_FORK_RUN && standing.end > 0)
        plg_call_say(call, PLG_STYLE_NOTE, "It goes on from update %u of run %u.", standing.update,
                     old_id);
    say_fresh_state(call, derivation);
    say_caveats(call, derivation);
    if (derivation->use != PLG_FORK_RUN)
        return PLG_OK;
    return plg_call_report(call, plg_run_standing(call->run).update, PLG_REPORT_STATUS, error);
}

static enum plg_status derive(struct plg_call *call, const struct plg_work *work,
                              struct plg_error *error)
{
    struct plg_derivation *derivation = call->data;
    PLG_TRY(plg_plan_derive(derivation->from, &derivation->change, work, &derivation->plan, error));
    plg_given_inputs_check(call, &derivation->given, derivation->plan->task);
    return PLG_OK;
}

enum plg_status plg_call_derive(struct plg_call *call, enum plg_plan_use use, size_t first_setting,
                                struct plg_error *error)
{
    struct plg_derivation *derivation = call->data;
    PLG_TRY(plg_call_settings(call, first_setting, &derivation->change.set, error));
    const char *algorithm = plg_config_get(&derivation->change.set, "algo");
    const bool has_algo = algorithm != NULL;
    if (has_algo && plg_names_algorithm_file(algorithm) &&
        !plg_files_find(&call->shell->given.files, algorithm))
        plg_config_set(&derivation->change.set, "algo", plg_call_path(call, algorithm, true));
    const char *start = plg_start_file(&derivation->change.set);
    if (start)
        plg_config_set(&derivation->change.set, PLG_KEY_OF_START, plg_call_path(call, start, true));
    derivation->use = use == PLG_CONTINUE_RUN && has_algo ? PLG_NEW_RUN : use;
    derivation->from = plg_plan_retain(call->run->plan);
    if (derivation->change.type || has_algo) {
        derivation->given = call->shell->given;
        call->shell->given = (struct plg_given_inputs){0};
        derivation->change.known = &derivation->given.files;
    }
    if (plg_change_is_slow(derivation->from, &derivation->change))
        return plg_call_defer(call, derive, put_to_use);
    PLG_TRY(derive(call, &(struct plg_work){0}, error));
    return put_to_use(call, error);
}
