#include "newton/fixture.h"

enum plg_status try_task(const char *type, const char *path, const char *text, const char *options,
                         struct plg_task **task, struct plg_error *error)
{
    const struct plg_task_type *const *found = plg_newton_family.tasks();
    while (strcmp((*found)->name, type) != 0)
        found++;
    struct plg_config config = {0};
    struct plg_files files = {0};
    plg_config_layer(&config, options);
    if (text)
        cr_assert_eq(plg_files_put(&files, path, text, strlen(text), error), PLG_OK);
    const struct plg_task_request request = {*found, path, &config, 1, &files};
    const enum plg_status status = plg_task_open(&request, &(struct plg_work){0}, task, error);
    plg_files_free(&files);
    plg_config_free(&config);
    return status;
}

struct plg_task *open_task(const char *type, const char *options)
{
    struct plg_task *task = NULL;
    struct plg_error error;
    cr_assert_eq(try_task(type, NULL, NULL, options, &task, &error), PLG_OK, "%s", error.message);
    return task;
}

enum plg_status try_solver(struct plg_task *task, const char *algorithm, const char *settings,
                           struct plg_newton **solver, struct plg_error *error)
{
    const struct plg_algorithm *const *found = plg_newton_family.algorithms;
    while (strcmp((*found)->name, algorithm) != 0)
        found++;
    struct plg_config typed = {0}, config = {0};
    plg_config_layer(&typed, settings);
    plg_solver_resolve(task, *found, &typed, &config);
    struct plg_solver *made = NULL;
    const enum plg_status status = plg_solver_alloc(task, *found, &config, 1, &made, error);
    *solver = (struct plg_newton *)made;
    plg_config_free(&typed);
    plg_config_free(&config);
    return status;
}

struct plg_newton *open_solver(struct plg_task *task, const char *algorithm, const char *settings)
{
    struct plg_newton *solver;
    struct plg_error error;
    cr_assert_eq(try_solver(task, algorithm, settings, &solver, &error), PLG_OK, "%s",
                 error.message);
    return solver;
}

void close_solver(struct plg_newton *solver)
{
    plg_solver_free(&solver->base);
}

void update(struct plg_newton *solver)
{
    struct plg_error error;
    if (plg_solver_iterate(&solver->base, &(struct plg_work){0}, &error) != PLG_OK)
        cr_assert_fail("%s: %s", solver->base.algorithm->name, error.message);
}

double metric(const struct plg_newton *solver, const char *name)
{
    const struct plg_metric *table = plg_newton_family.metrics;
    return solver->base.row[plg_metric_find(table, &solver->base, name) - table];
}

double run_to(struct plg_newton *solver, double target, double passes)
{
    const double *row = solver->base.row;
    while (row[solver->base.score] > target && row[solver->base.cost] < passes)
        update(solver);
    return row[solver->base.score];
}
