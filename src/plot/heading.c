/* The title, its note and the legend. They stand above the plot, and so never hide data. */
#include <math.h>

#include "plot/frame.h"
#include "plot/glyph.h"

/* A reading has a fixed width, so that the legend keeps still while the numbers change. */
enum { SAMPLE_WIDTH = 2, HEAT_WIDTH = 6, READING_WIDTH = 7, GAP = 2, MAX_ENTRIES = 64 };

struct legend {
    size_t count, total;
    const struct plg_layer *entries[MAX_ENTRIES];
};

static int measure(const struct plg_frame *frame, const char *text, bool bold)
{
    return frame->canvas->type->measure(frame->canvas, text, bold);
}

/* Cuts the text short if it must, and returns where it ends. */
static double write_within(struct plg_frame *frame, struct plg_point at, double right,
                           const char *text, struct plg_pen pen)
{
    struct plg_text shown = {0};
    plg_text_add(&shown, "%s", text);
    for (int keep = (int)(right - at.x) - 1;
         at.x + measure(frame, plg_text_string(&shown), pen.bold) > right && shown.length; keep--) {
        plg_text_free(&shown);
        if (keep > 0)
            plg_text_add(&shown, "%.*s…", (int)plg_text_fit(text, keep, false), text);
    }
    plg_frame_write(frame, at, 0, 0, plg_text_string(&shown), pen);
    at.x += measure(frame, plg_text_string(&shown), pen.bold);
    plg_text_free(&shown);
    return at.x;
}

static void describe(const struct plg_layer *layer, struct plg_text *out)
{
    plg_text_add(out, "%s", layer->label);
    const struct plg_range heat = plg_heat_range(layer);
    if (heat.low <= heat.high)
        plg_text_add(out, " %s to %s", plg_number_brief(heat.low, 3).text,
                     plg_number_brief(heat.high, 3).text);
}

static int sample_width(const struct plg_frame *frame, const struct plg_layer *layer)
{
    return layer->kind == PLG_HEAT ? HEAT_WIDTH : SAMPLE_WIDTH + frame->canvas->fine;
}

static int reading_width(const struct plg_frame *frame, const struct plg_layer *layer)
{
    if (isnan(layer->reading))
        return 0;
    const int width = measure(frame, plg_number_brief(layer->reading, 3).text, true) + 1;
    return width > READING_WIDTH || frame->canvas->fine ? width : READING_WIDTH;
}

static int entry_width(const struct plg_frame *frame, const struct plg_layer *layer)
{
    struct plg_text text = {0};
    describe(layer, &text);
    const int width = measure(frame, plg_text_string(&text), false);
    plg_text_free(&text);
    return sample_width(frame, layer) + (width > 0) + width + reading_width(frame, layer);
}

static void draw_sample(struct plg_frame *frame, const struct plg_layer *layer, struct plg_point at)
{
    struct plg_canvas *canvas = frame->canvas;
    const double right = at.x + sample_width(frame, layer), top = at.y - 0.3, bottom = at.y + 0.3;
    const struct plg_point line[] = {
        {at.x, at.y},
        {right - (canvas->fine ? 0 : 0.01 + 0.5 * plg_pen_is_heavy(canvas, layer->pen)), at.y}};
    const struct plg_point centre = {(at.x + right) / 2 - 0.01, at.y};
    const struct plg_point patch[] = {{at.x, top}, {right, top}, {right, bottom}, {at.x, bottom}};
    switch (layer->kind) {
    case PLG_HEAT:
        for (int i = 0; i < HEAT_WIDTH; i++)
            canvas->type->box(canvas, (struct plg_box){at.x + i, top, at.x + i + 1, bottom},
                              (struct plg_pen){.colour = plg_heat_colour(i / (HEAT_WIDTH - 1.0))});
        break;
    case PLG_BAND:
    case PLG_POLYGON:
        canvas->type->fill(canvas, patch, 4, layer->pen, layer->kind == PLG_BAND);
        break;
    case PLG_BOXES:
        canvas->type->box(canvas, (struct plg_box){at.x, top, right, bottom}, layer->pen);
        break;
    case PLG_POINTS:
        canvas->type->marker(canvas, centre, layer->pen, false);
        break;
    case PLG_MARKS:
        plg_frame_write(frame, (struct plg_point){right, at.y}, 1, 0,
                        layer->count && layer->data[0].text ? "▲" : "·", layer->pen);
        break;
    case PLG_ARROWS:
        canvas->type->arrow(canvas, line[0], line[1], layer->pen);
        break;
    default:
        canvas->type->stroke(canvas, line, 2, layer->pen);
        if (plg_frame_marks_line(frame, layer))
            canvas->type->marker(canvas, centre, layer->pen, false);
    }
}

