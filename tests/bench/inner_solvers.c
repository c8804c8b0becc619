/* The natural gradient's four solvers: error against time, on the same subproblems.
 *
 * One run of npg on the cart-pole supplies the subproblems. Each solver solves every one of them,
 * and the sketches start from their own last answers. Errors are relative, and are medians. */
#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/vector.h"
#include "pg/pg.h"
#include "pg/reference.h"
#include "probe/accuracy.h"
#include "run/catalog.h"

enum { UPDATES = 25, WARM_UP = 5, MEASURED = UPDATES - WARM_UP };

static const struct entrant {
    const char *name;
    enum plg_inner_solver solver;
    enum plg_sketch_kind sketch;
    size_t iterations, size;
    bool cold;
} entrants[] = {
    {"sgd, 500", PLG_SOLVER_SGD, .iterations = 500},
    {"sgd, 5000", PLG_SOLVER_SGD, .iterations = 5000},
    {"cg, 3", PLG_SOLVER_CG, .iterations = 3},
    {"cg, 10", PLG_SOLVER_CG, .iterations = 10},
    {"cg, 30", PLG_SOLVER_CG, .iterations = 30},
    {"direct", .solver = PLG_SOLVER_DIRECT},
    {"sketch, 5 of 32", PLG_SOLVER_SKETCH, PLG_SKETCH_BATCH, 5, 32, false},
    {"sketch, 20 of 32", PLG_SOLVER_SKETCH, PLG_SKETCH_BATCH, 20, 32, false},
    {"  the same, from 0", PLG_SOLVER_SKETCH, PLG_SKETCH_BATCH, 20, 32, true},
    {"  the same, gaussian", PLG_SOLVER_SKETCH, PLG_SKETCH_GAUSSIAN, 20, 32, false},
    {"sketch, 100 of 128", PLG_SOLVER_SKETCH, PLG_SKETCH_BATCH, 100, 128, false},
};
enum { ENTRANTS = PLG_COUNT_OF(entrants), YARDSTICK = 3 };

struct record {
    struct plg_sketched sketched;
    double *w;
    double seconds[MEASURED], from_solution[MEASURED], from_truth[MEASURED];
};

static const struct plg_work work;
static struct plg_error error;

