#include "probe/theory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "probe/assumptions.h"
#include "run/bound.h"
#include "shell/inquiry.h"
#include "shell/render.h"
#include "shell/theorems.h"

/* With more constants and settings than this, a reply would not fit a screen of 24 lines. */
enum { MOST_ROWS = 14 };

struct theory_call {
    struct plg_inquiry inquiry;
    const struct plg_theorem *theorem;
    double eps;
};

static void put_arrival(struct plg_call *call, const struct plg_solver *solver, const char *key,
                        const struct plg_arrival *arrival)
{
    json_t *object = json_object();
    plg_put_number(object, "updates", arrival->reached ? (double)arrival->update : NAN);
    plg_put_number(object, plg_column_of_row(solver, solver->cost).metric->name,
                   arrival->reached ? arrival->cost : NAN);
    plg_put_number(object, "now", arrival->now);
    json_object_set_new(call->result, key, object);
}

static void describe_arrival(const struct plg_solver *solver, const char *what,
                             const struct plg_arrival *arrival, struct plg_text *out)
{
    if (!arrival->reached) {
        plg_text_add(out, "%s is still %s", what, plg_spell_figure(arrival->now).text);
        return;
    }
    plg_text_add(out, "%s got there after %u update%s", what, arrival->update,
                 arrival->update == 1 ? "" : "s");
    if (solver->cost != PLG_COST_UPDATES)
        plg_text_add(out, " (%s %s)", plg_spell_figure(arrival->cost).text,
                     plg_column_of_row(solver, solver->cost).metric->name);
}

/* What the run really needed, beside what the theorem asks for. */
static void tell_arrivals(struct plg_call *call, const struct plg_finding *finding,
                          const struct plg_arrivals *arrivals)
{
    const struct plg_theorem *theorem = finding->theorem;
    const struct plg_solver *solver = finding->subject->solver;
    struct plg_text text = {0};
    put_arrival(call, solver, "needed", &arrivals->left);
    if (theorem->latest)
        put_arrival(call, solver, "needed_by_iterate", &arrivals->latest);
    /* Every run would then have got there at once, which is no news about this one. */
    if (finding->floor > 0 && finding->floor >= plg_table_value(&finding->constants, "gap_0")) {
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The floor is above the first gap, so the bound on the gap promises nothing.");
        return;
    }
    if (finding->updates == 0)
        return;
    describe_arrival(solver, theorem->left, &arrivals->left, &text);
    if (theorem->latest) {
        plg_text_add(&text, ", and ");
        describe_arrival(solver, theorem->latest, &arrivals->latest, &text);
    }
    plg_call_say(call, PLG_STYLE_NOTE, "In this run %s.", plg_text_string(&text));
    plg_text_free(&text);
}

static void render_theorem(const struct plg_call *call)
{
    const size_t rows = json_array_size(json_object_get(call->result, "constants")) +
                        json_array_size(json_object_get(call->result, "settings"));
    (rows > MOST_ROWS ? plg_render_constants_briefly : plg_render_constants)(call, "constants");
    plg_render_prescribed(call, "settings");
}

static enum plg_status tell_theorem(struct plg_call *call, const struct plg_subject *subject,
                                    const struct plg_work *work, struct plg_error *error)
{
    const struct theory_call *c = call->data;
    struct plg_finding finding = plg_finding_open(c->theorem, subject);
    struct plg_arrivals arrivals;
    const enum plg_status status =
        plg_run_prescribe(call->run, &finding, c->eps, &arrivals, work, error);
    plg_call_note_approximate(call, finding.rounded);
    plg_put_string(call->result, "theorem", c->theorem->name);
    if (status == PLG_DIVERGED) {
        plg_call_decline(call, c->theorem, error->message);
        return PLG_OK;
    }
    PLG_TRY(status);
    plg_put_flag(call->result, "applies", true);
    plg_put_count(call->result, "iterate", subject->solver->update);
    plg_put_number(call->result, "eps", c->eps);
    plg_put_number(call->result, "floor", finding.floor);
    plg_put_constants(call, "constants", &finding.constants);
    plg_put_prescribed(call, "settings", &finding.settings);
    plg_call_say(call, PLG_STYLE_PLAIN, "%s, for %s ≤ %s%s%s:", c->theorem->title, c->theorem->left,
                 plg_spell_figure(c->eps).text, finding.floor > 0 ? " + a floor of " : "",
                 finding.floor > 0 ? plg_spell_figure(finding.floor).text : "");
    tell_arrivals(call, &finding, &arrivals);
    if (finding.note[0])
        plg_call_say(call, PLG_STYLE_NOTE, "%s", finding.note);
    if (call->count == 0)
        plg_call_say_theorems(call, subject->solver);
    call->render = render_theorem;
    return PLG_OK;
}

