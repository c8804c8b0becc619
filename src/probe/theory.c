/* The formulas of appendix E of Liu et al., and of the ABC assumption of Yuan, Gower and Lazaric
 * (2022). Without a discount, H stands in for 1/(1−γ). */
#include "probe/theory.h"

#include "base/vector.h"

/* The paper's symbols. An unavailable one is NaN, and so is all that follows from it. */
struct symbols {
    double R, G, M, L, mu, sigma2, W, gap, eps;
    double gamma, horizon; /* 1/(1−γ) */
    double dim;
};

static void add(struct plg_theory_table *table, const char *name, const char *meaning, double value,
                bool exact, double in_use)
{
    plg_table_add_setting(table, name, meaning, value, exact ? PLG_EXACT : PLG_ESTIMATED, in_use);
}

static bool is_exact(struct plg_constant constant)
{
    return constant.provenance == PLG_EXACT;
}

static void add_constant(struct plg_theory_table *table, const char *name, const char *meaning,
                         struct plg_constant constant)
{
    add(table, name, meaning, constant.value, is_exact(constant), NAN);
}

/* Lemma B.1. */
static double truncation_bound(const struct symbols *s, double H)
{
    if (s->gamma == 1)
        return NAN;
    return s->G * s->R * s->horizon * (H + 1 + s->gamma * s->horizon) * pow(s->gamma, H);
}

/* The least H whose squared bound is within ε. The iterates rise to it. */
static double least_horizon(const struct symbols *s)
{
    double H = 1;
    while (pow(truncation_bound(s, H), 2) > s->eps && H < 1e15)
        H += ceil(log(sqrt(s->eps) / truncation_bound(s, H)) / log(s->gamma) + 1e-9);
    return isfinite(truncation_bound(s, H)) ? H : NAN;
}

static double batch_in_use(const struct plg_setup *setup)
{
    return !setup->sampled || setup->params.N.unit[0] ? NAN : setup->params.N.count;
}

static void list_constants(const struct plg_setup *setup, const struct plg_constants *c,
                           const struct symbols *s, struct plg_theory_table *table)
{
    const bool bounded = is_exact(c->R) && is_exact(c->G);
    const double N = setup->sampled ? batch_in_use(setup) : INFINITY;
    add_constant(table, "R", "largest |reward|", c->R);
    add_constant(table, "G", "largest ‖ψ‖", c->G);
    add_constant(table, "M", "largest ‖∇² log π‖", c->M);
    add_constant(table, "mu_F", "least eigenvalue of F", c->mu_F);
    add_constant(table, "sigma2", "variance of GPOMDP, no baseline", c->sigma2);
    add_constant(table, "W", "variance of the last step's weights", c->W);
    add(table, "L", "smoothness of J, 2MR/(1−γ)²", s->L, bounded, NAN);
    add_constant(table, "nu", "E‖g‖², no baseline", c->nu);
    add(table, "abc_A", "E‖u‖² ≤ 2A·gap + B‖∇Jᴴ‖² + C", 0, true, NAN);
    add(table, "abc_B", "1 − 1/N", 1 - 1 / N, true, NAN);
    add(table, "abc_C", "ν/N", c->nu.value / N, is_exact(c->nu), NAN);
    add_constant(table, "truncation_bias", "‖∇J − ∇Jᴴ‖", c->truncation_bias);
    add(table, "truncation_bound", "its bound in Lemma B.1",
        truncation_bound(s, (double)setup->params.H), bounded, NAN);
    add(table, "gap", is_exact(c->gap) ? "J* − J" : "J* − J, at most 2R/(1−γ)", s->gap,
        is_exact(c->gap), NAN);
}

struct prescription {
    const char *theorem;
    double eta, updates, N, B, m;
    const char *of_eta, *of_updates, *of_N, *of_B, *of_m;
};

