/* The pane of a metric along the runs, with its floor, companion, target, marks and cursor. */
#include <math.h>
#include <string.h>

#include "plot/glyph.h"
#include "run/measure.h"
#include "view/advice.h"
#include "view/choice.h"
#include "view/rate.h"
#include "view/result.h"

enum { MAX_MARKS = 200, LONGEST_DIFFERENCE = 24 };

/* "2 npg", with what sets it apart from another run of that algorithm. A picture has no use for the
 * ID unless nothing else does. */
/* A setting that no update has used yet says nothing about the curve. It is retained. */
static struct plg_plan *plan_of_curve(const struct plg_run *run)
{
    const uint32_t update = plg_run_standing(run).update;
    return update > 0 ? plg_run_plan_at(run, update, &(uint32_t){0}) : plg_plan_retain(run->plan);
}

void plg_scene_name_run(const struct plg_scene *scene, const struct plg_run *run,
                        struct plg_text *out)
{
    if (plg_scene_is_narrow(scene) && scene->medium != PLG_IN_PICTURE && scene->runs_named) {
        plg_text_add(out, "%u:", run->id);
        return;
    }
    const struct plg_run *other = run;
    for (size_t i = 0; i < scene->run_count; i++)
        if (scene->runs[i] != run &&
            strcmp(scene->runs[i]->plan->algorithm->name, run->plan->algorithm->name) == 0)
            other = scene->runs[i];
    struct plg_text difference = {0};
    struct plg_plan *from = plan_of_curve(other), *to = plan_of_curve(run);
    plg_plans_describe_change(from, to, &difference);
    plg_plan_release(from);
    plg_plan_release(to);
    const char *text = plg_text_string(&difference);
    size_t kept = plg_text_fit(text, LONGEST_DIFFERENCE, false);
    /* A setting is named whole or not at all, unless it is the first. */
    while (kept > strcspn(text, " ") && text[kept] && text[kept] != ' ')
        kept--;
    if (scene->medium != PLG_IN_PICTURE || (other != run && (!kept || text[kept])))
        plg_text_add(out, "%u ", run->id);
    plg_text_add(out, "%s%s%.*s%s", run->plan->algorithm->name, kept ? " " : "", (int)kept, text,
                 text[kept] ? "…" : "");
    plg_text_free(&difference);
}

static void add_floor(const struct plg_scene *scene, struct plg_figure *figure,
                      const struct plg_metric *metric)
{
    struct plg_column column;
    if (!metric->floor || !plg_column_named(scene->run->solver, metric->floor, &column))
        return;
    const struct plg_pen grey = {.colour = PLG_GREY, .dim = true};
    struct plg_figure scratch = {.x = figure->x};
    const struct plg_layer *line = plg_scene_curve(scene, &scratch, scene->run, column, grey, NULL);
    struct plg_layer *band = NULL;
    for (size_t i = 0; line && i < line->count; i++) {
        const struct plg_datum d = line->data[i];
        if (!band && d.y > 0)
            band = plg_figure_add(figure, PLG_BAND, (struct plg_pen){.colour = PLG_GREY},
                                  plg_scene_is_narrow(scene) ? "floor" : "noise floor");
        plg_layer_span(band, d.x, -INFINITY, d.x, d.y);
    }
    if (band && (!plg_scene_is_narrow(scene) || scene->run_count == 1))
        plg_layer_read(band, line->reading);
    plg_figure_free(&scratch);
}

/* A return is what the score averages, so the target applies to both. */
static void add_target(const struct plg_scene *scene, struct plg_figure *figure,
                       struct plg_column column)
{
    const struct plg_solver *solver = scene->run->solver;
    const struct plg_metric *score = plg_column_of_row(solver, solver->score).metric;
    const bool scored = column.metric == score || strcmp(column.metric->name, "return") == 0;
    const bool empty = scene->run_count == 1 && plg_run_standing(scene->run).end == 0;
    if (!scored || empty || solver->common.target.word != PLG_NO_WORD)
        return;
    const struct plg_pen pen = {.colour = PLG_GREY, .dash = PLG_DASHED};
    const bool room = !plg_scene_is_narrow(scene) || scene->run_count == 1;
    plg_layer_point(plg_figure_add(figure, PLG_LEVELS, pen, room ? "target" : NULL), 0,
                    solver->common.target.number);
}

