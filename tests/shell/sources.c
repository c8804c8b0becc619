/* The manual's table of everything in both sources: each of its commands works. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "probe/theorem.h"
#include "shell/support.h"

SHELL_SUITE(sources);

static const char heading[] = "\n## Everything in both sources\n";

/* The public data are not part of polgrad, so a few generated samples take their names. */
static void write_stand_ins(void)
{
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 1}, 0);
    struct plg_text text = {0};
    for (int i = 0; i < 12; i++) {
        plg_text_add(&text, "%d", i % 2);
        for (int k = 1; k <= 3; k++)
            plg_text_add(&text, " %d:%.3f", k, plg_stream_normal(&stream));
        plg_text_add(&text, "\n");
    }
    for (const char *const *name =
             PLG_WORDS("heart_scale", "australian", "mushrooms", "a9a", "w8a", "rcv1_1k");
         *name; name++)
        write_file(*name, text.data, text.length);
    plg_text_free(&text);
}

/* An experiment takes minutes, so this runs it with few samples, seeds and trajectories. */
static void run_shrunk(const char *path)
{
    free(output_of(0,
                   "sed -E 's/(logistic n=[0-9]{2})[0-9]*/\\1/; s/budget=[0-9]+traj//; "
                   "s/seeds=10/seeds=1 budget=2traj/' '%s/%s' > small.plg",
                   TEST_SOURCE_DIR, path));
    succeed("source small.plg");
}

static void run_commands(char *commands)
{
    relaunch(2);
    if (strncmp(commands, "source ", strlen("source ")) == 0) {
        run_shrunk(commands + strlen("source "));
        return;
    }
    char *rest;
    for (char *each = strtok_r(commands, ";", &rest); each; each = strtok_r(NULL, ";", &rest)) {
        const json_t *reply = succeed("%s", each);
        cr_expect_not(json_is_false(json_object_get(reply, "applies")), "%s: %s", each,
                      json_string_value(json_object_get(reply, "reason")));
    }
}

Test(sources, every_command_in_the_table_works_and_every_theorem_applies)
{
    char *page = read_file(TEST_SOURCE_DIR "/man/polgrad-theory.7.md", NULL);
    char *at = strstr(page, heading);
    size_t rows = 0;
    cr_assert_not_null(at);
    write_stand_ins();
    for (; (at = strstr(at, " | `")); rows++) {
        char *commands = at + strlen(" | `");
        at = commands + strcspn(commands, "`");
        *at++ = '\0';
        run_commands(commands);
    }
    cr_expect_gt(rows, 45);
    free(page);
}

Test(sources, the_table_has_every_theorem_and_every_script_of_an_experiment)
{
    char *page = read_file(TEST_SOURCE_DIR "/man/polgrad-theory.7.md", NULL);
    const char *table = strstr(page, heading);
    cr_assert_not_null(table);
    for (const struct plg_theorem *const *theorem = plg_theorems; *theorem; theorem++) {
        struct plg_text command = {0};
        plg_text_add(&command, "bound %s`", (*theorem)->name);
        cr_expect(strstr(table, command.data), "%s", command.data);
        plg_text_free(&command);
    }
    glob_t scripts;
    cr_assert_eq(glob(TEST_SOURCE_DIR "/examples/thesis-*.plg", 0, NULL, &scripts), 0);
    cr_assert_eq(glob(TEST_SOURCE_DIR "/examples/paper-*.plg", GLOB_APPEND, NULL, &scripts), 0);
    for (size_t i = 0; i < scripts.gl_pathc; i++)
        cr_expect(strstr(table, strrchr(scripts.gl_pathv[i], '/')), "%s", scripts.gl_pathv[i]);
    globfree(&scripts);
    free(page);
}