static void spell_with_label(const json_t *row, struct plg_text *out)
{
    if (!row)
        return;
    const char *label = plg_get_string(row, "label");
    plg_text_add(out, "%s %-11s", plg_spell_figure(plg_get_figure(row, "prescribed")).text, label);
}

static const json_t *row_named(const struct plg_call *call, const char *key, const char *name)
{
    const json_t *rows = json_object_get(call->result, key);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (strcmp(plg_get_string(json_array_get(rows, i), "name"), name) == 0)
            return json_array_get(rows, i);
    return NULL;
}

/* The column's key names the array to look in. */
static void spell_prescribed(const struct plg_text_cell *cell, struct plg_text *out)
{
    spell_with_label(row_named(cell->call, cell->key, plg_get_string(cell->row, "name")), out);
}

static void render_overview(const struct plg_call *call)
{
    char headings[2][64];
    snprintf(headings[0], sizeof headings[0], "%s: mean ‖∇J‖² ≤ ε",
             plg_get_string(call->result, "theorem"));
    snprintf(headings[1], sizeof headings[1], "%s: mean gap ≤ ε + floor",
             plg_get_string(call->result, "global_theorem"));
    const struct plg_text_column columns[] = {
        {.key = "name", .heading = "setting"},
        {.key = "in_use", .heading = "in use", .spell = plg_spell_plain_figure, .right = true},
        {.key = "settings", .heading = headings[0], .spell = spell_prescribed, .right = true},
        {.key = "global_settings",
         .heading = headings[1],
         .spell = spell_prescribed,
         .right = true},
        {0},
    };
    plg_render_constants_briefly(call, "constants");
    plg_render_columns(call, json_object_get(call->result, "settings"), columns);
}

static void render_every_constant(const struct plg_call *call)
{
    plg_render_constants(call, "constants");
}

/* If the earlier iterates cannot be had, the theorem makes do with the first. */
static enum plg_status find_global(struct plg_call *call, const struct plg_subject *subject,
                                   struct plg_finding *finding, struct plg_arrivals *arrivals,
                                   const struct plg_work *work, struct plg_error *error)
{
    const struct theory_call *c = call->data;
    *finding = plg_finding_open(plg_liu_theorem_of(subject->setup, true), subject);
    const enum plg_status status =
        plg_run_prescribe(call->run, finding, c->eps, arrivals, work, error);
    plg_call_note_approximate(call, status == PLG_OK && finding->rounded);
    if (status == PLG_OK || status == PLG_CANCELLED)
        return status;
    *finding = plg_finding_open(finding->theorem, subject);
    finding->updates = 0;
    return plg_run_prescribe(call->run, finding, c->eps, arrivals, work, error);
}

static void explain_overview(struct plg_call *call, const struct plg_finding *global,
                             const struct plg_arrivals *arrivals, bool damped)
{
    const struct plg_subject *subject = global->subject;
    const char *stand_in = plg_liu_stand_in(subject->solver);
    if (stand_in)
        plg_call_say(call, PLG_STYLE_WARNING, "These theorems are about %s, and do not cover %s%s.",
                     stand_in, subject->solver->algorithm->formula ? "the file " : "",
                     subject->solver->algorithm->name);
    tell_arrivals(call, global, arrivals);
    plg_call_say(
        call, PLG_STYLE_NOTE,
        "Both theorems assume these constants at every θ%s. %s begins at this iterate%s.%s %s",
        subject->setup->params.optimizer != PLG_OPTIMIZER_PLAIN ? ", and optimizer=plain" : "",
        plg_liu_theorem_of(subject->setup, false)->name,
        damped ? ", and adds the damping to μ_F" : "",
        subject->update.number == 0 ? " W needs a step." : "", global->note);
    plg_call_say_theorems(call, subject->solver);
}

