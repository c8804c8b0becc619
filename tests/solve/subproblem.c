#include "support/support.h"

struct posed {
    struct plg_arena arena;
    struct plg_subproblem problem;
    size_t width;
    const float *x; /* [count][width] */
    double *w, *expected;
};

static size_t offset_of(const struct posed *p, size_t i)
{
    return i % (p->problem.dim / p->width) * p->width;
}

static void fill(void *context, const struct plg_rows *rows)
{
    const struct posed *p = context;
    for (size_t i = 0; i < rows->count; i++) {
        memcpy(rows->data + i * rows->stride, p->x + (rows->first + i) * p->width,
               p->width * sizeof(float));
        rows->offsets[i] = (uint32_t)offset_of(p, rows->first + i);
    }
}

/* `resident` rows are held at once. */
static void reserve(struct posed *p, size_t dim, size_t width, size_t count, size_t resident)
{
    *p = (struct posed){.width = width};
    p->problem = plg_subproblem_alloc(dim, width, resident, &p->arena);
    plg_subproblem_allow_direct(&p->problem, &p->arena);
    p->problem.count = count;
    p->problem.fill = fill;
    p->problem.context = p;
    p->w = PLG_NEW(&p->arena, double, dim);
    p->expected = PLG_NEW(&p->arena, double, dim);
}

static void pose_at_random(struct posed *p, size_t dim, size_t width, size_t resident)
{
    enum { COUNT = 200 };
    reserve(p, dim, width, COUNT, resident);
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 5}, 0);
    float *x = PLG_NEW(&p->arena, float, COUNT *width), *weight = PLG_NEW(&p->arena, float, COUNT);
    float *y = PLG_NEW(&p->arena, float, COUNT);
    double *b = PLG_NEW(&p->arena, double, dim);
    for (size_t i = 0; i < COUNT * width; i++)
        x[i] = (float)plg_stream_normal(&stream);
    for (size_t i = 0; i < COUNT; i++) {
        weight[i] = i % 5 ? (float)plg_stream_uniform(&stream) / COUNT : 0;
        y[i] = (float)plg_stream_normal(&stream);
    }
    for (size_t j = 0; j < dim; j++)
        b[j] = 0.2 * plg_stream_normal(&stream);
    p->x = x;
    p->problem.weight = weight;
    p->problem.y = y;
    p->problem.b = b;
    p->problem.damping = 0.05;
    plg_subproblem_pose(&p->problem);
}

/* out += scale · (row i's term of the objective's gradient at w), in plain doubles. */
static void add_row_gradient(const struct posed *p, size_t i, const double *w, double scale,
                             double *out)
{
    double miss = -p->problem.y[i];
    for (size_t j = 0; j < p->width; j++)
        miss += p->x[i * p->width + j] * w[offset_of(p, i) + j];
    for (size_t j = 0; j < p->width; j++)
        out[offset_of(p, i) + j] += scale * p->problem.weight[i] * miss * p->x[i * p->width + j];
}

static void for_each_problem(void (*check)(struct posed *p))
{
    static const size_t shapes[][3] = {{37, 37, 200}, {37, 37, 48}, {21, 3, 200}, {40, 20, 16}};
    for (int isa = 0; test_next_isa(&isa);)
        for (size_t k = 0; k < PLG_COUNT_OF(shapes); k++) {
            struct posed p;
            pose_at_random(&p, shapes[k][0], shapes[k][1], shapes[k][2]);
            check(&p);
            plg_arena_free(&p.arena);
        }
}

static void check_exact_solvers(struct posed *p)
{
    const size_t dim = p->problem.dim;
    double *pull = PLG_NEW(&p->arena, double, dim);
    SUCCEED(plg_solve_direct(&p->problem, p->expected, &test_error));
    for (size_t i = 0; i < p->problem.count; i++)
        add_row_gradient(p, i, p->expected, 1, pull);
    plg_axpy(dim, p->problem.damping, p->expected, pull);
    test_expect_close(dim, pull, p->problem.b, 1e-6, "stationarity");
    struct plg_solution solution;
    SUCCEED(plg_solve_cg(&p->problem, 100, 1e-7, &test_work, p->w, &solution, &test_error));
    test_expect_close(dim, p->w, p->expected, 1e-5, "CG");
}

