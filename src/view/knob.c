/* The panes of `tune` and `follow`: the curve at the knob's value among the ghosts of earlier ones,
 * and score against value. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "view/seeds.h"
#include "view/series.h"

enum { GHOSTS = 5, POSITIONS_IN_SIGHT = 3 };

/* Short runs end, and so wake the screen, before this; long ones are seen to grow. */
static const double FRAME_SECONDS = 1.0 / 30;

struct state {
    const struct plg_knob *knob;
};

struct ghost {
    const struct plg_layer *line;
    double value;
};

void plg_view_feature_knob(struct plg_view *view, const struct plg_knob *knob)
{
    ((struct state *)plg_view_state(view, &plg_pane_knob))->knob = knob;
    plg_view_feature(view, knob ? "knob tries" : NULL);
}

const struct plg_knob *plg_view_knob(struct plg_view *view)
{
    return ((struct state *)plg_view_state(view, &plg_pane_knob))->knob;
}

static const struct plg_knob *knob_of(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_knob *knob = plg_view_knob(scene->view);
    if (!knob)
        plg_text_add(&figure->message, "type tune and a setting");
    return knob;
}

static const char *name_of(const struct plg_setting *setting)
{
    return setting->symbol ? setting->symbol : setting->name;
}

static enum plg_curve curve_of(const struct plg_group *group)
{
    return group->curve_count > 1 ? PLG_CURVE_METRIC : PLG_CURVE_SCORE;
}

/* Curves meet at their ends, so a ghost is named where it is half-way. If that is in the crowd at
 * the start, or it never moves, each has a place of its own further on. */
static void name_ghost(struct plg_layer *names, const struct plg_layer *line, size_t ghost,
                       const char *prefix, double value)
{
    if (!line || line->count < 2)
        return;
    const double first = line->data[0].y, last = line->data[line->count - 1].y;
    const double half = line->figure->y.log ? sqrt(first * last) : (first + last) / 2;
    size_t i = 1;
    while (i + 1 < line->count && (line->data[i].y < half) == (first < half))
        i++;
    if (line->data[i].x < line->figure->x.max / 10 || i + 1 == line->count)
        i = line->count * (GHOSTS + 1 - ghost) / (GHOSTS + 3);
    char name[48];
    snprintf(name, sizeof name, "%s%s", prefix, plg_number_brief(value, 3).text);
    plg_layer_add(names,
                  (struct plg_datum){.x = line->data[i].x, .y = line->data[i].y, .text = name});
}

/* Another version of a file may count its budget, or be scored, in another way. */
static bool has_curve(const struct plg_knob *knob, const struct plg_knob_position *position)
{
    const struct plg_group *group = position->group, *model = knob->positions[knob->start].group;
    return group && group->trained &&
           strcmp(group->params.unit.name, model->params.unit.name) == 0 &&
           strcmp(group->params.curves->name, model->params.curves->name) == 0;
}

/* The latest values that were held long enough for a whole curve. */
static void add_ghosts(struct plg_figure *figure, const struct plg_knob *knob, struct ghost *ghosts)
{
    const struct plg_pen pen = {.colour = PLG_GREY, .dim = true};
    unsigned before = knob->visits;
    for (size_t ghost = 0; ghost < GHOSTS; ghost++) {
        const struct plg_knob_position *latest = NULL;
        for (const struct plg_knob_position *position = knob->positions;
             position < knob->positions + knob->count; position++)
            if (has_curve(knob, position) && position->visit < before &&
                (!latest || position->visit > latest->visit))
                latest = position;
        if (!latest)
            return;
        before = latest->visit;
        const struct plg_group *group = latest->group;
        struct plg_seed_spread band[PLG_MAX_POINTS + 1];
        plg_group_band(group, 0, curve_of(group), group->params.band, band);
        struct plg_layer *line = plg_figure_add(figure, PLG_LINE, pen, NULL);
        plg_seeds_trace(line, group, band);
        ghosts[ghost] = (struct ghost){line, latest->value};
    }
}

