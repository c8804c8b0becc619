/* The lessons and examples check their own claims with `expect`; this plays them. */
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "external/session.h"
#include "shell/session.h"
#include "support/support.h"

TestSuite(lessons, .init = session_begin, .fini = session_end);

static void for_each_lesson(void (*check)(const json_t *row))
{
    json_t *rows = json_incref(json_object_get(succeed("lesson"), "rows"));
    cr_assert_geq(json_array_size(rows), 9);
    for (size_t i = 0; i < json_array_size(rows); i++)
        check(json_array_get(rows, i));
    json_decref(rows);
}

static const char *text_of(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

/* Batch runs each exercise's answer, and fails unless it passes. */
static void play(const json_t *row)
{
    succeed("env cartpole seed=77 eta=0.5; define mine = r; plot kl x=seconds");
    cr_expect(says(succeed("lesson %s", text_of(row, "name")), "That ends"), "%s ends early",
              text_of(row, "name"));
}

Test(lessons, hold_on_every_instruction_set_whatever_came_before)
{
    for (int isa = 0; test_next_isa(&isa);) {
        session_launch(&(struct plg_launch){.threads = 2});
        for_each_lesson(play);
    }
}

/* At 80×24 these leave room for the commands and the panes. */
enum { MAX_COLUMNS = 78, MAX_LINES = 5 };

static void check_form(const json_t *row)
{
    struct plg_files files = {0};
    const struct plg_file *file;
    SUCCEED(plg_files_get(&files, text_of(row, "file"), &file, &test_error));
    plg_lines_join(file->text);
    struct plg_script_reader reader = {file->text, 1};
    size_t lines = 0, said_on = 0, claims = 0, waits = 0, exercises = 0;
    for (struct plg_statement each; plg_statement_next(&reader, &each);) {
        const struct plg_command *command = plg_statement_command(&each);
        cr_expect_neq(each.line, said_on, "%s:%zu: a ; ends the words", file->path, each.line);
        claims += command == &plg_command_expect;
        waits += command == &plg_command_wait;
        exercises += command == &plg_command_exercise;
        lines = command == &plg_command_wait || command == &plg_command_exercise ? 0 : lines;
        if (command != &plg_command_say)
            continue;
        said_on = each.line;
        const size_t columns = plg_text_columns(each.text, each.length) - strlen("say ");
        cr_expect(columns <= MAX_COLUMNS && ++lines <= MAX_LINES, "%s:%zu: too long", file->path,
                  each.line);
    }
    cr_expect(waits + exercises >= 5 && claims >= waits && exercises >= 1, "%s", file->path);
    plg_files_free(&files);
}

Test(lessons, fit_the_screen_check_their_claims_and_set_an_exercise)
{
    for_each_lesson(check_form);
}

Test(lessons, go_by_number_name_or_prefix)
{
    for (const char *const *word = PLG_WORDS("8", "RATES", "rat"); *word; word++)
        cr_expect(says(succeed("lesson %s", *word), "lesson newton"));
    fail_with("did you mean rates", "lesson ratse");
    fail_with("`lesson` lists them", "lesson 99");
    fail_with("lesson", "lesson s");
}

Test(lessons, the_other_examples_run)
{
    for (const char *const *name = PLG_WORDS("frozen-lake", "tune-and-check", "course-cartpole");
         *name; name++)
        succeed("source '%s/examples/%s.plg'", TEST_SOURCE_DIR, *name);
    cr_expect_eq(access("course-cartpole-large.svg", R_OK), 0);
}
