#include "probe/liu.h"

#include <stddef.h>
#include <tgmath.h>

#include "probe/theory_table.h"

enum {
    BOUNDS = PLG_USES_BOUNDS,
    FISHER = PLG_USES_BOUNDS | PLG_USES_MU,
    SIGMA = PLG_USES_SIGMA,
    WEIGHTS = PLG_USES_W,
    GAP = PLG_USES_GAP,
    MOST_ROUNDS = 200
};

static long double square(long double x)
{
    return x * x;
}

long double plg_liu_smoothness(const struct plg_liu_symbols *s)
{
    return 2 * s->M * s->R * square(s->horizon);
}

long double plg_liu_truncation(const struct plg_liu_symbols *s, long double H)
{
    if (isinf(H))
        return 0;
    if (s->gamma == 1)
        return NAN;
    return s->G * s->R * s->horizon * (H + 1 + s->gamma * s->horizon) * pow(s->gamma, H);
}

long double plg_liu_drift(const struct plg_liu_symbols *s)
{
    const long double weights = sqrt((2 * square(s->G) + s->M) * (s->W + 1));
    return square(s->R * (s->M + 2 * s->G * weights)) * pow(s->horizon, 6);
}

/* The most that Jᴴ can rise. */
static long double truncated_gap(const struct plg_liu_symbols *s, long double H)
{
    return s->gap + (isinf(H) ? 0 : 2 * s->R * s->horizon * pow(s->gamma, H));
}

static struct plg_liu_setting real(long double value, const char *formula, unsigned uses)
{
    return (struct plg_liu_setting){value, formula, uses};
}

static struct plg_liu_setting count(long double value, const char *formula, unsigned uses)
{
    return real(plg_whole_count(value), formula, uses);
}

/* Of two conditions, the one that binds. If either is unknown, so is the answer. */
static struct plg_liu_setting choose(struct plg_liu_setting a, struct plg_liu_setting b, bool first)
{
    struct plg_liu_setting chosen = first || isnan(a.value) ? a : b;
    chosen.uses = a.uses | b.uses;
    return chosen;
}

static struct plg_liu_setting most(struct plg_liu_setting a, struct plg_liu_setting b)
{
    return choose(a, b, a.value >= b.value);
}

static struct plg_liu_setting least(struct plg_liu_setting a, struct plg_liu_setting b)
{
    return choose(a, b, a.value <= b.value);
}

/* The least H whose truncation bound τ is within `limit`. The iterates rise to it. */
static struct plg_liu_setting least_horizon(const struct plg_liu_symbols *s, long double limit,
                                            const char *formula, unsigned uses)
{
    long double H = 1;
    for (size_t round = 0; round < MOST_ROUNDS && plg_liu_truncation(s, H) > limit; round++)
        H += ceil(log(limit / plg_liu_truncation(s, H)) / log(s->gamma) + 1e-9L);
    return real(isfinite(plg_liu_truncation(s, H) + limit) ? H : NAN, formula, uses);
}

/* The iterations of averaged SGD that bring the mean square error down to δ. */
static struct plg_liu_setting sgd_iterations(enum plg_liu_method method,
                                             const struct plg_liu_symbols *s, long double delta)
{
    const long double reach = s->R * square(s->horizon), size = square(s->G) * reach / s->mu;
    if (method == PLG_LIU_NPG)
        return count(4 * square((size + 2 * reach) * sqrt(s->dim) + size) / (s->mu * delta),
                     "Proposition G.1", FISHER);
    const long double noise = 2 * s->G * (size + reach) / sqrt(s->mu);
    return count(4 * square(noise * sqrt(s->dim) + 2 * size) / (s->mu * delta), "Proposition I.2",
                 FISHER);
}

