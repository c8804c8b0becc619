/* Reporting on a group: its fields for scripts, and its table for people. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plot/figure.h"

#include "shell/group_call.h"
#include "shell/render.h"

enum { ROWS_ON_SCREEN = 8, MOST_ROWS_WARNED_OF = 4 };
static const double LEAST_RECURSED = 0.8;

static bool has_target(const struct plg_group *group)
{
    return group->params.target.word == PLG_NO_WORD;
}

static void put_settings(json_t *object, const struct plg_config *config)
{
    for (size_t i = 0; i < config->count; i++)
        plg_put_setting(object, config->entries[i].key, config->entries[i].value);
}

static void put_mean(json_t *fields, const char *key, const char *stem, struct plg_mean mean)
{
    const double values[] = {mean.ci, mean.low, mean.high};
    const char *const endings[] = {"ci", "low", "high"};
    plg_put_number(fields, key, mean.mean);
    for (size_t i = 0; i < PLG_COUNT_OF(values); i++) {
        char name[32];
        snprintf(name, sizeof name, "%s_%s", stem, endings[i]);
        plg_put_number(fields, name, values[i]);
    }
}

void plg_put_summary(json_t *fields, const struct plg_group *group,
                     const struct plg_row_summary *summary, const struct plg_row_summary *next)
{
    if (summary->seeds > 0)
        plg_put_count(fields, "rank", summary->rank);
    else
        plg_put_number(fields, "rank", NAN);
    plg_put_count(fields, "seeds", summary->seeds);
    put_mean(fields, "final", "final", summary->final);
    put_mean(fields, "auc", "auc", summary->auc);
    if (group->curve_count > 1)
        put_mean(fields, "metric_final", "metric", summary->metric);
    plg_put_count(fields, "reached", summary->reached);
    plg_put_count(fields, "held", summary->held);
    plg_put_number(fields, "to_target", summary->to_target.middle);
    plg_put_string(fields, "cost", group->rows[summary->row].cost);
    plg_put_count(fields, "diverged", summary->diverged);
    plg_put_number(fields, "recursed", summary->recursed);
    const struct plg_difference difference =
        next ? plg_group_difference(group, summary->row, next->row)
             : (struct plg_difference){NAN, false};
    plg_put_number(fields, "beats_next", difference.beats);
    json_object_set_new(fields, "differs",
                        isnan(difference.beats) ? json_null() : json_boolean(difference.differs));
}

static json_t *row_fields(const struct plg_group *group, const struct plg_row_summary *summary,
                          const struct plg_row_summary *next)
{
    const struct plg_group_row *row = &group->rows[summary->row];
    json_t *fields = json_object(), *settings = json_object();
    plg_put_string(fields, "label", row->label);
    plg_put_string(fields, "env", row->task);
    put_settings(fields, &row->swept);
    plg_put_summary(fields, group, summary, next);
    put_settings(settings, &row->settings);
    json_object_set_new(fields, "settings", settings);
    return fields;
}

/* A sweep's rows are in order of rank, and a comparison's as they were typed. */
static json_t *listed_rows(const struct plg_group *group, const struct plg_row_summary *ranking)
{
    size_t ranks[PLG_MAX_GROUP_ROWS];
    for (size_t rank = 0; rank < group->row_count; rank++)
        ranks[plg_group_is_sweep(group) ? rank : ranking[rank].row] = rank;
    json_t *rows = json_array();
    for (size_t i = 0; i < group->row_count; i++)
        json_array_append_new(rows,
                              row_fields(group, &ranking[ranks[i]],
                                         i + 1 < group->row_count ? &ranking[ranks[i + 1]] : NULL));
    return rows;
}

