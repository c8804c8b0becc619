/* Vanilla policy gradient under the ABC assumption, after Yuan, Gower and Lazaric (2022): alone,
 * with weak gradient domination, and with the PL condition. polgrad-theory(7) derives each bound.
 *
 * An E-LS policy has E‖u‖² ≤ B‖∇Jᴴ‖² + C, with B = 1 − 1/N and C = ν/N. */
#include <stdio.h>

#include "base/vector.h"
#include "exact/constants.h"
#include "pg/pg.h"
#include "probe/assumptions.h"
#include "probe/constants.h"
#include "probe/path.h"
#include "probe/theorem.h"

enum condition { ABC, DOMINATION, FISHER, PL };

/* A gap below this share of the first is rounding, and says nothing of μ. */
static const double GAP_ROUNDING = 1e-9;

struct vanilla {
    enum condition condition;
    const struct plg_setup *setup;
    bool followed;                 /* the task has a model, and the constants below are exact */
    double R, G2, F, L, first_gap; /* G2 and F are the E-LS constants */
    double mu, sum;
    struct plg_path path; /* for FISHER */
};

static double horizon_of(const struct vanilla *v)
{
    return 1 / (1 - v->setup->params.gamma);
}

/* The entropy of a softmax with A actions adds at most M(1 + 6 log A)/(1−γ)² to the curvature. */
static void set_constants(struct vanilla *v, double R, double G2, double F)
{
    const double entropy = v->setup->params.entropy;
    const double more =
        entropy > 0 ? entropy * F * (1 + 6 * log((double)v->setup->env->actions)) : 0;
    v->R = R;
    v->G2 = G2;
    v->F = F;
    v->L = (R * (G2 + F) + more) * pow(horizon_of(v), 2);
}

/* It bounds ‖∇J‖² and ‖∇Jᴴ‖², and is the ν of GPOMDP. */
static double largest_slope(const struct vanilla *v)
{
    return v->G2 * v->R * v->R * pow(horizon_of(v), 3);
}

static double nu_at(const struct vanilla *v, double H)
{
    const bool reinforce = v->setup->params.estimator == PLG_ESTIMATOR_REINFORCE;
    return !v->setup->sampled ? 0 : largest_slope(v) * (reinforce ? H / horizon_of(v) : 1);
}

/* τ, which bounds ‖∇J − ∇Jᴴ‖. */
static double truncation_at(const struct vanilla *v, double H)
{
    if (!v->setup->sampled)
        return 0;
    return sqrt(v->G2 * (H + horizon_of(v))) * v->R * horizon_of(v) *
           pow(v->setup->params.gamma, H);
}

static double batch_of(const struct vanilla *v)
{
    return v->setup->sampled ? plg_batch_in_use(v->setup) : INFINITY;
}

static enum plg_status start(struct plg_finding *finding, const struct plg_work *work,
                             struct plg_error *error)
{
    struct vanilla *v = finding->own;
    const struct plg_setup *setup = v->setup = finding->subject->setup;
    v->condition = *(const enum condition *)finding->theorem->data;
    v->mu = INFINITY;
    if (setup->params.barrier > 0)
        return PLG_FAIL(error, PLG_DIVERGED,
                        "under a barrier the best value is not known for sure");
    if (setup->params.entropy > 0 && (setup->sampled || v->condition == FISHER))
        return PLG_FAIL(error, PLG_DIVERGED, "it assumes entropy=0%s",
                        v->condition == FISHER ? "" : ", unless estimator=exact");
    const enum plg_status status = plg_assume_bounded_task(setup, error);
    v->followed = status == PLG_OK;
    if (!v->followed) {
        /* `theory abc` needs no iterates, and can do with estimates. */
        finding->updates = 0;
        const bool estimable = v->condition == ABC && !finding->bounding &&
                               setup->params.gamma < 1 && setup->params.entropy == 0;
        return estimable ? PLG_OK : status;
    }
    const struct plg_score_bounds scores = plg_score_bounds(&setup->policy);
    set_constants(v, setup->env->mdp->reward_bound, scores.mean_square, scores.M);
    if (v->condition != FISHER)
        return PLG_OK;
    PLG_TRY(plg_path_start(&v->path, setup, work, finding->arena, error));
    return plg_path_start_fisher(&v->path, setup, finding->arena, error);
}

