/* The panes of `variance`: a cloud of estimates around the true gradient, and error against batch
 * size. */
#include <string.h>

#include "probe/variance.h"

#include "base/vector.h"
#include "env/mdp/mdp.h"
#include "view/kept_report.h"
#include "view/series.h"

enum { FEW = 4, OUTLINE = 48, CURVE = 40, CLOSE_UP = 3 };

static bool applies(const struct plg_solver *solver)
{
    return plg_setup_of(solver);
}

static enum plg_status compute(struct plg_replay *replay, uint32_t variant,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    (void)variant;
    struct plg_variance_request request = {0};
    if (*result)
        request = *(const struct plg_variance_request *)*result;
    /* It must keep up with the run, whatever the command could afford. */
    request.samples = 0;
    request.usual_samples = 1024;
    request.exact = PLG_EXACT_NEVER;
    struct plg_variance_report *copy = *result = PLG_NEW(arena, struct plg_variance_report, 1);
    PLG_TRY(plg_arena_check(arena, "the pane", error));
    const struct plg_variance_report *report;
    struct plg_arena scratch = {0};
    const enum plg_status status =
        plg_variance_measure(replay->solver, &request, work, &scratch, &report, error);
    if (status == PLG_OK)
        *copy = *report;
    plg_arena_free(&scratch);
    return status;
}

struct cloud_state {
    struct plg_kept_report kept;
    struct plg_variance_request request;
    uint32_t requests; /* how many there have been */
};

/* The command's copy goes when the command ends. This one lasts as long as the view, since a job
 * may still be measuring an earlier request. */
static const char *keep_definition(struct plg_view *view,
                                   const struct plg_variance_request *earlier,
                                   const char *definition)
{
    for (size_t i = 0; definition && i < earlier->count; i++) {
        const char *kept = earlier->estimators[i].definition;
        if (kept && strcmp(kept, definition) == 0)
            return kept;
    }
    return definition ? plg_arena_string(&view->arena, definition) : NULL;
}

void plg_cloud_keep_request(struct plg_view *view, const struct plg_variance_request *request)
{
    struct cloud_state *state = plg_view_state(view, &plg_pane_cloud);
    struct plg_variance_request kept = *request;
    for (size_t i = 0; i < kept.count; i++)
        kept.estimators[i].definition =
            keep_definition(view, &state->request, kept.estimators[i].definition);
    state->request = kept;
    state->requests++;
}

/* Estimators that were asked for on another task may not suit this one. */
static const struct plg_variance_report *find(const struct plg_scene *scene,
                                              struct plg_figure *figure)
{
    const struct plg_variance_report *report = plg_scene_kept_report(scene, &plg_pane_cloud);
    const struct cloud_state *state = plg_view_state(scene->view, &plg_pane_cloud);
    if (report)
        return report;
    if (!state->kept.plan || !plg_tasks_alike(state->kept.plan->task, scene->run->plan->task))
        return plg_scene_result(scene, scene->update, 0, figure);
    return plg_scene_answer(scene, scene->update, state->requests, &state->request,
                            sizeof state->request, figure);
}

static bool is_roomy(const struct plg_scene *scene)
{
    return !plg_scene_is_narrow(scene);
}

/* Biased estimators are dashed, and one whose colour an earlier one has too is dotted. */
static struct plg_pen pen_of(const struct plg_variance_report *report, size_t k)
{
    const struct plg_variance_row *rows = report->rows;
    struct plg_pen pen = {.colour = plg_name_colour(rows[k].estimator.name),
                          .dash = rows[k].biased ? PLG_DASHED : PLG_SOLID};
    for (size_t i = 0; i < k; i++)
        if (plg_name_colour(rows[i].estimator.name) == pen.colour &&
            rows[i].biased == rows[k].biased)
            pen.dash = PLG_DOTTED;
    return pen;
}

static struct plg_pen dot_pen(const struct plg_variance_report *report, size_t k)
{
    return (struct plg_pen){.colour = pen_of(report, k).colour, .thin = true};
}

/* Beside gpomdp itself, its variants go by what they add. */
static const char *label_of(const struct plg_variance_report *report, size_t k)
{
    const char *name = plg_variance_short_name(report, k);
    for (size_t i = k; i-- > 0;) {
        const char *stem = report->rows[i].estimator.name;
        const size_t length = strlen(stem);
        if (strcmp(stem, "gpomdp") == 0 && strncmp(name, stem, length) == 0 && name[length] == '+')
            return name + length;
    }
    return name;
}

/* More would hide each other, so of many it takes the first two, the best of those without bias
 * and the most biased. Returns how many, widest first. */
