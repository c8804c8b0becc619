#include "tui/encode.h"

#include <limits.h>
#include <sixel.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/base64.h"

enum { RGB = 0xffffff, MAX_COLOURS = 256, SLOTS = 2048, EDGE_STEP = 24, KITTY_CHUNK = 3072 };

/* libsixel's own choice of colours is slow, and shifts the paper and flat areas by an amount that
 * differs from tile to tile. Here they stay exact, and only smoothed edges are rounded. */
struct palette {
    int count, most, used_slots;
    unsigned char colours[MAX_COLOURS][3];
    struct {
        uint32_t key; /* the colour, under a top byte that marks the slot as taken */
        unsigned char index;
    } slots[SLOTS];
};

static int channel(uint32_t rgb, int index)
{
    return (int)(rgb >> (16 - 8 * index) & 255);
}

static uint32_t round_edge(uint32_t rgb, uint32_t paper, int step)
{
    uint32_t rounded = 0;
    for (int i = 0; i < 3; i++) {
        const int away = channel(rgb, i) - channel(paper, i);
        const int level = channel(paper, i) + (away + (away < 0 ? -step : step) / 2) / step * step;
        rounded = rounded << 8 | (uint32_t)(level < 0 ? 0 : level > 255 ? 255 : level);
    }
    return rounded;
}

static int nearest(const struct palette *palette, uint32_t rgb, int *least)
{
    int best = 0;
    *least = INT_MAX;
    for (int index = 0; index < palette->count; index++) {
        int distance = 0;
        for (int i = 0; i < 3; i++)
            distance += abs(palette->colours[index][i] - channel(rgb, i));
        if (distance < *least) {
            *least = distance;
            best = index;
        }
    }
    return best;
}

/* A new colour must differ more from the rest as the palette fills, so that it is seldom full. */
static unsigned char index_of(struct palette *palette, uint32_t rgb)
{
    const uint32_t key = rgb | ~(uint32_t)RGB;
    size_t slot = (rgb * 2654435761U >> 16) % SLOTS;
    while (palette->slots[slot].key && palette->slots[slot].key != key)
        slot = (slot + 1) % SLOTS;
    if (palette->slots[slot].key)
        return palette->slots[slot].index;
    int distance, index = nearest(palette, rgb, &distance);
    const int left = palette->most - palette->count;
    if (left > 0 && distance > (left < palette->most / 2 ? 600 / left : 0)) {
        index = palette->count++;
        for (int i = 0; i < 3; i++)
            palette->colours[index][i] = (unsigned char)channel(rgb, i);
    }
    if (palette->used_slots++ < SLOTS / 2) {
        palette->slots[slot].key = key;
        palette->slots[slot].index = (unsigned char)index;
    }
    return (unsigned char)index;
}

static void index_pixels(struct plg_raster tile, uint32_t paper, struct palette *palette,
                         unsigned char *indices)
{
    const int step = palette->most < 64 ? 3 * EDGE_STEP : EDGE_STEP;
    index_of(palette, paper);
    for (int y = 0; y < tile.height; y++) {
        const uint32_t *row = tile.pixels + (ptrdiff_t)y * tile.stride;
        const ptrdiff_t beside = y > 0 ? -tile.stride : tile.height > 1 ? tile.stride : 0;
        for (int x = 0, end = 0; x < tile.width; x = end) {
            while (end < tile.width && row[end] == row[x])
                end++;
            const bool flat = end - x > 3 || row[x + beside] == row[x];
            const unsigned char index =
                index_of(palette, flat ? row[x] & RGB : round_edge(row[x], paper, step));
            for (int i = x; i < end; i++)
                *indices++ = index;
        }
    }
}

static int add_bytes(char *bytes, int count, void *out)
{
    plg_text_add(out, "%.*s", count, bytes);
    return count;
}

void plg_encode_sixel(struct plg_raster tile, uint32_t paper, int most_colours,
                      struct plg_text *out)
{
    struct palette palette = {.most = most_colours < MAX_COLOURS ? most_colours : MAX_COLOURS};
    unsigned char *indices = malloc((size_t)tile.width * (size_t)tile.height);
    sixel_output_t *output = NULL;
    sixel_dither_t *dither = NULL;
    if (indices)
        index_pixels(tile, paper, &palette, indices);
    /* With exactly two colours, libsixel would take them for black and white. */
    out->failed |= !indices || sixel_output_new(&output, add_bytes, out, NULL) != SIXEL_OK ||
                   sixel_dither_new(&dither, palette.count < 3 ? 3 : palette.count, NULL);
    if (!out->failed) {
        sixel_dither_set_palette(dither, palette.colours[0]);
        sixel_dither_set_pixelformat(dither, SIXEL_PIXELFORMAT_PAL8);
        sixel_output_set_encode_policy(output, SIXEL_ENCODEPOLICY_SIZE);
        out->failed |=
            sixel_encode(indices, tile.width, tile.height, 1, dither, output) != SIXEL_OK;
    }
    sixel_dither_unref(dither);
    sixel_output_unref(output);
    free(indices);
}

static void to_rgba(struct plg_raster tile, uint32_t paper, unsigned char *rgba)
{
    for (int y = 0; y < tile.height; y++)
        for (int x = 0; x < tile.width; x++, rgba += 4) {
            const uint32_t rgb = tile.pixels[(ptrdiff_t)y * tile.stride + x] & RGB;
            const uint32_t shown = rgb == paper ? 0 : rgb;
            for (int i = 0; i < 3; i++)
                rgba[i] = (unsigned char)channel(shown, i);
            rgba[3] = rgb == paper ? 0 : 255;
        }
}

void plg_encode_kitty(struct plg_raster tile, uint32_t paper, int id, struct plg_text *out)
{
    const size_t size = 4 * (size_t)tile.width * (size_t)tile.height;
    uLongf count = compressBound(size);
    unsigned char *rgba = malloc(size + count);
    if (rgba)
        to_rgba(tile, paper, rgba);
    out->failed |= !rgba || compress2(rgba + size, &count, rgba, size, Z_BEST_SPEED) != Z_OK;
    /* Kitty 0.26 goes on counting a picture that was only replaced, and within minutes drops
     * others to stay inside its quota. */
    plg_encode_kitty_deletion(id, out);
    for (size_t at = 0; rgba && !out->failed && at < count; at += KITTY_CHUNK) {
        const bool more = count - at > KITTY_CHUNK;
        plg_text_add(out, "\033_G");
        if (at == 0) /* without moving the cursor */
            plg_text_add(out, "a=T,i=%d,p=1,f=32,o=z,s=%d,v=%d,C=1,", id, tile.width, tile.height);
        plg_text_add(out, "q=2,m=%d;", more);
        plg_text_add_base64(out, rgba + size + at, more ? KITTY_CHUNK : count - at);
        plg_text_add(out, "\033\\");
    }
    free(rgba);
}

void plg_encode_kitty_deletion(int id, struct plg_text *out)
{
    plg_text_add(out, "\033_Ga=d,d=I,i=%d,q=2\033\\", id);
}
