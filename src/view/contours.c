/* For a policy with two parameters: J's contours, the plain and the natural gradient's directions,
 * and the paths of the runs. */
#include <stdlib.h>

#include "base/vector.h"
#include "exact/finite.h"
#include "exact/lqr.h"
#include "probe/probe.h"
#include "view/level_sets.h"
#include "view/pane.h"
#include "view/series.h"

enum { SIDE = 41, LEVELS = 8, PATH_POINTS = 400 };
static const char *const coordinates[] = {"theta_1", "theta_2"};

struct landscape {
    double low[2], high[2], best[2]; /* `best` is NaN unless the optimum is a point */
    double J[SIDE][SIDE];            /* NaN where it is not finite */
    double plain[SIDE][SIDE][2], natural[SIDE][SIDE][2];
    double levels[LEVELS];
};

static bool applies(const struct plg_solver *solver)
{
    return plg_solver_has_model(solver) && solver->dim == 2;
}

/* NULL on a finite task. */
static const struct plg_gain *gain_of(const struct plg_scene *scene)
{
    return plg_gain_of(&plg_setup_of(scene->run->solver)->policy);
}

static double coordinate(const struct landscape *land, size_t axis, double index)
{
    return land->low[axis] + (land->high[axis] - land->low[axis]) * index / (SIDE - 1);
}

/* The window's edges move in jumps, so that each of the four fits in a byte of the variant. */
static uint32_t encode_edge(double x, double (*rounding)(double))
{
    return (uint32_t)(fmin(fmax(rounding(4 * asinh(4 * x)), -127), 127) + 128);
}

static double decode_edge(uint32_t code)
{
    return sinh(((double)(code & 0xFF) - 128) / 4) / 4;
}

static uint32_t choose_window(const struct plg_scene *scene)
{
    const double margin = gain_of(scene) ? 0.3 : 1.5;
    /* A logit may run off for ever, over ground where J is flat. */
    const double farthest = gain_of(scene) ? INFINITY : 12;
    uint32_t variant = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < scene->run_count; i++) {
            struct plg_column updates, column;
            struct plg_bucket all = {0};
            if (applies(scene->runs[i]->solver) &&
                plg_column_from(scene->runs[i]->solver, &(size_t){0}, &updates) &&
                plg_column_named(scene->runs[i]->solver, coordinates[axis], &column))
                plg_run_buckets(scene->runs[i], updates, column, (double[]){0, INFINITY}, 1, &all);
            if (!all.count)
                continue;
            const double start = plg_run_value(scene->runs[i], column, 0);
            low = fmin(low, fmax(all.min, start - farthest));
            high = fmax(high, fmin(all.max, start + farthest));
        }
        const uint32_t from = encode_edge(low - margin, floor),
                       to = encode_edge(high + margin, ceil);
        variant |= (from | to << 8) << 16 * axis;
    }
    return variant;
}

