#include "view/bound.h"

#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "shell/inquiry.h"
#include "shell/render.h"
#include "shell/session.h"
#include "shell/theorems.h"

struct bound_call {
    struct plg_inquiry inquiry;
    const struct plg_theorem *theorem;
    size_t seeds;
    struct plg_bound_report report;
};

/* Proposition 4.5 also gives its left side and its constants as fields of their own. */
static void put_plain_fields(struct plg_call *call, const struct plg_finding *finding, double left)
{
    plg_put_number(call->result, "average_gap", left);
    for (size_t i = 0; i < finding->constants.count; i++)
        plg_put_number(call->result, finding->constants.rows[i].name,
                       (double)finding->constants.rows[i].value);
}

static void put_sides(struct plg_call *call, const struct plg_finding *finding,
                      const struct plg_bound_report *report)
{
    const struct plg_term *terms = finding->theorem->terms;
    plg_put_number(call->result, "measured", report ? report->left : NAN);
    plg_put_number(call->result, "bound", report ? report->right : NAN);
    for (size_t i = 0; i < PLG_MAX_TERMS && terms[i].name; i++)
        plg_put_number(call->result, terms[i].name, report ? report->terms[i] : NAN);
    if (finding->theorem == &plg_theorem_any_direction)
        put_plain_fields(call, finding, report ? report->left : NAN);
}

static int columns_of(const char *text)
{
    return (int)plg_text_columns(text, strlen(text));
}

static void add_line(struct plg_text *out, const char *sign, const char *formula, int width,
                     double value, const char *meaning)
{
    plg_text_add(out, "\n  %s %s%*s %10s%s%s", sign, formula, width - columns_of(formula), "",
                 plg_spell_figure(value).text, *meaning ? "   " : "", meaning);
}

static void say_inequality(struct plg_call *call, const struct plg_finding *finding,
                           const struct plg_bound_report *report)
{
    const struct plg_theorem *theorem = finding->theorem;
    const struct plg_term *terms = theorem->terms;
    int width = columns_of(theorem->left);
    for (size_t i = 0; i < PLG_MAX_TERMS && terms[i].name; i++)
        width = columns_of(terms[i].formula) > width ? columns_of(terms[i].formula) : width;
    struct plg_text text = {0}, spread = {0};
    if (finding->seeds > 1)
        plg_text_add(&spread, "± %.2g, the mean of %zu seeds", report->left_error, finding->seeds);
    plg_text_add(&text, "%s, over K = %u update%s:", theorem->title, finding->updates,
                 finding->updates == 1 ? "" : "s");
    add_line(&text, " ", theorem->left, width, report->left, plg_text_string(&spread));
    for (size_t i = 0; i < PLG_MAX_TERMS && terms[i].name; i++)
        add_line(&text, i ? "+" : "≤", terms[i].formula, width, report->terms[i], terms[i].meaning);
    if (terms[1].name)
        add_line(&text, "=", "", width, report->right, "");
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&text));
    plg_text_free(&text);
    plg_text_free(&spread);
}

static void say_verdict(struct plg_call *call, const struct plg_finding *finding,
                        const struct plg_bound_report *report)
{
    if (finding->note[0])
        plg_call_say(call, PLG_STYLE_NOTE, "%s", finding->note);
    if (!report->holds)
        plg_call_say(call, PLG_STYLE_WARNING, "The curve passes the bound at some update%s.",
                     finding->seeds > 1 ? ", by more than its noise" : "");
    else if (report->crosses)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The mean is above the bound in places, but within the noise of %zu seeds.",
                     finding->seeds);
    else if (report->right > finding->ceiling)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The bound holds but says nothing yet, since %s can never pass %s.",
                     finding->theorem->left, plg_spell_figure(finding->ceiling).text);
}

static void render(const struct plg_call *call)
{
    plg_render_constants(call, "constants");
}

static enum plg_status tell_bound(struct plg_call *call, const struct plg_subject *subject,
                                  const struct plg_work *work, struct plg_error *error)
{
    struct bound_call *c = call->data;
    struct plg_finding finding = plg_finding_open(c->theorem, subject);
    const enum plg_status status =
        plg_run_bound(call->run, &finding, c->seeds, &c->report, work, error);
    plg_call_note_approximate(call, finding.rounded);
    plg_put_string(call->result, "theorem", c->theorem->name);
    if (status == PLG_DIVERGED) {
        plg_call_decline(call, c->theorem, error->message);
        put_sides(call, &finding, NULL);
        return PLG_OK;
    }
    PLG_TRY(status);
    plg_put_flag(call->result, "applies", true);
    plg_put_flag(call->result, "holds", c->report.holds);
    plg_put_count(call->result, "updates", finding.updates);
    plg_put_count(call->result, "seeds", finding.seeds);
    put_sides(call, &finding, &c->report);
    plg_put_number(call->result, "standard_error", c->report.left_error);
    plg_put_constants(call, "constants", &finding.constants);
    say_inequality(call, &finding, &c->report);
    say_verdict(call, &finding, &c->report);
    call->render = render;
    return PLG_OK;
}

static enum plg_status show(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const struct bound_call *c = call->data;
    if (c->report.curve.count > 0)
        plg_view_show_bound(call->view, call->run, call->update, &c->report.curve);
    if (call->count == 0)
        plg_call_say_theorems(call, call->run->solver);
    return PLG_OK;
}

static enum plg_status bound_start(struct plg_call *call, struct plg_error *error)
{
    struct bound_call *c = call->data;
    const enum plg_status status = plg_theorem_find(
        call->run->solver, call->count ? call->words[0] : NULL, &c->theorem, error);
    if (status != PLG_OK && call->count == 0) {
        const struct plg_finding none = {.theorem = &plg_theorem_any_direction};
        plg_call_decline(call, none.theorem, "it is about policies, and this is a finite sum");
        put_sides(call, &none, NULL);
        return PLG_OK;
    }
    PLG_TRY(status);
    c->inquiry = (struct plg_inquiry){.answer = tell_bound, .as_made = true, .then = show};
    return plg_call_inquire(call);
}

static const struct plg_setting options[] = {
    {PLG_OPTION(struct bound_call, seeds), .type = PLG_COUNT, .min = 2, .max = 1000,
     .initial = "10",
     .help = "How many seeds to average over, if the theorem bounds an expectation."},
    {0},
};

const struct plg_command plg_command_bound = {
    .name = "bound",
    .usage = "[THEOREM] [seeds=10] [at=UPDATE]",
    .summary = "Hold the run against a theorem's bound",
    .help = "It gives both sides of the theorem over the run so far, term by term, and draws them "
            "in the `bound` pane. If the run breaks an assumption, it says which. If the theorem "
            "bounds an expectation, the run is made again on more seeds, which do not count "
            "against it.\n"
            "With no name it takes Proposition 4.5 of Liu et al., which holds under any step rule "
            "or change of settings, and lists the other theorems that suit the run. For a policy "
            "it needs a finite task, and a tabular, linear or log-linear policy. "
            "polgrad-theory(7) states each theorem. On a finite sum or a system it takes the rate "
            "of SNR or SAN, as in polgrad-newton(7).",
    .example = "env garnet; algo npg estimator=exact; run 20; bound",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_NEEDS_TASK,
    .max_words = 1,
    .options = options,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct bound_call),
    .start = bound_start,
    .complete = plg_offer_theorems,
};