static size_t choose_few(const struct plg_variance_report *report, size_t *chosen)
{
    const struct plg_variance_row *rows = report->rows;
    size_t best = 0, most_biased = 0, count = 0;
    for (size_t k = 0; k < report->count; k++) {
        if (!rows[k].biased && (rows[best].biased || rows[k].variance < rows[best].variance))
            best = k;
        if (plg_variance_bias(&rows[k]) > plg_variance_bias(&rows[most_biased]))
            most_biased = k;
    }
    for (size_t k = 0; k < report->count; k++) {
        if (report->count > FEW && k > 1 && k != best && k != most_biased)
            continue;
        size_t at = count++;
        for (; at > 0 && rows[chosen[at - 1]].variance < rows[k].variance; at--)
            chosen[at] = chosen[at - 1];
        chosen[at] = k;
    }
    return count;
}

/* The ellipse two standard deviations from the dots' mean. */
static void outline(const struct plg_cloud *cloud, struct plg_layer *line)
{
    const double n = (double)cloud->count;
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        x += cloud->dots[i][0] / n;
        y += cloud->dots[i][1] / n;
    }
    for (size_t i = 0; i < cloud->count; i++) {
        const double dx = cloud->dots[i][0] - x, dy = cloud->dots[i][1] - y;
        xx += dx * dx / (n - 1);
        xy += dx * dy / (n - 1);
        yy += dy * dy / (n - 1);
    }
    const double width = sqrt(xx), lean = xy / width, height = sqrt(fmax(yy - lean * lean, 0));
    for (size_t i = 0; i <= OUTLINE; i++) {
        const double angle = 2 * M_PI * (double)i / OUTLINE;
        plg_layer_point(line, x + 2 * width * cos(angle),
                        y + 2 * (lean * cos(angle) + height * sin(angle)));
    }
}

/* The spread of its dots, or more where their mean is far from 0, which the arrow keeps in sight.
 */
static double reach_of(const struct plg_cloud *cloud)
{
    const double n = (double)cloud->count;
    double x = 0, y = 0, square = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        x += cloud->dots[i][0] / n;
        y += cloud->dots[i][1] / n;
        square +=
            (cloud->dots[i][0] * cloud->dots[i][0] + cloud->dots[i][1] * cloud->dots[i][1]) / n;
    }
    return sqrt(square - 0.9 * (x * x + y * y));
}

/* Keeps those that a close-up of the narrowest would hold. */
static size_t keep_narrow(const struct plg_variance_report *report, size_t *chosen, size_t count)
{
    double least = INFINITY;
    for (size_t c = 0; c < count; c++)
        least = fmin(least, reach_of(&report->rows[chosen[c]].cloud));
    size_t kept = 0;
    for (size_t c = 0; c < count; c++)
        if (!(reach_of(&report->rows[chosen[c]].cloud) > CLOSE_UP * least))
            chosen[kept++] = chosen[c];
    return kept;
}

/* Where some would be a mere dot among the others, a close-up stands beside the whole. */
static size_t count_parts(const struct plg_scene *scene)
{
    const struct plg_variance_report *report = find(scene, NULL);
    if (!report || report->flat)
        return 1;
    size_t chosen[FEW];
    const size_t count = choose_few(report, chosen);
    return keep_narrow(report, chosen, count) < count ? 2 : 1;
}

/* Estimates aim at ∇Jᴴ, but a bandit has no horizon to speak of. */
static bool is_cut_off(const struct plg_scene *scene)
{
    return !plg_env_is_bandit(plg_setup_of(scene->run->solver)->env);
}

static void scatter(const struct plg_scene *scene, const struct plg_variance_report *report,
                    struct plg_figure *figure)
{
    size_t chosen[FEW];
    size_t count = choose_few(report, chosen);
    if (scene->part > 0)
        count = keep_narrow(report, chosen, count);
    const size_t most_dots =
        plg_scene_is_fine(scene) ? PLG_MAX_DOTS : (size_t)(scene->columns * scene->lines) / 16;
    const char *across = is_cut_off(scene) ? "across ∇Jᴴ" : "across ∇J";
    figure->y.label = is_roomy(scene) || plg_scene_is_fine(scene) ? across : NULL;
    for (size_t c = 0; c < count; c++) {
        const struct plg_cloud *cloud = &report->rows[chosen[c]].cloud;
        struct plg_layer *dots =
            plg_figure_add(figure, PLG_POINTS, dot_pen(report, chosen[c]), NULL);
        for (size_t i = 0; i < plg_min(cloud->count, most_dots); i++)
            plg_layer_point(dots, cloud->dots[i][0], cloud->dots[i][1]);
        if (dots) /* a stray dot would squeeze the rest */
            dots->passive = cloud->count > 2;
    }
    for (size_t c = 0; c < count; c++)
        outline(&report->rows[chosen[c]].cloud,
                plg_figure_add(figure, PLG_LINE, pen_of(report, chosen[c]),
                               label_of(report, chosen[c])));
    const struct plg_pen bold = {.bold = plg_scene_is_fine(scene)};
    plg_layer_span(plg_figure_add(figure, PLG_ARROWS, bold, is_cut_off(scene) ? "∇Jᴴ" : "∇J"), 0, 0,
                   report->truth[0], report->truth[1]);
}

