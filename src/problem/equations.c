/* Classic nonlinear systems F(x) = 0, with their customary starts. */
#include "problem/problem.h"

static double rosenbrock_at(size_t d, size_t i, const double *x, uint32_t *columns, double *values)
{
    (void)d;
    const uint32_t k = (uint32_t)(i - i % 2);
    columns[0] = k;
    columns[1] = k + 1;
    values[0] = i == k ? -20 * x[k] : -1;
    values[1] = i == k ? 10 : 0;
    return i == k ? 10 * (x[k + 1] - x[k] * x[k]) : 1 - x[k];
}

/* Each equation is c (x_a + b x_b) to the power 1 or 2. */
static double powell_at(size_t d, size_t i, const double *x, uint32_t *columns, double *values)
{
    (void)d;
    static const struct {
        uint32_t first, second;
        double b, c_squared;
    } terms[] = {{0, 1, 10, 1}, {2, 3, -1, 5}, {1, 2, -2, 1}, {0, 3, -1, 10}};
    const size_t which = i % 4;
    columns[0] = (uint32_t)(i - which) + terms[which].first;
    columns[1] = (uint32_t)(i - which) + terms[which].second;
    const double c = sqrt(terms[which].c_squared);
    const double inner = x[columns[0]] + terms[which].b * x[columns[1]];
    values[0] = which < 2 ? c : 2 * c * inner;
    values[1] = values[0] * terms[which].b;
    return which < 2 ? c * inner : c * inner * inner;
}

static double broyden_at(size_t d, size_t i, const double *x, uint32_t *columns, double *values)
{
    const size_t first = i == 0 ? 0 : i == d - 1 ? d - 3 : i - 1;
    double F = 1 + 2 * x[i] * x[i];
    for (size_t k = 0; k < 3; k++) {
        const size_t j = first + k;
        columns[k] = (uint32_t)j;
        values[k] = j == i ? 3 - 4 * x[i] : j + 1 == i ? -1 : j == i + 1 ? -2 : 0;
        F += values[k] * x[j];
    }
    return F;
}

static double chandrasekhar_at(size_t d, size_t i, const double *x, uint32_t *columns,
                               double *values)
{
    const double albedo = 0.9;
    double below = 1;
    for (size_t j = 0; j < d; j++) {
        values[j] = albedo / (double)(2 * d) * ((double)i + 0.5) / (double)(i + j + 1);
        below -= values[j] * x[j];
    }
    for (size_t j = 0; j < d; j++) {
        columns[j] = (uint32_t)j;
        values[j] = (j == i) - values[j] / (below * below);
    }
    return x[i] - 1 / below;
}

static const struct {
    const struct plg_task_type *type;
    struct plg_equations equations;
} systems[] = {
    {&plg_rosenbrock, {rosenbrock_at, 2, 2, (const double[]){-1.2, 1}, 1}},
    {&plg_powell, {powell_at, 2, 4, (const double[]){3, -1, 0, 1}, 0}},
    {&plg_broyden, {broyden_at, 3, 1, (const double[]){-1}, NAN}},
    {&plg_chandrasekhar, {chandrasekhar_at, 0, 1, (const double[]){1}, NAN}},
};

static enum plg_status open_system(struct plg_task *task, const void *options,
                                   const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    size_t which = 0;
    while (which + 1 < PLG_COUNT_OF(systems) && systems[which].type != task->type)
        which++;
    const struct plg_equations *equations = &systems[which].equations;
    const size_t d = *(const size_t *)options;
    if (d % equations->period != 0)
        return PLG_FAIL(error, PLG_INVALID, "%s needs d to be a multiple of %zu", task->type->name,
                        equations->period);
    struct plg_problem *problem;
    PLG_TRY(plg_problem_open(task, &problem, error));
    problem->n = problem->d = d;
    problem->equations = equations;
    problem->loss = (struct plg_loss){.kind = PLG_LOSS_SQUARE, .C = 1};
    plg_text_add(&task->note, "%zu equations in %zu unknowns.", d, d);
    return PLG_OK;
}

#define SYSTEM(least, most, usual)                                                \
    .options = (const struct plg_setting[]){{.name = "d",                         \
                                             .type = PLG_COUNT,                   \
                                             .min = (least),                      \
                                             .max = (most),                       \
                                             .initial = (usual),                  \
                                             .help = "Equations, and unknowns."}, \
                                            {0}},                                 \
    .options_size = sizeof(size_t), .open = open_system, .close = plg_problem_close

const struct plg_task_type plg_rosenbrock = {
    .name = "rosenbrock",
    .summary = "Equations: Rosenbrock's curved valley",
    .help = "Solves 10(x₂ − x₁²) = 0 and 1 − x₁ = 0 for each pair of unknowns, from (−1.2, 1). The "
            "root is all ones. Newton's bare method takes two steps, and the first is far uphill.",
    SYSTEM(2, 100000, "2"),
};

const struct plg_task_type plg_powell = {
    .name = "powell",
    .summary = "Equations: Powell's system, singular at its root",
    .help = "Solves x₁ + 10x₂ = 0, √5(x₃ − x₄) = 0, (x₂ − 2x₃)² = 0 and √10(x₁ − x₄)² = 0 for each "
            "four unknowns, from (3, −1, 0, 1). The Jacobian is singular at the root 0, so "
            "Newton's method only halves the error at each step.",
    SYSTEM(4, 100000, "4"),
};

const struct plg_task_type plg_broyden = {
    .name = "broyden",
    .summary = "Equations: Broyden's tridiagonal system",
    .help = "Solves (3 − 2x[i]) x[i] − x[i−1] − 2x[i+1] + 1 = 0, with x = 0 beyond the ends, from "
            "all −1. w* is the root that Newton's method finds from there.",
    SYSTEM(3, 100000, "100"),
};

const struct plg_task_type plg_chandrasekhar = {
    .name = "chandrasekhar",
    .summary = "Equations: Chandrasekhar's H-equation, with a dense Jacobian",
    .help = "Solves x[i] = 1/(1 − (0.9/2d) Σ μ[i] x[j]/(μ[i] + μ[j])), with μ[i] = (i − ½)/d, from "
            "all ones. w* is the root that Newton's method finds from there.",
    SYSTEM(1, 2000, "100"),
};
