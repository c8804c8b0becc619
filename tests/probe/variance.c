/* The `variance` command against exact variances. */
#include "probe/ask.h"

#define GOLDEN TEST_SOURCE_DIR "/tests/golden/exact/"

static void expect_near_exact(const json_t *reply, const char *what)
{
    for (size_t k = 0; k < row_count(reply); k++) {
        const double variance = cell(reply, k, "variance"),
                     exact = cell(reply, k, "variance_exact");
        cr_expect_leq(fabs(variance - exact), 4 * cell(reply, k, "variance_se"),
                      "%s, row %zu: %g against %g", what, k, variance, exact);
        cr_expect_leq(cell(reply, k, "bias"), 4 * cell(reply, k, "bias_se"), "%s, row %zu", what,
                      k);
    }
}

static void check_golden(const char *name, const json_t *golden)
{
    struct plg_text theta = {0};
    const json_t *numbers = json_object_get(golden, "theta");
    for (size_t i = 0; i < json_array_size(numbers); i++)
        plg_text_add(&theta, "%s%.17g", i ? "," : "",
                     json_number_value(json_array_get(numbers, i)));
    json_t *replies = ask("variance", 1,
                          "env \"" GOLDEN "%s.mdp\" H=20 theta=%s; variance reinforce gpomdp "
                          "gpomdp+linear gpomdp+exact gpomdp+1.5",
                          name, plg_text_string(&theta));
    const json_t *reply = json_array_get(replies, 0);
    const char *const keys[] = {"variance_reinforce", "variance_gpomdp"};
    for (size_t k = 0; k < PLG_COUNT_OF(keys); k++)
        cr_expect_float_eq(cell(reply, k, "variance_exact") / number(golden, keys[k]), 1, 1e-9);
    expect_near_exact(reply, name);
    json_decref(replies);
    plg_text_free(&theta);
}

Test(variance, matches_the_golden_values)
{
    for (const char *const *name = PLG_WORDS("two_state", "garnet5", "machine"); *name; name++) {
        struct plg_text path = {0};
        plg_text_add(&path, GOLDEN "%s.json", *name);
        json_t *golden = json_load_file(plg_text_string(&path), 0, NULL);
        const json_t *tabular = json_object_get(golden, "tabular");
        check_golden(*name, json_object_get(tabular, "zero"));
        check_golden(*name, json_object_get(tabular, "random"));
        json_decref(golden);
        plg_text_free(&path);
    }
}

Test(variance, stay_gives_the_closed_forms)
{
    json_t *replies = ask("variance", 1, "env stay p=0.5; variance reinforce gpomdp samples=20000");
    const json_t *reply = json_array_get(replies, 0);
    cr_expect_float_eq(cell(reply, 0, "variance_exact"), 192, 1e-9);
    cr_expect_float_eq(cell(reply, 1, "variance_exact"), 88, 1e-9);
    cr_expect_float_eq(cell(reply, 1, "needed"), 88 / (0.4 * 0.4), 1);
    expect_near_exact(reply, "stay");
    json_decref(replies);
}

/* The first sums only the states that a trajectory visits, and the second shares parameters. */
Test(variance, holds_on_large_tables_and_networks)
{
    for (const char *const *task = PLG_WORDS("states=200 H=5 theta=random", "policy=mlp H=8");
         *task; task++) {
        json_t *replies = ask("variance", 1, "env garnet %s; variance reinforce gpomdp", *task);
        expect_near_exact(json_array_get(replies, 0), *task);
        json_decref(replies);
    }
}

static void check_coverage(const char *task)
{
    enum { SEEDS = 200 };
    struct plg_text script = {0};
    for (int seed = 1001; seed <= 1000 + SEEDS; seed++)
        plg_text_add(&script, "set seed=%d; variance reinforce gpomdp samples=1000;", seed);
    json_t *replies = ask("variance", 1, "env %s; %s", task, plg_text_string(&script));
    for (size_t k = 0; k < 2; k++) {
        size_t covered = 0;
        for (size_t i = 0; i < SEEDS; i++) {
            const json_t *reply = json_array_get(replies, i);
            covered += fabs(cell(reply, k, "variance") - cell(reply, k, "variance_exact")) <=
                       1.96 * cell(reply, k, "variance_se");
        }
        cr_expect(covered >= 180 && covered <= 198, "%s, row %zu: %zu of 200", task, k, covered);
    }
    json_decref(replies);
    plg_text_free(&script);
}

Test(variance, errors_are_calibrated)
{
    check_coverage("\"" GOLDEN "garnet5.mdp\" H=20");
}

Test(variance, errors_are_calibrated_under_a_heavy_tail)
{
    check_coverage("stay H=100");
}