static void put_ranked(json_t *object, const struct plg_group *group,
                       const struct plg_row_summary *ranking)
{
    const struct plg_group_params *params = &group->params;
    plg_put_count(object, "group", group->id);
    plg_put_string(object, "task", params->task);
    plg_put_count(object, "first_seed", params->first_seed);
    plg_put_number(object, "budget", params->budget.count);
    plg_put_string(object, "unit", params->unit.name);
    plg_put_number(object, "target", has_target(group) ? params->target.number : NAN);
    plg_put_string(object, "score", params->curves[PLG_CURVE_SCORE].name);
    if (group->curve_count > 1)
        plg_put_string(object, "metric", params->curves[PLG_CURVE_METRIC].name);
    plg_put_number(object, "seconds", group->seconds);
    json_t *rows = listed_rows(group, ranking);
    json_object_set_new(object, "rows", rows);
    if (plg_group_is_sweep(group))
        json_object_set_new(object, "best",
                            ranking->seeds ? json_deep_copy(json_array_get(rows, 0)) : json_null());
}

static double part_of(const struct plg_text_cell *cell, const char *ending)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s_%s", (int)strcspn(cell->key, "_"), cell->key, ending);
    return plg_get_number(cell->row, name);
}

static void spell_mean(const struct plg_text_cell *cell, struct plg_text *out)
{
    const double mean = plg_get_number(cell->row, cell->key), ci = part_of(cell, "ci");
    const double above = part_of(cell, "high") - mean;
    plg_text_add(out, "%s", isfinite(mean) ? plg_number_brief(mean, 4).text : "-");
    if (above < 0.99 * ci)
        plg_text_add(out, " +%s -%s", plg_number_brief(above, 2).text,
                     plg_number_brief(ci, 2).text);
    else if (isfinite(ci))
        plg_text_add(out, " ± %s", plg_number_brief(ci, 2).text);
}

static void spell_share(const struct plg_text_cell *cell, struct plg_text *out)
{
    const double share = plg_get_number(cell->row, cell->key);
    const bool starred = strcmp(cell->key, "beats_next") == 0 && plg_get_flag(cell->row, "differs");
    if (isnan(share))
        plg_text_add(out, "-");
    else
        plg_text_add(out, "%.2f%s", share, starred ? "*" : "");
}

static const struct plg_group *group_of(const struct plg_call *call)
{
    return plg_lab_group(call->lab, (unsigned)plg_get_number(call->result, "group"));
}

static bool shows_row(const struct plg_call *call, size_t index)
{
    const struct plg_group *group = group_of(call);
    return index < ROWS_ON_SCREEN || !call->view->on_screen || !plg_group_is_sweep(group) ||
           group->task_count > 1 || group->row_count <= ROWS_ON_SCREEN + 1;
}

static void render(const struct plg_call *call)
{
    const struct plg_group *group = group_of(call);
    bool diverged = false, incomplete = false, recursive = false, no_target = true;
    for (size_t i = 0; i < group->row_count; i++) {
        const json_t *row = plg_get_row(call->result, i);
        diverged |= shows_row(call, i) && plg_get_number(row, "diverged") > 0;
        recursive |= !isnan(plg_get_number(row, "recursed"));
        no_target &= isnan(group->rows[i].target);
        incomplete |= plg_get_number(row, "seeds") < (double)group->params.seeds;
    }
    const bool by_auc = group->params.rank == PLG_RANK_AUC;
    const struct plg_text_column columns[] = {
        {.key = "rank", .spare = 3},
        {.key = "label"},
        {.key = "seeds", .hidden = !incomplete},
        {.key = "final", .spell = spell_mean, .spare = by_auc ? 6 : 0},
        {.key = "auc", .spell = spell_mean, .spare = by_auc ? 0 : 6},
        {.key = "metric_final",
         .heading = plg_get_string(call->result, "metric"),
         .spell = spell_mean,
         .hidden = group->curve_count < 2},
        {.key = "reached", .hidden = no_target, .spare = 2},
        {.key = "held", .hidden = no_target, .spare = 7},
        {.key = "to_target", .hidden = no_target},
        {.key = "recursed", .spell = spell_share, .hidden = !recursive, .spare = 4},
        {.key = "beats_next",
         .spell = spell_share,
         .hidden = group->row_count == group->task_count,
         .spare = 5},
        {.key = "diverged", .spare = diverged ? 0 : 1},
        {0},
    };
    plg_render_rows(call, columns, shows_row);
}

