#include "solve/stepper.h"

#include <stdio.h>

#include "base/vector.h"

void plg_stepper_start(struct plg_stepper *stepper, const char *owner, struct plg_state *state,
                       struct plg_arena *arena)
{
    const bool adam = stepper->optimizer == PLG_OPTIMIZER_ADAM;
    if (!adam && stepper->optimizer != PLG_OPTIMIZER_ADAGRAD)
        return;
    char name[PLG_STATE_NAME_SIZE];
    snprintf(name, sizeof name, "%s_%s", owner, adam ? "adam" : "adagrad");
    stepper->moments =
        plg_state_doubles(state, arena, name, adam ? 2 * stepper->dim + 2 : stepper->dim);
}

static void adagrad(const struct plg_stepper *stepper, double eta, const double *w, double *theta)
{
    double *squares = stepper->moments;
    for (size_t i = 0; i < stepper->dim; i++) {
        squares[i] += w[i] * w[i];
        theta[i] += eta * w[i] / sqrt(squares[i] + 1e-6);
    }
}

static void adam(const struct plg_stepper *stepper, double eta, const double *w, double *theta)
{
    const size_t dim = stepper->dim;
    const double beta1 = stepper->beta1, beta2 = stepper->beta2;
    double *mean = stepper->moments, *square = mean + dim, *filled = square + dim;
    /* Kept as recursions, so that the correction stays right if a β changes along the way. */
    filled[0] = beta1 * filled[0] + (1 - beta1);
    filled[1] = beta2 * filled[1] + (1 - beta2);
    const double rate = eta * sqrt(filled[1]) / filled[0];
    for (size_t i = 0; i < dim; i++) {
        mean[i] = beta1 * mean[i] + (1 - beta1) * w[i];
        square[i] = beta2 * square[i] + (1 - beta2) * w[i] * w[i];
        theta[i] += rate * mean[i] / (sqrt(square[i]) + 1e-8);
    }
}

void plg_stepper_step(const struct plg_stepper *stepper, double eta, const double *w, double *theta)
{
    if (stepper->optimizer == PLG_OPTIMIZER_ADAM)
        adam(stepper, eta, w, theta);
    else if (stepper->optimizer == PLG_OPTIMIZER_ADAGRAD)
        adagrad(stepper, eta, w, theta);
    else
        plg_axpy(stepper->dim, eta, w, theta);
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
