/* theta=FILE.npy: what `export` wrote comes back. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shell/support.h"

SHELL_SUITE(start_files);

/* `header` is what numpy puts between the braces. */
static void write_array(const char *path, const char *header, const double *values, size_t count)
{
    FILE *file = fopen(path, "wb");
    cr_assert_not_null(file);
    fprintf(file, "\x93NUMPY%c%c%c%c{'descr': '<f8', %-99s}\n", 1, 0, 118, 0, header);
    cr_assert(fwrite(values, sizeof *values, count, file) == count && fclose(file) == 0);
}

Test(start_files, every_kind_of_policy_comes_back_bit_for_bit)
{
    const char *const tasks[] = {"cartpole", "Acrobot-v1 hidden=5,3",
                                 "garnet",   "garnet features=4",
                                 "lqr",      "stay",
                                 "logistic", "rosenbrock"};
    for (size_t i = 0; i < PLG_COUNT_OF(tasks); i++) {
        json_t *trained = theta_after(1, "env %s; run 3; export a.npy", tasks[i]);
        json_t *loaded = theta_after(1, "env %s theta=a.npy", tasks[i]);
        cr_expect(json_equal(trained, loaded), "%s", tasks[i]);
        json_decref(trained);
        json_decref(loaded);
    }
}

Test(start_files, weights_for_the_files_own_columns_are_scaled_again)
{
    const double best = field(succeed("env logistic scale=max; run 30; export w.npy; status"), "f");
    cr_assert_float_eq(field(succeed("set θ=w.npy; status"), "f"), best, 1e-13);
    cr_assert_eq(field(succeed("status"), "update"), 0);
}

Test(start_files, a_workspace_and_a_script_do_not_need_the_file)
{
    json_t *expected = theta_after(
        1, "run 3; export a.npy; set theta=a.npy; run 2; save a.workspace; export a.plg");
    cr_assert_eq(unlink("a.npy"), 0);
    const char *const ways[] = {"source a.plg", "open a.workspace; reset; run 2"};
    for (size_t i = 0; i < PLG_COUNT_OF(ways); i++) {
        json_t *found = theta_after(2, "%s", ways[i]);
        cr_expect(json_equal(found, expected), "%s", ways[i]);
        json_decref(found);
    }
    json_decref(expected);
}

Test(start_files, a_table_is_read_row_by_row_however_it_is_stored)
{
    write_array("rows.npy", "'fortran_order': False, 'shape': (2, 3)", (double[]){1, 2, 3, 4, 5, 6},
                6);
    write_array("columns.npy", "'fortran_order': True, 'shape': (2, 3)",
                (double[]){1, 4, 2, 5, 3, 6}, 6);
    static const char task[] = "env garnet states=2 actions=3 branching=2";
    json_t *expected = theta_after(1, "%s theta=1,2,3,4,5,6", task);
    for (const char *const *file = PLG_WORDS("rows.npy", "columns.npy"); *file; file++) {
        json_t *found = theta_after(1, "%s theta=%s", task, *file);
        cr_expect(json_equal(found, expected), "%s", *file);
        json_decref(found);
    }
    json_decref(expected);
}

Test(start_files, a_bad_file_is_named_and_changes_nothing)
{
    succeed("env lqr; run 2");
    write_array("three.npy", "'fortran_order': False, 'shape': (3,)", (double[]){1, 2, 3}, 3);
    write_array("short.npy", "'fortran_order': False, 'shape': (2,)", (double[]){1}, 1);
    write_array("nan.npy", "'fortran_order': False, 'shape': (2,)", (double[]){1, NAN}, 2);
    write_file("text.npy", "1,2", 3);
    fail_with("three.npy: theta lists 3 numbers, but this policy has 2", "set theta=three.npy");
    fail_with("short.npy: it is not a whole array", "set theta=short.npy");
    fail_with("nan.npy: its number at index 1 is nan", "set theta=nan.npy");
    fail_with("text.npy: it is not a whole array", "set theta=text.npy");
    fail_with("absent.npy", "set theta=absent.npy");
    cr_assert_eq(field(succeed("status"), "update"), 2);
}