Test(variance, biases_are_found_and_labelled)
{
    json_t *replies = ask("variance", 1,
                          "env lqr; variance gpomdp+mean gpomdp+value reinforce+linear "
                          "gpomdp+0+gae=0.5 linear+no-gamma-t linear+normalize samples=20000");
    const json_t *reply = json_array_get(replies, 0);
    for (size_t k = 0; k < row_count(reply); k++) {
        const json_t *row = json_array_get(json_object_get(reply, "rows"), k);
        cr_expect_eq(json_is_true(json_object_get(row, "biased")), k >= 3);
        cr_expect_eq(number(row, "bias") > 4 * number(row, "bias_se"), k >= 3, "row %zu", k);
    }
    json_decref(replies);
}

/* Every step pays 1, so a fit of the endless future leaves no advantage, and so no variance. */
Test(variance, a_run_that_bootstraps_has_its_own_row_and_its_own_fit)
{
    for (const char *const *lambda = PLG_WORDS("1", "0.5"); *lambda; lambda++) {
        json_t *replies =
            ask("variance", 1,
                "env \"" TEST_SOURCE_DIR
                "/tests/pg/units.task\" pay=1 cost=0; algo pg gamma=0.9 H=5 N=16 eta=0 hidden=2 "
                "baseline=linear baseline_memory=16 bootstrap=on gae_lambda=%s; run 150; variance "
                "samples=100",
                *lambda);
        const json_t *reply = json_array_get(replies, 0), *rows = json_object_get(reply, "rows");
        const size_t last = row_count(reply) - 1;
        for (size_t k = 0; k <= last; k++)
            cr_expect_eq(json_is_true(json_object_get(json_array_get(rows, k), "in_use")),
                         k == last);
        cr_expect_lt(cell(reply, last, "variance"), 1e-3);
        json_decref(replies);
    }
}

Test(variance, an_action_that_is_never_taken_is_a_bias)
{
    const char *script = "env bandit means=1,0.5,2 policy=direct theta=0.5,0.5,0; variance gpomdp";
    json_t *replies = ask("variance", 1, "%s", script);
    const json_t *reply = json_array_get(replies, 0);
    cr_expect_gt(cell(reply, 0, "bias"), 10 * cell(reply, 0, "bias_se"));
    expect_shown(script, "gpomdp !");
    json_decref(replies);
}

Test(variance, a_sampled_reference_leaves_only_noise)
{
    json_t *replies = ask("variance", 1, "algo pg; run 5; variance reinforce gpomdp mean value");
    const json_t *reply = json_array_get(replies, 0);
    cr_expect_gt(number(reply, "u_floor"), 0);
    for (size_t k = 0; k < row_count(reply); k++) {
        cr_expect_leq(cell(reply, k, "bias"), 4 * cell(reply, k, "bias_se"));
        cr_expect_geq(cell(reply, k, "cos"), 1 - 4 * cell(reply, k, "cos_se"));
    }
    cr_expect_lt(cell(reply, 1, "variance"), cell(reply, 0, "variance"));
    cr_expect_lt(cell(reply, 3, "variance"), cell(reply, 1, "variance"));
    json_decref(replies);
}

Test(variance, is_the_same_for_any_number_of_threads)
{
    const char *script = "run 4; variance samples=700; variance epoch repeats=40; "
                         "variance epoch from=start repeats=2; env garnet; variance samples=700";
    json_t *one = ask("variance", 1, "%s", script), *seven = ask("variance", 7, "%s", script);
    cr_expect(json_equal(one, seven));
    json_decref(one);
    json_decref(seven);
}

Test(variance, looking_changes_no_run)
{
    json_t *plain = ask("print", 2, "set baseline=value; run 4; run 4; print theta");
    json_t *watched =
        ask("print", 2,
            "set baseline=value; run 4; variance samples=100; variance epoch repeats=8; "
            "variance epoch from=start repeats=2; subproblem; run 4; print theta");
    cr_expect(json_equal(plain, watched));
    json_decref(plain);
    json_decref(watched);
}

Test(variance, says_what_is_wrong)
{
    expect_refusal("variance gpomdp+liner", "did you mean linear");
    expect_refusal("variance gpomdp+mean+linear", "clashes");
    expect_refusal("variance reinforce+gae", "not reinforce");
    expect_refusal("variance gpomdp+gae=2", "from 0 to 1");
    expect_refusal("variance gpomdp+", "no estimator has a part");
    expect_refusal("variance gpomdp+exact", "needs a task with a model");
    expect_refusal("variance sample=10", "takes samples=, batch=");
    expect_refusal("variance samples=1", "samples");
    expect_refusal("algo pg; variance epoch", "srvr-pg");
    expect_refusal("variance epoch from=end", "start");
    expect_refusal("env logistic; variance", "has none");
    expect_refusal("env logistic; subproblem", "has none");
}