/* "eta=0.02" becomes "η=0.02", or in a narrow pane "η". */
static void shorten_change(const struct plg_scene *scene, const char *change, struct plg_text *out)
{
    plg_text_add(out, "%.*s", (int)strcspn(change, "="), change);
    const struct plg_setting *setting =
        plg_setting_named(&scene->run->plan->scope, plg_text_string(out));
    const char *value = change + out->length;
    if (setting && setting->symbol) {
        out->length = 0;
        plg_text_add(out, "%s", setting->symbol);
    }
    if (!plg_scene_is_narrow(scene) || plg_scene_is_fine(scene))
        plg_text_add(out, "%.*s", (int)strcspn(value, " "), value);
    plg_text_add(out, "%s", strchr(value, ' ') ? "…" : "");
}

static void add_marks(const struct plg_scene *scene, struct plg_figure *figure,
                      struct plg_column unit)
{
    struct plg_mark marks[MAX_MARKS];
    const size_t count = plg_run_marks(scene->run, marks, MAX_MARKS);
    struct plg_pen pen = {.colour = scene->pens[scene->run_count - 1].colour};
    struct plg_layer *changes = plg_figure_add(figure, PLG_MARKS, pen, NULL), *events = NULL;
    struct plg_layer *rules = plg_figure_add(
        figure, PLG_RULES, (struct plg_pen){.colour = PLG_GREY, .dash = PLG_DOTTED}, NULL);
    pen.dim = true;
    for (const struct plg_mark *mark = marks; mark < marks + count; mark++) {
        const double x = plg_run_value(scene->run, unit, mark->update);
        if (!mark->is_setting) {
            if (!events && scene->page->count == 0) /* the first pane is enough */
                events = plg_figure_add(figure, PLG_MARKS, pen, mark->text);
            plg_layer_point(events, x, 0);
        } else if (x >= figure->x.min) {
            struct plg_text text = {0};
            shorten_change(scene, mark->text, &text);
            plg_layer_add(changes, (struct plg_datum){.x = x, .text = plg_text_string(&text)});
            plg_layer_point(rules, x, 0);
            plg_text_free(&text);
        }
    }
}

static void add_runs(const struct plg_scene *scene, struct plg_figure *figure,
                     const struct plg_metric *metric, bool accompanied)
{
    /* A small pane leaves it to an earlier one to name them. */
    const bool crowded =
        scene->runs_named && scene->lines < 14 && (int)scene->run_count * 16 > scene->columns - 8;
    for (size_t i = 0; i < scene->run_count; i++) {
        struct plg_column column;
        struct plg_text label = {0};
        if ((scene->run_count > 1 || scene->parts > 1) && !crowded)
            plg_scene_name_run(scene, scene->runs[i], &label);
        else if (accompanied)
            plg_text_add(&label, "%s", metric->floor ? "error" : plg_metric_label(metric));
        const struct plg_layer *line = NULL;
        if (plg_column_named(scene->runs[i]->solver, metric->name, &column))
            line = plg_scene_curve(
                scene, figure, scene->runs[i], column, scene->pens[i],
                crowded && scene->runs[i] != scene->run ? NULL : plg_text_string(&label));
        if (scene->runs[i] == scene->run && metric->flags & PLG_METRIC_DECAYS)
            plg_figure_add_rate(figure, line);
        plg_text_free(&label);
    }
}

