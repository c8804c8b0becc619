/* The shell's own state. Private to src/shell. */
#ifndef PLG_SHELL_SESSION_H
#define PLG_SHELL_SESSION_H

#include "shell/given_inputs.h"
#include "shell/parse.h"
#include "shell/transcript.h"
#include "store/save_as.h"

/* Where a lesson stands. It is all zero in any other script. */
struct plg_lesson_place {
    struct plg_text name;   /* the word for which `lesson` plays it again */
    size_t screen, screens; /* from 1; past the last once only closing words are left */
    size_t first_shown;     /* the screens before this one run unseen */
    /* The IDs at which its runs begin, and those of any earlier play of it that this one repeats.
     */
    unsigned first_run, first_earlier_run;
    /* The current run of a workspace that was saved at that screen, or NULL. */
    struct plg_run *students_run;
};

struct plg_script {
    struct plg_script_reader reader;
    const char *name; /* NULL for a typed line */
    bool is_file, quiet;
    bool from_options; /* nobody typed it, so it gives no JSON of its own */
    struct plg_lesson_place lesson;
    size_t echoed;           /* the last line that was */
    struct plg_script *next; /* the one that called it, or the one typed after it */
    char text[];
};

/* The shell makes lines of its own for the exercise that waits beneath them. */
enum plg_line_role { PLG_ROLE_TYPED, PLG_ROLE_ANSWER, PLG_ROLE_CHECK };

/* A typed line at work, with the scripts that it has called. A line that goes ahead of another lies
 * above it, and only the top line starts commands. */
struct plg_active_line {
    struct plg_script *script;
    struct plg_invocation *invocation;
    bool keeps_going; /* after a command fails */
    enum plg_line_role role;
    bool waiting, ends_screen;          /* the second, unless a `pause` made it wait */
    struct plg_config exercise;         /* the one that it waits at, if any; see shell/exercise.h */
    struct plg_plan *submitted;         /* the student's, while it is being checked; or NULL */
    struct plg_run *own_run, *own_copy; /* the current run when it began to wait, and as it was */
    json_t *reply;                      /* the last result that `expect` may read */
    struct plg_active_line *below;
};

struct plg_invocation {
    struct plg_call call;
    struct plg_active_line *active;
    const char *statement; /* as it was written */
    const char *script_name;
    size_t line;
    bool from_options;
    double started;
    bool quiet;
    json_t *said; /* of each: its style, its text, and perhaps other text for a handout */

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
    bool marking;           /* an exercise waits for a submission, although this is batch */
    bool in_lesson;         /* lab->view holds the place of a lesson that this shell plays */
    struct plg_transcript transcript;
    struct plg_text *html; /* takes what is printed, while a reply is laid out for the transcript */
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

/* launch.c */

/* A new current run with the default task and settings, and no definitions. */
enum plg_status plg_begin_default_run(struct plg_lab *lab, struct plg_error *error);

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
/* Shows a line of a file once, from this statement on, without what only steers the script. */
void plg_script_echo(const struct plg_shell *shell, struct plg_script *script,
                     struct plg_statement statement);

/* waiting.c */

/* Ends the scripts that wait below this command, and any lesson there. */
void plg_call_end_waiting(struct plg_call *call);
/* Holds its script until an empty line is typed. */
void plg_active_line_wait(struct plg_shell *shell, struct plg_active_line *active);
void plg_active_line_resume(struct plg_shell *shell, struct plg_active_line *active);
void plg_active_line_stop_waiting(struct plg_active_line *active);
/* Ends a screen of a script at `wait` or `exercise`: holds the script if `waits`, or else passes.
 */
void plg_call_end_screen(struct plg_call *call, bool waits);
/* Lays a line of the shell's own over the exercise that waits on top. */
enum plg_status plg_shell_lay_over(struct plg_shell *shell, enum plg_line_role role,
                                   const char *commands, struct plg_error *error);
/* The innermost lesson that this line or one below it plays, or NULL. Takes NULL. */
struct plg_lesson_place *plg_lesson_in(const struct plg_active_line *active);
/* Whether its lesson is on the way to a later screen. */
bool plg_active_line_is_unseen(const struct plg_active_line *active);
/* Keeps the lesson's place in lab->view, so that it is saved with the workspace. */
void plg_shell_note_lesson(struct plg_shell *shell);
void plg_active_line_say_ended(const struct plg_shell *shell, const struct plg_active_line *active);

/* cmd/lesson.c */

/* Goes on with the lesson at which the workspace was saved, if there is one. A lesson from a file
 * is any script, so it runs only if `trusted`. */
void plg_call_resume_lesson(struct plg_call *call, bool trusted);

/* cmd/expect.c */

/* Splits the first `count` words at each "and", and gives the comparisons, ending with NULL. */
enum plg_status plg_call_claims(struct plg_call *call, size_t count, char ***claims,
                                struct plg_error *error);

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
/* The same reply for a handout, whatever the front end is. */
void plg_render_html(struct plg_invocation *invocation, struct plg_text *html);
/* `call` may be NULL. */
void plg_render_failure(const struct plg_shell *shell, const struct plg_call *call,
                        const struct plg_error *error);

/* text_table.c */

void plg_render_table(const struct plg_call *call, json_t *rows); /* with every field */

/* result.c */

size_t plg_text_columns(const char *text, size_t bytes);

#endif
