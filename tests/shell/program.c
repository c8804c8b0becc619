/* The program in batch, as a script would use it. */
#include <stdlib.h>
#include <string.h>

#include "shell/support.h"

SHELL_SUITE(program);

static void expect_output(int status, const char *command, const char *expected)
{
    char *output = output_of(status, "%s", command);
    cr_expect(strstr(output, expected), "%s gave %s", command, output);
    free(output);
}

Test(program, a_pane_that_needs_no_update_is_printed_at_the_start)
{
    expect_output(0, POLGRAD " -c 'env stay; plot cloud'", "update 0, batches of");
}

Test(program, exit_status_and_streams)
{
    expect_output(0, POLGRAD " --version", "polgrad ");
    expect_output(0, POLGRAD " --help", "--resume");
    expect_output(2, POLGRAD " --bogus 2>&1", "--help");
    expect_output(2, POLGRAD " --threads 0 2>&1", "from 1 to");
    expect_output(1, POLGRAD " missing.plg 2>&1", "cannot read missing.plg");
    expect_output(1, "printf 'run 1\\n\\nbad\\nquit' | " POLGRAD " 2>&1 >/dev/null",
                  "polgrad: stdin:3: no command called 'bad'");
    expect_output(0, "printf 'say a\\r\\nquit\\r\\nbad' | " POLGRAD, "a\n");
    expect_output(0, POLGRAD " -c 'env ridge; algo gd eta=1e6 safeguard=off; run 999'", "diverged");
    expect_output(
        1, "XDG_STATE_HOME=$PWD " POLGRAD " --resume 2>&1 </dev/null; s=$?; rmdir polgrad; exit $s",
        "no earlier workspace");
}

Test(program, ctrl_c_ends_a_batch_after_the_command_has_given_what_it_has)
{
    /* The first row's seed ends at once, and the second's takes far longer. */
    char *output = output_of(0, "sh -c 'echo $$; exec env --default-signal=INT " POLGRAD
                                " --threads 1 -c \"env garnet; compare pg:N=1 pg:N=1000000 seeds=1 "
                                "budget=100updates; say later\"' | "
                                "{ read pid; read first; sleep 0.5; kill -INT $pid; cat; }");
    cr_expect(strstr(output, "1 of the 2 runs") && !strstr(output, "later"), "%s", output);
    free(output);
}

Test(program, text_that_is_named_as_a_workspace_is_never_run)
{
    for (const char *const *name = PLG_WORDS("x.workspace", "X.WORKSPACE", "x.workspace.gz"); *name;
         name++) {
        write_file(*name, "say ran", 7);
        char *output = output_of(1, POLGRAD " %s 2>&1 </dev/null", *name);
        cr_expect(strstr(output, "not a polgrad workspace") && !strstr(output, "ran"), "%s",
                  output);
        free(output);
    }
    write_file("x.workspace.plg", "say ran", 7);
    expect_output(0, POLGRAD " x.workspace.plg </dev/null", "ran");
}

Test(program, code_in_the_man_pages_is_bold_under_any_lowdown)
{
    static const char PAGE[] = "\\fCa\\fR \\f(CRb\\fR \\f[CR]c\\fR \\f(CBd\\fR\n";
    write_file("page", PAGE, strlen(PAGE));
    expect_output(0, "awk -f '" TEST_SOURCE_DIR "/man/finish.awk' page",
                  "\\fBa\\fR \\fBb\\fR \\fBc\\fR \\fBd\\fR\n");
}

Test(program, json_is_one_object_for_each_command)
{
    const char *const commands[] = {"env", "set", "status", "step", "run", "say", "wait", "quit"};
    char *output =
        output_of(0, POLGRAD " --json -c 'env stay; η=0.1; stat; step; run 2; say; wait; quit'");
    char *rest, *line = strtok_r(output, "\n", &rest);
    for (size_t i = 0; i < PLG_COUNT_OF(commands); i++, line = strtok_r(NULL, "\n", &rest)) {
        json_t *object = json_loads(line, 0, NULL);
        cr_assert_str_eq(json_string_value(json_object_get(object, "command")), commands[i]);
        cr_assert(i != 2 || json_is_null(json_object_get(object, "return")));
        json_decref(object);
    }
    cr_assert_null(line);
    write_file("one.plg", "wait", 4);
    expect_output(0, POLGRAD " --json one.plg | head -n 1", "\"wait\"");
    free(output);
}

static void expect_exactly(int status, const char *command, const char *expected)
{
    char *output = output_of(status, "%s", command);
    cr_expect_str_eq(output, expected, "%s gave %s", command, output);
    free(output);
}

Test(program, keep_going_reaches_every_command_and_still_fails)
{
    write_file("typo.plg", "say a; bad\nrun x\nsay b", 22);
    expect_exactly(1, POLGRAD " --keep-going -c 'say a; bad; run x; say b' 2>/dev/null", "a\nb\n");
    expect_exactly(1, POLGRAD " --keep-going <typo.plg 2>/dev/null", "a\nb\n");
    expect_exactly(1, POLGRAD " --keep-going typo.plg 2>/dev/null", "a\nb\n");
    expect_exactly(1, POLGRAD " typo.plg 2>/dev/null", "a\n");
    expect_exactly(0, POLGRAD " --keep-going -c 'say a; quit; bad'", "a\n");
}

Test(program, keep_going_makes_a_failure_an_object)
{
    expect_output(1, "echo bad | " POLGRAD " --json --keep-going",
                  "{\"command\": \"bad\", \"error\": \"stdin:1: no command called 'bad'");
    expect_output(1, POLGRAD " --json --keep-going -c 'ech a; sta x y z; source none'",
                  "{\"command\": \"source\", \"error\": \"-c:1: cannot read none");
    expect_exactly(1, "printf 'a\\0b\\nsay c' | " POLGRAD " --json --keep-going",
                   "{\"command\": \"\", \"error\": \"stdin:1: it is not UTF-8 text\"}\n"
                   "{\"command\": \"say\", \"text\": \"c\"}\n");
    expect_output(1, "echo '{oops' | " POLGRAD " --json --keep-going", "\"}\n{\"done\": true}\n");
}

Test(program, a_new_process_goes_on_from_a_workspace)
{
    free(output_of(0, POLGRAD " -c 'run 7; save a.workspace; run 13; export a.npy'"));
    free(output_of(0, "LC_ALL=de_DE.UTF-8 " POLGRAD " a.workspace -c 'run 13; export b.npy'"));
    expect_same_files("a.npy", "b.npy");
}
