/* The panes that sum a group up: its rows in order, score against one setting, and against two. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "view/seeds.h"

static bool ranked_by_score(const struct plg_group *group)
{
    return group->params.rank != PLG_RANK_TO_TARGET;
}

static bool merit_is_log(const struct plg_scene *scene, const struct plg_group *group)
{
    return !scene->linear && ranked_by_score(group) && group->params.curves[PLG_CURVE_SCORE].log;
}

static void name_merit(struct plg_figure *figure, const struct plg_group *group)
{
    const char *score = group->params.curves[PLG_CURVE_SCORE].label;
    if (!ranked_by_score(group))
        plg_text_add(&figure->title, "%s to target", group->rows->cost);
    else
        plg_text_add(&figure->title, "%s %s",
                     group->params.rank == PLG_RANK_AUC ? "auc of" : "final", score);
}

static void draw_ranking(const struct plg_scene *scene, struct plg_figure *figure)
{
    struct plg_task_rows rows;
    if (!plg_scene_rows(scene, figure, &rows))
        return;
    const struct plg_group *group = rows.group;
    const size_t room =
        (size_t)fmin(fmax(scene->lines - (scene->lines > 13 ? 4 : 2), 1), PLG_MAX_GROUP_CURVES);
    const size_t shown = rows.count < room ? rows.count : room;
    name_merit(figure, group);
    plg_rows_name_task(scene, &rows, figure);
    figure->x.log |= merit_is_log(scene, group);
    figure->y = (struct plg_axis){.fixed = true, .min = 0.5 - (double)shown, .max = 0.5};
    struct plg_layer *names = plg_figure_add(figure, PLG_Y_TICKS, (struct plg_pen){0}, NULL);
    struct plg_pen pens[PLG_MAX_GROUP_CURVES];
    plg_rank_pens(&rows, pens);
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t rank = 0; rank < shown; rank++) {
        const struct plg_row_summary *summary = &rows.ranking[rank];
        const struct plg_seed_spread merit = plg_merit(summary, group->params.rank);
        const struct plg_pen pen = {.colour = pens[rank].colour};
        const double y = -(double)rank;
        struct plg_text name = {0};
        plg_name_row(&rows, rank, &name);
        plg_layer_add(names, (struct plg_datum){.y = y, .text = name.data});
        plg_text_free(&name);
        plg_layer_span(plg_figure_add(figure, PLG_SEGMENTS, pen, NULL),
                       figure->x.log && merit.low <= 0 ? merit.middle : merit.low, y,
                       isinf(merit.high) ? merit.middle : merit.high, y);
        plg_layer_point(plg_figure_add(figure, PLG_POINTS, pen, NULL), merit.middle, y);
        fewest = summary->seeds < fewest ? summary->seeds : fewest;
        most = summary->seeds > most ? summary->seeds : most;
    }
    plg_seeds_note(scene, figure, ranked_by_score(group) ? PLG_BAND_MEAN : PLG_BAND_MEDIAN, fewest,
                   most);
    if (shown < rows.count)
        plg_text_add(&figure->note, "; best %zu of %zu", shown, rows.count);
}

const struct plg_pane plg_pane_ranking = {
    .name = "ranking",
    .help = "The rows of a comparison or a sweep, with the best first.",
    .picture = true,
    .draw = draw_ranking,
    .parts = plg_scene_count_tasks,
    .caption = plg_group_caption,
};

static int by_value(const void *left, const void *right)
{
    const double a = ((const struct plg_response *)left)->value;
    const double b = ((const struct plg_response *)right)->value;
    return (a > b) - (a < b);
}

static void draw_response(const struct plg_scene *scene, struct plg_figure *figure)
{
    struct plg_task_rows rows;
    if (!plg_scene_rows(scene, figure, &rows))
        return;
    const struct plg_group *group = rows.group;
    if (group->rows->swept.count != rows.first_axis + 1) {
        plg_text_add(&figure->message, "this needs a sweep of one setting");
        return;
    }
    struct plg_response *responses = calloc(rows.count, sizeof *responses);
    size_t count = 0;
    bool positive = true;
    for (size_t rank = 0; responses && rank < rows.count; rank++) {
        const char *text = group->rows[rows.ranking[rank].row].swept.entries[rows.first_axis].value;
        if (!plg_number_scan(text, &responses[count].value))
            continue;
        positive &= responses[count].value > 0;
        responses[count++].summary = rows.ranking[rank];
    }
    if (count) {
        qsort(responses, count, sizeof *responses, by_value);
        figure->x.label = group->rows->swept.entries[rows.first_axis].key;
        const bool by_factors = rows.first_axis
                                    ? responses[count - 1].value >= 10 * responses->value
                                    : group->params.log_sweep;
        figure->x.log |= by_factors && positive && !scene->linear;
        figure->x.min = responses[0].value;
        figure->x.max = responses[count - 1].value;
        plg_seeds_response(scene, figure, group, responses, count);
        plg_rows_name_task(scene, &rows, figure);
    }
    free(responses);
}

const struct plg_pane plg_pane_response = {
    .name = "response",
    .help = "The score against the value of the one setting that a sweep varied.",
    .picture = true,
    .draw = draw_response,
    .parts = plg_scene_count_tasks,
    .caption = plg_group_caption,
};

/* The rows of a grid are in order, with the last setting varying fastest. This gives the number of
 * rows in a row that agree on the first `axis` + 1 settings. */
