#include "shell/plot_options.h"

#include <string.h>

#include "shell/panes.h"
#include "view/figure_options.h"
#include "view/policy_map.h"
#include "view/seeds.h"

const struct plg_setting plg_plot_options[] = {
    {.name = "x",
     .type = PLG_PATH,
     .help = "The unit of the x-axis: update, trajectories, steps, seconds or another."},
    {.name = "smooth",
     .type = PLG_MIXED,
     .flags = PLG_SETTING_WHOLE,
     .max = 1e6,
     .words = PLG_WORDS("off"),
     .help = "Draws the mean of so many updates over the faint raw curve. It changes no data."},
    {.name = "runs",
     .type = PLG_COUNT,
     .min = 1,
     .max = PLG_MAX_SHOWN_RUNS,
     .help = "How many of the latest runs on a task are drawn."},
    {.name = "tasks",
     .type = PLG_COUNT,
     .min = 1,
     .max = PLG_MAX_PANES,
     .help = "How many of the latest tasks are drawn side by side."},
    {.name = "axes",
     .type = PLG_PATH,
     .help =
         "What the policy pane shows on a control task: one or two components of the observation, "
         "by name or by number from 0, and perhaps one of the action, as in axes=angle,spin or "
         "axes=s0,s3,a1. With auto it takes the two that the action depends on most."},
    {.name = "title",
     .type = PLG_PATH,
     .help = "A title of your own, in quotes if it has spaces; or none, or auto."},
    {.name = "xlabel", .type = PLG_PATH, .help = "Your own words for the x-axis."},
    {.name = "ylabel", .type = PLG_PATH, .help = "Your own words for the first pane's y-axis."},
    {.name = "labels",
     .type = PLG_PATH,
     .help = "Names for the curves, with commas between: runs from the oldest, rows as typed."},
    {.name = "xlim", .type = PLG_PATH, .help = "The ends of the x-axis: A..B, A.., ..B or auto."},
    {.name = "ylim", .type = PLG_PATH, .help = "The same for the first pane's y-axis."},
    {0},
};

static const char *typed(const struct plg_call *call, const char *key)
{
    const char *value = plg_config_get(&call->options, key);
    return value && !plg_name_equals(value, "auto") ? value : NULL;
}

static enum plg_status check_limits(const struct plg_call *call, const char *key,
                                    struct plg_error *error)
{
    struct plg_range limits;
    if (!typed(call, key) || plg_limits_parse(typed(call, key), &limits, error) == PLG_OK)
        return PLG_OK;
    plg_error_prefix(error, "%s: ", key);
    return PLG_INVALID;
}

enum plg_status plg_call_check_plot_options(const struct plg_call *call, struct plg_error *error)
{
    struct plg_column unit;
    if (typed(call, "x"))
        PLG_TRY(plg_unit_find(call->run->solver, typed(call, "x"), &unit, error));
    struct plg_map_choice choice;
    if (typed(call, "axes"))
        PLG_TRY(plg_map_choice_parse(call->run->solver, typed(call, "axes"), &choice, error));
    PLG_TRY(check_limits(call, "xlim", error));
    PLG_TRY(check_limits(call, "ylim", error));
    for (size_t i = 0; i < call->count; i++)
        if (strchr(call->words[i], '='))
            return plg_call_refuse_option(call, call->words[i], error);
    return PLG_OK;
}

void plg_call_choose_plot_options(const struct plg_call *call, const char *panes,
                                  struct plg_config *chosen)
{
    struct plg_config options = {0};
    for (const struct plg_setting *option = plg_plot_options; option->name; option++) {
        const char *value = plg_config_get(&call->options, option->name);
        if (value)
            plg_config_set(&options, option->name, value);
    }
    if (plg_config_is(&options, "smooth", "off") || plg_config_is(&options, "smooth", "0"))
        plg_config_set(&options, "smooth", "1");
    if (plg_call_names_panes(call))
        plg_figure_options_forget(chosen);
    plg_figure_options_choose(call->view, panes, &options, chosen);
    plg_config_free(&options);
}

static bool shows(const struct plg_page *page, const struct plg_pane *pane)
{
    for (size_t i = 0; i < page->count; i++)
        if (page->panes[i] == pane)
            return true;
    return false;
}

/* Returns whether the page has a group's curves, or else nothing to say. */
static bool note_unit(struct plg_call *call, const struct plg_page *page)
{
    const struct plg_group *group = plg_view_group(call->view);
    struct plg_column unit;
    struct plg_error ignored;
    if (!typed(call, "x") || plg_unit_find(call->run->solver, typed(call, "x"), &unit, &ignored))
        return true;
    const char *label = plg_metric_label(unit.metric);
    const uint32_t end = plg_run_standing(call->run).end;
    if (shows(page, &plg_pane_of_metrics) && end > 0 && plg_run_value(call->run, unit, end) == 0)
        plg_call_say(call, PLG_STYLE_NOTE, "This run has used no %s, so its curves stand at 0.",
                     label);
    if (!group || !(shows(page, &plg_pane_bands) || shows(page, &plg_pane_metric_bands)))
        return false;
    if (strcmp(group->params.unit.name, unit.metric->name) != 0)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "A group keeps its curves only against the unit of its budget, here %s. For "
                     "%s, make it again with budget=N%s.",
                     group->params.unit.label, label, typed(call, "x"));
    return true;
}

static void note_idle(struct plg_call *call, const char *key, const char *needs)
{
    if (typed(call, key))
        plg_call_say(call, PLG_STYLE_NOTE, "%s= has no effect here: it is for %s.", key, needs);
}

static void note_log_limit(struct plg_call *call, const char *key, const struct plg_axis *axis,
                           struct plg_range limits)
{
    if (typed(call, key) && axis->log && (limits.low <= 0 || limits.high <= 0))
        plg_call_say(call, PLG_STYLE_NOTE,
                     "A log axis shows only what is above 0, so that end of %s= is left open.",
                     key);
}

static void note_axes(struct plg_call *call, const struct plg_page *page)
{
    static const char *const keys[] = {"xlim", "ylim", "xlabel", "ylabel"};
    const struct plg_figure *first = &page->figures[0];
    for (size_t i = 0; first->bare && i < PLG_COUNT_OF(keys); i++)
        note_idle(call, keys[i], "a first pane that has axes");
    note_log_limit(call, "xlim", &first->x, page->options.x);
    note_log_limit(call, "ylim", &first->y, page->options.y);
    if (typed(call, "labels") && page->labels_left && !first->message.length)
        plg_call_say(call, PLG_STYLE_NOTE, "There are more labels than the first pane has curves.");
    for (size_t i = 0; call->count > 0 && i < page->count; i++)
        if (page->log_refused[i])
            plg_call_say(call, PLG_STYLE_NOTE, "The %s pane cannot have that log axis.",
                         page->panes[i]->name);
}

void plg_call_note_unused(struct plg_call *call, const struct plg_page *page)
{
    const bool metrics = shows(page, &plg_pane_of_metrics);
    if (page->count == 0)
        return;
    if (!note_unit(call, page) && !metrics)
        note_idle(call, "x", "the metrics of runs");
    if (!metrics) {
        note_idle(call, "smooth", "the metrics of runs");
        note_idle(call, "tasks", "the metrics of runs");
    }
    if (!metrics && !shows(page, &plg_pane_contours) && !plg_config_is(&call->options, "runs", "1"))
        note_idle(call, "runs", "the metrics of runs, and contours");
    if (!shows(page, &plg_pane_policy))
        note_idle(call, "axes", "the policy pane");
    note_axes(call, page);
}
