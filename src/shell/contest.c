#include "shell/contest.h"

#include <stdio.h>
#include <string.h>

/* A budget's unit may stand apart from its count. */
static void join_budget(struct plg_call *call)
{
    for (size_t i = 0; i + 1 < call->count; i++) {
        struct plg_amount amount;
        struct plg_column unit;
        struct plg_error ignored;
        char *word = call->words[i], *next = call->words[i + 1];
        if (!plg_name_starts_with(word, "budget=") ||
            plg_amount_parse(strchr(word, '=') + 1, &amount, &ignored) != PLG_OK || *amount.unit ||
            plg_unit_find(call->run->solver, next, &unit, &ignored) != PLG_OK)
            continue;
        const size_t size = strlen(word) + strlen(next) + 1;
        char *joined = PLG_NEW(&call->arena, char, size);
        if (!joined)
            return;
        snprintf(joined, size, "%s%s", word, next);
        call->words[i] = joined;
        plg_call_take_word(call, next);
    }
}

enum plg_status plg_contest_begin(struct plg_call *call, uint32_t offset, struct plg_error *error)
{
    struct plg_contest *contest = call->data;
    contest->base = plg_plan_retain(call->run->plan);
    const uint32_t first_seed = (uint32_t)call->run->solver->common.seed + offset;
    plg_config_set(&contest->options, "first_seed", plg_number_format(first_seed).text);
    join_budget(call);
    for (const struct plg_setting *option = plg_group_options; option->name; option++) {
        const char *value = plg_call_take(call, option->name);
        if (!value)
            value = plg_config_get(&contest->base->typed, option->name);
        if (value)
            PLG_TRY(plg_setting_store(option, value, &contest->options, error));
    }
    if (plg_call_take(call, "seed"))
        return PLG_FAIL(error, PLG_INVALID,
                        "%s takes seeds=COUNT and first_seed=SEED, not seed=", call->command->name);
    return PLG_OK;
}

enum plg_status plg_contest_make_group(struct plg_call *call, const struct plg_work *work,
                                       struct plg_error *error)
{
    struct plg_contest *contest = call->data;
    return plg_group_alloc(&contest->roster, &contest->options, work, &contest->group, error);
}

enum plg_status plg_contest_train(struct plg_call *call, plg_stage *then, struct plg_error *error)
{
    struct plg_contest *contest = call->data;
    if (call->stopped)
        return PLG_FAIL(error, PLG_CANCELLED, "stopped");
    PLG_TRY(plg_crew_alloc(contest->group, &contest->roster, call->lab->pool, false, &contest->crew,
                           error));
    contest->crew->progress = &call->progress;
    for (size_t i = 0; i < contest->crew->hand_count; i++)
        PLG_TRY(plg_call_await(call, &contest->crew->hands[i].job, then, error));
    return PLG_OK;
}

static enum plg_status conclude(struct plg_call *call, struct plg_error *error)
{
    const struct plg_contest *contest = call->data;
    struct plg_group *group = contest->group;
    const bool failed = contest->crew->error.status != PLG_OK;
    if (group->trained == 0) {
        plg_lab_drop_group(call->lab, group);
        plg_view_feature(call->view, NULL);
        if (!failed)
            return PLG_FAIL(error, PLG_CANCELLED, "stopped");
    }
    if (failed) {
        *error = contest->crew->error;
        if (group->trained > 0)
            plg_error_prefix(error, "group %u keeps the %zu runs that had ended; ", group->id,
                             group->trained);
        return error->status;
    }
    if (call->stopped)
        plg_put_flag(call->result, "stopped", true);
    return plg_call_report_group(call, group, error);
}

enum plg_status plg_contest_hold(struct plg_call *call, struct plg_error *error)
{
    struct plg_group *group = ((struct plg_contest *)call->data)->group;
    PLG_TRY(plg_contest_train(call, conclude, error));
    return plg_call_add_group(call, group, error);
}

void plg_contest_release(struct plg_call *call)
{
    struct plg_contest *contest = call->data;
    plg_crew_free(contest->crew);
    plg_group_release(contest->group);
    plg_roster_free(&contest->roster);
    plg_config_free(&contest->options);
    plg_plan_release(contest->base);
}

void plg_offer_group_options(struct plg_completer *completer)
{
    const bool valued = strchr(completer->word, '=');
    for (const struct plg_setting *option = plg_group_options; option->name; option++) {
        if (!valued)
            plg_offer(completer, "%s=", option->name);
        for (const char *const *word = option->words; valued && word && *word; word++)
            plg_offer(completer, "%s=%s", option->name, *word);
    }
    struct plg_column column;
    for (size_t i = 0; valued && plg_column_at(completer->lab->current->solver, i, &column); i++)
        plg_offer(completer, "metric=%s", column.metric->name);
}
