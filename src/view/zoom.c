#include "view/zoom.h"

#include <math.h>
#include <string.h>

#include "view/pane.h"

static const double STEP = 1.4, CLOSEST = 1e-4, FEWEST_WHOLE = 4;

/* A position is a value, or on a log scale its logarithm. */
static double value_at(const struct plg_scale *scale, double position)
{
    return scale->log ? pow(10, position) : position;
}

static double position_of(const struct plg_scale *scale, double value)
{
    return scale->log ? log10(value) : value;
}

static struct plg_point shares_at(const struct plg_mapping *mapping, struct plg_point at)
{
    const struct plg_box box = mapping->box;
    return (struct plg_point){fmin(fmax((at.x - box.left) / (box.right - box.left), 0), 1),
                              fmin(fmax((box.bottom - at.y) / (box.bottom - box.top), 0), 1)};
}

static double between(double low, double high, double share)
{
    return (1 - share) * low + share * high;
}

struct plg_point plg_mapping_read(const struct plg_mapping *mapping, struct plg_point at)
{
    const struct plg_point shares = shares_at(mapping, at);
    return (struct plg_point){
        value_at(&mapping->x, between(mapping->x.low, mapping->x.high, shares.x)),
        value_at(&mapping->y, between(mapping->y.low, mapping->y.high, shares.y))};
}

static bool is_map(const struct plg_page *page, size_t figure)
{
    return page->panes[figure]->picture;
}

static struct plg_range range_of(const struct plg_scale *scale)
{
    return (struct plg_range){value_at(scale, scale->low), value_at(scale, scale->high)};
}

/* Unless this figure is zoomed already, the zoom moves to it and starts from the whole. */
static void take_up(struct plg_zoom *zoom, const struct plg_page *page, size_t figure,
                    const struct plg_mapping *mapping)
{
    if (zoom->figures >> figure & 1)
        return;
    zoom->figures = 1U << figure;
    for (size_t i = 0; page->panes[figure] == &plg_pane_of_metrics && i < PLG_MAX_PANES; i++)
        zoom->figures |= (unsigned)(i < page->count && page->panes[i] == &plg_pane_of_metrics) << i;
    zoom->both_ways = is_map(page, figure);
    zoom->x = zoom->whole_x = range_of(&mapping->x);
    zoom->y = zoom->whole_y = range_of(&mapping->y);
}

static double least_width(const struct plg_scale *scale, struct plg_range whole)
{
    const double width = position_of(scale, whole.high) - position_of(scale, whole.low);
    return fmax(CLOSEST * width, scale->whole && !scale->log ? FEWEST_WHOLE : 0);
}

/* The positions from `low` to `high`, made no narrower than is of use and moved inside the whole.
 */
static struct plg_range window(const struct plg_scale *scale, struct plg_range whole, double low,
                               double high)
{
    const double first = position_of(scale, whole.low), last = position_of(scale, whole.high);
    const double width = fmax(high - low, least_width(scale, whole));
    if (!(width < 0.999 * (last - first)))
        return whole;
    low = fmin(fmax(between(low, high, 0.5) - width / 2, first), last - width);
    const struct plg_range range = {value_at(scale, low), value_at(scale, low + width)};
    return range.low < range.high ? range : whole;
}

static struct plg_range span(const struct plg_scale *scale, struct plg_range whole, double a,
                             double b)
{
    return window(scale, whole, position_of(scale, fmin(a, b)), position_of(scale, fmax(a, b)));
}

static void end_if_whole(struct plg_zoom *zoom)
{
    if (zoom->x.low == zoom->whole_x.low && zoom->x.high == zoom->whole_x.high)
        zoom->figures = 0;
}

void plg_zoom_between(struct plg_view *view, const struct plg_page *page, size_t figure,
                      const struct plg_mapping *mapping, struct plg_point from, struct plg_point to)
{
    struct plg_zoom *zoom = &view->zoom;
    const struct plg_point a = plg_mapping_read(mapping, from), b = plg_mapping_read(mapping, to);
    if (a.x == b.x)
        return;
    take_up(zoom, page, figure, mapping);
    zoom->x = span(&mapping->x, zoom->whole_x, a.x, b.x);
    if (a.y != b.y)
        zoom->y = span(&mapping->y, zoom->whole_y, a.y, b.y);
    end_if_whole(zoom);
}

