/* The theorems about policies, through `bound` and `theory`. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/vector.h"
#include "run/bound.h"
#include "shell/session.h"
#include "shell/support.h"

#define GOLDEN TEST_SOURCE_DIR "/tests/golden/exact/"

SHELL_SUITE(theorems);

static const json_t *row_of(const json_t *reply, const char *table, const char *name)
{
    const json_t *rows = json_object_get(reply, table);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(json_string_value(json_object_get(row, "name")), name) == 0)
            return row;
    }
    return NULL;
}

static double constant(const json_t *reply, const char *name)
{
    return field(row_of(reply, "constants", name), "value");
}

static double prescribed(const json_t *reply, const char *table, const char *name)
{
    return field(row_of(reply, table, name), "prescribed");
}

static const char *label_of(const json_t *reply, const char *table, const char *name)
{
    return json_string_value(json_object_get(row_of(reply, table, name), "label"));
}

/* Criterion gives each test a process of its own. */
static const struct plg_theorem *honest;
static double shrinkage;

static void shrunk_right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    honest->right(finding, k, terms);
    plg_scale(PLG_MAX_TERMS, shrinkage, terms);
}

static struct plg_bound_report shrunk;

/* Whether the current run keeps within that share of the theorem's bound. */
static bool holds_when_shrunk(const char *name, double share)
{
    struct plg_run *run = session_shell()->lab->current;
    const struct plg_work work = {0};
    struct plg_error error;
    struct plg_replay replay = {.run = run};
    struct plg_arena arena = {0};
    struct plg_subject subject;
    cr_assert_eq(plg_theorem_find(run->solver, name, &honest, &error), PLG_OK);
    cr_assert_eq(
        plg_replay_seek(&replay, plg_run_standing(run).update, PLG_AFTER_UPDATE, &work, &error),
        PLG_OK);
    cr_assert_eq(plg_subject_open(replay.solver, NULL, &arena, &subject, &error), PLG_OK);
    struct plg_theorem theorem = *honest;
    theorem.right = shrunk_right;
    shrinkage = share;
    struct plg_finding finding = plg_finding_open(&theorem, &subject);
    cr_assert_eq(plg_run_bound(run, &finding, 4, &shrunk, &work, &error), PLG_OK, "%s",
                 error.message);
    plg_arena_free(&arena);
    plg_replay_free(&replay);
    return !shrunk.crosses;
}

/* One seed rules this mean, so its standard error is nearly as large as it is. */
Test(theorems, noise_does_not_excuse_a_mean_far_above_the_bound)
{
    succeed("env ridge d=2 condition=1; algo kaczmarz preset=analysed eta=0.5; run 20");
    cr_expect_not(holds_when_shrunk("snr", 1e-3));
    cr_expect_not(shrunk.holds);
}

struct property {
    const char *theorem, *algorithm;
    bool features; /* fewer than a table has, so that μ_F is above 0 */
    double caught; /* some instance passes this share of the bound */
};

enum { INSTANCES = 12 };

/* Small models with short horizons are where the bounds are least loose. */
static void start_instance(const struct property *property, unsigned i)
{
    static const double gammas[] = {0.05, 0.3, 0.6};
    const unsigned states = 1 + i % 4, actions = 2 + i % 5 / 3;
    char features[32] = "";
    if (property->features)
        snprintf(features, sizeof features, "features=%u", 1 + i / 2 % (states * (actions - 1)));
    succeed("env garnet states=%u actions=%u branching=2 instance=%u %s; algo %s gamma=%g H=14 "
            "theta=random seed=%u",
            states, actions, 100 + i, features, property->algorithm, gammas[i % 3], i);
}

