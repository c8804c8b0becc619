#include <stdio.h>
#include <string.h>
#include <time.h>

#include "screen/session.h"

#define CURVE "(\xE2[\xA0-\xA3].){8}"

TestSuite(panes, .fini = session_free);

static void start(void)
{
    session_start((struct launch){0});
    await("^ polgrad> ");
}

Test(panes, show_a_run_as_it_learns)
{
    start();
    await("cartpole · srvr-npg · run 1 +η [0-9.]+ +N [0-9]+ +B [0-9]+ +m [0-9]+ +H 100.*ready");
    await("Type run");
    await("η step size, N batch size");
    await("How good the step was");
    cr_expect(session.alternate && any_colour() && !shows(CURVE));
    type("set ref_samples=64; run 2000 traj\r");
    await("paused");
    await("^ return .* [0-9]{3,4} .*target");
    await("1000┤.*" CURVE);
    await("└0─.*traj─+2000");
    await("‖∇Jᴴ‖");
    await("‖w−w\\*‖/‖w\\*‖ +grey: unresolved");
    await("░░ floor");

    type("algo pg; run 500 traj\r");
    await("2 pg [0-9]+");
    await("1 srvr-npg [0-9]+");
    cr_expect_not(shows("run 2 .* m [0-9]"), "m does not apply to pg");
    type("plot kl x=update smooth=5\r");
    await("^ KL +smoothed over 5 updates");
    await_gone("‖w−w");
}

static VTermScreenCell cell_at(int line, int column)
{
    VTermScreenCell cell;
    vterm_screen_get_cell(vterm_obtain_screen(session.terminal), (VTermPos){line, column}, &cell);
    return cell;
}

Test(panes, a_curve_keeps_its_colour_beside_the_worst_possible)
{
    start();
    type("env twostate; algo pg estimator=exact eta=0.0006; run 100\r");
    await("paused");
    type("bound 4.6\r");
    await("worst possible");
    await("└0─.*updates");
    int column = 0, coloured = 0;
    while (column < 79 && cell_at(1, column).chars[0] != 'J')
        column++;
    const VTermScreenCell legend = cell_at(1, column);
    for (int i = 3 * 80; i < 20 * 80; i++) {
        const VTermScreenCell cell = cell_at(i / 80, i % 80);
        coloured += cell.chars[0] >> 8 == 0x28 && vterm_color_is_equal(&cell.fg, &legend.fg);
    }
    cr_expect(legend.chars[0] == 'J' && coloured > 60, "%d cells", coloured);
}

Test(panes, a_set_during_a_run_takes_effect_and_is_marked)
{
    start();
    type("set pace=20 budget=1e5traj ref_samples=64; plot return x=update\r" KEY_F5);
    await("▶ running");
    await("update [1-9].*steps/s.*%");
    type("set eta=0.0");
    await("polgrad> set eta=0.0 ");
    type("03\r");
    await("η 0.003 .*▶ running");
    await("▲η=0.003|η=0.003▲");
    const double changed = await_number("━ update ([0-9]+) ");
    while (await_number("━ update ([0-9]+) ") < changed + 2)
        take_output(20);
    type(KEY_F5);
    await("paused");
    await("KL 0.00[1-3]");
}

Test(panes, a_long_look_shows_its_progress_or_its_time_and_control_c_stops_it)
{
    session_start((struct launch){0});
    type("plot return; run 3; eval 1e8\r");
    await("[0-9] s · Ctrl-C stops");
    type(CONTROL_C);
    await("stopped");
    type("set ref_samples=1e6; export a.csv w_error\r");
    await(" [0-9]+% [■·]");
}

Test(panes, control_c_stops_a_run_and_keeps_it)
{
    start();
    type("run 1e8\r");
    await("▶ running");
    await("━ update [1-9]");
    type(CONTROL_C);
    await("paused");
    await("stopped");
    char status[64];
    snprintf(status, sizeof status, "━ update %.0f ", await_number("^ update ([0-9]+) ·") - 1);
    type("back 1\r");
    await("rewound");
    await(status);
    type("half a line");
    await("polgrad> half a line");
    type(CONTROL_C);
    await_gone("half a line");
}

Test(panes, follow_the_size_of_the_window)
{
    session_start((struct launch){.environment = PLG_WORDS("COLUMNS", "80", "LINES", "24")});
    type("run 10\rkept");
    await("polgrad> kept");
    resize(200, 50);
    await("^.{180,}paused");
    await("(.*\n){49} polgrad> kept");
    resize(10, 3);
    await("^>kept");
    resize(1, 1);
    look(50);
    resize(80, 24);
    await("(.*\n){23} polgrad> kept");
    await("^ return ");
}

Test(panes, the_welcome_wraps_between_words)
{
    start();
    resize(64, 24);
    await("watch to see it act, lesson to *\n learn, or help");
}

Test(panes, a_long_reply_gets_room_and_gives_it_back)
{
    start();
    type("list metrics\r");
    await("PgDn for more");
    await("^ +name ");
    await_gone("└0─");
    for (int i = 0; i < 20; i++)
        type(KEY_PAGE_DOWN);
    await("Enter for the panes");
    type("\r");
    await("└0─");
    type(KEY_F6);
    await("^ estimate +u");
}

