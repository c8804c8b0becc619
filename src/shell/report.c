/* What `status`, `probe` and `step` say about an update. */
#include <math.h>
#include <string.h>

#include "pg/setup.h"
#include "run/episode.h"
#include "run/measure.h"
#include "shell/episode_text.h"
#include "shell/render.h"
#include "shell/report_text.h"
#include "shell/session.h"
#include "shell/symptoms.h"
#include "view/advice.h"
#include "view/pane.h"

enum { MAX_FIELDS = 96 };

struct plg_report {
    uint32_t update;
    unsigned parts;
    bool has_symptom;
    size_t count;
    struct plg_column columns[MAX_FIELDS];
};

static bool belongs(const struct plg_column *column, unsigned parts)
{
    const struct plg_probe *probe = column->probe;
    if ((parts & PLG_REPORT_PROBE) && probe && probe->in_report)
        return true;
    return (parts & PLG_REPORT_STATUS) && (column->metric->flags & PLG_METRIC_STATUS) &&
           !(probe && probe->of_update);
}

void plg_call_note_approximate(struct plg_call *call, bool approximate)
{
    if (!approximate || json_object_get(call->result, "approximate"))
        return;
    plg_put_flag(call->result, "approximate", true);
    plg_call_say(
        call, PLG_STYLE_NOTE,
        "Approximate: the batches, and θ, u and w where the update was not kept, were made "
        "again, and this processor, release or environment gives other bits.");
}

static enum plg_status explain(struct plg_call *call, struct plg_replay *replay, uint32_t update,
                               const struct plg_work *work, struct plg_error *error)
{
    struct plg_episode_report first = {.number = 1};
    struct plg_error absence;
    const bool has_first =
        plg_replay_episode(replay, update, 0, &call->arena, &first, work, &absence) == PLG_OK;
    PLG_TRY(plg_replay_seek(replay, update, PLG_JUST_MADE, work, error));
    struct plg_text text = {0};
    replay->solver->algorithm->family->explain(replay->solver, &text);
    if (has_first)
        plg_explain_episode(&first, &text);
    if (text.length > 0 && text.data[text.length - 1] == '\n')
        text.data[--text.length] = '\0';
    /* It is not said, since the leading numbers come before it. */
    plg_put_string(call->result, "text", plg_text_string(&text));
    plg_text_free(&text);
    plg_call_note_approximate(call, replay->solver->batches == PLG_BATCHES_APPROXIMATE);
    return PLG_OK;
}

static enum plg_status measure(struct plg_call *call, const struct plg_work *work,
                               struct plg_error *error)
{
    struct plg_report *report = plg_invocation_of(call)->report;
    struct plg_replay replay = {.run = call->run};
    enum plg_status status = report->parts & PLG_REPORT_EXPLAIN
                                 ? explain(call, &replay, report->update, work, error)
                                 : PLG_OK;
    /* Those that need the batches go first, so that they are drawn only once. */
    for (int of_update = 1; of_update >= 0; of_update--)
        for (size_t i = 0; i < report->count; i++) {
            const struct plg_probe *probe = report->columns[i].probe;
            if (probe && probe->of_update == of_update &&
                (i == 0 || report->columns[i - 1].probe != probe)) {
                const enum plg_status own =
                    plg_replay_measure(&replay, probe, report->update, work, error);
                status = own == PLG_OK ? status : own;
            }
        }
    if (report->parts & PLG_REPORT_SYMPTOMS)
        report->has_symptom = plg_call_note_symptoms(call, &replay, report->update, work);
    plg_replay_free(&replay);
    if (status == PLG_OK || !(report->parts & PLG_REPORT_STATUS))
        return status;
    /* The command may have changed the run, and so must not fail now. */
    if (status != PLG_CANCELLED && !call->run->history_only)
        plg_call_say(call, PLG_STYLE_WARNING, "%s", error->message);
    return PLG_OK;
}

static void put_source(struct plg_call *call, const struct plg_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        const struct plg_probe *probe = report->columns[i].probe;
        if (!probe || !probe->in_report || !probe->source || !probe->applies(call->run->solver))
            continue;
        struct plg_text source = {0};
        plg_put_flag(call->result, "exact", probe->source(call->run->solver, &source));
        const bool adds = source.length > 0 && strcmp(source.data, "exact") != 0;
        const double drawn = plg_get_number(call->result, "ref_trajectories");
        if (isfinite(drawn))
            plg_text_add(&source, ", from %.0f trajectories", drawn);
        const bool unknown = (report->update > 0 || !probe->of_update) &&
                             json_is_null(json_object_get(call->result, "w_star_norm")) &&
                             json_is_true(json_object_get(call->result, "exact"));
        if (unknown && !(report->parts & PLG_REPORT_STATUS))
            plg_call_say(call, PLG_STYLE_NOTE,
                         "w* is unknown here: there is no single one, or rounding hides it.");
        else if (adds && !(report->parts & PLG_REPORT_STATUS))
            plg_call_say(call, PLG_STYLE_NOTE, "%s", source.data);
        plg_text_free(&source);
        return;
    }
}

