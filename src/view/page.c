/* Arranging the panes, and having each draw its figure. */
#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "plot/glyph.h"
#include "view/choice.h"
#include "view/figure_options.h"
#include "view/result.h"
#include "view/series.h"
#include "view/tiling.h"
#include "view/zoom.h"

/* With so many of a task's own panes in sight, the others are not missed. */
enum { ENOUGH_PANES = 4 };

struct chosen_panes {
    bool are_own; /* the task's own, on the screen */
    size_t count;
    struct plg_choice choices[PLG_MAX_PANES];
    const struct plg_pane *panes[PLG_MAX_PANES];
};

static void add_panes(struct chosen_panes *chosen_panes, const struct plg_solver *solver,
                      const char *list, size_t most)
{
    struct plg_choice choice;
    struct plg_error error;
    while (chosen_panes->count < most && plg_choice_next(&list, &choice)) {
        const struct plg_pane **pane = &chosen_panes->panes[chosen_panes->count];
        bool wanted = plg_pane_find(solver, choice.name, pane, &error) == PLG_OK;
        /* A pane has one state, and so one place. */
        for (size_t i = 0; wanted && i < chosen_panes->count; i++)
            wanted = chosen_panes->panes[i] != *pane || *pane == &plg_pane_of_metrics;
        if (wanted)
            chosen_panes->choices[chosen_panes->count++] = choice;
    }
}

/* The animation stands beside the first pane. */
static void choose_panes(struct chosen_panes *chosen_panes, struct plg_view *view,
                         const char *panes, enum plg_medium medium)
{
    const struct plg_solver *solver = view->lab->current->solver;
    struct plg_text chosen = {0}, own = {0};
    if (!panes)
        plg_view_panes(view, &chosen);
    plg_view_own_panes(view, &own);
    chosen_panes->are_own =
        medium == PLG_ON_SCREEN && strcmp(plg_text_string(&chosen), plg_text_string(&own)) == 0;
    plg_text_free(&own);
    const char *list = panes ? panes : plg_text_string(&chosen);
    add_panes(chosen_panes, solver, list, 1);
    if (view->params.watch && medium == PLG_ON_SCREEN && !view->featured.panes.length)
        add_panes(chosen_panes, solver, "watch", 2);
    struct plg_choice first;
    plg_choice_next(&list, &first);
    if (view->params.layout != PLG_LAYOUT_PROJECTOR || panes)
        add_panes(chosen_panes, solver, list, PLG_MAX_PANES);
    plg_text_free(&chosen);
}

/* The latest run of an algorithm has its colour. */
static void choose_runs(struct plg_scene *scene)
{
    const struct plg_lab *lab = scene->view->lab;
    struct plg_run *latest[PLG_MAX_SHOWN_RUNS] = {scene->run};
    size_t count = 1;
    for (size_t i = lab->run_count; i-- > 0 && count < scene->params->runs;)
        if (lab->runs[i] != scene->run && lab->runs[i]->id >= scene->params->first_run &&
            plg_run_standing(lab->runs[i]).end > 0 &&
            plg_tasks_alike(lab->runs[i]->plan->task, scene->run->plan->task))
            latest[count++] = lab->runs[i];
    const char *names[PLG_MAX_SHOWN_RUNS];
    struct plg_pen pens[PLG_MAX_SHOWN_RUNS];
    for (size_t i = 0; i < count; i++)
        names[i] = latest[i]->plan->algorithm->name;
    plg_name_pens(count, names, pens);
    for (size_t i = 0; i < count; i++) {
        pens[i].thin = i > 0 && scene->medium != PLG_IN_PICTURE;
        scene->runs[count - 1 - i] = latest[i];
        scene->pens[count - 1 - i] = pens[i];
    }
    scene->run_count = count;
}

static struct plg_scene set_scene(struct plg_page *page, struct plg_view *view,
                                  enum plg_medium medium)
{
    const struct plg_view_params *params = plg_view_read(view);
    const struct plg_standing standing = plg_run_standing(view->lab->current);
    struct plg_scene scene = {.view = view,
                              .params = params,
                              .run = view->lab->current,
                              .update = standing.update,
                              .at_cursor = params->cursor.word == PLG_NO_WORD,
                              .medium = medium,
                              .page = page};
    if (scene.at_cursor)
        scene.update = (uint32_t)fmin(params->cursor.number, standing.end);
    choose_runs(&scene);
    return scene;
}

