#include "group/trial.h"

#include <math.h>
#include <string.h>

#include "run/record.h"

/* Below rounding error; an exact zero must not decide a geometric mean. */
static const double LEAST_SCORE = 1e-20;
/* Sums of fractions miss a whole number by this share. */
static const double ROUNDING = 1e-13;
/* Evaluating is dear, so the target is looked for only when the cost has grown by this factor. */
static const double CHECK_GROWTH = 1.002;

static enum plg_status make_solver(const struct plg_active_trial *active,
                                   const struct plg_work *work, struct plg_solver **solver,
                                   struct plg_error *error)
{
    struct plg_plan *plan;
    PLG_TRY(plg_row_spec_plan(active->row_spec, active->segment, active->seed, work, &plan, error));
    const enum plg_status status = plg_solver_alloc(plan->task, plan->algorithm, &plan->config,
                                                    active->workers, solver, error);
    plg_plan_release(plan);
    return status;
}

static enum plg_status begin_segment(struct plg_active_trial *active, const struct plg_work *work,
                                     struct plg_error *error)
{
    const struct plg_group_params *params = &active->group->params;
    struct plg_solver *solver;
    PLG_TRY(make_solver(active, work, &solver, error));
    if (active->solver)
        PLG_STATE_COPY(&active->solver->state, &solver->state);
    plg_probe_memory_free(&active->memory);
    plg_solver_free(active->solver);
    active->solver = solver;
    active->segment++;
    PLG_TRY(plg_judge_attach(&active->judge, solver, error));
    if (!plg_claimed(&solver->metrics, "inner") ||
        !plg_column_named(solver, "inner", &active->inner))
        active->inner = (struct plg_column){0};
    if (active->group->curve_count > 1)
        PLG_TRY(
            plg_column_find(solver, params->curves[PLG_CURVE_METRIC].name, &active->metric, error));
    const struct plg_probe *probe = active->metric.probe;
    solver->terse = params->judge != PLG_JUDGE_SCORE &&
                    (!active->metric.metric || (probe && !probe->of_update));
    return plg_column_find(solver, params->unit.name, &active->unit, error);
}

static double recorded(const struct plg_active_trial *active, struct plg_column column)
{
    if (column.index == PLG_COLUMN_UPDATE)
        return active->solver->update;
    if (column.index == PLG_COLUMN_SECONDS)
        return active->seconds;
    return active->solver->row[column.index - PLG_COLUMN_ROW];
}

static double budget_of(const struct plg_active_trial *active)
{
    return active->group->params.budget.count;
}

static bool is_due(const struct plg_active_trial *active)
{
    return active->x >= active->due;
}

/* A probe needs the solver as it stands, so it also measures each update that may be the last. */
static enum plg_status measure_metric(struct plg_active_trial *active, const struct plg_work *work,
                                      struct plg_error *error)
{
    const struct plg_probe *probe = active->metric.probe;
    if (!probe) {
        active->metric_value = active->metric.metric ? recorded(active, active->metric) : NAN;
        return PLG_OK;
    }
    if (!is_due(active) && active->x + 2 * active->longest_stride < budget_of(active))
        return PLG_OK;
    double values[PLG_PROBE_MAX_METRICS];
    PLG_TRY(plg_probe_measure(probe, active->solver, &active->memory, work, values, error));
    active->metric_value = values[active->metric.index];
    return PLG_OK;
}

static bool judges_policy(const struct plg_active_trial *active)
{
    return active->judge.kind == PLG_JUDGE_EVAL_RETURN;
}

/* A policy whose returns overflow keeps its last finite score. */
static enum plg_status measure_score(struct plg_active_trial *active, bool rough,
                                     const struct plg_work *work, struct plg_error *error)
{
    double score;
    PLG_TRY(plg_judge_value(&active->judge, rough, &score, work, error));
    if (isfinite(score) || !judges_policy(active))
        active->score = score;
    return PLG_OK;
}

static double finite_or_none(double value)
{
    return isfinite(value) ? value : NAN;
}

/* The plain mean of a score that falls by powers of ten would tell only of the first updates. */
static bool is_geometric(const struct plg_active_trial *active)
{
    return active->group->params.curves[PLG_CURVE_SCORE].log;
}

/* The score as last measured stands for the stretch up to x. */
static void move_to(struct plg_active_trial *active, double x)
{
    const double stretch = x - active->x;
    if (stretch > 0 && !isnan(active->score)) {
        active->area += stretch * (is_geometric(active) ? log(fmax(active->score, LEAST_SCORE))
                                                        : active->score);
        active->covered += stretch;
    }
    active->x = x;
}

static void fill_point(struct plg_active_trial *active, double x)
{
    const struct plg_group *group = active->group;
    struct plg_trial *trial = active->trial;
    plg_trial_xs(trial)[active->filled] = x;
    plg_trial_curve(group, trial, PLG_CURVE_SCORE)[active->filled] = finite_or_none(active->score);
    if (group->curve_count > 1)
        plg_trial_curve(group, trial, PLG_CURVE_METRIC)[active->filled] =
            finite_or_none(active->metric_value);
    atomic_store_explicit(&trial->filled, ++active->filled, memory_order_release);
    active->due = active->filled <= group->params.points
                      ? plg_group_x(group, active->filled) * (1 - ROUNDING)
                      : INFINITY;
}