/* Each run takes the step size that the theorem prescribes for an easy target. */
static void check_property(const struct property *property)
{
    size_t caught = 0;
    double nearest = 0;
    for (unsigned i = 0; i < INSTANCES; i++) {
        start_instance(property, i);
        if (!strstr(property->algorithm, "eta="))
            succeed("set eta=%.3g", 0.99 * prescribed(succeed("theory %s eps=1", property->theorem),
                                                      "settings", "eta"));
        const json_t *reply = succeed("run 60; bound %s seeds=4", property->theorem);
        cr_assert(json_is_true(json_object_get(reply, "holds")) && !says(reply, "noise of"),
                  "%s on instance %u: %s", property->theorem, i,
                  json_string_value(json_object_get(reply, "text")));
        nearest = fmax(nearest, field(reply, "measured") / field(reply, "bound"));
        caught += !caught && !holds_when_shrunk(property->theorem, property->caught);
    }
    cr_log_info("%s, %s: the last update came to %.2g of the bound", property->theorem,
                property->algorithm, nearest);
    cr_expect_gt(caught, 0, "%s, %s: %g of the bound would pass too", property->theorem,
                 property->algorithm, property->caught);
}

static void check_properties(size_t count, const struct property *properties)
{
    for (size_t i = 0; i < count; i++)
        check_property(&properties[i]);
}

#define EXACT " estimator=exact"
#define SAMPLED " preset=analysed N=32"
#define RECURSIVE " preset=analysed N=64 B=96 m=3"

Test(theorems, those_of_liu_hold_on_random_instances)
{
    static const struct property properties[] = {
        {"4.6", "pg" EXACT, true, 0.01},
        {"4.6", "pg" SAMPLED, true, 0.01},
        {"4.9", "npg" EXACT, true, 0.1},
        {"4.9", "npg" SAMPLED, true, 0.05},
        {"4.11", "srvr-pg" RECURSIVE, true, 0.01},
        {"4.13", "srvr-npg" RECURSIVE, true, 0.05},
        {"E.1", "pg" EXACT, false, 0.05},
        {"E.1", "pg" SAMPLED, false, 0.02},
        {"E.2", "npg" SAMPLED, true, 0.0002},
        {"E.3", "srvr-pg" RECURSIVE, false, 0.01},
        {"E.4", "srvr-npg" RECURSIVE, true, 0.0002},
    };
    check_properties(PLG_COUNT_OF(properties), properties);
}

Test(theorems, those_on_vanilla_gradients_hold_on_random_instances)
{
    static const struct property properties[] = {
        {"abc", "pg" EXACT, false, 0.3},          {"abc", "pg" SAMPLED, true, 0.02},
        {"abc", "reinforce N=4", false, 0.01},    {"domination", "pg" EXACT, false, 0.5},
        {"domination", "pg" SAMPLED, false, 0.5}, {"fisher", "pg" EXACT, true, 0.5},
        {"fisher", "pg" SAMPLED, true, 0.5},      {"pl", "pg entropy=0.3" EXACT, false, 0.5},
        {"pl", "pg" SAMPLED, true, 0.5},
    };
    check_properties(PLG_COUNT_OF(properties), properties);
}

Test(theorems, those_on_log_linear_policies_hold_on_random_instances)
{
    static const struct property properties[] = {
        {"linear", "npg eta=1 schedule=geometric" EXACT, false, 0.5},
        {"linear", "q-npg eta=0.1 schedule=geometric" EXACT, false, 0.1},
        {"linear", "npg eta=1e-9 schedule=geometric" EXACT, true, 0.1},
        {"sublinear", "npg eta=10" EXACT, false, 0.5},
        {"sublinear", "q-npg eta=0.1" EXACT, true, 0.1},
        {"sublinear", "npg eta=0.1" SAMPLED, true, 0.05},
        {"sublinear", "q-npg eta=0.1 optimizer=plain", false, 0.01},
    };
    check_properties(PLG_COUNT_OF(properties), properties);
}

static void write_golden_features(void)
{
    json_t *model = json_load_file(GOLDEN "garnet5.json", 0, NULL);
    const json_t *states = json_object_get(model, "phi");
    FILE *file = fopen("phi.csv", "w");
    cr_assert(states && file);
    for (size_t s = 0; s < json_array_size(states); s++)
        for (size_t a = 0; a < json_array_size(json_array_get(states, s)); a++) {
            const json_t *row = json_array_get(json_array_get(states, s), a);
            for (size_t i = 0; i < json_array_size(row); i++)
                fprintf(file, "%.17g%c", json_number_value(json_array_get(row, i)),
                        i + 1 < json_array_size(row) ? ',' : '\n');
        }
    fclose(file);
    json_decref(model);
}