static enum plg_status check(struct plg_finding *finding, struct plg_error *error)
{
    const struct vanilla *v = finding->own;
    const struct plg_assumed_method method = {
        v->setup->sampled ? PLG_WORDS("pg", "reinforce") : PLG_WORDS("pg", "reinforce", "srvr-pg"),
        PLG_SCHEDULE_CONSTANT, .bare_estimate = true, .or_reinforce = true, .or_regularised = true};
    PLG_TRY(plg_assume_method(finding->subject->solver, method, error));
    const double eta = v->setup->params.eta;
    const double limit = v->condition == ABC ? 2 / (v->L * (1 - 1 / batch_of(v))) : 1 / v->L;
    if (eta > 0 && (v->condition == ABC ? eta < limit : eta <= limit))
        return PLG_OK;
    return PLG_FAIL(error, PLG_DIVERGED, "it needs η between 0 and %s = %.3g, not %.3g",
                    v->condition == ABC ? "2/(LB)" : "1/L", limit, eta);
}

static enum plg_status observe(struct plg_finding *finding, const struct plg_solver *solver,
                               struct plg_observation *observation, const struct plg_work *work,
                               struct plg_error *error)
{
    struct vanilla *v = finding->own;
    struct plg_exact *exact = finding->subject->scratch->exact;
    double gap;
    if (!v->followed)
        return PLG_OK;
    PLG_TRY(plg_exact_gradient(exact, solver->theta, work, error));
    PLG_TRY(plg_exact_gap(exact, true, &gap, work, error));
    if (isnan(gap))
        return PLG_FAIL(error, PLG_DIVERGED, "the gap is unknown at iterate %u", solver->update);
    const double slope = plg_dot(solver->dim, exact->gradient, exact->gradient);
    v->first_gap = solver->update == 0 ? gap : v->first_gap;
    observation->left = v->condition == ABC ? plg_mean_before(&v->sum, solver->update, slope) : gap;
    observation->latest = v->condition == ABC ? slope : NAN;
    if (v->condition == FISHER) {
        PLG_TRY(plg_path_add(&v->path, solver, work, error));
        PLG_TRY(plg_path_add_fisher(&v->path, solver->update, error));
        v->mu = pow(v->path.mu_F, 2) / (16 * v->F); /* G² is 4M */
        finding->floor = plg_path_floor(&v->path);
    } else if (gap > GAP_ROUNDING * v->first_gap) {
        v->mu = fmin(v->mu, v->condition == PL ? slope / (2 * gap) : slope / (4 * gap * gap));
    }
    return PLG_OK;
}

static void list_condition(struct plg_finding *finding, enum plg_provenance seen)
{
    static const char *const meanings[] = {[DOMINATION] = "least ‖∇J‖²/(4 gap²) at any iterate",
                                           [FISHER] = "μ_F²/(4G²)",
                                           [PL] = "least ‖∇J‖²/(2 gap) at any iterate"};
    const struct vanilla *v = finding->own;
    struct plg_theory_table *table = &finding->constants;
    if (v->condition == FISHER) {
        plg_table_add_constant(table, "mu_F", "least eigenvalue of F at any iterate", v->path.mu_F,
                               seen);
        plg_table_add_constant(table, "eps_bias", "largest transferred error at any iterate",
                               v->path.largest_bias, seen);
    }
    plg_table_add_constant(table, "mu", meanings[v->condition], v->mu, seen);
}

/* `seen` labels what is taken from the iterates. */
static enum plg_status list_constants(struct plg_finding *finding, enum plg_provenance seen,
                                      struct plg_error *error)
{
    const struct vanilla *v = finding->own;
    const struct plg_pg_params *params = &v->setup->params;
    const enum plg_provenance known = v->followed ? PLG_EXACT : PLG_ESTIMATED;
    struct plg_theory_table *table = &finding->constants;
    if (v->condition != ABC && !(v->mu > 0 && isfinite(v->mu)))
        return PLG_FAIL(error, PLG_DIVERGED, "%s",
                        v->mu > 0 ? "the run has no gap to close"
                                  : "∇J is 0 at an iterate that has a gap, so μ is 0");
    plg_table_add_constant(table, "els_G2", "E-LS: bounds E‖ψ‖² in every state", v->G2, known);
    plg_table_add_constant(table, "els_F", "E-LS: bounds E‖∇² log π‖ in every state", v->F, known);
    plg_table_add_constant(table, "L",
                           params->entropy > 0 ? "smoothness of J with its entropy"
                                               : "smoothness of J, R(els_G2 + els_F)/(1−γ)²",
                           v->L, known);
    if (v->setup->sampled) {
        plg_table_add_constant(table, "nu", "bounds E‖g‖² at every θ; C is ν/N",
                               nu_at(v, (double)params->H), known);
        plg_table_add_constant(table, "tau", "bounds ‖∇J − ∇Jᴴ‖ at this H",
                               truncation_at(v, (double)params->H), known);
    }
    plg_table_add_constant(table, "gap_0",
                           v->followed ? "Δ, the gap at the start" : "Δ, at most 2R/(1−γ)",
                           v->first_gap, known);
    if (v->condition != ABC)
        list_condition(finding, seen);
    if (params->entropy > 0)
        snprintf(finding->note, sizeof finding->note, "Here J and J* include the entropy.");
    return PLG_OK;
}

