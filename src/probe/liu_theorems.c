/* The eight theorems of Liu et al. as bounds on a run. Each proof first bounds a mean over K
 * updates for any settings, and then chooses the settings. These rows give that first inequality.
 */
#include <stdio.h>

#include "base/vector.h"
#include "exact/constants.h"
#include "exact/moments.h"
#include "probe/assumptions.h"
#include "probe/theory.h"

struct liu_row {
    enum plg_liu_method method;
    bool global;
};

static bool is_natural(enum plg_liu_method method)
{
    return method == PLG_LIU_NPG || method == PLG_LIU_SRVR_NPG;
}

static bool needs_fisher(const struct plg_liu_finding *own)
{
    return own->global || is_natural(own->method);
}

/* `theory` has estimates to give even where the run cannot be followed, so only `bound` fails. */
static enum plg_status start(struct plg_finding *finding, const struct plg_work *work,
                             struct plg_error *error)
{
    const struct liu_row *row = finding->theorem->data;
    const struct plg_setup *setup = finding->subject->setup;
    struct plg_liu_finding *own = finding->own;
    own->method = row->method;
    own->global = row->global;
    own->first_sigma2 = plg_constant_of(NAN, PLG_UNAVAILABLE);
    own->solver_errors = PLG_NEW(finding->arena, double, (size_t)finding->updates + 1);
    own->truncated = PLG_NEW(finding->arena, double, setup->dim);
    enum plg_status status = plg_assume_bounded_task(setup, error);
    if (status == PLG_OK)
        status = plg_path_start(&own->path, setup, work, finding->arena, error);
    if (status == PLG_OK && needs_fisher(own)) {
        status = plg_path_start_fisher(&own->path, setup, finding->arena, error);
        if (status == PLG_DIVERGED)
            own->reason = *error;
        status = status == PLG_DIVERGED && !finding->bounding ? PLG_OK : status;
    }
    own->has_path = status == PLG_OK;
    if (status != PLG_DIVERGED || finding->bounding)
        return status;
    own->reason = *error;
    finding->updates = 0;
    return PLG_OK;
}

/* The algorithms that each method's proofs can cover, beginning with the method itself. */
static const char *const algorithms[][4] = {[PLG_LIU_PG] = {"pg", "reinforce", "srvr-pg"},
                                            [PLG_LIU_NPG] = {"npg", "srvr-npg", "trpo"},
                                            [PLG_LIU_SRVR_PG] = {"srvr-pg"},
                                            [PLG_LIU_SRVR_NPG] = {"srvr-npg"}};

const char *plg_liu_stand_in(const struct plg_solver *solver)
{
    const char *const *names = algorithms[plg_liu_method_of(plg_setup_of(solver))];
    return plg_algorithm_is_among(solver->algorithm, names) ? NULL : names[0];
}

static enum plg_status check(struct plg_finding *finding, struct plg_error *error)
{
    const struct plg_liu_finding *own = finding->own;
    /* NPG's proof asks only how far w is from w*, whatever estimate it came from. */
    const struct plg_assumed_method method = {algorithms[own->method], PLG_SCHEDULE_CONSTANT,
                                              .bare_estimate = own->method != PLG_LIU_NPG};
    return plg_assume_method(finding->subject->solver, method, error);
}

/* The path is still at the iterate that this update began from. */
static void add_step(struct plg_finding *finding, const struct plg_solver *solver)
{
    struct plg_liu_finding *own = finding->own;
    const struct plg_update update = plg_update_of(solver);
    double miss = 0;
    if (own->method == PLG_LIU_NPG)
        miss = pow(plg_distance(solver->dim, update.w, own->path.w_star), 2);
    if (own->method == PLG_LIU_SRVR_NPG)
        miss = plg_path_solver_error(&own->path, update.w, update.u);
    own->solver_errors[update.number] += miss / (double)finding->seeds;
    own->longest_step =
        fmax(own->longest_step, plg_distance(solver->dim, update.theta, update.theta_before));
}