static void expect_figures(const json_t *reply, json_t *figures, const char *theorem)
{
    const char *name;
    json_t *value;
    json_object_foreach(figures, name, value)
    {
        const double found =
            json_object_get(reply, name) ? field(reply, name) : constant(reply, name);
        cr_expect_float_eq(found / json_number_value(value), 1, 1e-8, "%s of %s is %.10g", name,
                           theorem, found);
    }
}

Test(theorems, their_constants_match_dense_matrices)
{
    json_t *golden = json_load_file(GOLDEN "theorems.json", 0, NULL), *theorems, *figures;
    const char *run, *theorem;
    cr_assert_eq(json_object_size(golden), 3);
    write_golden_features();
    json_object_foreach(golden, run, theorems)
    {
        succeed("env '" GOLDEN "garnet5.mdp' features=phi.csv; algo %s" EXACT "; run 8", run);
        json_object_foreach(theorems, theorem, figures)
        {
            expect_figures(succeed("bound %s", theorem), figures, theorem);
        }
    }
    json_decref(golden);
}

/* The manual's three bounds for N = 200, at the settings and constants of a reply of `theory`. */
static double manual_bound(size_t which, const json_t *reply)
{
    const double eta = prescribed(reply, "settings", "eta"), L = constant(reply, "L");
    const double K = prescribed(reply, "settings", "updates"), gap = constant(reply, "gap_0");
    const double tau = constant(reply, "tau"), nu = constant(reply, "nu");
    const double noise = L * eta * nu / 200 + tau * tau, slack = 2 - L * eta * 0.995;
    if (which == 0)
        return (2 * gap / (eta * K) + L * eta * nu / 200) / slack +
               2 * (1 + 1 / slack) * sqrt(nu) * tau + tau * tau;
    const double mu = constant(reply, "mu");
    return which == 1 ? 1 / (1 / gap + 2 * eta * mu * K) + sqrt(noise / (4 * mu)) + eta * noise / 2
                      : gap * pow(1 - eta * mu, K) + noise / (2 * mu);
}

Test(theorems, the_settings_of_the_thesis_bring_its_bounds_within_eps)
{
    const char *const theorems[] = {"abc", "domination", "pl"};
    for (size_t i = 0; i < 24; i++) {
        const char *theorem = theorems[i % 3];
        const double eps = 0.01 * pow(0.7, (double)i);
        succeed("env garnet states=3 instance=%zu; algo pg preset=analysed N=200 gamma=%s", i,
                i % 2 ? "0.2" : "0.9");
        const double H = prescribed(succeed("theory %s eps=%g", theorem, eps), "settings", "H");
        const json_t *reply = succeed("set H=%g; theory %s eps=%g", H, theorem, eps);
        const double expected = manual_bound(i % 3, reply),
                     K = prescribed(reply, "settings", "updates");
        cr_expect(expected <= eps && expected > eps / 4, "%s: %g of %g", theorem, expected, eps);
        if (i != 3)
            continue;
        reply = succeed("set eta=%.17g; run %g; bound abc seeds=2",
                        prescribed(reply, "settings", "eta"), K);
        cr_expect_float_eq(field(reply, "bound") / expected, 1, 1e-9);
    }
}

static void expect_refusal(const char *commands, const char *reason)
{
    const json_t *reply = succeed("%s", commands);
    cr_expect(json_is_false(json_object_get(reply, "applies")), "%s", commands);
    cr_expect(says(reply, reason), "%s: %s", commands,
              json_string_value(json_object_get(reply, "text")));
}

