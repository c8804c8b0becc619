#include "view/seeds.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "view/series.h"

enum { NARROW = 60, FEW_SEEDS = 4 };

/* The rows of a long group go by rank, so that the best can be told apart. In a sweep of one
 * algorithm, colours stand for the values. */
void plg_rank_pens(const struct plg_task_rows *rows, struct plg_pen *pens)
{
    const size_t count = plg_min(rows->count, PLG_MAX_GROUP_CURVES);
    const char *names[PLG_MAX_GROUP_CURVES] = {0};
    size_t places[PLG_MAX_GROUP_CURVES] = {0};
    bool values = plg_group_is_sweep(rows->group) && count > 1;
    for (size_t rank = 0; rank < count; rank++) {
        const size_t row = rows->ranking[rank].row;
        for (size_t i = 0; i < count; i++)
            places[rank] +=
                rows->count > PLG_SERIES_COLOURS ? i < rank : rows->ranking[i].row < row;
        const char *name = plg_config_get(&rows->group->rows[row].settings, "algo");
        names[places[rank]] = name ? name : "";
        values &= strcmp(names[places[rank]], names[places[0]]) == 0;
    }
    struct plg_pen chosen[PLG_MAX_GROUP_CURVES];
    plg_name_pens(count, names, chosen);
    for (size_t rank = 0; rank < count; rank++) {
        const size_t i = places[rank];
        const struct plg_pen of_value = {.colour = plg_series_colour(i),
                                         .dash = i < PLG_SERIES_COLOURS ? PLG_SOLID : PLG_DASHED};
        pens[rank] = values ? of_value : chosen[i];
    }
}

/* A sweep's label may begin with "env=TASK", and a comparison's may hold ":env=TASK". */
static void add_without_task(const struct plg_task_rows *rows, size_t rank, struct plg_text *out)
{
    const struct plg_group_row *row = &rows->group->rows[rows->ranking[rank].row];
    const char *label = row->label, *task = strstr(label, ":env=");
    if (rows->first_axis && row->swept.count == 1) {
        plg_text_add(out, "%.*s", (int)strcspn(row->brief, " "), row->brief);
    } else if (rows->first_axis && strchr(label, ' ')) {
        plg_text_add(out, "%s", strchr(label, ' ') + 1);
    } else if (task) {
        const char *rest = strchr(task + strlen(":env="), '=');
        while (rest && rest > task && *rest != ':')
            rest--;
        plg_text_add(out, "%.*s%s", (int)(task - label), label, rest && rest > task ? rest : "");
    } else {
        plg_text_add(out, "%s", label);
    }
}

void plg_name_row(const struct plg_task_rows *rows, size_t rank, struct plg_text *out)
{
    struct plg_text name = {0}, other = {0};
    add_without_task(rows, rank, &name);
    const char *text = plg_text_string(&name);
    size_t shared = rows->count > 1 && strchr(text, ':') ? strcspn(text, ":") + 1 : 0;
    for (size_t i = 0; shared && i < rows->count; i++, other.length = 0) {
        add_without_task(rows, i, &other);
        shared = strncmp(plg_text_string(&other), text, shared) == 0 ? shared : 0;
    }
    plg_text_add(out, "%s", text + shared);
    plg_text_free(&name);
    plg_text_free(&other);
}

void plg_rows_name_task(const struct plg_scene *scene, const struct plg_task_rows *rows,
                        struct plg_figure *figure)
{
    if (scene->parts > 1)
        plg_text_add(&figure->title, " on %s", rows->task);
}

static void add_target(struct plg_figure *figure, double target, bool labelled)
{
    const struct plg_pen pen = {.colour = PLG_GREY, .dash = PLG_DASHED};
    if (isnan(target))
        return;
    struct plg_layer *level = plg_figure_add(figure, PLG_LEVELS, pen, labelled ? "target" : NULL);
    plg_layer_point(level, 0, target);
    if (level) /* it may lie many powers of ten away */
        level->passive = figure->y.log;
}

