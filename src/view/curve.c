/* A run's history as a curve: the x-axis, thinning and smoothing. */
#include <math.h>
#include <string.h>

#include "plot/scale.h"
#include "view/pane.h"

enum { MAX_BUCKETS = 1000, LONG_LABEL = 8 };

/* A run ends with a whole update, and so may pass its limit by a little. */
static const double OVERSHOOT = 1.03;

struct plg_column plg_run_axis_unit(const struct plg_run *run, const struct plg_view_params *params)
{
    const struct plg_solver *solver = run->solver;
    struct plg_column chosen;
    struct plg_error error;
    if (plg_unit_find(solver, params->x, &chosen, &error) == PLG_OK)
        return chosen;
    return plg_column_of_row(solver, solver->cost);
}

/* An axis that moves costs a terminal a hundred times more than one that stays, so it is fixed to
 * the goal, or else grows in jumps. */
static double axis_end(const struct plg_scene *scene, struct plg_column unit, double reached)
{
    const struct plg_standing standing = plg_run_standing(scene->run);
    const struct plg_amount *budget = &scene->run->solver->common.budget;
    struct plg_column budget_unit;
    struct plg_error error;
    const bool budgeted = !plg_unit_find(scene->run->solver, budget->unit, &budget_unit, &error) &&
                          budget_unit.metric == unit.metric;
    if (standing.training && standing.unit.metric == unit.metric &&
        standing.limit * OVERSHOOT >= reached &&
        standing.limit <= fmax(20 * reached, budgeted ? standing.from + budget->count : 0))
        return fmax(standing.limit, reached);
    if (reached <= 0)
        return budgeted && budget->count > 0 ? budget->count : 10;
    const double jump = plg_next_round_number(reached / OVERSHOOT);
    const double grain = standing.training ? jump : plg_next_round_number(jump / 10);
    return fmax(reached, ceil(reached / OVERSHOOT / grain) * grain);
}

struct plg_column plg_scene_axis(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_column unit = plg_run_axis_unit(scene->run, scene->params);
    double first = INFINITY, reached = 0;
    for (size_t i = 0; i < scene->run_count; i++) {
        const struct plg_run *run = scene->runs[i];
        struct plg_column own;
        if (!plg_column_named(run->solver, unit.metric->name, &own))
            continue;
        reached = fmax(reached, plg_run_value(run, own, plg_run_standing(run).end));
        const double start = plg_run_value(run, own, 1);
        first = start > 0 ? fmin(first, start) : first;
    }
    figure->x.label = plg_metric_label(unit.metric);
    if (plg_scene_is_narrow(scene) && unit.metric->alias && strlen(figure->x.label) > LONG_LABEL)
        figure->x.label = unit.metric->alias;
    figure->x.whole = unit.metric->flags & PLG_METRIC_WHOLE;
    figure->x.min = !figure->x.log ? 0 : isfinite(first) ? first : 1;
    figure->x.max = fmax(axis_end(scene, unit, reached), 2 * figure->x.min);
    /* Within the user's limits the curves are thinned afresh, so that zooming shows more. */
    const struct plg_range limits = scene->x_limits;
    const double least = figure->x.log ? 0 : -INFINITY;
    figure->x.min = limits.low > least ? limits.low : figure->x.min;
    figure->x.max = limits.high > figure->x.min ? limits.high : fmax(figure->x.max, figure->x.min);
    return unit;
}

struct trace {
    const struct plg_run *run;
    struct plg_column unit, column;
    bool unresolved; /* it takes the points that are only noise, in place of the others */
    size_t count;
    struct plg_bucket buckets[MAX_BUCKETS];
};

static bool find_validity(const struct trace *trace, struct plg_column *validity)
{
    const char *name = trace->column.metric->valid_if;
    return name && plg_column_named(trace->run->solver, name, validity);
}