Test(theorems, each_broken_assumption_is_named)
{
    expect_refusal("env garnet; algo pg; step; bound 4.6", "μ_F is 0");
    expect_refusal("bound abc", "optimizer=plain schedule=constant baseline=none");
    expect_refusal("env garnet; algo pg" EXACT " eta=1; step; bound pl", "η between 0 and 1/L");
    expect_refusal("bound E.1", "η between 0 and");
    expect_refusal("env garnet; algo pg" SAMPLED " gamma_t=off; step; bound abc", "gamma_t=off");
    expect_refusal("env garnet; algo pg" SAMPLED "; run 2; set N=8; step; bound abc",
                   "changed after update 2");
    cr_expect(json_is_true(json_object_get(succeed("bound abc at=2"), "holds")));
    expect_refusal("env garnet; algo ppo; step; bound abc", "it is about pg");
    expect_refusal("env garnet; algo npg" EXACT "; step; bound linear", "schedule=geometric");
    expect_refusal("env garnet features=3; algo srvr-pg" RECURSIVE "; step; bound 4.11",
                   "larger B");
    expect_refusal("env bandit; algo pg" EXACT "; step; bound abc", "discount");
    expect_refusal("env bandit noise=1; algo pg gamma=0.5; step; bound abc", "no bound R");
    expect_refusal("env twostate; algo npg" SAMPLED
                   " eta=1e-7; run 2; set gamma=0.5; step; bound 4.9",
                   "changed after update 2");
    expect_refusal("env twostate; algo hapg; step; bound 4.6", "the file hapg");
    expect_refusal("env lqr; algo npg; step; bound 4.9", "unbounded");
    fail_with("does not cover this run of npg", "bound 4.6");
    fail_with("there are 4.5, 4.9, E.2", "bound 4.7");
}

Test(theorems, the_linear_rate_ends_where_the_step_stops_growing)
{
    const json_t *reply =
        succeed("env garnet; algo npg" EXACT " eta=1 schedule=geometric; run 300; bound linear");
    cr_expect_eq(field(reply, "updates"), ceil(log(1e12) / -log(0.9)));
    cr_expect_eq(field(reply, "floor_term"), 0);
}

Test(theorems, the_global_settings_stand_beside_what_the_run_needed)
{
    const json_t *reply = succeed("env garnet; algo npg; step; theory");
    cr_expect_str_eq(label_of(reply, "global_settings", "trajectories"), "unavailable");
    cr_expect(says(reply, "Theorem 4.9 says nothing"));

    reply = succeed("env twostate; algo pg; run 200; theory eps=20");
    const double mu = constant(reply, "mu_F_0"), L = constant(reply, "L");
    cr_expect_float_eq(prescribed(reply, "global_settings", "eta"), 1 / (4 * L), 1e-15);
    cr_expect_float_eq(
        prescribed(reply, "global_settings", "N") /
            ceil(27 * (2 + 12 * pow(1 + 1 / mu, 2)) * constant(reply, "sigma2_0") / 400),
        1, 1e-9);
    const double updates = field(json_object_get(reply, "needed"), "updates");
    const double trajectories = field(json_object_get(reply, "needed"), "trajectories");
    cr_expect_leq(field(succeed("bound at=%g", updates), "average_gap"), 20);
    cr_expect_gt(field(succeed("bound at=%g", updates - 1), "average_gap"), 20);
    cr_expect_eq(field(succeed("status at=%g", updates), "trajectories"), trajectories);
}

/* By the end σ² has all but vanished, and would ask for a far smaller N than the start needs. */
Test(theorems, the_global_settings_are_those_of_the_start)
{
    const json_t *reply = succeed("env twostate; algo srvr-npg; theory eps=0.1");
    const double N = prescribed(reply, "global_settings", "N");
    const double mu = constant(reply, "mu_F"), sigma2 = constant(reply, "sigma2");
    cr_expect_float_eq(N / ceil(108 * sigma2 / pow(mu * 0.1, 2)), 1, 1e-9);
    for (size_t i = 0; i < 2; i++) {
        reply = succeed("run 50; theory eps=0.1");
        cr_expect_eq(prescribed(reply, "global_settings", "N"), N);
    }
    cr_expect(says(reply, "E.4 begins at this iterate"));
    cr_expect(constant(reply, "mu_F") == 0 && constant(reply, "sigma2") < sigma2 / 100);
    cr_expect_str_eq(label_of(reply, "global_settings", "N"), "estimated");
    cr_expect_str_eq(label_of(reply, "settings", "N"), "estimated");
    cr_expect_str_eq(label_of(succeed("algo pg; theory"), "settings", "eta"), "exact");
}

