/* `layout`, `watch` and `cursor`: how the panes are shown. */
#include <math.h>
#include <stdlib.h>

#include "shell/command.h"
#include "view/view.h"

enum { CURSOR_STOPS = 60 };

static const struct plg_setting *view_setting(const char *name)
{
    return plg_setting_find(plg_view_settings, name);
}

static enum plg_status choose_layout(struct plg_call *call, struct plg_error *error)
{
    const struct plg_setting *layout = view_setting("layout"), *glyphs = view_setting("glyphs");
    struct plg_config chosen = {0};
    enum plg_status status = PLG_OK;
    for (size_t i = 0; i < call->count && status == PLG_OK; i++)
        if (plg_setting_store(glyphs, call->words[i], &chosen, error) != PLG_OK)
            status = plg_setting_store(layout, call->words[i], &chosen, error);
    if (status == PLG_OK)
        plg_config_merge(&call->lab->view, &chosen);
    plg_config_free(&chosen);
    const struct plg_view_params *params = plg_view_read(call->view);
    plg_put_string(call->result, "layout", layout->words[params->layout]);
    plg_put_string(call->result, "glyphs", glyphs->words[params->glyphs]);
    call->terse = call->count > 0;
    return status;
}

static void complete_layout(struct plg_completer *completer)
{
    for (const char *const *name = PLG_WORDS("layout", "glyphs"); *name; name++)
        for (const char *const *word = view_setting(*name)->words; *word; word++)
            plg_offer(completer, "%s", *word);
}

const struct plg_command plg_command_layout = {
    .name = "layout",
    .usage = "[auto|rows|columns|projector|text] [braille|ascii]",
    .summary = "Arrange the panes",
    .help =
        "auto fits them to the window, with the first the largest. rows stacks them, and columns "
        "sets them side by side. projector shows only the first, and watch if that is on, in "
        "thick lines. text gives the whole screen to the log.\n"
        "ascii is for a font in which braille dots look wrong.",
    .example = "layout projector",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = 2,
    .start = choose_layout,
    .complete = complete_layout,
};

static enum plg_status switch_watch(struct plg_call *call, struct plg_error *error)
{
    const bool off = plg_call_take_word(call, "off");
    if (!off) {
        plg_call_take_word(call, "on");
        PLG_TRY(plg_call_at_most(call, 0, error));
        PLG_TRY(plg_view_check(call->view, "watch", error));
        plg_view_feature(call->view, NULL);
        if (plg_config_is(&call->lab->view, "layout", "text"))
            plg_config_unset(&call->lab->view, "layout");
    }
    plg_config_set(&call->lab->view, "watch", off ? "off" : "on");
    plg_put_flag(call->result, "watch", !off);
    if (!off && !call->view->on_screen && call->front->interactive)
        plg_call_say(call, PLG_STYLE_NOTE, "There are no panes here; plot watch prints a still.");
    call->terse = true;
    return PLG_OK;
}

static void complete_off(struct plg_completer *completer)
{
    plg_offer(completer, "off");
}

const struct plg_command plg_command_watch = {
    .name = "watch",
    .usage = "[off]",
    .summary = "Watch the policy act, while training goes on",
    .help =
        "A pane plays one episode after another, each with the policy as it is when the episode "
        "starts, or as it was at the cursor. These episodes have random numbers of their own: "
        "they change nothing and are not counted.",
    .example = "watch",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = 1,
    .start = switch_watch,
    .complete = complete_off,
};

struct cursor_keys {
    struct plg_keys keys;
    struct plg_view *view;
};

static void put_cursor(struct plg_lab *lab, double update)
{
    plg_config_set(&lab->view, "cursor", plg_number_format(update).text);
}

static void press(struct plg_keys *keys, enum plg_press key)
{
    struct plg_view *view = ((struct cursor_keys *)keys)->view;
    const double end = plg_run_standing(view->lab->current).end, stride = ceil(end / CURSOR_STOPS);
    const double moves[] = {[PLG_PRESS_LEFT] = -stride,
                            [PLG_PRESS_RIGHT] = stride,
                            [PLG_PRESS_UP] = 1,
                            [PLG_PRESS_DOWN] = -1};
    if (key == PLG_PRESS_ESCAPE)
        plg_config_unset(&view->lab->view, "cursor");
    if (key == PLG_PRESS_ESCAPE || key == PLG_PRESS_ENTER)
        free(keys);
    else
        put_cursor(view->lab, fmin(fmax(plg_view_read(view)->cursor.number + moves[key], 0), end));
}

static void describe(const struct plg_keys *keys, struct plg_text *out)
{
    (void)keys;
    plg_text_add(out, "cursor   ←→ move   ↑↓ one update   Enter leave it there   Esc put it away");
}

static enum plg_status place_cursor(struct plg_call *call, struct plg_error *error)
{
    const struct plg_standing standing = plg_run_standing(call->run);
    const struct plg_mixed before = plg_view_read(call->view)->cursor;
    size_t update =
        before.word == PLG_NO_WORD ? (size_t)fmin(before.number, standing.end) : standing.update;
    call->terse = true;
    if (plg_call_take_word(call, "off")) {
        plg_config_unset(&call->lab->view, "cursor");
        plg_put_number(call->result, "update", NAN);
        return PLG_OK;
    }
    if (call->count > 0) {
        PLG_TRY(plg_count_parse("the update", call->words[0], 0, standing.end, &update, error));
    } else if (call->view->on_screen) {
        struct cursor_keys *keys = malloc(sizeof *keys);
        if (!keys)
            return PLG_NO_MEMORY(error);
        *keys = (struct cursor_keys){{press, describe}, call->view};
        plg_view_take_keys(call->view, &keys->keys);
    }
    put_cursor(call->lab, (double)update);
    plg_put_count(call->result, "update", update);
    return PLG_OK;
}

const struct plg_command plg_command_cursor = {
    .name = "cursor",
    .usage = "[UPDATE|off]",
    .summary = "Read values off all the panes at one update",
    .help = "The legends, the status line and the pictures then show that update; other runs are "
            "read at the same place on the x-axis. Without an update, the arrow keys move it. The "
            "run itself stays where it is.",
    .example = "run 20; cursor 10",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .max_words = 1,
    .start = place_cursor,
    .complete = complete_off,
};
