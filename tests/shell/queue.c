/* The order in which typed lines run, and saving as one goes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "shell/command.h"
#include "shell/support.h"

static struct plg_shell *shell;
static struct plg_text screen;

static void print(void *context, enum plg_style style, const char *line)
{
    (void)context, (void)style;
    for (const char *at = line; *at; at++)
        if ((unsigned char)*at < ' ')
            cr_assert_fail("a control character in %s", line);
    plg_text_add(&screen, "%s\n", line);
}

static struct plg_shell *launch(bool resume)
{
    static const struct plg_front front = {.print = print, .interactive = true};
    struct plg_shell *made;
    struct plg_error error;
    cr_assert_eq(plg_shell_alloc(&(struct plg_launch){2, resume, NULL}, &front, &made, &error),
                 PLG_OK);
    plg_shell_poll(made);
    plg_shell_drain(made);
    return made;
}

static void begin(void)
{
    char folder[256];
    session_begin();
    cr_assert(getcwd(folder, sizeof folder) && setenv("XDG_STATE_HOME", folder, 1) == 0);
    shell = launch(false);
}

static void end(void)
{
    plg_shell_free(shell);
    plg_text_free(&screen);
    free(output_of(0, "rm -r polgrad"));
    session_end();
}

TestSuite(queue, .init = begin, .fini = end, .timeout = 300);

static struct plg_standing standing(void)
{
    return plg_run_standing(plg_shell_lab(shell)->current);
}

static bool shows(const char *text)
{
    return strstr(plg_text_string(&screen), text);
}

#define POLL_UNTIL(condition)                                        \
    for (plg_shell_poll(shell); !(condition); plg_shell_poll(shell)) \
    usleep(200)

static void type(const char *line)
{
    plg_shell_type(shell, line);
    plg_shell_drain(shell);
}

Test(queue, quick_lines_are_never_lost)
{
    for (size_t i = 0; i < 10; i++) {
        plg_shell_type(shell, "step");
        plg_shell_poll(shell);
    }
    type("status");
    cr_assert(standing().update == 10 && shows("algo srvr-npg · update 10"));
}

Test(queue, looking_goes_ahead_of_a_run_and_changing_stops_it)
{
    plg_shell_type(shell, "run 1e9; say never");
    plg_shell_type(shell, "set eta=0.002; status");
    POLL_UNTIL(shows("algo srvr-npg"));
    const uint32_t seen = standing().update;
    POLL_UNTIL(standing().update > seen + 1);
    uint32_t last;
    struct plg_plan *plan = plg_run_plan_at(plg_shell_lab(shell)->current, seen + 2, &last);
    cr_assert(plg_config_is(&plan->config, "eta", "0.002") && standing().training);
    plg_plan_release(plan);

    type("back 2");
    cr_assert(standing().update == standing().end - 2 && shows("stopped") && !shows("never"));
}

Test(queue, pause_and_interrupt_stop_anything)
{
    plg_shell_type(shell, "step 1e9");
    POLL_UNTIL(standing().update > 0);
    plg_shell_type(shell, "say typed ahead");
    type("pause");
    cr_assert(shows("typed ahead") && !standing().training);

    plg_shell_type(shell, "eval 1e8; say never");
    plg_shell_type(shell, "say never");
    plg_shell_poll(shell);
    cr_assert(plg_shell_interrupt(shell));
    plg_shell_drain(shell);
    cr_assert(!shows("never") && !plg_shell_interrupt(shell) && !plg_shell_activity(shell).failed);
}

Test(queue, a_change_of_start_ends_the_old_run)
{
    plg_shell_type(shell, "run 1e9");
    POLL_UNTIL(standing().update > 0);
    type("set seed=2");
    cr_assert(plg_shell_lab(shell)->run_count == 2 && standing().end == 0);
}

Test(queue, only_a_plain_run_is_paced)
{
    const double started = plg_clock();
    type("set pace=50 budget=6updates; run");
    cr_assert(standing().update == 6 && plg_clock() - started > 0.09);
    type("set pace=0.001; run 6");
    cr_assert_eq(standing().update, 12);
}

Test(queue, a_script_waits_and_goes_on_from_its_own_run)
{
    const char script[] = "run 3; wait; run 1; wait; expect update<5; say the end";
    write_file("lesson.plg", script, strlen(script));
    type("source lesson.plg");
    type("algo pg; run 9; oops");
    cr_assert(plg_shell_activity(shell).waiting);
    type("");
    cr_assert(plg_shell_lab(shell)->current->id == 1 && standing().update == 4);
    type("run 20");
    type("");
    cr_assert(shows("the end") && !plg_shell_activity(shell).waiting);
    cr_assert_eq(plg_run_standing(plg_lab_run(plg_shell_lab(shell), 1)).update, 24);
}

Test(queue, a_paused_script_waits)
{
    const char script[] = "run 1e9; say the end";
    write_file("lesson.plg", script, strlen(script));
    plg_shell_type(shell, "source lesson.plg");
    POLL_UNTIL(standing().update > 0);
    type("pause");
    cr_assert(plg_shell_activity(shell).waiting && !shows("the end"));
    type("");
    cr_assert(shows("the end"));
}

static uint32_t resumed_update(void)
{
    struct plg_shell *other = launch(true);
    const uint32_t update = plg_run_standing(plg_shell_lab(other)->current).update;
    plg_shell_free(other);
    return update;
}

Test(queue, work_is_saved_as_it_goes_and_two_at_once_keep_apart)
{
    cr_assert(isinf(plg_shell_poll(shell)), "an idle shell sleeps");
    type("run 5");
    POLL_UNTIL(system(POLGRAD " --resume -c 'expect update>=5' >/dev/null 2>&1") == 0);

    struct plg_shell *second = launch(false);
    plg_shell_type(second, "run 8");
    plg_shell_drain(second);
    plg_shell_free(second);
    plg_shell_free(launch(false)); /* nothing was done, so nothing is saved */
    type("run 1");
    cr_assert_eq(resumed_update(), 8, "the first is still in use");
    plg_shell_free(shell);
    shell = launch(true);
    cr_assert_eq(standing().update, 6);
}

