/* `variance epoch`, `subproblem`, and the metrics that go with them. */
#include <stdio.h>

#include "probe/ask.h"

#define UNBIASED "gae_lambda=1 gamma_t=on normalize=off weight_cap=none ess_min=0 "
#define SMALL_MDP "env garnet states=6 actions=3 H=10 gamma=0.8; "

/* Over redrawn epochs, the error that is found is what is inherited plus what is added. */
Test(epoch, errors_add_up)
{
    for (const char *const *name = PLG_WORDS("srvr-pg", "svrpg"); *name; name++) {
        json_t *replies =
            ask("variance", 1,
                SMALL_MDP "algo %s " UNBIASED "optimizer=plain eta=0.5 baseline=exact "
                          "N=32 B=4 m=4; variance epoch from=start repeats=400",
                *name);
        const json_t *reply = json_array_get(replies, 0);
        cr_assert_eq(row_count(reply), 4);
        for (size_t t = 0; t < 4; t++) {
            cr_expect_float_eq(cell(reply, t, "error") / cell(reply, t, "expected_error"), 1, 0.1);
            const size_t anchor = name[0][1] == 'v' ? 0 : t - 1;
            if (t > 0)
                cr_expect_float_eq(cell(reply, t, "inherited_error"), cell(reply, anchor, "error"),
                                   1e-12);
        }
        json_decref(replies);
    }
}

Test(epoch, follows_the_run_and_its_settings)
{
    const char *script =
        SMALL_MDP "algo srvr-pg " UNBIASED "m=4; run 6; set B=3; run 1; "
                  "variance epoch; run 1; probe at=5; probe at=6; probe at=7; probe";
    json_t *epochs = ask("variance", 1, "%s", script), *probes = ask("probe", 1, "%s", script);
    const json_t *reply = json_array_get(epochs, 0);
    cr_assert_eq(row_count(reply), 4);
    for (size_t t = 0; t < 4; t++) {
        cr_expect_eq(cell(reply, t, "update"), (double)t + 5);
        cr_expect_float_eq(cell(reply, t, "error"), number(json_array_get(probes, t), "u_error"),
                           1e-12);
    }
    cr_expect_eq(cell(reply, 2, "batch"), 3);
    json_decref(epochs);
    json_decref(probes);
}

Test(epoch, small_steps_pay_and_large_ones_fail)
{
    json_t *replies =
        ask("variance", 1,
            "algo srvr-pg " UNBIASED "N=100 B=5 m=5; run 10; set optimizer=kl eta=1e-5; "
            "variance epoch at=10; run 1; variance epoch; run 4; set eta=0.1; run 1; "
            "variance epoch");
    cr_expect_lt(number(json_array_get(replies, 1), "against_plain"), 0.5);
    cr_expect_gt(number(json_array_get(replies, 2), "against_plain"), 1);
    json_decref(replies);
}

/* For one pull of a bandit, W = Σ π_old²/π - 1. */
Test(epoch, weights_have_their_closed_form)
{
    const char *script = "env bandit means=1,0; algo srvr-pg " UNBIASED "optimizer=plain eta=2 "
                         "N=100 B=10 m=2; step; print theta; variance epoch repeats=10000";
    json_t *printed = ask("print", 1, "%s", script), *epochs = ask("variance", 1, "%s", script);
    const json_t *theta = json_object_get(json_array_get(printed, 0), "value");
    const double p = 1 / (1 + exp(json_number_value(json_array_get(theta, 1)) -
                                  json_number_value(json_array_get(theta, 0))));
    const double W = 0.25 / p + 0.25 / (1 - p) - 1;
    const json_t *reply = json_array_get(epochs, 0);
    cr_expect_float_eq(cell(reply, 1, "W") / W, 1, 0.02);
    cr_expect_float_eq(cell(reply, 1, "ess"), 1 / (1 + W), 0.01);
    cr_expect_float_eq(cell(reply, 1, "weight_max"), 0.5 / fmin(p, 1 - p), 1e-5);
    json_decref(printed);
    json_decref(epochs);
}

enum { GRADIENT, FISHER, SOLVER, DAMPING, TRUNCATION, SOURCES };

