/* A canvas that draws on a cairo surface, in points. */
#ifndef PLG_PLOT_CAIRO_CANVAS_H
#define PLG_PLOT_CAIRO_CANVAS_H

#include <cairo.h>

#include "plot/canvas.h"
#include "plot/theme.h"

struct plg_cairo_canvas {
    struct plg_canvas canvas;
    struct plg_theme theme;
    bool on_screen;
    double weight; /* of lines and dots: a screen is seen from further off than a page */
    double glow; /* an opacity is raised to this power, as what is faint is lost on a dark ground */
    cairo_t *cairo;
};

/* Paints the surface in the theme's paper. The caller may transform `cairo`, and must destroy it.
 */
void plg_cairo_canvas_start(struct plg_cairo_canvas *canvas, cairo_surface_t *surface,
                            struct plg_theme theme, bool on_screen);

#endif
