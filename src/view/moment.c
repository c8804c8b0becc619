#include "view/moment.h"

#include <stdlib.h>
#include <string.h>

#include "view/choice.h"
#include "view/kept_report.h"
#include "view/result.h"
#include "view/seeds.h"

static void add_run(struct plg_moment *moment, struct plg_run *run)
{
    moment->runs[moment->run_count++] = (struct plg_moment_run){
        plg_run_retain(run), plg_plan_retain(run->plan), plg_run_standing(run)};
}

static bool has_task(const struct plg_moment *moment, const struct plg_task *task)
{
    for (size_t i = 0; i < moment->run_count; i++)
        if (plg_tasks_alike(moment->runs[i].plan->task, task))
            return true;
    return false;
}

/* The latest runs on the current task, and the latest on each other task that is asked for. */
static void add_runs(struct plg_moment *moment, const struct plg_view *view,
                     struct plg_run_filter filter)
{
    const struct plg_lab *lab = view->lab;
    size_t runs = view->params.runs - 1, tasks = view->params.tasks - 1;
    add_run(moment, lab->current);
    for (size_t i = lab->run_count; i-- > 0 && runs + tasks > 0;) {
        struct plg_run *run = lab->runs[i];
        if (run == lab->current || plg_run_standing(run).end == 0 ||
            !filter.admits(run, filter.context))
            continue;
        const struct plg_task *task = run->plan->task;
        if (runs > 0 && plg_tasks_alike(task, lab->current->plan->task)) {
            add_run(moment, run);
            runs--;
        } else if (tasks > 0 && !has_task(moment, task)) {
            add_run(moment, run);
            tasks--;
        }
    }
}

/* The animation stands beside the first pane, as it does on the screen. */
static void add_panes(struct plg_moment *moment, struct plg_view *view)
{
    struct plg_text chosen = {0};
    plg_view_panes(view, &chosen);
    moment->featured = view->featured.panes.length > 0;
    const char *list = plg_text_string(&chosen), *rest = list + strcspn(list, " ");
    plg_text_add(&moment->panes, "%.*s%s%s", (int)(rest - list), list,
                 view->params.watch && !moment->featured ? " watch" : "", rest);
    plg_text_free(&chosen);
}

/* Curves are empty before the first update, but other panes are not. */
static bool is_blank(const struct plg_moment *moment)
{
    if (moment->runs->standing.end > 0)
        return false;
    struct plg_choice choice;
    struct plg_error error;
    const struct plg_pane *pane;
    for (const char *list = plg_text_string(&moment->panes); plg_choice_next(&list, &choice);)
        if (plg_pane_find(moment->runs->run->solver, choice.name, &pane, &error) == PLG_OK &&
            pane != &plg_pane_of_metrics)
            return false;
    return true;
}

struct plg_moment *plg_moment_take(struct plg_view *view, struct plg_run_filter filter)
{
    struct plg_moment *moment = calloc(1, sizeof *moment);
    struct plg_error error;
    if (!moment)
        return NULL;
    moment->references = 1;
    plg_view_read(view);
    add_panes(moment, view);
    add_runs(moment, view, filter);
    if (is_blank(moment) || plg_view_alloc(&moment->lab, &moment->view, &error) != PLG_OK) {
        plg_moment_release(moment);
        return NULL;
    }
    plg_config_merge(&moment->lab.view, &view->lab->view);
    plg_config_unset(&moment->lab.view, "layout");
    plg_kept_reports_share(view, moment->view);
    if ((moment->group = plg_view_group(view))) {
        plg_group_retain(moment->group);
        moment->lab.groups = &moment->group;
        moment->lab.group_count = 1;
    }
    return moment;
}

struct plg_moment *plg_moment_retain(struct plg_moment *moment)
{
    moment->references++;
    return moment;
}

void plg_moment_release(struct plg_moment *moment)
{
    if (!moment || --moment->references > 0)
        return;
    plg_view_free(moment->view);
    for (size_t i = 0; i < moment->run_count; i++) {
        plg_run_release(moment->runs[i].run);
        plg_plan_release(moment->runs[i].plan);
    }
    plg_group_release(moment->group);
    plg_config_free(&moment->lab.view);
    plg_text_free(&moment->panes);
    free(moment);
}

static bool holds_all(const struct plg_config *config, const struct plg_config *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        if (!plg_config_is(config, entries->entries[i].key, entries->entries[i].value))
            return false;
    return true;
}

bool plg_moments_alike(const struct plg_moment *a, const struct plg_moment *b)
{
    return a->runs->run == b->runs->run && a->runs->standing.update == b->runs->standing.update &&
           a->runs->standing.end == b->runs->standing.end && a->group == b->group &&
           strcmp(plg_text_string(&a->panes), plg_text_string(&b->panes)) == 0 &&
           a->lab.view.count == b->lab.view.count && holds_all(&a->lab.view, &b->lab.view) &&
           plg_kept_reports_same(a->view, b->view);
}

enum plg_status plg_moment_open(struct plg_moment *moment, struct plg_view **view,
                                struct plg_error *error)
{
    struct plg_lab *lab = &moment->lab;
    if (!(lab->runs = calloc(moment->run_count, sizeof(struct plg_run *))))
        return PLG_NO_MEMORY(error);
    for (size_t i = moment->run_count; i-- > 0; lab->run_count++) {
        const struct plg_moment_run *past = &moment->runs[i];
        PLG_TRY(plg_run_clone_past(past->run, past->plan, past->standing, &lab->current, error));
        lab->runs[lab->run_count] = lab->current;
    }
    *view = moment->view;
    return PLG_OK;
}

void plg_moment_close(struct plg_moment *moment)
{
    struct plg_lab *lab = &moment->lab;
    for (struct plg_pane_cache *cache = moment->view->caches; cache->pane; cache++)
        plg_pane_cache_clear(cache, NULL);
    while (lab->run_count > 0)
        plg_run_release(lab->runs[--lab->run_count]);
    free(lab->runs);
    lab->runs = NULL;
    lab->current = NULL;
}
