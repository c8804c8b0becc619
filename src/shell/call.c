/* The life of one command: its phases, and the jobs between them. */
#include <math.h>

#include "base/array.h"
#include "shell/session.h"

/* A bare KEY=VALUE is a `set`. */
static enum plg_status identify(const char *word, const struct plg_command **command, bool *named,
                                struct plg_error *error)
{
    *named = !strchr(word, '=');
    *command = &plg_command_set;
    return *named ? plg_command_find(word, command, error) : PLG_OK;
}

/* Splits off the words after the command's name. */
static enum plg_status parse(const struct plg_statement *statement, struct plg_call *call,
                             struct plg_error *error)
{
    /* The text of a raw command need not split into words, and may start with anything. */
    struct plg_statement first = *statement;
    first.length = 0;
    while (first.length < statement->length && !strchr(" \t", first.text[first.length]))
        first.length++;
    bool named;
    if (plg_statement_words(&first, &call->arena, &call->words, &call->count, error) == PLG_OK &&
        identify(call->words[0], &call->command, &named, error) == PLG_OK &&
        (call->command->flags & PLG_COMMAND_RAW)) {
        call->words[0] = plg_statement_rest(statement, &call->arena);
        call->count = 1;
        return plg_arena_check(&call->arena, "this command", error);
    }
    call->command = NULL;
    PLG_TRY(plg_statement_words(statement, &call->arena, &call->words, &call->count, error));
    const struct plg_command *command;
    PLG_TRY(identify(call->words[0], &command, &named, error));
    call->command = command;
    call->words += named;
    call->count -= named;
    return PLG_OK;
}

const struct plg_command *plg_statement_command(const struct plg_statement *statement)
{
    struct plg_call call = {0};
    struct plg_error ignored;
    const bool known = parse(statement, &call, &ignored) == PLG_OK;
    plg_arena_free(&call.arena);
    return known ? call.command : NULL;
}

unsigned plg_statement_flags(const struct plg_statement *statement)
{
    const struct plg_command *command = plg_statement_command(statement);
    return command ? command->flags : PLG_COMMAND_LOOKS;
}

/* A name typed on its own shows what was meant. */
static void hint_at_command(const struct plg_call *call, struct plg_error *error)
{
    const char *word = call->words[0];
    const struct plg_task_type *type = call->run->plan->task->type;
    if (plg_setting_named(&call->run->plan->scope, word))
        plg_error_set(error, PLG_INVALID, "%s is a setting; type `%s=VALUE` or `show %s`", word,
                      word, word);
    else if (plg_task_type_named(word))
        plg_error_set(error, PLG_INVALID, "%s is a task; type `env %s`", word, word);
    else if (plg_algorithm_named(plg_family_of(type), word))
        plg_error_set(error, PLG_INVALID, "%s is an algorithm; type `algo %s`", word, word);
}

static void enter_subcommand(struct plg_call *call)
{
    const size_t place = plg_subcommand_word(call->command, call->words, call->count);
    if (place == call->count)
        return;
    call->command = call->command->subcommand;
    call->count--;
    memmove(call->words + place, call->words + place + 1, (call->count - place) * sizeof(char *));
}

enum plg_status plg_invocation_alloc(struct plg_shell *shell, const struct plg_statement *statement,
                                     struct plg_invocation **invocation, struct plg_error *error)
{
    if (!(*invocation = calloc(1, sizeof **invocation)))
        return PLG_NO_MEMORY(error);
    struct plg_call *call = &(*invocation)->call;
    call->shell = shell;
    call->lab = shell->lab;
    call->view = shell->view;
    call->front = &shell->front;
    call->run = plg_run_retain(shell->lab->current);
    call->progress = NAN;
    call->result = json_object();
    (*invocation)->said = json_array();
    (*invocation)->started = plg_clock();
    char *written = PLG_NEW(&call->arena, char, statement->length + 1);
    (*invocation)->statement = written ? memcpy(written, statement->text, statement->length) : NULL;
    const enum plg_status status = parse(statement, call, error);
    if (status != PLG_OK) {
        if (call->count > 0 && call->words && !call->arena.failed)
            hint_at_command(call, error);
        return status;
    }
    plg_put_string(call->result, "command", call->command->name);
    enter_subcommand(call);
    const struct plg_command *command = call->command;
    call->data = plg_arena_alloc(&call->arena, 1, command->data_size);
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    if (call->count < command->min_words)
        return PLG_FAIL(error, PLG_INVALID, "usage: %s %s", command->name, command->usage);
    if (command->flags & PLG_COMMAND_NEEDS_TASK)
        PLG_TRY(plg_run_require_task(call->run, error));
    (*invocation)->then = command->start;
    PLG_TRY(plg_run_settle(call->run, error));
    return plg_call_read_options(call, error);
}

