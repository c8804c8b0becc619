/* The policy pane on control tasks, read from its figure, for policies that are known by hand. */
#include <math.h>
#include <string.h>

#include "shell/support.h"
#include "view/view.h"

static struct plg_page page;

static void end(void)
{
    plg_page_free(&page);
    session_end();
}

TestSuite(policy_map, .init = session_begin, .fini = end, .timeout = 300);

static const struct plg_figure *figure_after(const char *commands)
{
    struct plg_view *view = plg_shell_view(session_shell());
    const struct plg_box box = {0, 0, 100, 30};
    struct plg_error error;
    succeed("%s", commands);
    plg_page_compose(&page, view, NULL, box, PLG_IN_PICTURE);
    cr_assert_eq(plg_page_complete(&page, &(struct plg_work){0}, &error), PLG_OK);
    plg_page_compose(&page, view, NULL, box, PLG_IN_PICTURE);
    cr_assert_eq(page.figures->message.length, 0, "%s", page.figures->message.data);
    return page.figures;
}

static void expect_heat(const struct plg_figure *figure, const char *across, const char *up,
                        double (*expected)(double x, double y))
{
    const struct plg_layer *heat = plg_figure_find(figure, PLG_HEAT);
    cr_assert(heat && heat->count > 100 && plg_figure_find(figure, PLG_POINTS)->count > 100);
    cr_assert_str_eq(figure->x.label, across);
    cr_assert_str_eq(figure->y.label, up);
    for (const struct plg_datum *d = heat->data; d < heat->data + heat->count; d++)
        if (!isnan(d->x))
            cr_assert_float_eq(d->value, expected((d->x + d->x2) / 2, (d->y + d->y2) / 2), 1e-4);
}

#define LINEAR " policy=linear scale_obs=off learn_scale=off learn_sigma=off theta="

static double chance_of_right(double speed, double spin)
{
    return 1 / (1 + exp(-0.5 * speed - 2 * spin));
}

Test(policy_map, finds_the_two_components_that_the_policy_reads)
{
    expect_heat(figure_after("env CartPole-v1" LINEAR "0,0,0,0.5,0,0,0,2,0,0; plot policy"),
                "speed", "spin", chance_of_right);
}

static double torque(double angle, double spin)
{
    return fmax(-2, fmin(cos(angle) - 3 * sin(angle) - 0.5 * spin, 2));
}

static double torque_turned(double spin, double angle)
{
    return torque(angle, spin);
}

Test(policy_map, joins_a_cosine_and_a_sine_and_takes_the_axes_that_are_named)
{
    expect_heat(figure_after("env Pendulum-v1" LINEAR "1,-3,-0.5,0; plot policy"), "angle", "spin",
                torque);
    expect_heat(figure_after("plot axes=spin,angle"), "spin", "angle", torque_turned);
    fail_with("one or two of cos, sin, spin", "plot policy axes=height");
    fail_with("states are vectors", "env garnet; plot policy axes=0,1");
}

static double windy_torque(double angle, double quarter_spin)
{
    return torque(angle, 4 * quarter_spin);
}

Test(policy_map, gives_actions_in_the_units_of_a_task_file)
{
    expect_heat(figure_after("env windy" LINEAR "0.5,-1.5,-1,0; plot policy"), "angle", "spin/4",
                windy_torque);
}

static double feedback(double x, double y)
{
    return -0.3 * x - 0.8 * y;
}

Test(policy_map, draws_an_lqr_over_a_plane_or_along_a_line)
{
    expect_heat(figure_after("env lqr learn_sigma=off theta=-0.3,-0.8; plot policy"), "s0", "s1",
                feedback);
    const struct plg_layer *line = plg_figure_find(figure_after("plot axes=1"), PLG_LINE);
    const struct plg_datum *first = line->data, *last = line->data + line->count - 1;
    cr_expect_float_eq((last->y - first->y) / (last->x - first->x), -0.8, 1e-4);
}

Test(policy_map, draws_a_plug_in_and_several_actions)
{
    cr_expect(plg_figure_find(figure_after("env Acrobot-v1; run 2; plot policy"), PLG_BOXES));
    cr_expect(figure_after("env '" TEST_BUILD_DIR "/tests/countdown.so'; plot policy")->layers);
}

Test(policy_map, a_grid_has_arrows_only_where_its_cells_have_room_for_them)
{
    char row[401];
    for (size_t width = 40; width <= 400; width *= 10) {
        memset(row, '.', width);
        row[0] = 'S';
        row[width - 1] = 'G';
        write_file("row.map", row, width);
        const struct plg_figure *figure = figure_after("env row.map; plot policy");
        const struct plg_layer *arrows = plg_figure_find(figure, PLG_ARROWS);
        cr_expect_eq(arrows ? arrows->count : 0, width == 40 ? 4 * (width - 1) : 0);
    }
}
