#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "screen/session.h"

#define KEY_F8 "\033[19~"

TestSuite(lessons, .fini = session_free);

static void begin(const char *keys)
{
    session_start((struct launch){0});
    await("^ polgrad> ");
    type(keys);
    await("Enter to go on");
}

Test(lessons, leave_the_prompt_free_and_go_on_from_their_own_run)
{
    begin("lesson natural\r");
    await("^ > .*run 1500");
    await("^ J +exact");
    cr_expect_not(shows("grad_norm"), "quiet hides the replies to the script");
    type("run 7\r");
    await("update 1507 · ");
    type("env cartpole\r");
    await("cartpole · srvr-npg");
    type("\r");
    await("Leaving this plateau");
    await("twostate · pg");
}

Test(lessons, end_when_another_begins)
{
    begin("lesson natural\r");
    type("lesson horizon\r");
    await("With H=2 ");
    for (const char *const *place = PLG_WORDS("1 of 5 ·", "2 of 5 ·", "3 of 5 ·", "4 of 5 ·");
         *place; place++) {
        await(*place);
        type("\r");
    }
    await("screen 5 of 5 · Enter to check");
    type("skip\r");
    await("That ends lesson 7");
    await_gone("Enter to|waiting|F8");
}

Test(lessons, go_back_start_anywhere_and_say_how_to_return)
{
    begin("lesson natural 3\r");
    await("screen 3 of 6");
    await("F8 back a screen +Ctrl-C leave");
    cr_expect_not(shows("There are two states"), "the earlier screens run unseen");
    type(KEY_F8);
    await("screen 2 of 6");
    await("Leaving this plateau");
    type(CONTROL_C);
    await("type `lesson natural 2`");
    await_gone("screen 2");
}

Test(lessons, open_on_their_own_words_after_a_long_reply)
{
    session_write_file("short.plg", "say first words; wait; say last words");
    session_start((struct launch){0});
    await("^ polgrad> ");
    type("help; help; help; lesson short.plg\r");
    await("screen 1 of [12]");
    await("^ first words");
    cr_expect_not(shows("PgDn for more"));
}

/* Work that outlasts the typing of a line, yet ends well before a wait gives up. */
#ifdef __SANITIZE_THREAD__
#define SLOW_WORK "variance samples=10000"
#else
#define SLOW_WORK "variance samples=100000"
#endif

Test(lessons, end_when_another_begins_while_they_work)
{
    session_write_file("slow.plg", "env cartpole; " SLOW_WORK "; say too late; wait");
    session_write_file("quick.plg", "say the other");
    session_start((struct launch){0});
    type("lesson slow.plg\r");
    await("screen 1 of 1 +F8");
    type("lesson quick.plg\r");
    await("^ the other");
    await("F1 help");
    cr_expect_not(shows("too late"));
}

static void quit_and_resume(void)
{
    type("quit\r");
    cr_assert_eq(session_end(), 0);
    session_start((struct launch){.arguments = PLG_WORDS(POLGRAD, "--resume")});
}

Test(lessons, resume_in_the_middle_of_an_exercise)
{
    session_start((struct launch){0});
    type("lesson horizon 5\r");
    await("Enter to check");
    type("set H=3\r");
    await("  H 3 ");
    quit_and_resume();
    await("screen 5 of 5 · Enter to check");
    type("\r");
    await("^ Right\\.");
    quit_and_resume();
    await("twostate · pg");
    cr_expect_not(shows("Enter to check|waiting"));
}

Test(lessons, leave_no_copies_of_their_runs_and_know_them_after_resuming)
{
    session_write_file("task.plg", "env bandit algo=pg N=2; run 2; wait; run 2; set N=3; "
                                   "exercise update>4 words change=eta; say the end; wait");
    begin("lesson task.plg\r");
    type("\r");
    await("Enter to check");
    type(KEY_F8);
    await("screen 1 of 3 · Enter to go on");
    type("\r");
    await("Enter to check");
    type("runs; say listed\r");
    await("^ listed");
    cr_expect(shows("\\* 2 +bandit") && !shows("^ +1 +bandit"), "%s", look(0));
    type("step\r");
    await("update 5 · ");
    quit_and_resume();
    await("`open trust`|^ trust`");
    type("open trust\r");
    await("Enter to check");
    type("\r");
    await("^ Right\\.");
}

