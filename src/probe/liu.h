/* The formulas of Liu, Zhang, Başar and Yin (2020), with the constants of their proofs. Numbers
 * such as (K.5) are the paper's. polgrad-theory(7) explains where and why these differ from it.
 * They are in long doubles, since they hold powers of 1/μ_F up to the tenth. */
#ifndef PLG_PROBE_LIU_H
#define PLG_PROBE_LIU_H

#include <stdbool.h>

enum plg_liu_method { PLG_LIU_PG, PLG_LIU_NPG, PLG_LIU_SRVR_PG, PLG_LIU_SRVR_NPG };

/* An unavailable one is NaN, and so is all that follows from it. */
struct plg_liu_symbols {
    long double R, G, M, mu, sigma2, W;
    long double gap, kl;        /* at the start */
    long double gamma, horizon; /* 1/(1−γ); without a discount, H stands in for it */
    long double dim;
};

/* The symbols that a formula reads. */
enum {
    PLG_USES_BOUNDS = 1 << 0, /* R, G and M */
    PLG_USES_MU = 1 << 1,
    PLG_USES_SIGMA = 1 << 2,
    PLG_USES_W = 1 << 3,
    PLG_USES_GAP = 1 << 4
};

struct plg_liu_setting {
    long double value;
    const char *formula; /* NULL if the method has no such setting */
    unsigned uses;
};

/* K counts updates, and δ is the mean square error that the subproblem's solver may leave. */
struct plg_liu_settings {
    struct plg_liu_setting eta, K, N, B, m, H, delta, T, trajectories;
};

long double plg_liu_smoothness(const struct plg_liu_symbols *s);
/* Lemma B.1's bound on ‖∇J − ∇Jᴴ‖. */
long double plg_liu_truncation(const struct plg_liu_symbols *s, long double H);
/* C_γ of Lemma I.1: a correction's variance is at most C_γ ‖Δθ‖². */
long double plg_liu_drift(const struct plg_liu_symbols *s);

/* Theorems E.1 to E.4, for a mean ‖∇J‖² of ε. */
struct plg_liu_settings plg_liu_for_stationarity(enum plg_liu_method method,
                                                 const struct plg_liu_symbols *s, long double eps);
/* Theorems 4.6, 4.9, 4.11 and 4.13, for a mean gap within ε of the floor. */
struct plg_liu_settings plg_liu_for_gap(enum plg_liu_method method, const struct plg_liu_symbols *s,
                                        long double eps);

/* A run's settings. An exact one has N, B and H infinite. */
struct plg_liu_run {
    long double eta, N, B, m, H, delta;
};

/* A bound of the form start/K + rest, on a mean over K updates. */
struct plg_liu_mean {
    long double start, rest;
};

/* What the proofs give for any settings, before they choose them. */
struct plg_liu_guarantee {
    long double largest_eta; /* η must be below this, or the rest means nothing */
    struct plg_liu_mean gradient, step, direction; /* E‖∇J‖², E‖w‖² and E‖w − w*‖² */
};

struct plg_liu_guarantee plg_liu_guarantee(enum plg_liu_method method,
                                           const struct plg_liu_symbols *s,
                                           const struct plg_liu_run *run);
/* Proposition 4.5's last three terms after K updates, from such a guarantee. */
void plg_liu_gap_terms(const struct plg_liu_symbols *s, const struct plg_liu_guarantee *guarantee,
                       long double eta, long double K, double terms[3]);

#endif
