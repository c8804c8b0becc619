#include "support/support.h"

#include <stdlib.h>

#include "run/catalog.h"

const struct plg_work test_work = {0};
struct plg_error test_error;

bool test_next_isa(int *isa)
{
    unsetenv("POLGRAD_ISA");
    if (*isa > (int)plg_isa())
        return false;
    setenv("POLGRAD_ISA", plg_isa_name((enum plg_isa)(*isa)++), 1);
    return true;
}

struct plg_task *test_task(const char *name, const char *options)
{
    const char *path = strstr(name, ".task") ? name : NULL;
    const struct plg_task_type *const *type = plg_env_tasks();
    while (*type && strcmp((*type)->name, path ? "task" : name) != 0)
        type++;
    cr_assert_not_null(*type, "no task %s", name);
    struct plg_config config = {0};
    plg_config_layer(&config, options);
    struct plg_task *task = NULL;
    const struct plg_task_request request = {
        .type = *type, .path = path, .options = &config, .seed = 1};
    SUCCEED(plg_task_open(&request, &test_work, &task, &test_error));
    plg_config_free(&config);
    return task;
}

static enum plg_status alloc_on(struct plg_task *task, const struct plg_algorithm *algorithm,
                                const char *settings, size_t workers, struct plg_pg **pg)
{
    struct plg_config typed = {0}, config = {0};
    plg_config_layer(&typed, settings);
    plg_solver_resolve(task, algorithm, &typed, &config);
    struct plg_solver *solver = NULL;
    const enum plg_status status =
        plg_solver_alloc(task, algorithm, &config, workers, &solver, &test_error);
    *pg = (struct plg_pg *)solver;
    plg_config_free(&typed);
    plg_config_free(&config);
    return status;
}

enum plg_status test_try_pg(const char *task_name, const char *algorithm_name, const char *settings,
                            size_t workers, struct plg_pg **pg)
{
    struct plg_task *task = test_task(task_name, settings);
    const struct plg_algorithm *algorithm = NULL;
    SUCCEED(plg_algorithm_open(task->type, algorithm_name, NULL, &algorithm, &test_error));
    const enum plg_status status = alloc_on(task, algorithm, settings, workers, pg);
    plg_formula_release(algorithm->formula);
    plg_task_release(task);
    return status;
}

struct plg_pg *test_pg(const char *task, const char *algorithm, const char *settings)
{
    struct plg_pg *pg = NULL;
    SUCCEED(test_try_pg(task, algorithm, settings, 1, &pg));
    return pg;
}

void test_iterate(struct plg_pg *pg, size_t updates)
{
    enum plg_status status = PLG_OK;
    for (size_t k = 0; k < updates && status == PLG_OK; k++)
        status = plg_solver_iterate(&pg->solver, &test_work, &test_error);
    SUCCEED(status);
}

struct plg_pg *test_change(struct plg_pg *pg, const char *settings)
{
    struct plg_pg *changed = NULL;
    SUCCEED(alloc_on(pg->solver.task, pg->solver.algorithm, settings, 1, &changed));
    PLG_STATE_COPY(&pg->solver.state, &changed->solver.state);
    plg_solver_free(&pg->solver);
    return changed;
}

void test_mean_add(struct test_mean *mean, double value)
{
    mean->count++;
    mean->sum += value;
    mean->squares += value * value;
}

double test_mean_error(const struct test_mean *mean)
{
    const double variance =
        (mean->squares - mean->sum * mean->sum / mean->count) / (mean->count - 1);
    return sqrt(fmax(variance, 0) / mean->count);
}

void test_expect_mean(const struct test_mean *mean, double expected, double slack, const char *what)
{
    const double actual = mean->sum / mean->count, error = test_mean_error(mean);
    cr_expect(fabs(actual - expected) <= 4.5 * error + slack, "%s: %g ± %g, not %g", what, actual,
              error, expected);
}

void test_expect_close(size_t count, const double *actual, const double *expected, double tolerance,
                       const char *what)
{
    double largest = 0, worst = 0;
    for (size_t i = 0; i < count; i++) {
        const double miss = fabs(actual[i] - expected[i]);
        largest = fmax(largest, fabs(expected[i]));
        worst = isnan(miss) ? INFINITY : fmax(worst, miss);
    }
    cr_expect(worst <= tolerance * largest, "%s: off by %g of %g", what, worst, largest);
}