/* Each iteration of SGD draws one trajectory, and an epoch makes m − 1 small steps. */
static struct plg_liu_settings with_cost(enum plg_liu_method method,
                                         const struct plg_liu_symbols *s, struct plg_liu_settings p)
{
    static const char *const formulas[] = {"KN", "KT", "⌈K/m⌉(N + (m−1)B)",
                                           "⌈K/m⌉(N + (m−1)B) + KT"};
    if (p.delta.formula)
        p.T = sgd_iterations(method, s, p.delta.value);
    const long double batches =
        p.m.formula ? ceil(p.K.value / p.m.value) * (p.N.value + (p.m.value - 1) * p.B.value)
                    : p.K.value * p.N.value;
    p.trajectories = real(batches + p.K.value * p.T.value, formulas[method],
                          p.K.uses | p.N.uses | p.B.uses | p.T.uses);
    return p;
}

struct plg_liu_settings plg_liu_for_stationarity(enum plg_liu_method method,
                                                 const struct plg_liu_symbols *s, long double eps)
{
    const long double G2 = square(s->G), L = plg_liu_smoothness(s), mu = s->mu;
    struct plg_liu_settings p = {.H = least_horizon(s, sqrt(eps), "τ² ≤ ε", BOUNDS)};
    switch (method) {
    case PLG_LIU_PG:
        p.eta = real(1 / (4 * L), "1/(4L)", BOUNDS);
        p.K = count(32 * L * s->gap / eps, "32 L gap/ε", BOUNDS | GAP);
        p.N = count(6 * s->sigma2 / eps, "6σ²/ε", SIGMA);
        break;
    case PLG_LIU_NPG:
        p.eta = real(square(mu) / (4 * G2 * L), "μ²/(4G²L)", FISHER);
        p.K = count(32 * L * square(G2 / mu) * s->gap / eps, "32 L G⁴ gap/(μ²ε)", FISHER | GAP);
        p.delta = real(eps / (4 * square(G2) + 2 * square(mu)), "(G.1) ε/(4G⁴ + 2μ²)", FISHER);
        break;
    case PLG_LIU_SRVR_PG:
        p.eta = real(1 / (4 * L), "1/(4L)", BOUNDS);
        p.K = count(64 * L * s->gap / eps, "64 L gap/ε", BOUNDS | GAP);
        p.N = count(12 * s->sigma2 / eps, "12σ²/ε", SIGMA);
        p.m = count(1 / sqrt(s->horizon * eps), "√((1−γ)/ε)", 0);
        p.B =
            count(3 * p.eta.value * plg_liu_drift(s) * p.m.value / L, "3ηC_γm/L", BOUNDS | WEIGHTS);
        break;
    case PLG_LIU_SRVR_NPG:
        p.eta = real(mu / (8 * L), "μ/(8L)", FISHER);
        p.K = count(24 * G2 * s->gap / (p.eta.value * eps), "24 G² gap/(ηε)", FISHER | GAP);
        p.N = count(3 * (8 * G2 / mu + 2) * s->sigma2 / eps, "3(8G²/μ + 2)σ²/ε", FISHER | SIGMA);
        p.m = count(1 / sqrt(eps), "1/√ε", 0);
        p.B = count(p.eta.value * (4 / mu + 1 / G2) * plg_liu_drift(s) * p.m.value /
                        (L * pow(fmin(eps, 1), 0.25L)),
                    "η(4/μ + 1/G²)C_γm/(Lε^¼)", FISHER | WEIGHTS);
        p.delta = real(eps / (6 * G2 * (mu + G2)), "(I.2) ε/(6G²(μ + G²))", FISHER);
        break;
    }
    return with_cost(method, s, p);
}

/* In the four proofs that follow, e = (ε/3G)² is what E‖w − w*‖² must come down to. */
static long double direction_target(const struct plg_liu_symbols *s, long double eps)
{
    return square(eps / (3 * s->G));
}

static struct plg_liu_setting horizon_of_plain_steps(const struct plg_liu_symbols *s, long double e)
{
    return least_horizon(s, sqrt(e / 3 / (2 + 4 * square(1 + 1 / s->mu))),
                         "(K.5) (2 + 4(1+1/μ)²)τ² ≤ (ε/3G)²/3", FISHER);
}

