/* `variance` compares estimators at a frozen θ. */
#include "probe/variance.h"

#include <math.h>
#include <string.h>

#include "run/definitions.h"
#include "shell/render.h"
#include "shell/rounds.h"
#include "view/kept_report.h"

enum { USUAL_SAMPLES = 4000 };

struct variance_call {
    struct plg_rounds rounds;
    struct plg_replay replay;
    double accuracy;
    struct plg_variance_request request;
    struct plg_variance *variance;
};

static enum plg_status measure(struct plg_call *call, const struct plg_work *work,
                               struct plg_error *error)
{
    struct variance_call *c = call->data;
    if (!c->variance) {
        PLG_TRY(plg_replay_seek(&c->replay, call->update, PLG_BEFORE_NEXT, work, error));
        PLG_TRY(plg_variance_start(c->replay.solver, &c->request, work, &call->arena, &c->variance,
                                   error));
    }
    PLG_TRY(plg_variance_refine(c->variance, work, error));
    const struct plg_variance_report *report = plg_variance_report(c->variance);
    call->progress = (double)report->samples / (double)report->wanted;
    c->rounds.done = report->done;
    return PLG_OK;
}

static void show(struct plg_call *call)
{
    const struct variance_call *c = call->data;
    const struct plg_variance_report *report = plg_variance_report(c->variance);
    plg_kept_report_set(call->view, &plg_pane_cloud, c->rounds.made ? NULL : "cloud errors",
                        call->run, call->update, report, sizeof *report);
    plg_cloud_keep_request(call->view, &c->request);
}

static void put_row(json_t *json, const struct plg_variance_row *row, double needed)
{
    plg_put_string(json, "name", row->estimator.name);
    plg_put_number(json, "variance", row->variance);
    plg_put_number(json, "variance_se", row->variance_se);
    plg_put_number(json, "variance_exact", row->variance_exact);
    plg_put_number(json, "bias", row->bias);
    plg_put_number(json, "bias_se", row->bias_se);
    if (row->estimator.definition)
        plg_put_number(json, "bias_bound", row->bias_bound);
    plg_put_number(json, "cos", row->cos);
    plg_put_number(json, "cos_se", row->cos_se);
    plg_put_number(json, "needed", needed);
    plg_put_flag(json, "biased", row->biased);
    plg_put_flag(json, "in_use", row->own);
}

static void spell_name(const struct plg_text_cell *cell, struct plg_text *out)
{
    const struct variance_call *c = cell->call->data;
    plg_text_add(out, "%s%s%s",
                 plg_variance_short_name(plg_variance_report(c->variance), cell->index),
                 plg_get_flag(cell->row, "biased") ? " !" : "",
                 plg_get_flag(cell->row, "in_use") ? " *" : "");
}

/* As "192±14". */
static void add_estimate(struct plg_text *out, double value, double se)
{
    if (isfinite(value))
        plg_text_add(out, "%s±%s", plg_number_brief(value, 2).text, plg_number_brief(se, 2).text);
    else
        plg_text_add(out, "-");
}

/* As "192±7%". */
static void spell_variance(const struct plg_text_cell *cell, struct plg_text *out)
{
    const double value = plg_get_number(cell->row, "variance"),
                 se = plg_get_number(cell->row, "variance_se");
    if (value > 0)
        plg_text_add(out, "%s±%.*f%%", plg_number_brief(value, 3).text, se < 0.01 * value,
                     100 * se / value);
    else
        add_estimate(out, value, se);
}

static void spell_bias(const struct plg_text_cell *cell, struct plg_text *out)
{
    add_estimate(out, plg_get_number(cell->row, "bias"), plg_get_number(cell->row, "bias_se"));
}

static void spell_cos(const struct plg_text_cell *cell, struct plg_text *out)
{
    const double cos = plg_get_number(cell->row, "cos");
    plg_text_add(out, isnan(cos) ? "-" : "%.2f±%.2f", cos, plg_get_number(cell->row, "cos_se"));
}

static void render(const struct plg_call *call)
{
    bool any_exact = false;
    for (size_t k = 0; plg_get_row(call->result, k); k++)
        any_exact |= !isnan(plg_get_number(plg_get_row(call->result, k), "variance_exact"));
    const struct plg_text_column columns[] = {
        {.key = "name", .heading = "estimator", .spell = spell_name},
        {.key = "variance", .spell = spell_variance},
        {.key = "variance_exact", .heading = "exact", .digits = 3, .hidden = !any_exact},
        {.key = "bias", .spell = spell_bias},
        {.key = "cos", .spell = spell_cos},
        {.key = "needed", .heading = "needs", .digits = 2},
        {0},
    };
    plg_render_rows(call, columns, NULL);
}

