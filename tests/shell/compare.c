/* compare and sweep, against runs made one by one. */
#include <math.h>
#include <string.h>

#include "external/session.h"

TestSuite(compare, .init = session_begin, .fini = session_end);

static json_t *row_at(const json_t *result, size_t index)
{
    json_t *row = json_array_get(json_object_get(result, "rows"), index);
    cr_assert(row, "there is no row %zu", index);
    return row;
}

static const char *label_of(const json_t *row)
{
    return json_string_value(json_object_get(row, "label"));
}

static double setting_of(const json_t *row, const char *key)
{
    return field(json_object_get(row, "settings"), key);
}

static json_t *load(const char *path)
{
    json_t *table = json_load_file(path, 0, NULL);
    cr_assert(json_is_array(table));
    return table;
}

/* The mean over three seeds of a field after these commands. */
static double by_hand(const char *task, const char *commands, const char *key)
{
    double sum = 0;
    for (int seed = 7; seed < 10; seed++)
        sum += field(succeed("env %s seed=%d; %s", task, seed, commands), key);
    return sum / 3;
}

Test(compare, a_row_is_the_mean_of_its_runs_in_every_family)
{
    static const struct {
        const char *task, *item, *budget, *commands, *score;
    } cases[] = {
        {"cartpole", "srvr-npg:N=12", "30updates", "algo srvr-npg N=12; run 30; eval 200",
         "return"},
        {"cartpole", "npg:N=12 judge=score", "300traj", "algo npg N=12; run 300traj", "score"},
        {"bandit means=random noise=1", "pg:N=1,eta=0.1 judge=score", "200traj",
         "algo pg N=1 eta=0.1; run 200traj", "score"},
        {"garnet", "npg:estimator=exact judge=score", "5updates", "algo npg estimator=exact; run 5",
         "J"},
        {"logistic", "sag", "3passes", "algo sag; run 3passes", "grad_norm"},
    };
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        const double expected = by_hand(cases[i].task, cases[i].commands, cases[i].score);
        const json_t *row = row_at(succeed("env %s; compare %s seeds=3 first_seed=7 budget=%s",
                                           cases[i].task, cases[i].item, cases[i].budget),
                                   0);
        cr_expect_float_eq(field(row, "final"), expected, 1e-12 * fabs(expected), "%s",
                           cases[i].task);
        cr_expect_eq(field(row, "seeds"), 3);
    }
}

Test(compare, a_metric_is_measured_as_on_a_run)
{
    const char *task = "bandit means=random noise=1";
    const double expected = by_hand(task, "algo pg N=1; run 150traj", "best_action");
    const json_t *result =
        succeed("compare pg:N=1 seeds=3 first_seed=7 budget=150 traj metric=best_action");
    cr_expect_float_eq(field(row_at(result, 0), "metric_final"), expected, 1e-12);
}

Test(compare, under_judge_score_auc_and_to_target_follow_from_the_history)
{
    succeed("algo npg N=20 target=300");
    double area = 0, to_target = NAN, score = 0;
    for (int cost = 20; cost <= 240; cost += 20) {
        score = field(succeed("run 1"), "score");
        area += score * (cost < 240 ? 20 : 30);
        if (isnan(to_target) && cost >= 100 && score >= 300)
            to_target = cost;
    }
    const json_t *row =
        row_at(succeed("compare 1 seeds=1 first_seed=1 budget=250traj judge=score"), 0);
    cr_expect_float_eq(field(row, "auc"), area / 250, 1e-9);
    cr_expect(field(row, "final") == score && field(row, "to_target") == to_target);
    cr_expect(field(row, "reached") == 1 && field(row, "held") == 1);
    cr_expect(json_is_null(json_object_get(row, "final_ci")));

    row = row_at(succeed("compare 1 seeds=2 budget=250traj target=1 judge=score"), 0);
    cr_expect_eq(field(row, "to_target"), 100, "a score counts once its window is full");
    row = row_at(succeed("compare 1 seeds=2 budget=250traj target=1e6"), 0);
    cr_expect(field(row, "reached") == 0 && json_is_null(json_object_get(row, "to_target")));
}

