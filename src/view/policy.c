/* The pane of a policy on a finite MDP: arrows and values on a grid, J against the one probability
 * where there is only one, and otherwise bars. Other tasks get the map of view/policy_map.h. */
#include "base/vector.h"
#include "exact/finite.h"
#include "pg/setup.h"
#include "view/policy_map.h"

enum { MOST_BARS = 60, MOST_CELLS = 40000, CURVE_POINTS = 200 };

struct policy_values {
    double *pi, *V; /* V is NULL if it is not finite */
    double J, best;
    double curve[CURVE_POINTS]; /* J against the first action's probability */
};

static const struct plg_policy *policy_of(const struct plg_solver *solver)
{
    return &plg_setup_of(solver)->policy;
}

static bool is_one_probability(const struct plg_policy *policy)
{
    return policy->env->mdp->one_probability || plg_finite_is_aliased(policy);
}

static double probability_at(size_t point)
{
    return ((double)point + 0.5) / CURVE_POINTS;
}

static enum plg_status trace_curve(const struct plg_finite_exact *f, const struct plg_work *work,
                                   struct plg_arena *arena, double *curve, struct plg_error *error)
{
    struct plg_values values = plg_values_alloc(f->mdp, f->exact.objective.gamma, arena);
    double *pi = PLG_NEW(arena, double, f->mdp->pairs);
    PLG_TRY(plg_arena_check(arena, "the policy's pane", error));
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        for (size_t pair = 0; pair < f->mdp->pairs; pair++)
            pi[pair] = pair % 2 ? 1 - probability_at(i) : probability_at(i);
        PLG_TRY(plg_values_find(&values, 0, pi, NULL, work, error));
        curve[i] = plg_dot(f->mdp->states, f->mdp->start, values.V);
    }
    return PLG_OK;
}

static enum plg_status find_values(struct plg_exact *exact, const double *theta,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   void **result, struct plg_error *error)
{
    const struct plg_finite_exact *f = plg_finite_exact_of(exact);
    struct policy_values *policy_values = *result = PLG_NEW(arena, struct policy_values, 1);
    double *pi = PLG_NEW(arena, double, f->mdp->pairs), *V = PLG_NEW(arena, double, f->mdp->states);
    PLG_TRY(plg_arena_check(arena, "the policy's pane", error));
    const enum plg_status status = plg_exact_value(exact, theta, work, error);
    if (status != PLG_OK && status != PLG_DIVERGED)
        return status;
    *policy_values = (struct policy_values){.pi = pi, .J = NAN};
    plg_copy(f->mdp->pairs, f->table->probability, pi);
    if (status == PLG_OK) {
        plg_copy(f->mdp->states, f->plain_V, policy_values->V = V);
        policy_values->J = exact->J;
    }
    if (!is_one_probability(exact->policy))
        return PLG_OK;
    PLG_TRY(plg_exact_optimum(exact, false, &policy_values->best, work, error));
    return trace_curve(f, work, arena, policy_values->curve, error);
}

static enum plg_status compute(struct plg_replay *replay, uint32_t variant,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    (void)variant;
    if (!policy_of(replay->solver)->env->mdp)
        return plg_policy_map_compute(replay->solver, work, arena, result, error);
    struct plg_arena scratch = {0};
    struct plg_exact *exact = plg_exact_for(plg_setup_of(replay->solver), &scratch);
    enum plg_status status = plg_arena_check(&scratch, "the policy's pane", error);
    if (status == PLG_OK)
        status = find_values(exact, replay->solver->theta, work, arena, result, error);
    plg_arena_free(&scratch);
    return status;
}

static void add_action_name(const struct plg_mdp *mdp, size_t a, struct plg_text *out)
{
    if (mdp->action_names)
        plg_text_add(out, "%.12s", mdp->action_names[a]);
    else
        plg_text_add(out, "%zu", a);
}

static void draw_curve(const struct plg_mdp *mdp, const struct policy_values *policy_values,
                       struct plg_pen pen, struct plg_figure *figure)
{
    plg_text_add(&figure->title, "J against P(%s)", mdp->action_names[0]);
    figure->x = (struct plg_axis){.fixed = true, .max = 1};
    struct plg_layer *line = plg_figure_add(figure, PLG_LINE, (struct plg_pen){0}, NULL);
    size_t top = 0;
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        const double p = probability_at(i), edge = 0.04; /* J runs off to infinity beyond it */
        if (p >= fmin(edge, *policy_values->pi) && p <= fmax(1 - edge, *policy_values->pi))
            plg_layer_point(line, p, policy_values->curve[i]);
        top = policy_values->curve[i] > policy_values->curve[top] ? i : top;
    }
    if (isfinite(policy_values->best)) {
        const struct plg_pen dashes = {.colour = PLG_GREY, .dash = PLG_DASHED};
        struct plg_layer *best = plg_figure_add(figure, PLG_RULES, dashes, "best");
        plg_layer_point(best, probability_at(top), 0);
        plg_layer_read(best, policy_values->best);
    }
    struct plg_layer *now = plg_figure_add(figure, PLG_POINTS, pen, "now");
    plg_layer_point(now, *policy_values->pi, policy_values->J);
    plg_layer_read(now, policy_values->J);
}