static void add_alone(const struct plg_scene *scene, struct plg_figure *figure,
                      struct plg_column column)
{
    const struct plg_metric *metric = column.metric;
    const struct plg_pen pens[] = {{.dash = PLG_DOTTED, .dim = metric->flags & PLG_METRIC_SHARE},
                                   {.dash = PLG_DASHED}};
    struct plg_column doubtful = column, companion;
    bool accompanied = false;
    add_floor(scene, figure, metric);
    for (size_t i = 0; i < PLG_COUNT_OF(pens) && metric->companions[i]; i++) {
        if (!plg_column_named(scene->run->solver, metric->companions[i], &companion))
            continue;
        plg_scene_curve(scene, figure, scene->run, companion, pens[i],
                        plg_metric_label(companion.metric));
        accompanied = true;
        doubtful = doubtful.metric->valid_if ? doubtful : companion;
    }
    plg_scene_unresolved(scene, figure, doubtful);
    add_runs(scene, figure, metric, accompanied);
}

/* Says what the gain calls for, and that u is biased where u or w is held against the truth. */
static void add_words(const struct plg_scene *scene, struct plg_figure *figure,
                      struct plg_column column)
{
    const char *name = column.metric->name;
    const struct plg_layer *grey = plg_figure_find(figure, PLG_POINTS);
    struct plg_text causes = {0};
    if (strcmp(name, "w_gain") == 0) {
        const struct plg_advice *advice = plg_advice_at(scene->run, scene->update);
        plg_text_add(&figure->note, "%s", advice ? advice->brief : "");
    } else if ((column.metric->valid_if || strcmp(name, "grad_norm") == 0) &&
               plg_describe_bias(scene->run->solver, &causes)) {
        plg_text_add(&figure->note, "u is biased by design");
        if (!plg_scene_is_narrow(scene) && !column.probe)
            plg_text_add(&figure->note, ": %s", plg_text_string(&causes));
    } else if (plg_scene_is_narrow(scene) && column.probe && grey && grey->count) {
        plg_text_add(&figure->note, "grey: unresolved");
    } else if (column.probe && column.probe->source && !scene->run->history_only) {
        column.probe->source(scene->run->solver, &figure->note);
    }
    plg_text_free(&causes);
}

static void annotate(const struct plg_scene *scene, struct plg_figure *figure,
                     struct plg_column column)
{
    enum { FEW_POINTS = 8 };
    struct plg_error error;
    if (plg_run_has_quality(scene->run, column.probe, 0, UINT32_MAX, PLG_QUALITY_APPROXIMATE))
        plg_text_add(&figure->note, "approximate");
    else
        add_words(scene, figure, column);
    if (!column.probe && scene->params->smooth > 1)
        plg_text_add(&figure->note,
                     plg_scene_is_narrow(scene) ? "%smean of last %zu"
                                                : "%ssmoothed over %zu updates",
                     figure->note.length ? "; " : "", scene->params->smooth);
    const struct plg_demand few = {scene->run, column, .points = FEW_POINTS};
    if (column.probe && plg_demand_afford(few).dear)
        plg_text_add(&figure->note, "%sslow task, so few points", figure->note.length ? "; " : "");
    if (column.probe && plg_run_probe_failed(scene->run, column.probe, &error))
        plg_text_add(&figure->message, "%s", error.message);
    bool any = false, positive = false;
    for (const struct plg_layer *layer = figure->layers; layer; layer = layer->next)
        for (size_t i = 0; layer->kind == PLG_LINE && i < layer->count; i++) {
            any = true;
            positive |= !(layer->data[i].y <= 0); /* an unresolved point is NaN */
        }
    /* A log axis would show none of it. */
    if (any && !positive && scene->log)
        plg_text_add(&figure->message, "nothing here is above 0");
    figure->y.log &= positive || !any || scene->log;
    const uint32_t end = plg_run_standing(scene->run).end;
    if (!any && end == 0)
        plg_text_add(&figure->message, "%s", column.metric->help);
    else if (!any && !figure->message.length)
        plg_text_add(&figure->message, !column.probe ? "no values yet"
                                       : plg_run_measured(scene->run, column.probe, end)
                                           ? "no finite value"
                                           : "measuring…");
}

