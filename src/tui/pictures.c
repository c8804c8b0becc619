#include "tui/pictures.h"

#include <stdio.h>
#include <string.h>

#include "tui/encode.h"
#include "tui/link.h"
#include "tui/reports.h"
#include "tui/signals.h"
#include "tui/terminal.h"

enum { LEAST_CELL_WIDTH = 4, LEAST_CELL_HEIGHT = 8, LEAST_COLOURS = 16 };

static const double MOST_PIXELS = 7680.0 * 4320;

struct plg_picture_area plg_pictures_area(const struct plg_pictures *pictures, struct plg_box box)
{
    const struct plg_answers *answers = plg_answers();
    const bool sixel = answers->sixel && answers->sixel_colours >= LEAST_COLOURS;
    struct plg_picture_area area = {.protocol = answers->kitty ? PLG_KITTY : PLG_SIXEL,
                                    .left = (int)box.left,
                                    .top = (int)box.top,
                                    .columns = (int)(box.right - box.left),
                                    .lines = (int)(box.bottom - box.top),
                                    .colours = answers->sixel_colours,
                                    .paper = answers->paper,
                                    .ink = answers->ink};
    plg_terminal_cell_size(&area.cell_width, &area.cell_height);
    const double pixels = (double)area.columns * area.cell_width * area.lines * area.cell_height;
    const bool usable = answers->count && (answers->kitty || sixel) && !pictures->failed &&
                        area.cell_width >= LEAST_CELL_WIDTH &&
                        area.cell_height >= LEAST_CELL_HEIGHT && area.columns > 0 &&
                        area.lines > 0 && pixels <= MOST_PIXELS;
    return usable ? area : (struct plg_picture_area){0};
}

/* The area grows and shrinks with the log. What stays inside it is left until it is painted over,
 * so that the panes do not blink. */
static void move_area(struct plg_pictures *pictures, struct plg_picture_area area)
{
    const struct plg_picture_area old = pictures->area;
    struct plg_picture_area stretched = old;
    stretched.lines = area.lines;
    const bool alike = memcmp(&stretched, &area, sizeof area) == 0;
    if (old.protocol == PLG_KITTY) {
        struct plg_text deletions = {0};
        for (int i = alike ? plg_tiling_of(&area).count : 0; i < plg_tiling_of(&old).count; i++)
            plg_encode_kitty_deletion(i + 1, &deletions);
        fputs(plg_text_string(&deletions), stdout);
        fflush(stdout);
        plg_text_free(&deletions);
    } else if (old.protocol == PLG_SIXEL && (!alike || area.lines < old.lines)) {
        /* The last few pixels of an area are not painted. */
        const int kept = alike ? area.lines - 1 : 0;
        plg_terminal_rewrite(old.top + kept, old.lines - kept);
    }
    pictures->area = area;
    pictures->current = false;
}

/* An axis's label belongs to a run, which may be dropped while the figure is being painted. */
static void hand_over(struct plg_figure *figure, struct plg_painted_pane *pane)
{
    pane->figure = *figure;
    *figure = (struct plg_figure){0};
    for (struct plg_layer *layer = pane->figure.layers; layer; layer = layer->next)
        layer->figure = &pane->figure;
    const char **labels[] = {&pane->figure.x.label, &pane->figure.y.label};
    for (size_t i = 0; i < PLG_COUNT_OF(labels); i++)
        if (*labels[i]) {
            plg_text_add(&pane->labels[i], "%s", *labels[i]);
            *labels[i] = plg_text_string(&pane->labels[i]);
        }
}

static bool same_box(struct plg_box a, struct plg_box b)
{
    return a.left == b.left && a.top == b.top && a.right == b.right && a.bottom == b.bottom;
}

