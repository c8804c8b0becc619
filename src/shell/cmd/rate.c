/* rate. */
#include "view/rate.h"

#include <math.h>

#include "pg/pg.h"
#include "pg/setup.h"
#include "probe/assumptions.h"
#include "run/measure.h"
#include "shell/symptoms.h"

enum { POINTS = 200 };

struct request {
    struct plg_column column;
    uint32_t update;
    bool suspect, sampled;
    struct plg_column kl; /* if it is sampled */
    const char *remedy;   /* for a stall */
};

/* A curve flatter than this would take a million times as many updates to halve. */
static const double STALLED_SLOPE = 0.05;

/* Steps below this KL need a thousand updates in one direction to change the policy much. */
static const double TINY_KL = 1e-6;

static const char *remedy_for(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (setup && !plg_steps_from_batches(solver))
        return "Noise or bias in the steps is the usual cause: lower eta, and see `plot critic`. "
               "`probe` says what the last step lost most to.";
    if (setup && setup->sampled)
        return "Noise or bias in the steps is the usual cause: raise N, lower eta or try "
               "schedule=sqrt. `probe` says what the last step lost most to.";
    if (setup)
        return "On a plateau, a larger eta or some entropy helps. A regulariser or a restricted "
               "policy leaves a gap for good.";
    return "It may be as low as rounding or the step's noise allows; try another eta.";
}

/* Noise is not to blame if the steps are tiny, or if the curve falls at nearly all of them. */
static bool steps_are_short(const struct plg_call *call, const struct plg_datum *points,
                            size_t count, const struct plg_rate *power)
{
    const struct request *request = call->data;
    size_t steps = 0, falls = 0;
    double kl = NAN;
    for (size_t i = 1; request->sampled && i < count; i++) {
        if (points[i].x <= power->from || points[i].x > power->to)
            continue;
        steps++;
        falls += points[i].y < points[i - 1].y;
        kl = fmax(kl, plg_run_value(call->run, request->kl, (uint32_t)points[i].x));
    }
    return kl < TINY_KL || (steps >= 10 && 10 * falls >= 9 * steps);
}

static void say_stalled(struct plg_call *call, const struct plg_rate *power, bool short_steps,
                        const struct plg_work *work)
{
    const struct request *request = call->data;
    const double level = exp(power->intercept + power->slope * log(power->to));
    plg_call_say(call, PLG_STYLE_PLAIN, "From update %.0f to %.0f, %s has stalled at about %s.",
                 power->from, power->to, request->column.metric->name,
                 plg_number_brief(level, 3).text);
    if (!(request->column.metric->flags & PLG_METRIC_LOG))
        return;
    struct plg_replay replay = {.run = call->run};
    if (!request->suspect || !plg_call_note_symptoms(call, &replay, request->update, work))
        plg_call_say(call, PLG_STYLE_NOTE, "%s",
                     short_steps ? "The steps are too short to get far, and noise is not what "
                                   "holds them back: raise eta."
                                 : request->remedy);
    plg_replay_free(&replay);
}

static void say_rate(struct plg_call *call, const struct plg_rate *power,
                     const struct plg_rate *linear)
{
    const struct request *request = call->data;
    plg_call_say(call, PLG_STYLE_PLAIN,
                 "From update %.0f to %.0f, %s goes more like %s: k^%.3f misses by %.1f%%, and "
                 "%.6g^k by %.1f%%.",
                 power->from, power->to, request->column.metric->name,
                 linear->misfit < power->misfit ? "a geometric series" : "a power of k",
                 power->slope, 100 * power->misfit, exp(linear->slope), 100 * linear->misfit);
    if (fmin(power->misfit, linear->misfit) > 0.3)
        plg_call_say(call, PLG_STYLE_NOTE, "Neither fits well.");
}

static enum plg_status fit(struct plg_call *call, const struct plg_work *work,
                           struct plg_error *error)
{
    const struct request *request = call->data;
    struct plg_replay replay = {.run = call->run};
    struct plg_datum points[POINTS];
    enum plg_status status = PLG_OK;
    size_t count = 0;
    /* Spread by factors, since the curve may reach rounding error early in a long run. */
    for (uint32_t k = 0; status == PLG_OK && k < request->update && count < POINTS; count++) {
        const double factor = pow(request->update / (k + 1.0), 1.0 / (double)(POINTS - count));
        k = (uint32_t)fmin(round((k + 1.0) * factor), request->update);
        if (request->column.probe)
            status = plg_replay_measure_point(&replay, request->column.probe, k, work, error);
        points[count] =
            (struct plg_datum){.x = k, .y = plg_run_value(call->run, request->column, k)};
    }
    plg_replay_free(&replay);
    PLG_TRY(status);
    const struct plg_rate power = plg_rate_fit(points, count, true);
    const struct plg_rate linear = plg_rate_fit(points, count, false);
    const char *name = request->column.metric->name;
    if (isnan(power.misfit))
        return PLG_FAIL(error, PLG_INVALID, "%s has too few values above 0 for a fit", name);
    const bool is_linear = linear.misfit < power.misfit;
    const bool stalled = fabs(power.slope) < STALLED_SLOPE;
    if (stalled)
        say_stalled(call, &power, steps_are_short(call, points, count, &power), work);
    else
        say_rate(call, &power, &linear);
    plg_call_note_approximate(call, plg_run_has_quality(call->run, request->column.probe, 0,
                                                        request->update, PLG_QUALITY_APPROXIMATE));
    call->terse = true;
    plg_put_string(call->result, "metric", name);
    plg_put_string(call->result, "kind", is_linear ? "linear" : "power");
    plg_put_flag(call->result, "stalled", stalled);
    plg_put_number(call->result, "slope", power.slope);
    plg_put_number(call->result, "factor", exp(linear.slope));
    plg_put_count(call->result, "from", (size_t)power.from);
    plg_put_count(call->result, "to", (size_t)power.to);
    return PLG_OK;
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    struct request *request = call->data;
    const struct plg_solver *solver = call->run->solver;
    request->update = call->update;
    request->suspect = plg_run_is_suspect(call->run, call->update);
    request->remedy = remedy_for(solver);
    request->sampled = plg_setup_of(solver) && plg_setup_of(solver)->sampled;
    if (request->sampled)
        request->kl = plg_column_of_row(solver, PLG_PG_KL);
    if (call->count > 0 || !plg_column_named(solver, "gap", &request->column))
        PLG_TRY(plg_column_find(solver, call->count ? call->words[0] : "grad_norm",
                                &request->column, error));
    return plg_call_defer(call, fit, NULL);
}

const struct plg_command plg_command_rate = {
    .name = "rate",
    .usage = "[METRIC] [at=UPDATE]",
    .summary = "Fit the rate at which the gap, or another metric, falls",
    .help =
        "It fits a power of the update k (its slope on log-log axes) and a geometric series (its "
        "factor for each update) to the last three quarters of the run, or of the part before "
        "the metric sinks into rounding error, and says which is closer, or that the curve has "
        "stalled.",
    .example = "env bandit; algo pg estimator=exact eta=0.4; run 2000; rate gap",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = 1,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct request),
    .start = start,
    .complete = plg_offer_metrics,
};
