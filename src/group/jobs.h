/* The pool jobs that train the trials which a group still lacks. Each job takes one seed
 * at a time, the first seed of every row first, so that stopping leaves the rows level. Only the
 * last seeds share their updates among threads. Results do not depend on any of this. */
#ifndef PLG_GROUP_JOBS_H
#define PLG_GROUP_JOBS_H

#include "group/trial.h"

struct plg_group_worker {
    struct plg_job job;
    struct plg_group_jobs *jobs;
    struct plg_active_trial active;
};

struct plg_group_jobs {
    struct plg_group *group;
    const struct plg_group_spec *spec;
    _Atomic double *progress; /* is given the group's as well, unless NULL */
    struct plg_error error;   /* once all jobs are over: why a seed failed, which stops them all */
    /* Private: */
    struct plg_pool *pool;
    atomic_size_t next, working;
    atomic_bool leading, failed;
    double started, share_before;
    struct plg_row_effort {
        atomic_size_t points, points_left;
        atomic_uint_least64_t nanoseconds;
    } * efforts; /* what these jobs have done and have left to do, for each row */
    /* Submit every job, or call plg_group_jobs_submit(): */
    size_t worker_count;
    struct plg_group_worker workers[];
};

/* The group was made for the specification, which outlives the jobs. With `lead`, the first trial
 * has all the threads and a job of its own, whose end wakes the front end. */
enum plg_status plg_group_jobs_alloc(struct plg_group *group, const struct plg_group_spec *spec,
                                     struct plg_pool *pool, bool lead, struct plg_group_jobs **jobs,
                                     struct plg_error *error);
void plg_group_jobs_submit(struct plg_group_jobs *jobs);
void plg_group_jobs_cancel(
    struct plg_group_jobs *jobs); /* does not wait; seeds that are over are kept */
void plg_group_jobs_wait(struct plg_group_jobs *jobs);
void plg_group_jobs_free(struct plg_group_jobs *jobs); /* takes NULL; cancels and waits */

/* All of that at once, from a thread that is not the pool's. */
enum plg_status plg_group_train(struct plg_group *group, const struct plg_group_spec *spec,
                                struct plg_pool *pool, struct plg_error *error);

#endif