static void add_seeds(const struct plg_scene *scene, struct plg_figure *figure,
                      const struct plg_group *group)
{
    const enum plg_curve curve = curve_of(group);
    const enum plg_band_kind kind = plg_group_band_kind(group, group->params.band, curve);
    struct plg_seed_spread band[PLG_MAX_POINTS + 1];
    const size_t seeds = plg_seeds_band(group, 0, curve, kind, band);
    const struct plg_pen pen = {.colour = plg_name_colour(scene->run->plan->algorithm->name)};
    struct plg_layer *spread = plg_figure_add(figure, PLG_BAND, pen, NULL);
    /* The axes must keep still while the interval narrows. */
    if (spread)
        spread->passive = true;
    plg_seeds_trace(spread, group, band);

    struct plg_text label = {0};
    plg_text_add(&label, "seed %u", plg_group_seed(group, 0));
    struct plg_layer *first = plg_figure_add(
        figure, PLG_LINE, (struct plg_pen){.dash = seeds < 2 ? PLG_SOLID : PLG_DOTTED}, label.data);
    plg_seeds_trace_first(first, group, 0, curve);
    if (group->rows->trials->over)
        plg_layer_read(first,
                       plg_trial_curve(group, group->rows->trials, curve)[group->params.points]);
    plg_text_free(&label);
    if (seeds < 2)
        return;
    struct plg_layer *middle =
        plg_figure_add(figure, PLG_LINE, pen, kind == PLG_BAND_MEDIAN ? "median" : "mean");
    plg_seeds_trace(middle, group, band);
    plg_layer_read(middle, band[group->params.points].middle);
    plg_seeds_band_note(scene, figure, kind, seeds, seeds);
}

static void draw_knob(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_knob *knob = knob_of(scene, figure);
    if (!knob)
        return;
    const struct plg_knob_position *position = &knob->positions[knob->at];
    const struct plg_group *first = knob->positions[knob->start].group;
    plg_text_add(&figure->title, "%s at %s %s", first->params.curves[curve_of(first)].label,
                 name_of(knob->setting), plg_number_brief(position->value, 4).text);
    plg_seeds_axes(scene, figure, first, curve_of(first), first->rows->target);
    struct ghost ghosts[GHOSTS] = {0};
    add_ghosts(figure, knob, ghosts);
    if (position->group)
        add_seeds(scene, figure, position->group);
    struct plg_layer *names =
        plg_figure_add(figure, PLG_LABELS, (struct plg_pen){.colour = PLG_GREY, .dim = true}, NULL);
    for (size_t i = 0; i < GHOSTS; i++)
        name_ghost(names, ghosts[i].line, i, knob->setting == &plg_knob_version ? "v" : "",
                   ghosts[i].value);
    if (plg_knob_trouble(position))
        plg_text_add(&figure->message, "this value fails");
    if (!position->group)
        return;
    if (position->group->training)
        plg_scene_again(scene, FRAME_SECONDS);
    const size_t diverged = plg_group_summarise(position->group, 0).diverged;
    if (diverged)
        plg_text_add(&figure->title, ": %zu diverged", diverged);
}

const struct plg_pane plg_pane_knob = {
    .name = "knob",
    .help = "The learning curve of the value that `tune` stands at, or of the version that "
            "`follow` shows.",
    .draw = draw_knob,
    .state_size = sizeof(struct state),
};

static void draw_tries(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_knob *knob = knob_of(scene, figure);
    if (!knob)
        return;
    struct plg_response responses[PLG_MAX_KNOB_POSITIONS];
    size_t count = 0;
    size_t low = knob->start > POSITIONS_IN_SIGHT ? knob->start - POSITIONS_IN_SIGHT : 0;
    size_t high = knob->start + POSITIONS_IN_SIGHT < knob->count ? knob->start + POSITIONS_IN_SIGHT
                                                                 : knob->count - 1;
    for (size_t i = 0; i < knob->count; i++) {
        const struct plg_knob_position *position = &knob->positions[i];
        low = position->visit && i < low ? i : low;
        high = position->visit && i > high ? i : high;
        if (has_curve(knob, position))
            responses[count++] =
                (struct plg_response){position->value, plg_group_summarise(position->group, 0)};
    }
    figure->x = (struct plg_axis){.label = name_of(knob->setting),
                                  .min = knob->positions[low].value,
                                  .max = knob->positions[high].value};
    figure->x.log = knob->setting->flags & PLG_SETTING_LOG && figure->x.min > 0;
    if (knob->setting == &plg_knob_version) {
        figure->x.whole = true;
        figure->x.max = fmax(figure->x.max, figure->x.min + POSITIONS_IN_SIGHT);
    }
    const struct plg_pen pen = {.dash = PLG_DOTTED};
    plg_layer_point(plg_figure_add(figure, PLG_RULES, pen, NULL), knob->positions[knob->at].value,
                    0);
    plg_seeds_response(scene, figure, knob->positions[knob->start].group, responses, count);
}

const struct plg_pane plg_pane_tries = {
    .name = "tries",
    .help = "The score against the values that `tune` has tried, or the versions that `follow` has "
            "seen.",
    .picture = true,
    .draw = draw_tries,
};
