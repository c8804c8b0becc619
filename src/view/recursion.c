/* The panes of `variance epoch`: the error along an epoch, and the importance weights. */
#include "base/vector.h"
#include "run/epoch.h"
#include "view/kept_report.h"

enum { BINS = 30 };

static enum plg_status compute(struct plg_replay *replay, uint32_t variant,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    (void)variant;
    struct plg_epoch_walk *walk = PLG_NEW(arena, struct plg_epoch_walk, 1);
    PLG_TRY(plg_arena_check(arena, "the pane", error));
    walk->replay.run = replay->run;
    walk->update = replay->solver->update;
    enum plg_status status = PLG_OK;
    while (status == PLG_OK && !walk->done)
        status = plg_epoch_walk_on(walk, work, error);
    plg_epoch_walk_free(walk);
    *result = &walk->report;
    return status;
}

static void draw_recursion(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_epoch_report *report = plg_scene_report(scene, &plg_pane_recursion, 0, figure);
    plg_text_add(&figure->title, "‖u−∇Jᴴ‖");
    if (!report)
        return;
    plg_text_add(&figure->note, "updates %u to %u", report->steps[0].update,
                 report->steps[report->count - 1].update);
    figure->x = (struct plg_axis){.label = "t", .whole = true};
    figure->y.log = true;
    const struct plg_pen grey = {.colour = PLG_GREY, .dash = PLG_DASHED};
    struct plg_layer *plain = plg_figure_add(figure, PLG_LINE, grey, "plain batch");
    struct plg_layer *added = plg_figure_add(figure, PLG_LINE, plg_series_pen(1), "added");
    struct plg_layer *expected = plg_figure_add(figure, PLG_LINE, plg_series_pen(0), "expected");
    struct plg_layer *found = plg_figure_add(figure, PLG_POINTS, (struct plg_pen){0}, "found");
    for (size_t i = 0; i < report->count; i++) {
        const struct plg_inner_step *step = &report->steps[i];
        plg_layer_point(plain, step->t, sqrt(plg_epoch_plain_error(report, i)));
        plg_layer_point(added, step->t, sqrt(step->added));
        plg_layer_point(expected, step->t, sqrt(step->inherited + step->added));
        plg_layer_point(found, step->t, sqrt(step->error));
    }
}

const struct plg_pane plg_pane_recursion = {
    .name = "recursion",
    .help = "The error of u along an epoch, beside a plain batch of the same cost.",
    .applies = plg_has_recursion,
    .draw = draw_recursion,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
    .state_size = sizeof(struct plg_kept_report),
    .release = plg_kept_report_release,
};

/* Weights too small to matter share the first bin. */
static double log_weight(float weight)
{
    return fmin(fmax(log((double)weight), log(1e-6)), log(1e30));
}

static void add_histogram(const struct plg_inner_step *step, struct plg_figure *figure)
{
    double low = -0.01, high = 0.01, counts[BINS] = {0};
    for (size_t i = 0; i < step->weight_count; i++) {
        low = fmin(low, log_weight(step->weights[i]));
        high = fmax(high, log_weight(step->weights[i]));
    }
    const double width = (high - low) / BINS;
    for (size_t i = 0; i < step->weight_count; i++)
        counts[plg_min((size_t)((log_weight(step->weights[i]) - low) / width), BINS - 1)]++;
    struct plg_layer *bars = plg_figure_add(figure, PLG_BOXES, plg_series_pen(0), NULL);
    for (size_t bin = 0; bin < BINS; bin++)
        if (counts[bin] > 0)
            plg_layer_span(bars, exp(low + (double)bin * width), 0,
                           exp(low + (double)(bin + 1) * width),
                           100 * counts[bin] / (double)step->weight_count);
}

/* Of the step that the run is at, or if that is a refresh, of the last. */
static void draw_weights(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_epoch_report *report = plg_scene_report(scene, &plg_pane_recursion, 0, figure);
    plg_text_add(&figure->title, "weights");
    if (!report)
        return;
    const struct plg_inner_step *step = &report->steps[report->count - 1];
    for (size_t i = 0; i < report->count; i++)
        if (report->steps[i].update == scene->update && report->steps[i].weight_count > 0)
            step = &report->steps[i];
    if (step->weight_count == 0) {
        plg_text_add(&figure->message, "a refresh has no importance weights");
        return;
    }
    plg_text_add(&figure->note, "update %u, W %s, ESS %.0f%%", step->update,
                 plg_number_brief(step->W, 2).text, 100 * step->ess);
    figure->x = (struct plg_axis){.label = "importance weight", .log = true};
    figure->y.label = "% of trajectories";
    add_histogram(step, figure);
    plg_layer_point(plg_figure_add(figure, PLG_RULES, (struct plg_pen){.dash = PLG_DOTTED}, NULL),
                    1, 0);
}

const struct plg_pane plg_pane_weights = {
    .name = "weights",
    .help = "A histogram of the whole-trajectory importance weights of an inner update.",
    .applies = plg_has_recursion,
    .draw = draw_weights,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
};
