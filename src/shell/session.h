/* The shell's own state. Private to src/shell. */
#ifndef PLG_SHELL_SESSION_H
#define PLG_SHELL_SESSION_H

#include "shell/given_inputs.h"
#include "shell/parse.h"
#include "store/save_as.h"

struct plg_script {
    struct plg_script_reader reader;
    const char *name; /* NULL for a typed line */
    bool is_file, quiet;
    bool from_options;       /* nobody typed it, so it gives no JSON of its own */
    size_t echoed;           /* the last line that was */
    struct plg_script *next; /* the one that called it, or the one typed after it */
    char text[];
};

/* A typed line at work, with the scripts that it has called. A line that goes ahead of another lies
 * above it, and only the top line starts commands. */
struct plg_active_line {
    struct plg_script *script;
    struct plg_invocation *invocation;
    bool waiting;
    bool keeps_going;                   /* after a command fails */
    struct plg_run *own_run, *own_copy; /* the current run when it began to wait, and as it was */
    json_t *reply;                      /* the last result that `expect` may read */
    struct plg_active_line *below;
};

struct plg_invocation {
    struct plg_call call;
    struct plg_active_line *active;
    const char *script_name;
    size_t line;
    bool from_options;
    double started;
    bool quiet;
    json_t *said; /* pairs of style and text */

    plg_call_phase *then;
    struct plg_job **jobs;
    size_t job_count;
    struct plg_job job;
    plg_call_job *job_function;
    enum plg_status job_status;
    struct plg_error job_error;
    struct plg_report *report;
};

struct plg_shell {
    struct plg_front front;
    struct plg_lab *lab;
    struct plg_view *view;
    struct plg_script *typed; /* oldest first */
    struct plg_active_line *top;
    struct plg_autosave *autosave; /* NULL in batch */
    /* Autosave has a thread of its own, since a plug-in that hangs may hold all the lab's. */
    struct plg_pool *saver;
    json_t *reply; /* that of the last line to end with one */
    struct plg_given_inputs given;
    struct plg_own_files own_files;
    struct plg_drop *drops; /* the latest first */
    json_t *table;          /* see plg_call_last_table() */
    bool muted;             /* while a table that is not to be shown is laid out */
    bool polled, failed, quit;
};

static inline struct plg_invocation *plg_invocation_of(struct plg_call *call)
{
    return (struct plg_invocation *)call;
}

/* commands.c */

/* The place of the word that calls for the command's subcommand, or else `count`. */
size_t plg_subcommand_word(const struct plg_command *command, char *const *words, size_t count);

/* call.c */

/* Even on failure it may give an invocation, to be freed. */
enum plg_status plg_invocation_alloc(struct plg_shell *shell, const struct plg_statement *statement,
                                     struct plg_invocation **invocation, struct plg_error *error);
/* Runs its next phase. It is over if that fails, or awaits no job. */
enum plg_status plg_invocation_advance(struct plg_invocation *invocation, struct plg_error *error);
bool plg_invocation_busy(const struct plg_invocation *invocation);
void plg_invocation_stop(struct plg_invocation *invocation);
void plg_invocation_wait(struct plg_invocation *invocation);
void plg_invocation_free(struct plg_invocation *invocation); /* takes NULL */
const struct plg_command *
plg_statement_command(const struct plg_statement *statement); /* or NULL */
/* The flags of the command that it names; those of one that only looks, if it names none. */
unsigned plg_statement_flags(const struct plg_statement *statement);

/* options.c */

/* Takes them out of call->words. */
enum plg_status plg_call_read_options(struct plg_call *call, struct plg_error *error);
void plg_offer_options(struct plg_completer *completer, const struct plg_command *command);

/* shell.c */

/* Stops the commands that this one went ahead of, if they have all these flags. */
bool plg_call_stop_others(struct plg_call *call, unsigned flags);

/* script.c */

/* NULL if memory ran out. */
struct plg_script *plg_script_alloc(const char *text, const char *name, size_t line);
void plg_script_pop(struct plg_script **list);
void plg_scripts_drop(struct plg_script **list);
/* Gives its next command, if it has one, and leaves it to be read again. */
bool plg_script_peek(const struct plg_script *script, struct plg_statement *statement);

/* waiting.c */

/* Ends the scripts that wait below this command. */
void plg_call_end_waiting(struct plg_call *call);
/* Holds its script until an empty line is typed. */
void plg_active_line_wait(struct plg_shell *shell, struct plg_active_line *active);
void plg_active_line_resume(struct plg_shell *shell, struct plg_active_line *active);
void plg_active_line_stop_waiting(struct plg_active_line *active);

/* render.c */

/* Wraps it, and replaces what a terminal should not be sent. */
void plg_shell_print(const struct plg_shell *shell, enum plg_style style, const char *text);
size_t plg_shell_width(const struct plg_shell *shell);
/* Prints the lines as they are, and frees them. */
void plg_shell_emit(const struct plg_shell *shell, enum plg_style style, struct plg_text *lines);
/* Continues `line` with the words, prints it and the indented lines that follow, and frees it. */
void plg_shell_flow(const struct plg_shell *shell, enum plg_style style, struct plg_text *line,
                    const char *words, size_t indent, size_t width);
void plg_spell_value(const json_t *value, struct plg_text *out);
/* Says an entry of a list, with its text wrapped in a column beside the label. */
void plg_call_say_entry(struct plg_call *call, const char *label, const char *text);
void plg_render(struct plg_invocation *invocation);
/* `call` may be NULL. */
void plg_render_failure(const struct plg_shell *shell, const struct plg_call *call,
                        const struct plg_error *error);

/* text_table.c */

void plg_render_table(const struct plg_call *call, json_t *rows); /* with every field */

/* result.c */

size_t plg_text_columns(const char *text, size_t bytes);

#endif
