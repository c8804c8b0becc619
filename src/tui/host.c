#include "tui/host.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/data.h"

/* A variable that lists folders, while one of ours is at the end of it. */
struct search_path {
    const char *variable, *folder;
    bool extended;
    char *former; /* NULL if it was not set */
};

static void extend(struct search_path *search)
{
    struct plg_text value = {0};
    const char *former = getenv(search->variable);
    if (former)
        plg_text_add(&value, "%s:", former);
    const size_t start = value.length;
    plg_data_path(search->folder, &value);
    search->extended = !value.failed && access(value.data + start, F_OK) == 0 &&
                       (!former || (search->former = strdup(former)));
    if (search->extended)
        setenv(search->variable, value.data, 1);
    plg_text_free(&value);
}

static void restore(struct search_path *search)
{
    if (search->former)
        setenv(search->variable, search->former, 1);
    else if (search->extended)
        unsetenv(search->variable);
    free(search->former);
    search->former = NULL;
}

static bool asks_for_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < PLG_COUNT_OF(variables); i++) {
        const char *name = getenv(variables[i]);
        if (!name || !*name)
            continue;
        const char *codeset = strchr(name, '.') ? strchr(name, '.') + 1 : name;
        return plg_name_starts_with(codeset, "utf-8") || plg_name_starts_with(codeset, "utf8");
    }
    return false;
}

/* ssh passes on a locale that the far machine often lacks. */
void plg_host_set_locale(void)
{
    if (setlocale(LC_CTYPE, "") || !asks_for_utf8())
        return;
    struct search_path locales = {.variable = "LOCPATH", .folder = "locale"};
    extend(&locales);
    setlocale(LC_CTYPE, "C.UTF-8");
    restore(&locales);
}

static struct search_path terminfo = {.variable = "TERMINFO_DIRS", .folder = "terminfo"};

void plg_host_lend_terminfo(void)
{
    extend(&terminfo);
}

void plg_host_withdraw_terminfo(void)
{
    restore(&terminfo);
}