Test(lessons, from_a_file_resume_only_when_trusted)
{
    session_write_file("mine.plg", "say one; wait; say the second screen; wait; say three");
    begin("lesson mine.plg 2\r");
    await("screen 2 of 3");
    for (int again = 0; again < 2; again++) {
        quit_and_resume();
        await("`open trust`|^ trust`");
        cr_expect_not(shows("the second screen|screen 2 of 3 ·"));
    }
    type("open trust\r");
    await("screen 2 of 3 · Enter to go on");
}

Test(lessons, undo_what_a_check_set_before_the_next_try)
{
    session_write_file("task.plg", "env bandit algo=pg N=1; exercise trajectories>1 words change=N "
                                   "check='set eta=0.5; step'; say the end");
    session_start((struct launch){0});
    type("lesson task.plg\r");
    await("Enter to check");
    type("\r");
    await("Not yet: expected trajectories>1");
    type("set N=2\r\r");
    await("^ the end");
}

/* What a student might type at each lesson's last screen. Add a row with each new lesson. */
static const struct attempt {
    const char *lesson, *wrong, *right;
} attempts[] = {
    {"trajectory", "set baseline=5", "set baseline=10.2"},
    {"gradient", "set N=30; run 100", "set N=3"},
    {"baselines", "set baseline=4", "set baseline=21"},
    {"step-size", "set eta=0.001", "set eta=0.03"},
    {"natural", "set eta=10", "set eta=1"},
    {"subproblem", "set sgd_iters=100000", "set sgd_iters=20000 kept_steps=10000"},
    {"srvr", "set eta=0.015", "set eta=0.004"},
    {"horizon", "set H=2", "set H=3"},
    {"rates", "set eta=2.5", "set eta=3.5"},
    {"newton", "set eta=5", "set eta=0.15"},
    {"estimator", "define mine = gamma^t * (r + V_next - V)",
     "define mine = gamma^(t+1) * V_next + gamma^t * (r - V)"},
    {"critics", "set eta=3", "set trace=0.9"},
    {"trust-regions", "set ppo_clip=0.02", "set ppo_clip=0.2 eta=0.02"},
    {"reuse", "set max_scale=0.0003", "set max_scale=0.004"},
    {"homework", "set gae_lambda=0", "set gae_lambda=0.6"},
};

/* Blank lines push the last verdict off the screen, and the word shows that the commands ran. */
static void submit(const char *commands)
{
    type(commands);
    type("; say; say; say; say typed\r");
    await("^ typed");
    await_gone("Not yet");
    await("Enter to check");
    type("\r");
    await("^ (Not yet|Right\\.)");
}

static void try_exercise(const struct attempt *attempt)
{
    char keys[80];
    session_start((struct launch){0});
    snprintf(keys, sizeof keys, "lesson %s\r", attempt->lesson);
    type(keys);
    const double screens = await_number("screen 1 of ([0-9]+) ·");
    snprintf(keys, sizeof keys, "lesson %s %g\r", attempt->lesson, screens);
    type(keys);
    await("Enter to check");
    submit("say");
    cr_assert(shows("Not yet"), "%s passes with nothing done:\n%s", attempt->lesson, look(0));
    submit(attempt->wrong);
    cr_assert(shows("Not yet"), "%s passes on a wrong answer:\n%s", attempt->lesson, look(0));
    submit(attempt->right);
    cr_assert(shows("^ Right\\."), "%s fails on the right answer:\n%s", attempt->lesson, look(0));
    await("That ends");
    type("quit\r");
    cr_assert_eq(session_end(), 0);
}

ParameterizedTestParameters(lessons, set_an_exercise_that_only_a_right_answer_passes)
{
    static size_t rows[PLG_COUNT_OF(attempts)];
    for (size_t i = 0; i < PLG_COUNT_OF(rows); i++)
        rows[i] = i;
    return cr_make_param_array(size_t, rows, PLG_COUNT_OF(rows));
}

ParameterizedTest(const size_t *row, lessons, set_an_exercise_that_only_a_right_answer_passes)
{
    try_exercise(&attempts[*row]);
}

Test(lessons, each_have_a_row_of_attempts)
{
    glob_t found;
    cr_assert_eq(glob(TEST_SOURCE_DIR "/examples/lessons/*.plg", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *name = strchr(strrchr(found.gl_pathv[i], '/'), '-') + 1;
        *strrchr(name, '.') = '\0';
        size_t row = 0;
        while (row < PLG_COUNT_OF(attempts) && strcmp(attempts[row].lesson, name) != 0)
            row++;
        cr_expect_lt(row, PLG_COUNT_OF(attempts), "the lesson %s has no row in attempts[]", name);
    }
    globfree(&found);
}