static bool is_about_truncated(const struct plg_finding *finding)
{
    const struct plg_liu_finding *own = finding->own;
    return finding->subject->setup->sampled && own->method != PLG_LIU_NPG;
}

static enum plg_status find_slope(const struct plg_finding *finding, const double *theta,
                                  double *slope, const struct plg_work *work,
                                  struct plg_error *error)
{
    const struct plg_liu_finding *own = finding->own;
    const struct plg_setup *setup = finding->subject->setup;
    struct plg_exact *exact = &own->path.comparator.truth->exact;
    const double *gradient = is_about_truncated(finding) ? own->truncated : exact->gradient;
    double J;
    if (is_about_truncated(finding))
        PLG_TRY(
            plg_exact_truncated(exact, theta, setup->params.H, &J, own->truncated, work, error));
    *slope = plg_dot(setup->dim, gradient, gradient);
    return PLG_OK;
}

/* `theory` wants μ_F and σ² at the start. It can do without them, and says so. */
static enum plg_status measure_start(struct plg_finding *finding, const struct plg_work *work,
                                     struct plg_error *error)
{
    struct plg_liu_finding *own = finding->own;
    const struct plg_pg_params *params = &finding->subject->setup->params;
    if (plg_path_add_fisher(&own->path, 0, &own->reason) != PLG_OK)
        return PLG_OK;
    const struct plg_moment_request request = {false, params->gamma, params->H, NULL};
    struct plg_moments moments;
    const enum plg_status status =
        plg_exact_moments(own->path.comparator.truth->table, &request, &moments, work, error);
    if (status == PLG_OK)
        own->first_sigma2 = plg_constant_of(moments.variance, PLG_EXACT);
    return status == PLG_TOO_LARGE ? PLG_OK : status;
}

static enum plg_status observe(struct plg_finding *finding, const struct plg_solver *solver,
                               struct plg_observation *observation, const struct plg_work *work,
                               struct plg_error *error)
{
    struct plg_liu_finding *own = finding->own;
    if (!own->has_path)
        return PLG_OK;
    if (solver->update > 0 && finding->bounding)
        add_step(finding, solver);
    PLG_TRY(plg_path_add(&own->path, solver, work, error));
    if (own->path.eigenvalues && finding->bounding)
        PLG_TRY(plg_path_add_fisher(&own->path, solver->update, error));
    else if (own->path.eigenvalues && own->global && solver->update == 0)
        PLG_TRY(measure_start(finding, work, error));
    observation->latest = own->path.gap;
    if (!own->global)
        PLG_TRY(find_slope(finding, solver->theta, &observation->latest, work, error));
    observation->left = plg_mean_before(&own->sum, solver->update, observation->latest);
    return PLG_OK;
}

/* σ² and W are bounds that follow from G and M, since the exact ones cost too much at every
 * iterate. One step multiplies the weights' second moment by exp(M‖Δθ‖²) at most. */
static struct plg_liu_symbols symbols_along(const struct plg_finding *finding)
{
    const struct plg_liu_finding *own = finding->own;
    const struct plg_setup *setup = finding->subject->setup;
    const struct plg_score_bounds scores = plg_score_bounds(&setup->policy);
    const double R = setup->env->mdp->reward_bound, horizon = 1 / (1 - setup->params.gamma);
    return (struct plg_liu_symbols){
        .R = R,
        .G = scores.G,
        .M = scores.M,
        .mu = own->path.mu_F,
        .sigma2 = scores.mean_square * R * R * pow(horizon, 3),
        .W = expm1((double)setup->params.H * scores.M * own->longest_step * own->longest_step),
        .gap = own->path.first_gap,
        .kl = own->path.first_kl,
        .gamma = setup->params.gamma,
        .horizon = horizon};
}

