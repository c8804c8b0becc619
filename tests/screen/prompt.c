#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/pool.h"
#include "screen/session.h"

TestSuite(prompt, .fini = session_free);

static void start(void)
{
    session_start((struct launch){0});
    await("^ polgrad> ");
}

Test(prompt, history_lasts_across_launches_and_can_be_searched)
{
    start();
    type("set η=0.125\rshow seed\r");
    await("η 0.125");
    type("\004");
    cr_assert_eq(session_end(), 0);
    start();
    type(KEY_UP);
    await("polgrad> show seed");
    type("\025\022η");
    await("reverse-i-search.*η': set η=0.125");
    type("\r");
    await("run 1 +η 0.125");
}

Test(prompt, control_c_ends_a_search_without_running_its_line)
{
    start();
    type("say first\r\022fir");
    await("search.*say first");
    type(CONTROL_C);
    await("^ polgrad>  ");
    type("\rsay second\r");
    await("^ > say first *\n first *\n > say second *\n second");
}

Test(prompt, survives_unfinished_sequences)
{
    start();
    for (const char *const *keys = PLG_WORDS("\0332\033\007", "\0332\033\033[24~\030\030",
                                             "\033[1;", "\022\xCE", "\030", "\0339");
         *keys; keys++) {
        type("\025say x");
        type(*keys);
        look(20);
        type(CONTROL_C);
        await("^ polgrad>  ");
        type("typed");
        await("^ polgrad> typed ");
    }
}

Test(prompt, a_spare_escape_swallows_nothing)
{
    start();
    for (int wait = 100; !shows("polgrad> say "); wait *= 2) {
        cr_assert_lt(wait, 20000, "%s", look(0));
        type("\025");
        await("^ polgrad>  ");
        type("\033");
        for (const double until = plg_clock() + wait / 1e3; plg_clock() < until;)
            take_output(10);
        type("say x");
        await("ay x");
    }
}

Test(prompt, an_interrupt_amid_typing_does_not_hang)
{
    char letters[4001] = "";
    memset(letters, 'a', sizeof letters - 1);
    start();
    /* This is more than the terminal holds, so the program is in the midst of reading it. */
    for (int i = 0; i < 25; i++)
        type(letters);
    kill(session.pid, SIGTERM);
    cr_expect_eq(WTERMSIG(session_end()), SIGTERM);
}

Test(prompt, escape_then_enter_does_not_switch_to_vi)
{
    start();
    type("say one\033\r\001say \r");
    await("^ say one");
}

Test(prompt, completes_commands_settings_and_values)
{
    start();
    type("alg\tsrvr-p\t");
    await("polgrad> algo srvr-pg ");
    type("optimi\tada\t");
    await("^ adagrad +adam");
    type("m\t");
    await("polgrad> algo srvr-pg optimizer=adam ");
    type("\025plot w_e\t");
    await("polgrad> plot w_error ");
}

Test(prompt, edits_wide_and_long_lines)
{
    start();
    type("ay 漢字\033[1;2A\033[24~" KEY_LEFT "η\033OHs\r");
    await("^ 漢η字 ");
    for (int i = 0; i < 200; i++)
        type("0123456789");
    type("end");
    await("polgrad> [0-9]+end +$");
}

Test(prompt, a_paste_waits_for_enter)
{
    start();
    type("\033[200~say one\nsay\ttwo\033[201~");
    await("polgrad> say one;say two");
    type("\r");
    await("^ one *\n two");
    type("\033[200~say cut short");
    await("polgrad> say cut short");
}

Test(prompt, follows_inputrc)
{
    session_write_file(".inputrc",
                       "set editing-mode vi\n$if polgrad\n\"\\C-t\": polgrad-step\n$endif\n");
    start();
    type("\024");
    await("━ update 1 ");
    type(KEY_F6);
    await("━ update 2 ");
    type("xsay vi\033");
    await("polgrad> xsay vi");
    type("0x\r");
    await("^ vi ");
}

Test(prompt, a_script_waits_for_enter_and_leaves_the_prompt_free)
{
    session_write_file("talk.plg", "say Before\nwait\nsay After\n");
    session_start((struct launch){.arguments = PLG_WORDS(POLGRAD, "talk.plg")});
    await("^ Before");
    await("Enter to go on");
    type("say Between\r");
    await("^ Between");
    cr_expect_not(shows("After"));
    type("\r");
    await("^ After");
}
