#include "group/jobs.h"

#include <stdlib.h>

static const double SLICE_SECONDS = 4e-3, WAIT_SECONDS = 2e-3, QUICK_SECONDS = 2e-5;
enum { QUICK_STEPS = 15 };

static bool take_trial(struct plg_group_worker *worker, size_t index, size_t threads)
{
    struct plg_group *group = worker->jobs->group;
    const size_t row = index % group->row_count, seed = index / group->row_count;
    struct plg_trial *trial = &group->rows[row].trials[seed];
    if (trial->over)
        return false;
    worker->active = (struct plg_active_trial){.group = group,
                                               .row_spec = &worker->jobs->spec->rows[row],
                                               .row = &group->rows[row],
                                               .trial = trial,
                                               .seed = plg_group_seed(group, seed),
                                               .workers = threads};
    return true;
}

static bool take_next(struct plg_group_worker *worker)
{
    struct plg_group_jobs *jobs = worker->jobs;
    const size_t count = plg_group_trials(jobs->group), threads = plg_pool_threads(jobs->pool);
    for (size_t index; (index = jobs->next++) < count;)
        if (take_trial(worker, index, count - index <= threads ? threads : 1))
            return true;
    return false;
}

/* Rows may differ a hundredfold in cost, so each one's points count for the time that they take. A
 * row that has not begun is taken to be like the others. */
static double share_done(const struct plg_group_jobs *jobs)
{
    double spent = 0, points = 0, ahead = 0, untimed = 0;
    for (size_t row = 0; row < jobs->group->row_count; row++) {
        const struct plg_row_effort *effort = &jobs->efforts[row];
        const double done = (double)effort->points, left = (double)effort->points_left;
        const double time = (double)effort->nanoseconds + 1;
        spent += time;
        points += done;
        ahead += done > 0 ? left * time / done : 0;
        untimed += done > 0 ? 0 : left;
    }
    ahead += untimed * spent / (points + 1);
    return jobs->share_before + (1 - jobs->share_before) * spent / (spent + ahead);
}

static void report(struct plg_group_jobs *jobs)
{
    struct plg_group *group = jobs->group;
    group->progress = group->trained == plg_group_trials(group) ? 1 : share_done(jobs);
    group->seconds = plg_clock() - jobs->started;
    if (jobs->progress)
        *jobs->progress = group->progress;
}

static void fail(struct plg_group_worker *worker, const struct plg_error *error)
{
    struct plg_group_jobs *jobs = worker->jobs;
    if (error->status == PLG_CANCELLED || atomic_exchange(&jobs->failed, true))
        return;
    jobs->error = *error;
    plg_error_prefix(&jobs->error, "%.80s, seed %u: ", worker->active.row_spec->label,
                     worker->active.seed);
    plg_group_jobs_cancel(jobs);
}

/* Reading the clock would be a tenth of the work on a bandit, so it waits while steps are quick. */
struct pacer {
    double began, spent;
    unsigned unread; /* steps until the next reading */
};

static bool has_time(struct pacer *pacer)
{
    if (pacer->unread > 0) {
        pacer->unread--;
        return true;
    }
    const double spent = plg_clock() - pacer->began;
    pacer->unread = pacer->spent > 0 && spent - pacer->spent < QUICK_SECONDS ? QUICK_STEPS : 0;
    pacer->spent = spent;
    return spent < SLICE_SECONDS;
}

/* Advances the trial until it or the slice is over. Returns false if the jobs are to stop. */
static bool train_trial(struct plg_group_worker *worker, struct pacer pacer,
                        const struct plg_work *work)
{
    struct plg_active_trial *active = &worker->active;
    struct plg_row_effort *effort = &worker->jobs->efforts[active->row - active->group->rows];
    const double began = plg_clock();
    const size_t before = active->filled;
    struct plg_error error;
    bool goes_on;
    do {
        goes_on = !worker->jobs->failed && plg_work_check(work, &error) == PLG_OK;
        if (goes_on && !(goes_on = plg_active_trial_advance(active, work, &error) == PLG_OK))
            fail(worker, &error);
    } while (goes_on && !active->trial->over && has_time(&pacer));
    effort->nanoseconds += (uint64_t)(1e9 * (plg_clock() - began));
    effort->points += active->filled - before;
    effort->points_left -= active->filled - before;
    return goes_on;
}