static void draw_arms(const struct plg_mdp *mdp, const struct policy_values *policy_values,
                      struct plg_figure *figure)
{
    plg_text_add(&figure->title, "π");
    figure->x = (struct plg_axis){.label = "arm",
                                  .whole = true,
                                  .fixed = true,
                                  .min = -0.6,
                                  .max = (double)mdp->actions - 0.4};
    figure->y = (struct plg_axis){.fixed = true, .max = 1};
    struct plg_layer *best = plg_figure_add(figure, PLG_BOXES, plg_series_pen(0), "best");
    struct plg_layer *others =
        plg_figure_add(figure, PLG_BOXES, (struct plg_pen){.colour = PLG_GREY}, NULL);
    for (size_t a = 0; a < mdp->actions; a++)
        plg_layer_span(plg_is_best_arm(mdp, a) ? best : others, (double)a - 0.4, 0, (double)a + 0.4,
                       policy_values->pi[a]);
    plg_layer_read(best, plg_best_arm_share(mdp, policy_values->pi));
}

/* A stack of probabilities for each state in which the policy acts. */
static void draw_stacks(const struct plg_scene *scene, const struct plg_mdp *mdp,
                        const struct policy_values *policy_values, struct plg_figure *figure)
{
    size_t shown[MOST_BARS], count = 0, acting = 0;
    const size_t most = plg_min(MOST_BARS, plg_max(4, (size_t)scene->columns - 10));
    for (size_t s = 0; s < mdp->states; s++)
        if (mdp->reachable[s] && !mdp->terminal[s] && acting++ < most)
            shown[count++] = s;
    plg_text_add(&figure->title, "π by state");
    if (count < acting)
        plg_text_add(&figure->note, "first %zu of %zu states", count, acting);
    figure->y = (struct plg_axis){.fixed = true, .max = 1};
    double height[MOST_BARS] = {0};
    const double half = 3 * count < most ? 0.4 : 0.5;
    struct plg_text name = {0};
    for (size_t a = 0; a < mdp->actions; a++, name.length = 0) {
        add_action_name(mdp, a, &name);
        struct plg_layer *layer =
            plg_figure_add(figure, PLG_BOXES, plg_series_pen(a),
                           mdp->actions <= PLG_SERIES_COLOURS ? plg_text_string(&name) : NULL);
        for (size_t i = 0; i < count; i++) {
            const double below = height[i];
            height[i] += policy_values->pi[shown[i] * mdp->actions + a];
            plg_layer_span(layer, (double)i - half, below, (double)i + half, height[i]);
        }
    }
    struct plg_layer *ticks = plg_figure_add(figure, PLG_X_TICKS, (struct plg_pen){0}, NULL);
    for (size_t i = 0; i < count; i += (count + 7) / 8, name.length = 0) {
        if (mdp->state_names)
            plg_text_add(&name, "%.10s", mdp->state_names[shown[i]]);
        else
            plg_text_add(&name, "%zu", shown[i]);
        plg_layer_add(ticks, (struct plg_datum){.x = (double)i, .text = plg_text_string(&name)});
    }
    plg_text_free(&name);
}

/* A picture has an arrow for each action, as long as it is likely. */
static void add_arrows(const struct plg_mdp *mdp, const double *pi, double x, double y,
                       struct plg_layer *arrows)
{
    static const double across[] = {[PLG_LEFT] = -1, [PLG_RIGHT] = 1, [PLG_UP] = 0};
    static const double up[] = {[PLG_DOWN] = -1, [PLG_UP] = 1};
    for (size_t a = 0; a < mdp->actions; a++) {
        const double length = 0.42 * sqrt(pi[a]);
        if (pi[a] > 0.05)
            plg_layer_span(arrows, x, y, x + length * across[mdp->grid.moves[a]],
                           y + length * up[mdp->grid.moves[a]]);
    }
}

/* Text has the likeliest action, or a dot while none stands out. */
static const char *likeliest_move(const struct plg_mdp *mdp, const double *pi)
{
    static const char *const glyphs[] = {"←", "↓", "→", "↑"};
    const size_t a = cblas_idamax((blasint)mdp->actions, pi, 1);
    return pi[a] > 1.02 / (double)mdp->actions ? glyphs[mdp->grid.moves[a]] : "·";
}