static void advise(struct plg_call *call, const struct plg_report *report)
{
    const struct plg_advice *advice = plg_advice_at(call->run, report->update);
    if (advice && !report->has_symptom)
        plg_call_say(call, PLG_STYLE_NOTE, "%s", advice->sentence);
    struct plg_text causes = {0};
    if (!(report->parts & PLG_REPORT_STATUS) && plg_describe_bias(call->run->solver, &causes))
        plg_call_say(call, PLG_STYLE_NOTE, "u is biased by design: %s.", plg_text_string(&causes));
    plg_text_free(&causes);
}

/* An exact run fails at such a gain, and says so itself. */
static void note_instability(struct plg_call *call, const struct plg_report *report)
{
    const struct plg_setup *setup = plg_setup_of(call->run->solver);
    if (setup && setup->sampled && report->update > 0 &&
        plg_get_number(call->result, "unstable") > 0)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The gain is unstable, so returns are finite only because H cuts them off. "
                     "Set theta near the K_star that `truth` gives.");
}

static enum plg_status fill_in(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const struct plg_report *report = plg_invocation_of(call)->report;
    for (size_t i = 0; i < report->count; i++) {
        const struct plg_column column = report->columns[i];
        const double value = plg_run_value(call->run, column, report->update);
        json_object_set_new(call->result, column.metric->name,
                            plg_json_metric(column.metric, value));
    }
    for (size_t i = 0; i < report->count; i++)
        plg_call_note_approximate(call, plg_run_has_quality(call->run, report->columns[i].probe,
                                                            report->update, report->update,
                                                            PLG_QUALITY_APPROXIMATE));
    if (report->parts & PLG_REPORT_STATUS) {
        plg_put_flag(call->result, "diverged", plg_run_standing(call->run).diverged);
        note_instability(call, report);
    }
    if (report->parts & PLG_REPORT_PROBE) {
        advise(call, report);
        put_source(call, report);
    }
    plg_report_lay_out(call, report->parts);

    /* What the command itself has to add comes last. */
    const char *const additions[] = {"seconds", "reached", "stopped", "approximate"};
    for (size_t i = 0; i < PLG_COUNT_OF(additions); i++) {
        json_t *value = json_incref(json_object_get(call->result, additions[i]));
        if (value && json_object_del(call->result, additions[i]) == 0)
            json_object_set_new(call->result, additions[i], value);
    }
    return PLG_OK;
}

enum plg_status plg_call_report(struct plg_call *call, uint32_t update, unsigned parts,
                                struct plg_error *error)
{
    struct plg_report *report = PLG_NEW(&call->arena, struct plg_report, 1);
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    plg_invocation_of(call)->report = report;
    if (!plg_run_is_suspect(call->run, update))
        parts &= ~(unsigned)PLG_REPORT_SYMPTOMS;
    *report = (struct plg_report){.update = update, .parts = parts};
    bool slow = parts & (PLG_REPORT_EXPLAIN | PLG_REPORT_SYMPTOMS);
    struct plg_column column;
    for (size_t i = 0; plg_column_from(call->run->solver, &i, &column); i++)
        if (belongs(&column, parts) && report->count < MAX_FIELDS) {
            report->columns[report->count++] = column;
            slow |= column.probe != NULL;
        }
    return slow ? plg_call_defer(call, measure, fill_in) : fill_in(call, error);
}

void plg_call_introduce(struct plg_call *call, const struct plg_run *run)
{
    const struct plg_plan *plan = run->plan;
    const struct plg_task *task = plan->task;
    plg_put_count(call->result, "run", run->id);
    plg_put_string(call->result, "env", plg_task_name(task));
    plg_put_string(call->result, "algo", plan->algorithm->name);
    const char *file = task->formula ? NULL : task->path;
    struct plg_text additions = {0};
    plg_run_additions(run, false, &additions);
    plg_call_say(call, PLG_STYLE_HEADING, "run %u: %s on %s%s%s%s%s", run->id,
                 plan->algorithm->name, plg_task_name(task), file ? " " : "", file ? file : "",
                 additions.length ? ", with " : "", plg_text_string(&additions));
    plg_text_free(&additions);
    if (run->history_only)
        plg_put_string(call->result, "history_only", run->history_only);
    struct plg_text line = {0};
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(&plan->scope, i)); i++) {
        if (!(row->flags & PLG_SETTING_HEADLINE) || !plg_setting_applies(row, run->solver))
            continue;
        plg_text_add(&line, "%s%s=%s", line.length ? " " : "", row->name,
                     plg_plan_value(plan, row));
        if ((row->flags & PLG_SETTING_STEP_SIZE) && run->solver->eta_meaning)
            plg_text_add(&line, " (%s)", run->solver->eta_meaning);
    }
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&line));
    plg_text_free(&line);
}
