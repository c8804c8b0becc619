/* The constants of the convergence theory at one iterate. */
#ifndef PLG_PROBE_CONSTANTS_H
#define PLG_PROBE_CONSTANTS_H

#include "pg/update.h"
#include "probe/theory_table.h"

/* G, M and R hold everywhere if they are exact. The rest are taken at this θ. Estimates keep the
 * order that the true values have: σ² ≤ ν for GPOMDP, and no eigenvalue of F passes G² or M. */
struct plg_constants {
    struct plg_constant R, G, M, mu_F;
    struct plg_constant sigma2, nu; /* the variance of GPOMDP; E‖g‖² of it, or of REINFORCE */
    struct plg_constant W;          /* between the last two iterates */
    struct plg_constant truncation_bias, gap;
    double live; /* the share of ν that damping is relative to */
};

enum plg_status plg_constants_find(const struct plg_subject *subject, const struct plg_work *work,
                                   struct plg_constants *constants, struct plg_error *error);

#endif