/* Appendix K. */
static struct plg_liu_settings gap_of_pg(const struct plg_liu_symbols *s, long double eps)
{
    const long double L = plg_liu_smoothness(s), eta = 1 / (4 * L), e = direction_target(s, eps);
    const long double kappa = square(1 + 1 / s->mu);
    struct plg_liu_settings p = {.eta = real(eta, "1/(4L)", BOUNDS),
                                 .H = horizon_of_plain_steps(s, e)};
    const long double gap = truncated_gap(s, p.H.value);
    p.N = most(count((2 + 12 * kappa) * s->sigma2 / (e / 3), "(K.5) 27(2 + 12(1+1/μ)²)G²σ²/ε²",
                     FISHER | SIGMA),
               count(12 * s->M * eta * s->sigma2 / eps, "(K.7) 12Mησ²/ε", SIGMA));
    p.K = most(count(64 * kappa * L * gap / (e / 3), "(K.5) 1728(1+1/μ)²G²LΔ/ε²", FISHER | GAP),
               count(48 * L * s->M * eta * gap / eps, "(K.7) 48LMηΔ/ε", GAP));
    p.K = most(p.K, count(3 * s->kl / (eta * eps), "(K.9) 3KL₀/(ηε)", GAP));
    return p;
}

/* Appendix L. With this η, the last condition of (L.1) is ε μ²/(96MG²η²(G²/2η + L)). */
static struct plg_liu_settings gap_of_npg(const struct plg_liu_symbols *s, long double eps)
{
    const long double L = plg_liu_smoothness(s), G2 = square(s->G), mu2 = square(s->mu);
    const long double eta = mu2 / (4 * G2 * L);
    struct plg_liu_settings p = {.eta = real(eta, "μ²/(4G²L)", FISHER)};
    p.delta = least(real(direction_target(s, eps), "(L.1) (ε/3G)²", FISHER),
                    real(eps / (12 * s->M * eta), "(L.1) ε/(12Mη)", FISHER));
    p.delta = least(p.delta, real(eps * mu2 / (48 * s->M * G2 * eta * (G2 + 2 * L * eta)),
                                  "(L.1) εμ²/(48MG²η(G² + 2Lη))", FISHER));
    p.K = most(count(3 * s->kl / (eta * eps), "(L.5) 3KL₀/(ηε)", FISHER | GAP),
               count(96 * s->M * G2 * s->gap / (mu2 * eps), "(L.3) 96MG²Δ/(μ²ε)", FISHER | GAP));
    return p;
}

/* Appendix M. Its own condition on H lacks a factor, so that of (K.5) stands in. */
static struct plg_liu_settings gap_of_srvr_pg(const struct plg_liu_symbols *s, long double eps)
{
    const long double L = plg_liu_smoothness(s), eta = 1 / (8 * L), e = direction_target(s, eps);
    const long double kappa = square(1 + 1 / s->mu);
    struct plg_liu_settings p = {.eta = real(eta, "1/(8L)", BOUNDS),
                                 .m = count(1 / (sqrt(s->horizon) * eps), "√(1−γ)/ε", 0),
                                 .H = horizon_of_plain_steps(s, e)};
    const long double gap = truncated_gap(s, p.H.value);
    p.B = count(3 * eta * plg_liu_drift(s) * p.m.value / L, "(M.3) 3ηC_γm/L", BOUNDS | WEIGHTS);
    p.N = most(count((12 * kappa + 2.5L) * s->sigma2 / (e / 3), "(M.5) 27(12(1+1/μ)² + 2.5)G²σ²/ε²",
                     FISHER | SIGMA),
               count(174 * s->M * s->sigma2 / (32 * L * eps), "(M.7) 174Mσ²/(32Lε)", SIGMA));
    p.K = most(count((128 * kappa + 16 / 3.0L) * L * gap / (e / 3),
                     "(M.5) (3456(1+1/μ)² + 144)G²LΔ/ε²", FISHER | GAP),
               count(50 * s->M * gap / eps, "(M.7) 50MΔ/ε", GAP));
    p.K = most(p.K, count(3 * s->kl / (eta * eps), "(M.9) 3KL₀/(ηε)", GAP));
    return p;
}

