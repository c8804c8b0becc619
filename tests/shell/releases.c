/* What each release saved, held against what that release said of it. See tests/fixtures/record. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "pg/setup.h"
#include "shell/support.h"

SHELL_SUITE(releases);

/* Whether it is a matter of wording, of timing, or of which values are the defaults. */
static bool may_change(const char *key)
{
    for (const char *const *name = PLG_WORDS("text", "notes", "seconds", "settings"); *name; name++)
        if (strcmp(key, *name) == 0)
            return true;
    return false;
}

/* A later release may have more fields, and work out J or an optimum to other last digits. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void expect_fields(const char *place, json_t *expected, const json_t *actual,
                          double tolerance)
{
    const char *key;
    json_t *value;
    json_object_foreach(expected, key, value) if (!may_change(key)) expect_fields(
        place, value, json_object_get(actual, key),
        strstr(key, "gap") || strcmp(key, "J") == 0 ? fmax(tolerance, 1e-13) : tolerance);
    if (json_array_size(expected) != json_array_size(actual))
        cr_assert_fail("%s: a list has another length", place);
    for (size_t i = 0; i < json_array_size(expected); i++)
        expect_fields(place, json_array_get(expected, i), json_array_get(actual, i), tolerance);
    if (json_is_object(expected) || json_is_array(expected))
        return;
    const double then = json_number_value(expected), now = json_number_value(actual);
    const bool close = json_is_number(expected) && json_is_number(actual) &&
                       fabs(now - then) <= tolerance * (1 + fabs(then));
    if (!close && !json_equal(expected, actual))
        cr_assert_fail("%s: %s has become %s", place, json_dumps(expected, JSON_ENCODE_ANY),
                       json_dumps(actual, JSON_ENCODE_ANY));
}

static char *text_of(struct plg_files *files, const char *path)
{
    const struct plg_file *file;
    struct plg_error error;
    cr_assert_eq(plg_files_get(files, path, &file, &error), PLG_OK, "%s", error.message);
    return file->text;
}

static void expect_history(const char *recorded)
{
    struct plg_files files = {0};
    succeed("export now.json");
    json_t *then = json_loads(text_of(&files, recorded), 0, NULL);
    json_t *now = json_load_file("now.json", 0, NULL);
    cr_assert_gt(json_array_size(then), 700);
    expect_fields("the history", then, now, 0);
    json_decref(then);
    json_decref(now);
    plg_files_free(&files);
}

/* A network's natural direction magnifies the rounding of floats, so its replay may truly stray. */
static bool magnifies_rounding(void)
{
    const struct plg_solver *solver = plg_shell_lab(session_shell())->current->solver;
    const struct plg_setup *setup = plg_setup_of(solver);
    return setup && !setup->has_model && plg_has_subproblem(setup);
}

/* What is computed anew may round differently. Version 1 kept few updates. */
static void expect_answers(bool keeps_every_update)
{
    struct plg_files files = {0};
    char *questions, *answers, place[128];
    char *question = strtok_r(text_of(&files, "questions.plg"), "\n", &questions);
    char *answer = strtok_r(text_of(&files, "answers.jsonl.gz"), "\n", &answers);
    size_t line = 1;
    for (; question; line++) {
        snprintf(place, sizeof place, "questions.plg:%zu: %s", line, question);
        json_t *then = json_loads(answer, 0, NULL);
        cr_assert_not_null(then, "%s", place);
        const bool may_be_lost =
            !keeps_every_update && strstr(question, "at=1") && magnifies_rounding();
        const json_t *now = may_be_lost ? attempt(question) : succeed("%s", question);
        if (now)
            expect_fields(place, then, now, 2e-3);
        json_decref(then);
        question = strtok_r(NULL, "\n", &questions);
        answer = strtok_r(NULL, "\n", &answers);
    }
    cr_assert_gt(line, 250);
    plg_files_free(&files);
}

static void expect_marks(unsigned id, const char *expected)
{
    struct plg_mark marks[8];
    struct plg_text found = {0};
    const size_t count = plg_run_marks(plg_lab_run(plg_shell_lab(session_shell()), id), marks, 8);
    for (size_t i = 0; i < count; i++)
        plg_text_add(&found, "%u:%s;", marks[i].update, marks[i].text);
    cr_assert_str_eq(plg_text_string(&found), expected);
    plg_text_free(&found);
}

static void expect_whole(int version)
{
    setenv("POLGRAD_ISA", "baseline", 1);
    relaunch(2);
    free(output_of(0, "cp -r '" TEST_SOURCE_DIR "/tests/fixtures/format-%d'/* . && chmod -R u+w .",
                   version));
    /* The second time round, it has been saved again by this release. */
    for (int round = 0; round < 2; round++) {
        succeed("open saved.workspace; save again.workspace");
        expect_history("history.json.gz");
        expect_marks(1, "4:eta=0.02;");
        expect_marks(5, "2:ess;5:ess;");
        cr_assert(strstr(plg_config_get(&plg_shell_lab(session_shell())->view, "panes"), "kl"));
        expect_answers(version > 1);
        cr_assert_eq(rename("again.workspace", "saved.workspace"), 0);
    }
    /* The job that was left undone still belongs to its sweep. */
    free(output_of(0, POLGRAD " jobs/4.plg </dev/null"));
    const json_t *rows = json_object_get(succeed("open jobs"), "rows");
    cr_assert_eq(field(json_array_get(rows, 0), "seeds") + field(json_array_get(rows, 1), "seeds"),
                 4);
    free(output_of(0, "rm -r jobs"));
}

Test(releases, version_1_opens_whole)
{
    expect_whole(1);
}

Test(releases, an_old_run_keeps_its_reference_and_gains_new_metrics)
{
    setenv("POLGRAD_ISA", "baseline", 1);
    relaunch(1);
    const json_t *probe =
        succeed("open '" TEST_SOURCE_DIR "/tests/fixtures/format-1/saved.workspace'; probe at=2");
    cr_expect_eq(field(probe, "ref_trajectories"), 20);
    cr_expect_float_eq(field(probe, "w_relative"), 3946.41 / 4000.07, 1e-3);
}

Test(releases, version_2_opens_whole)
{
    expect_whole(2);
}