static struct plg_liu_run settings_along(const struct plg_finding *finding)
{
    const struct plg_liu_finding *own = finding->own;
    const struct plg_setup *setup = finding->subject->setup;
    const struct plg_pg_params *params = &setup->params;
    double delta = 0;
    for (size_t k = 1; k <= finding->updates; k++)
        delta = fmax(delta, own->solver_errors[k]);
    if (!setup->sampled)
        return (struct plg_liu_run){params->eta, INFINITY, INFINITY, 1, INFINITY, delta};
    return (struct plg_liu_run){params->eta, params->N.count, params->B,
                                params->m,   params->H,       delta};
}

static void list_constants(struct plg_finding *finding, const struct plg_liu_run *run)
{
    const struct plg_liu_finding *own = finding->own;
    const struct plg_liu_symbols *s = &own->symbols;
    const enum plg_provenance seen = finding->seeds > 1 ? PLG_ESTIMATED : PLG_EXACT;
    struct plg_theory_table *table = &finding->constants;
    plg_table_add_constant(table, "G", "largest ‖ψ‖; M is G²/4", (double)s->G, PLG_EXACT);
    plg_table_add_constant(table, "L", "smoothness of J, 2MR/(1−γ)²", (double)plg_liu_smoothness(s),
                           PLG_EXACT);
    plg_table_add_constant(table, "gap_0", "Δ, the gap at the start", (double)s->gap, PLG_EXACT);
    if (own->global)
        plg_table_add_constant(table, "kl_0", "KL(π* ‖ π) at the start", (double)s->kl, PLG_EXACT);
    if (needs_fisher(own))
        plg_table_add_constant(table, "mu_F", "least eigenvalue of F at any iterate", (double)s->mu,
                               seen);
    if (is_about_truncated(finding))
        plg_table_add_constant(table, "sigma2", "bound on GPOMDP's variance at every θ",
                               (double)s->sigma2, PLG_EXACT);
    if (finding->subject->setup->recursive)
        plg_table_add_constant(table, "W", "bound on the weights' variance at any step",
                               (double)s->W, seen);
    if (is_natural(own->method))
        plg_table_add_constant(table, "delta", "largest mean square error of the solver",
                               (double)run->delta, seen);
}

static enum plg_status conclude(struct plg_finding *finding, struct plg_error *error)
{
    struct plg_liu_finding *own = finding->own;
    const struct plg_liu_run run = settings_along(finding);
    own->symbols = symbols_along(finding);
    own->guarantee = plg_liu_guarantee(own->method, &own->symbols, &run);
    if (!(run.eta > 0 && run.eta < own->guarantee.largest_eta))
        return PLG_FAIL(error, PLG_DIVERGED,
                        "with this run's constants it needs η between 0 and %.3Lg, not %.3Lg%s",
                        own->guarantee.largest_eta, run.eta,
                        finding->subject->setup->recursive ? "; a larger B allows more" : "");
    finding->ceiling =
        own->global ? plg_comparator_worst_gap(&own->path.comparator) : (double)own->symbols.sigma2;
    list_constants(finding, &run);
    return PLG_OK;
}

static void right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    const struct plg_liu_finding *own = finding->own;
    if (own->global) {
        terms[0] = plg_path_floor(&own->path);
        plg_liu_gap_terms(&own->symbols, &own->guarantee, finding->subject->setup->params.eta, k,
                          terms + 1);
    } else {
        terms[0] = (double)(own->guarantee.gradient.start / k);
        terms[1] = (double)own->guarantee.gradient.rest;
    }
}

#define SUITS(name, method)                                         \
    static bool name(const struct plg_solver *solver)               \
    {                                                               \
        return plg_steps_from_batches(solver) &&                    \
               plg_liu_method_of(plg_setup_of(solver)) == (method); \
    }
SUITS(like_pg, PLG_LIU_PG)
SUITS(like_npg, PLG_LIU_NPG)
SUITS(like_srvr_pg, PLG_LIU_SRVR_PG)
SUITS(like_srvr_npg, PLG_LIU_SRVR_NPG)

