#include "conversation.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static FILE *replies;
static int wake_pipe[2];
static atomic_bool stop_wanted, draining, interrupted;

void plg_conversation_wake(void *context)
{
    (void)context;
    const int saved = errno;
    /* If the pipe is full, the loop is about to wake anyway. */
    const ssize_t written = write(wake_pipe[1], "", 1);
    (void)written;
    errno = saved;
}

static void note_stop(int number)
{
    (void)number;
    stop_wanted = true;
    plg_conversation_wake(NULL);
}

/* The system has put back the default action, so a second one ends the program at once. */
static void note_interrupt(int number)
{
    interrupted = true;
    if (draining)
        note_stop(number);
    else
        raise(number);
}

bool plg_conversation_listen(void)
{
    if (pipe(wake_pipe) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        fcntl(wake_pipe[i], F_SETFL, O_NONBLOCK);
        fcntl(wake_pipe[i], F_SETFD, FD_CLOEXEC);
    }
    struct sigaction former,
        action = {.sa_handler = note_interrupt, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, NULL, &former);
    if (former.sa_handler != SIG_IGN) /* as it is for a script's background job */
        sigaction(SIGINT, &action, NULL);
    return true;
}

bool plg_conversation_interrupted(void)
{
    return interrupted;
}

FILE *plg_conversation_open(void)
{
    const int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0)
        return NULL;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct sigaction action = {.sa_handler = note_stop, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    return replies = fdopen(copy, "w");
}

static void await_news(void)
{
    struct pollfd watched[] = {{.fd = wake_pipe[0], .events = POLLIN},
                               {.fd = replies ? fileno(replies) : -1}};
    poll(watched, PLG_COUNT_OF(watched), -1);
    /* The next reply would end the program too, but that may be hours away. */
    if (watched[1].revents & (POLLERR | POLLHUP))
        _exit(EXIT_FAILURE);
    char bytes[256];
    while (read(wake_pipe[0], bytes, sizeof bytes) == sizeof bytes)
        continue;
}

void plg_conversation_drain(struct plg_shell *shell)
{
    stop_wanted = false; /* that was meant for a command which has ended */
    for (draining = true; draining;) {
        if (atomic_exchange(&stop_wanted, false))
            plg_shell_interrupt(shell);
        if (plg_shell_poll(shell) == 0)
            continue;
        if (plg_shell_activity(shell).command)
            await_news();
        else
            draining = false;
    }
}

void plg_conversation_answer(struct plg_shell *shell, const char *request)
{
    json_t *object = json_loads(request, 0, NULL);
    const char *commands = json_string_value(json_object_get(object, "commands"));
    if (commands) {
        plg_shell_type(shell, commands);
        plg_conversation_drain(shell);
    } else {
        plg_shell_refuse(shell, "a request is one line of JSON, {\"commands\": TEXT}, and its text "
                                "is Unicode with no NUL");
    }
    json_decref(object);
    fputs("{\"done\": true}\n", replies);
    fflush(replies);
}
