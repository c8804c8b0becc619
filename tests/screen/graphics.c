#include "screen/graphics.h"

#include <sixel.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { ESCAPE = 27, WIDEST = 2000, TALLEST = 1200, LONGEST_CHUNK = 4096 };

static bool require(struct graphics *graphics, bool holds, const char *fault)
{
    if (!holds && !graphics->fault)
        graphics->fault = fault;
    return holds;
}

static struct image blank_image(int x, int y, int width, int height)
{
    const size_t size = (size_t)width * (size_t)height * sizeof(int);
    int *pixels = size ? malloc(size) : NULL;
    if (!pixels)
        abort();
    return (struct image){x, y, width, height, memset(pixels, 0xff, size)};
}

static void drop_image(struct image *image)
{
    free(image->pixels);
    *image = (struct image){0};
}

/* Counts a picture at the cursor, and gives its corner. */
static struct image arrive(struct graphics *graphics, VTerm *terminal)
{
    VTermPos at;
    vterm_state_get_cursorpos(vterm_obtain_state(terminal), &at);
    graphics->frames += !graphics->pictures++ || vterm_pos_cmp(at, graphics->last) <= 0;
    graphics->last = at;
    return (struct image){.x = at.col * graphics->model.cell_width,
                          .y = at.row * graphics->model.cell_height};
}

static bool fits(struct graphics *graphics, struct image image)
{
    return require(graphics,
                   image.width > 0 && image.height > 0 && image.x + image.width <= WIDEST &&
                       image.y + image.height <= TALLEST,
                   "a picture of no size, or far off the screen");
}

static void take_sixel(struct graphics *graphics, VTerm *terminal, char *sequence, size_t length)
{
    struct image image = arrive(graphics, terminal), *screen = &graphics->images[0];
    require(graphics, graphics->model.kind == SHOWS_SIXEL, "a sixel that was not offered");
    if (graphics->model.counts_only)
        return;
    unsigned char *indices = NULL, *palette = NULL;
    int colours;
    const bool decoded =
        sixel_decode_raw((unsigned char *)sequence, (int)length, &indices, &image.width,
                         &image.height, &palette, &colours, NULL) == SIXEL_OK;
    if (!screen->pixels)
        *screen = blank_image(0, 0, WIDEST, TALLEST);
    if (require(graphics, decoded, "a sixel that cannot be decoded") && fits(graphics, image))
        for (int i = 0; i < image.width * image.height; i++) {
            const unsigned char *rgb = palette + (ptrdiff_t)3 * indices[i];
            const int most = graphics->model.sixel_colours;
            require(graphics, !most || indices[i] < most, "too many colours");
            screen->pixels[(image.y + i / image.width) * WIDEST + image.x + i % image.width] =
                rgb[0] << 16 | rgb[1] << 8 | rgb[2];
        }
    require(graphics, image.height % 6 == 0, "a sixel that ends within a band");
    free(indices);
    free(palette);
}

/* `keys` is as in ",a=T,i=3". */
static int key_of(const struct plg_text *keys, char name)
{
    const char *key = strstr(plg_text_string(keys), (char[]){',', name, '=', '\0'});
    return key ? (int)strtol(key + 3, NULL, 10) : 0;
}

/* In place. Returns how many bytes there are. */
static size_t from_base64(char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t count = 0;
    unsigned bits = 0, held = 0;
    for (const char *at = text, *digit; *at && (digit = strchr(digits, *at)); at++) {
        bits = bits << 6 | (unsigned)(digit - digits);
        if ((held += 6) >= 8)
            text[count++] = (char)(bits >> (held -= 8));
    }
    return count;
}

