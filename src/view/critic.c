/* The pane of the critic. Its V stands beside the true V as two maps on a grid, by state on a small
 * model, and otherwise in a scatter. Without a model it stands against the returns that followed.
 */
#include <gsl/gsl_sort_double.h>

#include "base/vector.h"
#include "exact/values.h"
#include "probe/critic.h"
#include "view/pane.h"

enum { MOST_CELLS = 10000, MOST_BARS = 40, MOST_POINTS = 2000, BINS = 8 };
/* A critic cannot know a state that gets less than this share of an even spread of the visits. */
static const double RARE = 0.01;

static const struct plg_pen ink = {0}, grey = {.colour = PLG_GREY};

struct critic_picture {
    struct plg_critic_check check;
    bool has_model;
    size_t *order; /* of the steps, by the critic's value; NULL with a model */
};

static enum plg_status look(const struct plg_subject *subject, const struct plg_work *work,
                            struct plg_arena *arena, struct critic_picture *picture,
                            struct plg_error *error)
{
    const struct plg_critic_check *check = &picture->check;
    PLG_TRY(plg_critic_check(subject, work, arena, &picture->check, error));
    if (!isfinite(check->error))
        return PLG_FAIL(error, PLG_DIVERGED, "the values are not finite");
    picture->has_model = subject->setup->has_model;
    if (picture->has_model)
        return PLG_OK;
    picture->order = PLG_NEW(arena, size_t, check->count);
    PLG_TRY(plg_arena_check(arena, "the critic's pane", error));
    gsl_sort_index(picture->order, check->learned, 1, check->count);
    return PLG_OK;
}

static enum plg_status compute(struct plg_replay *replay, uint32_t variant,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    (void)variant;
    const struct plg_solver *solver = replay->solver;
    if (!plg_solver_has_critic(solver))
        return PLG_FAIL(error, PLG_INVALID, "this update had no critic");
    if (solver->update == 0)
        return PLG_FAIL(error, PLG_INVALID, "the critic has seen no trajectory yet");
    struct critic_picture *picture = *result = PLG_NEW(arena, struct critic_picture, 1);
    PLG_TRY(plg_arena_check(arena, "the critic's pane", error));
    struct plg_arena scratch = {0};
    struct plg_subject subject;
    enum plg_status status = plg_subject_open(solver, NULL, &scratch, &subject, error);
    if (status == PLG_OK)
        status = look(&subject, work, arena, picture, error);
    plg_arena_free(&scratch);
    return status;
}

/* One map of the grid, with its top left corner at (left, top). */
static void add_map(const struct plg_mdp *mdp, const double *V, struct plg_datum corner,
                    bool numbered, struct plg_layer *const layers[3])
{
    struct plg_layer *heat = layers[0], *walls = layers[1], *labels = layers[2];
    const struct plg_grid *grid = &mdp->grid;
    for (size_t s = 0; s < mdp->states; s++) {
        const size_t row = s / grid->columns;
        const double x = corner.x + (double)(s % grid->columns), y = corner.y - (double)(row + 1);
        const char letter[] = {grid->cells[s], '\0'};
        if (*letter == '#') {
            plg_layer_span(walls, x, y, x + 1, y + 1);
        } else if (mdp->terminal[s]) {
            plg_layer_add(labels, (struct plg_datum){x + 0.5, y + 0.5, .text = letter});
        } else if (mdp->reachable[s]) {
            /* Values are written to the same place, so that the two maps can be compared. */
            const struct plg_digits number = plg_number_brief(
                fabs(V[s]) < corner.value ? 0 : round(V[s] / corner.value) * corner.value, 2);
            plg_layer_add(heat, (struct plg_datum){x, y, x + 1, y + 1, V[s], NULL});
            if (numbered)
                plg_layer_add(labels, (struct plg_datum){x + 0.5, y + 0.5, .text = number.text});
        }
    }
    plg_layer_add(labels, (struct plg_datum){corner.x + (double)grid->columns / 2, corner.y + 0.5,
                                             .text = corner.text});
}

