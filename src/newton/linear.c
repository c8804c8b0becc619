#include "newton/linear.h"

#include <float.h>

#include "base/vector.h"

enum { MAX_CG_ROUNDS = 2000, MAX_RETRIES = 60 };
/* Pivots, as shares of the diagonal. Without λ, columns that are dependent but for their rounding
 * to doubles count as dependent. */
static const double LEAST_PIVOT = 1e-11, LEAST_WIDE_PIVOT = 1e-29, LEAST_WITHOUT_LAMBDA = 1e-28;

void plg_linear_init(struct plg_linear *linear, enum plg_linear_method method, size_t d,
                     struct plg_arena *arena)
{
    linear->direct =
        method == PLG_LINEAR_AUTO ? d <= PLG_LINEAR_AUTO_MAX_DIRECT : method == PLG_LINEAR_DIRECT;
    if (linear->direct) {
        plg_semidefinite_init(&linear->system, d, arena);
        linear->block = PLG_NEW(arena, double, PLG_CURVATURE_BLOCK *d);
        return;
    }
    linear->diagonal = PLG_NEW(arena, double, d);
    for (size_t k = 0; k < PLG_CG_VECTORS; k++)
        linear->scratch[k] = PLG_NEW(arena, double, d);
}

void plg_linear_widen(struct plg_linear *linear, const struct plg_problem *problem,
                      struct plg_arena *arena)
{
    if (!linear->direct || problem->equations || problem->d > PLG_LINEAR_AUTO_MAX_DIRECT)
        return;
    plg_wide_system_init(&linear->wide, problem->d, arena);
    linear->wide_x = PLG_NEW(arena, struct plg_wide, problem->d);
}

/* Factors nH. */
static enum plg_status prepare_wide(struct plg_linear *linear, const struct plg_work *work,
                                    struct plg_error *error)
{
    const struct plg_curvature H = linear->H;
    const size_t n = H.rows->n, d = H.rows->d;
    struct plg_wide *matrix = linear->wide.matrix;
    for (size_t k = 0; k < d * d; k++)
        matrix[k] = plg_widen(k % (d + 1) ? 0 : H.lambda * (double)n);
    for (size_t i = 0; i < n; i++) {
        PLG_TRY(plg_work_check(work, error));
        const struct plg_row a = plg_data_row(H.rows, i);
        for (size_t k = 0; H.h[i] > 0 && k < a.count; k++) {
            const struct plg_wide c = plg_wide_multiply(plg_widen(H.h[i]), plg_widen(a.values[k]));
            struct plg_wide *row = matrix + a.columns[k] * d;
            for (size_t l = 0; l <= k; l++)
                row[a.columns[l]] = plg_wide_add_times(row[a.columns[l]], a.values[l], c);
        }
    }
    PLG_TRY(plg_wide_system_factor(
        &linear->wide, H.lambda > 0 ? LEAST_WIDE_PIVOT : LEAST_WITHOUT_LAMBDA, work, error));
    linear->rank = linear->wide.rank;
    return PLG_OK;
}

static void solve_wide(struct plg_linear *linear, const double *b, double *x)
{
    for (size_t k = 0; k < linear->wide.size; k++)
        linear->wide_x[k] = plg_widen(b[k]);
    plg_wide_system_solve(&linear->wide, linear->wide_x);
    for (size_t k = 0; k < linear->wide.size; k++)
        x[k] = linear->wide_x[k].high * (double)linear->H.rows->n;
}

/* Whether the equations that the factorisation left out are plainly dependent, as columns of
 * indicators often are. Then the data are blind to the part of a vector that a solve loses. */
static bool is_just_singular(struct plg_linear *linear)
{
    struct plg_semidefinite *system = &linear->system;
    const size_t d = system->size, rank = system->rank;
    if (linear->thorough || linear->H.lambda > 0 || rank == 0 ||
        pow(system->matrix[(rank - 1) * (d + 1)], 2) < LEAST_PIVOT)
        return false;
    double *lost = linear->block, *kept = linear->block + d, square = 0;
    for (size_t k = 0; k < d; k++)
        lost[k] = system->scales[k] * sin((double)k + 1);
    plg_curvature_times(linear->H, lost, kept);
    plg_semidefinite_solve(system, kept);
    plg_axpy(d, -1, kept, lost);
    for (size_t i = 0; i < linear->H.rows->n; i++)
        square += linear->H.h[i] * pow(plg_row_dot(plg_data_row(linear->H.rows, i), lost), 2);
    return square <= 1e-22 * (double)linear->H.rows->n;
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
    linear->rank = linear->system.rank;
    linear->is_wide = linear->wide_x &&
                      plg_semidefinite_least_pivot(&linear->system) < LEAST_PIVOT &&
                      !is_just_singular(linear);
    return linear->is_wide ? prepare_wide(linear, work, error) : PLG_OK;
}

static void curvature_times(void *H, const double *v, double *out)
{
    plg_curvature_times(*(const struct plg_curvature *)H, v, out);
}

enum plg_status plg_linear_solve(struct plg_linear *linear, const double *b, double tolerance,
                                 double *x, const struct plg_work *work, struct plg_error *error)
{
    const size_t d = linear->H.rows->d;
    linear->rounds = 0;
    if (linear->is_wide) {
        solve_wide(linear, b, x);
        return PLG_OK;
    }
    if (linear->direct) {
        plg_copy(d, b, x);
        plg_semidefinite_solve(&linear->system, x);
        return PLG_OK;
    }
    const struct plg_cg cg = {.dim = d,
                              .times = curvature_times,
                              .context = &linear->H,
                              .diagonal = linear->diagonal,
                              .scratch = linear->scratch,
                              .most_iterations = MAX_CG_ROUNDS,
                              .tolerance = tolerance};
    struct plg_cg_result result;
    PLG_TRY(plg_cg_solve(&cg, b, x, work, &result, error));
    linear->rounds = result.products;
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
