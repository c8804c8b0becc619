#include "base/data.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#elif defined __linux__
#include <sys/auxv.h>
#endif

#ifndef PLG_DATA_DIR
#define PLG_DATA_DIR "/usr/local/share/polgrad"
#endif

/* Fills in PATH_MAX bytes. POSIX has no way to ask. */
static bool find_program(char *path)
{
    char link[PATH_MAX] = "/proc/self/exe";
#ifdef __APPLE__
    if (_NSGetExecutablePath(link, &(uint32_t){sizeof link}) != 0)
        return false;
#elif defined __linux__
    /* A chroot may have no /proc. */
    if (access(link, F_OK) != 0) // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address
        snprintf(link, sizeof link, "%s", (const char *)getauxval(AT_EXECFN));
#endif
    return realpath(link, path) != NULL;
}

void plg_data_path(const char *name, struct plg_text *path)
{
    char above[PATH_MAX], folder[PATH_MAX + sizeof "/share/polgrad"], *slash;
    struct stat program, about;
    const bool found = find_program(above) && stat(above, &program) == 0;
    for (int level = 0; found && level < 2 && (slash = strrchr(above, '/')); level++) {
        *slash = '\0';
        snprintf(folder, sizeof folder, "%s/share/polgrad", above);
        /* It holds code that is run, and anyone could have made one in a place such as /tmp. */
        if (stat(folder, &about) == 0 && (about.st_uid == program.st_uid || about.st_uid == 0)) {
            plg_text_add(path, "%s/%s", folder, name);
            return;
        }
    }
    plg_text_add(path, "%s/%s", PLG_DATA_DIR, name);
}
