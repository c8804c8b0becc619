/* Proposition 4.5, and the constants of the theory. */
#include "probe/theory.h"

#include <stdio.h>

#include "exact/fixture.h"
#include "probe/bound.h"

/* False if the run diverges, which leaves the bound over the updates before that. */
static bool follow(struct plg_bound *bound, struct plg_solver *solver, size_t updates)
{
    for (size_t k = 0; k < updates; k++) {
        if (plg_solver_iterate(solver, &alone, &fault) == PLG_DIVERGED)
            return false;
        MUST(plg_bound_add(bound, solver, &alone, &fault));
    }
    return true;
}

Test(bound, golden_terms)
{
    json_t *golden = load_golden("garnet5_runs");
    struct fixture f;
    MUST(try_task(&plg_task_mdp, GOLDEN "garnet5.mdp", NULL, NULL, &f));
    for (size_t i = 0; i < 6; i += 1 + i % 3) { /* the geometric runs have none */
        const json_t *run = json_array_get(json_object_get(golden, "runs"), i);
        const json_t *expected = json_object_get(run, "proposition_4_5");
        char settings[80];
        snprintf(settings, sizeof settings, "estimator=exact eta=%g", number_at(run, "eta"));
        struct plg_solver *solver =
            new_solver(&f, json_string_value(json_object_get(run, "method")), settings);
        struct plg_bound bound;
        MUST(plg_bound_start(&bound, solver, &alone, &f.arena, &fault));
        cr_assert(follow(&bound, solver, 10));
        const struct plg_bound_terms terms = plg_bound_terms(&bound);
        expect_golden(expected, "average_gap", 1, &terms.average_gap);
        expect_golden(expected, "bias_term", 1, &terms.bias);
        expect_golden(expected, "kl_term", 1, &terms.kl);
        expect_golden(expected, "step_term", 1, &terms.step);
        expect_golden(expected, "direction_term", 1, &terms.direction);
        plg_solver_free(solver);
    }
    close_fixture(&f);
    json_decref(golden);
}

#define PICK(stream, ...) \
    (PLG_WORDS(__VA_ARGS__)[plg_stream_below(stream, PLG_COUNT_OF(PLG_WORDS(__VA_ARGS__)) - 1)])

/* One run on a random model, with a change of η and of the step rule halfway. */
static double gap_over_bound(uint32_t trial, const char *algorithm, const char *optimizer,
                             const char *schedule)
{
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = trial}, 0);
    struct fixture f;
    char options[100], before[200], after[300];
    snprintf(options, sizeof options, "states=%u actions=%u branching=2 instance=%u features=3",
             2 + trial % 5, 2 + trial % 3, trial);
    const bool episodic = trial % 7 == 0;
    open_task(&f, episodic ? &plg_task_frozen_lake : &plg_task_garnet, options);
    snprintf(before, sizeof before, "seed=%u optimizer=%s schedule=%s gamma=%s", trial, optimizer,
             schedule, episodic ? "1" : PICK(&stream, "0.5", "0.9"));
    const char *choices[] = {PICK(&stream, "policy=tabular", "policy=log-linear", "policy=linear"),
                             PICK(&stream, "eta=0.003", "eta=0.03", "eta=0.3"),
                             PICK(&stream, "estimator=gpomdp", "entropy=0.1", "estimator=exact"),
                             PICK(&stream, "theta=zero", "theta=random")};
    for (size_t i = 0; i < PLG_COUNT_OF(choices); i++)
        snprintf(before + strlen(before), sizeof before - strlen(before), " %s", choices[i]);
    snprintf(after, sizeof after, "%s eta=0.05 optimizer=%s", before,
             PICK(&stream, PLG_OPTIMIZER_NAMES));
    struct plg_solver *first = new_solver(&f, algorithm, before);
    struct plg_solver *second = new_solver(&f, algorithm, after);
    struct plg_bound bound;
    MUST(plg_bound_start(&bound, first, &alone, &f.arena, &fault));
    if (follow(&bound, first, 8)) {
        PLG_STATE_COPY(&first->state, &second->state);
        follow(&bound, second, 8);
    }
    const struct plg_bound_terms terms = plg_bound_terms(&bound);
    const double ratio = terms.average_gap / (terms.bias + terms.kl + terms.step + terms.direction);
    cr_expect_leq(ratio, 1, "%s %s: %s", algorithm, options, after);
    plg_solver_free(first);
    plg_solver_free(second);
    close_fixture(&f);
    return ratio;
}