void plg_seeds_axes(const struct plg_scene *scene, struct plg_figure *figure,
                    const struct plg_group *group, enum plg_curve curve, double target)
{
    figure->x.label = group->params.unit.label;
    figure->x.min = figure->x.log ? plg_group_x(group, 1) : 0;
    figure->x.max = group->params.budget.count;
    figure->y.log |= !scene->linear && group->params.curves[curve].log;
    if (curve == PLG_CURVE_SCORE)
        add_target(figure, target, scene->columns >= NARROW || scene->medium == PLG_IN_PICTURE);
}

void plg_seeds_note(const struct plg_scene *scene, struct plg_figure *figure,
                    enum plg_band_kind kind, size_t fewest, size_t most)
{
    const bool median = kind == PLG_BAND_MEDIAN, narrow = scene->columns < NARROW;
    if (most < 2) {
        plg_text_add(&figure->note, "%s", most ? "1 seed" : "");
        return;
    }
    if (!narrow)
        plg_text_add(&figure->note, "%s of ", median ? "median" : "mean");
    if (fewest < most)
        plg_text_add(&figure->note, "%zu to ", fewest);
    plg_text_add(&figure->note, "%zu seeds, %s", most,
                 median   ? "quartiles"
                 : narrow ? "95% CI"
                          : "95% interval");
}

size_t plg_seeds_band(const struct plg_group *group, size_t row, enum plg_curve curve,
                      enum plg_band_kind kind, struct plg_seed_spread *band)
{
    const size_t seeds = plg_group_band(group, row, curve, kind, band);
    if (seeds < 2 || seeds > FEW_SEEDS || plg_group_band_kind(group, kind, curve) != PLG_BAND_MEAN)
        return seeds;
    for (size_t point = 0; point <= group->params.points; point++)
        band[point].low = band[point].high = band[point].middle;
    for (size_t seed = 0; seed < group->params.seeds; seed++) {
        const struct plg_trial *trial = &group->rows[row].trials[seed];
        double values[PLG_MAX_POINTS + 1];
        const size_t filled = trial->over ? plg_trial_line(group, trial, curve, values) : 0;
        for (size_t point = 0; point < filled; point++) {
            band[point].low = fmin(band[point].low, values[point]);
            band[point].high = fmax(band[point].high, values[point]);
        }
    }
    return seeds;
}

void plg_seeds_band_note(const struct plg_scene *scene, struct plg_figure *figure,
                         enum plg_band_kind kind, size_t fewest, size_t most)
{
    if (kind != PLG_BAND_MEAN || most < 2 || fewest > FEW_SEEDS) {
        plg_seeds_note(scene, figure, kind, fewest, most);
    } else if (most > FEW_SEEDS) {
        plg_seeds_note(scene, figure, kind, fewest, most);
        plg_text_add(&figure->note, " or range");
    } else {
        plg_text_add(&figure->note, "mean and range of %s%zu seeds", fewest < most ? "up to " : "",
                     most);
    }
}

void plg_seeds_trace(struct plg_layer *layer, const struct plg_group *group,
                     const struct plg_seed_spread *band)
{
    for (size_t point = 0; layer && point <= group->params.points; point++) {
        const double x = plg_group_x(group, point);
        if (isnan(band[point].middle))
            continue;
        if (layer->kind == PLG_BAND)
            plg_layer_span(layer, x, band[point].low, x, band[point].high);
        else
            plg_layer_point(layer, x, band[point].middle);
    }
}

void plg_seeds_trace_first(struct plg_layer *line, const struct plg_group *group, size_t row,
                           enum plg_curve curve)
{
    double values[PLG_MAX_POINTS + 1];
    const size_t filled = plg_trial_line(group, group->rows[row].trials, curve, values);
    for (size_t point = 0; point < filled; point++)
        if (!isnan(values[point]))
            plg_layer_point(line, plg_group_x(group, point), values[point]);
}

