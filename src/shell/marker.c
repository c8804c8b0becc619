#include "shell/marker.h"

#include <math.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

/* How often a marker that waits looks at the clock, and at whether it has been cancelled. */
enum { NAP_NANOSECONDS = 20000000, NANOSECONDS = 1000000000 };

struct marker {
    const struct plg_homework *homework;
    const struct plg_work *work;
    struct plg_shell *shell;
    sem_t news;
    double deadline;
    struct plg_error failure; /* the first that the shell has printed */
};

static void keep_failure(void *context, enum plg_style style, const char *line)
{
    struct marker *marker = context;
    if (style == PLG_STYLE_ERROR && marker->failure.status == PLG_OK)
        plg_error_set(&marker->failure, PLG_INVALID, "%s", line);
}

static void pass_on_thread_started(void *context)
{
    const struct plg_pool_hooks *hooks = ((struct marker *)context)->homework->hooks;
    if (hooks->thread_started)
        hooks->thread_started(hooks->context);
}

static void wake(void *context)
{
    sem_post(&((struct marker *)context)->news);
}

static void nap(struct marker *marker)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NAP_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    sem_timedwait(&marker->news, &until);
}

/* Returns once the shell has nothing left to do. */
static enum plg_status type(struct marker *marker, const char *line, struct plg_error *error)
{
    plg_shell_type(marker->shell, line);
    for (bool idle = false; !idle;) {
        PLG_TRY(plg_work_check(marker->work, error));
        if (plg_clock() > marker->deadline)
            return PLG_FAIL(error, PLG_TOO_LARGE, "it took longer than the limit of %g s",
                            marker->homework->seconds);
        if (plg_shell_poll(marker->shell) == 0)
            continue;
        idle = !plg_shell_activity(marker->shell).command;
        if (!idle)
            nap(marker);
    }
    *error = marker->failure;
    return error->status;
}

/* Call end() even if it fails. */
static enum plg_status begin(struct marker *marker, size_t screen, struct plg_error *error)
{
    const struct plg_front front = {
        .print = keep_failure, .hooks = {pass_on_thread_started, wake, marker}, .json = true};
    const struct plg_launch launch = {.threads = plg_pool_threads(marker->work->pool)};
    sem_init(&marker->news, 0, 0);
    marker->deadline = INFINITY;
    PLG_TRY(plg_shell_alloc(&launch, &front, &marker->shell, error));
    marker->shell->marking = true;
    struct plg_text line = {0};
    plg_text_add(&line, "lesson ");
    plg_text_add_word(&line, marker->homework->lesson);
    plg_text_add(&line, " %zu", screen);
    const enum plg_status status = type(marker, plg_text_string(&line), error);
    plg_text_free(&line);
    return status;
}

static void end(struct marker *marker)
{
    plg_shell_free(marker->shell);
    sem_destroy(&marker->news);
}

static enum plg_status find_questions(struct marker *marker, struct plg_homework *homework,
                                      struct plg_error *error)
{
    while (plg_waits_at_exercise(marker->shell->top)) {
        const size_t screen = plg_shell_activity(marker->shell).screen;
        if (!marker->shell->top->script->lesson.screens)
            return PLG_FAIL(error, PLG_INVALID,
                            "a homework must set its exercises in its own file");
        if (!plg_config_get(&marker->shell->top->exercise, "check"))
            return PLG_FAIL(error, PLG_INVALID,
                            "the exercise on screen %zu needs a check=, since an answer cannot run",
                            screen);
        if (homework->questions == PLG_MAX_QUESTIONS)
            return PLG_FAIL(error, PLG_TOO_LARGE, "a homework has at most %d exercises",
                            PLG_MAX_QUESTIONS);
        homework->screens[homework->questions++] = screen;
        PLG_TRY(type(marker, "skip", error));
    }
    if (homework->questions == 0)
        return PLG_FAIL(error, PLG_INVALID, "%s sets no exercise", homework->lesson);
    return PLG_OK;
}

enum plg_status plg_homework_survey(struct plg_homework *homework, const struct plg_work *work,
                                    struct plg_error *error)
{
    struct marker marker = {.homework = homework, .work = work};
    enum plg_status status = begin(&marker, 1, error);
    if (status == PLG_OK)
        status = find_questions(&marker, homework, error);
    end(&marker);
    return status;
}

static enum plg_status submit(struct marker *marker, const struct plg_answer *answer,
                              struct plg_error *error)
{
    if (!plg_waits_at_exercise(marker->shell->top))
        return PLG_FAIL(error, PLG_INVALID, "the homework has changed while it was being marked");
    marker->deadline = plg_clock() + marker->homework->seconds;
    struct plg_script_reader reader = answer->start;
    struct plg_statement statement;
    for (size_t i = 0; i < answer->statements && plg_statement_next(&reader, &statement); i++) {
        struct plg_text command = {0};
        enum plg_status status = plg_submission_command(marker->shell, &statement, &command, error);
        if (status == PLG_OK)
            status = type(marker, plg_text_string(&command), error);
        plg_text_free(&command);
        if (status != PLG_OK)
            plg_error_prefix(error, "line %zu: ", statement.line);
        PLG_TRY(status);
    }
    /* Whatever follows the exercise belongs to the next question. */
    marker->shell->top->script->reader.next = "";
    return type(marker, "", error);
}

enum plg_status plg_homework_mark(const struct plg_homework *homework, size_t question,
                                  const struct plg_answer *answer, const struct plg_work *work,
                                  struct plg_error *error)
{
    if (answer->repeated)
        return PLG_FAIL(error, PLG_INVALID, "it is answered twice");
    if (answer->statements == 0)
        return PLG_FAIL(error, PLG_INVALID, "it is not answered");
    struct marker marker = {.homework = homework, .work = work};
    enum plg_status status = begin(&marker, homework->screens[question], error);
    if (status == PLG_OK)
        status = submit(&marker, answer, error);
    end(&marker);
    return status;
}
