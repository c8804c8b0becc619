/* A problem at one λ and one point: f, its gradient and its curvature.
 *
 * The curvature is H = (1/n) Σ h_i a_i a_iᵀ + λI. That is the Hessian of a linear model. For a
 * system, a_i = ∇F_i and h_i = 1, which is the Gauss-Newton matrix. */
#ifndef PLG_PROBLEM_SUM_H
#define PLG_PROBLEM_SUM_H

#include "base/isa.h"
#include "problem/problem.h"

struct plg_sum {
    const struct plg_problem *problem;
    size_t n, d;
    double lambda;        /* already multiplied by C */
    struct plg_data rows; /* the samples, or this objective's own Jacobian */

    /* At the point last evaluated: */
    bool evaluated;
    double *w, f, *gradient;
    double *slopes, *curvatures; /* p_i and h_i; for a system p_i = F_i */

    double *spare; /* d numbers for any user */
};

/* The caller checks the arena. */
void plg_sum_init(struct plg_sum *objective, const struct plg_problem *problem, double lambda,
                  struct plg_arena *arena);

/* Reads the data once, unless w is the point last evaluated. */
void plg_sum_evaluate(struct plg_sum *objective, const double *w);

/* Huber's loss has no curvature beyond δ. This gives such samples a share of the curvature of the
 * parabola that bounds the loss from above; with all of it, a Newton step is reweighted least
 * squares. */
void plg_sum_stiffen(struct plg_sum *objective, double share);

/* For a system: F_i(w). Row i becomes ∇F_i(w). */
double plg_sum_equation(struct plg_sum *objective, size_t i, const double *w);

/* The curvature (1/n) Σ h_i a_i a_iᵀ + λI for any weights h. */
struct plg_curvature {
    const struct plg_data *rows;
    const double *h;
    double lambda;
    /* Forming it may leave out samples that together change it by at most this share. */
    double tolerance;
};

static inline struct plg_curvature plg_sum_curvature(const struct plg_sum *objective)
{
    return (struct plg_curvature){&objective->rows, objective->curvatures, objective->lambda, 0};
}

void plg_curvature_times(struct plg_curvature H, const double *v, double *product);
void plg_curvature_diagonal(struct plg_curvature H, double *diagonal);

/* Writes the lower triangle, row-major. `scratch` has room for PLG_CURVATURE_BLOCK rows. */
enum { PLG_CURVATURE_BLOCK = 128 };
enum plg_status plg_curvature_form(struct plg_curvature H, double *matrix, double *scratch,
                                   const struct plg_work *work, struct plg_error *error);

typedef void plg_outer_kernel(struct plg_curvature H, size_t first, size_t count, double *matrix);
PLG_ISA_DECLARE(plg_outer_kernel, plg_outer_products);

/* L, the largest curvature that f can have, and L_max, that of any one term, both without λ. For a
 * system they are taken at the start. They are 0 if memory runs out. */
double plg_problem_L(struct plg_problem *problem);
double plg_problem_L_max(const struct plg_problem *problem);

#endif
