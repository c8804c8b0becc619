#include "plot/picture.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plot/cairo_canvas.h"

enum { COLUMN = PLG_PAPER_COLUMN, LINE = PLG_PAPER_LINE };

struct plg_picture {
    struct plg_cairo_canvas drawing;
    enum plg_picture_format format;
    FILE *file;
    int write_error;
    cairo_surface_t *surface;
};

static cairo_status_t write_bytes(void *context, const unsigned char *bytes, unsigned count)
{
    struct plg_picture *picture = context;
    if (fwrite(bytes, 1, count, picture->file) == count)
        return CAIRO_STATUS_SUCCESS;
    picture->write_error = errno;
    return CAIRO_STATUS_WRITE_ERROR;
}

enum plg_picture_format plg_picture_format_of(const char *extension)
{
    return strcmp(extension, "svg") == 0   ? PLG_SVG
           : strcmp(extension, "png") == 0 ? PLG_PNG
                                           : PLG_PDF;
}

static cairo_surface_t *open_surface(struct plg_picture *picture, struct plg_paper paper)
{
    const double width = paper.width, height = paper.height;
    if (picture->format == PLG_SVG) {
        cairo_surface_t *drawing =
            cairo_svg_surface_create_for_stream(write_bytes, picture, width, height);
        cairo_svg_surface_set_document_unit(drawing, CAIRO_SVG_UNIT_PT);
        return drawing;
    }
    if (picture->format == PLG_PDF)
        return cairo_pdf_surface_create_for_stream(write_bytes, picture, width, height);
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)lround(width * paper.pixels), (int)lround(height * paper.pixels));
    cairo_surface_set_device_scale(image, paper.pixels, paper.pixels);
    return image;
}

struct plg_mapping plg_figure_paint(const struct plg_figure *figure, struct plg_raster raster,
                                    const struct plg_theme *theme, double line_height)
{
    const double margins = 0.5, lines = fmax(round(raster.height / line_height - margins), 1);
    const double scale = raster.height / ((lines + margins) * LINE),
                 columns = raster.width / (scale * COLUMN);
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)raster.pixels, CAIRO_FORMAT_RGB24, raster.width, raster.height,
        raster.stride * (int)sizeof *raster.pixels);
    struct plg_cairo_canvas drawing;
    plg_cairo_canvas_start(&drawing, surface, *theme, true);
    cairo_scale(drawing.cairo, scale, scale);
    cairo_translate(drawing.cairo, 0, margins / 2 * LINE);
    struct plg_mapping mapping =
        plg_figure_draw(figure, &drawing.canvas, (struct plg_box){0, 0, floor(columns), lines});
    cairo_destroy(drawing.cairo);
    cairo_surface_destroy(surface);
    const struct plg_box box = mapping.box;
    mapping.box =
        (struct plg_box){box.left / columns, (box.top + margins / 2) / (lines + margins),
                         box.right / columns, (box.bottom + margins / 2) / (lines + margins)};
    return mapping;
}

struct plg_picture *plg_picture_open(enum plg_picture_format format, FILE *file,
                                     struct plg_paper paper)
{
    struct plg_picture *picture = malloc(sizeof *picture);
    if (!picture)
        return NULL;
    *picture = (struct plg_picture){.format = format, .file = file};
    picture->surface = open_surface(picture, paper);
    plg_cairo_canvas_start(&picture->drawing, picture->surface, plg_theme_for_print(), false);
    cairo_t *cairo = picture->drawing.cairo;
    cairo_translate(cairo, paper.width / 2, paper.height / 2);
    cairo_scale(cairo, paper.scale, paper.scale);
    cairo_translate(cairo, -paper.columns * COLUMN / 2.0, -paper.lines * LINE / 2.0);
    return picture;
}

struct plg_canvas *plg_picture_canvas(struct plg_picture *picture)
{
    return &picture->drawing.canvas;
}

enum plg_status plg_picture_close(struct plg_picture *picture, struct plg_error *error)
{
    cairo_status_t status = cairo_status(picture->drawing.cairo);
    cairo_destroy(picture->drawing.cairo);
    if (!status && picture->format == PLG_PNG)
        status = cairo_surface_write_to_png_stream(picture->surface, write_bytes, picture);
    cairo_surface_finish(picture->surface);
    status = status ? status : cairo_surface_status(picture->surface);
    cairo_surface_destroy(picture->surface);
    const int write_error = picture->write_error;
    free(picture);
    if (write_error || status)
        return PLG_FAIL(error, PLG_IO, "%s",
                        write_error ? strerror(write_error) : cairo_status_to_string(status));
    return PLG_OK;
}

/* Fontconfig keeps its settings behind offsets, which a leak checker takes for lost memory. A
 * program has one such list, so Readline is here too: it loses a few bytes in some searches. */
const char *__lsan_default_suppressions(void); // NOLINT(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void)  // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libfontconfig\nleak:libreadline\n";
}
