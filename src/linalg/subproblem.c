#include "linalg/subproblem.h"

#include "base/vector.h"
#include "linalg/cg.h"

/* Rows that are not kept are made in stretches that stay in the cache. */
enum { STRETCH_FLOATS = 1 << 17 };

struct plg_subproblem plg_subproblem_alloc(size_t dim, size_t row_width, size_t most_rows,
                                           struct plg_arena *arena)
{
    const size_t stride = plg_round_up(row_width, PLG_MAX_LANES);
    const size_t capacity = plg_round_up(
        most_rows * stride <= PLG_MOST_KEPT_FLOATS ? most_rows : STRETCH_FLOATS / stride + 1,
        PLG_MAX_LANES);
    struct plg_subproblem problem = {.dim = dim,
                                     .rows = {.capacity = capacity,
                                              .width = row_width,
                                              .stride = stride,
                                              .data = PLG_NEW(arena, float, capacity *stride),
                                              .offsets = PLG_NEW(arena, uint32_t, capacity)},
                                     .right_side = PLG_NEW(arena, double, dim),
                                     .kernels = PLG_ISA_PICK(plg_row_kernels)};
    for (size_t k = 0; k < PLG_COUNT_OF(problem.vectors); k++)
        problem.vectors[k] = PLG_NEW(arena, double, dim);
    for (size_t k = 0; k < PLG_COUNT_OF(problem.floats); k++)
        problem.floats[k] = PLG_NEW(arena, float, dim + PLG_MAX_LANES);
    return problem;
}

const struct plg_rows *plg_subproblem_rows(struct plg_subproblem *problem, size_t first)
{
    struct plg_rows *rows = &problem->rows;
    if (rows->first != first || rows->count == 0) {
        rows->first = first;
        rows->count = plg_min(rows->capacity, problem->count - first);
        problem->fill(problem->context, rows);
    }
    return rows;
}

/* out += Σ weight_i (x_i·v + y_i) x_i */
static void add_product(struct plg_subproblem *problem, const float *y, const float *v, double *out)
{
    if (problem->product && problem->rows.count < problem->count) {
        problem->product(problem->context, y, v, out);
        return;
    }
    float *sum = problem->floats[1];
    for (size_t first = 0; plg_subproblem_goes_on(problem, first);
         first += problem->rows.capacity) {
        memset(sum, 0, (problem->dim + PLG_MAX_LANES) * sizeof *sum);
        problem->kernels->product(plg_subproblem_rows(problem, first), problem->weight + first,
                                  y ? y + first : NULL, v, sum);
        for (size_t j = 0; j < problem->dim; j++)
            out[j] += sum[j];
    }
}

void plg_subproblem_pose(struct plg_subproblem *problem)
{
    problem->rows.count = 0;
    for (size_t k = 0; k < PLG_COUNT_OF(problem->floats); k++)
        memset(problem->floats[k] + problem->dim, 0, PLG_MAX_LANES * sizeof(float));
    plg_zero(problem->dim, problem->right_side);
    if (problem->b)
        plg_copy(problem->dim, problem->b, problem->right_side);
    if (problem->y)
        add_product(problem, problem->y, NULL, problem->right_side);
}

void plg_subproblem_apply(struct plg_subproblem *problem, const double *v, double *out)
{
    if (problem->times) {
        problem->times(problem->context, v, out);
        return;
    }
    /* Scaled to length 1, so that a tiny or huge v survives as floats. */
    const double length = plg_norm(problem->dim, v), inverse = length > 1e-300 ? 1 / length : 0;
    float *unit = problem->floats[0];
    for (size_t j = 0; j < problem->dim; j++)
        unit[j] = (float)(v[j] * inverse);
    plg_zero(problem->dim, out);
    add_product(problem, NULL, unit, out);
    plg_scale(problem->dim, length, out);
}

static void apply(void *problem, const double *v, double *out)
{
    plg_subproblem_apply(problem, v, out);
}

enum plg_status plg_solve_cg(struct plg_subproblem *problem, size_t iterations, double tolerance,
                             const struct plg_work *work, double *w, struct plg_solution *solution,
                             struct plg_error *error)
{
    _Static_assert(PLG_COUNT_OF(problem->vectors) >= PLG_CG_VECTORS, "too little scratch");
    /* The rows are floats, so curvature at the level of their rounding means F's null space. */
    const struct plg_cg cg = {.dim = problem->dim,
                              .times = apply,
                              .context = problem,
                              .damping = problem->damping,
                              .scratch = problem->vectors,
                              .most_iterations = iterations,
                              .tolerance = tolerance,
                              .flat = 1e-9};
    const atomic_bool *const cancel = problem->cancel;
    problem->cancel = work->cancel;
    struct plg_cg_result result;
    const enum plg_status status = plg_cg_solve(&cg, problem->right_side, w, work, &result, error);
    problem->cancel = cancel;
    *solution = (struct plg_solution){.iterations = result.iterations, .residual = result.residual};
    return status;
}
