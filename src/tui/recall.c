#include "tui/recall.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "shell/state_path.h"

enum { KEPT_LINES = 2000 };

static struct plg_text path;

void plg_history_load(void)
{
    using_history();
    if (!plg_state_path("history", &path))
        return;
    /* Readline appends only to a file that is there. */
    const int file = open(path.data, O_WRONLY | O_CREAT | O_NONBLOCK, 0600);
    if (file >= 0)
        close(file);
    history_truncate_file(path.data, KEPT_LINES);
    read_history(path.data);
}

/* After some searches, Readline 8.2 frees the undo list of a recalled line and keeps the pointer.
 * There is no telling which, so all are let go. */
void plg_history_forget_edits(void)
{
    for (HIST_ENTRY **entry = history_list(); entry && *entry; entry++)
        (*entry)->data = NULL;
}

/* Each line is appended at once, so that several workbenches share the file and a kill loses none.
 */
void plg_history_add(const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!line[strspn(line, " \t\n")] || (last && strcmp(last->line, line) == 0))
        return;
    add_history(line);
    if (path.length)
        append_history(1, path.data);
}

static struct plg_completions offered;
static size_t word_start;

/* Readline and the shell may disagree on where the word starts. */
static char *next_match(const char *word, int state)
{
    (void)word;
    static size_t next;
    next = state ? next : 0;
    if (next == offered.count)
        return NULL;
    struct plg_text whole = {0};
    plg_text_add(&whole, "%.*s%s", (int)offered.start, rl_line_buffer, offered.words[next++]);
    char *match = whole.length >= word_start ? strdup(plg_text_string(&whole) + word_start) : NULL;
    if (whole.length && strchr("=/", whole.data[whole.length - 1]))
        rl_completion_append_character = '\0';
    plg_text_free(&whole);
    return match;
}

char **plg_completion_matches(const struct plg_shell *shell, int start, int end)
{
    char *line = rl_copy_text(0, end);
    offered = (struct plg_completions){0};
    word_start = (size_t)start;
    plg_shell_complete(shell, line, &offered);
    rl_attempted_completion_over = 1;
    char **matches = rl_completion_matches(line + start, next_match);
    plg_completions_free(&offered);
    free(line);
    return matches;
}
