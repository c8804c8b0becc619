/* Vectors of doubles, through BLAS. */
#ifndef PLG_BASE_VECTOR_H
#define PLG_BASE_VECTOR_H

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline size_t plg_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t plg_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t plg_round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

static inline void plg_zero(size_t n, double *x)
{
    memset(x, 0, n * sizeof *x);
}

static inline void plg_copy(size_t n, const double *from, double *to)
{
    memcpy(to, from, n * sizeof *to);
}

static inline double plg_dot(size_t n, const double *x, const double *y)
{
    return cblas_ddot((blasint)n, x, 1, y, 1);
}

static inline double plg_norm(size_t n, const double *x)
{
    /* dnrm2 is several times slower, and needed only where the squares leave the range. */
    const double square = plg_dot(n, x, x);
    return square > 1e-280 && square < 1e280 ? sqrt(square) : cblas_dnrm2((blasint)n, x, 1);
}

/* y += a x */
static inline void plg_axpy(size_t n, double a, const double *x, double *y)
{
    cblas_daxpy((blasint)n, a, x, 1, y, 1);
}

/* y = a x */
static inline void plg_scale_into(size_t n, double a, const double *x, double *y)
{
    for (size_t i = 0; i < n; i++)
        y[i] = a * x[i];
}

static inline void plg_scale(size_t n, double a, double *x)
{
    plg_scale_into(n, a, x, x);
}

static inline double plg_distance(size_t n, const double *x, const double *y)
{
    /* Long stretches are summed in parts, which the processor can overlap. */
    enum { PARTS = 16, STRETCH = 1024 };
    double square = 0;
    size_t i = 0;
    for (; i + STRETCH <= n; i += STRETCH) {
        double parts[PARTS] = {0};
        for (size_t j = i; j < i + STRETCH; j += PARTS)
            for (size_t k = 0; k < PARTS; k++)
                parts[k] += (x[j + k] - y[j + k]) * (x[j + k] - y[j + k]);
        for (size_t k = 0; k < PARTS; k++)
            square += parts[k];
    }
    for (; i < n; i++)
        square += (x[i] - y[i]) * (x[i] - y[i]);
    return sqrt(square);
}

/* NaN if either vector is zero. */
static inline double plg_cosine(size_t n, const double *x, const double *y)
{
    return plg_dot(n, x, y) / plg_norm(n, x) / plg_norm(n, y);
}

/* Whether ‖x‖ < bound. */
static inline bool plg_is_shorter(size_t n, const double *x, double bound)
{
    /* A short vector does not repay a call to BLAS, and its largest entry mostly settle it. */
    enum { SHORT = 32 };
    const double small = (bound < DBL_MAX ? bound : DBL_MAX) / SHORT;
    size_t i = 0;
    while (n <= SHORT && i < n && fabs(x[i]) < small)
        i++;
    return i == n || plg_norm(n, x) < bound;
}

static inline bool plg_all_finite(size_t n, const double *x)
{
    return plg_is_shorter(n, x, INFINITY);
}

#endif
