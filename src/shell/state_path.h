/* Where polgrad keeps what outlasts a launch, such as the command history. */
#ifndef PLG_SHELL_STATE_PATH_H
#define PLG_SHELL_STATE_PATH_H

#include "base/text.h"

/* Sets an empty `path` to $XDG_STATE_HOME/polgrad/NAME, or ~/.local/state/polgrad/NAME, and makes
 * the folders above it. If there can be no such place, it stays empty and this gives false. */
bool plg_state_path(const char *name, struct plg_text *path);

#endif