Test(compare, auc_is_geometric_on_a_finite_sum)
{
    double product = 1;
    succeed("env logistic; algo sag");
    for (int pass = 0; pass < 4; pass++)
        product *= field(succeed("run 1"), "grad_norm");
    const json_t *row = row_at(succeed("compare sag seeds=1 first_seed=1 budget=4passes"), 0);
    cr_expect_float_eq(field(row, "auc"), pow(product, 0.25), 1e-12);
}

Test(compare, a_run_is_repeated_with_its_changes_and_an_algorithm_starts_afresh)
{
    const double usual = field(json_object_get(succeed("algo npg; unset eta"), "settings"), "eta");
    const double score = field(succeed("set eta=0.003; run 4; set eta=0.07 N=7; run 5"), "score");
    const json_t *result =
        succeed("compare 1 npg seeds=1 first_seed=1 budget=9updates judge=score");
    cr_expect_eq(field(row_at(result, 0), "final"), score);
    cr_expect_eq(setting_of(row_at(result, 1), "eta"), usual);
    cr_expect(says(result, "without your") && says(result, "eta=0.07"));
    cr_expect_eq(field(succeed("status"), "score"), score, "the run is left alone");
}

Test(compare, takes_seeds_that_sweep_does_not)
{
    const double swept =
        field(succeed("set seed=40; sweep eta=0.01 seeds=1 budget=1updates"), "first_seed");
    cr_expect_eq(swept, 40);
    cr_expect_gt(field(succeed("compare pg seeds=1 budget=1updates"), "first_seed"),
                 swept + PLG_MAX_SEEDS);
}

Test(compare, diverged_seeds_are_counted_and_lower_is_better_on_a_finite_sum)
{
    const json_t *result =
        succeed("env ridge; algo sgd; sweep eta=1e3,1e-4,0.05 seeds=3 budget=3passes");
    cr_expect_str_eq(label_of(json_object_get(result, "best")), "eta=0.05");
    cr_expect_lt(field(row_at(result, 0), "auc"), field(row_at(result, 1), "auc"));
    const json_t *worst = row_at(result, 2);
    cr_expect(field(worst, "eta") == 1e3 && field(worst, "diverged") == 3 &&
              field(worst, "seeds") == 3);
    cr_expect_gt(field(worst, "final"), 0);
}

Test(compare, a_sweep_covers_its_grid_around_the_current_settings)
{
    const json_t *result = succeed("algo pg H=30; sweep eta=2^-14..2^-12:3 gamma=0.5..1:3 "
                                   "hidden=4/4,4 N=6 seeds=1 budget=1updates");
    cr_assert_eq(json_array_size(json_object_get(result, "rows")), 18);
    size_t middles = 0;
    for (size_t i = 0; i < 18; i++) {
        const json_t *row = row_at(result, i);
        cr_expect(setting_of(row, "H") == 30 && setting_of(row, "N") == 6);
        cr_expect(i == 0 || field(row, "auc") <= field(row_at(result, i - 1), "auc"));
        middles += setting_of(row, "eta") == 0x1p-13 && setting_of(row, "gamma") == 0.75;
    }
    cr_expect_eq(middles, 2);
}