static struct prescription prescribe(const struct symbols *s, bool recursive, bool natural)
{
    const double G2 = s->G * s->G, L = s->L, mu = s->mu > 0 ? s->mu : NAN, eps = s->eps;
    const double drift = 72 * G2 * (2 * G2 + s->M) * (s->W + 1) * s->gamma;
    struct prescription p;
    if (!recursive && !natural) {
        p = (struct prescription){"Theorem E.1, for PG",
                                  .eta = 1 / (4 * L),
                                  .of_eta = "1/(4L)",
                                  .updates = 32 * L * s->gap / eps,
                                  .of_updates = "32 L gap/ε",
                                  .N = 6 * s->sigma2 / eps,
                                  .of_N = "6σ²/ε"};
    } else if (!recursive) {
        p = (struct prescription){"Theorem E.2, for NPG", .eta = mu * mu / (4 * G2 * L),
                                  .of_eta = "μ²/(4G²L)",
                                  .updates = 32 * L * G2 * G2 * s->gap / (mu * mu * eps),
                                  .of_updates = "32 L G⁴ gap/(μ²ε)"};
    } else if (!natural) {
        p = (struct prescription){"Corollary E.3, for SRVR-PG",
                                  .eta = 1 / (4 * L),
                                  .of_eta = "1/(4L)",
                                  .updates = 64 * L * s->gap / eps,
                                  .of_updates = "64 L gap/ε",
                                  .N = 12 * s->sigma2 / eps,
                                  .of_N = "12σ²/ε",
                                  .m = 1 / sqrt(s->horizon * eps),
                                  .of_m = "√((1−γ)/ε)",
                                  .of_B = "72ηG²(2G²+M)(W+1)γm/(M(1−γ)³)"};
        p.B = p.eta * drift * pow(s->horizon, 3) / s->M * p.m;
    } else {
        p = (struct prescription){"Theorem E.4, for SRVR-NPG",
                                  .eta = mu / (8 * L),
                                  .of_eta = "μ/(8L)",
                                  .of_updates = "24 G² gap/(ηε)",
                                  .N = 3 * (8 * G2 / mu + 2) * s->sigma2 / eps,
                                  .of_N = "3(8G²/μ + 2)σ²/ε",
                                  .m = 1 / sqrt(eps),
                                  .of_m = "1/√ε",
                                  .of_B = "∝ (W+1)/ε^¾"};
        p.updates = 24 * G2 * s->gap / (p.eta * eps);
        p.B = (p.eta / mu + p.eta / (4 * G2)) * s->R * drift * pow(s->horizon, 5) /
              (L * pow(eps, 0.75));
    }
    return p;
}

/* Proposition G.1: the SGD iterations that bring E‖w − w*‖² down to what (G.1) asks. */
static double sgd_iterations(const struct symbols *s)
{
    const double reach = s->R * s->horizon * s->horizon, size = s->G * s->G * reach / s->mu;
    const double wanted = s->eps / (4 * pow(s->G, 4) + 2 * s->mu * s->mu);
    return 4 * pow((size + 2 * reach) * sqrt(s->dim) + size, 2) / (s->mu * wanted);
}

static double whole(double count)
{
    return count < 1 ? 1 : ceil(count);
}

struct plg_theory plg_theory_apply(const struct plg_subject *subject, const struct plg_constants *c,
                                   double eps)
{
    const struct plg_setup *setup = subject->setup;
    const struct plg_pg_params *params = &setup->params;
    const bool recursive = setup->recursive, natural = plg_has_subproblem(setup);
    struct symbols s = {.R = c->R.value,
                        .G = c->G.value,
                        .M = c->M.value,
                        .mu = c->mu_F.value,
                        .sigma2 = c->sigma2.value,
                        .W = c->W.value,
                        .eps = eps,
                        .gamma = params->gamma,
                        .horizon = params->gamma < 1 ? 1 / (1 - params->gamma) : (double)params->H,
                        .dim = (double)setup->dim};
    s.L = 2 * s.M * s.R * s.horizon * s.horizon;
    s.gap = is_exact(c->gap) ? c->gap.value : 2 * s.R * s.horizon;
    struct plg_theory theory = {.damped = natural && params->damping > 0};
    if (theory.damped)
        s.mu = fmax(s.mu, 0) + params->damping * c->live;
    list_constants(setup, c, &s, &theory.constants);

    const struct prescription p = prescribe(&s, recursive, natural);
    const bool bounded = is_exact(c->R) && is_exact(c->G);
    const bool firm = bounded && (!natural || is_exact(c->mu_F));
    struct plg_theory_table *table = &theory.settings;
    theory.theorem = p.theorem;
    add(table, "eta", p.of_eta, p.eta, firm, params->eta);
    add(table, "updates", p.of_updates, whole(p.updates), firm && is_exact(c->gap),
        subject->update.number);
    if (p.of_N)
        add(table, "N", p.of_N, whole(p.N), is_exact(c->sigma2) && (!natural || firm),
            batch_in_use(setup));
    if (recursive) {
        add(table, "B", p.of_B, whole(p.B), firm && is_exact(c->W), (double)params->B);
        add(table, "m", p.of_m, whole(p.m), true,
            setup->epoch_length > 0 ? (double)params->m : NAN);
    }
    add(table, "H", "truncation bound² ≤ ε", least_horizon(&s), bounded, (double)params->H);
    if (natural)
        add(table, "T", "Proposition G.1", whole(sgd_iterations(&s)), firm,
            setup->sampled && params->solver == PLG_SOLVER_SGD ? (double)params->sgd_iters : NAN);
    return theory;
}
