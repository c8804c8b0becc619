#include "view/view.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "view/result.h"

const struct plg_pane *const plg_panes[] = {
#define PLG_PANE(name) &plg_pane_##name,
#include "view/panes.def"
#undef PLG_PANE
    NULL};

const char *const plg_layout_words[] = {"auto", "rows", "columns", "projector", "text", NULL};
const char *const plg_glyphs_words[] = {"pixels", "braille", "ascii", NULL};

#define FIELD(field) .name = #field, .offset = offsetof(struct plg_view_params, field)

const struct plg_setting plg_view_settings[] = {
    {FIELD(layout), .type = PLG_CHOICE, .initial = "auto", .words = plg_layout_words},
    {FIELD(glyphs), .type = PLG_CHOICE, .initial = "pixels", .words = plg_glyphs_words},
    {FIELD(x), .type = PLG_PATH, .initial = "auto"},
    {FIELD(smooth), .type = PLG_COUNT, .initial = "1", .min = 1, .max = 1e6},
    {FIELD(runs), .type = PLG_COUNT, .initial = "6", .min = 1, .max = PLG_MAX_SHOWN_RUNS},
    {FIELD(tasks), .type = PLG_COUNT, .initial = "1", .min = 1, .max = PLG_MAX_PANES},
    {FIELD(first_run), .type = PLG_COUNT, .initial = "0", .max = UINT32_MAX},
    {FIELD(cursor), .type = PLG_MIXED, .initial = "off", .flags = PLG_SETTING_WHOLE,
     .max = UINT32_MAX, .words = PLG_WORDS("off")},
    {FIELD(watch), .type = PLG_SWITCH, .initial = "off"},
    {FIELD(mouse), .type = PLG_SWITCH, .initial = "on"},
    {0},
};

enum plg_status plg_view_alloc(struct plg_lab *lab, struct plg_view **view, struct plg_error *error)
{
    struct plg_view *made = calloc(1, sizeof *made);
    if (!made)
        return PLG_NO_MEMORY(error);
    made->lab = lab;
    made->caches = PLG_NEW(&made->arena, struct plg_pane_cache, PLG_COUNT_OF(plg_panes) + 1);
    for (size_t i = 0; made->caches && i < PLG_COUNT_OF(plg_panes); i++) {
        const struct plg_pane *pane = plg_panes[i] ? plg_panes[i] : &plg_pane_of_metrics;
        made->caches[i] = (struct plg_pane_cache){
            .pane = pane, .state = PLG_NEW(&made->arena, char, pane->state_size)};
    }
    if (made->arena.failed) {
        plg_arena_free(&made->arena);
        free(made);
        return PLG_NO_MEMORY(error);
    }
    *view = made;
    return PLG_OK;
}

void plg_view_free(struct plg_view *view)
{
    if (!view)
        return;
    plg_view_press(view, PLG_PRESS_ESCAPE);
    for (struct plg_pane_cache *cache = view->caches; cache->pane; cache++) {
        plg_pane_cache_clear(cache, view->lab->pool);
        if (cache->pane->release)
            cache->pane->release(cache->state);
    }
    plg_text_free(&view->featured.panes);
    plg_text_free(&view->zoom.subject);
    plg_arena_free(&view->arena);
    plg_arena_free(&view->params_arena);
    free(view);
}

const struct plg_view_params *plg_view_read(struct plg_view *view)
{
    /* A workspace may come from anywhere: what is not valid is taken as not set. */
    struct plg_config valid = {0};
    struct plg_error error;
    for (const struct plg_setting *setting = plg_view_settings; setting->name; setting++) {
        const char *value = plg_config_get(plg_view_chosen(view), setting->name);
        if (!value || plg_setting_store(setting, value, &valid, &error) != PLG_OK)
            plg_config_set(&valid, setting->name, setting->initial);
    }
    plg_arena_free(&view->params_arena);
    if (plg_settings_read(plg_view_settings, &valid, &view->params_arena, &view->params, &error))
        view->params = (struct plg_view_params){.x = "auto", .smooth = 1, .runs = 1, .tasks = 1};
    plg_config_free(&valid);
    return &view->params;
}

