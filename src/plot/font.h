/* The typeface of every picture. */
#ifndef PLG_PLOT_FONT_H
#define PLG_PLOT_FONT_H

#include <cairo.h>
#include <stdbool.h>

/* DejaVu Sans, from the data folder if that has it, and otherwise the system's nearest font. It
 * lasts as long as the program. For any thread. */
cairo_font_face_t *plg_font(bool bold);

#endif