static enum plg_status conclude(struct plg_finding *finding, struct plg_error *error)
{
    const struct vanilla *v = finding->own;
    if (v->setup->params.entropy == 0)
        finding->ceiling = v->condition == ABC ? largest_slope(v) : 2 * v->R * horizon_of(v);
    return list_constants(finding, finding->seeds > 1 ? PLG_ESTIMATED : PLG_EXACT, error);
}

static void right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    const struct vanilla *v = finding->own;
    const double eta = v->setup->params.eta, H = (double)v->setup->params.H, N = batch_of(v);
    const double noise = v->L * eta * nu_at(v, H) / N, tau = truncation_at(v, H);
    if (v->condition == ABC) {
        const double slack = 2 - v->L * (1 - 1 / N) * eta;
        terms[0] = 2 * v->first_gap / (eta * k * slack);
        terms[1] = noise / slack;
        terms[2] = 2 * (1 + 1 / slack) * sqrt(largest_slope(v)) * tau + tau * tau;
    } else if (v->condition == PL) {
        terms[0] = v->first_gap * (k ? exp(k * log1p(-fmin(eta * v->mu, 1))) : 1);
        terms[1] = (noise + tau * tau) / (2 * v->mu);
    } else {
        terms[0] = 1 / (1 / v->first_gap + 2 * eta * v->mu * k);
        terms[1] = sqrt((noise + tau * tau) / (4 * v->mu));
        terms[2] = eta * (noise + tau * tau) / 2;
        terms[3] = finding->floor;
    }
}

/* What keeps each term of the bound within e = ε/3. */
struct term_limits {
    long double tau, noise; /* the most that τ and LηC may be */
    long double eta;        /* the largest step, whatever the noise */
    long double span;       /* the least ηK */
    const char *of_eta, *of_exact_eta, *of_updates, *of_H;
};

static struct term_limits allow(const struct vanilla *v, long double e)
{
    const long double mu = v->mu, slope = largest_slope(v);
    if (v->condition == ABC)
        return (struct term_limits){e / (sqrtl(4 * slope + e) + sqrtl(4 * slope)),
                                    e,
                                    1 / v->L,
                                    2 * v->first_gap / e,
                                    "min(1/L, εN/(3Lν))",
                                    "1/L",
                                    "6Δ/(ηε)",
                                    "the term in τ is at most ε/3"};
    if (v->condition == PL)
        return (struct term_limits){
            sqrtl(2 * mu * e),      2 * mu * e, 1 / v->L,         logl(v->first_gap / e) / mu,
            "min(1/L, 2μεN/(3Lν))", "1/L",      "log(3Δ/ε)/(ημ)", "τ² ≤ 2με/3"};
    return (struct term_limits){sqrtl(2 * mu) * e,
                                2 * mu * e * e,
                                fminl(1 / v->L, 1 / (2 * mu * e)),
                                1 / (2 * mu * e),
                                "min(1/L, 3/(2με), 2με²N/(9Lν))",
                                "min(1/L, 3/(2με))",
                                "3/(2ημε)",
                                "τ² ≤ 2με²/9"};
}

/* The least H whose τ is within `limit`. The iterates rise to it. */
static double least_horizon(const struct vanilla *v, double limit)
{
    double H = 1;
    for (size_t round = 0; round < 200 && truncation_at(v, H) > limit; round++)
        H += ceil(log(limit / truncation_at(v, H)) / log(v->setup->params.gamma) + 1e-9);
    return H;
}

