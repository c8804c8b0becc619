/* export FILE.html */
#include <stdlib.h>
#include <string.h>

#include "shell/session.h"
#include "shell/support.h"

SHELL_SUITE(handout);

static char *page_after(const char *commands)
{
    succeed("%s; export page.html", commands);
    return read_file("page.html", NULL);
}

static size_t count_of(const char *part, const char *page)
{
    size_t count = 0;
    for (const char *at = page; (at = strstr(at, part)); at++)
        count++;
    return count;
}

static bool same_figure(const char *page, size_t index, const char *other_page, size_t other_index)
{
    for (size_t i = 0; i <= index; i++)
        cr_assert((page = strstr(page + 1, "<figure>")));
    for (size_t i = 0; i <= other_index; i++)
        cr_assert((other_page = strstr(other_page + 1, "<figure>")));
    return strncmp(page, other_page, strcspn(page, "\n") + 1) == 0;
}

Test(handout, has_words_commands_replies_and_tables_in_order)
{
    char *page = page_after("say Type `run` now.; env bandit; run 3; print theta; runs; say Done.");
    const char *at = page;
    for (const char *const *part =
             PLG_WORDS("<p>Type <code>run</code> now.</p>", "<kbd>env bandit</kbd>", "update 3 · ",
                       "src=\"data:image/png;base64,iVBORw0KGgo", "<kbd>print theta</kbd>",
                       "<th>env</th>", "<td>bandit</td>", "<p>Done.</p>", "</html>");
         *part; part++)
        cr_assert((at = strstr(at, *part)), "%s", *part);
    cr_expect_not(strstr(page, "seconds") || strstr(page, "export"));
    free(page);
}

/* Each figure is held against that of a session which stopped there. */
Test(handout, shows_each_figure_as_it_was)
{
    static const char *const stages[] = {"env garnet algo=pg; plot policy",
                                         "set N=7; run 4; plot gap return",
                                         "variance samples=40",
                                         "run 3; back 2; plot gap",
                                         "set eta=0.5; run 3",
                                         "compare pg npg seeds=2 budget=2updates"};
    char *early[PLG_COUNT_OF(stages)];
    for (size_t i = 0; i < PLG_COUNT_OF(stages); i++) {
        early[i] = page_after(stages[i]);
        cr_assert_eq(count_of("<figure>", early[i]), i + 1, "%s", stages[i]);
    }
    char *late = page_after("run 5; variance samples=60; drop 1; env stay; plot return");
    for (size_t i = 0; i < PLG_COUNT_OF(stages); i++) {
        cr_expect(same_figure(early[i], i, late, i), "%s", stages[i]);
        cr_expect_not(same_figure(early[i], i, late, i + 1));
        free(early[i]);
    }
    free(late);
}

Test(handout, draws_the_report_that_the_command_gave)
{
    char *few = page_after("env bandit; variance samples=40");
    relaunch(1);
    char *more = page_after("env bandit; variance samples=60");
    cr_expect_not(same_figure(few, 0, more, 0));
    free(few);
    free(more);
}

Test(handout, a_plot_replaces_curves_but_not_the_panes_of_a_command)
{
    char *page = page_after("env cartpole algo=pg; run 2; plot kl");
    cr_expect_eq(count_of("<figure>", page), 1);
    free(page);
    page = page_after("episode 2; plot return; variance samples=20; plot kl");
    cr_expect_eq(count_of("<figure>", page), 5);
    cr_expect(strstr(page, "alt=\"trajectory 2"));
    free(page);
}

/* A state is one cell, whose numbers stand under their names only if the spaces are kept. */
Test(handout, keeps_the_spacing_of_a_state)
{
    char *page = page_after("env cartpole algo=pg; step; episode");
    cr_expect(strstr(page, "<th class=\"number\">    x speed angle  spin</th>"));
    cr_expect(strstr(page, ".number { text-align: right; white-space: pre; }"));
    free(page);
}

Test(handout, changes_no_run)
{
    json_t *plain = theta_after(1, "env bandit; run 6");
    json_t *exported = theta_after(1, "env bandit; run 3; export page.html; run 3");
    cr_expect(json_equal(plain, exported));
    json_decref(plain);
    json_decref(exported);
}