void *plg_view_state(struct plg_view *view, const struct plg_pane *pane)
{
    return plg_view_cache(view, pane)->state;
}

void plg_view_take_keys(struct plg_view *view, struct plg_keys *keys)
{
    plg_view_press(view, PLG_PRESS_ESCAPE);
    view->keys = keys;
}

void plg_view_press(struct plg_view *view, enum plg_press press)
{
    struct plg_keys *keys = view->keys;
    if (press == PLG_PRESS_ENTER || press == PLG_PRESS_ESCAPE)
        view->keys = NULL;
    if (keys)
        keys->press(keys, press);
}

const char *plg_metric_label(const struct plg_metric *metric)
{
    return metric->label ? metric->label : metric->name;
}

const char *plg_run_task_name(const struct plg_run *run)
{
    const struct plg_task *task = run->plan->task;
    const char *slash = task->path ? strrchr(task->path, '/') : NULL;
    return slash ? slash + 1 : task->path ? task->path : task->type->name;
}

const struct plg_setting *plg_headline_next(const struct plg_run *run, size_t *index)
{
    const struct plg_setting *setting;
    while ((setting = plg_setting_at(&run->plan->scope, (*index)++)))
        if (setting->flags & PLG_SETTING_HEADLINE && plg_plan_value(run->plan, setting) &&
            plg_setting_applies(setting, run->solver))
            break;
    return setting;
}

/* An amount in its implied unit, and a long fraction, are shown as a short number. */
void plg_headline_add(const struct plg_setting *setting, const char *value, struct plg_text *out)
{
    double number;
    const char *unit = plg_number_scan(value, &number);
    const bool implied = unit && setting->type == PLG_AMOUNT && setting->words &&
                         strcmp(unit + strspn(unit, " "), setting->words[0]) == 0;
    const bool brief = implied || (unit && setting->type == PLG_REAL);
    plg_text_add(out, "%s %s", setting->symbol ? setting->symbol : setting->name,
                 brief ? plg_number_brief(number, 4).text : value);
}

void plg_run_headline(const struct plg_run *run, struct plg_text *out)
{
    const size_t start = out->length;
    const struct plg_setting *setting;
    for (size_t i = 0; (setting = plg_headline_next(run, &i));) {
        plg_text_add(out, "%s", out->length > start ? "  " : "");
        plg_headline_add(setting, plg_plan_value(run->plan, setting), out);
    }
}

/* NULL if the setting has no effect on this run, or has the value that adds nothing. */
static const char *addition(const struct plg_run *run, const char *name, const char *nothing)
{
    const struct plg_setting *setting = plg_setting_named(&run->plan->scope, name);
    const char *value = setting && plg_setting_applies(setting, run->solver)
                            ? plg_plan_value(run->plan, setting)
                            : NULL;
    return value && strcmp(value, nothing) != 0 && strcmp(value, "0") != 0 ? value : NULL;
}

void plg_run_additions(const struct plg_run *run, bool brief, struct plg_text *out)
{
    const char *rule = addition(run, "optimizer", "plain");
    const char *baseline = addition(run, "baseline", "none");
    if (rule && strcmp(rule, "kl") == 0)
        plg_text_add(out, brief ? "+KL step" : "KL-sized steps");
    else if (rule)
        plg_text_add(out, "%s%c%s", brief ? "+" : "", toupper((unsigned char)*rule), rule + 1);
    if (!baseline)
        return;
    plg_text_add(out, "%s", !rule ? "" : brief ? " " : " and ");
    if (brief)
        plg_text_add(out, "+baseline");
    else if (isalpha((unsigned char)*baseline))
        plg_text_add(out, "the %s baseline", baseline);
    else
        plg_text_add(out, "a baseline of %s", baseline);
}

void plg_run_glossary(const struct plg_run *run, struct plg_text *out)
{
    const size_t start = out->length;
    const struct plg_setting *setting;
    for (size_t i = 0; (setting = plg_headline_next(run, &i));)
        if (setting->gloss)
            plg_text_add(out, "%s%s %s", out->length > start ? ", " : "",
                         setting->symbol ? setting->symbol : setting->name, setting->gloss);
}