static void blank_unwanted(struct trace *trace, const double *edges)
{
    struct plg_column column;
    if (!find_validity(trace, &column))
        return;
    for (size_t i = 0; i < trace->count; i++) {
        struct plg_bucket *b = &trace->buckets[i], validity = {0};
        if (b->count)
            plg_run_buckets(trace->run, trace->unit, column, edges + i, 1, &validity);
        if ((validity.count && validity.min == 0) != trace->unresolved)
            b->mean = b->min = b->max = NAN;
    }
}

/* Thins the history from `low` to `high`, on a grid that depends on the axis alone. */
static void thin(struct trace *trace, const struct plg_axis *axis, double low, double high)
{
    double edges[MAX_BUCKETS + 1];
    for (size_t i = 0; i <= trace->count; i++) {
        const double share = (double)i / (double)trace->count;
        const double edge = axis->log ? axis->min * pow(axis->max / axis->min, share)
                                      : (1 - share) * axis->min + share * axis->max;
        edges[i] = fmin(fmax(i < trace->count ? edge : nextafter(axis->max, INFINITY), low),
                        nextafter(high, INFINITY));
    }
    /* A curve that is cut by limits goes on to the updates just outside them. */
    const struct plg_run *run = trace->run;
    const uint32_t last = plg_run_update_at(run, trace->unit, axis->max);
    const double before =
        plg_run_value(run, trace->unit, plg_run_update_at(run, trace->unit, axis->min));
    edges[0] = fmin(edges[0], fmax(before, low));
    if (last < plg_run_standing(run).end)
        edges[trace->count] =
            nextafter(fmin(plg_run_value(run, trace->unit, last + 1), high), INFINITY);
    plg_run_buckets(trace->run, trace->unit, trace->column, edges, trace->count, trace->buckets);
    blank_unwanted(trace, edges);
}

/* Over the last `window` updates: it looks only back, and is taken before thinning. */
static double trailing_mean(const struct trace *trace, uint32_t update, size_t window)
{
    struct plg_column updates;
    struct plg_bucket bucket = {0};
    const double edges[] = {fmax(update + 1.0 - (double)window, 0), update + 1.0};
    if (plg_column_from(trace->run->solver, &(size_t){0}, &updates))
        plg_run_buckets(trace->run, updates, trace->column, edges, 1, &bucket);
    return bucket.count ? bucket.mean : NAN;
}

static void add_means(struct plg_layer *line, const struct trace *trace, size_t window)
{
    for (const struct plg_bucket *b = trace->buckets; b < trace->buckets + trace->count; b++)
        if (b->count)
            plg_layer_point(line, b->x,
                            window > 1 ? trailing_mean(trace, b->update, window) : b->mean);
}

/* What thinning and smoothing take away stays in sight, faintly, so that no spike is lost. */
static void add_spread(struct plg_figure *figure, const struct trace *trace, struct plg_pen pen,
                       bool smoothed)
{
    pen.dim = true;
    if (smoothed)
        add_means(plg_figure_add(figure, PLG_LINE, pen, NULL), trace, 1);
    struct plg_layer *spread = plg_figure_add(figure, PLG_SEGMENTS, pen, NULL);
    for (const struct plg_bucket *b = trace->buckets; b < trace->buckets + trace->count; b++)
        if (b->count > 1)
            plg_layer_span(spread, b->x, figure->y.log && b->min <= 0 ? b->mean : b->min, b->x,
                           b->max);
}

static void demand(const struct plg_scene *scene, struct plg_run *run, struct plg_column column,
                   bool log_x)
{
    struct plg_page *page = scene->page;
    const int most = scene->medium == PLG_IN_TEXT ? 16 : 64;
    const int points = scene->medium == PLG_IN_PICTURE ? most : scene->columns;
    if (!column.probe || page->demand_count == PLG_MAX_DEMANDS)
        return;
    const struct plg_demand wanted = plg_demand_afford((struct plg_demand){
        run, column, (size_t)(points < most ? points : most), .logarithmic = log_x});
    /* A probe measures all its metrics at once, so a second demand would only skew the progress. */
    for (const struct plg_demand *d = page->demands; d < page->demands + page->demand_count; d++)
        if (d->run == run && d->column.probe == column.probe && d->logarithmic == log_x &&
            d->points >= wanted.points && d->dear == wanted.dear)
            return;
    plg_run_retain(run);
    page->demands[page->demand_count++] = wanted;
}

