/* Proposition 4.5, and the constants of the theory. */
#include "probe/theory.h"

#include <stdio.h>

#include "exact/fixture.h"
#include "exact/moments.h"
#include "probe/bound.h"
#include "run/bound.h"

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
    return (double)plg_table_value(&theory->settings, name);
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

static long double between(struct plg_stream *stream, double low, double high)
{
    return low * pow(high / low, plg_stream_uniform(stream));
}

static struct plg_liu_symbols random_symbols(struct plg_stream *stream)
{
    struct plg_liu_symbols s = {.R = between(stream, 1e-2, 1e3), .dim = 5};
    s.G = between(stream, 0.1, 10);
    s.M = s.G * s.G / 4;
    s.mu = s.M * between(stream, 1e-6, 1);
    s.horizon = between(stream, 1.01, 1000);
    s.gamma = 1 - 1 / s.horizon;
    s.sigma2 = s.M * s.R * s.R * powl(s.horizon, 3) * between(stream, 1e-4, 1);
    s.W = between(stream, 1e-3, 10);
    s.gap = s.R * s.horizon * between(stream, 1e-3, 2);
    s.kl = between(stream, 1e-2, 10);
    return s;
}

static struct plg_liu_guarantee guarantee_of(enum plg_liu_method method,
                                             const struct plg_liu_symbols *s,
                                             const struct plg_liu_settings *p)
{
    const struct plg_liu_run run = {p->eta.value, p->N.value, p->B.value,
                                    p->m.value,   p->H.value, p->delta.value};
    const struct plg_liu_guarantee guarantee = plg_liu_guarantee(method, s, &run);
    cr_expect(run.eta < guarantee.largest_eta);
    return guarantee;
}

/* The settings are the paper's, and the guarantees are derived apart from them. */
Test(theory, the_prescribed_settings_bring_each_bound_within_eps)
{
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 1}, 0);
    for (enum plg_liu_method method = PLG_LIU_PG; method <= PLG_LIU_SRVR_NPG; method++) {
        double nearest_gap = 0, nearest_gradient = 0;
        for (size_t i = 0; i < 500; i++) {
            const struct plg_liu_symbols s = random_symbols(&stream);
            const long double eps = s.gap * between(&stream, 1e-4, 1);
            struct plg_liu_settings p = plg_liu_for_gap(method, &s, eps);
            struct plg_liu_guarantee guarantee = guarantee_of(method, &s, &p);
            double terms[3];
            plg_liu_gap_terms(&s, &guarantee, p.eta.value, p.K.value, terms);
            const double gap = (terms[0] + terms[1] + terms[2]) / (double)eps;
            cr_expect_leq(gap, 1, "method %d", method);
            nearest_gap = fmax(nearest_gap, gap);

            /* These take J* − J for the most that Jᴴ can rise, which it is for a long H. */
            p = plg_liu_for_stationarity(method, &s, eps);
            p.H.value = INFINITY;
            guarantee = guarantee_of(method, &s, &p);
            const double gradient =
                (double)((guarantee.gradient.start / p.K.value + guarantee.gradient.rest) / eps);
            cr_expect_leq(gradient, 1 + 1e-12, "method %d", method);
            nearest_gradient = fmax(nearest_gradient, gradient);
        }
        cr_expect(nearest_gap > 0.2 && nearest_gradient > 0.2, "method %d: %g and %g", method,
                  nearest_gap, nearest_gradient);
    }
}

/* One state with two actions, of which the first pays R, and one parameter with G = 1. This is the
 * variance of g(θ) − g_w(θ − d) over every trajectory of H steps, divided by d². */
static double enumerated_drift(double R, double gamma, unsigned H, double theta, double d)
{
    const double now = 1 / (1 + exp(-theta)), old = 1 / (1 + exp(d - theta));
    double mean = 0, square = 0;
    for (unsigned actions = 0; actions < 1U << H; actions++) {
        double chance = 1, weight = 1, z_now = 0, z_old = 0, x = 0;
        for (unsigned t = 0; t < H; t++) {
            const unsigned first = actions >> t & 1;
            chance *= first ? now : 1 - now;
            weight *= first ? old / now : (1 - old) / (1 - now);
            z_now += first - now;
            z_old += first - old;
            x += pow(gamma, t) * R * first * (z_now - weight * z_old);
        }
        mean += chance * x;
        square += chance * x * x;
    }
    return (square - mean * mean) / (d * d);
}

Test(theory, the_corrected_lemma_holds_where_the_printed_one_fails)
{
    double nearest = 0;
    for (unsigned i = 0; i < 60; i++) {
        const double R = pow(10, i % 5), gamma = 0.001 + 0.25 * (i % 4), d = 0.01;
        const struct plg_liu_symbols s = {
            .R = R, .G = 1, .M = 0.25, .W = expm1(10 * d * d / 4), .horizon = 1 / (1 - gamma)};
        const double drift = enumerated_drift(R, gamma, 10, 0.1 * i - 3, d);
        nearest = fmax(nearest, drift / (double)plg_liu_drift(&s));
    }
    cr_expect(nearest <= 1 && nearest > 1e-3, "%g", nearest);
    const double R = 1e6, printed = 24 * R * 2.25 * 1.001 * 0.5 / pow(0.5, 5);
    cr_expect_gt(enumerated_drift(R, 0.5, 10, 1, 0.01), 10 * printed);
}

