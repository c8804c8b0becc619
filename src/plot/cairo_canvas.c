#include "plot/cairo_canvas.h"

#include <math.h>
#include <string.h>

#include "plot/font.h"
#include "plot/glyph.h"
#include "plot/paper.h"

/* In points. */
enum {
    COLUMN = PLG_PAPER_COLUMN,
    LINE = PLG_PAPER_LINE,
    FONT_SIZE = PLG_PAPER_FONT,
    SMALL_FONT_SIZE = 12
};

static cairo_t *cairo_of(struct plg_canvas *canvas)
{
    return ((struct plg_cairo_canvas *)canvas)->cairo;
}

static const struct plg_theme *theme_of(struct plg_canvas *canvas)
{
    return &((struct plg_cairo_canvas *)canvas)->theme;
}

static void set_rgb(cairo_t *cairo, uint32_t rgb, double opacity)
{
    cairo_set_source_rgba(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0,
                          opacity);
}

static void set_colour(struct plg_canvas *canvas, enum plg_colour colour, double opacity)
{
    set_rgb(cairo_of(canvas), theme_of(canvas)->colours[colour],
            pow(opacity, colour > PLG_GREY ? ((struct plg_cairo_canvas *)canvas)->glow : 1));
}

/* Takes up the pen, within the clip, until cairo_restore(). */
static cairo_t *begin(struct plg_canvas *canvas, struct plg_pen pen)
{
    cairo_t *cairo = cairo_of(canvas);
    const struct plg_box clip = canvas->clip;
    cairo_save(cairo);
    cairo_rectangle(cairo, clip.left * COLUMN, clip.top * LINE, (clip.right - clip.left) * COLUMN,
                    (clip.bottom - clip.top) * LINE);
    cairo_clip(cairo);
    set_colour(canvas, pen.colour, pen.dim ? 0.45 : 1);
    const bool slight = pen.dim || pen.thin || pen.dash || pen.colour == PLG_GREY;
    const double width =
        (pen.dash == PLG_DOTTED && pen.colour != PLG_GREY ? 1.7
         : slight                                         ? 1.3
                                                          : 2) *
        (plg_pen_is_heavy(canvas, pen) ? 1.8 : ((struct plg_cairo_canvas *)canvas)->weight);
    const double dashes[][2] = {{0, 0}, {4 * width, 3.5 * width}, {0.4 * width, 2 * width}};
    cairo_set_line_width(cairo, width);
    cairo_set_dash(cairo, dashes[pen.dash], pen.dash ? 2 : 0, 0);
    return cairo;
}

static void trace(cairo_t *cairo, const struct plg_point *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(points[i].x))
            cairo_new_sub_path(cairo);
        else
            cairo_line_to(cairo, points[i].x * COLUMN, points[i].y * LINE);
}

/* Keeps the path that is about to be filled legible over what lies beneath. */
static void clear_edge(struct plg_canvas *canvas, double width)
{
    cairo_t *cairo = cairo_of(canvas);
    cairo_save(cairo);
    set_rgb(cairo, theme_of(canvas)->paper, 0.85);
    cairo_set_dash(cairo, NULL, 0, 0);
    cairo_set_line_width(cairo, width);
    cairo_stroke_preserve(cairo);
    cairo_restore(cairo);
}

static bool in_font(cairo_t *cairo, const char *character)
{
    cairo_glyph_t *glyphs = NULL;
    int count = 0;
    cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(cairo), 0, 0, character, -1, &glyphs,
                                     &count, NULL, NULL, NULL);
    const bool found = count > 0 && glyphs[0].index != 0;
    cairo_glyph_free(glyphs);
    return found;
}

/* Selects the font, spells what it lacks in ASCII, and returns the width in points. */
static double typeset(cairo_t *cairo, const char *text, bool bold, struct plg_text *out)
{
    cairo_set_font_face(cairo, plg_font(bold));
    while (*text) {
        const uint32_t glyph = plg_glyph_next(&text);
        const size_t start = out->length;
        plg_glyph_add(out, glyph, false);
        if (glyph >= 0x80 && !out->failed && !in_font(cairo, out->data + start)) {
            out->length = start;
            plg_glyph_add(out, glyph, true);
        }
    }
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, plg_text_string(out), &extents);
    return extents.x_advance;
}

static int measure(struct plg_canvas *canvas, const char *text, bool bold)
{
    struct plg_text set = {0};
    const double width = typeset(cairo_of(canvas), text, bold, &set);
    plg_text_free(&set);
    return (int)ceil(width / COLUMN - 0.25);
}