Test(subproblem, direct_and_cg_make_the_gradient_vanish)
{
    for_each_problem(check_exact_solvers);
}

static void sketch(struct posed *p, enum plg_sketch_kind kind, size_t size, size_t iterations)
{
    struct plg_sketched solver;
    struct plg_solution solution;
    plg_sketched_init(&solver, kind, size, p->problem.dim, p->problem.count, &p->arena);
    SUCCEED(plg_solve_sketched(&p->problem, &solver, iterations, (struct plg_key){0}, &test_work,
                               p->w, &solution, &test_error));
}

static void check_sketches(struct posed *p)
{
    const size_t dim = p->problem.dim;
    SUCCEED(plg_solve_direct(&p->problem, p->expected, &test_error));
    for (int kind = PLG_SKETCH_SAMPLE; kind <= PLG_SKETCH_GAUSSIAN; kind++) {
        plg_zero(dim, p->w);
        sketch(p, (enum plg_sketch_kind)kind, 12, kind < PLG_SKETCH_BATCH ? 3000 : 200);
        test_expect_close(dim, p->w, p->expected, kind == PLG_SKETCH_AVERAGE ? 1e-2 : 1e-4,
                          "sketches");
    }
    plg_zero(dim, p->w);
    sketch(p, PLG_SKETCH_GAUSSIAN, dim, 1);
    test_expect_close(dim, p->w, p->expected, 1e-5, "a sketch of full size");
    plg_scale(dim, -3, p->w);
    sketch(p, PLG_SKETCH_SAMPLE, 1, 1);
    test_expect_close(dim, p->w, p->expected, 1e-5, "a warm start on the solution's line");
}

Test(subproblem, sketches_reach_the_direct_solution)
{
    for_each_problem(check_sketches);
}

static double sgd_error(struct posed *p, size_t iterations, double alpha)
{
    struct plg_solution solution;
    SUCCEED(plg_solve_sgd(&p->problem, iterations, alpha, (struct plg_key){0}, &test_work, p->w,
                          &solution, &test_error));
    return plg_distance(p->problem.dim, p->w, p->expected) / plg_norm(p->problem.dim, p->expected);
}

static void check_first_pass(struct posed *p)
{
    const size_t dim = p->problem.dim, count = p->problem.count;
    const double alpha = 0.01;
    double *w = PLG_NEW(&p->arena, double, dim), *gradient = PLG_NEW(&p->arena, double, dim);
    for (size_t t = 0; t < count; t++) {
        for (size_t j = 0; j < dim; j++)
            gradient[j] = p->problem.damping * w[j] - p->problem.b[j];
        add_row_gradient(p, t, w, (double)count, gradient);
        plg_axpy(dim, -alpha, gradient, w);
        plg_axpy(dim, 1 / (double)count, w, p->expected);
    }
    cr_expect_lt(sgd_error(p, count, alpha), 1e-5);
}

Test(subproblem, sgd_is_the_papers_procedure)
{
    for_each_problem(check_first_pass);
}

/* Under the heavier dampings, w would shrink within a burst by more than a float can hold. */
Test(subproblem, sgd_on_a_large_table_is_the_papers_procedure)
{
    static const double dampings[] = {0, 0.05, 70, 150};
    for (int isa = 0; test_next_isa(&isa);)
        for (size_t k = 0; k < 2 * PLG_COUNT_OF(dampings); k++) {
            struct posed p;
            pose_at_random(&p, 300, k % 2 ? 6 : 20, k % 2 ? 200 : 48);
            p.problem.damping = dampings[k / 2];
            check_first_pass(&p);
            plg_arena_free(&p.arena);
        }
}

static void check_convergence(struct posed *p)
{
    SUCCEED(plg_solve_direct(&p->problem, p->expected, &test_error));
    const double early = sgd_error(p, 1000, 0), late = sgd_error(p, 100000, 0);
    /* Theory gives a tenth, for rows drawn independently; stretches of rows leave a little bias. */
    cr_expect(late < early / 3 && late < 0.06, "%g, then %g", early, late);
}