static void introduce(struct plg_call *call, const struct plg_variance_report *report)
{
    struct plg_text text = {0};
    plg_text_add(&text, "%zu trajectories at update %u · ‖∇Jᴴ‖ %s", report->samples, call->update,
                 plg_number_brief(report->gradient_norm, 3).text);
    if (report->reference)
        plg_text_add(&text, "±%s from %zu more", plg_number_brief(report->gradient_floor, 2).text,
                     report->reference);
    else
        plg_text_add(&text, ", exact");
    if (isfinite(report->truncation_bias))
        plg_text_add(&text, " · truncation bias %s",
                     plg_number_brief(report->truncation_bias, 2).text);
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&text));
    plg_text_free(&text);
}

static void say_bias(struct plg_call *call, const struct plg_variance_report *report, size_t k)
{
    const struct plg_variance_row *row = &report->rows[k];
    const char *name = plg_variance_short_name(report, k);
    if (row->biased)
        plg_call_say(call, PLG_STYLE_WARNING, "%s is biased: its mean is %s from ∇Jᴴ.", name,
                     plg_number_brief(row->bias, 2).text);
    else if (row->bias_bound < report->gradient_norm)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "%s shows no bias; one up to %s (%.2g%% of ‖∇Jᴴ‖) could have been missed.",
                     name, plg_number_brief(row->bias_bound, 2).text,
                     100 * row->bias_bound / report->gradient_norm);
    else
        plg_call_say(call, PLG_STYLE_NOTE,
                     "%s shows no bias, but one up to %s, more than ‖∇Jᴴ‖, could have been missed; "
                     "try more samples, or an earlier update.",
                     name, plg_number_brief(row->bias_bound, 2).text);
}

static void annotate(struct plg_call *call, const struct plg_variance_report *report)
{
    const struct variance_call *c = call->data;
    bool biased = false, own = false, rough = false;
    for (size_t k = 0; k < report->count; k++) {
        const char *name = report->rows[k].estimator.name,
                   *brief = plg_variance_short_name(report, k);
        if (brief != name)
            plg_call_say(call, PLG_STYLE_NOTE, "%s is %s", brief, name);
        biased |= report->rows[k].biased;
        own |= report->rows[k].own;
        rough |= report->rows[k].variance_se > 0.25 * report->rows[k].variance;
    }
    plg_call_say(call, PLG_STYLE_NOTE, "%s%sneeds: the batch for an error of %g%% of ‖∇Jᴴ‖",
                 own ? "* in use · " : "", biased ? "! biased · " : "", 100 * c->accuracy);
    for (size_t k = 0; k < report->count && !report->blind; k++)
        if (report->rows[k].estimator.definition)
            say_bias(call, report, k);
    if (report->gradient_norm < 2 * report->gradient_floor)
        plg_call_say(call, PLG_STYLE_WARNING,
                     "∇Jᴴ is lost in the noise here, so cos and needs say little; try more "
                     "samples, or an earlier update.");
    if (own && plg_setup_of(c->replay.solver)->params.baseline.word == PLG_BASELINE_TD)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The row in use holds θ and the run's critic still, where training moves both "
                     "at every step.");
    if (own && plg_setup_of(c->replay.solver)->params.baseline.word == PLG_BASELINE_WINDOW)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The row in use applies the run's critic to fresh trajectories. Reusing old "
                     "ones adds bias of its own, and `probe` shows the whole error of u.");
    if (report->blind)
        plg_call_say(call, PLG_STYLE_WARNING,
                     "Some actions have probability 0, so no sample sees their part of ∇Jᴴ.");
    if (rough)
        plg_call_say(call, PLG_STYLE_WARNING,
                     "A few trajectories carry most of the variance, so it may be well above the "
                     "estimate; try more samples.");
    if (report->exact_skipped)
        plg_call_say(
            call, PLG_STYLE_NOTE,
            c->request.exact == PLG_EXACT_ALWAYS
                ? "The model is too large for exact variances."
                : "Exact variances are slow on a model this large; exact=on tries anyway.");
}

static enum plg_status conclude(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const struct variance_call *c = call->data;
    const struct plg_variance_report *report = plg_variance_report(c->variance);
    plg_put_count(call->result, "iterate", call->update);
    plg_put_count(call->result, "samples", report->samples);
    plg_put_count(call->result, "pilot", report->pilot);
    plg_put_flag(call->result, "exact", report->reference == 0);
    plg_put_number(call->result, "true_grad_norm", report->gradient_norm);
    plg_put_number(call->result, "u_floor", report->gradient_floor);
    plg_put_number(call->result, "truncation_bias", report->truncation_bias);
    plg_put_number(call->result, "accuracy", c->accuracy);
    for (size_t k = 0; k < report->count; k++)
        put_row(plg_put_row(call->result), &report->rows[k],
                plg_variance_needed(report, &report->rows[k], c->accuracy));
    call->render = render;
    introduce(call, report);
    annotate(call, report);
    return PLG_OK;
}

