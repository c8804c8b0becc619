#include "solve/stepper.h"

#include <stdio.h>

#include "base/vector.h"

static void plain(const struct plg_stepper *stepper, double eta, const double *w, double *theta)
{
    plg_axpy(stepper->dim, eta, w, theta);
}

static void adagrad(const struct plg_stepper *stepper, double eta, const double *w, double *theta)
{
    stepper->sweeps->adagrad(stepper->dim, eta, w, stepper->moments, theta);
}

/* Its moments are the mean, the mean square, and β₁ᵏ and β₂ᵏ subtracted from 1. */
static void adam(const struct plg_stepper *stepper, double eta, const double *w, double *theta)
{
    const size_t dim = stepper->dim;
    const double beta1 = stepper->beta1, beta2 = stepper->beta2;
    double *filled = stepper->moments + 2 * dim;
    /* Kept as recursions, so that the correction stays right if a β changes along the way. */
    filled[0] = beta1 * filled[0] + (1 - beta1);
    filled[1] = beta2 * filled[1] + (1 - beta2);
    const struct plg_adam_rates rates = {eta * sqrt(filled[1]) / filled[0], beta1, beta2};
    stepper->sweeps->adam(dim, rates, w, stepper->moments, theta);
}

const struct plg_step_rule plg_step_rules[PLG_OPTIMIZER_COUNT] = {
    [PLG_OPTIMIZER_PLAIN] = {"w", "multiplies w", "0.001", .step = plain},
    [PLG_OPTIMIZER_ADAGRAD] = {"adagrad(w)", "Adagrad's rate", "0.05", 1, 0, adagrad},
    [PLG_OPTIMIZER_ADAM] = {"adam(w)", "Adam's rate", "0.01", 2, 2, adam},
    [PLG_OPTIMIZER_KL] = {"w", "mean KL of a step", "0.01", .step = plain},
};

static const char *const names[] = {PLG_OPTIMIZER_NAMES};
_Static_assert(PLG_COUNT_OF(names) == PLG_OPTIMIZER_COUNT, "each rule has a name");

const struct plg_step_rule *plg_step_rule_named(const char *name)
{
    for (size_t i = 0; i < PLG_OPTIMIZER_COUNT; i++)
        if (strcmp(names[i], name) == 0)
            return &plg_step_rules[i];
    return NULL;
}

void plg_stepper_start(struct plg_stepper *stepper, const char *owner, struct plg_state *state,
                       struct plg_arena *arena)
{
    const struct plg_step_rule *rule = &plg_step_rules[stepper->optimizer];
    const size_t count = rule->vectors * stepper->dim + rule->numbers;
    if (count == 0)
        return;
    stepper->sweeps = PLG_ISA_PICK(plg_sweeps);
    char name[PLG_STATE_NAME_SIZE];
    snprintf(name, sizeof name, "%s_%s", owner, names[stepper->optimizer]);
    stepper->moments = plg_state_doubles(state, arena, name, count);
}

double plg_scheduled(enum plg_schedule schedule, double eta, double k, double scale, double gamma)
{
    switch (schedule) {
    case PLG_SCHEDULE_SQRT:
        return eta / sqrt(1 + k / scale);
    case PLG_SCHEDULE_INVERSE:
        return eta / (1 + k / scale);
    case PLG_SCHEDULE_GEOMETRIC:
        return eta > 0 ? fmin(eta / pow(gamma, k), fmax(eta, 1e12)) : 0;
    case PLG_SCHEDULE_CONSTANT:
        break;
    }
    return eta;
}
