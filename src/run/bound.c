#include "run/bound.h"

#include <stdio.h>

#include "base/vector.h"
#include "run/replay.h"

/* A left side may pass the right by this share of its largest value, through rounding alone. */
static const double ROUNDING = 1e-9;

struct bound_walk {
    struct plg_run *run;
    struct plg_finding *finding;
    struct plg_observation *means; /* [update], over the seeds */
    double *squares;               /* [update]: of the left side's distances from its mean */
    const struct plg_work *work;
    struct plg_error *error;
};

struct plg_finding plg_finding_open(const struct plg_theorem *theorem,
                                    const struct plg_subject *subject)
{
    return (struct plg_finding){
        .theorem = theorem,
        .subject = subject,
        .arena = subject->arena,
        .own = PLG_NEW(subject->arena, long double, theorem->size / sizeof(long double) + 1),
        .updates = subject->solver->update,
        .seeds = 1,
        .ceiling = INFINITY};
}

static enum plg_status take_in(const struct bound_walk *walk, size_t seed,
                               const struct plg_solver *solver)
{
    struct plg_finding *finding = walk->finding;
    struct plg_observation seen = {NAN, NAN};
    const size_t iterates = (size_t)finding->updates + 1;
    const struct plg_work part =
        plg_work_part(walk->work, seed * iterates + solver->update, finding->seeds * iterates);
    PLG_TRY(plg_work_check(&part, walk->error));
    PLG_TRY(finding->theorem->observe(finding, solver, &seen, &part, walk->error));
    struct plg_observation *mean = &walk->means[solver->update];
    const double distance = seen.left - mean->left;
    mean->left += distance / (double)(seed + 1);
    mean->latest += seen.latest / (double)finding->seeds;
    walk->squares[solver->update] += distance * (seen.left - mean->left);
    return PLG_OK;
}

/* A theorem takes only what each update kept, so this needs no batches. */
static enum plg_status follow_own_seed(const struct bound_walk *walk, struct plg_replay *replay)
{
    for (size_t k = 0; k <= walk->finding->updates; k++) {
        PLG_TRY(
            plg_replay_approach(replay, (uint32_t)k, PLG_AFTER_UPDATE, walk->work, walk->error));
        walk->finding->rounded |= replay->rounded;
        PLG_TRY(take_in(walk, 0, replay->solver));
    }
    return PLG_OK;
}

static enum plg_status train_and_follow(const struct bound_walk *walk, size_t seed,
                                        struct plg_solver *solver)
{
    PLG_TRY(take_in(walk, seed, solver));
    while (solver->update < walk->finding->updates) {
        const enum plg_status status = plg_solver_iterate(solver, walk->work, walk->error);
        if (status == PLG_DIVERGED)
            plg_error_set(walk->error, status, "with seed %zu the run diverges",
                          solver->common.seed);
        PLG_TRY(status);
        PLG_TRY(take_in(walk, seed, solver));
    }
    return PLG_OK;
}

/* The theorems fix the task and the first iterate, so only the samples differ. */
static enum plg_status follow_other_seed(const struct bound_walk *walk, size_t seed,
                                         const struct plg_solver *start)
{
    uint32_t last;
    struct plg_plan *plan = plg_run_plan_at(walk->run, 1, &last);
    struct plg_config config = {0};
    char number[16];
    snprintf(number, sizeof number, "%u", (unsigned)((start->common.seed + seed) % INT32_MAX));
    plg_config_merge(&config, &plan->config);
    plg_config_set(&config, "seed", number);
    struct plg_solver *solver = NULL;
    enum plg_status status =
        plg_solver_alloc(plan->task, plan->algorithm, &config, plg_pool_threads(walk->work->pool),
                         &solver, walk->error);
    if (status == PLG_OK) {
        PLG_STATE_COPY(&start->state, &solver->state);
        status = train_and_follow(walk, seed, solver);
    }
    plg_solver_free(solver);
    plg_config_free(&config);
    plg_plan_release(plan);
    return status;
}

static enum plg_status follow(struct bound_walk *walk)
{
    const struct plg_finding *finding = walk->finding;
    walk->means = PLG_NEW(finding->arena, struct plg_observation, (size_t)finding->updates + 1);
    walk->squares = PLG_NEW(finding->arena, double, (size_t)finding->updates + 1);
    PLG_TRY(plg_arena_check(finding->arena, "the bound", walk->error));
    struct plg_replay replay = {.run = walk->run};
    enum plg_status status = follow_own_seed(walk, &replay);
    if (status == PLG_OK && finding->seeds > 1)
        status = plg_replay_seek(&replay, 0, PLG_AFTER_UPDATE, walk->work, walk->error);
    for (size_t seed = 1; status == PLG_OK && seed < finding->seeds; seed++)
        status = follow_other_seed(walk, seed, replay.solver);
    plg_replay_free(&replay);
    return status;
}

