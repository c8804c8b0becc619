#include "base/base64.h"

#include <stdint.h>
#include <string.h>

static void spell_group(const unsigned char bytes[3], char text[4])
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint32_t group = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
    for (size_t k = 0; k < 4; k++)
        text[k] = digits[group >> (18 - 6 * k) & 63];
}

void plg_text_add_base64(struct plg_text *out, const unsigned char *bytes, size_t count)
{
    char *text = plg_text_extend(out, (count + 2) / 3 * 4);
    for (; text && count >= 3; count -= 3, bytes += 3, text += 4)
        spell_group(bytes, text);
    if (text && count > 0) {
        unsigned char last[3] = {0};
        spell_group(memcpy(last, bytes, count), text);
        memset(text + count + 1, '=', 3 - count);
    }
}
