/* back, reset, runs, use and drop. */
#include <limits.h>

#include "shell/command.h"

struct rewind {
    uint32_t wanted, reached;
};

static enum plg_status reach(struct plg_call *call, const struct plg_work *work,
                             struct plg_error *error)
{
    return plg_run_reach(call->run, &((struct rewind *)call->data)->reached, work, error);
}

static enum plg_status move(struct plg_call *call, struct plg_error *error)
{
    const struct rewind *rewind = call->data;
    struct plg_plan *old = plg_plan_retain(call->run->plan);
    const enum plg_status status = plg_run_move(call->run, rewind->reached, error);
    struct plg_text change = {0};
    plg_plans_describe_change(old, call->run->plan, &change);
    if (change.length > 0)
        plg_call_say(call, PLG_STYLE_NOTE, "The settings are as they were then: %s", change.data);
    plg_text_free(&change);
    plg_plan_release(old);
    PLG_TRY(status);
    if (rewind->reached != rewind->wanted)
        plg_call_say(
            call, PLG_STYLE_WARNING,
            "This processor, release or environment replays the run to other bits, so it stands at "
            "update %u, the nearest checkpoint before %u.",
            rewind->reached, rewind->wanted);
    return plg_call_report(call, rewind->reached, PLG_REPORT_STATUS, error);
}

static enum plg_status go_to(struct plg_call *call, uint32_t update)
{
    *(struct rewind *)call->data = (struct rewind){update, update};
    return plg_call_defer(call, reach, move);
}

static enum plg_status back_start(struct plg_call *call, struct plg_error *error)
{
    const uint32_t update = plg_run_standing(call->run).update;
    size_t count = 1;
    if (call->count > 0)
        PLG_TRY(plg_count_parse("the count", call->words[0], 0, UINT32_MAX, &count, error));
    if (count > update)
        plg_call_say(call, PLG_STYLE_NOTE, "That is as far back as it goes.");
    return go_to(call, count > update ? 0 : update - (uint32_t)count);
}

const struct plg_command plg_command_back = {
    .name = "back",
    .usage = "[COUNT]",
    .summary = "Rewind some updates",
    .help = "The settings go back too, unless you have changed some since the last update. Going "
            "on then repeats what happened; going on with changed settings forks a new run on the "
            "same random numbers. Nothing is lost.",
    .example = "run 10; back 4; set eta=0.05; step",
    .topic = PLG_TOPIC_RUN,
    .max_words = 1,
    .data_size = sizeof(struct rewind),
    .start = back_start,
};

static enum plg_status reset_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    return go_to(call, 0);
}

const struct plg_command plg_command_reset = {
    .name = "reset",
    .summary = "Rewind to the start",
    .example = "run 5; reset",
    .topic = PLG_TOPIC_RUN,
    .data_size = sizeof(struct rewind),
    .start = reset_start,
};

static void list_run(struct plg_call *call, const struct plg_run *run)
{
    const struct plg_standing standing = plg_run_standing(run);
    const struct plg_plan *plan = run->plan;
    const struct plg_column score = plg_column_of_row(run->solver, run->solver->score);
    struct plg_text about = {0}, id = {0};
    for (size_t i = 0; i < plan->typed.count; i++)
        plg_text_add(&about, "%s%s=%.40s", i ? " " : "", plan->typed.entries[i].key,
                     plan->typed.entries[i].value);
    json_t *row = plg_put_row(call->result), *shown = plg_put_row(call->shown);
    plg_put_count(row, "id", run->id);
    plg_put_string(row, "env", plan->task->type->name);
    plg_put_string(row, "algo", plan->algorithm->name);
    plg_put_count(row, "update", standing.update);
    plg_put_number(row, "score", plg_run_value(run, score, standing.update));
    plg_put_string(row, "settings", plg_text_string(&about));

    json_object_update(shown, row);
    plg_text_add(&id, "%s%u", run == call->run ? "* " : "  ", run->id);
    if (run->parent)
        plg_text_add(&about, " (from run %u at %u)", run->parent, run->forked_at);
    if (standing.update < standing.end)
        plg_text_add(&about, " (rewound from %u)", standing.end);
    plg_text_add(&about, "%s", standing.diverged ? " (diverged)" : "");
    plg_put_string(shown, "id", plg_text_string(&id));
    plg_put_string(shown, "settings", plg_text_string(&about) + (*plg_text_string(&about) == ' '));
    plg_text_free(&about);
    plg_text_free(&id);

    plg_put_count(row, "end", standing.end);
    plg_put_flag(row, "current", run == call->run);
    plg_put_flag(row, "diverged", standing.diverged);
    json_object_set_new(row, "parent", run->parent ? json_integer(run->parent) : json_null());
    json_object_set_new(row, "forked_at", run->parent ? json_integer(run->forked_at) : json_null());
}

