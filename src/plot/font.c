#include "plot/font.h"

#include <cairo-ft.h>
#include <pthread.h>
#include <unistd.h>

#include "base/data.h"

static cairo_font_face_t *regular_face, *bold_face;

/* A pattern that names a file needs none of Fontconfig's settings, which a bare machine lacks. */
static cairo_font_face_t *open_face(const char *file, cairo_font_weight_t weight)
{
    struct plg_text path = {0};
    plg_data_path(file, &path);
    FcPattern *pattern = access(plg_text_string(&path), R_OK) == 0
                             ? FcPatternBuild(NULL, FC_FILE, FcTypeString, path.data, FC_INDEX,
                                              FcTypeInteger, 0, NULL)
                             : NULL;
    plg_text_free(&path);
    if (!pattern)
        return cairo_toy_font_face_create("DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, weight);
    cairo_font_face_t *face = cairo_ft_font_face_create_for_pattern(pattern);
    FcPatternDestroy(pattern);
    return face;
}

static void open_faces(void)
{
    regular_face = open_face("fonts/DejaVuSans.ttf", CAIRO_FONT_WEIGHT_NORMAL);
    bold_face = open_face("fonts/DejaVuSans-Bold.ttf", CAIRO_FONT_WEIGHT_BOLD);
}

cairo_font_face_t *plg_font(bool bold)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_faces);
    return bold ? bold_face : regular_face;
}
