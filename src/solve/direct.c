/* The subproblem solved outright, by LAPACK. */
#include <lapacke.h>

#include "base/vector.h"
#include "solve/subproblem.h"

enum { PANEL = 64, WORK_PER_DIM = 72 };

/* The rows are floats, so a curvature this far below the largest is rounding. */
static const double NULL_SPACE = 1e-9;

void plg_subproblem_allow_direct(struct plg_subproblem *problem, struct plg_arena *arena)
{
    problem->dense = PLG_NEW(arena, double, problem->dim *(WORK_PER_DIM + problem->dim));
}

void plg_subproblem_matrix(struct plg_subproblem *problem, double *matrix)
{
    const size_t dim = problem->dim;
    double *panel = problem->dense;
    plg_zero(dim * dim, matrix);
    for (size_t first = 0; first < problem->count; first += problem->rows.capacity) {
        const struct plg_rows *rows = plg_subproblem_rows(problem, first);
        const size_t width = rows->width, height = width == dim ? PANEL : 1;
        for (size_t top = 0; top < rows->count; top += height) {
            const size_t count = plg_min(height, rows->count - top);
            for (size_t i = 0; i < count; i++) {
                const double root = sqrt((double)problem->weight[first + top + i]);
                for (size_t j = 0; j < width; j++)
                    panel[i * width + j] = root * rows->data[(top + i) * rows->stride + j];
            }
            cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, (blasint)width, (blasint)count, 1,
                        panel, (blasint)width, 1, matrix + rows->offsets[top] * (dim + 1),
                        (blasint)dim);
        }
    }
}

static bool solve_by_eigenvalues(struct plg_subproblem *problem, double *matrix, double *w)
{
    const size_t dim = problem->dim;
    double *eigenvalues = problem->vectors[0];
    if (LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', (lapack_int)dim, matrix, (lapack_int)dim,
                           eigenvalues, problem->dense, (lapack_int)(WORK_PER_DIM * dim)) != 0)
        return false;
    plg_zero(dim, w);
    for (size_t k = 0; k < dim; k++) {
        const double *vector = matrix + k * dim;
        if (eigenvalues[k] > NULL_SPACE * eigenvalues[dim - 1])
            plg_axpy(dim, plg_dot(dim, vector, problem->right_side) / eigenvalues[k], vector, w);
    }
    return true;
}

enum plg_status plg_solve_direct(struct plg_subproblem *problem, double *w, struct plg_error *error)
{
    const size_t dim = problem->dim;
    const lapack_int side = (lapack_int)dim;
    double *matrix = problem->dense + WORK_PER_DIM * dim, trace = 0;
    plg_subproblem_matrix(problem, matrix);
    for (size_t j = 0; j < dim; j++)
        trace += matrix[j * (dim + 1)] += problem->damping;
    plg_copy(dim, problem->right_side, w);
    const bool solved = isfinite(trace) && (problem->damping > NULL_SPACE * trace
                                                ? LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', side, 1,
                                                                     matrix, side, w, side) == 0
                                                : solve_by_eigenvalues(problem, matrix, w));
    return solved ? PLG_OK
                  : PLG_FAIL(error, PLG_DIVERGED,
                             "the Fisher matrix is not finite; try a smaller eta");
}