/* The latest run on each of the latest tasks, in the order of their IDs. Returns how many. */
static size_t choose_tasks(const struct plg_scene *scene, struct plg_run **runs)
{
    const struct plg_lab *lab = scene->view->lab;
    size_t count = 1;
    runs[0] = scene->run;
    for (size_t i = lab->run_count; i-- > 0 && count < scene->params->tasks;) {
        bool wanted = plg_run_standing(lab->runs[i]).end > 0;
        for (size_t k = 0; k < count; k++)
            wanted &= !plg_tasks_alike(lab->runs[i]->plan->task, runs[k]->plan->task);
        if (!wanted)
            continue;
        size_t at = count++;
        for (; at > 0 && runs[at - 1]->id > lab->runs[i]->id; at--)
            runs[at] = runs[at - 1];
        runs[at] = lab->runs[i];
    }
    return count;
}

static void move_to_task(struct plg_scene *scene, struct plg_run *run)
{
    if (run == scene->run)
        return;
    scene->run = run;
    scene->update = plg_run_standing(run).update;
    scene->at_cursor = false;
    choose_runs(scene);
}

/* Adds a scene for each part of a pane, while there is room. Returns how many parts it has. */
static size_t add_parts(struct plg_scene scene, const struct plg_pane *pane,
                        const struct plg_choice *choice, struct plg_scene *scenes,
                        struct plg_tile_request *tiling)
{
    struct plg_run *tasks[PLG_MAX_PANES];
    const bool by_task = pane == &plg_pane_of_metrics;
    scene.pane = pane;
    scene.name = choice->name;
    scene.log = choice->log;
    scene.linear = choice->linear;
    scene.log_x = choice->log_x;
    scene.state = plg_view_state(scene.view, pane);
    scene.parts = by_task ? choose_tasks(&scene, tasks) : pane->parts ? pane->parts(&scene) : 1;
    for (; scene.part < scene.parts && tiling->count < PLG_MAX_PANES; scene.part++) {
        scenes[tiling->count] = scene;
        if (by_task)
            move_to_task(&scenes[tiling->count], tasks[scene.part]);
        tiling->picture[tiling->count] = pane->picture;
        tiling->parts[tiling->count++] = plg_min(scene.parts, PLG_MAX_PANES);
    }
    return scene.parts;
}

/* How many of the latest runs a legend can name, in a quarter of the pane. */
static size_t count_named(const struct plg_scene *scene)
{
    const int extra = scene->medium == PLG_IN_PICTURE ? 6 : 12; /* a sample, a gap, a reading */
    int lines = scene->lines > 4 ? (scene->lines - 1) / 4 : 1, used = 0;
    for (size_t count = 0; count < scene->run_count; count++) {
        struct plg_text name = {0};
        plg_scene_name_run(scene, scene->runs[scene->run_count - 1 - count], &name);
        const int width = plg_text_width(plg_text_string(&name), false) + extra;
        plg_text_free(&name);
        used += width;
        if (used <= scene->columns + 2)
            continue;
        if (--lines <= 0 && count >= 2)
            return count;
        used = width;
    }
    return scene->run_count;
}

/* The first pane that shows a task's runs names them. Those it has no room for are drawn nowhere.
 */
static size_t drop_unnamed(struct plg_scene *scenes, size_t index)
{
    struct plg_scene *scene = &scenes[index];
    size_t first = 0;
    while (first < index &&
           (scenes[first].run != scene->run || scenes[first].pane != &plg_pane_of_metrics))
        first++;
    scene->runs_named = first < index;
    const size_t kept = scene->runs_named ? scenes[first].run_count : count_named(scene);
    const size_t dropped = scene->run_count - kept;
    for (size_t i = 0; i < kept; i++) {
        scene->runs[i] = scene->runs[i + dropped];
        scene->pens[i] = scene->pens[i + dropped];
    }
    scene->run_count = kept;
    return scene->runs_named || scene->pane != &plg_pane_of_metrics ? 0 : dropped;
}

static void draw_part(struct plg_scene *scenes, size_t index)
{
    struct plg_scene *scene = &scenes[index];
    struct plg_page *page = scene->page;
    struct plg_figure *figure = &page->figures[index];
    scene->columns =
        (int)((page->boxes[index].right - page->boxes[index].left) / page->magnification);
    scene->lines =
        (int)round((page->boxes[index].bottom - page->boxes[index].top) / page->magnification);
    scene->x_limits =
        plg_page_shares_x(page, index) ? page->options.x : (struct plg_range){NAN, NAN};
    if (scene->medium == PLG_ON_SCREEN && scene->view->zoom.figures >> index & 1)
        scene->x_limits = scene->view->zoom.x;
    figure->x.log = scene->log_x;
    figure->y.log = scene->log;
    figure->thick = scene->params->layout == PLG_LAYOUT_PROJECTOR;
    const size_t dropped = drop_unnamed(scenes, index);
    scene->pane->draw(scene, figure);
    if (dropped)
        plg_text_add(&figure->note, "%s%zu of %zu runs", figure->note.length ? "; " : "",
                     scene->run_count, scene->run_count + dropped);
    if (scene->pane == &plg_pane_of_metrics && scene->parts > 1)
        plg_text_add(&figure->title, " on %s", plg_run_task_name(scene->run));
    page->log_refused[index] =
        scene->pane->name && scene->part == 0 &&
        ((scene->log && !figure->y.log && !figure->x.log) || (scene->log_x && !figure->x.log));
}

