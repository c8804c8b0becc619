#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/render.h"
#include "shell/support.h"

SHELL_SUITE(mark);

static void save(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

/* The answers would leave a file, if marking ever ran them. */
static void set_homework(void)
{
    save("work.plg", "env bandit means=1,0 algo=pg estimator=exact optimizer=plain eta=0.01\n"
                     "exercise gap<0.1 and eta<=9 one change=eta check='run 20' "
                     "answer='set eta=2; save leaked'\n"
                     "wait\n"
                     "env stay algo=pg\n"
                     "exercise biased<1 and variance[1]<100 two change=mine check='variance mine'\n"
                     "env garnet algo=pg\n"
                     "exercise gap<1e9 three check=step\n");
    cr_assert_eq(mkdir("in", 0777), 0);
}

static const json_t *row_of(const json_t *reply, const char *student)
{
    const json_t *row;
    for (size_t i = 0; (row = plg_get_row(reply, i)); i++)
        if (strcmp(plg_get_string(row, "student"), student) == 0)
            return row;
    cr_assert_fail("no row for %s", student);
    return NULL;
}

static void expect_text(const json_t *row, const char *key, const char *text)
{
    cr_expect(strstr(plg_get_string(row, key), text), "%s of %s is '%s', without '%s'", key,
              plg_get_string(row, "student"), plg_get_string(row, key), text);
}

#define ONE "question 1\nset eta=2\n"
#define TWO "question 2\ndefine mine = gamma^t * togo(r, gamma)\n"

Test(mark, gives_each_file_its_own_marks_and_reasons)
{
    set_homework();
    save("in/a", ONE TWO "question 3\nparam k = 1; set k=2 N=3\nalgo npg eta=0.1");
    save("in/b",
         "\xEF\xBB\xBFQuestion 2:\r\n\r\n  DEFINE mine = gamma^t * \\\r\n togo(r, gamma) # so"
         "\r\nQUESTION 1.\r\neta = 2\r\n");
    save("in/c", "Name: C\nquestion 1\nset eta=0.02\nquestion 2\nset eta=1\nquestion 3\n");
    save("in/d", ONE ONE "question 2\n\ndefine mine = (r\nquestion 4\nset N=1");
    save("in/e", "question 2\nparam unused = 1");
    save("in/.hidden", "");
    const json_t *reply = succeed("run 2; mark work.plg in");
    cr_assert_eq(json_array_size(json_object_get(reply, "rows")), 5);
    const double marks[] = {3, 2, 0, 0, 0};
    for (size_t i = 0; i < PLG_COUNT_OF(marks); i++)
        cr_expect_eq(field(plg_get_row(reply, i), "marks"), marks[i], "row %zu", i + 1);
    expect_text(row_of(reply, "b"), "q3_reason", "not answered");
    expect_text(row_of(reply, "c"), "remark", "line 1 is under none");
    expect_text(row_of(reply, "c"), "q1_reason", "expected gap<0.1, but gap is 0.4");
    expect_text(row_of(reply, "c"), "q2_reason",
                "line 5: this question does not let you change eta");
    expect_text(row_of(reply, "d"), "q1_reason", "answered twice");
    expect_text(row_of(reply, "d"), "q2_reason", "line 7: ");
    expect_text(row_of(reply, "d"), "remark", "question 4");
    expect_text(row_of(reply, "e"), "q2_reason", "mine");
    cr_expect_eq(field(plg_get_row(succeed("mark work.plg in/b"), 0), "marks"), 2);
    cr_expect_eq(field(succeed("status"), "update"), 2, "the marker's own run is untouched");
    cr_expect_neq(access("leaked", F_OK), 0);
}

Test(mark, takes_headings_and_settings_as_students_write_them)
{
    set_homework();
    save("in/a", "Question 1 (the step size)\nse eta 2\n"
                 "Question 2: define mine = gamma^t * togo(r, gamma)\nquestion 3) N=3");
    save("in/b", "question 1.5\nset eta=2\nquestion 1a\nset eta=2\n" TWO);
    const json_t *reply = succeed("mark work.plg in");
    cr_expect_eq(field(row_of(reply, "a"), "marks"), 3);
    cr_expect_str_empty(plg_get_string(row_of(reply, "a"), "remark"));
    expect_text(row_of(reply, "b"), "q1_reason", "not answered");
    expect_text(row_of(reply, "b"), "remark", "question 1.5");
}

Test(mark, runs_only_formulas_and_the_settings_that_are_allowed)
{
    static const char *const refused[][2] = {
        {"1\nset eta=2; save leaked", "only define, param and set"},
        {"1\nset eta=2\nexport leaked.csv", "only define"},
        {"1\nsource leak.plg", "only define"},
        {"1\nopen leak.plg trust", "only define"},
        {"1\nenv ./plugin.so", "only define"},
        {"1\nenv gym:module:Task-v0", "only define"},
        {"1\nrun 3000", "only define"},
        {"1\nskip", "only define"},
        {"1\nanswer", "only define"},
        {"1\nquit", "only define"},
        {"1\nset eta=$'2\\nsave leaked'", "line 2: "},
        {"1\nset 'eta=2; save leaked'", "line 2: "},
        {"1\nset eta", "expected KEY=VALUE"},
        {"1\nset eta 2 seed 2", "not let you change seed"},
        {"1: save leaked=1", "only define"},
        {"3\nset theta leak.npy", "not let you change theta"},
        {"1\nset means=1,1", "not let you change means"},
        {"1\nset algo=npg", "not let you change algo"},
        {"1\nset eta=1e9", "expected eta<=9"},
        {"1\nparam gap = 0", "gap"},
        {"2\ndefine gpomdp = r", "gpomdp"},
        {"2\ndefine mine = 0", "expected biased<1"},
        {"2\nmine = r", "a formula begins with `define`"},
        {"3\nset seed=2", "not let you change seed"},
        {"3\nparam seed = 2", "seed"},
        {"3\nset γ=0.5", "not let you change gamma"},
        {"3\nset budget=9", "not let you change budget"},
        {"3\nset features=leak.plg", "not let you change features"},
        {"3\nset θ=leak.npy", "not let you change theta"},
        {"3\nalgo ./leak.algo", "not a built-in algorithm"},
    };
    set_homework();
    save("leak.plg", "save leaked");
    for (size_t i = 0; i < PLG_COUNT_OF(refused); i++) {
        struct plg_text text = {0};
        plg_text_add(&text, "question %s", refused[i][0]);
        save("in/a", text.data);
        const json_t *row = plg_get_row(succeed("mark work.plg in"), 0);
        const char key[] = {'q', *refused[i][0], '_', 'r', 'e', 'a', 's', 'o', 'n', '\0'};
        cr_expect_eq(field(row, "marks"), 0, "%s", text.data);
        expect_text(row, key, refused[i][1]);
        plg_text_free(&text);
    }
    cr_expect(access("leaked", F_OK) != 0 && access("leaked.csv", F_OK) != 0);
}

Test(mark, is_not_held_up_by_a_file_that_is_huge_endless_or_no_text)
{
    enum { LARGE = 1 << 17 };
    set_homework();
    char *large = memset(malloc(LARGE), '#', LARGE);
    write_file("in/large", large, LARGE);
    free(large);
    write_file("in/wide", "\xFF\xFEq\0u\0", 6);
    save("in/empty", "");
    save("outside", ONE);
    cr_assert(!symlink("../outside", "in/link") && !mkfifo("in/pipe", 0666) &&
              !mkdir("in/folder", 0777));
    save("in/zed", ONE);
    const json_t *reply = succeed("mark work.plg in");
    static const char *const remarks[][2] = {
        {"large", "larger than 64 KiB"}, {"wide", "not plain UTF-8"}, {"empty", "no line such as"},
        {"link", "link to another"},     {"pipe", "not a file"},      {"folder", "not a file"}};
    for (size_t i = 0; i < PLG_COUNT_OF(remarks); i++)
        expect_text(row_of(reply, remarks[i][0]), "remark", remarks[i][1]);
    cr_expect_eq(field(row_of(reply, "zed"), "marks"), 1);
    save("slow", "question 3\nset N=1e8");
    expect_text(plg_get_row(succeed("mark work.plg slow seconds=0.2"), 0), "q3_reason",
                "longer than the limit of 0.2 s");
}

Test(mark, keeps_names_and_words_as_text)
{
    set_homework();
    save("in/=SUM(1,2)\"", "@x\033[2J\n" ONE);
    save("in/two\nlines\033[31m\xFF", ONE);
    char *shown = output_of(0, POLGRAD " -c 'mark work.plg in; export marks.csv table'");
    char *csv = read_file("marks.csv", NULL);
    cr_expect(strstr(shown, "\ntwo?lines?[31m? ") && !strchr(shown, '\033'), "%s", shown);
    cr_expect(strstr(csv, "student,marks,out_of,q1,q2,q3,remark,q1_reason,") == csv, "%s", csv);
    cr_expect(strstr(csv, "\n\"'=SUM(1,2)\"\"\",1,3,1,0,0,") && !strchr(csv, '\033'), "%s", csv);
    free(shown);
    free(csv);
}

Test(mark, refuses_a_homework_that_it_cannot_mark)
{
    set_homework();
    fail_with("holds 0 files", "mark work.plg in");
    fail_with("cannot read absent", "mark work.plg absent");
    fail_with("no lesson called", "mark absent in");
    save("work.plg", "run 1; wait");
    fail_with("sets no exercise", "mark work.plg in");
    save("work.plg", "exercise score>1 words");
    fail_with("needs a check=", "mark work.plg in");
}

Test(mark, the_homework_passes_right_answers_and_fails_plausible_ones)
{
    cr_assert_eq(mkdir("in", 0777), 0);
    free(output_of(0, "cp '%s/tests/fixtures/homework.txt' '%s/examples/homework/answers.txt' in",
                   TEST_SOURCE_DIR, TEST_SOURCE_DIR));
    save("in/slips", "question 1\ndefine causal = togo(r, gamma)\n"
                     "question 2\ndefine centred = gamma^t * togo(r - V, gamma)\n"
                     "question 3\nset N=40 eta=0.01\n"
                     "question 4\ndefine blend = gamma^t * togo(r + gamma*V_next - V, lam)\n"
                     "question 5\nset gae_lambda=0\n");
    const json_t *reply = succeed("mark homework in");
    cr_expect_eq(field(row_of(reply, "homework.txt"), "marks"), 5);
    cr_expect_eq(field(row_of(reply, "answers.txt"), "marks"), 0);
    cr_expect_str_empty(plg_get_string(row_of(reply, "answers.txt"), "remark"));
    for (const char *const *key =
             PLG_WORDS("q1_reason", "q2_reason", "q3_reason", "q4_reason", "q5_reason");
         *key; key++)
        expect_text(row_of(reply, "slips"), *key, "expected ");
}