static size_t stride_of(const struct plg_task_rows *rows, size_t axis)
{
    const struct plg_group_row *first = &rows->group->rows[rows->first_row];
    size_t stride = 1;
    for (; stride < rows->count; stride++)
        for (size_t i = 0; i <= rows->first_axis + axis; i++)
            if (strcmp(first[stride].swept.entries[i].value, first->swept.entries[i].value) != 0)
                return stride;
    return stride;
}

static void add_ticks(struct plg_figure *figure, const struct plg_task_rows *rows, size_t axis,
                      size_t stride, size_t count)
{
    const struct plg_group_row *first = &rows->group->rows[rows->first_row];
    struct plg_layer *ticks =
        plg_figure_add(figure, axis ? PLG_Y_TICKS : PLG_X_TICKS, (struct plg_pen){0}, NULL);
    for (size_t i = 0; i < count; i++) {
        const char *text = first[i * stride].swept.entries[rows->first_axis + axis].value;
        double number = 0;
        const char *end = plg_number_scan(text, &number);
        const struct plg_digits brief = plg_number_brief(number, 3);
        plg_layer_add(ticks, (struct plg_datum){.x = (double)i,
                                                .y = (double)i,
                                                .text = end && !*end ? brief.text : text});
    }
    *(axis ? &figure->y : &figure->x) =
        (struct plg_axis){first->swept.entries[rows->first_axis + axis].key, .fixed = true,
                          .min = -0.5, .max = (double)count - 0.5};
}

/* Hot is good, whichever way the score goes. */
static double heat_of(const struct plg_scene *scene, const struct plg_group *group, double merit)
{
    const double size = merit_is_log(scene, group) ? log10(fmax(merit, 1e-30)) : merit;
    return group->params.lower_is_better || !ranked_by_score(group) ? -size : size;
}

static void add_cells(const struct plg_scene *scene, struct plg_figure *figure,
                      const struct plg_task_rows *rows, size_t stride, size_t height)
{
    const struct plg_group *group = rows->group;
    struct plg_layer *cells = plg_figure_add(figure, PLG_HEAT, (struct plg_pen){0}, NULL);
    struct plg_layer *numbers = plg_figure_add(figure, PLG_LABELS, (struct plg_pen){0}, NULL);
    bool taken[PLG_MAX_GROUP_ROWS] = {0}, diverged = false;
    for (size_t rank = 0; rank < rows->count; rank++) {
        const struct plg_row_summary *summary = &rows->ranking[rank];
        const size_t cell = (summary->row - rows->first_row) / stride, column = cell / height;
        if (taken[cell] || !summary->seeds)
            continue;
        taken[cell] = true;
        const double x = (double)column, y = (double)(cell % height);
        const double merit = plg_merit(summary, group->params.rank).middle;
        struct plg_text text = {0};
        plg_text_add(&text, "%s%s%s", isfinite(merit) ? plg_number_brief(merit, 3).text : "-",
                     rank == 0 ? "*" : "", summary->diverged ? "!" : "");
        if (isfinite(merit))
            plg_layer_add(cells, (struct plg_datum){x - 0.5, y - 0.5, x + 0.5, y + 0.5,
                                                    heat_of(scene, group, merit), NULL});
        plg_layer_add(numbers, (struct plg_datum){.x = x, .y = y, .text = plg_text_string(&text)});
        plg_text_free(&text);
        diverged |= summary->diverged > 0;
    }
    plg_text_add(&figure->note, "%s of %s%zu seed%s, by %s and %s; * best%s%s",
                 ranked_by_score(group) ? "mean" : "median",
                 group->trained < plg_group_trials(group) ? "up to " : "", group->params.seeds,
                 group->params.seeds == 1 ? "" : "s", figure->x.label, figure->y.label,
                 diverged ? ", ! diverged" : "", stride > 1 ? "; the rest at their best" : "");
}

static void draw_heat(const struct plg_scene *scene, struct plg_figure *figure)
{
    struct plg_task_rows rows;
    if (!plg_scene_rows(scene, figure, &rows))
        return;
    const struct plg_group *group = rows.group;
    if (group->rows->swept.count < rows.first_axis + 2) {
        plg_text_add(&figure->message, "this needs a sweep of two settings");
        return;
    }
    const size_t across = stride_of(&rows, 0), up = stride_of(&rows, 1);
    name_merit(figure, group);
    plg_rows_name_task(scene, &rows, figure);
    add_ticks(figure, &rows, 0, across, rows.count / across);
    add_ticks(figure, &rows, 1, up, across / up);
    add_cells(scene, figure, &rows, up, plg_max(across / up, 1));
}

const struct plg_pane plg_pane_heat = {
    .name = "heat",
    .help = "A heat map of the score against the two settings that a sweep varied.",
    .draw = draw_heat,
    .parts = plg_scene_count_tasks,
    .caption = plg_group_caption,
};