enum plg_status plg_invocation_advance(struct plg_invocation *invocation, struct plg_error *error)
{
    plg_call_phase *phase = invocation->then;
    invocation->then = NULL;
    invocation->job_count = 0;
    if (invocation->job_function) {
        invocation->job_function = NULL;
        *error = invocation->job_error;
        PLG_TRY(invocation->job_status);
    }
    const enum plg_status status = phase ? phase(&invocation->call, error) : PLG_OK;
    if (status != PLG_OK && invocation->job_count > 0) {
        plg_invocation_stop(invocation);
        plg_invocation_wait(invocation);
    }
    return status;
}

bool plg_invocation_busy(const struct plg_invocation *invocation)
{
    for (size_t i = 0; i < invocation->job_count; i++)
        if (plg_job_busy(invocation->jobs[i]))
            return true;
    return plg_job_busy(&invocation->job);
}

void plg_invocation_stop(struct plg_invocation *invocation)
{
    invocation->call.stopped = true;
    for (size_t i = 0; i < invocation->job_count; i++)
        plg_job_cancel(invocation->call.lab->pool, invocation->jobs[i]);
    plg_job_cancel(invocation->call.lab->pool, &invocation->job);
}

void plg_invocation_wait(struct plg_invocation *invocation)
{
    for (size_t i = 0; i < invocation->job_count; i++)
        plg_job_wait(invocation->call.lab->pool, invocation->jobs[i]);
    plg_job_wait(invocation->call.lab->pool, &invocation->job);
}

void plg_invocation_free(struct plg_invocation *invocation)
{
    if (!invocation)
        return;
    struct plg_call *call = &invocation->call;
    if (call->data && call->command->release)
        call->command->release(call);
    plg_config_free(&call->options);
    json_decref(call->result);
    json_decref(invocation->said);
    plg_run_release(call->run);
    plg_arena_free(&call->arena);
    free(invocation->jobs);
    free(invocation);
}

static void submit(struct plg_call *call, struct plg_job *job, plg_call_phase *then)
{
    plg_invocation_of(call)->then = then;
    /* A probe in the background could hold the only thread for long. */
    if (plg_pool_threads(call->lab->pool) == 1)
        plg_lab_demand(call->lab, NULL, 0);
    plg_job_submit(call->lab->pool, job);
}

enum plg_status plg_call_await(struct plg_call *call, struct plg_job *job, plg_call_phase *then,
                               struct plg_error *error)
{
    struct plg_invocation *invocation = plg_invocation_of(call);
    if (!PLG_RESERVE(invocation->jobs, invocation->job_count))
        return PLG_NO_MEMORY(error);
    invocation->jobs[invocation->job_count++] = job;
    submit(call, job, then);
    return PLG_OK;
}

static bool job_slice(struct plg_job *job, const struct plg_work *work)
{
    struct plg_invocation *invocation =
        (struct plg_invocation *)((char *)job - offsetof(struct plg_invocation, job));
    const struct plg_work whole = {work->pool, work->cancel, &invocation->call.progress,
                                   .share = 1};
    invocation->job_status =
        invocation->job_function(&invocation->call, &whole, &invocation->job_error);
    return true;
}

enum plg_status plg_call_defer(struct plg_call *call, plg_call_job *job_function,
                               plg_call_phase *then)
{
    struct plg_invocation *invocation = plg_invocation_of(call);
    invocation->job_function = job_function;
    invocation->job = (struct plg_job){.slice = job_slice, .priority = PLG_PRIORITY_COMMAND};
    submit(call, &invocation->job, then);
    return PLG_OK;
}

void plg_call_follow(struct plg_call *call, struct plg_run *run)
{
    plg_run_retain(run);
    plg_run_release(call->run);
    call->run = run;
}
