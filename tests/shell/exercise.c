/* In batch an exercise runs its answer, so each answer here stands for what a student typed. */
#include <stdlib.h>
#include <string.h>

#include "shell/command.h"
#include "shell/support.h"

SHELL_SUITE(exercise);

#define TASK "env bandit means=1,0 algo=pg estimator=exact optimizer=plain eta=0.01 seed=1; "
#define ON_OWN_RUN TASK "exercise gap<0.1 and update<=20 words change=eta answer='%s'"
#define CHECKED TASK "exercise gap<0.1 and eta<=9 words change=eta check='run 20' answer='%s'"
#define OPEN TASK "exercise gap<0.1 words check='run 20' answer='%s'"

Test(exercise, holds_the_students_own_run_to_its_rules)
{
    succeed(ON_OWN_RUN, "set eta=2; run 20");
    fail_with("expected gap<0.1, but gap is 0.5", ON_OWN_RUN, "say nothing");
    fail_with("but update is 3000", ON_OWN_RUN, "run 3000");
    fail_with("not on the exercise's task, which is bandit", ON_OWN_RUN, "env stay");
    fail_with("keeps means=1,0, and this run has 1,1", ON_OWN_RUN, "set means=1,1");
    fail_with("keeps algo=pg", ON_OWN_RUN, "algo npg eta=1; run 20");
    fail_with("keeps theta=", ON_OWN_RUN, "set theta=9,0");
    fail_with("at update 1, the exercise keeps optimizer=plain", ON_OWN_RUN,
              "set optimizer=adam eta=1; run 19; set optimizer=plain; step");
}

Test(exercise, with_a_check_trains_afresh_and_leaves_the_students_run)
{
    succeed(CHECKED, "set eta=2; run 3");
    const struct plg_lab *lab = plg_shell_lab(session_shell());
    cr_assert(lab->run_count == 2 && plg_run_standing(lab->runs[0]).update == 3);
    cr_assert_eq(plg_run_standing(lab->current).update, 20);
    fail_with("expected gap<0.1", CHECKED, "run 3000");
    fail_with("keeps seed=1", CHECKED, "set eta=2 seed=2");
    fail_with("expected eta<=9", CHECKED, "set eta=10");
    cr_assert_eq(plg_run_standing(lab->current).end, 0, "a limit is tested before the check runs");
}

Test(exercise, without_a_list_keeps_only_what_defines_the_problem)
{
    succeed(OPEN, "algo npg eta=1");
    fail_with("keeps gamma=", OPEN, "algo npg eta=1 gamma=0.5");
    fail_with("keeps means=", OPEN, "set means=1,1");
}

Test(exercise, reads_no_reply_of_the_students_and_keeps_its_own_formulas)
{
    fail_with("needs a table", "env stay; exercise variance[1]<1e9 words answer='variance'");
    fail_with("keeps its own definition of given",
              "define given = total(r, gamma); exercise variance[1]<variance[2] words change=mine "
              "check='variance mine given' answer='define mine = r; define given = 9*r'");
}

Test(exercise, holds_every_update_to_its_own_estimator)
{
#define GIVEN "env stay algo=pg; define given = r; set estimator=given; "
    succeed(GIVEN "exercise update>0 words change=eta answer='define other = r; run 2'");
    fail_with("at update 1, the exercise keeps its own definition of given",
              GIVEN "exercise update>0 words change=eta "
                    "answer='define given = 2*r; run 2; define given = r'");
}

Test(exercise, goes_on_to_the_next_line_on_standard_input_too)
{
    char *said = output_of(1, "printf 'say a \\\\\\r\\n  b\\nbad \\\\\\n' | " POLGRAD " 2>&1");
    cr_expect(strstr(said, "a b\n") && strstr(said, "stdin:3: no command called 'bad'"), "%s",
              said);
    free(said);
}

