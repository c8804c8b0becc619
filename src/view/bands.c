/* The group on show, and the panes of its curves over the seeds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "plot/glyph.h"
#include "view/seeds.h"

/* While a group trains, its statistics may take this share of the owner's time. */
static const double EFFORT = 0.05;

/* The statistics of the group on show, which all its panes use. It is the bands pane's state. */
struct statistics {
    struct plg_group *group;
    size_t trained;
    enum plg_band_kind kind;
    double rested; /* when, on plg_clock(), it may be made again */
    struct plg_row_summary *ranking;
    struct plg_seed_spread *bands; /* by task, rank, curve and point */
    size_t task_count;
    struct plg_task_rows tasks[PLG_MAX_PANES];
};

struct plg_group *plg_view_group(const struct plg_view *view)
{
    const struct plg_lab *lab = view->lab;
    const char *id = plg_config_get(&lab->view, "group");
    struct plg_group *group = id ? plg_lab_group(lab, (unsigned)strtoul(id, NULL, 10)) : NULL;
    return group || !lab->group_count ? group : lab->groups[lab->group_count - 1];
}

static size_t first_axis_of(const struct plg_group *group)
{
    return plg_config_get(&group->rows->swept, "env") != NULL;
}

static bool has_numeric_axis(const struct plg_group *group)
{
    const size_t axis = first_axis_of(group);
    size_t values = 0;
    for (size_t row = 0; group->rows->swept.count == axis + 1 && row < group->row_count; row++) {
        double number;
        const char *end = plg_number_scan(group->rows[row].swept.entries[axis].value, &number);
        if (!end || *end == ',')
            return false;
        values += group->rows[row].task_number == 0;
    }
    return values > 2;
}

void plg_view_feature_group(struct plg_view *view, const struct plg_group *group)
{
    plg_config_unset(&view->lab->view, "band");
    plg_config_set(&view->lab->view, "group", plg_number_format(group->id).text);
    struct plg_text panes = {0};
    const bool one_task = group->task_count == 1;
    plg_text_add(&panes, "%s %s", group->curve_count > 1 ? "metric_bands" : "bands",
                 group->row_count == 1                                 ? ""
                 : group->rows->swept.count > 1 + first_axis_of(group) ? "heat"
                 : has_numeric_axis(group)                             ? "response"
                 : group->curve_count > 1 || !one_task                 ? ""
                                                                       : "ranking");
    plg_view_feature(view, plg_text_string(&panes));
    plg_text_free(&panes);
}

static bool all_rows_have(const struct plg_group *group, const char *key, const char *value)
{
    for (size_t row = 0; row < group->row_count; row++)
        if (!plg_config_is(&group->rows[row].settings, key, value))
            return false;
    return true;
}

void plg_group_caption(struct plg_view *view, struct plg_figure *caption)
{
    const struct plg_group *group = plg_view_group(view);
    if (!group)
        return;
    const char *algorithm = plg_config_get(&group->rows->settings, "algo");
    plg_text_add(&caption->title, "%s", group->params.task);
    if (all_rows_have(group, "algo", algorithm))
        plg_text_add(&caption->note, "%s:", algorithm);
    char *words = strndup(group->rows->brief, strcspn(group->rows->brief, ";")), *rest = words;
    for (char *key; (key = strsep(&rest, " "));) {
        char *value = key;
        strsep(&value, "=");
        if (value && all_rows_have(group, key, value))
            plg_text_add(&caption->note, "%s%s %s", caption->note.length ? "  " : "", key, value);
    }
    free(words);
}

static void forget(void *state)
{
    struct statistics *statistics = state;
    plg_group_release(statistics->group);
    free(statistics->ranking);
    free(statistics->bands);
    *statistics = (struct statistics){0};
}

static size_t curves_drawn(const struct plg_task_rows *rows)
{
    return plg_min(rows->count, PLG_MAX_GROUP_CURVES);
}

static struct plg_seed_spread *band_of(const struct statistics *statistics, size_t task,
                                       size_t rank, size_t curve)
{
    const struct plg_group *group = statistics->group;
    const size_t row = task * PLG_MAX_GROUP_CURVES + rank;
    return statistics->bands + (row * group->curve_count + curve) * (group->params.points + 1);
}