static enum plg_status runs_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    call->shown = json_object();
    for (size_t i = 0; i < call->lab->run_count; i++)
        list_run(call, call->lab->runs[i]);
    return PLG_OK;
}

const struct plg_command plg_command_runs = {
    .name = "runs",
    .summary = "List the runs",
    .example = "run 3; algo pg; run 3; runs",
    .topic = PLG_TOPIC_KEEP,
    .flags = PLG_COMMAND_LOOKS,
    .start = runs_start,
};

enum plg_status plg_call_find_run(const struct plg_call *call, const char *id, struct plg_run **run,
                                  struct plg_error *error)
{
    size_t number;
    if (plg_count_parse("ID", id, 0, UINT_MAX, &number, error) != PLG_OK ||
        !(*run = plg_lab_run(call->lab, (unsigned)number)))
        return PLG_FAIL(error, PLG_INVALID, "there is no run '%.40s'; `runs` lists them", id);
    return PLG_OK;
}

static enum plg_status use_start(struct plg_call *call, struct plg_error *error)
{
    struct plg_run *run;
    PLG_TRY(plg_call_find_run(call, call->words[0], &run, error));
    plg_lab_use(call->lab, run);
    plg_call_follow(call, run);
    plg_call_introduce(call, run);
    call->terse = true;
    return plg_call_report(call, plg_run_standing(run).update, PLG_REPORT_STATUS, error);
}

const struct plg_command plg_command_use = {
    .name = "use",
    .usage = "ID",
    .summary = "Make another run the current one",
    .example = "run 3; algo pg; run 3; use 1",
    .topic = PLG_TOPIC_KEEP,
    .min_words = 1,
    .max_words = 1,
    .start = use_start,
    .complete = plg_offer_runs,
};

static enum plg_status drop_start(struct plg_call *call, struct plg_error *error)
{
    struct plg_lab *lab = call->lab;
    struct plg_run *run;
    unsigned *ids = PLG_NEW(&call->arena, unsigned, call->count);
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    for (size_t i = 0; i < call->count; i++) {
        PLG_TRY(plg_call_find_run(call, call->words[i], &run, error));
        ids[i] = run->id;
    }
    for (size_t i = 0; i < call->count; i++) {
        if (!(run = plg_lab_run(lab, ids[i])))
            continue;
        /* There is always a run: the last gives way to a new one with its settings. */
        if (lab->run_count == 1 && plg_run_standing(run).end > 0)
            PLG_TRY(plg_lab_begin(lab, run->plan, error));
        if (lab->run_count > 1)
            plg_lab_drop(lab, run);
    }
    call->terse = true;
    plg_put_count(call->result, "run", lab->current->id);
    if (lab->current != call->run)
        plg_call_introduce(call, lab->current);
    return PLG_OK;
}

const struct plg_command plg_command_drop = {
    .name = "drop",
    .usage = "ID…",
    .summary = "Forget runs",
    .help = "Runs that were forked from them keep their whole past.",
    .example = "run 3; algo pg; run 3; drop 1",
    .topic = PLG_TOPIC_KEEP,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .start = drop_start,
    .complete = plg_offer_runs,
};