Test(subproblem, agrees_with_probe)
{
    for (const char *const *task = PLG_WORDS("garnet", "lqr", "cartpole"); *task; task++) {
        const char *script = "algo srvr-npg solver=sgd sgd_iters=300; run 5; subproblem; probe";
        json_t *insides = ask("subproblem", 1, "env %s; %s", *task, script);
        json_t *probes = ask("probe", 1, "env %s; %s", *task, script);
        const json_t *inside = json_array_get(insides, 0), *probe = json_array_get(probes, 0);
        cr_expect_float_eq(number(inside, "w_error") / number(probe, "w_error"), 1, 1e-9);
        cr_expect_float_eq(cell(inside, SOLVER, "length") / number(probe, "w_solver_error"), 1,
                           1e-9);
        const json_t *iterates = json_object_get(inside, "iterates");
        size_t last = 0;
        while (number(json_array_get(iterates, last), "iteration") != 300)
            last++;
        cr_expect_float_eq(number(json_array_get(iterates, last), "w_error") /
                               number(inside, "w_error"),
                           1, 1e-12);
        json_decref(insides);
        json_decref(probes);
    }
}

/* With all five made small, undoing one makes it the whole of the error. */
Test(subproblem, each_source_answers_to_its_setting)
{
    const char *const settings[SOURCES] = {"sampler=fresh kept_steps=20000 N=10", "kept_steps=40",
                                           "solver=cg cg_iters=1", "damping=0.2", "H=3"};
    for (size_t source = 0; source < SOURCES; source++) {
        json_t *replies = ask("subproblem", 1,
                              "env garnet states=3 actions=3 branching=3 gamma=0.7 theta=random; "
                              "algo srvr-npg " UNBIASED "solver=direct damping=1e-4 baseline=exact "
                              "N=20000 H=30 kept_steps=20000; set %s; step; subproblem",
                              settings[source]);
        const json_t *reply = json_array_get(replies, 0);
        for (size_t other = 0; other < SOURCES; other++)
            cr_expect(other == source ||
                          cell(reply, other, "length") < cell(reply, source, "length"),
                      "%s: source %zu is larger", settings[source], other);
        json_decref(replies);
    }
}

Test(subproblem, says_when_there_is_no_solution)
{
    expect_shown("env garnet; set preset=analysed; run 1; subproblem", "Fisher and solver");
    expect_shown("set preset=analysed; run 1; subproblem", "no solution");
}

/* At θ = 0 a bandit with A arms has F = (I - 11ᵀ/A)/A. */
Test(subproblem, spectra_have_their_closed_forms)
{
    json_t *replies = ask("subproblem", 1,
                          "env bandit; subproblem; env bandit arms=1000 means=random; subproblem; "
                          "env garnet states=30 actions=4; subproblem");
    const json_t *few = json_array_get(replies, 0), *many = json_array_get(replies, 1);
    cr_expect_eq(number(few, "fisher_rank"), 2);
    cr_expect_eq(number(few, "mu_F"), 0);
    cr_expect_float_eq(number(few, "fisher_min"), 1.0 / 3, 1e-12);
    cr_expect_float_eq(number(many, "fisher_max"), 1e-3, 1e-12);
    cr_expect(isnan(number(many, "mu_F")));
    cr_expect_eq(number(json_array_get(replies, 2), "fisher_rank"), 30 * 3);
    json_decref(replies);
}

Test(subproblem, metrics_along_a_run_match_the_commands)
{
    const char *script = "env lqr; algo npg baseline=exact " UNBIASED "ref_samples=20000; run 3";
    json_t *variances = ask("variance", 1, "%s; variance exact samples=20000", script);
    json_t *insides = ask("subproblem", 1, "%s; subproblem", script);
    const double variance = cell(json_array_get(variances, 0), 0, "variance");
    const double se = cell(json_array_get(variances, 0), 0, "variance_se");
    const double damping = cell(json_array_get(insides, 0), DAMPING, "length");
    const double mu = number(json_array_get(insides, 0), "mu_F");
    json_decref(ask("expect", 1,
                    "%s; expect variance>%g; expect variance<%g; expect from_damping>%g; "
                    "expect from_damping<%g; back 1; expect mu_F>%g; expect mu_F<%g",
                    script, variance - 6 * se, variance + 6 * se, 0.999 * damping, 1.001 * damping,
                    0.999 * mu, 1.001 * mu));
    json_decref(variances);
    json_decref(insides);
}

Test(subproblem, every_pane_draws_unasked)
{
    for (const char *const *task = PLG_WORDS("cartpole", "stay"); *task; task++)
        for (const char *const *pane = PLG_WORDS(
                 "cloud:batches of", "errors:batch size", "recursion:plain batch", "weights:ESS",
                 "iterates:its solution", "sources:solver", "spectrum:rank");
             *pane; pane++) {
            const int length = (int)strcspn(*pane, ":");
            char commands[128];
            snprintf(commands, sizeof commands, "env %s; algo srvr-npg m=3; run 2; plot %.*s",
                     *task, length, *pane);
            expect_shown(commands, *pane + length + 1);
        }
}