/* The last update that counted stands for the rest of the budget. */
static enum plg_status finish(struct plg_active_trial *active, const struct plg_work *work,
                              struct plg_error *error)
{
    struct plg_group *group = active->group;
    struct plg_trial *trial = active->trial;
    PLG_TRY(measure_score(active, false, work, error));
    while (active->filled <= group->params.points)
        fill_point(active, trial->diverged ? plg_group_x(group, active->filled) : active->x);
    move_to(active, budget_of(active));
    trial->final = finite_or_none(active->score);
    const double mean = active->area / active->covered;
    trial->auc = finite_or_none(is_geometric(active) ? exp(mean) : mean);
    trial->held = plg_judge_accepts(&active->judge, active->score) && !trial->diverged;
    if (trial->held && isinf(trial->to_target))
        trial->to_target = active->cost;
    plg_group_close_trial(group, trial);
    return PLG_OK;
}

static void count_recursion(struct plg_active_trial *active)
{
    if (!active->inner.metric || !(recorded(active, active->inner) > 0))
        return;
    const char *event = active->solver->event;
    active->trial->inner++;
    active->trial->recursed += !event || strcmp(event, "ess") != 0;
}

static enum plg_status seek_target(struct plg_active_trial *active, const struct plg_work *work,
                                   struct plg_error *error)
{
    if (isnan(active->judge.target) ||
        (judges_policy(active) && active->cost < CHECK_GROWTH * active->cost_checked))
        return PLG_OK;
    bool reached;
    active->cost_checked = active->cost;
    PLG_TRY(plg_judge_at_target(&active->judge, &reached, work, error));
    if (reached)
        active->trial->to_target = active->cost;
    return PLG_OK;
}

/* A recorded score tells of the stretch that led to it, and a policy's of the one that follows. */
static enum plg_status observe(struct plg_active_trial *active, const struct plg_work *work,
                               struct plg_error *error)
{
    const struct plg_solver *solver = active->solver;
    const double x = recorded(active, active->unit);
    if (x > budget_of(active) * (1 + ROUNDING))
        return finish(active, work, error);
    plg_judge_note(&active->judge, solver);
    active->trial->updates = solver->update;
    active->cost = recorded(active, plg_column_of_row(solver, solver->cost));
    if (x - active->x > active->longest_stride)
        active->longest_stride = x - active->x;
    if (!judges_policy(active))
        PLG_TRY(measure_score(active, true, work, error));
    move_to(active, x);
    PLG_TRY(measure_metric(active, work, error));
    /* Before the target is sought, since that draws more episodes only of a policy that does well.
     */
    if (is_due(active))
        PLG_TRY(measure_score(active, true, work, error));
    if (isinf(active->trial->to_target)) {
        count_recursion(active);
        PLG_TRY(seek_target(active, work, error));
    }
    if (x >= budget_of(active) * (1 - ROUNDING))
        return finish(active, work, error);
    while (is_due(active))
        fill_point(active, x);
    return PLG_OK;
}

static enum plg_status start(struct plg_active_trial *active, const struct plg_work *work,
                             struct plg_error *error)
{
    struct plg_trial *trial = active->trial;
    active->judge =
        (struct plg_judge){.kind = active->group->params.judge, .target = active->row->target};
    active->score = NAN;
    trial->to_target = INFINITY;
    trial->inner = trial->recursed = 0;
    trial->diverged = false;
    PLG_TRY(begin_segment(active, work, error));
    return observe(active, work, error);
}

enum plg_status plg_active_trial_advance(struct plg_active_trial *active,
                                         const struct plg_work *work, struct plg_error *error)
{
    const struct plg_row_spec *row_spec = active->row_spec;
    if (!active->solver)
        return start(active, work, error);
    if (active->segment < row_spec->segment_count &&
        row_spec->segments[active->segment].after == active->solver->update)
        PLG_TRY(begin_segment(active, work, error));
    /* Reading the clock would be a tenth of the work on a bandit. */
    const bool timed = active->unit.index == PLG_COLUMN_SECONDS ||
                       (!active->metric.probe && active->metric.index == PLG_COLUMN_SECONDS);
    const double started = timed ? plg_clock() : 0;
    const enum plg_status status = plg_solver_iterate(active->solver, work, error);
    active->seconds += timed ? plg_clock() - started : 0;
    if (status != PLG_DIVERGED)
        return status == PLG_OK ? observe(active, work, error) : status;
    active->trial->diverged = true;
    if (active->trial == active->group->rows->trials)
        active->group->divergence = *error;
    return finish(active, work, error);
}

void plg_active_trial_free(struct plg_active_trial *active)
{
    plg_judge_free(&active->judge);
    plg_probe_memory_free(&active->memory);
    plg_solver_free(active->solver);
    *active = (struct plg_active_trial){0};
}
