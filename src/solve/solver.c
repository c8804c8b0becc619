#include "solve/solver.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(name) offsetof(struct plg_common_params, name)

const struct plg_setting plg_common_settings[] = {
    {.name = "seed",
     .type = PLG_COUNT,
     .flags = PLG_SETTING_START | PLG_SETTING_HEADLINE,
     .offset = FIELD(seed),
     .max = UINT32_MAX,
     .initial = "1",
     .help = "Fixes the start and every random number of the run."},
    {.name = "target",
     .type = PLG_MIXED,
     .flags = PLG_SETTING_VIEW,
     .offset = FIELD(target),
     .min = -1e30,
     .max = 1e30,
     .words = PLG_WORDS("none"),
     .initial = "none",
     .help = "The score that counts as solved."},
    {.name = "budget",
     .type = PLG_AMOUNT,
     .flags = PLG_SETTING_VIEW | PLG_SETTING_ABOVE_MIN,
     .offset = FIELD(budget),
     .max = 1e15,
     .initial = "200updates",
     .help = "How far `run` goes when it is given no amount, such as 5000traj."},
    {.name = "pace",
     .type = PLG_REAL,
     .flags = PLG_SETTING_VIEW,
     .offset = FIELD(pace),
     .max = 1e6,
     .initial = "30",
     .help = "How many updates a second `run` makes on a terminal when it is given no amount, so "
             "that people can watch. 0 is full speed."},
    {0},
};

void plg_solver_resolve(const struct plg_task *task, const struct plg_algorithm *algorithm,
                        const struct plg_config *typed, struct plg_config *config)
{
    plg_settings_complete(algorithm->family->settings, config);
    plg_settings_complete(plg_common_settings, config);
    algorithm->family->defaults(task, algorithm, typed, config);
    plg_config_merge(config, typed);
}

void plg_solver_count_metrics(struct plg_solver *solver)
{
    while (solver->algorithm->family->metrics[solver->family_row_size].name)
        solver->family_row_size++;
    solver->row_size = solver->family_row_size;
    for (const struct plg_metric *own = solver->algorithm->metrics; own && own->name; own++)
        solver->row_size++;
}

static enum plg_status start(struct plg_solver *solver, const struct plg_config *config,
                             struct plg_error *error)
{
    const struct plg_family *family = solver->algorithm->family;
    PLG_TRY(plg_settings_read(plg_common_settings, config, &solver->arena, &solver->common, error));
    const struct plg_formula *formula = solver->algorithm->formula;
    if (formula) {
        solver->own_params = PLG_NEW(&solver->arena, double, formula->param_count);
        PLG_TRY(plg_arena_check(&solver->arena, "the solver", error));
        PLG_TRY(
            plg_settings_read(formula->params, config, &solver->arena, solver->own_params, error));
    }
    plg_solver_count_metrics(solver);
    solver->row = PLG_NEW(&solver->arena, double, solver->row_size);
    PLG_TRY(plg_arena_check(&solver->arena, "the solver", error));
    PLG_STATE_ADD(&solver->state, "update", solver->update);
    PLG_STATE_ADD(&solver->state, "score_pending", solver->score_pending);
    for (size_t i = 0; i < solver->row_size; i++)
        solver->row[i] = plg_metric_of_row(solver, i)->flags & PLG_METRIC_UNIT ? 0 : NAN;
    for (size_t i = 0; i < solver->family_row_size; i++)
        PLG_STATE_ADD(&solver->state, family->metrics[i].name, solver->row[i]);
    if (solver->row_size > solver->family_row_size)
        plg_state_add(&solver->state, "own_metrics", solver->row + solver->family_row_size,
                      (solver->row_size - solver->family_row_size) * sizeof *solver->row);
    PLG_TRY(family->start(solver, config, error));
    return plg_arena_check(&solver->arena, "these settings", error);
}

enum plg_status plg_solver_alloc(struct plg_task *task, const struct plg_algorithm *algorithm,
                                 const struct plg_config *config, size_t workers,
                                 struct plg_solver **solver, struct plg_error *error)
{
    if (task->absence)
        return PLG_FAIL(error, PLG_INVALID, "%s", task->absence);
    struct plg_solver *made = calloc(1, algorithm->family->solver_size);
    if (!made)
        return PLG_NO_MEMORY(error);
    made->algorithm = algorithm;
    plg_formula_retain(algorithm->formula);
    made->task = plg_task_retain(task);
    made->workers = workers;
    made->sweeps = PLG_ISA_PICK(plg_sweeps);
    const enum plg_status status = start(made, config, error);
    if (status == PLG_OK)
        *solver = made;
    else
        plg_solver_free(made);
    return status;
}

enum plg_status plg_solver_iterate(struct plg_solver *solver, const struct plg_work *work,
                                   struct plg_error *error)
{
    if (solver->update == UINT32_MAX)
        return PLG_FAIL(error, PLG_TOO_LARGE, "a run can make at most %u updates", UINT32_MAX);
    PLG_TRY(plg_work_check(work, error));
    solver->event = NULL;
    solver->batches = PLG_BATCHES_GONE;
    PLG_TRY(solver->algorithm->family->iterate(solver, work, error));
    solver->update++;
    solver->batches = PLG_BATCHES_EXACT;
    return PLG_OK;
}

void plg_solver_free(struct plg_solver *solver)
{
    if (!solver)
        return;
    if (solver->algorithm->family->stop)
        solver->algorithm->family->stop(solver);
    plg_text_free(&solver->caveats);
    plg_arena_free(&solver->arena);
    plg_task_release(solver->task);
    plg_formula_release(solver->algorithm->formula);
    free(solver);
}

void plg_claim(struct plg_claims *claims, const char *names)
{
    assert(claims->count < PLG_COUNT_OF(claims->lists));
    if (names)
        claims->lists[claims->count++] = names;
}

bool plg_claimed(const struct plg_claims *claims, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = 0; i < claims->count; i++)
        for (const char *at = claims->lists[i]; (at = strstr(at, name)); at += length)
            if ((at == claims->lists[i] || at[-1] == ' ') && (!at[length] || at[length] == ' '))
                return true;
    return false;
}

bool plg_algorithms_equal(const struct plg_algorithm *a, const struct plg_algorithm *b)
{
    return a == b || (a->formula && b->formula && strcmp(a->name, b->name) == 0 &&
                      strcmp(a->formula->text, b->formula->text) == 0);
}

const struct plg_metric *plg_metric_of_row(const struct plg_solver *solver, size_t index)
{
    return index < solver->family_row_size
               ? &solver->algorithm->family->metrics[index]
               : &solver->algorithm->metrics[index - solver->family_row_size];
}

bool plg_metric_applies(const struct plg_metric *metric, const struct plg_solver *solver)
{
    if ((metric->flags & PLG_METRIC_CLAIMED) && !plg_claimed(&solver->metrics, metric->name))
        return false;
    return !metric->applies || metric->applies(solver);
}

const struct plg_metric *plg_metric_find(const struct plg_metric *table,
                                         const struct plg_solver *solver, const char *name)
{
    for (const struct plg_metric *row = table; row->name; row++) {
        const bool named =
            plg_name_equals(row->name, name) || (row->alias && plg_name_equals(row->alias, name));
        if (named && plg_metric_applies(row, solver))
            return row;
    }
    return NULL;
}