static void start_frame(struct plg_pictures *pictures, struct plg_page *page)
{
    struct plg_painter *painter = &pictures->painter;
    bool rearranged = !pictures->current || painter->count != page->count ||
                      painter->magnification != page->magnification;
    for (size_t i = 0; i < page->count; i++)
        rearranged |= !same_box(painter->panes[i].box, page->boxes[i]);
    bool any = rearranged;
    for (size_t i = 0; i < page->count; i++) {
        struct plg_painted_pane *pane = &painter->panes[i];
        const uint32_t digest = plg_figure_digest(&page->figures[i]);
        pane->box = page->boxes[i];
        pane->changed = rearranged || digest != pictures->digests[i];
        pictures->digests[i] = digest;
        if (pane->changed)
            hand_over(&page->figures[i], pane);
        any |= pane->changed;
    }
    if (!any)
        return;
    painter->area = pictures->area;
    painter->magnification = page->magnification;
    painter->count = page->count;
    painter->rearranged = rearranged;
    painter->afresh = !pictures->current;
    pictures->current = true;
    pictures->sent = 0;
    plg_painter_submit(painter, pictures->pool);
}

static bool is_idle(const struct plg_pictures *pictures)
{
    return !plg_job_busy(&pictures->painter.job) &&
           (!pictures->current || pictures->sent == pictures->painter.tiles.length);
}

void plg_pictures_show(struct plg_pictures *pictures, struct plg_picture_area area,
                       struct plg_page *page)
{
    static const struct plg_pool_hooks hooks = {plg_signals_thread_started, plg_signals_nudge,
                                                NULL};
    struct plg_error error;
    if (memcmp(&area, &pictures->area, sizeof area) != 0)
        move_area(pictures, area);
    if (area.protocol && !pictures->pool)
        pictures->failed |= plg_pool_alloc(1, &hooks, &pictures->pool, &error) != PLG_OK;
    pictures->behind = area.protocol && (pictures->failed || !is_idle(pictures));
    if (area.protocol && !pictures->behind)
        start_frame(pictures, page);
}

/* Whole tiles only, so that whatever comes next finds no sequence half sent. */
static void send_tiles(struct plg_pictures *pictures, size_t room)
{
    const struct plg_text *tiles = &pictures->painter.tiles;
    struct plg_text burst = {0};
    /* Kitty's tiles are removed and then sent again, so it must not draw in between. */
    const bool at_once = pictures->area.protocol == PLG_KITTY;
    plg_text_add(&burst, "%s", at_once ? PLG_HOLD_DRAWING : "");
    plg_terminal_put_cursor_by(&burst);
    do {
        const char *tile = tiles->data + pictures->sent;
        const size_t length = strcspn(tile, "\n");
        plg_text_add(&burst, "%.*s", (int)length, tile);
        pictures->sent += length + 1;
    } while (pictures->sent < tiles->length && burst.length < room);
    plg_terminal_bring_cursor_back(&burst);
    plg_text_add(&burst, "%s", at_once ? PLG_RESUME_DRAWING : "");
    pictures->failed |= burst.failed;
    if (!burst.failed)
        plg_link_send(burst.data, burst.length);
    plg_text_free(&burst);
}

bool plg_pictures_send(struct plg_pictures *pictures)
{
    size_t room = plg_link_room();
    if (plg_job_busy(&pictures->painter.job))
        return false;
    pictures->failed |= pictures->painter.tiles.failed;
    for (size_t i = 0; i < pictures->painter.count; i++)
        pictures->mappings[i] = pictures->painter.panes[i].mapping;
    for (; room > 0 && !pictures->failed && !is_idle(pictures); room = plg_link_room())
        send_tiles(pictures, room);
    return pictures->failed ? pictures->area.protocol != PLG_NO_PIXELS
                            : pictures->behind && is_idle(pictures);
}

void plg_pictures_forget(struct plg_pictures *pictures)
{
    pictures->area = (struct plg_picture_area){0};
    pictures->current = false;
}

void plg_pictures_free(struct plg_pictures *pictures)
{
    if (pictures->pool) {
        plg_job_wait(pictures->pool, &pictures->painter.job);
        plg_pool_free(pictures->pool);
    }
    plg_painter_free(&pictures->painter);
}
