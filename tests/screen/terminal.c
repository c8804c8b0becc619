#include <signal.h>
#include <sys/wait.h>

#include "screen/session.h"

TestSuite(terminal, .fini = session_free);

static void start_training(const char *const *arguments)
{
    session_start((struct launch){.arguments = arguments});
    await("polgrad> ");
    type("run 1e8\rsay busy\r");
    await("^ ?busy");
}

Test(terminal, is_restored_on_every_way_out)
{
    /* A sanitizer turns a fault into an exit, so only the others must end by their signal. */
    const int signals[] = {SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGSEGV};
    const char *const *const modes[] = {PLG_WORDS(POLGRAD), PLG_WORDS(POLGRAD, "--plain")};
    for (size_t mode = 0; mode < PLG_COUNT_OF(modes); mode++) {
        for (const char *const *keys = PLG_WORDS("quit\r", "\004"); *keys; keys++) {
            start_training(modes[mode]);
            type(*keys);
            cr_expect_eq(session_end(), 0);
            expect_restored();
        }
        for (size_t i = 0; i < PLG_COUNT_OF(signals); i++) {
            start_training(modes[mode]);
            kill(session.pid, signals[i]);
            const int status = session_end();
            cr_expect(signals[i] == SIGSEGV ? status != 0 : WTERMSIG(status) == signals[i]);
            expect_restored();
        }
    }
}

Test(terminal, control_z_hands_it_back_and_keeps_the_line)
{
    const char *script = "\"$0\"; echo away; read line; fg";
    session_start((struct launch){.arguments = PLG_WORDS("/bin/sh", "-mc", script, POLGRAD)});
    await("polgrad> ");
    type("say ke");
    await("polgrad> say ke");
    type("\032");
    await("^away");
    expect_restored();
    resize(100, 30);
    type("\r");
    await("(.*\n){29} polgrad> say ke");
    type("pt\r");
    await("^ kept");
    type("\004");
    cr_expect_eq(session_end(), 0);
    expect_restored();
}

Test(terminal, the_c_locale_gets_ascii)
{
    session_start((struct launch){.environment = PLG_WORDS("LC_ALL", "C")});
    await("polgrad> ");
    type("set η=0.02 ref_samples=64; run 50; watch\r");
    await("eta 0.02.*paused");
    await("\\|w-w\\*\\|");
    await("\\*{8}");
    type("step\r");
    await("theta <");
    cr_expect_not(session.saw_non_ascii);
}

Test(terminal, without_colour_runs_differ_by_marker)
{
    const char *const *const settings[] = {PLG_WORDS("NO_COLOR", "1"), PLG_WORDS("TERM", "vt100")};
    for (size_t i = 0; i < PLG_COUNT_OF(settings); i++) {
        session_start((struct launch){.environment = settings[i]});
        await("polgrad> ");
        type("plot return; run 50; algo pg; run 50\r");
        await("×.* 2 pg.*●.* 1 srvr-npg");
        await("[│┤].*×");
        cr_expect_not(any_colour());
        type("\004");
        cr_expect_eq(session_end(), 0);
        expect_restored();
    }
}

Test(terminal, a_dumb_or_unknown_one_gets_the_plain_prompt)
{
    for (const char *const *name = PLG_WORDS("dumb", "no-such-terminal"); *name; name++) {
        session_start((struct launch){.lines = 50, .environment = PLG_WORDS("TERM", *name)});
        await("^polgrad> ");
        type("run 1e8\rsay busy\r");
        await("^busy");
        await("^\\[run 0%\\] polgrad> ");
        type(CONTROL_C);
        await("stopped");
        type("reset; run 20; plot return\r");
        await("^ return .*\n.*[│┤]");
        await("^polgrad> +$");
        cr_expect_not(session.alternate || any_colour());
        type("\004");
        cr_expect_eq(session_end(), 0);
        expect_restored();
    }
}
