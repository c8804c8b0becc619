/* Step rules that turn a direction w into a change of θ, and schedules for η. */
#ifndef PLG_SOLVE_STEPPER_H
#define PLG_SOLVE_STEPPER_H

#include "solve/state.h"

/* Under PLG_OPTIMIZER_KL the stepper is plain, and its caller works out the length. */
enum plg_optimizer {
    PLG_OPTIMIZER_PLAIN,
    PLG_OPTIMIZER_ADAGRAD,
    PLG_OPTIMIZER_ADAM,
    PLG_OPTIMIZER_KL
};
#define PLG_OPTIMIZER_NAMES "plain", "adagrad", "adam", "kl"

enum plg_schedule {
    PLG_SCHEDULE_CONSTANT,
    PLG_SCHEDULE_SQRT,
    PLG_SCHEDULE_INVERSE,
    PLG_SCHEDULE_GEOMETRIC
};
#define PLG_SCHEDULE_NAMES "constant", "sqrt", "inverse", "geometric"

struct plg_stepper {
    enum plg_optimizer optimizer;
    size_t dim;
    double beta1, beta2;
    double *moments; /* lasting: the mean, the mean square, and β₁ᵏ and β₂ᵏ subtracted from 1 */
};

/* Registers the moments as OWNER_adam or OWNER_adagrad, so that another rule starts afresh. */
void plg_stepper_start(struct plg_stepper *stepper, const char *owner, struct plg_state *state,
                       struct plg_arena *arena);

/* θ += η · rule(w) */
void plg_stepper_step(const struct plg_stepper *stepper, double eta, const double *w,
                      double *theta);

/* η at update k, from 0: η, η/√(1 + k/scale), η/(1 + k/scale), or η/γᵏ up to 1e12. */
double plg_scheduled(enum plg_schedule schedule, double eta, double k, double scale, double gamma);

#endif
