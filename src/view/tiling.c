#include "view/tiling.h"

#include <math.h>

#include "base/vector.h"

enum { LEAST_COLUMNS = 24, LEAST_LINES = 6, LEAST_FINE_LINES = 8, AMPLE_COLUMNS = 36, GAP = 2 };

static double least_lines(const struct plg_tile_request *tiling)
{
    return tiling->fine ? LEAST_FINE_LINES : LEAST_LINES;
}

/* Whether every pane has as many parts, and more than one, so that each can have a row. */
static bool is_grid(const struct plg_tile_request *tiling)
{
    bool grid = tiling->parts[0] > 1;
    for (size_t i = 1; i < tiling->count; i++)
        grid &= tiling->parts[i] == tiling->parts[0];
    return grid;
}

/* How many rows of figures there are. Those that do not fit are dropped. */
static size_t count_rows(struct plg_tile_request *tiling, double columns, double lines)
{
    const enum plg_layout layout = tiling->layout;
    const size_t most_rows = (size_t)fmax(lines / least_lines(tiling), 1);
    const size_t most_across = (size_t)fmax((columns + GAP) / (LEAST_COLUMNS + GAP), 1);
    const size_t parts = tiling->parts[0];
    if (layout != PLG_LAYOUT_ROWS && is_grid(tiling) && parts <= most_across) {
        const size_t rows = plg_min(tiling->count / parts, most_rows);
        tiling->count = rows * parts;
        return rows;
    }
    const double wanted = tiling->fine ? LEAST_COLUMNS + 2 * GAP : AMPLE_COLUMNS;
    const size_t ample = (size_t)fmin(fmax((columns + GAP) / (wanted + GAP), 1), 3);
    size_t rows = (tiling->count + ample - 1) / ample;
    const bool with_picture = tiling->count == 2 && (tiling->picture[0] || tiling->picture[1]);
    if (parts > 1 && tiling->picture[0] && lines < 4 * LEAST_LINES)
        rows = 1;
    else if (rows == 1 && tiling->count > 1 && !with_picture && parts == 1 &&
             lines >= 2 * least_lines(tiling) + 2)
        rows = 2;
    if (layout == PLG_LAYOUT_ROWS)
        rows = tiling->count;
    else if (layout == PLG_LAYOUT_COLUMNS || layout == PLG_LAYOUT_PROJECTOR)
        rows = 1;
    rows = plg_min(rows, most_rows);
    const bool roomy = layout == PLG_LAYOUT_AUTO && (rows == 1 || tiling->unasked) && !with_picture;
    const size_t across = layout == PLG_LAYOUT_ROWS ? 1 : roomy ? ample : most_across;
    tiling->count = plg_min(tiling->count, rows * across);
    return rows;
}

static void share_row(const bool *picture, size_t count, struct plg_box row, struct plg_box *boxes)
{
    double total = 0, used = 0;
    for (size_t i = 0; i < count; i++)
        total += picture[i] ? 2 : 3;
    const double width = row.right - row.left + GAP;
    for (size_t i = 0; i < count; i++) {
        boxes[i] = row;
        boxes[i].left = row.left + round(width * used / total);
        used += picture[i] ? 2 : 3;
        boxes[i].right = row.left + round(width * used / total) - GAP;
    }
}

/* Later rows take the figures that are left over, so the first is the largest. */
static void fill_rows(const bool *picture, size_t total, size_t rows, struct plg_box box,
                      struct plg_box *boxes)
{
    const double lines = box.bottom - box.top;
    const double gap = lines >= 12 * (double)rows, each = (lines + gap) / (double)rows;
    for (size_t row = 0, first = 0; row < rows; row++) {
        const size_t count = (total - first) / (rows - row);
        struct plg_box strip = box;
        strip.top = box.top + ceil((double)row * each - 1e-9);
        strip.bottom = box.top + ceil((double)(row + 1) * each - 1e-9) - gap;
        share_row(picture + first, count, strip, boxes + first);
        first += count;
    }
}

size_t plg_tile(struct plg_tile_request tiling, struct plg_box box, struct plg_box *boxes)
{
    const double lines = box.bottom - box.top;
    /* A picture that comes first wants height, and so has the others stacked beside it. */
    const size_t others = tiling.count - 1;
    if (tiling.layout == PLG_LAYOUT_AUTO && tiling.picture[0] && tiling.parts[0] == 1 &&
        others > 0 && lines >= (least_lines(&tiling) + 2) * (double)others &&
        box.right - box.left > 2 * AMPLE_COLUMNS) {
        boxes[0] = box;
        boxes[0].right = floor((box.left + box.right - GAP) / 2);
        box.left = boxes[0].right + GAP;
        fill_rows(tiling.picture + 1, others, others, box, boxes + 1);
        return tiling.count;
    }
    const size_t rows = count_rows(&tiling, box.right - box.left, lines);
    for (size_t i = 0; i < tiling.count; i++)
        tiling.picture[i] &= tiling.parts[i] == 1; /* parts are cramped enough already */
    fill_rows(tiling.picture, tiling.count, rows, box, boxes);
    return tiling.count;
}

/* Text is alike in all the panes, and as large as the smallest can bear. */
double plg_tile_for_pixels(enum plg_layout layout, struct plg_box whole, size_t count,
                           struct plg_box *boxes)
{
    const double ample_columns = layout == PLG_LAYOUT_PROJECTOR ? 30 : 42, ample_lines = 12,
                 least = 0.85;
    double most = layout == PLG_LAYOUT_PROJECTOR ? 2 : 1.3;
    for (struct plg_box *box = boxes; box < boxes + count; box++) {
        if (box->right < whole.right && box->right - box->left > ample_columns)
            box->right -= GAP;
        most = fmin(most, fmin((box->right - box->left) / ample_columns,
                               (box->bottom - box->top) / ample_lines));
    }
    return fmax(most, least);
}