Test(handout, keeps_text_as_text)
{
    static const char LESSON[] = "# <i>title\nsay <i>a `<i>` &lt\nsay \" <i>\"\nsay \xff\x1b[1m\n"
                                 "env '<i>.csv' ; run 1; runs; plot gap title='\"><i>'\n"
                                 "exercise update>0 '<i>'\n";
    static const char TABLE[] = "state,action,next_state,probability,reward\n"
                                "a,b,a,1,1\na,c,a,1,0\n";
    write_file("<i>.plg", LESSON, strlen(LESSON));
    write_file("<i>.csv", TABLE, strlen(TABLE));
    char *page = page_after("say first; lesson '<i>.plg'; export page.html title=<i>");
    cr_expect_not(strstr(page, "<i>") || strpbrk(page, "\xff\x1b"));
    cr_expect(strstr(page, "<h2>&lt;i&gt;title</h2>"));
    cr_expect(strstr(page, "&lt;i&gt;a <code>&lt;i&gt;</code> &amp;lt"));
    cr_expect(strstr(page, "title='&quot;&gt;&lt;i&gt;'"));
    free(page);
    succeed("export page.html title='</title><i>'");
    page = read_file("page.html", NULL);
    cr_expect(strstr(page, "<title>&lt;/title&gt;&lt;i&gt;</title>"));
    free(page);
}

static char *lesson_with(const char *answer)
{
    struct plg_text text = {0};
    plg_text_add(&text,
                 "# Steps\nquiet\nenv bandit algo=pg; plot gap; run 2; run 2\nsay One.\nwait\n"
                 "exercise update>0 \"Go on.\" hint=Secret answer=\"%s\"\n"
                 "run 1\nexercise update>0 Again. answer=\"%s\"\nsay \"Secret: %s\"\n",
                 answer, answer, answer);
    write_file("steps.plg", text.data, text.length);
    plg_text_free(&text);
    relaunch(1);
    succeed("say Earlier.; lesson steps.plg; export page.html lesson");
    return read_file("page.html", NULL);
}

Test(handout, of_a_lesson_has_the_exercise_and_nothing_of_its_answer)
{
    char *page = lesson_with("set eta=0.123; run 5"), *other = lesson_with("set eta=0.5; run 9");
    cr_expect(strstr(page, "<h1>Steps</h1>") && strstr(page, "Exercise.</b> Go on."));
    cr_expect_not(strstr(page, "Secret") || strstr(page, "0.123") || strstr(page, "Earlier"));
    cr_expect_eq(count_of("<figure>", page), 2);
    cr_expect(strcmp(page, other) == 0, "the page depends on the answer");
    free(page);
    free(other);
}

Test(handout, keeps_within_its_limits)
{
    succeed("env bandit; say Oldest.; run 1");
    for (size_t i = 0; i <= PLG_TRANSCRIPT_FIGURES; i++)
        succeed("plot return");
    const struct plg_transcript *transcript = &session_shell()->transcript;
    cr_expect_eq(transcript->figure_count, PLG_TRANSCRIPT_FIGURES);
    for (size_t i = 0; i < PLG_TRANSCRIPT_BYTES / 4000 + 1; i++)
        succeed("say %0*d", 4000, 1);
    cr_expect(says(succeed("run 1; say Newest.; export page.html"), "earliest part is left out"));
    size_t size;
    char *page = read_file("page.html", &size);
    cr_expect_lt(size, PLG_TRANSCRIPT_BYTES);
    cr_expect(!strstr(page, "Oldest") && strstr(page, "</figure>\n<p>Newest."));
    cr_expect_eq(count_of("<p", page), count_of("</p>", page));
    free(page);
}

Test(handout, lets_go_of_dropped_runs)
{
    static const char MAP[] = "S..G\n";
    write_file("a.map", MAP, strlen(MAP));
    for (int i = 0; i < 20; i++)
        succeed("drop %.0f", field(succeed("env a.map N=2; run 1; status"), "run"));
    cr_expect_lt(session_shell()->transcript.figure_count, 10);
}

Test(handout, refuses_what_it_cannot_be)
{
    fail_with("nothing has been", "export page.html");
    fail_with("no lesson has been played", "say a; export page.html lesson");
    fail_with("'return' does not go with it", "export page.html return");
}