Test(exercise, a_comment_never_goes_on_to_the_next_line)
{
    static const char script[] = "# it's in C: \\\nsay one # and \\\nsay \"two # \\\n three\"\n";
    write_file("a.plg", script, strlen(script));
    for (const char *const *way = PLG_WORDS("a.plg </dev/null", "<a.plg"); *way; way++) {
        char *said = output_of(0, POLGRAD " %s", *way);
        cr_expect_str_eq(said, "one\ntwo # three\n", "%s: %s", *way, said);
        free(said);
    }
}

Test(exercise, a_lesson_played_again_replaces_only_its_own_unchanged_runs)
{
    const char script[] = "env bandit; run 2; fork eta=0.5; step; wait; algo pg; run 3; wait";
    write_file("short.plg", script, strlen(script));
    const struct plg_lab *lab = plg_shell_lab(session_shell());
    succeed("env bandit; run 2; lesson short.plg; lesson short.plg 2; lesson short.plg 2");
    cr_assert(lab->run_count == 4 && lab->runs[0]->id == 1, "%zu runs", lab->run_count);
    const unsigned changed = lab->current->id, parent = lab->runs[1]->id;
    succeed("set eta=0.3; use %u; fork eta=0.1; step; lesson short.plg 2", parent);
    cr_expect(lab->run_count == 7 && plg_lab_run(lab, changed) && plg_lab_run(lab, parent));
}

Test(exercise, says_each_value_that_it_found_once)
{
    char *said = output_of(
        0, POLGRAD
        " -c 'env bandit algo=pg N=2; exercise \"N>update and N<3*update\" words answer=step'");
    cr_expect(strstr(said, "found that N is 2 and update is 1.\n"), "%s", said);
    free(said);
}

Test(exercise, that_fails_ends_the_script_and_names_its_line)
{
    const char script[] =
        TASK "\r\nexercise gap<0.1 \\\r\n  'Some words' \\\r\n  answer=step\r\nrun 9";
    write_file("task.plg", script, strlen(script));
    fail_with("task.plg:2: expected gap<0.1", "source task.plg");
    cr_assert_not(plg_shell_activity(session_shell()).waiting);
    cr_assert_eq(field(succeed("status"), "update"), 1);
    const char joined[] = "run \\\n 2\nnonsense";
    write_file("joined.plg", joined, strlen(joined));
    fail_with("joined.plg:3: ", "source joined.plg");
}

Test(exercise, the_cloud_of_a_formula_is_drawn_again_after_its_command_has_ended)
{
    char *drawn =
        output_of(0, POLGRAD " -c 'env stay algo=pg; define mine = r; variance mine; step; "
                             "plot cloud' | tail -n 16");
    cr_expect(strstr(drawn, "mine") && strstr(drawn, "update 1"), "%s", drawn);
    free(drawn);
}

Test(exercise, refuses_what_is_no_exercise)
{
    fail_with("and then the words", "exercise gap<1 hint=none");
    fail_with("expected a condition", "exercise words gap<1");
    fail_with("cannot set an exercise", "exercise H>0 words answer='exercise H>0 words'");
    succeed("exercise H<0 words; hint; answer; skip");
}

Test(exercise, a_lesson_hides_earlier_runs_and_loses_neither_them_nor_formulas)
{
    const char script[] = "env bandit; run 2; wait; run 3; wait; say three";
    write_file("short.plg", script, strlen(script));
    succeed("env bandit; run 4; algo pg; define mine = r; lesson short.plg 3");
    struct plg_shell *shell = session_shell();
    const struct plg_lab *lab = plg_shell_lab(shell);
    cr_assert(lab->run_count == 3 && lab->runs[1]->plan->definitions);
    cr_assert(plg_run_standing(lab->current).update == 5 && !lab->current->plan->definitions);
    cr_assert_eq(plg_view_read(plg_shell_view(shell))->first_run, 3);
    succeed("plot auto");
    cr_assert_eq(plg_view_read(plg_shell_view(shell))->first_run, 0);
    fail_with("from 1 to 3", "lesson short.plg 4");
    fail_with("no lesson is being played", "lesson back");
    fail_with("absent.plg", "lesson absent.plg");
}