static void say_heading(struct plg_call *call, const struct plg_group *group)
{
    const struct plg_group_params *params = &group->params;
    struct plg_text text = {0};
    plg_text_add(&text, "Group %u: %s, %zu seed%s from %zu, %s %s each", group->id, params->task,
                 params->seeds, params->seeds == 1 ? "" : "s", params->first_seed,
                 plg_number_format(params->budget.count).text, params->unit.label);
    if (has_target(group))
        plg_text_add(&text, ", target %s", plg_number_brief(params->target.number, 4).text);
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&text));
    plg_text_free(&text);
}

static void say_settings(struct plg_call *call, const struct plg_group *group,
                         const struct plg_row_summary *ranking)
{
    if (plg_group_is_sweep(group)) {
        for (size_t i = 0; i < group->row_count; i++)
            if (ranking[i].rank == 1 && ranking[i].seeds)
                plg_call_say(call, PLG_STYLE_NOTE, "Best%s%s: %s",
                             group->task_count > 1 ? " on " : "",
                             group->task_count > 1 ? group->rows[ranking[i].row].task : "",
                             group->rows[ranking[i].row].brief);
        return;
    }
    for (const struct plg_group_row *row = group->rows; row < group->rows + group->row_count;
         row++) {
        const bool named = strcmp(row->label, plg_config_get(&row->settings, "algo")) == 0;
        plg_call_say(call, PLG_STYLE_NOTE, "%s%s%s", named ? "" : row->label, named ? "" : " is ",
                     row->brief);
    }
}

static void say_method(struct plg_call *call, const struct plg_group *group)
{
    const struct plg_group_params *params = &group->params;
    struct plg_text text = {0};
    plg_text_add(&text, "Ranked by %s of %s%s%s%s.",
                 plg_setting_find(plg_group_options, "rank")->words[params->rank],
                 params->curves[PLG_CURVE_SCORE].name,
                 params->rank == PLG_RANK_AUC && params->curves[PLG_CURVE_SCORE].log
                     ? " (a geometric mean)"
                     : "",
                 params->lower_is_better ? ", lowest first" : "",
                 group->task_count > 1 ? ", on each task" : "");
    if (params->seeds > 1)
        plg_text_add(&text, " Intervals are 95%%%s.",
                     params->judge == PLG_JUDGE_SCORE ? "" : ", allowing for a rare failure");
    if (params->seeds > 1 && group->row_count > group->task_count)
        plg_text_add(&text, " * marks a difference beyond chance.");
    plg_call_say(call, PLG_STYLE_NOTE, "%s %s s.", plg_text_string(&text),
                 plg_number_brief(group->seconds, 2).text);
    plg_call_reword_for_handout(call, plg_text_string(&text));
    plg_text_free(&text);
}

/* Whether the first of each task is really ahead of the second. */
static void say_leads(struct plg_call *call, const struct plg_group *group,
                      const struct plg_row_summary *ranking)
{
    for (const struct plg_row_summary *second = ranking; second < ranking + group->row_count;
         second++) {
        if (second->rank != 2 || second->seeds < 2)
            continue;
        const struct plg_difference difference =
            plg_group_difference(group, second[-1].row, second->row);
        const char *leader = group->rows[second[-1].row].label,
                   *other = group->rows[second->row].label;
        if (difference.differs && difference.beats > 0.5)
            plg_call_say(call, PLG_STYLE_NOTE, "%s is clearly ahead of %s.", leader, other);
        else
            plg_call_say(call, PLG_STYLE_NOTE, "%s and %s are too close to call on %zu seeds.",
                         leader, other, second->seeds);
    }
}

static void say_around_table(struct plg_call *call, const struct plg_group *group,
                             const struct plg_row_summary *ranking)
{
    say_heading(call, group);
    if (!shows_row(call, ROWS_ON_SCREEN)) {
        plg_call_say(call, PLG_STYLE_NOTE,
                     "The table leaves out %zu more rows, which `export FILE.csv rows` writes.",
                     group->row_count - ROWS_ON_SCREEN);
        plg_call_reword_for_handout(call, "");
    }
    say_leads(call, group, ranking);
    say_settings(call, group, ranking);
    say_method(call, group);
}

