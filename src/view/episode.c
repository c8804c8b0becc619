/* The panes of `episode`: one trajectory against time, and how far each of a batch pulled u. */
#include "view/episode.h"

#include <stdio.h>
#include <string.h>

#include "base/vector.h"
#include "view/kept_report.h"

enum { FEW_STEPS = 12, LABELLED_PULLS = 3, NUMBERED_PULLS = 25 };

struct episode_pane {
    struct plg_kept_report kept;
    size_t played; /* the step that `watch` is at */
};

/* A kept report is one piece of memory, so the steps follow the episode. */
struct kept_episode {
    struct plg_episode_report episode;
    struct plg_episode_step steps[];
};

void plg_view_keep_episode(struct plg_view *view, const struct plg_run *run,
                           const struct plg_episode_report *episode, bool feature)
{
    const size_t step_bytes = episode->pull.steps * sizeof *episode->steps;
    struct plg_arena arena = {0};
    struct kept_episode *kept = plg_arena_alloc(&arena, 1, sizeof *kept + step_bytes);
    if (kept) {
        const char *panes = episode->trajectories > 1 ? "episode pulls" : "episode";
        kept->episode = *episode;
        memcpy(kept->steps, episode->steps, step_bytes);
        plg_kept_report_set(view, &plg_pane_episode, feature ? panes : NULL, run, episode->update,
                            kept, sizeof *kept + step_bytes);
    }
    plg_arena_free(&arena);
}

static bool page_has(const struct plg_scene *scene, const struct plg_pane *pane)
{
    for (size_t i = 0; i < PLG_MAX_PANES; i++)
        if (scene->page->panes[i] == pane)
            return true;
    return false;
}

bool plg_scene_shown_episode(const struct plg_scene *scene, uint32_t *update, size_t *number)
{
    const struct kept_episode *kept = plg_scene_kept_report(scene, &plg_pane_episode);
    *update = kept ? kept->episode.update : scene->update;
    *number = kept ? kept->episode.number : 1;
    return page_has(scene, &plg_pane_episode);
}

void plg_scene_mark_step(const struct plg_scene *scene, size_t t)
{
    ((struct episode_pane *)plg_view_state(scene->view, &plg_pane_episode))->played = t;
}

static bool applies(const struct plg_solver *solver)
{
    return plg_setup_of(solver) && plg_setup_of(solver)->sampled;
}

static enum plg_status compute(struct plg_replay *replay, uint32_t parts,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    struct plg_episode_report *episode = *result = PLG_NEW(arena, struct plg_episode_report, 1);
    PLG_TRY(plg_arena_check(arena, "this trajectory", error));
    episode->number = 1;
    return plg_replay_episode(replay, replay->solver->update, parts, arena, episode, work, error);
}

/* Gives the command's episode, or else the first of the scene's update, or NULL. */
static const struct plg_episode_report *find_episode(const struct plg_scene *scene, unsigned parts,
                                                     const struct plg_episode_step **steps,
                                                     struct plg_figure *figure)
{
    const struct kept_episode *kept = plg_scene_kept_report(scene, &plg_pane_episode);
    const struct plg_episode_report *episode =
        kept ? &kept->episode : plg_scene_result(scene, scene->update, parts, figure);
    *steps = kept ? kept->steps : episode ? episode->steps : NULL;
    return episode;
}

static const struct plg_pen TO_GO = {.colour = PLG_BLUE}, BASELINE = {.colour = PLG_ORANGE};
static const struct plg_pen WEIGHT = {.colour = PLG_TEAL};

static void mark_zero(struct plg_figure *figure)
{
    const struct plg_pen dots = {.colour = PLG_GREY, .dash = PLG_DOTTED};
    plg_layer_point(plg_figure_add(figure, PLG_LEVELS, dots, NULL), 0, 0);
}

static void draw_one_step(const struct plg_episode_step *step, struct plg_figure *figure)
{
    const struct {
        const char *name;
        struct plg_pen pen;
        double value;
    } bars[] = {{"reward", TO_GO, step->to_go},
                {"baseline", BASELINE, step->baseline},
                {"weight", WEIGHT, step->weight}};
    struct plg_layer *ticks = plg_figure_add(figure, PLG_X_TICKS, (struct plg_pen){0}, NULL);
    for (size_t i = 0; i < PLG_COUNT_OF(bars); i++) {
        const double x = (double)i;
        plg_layer_span(plg_figure_add(figure, PLG_BOXES, bars[i].pen, NULL), x - 0.3, 0, x + 0.3,
                       bars[i].value);
        char label[48];
        snprintf(label, sizeof label, "%s %s", bars[i].name,
                 plg_number_brief(bars[i].value, 2).text);
        plg_layer_add(ticks, (struct plg_datum){.x = x, .text = label});
    }
    figure->x = (struct plg_axis){.fixed = true, .min = -0.6, .max = 2.6};
}

/* Then one curve would hide the other. */
static bool weights_are_returns(const struct plg_episode_step *steps, size_t count)
{
    for (size_t t = 0; t < count; t++)
        if (steps[t].weight != steps[t].to_go || steps[t].baseline != 0)
            return false;
    return true;
}

static void draw_returns(const struct plg_episode_step *steps, size_t count,
                         struct plg_figure *figure)
{
    struct plg_layer *to_go = plg_figure_add(figure, PLG_LINE, TO_GO, "to go");
    struct plg_layer *baseline = plg_figure_add(figure, PLG_LINE, BASELINE, "baseline");
    bool has_baseline = false;
    for (size_t t = 0; t < count; t++)
        has_baseline |= steps[t].baseline != 0;
    for (size_t t = 0; t < count; t++) {
        plg_layer_point(to_go, (double)t, steps[t].to_go);
        if (has_baseline)
            plg_layer_point(baseline, (double)t, steps[t].baseline);
    }
}

