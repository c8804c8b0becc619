/* What the panes hold, against the run's own history. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "shell/shell.h"
#include "view/level_sets.h"
#include "view/series.h"
#include "view/view.h"

static struct plg_shell *shell;
static struct plg_page page;

static void ignore(void *context, enum plg_style style, const char *line)
{
    (void)context, (void)style, (void)line;
}

static void start(void)
{
    const struct plg_front front = {.print = ignore, .json = true};
    struct plg_error error;
    cr_assert_eq(plg_shell_alloc(&(struct plg_launch){.threads = 1}, &front, &shell, &error),
                 PLG_OK);
}

static void stop(void)
{
    plg_page_free(&page);
    plg_shell_free(shell);
}

TestSuite(view, .init = start, .fini = stop);

static void enter(const char *commands)
{
    plg_shell_type(shell, commands);
    plg_shell_drain(shell);
}

/* Gives the first pane's last line, which is the current run's. */
static const struct plg_layer *compose(const char *commands, double columns)
{
    enter(commands);
    cr_assert_not(plg_shell_activity(shell).failed, "%s", commands);
    plg_page_compose(&page, plg_shell_view(shell), NULL, (struct plg_box){0, 0, columns, 40},
                     PLG_IN_TEXT);
    const struct plg_layer *line = NULL;
    for (const struct plg_layer *layer = page.figures[0].layers; layer; layer = layer->next)
        line = layer->kind == PLG_LINE ? layer : line;
    cr_assert(line);
    return line;
}

static double return_at(uint32_t update)
{
    const struct plg_run *run = plg_shell_lab(shell)->current;
    struct plg_column column;
    cr_assert(plg_column_named(run->solver, "return", &column));
    return plg_run_value(run, column, update);
}

Test(view, smoothing_is_the_mean_of_the_last_updates_and_says_so)
{
    const struct plg_layer *line = compose("run 40; plot return x=update smooth=7", 100);
    cr_assert_eq(line->count, 40);
    for (uint32_t update = 1; update <= 40; update++) {
        const uint32_t first = update > 7 ? update - 6 : 1;
        double sum = 0;
        for (uint32_t k = first; k <= update; k++)
            sum += return_at(k);
        cr_expect_eq(line->data[update - 1].x, update);
        cr_expect_float_eq(line->data[update - 1].y, sum / (update - first + 1), 1e-9);
    }
    cr_expect_eq(line->reading, return_at(40));
    cr_expect_str_eq(page.figures[0].note.data, "smoothed over 7 updates");
}

Test(view, thinning_keeps_the_extremes)
{
    const struct plg_layer *line =
        compose("env bandit noise=1; algo pg N=1; run 5000; plot return", 30);
    cr_expect_leq(line->count, 60);
    double least = INFINITY, most = -INFINITY, least_drawn = INFINITY, most_drawn = -INFINITY;
    for (uint32_t update = 1; update <= 5000; update++) {
        least = fmin(least, return_at(update));
        most = fmax(most, return_at(update));
    }
    const struct plg_layer *spread = plg_figure_find(&page.figures[0], PLG_SEGMENTS);
    for (size_t i = 0; i < spread->count; i++) {
        least_drawn = fmin(least_drawn, spread->data[i].y);
        most_drawn = fmax(most_drawn, spread->data[i].y2);
    }
    cr_expect_eq(least_drawn, least);
    cr_expect_eq(most_drawn, most);
}

Test(view, the_curve_ends_where_the_run_stands_and_is_read_at_the_cursor)
{
    const struct plg_layer *line = compose("run 30; back 10; plot return x=update; cursor 7", 100);
    cr_expect_eq(line->data[line->count - 1].x, 20);
    cr_expect_eq(line->reading, return_at(7));
    cr_expect_eq(plg_figure_find(&page.figures[0], PLG_CURSOR)->data[0].x, 7);
}

static void expect_panes(const char *commands, const char *expected)
{
    struct plg_text panes = {0};
    enter(commands);
    plg_view_panes(plg_shell_view(shell), &panes);
    cr_expect_str_eq(plg_text_string(&panes), expected, "%s gave %s", commands, panes.data);
    plg_text_free(&panes);
}

Test(view, plot_chooses_panes_and_a_mistake_changes_nothing)
{
    expect_panes("plot kl, return+score", "kl return+score");
    expect_panes("plot +ess -kl log", "return+score:log ess:log");
    expect_panes("algo pg", "return+score:log");
    for (const char *const *wrong =
             PLG_WORDS("plot kl retrun", "plot kl x=miles", "plot kl smooth=0.9",
                       "plot -return+score", "plot kl contours", "plot kl y=1");
         *wrong; wrong++)
        expect_panes(*wrong, "return+score:log");
    expect_panes("env grid; plot gap kl; env cartpole", "return grad_norm w_relative w_gain");
    expect_panes("plot kl; plot auto +kl", "return grad_norm w_relative w_gain kl");
    expect_panes("plot kl; plot auto log", "return:log grad_norm:log w_relative:log w_gain:log");
    expect_panes("plot kl; plot auto", "return grad_norm w_relative w_gain");
}