Test(subproblem, averaged_sgd_approaches_the_direct_solve)
{
    for_each_problem(check_convergence);
}

Test(subproblem, a_singular_matrix_gives_the_shortest_solution_and_no_gradient_no_step)
{
    struct posed p;
    reserve(&p, 2, 2, 1, 1);
    p.x = (const float[]){0.5F, -0.5F};
    p.problem.weight = (const float[]){1};
    struct plg_solution solution;
    for (int k = 0; k < 2; k++) {
        p.problem.b = (const double[]){0.25 * k, -0.25 * k};
        const double expected[] = {0.5 * k, -0.5 * k};
        plg_subproblem_pose(&p.problem);
        SUCCEED(plg_solve_cg(&p.problem, 10, 0, &test_work, p.w, &solution, &test_error));
        test_expect_close(2, p.w, expected, 1e-6, "CG");
        SUCCEED(plg_solve_direct(&p.problem, p.w, &test_error));
        test_expect_close(2, p.w, expected, 1e-6, "direct");
    }
    plg_arena_free(&p.arena);
}

/* The third row is the sum of the others, and b has a part outside their span, which F† drops. */
Test(subproblem, the_direct_solver_applies_the_pseudo_inverse)
{
    struct posed p;
    reserve(&p, 4, 4, 3, 3);
    p.x = (const float[]){1, 1, 0, 0, 0, 0, 0, 2, 1, 1, 0, 2};
    p.problem.weight = (const float[]){1, 1, 1};
    p.problem.b = (const double[]){6 + 5, 6 - 5, 7, 12}; /* F (1, 1, 0, 1), and (5, -5, 7, 0) */
    plg_subproblem_pose(&p.problem);
    SUCCEED(plg_solve_direct(&p.problem, p.w, &test_error));
    test_expect_close(4, p.w, (const double[]){1, 1, 0, 1}, 1e-12, "rank 2");
    p.problem.weight = (const float[]){0, 0, 0};
    SUCCEED(plg_solve_direct(&p.problem, p.w, &test_error));
    cr_expect_eq(plg_norm(4, p.w), 0);
    plg_arena_free(&p.arena);
}

static atomic_bool stop;
static size_t stretches;

static void fill_and_stop(void *context, const struct plg_rows *rows)
{
    fill(context, rows);
    stretches++;
    atomic_store(&stop, true);
}

Test(subproblem, a_solver_stops_within_a_pass_over_the_rows)
{
    struct posed p;
    struct plg_solution solution;
    pose_at_random(&p, 37, 37, 16);
    p.problem.fill = fill_and_stop;
    cr_expect_eq(plg_solve_cg(&p.problem, 1, 0, &(struct plg_work){.cancel = &stop}, p.w, &solution,
                              &test_error),
                 PLG_CANCELLED);
    cr_expect_eq(stretches, 1);
    plg_subproblem_rows(&p.problem, 16);
    atomic_store(&stop, false);
    p.problem.cancel = &stop;
    cr_expect_eq(plg_solve_direct(&p.problem, p.w, &test_error), PLG_CANCELLED);
    cr_expect_eq(stretches, 3);
    plg_arena_free(&p.arena);
}

Test(subproblem, cg_needs_an_iteration_for_each_scale)
{
    struct posed p;
    reserve(&p, 3, 1, 3, 3);
    p.x = (const float[]){1, 0.1F, 0.01F};
    p.problem.weight = (const float[]){1, 1, 1};
    p.problem.b = (const double[]){1, 1, 1};
    plg_subproblem_pose(&p.problem);
    struct plg_solution solution;
    SUCCEED(plg_solve_cg(&p.problem, 1, 1e-6, &test_work, p.w, &solution, &test_error));
    cr_expect(solution.iterations == 1 && p.w[2] < 3);
    SUCCEED(plg_solve_cg(&p.problem, 10, 1e-6, &test_work, p.w, &solution, &test_error));
    test_expect_close(3, p.w, (const double[]){1, 100, 10000}, 1e-5, "CG");
    plg_arena_free(&p.arena);
}
