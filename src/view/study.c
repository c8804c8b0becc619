#include "view/study.h"

#include <stdlib.h>

/* While a run trains, a pane's studies take at most one part in this many of a thread's time. */
enum { DUTY = 20 };

void plg_study_perform(struct plg_study *study, const struct plg_work *work)
{
    const double started = plg_clock();
    struct plg_replay replay = {.run = study->run};
    enum plg_status status =
        plg_replay_seek(&replay, study->update, study->pane->stance, work, &study->error);
    if (status == PLG_OK)
        status = study->pane->study(&replay, study->variant, work, &study->arena, &study->result,
                                    &study->error);
    plg_replay_free(&replay);
    study->error.status = status;
    study->over = status != PLG_CANCELLED;
    study->rested = started + DUTY * (plg_clock() - started);
}

static bool slice(struct plg_job *job, const struct plg_work *work)
{
    plg_study_perform((struct plg_study *)job, work);
    return true;
}

void plg_study_free(struct plg_study *study)
{
    if (!study)
        return;
    plg_arena_free(&study->arena);
    plg_plan_release(study->plan);
    plg_run_release(study->run);
    free(study);
}

struct plg_slot *plg_view_slot(const struct plg_view *view, const struct plg_pane *pane)
{
    struct plg_slot *slot = view->slots;
    while (slot->pane && slot->pane != pane)
        slot++;
    return slot;
}

void plg_slot_keep(struct plg_slot *slot, struct plg_study *study)
{
    struct plg_study *unwanted = study->over ? slot->latest : study;
    slot->latest = study->over ? study : slot->latest;
    plg_study_free(unwanted);
}

void plg_slot_clear(struct plg_slot *slot, struct plg_pool *pool)
{
    if (slot->pending) {
        plg_job_cancel(pool, &slot->pending->job);
        plg_job_wait(pool, &slot->pending->job);
    }
    plg_study_free(slot->pending);
    plg_study_free(slot->latest);
    slot->pending = slot->latest = NULL;
}

static struct plg_study *study_alloc(const struct plg_scene *scene, uint32_t update,
                                     uint32_t variant)
{
    struct plg_study *study = malloc(sizeof *study);
    if (study)
        *study = (struct plg_study){.job = {.slice = slice, .priority = PLG_PRIORITY_TRAINING},
                                    .pane = scene->pane,
                                    .run = plg_run_retain(scene->run),
                                    .plan = plg_plan_retain(scene->run->plan),
                                    .update = update,
                                    .variant = variant};
    return study;
}

static void request(const struct plg_scene *scene, struct plg_slot *slot, uint32_t update,
                    uint32_t variant)
{
    struct plg_page *page = scene->page;
    struct plg_pool *pool = scene->view->lab->pool;
    const bool training = plg_run_standing(scene->run).training;
    if (scene->medium != PLG_ON_SCREEN) {
        if (page->study_count < PLG_COUNT_OF(page->studies) &&
            (page->studies[page->study_count] = study_alloc(scene, update, variant)))
            page->study_count++;
    } else if (slot->pending) {
        const struct plg_study *pending = slot->pending;
        if (pending->run != scene->run || (!training && pending->update != update))
            plg_job_cancel(pool, &slot->pending->job);
    } else if ((slot->pending = study_alloc(scene, update, variant))) {
        if (training && slot->latest && slot->latest->run == scene->run)
            slot->pending->job.not_before = slot->latest->rested;
        plg_job_submit(pool, &slot->pending->job);
    }
}

const void *plg_scene_study(const struct plg_scene *scene, uint32_t update, uint32_t variant,
                            struct plg_figure *figure)
{
    struct plg_slot *slot = plg_view_slot(scene->view, scene->pane);
    if (slot->pending && !plg_job_busy(&slot->pending->job)) {
        plg_slot_keep(slot, slot->pending);
        slot->pending = NULL;
    }
    const struct plg_study *latest =
        slot->latest && slot->latest->run == scene->run ? slot->latest : NULL;
    if (!latest || latest->plan != scene->run->plan || latest->update != update ||
        latest->variant != variant)
        request(scene, slot, update, variant);
    if (latest && latest->error.status == PLG_OK)
        return latest->result;
    if (figure)
        plg_text_add(&figure->message, "%s", latest ? latest->error.message : "…");
    return NULL;
}