Test(view, panes_never_overlap_or_leave_the_page)
{
    enter("env grid; plot return policy gap kl score length w_norm grad_norm J");
    for (const char *const *layout = PLG_WORDS("layout auto", "layout rows", "layout columns",
                                               "layout auto; plot policy gap kl");
         *layout; layout++) {
        enter(*layout);
        for (int size = 1; size < 400; size++) {
            const struct plg_box box = {1, 2, 2 + size * 7 % 211, 3 + size % 53};
            plg_page_compose(&page, plg_shell_view(shell), NULL, box, PLG_IN_TEXT);
            bool sound = page.count > 0;
            for (const struct plg_box *a = page.boxes; a < page.boxes + page.count; a++) {
                sound &= box.left <= a->left && a->left < a->right && a->right <= box.right &&
                         box.top <= a->top && a->top < a->bottom && a->bottom <= box.bottom;
                for (const struct plg_box *b = page.boxes; b < a; b++)
                    sound &= b->right <= a->left || b->bottom <= a->top;
            }
            cr_assert(sound, "%s in %g × %g", *layout, box.right, box.bottom);
        }
    }
}

/* Of the first pane's line whose name ends so. */
static enum plg_colour colour_after(const char *commands, const char *name)
{
    compose(commands, 120);
    for (const struct plg_layer *layer = page.figures[0].layers; layer; layer = layer->next) {
        const char *last = layer->label ? strrchr(layer->label, ' ') : NULL;
        if (layer->kind == PLG_LINE && layer->label &&
            !strcmp(last ? last + 1 : layer->label, name))
            return layer->pen.colour;
    }
    cr_assert_fail("%s shows no %s", commands, name);
    return PLG_INK;
}

Test(view, an_algorithm_keeps_its_colour_from_screen_to_screen)
{
    const enum plg_colour npg = colour_after("algo npg; run 2; algo pg; run 2; plot return", "npg");
    const enum plg_colour pg = colour_after("plot return", "pg");
    cr_expect_neq(npg, pg);
    cr_expect_eq(colour_after("compare pg npg seeds=1 budget=20traj", "npg"), npg);
    cr_expect_eq(colour_after("compare npg:N=5 trpo pg seeds=1 budget=20traj", "pg"), pg);
    cr_expect_eq(compose("algo npg; run 1; plot return runs=1", 120)->pen.colour, npg);
}

Test(view, an_estimator_keeps_its_colour_from_screen_to_screen)
{
    const enum plg_colour gpomdp =
        colour_after("variance reinforce gpomdp samples=100; plot errors", "gpomdp");
    cr_expect_neq(colour_after("plot errors", "reinforce"), gpomdp);
    cr_expect_eq(colour_after("variance gpomdp gpomdp+mean samples=100; plot errors", "gpomdp"),
                 gpomdp);
}

Test(view, any_names_get_pens_that_differ_and_keep_their_colours)
{
    const char *const names[] = {"mine", "pg",  "mine", "v1", "v7",  "ppo", "pg",
                                 "δ",    "npg", "",     "pg", "v13", "pg",  "My_Own"};
    struct plg_pen pens[PLG_COUNT_OF(names)];
    plg_name_pens(PLG_COUNT_OF(names), names, pens);
    for (size_t i = 0; i < PLG_COUNT_OF(names); i++) {
        bool first = true;
        for (size_t j = 0; j < i; j++) {
            cr_expect(pens[i].colour != pens[j].colour || pens[i].dash != pens[j].dash);
            first &= strcmp(names[i], names[j]) != 0;
        }
        cr_expect(!first || pens[i].colour == plg_name_colour(names[i]));
    }
    cr_expect_eq(plg_name_colour("My_Own"), plg_name_colour("my-own"));
}

Test(view, every_curve_of_a_long_sweep_has_a_name)
{
    compose("env bandit; sweep eta=0.001..1:9 seeds=1 budget=20traj", 120);
    size_t named = 0;
    for (const struct plg_layer *layer = page.figures[0].layers; layer; layer = layer->next)
        named += layer->kind == PLG_LINE && layer->label;
    cr_expect_eq(named, 9);
}

