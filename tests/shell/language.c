/* What users type. */
#include <string.h>

#include "shell/parse.h"
#include "shell/support.h"

SHELL_SUITE(language);

static size_t run_count(void)
{
    return plg_shell_lab(session_shell())->run_count;
}

Test(language, a_setting_has_many_spellings)
{
    const char *const lines[] = {"set eta=0.125",
                                 "set eta 0.125",
                                 "eta = 0.125",
                                 "η=2^-3",
                                 "SET ETA =.125",
                                 "se eta= 125e-3",
                                 "set η=1 eta='0.125' # eta=3"};
    for (size_t i = 0; i < PLG_COUNT_OF(lines); i++) {
        succeed("eta=1;;\r\n%s", lines[i]);
        cr_expect_eq(field(succeed("show eta"), "eta"), 0.125, "%s", lines[i]);
    }
    cr_assert_eq(field(succeed("set SGD-ITERS=5k; show T"), "sgd_iters"), 5000);
    cr_assert(says(succeed("set hidden=8, 4 budget=70 traj N 2"), "\"budget\": \"70traj\""));
    cr_assert(says(succeed("show hidden"), "\"8,4\""));
}

Test(language, mistakes_are_named_and_change_nothing)
{
    const char *const cases[][2] = {
        {"rnu", "did you mean run?"},
        {"s", "could be set,"},
        {"eta", "is a setting"},
        {"set etaa=1", "did you mean eta?"},
        {"set N=3 eta=0,1", "with a point"},
        {"set N=3 eta=nan", "a number from 0"},
        {"set eta=1x", "not '1x'"},
        {"set N", "expected KEY=VALUE"},
        {"set optimizer=adma", "did you mean adam?"},
        {"set 'N=3", "not closed"},
        {"set lambda=1", "not of cartpole"},
        {"set hidden=3 theta=1,2", "theta"},
        {"algo san", "does not work on cartpole"},
        {"algo qnpg", "did you mean q-npg?"},
        {"env taxi", "did you mean Taxi-v3?"},
        {"env cartpol", "did you mean cartpole?"},
        {"env missing.mdp", "cannot read missing.mdp"},
        {"run 3 passes", "cannot count in 'passes'"},
        {"run -1", "from 0 up"},
        {"run 2.5", "whole"},
        {"run until score", "condition"},
        {"run until scor>3", "did you mean score?"},
        {"probe at=3", "from 0 to 2"},
        {"status now", "did not expect 'now'"},
        {"eval 0", "COUNT must be a whole number from 1"},
        {"eval 5 6", "did not expect '6'"},
        {"cursor 3", "from 0 to 2"},
        {"layout colums", "did you mean columns?"},
        {"plot smoth=3", "takes x=, smooth=, runs="},
        {"compare pg budget=5 rank=auc", "with its unit"},
        {"export x.svg run=1", "'run' does not go with the panes"},
        {"use 9", "no run '9'"},
        {"drop 1 9", "no run '9'"},
        {"export x.txt", "must end in .csv"},
    };
    json_t *before = json_incref(succeed("run 2; show"));
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        fail_with(cases[i][1], "%s; run 1", cases[i][0]);
        cr_expect(json_equal(before, succeed("show")), "%s", cases[i][0]);
    }
    cr_assert(run_count() == 1 && field(succeed("status"), "update") == 2);
    json_decref(before);
}

Test(language, options_stand_anywhere_and_the_last_wins)
{
    const json_t *result = succeed("run 3; eval at=1 7 AT = 2");
    cr_assert(field(result, "samples") == 7 && field(result, "iterate") == 2);
    cr_assert_eq(field(succeed("eval"), "samples"), 100);
    cr_assert_eq(field(succeed("compare budget=40 traj pg seeds=1"), "budget"), 40);
    cr_assert_eq(field(succeed("run 2 until update>=9"), "update"), 5);
    cr_assert(says(succeed("export run=2.csv run=1"), "Wrote run=2.csv"));
}

Test(language, amounts_count_from_where_the_run_stands)
{
    cr_assert_eq(field(succeed("algo srvr-pg N=10 B=5 m=3 ess_min=0; run 2; run 1"), "update"), 3);
    cr_assert_eq(field(succeed("run 11traj"), "trajectories"), 35);
    cr_assert_eq(field(succeed("run 2 epochs"), "update"), 9);
    const double steps = field(succeed("status"), "env_steps");
    cr_assert_geq(field(succeed("run 1k steps"), "env_steps"), steps + 1000);
    cr_assert_eq(field(succeed("env logistic n=50 d=3; algo sag; run 3 passes"), "passes"), 3);
    fail_with("cannot count in 'traj'", "env bandit; algo pg estimator=exact; run 5 traj");
}

Test(language, until_stops_at_the_first_update_that_meets_it)
{
    const json_t *result =
        succeed("env bandit; algo pg estimator=exact eta=0.4; run until gap<=0.1955");
    cr_assert(field(result, "update") == 9 && json_is_true(json_object_get(result, "reached")));
    result = succeed("run until gap < 0 5");
    cr_assert(field(result, "update") == 14 && json_is_false(json_object_get(result, "reached")));
    /* Any score will do, but only once it is of 100 trajectories. */
    cr_assert_eq(field(succeed("env cartpole; algo pg N=30; run until score>=0"), "update"), 4);
}

