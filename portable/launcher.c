/* bin/polgrad of the portable folder. It is linked statically, so it starts on any Linux, and runs
 * lib/polgrad with a C library that is new enough. It changes nothing in the environment.
 *
 * The machine's own C library comes first, because a plug-in that was built there may need a newer
 * one than the folder has. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

/* Fills in PATH_MAX bytes with the folder above bin. A chroot may have no /proc. */
static bool find_folder(char *folder)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const char *called = (const char *)getauxval(AT_EXECFN);
    if (!realpath("/proc/self/exe", folder) && !realpath(called, folder))
        return false;
    char *slash;
    for (int level = 0; level < 2 && (slash = strrchr(folder, '/')); level++)
        *slash = '\0';
    return true;
}

/* Only the machine's loader can tell whether it has all that the program needs. */
static bool starts_unaided(const char *program)
{
    void (*const former)(int) = signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        execl(program, program, "--version", (char *)NULL);
        _exit(CANNOT_RUN);
    }
    int status;
    const bool started = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    signal(SIGCHLD, former);
    return started;
}

static void run_with_own_library(char *loader, char *program, int argc, char **argv)
{
    char *const first[] = {loader, "--library-path", "$ORIGIN", "--argv0", argv[0], program};
    const size_t count = sizeof first / sizeof *first;
    char **arguments = calloc(count + (size_t)argc, sizeof *arguments);
    if (!arguments)
        return;
    memcpy(arguments, first, sizeof first);
    memcpy(arguments + count, argv + 1, (size_t)argc * sizeof *argv);
    execv(loader, arguments);
    free(arguments);
}

int main(int argc, char **argv)
{
    char folder[PATH_MAX], program[PATH_MAX + 16], loader[PATH_MAX + 16];
    if (!find_folder(folder)) {
        perror("polgrad: cannot find its own folder");
        return CANNOT_RUN;
    }
    snprintf(program, sizeof program, "%s/lib/polgrad", folder);
    snprintf(loader, sizeof loader, "%s/lib/ld.so", folder);
    if (starts_unaided(program))
        execv(program, argv);
    else
        run_with_own_library(loader, program, argc, argv);
    fprintf(stderr,
            "polgrad: cannot run %s: %s. Keep the folder whole, and link to bin/polgrad rather "
            "than copy it.\n",
            program, strerror(errno));
    return CANNOT_RUN;
}