/* What is at `share` of the range stays there. */
static struct plg_range stretch(const struct plg_scale *scale, struct plg_range whole,
                                struct plg_range range, double share, double factor)
{
    const double low = position_of(scale, range.low), high = position_of(scale, range.high);
    const double still = between(low, high, share);
    factor = fmax(factor, least_width(scale, whole) / (high - low));
    return window(scale, whole, between(still, low, factor), between(still, high, factor));
}

void plg_zoom_about(struct plg_view *view, const struct plg_page *page, size_t figure,
                    const struct plg_mapping *mapping, struct plg_point at, int turn)
{
    struct plg_zoom *zoom = &view->zoom;
    const struct plg_point shares = shares_at(mapping, at);
    const double factor = turn > 0 ? 1 / STEP : STEP;
    take_up(zoom, page, figure, mapping);
    zoom->x = stretch(&mapping->x, zoom->whole_x, zoom->x, shares.x, factor);
    zoom->y = stretch(&mapping->y, zoom->whole_y, zoom->y, shares.y, factor);
    end_if_whole(zoom);
}

void plg_zoom_outline(struct plg_page *page, size_t figure, const struct plg_mapping *mapping,
                      struct plg_point from, struct plg_point to)
{
    const struct plg_point ends[] = {plg_mapping_read(mapping, from),
                                     plg_mapping_read(mapping, to)};
    for (int level = 0; level <= is_map(page, figure); level++) {
        struct plg_layer *edges =
            plg_figure_add(&page->figures[figure], level ? PLG_LEVELS : PLG_RULES,
                           (struct plg_pen){.dash = PLG_DASHED}, NULL);
        for (size_t i = 0; edges && i < PLG_COUNT_OF(ends); i++) {
            edges->passive = true;
            plg_layer_point(edges, ends[i].x, ends[i].y);
        }
    }
}

void plg_zoom_check(struct plg_view *view, size_t figures)
{
    struct plg_zoom *zoom = &view->zoom;
    const char *limits = plg_config_get(&view->lab->view, "xlim");
    struct plg_text subject = {0};
    plg_text_add(&subject, "%zu %u %zu %s %s ", figures, view->lab->current->id,
                 view->lab->group_count, view->params.x, limits ? limits : "");
    plg_view_panes(view, &subject);
    if (strcmp(plg_text_string(&subject), plg_text_string(&zoom->subject)) != 0)
        zoom->figures = 0;
    plg_text_free(&zoom->subject);
    zoom->subject = subject;
}

static void limit(struct plg_axis *axis, struct plg_range range)
{
    if (axis->log && range.low <= 0)
        return;
    axis->min = range.low;
    axis->max = range.high;
    axis->fixed = true;
}

void plg_zoom_apply(const struct plg_zoom *zoom, struct plg_page *page)
{
    for (size_t i = 0; i < page->count; i++) {
        if (!(zoom->figures >> i & 1))
            continue;
        limit(&page->figures[i].x, zoom->x);
        if (zoom->both_ways)
            limit(&page->figures[i].y, zoom->y);
    }
}

/* With enough digits to tell the ends apart. */
static void add_limits(struct plg_text *out, const char *name, struct plg_range range)
{
    const double size = fmax(fabs(range.low), fabs(range.high));
    const int digits = (int)fmin(2.5 + log10(size / (range.high - range.low)), 12);
    plg_text_add(out, "%s=%s..%s", name, plg_number_brief(range.low, digits).text,
                 plg_number_brief(range.high, digits).text);
}

void plg_zoom_describe(const struct plg_zoom *zoom, struct plg_text *out)
{
    add_limits(out, "xlim", zoom->x);
    if (zoom->both_ways)
        add_limits(out, " ylim", zoom->y);
}
