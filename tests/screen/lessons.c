#include "screen/session.h"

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
    await("^ > run 1500");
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
    for (const char *const *words =
             PLG_WORDS("With H=2 ", "With H=50 ", "A frozen policy", "Most code");
         *words; words++) {
        await(*words);
        await("Enter to go on");
        type("\r");
    }
    await("Exercise:");
    await_gone("Enter to go on|waiting");
}
