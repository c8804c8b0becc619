#include "problem/sum.h"

#include "base/random.h"
#include "base/vector.h"

/* A block's product of (1 + odds) stays below 2^BLOCK. */
enum { BLOCK = 256 };

void plg_sum_init(struct plg_sum *objective, const struct plg_problem *problem, double lambda,
                  struct plg_arena *arena)
{
    const size_t n = problem->n, d = problem->d;
    *objective = (struct plg_sum){.problem = problem,
                                  .n = n,
                                  .d = d,
                                  .lambda = problem->loss.C * lambda,
                                  .rows = problem->data,
                                  .w = PLG_NEW(arena, double, d),
                                  .gradient = PLG_NEW(arena, double, d),
                                  .spare = PLG_NEW(arena, double, d),
                                  .slopes = PLG_NEW(arena, double, n),
                                  .curvatures = PLG_NEW(arena, double, n)};
    if (!problem->equations)
        return;
    const size_t width = problem->equations->width ? problem->equations->width : d;
    struct plg_error left_in_arena;
    objective->rows = (struct plg_data){.n = n, .d = d};
    if (plg_data_reserve(&objective->rows, arena, n, n * width, &left_in_arena) != PLG_OK)
        return;
    for (size_t i = 0; i < n; i++) {
        objective->rows.starts[i + 1] = (i + 1) * width;
        objective->curvatures[i] = 1;
    }
}

double plg_sum_equation(struct plg_sum *objective, size_t i, const double *w)
{
    const struct plg_data *rows = &objective->rows;
    objective->evaluated = false;
    return objective->problem->equations->at(objective->d, i, w, rows->columns + rows->starts[i],
                                             rows->values + rows->starts[i]);
}

static double sum_equations(struct plg_sum *objective, size_t first, size_t end)
{
    double sum = 0;
    for (size_t i = first; i < end; i++) {
        objective->slopes[i] = plg_sum_equation(objective, i, objective->w);
        sum += objective->slopes[i] * objective->slopes[i] / 2;
    }
    return sum;
}

static double sum_losses(struct plg_sum *objective, size_t first, size_t end)
{
    const struct plg_data *data = &objective->rows;
    const struct plg_loss loss = objective->problem->loss;
    double margins[BLOCK];
    for (size_t i = first; i < end; i++)
        margins[i - first] = plg_row_dot(plg_data_row(data, i), objective->w);
    struct plg_loss_point sum = {0};
    for (size_t i = first; i < end; i++) {
        const struct plg_loss_point point = plg_loss_at(&loss, margins[i - first], data->labels[i]);
        objective->slopes[i] = point.p;
        objective->curvatures[i] = point.h;
        sum.part += point.part;
        sum.odds += point.odds * (1 + sum.odds);
    }
    return plg_loss_value(&loss, sum);
}

void plg_sum_evaluate(struct plg_sum *objective, const double *w)
{
    const size_t n = objective->n, d = objective->d;
    if (objective->evaluated &&
        memcmp((const void *)w, (const void *)objective->w, d * sizeof *w) == 0)
        return;
    plg_copy(d, w, objective->w);
    plg_zero(d, objective->gradient);
    double sum = 0;
    for (size_t first = 0; first < n; first += BLOCK) {
        const size_t end = plg_min(first + BLOCK, n);
        sum += (objective->problem->equations ? sum_equations : sum_losses)(objective, first, end);
        for (size_t i = first; i < end; i++)
            plg_row_add(plg_data_row(&objective->rows, i), objective->slopes[i],
                        objective->gradient);
    }
    objective->f = sum / (double)n + objective->lambda / 2 * plg_dot(d, w, w);
    plg_scale(d, 1 / (double)n, objective->gradient);
    plg_axpy(d, objective->lambda, w, objective->gradient);
    objective->evaluated = true;
}

void plg_sum_stiffen(struct plg_sum *objective, double share)
{
    const struct plg_data *data = &objective->rows;
    /* Without λ, a feature seen only in outliers would have no curvature, and would never move. */
    if (objective->problem->loss.kind == PLG_LOSS_HUBER && objective->lambda == 0)
        share = fmax(share, 1e-9);
    for (size_t i = 0; share > 0 && i < objective->n; i++)
        if (objective->curvatures[i] == 0) {
            const double r = plg_row_dot(plg_data_row(data, i), objective->w) - data->labels[i];
            objective->curvatures[i] = share * objective->slopes[i] / r;
            objective->evaluated = false;
        }
}

