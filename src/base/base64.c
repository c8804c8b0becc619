#include "base/base64.h"

#include <stdint.h>

void plg_text_add_base64(struct plg_text *out, const unsigned char *bytes, size_t count)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char text[4096];
    size_t length = 0;
    for (size_t i = 0; i < count; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < count ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            text[length++] = digits[i + k <= count ? group >> (18 - 6 * k) & 63 : 64];
        if (length == sizeof text || i + 3 >= count) {
            plg_text_add(out, "%.*s", (int)length, text);
            length = 0;
        }
    }
}