static void draw_entry(struct plg_frame *frame, const struct plg_layer *layer, struct plg_point at)
{
    /* The colours of heat are too dark or too light for text. */
    const struct plg_pen pen = {.colour =
                                    layer->pen.colour < PLG_COLDEST ? layer->pen.colour : PLG_INK,
                                .dim = layer->pen.dim};
    struct plg_text text = {0};
    describe(layer, &text);
    draw_sample(frame, layer, at);
    at.x += sample_width(frame, layer) + (text.length > 0);
    const double right = frame->whole.right - reading_width(frame, layer);
    at.x = write_within(frame, at, right, plg_text_string(&text), pen) + 1;
    if (!isnan(layer->reading))
        plg_frame_write(frame, at, 0, 0, plg_number_brief(layer->reading, 3).text,
                        (struct plg_pen){.dim = pen.dim, .bold = !pen.dim && !layer->pen.thin});
    plg_text_free(&text);
}

/* Curves in full strength come first, since what does not fit is left out. */
static struct legend gather(const struct plg_figure *figure)
{
    struct legend legend = {0};
    for (int rank = 0; rank < 4; rank++)
        for (const struct plg_layer *layer = figure->layers; layer; layer = layer->next) {
            const bool backdrop = layer->pen.colour == PLG_GREY || layer->kind == PLG_MARKS;
            const bool telling = layer->label && (*layer->label || !isnan(layer->reading));
            if (!telling || !layer->count ||
                rank != (backdrop                            ? 3
                         : layer->pen.dim || layer->pen.thin ? 2
                                                             : layer->pen.dash == PLG_DOTTED))
                continue;
            if (legend.total++ < MAX_ENTRIES)
                legend.entries[legend.count++] = layer;
        }
    return legend;
}

/* Fills lines from `at` onwards, and returns the middle of the last. */
static double flow(struct plg_frame *frame, const struct legend *legend, struct plg_point at,
                   double last_line)
{
    const struct plg_box whole = frame->whole;
    size_t shown = 0;
    for (; shown < legend->count; shown++) {
        const int width = entry_width(frame, legend->entries[shown]);
        if (at.x > whole.left && at.x + width > whole.right) {
            if (at.y + 1 > last_line)
                break;
            at = (struct plg_point){whole.left, at.y + 1};
        }
        draw_entry(frame, legend->entries[shown], at);
        at.x += width + GAP;
    }
    if (shown < legend->total) {
        struct plg_text more = {0};
        plg_text_add(&more, "+%zu", legend->total - shown);
        plg_frame_write(frame, (struct plg_point){whole.right, at.y}, 1, 1, plg_text_string(&more),
                        (struct plg_pen){.colour = PLG_GREY});
        plg_text_free(&more);
    }
    return at.y;
}

int plg_frame_heading(struct plg_frame *frame)
{
    const struct plg_figure *figure = frame->figure;
    const struct plg_box whole = frame->whole;
    const struct legend legend = gather(figure);
    if (!figure->title.length && !figure->note.length && !legend.count)
        return 0;
    struct plg_point at = {whole.left, whole.top + 0.5};
    at.x = write_within(frame, at, whole.right, plg_text_string(&figure->title),
                        (struct plg_pen){.bold = true});
    /* The stump of a note says nothing. */
    const double note_room = whole.right - at.x - GAP;
    if (figure->note.length && note_room >= fmin(measure(frame, figure->note.data, false), 10)) {
        at.x += figure->title.length ? GAP : 0;
        at.x = write_within(frame, at, whole.right, figure->note.data,
                            (struct plg_pen){.colour = PLG_GREY});
    }
    int width = -GAP;
    for (size_t i = 0; i < legend.count; i++)
        width += entry_width(frame, legend.entries[i]) + GAP;
    const double spare_lines = floor((whole.bottom - whole.top - 1) / 3);
    /* A low figure cannot spare the rest of the title's line. */
    if (at.x + GAP + width <= whole.right)
        at.x = whole.right - width;
    else if (spare_lines > 3 && legend.count)
        at = (struct plg_point){whole.left, at.y + (at.x > whole.left)};
    else if (at.x > whole.left)
        at.x += GAP;
    return (int)(flow(frame, &legend, at, whole.top + 0.5 + spare_lines) - whole.top) + 1;
}
