/* The constants of the convergence theory at one iterate, and the settings that the theorems of
 * Liu, Zhang, Başar and Yin (2020) prescribe from them. */
#ifndef PLG_PROBE_THEORY_H
#define PLG_PROBE_THEORY_H

#include "probe/theorem.h"

/* G, M and R hold everywhere if they are exact. The rest are taken at this θ. */
struct plg_constants {
    struct plg_constant R, G, M, mu_F;
    struct plg_constant sigma2, nu; /* the variance of GPOMDP; E‖g‖² of the run's estimator */
    struct plg_constant W;          /* between the last two iterates */
    struct plg_constant truncation_bias, gap;
    double live; /* the share of ν that damping is relative to */
};

enum plg_status plg_constants_find(const struct plg_subject *subject, const struct plg_work *work,
                                   struct plg_constants *constants, struct plg_error *error);

struct plg_theory {
    const char *theorem; /* such as "Theorem E.1, for PG" */
    bool damped;         /* μ_F + damping stands in for μ_F */
    struct plg_theory_table constants, settings;
};

/* For a mean ‖∇J‖² of at most `eps`, by the theorem nearest to the run's algorithm. */
struct plg_theory plg_theory_apply(const struct plg_subject *subject,
                                   const struct plg_constants *constants, double eps);

#endif