/* The ranking goes task by task. Tasks past the most panes are only counted. */
static void split_by_task(struct statistics *statistics)
{
    const struct plg_group *group = statistics->group;
    struct plg_task_rows past = {0}, *rows = NULL;
    for (size_t i = 0; statistics->ranking && i < group->row_count; i++) {
        const size_t row = statistics->ranking[i].row;
        if (!rows || strcmp(rows->task, group->rows[row].task) != 0) {
            const size_t task = statistics->task_count++;
            rows = task < PLG_MAX_PANES ? &statistics->tasks[task] : &past;
            *rows = (struct plg_task_rows){.group = group,
                                           .task = group->rows[row].task,
                                           .target = group->rows[row].target,
                                           .ranking = &statistics->ranking[i],
                                           .first_row = row,
                                           .first_axis = first_axis_of(group)};
        }
        rows->count++;
        rows->first_row = plg_min(rows->first_row, row);
        rows->target = group->rows[row].target == rows->target ? rows->target : NAN;
    }
}

static void summarise(struct statistics *statistics, struct plg_group *group,
                      enum plg_band_kind kind)
{
    const double started = plg_clock();
    plg_group_retain(group);
    forget(statistics);
    *statistics = (struct statistics){.group = group, .trained = group->trained, .kind = kind};
    statistics->ranking = plg_group_ranking(group);
    split_by_task(statistics);
    const size_t tasks = plg_min(statistics->task_count, PLG_MAX_PANES);
    statistics->bands = calloc(plg_max(tasks, 1) * PLG_MAX_GROUP_CURVES * group->curve_count *
                                   (group->params.points + 1),
                               sizeof *statistics->bands);
    if (!statistics->ranking || !statistics->bands) {
        forget(statistics);
        return;
    }
    for (size_t task = 0; task < tasks; task++)
        for (size_t rank = 0; rank < curves_drawn(&statistics->tasks[task]); rank++)
            for (size_t curve = 0; curve < group->curve_count; curve++)
                plg_seeds_band(group, statistics->tasks[task].ranking[rank].row,
                               (enum plg_curve)curve, kind, band_of(statistics, task, rank, curve));
    statistics->rested = started + (plg_clock() - started) / EFFORT;
}

static const struct statistics *statistics_of(const struct plg_scene *scene,
                                              struct plg_figure *figure)
{
    struct statistics *statistics = plg_view_state(scene->view, &plg_pane_bands);
    struct plg_group *group = plg_view_group(scene->view);
    if (!group) {
        forget(statistics);
        if (figure)
            plg_text_add(&figure->message, "type compare or sweep");
        return NULL;
    }
    const struct plg_config *chosen = &scene->view->lab->view;
    const enum plg_band_kind kind = plg_config_is(chosen, "band", "mean")     ? PLG_BAND_MEAN
                                    : plg_config_is(chosen, "band", "median") ? PLG_BAND_MEDIAN
                                                                              : group->params.band;
    const bool resting =
        group->training && scene->medium == PLG_ON_SCREEN && plg_clock() < statistics->rested;
    /* Figures point into the group, so it is kept for as long as they may be drawn. */
    if (statistics->group != group || statistics->kind != kind ||
        (statistics->trained != group->trained && !resting))
        summarise(statistics, group, kind);
    return statistics->group ? statistics : NULL;
}

size_t plg_scene_count_tasks(const struct plg_scene *scene)
{
    const struct statistics *statistics = statistics_of(scene, NULL);
    return statistics ? statistics->task_count : 1;
}

bool plg_scene_rows(const struct plg_scene *scene, struct plg_figure *figure,
                    struct plg_task_rows *rows)
{
    const struct statistics *statistics = statistics_of(scene, figure);
    if (statistics)
        *rows = statistics->tasks[scene->part];
    return statistics;
}

static void add_name(const struct plg_task_rows *rows, size_t rank, struct plg_text *out)
{
    plg_name_row(rows, rank, out);
    if (rows->ranking[rank].diverged)
        plg_text_add(out, " (%zu diverged)", rows->ranking[rank].diverged);
}