Test(compare, mistakes_are_named_and_change_nothing)
{
    static const char *const cases[][2] = {
        {"compare npgg", "did you mean npg"},
        {"compare pg:etta=1", "did you mean eta"},
        {"compare pg:eta", "KEY=VALUE"},
        {"compare pg:eta=0,1", "with a point"},
        {"compare pg:seed=3", "same for every item"},
        {"compare pg pg", "twice"},
        {"compare 9", "9"},
        {"compare seeds=3", "name what to compare"},
        {"compare pg seeds=0", "seeds must be"},
        {"compare pg budget=500", "with its unit"},
        {"compare pg budget=3passes", "cannot count"},
        {"compare srvr-pg pg budget=2epochs", "pg: budget=2epochs"},
        {"compare pg metric=ess", "has no ess"},
        {"compare pg metric=mean_grad_sq", "try metric=true_grad_norm"},
        {"compare pg npg trpo seeds=100000", "the limit is"},
        {"compare pg target=none rank=to_target", "needs a target"},
        {"sweep eta", "KEY=A,B,C"},
        {"sweep seeds=2 jobs=none", "name a setting"},
        {"sweep eta=0,01", "with a point"},
        {"sweep eta=0,1,0,2", "twice"},
        {"sweep eta=0..1:3", "logarithmic"},
        {"sweep eta=1..2:1", "count from 2"},
        {"sweep eta=1,2 eta=3", "twice"},
        {"sweep seed=1,2", "first_seed="},
        {"sweep pace=1,2", "no effect"},
        {"sweep eta=1..2:100 gamma=0..1:100", "the limit is"},
        {"sweep theta=1,2", "theta=1: "},
        {"sweep env=cartpole,cartpole", "twice"},
        {"sweep env=cartpole,cartpol", "did you mean cartpole"},
        {"sweep env=cartpole,ridge", "cannot be compared"},
        {"compare 1 env=garnet", "stays on its task"},
        {"compare pg:env=garnet env=lqr", "twice"},
        {"compare sag env=ridge judge=eval_return", "no policy"},
        {"use best seed=worst", "no group yet"},
        {"tune eta", "sweep eta="},
        {"groups 1", "no group yet"},
        {"export a.csv rows", "no group yet"},
    };
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++)
        fail_with(cases[i][1], "%s", cases[i][0]);
    cr_expect_eq(json_array_size(json_object_get(succeed("groups"), "rows")), 0);
}

Test(compare, groups_are_saved_whole)
{
    succeed("env ridge; algo sgd; sweep eta=1e3,0.05 seeds=2 budget=2passes band=mean");
    succeed("env cartpole; compare pg:hidden=4,4 npg seeds=2 budget=150traj metric=kl rank=final");
    json_t *before[2], *curves[2];
    for (int id = 1; id <= 2; id++) {
        before[id - 1] = json_deep_copy(succeed("export a.json group=%d; groups %d", id, id));
        curves[id - 1] = load("a.json");
    }
    succeed("save kept");
    session_launch(&(struct plg_launch){0});
    succeed("open kept");
    for (int id = 1; id <= 2; id++) {
        cr_expect(json_equal(before[id - 1], succeed("export a.json group=%d; groups %d", id, id)));
        json_t *again = load("a.json");
        cr_expect(json_equal(curves[id - 1], again));
        json_decref(again);
        json_decref(curves[id - 1]);
        json_decref(before[id - 1]);
    }
    cr_expect_eq(field(row_at(succeed("groups drop 1; groups"), 0), "group"), 2);
}

Test(compare, exported_curves_are_the_runs_own_values)
{
    succeed("algo pg N=25; run 100traj; export run.json; plot smooth=3");
    succeed("sweep eta=%.17g,0.5 seeds=2 budget=100traj points=10 judge=score",
            field(json_object_get(succeed("unset eta"), "settings"), "eta"));
    succeed("export curves.json curves; export seeds.json seeds; export rows.json rows");
    json_t *run = load("run.json"), *curves = load("curves.json");
    json_t *seeds = load("seeds.json"), *rows = load("rows.json");
    cr_expect(json_array_size(curves) == 44 && json_array_size(seeds) == 4 &&
              json_array_size(rows) == 2);
    for (size_t point = 1; point <= 10; point++) {
        const json_t *line = json_array_get(curves, point);
        const json_t *update = json_array_get(run, (10 * point + 24) / 25);
        cr_expect_eq(field(line, "grid"), 10.0 * (double)point);
        cr_expect_eq(field(line, "trajectories"), field(update, "trajectories"));
        cr_expect_eq(field(line, "score"), field(update, "score"));
    }
    json_decref(run);
    json_decref(curves);
    json_decref(seeds);
    json_decref(rows);
}