/* The example in polgrad-theory(7). Only the first arm pays, so only its pull has a correction. */
Test(theory, the_printed_lemma_fails_under_its_own_assumptions)
{
    const double theta = asin(0.5), d = 1e-6, G = 1, M = 2, W = 4 / 3.0;
    const double now = 0.5 + sin(theta) / 4, old = 0.5 + sin(theta - d) / 4;
    const double correction = cos(theta) / 4 / now - old / now * cos(theta - d) / 4 / old;
    const double drift = now * (1 - now) * pow(correction / d, 2);
    cr_expect_float_eq(drift, 3 / 320.0, 1e-6);
    const double cases[][2] = {{1, 1e-5}, {1e6, 0.5}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        const double R = cases[i][0], gamma = cases[i][1];
        const struct plg_liu_symbols s = {
            .R = R, .G = G, .M = M, .W = W, .horizon = 1 / (1 - gamma)};
        cr_expect_gt(R * R * drift,
                     24 * R * G * G * (2 * G * G + M) * (W + 1) * gamma / pow(1 - gamma, 5));
        cr_expect_lt(R * R * drift, (double)plg_liu_drift(&s));
    }
}

static double largest_mean_square_score(const struct plg_finite_exact *f, double *row)
{
    double largest = 0;
    for (size_t s = 0; s < f->mdp->states; s++) {
        double mean = 0;
        for (size_t a = 0; a < f->mdp->actions; a++) {
            plg_table_row(f->table, PLG_ROW_SCORE, s, a, row, f->scratch);
            mean += f->table->probability[s * f->mdp->actions + a] *
                    plg_dot(f->exact.policy->row_width, row, row);
        }
        largest = fmax(largest, mean);
    }
    return largest;
}

/* The second difference of the objective along a random direction. */
static double curvature_of(struct fixture *f, struct plg_stream *stream)
{
    const double step = 1e-3;
    double *v = doubles(f, f->dim), *moved = doubles(f, f->dim), sum = -2 * value_at(f, f->theta);
    for (size_t i = 0; i < f->dim; i++)
        v[i] = plg_stream_uniform(stream) - 0.5;
    for (int sign = -1; sign <= 1; sign += 2) {
        plg_copy(f->dim, f->theta, moved);
        plg_axpy(f->dim, sign * step / plg_norm(f->dim, v), v, moved);
        sum += value_at(f, moved);
    }
    return fabs(sum) / (step * step);
}

/* Each true value, as a share of the bound that `theory abc` gives for it. */
static void measure_els_shares(uint32_t trial, double shares[4])
{
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = trial}, 0);
    const double gamma = 0.1 + 0.3 * (trial % 3), entropy = trial % 5 == 0 ? 10 : 0;
    const bool table = trial % 2, reinforce = trial % 4 < 2;
    struct fixture f;
    char text[200];
    snprintf(text, sizeof text, "states=%u actions=%u branching=2 instance=%u features=2",
             1 + trial / 2 % 3, 2 + trial / 6 % 3, trial);
    open_task(&f, &plg_task_garnet, text);
    snprintf(text, sizeof text, "policy=%s gamma=%g H=3 entropy=%g estimator=%s",
             table ? "tabular" : "log-linear", gamma, entropy,
             entropy > 0 ? "exact"
             : reinforce ? "reinforce"
                         : "gpomdp");
    struct plg_solver *solver = new_solver(&f, "pg", text);
    const struct plg_subject subject = subject_of(&f, solver);
    struct plg_finding finding = plg_finding_open(&plg_theorem_abc, &subject);
    MUST(plg_theorem_abc.start(&finding, &alone, &fault));
    MUST(plg_theorem_abc.conclude(&finding, &fault));

    use_policy(&f, table ? PLG_POLICY_TABULAR : PLG_POLICY_LOG_LINEAR,
               (struct plg_objective){gamma, entropy, 0}, trial + 1);
    const struct plg_finite_exact *truth = plg_finite_exact_of(f.exact);
    const struct plg_moment_request request = {reinforce, gamma, 3, NULL};
    struct plg_moments moments;
    double J, *vector = doubles(&f, f.dim);
    const double curvature = curvature_of(&f, &stream);
    MUST(plg_exact_gradient(f.exact, f.theta, &alone, &fault));
    MUST(plg_exact_moments(truth->table, &request, &moments, &alone, &fault));
    const double score = largest_mean_square_score(truth, vector);
    MUST(plg_exact_truncated(f.exact, f.theta, 3, &J, vector, &alone, &fault));
    const double truths[] = {score, curvature, moments.second,
                             plg_distance(f.dim, vector, f.exact->gradient)};
    const char *const names[] = {"els_G2", "L", "nu", "tau"};
    for (size_t i = 0; i < 4; i++)
        shares[i] =
            fmax(shares[i], truths[i] / (double)plg_table_value(&finding.constants, names[i]));
    plg_solver_free(solver);
    close_fixture(&f);
}

Test(theory, the_els_constants_bound_what_they_claim_to)
{
    double shares[4] = {0};
    for (uint32_t trial = 0; trial < 180; trial++)
        measure_els_shares(trial, shares);
    for (size_t i = 0; i < 4; i++) {
        cr_log_info("constant %zu was reached to %.2f", i, shares[i]);
        cr_expect(shares[i] <= 1 + 1e-9 && shares[i] > 0.05, "constant %zu: %g", i, shares[i]);
    }
}