static void release(struct plg_call *call)
{
    plg_replay_free(&((struct variance_call *)call->data)->replay);
}

#define REQUEST(field) .name = #field, .offset = offsetof(struct variance_call, request.field)

static const struct plg_setting options[] = {
    {REQUEST(samples), .type = PLG_COUNT, .min = 2, .max = 1e9, .help = "How many trajectories."},
    {REQUEST(batch), .type = PLG_COUNT, .min = 1, .max = 1e7,
     .help = "How many of them make a dot of the cloud."},
    {PLG_OPTION(struct variance_call, accuracy), .type = PLG_REAL, .flags = PLG_SETTING_ABOVE_MIN,
     .max = 100, .initial = "0.1", .help = "The relative error that `needs` is for."},
    {REQUEST(exact), .type = PLG_CHOICE, .words = PLG_WORDS("off", "auto", "on"), .initial = "auto",
     .help = "Whether to work out exact variances from a model; auto does where that is quick."},
    {0},
};

static const char *find_definition(void *context, struct plg_suggestion *name)
{
    struct plg_call *call = context;
    const struct plg_plan *plan = call->run->plan;
    const struct plg_symbol *defined = plg_definitions_find(plan->definitions, name->typed);
    plg_definitions_suggest(plan->definitions, name);
    if (!defined)
        return NULL;
    struct plg_text lines = {0};
    plg_plan_spell_definition(plan, defined, &lines);
    const char *kept = plg_arena_string(&call->arena, plg_text_string(&lines));
    plg_text_free(&lines);
    return kept;
}

static enum plg_status take_estimators(struct plg_call *call, struct plg_error *error)
{
    struct plg_variance_request *request = &((struct variance_call *)call->data)->request;
    for (size_t i = 0; i < call->count; i++) {
        char *rest;
        for (char *name = strtok_r(call->words[i], ",", &rest); name;
             name = strtok_r(NULL, ",", &rest)) {
            if (request->count == PLG_MAX_ESTIMATORS)
                return PLG_FAIL(error, PLG_INVALID, "variance compares at most %d estimators",
                                PLG_MAX_ESTIMATORS);
            if (strchr(name, '=') && !strchr(name, '+') && !plg_name_starts_with(name, "gae="))
                return plg_call_refuse_option(call, name, error);
            PLG_TRY(plg_estimator_parse(name,
                                        &(struct plg_defined_estimators){find_definition, call},
                                        &request->estimators[request->count++], error));
        }
    }
    return PLG_OK;
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    if (!plg_setup_of(call->run->solver))
        return PLG_FAIL(error, PLG_INVALID, "variance looks at a policy, and %s has none",
                        call->run->plan->algorithm->name);
    struct variance_call *c = call->data;
    c->rounds = (struct plg_rounds){.round = measure, .show = show, .conclude = conclude};
    c->replay.run = call->run;
    c->request.usual_samples = USUAL_SAMPLES;
    PLG_TRY(take_estimators(call, error));
    return plg_call_rounds(call, error);
}

static void complete(struct plg_completer *completer)
{
    const char *plus = strrchr(completer->word, '+');
    if (!plus) {
        plg_offer(completer, "reinforce");
        plg_offer(completer, "gpomdp");
        plg_offer_estimators(completer, "");
        return;
    }
    for (const char *const *word =
             PLG_WORDS("mean", "linear", "value", "exact", "gae", "no-gamma-t", "normalize");
         *word; word++)
        plg_offer(completer, "%.*s+%s", (int)(plus - completer->word), completer->word, *word);
}

const struct plg_command plg_command_variance = {
    .name = "variance",
    .usage = "[ESTIMATOR… | epoch] [KEY=VALUE…]",
    .summary = "Compare estimators at this θ, or look inside an epoch",
    .help =
        "It runs estimators on the same trajectories, and gives each one's total variance for one "
        "trajectory, and the bias and cosine of its mean against ∇Jᴴ, with standard errors. A bias "
        "about the size of its error is noise. Nothing counts against the run.\n"
        "An estimator is reinforce, gpomdp or a name from `define`, then any of +mean, +linear, "
        "+value, +exact or "
        "+NUMBER (a baseline), +gae or +gae=λ, +no-gamma-t and +normalize. Baselines are fitted on "
        "a separate sample.",
    .example = "run 5; variance reinforce gpomdp gpomdp+linear samples=500; variance epoch",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_LONG | PLG_COMMAND_NEEDS_TASK,
    .max_words = PLG_ANY_WORDS,
    .options = options,
    .shared_options = plg_at_option,
    .subcommand = &plg_command_variance_epoch,
    .data_size = sizeof(struct variance_call),
    .start = start,
    .release = release,
    .complete = complete,
};
