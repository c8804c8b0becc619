#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */
#include <cblas.h>
#include <criterion/criterion.h>
#include <math.h>
#include <sched.h>

#include "base/pool.h"

static struct plg_pool *pool_of(size_t threads)
{
    struct plg_pool *pool;
    struct plg_error error;
    cr_assert_eq(plg_pool_alloc(threads, NULL, &pool, &error), PLG_OK);
    return pool;
}

#ifdef __linux__
Test(pool, has_a_thread_for_each_processor_that_it_may_use)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    struct plg_pool *pool = pool_of(0);
    cr_assert_eq(plg_pool_threads(pool), 1);
    plg_pool_free(pool);
}
#endif

/* These take the place of OpenBLAS's own, so that a test can play each of its builds. */
static int blas_kind = OPENBLAS_THREAD;
static char blas_build[32];

int openblas_get_parallel(void)
{
    return blas_kind;
}

char *openblas_get_config(void)
{
    return blas_build;
}

Test(pool, has_one_thread_if_openblas_is_not_thread_safe)
{
    blas_kind = OPENBLAS_SEQUENTIAL;
    struct plg_pool *serial = pool_of(3);
    snprintf(blas_build, sizeof blas_build, "OpenBLAS USE_LOCKING");
    struct plg_pool *locked = pool_of(3);
    cr_assert(plg_pool_threads(serial) == 1 && plg_pool_threads(locked) == 3);
    plg_pool_free(serial);
    plg_pool_free(locked);
}

struct tally {
    int calls[100];
    atomic_int in_use[3], clashes;
};

static void count_call(void *context, size_t index, size_t worker)
{
    struct tally *tally = context;
    atomic_fetch_add(&tally->clashes, atomic_fetch_add(&tally->in_use[worker], 1));
    tally->calls[index]++;
    atomic_fetch_sub(&tally->in_use[worker], 1);
}

Test(pool, a_loop_calls_each_index_once_and_never_shares_a_worker)
{
    const struct plg_work work = {.pool = pool_of(7)};
    struct tally tally = {0};
    for (int round = 0; round < 200; round++)
        plg_parallel(&work, 100, 3, count_call, &tally);
    for (size_t i = 0; i < 100; i++)
        cr_expect_eq(tally.calls[i], 200);
    cr_expect_eq(atomic_load(&tally.clashes), 0);
    plg_pool_free(work.pool);
}

Test(pool, parts_of_parts_make_up_the_progress_and_it_never_goes_back)
{
    _Atomic double progress = NAN;
    const struct plg_work whole = {.progress = &progress, .share = 1};
    const struct plg_work second_half = plg_work_part(&whole, 1, 2);
    cr_expect_eq(atomic_load(&progress), 0.5);
    plg_work_part(&second_half, 3, 4);
    cr_expect_eq(atomic_load(&progress), 0.875);
    plg_work_part(&second_half, 0, 4);
    cr_expect_eq(atomic_load(&progress), 0.875);
}

static bool until_cancelled(struct plg_job *job, const struct plg_work *work)
{
    (void)job;
    struct plg_error error;
    return plg_work_check(work, &error) == PLG_CANCELLED;
}

static bool at_once(struct plg_job *job, const struct plg_work *work)
{
    (void)job, (void)work;
    return true;
}

Test(pool, an_urgent_job_gets_past_an_endless_one_on_one_thread, .timeout = 30)
{
    struct plg_pool *pool = pool_of(1);
    struct plg_job endless = {.slice = until_cancelled, .priority = PLG_PRIORITY_TRAINING};
    struct plg_job asleep = {.slice = at_once, .not_before = plg_clock() + 1e6};
    struct plg_job urgent = {.slice = at_once, .priority = PLG_PRIORITY_COMMAND};
    plg_job_submit(pool, &endless);
    plg_job_submit(pool, &asleep);
    plg_job_submit(pool, &urgent);
    plg_job_wait(pool, &urgent);
    cr_expect(plg_job_busy(&endless) && plg_job_busy(&asleep));
    plg_job_cancel(pool, &endless);
    plg_job_cancel(pool, &asleep);
    plg_job_wait(pool, &endless);
    plg_job_wait(pool, &asleep);
    plg_pool_free(pool);
}
