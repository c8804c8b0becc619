/* The manual and `help` say only what works. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "shell/command.h"
#include "shell/support.h"

SHELL_SUITE(manual);

static glob_t pages(void)
{
    glob_t found;
    cr_assert_eq(glob(TEST_SOURCE_DIR "/man/*.md", 0, NULL, &found), 0);
    return found;
}

/* A block of formulas is the file that the sentence before it names, as in "Save this as
 * `a.task`:". */
static void save_formulas(const char *page)
{
    static const char words[] = "Save this as `";
    for (const char *at = page; (at = strstr(at, words));) {
        at += strlen(words);
        char *name = strndup(at, strcspn(at, "`"));
        const char *text = strchr(strstr(at, "```"), '\n') + 1;
        write_file(name, text, (size_t)(strstr(text, "```") - text));
        free(name);
    }
}

Test(manual, every_example_in_it_runs)
{
    static const char fence[] = "\n```plg\n";
    glob_t found = pages();
    size_t examples = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *page = read_file(found.gl_pathv[i], NULL);
        save_formulas(page);
        for (char *at = page; (at = strstr(at, fence)); examples++) {
            at += strlen(fence);
            const char *end = strstr(at, "```");
            cr_assert_not_null(end);
            const char *name = strrchr(found.gl_pathv[i], '/') + 1;
            write_file(name, at, (size_t)(end - at));
            relaunch(2);
            succeed("source %s", name);
        }
        free(page);
    }
    globfree(&found);
    cr_assert_gt(examples, 10);
}

Test(manual, every_example_in_help_runs)
{
    for (const struct plg_command *const *row = plg_commands; *row; row++) {
        free(output_of(0, "rm -rf ./*"));
        relaunch(2);
        cr_assert(says(succeed("help %s", (*row)->name), (*row)->name));
        cr_assert_not(says(succeed("help %s", (*row)->name), "(null)"), "%s", (*row)->name);
        if ((*row)->example)
            succeed("%s", (*row)->example);
    }
}

Test(manual, everything_listed_has_help)
{
    const char *const lists[] = {"envs", "algos", "metrics", "settings", "quantities", "panes"};
    for (size_t i = 0; i < 2 * PLG_COUNT_OF(lists); i++) {
        json_t *rows = json_incref(json_object_get(
            succeed("env %s; list %s", i % 2 ? "logistic" : "garnet", lists[i / 2]), "rows"));
        cr_assert_gt(json_array_size(rows), 0);
        for (size_t j = 0; j < json_array_size(rows); j++) {
            const json_t *row = json_array_get(rows, j);
            const char *name = json_string_value(json_object_get(row, "name"));
            cr_expect_gt(json_string_length(json_object_get(row, "summary")), 0, "%s", name);
            cr_expect_not(says(succeed("help %s", name), "(null)"), "%s", name);
        }
        json_decref(rows);
    }
}

Test(manual, its_reference_is_what_the_tables_give)
{
    char *page = read_file(TEST_SOURCE_DIR "/man/polgrad-reference.7.md", NULL);
    char *fresh = output_of(0, "'%s/man/reference'", TEST_BUILD_DIR);
    cr_expect(strcmp(page, fresh) == 0, "the reference is out of date; run `make reference`");
    cr_expect(strstr(fresh, "It may be a whole number from 0 to 4294967295. The default is 1."));
    free(page);
    free(fresh);
}
