/* What libvterm lacks: sixel, kitty's pictures, and answers to questions about them. It stands in
 * front of libvterm, and passes the text on. */
#ifndef TESTS_SCREEN_GRAPHICS_H
#define TESTS_SCREEN_GRAPHICS_H

#include <vterm.h>

#include "base/text.h"

enum { MAX_IMAGES = 512, NO_PIXEL = -1 };

struct graphics_model {
    enum { ANSWERS_NOTHING, SHOWS_TEXT, SHOWS_SIXEL, SHOWS_KITTY } kind;
    int cell_width, cell_height;
    int paper, ink;    /* 0xRRGGBB */
    int sixel_colours; /* 256 unless given */
    bool counts_only;  /* pictures are not decoded */
};

struct image {
    int x, y, width, height;
    int *pixels; /* NULL if there is none */
};

/* Starts zeroed, but for the model. */
struct graphics {
    size_t scrolls; /* sequences that move lines, and in some terminals pictures with them */
    struct graphics_model model;
    struct plg_text answers; /* for the owner to deliver */
    const char *fault;       /* the first thing that a terminal would not have liked */
    size_t bytes, pictures;
    size_t frames; /* one begins with a picture that is no further on than the one before */
    bool mouse;
    /* Private: */
    struct plg_text unfinished, keys, payload; /* a sequence, and a picture that comes in chunks */
    struct image images[MAX_IMAGES];           /* kitty's by ID, or at 0 the screen's sixels */
    VTermPos last;
};

void graphics_feed(struct graphics *graphics, VTerm *terminal, const char *bytes, size_t count);
void graphics_overwrite(struct graphics *graphics, VTermRect cells); /* text wipes out a sixel */
int graphics_pixel(const struct graphics *graphics, int x, int y);   /* 0xRRGGBB, or NO_PIXEL */
void graphics_free(struct graphics *graphics);

#endif