static void check(enum plg_status status)
{
    if (status != PLG_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static struct plg_solver *open_run(const char *hidden)
{
    struct plg_config typed = {0}, config = {0};
    plg_config_layer(&typed, "solver=cg cg_iters=10 N=32 kept_steps=1024 damping=0.01 seed=7");
    plg_config_set(&typed, "hidden", hidden);
    struct plg_task *task;
    const struct plg_task_request request = {.type = plg_task_type_named("cartpole")};
    check(plg_task_open(&request, &work, &task, &error));
    const struct plg_algorithm *const *npg = plg_pg_algorithms;
    while (strcmp((*npg)->name, "npg") != 0)
        npg++;
    struct plg_solver *solver;
    plg_solver_resolve(task, *npg, &typed, &config);
    check(plg_solver_alloc(task, *npg, &config, 1, &solver, &error));
    plg_task_release(task);
    plg_config_free(&typed);
    plg_config_free(&config);
    return solver;
}

static bool takes_part(const struct entrant *entrant, size_t dim)
{
    return entrant->solver != PLG_SOLVER_DIRECT || dim <= PLG_DIRECT_MAX_DIM;
}

/* Posing is timed too, since it is what makes the rows. */
static double solve(struct plg_subproblem *problem, struct plg_key key,
                    const struct entrant *entrant, struct record *record)
{
    const size_t iterations = entrant->iterations;
    struct plg_solution solution;
    if (entrant->cold)
        plg_zero(problem->dim, record->w);
    const double start = cpu_seconds();
    plg_subproblem_pose(problem);
    if (entrant->solver == PLG_SOLVER_SGD)
        check(plg_solve_sgd(problem, iterations, 0, key, &work, record->w, &solution, &error));
    else if (entrant->solver == PLG_SOLVER_CG)
        check(plg_solve_cg(problem, iterations, 0, &work, record->w, &solution, &error));
    else if (entrant->solver == PLG_SOLVER_DIRECT)
        check(plg_solve_direct(problem, record->w, &error));
    else
        check(plg_solve_sketched(problem, &record->sketched, iterations, key, &work, record->w,
                                 &solution, &error));
    return cpu_seconds() - start;
}

static void race(const struct plg_solver *solver, struct record *records, size_t place)
{
    const size_t dim = solver->dim;
    struct plg_arena arena = {0};
    struct plg_reference *reference;
    double *solution = PLG_NEW(&arena, double, dim);
    struct plg_subject subject;
    check(plg_subject_open(solver, NULL, &arena, &subject, &error));
    check(plg_reference_draw(subject.scratch, subject.update.theta_before, solver->update - 1,
                             &work, &arena, &reference, &error));
    check(plg_reference_solve(reference, &work, &arena, &error));
    struct plg_fisher fisher =
        plg_fisher_alloc(subject.scratch, subject.update.regression->visits->capacity, &arena);
    check(plg_arena_check(&arena, "the benchmark", &error));
    check(plg_pose_again(&subject, &fisher, &work, &error));
    check(plg_solve_closely(&fisher.subproblem, &work, solution, &error));
    if (dim <= PLG_DIRECT_MAX_DIM)
        plg_subproblem_allow_direct(&fisher.subproblem, &arena);
    check(plg_arena_check(&arena, "the benchmark", &error));
    plg_subproblem_rows(&fisher.subproblem, 0); /* or the first solver would pay for fresh pages */
    const struct plg_key key = plg_key_at(subject.setup, PLG_FOR_SOLVER, solver->update);
    for (size_t k = 0; k < ENTRANTS; k++) {
        struct record *record = &records[k];
        if (!takes_part(&entrants[k], dim))
            continue;
        record->seconds[place] = solve(&fisher.subproblem, key, &entrants[k], record);
        record->from_solution[place] =
            plg_distance(dim, record->w, solution) / plg_norm(dim, solution);
        record->from_truth[place] =
            plg_distance(dim, record->w, reference->w_star) / plg_norm(dim, reference->w_star);
    }
    plg_arena_free(&arena);
}

static double median(double *values)
{
    return gsl_stats_median(values, 1, MEASURED);
}

static void measure(const char *hidden)
{
    struct plg_solver *solver = open_run(hidden);
    const size_t dim = solver->dim;
    struct plg_arena *arena = &solver->arena;
    struct record records[ENTRANTS] = {0};
    for (size_t k = 0; k < ENTRANTS; k++) {
        records[k].w = PLG_NEW(arena, double, dim);
        if (entrants[k].solver == PLG_SOLVER_SKETCH)
            plg_sketched_init(&records[k].sketched, entrants[k].sketch, entrants[k].size, dim,
                              plg_setup_of(solver)->params.kept_steps, arena);
    }
    check(plg_arena_check(arena, "the benchmark", &error));
    for (size_t update = 0; update < UPDATES; update++) {
        check(plg_solver_iterate(solver, &work, &error));
        race(solver, records, update < WARM_UP ? 0 : update - WARM_UP);
    }
    printf("Solvers of the natural gradient, hidden=%s (%zu parameters)\n", hidden, dim);
    printf("  %-22s %9s %14s %14s %9s\n", "solver, iterations", "ms", "time / cg 10",
           "from solution", "from w*");
    const double yardstick = median(records[YARDSTICK].seconds);
    for (size_t k = 0; k < ENTRANTS; k++)
        if (takes_part(&entrants[k], dim))
            printf("  %-22s %9.3f %14.2f %14.4f %9.3f\n", entrants[k].name,
                   1e3 * median(records[k].seconds), median(records[k].seconds) / yardstick,
                   median(records[k].from_solution), median(records[k].from_truth));
    plg_solver_free(solver);
}

int main(void)
{
    measure("32");
    measure("32,32");
    measure("64,64");
    return EXIT_SUCCESS;
}