static void text(struct plg_canvas *canvas, struct plg_point at, double align, const char *string,
                 struct plg_pen pen)
{
    cairo_t *cairo = cairo_of(canvas);
    const double room = measure(canvas, string, pen.bold) * COLUMN;
    const double size = canvas->over_data ? SMALL_FONT_SIZE : FONT_SIZE;
    struct plg_text set = {0};
    cairo_set_font_size(cairo, size);
    const double x = at.x * COLUMN + align * (room - typeset(cairo, string, pen.bold, &set));
    const double y = (at.y + 0.5) * LINE + 0.36 * size;
    if (canvas->over_data && canvas->heat == PLG_INK) {
        cairo_move_to(cairo, x, y);
        cairo_text_path(cairo, plg_text_string(&set));
        clear_edge(canvas, 2.5);
        cairo_new_path(cairo);
    }
    if (plg_heat_is_dark(canvas->heat))
        cairo_set_source_rgb(cairo, 1, 1, 1);
    else if (canvas->heat != PLG_INK)
        set_rgb(cairo, plg_colour_swatch(PLG_INK).rgb, 1);
    else
        set_colour(canvas, pen.colour == PLG_GREY ? PLG_INK : pen.colour,
                   pen.colour == PLG_GREY || pen.dim ? 0.68 : 1);
    cairo_move_to(cairo, x, y);
    cairo_show_text(cairo, plg_text_string(&set));
    cairo_new_path(cairo);
    cairo_set_font_size(cairo, FONT_SIZE);
    plg_text_free(&set);
}

static void text_upwards(struct plg_canvas *canvas, struct plg_point at, const char *string,
                         struct plg_pen pen)
{
    cairo_t *cairo = cairo_of(canvas);
    const double columns = measure(canvas, string, pen.bold);
    cairo_save(cairo);
    cairo_translate(cairo, at.x * COLUMN, at.y * LINE);
    cairo_rotate(cairo, -M_PI_2);
    text(canvas, (struct plg_point){-columns / 2, -0.5}, 0.5, string, pen);
    cairo_restore(cairo);
}