static enum plg_status tell_overview(struct plg_call *call, const struct plg_subject *subject,
                                     const struct plg_work *work, struct plg_error *error)
{
    const struct theory_call *c = call->data;
    struct plg_finding global;
    struct plg_arrivals arrivals;
    PLG_TRY(find_global(call, subject, &global, &arrivals, work, error));
    const struct plg_liu_finding *own = global.own;
    struct plg_theory theory = plg_theory_apply(subject, &own->constants, c->eps);
    plg_table_add_missing(&theory.constants, &global.constants);
    plg_put_count(call->result, "iterate", subject->update.number);
    plg_put_number(call->result, "eps", c->eps);
    plg_put_constants(call, "constants", &theory.constants);
    call->render = call->count ? render_every_constant : render_overview;
    if (call->count)
        return PLG_OK;
    plg_put_string(call->result, "theorem", plg_liu_theorem_of(subject->setup, false)->name);
    plg_put_prescribed(call, "settings", &theory.settings);
    plg_put_string(call->result, "global_theorem", global.theorem->name);
    plg_put_prescribed(call, "global_settings", &global.settings);
    plg_put_number(call->result, "floor", global.floor);
    plg_call_say(call, PLG_STYLE_PLAIN,
                 "Liu et al. at iterate %u, for ε = %s%s%s:", subject->update.number,
                 plg_spell_figure(c->eps).text, isnan(global.floor) ? "" : ", with a floor of ",
                 isnan(global.floor) ? "" : plg_spell_figure(global.floor).text);
    explain_overview(call, &global, &arrivals, theory.damped);
    return PLG_OK;
}

static enum plg_status decline_overview(struct plg_call *call)
{
    static const char reason[] = "its steps do not come from a fresh batch at one θ";
    plg_call_say(call, PLG_STYLE_PLAIN, "No theorem here prescribes settings for %s, since %s.",
                 call->run->solver->algorithm->name, reason);
    plg_call_say(call, PLG_STYLE_NOTE,
                 "`bound` gives Proposition 4.5, which is about any steps, `probe` shows the error "
                 "of u, and `theory constants` lists the constants.");
    plg_put_flag(call->result, "applies", false);
    plg_put_string(call->result, "reason", reason);
    call->terse = true;
    return PLG_OK;
}

static enum plg_status theory_start(struct plg_call *call, struct plg_error *error)
{
    struct theory_call *c = call->data;
    const struct plg_solver *solver = call->run->solver;
    const char *name = call->count ? call->words[0] : NULL;
    if (plg_setup_of(solver) && !name && !plg_steps_from_batches(solver))
        return decline_overview(call);
    if (plg_setup_of(solver) && (!name || plg_name_equals(name, "constants"))) {
        c->inquiry.answer = tell_overview;
        return plg_call_inquire(call);
    }
    PLG_TRY(plg_theorem_find(solver, name, &c->theorem, error));
    if (!c->theorem->prescribe)
        return PLG_FAIL(error, PLG_INVALID, "%s prescribes no settings; `bound %s` shows it",
                        c->theorem->title, c->theorem->name);
    c->inquiry.answer = tell_theorem;
    return plg_call_inquire(call);
}

static void complete(struct plg_completer *completer)
{
    plg_offer_theorems(completer);
    if (completer->position == 0 && plg_setup_of(completer->lab->current->solver))
        plg_offer(completer, "constants");
}

static const struct plg_setting options[] = {
    {PLG_OPTION(struct theory_call, eps), .symbol = "ε", .type = PLG_REAL, .min = 1e-30,
     .max = 1e30, .initial = "0.01",
     .help = "The accuracy to reach, in the quantity that the theorem bounds."},
    {0},
};

const struct plg_command plg_command_theory = {
    .name = "theory",
    .usage = "[THEOREM|constants] [eps=0.01] [at=UPDATE]",
    .summary = "Show the theory's constants, and the settings that it prescribes",
    .help =
        "With no name, it lists the constants of Liu et al., and what their two theorems for the "
        "nearest method prescribe: one for a mean ‖∇J‖² of eps, and one for a mean gap of eps. "
        "It also says what this run needed. `theory constants` explains each constant, and "
        "`theory THEOREM` gives one theorem's settings with their formulas.\n"
        "Each figure is labelled exact, estimated (from a sample, which does not count against "
        "the run) or unavailable. polgrad-theory(7) states each theorem, and `bound` draws it.",
    .example = "env garnet; step; theory eps=0.1",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_NEEDS_TASK,
    .max_words = 1,
    .options = options,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct theory_call),
    .start = theory_start,
    .complete = complete,
};