/* Both maps are in one layer, so that they share a scale of colours. */
static void draw_maps(const struct plg_scene *scene, const struct plg_mdp *mdp,
                      const struct plg_critic_check *check, struct plg_figure *figure)
{
    const double columns = (double)mdp->grid.columns, rows = (double)mdp->grid.rows;
    /* A character is about half as wide as it is high. */
    const double beside = fmin(scene->columns / 2.0 / (2 * columns + 1), scene->lines / (rows + 1));
    const double above = fmin(scene->columns / 2.0 / columns, scene->lines / (2 * rows + 2));
    const bool stacked = above > beside;
    const double width = stacked ? columns : 2 * columns + 1, height = (1 + stacked) * (rows + 1);
    const bool numbered =
        plg_scene_is_fine(scene) ? 2 * fmax(above, beside) >= 4.5 : scene->columns >= 5 * width;
    figure->bare = true;
    figure->equal_aspect = plg_scene_is_fine(scene);
    figure->x = (struct plg_axis){.fixed = true, .max = width};
    figure->y = (struct plg_axis){.fixed = true, .max = height};
    struct plg_layer *layers[3];
    layers[0] = plg_figure_add(figure, PLG_HEAT, ink, "V");
    /* In text a wall is left blank, since its half cells would clash with the colours. */
    layers[1] = plg_scene_is_fine(scene) ? plg_figure_add(figure, PLG_BOXES, grey, NULL) : NULL;
    layers[2] = plg_figure_add(figure, PLG_LABELS, ink, NULL);
    const double largest = fabs(check->truth[cblas_idamax((blasint)check->count, check->truth, 1)]);
    struct plg_datum corner = {.y = height - 1,
                               .value = pow(10, ceil(log10(fmax(largest, 1e-30))) - 2),
                               .text = "learned"};
    add_map(mdp, check->learned, corner, numbered, layers);
    corner.x = width - columns;
    corner.y = rows;
    corner.text = "true";
    add_map(mdp, check->truth, corner, numbered, layers);
}

static size_t count_live(const struct plg_mdp *mdp)
{
    size_t live = 0;
    for (size_t s = 0; s < mdp->states; s++)
        live += plg_is_live(mdp, s);
    return live;
}

/* Two bars for each state in which the policy acts. */
static void draw_bars(const struct plg_mdp *mdp, const struct plg_critic_check *check,
                      struct plg_pen pen, struct plg_figure *figure)
{
    struct plg_layer *learned = plg_figure_add(figure, PLG_BOXES, pen, "learned");
    struct plg_layer *truth = plg_figure_add(figure, PLG_BOXES, grey, "true");
    struct plg_layer *ticks = plg_figure_add(figure, PLG_X_TICKS, ink, NULL);
    const size_t between_ticks = (count_live(mdp) + 7) / 8;
    figure->x.label = "state";
    struct plg_text name = {0};
    for (size_t s = 0, place = 0; s < mdp->states; s++, name.length = 0) {
        if (!plg_is_live(mdp, s))
            continue;
        const double x = (double)place;
        plg_layer_span(learned, x - 0.35, 0, x, check->learned[s]);
        plg_layer_span(truth, x, 0, x + 0.35, check->truth[s]);
        if (mdp->state_names)
            plg_text_add(&name, "%.10s", mdp->state_names[s]);
        else
            plg_text_add(&name, "%zu", s);
        if (place++ % between_ticks == 0)
            plg_layer_add(ticks, (struct plg_datum){.x = x, .text = plg_text_string(&name)});
    }
    plg_text_free(&name);
}

/* Both values against a state that is one number. */
static void draw_along_state(const struct plg_critic_check *check, struct plg_pen pen,
                             struct plg_figure *figure)
{
    figure->x.label = "state";
    struct plg_layer *truth = plg_figure_add(figure, PLG_POINTS, grey, "true");
    struct plg_layer *learned = plg_figure_add(figure, PLG_POINTS, pen, "learned");
    for (size_t i = 0; i < check->count; i++) {
        plg_layer_point(truth, check->position[i], check->truth[i]);
        plg_layer_point(learned, check->position[i], check->learned[i]);
    }
}