/* With one dimension, each estimator has a strip, across which its dots are spread. */
static void stack(const struct plg_scene *scene, const struct plg_variance_report *report,
                  struct plg_figure *figure)
{
    figure->y = (struct plg_axis){.fixed = true, .min = 0.5 - (double)report->count, .max = 0.5};
    struct plg_layer *names = plg_figure_add(figure, PLG_Y_TICKS, (struct plg_pen){0}, NULL);
    for (size_t k = 0; k < report->count; k++) {
        const struct plg_cloud *cloud = &report->rows[k].cloud;
        struct plg_layer *dots = plg_figure_add(figure, PLG_POINTS, dot_pen(report, k), NULL);
        for (size_t i = 0; i < cloud->count; i++)
            plg_layer_point(dots, cloud->dots[i][0],
                            0.5 * (fmod(0.618 * (double)i, 1) - 0.5) - (double)k);
        plg_layer_add(names, (struct plg_datum){.y = -(double)k, .text = label_of(report, k)});
    }
    plg_layer_point(
        plg_figure_add(figure, PLG_RULES, (struct plg_pen){0}, is_cut_off(scene) ? "∇Jᴴ" : "∇J"),
        report->truth[0], 0);
}

static void draw_cloud(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_variance_report *report = find(scene, figure);
    plg_text_add(&figure->title, scene->part ? "close-up" : "estimates");
    if (!report)
        return;
    if (scene->part == 0)
        plg_text_add(&figure->note, "update %u, batches of %zu", report->update, report->dot_size);
    figure->x.label = is_cut_off(scene) ? "along ∇Jᴴ" : "along ∇J";
    figure->x.log = figure->y.log = false; /* half the dots would be lost */
    if (report->flat)
        stack(scene, report, figure);
    else
        scatter(scene, report, figure);
}

const struct plg_pane plg_pane_cloud = {
    .name = "cloud",
    .help = "Batch estimates of each estimator, scattered around the true gradient.",
    .picture = true,
    .applies = applies,
    .draw = draw_cloud,
    .parts = count_parts,
    .compute = compute,
    .stance = PLG_BEFORE_NEXT,
    .state_size = sizeof(struct cloud_state),
    .release = plg_kept_report_release,
};

static void draw_errors(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_variance_report *report = find(scene, figure);
    plg_text_add(&figure->title, "RMS error");
    if (!report)
        return;
    plg_text_add(&figure->note, "update %u, %zu samples", report->update, report->samples);
    figure->x = (struct plg_axis){.label = "batch size", .log = true};
    figure->y.log = true;
    const double largest = fmax(1e3, 10 * report->run_batch);
    const struct plg_pen grey = {.colour = PLG_GREY, .dash = PLG_DOTTED};
    plg_layer_point(plg_figure_add(figure, PLG_RULES, grey, NULL), report->run_batch, 0);
    size_t chosen[FEW];
    const bool all = is_roomy(scene) || (plg_scene_is_fine(scene) && scene->lines >= 20);
    const size_t count = all ? report->count : choose_few(report, chosen);
    for (size_t c = 0; c < count; c++) {
        const size_t k = all ? c : chosen[c];
        const struct plg_variance_row *row = &report->rows[k];
        struct plg_layer *line =
            plg_figure_add(figure, PLG_LINE, pen_of(report, k), label_of(report, k));
        for (size_t i = 0; i <= CURVE; i++) {
            const double batch = pow(largest, (double)i / CURVE);
            plg_layer_point(line, batch,
                            hypot(plg_variance_bias(row), sqrt(row->variance / batch)));
        }
    }
    struct plg_layer *level = plg_figure_add(figure, PLG_LEVELS, (struct plg_pen){0},
                                             is_cut_off(scene) ? "‖∇Jᴴ‖" : "‖∇J‖");
    plg_layer_point(level, 0, report->gradient_norm);
}

const struct plg_pane plg_pane_errors = {
    .name = "errors",
    .help = "Each estimator's error against the batch size; a bias levels it off.",
    .applies = applies,
    .draw = draw_errors,
    .compute = compute,
    .stance = PLG_BEFORE_NEXT,
};
