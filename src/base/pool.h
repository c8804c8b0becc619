/* One pool of threads runs prioritised jobs, and lends idle threads to parallel loops. */
#ifndef PLG_BASE_POOL_H
#define PLG_BASE_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum { PLG_MAX_THREADS = 256 };

struct plg_pool;

/* What a long computation is given. Zeroed, it runs on the calling thread and is never stopped. */
struct plg_work {
    struct plg_pool *pool;
    const atomic_bool *cancel;
    _Atomic double *progress; /* of the whole command, from 0 to 1; may be NULL */
    double from, share;       /* the stretch of that progress which this work makes */
};

/* Reports that `index` of `count` like parts are done, and gives the work for the next one, which
 * may be parted in its turn. Progress never goes back. */
static inline struct plg_work plg_work_part(const struct plg_work *work, size_t index, size_t count)
{
    struct plg_work part = *work;
    part.share /= (double)count;
    part.from += (double)index * part.share;
    if (part.progress && !(*part.progress >= part.from))
        *part.progress = part.from;
    return part;
}

enum plg_priority { PLG_PRIORITY_BACKGROUND, PLG_PRIORITY_TRAINING, PLG_PRIORITY_COMMAND };

/* A job runs in slices, so that with any number of threads a more urgent one soon gets its turn.
 * Embed it in a struct of your own. Jobs of one priority take turns. */
struct plg_job {
    /* Returns true when the job is over. A cancelled job still gets slices until it says so. */
    bool (*slice)(struct plg_job *job, const struct plg_work *work);
    enum plg_priority priority;
    double not_before; /* on plg_clock(); a slice may set it to pace itself */
    /* The pool's own: */
    atomic_bool cancel, busy;
    struct plg_job *next;
};

/* Both hooks may be NULL, and are called on the pool's threads. */
struct plg_pool_hooks {
    void (*thread_started)(void *context);
    void (*job_ended)(void *context);
    void *context;
};

/* 0 threads means one for each processor that may be used. There is only one if OpenBLAS is not
 * thread-safe. Also holds OpenBLAS to one thread. */
enum plg_status plg_pool_alloc(size_t threads, const struct plg_pool_hooks *hooks,
                               struct plg_pool **pool, struct plg_error *error);
void plg_pool_free(struct plg_pool *pool);            /* every job must have ended */
size_t plg_pool_threads(const struct plg_pool *pool); /* 1 for NULL */

void plg_job_submit(struct plg_pool *pool, struct plg_job *job);
void plg_job_cancel(struct plg_pool *pool, struct plg_job *job); /* does not wait */
void plg_job_wait(struct plg_pool *pool, struct plg_job *job);
bool plg_job_busy(const struct plg_job *job); /* once false, the job may be freed */

/* Calls body for each index below count, on up to `width` threads, the caller among them. No two
 * calls at once share a `worker`, which is below `width`. */
typedef void plg_loop_body(void *context, size_t index, size_t worker);
void plg_parallel(const struct plg_work *work, size_t count, size_t width, plg_loop_body *body,
                  void *context);

/* For a kernel that cannot fail, but may give up: its caller then checks the work. Takes NULL. */
static inline bool plg_cancelled(const atomic_bool *cancel)
{
    return cancel && atomic_load_explicit(cancel, memory_order_relaxed);
}

static inline enum plg_status plg_work_check(const struct plg_work *work, struct plg_error *error)
{
    if (plg_cancelled(work->cancel))
        return PLG_FAIL(error, PLG_CANCELLED, "stopped");
    return PLG_OK;
}

/* Seconds on a steady clock. */
double plg_clock(void);

#endif
