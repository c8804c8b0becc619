#include "linalg/semidefinite.h"

#include "base/vector.h"

void plg_semidefinite_init(struct plg_semidefinite *system, size_t size, struct plg_arena *arena)
{
    *system = (struct plg_semidefinite){.size = size,
                                        .matrix = PLG_NEW(arena, double, size *size),
                                        .scales = PLG_NEW(arena, double, size),
                                        .scratch = PLG_NEW(arena, double, 2 * size),
                                        .pivots = PLG_NEW(arena, lapack_int, size)};
}

void plg_semidefinite_factor(struct plg_semidefinite *system)
{
    const size_t size = system->size;
    /* With a unit diagonal, the rank does not depend on the units of the unknowns. */
    for (size_t i = 0; i < size; i++) {
        double *row = system->matrix + i * size;
        system->scales[i] = row[i] > 0 ? 1 / sqrt(row[i]) : 0;
        for (size_t j = 0; j <= i; j++)
            row[j] = row[j] * system->scales[i] * system->scales[j];
    }
    lapack_int rank = 0;
    LAPACKE_dpstrf_work(LAPACK_COL_MAJOR, 'U', (lapack_int)size, system->matrix, (lapack_int)size,
                        system->pivots, &rank, 1e-13, system->scratch);
    system->rank = (size_t)rank;
}

double plg_semidefinite_least_pivot(const struct plg_semidefinite *system)
{
    size_t equations = 0;
    for (size_t i = 0; i < system->size; i++)
        equations += system->scales[i] > 0;
    if (system->rank < equations)
        return 0;
    return equations ? pow(system->matrix[(equations - 1) * (system->size + 1)], 2) : 1;
}

void plg_semidefinite_solve(struct plg_semidefinite *system, double *b)
{
    const blasint size = (blasint)system->size, rank = (blasint)system->rank;
    double *x = system->scratch;
    for (size_t i = 0; i < system->rank; i++)
        x[i] = b[system->pivots[i] - 1] * system->scales[system->pivots[i] - 1];
    cblas_dtrsv(CblasColMajor, CblasUpper, CblasTrans, CblasNonUnit, rank, system->matrix, size, x,
                1);
    cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, rank, system->matrix, size,
                x, 1);
    plg_zero(system->size, b);
    for (size_t i = 0; i < system->rank; i++)
        b[system->pivots[i] - 1] = x[i] * system->scales[system->pivots[i] - 1];
}

void plg_semidefinite_invert(struct plg_semidefinite *system, double *inverse)
{
    const size_t size = system->size;
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (lapack_int)system->rank, system->matrix,
                        (lapack_int)size);
    plg_zero(size * size, inverse);
    for (size_t i = 0; i < system->rank; i++)
        for (size_t j = 0; j <= i; j++) {
            const size_t row = (size_t)system->pivots[i] - 1,
                         column = (size_t)system->pivots[j] - 1;
            inverse[row * size + column] = inverse[column * size + row] =
                system->matrix[i * size + j] * system->scales[row] * system->scales[column];
        }
}
