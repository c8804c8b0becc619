#include "lab/prober.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/vector.h"
#include "pg/pg.h"
#include "probe/eval.h"
#include "run/measure.h"
#include "run/record.h"

enum { MAX_DEMANDS = 64, MAX_LEVEL = 31, PILOT_EPISODES = 64, MOST_AT_ONCE = 8 };
static const double SHARE = 0.25; /* of a slow task's steps in training, for each probe */

struct plg_prober {
    struct plg_job job;
    pthread_mutex_t lock; /* guards the demands */
    struct plg_demand demands[MAX_DEMANDS];
    size_t count;
    struct plg_replay replay; /* holds a reference to its run */
};

static size_t power_of_two_below(size_t number)
{
    size_t power = 1;
    while (2 * power <= number)
        power *= 2;
    return power;
}

/* In steps, roughly. With a model a probe draws nothing, but its update's batch is drawn again. */
static double cost_of_a_point(const struct plg_demand *demand, uint32_t end)
{
    const struct plg_solver *solver = demand->run->solver;
    const struct plg_setup *setup = plg_setup_of(solver);
    const double steps =
        plg_run_value(demand->run, plg_column_of_row(solver, PLG_PG_ENV_STEPS), end);
    const double length = plg_run_value(demand->run, plg_column_of_row(solver, PLG_PG_LENGTH), end);
    const size_t episodes = plg_max(setup->params.ref_samples, PLG_EVAL_EPISODES) + PILOT_EPISODES;
    return (demand->column.probe->of_update ? steps / end : 0) +
           (setup->has_model ? 0 : (double)episodes * length);
}

struct plg_demand plg_demand_afford(struct plg_demand demand)
{
    const struct plg_solver *solver = demand.run->solver;
    const struct plg_setup *setup = plg_setup_of(solver);
    const uint32_t end = plg_run_standing(demand.run).end;
    if (!setup || !setup->env->slow || !setup->sampled || end == 0)
        return demand;
    const double steps =
        plg_run_value(demand.run, plg_column_of_row(solver, PLG_PG_ENV_STEPS), end);
    const double points = SHARE * steps / cost_of_a_point(&demand, end);
    if (points < (double)demand.points)
        return (struct plg_demand){demand.run, demand.column, (size_t)points, .dear = true};
    return demand;
}

/* Each level halves the spacing, so its points include those of the levels before it, and stay in
 * place as the run grows. */
static size_t spacing(const struct plg_demand *demand, uint32_t end, unsigned level, size_t update)
{
    const size_t step = power_of_two_below(demand->logarithmic ? update : end) >> level;
    return step ? step : 1;
}

static unsigned finest_level(const struct plg_demand *demand, uint32_t end)
{
    const size_t octaves = demand->logarithmic ? (size_t)(32 - __builtin_clz(end | 1)) : 1;
    unsigned level = 0;
    for (; level < MAX_LEVEL && spacing(demand, end, level, end) > 1; level++) {
        const size_t points = demand->logarithmic ? octaves << (level + 1)
                                                  : end / spacing(demand, end, level + 1, end);
        if (points > demand->points)
            break;
    }
    return level;
}

/* A dear curve leaves out update 0, and has no regular points until it can afford one. */
static size_t first_point(const struct plg_demand *demand, uint32_t end, unsigned level)
{
    return !demand->dear ? 0 : demand->points > 0 ? spacing(demand, end, level, 0) : SIZE_MAX;
}

static bool first_missing(const struct plg_demand *demand, struct plg_record *record,
                          unsigned *level, uint32_t *update)
{
    const struct plg_measurements *samples = plg_record_samples(record, demand->column.probe);
    const struct plg_standing *standing = &record->standing;
    /* The ends of the curve come first, once they have stopped moving. */
    const uint32_t ends[] = {standing->update, standing->end, standing->end > 0};
    *level = 0;
    const size_t end_count = demand->dear ? 1 : PLG_COUNT_OF(ends);
    for (size_t i = standing->training ? 2 : 0; i < end_count; i++)
        if (plg_measurement_is_due(demand->run, plg_measurements_get(samples, *update = ends[i])))
            return true;
    for (const unsigned finest = finest_level(demand, standing->end); *level <= finest; ++*level)
        for (size_t k = first_point(demand, standing->end, *level); k <= standing->end;
             k += spacing(demand, standing->end, *level, k))
            if (plg_measurement_is_due(demand->run,
                                       plg_measurements_get(samples, *update = (uint32_t)k)))
                return true;
    return false;
}

/* The coarsest point that any demand lacks. Needs the prober's lock. */
static const struct plg_demand *most_needed(const struct plg_prober *prober, uint32_t *update)
{
    const struct plg_demand *best = NULL;
    unsigned coarsest = MAX_LEVEL + 1;
    for (size_t i = 0; i < prober->count && coarsest > 0; i++) {
        unsigned level;
        uint32_t missing;
        struct plg_record *record = plg_record_lock(prober->demands[i].run);
        if (first_missing(&prober->demands[i], record, &level, &missing) && level < coarsest) {
            best = &prober->demands[i];
            coarsest = level;
            *update = missing;
        }
        plg_record_unlock(record);
    }
    return best;
}

static bool probe_slice(struct plg_job *job, const struct plg_work *work)
{
    struct plg_prober *prober = (struct plg_prober *)job;
    struct plg_error error; /* the run keeps it */
    uint32_t update = 0;
    pthread_mutex_lock(&prober->lock);
    const struct plg_demand *demand =
        plg_work_check(work, &error) == PLG_OK ? most_needed(prober, &update) : NULL;
    struct plg_run *run = demand ? plg_run_retain(demand->run) : NULL;
    const struct plg_probe *probe = demand ? demand->column.probe : NULL;
    pthread_mutex_unlock(&prober->lock);

    if (run != prober->replay.run)
        plg_replay_free(&prober->replay);
    plg_run_release(prober->replay.run);
    prober->replay.run = run;
    if (run)
        plg_replay_measure(&prober->replay, probe, update, work, &error);
    return !run;
}