Test(view, a_level_of_a_bowl_is_a_circle_around_its_area)
{
    enum { SIDE = 41 };
    static double values[SIDE * SIDE];
    for (size_t i = 0; i < SIDE; i++)
        for (size_t j = 0; j < SIDE; j++)
            values[i * SIDE + j] = -hypot((double)i / 10 - 2, (double)j / 10 - 2);
    struct plg_figure figure = {0};
    struct plg_layer *lines = plg_figure_add(&figure, PLG_SEGMENTS, (struct plg_pen){0}, NULL);
    struct plg_layer *above = plg_figure_add(&figure, PLG_REGION, (struct plg_pen){0}, NULL);
    plg_surface_trace(&(struct plg_surface){SIDE, values, {-2, -2}, {2, 2}}, -1.47, lines, above);
    double length = 0, area = 0;
    for (const struct plg_datum *d = lines->data; d < lines->data + lines->count; d++)
        length += hypot(d->x2 - d->x, d->y2 - d->y);
    for (size_t i = 0, first = 0; i < above->count; i++) {
        if (isnan(above->data[i].x)) {
            first = i + 1;
            continue;
        }
        const struct plg_datum a = above->data[i];
        const struct plg_datum b = above->data[isnan(above->data[i + 1].x) ? first : i + 1];
        area += (a.x * b.y - b.x * a.y) / 2;
    }
    cr_expect_float_eq(length, 2 * M_PI * 1.47, 0.02);
    cr_expect_float_eq(area, M_PI * 1.47 * 1.47, 0.02);
    plg_figure_free(&figure);
}

static void compose_whole(const char *commands)
{
    enter(commands);
    cr_assert_not(plg_shell_activity(shell).failed, "%s", commands);
    const struct plg_box box = {0, 0, 160, 40};
    struct plg_error error;
    plg_page_compose(&page, plg_shell_view(shell), NULL, box, PLG_IN_TEXT);
    cr_assert_eq(plg_page_complete(&page, &(struct plg_work){0}, &error), PLG_OK);
    plg_page_compose(&page, plg_shell_view(shell), NULL, box, PLG_IN_TEXT);
}

static const struct plg_layer *labelled(const char *label)
{
    const struct plg_layer *layer = page.figures[0].layers;
    while (layer && !(layer->label && strcmp(layer->label, label) == 0))
        layer = layer->next;
    return layer;
}

Test(view, an_unresolved_point_is_drawn_apart_from_its_curve)
{
    compose_whole(
        "algo npg eta=0.02 N=10 ref_samples=200 ref_limit=0; run 16; plot w_gain x=update");
    const struct plg_run *run = plg_shell_lab(shell)->current;
    const struct plg_layer *line = labelled("gain"), *grey = labelled("unresolved");
    struct plg_column resolved;
    cr_assert(plg_column_named(run->solver, "resolved", &resolved));
    cr_assert(line && grey && grey->count > 0 && grey->count < line->count);
    size_t left_out = 0;
    for (size_t i = 0; i < line->count; i++) {
        const bool noise = plg_run_value(run, resolved, (uint32_t)line->data[i].x) == 0;
        cr_expect_eq(isnan(line->data[i].y) != 0, noise);
        if (noise)
            cr_expect_eq(grey->data[left_out++].x, line->data[i].x);
    }
    cr_expect_eq(left_out, grey->count);
}

Test(view, panes_say_what_they_are_and_when_u_is_biased)
{
    compose_whole("set ref_samples=16 gamma_t=off");
    for (size_t i = 0; i < page.count; i++)
        cr_expect_gt(page.figures[i].message.length, 40);
    compose_whole("run 1; plot grad_norm");
    cr_expect_str_eq(page.figures[0].note.data, "u is biased by design: gamma_t=off");
    compose_whole("set gamma_t=on; run 1");
    cr_expect_eq(page.figures[0].note.length, 0);
}

Test(view, the_cloud_keeps_the_estimators_that_were_asked_for)
{
    compose_whole(
        "env garnet; plot cloud; variance gpomdp+3 gpomdp+exact samples=200 batch=5; run 2");
    cr_expect_str_eq(page.figures[0].note.data, "update 2, batches of 5");
    cr_expect(labelled("gpomdp+3") && labelled("gpomdp+exact") && !labelled("reinforce"));
    compose_whole("env cartpole H=5");
    cr_expect(labelled("reinforce") && !labelled("gpomdp+3"));
}

Test(view, a_small_pane_draws_only_the_runs_that_it_can_name)
{
    enter("run 1; algo pg; run 1; algo npg; run 1; algo trpo; run 1; algo ppo; run 1; plot return");
    plg_page_compose(&page, plg_shell_view(shell), NULL, (struct plg_box){0, 0, 40, 8},
                     PLG_IN_TEXT);
    size_t curves = 0;
    for (const struct plg_layer *layer = page.figures[0].layers; layer; layer = layer->next)
        curves += layer->kind == PLG_LINE;
    cr_expect_eq(curves, 2);
    cr_expect_str_eq(page.figures[0].note.data, "2 of 5 runs");
}