static double reading(const struct plg_scene *scene, const struct trace *trace,
                      const struct plg_layer *line, uint32_t update)
{
    if (scene->at_cursor) {
        const double x =
            plg_run_value(scene->run, plg_run_axis_unit(scene->run, scene->params), scene->update);
        const uint32_t end = plg_run_standing(trace->run).end;
        if (trace->run != scene->run && x > plg_run_value(trace->run, trace->unit, end))
            return NAN;
        update = trace->run == scene->run ? scene->update
                                          : plg_run_update_at(trace->run, trace->unit, x);
    }
    struct plg_column validity;
    if (find_validity(trace, &validity) && plg_run_value(trace->run, validity, update) == 0)
        return NAN;
    const double value = plg_run_value(trace->run, trace->column, update);
    const bool lagging = isnan(value) && trace->column.probe && !scene->at_cursor;
    return lagging && line && line->count ? line->data[line->count - 1].y : value;
}

static size_t bucket_count(const struct plg_scene *scene)
{
    const int wanted = scene->columns * (plg_scene_is_fine(scene) ? 6 : 2);
    return (size_t)fmin(fmax(wanted, 1), MAX_BUCKETS);
}

void plg_scene_unresolved(const struct plg_scene *scene, struct plg_figure *figure,
                          struct plg_column column)
{
    struct trace trace = {scene->run, plg_run_axis_unit(scene->run, scene->params), column, true,
                          .count = bucket_count(scene)};
    struct plg_column validity;
    if (!find_validity(&trace, &validity))
        return;
    thin(&trace, &figure->x, 0,
         plg_run_value(scene->run, trace.unit, plg_run_standing(scene->run).update));
    struct plg_layer *points =
        plg_figure_add(figure, PLG_POINTS, (struct plg_pen){.colour = PLG_GREY},
                       plg_scene_is_narrow(scene) ? NULL : "unresolved");
    for (const struct plg_bucket *b = trace.buckets; b < trace.buckets + trace.count; b++)
        if (b->count && !isnan(b->mean))
            plg_layer_point(points, b->x, b->mean);
}

struct plg_layer *plg_scene_curve(const struct plg_scene *scene, struct plg_figure *figure,
                                  struct plg_run *run, struct plg_column column, struct plg_pen pen,
                                  const char *label)
{
    struct trace trace = {.run = run, .column = column, .count = bucket_count(scene)};
    if (!plg_column_named(run->solver, plg_run_axis_unit(scene->run, scene->params).metric->name,
                          &trace.unit))
        return NULL;
    demand(scene, run, column, figure->x.log);
    const struct plg_standing standing = plg_run_standing(run);
    const double now = plg_run_value(run, trace.unit, standing.update);
    const size_t window = column.probe ? 1 : scene->params->smooth;
    if (standing.end > standing.update) {
        const struct plg_pen rewound = {.colour = pen.colour, .dash = PLG_DOTTED, .dim = true};
        thin(&trace, &figure->x, now, INFINITY);
        /* Of a run that is back at its start, there is nothing else to name. */
        add_means(plg_figure_add(figure, PLG_LINE, rewound, standing.update ? NULL : label), &trace,
                  window);
    }
    thin(&trace, &figure->x, 0, now);
    if (!pen.dim && !pen.thin && pen.dash == PLG_SOLID)
        add_spread(figure, &trace, pen, window > 1);
    struct plg_layer *line = plg_figure_add(figure, PLG_LINE, pen, label);
    add_means(line, &trace, window);
    if (scene->medium != PLG_IN_PICTURE || scene->at_cursor)
        plg_layer_read(line, reading(scene, &trace, line, standing.update));
    return line;
}
