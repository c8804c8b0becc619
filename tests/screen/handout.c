/* A handout does not depend on the screen, or on what it measured in the background. */
#include <stdio.h>
#include <stdlib.h>

#include "screen/session.h"

TestSuite(handout, .fini = session_free);

Test(handout, is_the_same_from_the_prompt_and_from_batch)
{
    session_write_file("talk.plg", "say Some words.\n"
                                   "env garnet algo=pg N=4; run 300; plot gap w_error; step\n"
                                   "variance samples=40; episode; runs; watch\n"
                                   "sweep eta=0.01..1:12 seeds=2 budget=2updates\n"
                                   "lesson baselines\n");
    session_start((struct launch){.arguments = PLG_WORDS(POLGRAD, "talk.plg")});
    await("screen 1 of");
    const int screens = (int)await_number("screen 1 of ([0-9]+)");
    for (int screen = 1; screen <= screens; screen++) {
        char place[64];
        snprintf(place, sizeof place, "screen %d of [0-9]+ · Enter", screen);
        await(place);
        type(screen < screens ? "\r" : "skip\r");
    }
    await("That ends lesson");
    type("export prompt.html\r");
    await("Wrote prompt.html");
    char command[1024];
    snprintf(command, sizeof command,
             "cd '%s' && '%s' talk.plg -c 'export batch.html' >/dev/null && "
             "cmp prompt.html batch.html",
             session.home, POLGRAD);
    cr_expect_eq(system(command), 0); // NOLINT(cert-env33-c): the command is our own
}
