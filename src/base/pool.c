#include "base/pool.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "base/processors.h"

/* Waking a thread takes longer than the gap between two batches, so a helper lingers this long. */
static const double LINGER_SECONDS = 300e-6;
/* A background slice keeps its thread from the loops that come meanwhile. While loops go on coming,
 * it then rests this many times the time that they lost. */
static const double BACKGROUND_REST = 25, LOOPS_OVER_SECONDS = 0.1;
static const double LONGEST_SLEEP_SECONDS = 3600; /* any wait fits a time_t */
enum { STACK_BYTES = 8 << 20 };

struct loop {
    plg_loop_body *body;
    void *context;
    size_t count, width, joined;
    atomic_size_t taken, helping;
    struct loop *next;
};

struct plg_pool {
    pthread_mutex_t lock;
    pthread_cond_t work_came, job_ended;
    atomic_uint news; /* changes whenever work comes */
    struct plg_job *jobs;
    struct loop *loops;
    struct plg_pool_hooks hooks;
    double loop_seconds, last_loop, background_rested;
    bool closing;
    size_t thread_count;
    pthread_t threads[];
};

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double plg_clock(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static void announce(struct plg_pool *pool)
{
    atomic_fetch_add(&pool->news, 1);
    pthread_cond_broadcast(&pool->work_came);
}

static void enqueue(struct plg_pool *pool, struct plg_job *job)
{
    struct plg_job **link = &pool->jobs;
    while (*link && (*link)->priority >= job->priority)
        link = &(*link)->next;
    job->next = *link;
    *link = job;
}

/* Takes the most urgent job that is due; otherwise gives the time until one is. */
static struct plg_job *dequeue(struct plg_pool *pool, double *wait)
{
    const double now = plg_clock();
    *wait = INFINITY;
    for (struct plg_job **link = &pool->jobs; *link; link = &(*link)->next) {
        struct plg_job *job = *link;
        const double rested = fmin(pool->background_rested, pool->last_loop + LOOPS_OVER_SECONDS);
        const double due =
            fmax(job->not_before, job->priority == PLG_PRIORITY_BACKGROUND ? rested : 0);
        if (due <= now || atomic_load(&job->cancel)) {
            *link = job->next;
            return job;
        }
        *wait = fmin(*wait, due - now);
    }
    return NULL;
}

static void run_slice(struct plg_pool *pool, struct plg_job *job)
{
    /* Background work stays on one thread, and leaves the others to whatever comes. */
    const struct plg_work work = {.pool = job->priority == PLG_PRIORITY_BACKGROUND ? NULL : pool,
                                  .cancel = &job->cancel};
    const double loop_seconds = pool->loop_seconds;
    pthread_mutex_unlock(&pool->lock);
    const bool over = job->slice(job, &work);
    pthread_mutex_lock(&pool->lock);
    const double lost = (pool->loop_seconds - loop_seconds) / (double)pool->thread_count;
    if (job->priority == PLG_PRIORITY_BACKGROUND)
        pool->background_rested = plg_clock() + BACKGROUND_REST * lost;
    if (!over) {
        enqueue(pool, job);
        if (pool->jobs->next) /* this thread may take another job, and leave this one waiting */
            announce(pool);
        return;
    }
    atomic_store(&job->busy, false);
    pthread_cond_broadcast(&pool->job_ended);
    if (pool->hooks.job_ended)
        pool->hooks.job_ended(pool->hooks.context);
}

static void run_loop(struct loop *loop, size_t worker)
{
    for (size_t index; (index = atomic_fetch_add(&loop->taken, 1)) < loop->count;)
        loop->body(loop->context, index, worker);
}

/* Sleeping on the lock would cost more than the few instructions for which it is held. */
static void lock_eagerly(struct plg_pool *pool)
{
    while (pthread_mutex_trylock(&pool->lock) != 0)
        sched_yield();
}

static bool help_a_loop(struct plg_pool *pool)
{
    struct loop *loop = pool->loops;
    while (loop && (loop->joined == loop->width || atomic_load(&loop->taken) >= loop->count))
        loop = loop->next;
    if (!loop)
        return false;
    const size_t worker = loop->joined++;
    const unsigned news = atomic_load(&pool->news);
    const bool other_work = pool->loops->next != NULL;
    atomic_fetch_add(&loop->helping, 1);
    pthread_mutex_unlock(&pool->lock);
    run_loop(loop, worker);
    atomic_fetch_sub(&loop->helping, 1);
    const double until = plg_clock() + LINGER_SECONDS;
    while (!other_work && atomic_load(&pool->news) == news && plg_clock() < until)
        sched_yield();
    lock_eagerly(pool);
    return true;
}

static void sleep_for(struct plg_pool *pool, double seconds)
{
    const double until = seconds_on(CLOCK_REALTIME) + fmin(seconds, LONGEST_SLEEP_SECONDS);
    const struct timespec deadline = {(time_t)until, (long)(1e9 * (until - floor(until)))};
    pthread_cond_timedwait(&pool->work_came, &pool->lock, &deadline);
}

static void *serve(void *argument)
{
    struct plg_pool *pool = argument;
    if (pool->hooks.thread_started)
        pool->hooks.thread_started(pool->hooks.context);
    pthread_mutex_lock(&pool->lock);
    plg_blas_hold_thread();
    while (!pool->closing) {
        /* Jobs come before loops, but a loop comes before background work. */
        const bool urgent = pool->jobs && pool->jobs->priority > PLG_PRIORITY_BACKGROUND &&
                            pool->jobs->not_before <= plg_clock();
        if (!urgent && help_a_loop(pool))
            continue;
        double wait;
        struct plg_job *job = dequeue(pool, &wait);
        if (job)
            run_slice(pool, job);
        else
            sleep_for(pool, wait);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

enum plg_status plg_pool_alloc(size_t threads, const struct plg_pool_hooks *hooks,
                               struct plg_pool **pool, struct plg_error *error)
{
    if (threads > PLG_MAX_THREADS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "at most %d threads are allowed", PLG_MAX_THREADS);
    if (threads == 0)
        threads = (size_t)fmin((double)plg_processor_count(), PLG_MAX_THREADS);
    if (!plg_blas_is_thread_safe())
        threads = 1;
    struct plg_pool *made = calloc(1, sizeof *made + threads * sizeof(pthread_t));
    if (!made)
        return PLG_NO_MEMORY(error);
    plg_blas_hold_process();
    if (hooks)
        made->hooks = *hooks;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->work_came, NULL);
    pthread_cond_init(&made->job_ended, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (made->thread_count < threads &&
           pthread_create(&made->threads[made->thread_count], &attributes, serve, made) == 0)
        made->thread_count++;
    pthread_attr_destroy(&attributes);
    if (made->thread_count < threads) {
        plg_pool_free(made);
        return PLG_FAIL(error, PLG_TOO_LARGE, "cannot start %zu threads", threads);
    }
    *pool = made;
    return PLG_OK;
}

void plg_pool_free(struct plg_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->job_ended);
    pthread_cond_destroy(&pool->work_came);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t plg_pool_threads(const struct plg_pool *pool)
{
    return pool ? pool->thread_count : 1;
}

void plg_job_submit(struct plg_pool *pool, struct plg_job *job)
{
    pthread_mutex_lock(&pool->lock);
    atomic_store(&job->cancel, false);
    atomic_store(&job->busy, true);
    enqueue(pool, job);
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
}

void plg_job_cancel(struct plg_pool *pool, struct plg_job *job)
{
    pthread_mutex_lock(&pool->lock);
    atomic_store(&job->cancel, true);
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
}

void plg_job_wait(struct plg_pool *pool, struct plg_job *job)
{
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(&job->busy))
        pthread_cond_wait(&pool->job_ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

bool plg_job_busy(const struct plg_job *job)
{
    return atomic_load(&job->busy);
}

void plg_parallel(const struct plg_work *work, size_t count, size_t width, plg_loop_body *body,
                  void *context)
{
    struct plg_pool *pool = work->pool;
    const size_t threads = plg_pool_threads(pool);
    struct loop loop = {.body = body, .context = context, .count = count, .joined = 1};
    loop.width = width < threads ? width : threads;
    if (!pool || count < 2 || loop.width < 2) {
        run_loop(&loop, 0);
        return;
    }
    const double started = plg_clock();
    lock_eagerly(pool);
    loop.next = pool->loops;
    pool->loops = &loop;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);

    run_loop(&loop, 0);

    lock_eagerly(pool);
    struct loop **link = &pool->loops;
    while (*link != &loop)
        link = &(*link)->next;
    *link = loop.next;
    pool->last_loop = plg_clock();
    pool->loop_seconds += pool->last_loop - started;
    pthread_mutex_unlock(&pool->lock);
    while (atomic_load(&loop.helping) > 0)
        sched_yield();
}