/* Appendix N. The condition on H in (N.7) has gained the 1/μ² that it lacks. */
static struct plg_liu_settings gap_of_srvr_npg(const struct plg_liu_symbols *s, long double eps)
{
    const long double L = plg_liu_smoothness(s), G2 = square(s->G), mu = s->mu, M = s->M;
    const long double eta = mu / (16 * L), e = direction_target(s, eps);
    const long double slope = square(s->G * s->R * square(s->horizon)); /* bounds ‖∇J‖² */
    struct plg_liu_settings p = {
        .eta = real(eta, "μ/(16L)", FISHER),
        .m = count(1 / sqrt(s->horizon * eps), "√((1−γ)/ε)", 0),
        .H = least_horizon(s, mu * sqrt(e) / 4, "(N.7) 16τ²/μ² ≤ (ε/3G)²", FISHER)};
    const long double gap = truncated_gap(s, p.H.value), drift = plg_liu_drift(s) * p.m.value;
    p.B = most(count(72 * drift / (mu * square(L) * eps), "(N.7) 72C_γm/(μL²ε)", FISHER | WEIGHTS),
               count(eta * (2 / mu + 1 / (2 * G2)) * drift / L, "(N.5) η(2/μ + 1/2G²)C_γm/L", 0));
    p.N =
        most(count(108 * G2 * s->sigma2 / square(mu * eps), "(N.7) 108G²σ²/(μ²ε²)", FISHER | SIGMA),
             count(9 * M * (8 * G2 + 2 * mu) * s->sigma2 / (128 * G2 * eta * square(L) * eps),
                   "(N.9) 9M(8G² + 2μ)σ²/(128G²ηL²ε)", 0));
    p.N = most(p.N, count(s->sigma2 / slope, "(N.2) σ²(1−γ)⁴/(GR)²", 0));
    p.K = most(count(L * gap * G2 / (mu * eps), "(N.7) LG²Δ/(με)", FISHER | GAP),
               count(9 * M * gap / (L * eta * eps), "(N.9) 9MΔ/(Lηε)", 0));
    p.K = most(p.K, count(3 * s->kl / (eta * eps), "(N.11) 3KL₀/(ηε)", 0));
    p.delta = least(real(e / 4 / (2 + G2 * (mu + G2) / (mu * (4 * G2 + mu))),
                         "(N.1), its first condition", FISHER),
                    real(mu * eps / (36 * (mu + G2) * M * eta), "(N.1) με/(36(μ + G²)Mη)", 0));
    p.delta = least(p.delta, real(2 * slope / square(mu), "(N.2) 2(GR)²/(μ²(1−γ)⁴)", 0));
    return p;
}

struct plg_liu_settings plg_liu_for_gap(enum plg_liu_method method, const struct plg_liu_symbols *s,
                                        long double eps)
{
    static struct plg_liu_settings (*const proofs[])(
        const struct plg_liu_symbols *, long double) = {gap_of_pg, gap_of_npg, gap_of_srvr_pg,
                                                        gap_of_srvr_npg};
    return with_cost(method, s, proofs[method](s, eps));
}

/* factor · mean + constant */
static struct plg_liu_mean scaled(long double factor, struct plg_liu_mean mean,
                                  long double constant)
{
    return (struct plg_liu_mean){factor * mean.start, factor * mean.rest + constant};
}

/* (F.2) and (K.4). */
static struct plg_liu_guarantee guarantee_of_pg(const struct plg_liu_symbols *s,
                                                const struct plg_liu_run *run)
{
    const long double L = plg_liu_smoothness(s), eta = run->eta, noise = s->sigma2 / run->N;
    const long double gain = eta / 2 - L * square(eta), kappa = square(1 + 1 / s->mu);
    const long double tau2 = square(plg_liu_truncation(s, run->H));
    const struct plg_liu_mean gradient = {truncated_gap(s, run->H) / gain,
                                          (eta / 2 + L * square(eta)) * noise / gain};
    return (struct plg_liu_guarantee){
        1 / (2 * L), gradient, scaled(1, gradient, noise),
        scaled(4 * kappa, gradient, 2 * noise + (2 + 4 * kappa) * tau2)};
}