static void draw_panes(const struct plg_scene *scene, const struct chosen_panes *chosen,
                       struct plg_box box)
{
    struct plg_page *page = scene->page;
    struct plg_scene scenes[PLG_MAX_PANES] = {0};
    struct plg_tile_request tiling = {.layout = scene->params->layout,
                                      .fine = plg_scene_is_fine(scene),
                                      .unasked = chosen->are_own};
    size_t wanted = 0;
    for (size_t i = 0; i < chosen->count; i++)
        wanted += add_parts(*scene, chosen->panes[i], &chosen->choices[i], scenes, &tiling);
    const size_t count = plg_tile(tiling, box, page->boxes);
    page->magnification = 1;
    if (tiling.fine && scene->medium == PLG_ON_SCREEN)
        page->magnification = plg_tile_for_pixels(tiling.layout, box, count, page->boxes);
    page->left_out = chosen->are_own && count >= ENOUGH_PANES ? 0 : wanted - count;
    page->first_parts = tiling.parts[0];
    page->options = plg_figure_options_for(scene->view, chosen->choices[0].name, &page->arena);
    if (scene->medium == PLG_ON_SCREEN)
        plg_zoom_check(scene->view, count);
    for (size_t i = 0; i < plg_min(count, tiling.count); i++)
        page->panes[i] = scenes[i].pane;
    for (page->count = 0; page->count < plg_min(count, tiling.count); page->count++)
        draw_part(scenes, page->count);
    plg_page_apply_options(page, scene->medium);
    if (scene->medium == PLG_ON_SCREEN)
        plg_zoom_apply(&scene->view->zoom, page);
}

void plg_page_compose(struct plg_page *page, struct plg_view *view, const char *panes,
                      struct plg_box box, enum plg_medium medium)
{
    for (size_t i = 0; i < page->result_count; i++)
        plg_pane_cache_keep(plg_view_cache(view, page->results[i]->pane), page->results[i]);
    page->result_count = 0;
    plg_page_free(page);
    const struct plg_scene scene = set_scene(page, view, medium);
    struct chosen_panes chosen_panes = {0};
    if (box.right > box.left && box.bottom > box.top)
        choose_panes(&chosen_panes, view, panes, medium);
    if (chosen_panes.count)
        draw_panes(&scene, &chosen_panes, box);
    plg_scene_measure_cursor(&scene);
    if (medium == PLG_ON_SCREEN)
        plg_lab_demand(view->lab, page->demands, page->demand_count);
}

enum plg_status plg_page_complete(struct plg_page *page, const struct plg_work *work,
                                  struct plg_error *error)
{
    /* A pane says for itself why it could not be measured. */
    for (size_t i = 0; i < page->demand_count; i++) {
        const struct plg_work part = plg_work_part(work, i, page->demand_count);
        if (plg_demand_meet(&page->demands[i], &part, error) == PLG_CANCELLED)
            return PLG_CANCELLED;
    }
    for (size_t i = 0; i < page->result_count; i++)
        plg_pane_result_compute(page->results[i], work);
    return plg_work_check(work, error);
}

void plg_page_draw(const struct plg_page *page, struct plg_canvas *canvas)
{
    for (size_t i = 0; i < page->count; i++)
        plg_figure_draw(&page->figures[i], canvas, page->boxes[i]);
}

void plg_page_free(struct plg_page *page)
{
    for (size_t i = 0; i < page->count; i++)
        plg_figure_free(&page->figures[i]);
    for (size_t i = 0; i < page->demand_count; i++)
        plg_run_release(page->demands[i].run);
    for (size_t i = 0; i < page->result_count; i++)
        plg_pane_result_free(page->results[i]);
    plg_arena_free(&page->arena);
    *page = (struct plg_page){.again = INFINITY};
}

void plg_scene_again(const struct plg_scene *scene, double seconds)
{
    scene->page->again = fmin(scene->page->again, seconds);
}
