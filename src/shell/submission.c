#include "shell/submission.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static enum plg_status read_bytes(int descriptor, char *bytes, size_t *size,
                                  struct plg_error *error)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return PLG_FAIL(error, PLG_INVALID, "it is a folder or a device, and not a file of text");
    const ssize_t count = read(descriptor, bytes, PLG_MAX_SUBMISSION_BYTES + 1);
    if (count < 0)
        return PLG_FAIL(error, PLG_IO, "it cannot be read: %s", strerror(errno));
    *size = (size_t)count;
    if (*size > PLG_MAX_SUBMISSION_BYTES)
        return PLG_FAIL(error, PLG_TOO_LARGE, "it is larger than %d KiB",
                        PLG_MAX_SUBMISSION_BYTES >> 10);
    if (memchr(bytes, '\0', *size))
        return PLG_FAIL(error, PLG_INVALID, "it is not plain UTF-8 text; save it as that");
    return PLG_OK;
}

/* The usual reader would follow a link out of the folder, wait on a pipe and unpack an archive. */
static enum plg_status load(const char *path, struct plg_files *files, struct plg_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return PLG_FAIL(error, PLG_IO, "it cannot be read: %s",
                        errno == ELOOP ? "it is a link to another file" : strerror(errno));
    char bytes[PLG_MAX_SUBMISSION_BYTES + 1];
    size_t size = 0;
    const enum plg_status status = read_bytes(descriptor, bytes, &size, error);
    close(descriptor);
    PLG_TRY(status);
    return plg_files_put(files, path, bytes, size, error);
}

/* Whether it is "question N", as which "Question 2: baselines" also counts. N is 0 if it is not one
 * whole number. `rest` is given what follows, which may be past the statement's end. */
static bool is_heading(const struct plg_statement *statement, size_t *number, const char **rest)
{
    static const char word[] = "question";
    if (statement->length < strlen(word) || !plg_name_starts_with(statement->text, word))
        return false;
    const char *digits = statement->text + strlen(word),
               *last = statement->text + statement->length;
    char *end;
    *number = strtoul(digits, &end, 10);
    *rest = end + strspn(end, ":.) \t");
    if (end > last || (*rest < last && (*rest == end || isdigit((unsigned char)**rest))))
        *number = 0;
    return true;
}

/* What follows the number on its heading's line is a command if it has an =, and else a title. */
static void begin_answer(struct plg_answer *answer, const struct plg_statement *heading,
                         const char *rest, struct plg_script_reader after)
{
    const char *last = heading->text + heading->length;
    *answer = (struct plg_answer){after, 0, true, answer->given};
    if (rest < last && memchr(rest, '=', (size_t)(last - rest))) {
        answer->start = (struct plg_script_reader){rest, heading->line};
        answer->statements = 1;
    }
}

enum plg_status plg_submission_read(const char *path, size_t questions,
                                    struct plg_submission *submission, struct plg_error *error)
{
    PLG_TRY(load(path, &submission->files, error));
    plg_lines_join(submission->files.first->text);
    struct plg_script_reader reader = {submission->files.first->text, 1};
    struct plg_answer *answer = NULL;
    bool any = false;
    for (struct plg_statement statement; plg_statement_next(&reader, &statement);) {
        size_t number = 0;
        const char *rest;
        if (is_heading(&statement, &number, &rest)) {
            answer = number >= 1 && number <= questions ? &submission->answers[number - 1] : NULL;
            if (answer)
                begin_answer(answer, &statement, rest, reader);
            any |= answer != NULL;
        } else if (answer) {
            answer->statements++;
        }
        if (!answer && submission->remark.status == PLG_OK)
            plg_error_set(&submission->remark, PLG_INVALID,
                          "line %zu is under none of `question 1` to `question %zu`, and was "
                          "ignored: %s",
                          statement.line, questions,
                          plg_excerpt(statement.text, statement.length).text);
    }
    return any ? PLG_OK : PLG_FAIL(error, PLG_INVALID, "it has no line such as `question 1`");
}

void plg_submission_free(struct plg_submission *submission)
{
    plg_files_free(&submission->files);
}

static enum plg_status check_pair(const struct plg_shell *shell, const char *key, const char *value,
                                  struct plg_error *error)
{
    const struct plg_plan *plan = shell->lab->current->plan;
    const bool is_algo = plg_name_equals(key, "algo");
    const struct plg_setting *setting = is_algo ? NULL : plg_setting_named(&plan->scope, key);
    if (!is_algo && !setting)
        return PLG_FAIL(error, PLG_INVALID, "%s is no setting; a formula begins with `define`",
                        plg_excerpt_of(key).text);
    const char *name = is_algo ? "algo" : setting->name;
    if (!plg_exercise_permits(shell->top, name))
        return PLG_FAIL(error, PLG_INVALID, "this question does not let you change %s", name);
    if (is_algo && !plg_algorithm_named(plan->algorithm->family, value))
        return PLG_FAIL(error, PLG_INVALID, "%s is not a built-in algorithm",
                        plg_excerpt_of(value).text);
    if (!is_algo && (setting->type == PLG_PATH || strcmp(name, "theta") == 0))
        return PLG_FAIL(error, PLG_INVALID, "%s can name a file, so an answer cannot set it", name);
    return PLG_OK;
}

static enum plg_status add_pair(const struct plg_shell *shell, const char *key, const char *value,
                                struct plg_text *command, struct plg_error *error)
{
    PLG_TRY(check_pair(shell, key, value, error));
    struct plg_text pair = {0};
    plg_text_add(&pair, "%s=%s", key, value);
    plg_text_add(command, " ");
    plg_text_add_word(command, plg_text_string(&pair));
    plg_text_free(&pair);
    return PLG_OK;
}

/* The command is built anew from its words, so that what runs is exactly what was checked. */
static enum plg_status add_settings(const struct plg_shell *shell, const struct plg_command *named,
                                    char **words, size_t count, struct plg_text *command,
                                    struct plg_error *error)
{
    size_t first = 1;
    plg_text_add(command, "set");
    if (named == &plg_command_algo && count > 1)
        PLG_TRY(add_pair(shell, "algo", words[first++], command, error));
    else if (strchr(words[0], '='))
        first = 0;
    else if (named != &plg_command_set)
        return PLG_FAIL(error, PLG_INVALID, "an answer holds only define, param and set, not '%s'",
                        plg_excerpt_of(words[0]).text);
    for (size_t i = first; i < count; i++) {
        char *equals = strchr(words[i], '=');
        if (!equals && i + 1 == count)
            return PLG_FAIL(error, PLG_INVALID, "expected KEY=VALUE, not '%s'",
                            plg_excerpt_of(words[i]).text);
        const char *key = words[i], *value = equals ? equals + 1 : words[++i];
        if (equals)
            *equals = '\0';
        PLG_TRY(add_pair(shell, key, value, command, error));
    }
    return PLG_OK;
}

enum plg_status plg_submission_command(const struct plg_shell *shell,
                                       const struct plg_statement *statement,
                                       struct plg_text *command, struct plg_error *error)
{
    const struct plg_command *named = plg_statement_command(statement);
    if (named == &plg_command_define || named == &plg_command_param) {
        plg_text_add(command, "%.*s", (int)statement->length, statement->text);
        return PLG_OK;
    }
    struct plg_arena arena = {0};
    char **words;
    size_t count;
    enum plg_status status = plg_statement_words(statement, &arena, &words, &count, error);
    if (status == PLG_OK)
        status = add_settings(shell, named, words, count, command, error);
    plg_arena_free(&arena);
    return status;
}