/* Works for one slice. Returns true when it has no more to do. */
static bool train_slice(struct plg_group_worker *worker, const struct plg_work *work,
                        bool takes_more)
{
    struct plg_active_trial *active = &worker->active;
    const struct pacer pacer = {.began = plg_clock()};
    bool done = false;
    while (!done && plg_clock() - pacer.began < SLICE_SECONDS) {
        if ((done = !active->trial && !(takes_more && take_next(worker))))
            break;
        done = !train_trial(worker, pacer, work);
        if (active->trial->over)
            plg_active_trial_free(active);
    }
    report(worker->jobs);
    return done;
}

static bool leave(struct plg_group_worker *worker)
{
    plg_active_trial_free(&worker->active);
    if (--worker->jobs->working == 0)
        worker->jobs->group->training = false;
    return true;
}

static bool lead_slice(struct plg_job *job, const struct plg_work *work)
{
    struct plg_group_worker *worker = (struct plg_group_worker *)job;
    if (!train_slice(worker, work, false))
        return false;
    worker->jobs->leading = false;
    return leave(worker);
}

static bool worker_slice(struct plg_job *job, const struct plg_work *work)
{
    struct plg_group_worker *worker = (struct plg_group_worker *)job;
    if (worker->jobs->leading && !job->cancel) {
        job->not_before = plg_clock() + WAIT_SECONDS;
        return false;
    }
    return train_slice(worker, work, true) && leave(worker);
}

enum plg_status plg_group_jobs_alloc(struct plg_group *group, const struct plg_group_spec *spec,
                                     struct plg_pool *pool, bool lead, struct plg_group_jobs **jobs,
                                     struct plg_error *error)
{
    const size_t threads = plg_pool_threads(pool), trials = plg_group_trials(group);
    const size_t count = (threads < trials ? threads : trials) + lead;
    struct plg_group_jobs *made = calloc(1, sizeof *made + count * sizeof made->workers[0]);
    struct plg_row_effort *efforts = calloc(group->row_count, sizeof *efforts);
    if (!made || !efforts) {
        free(made);
        free(efforts);
        return PLG_NO_MEMORY(error);
    }
    made->efforts = efforts;
    made->group = plg_group_retain(group);
    made->spec = spec;
    made->pool = pool;
    made->started = plg_clock() - group->seconds;
    made->share_before = (double)group->trained / (double)trials;
    made->working = made->worker_count = count;
    for (size_t i = 0; i < count; i++)
        made->workers[i] = (struct plg_group_worker){
            .job = {.slice = worker_slice, .priority = PLG_PRIORITY_TRAINING}, .jobs = made};
    /* Earlier jobs may have left these half done. */
    for (size_t i = 0; i < trials; i++)
        if (!group->rows[0].trials[i].over) {
            group->rows[0].trials[i].filled = 0;
            efforts[i / group->params.seeds].points_left += group->params.points + 1;
        }
    if (lead) {
        made->workers[0].job.slice = lead_slice;
        made->leading = take_trial(&made->workers[0], made->next++, threads);
    }
    group->training = true;
    *jobs = made;
    return PLG_OK;
}

void plg_group_jobs_submit(struct plg_group_jobs *jobs)
{
    for (size_t i = 0; i < jobs->worker_count; i++)
        plg_job_submit(jobs->pool, &jobs->workers[i].job);
}

void plg_group_jobs_cancel(struct plg_group_jobs *jobs)
{
    for (size_t i = 0; i < jobs->worker_count; i++)
        plg_job_cancel(jobs->pool, &jobs->workers[i].job);
}

void plg_group_jobs_wait(struct plg_group_jobs *jobs)
{
    for (size_t i = 0; i < jobs->worker_count; i++)
        plg_job_wait(jobs->pool, &jobs->workers[i].job);
}

void plg_group_jobs_free(struct plg_group_jobs *jobs)
{
    if (!jobs)
        return;
    plg_group_jobs_cancel(jobs);
    plg_group_jobs_wait(jobs);
    jobs->group->training = false;
    plg_group_release(jobs->group);
    free(jobs->efforts);
    free(jobs);
}

enum plg_status plg_group_train(struct plg_group *group, const struct plg_group_spec *spec,
                                struct plg_pool *pool, struct plg_error *error)
{
    struct plg_group_jobs *jobs;
    PLG_TRY(plg_group_jobs_alloc(group, spec, pool, false, &jobs, error));
    plg_group_jobs_submit(jobs);
    plg_group_jobs_wait(jobs);
    const enum plg_status status = jobs->error.status;
    if (status != PLG_OK)
        *error = jobs->error;
    plg_group_jobs_free(jobs);
    return status;
}
