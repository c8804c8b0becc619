/* env, algo, set, unset and fork: each derives a plan from the current one, and puts it to use. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "shell/session.h"

enum use { CONTINUE_RUN, NEW_RUN, FORK_RUN };

struct choice {
    enum use use;
    struct plg_change change;
    struct plg_plan *from, *plan;
    struct plg_text old_caveats;
};

static void release(struct plg_call *call)
{
    struct choice *choice = call->data;
    plg_change_free(&choice->change);
    plg_plan_release(choice->from);
    plg_plan_release(choice->plan);
    plg_text_free(&choice->old_caveats);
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
static void say_settings(struct plg_call *call, const struct choice *choice, bool introduced)
{
    const struct plg_plan *plan = choice->plan, *from = choice->from;
    const struct plg_solver *solver = call->run->solver;
    const struct plg_change *change = &choice->change;
    const bool other_method = from->algorithm != plan->algorithm || choice->use == NEW_RUN;
    const bool lists_kept = other_method || plg_config_get(&change->set, "preset");
    struct plg_text asked = {0}, followed = {0}, kept = {0};
    json_t *values = json_object();
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(plan->task->type, i)); i++) {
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

static void say_caveats(struct plg_call *call, const struct choice *choice)
{
    const struct plg_task *task = choice->plan->task;
    if (task != choice->from->task && task->note.length > 0)
        plg_call_say(call, PLG_STYLE_NOTE, "%s", task->note.data);
    struct plg_text caveats = {0};
    plg_text_add(&caveats, "%s", plg_text_string(&call->run->solver->caveats));
    char *rest;
    for (char *line = caveats.data ? strtok_r(caveats.data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        if (choice->use == NEW_RUN || !strstr(plg_text_string(&choice->old_caveats), line))
            plg_call_say(call, PLG_STYLE_WARNING, "%s", line);
    plg_text_free(&caveats);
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
    struct choice *choice = call->data;
    /* A run that was training may have forked while the task was being opened. */
    plg_call_follow(call, call->lab->current);
    const struct plg_standing standing = plg_run_standing(call->run);
    const unsigned old_id = call->run->id;
    const bool restarts = !plg_plans_start_alike(choice->from, choice->plan);
    const bool begins = choice->use == NEW_RUN || restarts;
    plg_text_add(&choice->old_caveats, "%s", plg_text_string(&call->run->solver->caveats));
    if (begins)
        PLG_TRY(plg_lab_begin(call->lab, choice->plan, error));
    else if (choice->use == FORK_RUN)
        PLG_TRY(fork_with(call, choice->plan, error));
    else
        PLG_TRY(plg_run_set_plan(call->run, choice->plan, error));
    if (begins)
        plg_call_stop_others(call, PLG_COMMAND_GIVES_WAY);
    plg_call_follow(call, call->lab->current);

    const bool introduced = choice->use != CONTINUE_RUN;
    call->terse = true;
    if (introduced)
        plg_call_introduce(call, call->run);
    plg_put_count(call->result, "run", call->run->id);
    plg_put_flag(call->result, "new_run", begins || introduced);
    say_settings(call, choice, introduced);
    if (restarts && choice->use != NEW_RUN && standing.end > 0)
        plg_call_say(call, PLG_STYLE_NOTE, "That changes the start, so run %u begins at update 0.",
                     call->run->id);
    else if (choice->use == FORK_RUN && standing.end > 0)
        plg_call_say(call, PLG_STYLE_NOTE, "It goes on from update %u of run %u.", standing.update,
                     old_id);
    say_caveats(call, choice);
    if (choice->use != FORK_RUN)
        return PLG_OK;
    return plg_call_report(call, plg_run_standing(call->run).update, PLG_REPORT_STATUS, error);
}

static enum plg_status derive(struct plg_call *call, const struct plg_work *work,
                              struct plg_error *error)
{
    struct choice *choice = call->data;
    return plg_plan_derive(choice->from, &choice->change, work, &choice->plan, error);
}

