/* A plug-in that crashes or hangs costs neither the terminal nor any work. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "screen/session.h"

TestSuite(faulty_plugin, .fini = session_free, .timeout = 300);

/* It all comes in one line, so that nothing is saved before the fault. */
static void work_until(const char *fault, const char *threads)
{
    session_start((struct launch){.arguments = PLG_WORDS(POLGRAD, "--threads", threads),
                                  .environment = PLG_WORDS("COUNTDOWN_FAULT", fault)});
    await("polgrad> ");
    type("env bandit; run 7; env '" TEST_BUILD_DIR "/tests/countdown.so'; say begun; step 1000\r");
}

static void expect_all_resumed(void)
{
    expect_restored();
    await("polgrad --resume");
    session_start((struct launch){
        .arguments = PLG_WORDS(POLGRAD, "--resume", "-c",
                               "expect update>=2; use 1; expect update>=7; say whole")});
    cr_assert_eq(session_end(), 0, "%s", look(0));
    await("^whole");
}

Test(faulty_plugin, that_crashes)
{
    for (const char *const *fault = PLG_WORDS("segv", "abort", "exit"); *fault; fault++) {
        work_until(*fault, "2");
        cr_assert_neq(session_end(), 0);
        expect_all_resumed();
    }
}

/* Seeds run side by side, so several threads call it. */
Test(faulty_plugin, that_exits_in_every_thread)
{
    static const char commands[] =
        "env '" TEST_BUILD_DIR "/tests/countdown.so'; compare pg seeds=16 budget=1000updates\r";
    for (int in_batch = 0; in_batch < 2; in_batch++) {
        session_start((struct launch){
            .arguments = PLG_WORDS(POLGRAD, "--threads", "8", in_batch ? "-c" : NULL, commands),
            .environment = PLG_WORDS("COUNTDOWN_FAULT", "exit")});
        if (!in_batch) {
            await("polgrad> ");
            type(commands);
        }
        cr_assert_neq(session_end(), 0);
        expect_restored();
        await("called exit");
    }
}

static void hang(const char *threads)
{
    work_until("loop", threads);
    await("^ ?begun");
    char trace[64];
    snprintf(trace, sizeof trace, "%s/stuck", session.home);
    while (access(trace, F_OK) != 0)
        look(10);
}

Test(faulty_plugin, that_hangs_can_be_quit)
{
    hang("2");
    while (!shows("has not stopped yet")) {
        type(CONTROL_C);
        look(100);
    }
    type("quit\r");
    session_end();
    expect_all_resumed();
}

Test(faulty_plugin, that_hangs_on_the_only_thread_can_be_ended_by_a_signal)
{
    hang("1");
    kill(session.pid, SIGTERM);
    session_end();
    expect_all_resumed();
}
