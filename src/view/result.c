#include "view/result.h"

#include <stdlib.h>
#include <string.h>

/* While a run trains, a pane's results take at most one part in this many of a thread's time. */
enum { DUTY = 20 };
/* The seconds between frames of a pane that waits for its first result. */
static const double TICK = 0.2;

void plg_pane_result_compute(struct plg_pane_result *cached, const struct plg_work *work)
{
    const double started = plg_clock();
    struct plg_replay replay = {.run = cached->run};
    enum plg_status status =
        plg_replay_seek(&replay, cached->update, cached->pane->stance, work, &cached->error);
    if (status == PLG_OK)
        status = cached->pane->compute(&replay, cached->variant, work, &cached->arena,
                                       &cached->result, &cached->error);
    plg_replay_free(&replay);
    cached->error.status = status;
    cached->over = status != PLG_CANCELLED;
    cached->rested = started + DUTY * (plg_clock() - started);
}

static bool slice(struct plg_job *job, const struct plg_work *work)
{
    plg_pane_result_compute((struct plg_pane_result *)job, work);
    return true;
}

void plg_pane_result_free(struct plg_pane_result *cached)
{
    if (!cached)
        return;
    plg_arena_free(&cached->arena);
    plg_plan_release(cached->plan);
    plg_run_release(cached->run);
    free(cached);
}

struct plg_pane_cache *plg_view_cache(const struct plg_view *view, const struct plg_pane *pane)
{
    struct plg_pane_cache *cache = view->caches;
    while (cache->pane && cache->pane != pane)
        cache++;
    return cache;
}

void plg_pane_cache_keep(struct plg_pane_cache *cache, struct plg_pane_result *cached)
{
    struct plg_pane_result *unwanted = cached->over ? cache->latest : cached;
    cache->latest = cached->over ? cached : cache->latest;
    plg_pane_result_free(unwanted);
}

void plg_pane_cache_clear(struct plg_pane_cache *cache, struct plg_pool *pool)
{
    if (cache->pending) {
        plg_job_cancel(pool, &cache->pending->job);
        plg_job_wait(pool, &cache->pending->job);
    }
    plg_pane_result_free(cache->pending);
    plg_pane_result_free(cache->latest);
    cache->pending = cache->latest = NULL;
}

struct pane_question {
    uint32_t update, variant;
    const void *data;
    size_t size;
};

static struct plg_pane_result *result_alloc(const struct plg_scene *scene,
                                            struct pane_question question)
{
    struct plg_pane_result *cached = malloc(sizeof *cached);
    if (cached)
        *cached =
            (struct plg_pane_result){.job = {.slice = slice, .priority = PLG_PRIORITY_TRAINING},
                                     .pane = scene->pane,
                                     .run = plg_run_retain(scene->run),
                                     .plan = plg_plan_retain(scene->run->plan),
                                     .update = question.update,
                                     .variant = question.variant,
                                     .asked = plg_clock()};
    if (cached && question.data && (cached->result = PLG_NEW(&cached->arena, char, question.size)))
        memcpy(cached->result, question.data, question.size);
    return cached;
}

static void request(const struct plg_scene *scene, struct plg_pane_cache *cache,
                    struct pane_question question)
{
    struct plg_page *page = scene->page;
    struct plg_pool *pool = scene->view->lab->pool;
    const bool training = plg_run_standing(scene->run).training;
    if (scene->medium != PLG_ON_SCREEN) {
        for (size_t i = 0; i < page->result_count; i++)
            if (page->results[i]->pane == scene->pane)
                return;
        if (page->result_count < PLG_COUNT_OF(page->results) &&
            (page->results[page->result_count] = result_alloc(scene, question)))
            page->result_count++;
    } else if (cache->pending) {
        const struct plg_pane_result *pending = cache->pending;
        if (pending->run != scene->run || (!training && pending->update != question.update))
            plg_job_cancel(pool, &cache->pending->job);
    } else if ((cache->pending = result_alloc(scene, question))) {
        if (training && cache->latest && cache->latest->run == scene->run)
            cache->pending->job.not_before = cache->latest->rested;
        plg_job_submit(pool, &cache->pending->job);
    }
}

static void say_waiting(const struct plg_scene *scene, const struct plg_pane_result *pending,
                        struct plg_figure *figure)
{
    const double waited =
        pending && scene->medium == PLG_ON_SCREEN ? plg_clock() - pending->asked : 0;
    plg_text_add(&figure->message, waited < TICK ? "…" : "working, %.1f s", waited);
    plg_scene_again(scene, TICK);
}

const void *plg_scene_result(const struct plg_scene *scene, uint32_t update, uint32_t variant,
                             struct plg_figure *figure)
{
    return plg_scene_answer(scene, update, variant, NULL, 0, figure);
}

const void *plg_scene_answer(const struct plg_scene *scene, uint32_t update, uint32_t variant,
                             const void *question, size_t size, struct plg_figure *figure)
{
    struct plg_pane_cache *cache = plg_view_cache(scene->view, scene->pane);
    if (cache->pending && !plg_job_busy(&cache->pending->job)) {
        plg_pane_cache_keep(cache, cache->pending);
        cache->pending = NULL;
    }
    const struct plg_pane_result *latest =
        cache->latest && cache->latest->run == scene->run ? cache->latest : NULL;
    if (!latest || latest->plan != scene->run->plan || latest->update != update ||
        latest->variant != variant)
        request(scene, cache, (struct pane_question){update, variant, question, size});
    if (latest && latest->error.status == PLG_OK)
        return latest->result;
    if (figure && latest)
        plg_text_add(&figure->message, "%s", latest->error.message);
    else if (figure)
        say_waiting(scene, cache->pending, figure);
    return NULL;
}