static enum plg_status choose(struct plg_call *call, enum use use, size_t first_setting,
                              struct plg_error *error)
{
    struct choice *choice = call->data;
    PLG_TRY(plg_call_settings(call, first_setting, &choice->change.set, error));
    const bool has_algo = plg_config_get(&choice->change.set, "algo");
    choice->use = use == CONTINUE_RUN && has_algo ? NEW_RUN : use;
    choice->from = plg_plan_retain(call->run->plan);
    if (plg_change_opens_task(choice->from, &choice->change))
        return plg_call_defer(call, derive, put_to_use);
    PLG_TRY(derive(call, &(struct plg_work){0}, error));
    return put_to_use(call, error);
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

static enum plg_status env_start(struct plg_call *call, struct plg_error *error)
{
    struct plg_change *change = &((struct choice *)call->data)->change;
    const char *name = call->words[0], *path = plg_call_path(call, name, true);
    if ((change->type = type_before_colon(name))) {
        change->path = strchr(name, ':') + 1;
        return choose(call, NEW_RUN, 1, error);
    }
    if (!plg_task_type_named(name) && (change->type = plg_task_type_of_file(name))) {
        change->path = path;
        return choose(call, NEW_RUN, 1, error);
    }
    if (!plg_task_type_named(name) && access(path, F_OK) == 0)
        return PLG_FAIL(error, PLG_INVALID,
                        "the name of %s does not say what it holds; type `env TASK FILE`, with a "
                        "task from `list envs`",
                        name);
    PLG_TRY(plg_task_type_find(name, &change->type, error));
    const char *next = call->count > 1 ? call->words[1] : NULL;
    if (next && change->type->file != PLG_FILE_NEVER) {
        path = change->type->file == PLG_FILE_NAME ? next : plg_call_path(call, next, true);
        const bool is_setting = strchr(next, '=') || plg_setting_named(change->type, next);
        change->path = !is_setting || access(path, F_OK) == 0 ? path : NULL;
    }
    return choose(call, NEW_RUN, change->path ? 2 : 1, error);
}

static void env_complete(struct plg_completer *completer)
{
    const struct plg_task_type *type =
        completer->first ? plg_task_type_named(completer->first) : NULL;
    if (completer->position == 0)
        plg_offer_tasks(completer);
    for (const struct plg_setting *row = type ? type->options : NULL; row && row->name; row++)
        plg_offer(completer, "%s=", row->name);
    if (completer->position == 0 ? completer->completions->count == 0
                                 : completer->position == 1 && type && type->file != PLG_FILE_NEVER)
        plg_offer_files(completer);
}

const struct plg_command plg_command_env = {
    .name = "env",
    .usage = "NAME|FILE [FILE] [KEY=VALUE…]",
    .summary = "Begin a run on a task",
    .help = "The run has the task's own algorithm and settings; only the seed carries over. "
            "`list envs` names the tasks, and `help NAME` describes one.",
    .example = "env Pendulum-v1 hidden=16",
    .topic = PLG_TOPIC_CHOOSE,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .data_size = sizeof(struct choice),
    .start = env_start,
    .release = release,
    .complete = env_complete,
};

static enum plg_status algo_start(struct plg_call *call, struct plg_error *error)
{
    plg_config_set(&((struct choice *)call->data)->change.set, "algo", call->words[0]);
    return choose(call, NEW_RUN, 1, error);
}

static void algo_complete(struct plg_completer *completer)
{
    (completer->position == 0 ? plg_offer_algorithms : plg_offer_settings)(completer);
}

const struct plg_command plg_command_algo = {
    .name = "algo",
    .usage = "NAME [KEY=VALUE…]",
    .summary = "Begin a run of another algorithm, from the same start",
    .help = "The old run stays on the plots. Settings that you typed are kept, but eta is "
            "remembered for each algorithm and optimizer. `list algos` names the algorithms, and "
            "`help NAME` gives one's update rule.",
    .example = "algo npg eta=0.02",
    .topic = PLG_TOPIC_CHOOSE,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .data_size = sizeof(struct choice),
    .start = algo_start,
    .release = release,
    .complete = algo_complete,
};

static enum plg_status set_start(struct plg_call *call, struct plg_error *error)
{
    return choose(call, CONTINUE_RUN, 0, error);
}

const struct plg_command plg_command_set = {
    .name = "set",
    .usage = "KEY=VALUE…",
    .summary = "Change settings from the next update on",
    .help = "It works during a run, and marks the curves. What changes the task or the start "
            "begins a new run. The word `set` may be left out, and so may the `=`, but not both. "
            "Numbers may be written as 1e-3, 2^-13 or 5k.",
    .example = "set eta=0.02 N=40",
    .topic = PLG_TOPIC_CHOOSE,
    .flags = PLG_COMMAND_LOOKS,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .data_size = sizeof(struct choice),
    .start = set_start,
    .release = release,
    .complete = plg_offer_settings,
};

static enum plg_status unset_start(struct plg_call *call, struct plg_error *error)
{
    for (size_t i = 0; i < call->count; i++)
        plg_config_set(&((struct choice *)call->data)->change.unset, call->words[i], "");
    return choose(call, CONTINUE_RUN, call->count, error);
}

static void unset_complete(struct plg_completer *completer)
{
    const struct plg_config *typed = &completer->lab->current->plan->typed;
    for (size_t i = 0; i < typed->count; i++)
        plg_offer(completer, "%s", typed->entries[i].key);
}

const struct plg_command plg_command_unset = {
    .name = "unset",
    .usage = "KEY…",
    .summary = "Give settings their defaults again",
    .example = "set eta=0.5; unset eta",
    .topic = PLG_TOPIC_CHOOSE,
    .flags = PLG_COMMAND_LOOKS,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .data_size = sizeof(struct choice),
    .start = unset_start,
    .release = release,
    .complete = unset_complete,
};

static enum plg_status fork_start(struct plg_call *call, struct plg_error *error)
{
    return choose(call, FORK_RUN, 0, error);
}

static void fork_complete(struct plg_completer *completer)
{
    plg_offer(completer, "algo=");
    plg_offer_settings(completer);
}

const struct plg_command plg_command_fork = {
    .name = "fork",
    .usage = "[KEY=VALUE…]",
    .summary = "Go on from here as a new run",
    .help = "The new run has this one's past and state, and sees the same random numbers. `algo` "
            "may be one of the keys.",
    .example = "run 6; fork eta=0.05; run 3",
    .topic = PLG_TOPIC_KEEP,
    .max_words = PLG_ANY_WORDS,
    .data_size = sizeof(struct choice),
    .start = fork_start,
    .release = release,
    .complete = fork_complete,
};
