/* The theorems of Liu, Zhang, Başar and Yin (2020) for their four methods: E.1 to E.4 on the
 * gradient, and 4.6, 4.9, 4.11 and 4.13 on the gap. */
#ifndef PLG_PROBE_THEORY_H
#define PLG_PROBE_THEORY_H

#include "probe/constants.h"
#include "probe/liu.h"
#include "probe/path.h"
#include "probe/theorem.h"

/* The `own` of a finding of any of them. */
struct plg_liu_finding {
    enum plg_liu_method method;
    bool global;             /* it is about the gap */
    bool has_path;           /* the task has a model that gives the run's gaps */
    struct plg_error reason; /* why not */
    struct plg_path path;

    /* For `bound`: */
    double sum, longest_step;
    double *solver_errors; /* [update], as means over the seeds */
    double *truncated;     /* scratch for ∇Jᴴ */
    struct plg_liu_symbols symbols;
    struct plg_liu_guarantee guarantee;

    /* For `theory`: */
    struct plg_constant first_sigma2; /* at the start, if a global theorem can use it */
    struct plg_constants constants;   /* at the subject's θ, after `prescribe` */
};

/* The method nearest to the run's algorithm, and its theorems. */
enum plg_liu_method plg_liu_method_of(const struct plg_setup *setup);
const struct plg_theorem *plg_liu_theorem_of(const struct plg_setup *setup, bool global);
/* That method's name if its theorems cannot cover the run's algorithm, and otherwise NULL. */
const char *plg_liu_stand_in(const struct plg_solver *solver);

/* The `prescribe` of them all. A global theorem is about a run from the first iterate, and takes
 * its constants there. A stationarity theorem is about one from the subject's θ. */
enum plg_status plg_liu_prescribe(struct plg_finding *finding, double eps,
                                  const struct plg_work *work, struct plg_error *error);

/* Every constant, and the settings of the stationarity theorem. */
struct plg_theory {
    bool damped; /* in these settings, μ_F plus the damping stands in for μ_F */
    struct plg_theory_table constants, settings;
};

struct plg_theory plg_theory_apply(const struct plg_subject *subject,
                                   const struct plg_constants *constants, double eps);

#endif