static void place_kitty(struct graphics *graphics, VTerm *terminal)
{
    const struct plg_text *keys = &graphics->keys;
    struct image image = arrive(graphics, terminal);
    const int id = key_of(keys, 'i');
    image.width = key_of(keys, 's');
    image.height = key_of(keys, 'v');
    const bool known = id > 0 && id < MAX_IMAGES && key_of(keys, 'f') == 32 &&
                       graphics->payload.data && key_of(keys, 'C') == 1 && key_of(keys, 'q') == 2 &&
                       strstr(keys->data, "o=z");
    if (!require(graphics, known, "a picture of another kind") || !fits(graphics, image) ||
        graphics->model.counts_only)
        return;
    require(graphics, !graphics->images[id].pixels, "a picture replaced without being deleted");
    drop_image(&graphics->images[id]);
    image = graphics->images[id] = blank_image(image.x, image.y, image.width, image.height);
    const uLongf wanted = 4 * (uLongf)image.width * (uLongf)image.height;
    const size_t count = from_base64(graphics->payload.data);
    uLongf size = wanted;
    const int status =
        uncompress((Bytef *)image.pixels, &size, (Bytef *)graphics->payload.data, count);
    require(graphics, status == Z_OK && size == wanted, "a picture that cannot be decoded");
    for (int *pixel = image.pixels; pixel < image.pixels + size / 4; pixel++) {
        const unsigned char *rgba = (unsigned char *)pixel;
        *pixel = rgba[3] ? rgba[0] << 16 | rgba[1] << 8 | rgba[2] : graphics->model.paper;
    }
}

static void take_kitty(struct graphics *graphics, VTerm *terminal, const char *body)
{
    const int length = (int)strcspn(body, ";\033");
    const char *payload = body + length + 1;
    const int size = body[length] == ';' ? (int)strcspn(payload, "\033") : 0;
    const char *more = strstr(body, "m=1");
    if (!graphics->keys.length)
        plg_text_add(&graphics->keys, ",%.*s", length, body);
    plg_text_add(&graphics->payload, "%.*s", size, payload);
    require(graphics, size <= LONGEST_CHUNK, "a chunk that is too long");
    if (more && more < payload)
        return;
    const char *keys = plg_text_string(&graphics->keys);
    if (graphics->model.kind != SHOWS_KITTY)
        require(graphics, strstr(keys, "a=q"), "kitty's protocol, which was not offered");
    else if (strstr(keys, "a=q"))
        plg_text_add(&graphics->answers, "\033_Gi=%d;OK\033\\", key_of(&graphics->keys, 'i'));
    else if (strstr(keys, "a=T"))
        place_kitty(graphics, terminal);
    else
        for (int id = 1; id < MAX_IMAGES; id++)
            if (strstr(keys, "d=A") || (strstr(keys, "d=I") && id == key_of(&graphics->keys, 'i')))
                drop_image(&graphics->images[id]);
    plg_text_free(&graphics->keys);
    plg_text_free(&graphics->payload);
}

static void tell_colour(struct plg_text *out, int which, int rgb, const char *end)
{
    plg_text_add(out, "\033]%d;rgb:%04x/%04x/%04x%s", which, (rgb >> 16) * 257,
                 (rgb >> 8 & 255) * 257, (rgb & 255) * 257, end);
}

static void answer(struct graphics *graphics, const char *question)
{
    const struct graphics_model *model = &graphics->model;
    struct plg_text *out = &graphics->answers;
    if (strcmp(question, "\033[c") == 0)
        plg_text_add(out, "\033[?62;%s22c", model->kind == SHOWS_SIXEL ? "4;" : "14;");
    else if (strcmp(question, "\033[16t") == 0)
        plg_text_add(out, "\033[6;%d;%dt", model->cell_height, model->cell_width);
    else if (strcmp(question, "\033[?1;1;0S") == 0 && model->sixel_colours)
        plg_text_add(out, "\033[?1;0;%dS", model->sixel_colours);
    else if (strncmp(question, "\033]10;?", 6) == 0)
        tell_colour(out, 10, model->ink, "\a");
    else if (strncmp(question, "\033]11;?", 6) == 0)
        tell_colour(out, 11, model->paper, "\033\\");
}