void plg_curvature_times(struct plg_curvature H, const double *v, double *product)
{
    const size_t n = H.rows->n, d = H.rows->d;
    plg_zero(d, product);
    for (size_t i = 0; i < n; i++) {
        const struct plg_row a = plg_data_row(H.rows, i);
        plg_row_add(a, H.h[i] * plg_row_dot(a, v), product);
    }
    plg_scale(d, 1 / (double)n, product);
    plg_axpy(d, H.lambda, v, product);
}

void plg_curvature_diagonal(struct plg_curvature H, double *diagonal)
{
    plg_zero(H.rows->d, diagonal);
    for (size_t i = 0; i < H.rows->n; i++) {
        const struct plg_row a = plg_data_row(H.rows, i);
        for (size_t k = 0; k < a.count; k++)
            diagonal[a.columns[k]] += H.h[i] * a.values[k] * a.values[k];
    }
    for (size_t k = 0; k < H.rows->d; k++)
        diagonal[k] = diagonal[k] / (double)H.rows->n + H.lambda;
}

static void add_dense_block(struct plg_curvature H, size_t first, size_t count, double *matrix,
                            double *block)
{
    const size_t d = H.rows->d;
    plg_zero(count * d, block);
    for (size_t r = 0; r < count; r++)
        plg_row_add(plg_data_row(H.rows, first + r), sqrt(H.h[first + r]), block + r * d);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (blasint)d, (blasint)count, 1, block,
                (blasint)d, 1, matrix, (blasint)d);
}

enum plg_status plg_curvature_form(struct plg_curvature H, double *matrix, double *scratch,
                                   const struct plg_work *work, struct plg_error *error)
{
    const size_t n = H.rows->n, d = H.rows->d;
    const bool dense = H.rows->starts[n] > n * d / 4; /* BLAS then wins, zeros and all */
    plg_outer_kernel *add_sparse_block = PLG_ISA_PICK(plg_outer_products);
    plg_zero(d * d, matrix);
    for (size_t first = 0; first < n; first += PLG_CURVATURE_BLOCK) {
        PLG_TRY(plg_work_check(work, error));
        const size_t count = plg_min(PLG_CURVATURE_BLOCK, n - first);
        if (dense)
            add_dense_block(H, first, count, matrix, scratch);
        else
            add_sparse_block(H, first, count, matrix);
    }
    plg_scale(d * d, 1 / (double)n, matrix);
    for (size_t k = 0; k < d; k++)
        matrix[k * d + k] += H.lambda;
    return PLG_OK;
}

/* By power iteration, so slightly low; gradient descent is stable up to twice 1/L. */
static double largest_eigenvalue(struct plg_curvature H, double *v, double *product)
{
    const size_t d = H.rows->d;
    struct plg_stream stream = plg_stream_open((struct plg_key){.purpose = PLG_FOR_TASK}, 1);
    for (size_t k = 0; k < d; k++)
        product[k] = plg_stream_uniform(&stream) - 0.25;
    double size = plg_norm(d, product);
    for (int round = 0; round < 16 && size > 0; round++) {
        for (size_t k = 0; k < d; k++)
            v[k] = product[k] / size;
        plg_curvature_times(H, v, product);
        size = plg_norm(d, product);
    }
    return size;
}

/* At the start, but with every h_i at its largest. */
static bool at_most_curved(struct plg_sum *objective, const struct plg_problem *problem,
                           struct plg_arena *arena)
{
    plg_sum_init(objective, problem, 0, arena);
    if (arena->failed)
        return false;
    plg_problem_start(problem, objective->w);
    for (size_t i = 0; i < problem->n; i++) {
        objective->curvatures[i] = plg_loss_max_curvature(&problem->loss);
        if (problem->equations)
            plg_sum_equation(objective, i, objective->w);
    }
    return true;
}

double plg_problem_L(struct plg_problem *problem)
{
    struct plg_arena arena = {0};
    struct plg_sum objective;
    if (problem->L == 0 && at_most_curved(&objective, problem, &arena))
        problem->L =
            largest_eigenvalue(plg_sum_curvature(&objective), objective.w, objective.gradient);
    plg_arena_free(&arena);
    return problem->L;
}

double plg_problem_L_max(const struct plg_problem *problem)
{
    struct plg_arena arena = {0};
    struct plg_sum objective;
    double square = problem->data.max_square;
    if (problem->equations && at_most_curved(&objective, problem, &arena))
        for (size_t i = 0; i < problem->n; i++)
            square = fmax(square, plg_row_square(plg_data_row(&objective.rows, i)));
    plg_arena_free(&arena);
    return square * plg_loss_max_curvature(&problem->loss);
}
