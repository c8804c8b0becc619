/* The compiler vectorises these loops. local.mk keeps it from fusing their multiplications. */
#include "solve/sweeps.h"

#include <math.h>

#include "base/hash.h"
#include "base/vector.h"

static void adagrad(size_t dim, double eta, const double *w, double *squares, double *theta)
{
    for (size_t i = 0; i < dim; i++) {
        squares[i] += w[i] * w[i];
        theta[i] += eta * w[i] / sqrt(squares[i] + 1e-6);
    }
}

static void adam(size_t dim, struct plg_adam_rates rates, const double *w, double *moments,
                 double *theta)
{
    double *mean = moments, *square = moments + dim;
    for (size_t i = 0; i < dim; i++) {
        mean[i] = rates.beta1 * mean[i] + (1 - rates.beta1) * w[i];
        square[i] = rates.beta2 * square[i] + (1 - rates.beta2) * w[i] * w[i];
        theta[i] += rates.step * mean[i] / (sqrt(square[i]) + 1e-8);
    }
}

const struct plg_sweeps PLG_ISA_NAME(plg_sweeps) = {adagrad, adam, plg_hash, plg_distance};
