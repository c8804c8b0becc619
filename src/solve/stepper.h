/* Step rules that turn a direction w into a change of θ, and schedules for η. */
#ifndef PLG_SOLVE_STEPPER_H
#define PLG_SOLVE_STEPPER_H

#include "solve/state.h"
#include "solve/sweeps.h"

/* Under PLG_OPTIMIZER_KL the stepper is plain, and its caller works out the length. */
enum plg_optimizer {
    PLG_OPTIMIZER_PLAIN,
    PLG_OPTIMIZER_ADAGRAD,
    PLG_OPTIMIZER_ADAM,
    PLG_OPTIMIZER_KL,
    PLG_OPTIMIZER_COUNT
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
    double *moments;                 /* lasting; what they are is the rule's business */
    const struct plg_sweeps *sweeps; /* set by plg_stepper_start() */
};

struct plg_step_rule {
    const char *formula;     /* what η multiplies, as `step` shows it */
    const char *eta_meaning; /* as the header shows it */
    const char *usual_eta;   /* where no task has tuned one */
    size_t vectors, numbers; /* that last between steps */
    void (*step)(const struct plg_stepper *stepper, double eta, const double *w, double *theta);
};
extern const struct plg_step_rule plg_step_rules[PLG_OPTIMIZER_COUNT];
const struct plg_step_rule *plg_step_rule_named(const char *name); /* NULL if there is none */

/* Registers the moments as OWNER_RULE, such as policy_adam, so that another rule starts afresh. */
void plg_stepper_start(struct plg_stepper *stepper, const char *owner, struct plg_state *state,
                       struct plg_arena *arena);

/* θ += η · rule(w) */
static inline void plg_stepper_step(const struct plg_stepper *stepper, double eta, const double *w,
                                    double *theta)
{
    plg_step_rules[stepper->optimizer].step(stepper, eta, w, theta);
}

/* η at update k, from 0: η, η/√(1 + k/scale), η/(1 + k/scale), or η/γᵏ up to 1e12. */
double plg_scheduled(enum plg_schedule schedule, double eta, double k, double scale, double gamma);

#endif