/* (G.3) and (L.4). */
static struct plg_liu_guarantee guarantee_of_npg(const struct plg_liu_symbols *s,
                                                 const struct plg_liu_run *run)
{
    const long double L = plg_liu_smoothness(s), G2 = square(s->G), mu2 = square(s->mu);
    const long double eta = run->eta, gain = eta / (2 * G2) - L * square(eta) / mu2;
    const struct plg_liu_mean gradient = {s->gap / gain,
                                          (G2 * eta / 2 + L * square(eta)) * run->delta / gain};
    return (struct plg_liu_guarantee){
        mu2 / (2 * G2 * L), gradient, scaled(2 / mu2, gradient, 2 * run->delta), {0, run->delta}};
}

/* With c = C_γ m/B, Lemma I.1 bounds E‖u − ∇Jᴴ‖² by c η² E‖w‖² + σ²/N. */
static long double epoch_drift(const struct plg_liu_symbols *s, const struct plg_liu_run *run)
{
    return isinf(run->B) ? 0 : plg_liu_drift(s) * run->m / run->B;
}

/* The positive root of 1 − aη − bη². */
static long double root(long double a, long double b)
{
    return 2 / (a + sqrt(square(a) + 4 * b));
}

/* E‖∇Jᴴ‖² + (1 − Lη − cη²) E‖w‖² ≤ 2Δ/(ηK) + σ²/N, which implies (M.2). */
static struct plg_liu_guarantee guarantee_of_srvr_pg(const struct plg_liu_symbols *s,
                                                     const struct plg_liu_run *run)
{
    const long double L = plg_liu_smoothness(s), eta = run->eta, noise = s->sigma2 / run->N;
    const long double c = epoch_drift(s, run), slack = 1 - L * eta - c * square(eta);
    const long double bias = square(plg_liu_truncation(s, run->H) / s->mu);
    const struct plg_liu_mean gradient = {2 * truncated_gap(s, run->H) / eta, noise};
    const long double factor = c * square(eta) / slack + square(1 + 1 / s->mu);
    return (struct plg_liu_guarantee){root(L, c), gradient, scaled(1 / slack, gradient, 0),
                                      scaled(3 * factor, gradient, 3 * (noise + bias))};
}

/* E‖∇Jᴴ‖²/G² + (μ − Lη − 2cη²/μ) E‖w‖² ≤ 2Δ/(ηK) + 2σ²/(μN) + 2G²δ, which implies (I.5). */
static struct plg_liu_guarantee guarantee_of_srvr_npg(const struct plg_liu_symbols *s,
                                                      const struct plg_liu_run *run)
{
    const long double L = plg_liu_smoothness(s), G2 = square(s->G), mu = s->mu, eta = run->eta;
    const long double c = epoch_drift(s, run), slack = mu - L * eta - 2 * c * square(eta) / mu;
    const long double noise = s->sigma2 / run->N, tau2 = square(plg_liu_truncation(s, run->H));
    const struct plg_liu_mean total = {2 * truncated_gap(s, run->H) / eta,
                                       2 * noise / mu + 2 * G2 * run->delta};
    const struct plg_liu_mean step = scaled(1 / slack, total, 0);
    return (struct plg_liu_guarantee){
        mu * root(L, 2 * c), scaled(G2, total, 0), step,
        scaled(4 * c * square(eta / mu), step, 2 * run->delta + 4 * (noise + tau2) / square(mu))};
}

struct plg_liu_guarantee plg_liu_guarantee(enum plg_liu_method method,
                                           const struct plg_liu_symbols *s,
                                           const struct plg_liu_run *run)
{
    static struct plg_liu_guarantee (*const proofs[])(const struct plg_liu_symbols *,
                                                      const struct plg_liu_run *) = {
        guarantee_of_pg, guarantee_of_npg, guarantee_of_srvr_pg, guarantee_of_srvr_npg};
    return proofs[method](s, run);
}

void plg_liu_gap_terms(const struct plg_liu_symbols *s, const struct plg_liu_guarantee *guarantee,
                       long double eta, long double K, double terms[3])
{
    terms[0] = (double)(s->kl / (eta * K));
    terms[1] = (double)(s->M * eta / 2 * (guarantee->step.start / K + guarantee->step.rest));
    terms[2] = (double)(s->G * sqrt(guarantee->direction.start / K + guarantee->direction.rest));
}
