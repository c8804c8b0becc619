/* Opens a data file on fuzzed text, and checks that whatever is accepted is sound and solvable. */
#ifndef TESTS_FUZZ_SAMPLES_H
#define TESTS_FUZZ_SAMPLES_H

#include <stdlib.h>

#include "newton/method.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void check_samples(const struct plg_problem *problem)
{
    const bool signs = problem->loss.kind == PLG_LOSS_LOGISTIC;
    if (problem->n == 0 || problem->d == 0)
        abort();
    for (size_t i = 0; i < problem->n; i++) {
        const struct plg_row a = plg_data_row(&problem->data, i);
        const double y = problem->data.labels[i];
        if (signs ? fabs(y) != 1 : !isfinite(y))
            abort();
        for (size_t k = 0; k < a.count; k++)
            if (a.columns[k] >= problem->d || (k > 0 && a.columns[k] <= a.columns[k - 1]) ||
                !isfinite(a.values[k]) || a.values[k] == 0)
                abort();
    }
}

/* A safeguarded Newton step never raises f, however the data is scaled. */
static inline void check_descent(struct plg_task *task)
{
    struct plg_config config = {0};
    struct plg_error error;
    struct plg_solver *solver;
    plg_solver_resolve(task, &plg_newton_newton, &(struct plg_config){0}, &config);
    if (plg_solver_alloc(task, &plg_newton_newton, &config, 1, &solver, &error) != PLG_OK)
        abort();
    const struct plg_sum *objective = &((const struct plg_newton *)solver)->objective;
    const double before = objective->f;
    if (plg_solver_iterate(solver, &(struct plg_work){0}, &error) != PLG_OK ||
        !(objective->f <= before * (1 + 1e-12)))
        abort();
    plg_solver_free(solver);
    plg_config_free(&config);
}

/* The text stands for the file at `path`, and is read for a classification and a regression. */
static inline int fuzz_samples(const char *path, const uint8_t *data, size_t size)
{
    static const char *const options[] = {"", "intercept=on scale=rms"};
    const size_t small = 64;
    struct plg_files files = {0};
    struct plg_error error;
    if (plg_files_put(&files, path, (const char *)data, size, &error) != PLG_OK)
        return 0;
    for (size_t k = 0; k < PLG_COUNT_OF(options); k++) {
        struct plg_config config = {0};
        struct plg_task *task = NULL;
        plg_config_layer(&config, options[k]);
        const struct plg_task_request request = {plg_problem_tasks()[k], path, &config, 1, &files};
        if (plg_task_open(&request, &(struct plg_work){0}, &task, &error) == PLG_OK) {
            const struct plg_problem *problem = task->model;
            check_samples(problem);
            if (problem->d < small)
                check_descent(task);
        }
        plg_task_release(task);
        plg_config_free(&config);
    }
    plg_files_free(&files);
    return 0;
}

#endif
