/* The files that come with polgrad: examples, lessons and the Gymnasium adapter. */
#ifndef PLG_BASE_DATA_H
#define PLG_BASE_DATA_H

#include "base/text.h"

/* Adds the path of one, such as "examples/my_env.c", whether or not it exists. The folder is
 * share/polgrad beside the running program (a build tree) or one level up (an install, even one
 * that has been moved), and otherwise the one that `configure` was given. */
void plg_data_path(const char *name, struct plg_text *path);

#endif