Test(bound, holds_for_every_algorithm_step_rule_and_schedule)
{
    const char *algorithms[] = {"pg", "npg", "srvr-pg", "srvr-npg"};
    const char *optimizers[] = {PLG_OPTIMIZER_NAMES}, *schedules[] = {PLG_SCHEDULE_NAMES};
    double largest = 0;
    for (uint32_t i = 0; i < 640; i++)
        largest = fmax(largest, gap_over_bound(i, algorithms[i % 4], optimizers[i / 4 % 4],
                                               schedules[i / 16 % 4]));
    cr_log_info("the gap reached %.2f of the bound", largest);
    cr_expect_gt(largest, 0.1); /* or the bound would say little */
}

static struct plg_constants constants_of(struct plg_subject subject)
{
    struct plg_constants constants;
    MUST(plg_constants_find(&subject, &alone, &constants, &fault));
    return constants;
}

static double prescribed(const struct plg_theory *theory, const char *name)
{
    for (size_t i = 0; i < theory->settings.count; i++)
        if (strcmp(theory->settings.rows[i].name, name) == 0)
            return (double)theory->settings.rows[i].value;
    return -1;
}

Test(theory, exact_constants_and_what_follows_from_them)
{
    json_t *golden = load_golden("two_state");
    const json_t *point = json_object_get(json_object_get(golden, "tabular"), "zero");
    struct fixture f;
    MUST(try_task(&plg_task_mdp, GOLDEN "two_state.mdp", NULL, NULL, &f));
    struct plg_solver *solver = new_solver(&f, "pg", "H=20 estimator=reinforce");
    struct plg_subject subject = subject_of(&f, solver);
    const struct plg_constants c = constants_of(subject);
    expect_golden(point, "variance_gpomdp", 1, &c.sigma2.value);
    expect_golden(point, "second_moment_reinforce", 1, &c.nu.value);
    cr_expect(c.R.value == 1 && c.mu_F.value == 0 && c.G.provenance == PLG_EXACT);
    cr_expect_eq(c.W.provenance, PLG_UNAVAILABLE);
    const struct plg_theory theory = plg_theory_apply(&subject, &c, 0.1);
    cr_expect_float_eq(prescribed(&theory, "eta"), 1 / 400.0, 1e-15);
    cr_expect_eq(prescribed(&theory, "N"), ceil(60 * c.sigma2.value));
    cr_expect_eq(prescribed(&theory, "updates"), ceil(32000 * c.gap.value));
    double H = 1;
    while (sqrt(2) * ((H + 1) / 0.1 + 0.9 / 0.01) * pow(0.9, H) > sqrt(0.1))
        H++;
    cr_expect_eq(prescribed(&theory, "H"), H);
    plg_solver_free(solver);

    solver = new_solver(&f, "npg", "damping=0");
    subject = subject_of(&f, solver);
    const struct plg_theory singular = plg_theory_apply(&subject, &c, 0.1);
    cr_expect(isnan(prescribed(&singular, "eta")) && isnan(prescribed(&singular, "T")));
    plg_solver_free(solver);
    close_fixture(&f);
    json_decref(golden);
}

/* With its model hidden, a task is like any other, and the estimates have a truth to be held to. */
Test(theory, estimates_are_near_the_exact_constants)
{
    struct fixture f;
    open_task(&f, &plg_task_garnet, "states=3 actions=3 features=2");
    struct plg_solver *solver = new_solver(&f, "pg", "H=10 eta=0.05 ref_samples=20000");
    advance(solver, 1);
    struct plg_subject subject = subject_of(&f, solver);
    const struct plg_constants exact = constants_of(subject);
    struct plg_env blind = *f.env;
    blind.mdp = NULL;
    struct plg_setup hidden = *subject.setup;
    hidden.env = hidden.params.env = &blind;
    hidden.has_model = false;
    subject.setup = &hidden;
    subject.scratch = plg_scratch_alloc(&hidden, &f.arena);
    const struct plg_constants sampled = constants_of(subject);
    cr_expect(sampled.sigma2.provenance == PLG_ESTIMATED && exact.W.provenance == PLG_EXACT);
    cr_expect_eq(sampled.truncation_bias.provenance, PLG_UNAVAILABLE);
    cr_expect_float_eq(sampled.sigma2.value / exact.sigma2.value, 1, 0.05);
    cr_expect_float_eq(sampled.W.value / exact.W.value, 1, 0.1);
    cr_expect_float_eq(sampled.mu_F.value / exact.mu_F.value, 1 - pow(0.9, 10), 0.1);
    cr_expect_float_eq(sampled.R.value, exact.R.value, 0.1);
    cr_expect(sampled.G.value <= exact.G.value && sampled.G.value > exact.G.value / 3);
    cr_expect(sampled.M.value <= exact.M.value && sampled.M.value > exact.M.value / 3);
    plg_solver_free(solver);
    close_fixture(&f);
}
