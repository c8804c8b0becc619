/* A small picture as one whole escape sequence, which puts it where the cursor is. */
#ifndef PLG_TUI_ENCODE_H
#define PLG_TUI_ENCODE_H

#include "plot/picture.h"

#define PLG_HOLD_DRAWING "\033[?2026h"
#define PLG_RESUME_DRAWING "\033[?2026l"
#define PLG_KITTY_DELETE_ALL "\033_Ga=d,d=A,q=2\033\\"

/* Both set `out->failed` if memory runs out. Keep a sixel's height a multiple of 6. */
void plg_encode_sixel(struct plg_raster tile, uint32_t paper, int most_colours,
                      struct plg_text *out);
/* It replaces any picture with this ID, which is positive, and the paper is left clear. */
void plg_encode_kitty(struct plg_raster tile, uint32_t paper, int id, struct plg_text *out);
void plg_encode_kitty_deletion(int id, struct plg_text *out);

#endif