static enum plg_status require_one_plan(const struct plg_run *run, uint32_t updates,
                                        struct plg_error *error)
{
    uint32_t last;
    struct plg_plan *first = plg_run_plan_at(run, 1, &last);
    enum plg_status status = PLG_OK;
    for (uint32_t before = 0; status == PLG_OK && before < last && last < updates;) {
        before = last;
        struct plg_plan *next = plg_run_plan_at(run, before + 1, &last);
        if (!plg_plans_train_alike(first, next))
            status = PLG_FAIL(error, PLG_DIVERGED,
                              "the settings changed after update %u; `at=%u` stops there", before,
                              before);
        plg_plan_release(next);
    }
    plg_plan_release(first);
    return status;
}

static double right_side(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    double sum = 0;
    plg_zero(PLG_MAX_TERMS, terms);
    finding->theorem->right(finding, k, terms);
    for (size_t i = 0; i < PLG_MAX_TERMS; i++)
        sum += terms[i];
    return sum;
}

static double standard_error(size_t count, double squares)
{
    return count > 1 ? sqrt(squares / (double)(count * (count - 1))) : NAN;
}

/* The factor by which chance may lift a mean over seeds, when every update is another try. The
 * standard error misses outcomes that no seed met; Markov's inequality limits what those can do. */
static double chance_factor(size_t seeds, double mean, double error)
{
    return seeds > 1 ? fmax(exp(4 * error / mean), pow(1000, 1 / (double)seeds)) : 1;
}

/* The points that are kept lie close enough for a linear axis and for a logarithmic one. */
static void compare_sides(const struct bound_walk *walk, struct plg_bound_report *report)
{
    const struct plg_finding *finding = walk->finding;
    struct plg_bound_curve *curve = &report->curve;
    double largest = 0, next = 0;
    for (size_t k = 0; k <= finding->updates; k++) {
        const struct plg_observation mean = walk->means[k];
        report->left = mean.left;
        report->right = right_side(finding, (uint32_t)k, report->terms);
        largest = fmax(largest, mean.left);
        report->left_error = standard_error(finding->seeds, walk->squares[k]);
        const double left = mean.left - ROUNDING * largest;
        const double factor = chance_factor(finding->seeds, mean.left, report->left_error);
        report->crosses |= left > report->right;
        report->holds &= !(left > report->right && left > factor * report->right);
        if ((double)k < next && k < finding->updates)
            continue;
        curve->count = plg_min(curve->count + 1, PLG_BOUND_POINTS);
        curve->points[curve->count - 1] =
            (struct plg_bound_point){(uint32_t)k, mean.left, mean.latest, report->right};
        next = fmin(1.1 * (double)k, (double)k + finding->updates / 160.0);
    }
}

enum plg_status plg_run_bound(struct plg_run *run, struct plg_finding *finding, size_t seeds,
                              struct plg_bound_report *report, const struct plg_work *work,
                              struct plg_error *error)
{
    const struct plg_theorem *theorem = finding->theorem;
    struct bound_walk walk = {run, finding, .work = work, .error = error};
    PLG_TRY(plg_arena_check(finding->arena, "the bound", error));
    finding->bounding = true;
    if (theorem->in_expectation && theorem->in_expectation(finding->subject->solver))
        finding->seeds = seeds;
    PLG_TRY(theorem->start(finding, work, error));
    if (finding->updates == 0)
        return PLG_FAIL(error, PLG_INVALID,
                        "bound looks at the updates so far, so make one first: `step`");
    if (!theorem->any_settings)
        PLG_TRY(require_one_plan(run, finding->updates, error));
    if (theorem->check)
        PLG_TRY(theorem->check(finding, error));
    PLG_TRY(follow(&walk));
    PLG_TRY(theorem->conclude(finding, error));
    *report = (struct plg_bound_report){.curve = {theorem, finding->seeds, finding->ceiling},
                                        .holds = true};
    compare_sides(&walk, report);
    return PLG_OK;
}

static void note_arrival(const struct bound_walk *walk, uint32_t update, double value,
                         double target, struct plg_arrival *arrival)
{
    const struct plg_solver *solver = walk->finding->subject->solver;
    arrival->now = value;
    if (!arrival->reached && value <= target)
        *arrival = (struct plg_arrival){
            true, update, plg_run_value(walk->run, plg_column_of_row(solver, solver->cost), update),
            value};
}

enum plg_status plg_run_prescribe(struct plg_run *run, struct plg_finding *finding, double eps,
                                  struct plg_arrivals *arrivals, const struct plg_work *work,
                                  struct plg_error *error)
{
    struct bound_walk walk = {run, finding, .work = work, .error = error};
    *arrivals = (struct plg_arrivals){.left.now = NAN, .latest.now = NAN};
    PLG_TRY(plg_arena_check(finding->arena, "the theorem", error));
    PLG_TRY(finding->theorem->start(finding, work, error));
    PLG_TRY(follow(&walk));
    PLG_TRY(finding->theorem->prescribe(finding, eps, work, error));
    for (size_t k = 0; k <= finding->updates; k++) {
        const double target = finding->floor + eps;
        note_arrival(&walk, (uint32_t)k, walk.means[k].left, target, &arrivals->left);
        note_arrival(&walk, (uint32_t)k, walk.means[k].latest, target, &arrivals->latest);
    }
    return PLG_OK;
}