Test(theorems, none_is_offered_for_a_method_without_fresh_batches)
{
    const char *const cases[][3] = {{"reuse-npg", "4.9", "linear"}, {"actor-critic", "E.1", "pl"}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        const json_t *reply = succeed("env twostate algo=%s; run 5; theory", cases[i][0]);
        cr_expect(json_is_false(json_object_get(reply, "applies")));
        cr_expect_null(json_object_get(reply, "settings"));
        cr_expect_gt(constant(succeed("theory constants"), "G"), 0);
        cr_expect(json_is_true(json_object_get(succeed("bound"), "holds")));
        for (size_t k = 1; k < 3; k++)
            fail_with("does not cover", "theory %s", cases[i][k]);
    }
}

Test(theorems, those_of_the_nearest_method_say_whose_they_are)
{
    cr_expect(says(succeed("env twostate algo=ppo; theory"), "about pg, and do not cover ppo"));
    for (const char *const *name = PLG_WORDS("pg", "npg", "srvr-pg", "srvr-npg"); *name; name++)
        cr_expect(!says(succeed("env twostate algo=%s; theory", *name), "do not cover"));
}

Test(theorems, no_run_arrives_under_a_floor_above_its_first_gap)
{
    succeed("env garnet features=8; algo npg" EXACT " schedule=geometric; run 40");
    const char *const commands[] = {"theory", "theory 4.9", "theory linear"};
    for (size_t i = 0; i < PLG_COUNT_OF(commands); i++) {
        const json_t *reply = succeed("%s", commands[i]);
        cr_expect(says(reply, "promises nothing") && !says(reply, "got there"), "%s", commands[i]);
    }
    cr_expect(says(succeed("env garnet; algo npg" EXACT "; run 200; theory sublinear eps=1"),
                   "got there"));
}

Test(theorems, a_count_too_large_for_a_double_is_given_by_its_logarithm)
{
    const json_t *reply = succeed("env garnet states=1 actions=2 features=1; algo npg" EXACT
                                  " theta=100; theory 4.9");
    const json_t *row = row_of(reply, "settings", "trajectories");
    cr_expect(json_is_null(json_object_get(row, "prescribed")));
    cr_expect_str_eq(label_of(reply, "settings", "trajectories"), "estimated");
    cr_expect_gt(field(row, "log10"), 308);
}

Test(theorems, estimates_keep_the_order_of_the_true_constants)
{
    succeed("env cartpole; set ref_samples=200; run 150");
    size_t ties = 0;
    for (size_t update = 110; update <= 150; update += 5) {
        const json_t *reply = succeed("theory at=%zu", update);
        cr_expect_geq(constant(reply, "nu"), constant(reply, "sigma2"), "at %zu", update);
        ties += constant(reply, "nu") == constant(reply, "sigma2");
    }
    cr_expect_gt(ties, 0); /* where the gradient is lost in the noise */
    /* Few episodes reach the goal, whose reward is 100, but those make up most of the variance. */
    cr_expect_gt(
        constant(succeed("env MountainCarContinuous-v0; set ref_samples=500; theory"), "R"), 99);
}

Test(theorems, the_example_scripts_run)
{
    expect_refusal("source '" TEST_SOURCE_DIR "/examples/theory-liu.plg'; bound 4.6", "μ_F is 0");
    succeed("source '" TEST_SOURCE_DIR "/examples/theory-thesis.plg'");
    cr_expect_gt(field(succeed("bound linear"), "floor_term"), 0);
}
