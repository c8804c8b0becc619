#include "newton/linear.h"

#include <float.h>

#include "base/vector.h"

enum { AUTO_MAX_DIRECT = 1000, MAX_CG_ROUNDS = 2000, MAX_RETRIES = 60 };

void plg_linear_init(struct plg_linear *linear, enum plg_linear_method method, size_t d,
                     struct plg_arena *arena)
{
    linear->direct = method == PLG_LINEAR_AUTO ? d <= AUTO_MAX_DIRECT : method == PLG_LINEAR_DIRECT;
    if (linear->direct) {
        plg_semidefinite_init(&linear->system, d, arena);
        linear->block = PLG_NEW(arena, double, PLG_CURVATURE_BLOCK *d);
        return;
    }
    linear->diagonal = PLG_NEW(arena, double, d);
    linear->residual = PLG_NEW(arena, double, d);
    linear->direction = PLG_NEW(arena, double, d);
    linear->product = PLG_NEW(arena, double, d);
}

enum plg_status plg_linear_prepare(struct plg_linear *linear, struct plg_curvature H,
                                   const struct plg_work *work, struct plg_error *error)
{
    linear->H = H;
    if (!linear->direct) {
        plg_curvature_diagonal(H, linear->diagonal);
        return PLG_OK;
    }
    PLG_TRY(plg_curvature_form(H, linear->system.matrix, linear->block, work, error));
    plg_semidefinite_factor(&linear->system);
    return PLG_OK;
}

/* Writes the residual over the diagonal into `product`, and returns its dot with the residual. */
static double precondition(const struct plg_linear *linear, size_t d)
{
    for (size_t k = 0; k < d; k++)
        linear->product[k] =
            linear->diagonal[k] > 0 ? linear->residual[k] / linear->diagonal[k] : 0;
    return plg_dot(d, linear->residual, linear->product);
}

enum plg_status plg_linear_solve(struct plg_linear *linear, const double *b, double tolerance,
                                 double *x, const struct plg_work *work, struct plg_error *error)
{
    const size_t d = linear->H.rows->d;
    linear->rounds = 0;
    if (linear->direct) {
        plg_copy(d, b, x);
        plg_semidefinite_solve(&linear->system, x);
        return PLG_OK;
    }
    plg_zero(d, x);
    plg_copy(d, b, linear->residual);
    double size = precondition(linear, d);
    const double goal = tolerance * tolerance * size;
    plg_copy(d, linear->product, linear->direction);
    while (size > goal && linear->rounds < MAX_CG_ROUNDS) {
        PLG_TRY(plg_work_check(work, error));
        plg_curvature_times(linear->H, linear->direction, linear->product);
        linear->rounds++;
        const double curvature = plg_dot(d, linear->direction, linear->product);
        if (!(curvature > 0))
            break;
        plg_axpy(d, size / curvature, linear->direction, x);
        plg_axpy(d, -size / curvature, linear->product, linear->residual);
        const double before = size;
        size = precondition(linear, d);
        plg_scale(d, size / before, linear->direction);
        plg_axpy(d, 1, linear->product, linear->direction);
    }
    return PLG_OK;
}

/* Armijo's rule, backing off to the minimum of a parabola. */
enum plg_status plg_search_line(struct plg_sum *objective, const double *direction, double *w,
                                struct plg_search *search, const struct plg_work *work,
                                struct plg_error *error)
{
    const size_t d = objective->d;
    const double f = objective->f, slope = plg_dot(d, objective->gradient, direction);
    /* Near the minimum a true fall is smaller than the rounding of f. */
    const double rounding = 64 * DBL_EPSILON * f;
    double *from = objective->spare;
    plg_copy(d, w, from);
    for (search->retries = 0;; search->retries++) {
        const double t = search->length;
        for (size_t k = 0; k < d; k++)
            w[k] = from[k] - t * direction[k];
        plg_sum_evaluate(objective, w);
        const double rise = objective->f - f;
        if (rise <= rounding - 1e-4 * t * slope || search->retries == MAX_RETRIES)
            return PLG_OK;
        PLG_TRY(plg_work_check(work, error));
        search->length *= fmin(fmax(t * slope / (2 * (rise + t * slope)), 0.1), 0.5);
    }
}

double plg_search_stiffness(const struct plg_problem *problem, double share, double length)
{
    if (problem->loss.kind != PLG_LOSS_HUBER)
        return 0;
    if (length < 1)
        return share == 0 ? 1 : fmin(4 * share, 1);
    return share > 1e-9 ? share / 4 : 0;
}
