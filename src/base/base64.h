/* Bytes as text, for terminals and web pages. */
#ifndef PLG_BASE_BASE64_H
#define PLG_BASE_BASE64_H

#include "base/text.h"

void plg_text_add_base64(struct plg_text *out, const unsigned char *bytes, size_t count);

#endif
