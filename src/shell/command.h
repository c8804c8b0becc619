/* Writing a command: one `struct plg_command` beside its code, named in shell/commands.def.
 *
 * A command never prints. It fills in a result, which is shown as text or as JSON. If it fails it
 * must have changed nothing. */
#ifndef PLG_SHELL_COMMAND_H
#define PLG_SHELL_COMMAND_H

#include <jansson.h>

#include "run/train.h"
#include "shell/shell.h"

struct plg_call;
struct plg_completer;

/* A phase runs on the shell's thread, and must be quick. */
typedef enum plg_status plg_call_phase(struct plg_call *call, struct plg_error *error);
/* A command's job runs on the pool. It may use the call's words, arena, data and result, and read
 * call->run through the functions that allow it, but not the lab, nor run->plan or run->solver. */
typedef enum plg_status plg_call_job(struct plg_call *call, const struct plg_work *work,
                                     struct plg_error *error);

enum plg_command_flag {
    PLG_COMMAND_LOOKS = 1 << 0,      /* may go ahead during a long command */
    PLG_COMMAND_LONG = 1 << 1,       /* lets those go ahead */
    PLG_COMMAND_GIVES_WAY = 1 << 2,  /* and is stopped by any other that is typed */
    PLG_COMMAND_URGENT = 1 << 3,     /* goes ahead of everything */
    PLG_COMMAND_RAW = 1 << 4,        /* its one word is the rest of the command, quotes and all */
    PLG_COMMAND_FILE_FIRST = 1 << 5, /* its first word is never an option */
    PLG_COMMAND_NEEDS_TASK = 1 << 6, /* is refused on a run that is only history */
    /* It is newer than a release, so a prefix that named another command there still does. */
    PLG_COMMAND_YIELDS_PREFIX = 1 << 7
};

enum plg_topic {
    PLG_TOPIC_CHOOSE,
    PLG_TOPIC_RUN,
    PLG_TOPIC_LOOK,
    PLG_TOPIC_KEEP,
    PLG_TOPIC_SCRIPT
};

enum { PLG_ANY_WORDS = 1000 };

struct plg_command {
    const char *name;
    const char *alias;   /* may be NULL */
    const char *usage;   /* of its words, such as "[AMOUNT]"; may be NULL */
    const char *summary; /* one short line */
    const char *help;    /* paragraphs, not wrapped; may be NULL */
    const char *example; /* a test runs it in a new workspace, in an empty folder; may be NULL */
    enum plg_topic topic;
    unsigned flags;
    size_t min_words, max_words; /* options count towards the first, but not the second */
    /* Each of these is read into call->data, if it is typed or has an initial value. May be NULL.
     */
    const struct plg_setting *options;
    /* More, which only go into call->options, such as plg_at_option. May be NULL. */
    const struct plg_setting *shared_options;
    /* Takes over if the last word of its name is typed, as in `variance epoch`. May be NULL. */
    const struct plg_command *subcommand;
    size_t data_size; /* of call->data */
    plg_call_phase *start;
    void (*release)(struct plg_call *call);            /* at the end, come what may; may be NULL */
    void (*complete)(struct plg_completer *completer); /* all but options; may be NULL */
};

/* Begins the row of an option that is read into a field of that name. */
#define PLG_OPTION(type, field) .name = #field, .offset = offsetof(type, field)

extern const struct plg_setting plg_at_option[];     /* at=UPDATE, for call->update */
extern const struct plg_setting plg_on_off_option[]; /* for plg_call_turns_off() */
bool plg_call_turns_off(const struct plg_call *call);

struct plg_call {
    const struct plg_command *command;
    struct plg_shell *shell;
    struct plg_lab *lab;
    struct plg_view *view;
    const struct plg_front *front;
    struct plg_run *run; /* the current run when it started, retained */
    /* After the name, without the options. Quotes are gone, and "a = b", "a >= b" and "1, 2" have
     * become one word. */
    char **words;
    size_t count;
    struct plg_config options; /* those that were typed */
    uint32_t update;           /* at=UPDATE, or else where the run stood */
    struct plg_arena arena;    /* freed with the call */
    void *data;                /* zeroed, but for the options */
    /* As text: numbers and strings run on in a line, an array of objects is a table, and an array
     * of numbers or of such arrays is a matrix. */
    json_t *result;
    void (*render)(const struct plg_call *call); /* lays it out otherwise; see shell/render.h */
    bool terse;              /* as text, show only what was said, and not the fields */
    bool unseen;             /* a lesson runs it on the way to a later screen */
    bool stopped;            /* its jobs were cancelled */
    _Atomic double progress; /* from 0 to 1; starts as NaN, and plg_work_part() sets it */
};

#define PLG_COMMAND(name) extern const struct plg_command plg_command_##name;
#include "shell/commands.def"
#undef PLG_COMMAND
extern const struct plg_command *const plg_commands[]; /* ends with NULL */

/* By name, alias or a prefix that only one has. */
enum plg_status plg_command_find(const char *name, const struct plg_command **command,
                                 struct plg_error *error);

/* Going on later. A phase calls these last, and returns what they return. `then` may be NULL. */

