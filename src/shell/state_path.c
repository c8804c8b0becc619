#include "shell/state_path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool plg_state_path(const char *name, struct plg_text *path)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        plg_text_add(path, "%s/polgrad/%s", state, name);
    else if (home && *home == '/')
        plg_text_add(path, "%s/.local/state/polgrad/%s", home, name);
    bool made = path->length > 0;
    for (char *slash = path->data; path->length && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = mkdir(path->data, 0700) == 0 || errno == EEXIST;
        *slash = '/';
    }
    if (!made)
        plg_text_free(path);
    return made;
}