struct plg_prober *plg_prober_alloc(void)
{
    struct plg_prober *prober = calloc(1, sizeof *prober);
    if (prober) {
        prober->job.slice = probe_slice;
        prober->job.priority = PLG_PRIORITY_BACKGROUND;
        pthread_mutex_init(&prober->lock, NULL);
    }
    return prober;
}

void plg_prober_free(struct plg_lab *lab)
{
    if (!lab->prober)
        return;
    plg_lab_demand(lab, NULL, 0);
    plg_job_wait(lab->pool, &lab->prober->job);
    pthread_mutex_destroy(&lab->prober->lock);
    free(lab->prober);
}

void plg_lab_demand(struct plg_lab *lab, const struct plg_demand *demands, size_t count)
{
    struct plg_prober *prober = lab->prober;
    pthread_mutex_lock(&prober->lock);
    while (prober->count > 0)
        plg_run_release(prober->demands[--prober->count].run);
    for (size_t i = 0; i < count && prober->count < MAX_DEMANDS; i++)
        if (demands[i].column.probe) {
            prober->demands[prober->count++] = demands[i];
            plg_run_retain(demands[i].run);
        }
    uint32_t update;
    const bool busy = plg_job_busy(&prober->job), wanted = !busy && most_needed(prober, &update);
    pthread_mutex_unlock(&prober->lock);
    if (wanted)
        plg_job_submit(lab->pool, &prober->job);
    else if (busy && prober->count == 0)
        plg_job_cancel(lab->pool, &prober->job);
}

bool plg_lab_probing(const struct plg_lab *lab)
{
    return plg_job_busy(&lab->prober->job);
}

/* The regular points of a demand, which threads may measure side by side. */
struct point_loop {
    const struct plg_probe *probe;
    struct plg_work work; /* of each point */
    uint32_t *updates;
    size_t count;
    atomic_bool failed;
    struct point_worker {
        struct plg_replay replay;
        struct plg_error error;
    } workers[MOST_AT_ONCE];
};

static void measure_point(void *context, size_t index, size_t worker_index)
{
    struct point_loop *loop = context;
    struct point_worker *worker = &loop->workers[worker_index];
    if (loop->failed)
        return;
    const struct plg_work part = plg_work_part(&loop->work, index, loop->count + 1);
    worker->error.status = plg_replay_measure_point(&worker->replay, loop->probe,
                                                    loop->updates[index], &part, &worker->error);
    if (worker->error.status != PLG_OK)
        loop->failed = true;
}

/* Threads can share a point's sampling but not its solving, so whole points are the better thing
 * to share. Not so where each thread would hold a model or start a Python of its own, nor for a
 * mean square, whose points need the same measurements. */
static size_t points_at_once(const struct plg_demand *demand, const struct point_loop *loop)
{
    const size_t width = plg_min(plg_pool_threads(loop->work.pool), MOST_AT_ONCE);
    if (loop->count < 2 * width || loop->probe->mean_square_of)
        return 1;
    uint32_t last;
    struct plg_plan *plan = plg_run_plan_at(demand->run, 1, &last);
    const struct plg_env *env =
        plg_family_of(plan->task->type) == &plg_pg_family ? plan->task->model : NULL;
    const bool sampled = env && !env->mdp && !env->lqr && !env->slow;
    plg_plan_release(plan);
    size_t missing = 0;
    for (size_t i = 0; sampled && i < loop->count; i++)
        missing += !plg_run_measured(demand->run, loop->probe, loop->updates[i]);
    return missing >= 2 * width ? width : 1;
}

enum plg_status plg_demand_meet(const struct plg_demand *demand, const struct plg_work *work,
                                struct plg_error *error)
{
    if (!demand->column.probe)
        return PLG_OK;
    const struct plg_standing standing = plg_run_standing(demand->run);
    const uint32_t end = standing.end, ends[] = {standing.update, end, end > 0};
    const unsigned level = finest_level(demand, end);
    struct point_loop loop = {.probe = demand->column.probe, .work = *work};
    for (size_t k = first_point(demand, end, level); k <= end;
         k += spacing(demand, end, level, k)) {
        if (!PLG_RESERVE(loop.updates, loop.count)) {
            free(loop.updates);
            return PLG_NO_MEMORY(error);
        }
        loop.updates[loop.count++] = (uint32_t)k;
    }
    const size_t width = points_at_once(demand, &loop);
    loop.work.pool = width > 1 ? NULL : work->pool;
    for (size_t i = 0; i < width; i++)
        loop.workers[i].replay.run = demand->run;
    plg_parallel(work, loop.count, width, measure_point, &loop);
    free(loop.updates);

    enum plg_status status = PLG_OK;
    for (size_t i = 0; i < width; i++)
        if (loop.workers[i].error.status != PLG_OK)
            status = (*error = loop.workers[i].error).status;
    const struct plg_work rest = plg_work_part(work, loop.count, loop.count + 1);
    for (size_t i = 0; status == PLG_OK && i < (demand->dear ? 1 : PLG_COUNT_OF(ends)); i++)
        status =
            plg_replay_measure_point(&loop.workers[0].replay, loop.probe, ends[i], &rest, error);
    for (size_t i = 0; i < width; i++)
        plg_replay_free(&loop.workers[i].replay);
    return status;
}