static void draw_weights(const struct plg_scene *scene, const struct plg_episode_step *steps,
                         size_t count, bool reweighed, struct plg_figure *figure)
{
    const struct plg_pen old = {.colour = PLG_PINK, .dash = PLG_DASHED};
    struct plg_layer *area =
        plg_scene_is_fine(scene) ? plg_figure_add(figure, PLG_BAND, WEIGHT, NULL) : NULL;
    struct plg_layer *in_g_w = plg_figure_add(figure, PLG_LINE, old, "in g_w");
    struct plg_layer *line = plg_figure_add(
        figure, PLG_LINE, WEIGHT, weights_are_returns(steps, count) ? "weight = to go" : "weight");
    struct plg_layer *points = plg_figure_add(figure, PLG_POINTS, WEIGHT, NULL);
    for (size_t t = 0; t < count; t++) {
        const double x = (double)t, weight = steps[t].weight;
        plg_layer_add(area,
                      (struct plg_datum){.x = x, .y = fmin(weight, 0), .y2 = fmax(weight, 0)});
        plg_layer_point(line, x, weight);
        if (count <= FEW_STEPS)
            plg_layer_point(points, x, weight);
        if (reweighed)
            plg_layer_point(in_g_w, x, steps[t].old_weight);
    }
}

/* Standardised weights are on another scale than returns, and so get a figure of their own. */
static size_t count_parts(const struct plg_scene *scene)
{
    const struct plg_setup *setup = plg_setup_of(scene->run->solver);
    return setup->estimator.normalize && setup->params.H > 1 ? 2 : 1;
}

static void draw_episode(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_episode_step *steps;
    const struct plg_episode_report *episode = find_episode(scene, 0, &steps, figure);
    plg_text_add(&figure->title, scene->part > 0 ? "standardised" : "trajectory");
    if (!episode)
        return;
    const size_t count = episode->pull.steps;
    if (scene->part == 0)
        plg_text_add(&figure->title, " %zu", episode->number);
    if (scene->part == 0 && !plg_scene_is_narrow(scene))
        plg_text_add(&figure->note, "of update %u", episode->update);
    mark_zero(figure);
    if (count == 1) {
        draw_one_step(steps, figure);
        return;
    }
    figure->x.label = "t";
    figure->x.whole = true;
    if (scene->part + 1 == scene->parts)
        draw_weights(scene, steps, count, episode->reweighed, figure);
    if (scene->part == 0 && (scene->parts > 1 || !weights_are_returns(steps, count)))
        draw_returns(steps, count, figure);
    if (scene->medium == PLG_ON_SCREEN && page_has(scene, &plg_pane_watch))
        plg_layer_point(plg_figure_add(figure, PLG_CURSOR, (struct plg_pen){0}, NULL),
                        (double)((const struct episode_pane *)scene->state)->played, 0);
}

static void add_number(struct plg_layer *labels, const struct plg_pull *pull)
{
    char number[24];
    snprintf(number, sizeof number, "%zu", pull->number);
    plg_layer_add(labels,
                  (struct plg_datum){.x = pull->total_return, .y = pull->length, .text = number});
}

/* In a small batch each trajectory is its number. In a large one only the furthest are. */
static void draw_pulls(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_episode_step *steps;
    const struct plg_episode_report *episode =
        find_episode(scene, PLG_EPISODE_PULLS, &steps, figure);
    plg_text_add(&figure->title, episode && episode->correction != 0 ? "‖g−g_w‖" : "‖g‖");
    if (!episode)
        return;
    if (episode->pull_count < episode->trajectories)
        plg_text_add(&figure->note, "the %zu longest of %zu", episode->pull_count,
                     episode->trajectories);
    else
        plg_text_add(&figure->note, "of each trajectory");
    figure->x.label = "return";
    const struct plg_pen grey = {.colour = PLG_GREY, .thin = true};
    const struct plg_pen bold = {.colour = PLG_BLUE, .bold = true};
    mark_zero(figure);
    struct plg_layer *points = plg_figure_add(figure, PLG_POINTS, grey, NULL);
    add_number(plg_figure_add(figure, PLG_LABELS, bold, NULL), &episode->pull);
    struct plg_layer *labels = plg_figure_add(figure, PLG_LABELS, (struct plg_pen){0}, NULL);
    const size_t numbered = episode->pull_count <= NUMBERED_PULLS ? NUMBERED_PULLS : LABELLED_PULLS;
    for (size_t i = 0; i < episode->pull_count; i++) {
        const struct plg_pull *pull = &episode->pulls[i];
        plg_layer_point(points, pull->total_return, pull->length);
        if (i < numbered && pull->number != episode->number)
            add_number(labels, pull);
    }
}

const struct plg_pane plg_pane_episode = {
    .name = "episode",
    .help = "The reward to go, the baseline and the weight at each step of a sampled trajectory: "
            "the one that `episode` chose, or else the first of the batch.",
    .applies = applies,
    .draw = draw_episode,
    .parts = count_parts,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
    .state_size = sizeof(struct episode_pane),
    .release = plg_kept_report_release,
};

const struct plg_pane plg_pane_pulls = {
    .name = "pulls",
    .help = "How far each trajectory of a sampled batch pulled u, against its return. The points "
            "are labelled with the numbers that `episode` takes.",
    .picture = true,
    .applies = applies,
    .draw = draw_pulls,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
};
