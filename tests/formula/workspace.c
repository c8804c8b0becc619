/* Formulas in saved workspaces, scripts, groups and the library. */
#include <polgrad/polgrad.h>
#include <unistd.h>

#include "formula/support.h"

SHELL_SUITE(kept_formulas);

static void write_files(void)
{
    char *task = read_file(TEST_SOURCE_DIR "/examples/formulas/windy.task", NULL);
    write_text("my.task", task);
    free(task);
    write_text("my.algo", "param beta = 0.5\nkeep u = zero\nu = beta*u + grad(sample(N))\n"
                          "size = norm(u)\ntheta = theta + eta*u/size\n");
    write_text("other.algo",
               "b = sample(N)\nworth = mean_return(b)\ntheta = theta + eta*grad(b)/1e3\n");
}

static void remove_files(void)
{
    cr_assert(unlink("my.task") == 0 && unlink("my.algo") == 0 && unlink("other.algo") == 0);
}

#define HISTORY                                                                                 \
    "env my.task wind=1 H=20; run 2; fork algo=my.algo beta=0.9; run 2; param decay = 0.9;"     \
    "define faded = gamma^t * togo(r, gamma*decay); set estimator=faded; run 2; set decay=0.5;" \
    "run 1; fork algo=other.algo; run 2; define faded = togo(r, decay); run 1;"                 \
    "fork algo=my.algo; run 2"

Test(kept_formulas, a_workspace_and_a_script_keep_the_texts)
{
    write_files();
    json_t *at_end = theta_after(1, HISTORY), *later = theta_after(3, HISTORY "; run 3");
    relaunch(2);
    succeed(HISTORY "; save a.workspace; export a.plg; export before.csv size");
    remove_files();
    json_t *found[] = {theta_after(2, "source a.plg"), theta_after(2, "open a.workspace; run 3"),
                       theta_after(2, "open a.workspace; back 11; run 11")};
    for (size_t k = 0; k < PLG_COUNT_OF(found); k++) {
        cr_expect(json_equal(found[k], k == 1 ? later : at_end), "%zu", k);
        json_decref(found[k]);
    }
    succeed("open a.workspace; export after.csv size; variance faded samples=64");
    expect_same_files("before.csv", "after.csv");
    cr_assert(says(succeed("help my.algo"), "size = norm(u)"));
    succeed("back 3; expect worth < 0; back 5; expect size > 0");
    fail_with("worth", "expect worth < 0");
    json_decref(at_end);
    json_decref(later);
}

static double final_of(const json_t *reply, const char *label)
{
    const json_t *rows = json_object_get(reply, "rows");
    for (size_t k = 0; k < json_array_size(rows); k++)
        if (strcmp(json_string_value(json_object_get(json_array_get(rows, k), "label")), label) ==
            0)
            return field(json_array_get(rows, k), "final");
    cr_assert_fail("no row is called %s", label);
    return NAN;
}

Test(kept_formulas, groups_and_their_jobs_take_them)
{
    write_files();
    succeed("env my.task H=20; define mine = togo(r, gamma)");
    const json_t *reply = succeed("compare my.algo my.algo:beta=0.5 my.algo:beta=0.1 "
                                  "pg:estimator=mine seeds=2 budget=64traj");
    cr_assert_eq(final_of(reply, "my.algo"), final_of(reply, "my.algo:beta=0.5"));
    cr_assert_neq(final_of(reply, "my.algo"), final_of(reply, "my.algo:beta=0.1"));
    const double compared =
        final_of(succeed("compare my.algo:beta=0.1 H=20 first_seed=1 seeds=1 budget=64traj"),
                 "my.algo:beta=0.1");
    cr_assert_eq(
        final_of(succeed("sweep algo=my.algo beta=0.1,0.9 seeds=1 budget=64traj"), "beta=0.1"),
        compared);
    succeed("algo my.algo estimator=mine");
    const double expected =
        final_of(succeed("sweep beta=0.1,0.9 seeds=1 budget=64traj metric=size"), "beta=0.9");
    succeed("sweep beta=0.1,0.9 seeds=1 budget=64traj metric=size jobs=jobs");
    remove_files();
    free(output_of(0, "for job in jobs/*.plg; do " POLGRAD " -c \"source $job\" || exit 1; done"));
    cr_assert_eq(final_of(succeed("open jobs"), "beta=0.9"), expected);
}

Test(kept_formulas, a_seed_of_a_saved_group_is_never_trained_by_another_formula)
{
    write_files();
    succeed("env bandit; compare my.algo seeds=1 budget=64traj; save a.workspace");
    succeed("open a.workspace; use my.algo");
    write_text("my.algo", "param beta = 0.5\ntheta = theta + grad(sample(N))\n");
    fail_with("has changed", "open a.workspace; use my.algo");
}

Test(kept_formulas, the_library_gives_the_prompts_numbers)
{
    write_files();
    const double expected = field(
        succeed(
            "env windy H=20 algo=my.algo; define mine = togo(r, gamma); set estimator=mine; run 4"),
        "grad_norm");
    struct plg_trainer *trainer;
    double size;
    SUCCEED(plg_trainer_alloc("windy", NULL, "H=20 algo=my.algo", 1, &trainer, &test_error));
    SUCCEED(plg_trainer_declare(trainer, "define mine = togo(r, gamma)", &test_error));
    SUCCEED(plg_trainer_set(trainer, "estimator=mine", &test_error));
    SUCCEED(plg_trainer_run(trainer, "4", &test_error));
    SUCCEED(plg_trainer_metric(trainer, "size", &size, &test_error));
    cr_assert_eq(size, expected);
    for (const char *const *line = PLG_WORDS("", "# nothing", "run 3"); *line; line++)
        cr_assert_eq(plg_trainer_declare(trainer, *line, &test_error), PLG_INVALID);
    plg_trainer_free(trainer);
}

Test(kept_formulas, older_prefixes_keep_their_meaning)
{
    cr_assert(says(succeed("pa"), "\"command\": \"pause\""));
    cr_assert(says(succeed("run 1; algo pg; d 1"), "\"command\": \"drop\""));
    cr_assert(says(succeed("def x = r; par y = 1"), "\"command\": \"param\""));
}

Test(kept_formulas, a_run_shows_the_formula_that_it_trains_on)
{
    const char *start = "env cartpole; algo pg; define e = -togo(r, gamma); set estimator=e";
    const double expected = field(succeed("%s; run 9; status", start), "grad_norm");
    const char *const detours[] = {"run 1; fork; define e = r; define f = t; use 1",
                                   "run 3; define e = r; define f = t; run 1; reset; run 1"};
    for (size_t i = 0; i < PLG_COUNT_OF(detours); i++) {
        relaunch(2);
        succeed("%s; %s", start, detours[i]);
        cr_assert(says(succeed("help e"), "-togo(r, gamma)"));
        cr_assert(says(succeed("help f"), "f = t"));
        cr_assert_eq(field(succeed("fork; run 8; status"), "grad_norm"), expected);
        if (i == 0)
            cr_assert(says(succeed("use 2; help e"), "e = r"));
    }
}

Test(kept_formulas, a_file_never_takes_over_a_defined_param)
{
    write_text("a.algo", "param memory = 0.5\ntheta = memory*theta");
    succeed("env garnet; param memory = 0.9; define e = togo(r, memory)");
    fail_with("so has your estimator e", "algo a.algo");
    succeed("define e = togo(r, 0.9); algo a.algo");
}