/* `aside` moves it by that share of the axis, so that two bars at one value both show. */
static void add_response(struct plg_figure *figure, const struct plg_response *responses,
                         size_t count, enum plg_rank what, struct plg_pen pen, double aside)
{
    const char *label = plg_setting_find(plg_group_options, "rank")->words[what];
    const struct plg_pen slight = {.colour = pen.colour, .thin = true};
    struct plg_layer *bars = plg_figure_add(figure, PLG_SEGMENTS, slight, NULL);
    struct plg_layer *long_bars = plg_figure_add(figure, PLG_SEGMENTS, slight, NULL);
    struct plg_layer *line = plg_figure_add(figure, PLG_LINE, pen, NULL);
    struct plg_layer *points = plg_figure_add(figure, PLG_POINTS, pen, label);
    if (long_bars) /* those of few seeds, or down to 0 on a log axis, would flatten the curve */
        long_bars->passive = true;
    const struct plg_axis *axis = &figure->x;
    for (const struct plg_response *response = responses; response < responses + count;
         response++) {
        const struct plg_seed_spread merit = plg_merit(&response->summary, what);
        const double x = axis->log ? response->value * pow(axis->max / axis->min, aside)
                                   : response->value + aside * (axis->max - axis->min);
        const bool is_long = response->summary.seeds <= FEW_SEEDS || figure->y.log;
        if (isfinite(merit.high))
            plg_layer_span(is_long ? long_bars : bars, x,
                           figure->y.log ? fmax(merit.low, DBL_MIN) : merit.low, x, merit.high);
        plg_layer_point(line, x, merit.middle);
        plg_layer_point(points, x, merit.middle);
    }
}

/* So that the points at the ends are whole. */
static void pad(struct plg_axis *axis)
{
    const double margin = 0.04;
    const double by =
        axis->log ? pow(axis->max / axis->min, margin) : margin * (axis->max - axis->min);
    axis->min = axis->log ? axis->min / by : axis->min - by;
    axis->max = axis->log ? axis->max * by : axis->max + by;
}

void plg_seeds_response(const struct plg_scene *scene, struct plg_figure *figure,
                        const struct plg_group *group, const struct plg_response *responses,
                        size_t count)
{
    const struct plg_scale_name *score = &group->params.curves[PLG_CURVE_SCORE];
    const bool costs = group->params.rank == PLG_RANK_TO_TARGET;
    plg_text_add(&figure->title, "%s", costs ? group->rows->cost : score->label);
    figure->y.log |= !scene->linear && !costs && score->log;
    pad(&figure->x);
    const double aside = plg_scene_is_fine(scene) ? 0.008 : 0;
    if (costs) {
        add_response(figure, responses, count, PLG_RANK_TO_TARGET, plg_series_pen(0), 0);
    } else {
        add_response(figure, responses, count, PLG_RANK_FINAL, plg_series_pen(2), aside);
        add_response(figure, responses, count, PLG_RANK_AUC, plg_series_pen(0), -aside);
    }
    struct plg_layer *marks = plg_figure_add(figure, PLG_MARKS, plg_series_pen(1), "diverged");
    size_t fewest = SIZE_MAX, most = 0;
    for (const struct plg_response *response = responses; response < responses + count;
         response++) {
        const struct plg_row_summary *summary = &response->summary;
        const struct plg_digits diverged = plg_number_format((double)summary->diverged);
        if (summary->diverged)
            plg_layer_add(marks, (struct plg_datum){.x = response->value, .text = diverged.text});
        fewest = summary->seeds < fewest ? summary->seeds : fewest;
        most = summary->seeds > most ? summary->seeds : most;
    }
    plg_seeds_note(scene, figure, costs ? PLG_BAND_MEDIAN : PLG_BAND_MEAN, fewest, most);
}