/* On a screen it takes whole pixels, so that it is sharp. */
static void hairline(struct plg_canvas *canvas, struct plg_point from, struct plg_point to,
                     enum plg_colour colour, double opacity)
{
    cairo_t *cairo = cairo_of(canvas);
    cairo_matrix_t scale;
    cairo_get_matrix(cairo, &scale);
    cairo_save(cairo);
    set_colour(canvas, colour, opacity);
    cairo_set_line_width(cairo, 1);
    if (((struct plg_cairo_canvas *)canvas)->on_screen) {
        cairo_set_antialias(cairo, CAIRO_ANTIALIAS_NONE);
        cairo_set_line_cap(cairo, CAIRO_LINE_CAP_SQUARE);
        cairo_set_line_width(cairo, fmax(round(scale.xx), 1) / scale.xx);
    }
    trace(cairo, (struct plg_point[]){from, to}, 2);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

static void rule(struct plg_canvas *canvas, struct plg_point from, struct plg_point to,
                 struct plg_pen pen)
{
    hairline(canvas, from, to, pen.colour, 1);
}

static void tick(struct plg_canvas *canvas, struct plg_point at, struct plg_point across)
{
    const bool level = at.y == across.y;
    hairline(canvas, at, across, PLG_GREY, 0.16);
    hairline(canvas, at, (struct plg_point){at.x - 0.3 * level, at.y + 0.15 * !level}, PLG_GREY, 1);
}

static void stroke(struct plg_canvas *canvas, const struct plg_point *points, size_t count,
                   struct plg_pen pen)
{
    cairo_t *cairo = begin(canvas, pen);
    if (count == 2 && pen.dim && !pen.dash) /* round ends would overlap, and bead a contour */
        cairo_set_line_cap(cairo, CAIRO_LINE_CAP_BUTT);
    trace(cairo, points, 1); /* so that a lone point shows */
    trace(cairo, points, count);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

static void fill(struct plg_canvas *canvas, const struct plg_point *points, size_t count,
                 struct plg_pen pen, bool tint)
{
    cairo_t *cairo = begin(canvas, pen);
    if (tint)
        set_colour(canvas, pen.colour, pen.dim ? 0.1 : 0.24);
    trace(cairo, points, count);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

static void box(struct plg_canvas *canvas, struct plg_box area, struct plg_pen pen)
{
    cairo_t *cairo = begin(canvas, pen);
    /* Smoothed edges would leave seams between neighbours. */
    cairo_set_antialias(cairo, CAIRO_ANTIALIAS_NONE);
    cairo_rectangle(cairo, area.left * COLUMN, area.top * LINE, (area.right - area.left) * COLUMN,
                    (area.bottom - area.top) * LINE);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

static void marker(struct plg_canvas *canvas, struct plg_point at, struct plg_pen pen, bool fine)
{
    /* Regular polygons and stars: corners, the first one's angle in eighths of a turn, and how far
     * the points between corners are drawn in. */
    static const struct {
        int corners;
        double turn, radius, waist;
    } shapes[] = {{12, 0, 4, 1},    {4, 1, 6, 0.36},    {4, 1, 5.2, 0.707}, {3, 6, 5.6, 0.5},
                  {4, 0, 6, 0.36},  {4, 0, 5.4, 0.707}, {3, 2, 5.6, 0.5},   {5, 6, 4.8, 0.81},
                  {3, 0, 5.6, 0.5}, {3, 4, 5.6, 0.5},   {6, 2, 6, 0.4},     {3, 2, 6.4, 0.25},
                  {12, 0, 5, 1}};
    const size_t kind = fine ? 0 : plg_colour_marker(pen.colour);
    const double size = shapes[kind].radius * (fine ? 0.45 : 1) *
                        (canvas->thick ? 1.4 : ((struct plg_cairo_canvas *)canvas)->weight);
    cairo_t *cairo = begin(canvas, pen);
    if (fine && !pen.dim)
        set_colour(canvas, pen.colour, 0.7);
    for (int i = 0; i < 2 * shapes[kind].corners; i++) {
        const double angle = M_PI * (shapes[kind].turn / 4 + (double)i / shapes[kind].corners);
        const double radius = size * (i % 2 ? shapes[kind].waist : 1);
        cairo_line_to(cairo, at.x * COLUMN + radius * cos(angle),
                      at.y * LINE + radius * sin(angle));
    }
    if (kind == PLG_SERIES_COLOURS) { /* a ring, as in text */
        cairo_new_sub_path(cairo);
        cairo_arc_negative(cairo, at.x * COLUMN, at.y * LINE, 0.65 * size, 2 * M_PI, 0);
    }
    cairo_fill(cairo);
    cairo_restore(cairo);
}

static void arrow(struct plg_canvas *canvas, struct plg_point from, struct plg_point to,
                  struct plg_pen pen)
{
    const double dx = (to.x - from.x) * COLUMN, dy = (to.y - from.y) * LINE;
    const double length = hypot(dx, dy), head = fmin(0.5 * length, canvas->thick ? 13 : 9);
    cairo_t *cairo = begin(canvas, pen);
    const double shaft = fmin(cairo_get_line_width(cairo), head / 5) / 2;
    cairo_translate(cairo, to.x * COLUMN, to.y * LINE);
    cairo_rotate(cairo, atan2(dy, dx));
    const double outline[][2] = {{-length, shaft},     {-head, shaft},  {-head, 0.4 * head}, {0, 0},
                                 {-head, -0.4 * head}, {-head, -shaft}, {-length, -shaft}};
    for (size_t i = 0; i < PLG_COUNT_OF(outline); i++)
        cairo_line_to(cairo, outline[i][0], outline[i][1]);
    clear_edge(canvas, 1.5);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

static void image(struct plg_canvas *canvas, struct plg_box area, const struct plg_image *source)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)source->width, (int)source->height);
    unsigned char *rows = cairo_image_surface_get_data(surface);
    const size_t stride = (size_t)cairo_image_surface_get_stride(surface);
    const unsigned char *rgb = source->rgb;
    for (size_t y = 0; rows && y < source->height; y++)
        for (size_t x = 0; x < source->width; x++, rgb += 3)
            memcpy(rows + y * stride + 4 * x,
                   &(uint32_t){(uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2])}, 4);
    cairo_surface_mark_dirty(surface);
    cairo_t *cairo = begin(canvas, (struct plg_pen){0});
    cairo_translate(cairo, area.left * COLUMN, area.top * LINE);
    cairo_scale(cairo, (area.right - area.left) * COLUMN / (double)source->width,
                (area.bottom - area.top) * LINE / (double)source->height);
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_destroy(surface);
}

static const struct plg_canvas_type type = {measure, text,   rule,  tick,  stroke,      fill,
                                            box,     marker, arrow, image, text_upwards};

void plg_cairo_canvas_start(struct plg_cairo_canvas *canvas, cairo_surface_t *surface,
                            struct plg_theme theme, bool on_screen)
{
    cairo_t *cairo = cairo_create(surface);
    *canvas = (struct plg_cairo_canvas){
        .canvas = {.type = &type, .fine = true, .marks_lines = !on_screen},
        .theme = theme,
        .on_screen = on_screen,
        .weight = on_screen ? 1.25 : 1,
        .glow = plg_rgb_is_dark(theme.paper) ? 0.7 : 1,
        .cairo = cairo};
    set_rgb(cairo, theme.paper, 1);
    cairo_paint(cairo);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_font_size(cairo, FONT_SIZE);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options,
                                      on_screen ? CAIRO_HINT_STYLE_SLIGHT : CAIRO_HINT_STYLE_NONE);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
}
