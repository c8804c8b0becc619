/* Which panes are shown. */
#include "view/choice.h"

#include <stdio.h>
#include <string.h>

static bool take_option(char *name, const char *option)
{
    char *colon = strrchr(name, ':');
    if (!colon || !plg_name_equals(colon + 1, option))
        return false;
    *colon = '\0';
    return true;
}

bool plg_choice_next(const char **list, struct plg_choice *choice)
{
    const char *word = *list + strspn(*list, " ");
    const size_t length = strcspn(word, " ");
    *list = word + length;
    *choice = (struct plg_choice){0};
    memcpy(choice->name, word, length < PLG_CHOICE_SIZE ? length : PLG_CHOICE_SIZE - 1);
    for (;;)
        if (take_option(choice->name, "log"))
            choice->log = true;
        else if (take_option(choice->name, "linear"))
            choice->linear = true;
        else if (take_option(choice->name, "logx"))
            choice->log_x = true;
        else
            return length > 0;
}

void plg_choice_add(struct plg_text *list, const struct plg_choice *choice)
{
    plg_text_add(list, "%s%s%s%s", list->length ? " " : "", choice->name,
                 choice->log      ? ":log"
                 : choice->linear ? ":linear"
                                  : "",
                 choice->log_x ? ":logx" : "");
}

enum plg_status plg_columns_find(const struct plg_solver *solver, const char *names,
                                 struct plg_column *columns, size_t *count, struct plg_error *error)
{
    for (*count = 0; *count < PLG_MAX_PANE_METRICS;) {
        char name[PLG_CHOICE_SIZE];
        const size_t length = strcspn(names, "+");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        PLG_TRY(plg_column_find(solver, name, &columns[(*count)++], error));
        if (!names[length])
            return PLG_OK;
        names += length + 1;
    }
    return PLG_FAIL(error, PLG_INVALID, "a pane holds at most %d metrics", PLG_MAX_PANE_METRICS);
}

enum plg_status plg_pane_find(const struct plg_solver *solver, const char *name,
                              const struct plg_pane **pane, struct plg_error *error)
{
    const struct plg_pane *named = NULL;
    for (const struct plg_pane *const *each = plg_panes; *each; each++)
        if (plg_name_equals((*each)->name, name)) {
            *pane = named = *each;
            if (!named->applies || named->applies(solver))
                return PLG_OK;
        }
    struct plg_column columns[PLG_MAX_PANE_METRICS];
    size_t count;
    *pane = &plg_pane_of_metrics;
    const enum plg_status status = plg_columns_find(solver, name, columns, &count, error);
    if (status != PLG_OK && named && !solver->params)
        return PLG_FAIL(error, PLG_INVALID,
                        "the %s pane needs the run's task, and this run is only history",
                        named->name);
    if (status != PLG_OK && named)
        return PLG_FAIL(error, PLG_INVALID, "the %s pane does not apply here. %s", named->name,
                        named->help);
    struct plg_suggestion suggestion = {.typed = name};
    for (const struct plg_pane *const *each = plg_panes; status != PLG_OK && *each; each++)
        if (!(*each)->applies || (*each)->applies(solver))
            plg_suggestion_offer(&suggestion, (*each)->name);
    return suggestion.best ? plg_fail_unknown("pane", &suggestion, "", error) : status;
}

enum plg_status plg_view_check(struct plg_view *view, const char *word, struct plg_error *error)
{
    struct plg_choice choice;
    const struct plg_pane *pane;
    plg_choice_next(&word, &choice);
    return plg_pane_find(view->lab->current->solver, choice.name, &pane, error);
}

void plg_view_feature(struct plg_view *view, const char *panes)
{
    const struct plg_standing standing = plg_run_standing(view->lab->current);
    plg_text_free(&view->featured.panes);
    if (panes)
        plg_text_add(&view->featured.panes, "%s", panes);
    view->featured.run = view->lab->current->id;
    view->featured.update = standing.update;
    view->featured.training = standing.training;
}

/* Panes that were featured while the run trained outlast that training. */
static const char *featured_panes(struct plg_view *view)
{
    const struct plg_standing standing = plg_run_standing(view->lab->current);
    if (view->featured.training) {
        view->featured.update = standing.update;
        view->featured.training = standing.training;
    }
    if (view->featured.run != view->lab->current->id || view->featured.update != standing.update)
        plg_text_free(&view->featured.panes);
    return view->featured.panes.data;
}

/* Adds those of a list, which may be NULL, that apply; with `needs_first`, none unless the first
 * does. Returns whether `out` has any. */
static bool add_applying(const struct plg_solver *solver, const char *list, bool needs_first,
                         struct plg_text *out)
{
    struct plg_choice choice;
    struct plg_error error;
    const struct plg_pane *pane;
    while (list && plg_choice_next(&list, &choice))
        if (plg_pane_find(solver, choice.name, &pane, &error) == PLG_OK)
            plg_choice_add(out, &choice);
        else if (needs_first && !out->length)
            break;
    return out->length > 0;
}

void plg_view_own_panes(struct plg_view *view, struct plg_text *out)
{
    const struct plg_solver *solver = view->lab->current->solver;
    if (!add_applying(solver, solver->panes, false, out))
        add_applying(solver, plg_column_of_row(solver, solver->score).metric->name, false, out);
}

void plg_view_panes(struct plg_view *view, struct plg_text *out)
{
    const struct plg_solver *solver = view->lab->current->solver;
    /* Without its first pane, the choice was made for another kind of task. */
    if (!add_applying(solver, featured_panes(view), false, out) &&
        !add_applying(solver, plg_config_get(&view->lab->view, "panes"), true, out))
        plg_view_own_panes(view, out);
}
