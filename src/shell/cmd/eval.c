#include <string.h>

#include "probe/eval.h"
#include "shell/command.h"

struct eval_call {
    size_t count;
    bool greedy;
    struct plg_change change; /* of the task, for this evaluation alone */
};

static bool policy_fits(const struct plg_setup *own, const struct plg_setup *other)
{
    return own->dim == other->dim && own->env->observation_size == other->env->observation_size &&
           own->env->states == other->env->states && own->env->actions == other->env->actions &&
           own->env->action_size == other->env->action_size;
}

/* The run's own settings make the policy, since the changed task may have other defaults. */
static enum plg_status move_policy(const struct plg_replay *replay, const struct plg_plan *changed,
                                   struct plg_solver **solver, struct plg_error *error)
{
    struct plg_config config = {0};
    plg_config_merge(&config, &replay->plan->config);
    plg_config_set(&config, "H", plg_config_get(&changed->config, "H"));
    enum plg_status status = config.failed ? PLG_NO_MEMORY(error) : PLG_OK;
    if (status == PLG_OK)
        status = plg_solver_alloc(changed->task, changed->algorithm, &config, 1, solver, error);
    plg_config_free(&config);
    PLG_TRY(status);
    if (!policy_fits(plg_setup_of(replay->solver), plg_setup_of(*solver)))
        return PLG_FAIL(error, PLG_INVALID,
                        "those options change the task's observations or actions, so this policy "
                        "does not fit it");
    PLG_STATE_COPY(&replay->solver->state, &(*solver)->state);
    return PLG_OK;
}

static enum plg_status try_policy(const struct eval_call *look, const struct plg_replay *replay,
                                  const struct plg_work *work, struct plg_evaluation *found,
                                  struct plg_error *error)
{
    if (look->change.set.count == 0 || !plg_setup_of(replay->solver))
        return plg_evaluate(replay->solver, look->count, look->greedy, work, found, error);
    struct plg_plan *changed;
    struct plg_solver *moved = NULL;
    PLG_TRY(plg_plan_derive(replay->plan, &look->change, work, &changed, error));
    enum plg_status status = move_policy(replay, changed, &moved, error);
    if (status == PLG_OK)
        status = plg_evaluate(moved, look->count, look->greedy, work, found, error);
    plg_solver_free(moved);
    plg_plan_release(changed);
    return status;
}

static enum plg_status evaluate(struct plg_call *call, const struct plg_work *work,
                                struct plg_error *error)
{
    const struct eval_call *look = call->data;
    struct plg_replay replay = {.run = call->run};
    struct plg_evaluation found;
    enum plg_status status =
        plg_replay_approach(&replay, call->update, PLG_BEFORE_NEXT, work, error);
    const bool rounded = replay.rounded;
    if (status == PLG_OK)
        status = try_policy(look, &replay, work, &found, error);
    plg_replay_free(&replay);
    PLG_TRY(status);
    plg_put_number(call->result, "return", found.mean_return);
    plg_put_number(call->result, "return_se", found.return_se);
    plg_put_number(call->result, "length", found.mean_length);
    plg_put_count(call->result, "samples", look->count);
    plg_put_count(call->result, "iterate", call->update);
    plg_call_note_approximate(call, rounded);
    return PLG_OK;
}

static enum plg_status eval_start(struct plg_call *call, struct plg_error *error)
{
    struct plg_config *set = &((struct eval_call *)call->data)->change.set;
    const struct plg_scope *scope = &call->run->plan->scope;
    for (size_t i = 0; i < call->count; i++)
        if (!strchr(call->words[i], '='))
            return PLG_FAIL(error, PLG_INVALID, "did not expect '%.40s'; usage: eval %s",
                            call->words[i], call->command->usage);
    PLG_TRY(plg_call_settings(call, 0, set, error));
    for (size_t i = 0; i < set->count; i++) {
        const struct plg_setting *row = plg_setting_named(scope, set->entries[i].key);
        if (!row || !(plg_setting_is_option(scope->type, row) || strcmp(row->name, "H") == 0))
            return PLG_FAIL(error, PLG_INVALID,
                            "eval takes at=, H= and the options of its task, not '%.40s='",
                            set->entries[i].key);
    }
    return plg_call_defer(call, evaluate, NULL);
}

static void eval_release(struct plg_call *call)
{
    plg_change_free(&((struct eval_call *)call->data)->change);
}

static void eval_complete(struct plg_completer *completer)
{
    const struct plg_task_type *type = completer->lab->current->plan->scope.type;
    plg_offer(completer, "H=");
    for (const struct plg_setting *row = type->options; row && row->name; row++)
        plg_offer(completer, "%s=", row->name);
}

static const struct plg_setting options[] = {
    {.name = "COUNT",
     .offset = offsetof(struct eval_call, count),
     .type = PLG_COUNT,
     .flags = PLG_SETTING_OPERAND,
     .min = 1,
     .max = 1e8,
     .initial = "100",
     .help = "How many trajectories."},
    {PLG_OPTION(struct eval_call, greedy), .type = PLG_SWITCH, .flags = PLG_SETTING_BARE,
     .help = "Takes the likeliest action at every step, in place of a random one."},
    {0},
};

const struct plg_command plg_command_eval = {
    .name = "eval",
    .usage = "[COUNT] [greedy] [OPTION=VALUE…] [at=UPDATE]",
    .summary = "Try the policy on fresh trajectories",
    .help = "It gives their mean undiscounted return, its standard error and their mean length. "
            "They do not count against the run. An option of the task, or the horizon H, may be "
            "given another value for this evaluation alone, to see how the policy fares where it "
            "was not trained.",
    .example = "eval 50 greedy",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = PLG_ANY_WORDS,
    .options = options,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct eval_call),
    .start = eval_start,
    .release = eval_release,
    .complete = eval_complete,
};
