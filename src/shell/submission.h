/* A student's answers to a homework: `question NUMBER`, each followed by formulas and settings.
 * Nothing in one is run as it stands. Private to src/shell. */
#ifndef PLG_SHELL_SUBMISSION_H
#define PLG_SHELL_SUBMISSION_H

#include "shell/exercise.h"

enum { PLG_MAX_QUESTIONS = 24, PLG_MAX_SUBMISSION_BYTES = 64 << 10 };

/* Starts zeroed. */
struct plg_submission {
    struct plg_files files;
    struct plg_answer {
        struct plg_script_reader start;
        size_t statements;
        bool given, repeated;
    } answers[PLG_MAX_QUESTIONS];
    struct plg_error
        remark; /* on the first line that belongs to no question, if its status is set */
};

/* Takes only an ordinary file, and not a link to one. Free it even if this fails. */
enum plg_status plg_submission_read(const char *path, size_t questions,
                                    struct plg_submission *submission, struct plg_error *error);
void plg_submission_free(struct plg_submission *submission);

/* Adds the command for one line of an answer to the exercise at which the shell waits. It fails
 * unless the line is a formula, or sets only what the exercise allows and reads no file. */
enum plg_status plg_submission_command(const struct plg_shell *shell,
                                       const struct plg_statement *statement,
                                       struct plg_text *command, struct plg_error *error);

#endif
