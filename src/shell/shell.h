/* The command language. One thread owns a shell and its lab. Slow commands work on the pool, and a
 * front end polls when it is woken. The thread waits for them only to drain or free the shell.
 *
 * Typed lines run in order. During a long command, those that only look go ahead, and one that
 * changes the run stops it first. */
#ifndef PLG_SHELL_SHELL_H
#define PLG_SHELL_SHELL_H

#include "view/view.h"

enum plg_style {
    PLG_STYLE_PLAIN,
    PLG_STYLE_HEADING, /* also the head of a table */
    PLG_STYLE_NOTE,
    PLG_STYLE_WARNING,
    PLG_STYLE_ERROR,
    PLG_STYLE_ECHO /* a script's command, shown as it starts; only if interactive */
};

/* What a shell needs from its front end. */
struct plg_front {
    /* One line of valid UTF-8 with no control characters and no newline. On the owner's thread. */
    void (*print)(void *context, enum plg_style style, const char *line);
    /* Columns to wrap text to; may be NULL, for 80. */
    size_t (*width)(void *context);
    /* job_ended means: call plg_shell_poll() soon. Its context is also that of the above. */
    struct plg_pool_hooks hooks;
    /* Someone is there: `run` is paced, `wait` waits, and the workspace is saved as it changes. */
    bool interactive;
    bool json;
    /* A script goes on after a command that fails, though a typed line does not. In JSON the
     * failure is an object like any other reply. */
    bool keep_going;
};

/* From the command line. */
struct plg_launch {
    size_t threads; /* 0 for all */
    bool resume;
    const char *script; /* a file to run first, or NULL */
};

struct plg_shell;

/* The lab starts with a run of the default task. Resuming and the script wait for a poll. */
enum plg_status plg_shell_alloc(const struct plg_launch *launch, const struct plg_front *front,
                                struct plg_shell **shell, struct plg_error *error);
/* If interactive, saves the workspace for --resume now, however stuck the lab's threads are. It may
 * print. */
void plg_shell_autosave(struct plg_shell *shell);
/* Stops all work and, if interactive, saves the workspace for --resume. It may print. */
void plg_shell_free(struct plg_shell *shell);
/* Always the same lab; its runs may change with any poll, so retain one to keep it. */
struct plg_lab *plg_shell_lab(const struct plg_shell *shell);
struct plg_view *plg_shell_view(const struct plg_shell *shell);

/* Queues what was typed or pasted, which may be several lines or empty. Poll afterwards. */
void plg_shell_type(struct plg_shell *shell, const char *text);
/* The same for part of a named script, whose errors give the place. */
void plg_shell_feed(struct plg_shell *shell, const char *text, const char *name, size_t line);
/* Reports input that the front end could not read, as a failure like a command's. */
void plg_shell_refuse(struct plg_shell *shell, const char *message);

/* Does all that can be done now. Returns the seconds after which to poll again even if nothing
 * wakes the front end; INFINITY when there is no need. */
double plg_shell_poll(struct plg_shell *shell);
/* Polls and waits until no command is left. */
void plg_shell_drain(struct plg_shell *shell);
/* Ctrl-C: stops the commands at work, with their scripts and whatever was typed ahead. Returns
 * false if there was nothing to stop. */
bool plg_shell_interrupt(struct plg_shell *shell);

struct plg_activity {
    const char *command;    /* the name of the one at work, or NULL */
    double progress;        /* from 0 to 1, or NaN; for training see plg_run_standing() */
    double started;         /* on plg_clock() */
    bool waiting;           /* a script waits for an empty line */
    bool exercise;          /* and that line will check an exercise */
    size_t screen, screens; /* where a lesson stands, from 1; both are 0 outside one */
    bool failed;            /* some command has failed */
    bool quit;              /* `quit` has run */
};
struct plg_activity plg_shell_activity(const struct plg_shell *shell);

/* What the last word of a line could become. */
struct plg_completions {
    size_t start; /* the bytes of the line from here on are to be replaced */
    char **words; /* whole replacements; one that ends in '=' or '/' wants no space after it */
    size_t count;
};
/* `line` is the text before the cursor. File names are among the words where they fit. */
void plg_shell_complete(const struct plg_shell *shell, const char *line,
                        struct plg_completions *completions);
void plg_completions_free(struct plg_completions *completions);

#endif