static void draw_grid(const struct plg_scene *scene, const struct plg_mdp *mdp,
                      const struct policy_values *policy_values, struct plg_figure *figure)
{
    const struct plg_grid *grid = &mdp->grid;
    const bool picture = plg_scene_is_fine(scene);
    const bool stacked = picture || scene->lines >= 3 * (int)grid->rows + 2;
    const bool numbered =
        policy_values->V && scene->columns >= (stacked ? 6 : 7) * (int)grid->columns;
    /* Arrows in cells of a few pixels cannot be read, and would take seconds to draw. */
    const bool legible =
        3 * (size_t)scene->columns >= grid->columns && 6 * (size_t)scene->lines >= grid->rows;
    plg_text_add(&figure->title, "π and V");
    if (picture && !legible)
        plg_text_add(&figure->note, "cells too small for arrows");
    figure->bare = true;
    figure->equal_aspect = picture;
    figure->x = (struct plg_axis){.fixed = true, .max = (double)grid->columns};
    figure->y = (struct plg_axis){.fixed = true, .max = (double)grid->rows};
    const struct plg_pen ink = {0}, grey = {.colour = PLG_GREY};
    struct plg_layer *heat = plg_figure_add(figure, PLG_HEAT, ink, policy_values->V ? "V" : NULL);
    struct plg_layer *walls = plg_figure_add(figure, PLG_BOXES, grey, NULL);
    struct plg_layer *arrows = plg_figure_add(figure, PLG_ARROWS, ink, NULL);
    struct plg_layer *labels = plg_figure_add(figure, PLG_LABELS, ink, NULL);
    struct plg_text text = {0};
    for (size_t s = 0; s < mdp->states; s++, text.length = 0) {
        const size_t row = s / grid->columns;
        const double x = (double)(s % grid->columns), y = (double)(grid->rows - 1 - row);
        struct plg_datum label = {.x = x + 0.5, .y = y + 0.5};
        if (grid->cells[s] == '#') {
            plg_layer_span(walls, x, y, x + 1, y + 1);
        } else if (mdp->terminal[s]) {
            plg_text_add(&text, "%c", grid->cells[s]);
        } else if (mdp->reachable[s]) {
            const double *pi = policy_values->pi + s * mdp->actions;
            if (policy_values->V)
                plg_layer_add(heat,
                              (struct plg_datum){x, y, x + 1, y + 1, policy_values->V[s], NULL});
            if (picture && legible)
                add_arrows(mdp, pi, label.x, label.y, arrows);
            if (!picture && numbered && stacked)
                plg_layer_add(
                    labels, (struct plg_datum){label.x, y + 0.7, .text = likeliest_move(mdp, pi)});
            else if (!picture)
                plg_text_add(&text, "%s%s", likeliest_move(mdp, pi),
                             numbered && scene->columns >= 9 * (int)grid->columns ? " " : "");
            if (numbered)
                plg_text_add(&text, "%s", plg_number_brief(policy_values->V[s], 2).text);
            if (numbered && stacked)
                label = (struct plg_datum){.x = x + (picture ? 0.25 : 0.5),
                                           .y = y + (picture ? 0.12 : 0.3)};
        }
        label.text = plg_text_string(&text);
        if (text.length)
            plg_layer_add(labels, label);
    }
    plg_text_free(&text);
}

static void draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_policy *policy = policy_of(scene->run->solver);
    const struct plg_mdp *mdp = policy->env->mdp;
    if (!mdp) {
        plg_policy_map_draw(scene, figure);
        return;
    }
    const struct policy_values *policy_values = plg_scene_result(scene, scene->update, 0, figure);
    if (!policy_values)
        plg_text_add(&figure->title, "π");
    else if (is_one_probability(policy))
        draw_curve(mdp, policy_values, scene->pens[scene->run_count - 1], figure);
    else if (mdp->grid.cells && mdp->states <= MOST_CELLS)
        draw_grid(scene, mdp, policy_values, figure);
    else if (plg_is_bandit(mdp))
        draw_arms(mdp, policy_values, figure);
    else
        draw_stacks(scene, mdp, policy_values, figure);
}

const struct plg_pane plg_pane_policy = {
    .name = "policy",
    .help = "What the policy does. A finite task has arrows and values on a grid, or bars. A "
            "control task has the action as a colour over two components of the observation, with "
            "visited states as dots; axes= chooses the two.",
    .picture = true,
    .applies = plg_solver_has_policy,
    .draw = draw,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
};