#define SHARED(method, global)                                                                \
    .size = sizeof(struct plg_liu_finding), .data = &(const struct liu_row){method, global},  \
    .in_expectation = plg_solver_samples, .start = start, .check = check, .observe = observe, \
    .conclude = conclude, .right = right, .prescribe = plg_liu_prescribe

#define ON_THE_GAP(number, method)                                                           \
    .name = (number), .title = "Theorem " number, .left = "J* − mean J", .latest = "J* − J", \
    .terms = {{"bias_term", "√ε_bias/(1−γ)", "what the policy cannot express"},              \
              {"kl_term", "KL₀/(ηK)", "where it started"},                                   \
              {"step_term", "(Mη/2) mean‖w‖²", "as the proof bounds it"},                    \
              {"direction_term", "G mean‖w−w*‖", "as the proof bounds it"}},                 \
    SHARED(method, true)

#define ON_THE_GRADIENT(kind, number, method, gradient, start_formula, rest_formula)            \
    .name = (number), .title = kind " " number, .left = "mean " gradient, .latest = (gradient), \
    .terms = {{"start_term", start_formula, "where it started"},                                \
              {"noise_term", rest_formula, "the error in each step"}},                          \
    SHARED(method, false)

const struct plg_theorem plg_theorem_pg_gap = {ON_THE_GAP("4.6", PLG_LIU_PG), .suits = like_pg};
const struct plg_theorem plg_theorem_npg_gap = {ON_THE_GAP("4.9", PLG_LIU_NPG), .suits = like_npg};
const struct plg_theorem plg_theorem_srvr_pg_gap = {ON_THE_GAP("4.11", PLG_LIU_SRVR_PG),
                                                    .suits = like_srvr_pg};
const struct plg_theorem plg_theorem_srvr_npg_gap = {ON_THE_GAP("4.13", PLG_LIU_SRVR_NPG),
                                                     .suits = like_srvr_npg};

const struct plg_theorem plg_theorem_pg_gradient = {ON_THE_GRADIENT("Theorem", "E.1", PLG_LIU_PG,
                                                                    "‖∇Jᴴ‖²", "2Δ/(ηK(1 − 2Lη))",
                                                                    "σ²(1 + 2Lη)/(N(1 − 2Lη))"),
                                                    .suits = like_pg};
const struct plg_theorem plg_theorem_npg_gradient = {
    ON_THE_GRADIENT("Theorem", "E.2", PLG_LIU_NPG, "‖∇J‖²", "Δ/(K(η/2G² − Lη²/μ²))",
                    "δ(G²/2 + Lη)/(1/2G² − Lη/μ²)"),
    .suits = like_npg};
const struct plg_theorem plg_theorem_srvr_pg_gradient = {
    ON_THE_GRADIENT("Corollary", "E.3", PLG_LIU_SRVR_PG, "‖∇Jᴴ‖²", "2Δ/(ηK)", "σ²/N"),
    .suits = like_srvr_pg};
const struct plg_theorem plg_theorem_srvr_npg_gradient = {
    ON_THE_GRADIENT("Theorem", "E.4", PLG_LIU_SRVR_NPG, "‖∇Jᴴ‖²", "2G²Δ/(ηK)", "2G²σ²/(μN) + 2G⁴δ"),
    .suits = like_srvr_npg};

const struct plg_theorem *plg_liu_theorem_of(const struct plg_setup *setup, bool global)
{
    static const struct plg_theorem *const theorems[][2] = {
        {&plg_theorem_pg_gradient, &plg_theorem_pg_gap},
        {&plg_theorem_npg_gradient, &plg_theorem_npg_gap},
        {&plg_theorem_srvr_pg_gradient, &plg_theorem_srvr_pg_gap},
        {&plg_theorem_srvr_npg_gradient, &plg_theorem_srvr_npg_gap}};
    return theorems[plg_liu_method_of(setup)][global];
}
