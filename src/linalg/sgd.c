/* Averaged SGD: Procedures 1 and 2 of Liu et al., after Bach and Moulines. */
#include "base/vector.h"
#include "linalg/subproblem.h"

/* A Gaussian score has no bound G, so G² is E‖x‖⁴/E‖x‖², which leans towards the long rows. */
static double automatic_alpha(struct plg_subproblem *problem)
{
    const struct plg_rows *rows = plg_subproblem_rows(problem, 0);
    double second = 0, fourth = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const double square =
            (double)problem->count * problem->weight[i] * problem->kernels->square(rows, i);
        second += square;
        fourth += square * square;
    }
    const double bound = (second > 0 ? fourth / second : 0) + problem->damping;
    return bound > 0 ? 1 / (4 * bound) : 0;
}

static void run_burst(struct plg_subproblem *problem, const struct plg_rows *rows,
                      struct plg_sgd_run run, double *total)
{
    run.weight = problem->weight + rows->first;
    run.y = problem->y ? problem->y + rows->first : NULL;
    memset(run.sum, 0, (run.dim + PLG_MAX_LANES) * sizeof *run.sum);
    problem->kernels->sgd(rows, &run);
    for (size_t j = 0; j < run.dim; j++)
        total[j] += run.sum[j];
}

enum plg_status plg_solve_sgd(struct plg_subproblem *problem, size_t iterations, double alpha,
                              struct plg_key key, const struct plg_work *work, double *w,
                              struct plg_solution *solution, struct plg_error *error)
{
    const size_t dim = problem->dim;
    if (alpha == 0)
        alpha = automatic_alpha(problem);
    float *drift = problem->floats[2];
    for (size_t j = 0; j < dim; j++)
        drift[j] = problem->b ? (float)(alpha * problem->b[j]) : 0;
    uint32_t order[PLG_SGD_BURST];
    struct plg_sgd_run run = {.order = order,
                              .row_step = (float)(alpha * (double)problem->count),
                              .decay = (float)(1 - alpha * problem->damping),
                              .drift = drift,
                              .w = memset(problem->floats[0], 0, dim * sizeof(float)),
                              .sum = problem->floats[1],
                              .dim = dim};
    struct plg_stream stream = plg_stream_open(key, 0);
    plg_zero(dim, w);
    for (size_t t = 0; t < iterations; t += run.iterations) {
        PLG_TRY(plg_work_check(work, error));
        const size_t turn = t % problem->count, within = turn % problem->rows.capacity;
        const struct plg_rows *rows = plg_subproblem_rows(problem, turn - within);
        run.iterations = plg_min(plg_min(PLG_SGD_BURST, iterations - t), rows->count - within);
        for (size_t k = 0; k < run.iterations; k++)
            order[k] = (uint32_t)(t == turn ? within + k : plg_stream_below(&stream, rows->count));
        run_burst(problem, rows, run, w);
    }
    plg_scale(dim, 1 / (double)iterations, w);
    *solution = (struct plg_solution){.iterations = iterations, .alpha = alpha};
    return PLG_OK;
}