/* A single return is noisy, but those of steps with like values should average to that value. */
static void add_means(const struct critic_picture *picture, struct plg_layer *line)
{
    const struct plg_critic_check *check = &picture->check;
    for (size_t bin = 0; bin < BINS; bin++) {
        double learned = 0, truth = 0, share = 0;
        for (size_t k = check->count * bin / BINS; k < check->count * (bin + 1) / BINS; k++) {
            const size_t i = picture->order[k];
            learned += check->share[i] * check->learned[i];
            truth += check->share[i] * check->truth[i];
            share += check->share[i];
        }
        if (share > 0)
            plg_layer_point(line, learned / share, truth / share);
    }
}

/* The critic's value runs across and the truth up, so a perfect critic is on the diagonal. */
static void draw_scatter(const struct plg_mdp *mdp, const struct critic_picture *picture,
                         struct plg_pen pen, struct plg_figure *figure)
{
    const struct plg_critic_check *check = &picture->check;
    const struct plg_pen dashes = {.colour = PLG_GREY, .dash = PLG_DASHED};
    figure->x.label = "learned V";
    plg_text_add(&figure->title,
                 picture->has_model ? ": true V against learned" : ": return against V");
    struct plg_layer *diagonal = plg_figure_add(figure, PLG_LINE, dashes, "equal"), *rare = NULL;
    if (mdp)
        rare = plg_figure_add(figure, PLG_POINTS, (struct plg_pen){.colour = PLG_GREY, .dim = true},
                              "seldom visited");
    pen.thin = true;
    struct plg_layer *points = plg_figure_add(figure, PLG_POINTS, pen, NULL);
    const double least_share = mdp ? RARE / (double)count_live(mdp) : 0;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < check->count; i += 1 + check->count / MOST_POINTS) {
        if (mdp && !plg_is_live(mdp, i))
            continue;
        plg_layer_point(check->share[i] < least_share ? rare : points, check->learned[i],
                        check->truth[i]);
        low = fmin(low, fmin(check->learned[i], check->truth[i]));
        high = fmax(high, fmax(check->learned[i], check->truth[i]));
    }
    plg_layer_point(diagonal, low, low);
    plg_layer_point(diagonal, high, high);
    if (picture->order)
        add_means(picture, plg_figure_add(figure, PLG_LINE, ink, "mean"));
}

static void draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_setup *setup = plg_setup_of(scene->run->solver);
    const struct plg_mdp *mdp = setup->env->mdp;
    const struct plg_pen pen = {.colour = scene->pens[scene->run_count - 1].colour};
    const struct critic_picture *picture = plg_scene_result(scene, scene->update, 0, figure);
    plg_text_add(&figure->title, "critic");
    if (!picture)
        return;
    const struct plg_critic_check *check = &picture->check;
    if (picture->has_model)
        plg_text_add(&figure->note, "off by %s", plg_number_brief(check->error, 2).text);
    else
        plg_text_add(&figure->note, "%zu fresh episodes", check->trajectories);
    if (mdp && mdp->grid.cells && mdp->states <= MOST_CELLS)
        draw_maps(scene, mdp, check, figure);
    else if (mdp && count_live(mdp) <= plg_min(MOST_BARS, plg_max(4, (size_t)scene->columns / 3)))
        draw_bars(mdp, check, pen, figure);
    else if (!mdp && picture->has_model && setup->env->observation_size == 1)
        draw_along_state(check, pen, figure);
    else
        draw_scatter(mdp, picture, pen, figure);
}

const struct plg_pane plg_pane_critic = {
    .name = "critic",
    .help = "The critic's learned V, beside the true V where the task has a model, and otherwise "
            "against the returns of fresh episodes. It needs a method with a critic, or a baseline "
            "that is linear, value or exact.",
    .applies = plg_solver_has_critic,
    .draw = draw,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
};
