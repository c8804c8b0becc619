/* `plot` chooses the panes. Where there is no screen for them, it draws them as text. */
#include <langinfo.h>
#include <math.h>
#include <string.h>

#include "plot/cells.h"
#include "shell/panes.h"
#include "shell/plot_options.h"
#include "view/choice.h"
#include "view/figure_options.h"

enum { TEXT_COLUMNS = 78, TEXT_LINES = 16, MORE_TEXT_LINES = 22 };

static const struct plg_box room_for_all = {0, 0, 240, 60};

struct plotting {
    bool reset;
    struct plg_text panes;
    struct plg_page page;
    struct plg_box box;
};

static const struct plg_setting options[] = {
    {.name = "auto",
     .offset = offsetof(struct plotting, reset),
     .type = PLG_SWITCH,
     .flags = PLG_SETTING_BARE,
     .help = "Goes back to the task's own panes."},
    {0},
};

static enum plg_status complete_page(struct plg_call *call, const struct plg_work *work,
                                     struct plg_error *error)
{
    return plg_page_complete(&((struct plotting *)call->data)->page, work, error);
}

static enum plg_status print_page(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    struct plotting *plotting = call->data;
    const struct plg_display display = {.ascii = strcmp(nl_langinfo(CODESET), "UTF-8") != 0,
                                        .coarse = call->view->params.glyphs == PLG_GLYPHS_ASCII};
    struct plg_cells sheet = {0};
    struct plg_text text = {0};
    plg_page_compose(&plotting->page, call->view, NULL, plotting->box, PLG_IN_TEXT);
    plg_cells_reset(&sheet, display, (int)plotting->box.right, (int)plotting->box.bottom);
    plg_page_draw(&plotting->page, &sheet.canvas);
    plg_cells_print(&sheet, &text);
    for (const char *line = plg_text_string(&text), *end; (end = strchr(line, '\n'));
         line = end + 1)
        plg_call_say(call, PLG_STYLE_PLAIN, "%.*s", (int)(end - line), line);
    plg_text_free(&text);
    plg_cells_free(&sheet);
    return PLG_OK;
}

static bool would_be_empty(const struct plg_run *run, const char *panes)
{
    struct plg_choice choice;
    struct plg_error error;
    const struct plg_pane *pane;
    while (plg_choice_next(&panes, &choice))
        if (plg_pane_find(run->solver, choice.name, &pane, &error) == PLG_OK &&
            pane != &plg_pane_of_metrics)
            return false;
    return plg_run_standing(run).end == 0;
}

static enum plg_status show(struct plg_call *call)
{
    struct plotting *plotting = call->data;
    plg_text_free(&plotting->panes);
    plg_view_panes(call->view, &plotting->panes);
    const char *panes = plg_text_string(&plotting->panes);
    plg_put_string(call->result, "panes", panes);
    call->terse = true;
    if (call->count + call->options.count > 0) {
        plg_page_compose(&plotting->page, call->view, NULL, room_for_all, PLG_IN_TEXT);
        plg_call_note_unused(call, &plotting->page);
    }
    if (call->view->on_screen || call->front->json)
        return PLG_OK;
    const size_t columns =
        call->front->width ? call->front->width(call->front->hooks.context) : TEXT_COLUMNS;
    plotting->box =
        (struct plg_box){1, 0, (double)columns, strchr(panes, ' ') ? MORE_TEXT_LINES : TEXT_LINES};
    if (call->count > 0 && would_be_empty(call->run, panes))
        return PLG_OK;
    plg_page_compose(&plotting->page, call->view, NULL, plotting->box, PLG_IN_TEXT);
    return plg_call_defer(call, complete_page, print_page);
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    struct plotting *plotting = call->data;
    struct plg_config *chosen = &call->lab->view;
    const bool reset = plotting->reset;
    PLG_TRY(plg_call_check_plot_options(call, error));
    PLG_TRY(plg_call_panes(call, reset, &plotting->panes, error));
    static const char *const keys[] = {"panes", "x", "smooth", "runs", "tasks", "axes"};
    for (size_t i = 0; reset && i < PLG_COUNT_OF(keys); i++)
        plg_config_unset(chosen, keys[i]);
    if (reset && !plg_config_get(chosen, "lesson"))
        plg_config_unset(chosen, "first_run");
    if (reset)
        plg_figure_options_forget(chosen);
    plg_call_choose_plot_options(call, plg_text_string(&plotting->panes), chosen);
    if (call->count > 0)
        plg_config_set(chosen, "panes", plg_text_string(&plotting->panes));
    if (plg_config_is(chosen, "layout", "text"))
        plg_config_unset(chosen, "layout");
    if ((call->view->on_screen && call->options.count == 0) || call->count > 0 || reset)
        plg_view_feature(call->view, NULL);
    return show(call);
}

static void release(struct plg_call *call)
{
    struct plotting *plotting = call->data;
    plg_text_free(&plotting->panes);
    plg_page_free(&plotting->page);
}

static void complete(struct plg_completer *completer)
{
    const struct plg_solver *solver = completer->lab->current->solver;
    const char *sign = completer->word[0] == '+' ? "+" : completer->word[0] == '-' ? "-" : "";
    struct plg_column column;
    for (size_t i = 0; plg_column_from(solver, &i, &column); i++) {
        const bool unit = column.metric->flags & PLG_METRIC_UNIT;
        if (!unit || plg_name_starts_with(completer->word, "x="))
            plg_offer(completer, "%s%s", unit ? "x=" : sign, column.metric->name);
    }
    for (const struct plg_pane *const *pane = plg_panes; *pane; pane++)
        if (!(*pane)->applies || (*pane)->applies(solver))
            plg_offer(completer, "%s%s", sign, (*pane)->name);
    plg_offer_scales(completer);
}

const struct plg_command plg_command_plot = {
    .name = "plot",
    .usage = "[METRIC…] [x=UNIT] [log] [OPTION=VALUE…]",
    .summary = "Choose what the panes show",
    .help =
        "Each metric gets a pane; see list metrics. +METRIC adds one, -METRIC takes one away, "
        "and A+B draws two in one pane.\n"
        "log, linear, logx and loglog set the axes of all the panes, and METRIC:log those of one.\n"
        "A title, labels and limits last until you name other panes.\n"
        "In batch and under --plain, the panes are printed as text.",
    .example = "run 20; plot return kl:log x=update",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = PLG_ANY_WORDS,
    .options = options,
    .shared_options = plg_plot_options,
    .data_size = sizeof(struct plotting),
    .start = start,
    .release = release,
    .complete = complete,
};