static bool made_no_update(const struct plg_group *group, size_t row)
{
    for (size_t i = 0; i < group->params.seeds; i++) {
        const struct plg_trial *trial = &group->rows[row].trials[i];
        if (trial->over && (trial->updates > 0 || trial->diverged))
            return false;
    }
    return true;
}

/* Says so, and gives true, if a row did not do what its algorithm's name says. */
static bool warn_of_row(struct plg_call *call, const struct plg_group *group,
                        const struct plg_row_summary *summary)
{
    static const char *const switched_off[][3] = {
        {"m", "1", "never recurses"},
        {"page_p", "1", "never recurses"},
        {"storm_alpha", "1", "carries nothing over"},
        {"solver", "none", "takes w = u, and no natural gradient"}};
    const struct plg_group_row *row = &group->rows[summary->row];
    if (summary->seeds > 0 && made_no_update(group, summary->row)) {
        plg_call_say(call, PLG_STYLE_WARNING,
                     "%s was never trained, as its first update costs more than the budget.",
                     row->label);
        return true;
    }
    /* In an algorithm from a file, these names may mean anything. */
    const bool built_in = !strchr(plg_config_get(&row->settings, "algo"), '.');
    for (size_t i = 0; built_in && i < PLG_COUNT_OF(switched_off); i++)
        if (plg_config_is(&row->settings, switched_off[i][0], switched_off[i][1])) {
            plg_call_say(call, PLG_STYLE_WARNING, "%s %s, since %s=%s.", row->label,
                         switched_off[i][2], switched_off[i][0], switched_off[i][1]);
            return true;
        }
    if (!(summary->recursed < LEAST_RECURSED))
        return false;
    plg_call_say(call, PLG_STYLE_WARNING,
                 "%s dropped its recursion in %.0f%% of its inner updates, as the importance "
                 "weights fell below ess_min. A smaller eta keeps it.",
                 row->label, 100 * (1 - summary->recursed));
    return true;
}

static void warn(struct plg_call *call, const struct plg_group *group,
                 const struct plg_row_summary *best)
{
    for (size_t rank = 0, said = 0; rank < group->row_count && said < MOST_ROWS_WARNED_OF; rank++)
        said += warn_of_row(call, group, &best[rank]);
    if (best->diverged)
        plg_call_say(
            call, PLG_STYLE_WARNING,
            "%s ranks first, but %zu of its %zu seeds diverged, and count with their last score.",
            group->rows[best->row].label, best->diverged, best->seeds);
    if (best->diverged && group->rows->trials->over && *group->divergence.message)
        plg_call_say(call, PLG_STYLE_WARNING, "In the first seed of %s, %s", group->rows->label,
                     group->divergence.message);
    for (const struct plg_group_row *row = group->rows; row < group->rows + group->row_count; row++)
        if (strcmp(row->cost, group->rows->cost) != 0) {
            plg_call_say(call, PLG_STYLE_WARNING, "%s counts its cost in %s and %s in %s%s.",
                         group->rows->label, group->rows->cost, row->label, row->cost,
                         group->params.judge == PLG_JUDGE_SCORE
                             ? ", and their scores may differ in meaning too"
                             : "");
            break;
        }
    if (group->trained < plg_group_trials(group))
        plg_call_say(call, PLG_STYLE_WARNING, "This is from %zu of the %zu runs.%s", group->trained,
                     plg_group_trials(group),
                     call->stopped && best[group->row_count - 1].seeds == 0
                         ? " A smaller budget= ends each run sooner."
                         : "");
}

enum plg_status plg_call_report_group(struct plg_call *call, const struct plg_group *group,
                                      struct plg_error *error)
{
    struct plg_row_summary *ranking = plg_group_ranking(group);
    if (!ranking)
        return PLG_NO_MEMORY(error);
    put_ranked(call->result, group, ranking);
    call->render = render;
    warn(call, group, ranking); /* first, as a small screen shows only the top of a reply */
    if (!call->front->json)
        say_around_table(call, group, ranking);
    free(ranking);
    return PLG_OK;
}