Test(panes, the_cursor_takes_the_arrow_keys_and_reads_values)
{
    start();
    type("env garnet; run 30; plot return w_error\r");
    await("paused");
    type("cursor\r" KEY_LEFT KEY_LEFT KEY_LEFT KEY_RIGHT);
    await("cursor at update 28 .*return [0-9]");
    type("\rprobe at=28\r");
    const double measured = await_number("‖w−w\\*‖ ([0-9.e+-]+) ·");
    const double read = await_number(" error ([0-9.e-]+) ");
    cr_expect_float_eq(read, measured, 0.006 * measured, "%s", look(0));
    type("cursor\r");
    await("Esc put it away");
    type("\033");
    await("━ update 30 ");
    await("polgrad> ");
}

Test(panes, watch_plays_every_control_and_grid_task)
{
    const char *const *tasks =
        PLG_WORDS("cartpole", "CartPole-v0", "CartPole-v1", "mountaincar", "MountainCar-v0",
                  "MountainCarContinuous-v0", "Pendulum-v1", "Acrobot-v1", "lqr", "grid",
                  "FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v3", "chain");
    start();
    type("watch; layout projector\r");
    for (; *tasks; tasks++) {
        struct plg_text line = {0}, header = {0};
        plg_text_add(&line, "env %s\r", *tasks);
        plg_text_add(&header, "^ %s · .*\n.*update 0 +t [1-9]", *tasks);
        type(line.data);
        await(header.data);
        await("\xE2[\xA0-\xA3]|●|\\[ \\]");
        plg_text_free(&line);
        plg_text_free(&header);
    }
}

static struct plg_text read_home_file(const char *name)
{
    struct plg_text path = {0}, bytes = {0};
    plg_text_add(&path, "%s/%s", session.home, name);
    FILE *file = fopen(path.data, "rb");
    cr_assert(file, "no %s:\n%s", name, look(0));
    for (int byte; (byte = fgetc(file)) != EOF;)
        plg_text_add(&bytes, "%02x", byte);
    fclose(file);
    plg_text_free(&path);
    return bytes;
}

Test(panes, looking_leaves_theta_as_it_is_in_batch)
{
    start();
    type("set pace=100 budget=600traj ref_samples=64; watch; plot -w_gain +kl smooth=3\rrun\r");
    await("update [1-9].* t [0-9]+ +return");
    await("paused");
    type("export live.npy; quit\r");
    cr_assert_eq(session_end(), 0);
    session_start((struct launch){
        .arguments = PLG_WORDS(POLGRAD, "--threads=1", "-c", "run 600traj; export batch.npy")});
    cr_assert_eq(session_end(), 0);
    struct plg_text live = read_home_file("live.npy"), batch = read_home_file("batch.npy");
    cr_expect_gt(live.length, 1000);
    cr_expect_str_eq(live.data, batch.data);
    plg_text_free(&live);
    plg_text_free(&batch);
}

Test(panes, smoothing_changes_the_picture_and_not_the_data)
{
    const char *commands = "run 40; plot return; export raw.csv; export raw.png;"
                           "plot smooth=9; export smooth.csv; export smooth.png";
    session_start((struct launch){.arguments = PLG_WORDS(POLGRAD, "--json", "-c", commands)});
    cr_assert_eq(session_end(), 0, "%s", look(0));
    const char *const names[] = {"raw.csv", "smooth.csv", "raw.png", "smooth.png"};
    struct plg_text files[4];
    for (size_t i = 0; i < 4; i++)
        files[i] = read_home_file(names[i]);
    cr_expect(strcmp(files[0].data, files[1].data) == 0);
    cr_expect(strcmp(files[2].data, files[3].data) != 0);
    for (size_t i = 0; i < 4; i++)
        plg_text_free(&files[i]);
}

#ifdef __linux__
Test(panes, an_idle_workbench_never_wakes)
{
    start();
    type("set ref_samples=64; run 20\r");
    await("‖∇Jᴴ‖ [0-9]");
    clockid_t clock;
    cr_assert_eq(clock_getcpuclockid(session.pid, &clock), 0);
    struct timespec before, after = {0};
    int tries = 0;
    do {
        cr_assert_lt(tries++, 100, "it keeps using the processor");
        before = after;
        look(400);
        clock_gettime(clock, &after);
    } while (after.tv_sec != before.tv_sec || after.tv_nsec != before.tv_nsec);
}
#endif

Test(panes, stand_above_the_whole_table_of_a_long_episode_and_play_it)
{
    session_start((struct launch){0});
    type("env mountaincar algo=pg N=4 pace=0; run 2\r");
    await("update 2 · ");
    type("episode 3\r");
    await("^ trajectory 3 of 4, update 2: 1000 steps");
    await("^ +t +x +speed +action .* weight");
    await("^ 999 ");
    await("^ pulled u furthest");
    await("trajectory 3 .*‖g‖ +of each");
    type("watch\r");
    await("trajectory 3 +t [1-9]");
    type("step\r");
    await("update 3 +t [0-9]|first g");
    await_gone("trajectory 3 +t ");
}