/* A share is read against 0 and 1. Its floor and companion would only squeeze it. */
static void scale_share(struct plg_figure *figure)
{
    const bool log = figure->y.log;
    double least = log ? 0.1 : 0, most = log ? 2 : 1;
    bool any = false;
    for (const struct plg_layer *layer = figure->layers; layer; layer = layer->next)
        for (size_t i = 0;
             layer->kind == PLG_LINE && layer->pen.dash != PLG_DOTTED && i < layer->count; i++) {
            const double y = layer->data[i].y;
            least = log && y <= 0 ? least : fmin(least, y);
            most = fmax(most, y);
            any = true;
        }
    if (!any)
        return;
    figure->y.fixed = true;
    figure->y.min = least;
    figure->y.max = most;
    const struct plg_pen pen = {.colour = PLG_GREY, .dash = PLG_DASHED};
    if (least < 0 || most > 1)
        plg_layer_point(plg_figure_add(figure, PLG_LEVELS, pen, NULL), 0, most > 1);
}

static void draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    struct plg_column columns[PLG_MAX_PANE_METRICS];
    struct plg_error error;
    size_t count;
    if (plg_columns_find(scene->run->solver, scene->name, columns, &count, &error) != PLG_OK) {
        plg_text_add(&figure->title, "%s", scene->name);
        plg_text_add(&figure->message, "this task has none");
        return;
    }
    figure->y.log |= !scene->linear && columns[0].metric->flags & PLG_METRIC_LOG;
    figure->y.whole = count == 1 && columns[0].metric->flags & PLG_METRIC_WHOLE;
    const struct plg_column unit = plg_scene_axis(scene, figure);
    add_target(scene, figure, columns[0]);
    add_marks(scene, figure, unit);
    for (size_t i = 0; i < count; i++) {
        const char *label = plg_metric_label(columns[i].metric);
        plg_text_add(&figure->title, "%s%s", i ? ", " : "", label);
        if (count == 1)
            add_alone(scene, figure, columns[0]);
        else
            plg_scene_curve(scene, figure, scene->run, columns[i], plg_series_pen(i), label);
    }
    if (scene->at_cursor)
        plg_layer_point(plg_figure_add(figure, PLG_CURSOR, (struct plg_pen){0}, NULL),
                        plg_run_value(scene->run, unit, scene->update), 0);
    annotate(scene, figure, columns[0]);
    if (count == 1 && columns[0].metric->flags & PLG_METRIC_SHARE)
        scale_share(figure);
}

/* `probes` has a bit for each of plg_probes. */
static enum plg_status measure(struct plg_replay *replay, uint32_t probes,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    (void)arena, (void)result;
    const uint32_t update = replay->solver->update;
    for (size_t i = 0; plg_probes[i]; i++)
        if (probes >> i & 1)
            PLG_TRY(plg_replay_measure(replay, plg_probes[i], update, work, error));
    return PLG_OK;
}

void plg_scene_measure_cursor(const struct plg_scene *scene)
{
    uint32_t probes = 0;
    for (size_t d = 0; scene->at_cursor && d < scene->page->demand_count; d++)
        for (size_t i = 0; plg_probes[i]; i++)
            if (scene->page->demands[d].run == scene->run &&
                scene->page->demands[d].column.probe == plg_probes[i])
                probes |= 1U << i;
    struct plg_scene own = *scene;
    own.pane = &plg_pane_of_metrics;
    if (probes)
        plg_scene_result(&own, scene->update, probes, NULL);
}

const struct plg_pane plg_pane_of_metrics = {
    .draw = draw, .compute = measure, .stance = PLG_JUST_MADE};