Test(queue, opening_keeps_what_it_replaces)
{
    type("run 2; save old.workspace; run 7; open old.workspace");
    cr_assert_eq(standing().update, 2);
    type("open");
    cr_assert_eq(standing().update, 9);
}

Test(queue, random_lines_at_random_moments_break_nothing)
{
    const char *const lines[] = {"run 1e9",
                                 "run 4",
                                 "step",
                                 "run",
                                 "run until w_error<0 3",
                                 "pause",
                                 "back 2",
                                 "reset",
                                 "fork",
                                 "fork algo=pg",
                                 "algo npg",
                                 "algo srvr-pg",
                                 "env bandit",
                                 "env stay",
                                 "drop 1",
                                 "env logistic n=30 d=3",
                                 "drop 2 3",
                                 "use 1",
                                 "use 2",
                                 "eta=0.5",
                                 "set N=3",
                                 "set seed=3",
                                 "set means=1,2",
                                 "unset eta",
                                 "optimizer=adam",
                                 "estimator=exact",
                                 "ref_samples=20",
                                 "status",
                                 "probe",
                                 "eval 5",
                                 "print w",
                                 "runs",
                                 "show",
                                 "save a.workspace",
                                 "open a.workspace",
                                 "export a.plg",
                                 "export a.npy",
                                 "source a.plg",
                                 "wait; step",
                                 "",
                                 "\033[A\xff \"",
                                 "set = ="};
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 1}, 0);
    type("env bandit");
    for (size_t i = 0; i < 2000; i++) {
        plg_shell_type(shell, lines[plg_stream_below(&stream, PLG_COUNT_OF(lines))]);
        for (size_t polls = plg_stream_below(&stream, 5); polls > 0; polls--, usleep(100))
            plg_shell_poll(shell);
        if (plg_stream_below(&stream, 12) == 0 && plg_shell_interrupt(shell))
            plg_shell_drain(shell);
    }
    while (plg_shell_interrupt(shell))
        plg_shell_drain(shell);
    cr_assert(!shows("differently") && !shows("other bits") && !shows("damaged"));
    type("env bandit; run 3");
    cr_assert_eq(standing().update, 3);
}
