/* A canvas that becomes an SVG, PNG or PDF file. */
#ifndef PLG_PLOT_PICTURE_H
#define PLG_PLOT_PICTURE_H

#include <stdio.h>

#include "plot/canvas.h"

enum plg_picture_format { PLG_SVG, PLG_PNG, PLG_PDF };

struct plg_picture;

/* A white page of so many characters, within a margin. NULL if memory ran out. */
struct plg_picture *plg_picture_open(enum plg_picture_format format, FILE *file, int columns,
                                     int lines);
struct plg_canvas *plg_picture_canvas(struct plg_picture *picture);
/* Writes what remains and frees the picture. The file stays open. */
enum plg_status plg_picture_close(struct plg_picture *picture, struct plg_error *error);

#endif
