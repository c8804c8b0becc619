/* How fast a curve falls: a straight line through its tail, on log-log or semi-log axes. */
#ifndef PLG_VIEW_RATE_H
#define PLG_VIEW_RATE_H

#include "plot/figure.h"

/* log y = intercept + slope · (log x, or x) */
struct plg_rate {
    double slope, intercept;
    double misfit; /* the RMS residual of log y; NaN if there is too little to fit */
    double from, to;
};

/* The points are in order of x. The tail is the last three quarters of the way to where the curve
 * ends or sinks into rounding error. */
struct plg_rate plg_rate_fit(const struct plg_datum *points, size_t count, bool log_x);

/* Adds the fit of a line, which may be NULL, if it is near enough straight on the figure's axes. */
void plg_figure_add_rate(struct plg_figure *figure, const struct plg_layer *line);

#endif
