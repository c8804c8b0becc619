/* The scripts that repeat the sources' experiments. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "shell/support.h"

SHELL_SUITE(sources);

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

/* Leaves the first two digits of every count of generated samples. */
static void shrink_generated_data(char *script)
{
    static const char words[] = "logistic n=";
    for (char *at = script; (at = strstr(at, words));) {
        at += strlen(words) + 2;
        memset(at, ' ', strspn(at, "0123456789"));
    }
}

Test(sources, the_thesiss_scripts_run_and_draw_their_figures)
{
    glob_t scripts, figures;
    size_t exports = 0;
    write_stand_ins();
    cr_assert_eq(glob(TEST_SOURCE_DIR "/examples/thesis-*.plg", 0, NULL, &scripts), 0);
    for (size_t i = 0; i < scripts.gl_pathc; i++) {
        char *script = read_file(scripts.gl_pathv[i], NULL);
        for (const char *at = script; (at = strstr(at, "\nexport ")); at++)
            exports++;
        shrink_generated_data(script);
        write_file("small.plg", script, strlen(script));
        relaunch(2);
        succeed("source small.plg");
        free(script);
    }
    cr_assert_eq(glob("thesis-*.svg", 0, NULL, &figures), 0);
    cr_expect_eq(figures.gl_pathc, exports);
    globfree(&scripts);
    globfree(&figures);
}
