#include "view/rate.h"

#include <gsl/gsl_fit.h>
#include <math.h>

enum { FEWEST_POINTS = 4, MOST_POINTS = 1024 };
static const double ROUNDING = 1e-12; /* of the largest value so far */

struct plg_rate plg_rate_fit(const struct plg_datum *points, size_t count, bool log_x)
{
    size_t end = 0;
    for (double peak = 0; end < count && !(points[end].y <= ROUNDING * peak); end++)
        peak = fmax(peak, points[end].y);
    struct plg_rate rate = {NAN, NAN, NAN, NAN, end ? points[end - 1].x : NAN};
    double x[MOST_POINTS], y[MOST_POINTS], unused[3], squares;
    size_t n = 0;
    for (size_t i = end;
         i-- > 0 && n < MOST_POINTS && (n < FEWEST_POINTS || points[i].x > rate.to / 4);)
        if (isfinite(points[i].y) && points[i].x > 0) {
            rate.from = points[i].x;
            x[n] = log_x ? log(points[i].x) : points[i].x;
            y[n++] = log(points[i].y);
        }
    if (n < FEWEST_POINTS)
        return rate;
    gsl_fit_linear(x, 1, y, 1, n, &rate.intercept, &rate.slope, &unused[0], &unused[1], &unused[2],
                   &squares);
    rate.misfit = sqrt(squares / (double)n);
    return rate;
}

static double fitted(const struct plg_rate *rate, double x, bool log_x)
{
    return exp(rate->intercept + rate->slope * (log_x ? log(x) : x));
}

void plg_figure_add_rate(struct plg_figure *figure, const struct plg_layer *line)
{
    const bool log_x = figure->x.log;
    if (!line || !figure->y.log)
        return;
    const struct plg_rate rate = plg_rate_fit(line->data, line->count, log_x);
    const double first = fitted(&rate, rate.from, log_x), last = fitted(&rate, rate.to, log_x);
    const double fall = log(first / last);
    /* A curve that is straighter on the other axes has another kind of rate. */
    if (!(fall > 0.1 && rate.misfit < 0.04 * fall) ||
        plg_rate_fit(line->data, line->count, !log_x).misfit < rate.misfit / 2)
        return;
    struct plg_text label = {0};
    const double shrinkage = -expm1(rate.slope);
    if (log_x)
        plg_text_add(&label, "slope %.2f", rate.slope);
    else
        plg_text_add(&label, "rate %.*f", (int)fmin(ceil(-log10(shrinkage)) + 1, 9), 1 - shrinkage);
    const struct plg_pen dashes = {.colour = PLG_GREY, .dash = PLG_DASHED};
    struct plg_layer *fit = plg_figure_add(figure, PLG_LINE, dashes, plg_text_string(&label));
    const double start = log_x ? rate.from / 10 : 0;
    plg_layer_point(fit, start, fitted(&rate, start, log_x));
    plg_layer_point(fit, rate.to, last);
    if (fit)
        fit->passive = true;
    plg_text_free(&label);
}