Test(language, the_score_of_a_finite_sum_is_its_gradient_norm)
{
    const double update = field(succeed("env logistic; run until grad_norm<=1e-6"), "update");
    cr_assert_gt(update, 1);
    cr_assert_eq(field(succeed("reset; run until score<=1e-6"), "update"), update);
    succeed("expect score<=grad_norm; expect score>=grad_norm; plot score");
}

Test(language, what_outlives_a_choice)
{
    const double npg_default = field(succeed("algo npg; show eta"), "eta");
    cr_assert(says(succeed("algo pg eta=0.3 H=7 seed=5; run 1; algo npg"), "kept H=7 seed=5"));
    cr_assert_eq(field(succeed("show eta"), "eta"), npg_default);
    cr_assert_eq(field(succeed("algo pg; show eta"), "eta"), 0.3);
    cr_assert_neq(field(succeed("set optimizer=adagrad; show eta"), "eta"), 0.3);
    cr_assert_eq(field(succeed("unset optimizer; show eta"), "eta"), 0.3);
    cr_assert_neq(field(succeed("unset eta; algo npg; algo pg; show eta"), "eta"), 0.3);
    cr_assert_eq(field(succeed("set preset=analysed; show H"), "H"), 7);
    cr_assert(says(succeed("set B=3"), "B has no effect on pg"));
    cr_assert_eq(run_count(), 2, "a run without a step is replaced");

    const json_t *shown = succeed("env cartpole; show");
    cr_assert(field(shown, "seed") == 5 && field(shown, "H") == 100);
}

Test(language, changing_the_start_begins_a_run)
{
    const char *const changes[] = {"seed=2", "means=1,0", "theta=1,0"};
    succeed("env bandit");
    for (size_t i = 0; i < PLG_COUNT_OF(changes); i++) {
        cr_assert_eq(field(succeed("run 2; set %s; status", changes[i]), "update"), 0);
        cr_assert_eq(run_count(), i + 2);
    }
    cr_assert_eq(field(succeed("run 2; set seed=2 means=1,0 pace=3 N=2; status"), "update"), 2);
}

Test(language, scripts_name_the_place_of_a_failure)
{
    const char script[] =
        "\xEF\xBB\xBF# a comment\r\n\r\n\tRun 2;  say it's \"a; b\"\r\nrun 1; oops\r\nrun 9";
    write_file("a b.plg", script, strlen(script));
    fail_with("a b.plg:4: no command called 'oops'", "source 'a b.plg'; run 50");
    cr_assert_eq(field(succeed("status"), "update"), 3);
    write_file("loop.plg", "source loop.plg", 15);
    fail_with("only 32 deep", "source loop.plg");
    cr_assert(says(succeed("say a\033[2J\xff\xc2\x9b b"), "a?[2J?? b"));
}

Test(language, any_word_reads_back_as_written)
{
    const char *const words[] = {"plain", "a b", "it's", "\"q\"", "a;b#c", "'\"", "", "x=", "<y"};
    for (size_t i = 0; i < PLG_COUNT_OF(words); i++) {
        struct plg_text line = {0};
        plg_text_add(&line, "first ");
        plg_text_add_word(&line, words[i]);
        plg_text_add(&line, " last");
        struct plg_statement statement;
        struct plg_arena arena = {0};
        struct plg_error error;
        char **read;
        size_t count;
        cr_assert(plg_statement_next(&(struct plg_script_reader){line.data, 1}, &statement));
        cr_assert_eq(plg_statement_words(&statement, &arena, &read, &count, &error), PLG_OK);
        cr_assert(count == 3 && strcmp(read[1], words[i]) == 0, "%s", line.data);
        plg_arena_free(&arena);
        plg_text_free(&line);
    }
}

Test(language, completion)
{
    const char *const cases[][2] = {
        {"stat", "status"},
        {"run 3; al", "algo"},
        {"algo srvr-n", "srvr-npg"},
        {"env pend", "Pendulum-v1"},
        {"set N=3 opt", "optimizer="},
        {"set optimizer=adag", "optimizer=adagrad"},
        {"sgd_i", "sgd_iters="},
        {"run until sco", "score>="},
        {"run 5 tr", "traj"},
        {"run un", "until"},
        {"status a", "at="},
        {"layout proj", "projector"},
        {"variance ep", "epoch"},
        {"variance exact=a", "exact=auto"},
        {"variance epoch rep", "repeats="},
        {"compare pg rank=f", "rank=final"},
        {"source les", "lesson.plg"},
        {"fork algo=trp", "algo=trpo"},
        {"fork algo=les", "algo=lesson.plg"},
        {"set theta=les", "theta=lesson.plg"},
        {"compare pg les", "lesson.plg"},
    };
    write_file("lesson.plg", "", 0);
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        struct plg_completions found;
        plg_shell_complete(session_shell(), cases[i][0], &found);
        cr_assert_eq(found.count, 1, "%s has %zu", cases[i][0], found.count);
        cr_assert_str_eq(found.words[0], cases[i][1]);
        cr_assert(plg_name_starts_with(found.words[0], cases[i][0] + found.start));
        plg_completions_free(&found);
    }
}