/* `then` is skipped if the job fails or is cancelled. */
enum plg_status plg_call_defer(struct plg_call *call, plg_call_job *job_function,
                               plg_call_phase *then);
/* Submits a job of your own; call it again for more. `then` runs once all are over, even if they
 * were cancelled. */
enum plg_status plg_call_await(struct plg_call *call, struct plg_job *job, plg_call_phase *then,
                               struct plg_error *error);

/* Runs a script once this call has ended. Errors name it, and files are sought beside it. */
enum plg_status plg_call_source(struct plg_call *call, const char *path, const char *text,
                                struct plg_error *error);
/* Makes another run the call's own. */
void plg_call_follow(struct plg_call *call, struct plg_run *run);

enum plg_report_part {
    PLG_REPORT_STATUS = 1 << 0,
    PLG_REPORT_PROBE = 1 << 1,
    PLG_REPORT_EXPLAIN = 1 << 2,
    PLG_REPORT_SYMPTOMS = 1 << 3, /* a note if learning has stopped short */
    PLG_REPORT_WHOLE = 1 << 4     /* the text gives every field, and not only the leading ones */
};
/* Ends a command with those parts of the report on an update of call->run. */
enum plg_status plg_call_report(struct plg_call *call, uint32_t update, unsigned parts,
                                struct plg_error *error);

/* Results */

json_t *plg_json_metric(const struct plg_metric *metric, double value);
json_t *plg_json_matrix(struct plg_matrix matrix); /* one row gives a flat array */
void plg_put_number(json_t *object, const char *key, double number); /* null unless finite */
void plg_put_count(json_t *object, const char *key, size_t count);
void plg_put_string(json_t *object, const char *key, const char *text); /* takes any bytes */
void plg_put_setting(json_t *object, const char *key,
                     const char *value); /* a number if it is one */
void plg_put_flag(json_t *object, const char *key, bool flag);
json_t *plg_put_row(json_t *object); /* a new object at the end of "rows" */

/* Words for people. Lines are wrapped unless they start with a space. Headings and plain text come
 * before the fields ("text" in JSON); notes and warnings come after them ("notes"). */
void plg_call_say(struct plg_call *call, enum plg_style style, const char *format, ...)
    PLG_PRINTF(3, 4);

/* If so, says that the reading comes from batches that gave other bits when drawn again. */
void plg_call_note_approximate(struct plg_call *call, bool approximate);

/* Says which run this is, and its main settings. */
void plg_call_introduce(struct plg_call *call, const struct plg_run *run);
/* Says that a workspace was "Saved" or "Opened", and what it holds. */
void plg_call_say_workspace(struct plg_call *call, const char *verb, const char *path, size_t runs,
                            size_t groups);

/* Says where the old contents of a file are, if `kept` names a copy. */
void plg_call_say_kept(struct plg_call *call, const char *path, const struct plg_text *kept);

/* The words that are left once the options are read. */

enum plg_status plg_count_parse(const char *what, const char *text, size_t min, size_t max,
                                size_t *count, struct plg_error *error);
enum plg_status plg_call_find_run(const struct plg_call *call, const char *id, struct plg_run **run,
                                  struct plg_error *error);
/* Fails with the usage if more than `count` words are left. */
enum plg_status plg_call_at_most(const struct plg_call *call, size_t count,
                                 struct plg_error *error);
/* Fails with the options that there are, for a word that looks like another. */
enum plg_status plg_call_refuse_option(const struct plg_call *call, const char *word,
                                       struct plg_error *error);
/* Reads the words from `first` on as KEY=VALUE or KEY VALUE. */
enum plg_status plg_call_settings(const struct plg_call *call, size_t first,
                                  struct plg_config *config, struct plg_error *error);
struct plg_comparison {
    const char *left, *right;
    enum plg_relation relation;
};
/* Cuts A>=B and the like at the sign. */
enum plg_status plg_call_comparison(struct plg_call *call, const char *text,
                                    struct plg_comparison *comparison, struct plg_error *error);
/* METRIC>=X and the like, on call->run. */
enum plg_status plg_call_condition(struct plg_call *call, const char *text,
                                   struct plg_condition *condition, struct plg_error *error);
/* A typed file name, with ~/ expanded. One to be read is first sought beside the script. */
const char *plg_call_path(struct plg_call *call, const char *typed, bool to_read);

/* Completion */

struct plg_completer {
    const struct plg_lab *lab;
    size_t position;   /* of the word among the command's, from 0 */
    const char *word;  /* what has been typed of it */
    const char *first; /* the command's first word, if position > 0 */
    struct plg_completions *completions;
};

/* Offers a word, which is kept if it starts with what was typed. */
void plg_offer(struct plg_completer *completer, const char *format, ...) PLG_PRINTF(2, 3);
void plg_offer_settings(struct plg_completer *completer); /* KEY=, and then its values */
void plg_offer_metrics(struct plg_completer *completer);
void plg_offer_algorithms(struct plg_completer *completer);
void plg_offer_estimators(struct plg_completer *completer, const char *prefix); /* defined ones */
void plg_offer_tasks(struct plg_completer *completer);
void plg_offer_runs(struct plg_completer *completer);
void plg_offer_files(struct plg_completer *completer);

#endif
