#include "probe/theory.h"

#include <math.h>

#include "run/bound.h"
#include "shell/inquiry.h"
#include "shell/render.h"
#include "shell/theorems.h"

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
    plg_render_constants(call, "constants");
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

static enum plg_status tell_theory(struct plg_call *call, const struct plg_subject *subject,
                                   const struct plg_work *work, struct plg_error *error)
{
    const struct theory_call *inquiry = call->data;
    const uint32_t update = subject->update.number;
    struct plg_constants constants;
    PLG_TRY(plg_constants_find(subject, work, &constants, error));
    const struct plg_theory theory = plg_theory_apply(subject, &constants, inquiry->eps);
    plg_put_count(call->result, "iterate", update);
    plg_put_number(call->result, "eps", inquiry->eps);
    plg_put_constants(call, "constants", &theory.constants);
    plg_put_prescribed(call, "settings", &theory.settings);
    plg_call_say(call, PLG_STYLE_NOTE,
                 "The settings are those of %s, to bring the mean ‖∇J‖² down to ε. It assumes "
                 "that these constants hold at every θ.%s%s%s",
                 theory.theorem,
                 theory.damped               ? " μ is μ_F plus the damping."
                 : constants.mu_F.value == 0 ? " F is singular, so nothing that needs μ_F follows."
                                             : "",
                 subject->setup->params.optimizer != PLG_OPTIMIZER_PLAIN
                     ? " Its η is for optimizer=plain."
                     : "",
                 update == 0 ? " W needs a step." : "");
    return PLG_OK;
}

static enum plg_status theory_start(struct plg_call *call, struct plg_error *error)
{
    struct theory_call *c = call->data;
    const struct plg_solver *solver = call->run->solver;
    const bool overview = plg_setup_of(solver) && call->count == 0;
    c->inquiry.answer = overview ? tell_theory : tell_theorem;
    if (!overview)
        PLG_TRY(plg_theorem_find(solver, call->count ? call->words[0] : NULL, &c->theorem, error));
    if (!overview && !c->theorem->prescribe)
        return PLG_FAIL(error, PLG_INVALID, "%s prescribes no settings; `bound %s` shows it",
                        c->theorem->title, c->theorem->name);
    return plg_call_inquire(call);
}

static const struct plg_setting options[] = {
    {PLG_OPTION(struct theory_call, eps), .symbol = "ε", .type = PLG_REAL, .min = 1e-30,
     .max = 1e30, .initial = "0.01",
     .help = "The accuracy to reach, in the quantity that the theorem bounds."},
    {0},
};

const struct plg_command plg_command_theory = {
    .name = "theory",
    .usage = "[THEOREM] [eps=0.01] [at=UPDATE]",
    .summary = "Show the theory's constants, and the settings that it prescribes",
    .help = "Each figure is labelled exact, estimated (from a sample, which does not count against "
            "the run) or unavailable. The settings are what the stationarity theorems of Liu et "
            "al. ask for, to reach a mean ‖∇J‖² of eps; `plot mean_grad_sq` shows that mean.",
    .example = "env garnet; step; theory eps=0.1",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_NEEDS_TASK,
    .max_words = 1,
    .options = options,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct theory_call),
    .start = theory_start,
    .complete = plg_offer_theorems,
};