static void list_settings(struct plg_finding *finding, double eps, enum plg_provenance label)
{
    const struct vanilla *v = finding->own;
    const struct plg_solver *solver = finding->subject->solver;
    const struct plg_pg_params *params = &v->setup->params;
    const bool sampled = v->setup->sampled;
    const struct term_limits a = allow(v, eps / 3);
    const double H = least_horizon(v, (double)a.tau), N = fmax(plg_batch_in_use(v->setup), 1);
    const long double eta = sampled ? fminl(a.eta, a.noise * N / (v->L * nu_at(v, H))) : a.eta;
    const long double K = plg_whole_count(a.span / eta);
    struct plg_theory_table *table = &finding->settings;
    plg_table_add_setting(table, "eta", sampled ? a.of_eta : a.of_exact_eta, eta, label,
                          params->eta);
    plg_table_add_setting(table, "updates", a.of_updates, K, label, solver->update);
    if (!sampled)
        return;
    plg_table_add_setting(table, "N", "any from 1 up will do", N, PLG_EXACT,
                          plg_batch_in_use(v->setup));
    plg_table_add_setting(table, "H", a.of_H, H, label, (double)params->H);
    plg_table_add_setting(table, "trajectories", "KN", K * N, label,
                          solver->row[PLG_PG_TRAJECTORIES]);
}

/* A run with the prescribed settings would visit other iterates, so μ is only an estimate. */
static enum plg_status prescribe(struct plg_finding *finding, double eps,
                                 const struct plg_work *work, struct plg_error *error)
{
    struct vanilla *v = finding->own;
    if (!v->followed) {
        struct plg_constants c;
        PLG_TRY(plg_constants_find(finding->subject, work, &c, error));
        set_constants(v, c.R.value, c.G.value * c.G.value, c.M.value);
        v->first_gap = 2 * v->R * horizon_of(v);
    }
    PLG_TRY(list_constants(finding, PLG_ESTIMATED, error));
    list_settings(finding, eps, v->followed && v->condition == ABC ? PLG_EXACT : PLG_ESTIMATED);
    return PLG_OK;
}

static bool suits(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    return plg_steps_from_batches(solver) && setup->direction == PLG_DIRECTION_PLAIN &&
           !setup->recursive;
}

#define SHARED(which)                                                                         \
    .size = sizeof(struct vanilla), .data = &(const enum condition){which}, .suits = suits,   \
    .in_expectation = plg_solver_samples, .start = start, .check = check, .observe = observe, \
    .conclude = conclude, .right = right, .prescribe = prescribe

const struct plg_theorem plg_theorem_abc = {
    .name = "abc",
    .title = "The ABC theorem",
    .left = "mean ‖∇J‖²",
    .latest = "‖∇J‖²",
    .terms = {{"start_term", "2Δ/(ηK(2 − LBη))", "where it started"},
              {"noise_term", "LCη/(2 − LBη)", "the noise in u"},
              {"truncation_term", "O(τ)", "the cut-off at H"}},
    SHARED(ABC),
};

const struct plg_theorem plg_theorem_domination = {
    .name = "domination",
    .title = "The weak domination theorem",
    .left = "J* − J",
    .terms = {{"start_term", "1/(1/Δ + 2ημK)", "where it started"},
              {"noise_term", "√((LCη + τ²)/4μ)", "the noise in u, and the cut-off"},
              {"step_term", "η(LCη + τ²)/2", "what one step can lose"}},
    SHARED(DOMINATION),
};

const struct plg_theorem plg_theorem_fisher = {
    .name = "fisher",
    .title = "The non-degenerate F corollary",
    .left = "J* − J",
    .terms = {{"start_term", "1/(1/Δ + 2ημK)", "where it started"},
              {"noise_term", "√((LCη + τ²)/4μ)", "the noise in u, and the cut-off"},
              {"step_term", "η(LCη + τ²)/2", "what one step can lose"},
              {"bias_term", "√ε_bias/(1−γ)", "what the policy cannot express"}},
    SHARED(FISHER),
};

const struct plg_theorem plg_theorem_pl = {
    .name = "pl",
    .title = "The PL theorem",
    .left = "J* − J",
    .terms = {{"start_term", "Δ(1 − ημ)^K", "where it started"},
              {"noise_term", "(LCη + τ²)/2μ", "the noise in u, and the cut-off"}},
    SHARED(PL),
};