/* Widens the window to hold the best gain. */
static void find_best(struct plg_exact *exact, const struct plg_work *work, struct landscape *land)
{
    const struct plg_lqr_exact *q = plg_lqr_exact_of(exact);
    double K[2] = {NAN, NAN};
    struct plg_error ignored;
    if (!q || plg_lqr_best_gain(q->lqr, exact->objective.gamma, K, NULL, work, &ignored) != PLG_OK)
        K[0] = K[1] = NAN;
    for (size_t axis = 0; axis < 2; axis++) {
        land->best[axis] = K[axis];
        land->low[axis] = fmin(land->low[axis], K[axis] - 0.4);
        land->high[axis] = fmax(land->high[axis], K[axis] + 0.4);
    }
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Evenly spaced; or by quantiles, where J may fall away without bound at one edge. */
static void choose_levels(struct landscape *land, bool bounded)
{
    double sorted[SIDE * SIDE];
    size_t count = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        if (isfinite(land->J[i / SIDE][i % SIDE]))
            sorted[count++] = land->J[i / SIDE][i % SIDE];
    qsort(sorted, count, sizeof *sorted, ascending);
    for (size_t k = 0; count && k < LEVELS; k++) {
        const double above = pow(((double)k + 1) / (LEVELS + 0.5), 1.6);
        land->levels[k] = bounded ? sorted[count - 1] - above * (sorted[count - 1] - sorted[0])
                                  : sorted[(size_t)((1 - above) * (double)count)];
    }
    /* Each is rounded as far as it can be while it stays clear of the one above. */
    double above = count ? sorted[count - 1] : 0;
    for (size_t k = 0; count && k < LEVELS; k++) {
        const double gap = above - land->levels[k];
        const double grain = gap > 0 ? plg_next_round_number(gap / 5) : 0;
        above = land->levels[k];
        land->levels[k] = grain > 0 ? round(above / grain) * grain : NAN;
    }
}

static enum plg_status compute(struct plg_replay *replay, uint32_t window,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    struct plg_exact *exact = plg_exact_for(plg_setup_of(replay->solver), arena);
    struct landscape *land = *result = PLG_NEW(arena, struct landscape, 1);
    PLG_TRY(plg_arena_check(arena, "the contours", error));
    for (size_t axis = 0; axis < 2; axis++) {
        land->low[axis] = decode_edge(window >> 16 * axis);
        land->high[axis] = decode_edge(window >> (16 * axis + 8));
    }
    find_best(exact, work, land);
    for (size_t i = 0; i < SIDE; i++)
        for (size_t j = 0; j < SIDE; j++) {
            PLG_TRY(plg_work_check(work, error));
            const double typed[] = {coordinate(land, 0, (double)i), coordinate(land, 1, (double)j)};
            double theta[] = {typed[0], typed[1]};
            exact->policy->kernels->project(exact->policy, theta, NULL);
            const bool finite =
                plg_exact_natural(exact, theta, 0, land->natural[i][j], work, error) == PLG_OK;
            land->J[i][j] = finite ? exact->regularised : NAN;
            plg_copy(2, exact->gradient, land->plain[i][j]);
        }
    choose_levels(land, plg_finite_exact_of(exact) && exact->objective.gamma < 1);
    return plg_work_check(work, error);
}

/* A value stands where its contour is farthest from the window's edges and from earlier values. */
static void add_value(const struct landscape *land, const struct plg_layer *lines, double level,
                      struct plg_layer *values)
{
    const double width = land->high[0] - land->low[0], height = land->high[1] - land->low[1];
    const struct plg_digits text = plg_number_brief(level, 5);
    struct plg_datum best = {.x = NAN, .text = text.text};
    for (size_t i = 0; lines && values && i < lines->count; i++) {
        const double x = lines->data[i].x, y = lines->data[i].y;
        double room = 3 * fmin(fmin(x - land->low[0], land->high[0] - x) / width,
                               fmin(y - land->low[1], land->high[1] - y) / height);
        for (size_t k = 0; k < values->count; k++)
            room = fmin(room,
                        hypot((x - values->data[k].x) / width, (y - values->data[k].y) / height));
        if (room > best.value)
            best = (struct plg_datum){.x = x, .y = y, .value = room, .text = text.text};
    }
    if (!isnan(best.x))
        plg_layer_add(values, best);
}

/* Each level adds a tint to all that is above it. Text has room for half of them. */
static void add_levels(const struct plg_scene *scene, const struct landscape *land,
                       struct plg_figure *figure, struct plg_layer *values)
{
    const struct plg_surface surface = {SIDE,
                                        (const double *)land->J,
                                        {land->low[0], land->low[1]},
                                        {land->high[0], land->high[1]}};
    const struct plg_pen faint = {.colour = PLG_GREY, .dim = true};
    const bool fine = plg_scene_is_fine(scene);
    for (size_t k = 0; k < LEVELS; k += fine || scene->lines >= 30 ? 1 : 2) {
        if (isnan(land->levels[k]))
            continue;
        struct plg_layer *above = fine ? plg_figure_add(figure, PLG_REGION, faint, NULL) : NULL;
        struct plg_layer *lines = plg_figure_add(figure, PLG_SEGMENTS, faint, NULL);
        plg_surface_trace(&surface, land->levels[k], lines, above);
        add_value(land, lines, land->levels[k], values);
    }
}

static void add_infinite(const struct landscape *land, const char *label, struct plg_figure *figure)
{
    const struct plg_pen pen = {.colour = PLG_SALMON, .dim = true};
    struct plg_layer *boxes = plg_figure_add(figure, PLG_BOXES, pen, label);
    for (size_t i = 0; i + 1 < SIDE; i++)
        for (size_t j = 0; j + 1 < SIDE; j++)
            if (isnan(land->J[i][j] + land->J[i + 1][j] + land->J[i][j + 1] +
                      land->J[i + 1][j + 1]))
                plg_layer_span(boxes, coordinate(land, 0, (double)i),
                               coordinate(land, 1, (double)j), coordinate(land, 0, (double)i + 1),
                               coordinate(land, 1, (double)j + 1));
}

/* Directions only: the lengths span many orders of magnitude. In text each is one character, and
 * the two kinds stand side by side. */
static void add_field(const struct plg_scene *scene, const struct landscape *land, bool natural,
                      struct plg_layer *arrows)
{
    const bool fine = plg_scene_is_fine(scene);
    const size_t spacing = fine && scene->lines >= 16 && scene->columns >= 56 ? 5 : 8;
    const double length = fine ? 0.45 * (double)spacing : 0.01;
    const double shift = fine ? 0 : (natural ? 0.6 : -0.6) * SIDE / fmax(scene->columns - 7, 1);
    const double unit[] = {coordinate(land, 0, 1) - land->low[0],
                           coordinate(land, 1, 1) - land->low[1]};
    for (size_t i = spacing / 2; i < SIDE - 1; i += spacing)
        for (size_t j = spacing / 2; j < SIDE - 1; j += spacing) {
            const double *v = natural ? land->natural[i][j] : land->plain[i][j];
            const double scale = length / hypot(v[0] / unit[0], v[1] / unit[1]);
            const double x = coordinate(land, 0, (double)i + shift),
                         y = coordinate(land, 1, (double)j);
            if (isfinite(land->J[i][j]))
                plg_layer_span(arrows, x, y, x + scale * v[0], y + scale * v[1]);
        }
}

static void add_path(const struct plg_scene *scene, size_t index, struct plg_figure *figure)
{
    const struct plg_run *run = scene->runs[index];
    struct plg_column x, y;
    if (!applies(run->solver) || !plg_column_named(run->solver, coordinates[0], &x) ||
        !plg_column_named(run->solver, coordinates[1], &y))
        return;
    const uint32_t last = run == scene->run ? scene->update : plg_run_standing(run).update;
    struct plg_pen pen = scene->pens[index];
    pen.bold = plg_scene_is_fine(scene);
    pen.thin = false;
    struct plg_text name = {0};
    plg_scene_name_run(scene, run, &name);
    struct plg_layer *path = plg_figure_add(figure, PLG_LINE, pen, name.data);
    plg_text_free(&name);
    /* The first steps are the longest, so they are thinned least. */
    for (size_t k = 0; k < last; k += 1 + (size_t)((double)k * log(last) / PATH_POINTS))
        plg_layer_point(path, plg_run_value(run, x, (uint32_t)k),
                        plg_run_value(run, y, (uint32_t)k));
    const double end[] = {plg_run_value(run, x, last), plg_run_value(run, y, last)};
    plg_layer_point(path, end[0], end[1]);
    plg_layer_point(plg_figure_add(figure, PLG_POINTS, pen, NULL), end[0], end[1]);
}

static void draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    plg_text_add(&figure->title, "contours of J");
    const struct landscape *land =
        plg_scene_result(scene, scene->update, choose_window(scene), figure);
    if (!land)
        return;
    const struct plg_gain *gain = gain_of(scene);
    figure->x = (struct plg_axis){"θ₁", .fixed = true, .min = land->low[0], .max = land->high[0]};
    figure->y = (struct plg_axis){gain && gain->learn_sigma ? "log σ" : "θ₂", .fixed = true,
                                  .min = land->low[1], .max = land->high[1]};
    struct plg_figure scratch = {0};
    struct plg_layer *values = plg_figure_add(&scratch, PLG_LABELS, (struct plg_pen){0}, NULL);
    /* In a few lines of text, values and arrows would hide the contours and the path. */
    const bool roomy = plg_scene_is_fine(scene) || scene->lines >= 10;
    add_levels(scene, land, figure, roomy ? values : NULL);
    add_infinite(land, gain ? "unstable" : "endless", figure);
    /* The arrows have the colours of the algorithms that follow them. */
    const struct plg_pen plain = {.colour = plg_name_colour("pg")};
    const struct plg_pen natural = {.colour = plg_name_colour("npg")};
    if (roomy) {
        add_field(scene, land, false, plg_figure_add(figure, PLG_ARROWS, plain, "∇J"));
        add_field(scene, land, true, plg_figure_add(figure, PLG_ARROWS, natural, "w*"));
    }
    if (isfinite(land->best[0] + land->best[1]))
        plg_layer_point(plg_figure_add(figure, PLG_POINTS, (struct plg_pen){0}, "best"),
                        land->best[0], land->best[1]);
    for (size_t i = 0; i < scene->run_count; i++)
        add_path(scene, i, figure);
    struct plg_layer *on_top = plg_figure_add(figure, PLG_LABELS, (struct plg_pen){0}, NULL);
    for (size_t i = 0; values && i < values->count; i++)
        plg_layer_add(on_top, values->data[i]);
    plg_figure_free(&scratch);
}

const struct plg_pane plg_pane_contours = {
    .name = "contours",
    .help = "With two parameters: J's contours, the directions of ∇J and w*, and the run's path.",
    .picture = true,
    .applies = applies,
    .draw = draw,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
};