/* As many of the best rows as a legend can name in a quarter of the pane. */
static size_t count_named(const struct plg_scene *scene, const struct plg_task_rows *rows)
{
    enum { SAMPLE_AND_GAP = 5 };
    int lines = (scene->lines - 1) / 4, used = 0;
    for (size_t rank = 0; rank < curves_drawn(rows); rank++) {
        struct plg_text name = {0};
        add_name(rows, rank, &name);
        const int width = plg_text_width(plg_text_string(&name), false) + SAMPLE_AND_GAP;
        plg_text_free(&name);
        used += width;
        if (used <= scene->columns || rank == 0)
            continue;
        if (--lines <= 0 && rank >= 2)
            return rank;
        used = width;
    }
    return curves_drawn(rows);
}

static void add_line(const struct statistics *statistics, size_t task, size_t rank,
                     enum plg_curve curve, struct plg_pen pen, struct plg_figure *figure)
{
    const struct plg_task_rows *rows = &statistics->tasks[task];
    struct plg_text name = {0};
    add_name(rows, rank, &name);
    struct plg_layer *line = plg_figure_add(figure, PLG_LINE, pen, name.data);
    if (rows->ranking[rank].seeds)
        plg_seeds_trace(line, rows->group, band_of(statistics, task, rank, curve));
    else
        plg_seeds_trace_first(line, rows->group, rows->ranking[rank].row, curve);
    plg_text_free(&name);
}

/* The legend has the rows in the order in which they were typed. */
static void add_rows(const struct statistics *statistics, size_t task, enum plg_curve curve,
                     size_t count, size_t banded, struct plg_figure *figure)
{
    const struct plg_task_rows *rows = &statistics->tasks[task];
    struct plg_pen pens[PLG_MAX_GROUP_CURVES];
    plg_rank_pens(rows, pens);
    for (size_t rank = 0; rank < banded; rank++)
        if (rows->ranking[rank].seeds)
            plg_seeds_trace(plg_figure_add(figure, PLG_BAND, pens[rank], NULL), rows->group,
                            band_of(statistics, task, rank, curve));
    for (size_t row = 0; row < rows->group->row_count; row++)
        for (size_t rank = 0; rank < count; rank++)
            if (rows->ranking[rank].row == row)
                add_line(statistics, task, rank, curve, pens[rank], figure);
}

static void draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct statistics *statistics = statistics_of(scene, figure);
    if (!statistics)
        return;
    const struct plg_group *group = statistics->group;
    const struct plg_task_rows *rows = &statistics->tasks[scene->part];
    const enum plg_curve curve =
        scene->pane == &plg_pane_bands ? PLG_CURVE_SCORE : PLG_CURVE_METRIC;
    if (curve >= group->curve_count) {
        plg_text_add(&figure->message, "this group was made without metric=");
        return;
    }
    plg_text_add(&figure->title, "%s", group->params.curves[curve].label);
    if (scene->medium != PLG_IN_PICTURE || scene->parts > 1)
        plg_text_add(&figure->title, " on %s", rows->task);
    plg_seeds_axes(scene, figure, group, curve, rows->target);
    const size_t count = count_named(scene, rows);
    const size_t banded = count > PLG_MAIN_COLOURS || count < rows->count
                              ? 1
                              : count; /* more would hide each other */
    add_rows(statistics, scene->part, curve, count, banded, figure);
    if (count < rows->count)
        plg_text_add(&figure->note, "best %zu of %zu; ", count, rows->count);
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t rank = 0; rank < count; rank++) {
        fewest = plg_min(fewest, rows->ranking[rank].seeds);
        most = plg_max(most, rows->ranking[rank].seeds);
    }
    plg_seeds_band_note(scene, figure, plg_group_band_kind(group, statistics->kind, curve), fewest,
                        most);
    if (banded < count && most > 1)
        plg_text_add(&figure->note, "; band of the best");
}

const struct plg_pane plg_pane_bands = {
    .name = "bands",
    .help = "The score of each row of a comparison or a sweep, with a band for its spread over the "
            "seeds.",
    .draw = draw,
    .parts = plg_scene_count_tasks,
    .caption = plg_group_caption,
    .state_size = sizeof(struct statistics),
    .release = forget,
};

const struct plg_pane plg_pane_metric_bands = {
    .name = "metric_bands",
    .help = "The metric that metric= named in a comparison or a sweep, with a band for its spread "
            "over the seeds.",
    .draw = draw,
    .parts = plg_scene_count_tasks,
    .caption = plg_group_caption,
};