static void take_token(struct graphics *graphics, VTerm *terminal, char *token, size_t length)
{
    const bool kitty = strncmp(token, "\033_G", 3) == 0;
    require(graphics, kitty || !graphics->keys.length, "a picture that lacks its last chunk");
    if (graphics->model.kind != ANSWERS_NOTHING)
        answer(graphics, token);
    if (strncmp(token, "\033[?1002", 7) == 0)
        graphics->mouse = token[7] == 'h';
    const bool scrolls =
        strcmp(token, "\033M") == 0 || (strncmp(token, "\033[", 2) == 0 && !strchr(token, '?') &&
                                        strchr("STLM", token[length - 1]));
    graphics->scrolls += scrolls;
    if (kitty)
        take_kitty(graphics, terminal, token + 3);
    else if (strncmp(token, "\033P", 2) == 0)
        take_sixel(graphics, terminal, token, length);
    else if (strcmp(token, "\033[c") != 0)
        vterm_input_write(terminal, token, length);
}

/* The length of the text or escape sequence that comes first, or 0 if it has not ended. */
static size_t token_length(struct graphics *graphics, const char *bytes)
{
    if (bytes[0] != ESCAPE)
        return strcspn(bytes, "\033");
    if (bytes[1] == '[') {
        const size_t last = 2 + strspn(bytes + 2, "0123456789;:?<=>!$ ");
        return bytes[last] ? last + 1 : 0;
    }
    if (!bytes[1] || !strchr("P_]", bytes[1]))
        return bytes[1] ? 2 : 0;
    const size_t end = 2 + strcspn(bytes + 2, "\033\a");
    if (bytes[end] == '\a')
        return end + 1;
    if (!bytes[end] || !bytes[end + 1])
        return 0;
    return require(graphics, bytes[end + 1] == '\\', "a sequence that is broken off") ? end + 2
                                                                                      : end;
}

void graphics_feed(struct graphics *graphics, VTerm *terminal, const char *bytes, size_t count)
{
    struct plg_text *text = &graphics->unfinished;
    graphics->bytes += count;
    for (size_t at = 0; at < count; at += strnlen(bytes + at, count - at) + 1) /* less padding */
        plg_text_add(text, "%.*s", (int)(count - at), bytes + at);
    size_t done = 0;
    for (size_t length; done < text->length && (length = token_length(graphics, text->data + done));
         done += length) {
        const char next = text->data[done + length];
        text->data[done + length] = '\0';
        take_token(graphics, terminal, text->data + done, length);
        text->data[done + length] = next;
    }
    if (done)
        memmove(text->data, text->data + done, (text->length -= done) + 1);
}

void graphics_overwrite(struct graphics *graphics, VTermRect cells)
{
    const int width = graphics->model.cell_width, height = graphics->model.cell_height;
    int *pixels = graphics->images[0].pixels;
    for (int y = cells.start_row * height; pixels && y < cells.end_row * height; y++)
        for (int x = cells.start_col * width; x < cells.end_col * width; x++)
            pixels[y * WIDEST + x] = NO_PIXEL;
}

int graphics_pixel(const struct graphics *graphics, int x, int y)
{
    const int count = graphics->model.kind == SHOWS_KITTY ? MAX_IMAGES : 1;
    for (const struct image *image = graphics->images; image < graphics->images + count; image++)
        if (x >= image->x && x < image->x + image->width && y >= image->y &&
            y < image->y + image->height)
            return image->pixels[(y - image->y) * image->width + x - image->x];
    return NO_PIXEL;
}

void graphics_free(struct graphics *graphics)
{
    for (int id = 0; id < MAX_IMAGES; id++)
        free(graphics->images[id].pixels);
    plg_text_free(&graphics->answers);
    plg_text_free(&graphics->unfinished);
    plg_text_free(&graphics->keys);
    plg_text_free(&graphics->payload);
    memset(graphics, 0, sizeof *graphics);
}
